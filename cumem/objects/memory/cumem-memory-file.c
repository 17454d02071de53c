#include "config.h"

#include <glib/gi18n-lib.h>
#include <inttypes.h>

#include "cumem/cumem-context.h"
#include "cumem/cumem-device-memory.h"
#include "cumem/objects/common/cumem-progress-private.h"
#include "cumem/objects/common/cumem-task-private.h"
#include "cumem/objects/memory/cumem-memory-private.h"
#include "cumem/transfer/copy/cumem-snapshot.h"
#include "cumem/transfer/file/cumem-file-transfer.h"

typedef struct
{
  CumemAccess access; /* to the memory: a load writes, a save reads */
  GFile *file;
  goffset offset;
  CumemFileObserver observer;
  CumemFileReader *reader; /* for a load; opened by the work unless it is open already */
  CumemSpan span;
} Transfer;

typedef struct
{
  Transfer transfer;
  GTask *task;
  CumemProgress *progress;
} AsyncTransfer;

static gboolean
run_transfer (CumemOperation *op, gpointer data, GError **error)
{
  const Transfer *transfer = data;
  g_autoptr (CumemFileReader) opened = NULL;
  CumemFileReader *reader = transfer->reader;

  if (transfer->access == CUMEM_ACCESS_READ)
    return cumem_file_save (op, &transfer->span, transfer->file, &transfer->observer, error);

  if (reader == NULL)
    reader = opened = cumem_file_reader_open (transfer->file, transfer->observer.cancellable, error);

  return reader != NULL && cumem_file_load (op, &transfer->span, reader, transfer->offset, &transfer->observer, error);
}

static gboolean
prepare (CumemMemory *self, Transfer *transfer, GError **error)
{
  if (transfer->offset < 0)
    {
      g_set_error (error, CUMEM_ERROR, CUMEM_ERROR_INVALID_ARGUMENT,
                   _ ("Cannot load from offset %" PRId64 " of a file: the offset must not be negative"),
                   transfer->offset);
      return FALSE;
    }

  return cumem_memory_acquire (self, transfer->access, &transfer->span, error);
}

static gboolean
transfer_sync (CumemMemory *self, Transfer *transfer, GError **error)
{
  CumemOperation op;
  gboolean done;

  if (!prepare (self, transfer, error))
    return FALSE;

  cumem_operation_init (&op, NULL);
  cumem_operation_add (&op, &transfer->span, transfer->access);
  done = cumem_operation_run (&op, run_transfer, transfer, error);

  cumem_span_clear (&transfer->span);
  return done;
}

/* On the caller's main context: the last progress comes first, then the completion. */
static void
on_transfer_done (GObject *source, GAsyncResult *result, gpointer data)
{
  AsyncTransfer *async = data;
  g_autoptr (GTask) task = async->task;
  GError *error = NULL;

  cumem_progress_finish (async->progress);
  g_object_unref (async->transfer.file);
  g_free (async);

  if (g_task_propagate_boolean (G_TASK (result), &error))
    g_task_return_boolean (task, TRUE);
  else
    g_task_return_error (task, error);
}

static gboolean
run_transfer_of_task (CumemOperation *op, gpointer task, GError **error)
{
  return run_transfer (op, g_task_get_task_data (task), error);
}

/* Drops the span's reference: the operation keeps the block valid, and whoever drops borrowed bytes waits for it. */
static gboolean
start (Transfer *transfer, const CumemAsyncWork *work, GError **error)
{
  g_autoptr (CumemBlock) block = transfer->span.block;
  CumemOperation op;

  cumem_operation_init (&op, NULL);
  if (transfer->access == CUMEM_ACCESS_READ)
    return cumem_snapshot_run_async (&op, &(CumemAsyncSource){ &transfer->span, block->gpu, .cpu_may_write = TRUE },
                                     work, error);

  cumem_operation_add (&op, &transfer->span, CUMEM_ACCESS_WRITE);
  return cumem_operation_run_async (&op, work, error);
}

/* Takes the task. */
static void
transfer_async (CumemMemory *self, const Transfer *transfer, GDestroyNotify progress_destroy, GTask *task)
{
  AsyncTransfer *async = g_new (AsyncTransfer, 1);
  GTask *inner = cumem_task_new (NULL, transfer_async, NULL, on_transfer_done, async);
  const CumemFileObserver *observer = &transfer->observer;
  CumemAsyncWork work = {
    NULL, CUMEM_WORKER_FILES, observer->cancellable, run_transfer_of_task, cumem_task_complete, inner,
  };
  GError *error = NULL;

  async->task = task;
  async->progress = cumem_progress_new (g_task_get_context (task), (goffset) cumem_memory_get_size (self),
                                        observer->progress, observer->progress_data, progress_destroy);
  async->transfer = *transfer;
  async->transfer.file = g_object_ref (transfer->file);
  async->transfer.observer.progress = observer->progress != NULL ? cumem_progress_report : NULL;
  async->transfer.observer.progress_data = async->progress;
  g_task_set_task_data (inner, &async->transfer, NULL);

  /* A cancellation that comes after the file was replaced must not say that it was not. */
  g_task_set_check_cancellable (task, transfer->access == CUMEM_ACCESS_WRITE);

  if (!prepare (self, &async->transfer, &error) || !start (&async->transfer, &work, &error))
    cumem_task_complete (inner, error);
}

/**
 * cumem_memory_load_file:
 * @self: the memory to fill
 * @file: the file to read
 * @file_offset: where in @file the bytes start
 * @cancellable: (nullable): a #GCancellable
 * @progress: (nullable) (scope call) (closure progress_data): told how many bytes have arrived
 * @progress_data: for @progress
 * @error: return location for a #GError
 *
 * Fills all of @self from @file, which may be longer. To fill a part, take a cumem_memory_view(). A native file is
 * read by several threads at once; a pipe, or a file of another GIO back end, is read in order.
 *
 * @progress runs on the calling thread, with byte counts that rise from 0 to the size. It must not use the bytes of
 * @self, because such a call would wait for the load.
 *
 * A file that is missing, unreadable, a directory or too short (%G_IO_ERROR_PARTIAL_INPUT) gives a %G_IO_ERROR and
 * changes nothing, as do %CUMEM_ERROR_INVALID_ARGUMENT for a negative offset, %CUMEM_ERROR_READ_ONLY,
 * %CUMEM_ERROR_BUSY and %CUMEM_ERROR_CLOSED. After a cancellation, a failed read or a pipe that ends early, the
 * contents of @self are undefined.
 *
 * This function is thread-safe.
 *
 * Returns: %TRUE if the bytes have arrived
 * Since: 0.1
 */
gboolean
cumem_memory_load_file (CumemMemory *self, GFile *file, goffset file_offset, GCancellable *cancellable,
                        GFileProgressCallback progress, gpointer progress_data, GError **error)
{
  Transfer transfer = { CUMEM_ACCESS_WRITE, file, file_offset, { cancellable, progress, progress_data } };

  g_return_val_if_fail (CUMEM_IS_MEMORY (self), FALSE);
  g_return_val_if_fail (G_IS_FILE (file), FALSE);
  g_return_val_if_fail (cancellable == NULL || G_IS_CANCELLABLE (cancellable), FALSE);
  g_return_val_if_fail (error == NULL || *error == NULL, FALSE);

  return transfer_sync (self, &transfer, error);
}

/**
 * cumem_memory_load_file_async:
 * @self: the memory to fill
 * @file: the file to read
 * @file_offset: where in @file the bytes start
 * @cancellable: (nullable): a #GCancellable
 * @progress: (nullable) (scope notified) (closure progress_data) (destroy progress_destroy): told how many bytes
 *   have arrived
 * @progress_data: for @progress
 * @progress_destroy: (nullable): frees @progress_data
 * @callback: (scope async) (closure user_data): called when the load has finished
 * @user_data: for @callback
 *
 * Starts cumem_memory_load_file(), which takes its place in call order now. The calling thread does no I/O.
 *
 * @progress runs on the caller's thread-default #GMainContext, with the latest count only, and never after
 * @callback. This function is thread-safe.
 *
 * Since: 0.1
 */
void
cumem_memory_load_file_async (CumemMemory *self, GFile *file, goffset file_offset, GCancellable *cancellable,
                              GFileProgressCallback progress, gpointer progress_data, GDestroyNotify progress_destroy,
                              GAsyncReadyCallback callback, gpointer user_data)
{
  Transfer transfer = { CUMEM_ACCESS_WRITE, file, file_offset, { cancellable, progress, progress_data } };

  g_return_if_fail (CUMEM_IS_MEMORY (self));
  g_return_if_fail (G_IS_FILE (file));
  g_return_if_fail (cancellable == NULL || G_IS_CANCELLABLE (cancellable));

  transfer_async (self, &transfer, progress_destroy,
                  cumem_task_new (self, cumem_memory_load_file_async, cancellable, callback, user_data));
}

/**
 * cumem_memory_load_file_finish:
 * @self: a memory
 * @result: the #GAsyncResult passed to the callback
 * @error: return location for a #GError
 *
 * Finishes cumem_memory_load_file_async(), with the errors of cumem_memory_load_file(). Call it from the callback.
 *
 * Returns: %TRUE if the bytes have arrived
 * Since: 0.1
 */
gboolean
cumem_memory_load_file_finish (CumemMemory *self, GAsyncResult *result, GError **error)
{
  g_return_val_if_fail (CUMEM_IS_MEMORY (self), FALSE);
  g_return_val_if_fail (G_IS_ASYNC_RESULT (result), FALSE);
  g_return_val_if_fail (error == NULL || *error == NULL, FALSE);

  return cumem_task_finish (self, cumem_memory_load_file_async, result, error);
}

/**
 * cumem_memory_save_file:
 * @self: the memory to save
 * @file: the file to create or replace
 * @cancellable: (nullable): a #GCancellable
 * @progress: (nullable) (scope call) (closure progress_data): told how many bytes have been written
 * @progress_data: for @progress
 * @error: return location for a #GError
 *
 * Replaces @file whole with the bytes of @self, or leaves it as it was. Symbolic links are followed, and an old
 * file's permissions are kept. For a file that is not native this rests on its back end's g_file_replace().
 *
 * @progress runs on the calling thread, with byte counts that rise from 0 to the size. It must not write to @self,
 * because such a call would wait for the save.
 *
 * Fails with a %G_IO_ERROR, such as %G_IO_ERROR_NO_SPACE, %G_IO_ERROR_CANCELLED or, for a pipe, a device or
 * `/dev/fd/N`, %G_IO_ERROR_NOT_REGULAR_FILE; or with %CUMEM_ERROR_BUSY or %CUMEM_ERROR_CLOSED.
 *
 * This function is thread-safe.
 *
 * Returns: %TRUE if @file holds the bytes
 * Since: 0.1
 */
gboolean
cumem_memory_save_file (CumemMemory *self, GFile *file, GCancellable *cancellable, GFileProgressCallback progress,
                        gpointer progress_data, GError **error)
{
  Transfer transfer = { CUMEM_ACCESS_READ, file, 0, { cancellable, progress, progress_data } };

  g_return_val_if_fail (CUMEM_IS_MEMORY (self), FALSE);
  g_return_val_if_fail (G_IS_FILE (file), FALSE);
  g_return_val_if_fail (cancellable == NULL || G_IS_CANCELLABLE (cancellable), FALSE);
  g_return_val_if_fail (error == NULL || *error == NULL, FALSE);

  return transfer_sync (self, &transfer, error);
}

/**
 * cumem_memory_save_file_async:
 * @self: the memory to save
 * @file: the file to create or replace
 * @cancellable: (nullable): a #GCancellable
 * @progress: (nullable) (scope notified) (closure progress_data) (destroy progress_destroy): told how many bytes
 *   have been written
 * @progress_data: for @progress
 * @progress_destroy: (nullable): frees @progress_data
 * @callback: (scope async) (closure user_data): called when the save has finished
 * @user_data: for @callback
 *
 * Starts cumem_memory_save_file(), which takes its place in call order now: a later write to @self does not reach
 * the file. The calling thread does no I/O. A cancellation that comes too late to keep the old file is ignored.
 *
 * @progress runs on the caller's thread-default #GMainContext, with the latest count only, and never after
 * @callback. This function is thread-safe.
 *
 * Since: 0.1
 */
void
cumem_memory_save_file_async (CumemMemory *self, GFile *file, GCancellable *cancellable, GFileProgressCallback progress,
                              gpointer progress_data, GDestroyNotify progress_destroy, GAsyncReadyCallback callback,
                              gpointer user_data)
{
  Transfer transfer = { CUMEM_ACCESS_READ, file, 0, { cancellable, progress, progress_data } };

  g_return_if_fail (CUMEM_IS_MEMORY (self));
  g_return_if_fail (G_IS_FILE (file));
  g_return_if_fail (cancellable == NULL || G_IS_CANCELLABLE (cancellable));

  transfer_async (self, &transfer, progress_destroy,
                  cumem_task_new (self, cumem_memory_save_file_async, cancellable, callback, user_data));
}

/**
 * cumem_memory_save_file_finish:
 * @self: a memory
 * @result: the #GAsyncResult passed to the callback
 * @error: return location for a #GError
 *
 * Finishes cumem_memory_save_file_async(), with the errors of cumem_memory_save_file(). Call it from the callback.
 *
 * Returns: %TRUE if the file holds the bytes
 * Since: 0.1
 */
gboolean
cumem_memory_save_file_finish (CumemMemory *self, GAsyncResult *result, GError **error)
{
  g_return_val_if_fail (CUMEM_IS_MEMORY (self), FALSE);
  g_return_val_if_fail (G_IS_ASYNC_RESULT (result), FALSE);
  g_return_val_if_fail (error == NULL || *error == NULL, FALSE);

  return cumem_task_finish (self, cumem_memory_save_file_async, result, error);
}

/**
 * cumem_device_memory_new_from_file:
 * @context: the context to allocate in
 * @file: the file to read
 * @cancellable: (nullable): a #GCancellable
 * @error: return location for a #GError
 *
 * Allocates device memory of the size of @file, and loads the file into it.
 *
 * Fails as cumem_device_memory_new() and cumem_memory_load_file() do, and with %G_IO_ERROR_NOT_REGULAR_FILE for a
 * file that does not tell its size, such as a pipe or most files of `/proc` and `/sys`.
 * This function is thread-safe.
 *
 * Returns: (transfer full): the memory, or %NULL on error
 * Since: 0.1
 */
CumemDeviceMemory *
cumem_device_memory_new_from_file (CumemContext *context, GFile *file, GCancellable *cancellable, GError **error)
{
  Transfer transfer = { CUMEM_ACCESS_WRITE, file, 0, { cancellable } };
  g_autoptr (CumemFileReader) reader = NULL;
  g_autoptr (CumemDeviceMemory) self = NULL;

  g_return_val_if_fail (CUMEM_IS_CONTEXT (context), NULL);
  g_return_val_if_fail (G_IS_FILE (file), NULL);
  g_return_val_if_fail (cancellable == NULL || G_IS_CANCELLABLE (cancellable), NULL);
  g_return_val_if_fail (error == NULL || *error == NULL, NULL);

  transfer.reader = reader = cumem_file_reader_open (file, cancellable, error);
  if (reader == NULL)
    return NULL;

  if (reader->size < 0)
    {
      g_set_error (
          error, G_IO_ERROR, G_IO_ERROR_NOT_REGULAR_FILE,
          _ ("Cannot load all of “%s”: it is a pipe or stream of unknown size; splice it into a CumemBuffer instead"),
          reader->name);
      return NULL;
    }

  self = cumem_device_memory_new (context, (gsize) reader->size, error);
  if (self == NULL || !transfer_sync (CUMEM_MEMORY (self), &transfer, error))
    return NULL;

  return g_steal_pointer (&self);
}
