/* Fills a span with a pattern. */
#pragma once

#include "cumem/core/order/cumem-operation.h"

/* The pattern's length is not 0 and divides the size. The caller may reuse the pattern on return. */
gboolean cumem_fill (CumemOperation *op, const CumemSpan *destination, gconstpointer pattern, gsize length,
                     GError **error);

/* The GPU on which that fill can be queued without waiting for anything, or NULL. With `prefer_gpu`,
 * also where that takes a kernel or scratch memory. */
CumemGpu *cumem_fill_get_queue_gpu (const CumemSpan *destination, gconstpointer pattern, gsize length,
                                    gboolean prefer_gpu);
