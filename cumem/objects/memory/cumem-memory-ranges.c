#include "config.h"

#include "cumem/objects/context/cumem-stream-private.h"
#include "cumem/objects/memory/cumem-memory-private.h"
#include "cumem/transfer/scatter/cumem-ranges.h"

static gboolean
copy_ranges (CumemMemory *self, CumemMemory *source, gconstpointer ranges, gsize n_ranges, CumemStream *stream,
             GError **error)
{
  g_auto (CumemSpan) to = { 0 };
  g_auto (CumemSpan) from = { 0 };
  CumemQueue *queue;

  return cumem_memory_acquire (self, CUMEM_ACCESS_WRITE, &to, error) &&
         cumem_memory_acquire (source, CUMEM_ACCESS_READ, &from, error) &&
         cumem_stream_get_queue (stream, &queue, error) &&
         cumem_ranges_copy (queue, &to, &from, ranges, n_ranges, error);
}

/**
 * cumem_memory_copy_ranges: (skip)
 * @self: the memory to write to
 * @source: memory of any kind, size and context; it may be @self
 * @ranges: (array length=n_ranges) (nullable): what to copy, in any order
 * @n_ranges: how many ranges there are, at most 67,108,864
 * @stream: (nullable): where to queue the copy, or %NULL to wait for it
 * @error: return location for a #GError
 *
 * Copies many ranges of @source into @self at once. Where the GPU reaches both memories one kernel does it, so this
 * is much faster than a copy for each range. The caller may reuse @ranges on return.
 *
 * Ranges may have any alignment, and may be empty. Their sources may overlap each other and the destinations: all are
 * read before any is written, which in the second case takes temporary memory as large as the ranges together.
 *
 * Up to 8 ranges are ordered with other work, and conflict with open brackets, by their own bytes alone. More count as
 * using every byte from the lowest to the highest. A queued call may block if it touches pageable memory, if the
 * memories are of two contexts, or if there are about a million ranges or more.
 *
 * Fails, and changes nothing, with %CUMEM_ERROR_OUT_OF_RANGE if a range reaches outside its memory, with
 * %CUMEM_ERROR_INVALID_ARGUMENT if two destinations overlap or there are too many ranges, and with
 * %CUMEM_ERROR_READ_ONLY, %CUMEM_ERROR_CLOSED or %CUMEM_ERROR_BUSY as cumem_memory_copy_from() does. It can also fail
 * with %CUMEM_ERROR_OUT_OF_MEMORY.
 *
 * Can be called from any thread. Scripts use cumem_memory_copy_ranges_bytes().
 *
 * Returns: %TRUE if the copy is done or queued
 * Since: 0.1
 */
gboolean
cumem_memory_copy_ranges (CumemMemory *self, CumemMemory *source, const CumemRange *ranges, gsize n_ranges,
                          CumemStream *stream, GError **error)
{
  g_return_val_if_fail (CUMEM_IS_MEMORY (self), FALSE);
  g_return_val_if_fail (CUMEM_IS_MEMORY (source), FALSE);
  g_return_val_if_fail (ranges != NULL || n_ranges == 0, FALSE);
  g_return_val_if_fail (stream == NULL || CUMEM_IS_STREAM (stream), FALSE);
  g_return_val_if_fail (error == NULL || *error == NULL, FALSE);

  return copy_ranges (self, source, ranges, n_ranges, stream, error);
}

/**
 * cumem_memory_copy_ranges_bytes:
 * @self: the memory to write to
 * @source: memory of any kind, size and context; it may be @self
 * @ranges: for each range its offset, source offset and size, as unsigned 64-bit integers in the machine's byte order
 * @stream: (nullable): where to queue the copy, or %NULL to wait for it
 * @error: return location for a #GError
 *
 * The same as cumem_memory_copy_ranges(), with the ranges packed into bytes, at any alignment. It also fails with
 * %CUMEM_ERROR_INVALID_ARGUMENT if the size of @ranges is not a multiple of 24.
 *
 * Can be called from any thread.
 *
 * Returns: %TRUE if the copy is done or queued
 * Since: 0.1
 */
gboolean
cumem_memory_copy_ranges_bytes (CumemMemory *self, CumemMemory *source, GBytes *ranges, CumemStream *stream,
                                GError **error)
{
  g_return_val_if_fail (CUMEM_IS_MEMORY (self), FALSE);
  g_return_val_if_fail (CUMEM_IS_MEMORY (source), FALSE);
  g_return_val_if_fail (ranges != NULL, FALSE);
  g_return_val_if_fail (stream == NULL || CUMEM_IS_STREAM (stream), FALSE);
  g_return_val_if_fail (error == NULL || *error == NULL, FALSE);

  gsize n_ranges;

  return cumem_ranges_count (ranges, &n_ranges, error) &&
         copy_ranges (self, source, g_bytes_get_data (ranges, NULL), n_ranges, stream, error);
}
