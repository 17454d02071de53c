#include "config.h"

#include <glib/gi18n-lib.h>

#include "cumem/objects/memory/cumem-memory-transfer-private.h"

static gboolean
prepare (CumemMemoryTransfer *transfer, CumemMemory *self, GBytes *pattern, GError **error)
{
  gsize length = g_bytes_get_size (pattern);

  transfer->pattern = pattern;
  if (!cumem_memory_acquire (self, CUMEM_ACCESS_WRITE, &transfer->destination, error))
    return FALSE;

  if (length == 0)
    g_set_error (error, CUMEM_ERROR, CUMEM_ERROR_INVALID_ARGUMENT, _ ("Cannot fill %zu bytes with an empty pattern"),
                 transfer->destination.size);
  else if (transfer->destination.size % length != 0)
    g_set_error (error, CUMEM_ERROR, CUMEM_ERROR_SIZE_MISMATCH,
                 _ ("Cannot fill %zu bytes with a pattern of %zu bytes, which does not divide them; fill a view"),
                 transfer->destination.size, length);
  else
    return TRUE;

  return FALSE;
}

gboolean
cumem_memory_real_set (CumemMemory *self, GBytes *pattern, CumemStream *stream, GError **error)
{
  g_auto (CumemMemoryTransfer) transfer = { 0 };

  return prepare (&transfer, self, pattern, error) && cumem_memory_transfer_run (&transfer, stream, error);
}

/**
 * cumem_memory_set: (virtual set)
 * @self: the memory to fill
 * @pattern: bytes of any length that divides the size
 * @stream: (nullable): where to queue the fill, or %NULL to wait for it
 * @error: return location for a #GError
 *
 * Fills the memory with copies of a pattern.
 *
 * Fails with %CUMEM_ERROR_SIZE_MISMATCH if the pattern does not divide the size, and with
 * %CUMEM_ERROR_INVALID_ARGUMENT if it is empty.
 *
 * Returns: %TRUE if the fill is done or queued
 * Since: 0.1
 */
gboolean
cumem_memory_set (CumemMemory *self, GBytes *pattern, CumemStream *stream, GError **error)
{
  g_auto (CumemMemoryTransfer) transfer = { 0 };
  CumemMemoryInterface *iface;
  GError *failure = NULL;
  gboolean ok;

  g_return_val_if_fail (CUMEM_IS_MEMORY (self), FALSE);
  g_return_val_if_fail (pattern != NULL, FALSE);
  g_return_val_if_fail (stream == NULL || CUMEM_IS_STREAM (stream), FALSE);
  g_return_val_if_fail (error == NULL || *error == NULL, FALSE);

  if (!prepare (&transfer, self, pattern, error))
    return FALSE;

  if (G_LIKELY (cumem_memory_is_built_in (self)))
    return cumem_memory_transfer_run (&transfer, stream, error);

  iface = CUMEM_MEMORY_GET_IFACE (self);
  ok = iface->set != NULL && iface->set (self, pattern, stream, &failure);
  return cumem_memory_ensure_error (self, "set", ok, failure, error);
}

/**
 * cumem_memory_set_async:
 * @self: the memory to fill
 * @pattern: bytes of any length that divides the size
 * @cancellable: (nullable): a #GCancellable
 * @callback: (scope async): called on the thread-default main context when the call has finished
 * @user_data: data for @callback
 *
 * The asynchronous version of cumem_memory_set(). An overriding method is called at once, with a stream.
 *
 * Since: 0.1
 */
void
cumem_memory_set_async (CumemMemory *self, GBytes *pattern, GCancellable *cancellable, GAsyncReadyCallback callback,
                        gpointer user_data)
{
  g_auto (CumemMemoryTransfer) transfer = { 0 };
  GError *error = NULL;
  GTask *task;

  g_return_if_fail (CUMEM_IS_MEMORY (self));
  g_return_if_fail (pattern != NULL);
  g_return_if_fail (cancellable == NULL || G_IS_CANCELLABLE (cancellable));

  task = cumem_task_new (self, cumem_memory_set_async, cancellable, callback, user_data);
  if (CUMEM_MEMORY_GET_IFACE (self)->set != cumem_memory_real_set)
    cumem_memory_start_override (self, (CumemMethod) cumem_memory_set, pattern, task);
  else if (prepare (&transfer, self, pattern, &error))
    cumem_memory_transfer_start (&transfer, task, pattern, NULL);
  else
    cumem_task_complete (task, error);
}

/**
 * cumem_memory_set_finish:
 * @self: a memory
 * @result: the #GAsyncResult passed to the callback
 * @error: return location for a #GError
 *
 * Finishes cumem_memory_set_async(), with the errors of cumem_memory_set() or %G_IO_ERROR_CANCELLED.
 *
 * Returns: %TRUE if the fill is done
 * Since: 0.1
 */
gboolean
cumem_memory_set_finish (CumemMemory *self, GAsyncResult *result, GError **error)
{
  g_return_val_if_fail (CUMEM_IS_MEMORY (self), FALSE);
  g_return_val_if_fail (G_IS_ASYNC_RESULT (result), FALSE);
  g_return_val_if_fail (error == NULL || *error == NULL, FALSE);

  return cumem_task_finish (self, cumem_memory_set_async, result, error);
}

static gboolean
set_value (CumemMemory *self, gconstpointer value, gsize size, CumemStream *stream, GError **error)
{
  g_autoptr (GBytes) pattern = g_bytes_new (value, size);

  return cumem_memory_set (self, pattern, stream, error);
}

/**
 * cumem_memory_set_uint8:
 * @self: the memory to fill
 * @value: the value
 * @stream: (nullable): where to queue the fill, or %NULL to wait for it
 * @error: return location for a #GError
 *
 * Like cumem_memory_set(), but with the bytes of a #guint8.
 *
 * Returns: %TRUE if the fill is done or queued
 * Since: 0.1
 */
gboolean
cumem_memory_set_uint8 (CumemMemory *self, guint8 value, CumemStream *stream, GError **error)
{
  return set_value (self, &value, sizeof value, stream, error);
}

/**
 * cumem_memory_set_int8:
 * @self: the memory to fill
 * @value: the value
 * @stream: (nullable): where to queue the fill, or %NULL to wait for it
 * @error: return location for a #GError
 *
 * Like cumem_memory_set(), but with the bytes of a #gint8.
 *
 * Returns: %TRUE if the fill is done or queued
 * Since: 0.1
 */
gboolean
cumem_memory_set_int8 (CumemMemory *self, gint8 value, CumemStream *stream, GError **error)
{
  return set_value (self, &value, sizeof value, stream, error);
}

/**
 * cumem_memory_set_uint16:
 * @self: the memory to fill
 * @value: the value
 * @stream: (nullable): where to queue the fill, or %NULL to wait for it
 * @error: return location for a #GError
 *
 * Like cumem_memory_set(), but with the bytes of a #guint16.
 *
 * Returns: %TRUE if the fill is done or queued
 * Since: 0.1
 */
gboolean
cumem_memory_set_uint16 (CumemMemory *self, guint16 value, CumemStream *stream, GError **error)
{
  return set_value (self, &value, sizeof value, stream, error);
}

/**
 * cumem_memory_set_int16:
 * @self: the memory to fill
 * @value: the value
 * @stream: (nullable): where to queue the fill, or %NULL to wait for it
 * @error: return location for a #GError
 *
 * Like cumem_memory_set(), but with the bytes of a #gint16.
 *
 * Returns: %TRUE if the fill is done or queued
 * Since: 0.1
 */
gboolean
cumem_memory_set_int16 (CumemMemory *self, gint16 value, CumemStream *stream, GError **error)
{
  return set_value (self, &value, sizeof value, stream, error);
}

/**
 * cumem_memory_set_uint32:
 * @self: the memory to fill
 * @value: the value
 * @stream: (nullable): where to queue the fill, or %NULL to wait for it
 * @error: return location for a #GError
 *
 * Like cumem_memory_set(), but with the bytes of a #guint32.
 *
 * Returns: %TRUE if the fill is done or queued
 * Since: 0.1
 */
gboolean
cumem_memory_set_uint32 (CumemMemory *self, guint32 value, CumemStream *stream, GError **error)
{
  return set_value (self, &value, sizeof value, stream, error);
}

/**
 * cumem_memory_set_int32:
 * @self: the memory to fill
 * @value: the value
 * @stream: (nullable): where to queue the fill, or %NULL to wait for it
 * @error: return location for a #GError
 *
 * Like cumem_memory_set(), but with the bytes of a #gint32.
 *
 * Returns: %TRUE if the fill is done or queued
 * Since: 0.1
 */
gboolean
cumem_memory_set_int32 (CumemMemory *self, gint32 value, CumemStream *stream, GError **error)
{
  return set_value (self, &value, sizeof value, stream, error);
}

/**
 * cumem_memory_set_uint64:
 * @self: the memory to fill
 * @value: the value
 * @stream: (nullable): where to queue the fill, or %NULL to wait for it
 * @error: return location for a #GError
 *
 * Like cumem_memory_set(), but with the bytes of a #guint64.
 *
 * Returns: %TRUE if the fill is done or queued
 * Since: 0.1
 */
gboolean
cumem_memory_set_uint64 (CumemMemory *self, guint64 value, CumemStream *stream, GError **error)
{
  return set_value (self, &value, sizeof value, stream, error);
}

/**
 * cumem_memory_set_int64:
 * @self: the memory to fill
 * @value: the value
 * @stream: (nullable): where to queue the fill, or %NULL to wait for it
 * @error: return location for a #GError
 *
 * Like cumem_memory_set(), but with the bytes of a #gint64.
 *
 * Returns: %TRUE if the fill is done or queued
 * Since: 0.1
 */
gboolean
cumem_memory_set_int64 (CumemMemory *self, gint64 value, CumemStream *stream, GError **error)
{
  return set_value (self, &value, sizeof value, stream, error);
}

/**
 * cumem_memory_set_float:
 * @self: the memory to fill
 * @value: the value
 * @stream: (nullable): where to queue the fill, or %NULL to wait for it
 * @error: return location for a #GError
 *
 * Like cumem_memory_set(), but with the bytes of a #gfloat.
 *
 * Returns: %TRUE if the fill is done or queued
 * Since: 0.1
 */
gboolean
cumem_memory_set_float (CumemMemory *self, gfloat value, CumemStream *stream, GError **error)
{
  return set_value (self, &value, sizeof value, stream, error);
}

/**
 * cumem_memory_set_double:
 * @self: the memory to fill
 * @value: the value
 * @stream: (nullable): where to queue the fill, or %NULL to wait for it
 * @error: return location for a #GError
 *
 * Like cumem_memory_set(), but with the bytes of a #gdouble.
 *
 * Returns: %TRUE if the fill is done or queued
 * Since: 0.1
 */
gboolean
cumem_memory_set_double (CumemMemory *self, gdouble value, CumemStream *stream, GError **error)
{
  return set_value (self, &value, sizeof value, stream, error);
}
