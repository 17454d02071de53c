#include "config.h"

#include "cumem/objects/common/cumem-progress-private.h"

struct _CumemProgress
{
  GSource source;
  goffset total;
  goffset latest; /* atomic */
  goffset delivered;
  GFileProgressCallback callback;
  gpointer data;
  GDestroyNotify destroy;
};

static void
deliver (CumemProgress *self)
{
  goffset latest = __atomic_load_n (&self->latest, __ATOMIC_SEQ_CST);

  if (latest <= self->delivered || self->callback == NULL)
    return;

  self->delivered = latest;
  self->callback (latest, self->total, self->data);
}

static gboolean
dispatch (GSource *source, GSourceFunc callback, gpointer data)
{
  g_source_set_ready_time (source, -1);
  deliver ((CumemProgress *) source);
  return G_SOURCE_CONTINUE;
}

/* The callback's data is freed only here, since the callback may run a nested main loop in which the transfer
 * completes. */
static void
finalize (GSource *source)
{
  const CumemProgress *self = (CumemProgress *) source;

  if (self->destroy != NULL)
    self->destroy (self->data);
}

CumemProgress *
cumem_progress_new (GMainContext *context, goffset total, GFileProgressCallback callback, gpointer data,
                    GDestroyNotify destroy)
{
  static GSourceFuncs funcs = { .dispatch = dispatch, .finalize = finalize };
  CumemProgress *self = (CumemProgress *) g_source_new (&funcs, sizeof *self);

  self->total = total;
  self->latest = -1;
  self->delivered = -1;
  self->callback = callback;
  self->data = data;
  self->destroy = destroy;

  g_source_set_static_name (&self->source, "[cumem] progress");
  g_source_attach (&self->source, context);
  return self;
}

void
cumem_progress_report (goffset done, goffset total, gpointer self)
{
  CumemProgress *progress = self;

  __atomic_store_n (&progress->latest, done, __ATOMIC_SEQ_CST);
  g_source_set_ready_time (&progress->source, 0);
}

void
cumem_progress_finish (CumemProgress *self)
{
  g_source_destroy (&self->source);
  deliver (self);
  g_source_unref (&self->source);
}
