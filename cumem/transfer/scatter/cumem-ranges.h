/* Copies many ranges between two spans at once. */
#pragma once

#include "cumem/core/gpu/cumem-queue.h"
#include "cumem/core/order/cumem-block.h"
#include "cumem/cumem-range.h"

static inline gboolean
cumem_range_fits (guint64 offset, guint64 size, gsize limit)
{
  return offset <= limit && size <= limit - offset;
}

gboolean cumem_range_fail_outside (const CumemRange *range, gsize index, gsize size, gsize source_size, GError **error);

/* Fails with OUT_OF_RANGE unless the range fits a destination and a source of these sizes. */
static inline gboolean
cumem_range_check (const CumemRange *range, gsize index, gsize size, gsize source_size, GError **error)
{
  return (cumem_range_fits (range->offset, range->size, size) &&
          cumem_range_fits (range->source_offset, range->size, source_size)) ||
         cumem_range_fail_outside (range, index, size, source_size, error);
}

/* Fails with INVALID_ARGUMENT unless the bytes are whole ranges. */
gboolean cumem_ranges_count (GBytes *ranges, gsize *n_ranges, GError **error);

/* Checks the ranges, which are CumemRange at any alignment, and copies them as one operation. They are read once,
 * before any byte moves. */
gboolean cumem_ranges_copy (CumemQueue *queue, const CumemSpan *destination, const CumemSpan *source,
                            gconstpointer ranges, gsize n_ranges, GError **error);
