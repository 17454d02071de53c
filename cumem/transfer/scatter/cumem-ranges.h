/* Copies many ranges between two spans at once. */
#pragma once

#include "cumem/core/gpu/cumem-queue.h"
#include "cumem/core/order/cumem-block.h"

/* Checks the ranges, which are CumemRange at any alignment, and copies them as one operation. They are read once,
 * before any byte moves. */
gboolean cumem_ranges_copy (CumemQueue *queue, const CumemSpan *destination, const CumemSpan *source,
                            gconstpointer ranges, gsize n_ranges, GError **error);
