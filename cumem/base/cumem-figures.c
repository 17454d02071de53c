#include "config.h"

#include "cumem/base/cumem-figures.h"

#include <string.h>

#include "cumem/base/cumem-process.h"

gboolean
cumem_figures_have_listener (gpointer object)
{
  return g_signal_handler_find (object, G_SIGNAL_MATCH_ID, g_signal_lookup ("notify", G_TYPE_OBJECT), 0, NULL, NULL,
                                NULL) != 0;
}

/* Returns one bit for each figure that differs from what is known. Call it under the lock. */
static guint
find_changes (CumemFigures *self, gboolean now_known)
{
  guint changes = 0;

  for (guint i = 0; self->object != NULL && i < CUMEM_MAX_FIGURES && self->figures[i].counter != NULL; i++)
    {
      guint64 value = __atomic_load_n (self->figures[i].counter, __ATOMIC_SEQ_CST);

      changes |= (guint) (value != self->known[i]) << i;
      if (now_known)
        self->known[i] = value;
    }
  return changes;
}

static gboolean
figures_prepare (GSource *source, int *timeout)
{
  CumemFigures *self = (CumemFigures *) source;
  gboolean has_listener;
  guint changes;

  *timeout = -1;
  if (cumem_process_is_forked ())
    return FALSE;

  g_mutex_lock (&self->lock);
  has_listener = self->object != NULL && cumem_figures_have_listener (self->object);
  g_atomic_int_set (&self->wakes, has_listener);
  changes = find_changes (self, !has_listener);
  g_mutex_unlock (&self->lock);
  return has_listener && changes != 0;
}

static gboolean
figures_dispatch (GSource *source, GSourceFunc callback, gpointer data)
{
  CumemFigures *self = (CumemFigures *) source;
  g_autoptr (GObject) object = g_weak_ref_get (&self->weak);
  guint changes;

  g_mutex_lock (&self->lock);
  changes = find_changes (self, TRUE);
  g_mutex_unlock (&self->lock);

  for (guint i = 0; object != NULL && i < CUMEM_MAX_FIGURES; i++)
    if (changes & (1u << i))
      g_object_notify_by_pspec (object, self->figures[i].property);
  return G_SOURCE_CONTINUE;
}

static void
figures_finalize (GSource *source)
{
  CumemFigures *self = (CumemFigures *) source;

  g_weak_ref_clear (&self->weak);
  g_mutex_clear (&self->lock);
}

CumemFigures *
cumem_figures_start (gpointer object, GMainContext *context, const CumemFigure *figures, guint count)
{
  static GSourceFuncs functions = { figures_prepare, NULL, figures_dispatch, figures_finalize };
  CumemFigures *self = (CumemFigures *) g_source_new (&functions, sizeof (CumemFigures));

  g_mutex_init (&self->lock);
  g_weak_ref_init (&self->weak, object);
  self->object = object;
  self->context = g_main_context_ref (context);
  memcpy (self->figures, figures, count * sizeof *figures);
  find_changes (self, TRUE);

  g_source_set_static_name (&self->source, "[cumem] notify");
  g_source_set_priority (&self->source, G_PRIORITY_DEFAULT_IDLE);
  g_source_attach (&self->source, context);
  return self;
}

void
cumem_figures_stop (CumemFigures *self)
{
  if (cumem_process_is_forked ())
    return;

  g_mutex_lock (&self->lock);
  self->object = NULL;
  g_mutex_unlock (&self->lock);
  g_source_destroy (&self->source);
  cumem_figures_unref (self);
}

CumemFigures *
cumem_figures_ref (CumemFigures *self)
{
  g_main_context_ref (self->context);
  return (CumemFigures *) g_source_ref (&self->source);
}

void
cumem_figures_unref (CumemFigures *self)
{
  GMainContext *context = self->context;

  g_source_unref (&self->source);
  g_main_context_unref (context);
}
