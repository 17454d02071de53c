#include "config.h"

#include <glib/gi18n-lib.h>

#include "cumem/objects/common/cumem-progress-private.h"
#include "cumem/objects/common/cumem-task-private.h"
#include "cumem/objects/context/cumem-stream-private.h"
#include "cumem/objects/io/cumem-batch-private.h"
#include "cumem/objects/memory/cumem-memory-private.h"
#include "cumem/transfer/copy/cumem-snapshot.h"

typedef struct
{
  const CumemTransferList *list;
  CumemFileOptions options;
  CumemMeter meter;
} Run;

typedef struct
{
  Run run;
  CumemTransferList list;
  GTask *task, *inner;
  CumemProgress *progress;
} AsyncRun;

static GPtrArray *
blocks_new (void)
{
  return g_ptr_array_new_with_free_func ((GDestroyNotify) cumem_block_unref);
}

/* Must be followed by end_reading(). */
static Run
begin_reading (CumemBatch *self, GCancellable *cancellable, GFileProgressCallback progress, gpointer progress_data)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);

  self->n_readers++;
  return (Run){
    &self->list,
    { .direct = g_atomic_int_get (&self->direct), .replace = g_atomic_int_get (&self->replace) },
    { cancellable, progress, progress_data, self->size },
  };
}

static void
end_reading (CumemBatch *self)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);

  self->n_readers--;
}

/* Makes the entries' spans valid, by adding a reference to each of their blocks to the array. */
static gboolean
acquire (CumemBatch *self, GPtrArray *blocks, GError **error)
{
  for (guint i = 0; i < self->operands->len; i++)
    {
      const CumemOperand *operand = &g_array_index (self->operands, CumemOperand, i);
      const CumemSpan *hull = &operand->hull;
      CumemSpan span;

      if (!cumem_memory_acquire (operand->memory, operand->access, &span, error))
        return FALSE;
      g_ptr_array_add (blocks, span.block);

      if (span.block != hull->block || hull->address < span.address ||
          hull->address + hull->size > span.address + span.size)
        {
          g_set_error (error, CUMEM_ERROR, CUMEM_ERROR_FAILED,
                       _ ("Cannot run the batch: a %s has changed its storage since it was added"),
                       G_OBJECT_TYPE_NAME (operand->memory));
          return FALSE;
        }
    }
  return TRUE;
}

static gboolean
check_overlaps (CumemBatch *self, GError **error)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);

  return self->list.overwritten != NULL || cumem_transfer_list_check (&self->list, error);
}

static gboolean
run_work (CumemOperation *op, gpointer data, GError **error)
{
  Run *run = data;

  return cumem_transfer_list_run (op, run->list, &run->options, &run->meter, error);
}

/* Adds the memory that is written, and gives the sources to the function. */
static void
add_entries (CumemOperation *op, const CumemTransferList *list, void (*add_source) (gpointer data, CumemSpan *span),
             gpointer data)
{
  for (guint i = 0; i < list->copies->len; i++)
    {
      cumem_operation_add (op, &g_array_index (list->copies, CumemCopy, i).to, CUMEM_ACCESS_WRITE);
      add_source (data, &g_array_index (list->copies, CumemCopy, i).from);
    }
  for (guint i = 0; i < list->loads->len; i++)
    cumem_operation_add (op, &g_array_index (list->loads, CumemExtent, i).span, CUMEM_ACCESS_WRITE);
  for (guint i = 0; i < list->stores->len; i++)
    add_source (data, &g_array_index (list->stores, CumemExtent, i).span);
}

static void
add_to_operation (gpointer op, CumemSpan *span)
{
  cumem_operation_add (op, span, CUMEM_ACCESS_READ);
}

static void
add_to_array (gpointer array, CumemSpan *span)
{
  g_ptr_array_add (array, span);
}

static gboolean
run_blocking (CumemBatch *self, Run *run, CumemQueue *queue, GError **error)
{
  g_autoptr (GPtrArray) blocks = blocks_new ();
  CumemOperation op;

  if (!acquire (self, blocks, error) || !check_overlaps (self, error))
    return FALSE;

  cumem_operation_init (&op, queue);
  if (self->n_entries <= CUMEM_OPERATION_MAX_USES / 2)
    add_entries (&op, &self->list, add_to_operation, &op);
  else
    for (guint i = 0; i < self->operands->len; i++)
      cumem_operation_add (&op, &g_array_index (self->operands, CumemOperand, i).hull,
                           g_array_index (self->operands, CumemOperand, i).access);
  return cumem_operation_run (&op, run_work, run, error);
}

/**
 * cumem_batch_run:
 * @self: a batch
 * @stream: (nullable): where to queue the copies, or %NULL to wait for them
 * @cancellable: (nullable): a #GCancellable
 * @progress: (nullable) (scope call) (closure progress_data): told how many bytes have moved, or are queued
 * @progress_data: for @progress
 * @error: return location for a #GError
 *
 * Does all entries as one operation in call order. Copies among memories that one GPU reaches stay queued on @stream,
 * unless there are about a million or more. Files and pageable memory make the call wait, also for @stream.
 *
 * Up to 8 entries are ordered with other work, and conflict with open brackets, by their own bytes alone. More count as
 * using each allocation from the lowest byte that they use to the highest. A source that the batch also writes takes
 * temporary memory of its size.
 *
 * @progress runs on the calling thread, with byte counts that rise from 0 to cumem_batch_get_size(). It must not use
 * the bytes of the batch, because such a call would wait for the run.
 *
 * These faults are found before anything is written: %CUMEM_ERROR_INVALID_ARGUMENT for destinations that overlap, in
 * memory or in a file under any names; %CUMEM_ERROR_CLOSED and %CUMEM_ERROR_BUSY; the %G_IO_ERROR of a file that is
 * missing, too short or not accessible; and %G_IO_ERROR_NOT_SUPPORTED for a store in place to a file that is not
 * native, or for loads that overlap in a pipe.
 *
 * After any other failure, and after a cancellation, the destinations are undefined. With #CumemBatch:replace each
 * file is either the old one or the whole new one, and no native file is replaced before all entries have succeeded.
 *
 * Returns: %TRUE if all entries are done or queued
 * Since: 0.2
 */
gboolean
cumem_batch_run (CumemBatch *self, CumemStream *stream, GCancellable *cancellable, GFileProgressCallback progress,
                 gpointer progress_data, GError **error)
{
  CumemQueue *queue;

  g_return_val_if_fail (CUMEM_IS_BATCH (self), FALSE);
  g_return_val_if_fail (stream == NULL || CUMEM_IS_STREAM (stream), FALSE);
  g_return_val_if_fail (cancellable == NULL || G_IS_CANCELLABLE (cancellable), FALSE);
  g_return_val_if_fail (error == NULL || *error == NULL, FALSE);

  Run run = begin_reading (self, cancellable, progress, progress_data);
  gboolean ok = cumem_stream_get_queue (stream, &queue, error) && run_blocking (self, &run, queue, error);

  end_reading (self);
  return ok;
}

/* On the caller's main context: the last progress comes first, then the completion. */
static void
on_done (GObject *source, GAsyncResult *result, gpointer data)
{
  g_autofree AsyncRun *async = data;
  g_autoptr (GTask) task = async->task;
  goffset total = (goffset) async->run.meter.total;
  GError *error = NULL;
  gboolean ok = g_task_propagate_boolean (G_TASK (result), &error);

  if (ok)
    cumem_progress_report (total, total, async->progress);
  cumem_progress_finish (async->progress);
  cumem_transfer_list_clear (&async->list);

  if (ok)
    g_task_return_boolean (task, TRUE);
  else
    g_task_return_error (task, error);
}

static gboolean
run_async_work (CumemOperation *op, gpointer data, GError **error)
{
  AsyncRun *async = data;

  /* Bytes that are only queued have not moved yet. */
  if (op->queue != NULL)
    async->run.meter.progress = NULL;
  return run_work (op, &async->run, error);
}

static void
complete (gpointer data, GError *error)
{
  cumem_task_complete (((AsyncRun *) data)->inner, error);
}

/* The blocks are held only until it returns: the operation keeps them valid. */
static gboolean
start (CumemBatch *self, AsyncRun *async, GError **error)
{
  g_autoptr (GPtrArray) blocks = blocks_new ();
  g_autoptr (GPtrArray) sources = g_ptr_array_new ();
  const CumemTransferList *list = async->run.list = &async->list;
  CumemAsyncWork work = { NULL, CUMEM_WORKER_FILES, async->run.meter.cancellable, run_async_work, complete, async };
  CumemOperation op;

  if (!acquire (self, blocks, error) || !check_overlaps (self, error))
    return FALSE;

  cumem_transfer_list_copy (&async->list, &self->list);
  if (list->loads->len == 0 && list->stores->len == 0)
    {
      work.worker = CUMEM_WORKER_JOBS;
      work.queue_on = cumem_copy_list_get_queue_gpu ((CumemCopy *) (gpointer) list->copies->data, list->copies->len);
    }

  cumem_operation_init (&op, NULL);
  add_entries (&op, list, add_to_array, sources);
  return cumem_snapshot_run_async (
      &op, &(CumemAsyncSources){ (CumemSpan **) sources->pdata, sources->len, .cpu_may_write = TRUE }, &work, error);
}

/**
 * cumem_batch_run_async:
 * @self: a batch
 * @cancellable: (nullable): a #GCancellable
 * @progress: (nullable) (scope notified) (closure progress_data) (destroy progress_destroy): told how many bytes
 *   have moved
 * @progress_data: for @progress
 * @progress_destroy: (nullable): frees @progress_data
 * @callback: (scope async) (closure user_data): called when the run has finished
 * @user_data: for @callback
 *
 * Starts cumem_batch_run() with the entries so far. It takes its place in call order now, and the calling thread does
 * no I/O. Sources in memory are read as they are at this call, even if another library goes on to write them: for that
 * they are first copied, on the GPU or by the caller. A cancellation that comes too late to keep the old files is
 * ignored.
 *
 * @progress runs on the caller's thread-default #GMainContext, with the latest count only, and never after @callback.
 *
 * Since: 0.2
 */
void
cumem_batch_run_async (CumemBatch *self, GCancellable *cancellable, GFileProgressCallback progress,
                       gpointer progress_data, GDestroyNotify progress_destroy, GAsyncReadyCallback callback,
                       gpointer user_data)
{
  g_return_if_fail (CUMEM_IS_BATCH (self));
  g_return_if_fail (cancellable == NULL || G_IS_CANCELLABLE (cancellable));

  AsyncRun *async = g_new0 (AsyncRun, 1);
  GError *error = NULL;

  async->run = begin_reading (self, cancellable, progress != NULL ? cumem_progress_report : NULL, NULL);
  async->task = cumem_task_new (self, cumem_batch_run_async, cancellable, callback, user_data);
  async->inner = cumem_task_new (NULL, cumem_batch_run_async, NULL, on_done, async);
  async->run.meter.progress_data = async->progress = cumem_progress_new (
      g_task_get_context (async->task), (goffset) async->run.meter.total, progress, progress_data, progress_destroy);

  /* A cancellation that comes after a file was replaced must not say that it was not. */
  g_task_set_check_cancellable (async->task, self->list.stores->len == 0);

  /* The task's callback may run on another thread, and drop the batch, as soon as the work has started. */
  g_object_ref (self);
  if (!start (self, async, &error))
    complete (async, error);
  end_reading (self);
  g_object_unref (self);
}

/**
 * cumem_batch_run_finish:
 * @self: a batch
 * @result: the #GAsyncResult passed to the callback
 * @error: return location for a #GError
 *
 * Finishes cumem_batch_run_async(), with the errors of cumem_batch_run(). Call it from the callback.
 *
 * Returns: %TRUE if all entries are done
 * Since: 0.2
 */
gboolean
cumem_batch_run_finish (CumemBatch *self, GAsyncResult *result, GError **error)
{
  g_return_val_if_fail (CUMEM_IS_BATCH (self), FALSE);
  g_return_val_if_fail (G_IS_ASYNC_RESULT (result), FALSE);
  g_return_val_if_fail (error == NULL || *error == NULL, FALSE);

  return cumem_task_finish (self, cumem_batch_run_async, result, error);
}
