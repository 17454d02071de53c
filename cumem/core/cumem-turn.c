#include "config.h"

#include "cumem/core/cumem-turn.h"

typedef struct
{
  GDestroyNotify run, give_up;
  gpointer data;
  GCancellable *cancellable;
  gulong handler;
  int decided; /* atomic */
} Turn;

static gboolean
decide (Turn *self)
{
  return g_atomic_int_compare_and_exchange (&self->decided, FALSE, TRUE);
}

static void
on_cancelled (GCancellable *cancellable, gpointer data)
{
  Turn *self = data;

  if (!cumem_process_is_forked () && decide (self))
    cumem_process_defer (CUMEM_WORKER_NOTIFIER, self->give_up, self->data);
}

static void
on_turn (gpointer data)
{
  g_autofree Turn *self = data;

  /* This waits for a handler that is running, so the turn is this thread's alone afterwards. */
  g_cancellable_disconnect (self->cancellable, self->handler);
  g_object_unref (self->cancellable);
  if (decide (self))
    self->run (self->data);
}

void
cumem_turn_wait (CumemWorker worker, GCancellable *cancellable, GDestroyNotify run, GDestroyNotify give_up,
                 gpointer data)
{
  Turn *self;

  if (cancellable == NULL)
    {
      cumem_process_defer (worker, run, data);
      return;
    }

  self = g_new (Turn, 1);
  *self = (Turn){ run, give_up, data, g_object_ref (cancellable) };
  self->handler = g_cancellable_connect (cancellable, G_CALLBACK (on_cancelled), self, NULL);
  cumem_process_defer (worker, on_turn, self);
}
