#include "config.h"

#include <glib/gi18n-lib.h>

#include "cumem/cumem-batch.h"
#include "cumem/cumem-context.h"
#include "cumem/cumem-device-memory.h"
#include "cumem/objects/common/cumem-task-private.h"
#include "cumem/objects/memory/cumem-memory-private.h"
#include "cumem/transfer/file/cumem-file-reader.h"

/* Each call here is a batch of one entry. `access` is to the memory: a load writes, a save reads. */
static CumemBatch *
make_batch (CumemMemory *self, CumemAccess access, GFile *file, goffset offset, GError **error)
{
  g_autoptr (CumemBatch) batch = cumem_batch_new ();

  cumem_batch_set_replace (batch, TRUE);
  if (access == CUMEM_ACCESS_WRITE ? !cumem_batch_add_load (batch, self, file, offset, error)
                                   : !cumem_batch_add_store (batch, file, offset, self, error))
    return NULL;
  return g_steal_pointer (&batch);
}

static gboolean
transfer (CumemMemory *self, CumemAccess access, GFile *file, goffset offset, GCancellable *cancellable,
          GFileProgressCallback progress, gpointer progress_data, GError **error)
{
  g_autoptr (CumemBatch) batch = make_batch (self, access, file, offset, error);

  return batch != NULL && cumem_batch_run (batch, NULL, cancellable, progress, progress_data, error);
}

static void
on_batch_done (GObject *batch, GAsyncResult *result, gpointer data)
{
  g_autoptr (GTask) task = data;
  GError *error = NULL;

  if (cumem_batch_run_finish (CUMEM_BATCH (batch), result, &error))
    g_task_return_boolean (task, TRUE);
  else
    g_task_return_error (task, error);
}

/* Takes the task. */
static void
transfer_async (CumemMemory *self, CumemAccess access, GFile *file, goffset offset, GFileProgressCallback progress,
                gpointer progress_data, GDestroyNotify progress_destroy, GTask *task)
{
  GError *error = NULL;
  g_autoptr (CumemBatch) batch = make_batch (self, access, file, offset, &error);

  /* A cancellation that comes after the file was replaced must not say that it was not. */
  g_task_set_check_cancellable (task, access == CUMEM_ACCESS_WRITE);

  if (batch != NULL)
    {
      cumem_batch_run_async (batch, g_task_get_cancellable (task), progress, progress_data, progress_destroy,
                             on_batch_done, task);
      return;
    }

  if (progress_destroy != NULL)
    progress_destroy (progress_data);
  cumem_task_complete (task, error);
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
  g_return_val_if_fail (CUMEM_IS_MEMORY (self), FALSE);
  g_return_val_if_fail (G_IS_FILE (file), FALSE);
  g_return_val_if_fail (cancellable == NULL || G_IS_CANCELLABLE (cancellable), FALSE);
  g_return_val_if_fail (error == NULL || *error == NULL, FALSE);

  return transfer (self, CUMEM_ACCESS_WRITE, file, file_offset, cancellable, progress, progress_data, error);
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
  g_return_if_fail (CUMEM_IS_MEMORY (self));
  g_return_if_fail (G_IS_FILE (file));
  g_return_if_fail (cancellable == NULL || G_IS_CANCELLABLE (cancellable));

  transfer_async (self, CUMEM_ACCESS_WRITE, file, file_offset, progress, progress_data, progress_destroy,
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
  g_return_val_if_fail (CUMEM_IS_MEMORY (self), FALSE);
  g_return_val_if_fail (G_IS_FILE (file), FALSE);
  g_return_val_if_fail (cancellable == NULL || G_IS_CANCELLABLE (cancellable), FALSE);
  g_return_val_if_fail (error == NULL || *error == NULL, FALSE);

  return transfer (self, CUMEM_ACCESS_READ, file, 0, cancellable, progress, progress_data, error);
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
  g_return_if_fail (CUMEM_IS_MEMORY (self));
  g_return_if_fail (G_IS_FILE (file));
  g_return_if_fail (cancellable == NULL || G_IS_CANCELLABLE (cancellable));

  transfer_async (self, CUMEM_ACCESS_READ, file, 0, progress, progress_data, progress_destroy,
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
  g_autoptr (CumemFileReader) reader = NULL;
  g_autoptr (CumemDeviceMemory) self = NULL;

  g_return_val_if_fail (CUMEM_IS_CONTEXT (context), NULL);
  g_return_val_if_fail (G_IS_FILE (file), NULL);
  g_return_val_if_fail (cancellable == NULL || G_IS_CANCELLABLE (cancellable), NULL);
  g_return_val_if_fail (error == NULL || *error == NULL, NULL);

  reader = cumem_file_reader_open (file, cancellable, error);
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
  if (self == NULL || !transfer (CUMEM_MEMORY (self), CUMEM_ACCESS_WRITE, file, 0, cancellable, NULL, NULL, error))
    return NULL;

  return g_steal_pointer (&self);
}
