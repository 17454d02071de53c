#include "config.h"

#include "cumem/core/order/cumem-registry.h"
#include "cumem/core/pool/cumem-cache.h"
#include "cumem/host/cumem-host-bytes.h"
#include "cumem/objects/memory/cumem-memory-transfer-private.h"

static gboolean
prepare_write (CumemMemoryTransfer *transfer, CumemMemory *self, gsize offset, gconstpointer data, gsize size,
               GError **error)
{
  if (!cumem_memory_acquire_range (self, CUMEM_ACCESS_WRITE, offset, size, &transfer->destination, error))
    return FALSE;

  transfer->source = cumem_span_for_pointer (transfer->destination.block->gpu, data, size);
  transfer->from_pointer = TRUE;
  return TRUE;
}

typedef struct
{
  gsize size;
  gboolean *untouched;
} Request;

static gpointer
allocate_bytes (gpointer data, GError **error)
{
  const Request *request = data;

  return cumem_host_bytes_new (request->size, request->untouched, error);
}

GBytes *
cumem_result_bytes_new (CumemGpu *gpu, gsize size, gboolean *untouched, GError **error)
{
  return cumem_reclaim_and_retry (gpu, CUMEM_MEMORY_KIND_HOST, allocate_bytes, &(Request){ size, untouched }, error);
}

static GBytes *
prepare_read_bytes (CumemMemoryTransfer *transfer, CumemMemory *self, gsize offset, gsize size, GError **error)
{
  GBytes *bytes;

  if (!cumem_memory_acquire_range (self, CUMEM_ACCESS_READ, offset, size, &transfer->source, error))
    return NULL;

  bytes = cumem_result_bytes_new (transfer->source.block->gpu, size, &transfer->to_fresh_pages, error);
  if (bytes != NULL)
    transfer->destination = (CumemSpan){ NULL, (guintptr) g_bytes_get_data (bytes, NULL), size };
  return bytes;
}

/**
 * cumem_memory_write: (skip)
 * @self: a memory
 * @offset: where the bytes go
 * @data: the bytes, in any memory that the CPU can read
 * @size: how many there are
 * @error: return location for a #GError
 *
 * Copies the caller's bytes in, and returns when they have arrived. A large write from pageable memory goes through
 * pinned staging buffers on several threads; memory that anybody has page-locked goes directly. Scripts use
 * cumem_memory_write_bytes().
 *
 * Fails with %CUMEM_ERROR_OUT_OF_RANGE.
 *
 * Returns: %TRUE on success
 * Since: 0.1
 */
gboolean
cumem_memory_write (CumemMemory *self, gsize offset, gconstpointer data, gsize size, GError **error)
{
  g_auto (CumemMemoryTransfer) transfer = { 0 };

  g_return_val_if_fail (CUMEM_IS_MEMORY (self), FALSE);
  g_return_val_if_fail (data != NULL || size == 0, FALSE);
  g_return_val_if_fail (error == NULL || *error == NULL, FALSE);

  return prepare_write (&transfer, self, offset, data, size, error) &&
         cumem_memory_transfer_run (&transfer, NULL, error);
}

/**
 * cumem_memory_read: (skip)
 * @self: a memory
 * @offset: where the bytes are
 * @data: where they go, in any memory that the CPU can write
 * @size: how many there are
 * @error: return location for a #GError
 *
 * The reverse of cumem_memory_write(). Scripts use cumem_memory_read_bytes().
 *
 * Fails with %CUMEM_ERROR_OUT_OF_RANGE.
 *
 * Returns: %TRUE on success
 * Since: 0.1
 */
gboolean
cumem_memory_read (CumemMemory *self, gsize offset, gpointer data, gsize size, GError **error)
{
  g_auto (CumemMemoryTransfer) transfer = { .to_pointer = TRUE };

  g_return_val_if_fail (CUMEM_IS_MEMORY (self), FALSE);
  g_return_val_if_fail (data != NULL || size == 0, FALSE);
  g_return_val_if_fail (error == NULL || *error == NULL, FALSE);

  if (!cumem_memory_acquire_range (self, CUMEM_ACCESS_READ, offset, size, &transfer.source, error))
    return FALSE;

  transfer.destination = cumem_span_for_pointer (transfer.source.block->gpu, data, size);
  return cumem_memory_transfer_run (&transfer, NULL, error);
}

/**
 * cumem_memory_write_bytes:
 * @self: a memory
 * @offset: where the bytes go
 * @bytes: the bytes
 * @error: return location for a #GError
 *
 * Like cumem_memory_write(), but with a #GBytes.
 *
 * Fails with %CUMEM_ERROR_OUT_OF_RANGE.
 *
 * Returns: %TRUE on success
 * Since: 0.1
 */
gboolean
cumem_memory_write_bytes (CumemMemory *self, gsize offset, GBytes *bytes, GError **error)
{
  g_return_val_if_fail (bytes != NULL, FALSE);

  return cumem_memory_write (self, offset, g_bytes_get_data (bytes, NULL), g_bytes_get_size (bytes), error);
}

/**
 * cumem_memory_write_bytes_async:
 * @self: a memory
 * @offset: where the bytes go
 * @bytes: the bytes, which are held until the call has finished
 * @cancellable: (nullable): a #GCancellable
 * @callback: (scope async): called on the thread-default main context when the call has finished
 * @user_data: data for @callback
 *
 * The asynchronous version of cumem_memory_write_bytes().
 *
 * Since: 0.1
 */
void
cumem_memory_write_bytes_async (CumemMemory *self, gsize offset, GBytes *bytes, GCancellable *cancellable,
                                GAsyncReadyCallback callback, gpointer user_data)
{
  g_auto (CumemMemoryTransfer) transfer = { 0 };
  GError *error = NULL;
  GTask *task;

  g_return_if_fail (CUMEM_IS_MEMORY (self));
  g_return_if_fail (bytes != NULL);
  g_return_if_fail (cancellable == NULL || G_IS_CANCELLABLE (cancellable));

  task = cumem_task_new (self, cumem_memory_write_bytes_async, cancellable, callback, user_data);
  if (prepare_write (&transfer, self, offset, g_bytes_get_data (bytes, NULL), g_bytes_get_size (bytes), &error))
    cumem_memory_transfer_start (&transfer, task, bytes, NULL);
  else
    cumem_task_complete (task, error);
}

/**
 * cumem_memory_write_bytes_finish:
 * @self: a memory
 * @result: the #GAsyncResult passed to the callback
 * @error: return location for a #GError
 *
 * Finishes cumem_memory_write_bytes_async(), with the errors of cumem_memory_write_bytes() or %G_IO_ERROR_CANCELLED.
 *
 * Returns: %TRUE if the bytes have arrived
 * Since: 0.1
 */
gboolean
cumem_memory_write_bytes_finish (CumemMemory *self, GAsyncResult *result, GError **error)
{
  g_return_val_if_fail (CUMEM_IS_MEMORY (self), FALSE);
  g_return_val_if_fail (G_IS_ASYNC_RESULT (result), FALSE);
  g_return_val_if_fail (error == NULL || *error == NULL, FALSE);

  return cumem_task_finish (self, cumem_memory_write_bytes_async, result, error);
}

/**
 * cumem_memory_read_bytes:
 * @self: a memory
 * @offset: where the bytes are
 * @size: how many to read
 * @error: return location for a #GError
 *
 * Copies bytes out into a new #GBytes, which may outlive the context and be dropped on any thread.
 *
 * The process keeps the pages of dropped results for later ones of their size, up to 128 MiB in all. They go back to
 * the system on cumem_pool_trim() of a pool of %CUMEM_MEMORY_KIND_HOST, and when an allocation finds the RAM full.
 *
 * Fails with %CUMEM_ERROR_OUT_OF_RANGE, or %CUMEM_ERROR_OUT_OF_MEMORY if the RAM cannot hold them.
 *
 * Returns: (transfer full): the bytes
 * Since: 0.1
 */
GBytes *
cumem_memory_read_bytes (CumemMemory *self, gsize offset, gsize size, GError **error)
{
  g_autoptr (GBytes) bytes = NULL;
  g_auto (CumemMemoryTransfer) transfer = { 0 };

  g_return_val_if_fail (CUMEM_IS_MEMORY (self), NULL);
  g_return_val_if_fail (error == NULL || *error == NULL, NULL);

  bytes = prepare_read_bytes (&transfer, self, offset, size, error);
  return bytes != NULL && cumem_memory_transfer_run (&transfer, NULL, error) ? g_steal_pointer (&bytes) : NULL;
}

/**
 * cumem_memory_read_bytes_async:
 * @self: a memory
 * @offset: where the bytes are
 * @size: how many to read
 * @cancellable: (nullable): a #GCancellable
 * @callback: (scope async): called on the thread-default main context when the call has finished
 * @user_data: data for @callback
 *
 * The asynchronous version of cumem_memory_read_bytes().
 *
 * Since: 0.1
 */
void
cumem_memory_read_bytes_async (CumemMemory *self, gsize offset, gsize size, GCancellable *cancellable,
                               GAsyncReadyCallback callback, gpointer user_data)
{
  g_autoptr (GBytes) bytes = NULL;
  g_auto (CumemMemoryTransfer) transfer = { 0 };
  GError *error = NULL;
  GTask *task;

  g_return_if_fail (CUMEM_IS_MEMORY (self));
  g_return_if_fail (cancellable == NULL || G_IS_CANCELLABLE (cancellable));

  task = cumem_task_new (self, cumem_memory_read_bytes_async, cancellable, callback, user_data);
  bytes = prepare_read_bytes (&transfer, self, offset, size, &error);
  if (bytes != NULL)
    cumem_memory_transfer_start (&transfer, task, bytes, NULL);
  else
    cumem_task_complete (task, error);
}

/**
 * cumem_memory_read_bytes_finish:
 * @self: a memory
 * @result: the #GAsyncResult passed to the callback
 * @error: return location for a #GError
 *
 * Finishes cumem_memory_read_bytes_async(), with the errors of cumem_memory_read_bytes() or %G_IO_ERROR_CANCELLED.
 *
 * Returns: (transfer full): the bytes
 * Since: 0.1
 */
GBytes *
cumem_memory_read_bytes_finish (CumemMemory *self, GAsyncResult *result, GError **error)
{
  g_return_val_if_fail (CUMEM_IS_MEMORY (self), NULL);
  g_return_val_if_fail (G_IS_ASYNC_RESULT (result), NULL);
  g_return_val_if_fail (error == NULL || *error == NULL, NULL);

  if (!cumem_task_finish (self, cumem_memory_read_bytes_async, result, error))
    return NULL;
  return g_bytes_ref (cumem_memory_transfer_get_bytes (G_TASK (result)));
}
