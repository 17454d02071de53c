#include "config.h"

#include <string.h>

#include "cumem/core/gpu/cumem-fence.h"

typedef struct
{
  GDestroyNotify func;
  gpointer data;
} Countdown;

void
cumem_fence_set_take (CumemFenceSet *self, CumemFence *fence)
{
  if (self->heap == NULL && self->length < G_N_ELEMENTS (self->local))
    {
      self->local[self->length++] = fence;
      return;
    }

  if (self->heap == NULL || self->length >= self->capacity)
    {
      gboolean was_local = self->heap == NULL;

      self->capacity = 4 * self->length;
      self->heap = g_renew (CumemFence *, self->heap, self->capacity);
      if (was_local)
        memcpy (self->heap, self->local, sizeof self->local);
    }
  self->heap[self->length++] = fence;
}

void
cumem_fence_set_clear (CumemFenceSet *self)
{
  for (guint i = 0; i < self->length; i++)
    cumem_fence_unref (cumem_fence_set_get (self, i));
  g_clear_pointer (&self->heap, g_free);
  self->length = self->capacity = 0;
}

gboolean
cumem_fence_set_wait (const CumemFenceSet *self, GError **error)
{
  gboolean ok = TRUE;

  for (guint i = 0; i < self->length; i++)
    ok &= cumem_fence_wait (cumem_fence_set_get (self, i), ok ? error : NULL);
  return ok;
}

gboolean
cumem_fence_set_order (const CumemFenceSet *self, CumemQueue *queue, GError **error)
{
  for (guint i = 0; i < self->length; i++)
    if (!cumem_fence_order (cumem_fence_set_get (self, i), queue, error))
      return FALSE;
  return TRUE;
}

static void
countdown_end (gpointer data)
{
  Countdown *countdown = data;

  countdown->func (countdown->data);
}

static void
countdown_decrement (gpointer data)
{
  g_atomic_rc_box_release_full (data, countdown_end);
}

static void
watch_all (const CumemFenceSet *self, void (*watch) (CumemFence *, GDestroyNotify, gpointer), GDestroyNotify func,
           gpointer data)
{
  Countdown *countdown = g_atomic_rc_box_new (Countdown);

  *countdown = (Countdown){ func, data };
  for (guint i = 0; i < self->length; i++)
    watch (cumem_fence_set_get (self, i), countdown_decrement, g_atomic_rc_box_acquire (countdown));
  countdown_decrement (countdown);
}

void
cumem_fence_set_watch (const CumemFenceSet *self, GDestroyNotify func, gpointer data)
{
  watch_all (self, cumem_fence_watch, func, data);
}

void
cumem_fence_set_when_closed (const CumemFenceSet *self, GDestroyNotify func, gpointer data)
{
  watch_all (self, cumem_fence_when_closed, func, data);
}

static void
signal_and_unref (gpointer data)
{
  g_autoptr (CumemFence) self = data;

  cumem_fence_signal (self);
}

void
cumem_fence_signal_after (CumemFence *self, const CumemFenceSet *earlier)
{
  g_atomic_pointer_set (&self->thread, NULL);
  cumem_fence_set_watch (earlier, signal_and_unref, cumem_fence_ref (self));
}
