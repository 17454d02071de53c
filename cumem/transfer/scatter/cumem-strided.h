/* Copies and fills elements that lie at any strides. */
#pragma once

#include "cumem/core/order/cumem-operation.h"
#include "cumem/transfer/scatter/cumem-layout.h"

/* Equal shapes and element sizes; any kinds, contexts and alignment. All of the source is read before any write, and
 * the bytes between the destination's elements are never written. The caller refuses a destination whose elements
 * overlap each other. The operation covers both spans. */
gboolean cumem_strided_copy (CumemOperation *op, const CumemLayout *destination, const CumemLayout *source,
                             GError **error);

/* Sets every element to the pattern, whose length is not 0 and divides the element size. The caller may reuse the
 * pattern on return. */
gboolean cumem_strided_fill (CumemOperation *op, const CumemLayout *destination, gconstpointer pattern, gsize length,
                             GError **error);
