#include "config.h"

#include <glib/gi18n-lib.h>

#include "cumem/objects/memory/cumem-memory-transfer-private.h"

gboolean
cumem_memory_check_sizes (const CumemSpan *destination, const CumemSpan *source, GError **error)
{
  if (G_LIKELY (destination->size == source->size))
    return TRUE;

  g_set_error (error, CUMEM_ERROR, CUMEM_ERROR_SIZE_MISMATCH,
               _ ("Cannot copy %zu bytes into a memory of %zu bytes; take a view of the larger one"), source->size,
               destination->size);
  return FALSE;
}

static gboolean
prepare (CumemMemoryTransfer *transfer, CumemMemory *self, CumemMemory *source, GError **error)
{
  return cumem_memory_acquire (self, CUMEM_ACCESS_WRITE, &transfer->destination, error) &&
         cumem_memory_acquire (source, CUMEM_ACCESS_READ, &transfer->source, error) &&
         cumem_memory_check_sizes (&transfer->destination, &transfer->source, error);
}

gboolean
cumem_memory_real_copy_from (CumemMemory *self, CumemMemory *source, CumemStream *stream, GError **error)
{
  g_auto (CumemMemoryTransfer) transfer = { 0 };

  return prepare (&transfer, self, source, error) && cumem_memory_transfer_run (&transfer, stream, error);
}

/**
 * cumem_memory_copy_from: (virtual copy_from)
 * @self: the memory to overwrite
 * @source: memory of any kind and context, and of the same size
 * @stream: (nullable): where to queue the copy, or %NULL to wait for it
 * @error: return location for a #GError
 *
 * Copies all of @source into @self. To copy a part, take a cumem_memory_view(). The two may overlap, as with
 * memmove(). Between two GPUs the copy is peer to peer where they allow it.
 *
 * Fails with %CUMEM_ERROR_SIZE_MISMATCH.
 *
 * Returns: %TRUE if the copy is done or queued
 * Since: 0.1
 */
gboolean
cumem_memory_copy_from (CumemMemory *self, CumemMemory *source, CumemStream *stream, GError **error)
{
  g_auto (CumemMemoryTransfer) transfer = { 0 };
  CumemMemoryInterface *iface;
  GError *failure = NULL;
  gboolean ok;

  g_return_val_if_fail (CUMEM_IS_MEMORY (self), FALSE);
  g_return_val_if_fail (CUMEM_IS_MEMORY (source), FALSE);
  g_return_val_if_fail (stream == NULL || CUMEM_IS_STREAM (stream), FALSE);
  g_return_val_if_fail (error == NULL || *error == NULL, FALSE);

  if (!prepare (&transfer, self, source, error))
    return FALSE;

  if (G_LIKELY (cumem_memory_is_built_in (self)))
    return cumem_memory_transfer_run (&transfer, stream, error);

  iface = CUMEM_MEMORY_GET_IFACE (self);
  ok = iface->copy_from != NULL && iface->copy_from (self, source, stream, &failure);
  return cumem_memory_ensure_error (self, "copy_from", ok, failure, error);
}

/**
 * cumem_memory_copy_from_async:
 * @self: the memory to overwrite
 * @source: memory of any kind and context, and of the same size
 * @cancellable: (nullable): a #GCancellable
 * @callback: (scope async): called on the thread-default main context when the call has finished
 * @user_data: data for @callback
 *
 * The asynchronous version of cumem_memory_copy_from(). An overriding method is called at once, with a stream.
 *
 * Since: 0.1
 */
void
cumem_memory_copy_from_async (CumemMemory *self, CumemMemory *source, GCancellable *cancellable,
                              GAsyncReadyCallback callback, gpointer user_data)
{
  g_auto (CumemMemoryTransfer) transfer = { 0 };
  GError *error = NULL;
  GTask *task;

  g_return_if_fail (CUMEM_IS_MEMORY (self));
  g_return_if_fail (CUMEM_IS_MEMORY (source));
  g_return_if_fail (cancellable == NULL || G_IS_CANCELLABLE (cancellable));

  task = cumem_task_new (self, cumem_memory_copy_from_async, cancellable, callback, user_data);
  if (CUMEM_MEMORY_GET_IFACE (self)->copy_from != cumem_memory_real_copy_from)
    cumem_memory_start_override (self, (CumemMethod) cumem_memory_copy_from, source, task);
  else if (prepare (&transfer, self, source, &error))
    cumem_memory_transfer_start (&transfer, task, NULL, source);
  else
    cumem_task_complete (task, error);
}

/**
 * cumem_memory_copy_from_finish:
 * @self: a memory
 * @result: the #GAsyncResult passed to the callback
 * @error: return location for a #GError
 *
 * Finishes cumem_memory_copy_from_async(), with the errors of cumem_memory_copy_from() or %G_IO_ERROR_CANCELLED.
 *
 * Returns: %TRUE if the bytes have arrived
 * Since: 0.1
 */
gboolean
cumem_memory_copy_from_finish (CumemMemory *self, GAsyncResult *result, GError **error)
{
  g_return_val_if_fail (CUMEM_IS_MEMORY (self), FALSE);
  g_return_val_if_fail (G_IS_ASYNC_RESULT (result), FALSE);
  g_return_val_if_fail (error == NULL || *error == NULL, FALSE);

  return cumem_task_finish (self, cumem_memory_copy_from_async, result, error);
}
