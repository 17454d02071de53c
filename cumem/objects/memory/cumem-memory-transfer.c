#include "config.h"

#include <glib/gi18n-lib.h>

#include "cumem/host/cumem-host-pages.h"
#include "cumem/objects/context/cumem-stream-private.h"
#include "cumem/objects/memory/cumem-memory-transfer-private.h"
#include "cumem/transfer/copy/cumem-copy-pointer.h"
#include "cumem/transfer/copy/cumem-copy.h"
#include "cumem/transfer/copy/cumem-fill.h"
#include "cumem/transfer/copy/cumem-snapshot.h"

/* The data of an async call's task. Its spans hold nothing: the operation keeps their blocks valid. */
typedef struct
{
  CumemMemoryTransfer transfer;
  GBytes *bytes;
  GObject *object;
} Pending;

void
cumem_memory_transfer_clear (CumemMemoryTransfer *self)
{
  cumem_span_clear (&self->destination);
  cumem_span_clear (&self->source);
}

/* With the destination, but not the source. */
static void
init_operation (const CumemMemoryTransfer *self, CumemOperation *op, CumemQueue *queue)
{
  cumem_operation_init (op, queue);
  (self->to_pointer ? cumem_operation_add_pointer : cumem_operation_add) (op, &self->destination, CUMEM_ACCESS_WRITE);
}

static gboolean
run_work (CumemOperation *op, gpointer data, GError **error)
{
  const CumemMemoryTransfer *self = data;

  /* Fault the pages in first, one thread for each: a copy's pieces are smaller than a huge page, so several threads
   * would fault on the same one. */
  if (self->to_fresh_pages)
    cumem_host_pages_touch (cumem_span_get_pointer (&self->destination), self->destination.size,
                            cumem_span_get_threads (&self->source));

  if (self->pattern != NULL)
    return cumem_fill (op, &self->destination, g_bytes_get_data (self->pattern, NULL), g_bytes_get_size (self->pattern),
                       error);
  if (self->to_pointer)
    return cumem_pointer_copy (op, &self->destination, &self->source, TRUE, error);
  if (self->from_pointer)
    return cumem_pointer_copy (op, &self->source, &self->destination, FALSE, error);
  return cumem_copy (op, &self->destination, &self->source, error);
}

gboolean
cumem_memory_transfer_run (CumemMemoryTransfer *self, CumemStream *stream, GError **error)
{
  CumemOperation op;
  CumemQueue *queue;

  if (!cumem_stream_get_queue (stream, &queue, error))
    return FALSE;
  if (self->destination.size == 0)
    return queue == NULL || cumem_queue_check (queue, error);

  init_operation (self, &op, queue);
  (self->from_pointer ? cumem_operation_add_pointer : cumem_operation_add) (&op, &self->source, CUMEM_ACCESS_READ);
  return cumem_operation_run (&op, run_work, self, error);
}

static gboolean
run_work_for_task (CumemOperation *op, gpointer task, GError **error)
{
  Pending *pending = g_task_get_task_data (task);

  return !g_cancellable_set_error_if_cancelled (g_task_get_cancellable (task), error) &&
         run_work (op, &pending->transfer, error);
}

static void
pending_free (gpointer data)
{
  Pending *pending = data;

  g_clear_pointer (&pending->bytes, g_bytes_unref);
  g_clear_object (&pending->object);
  g_free (pending);
}

static CumemGpu *
get_queue_gpu (const CumemMemoryTransfer *self)
{
  /* Only work on a stream can come before another library's later kernels. */
  gboolean prefer_gpu = self->destination.block != NULL && cumem_history_get_state (&self->destination).on_gpu;

  if (self->pattern != NULL)
    return cumem_fill_get_queue_gpu (&self->destination, g_bytes_get_data (self->pattern, NULL),
                                     g_bytes_get_size (self->pattern), prefer_gpu);
  if ((self->to_pointer && cumem_pointer_is_managed_elsewhere (&self->destination, &self->source)) ||
      (self->from_pointer && cumem_pointer_is_managed_elsewhere (&self->source, &self->destination)))
    return NULL;
  return cumem_copy_get_queue_gpu (&self->destination, &self->source, prefer_gpu);
}

gboolean
cumem_memory_transfer_try_start (const CumemMemoryTransfer *self, GTask *task, GBytes *bytes, gpointer object,
                                 GError **error)
{
  Pending *pending = g_new (Pending, 1);
  CumemOperation op;

  *pending =
      (Pending){ *self, bytes != NULL ? g_bytes_ref (bytes) : NULL, object != NULL ? g_object_ref (object) : NULL };
  g_task_set_task_data (task, pending, pending_free);

  if (g_cancellable_set_error_if_cancelled (g_task_get_cancellable (task), error))
    return FALSE;
  if (self->destination.size == 0)
    {
      cumem_task_complete (task, NULL);
      return TRUE;
    }

  const CumemBlock *block = (self->source.block == NULL || self->from_pointer ? self->destination : self->source).block;
  g_assert (block != NULL);

  CumemAsyncWork async = {
    get_queue_gpu (self), CUMEM_WORKER_JOBS,   g_task_get_cancellable (task),
    run_work_for_task,    cumem_task_complete, task,
  };
  CumemAsyncSources source = {
    .spans = &(CumemSpan *){ &pending->transfer.source },
    .n_spans = 1,
    .gpu = block->gpu,
    .is_pointer = self->from_pointer,
    .cpu_may_write = async.queue_on == NULL && (self->to_pointer || self->destination.block == NULL),
  };

  init_operation (self, &op, NULL);
  return cumem_snapshot_run_async (&op, &source, &async, error);
}

void
cumem_memory_transfer_start (const CumemMemoryTransfer *self, GTask *task, GBytes *bytes, gpointer object)
{
  GError *error = NULL;

  if (!cumem_memory_transfer_try_start (self, task, bytes, object, &error))
    cumem_task_complete (task, error);
}

GBytes *
cumem_memory_transfer_get_bytes (GTask *task)
{
  return ((Pending *) g_task_get_task_data (task))->bytes;
}

gboolean
cumem_memory_ensure_error (CumemMemory *self, const char *method, gboolean ok, GError *failure, GError **error)
{
  if (failure != NULL)
    g_propagate_error (error, failure);
  else if (!ok)
    g_set_error (error, CUMEM_ERROR, CUMEM_ERROR_FAILED,
                 _ ("The %s method of %s is missing, or failed without saying why; on success it must return true"),
                 method, G_OBJECT_TYPE_NAME (self));
  return ok && failure == NULL;
}

void
cumem_memory_start_override (CumemMemory *self, CumemMethod method, gpointer argument, GTask *task)
{
  g_autoptr (CumemStream) stream = NULL;
  g_auto (CumemSpan) span = { 0 };
  GError *error = NULL;
  CumemQueue *queue;

  if (!g_cancellable_set_error_if_cancelled (g_task_get_cancellable (task), &error) &&
      cumem_memory_acquire (self, CUMEM_ACCESS_WRITE, &span, &error))
    stream = cumem_stream_new (cumem_memory_get_context (self), &error);

  if (stream != NULL && method (self, argument, stream, &error) && cumem_stream_get_queue (stream, &queue, &error))
    cumem_task_await_queue (task, queue, FALSE);
  else
    cumem_task_complete (task, error);
}
