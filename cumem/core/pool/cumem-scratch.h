/* Temporary memory for operations. It comes from caches of its own, which no pool's statistics count. */
#pragma once

#include "cumem/core/order/cumem-operation.h"

/* Temporary DEVICE, PINNED or HOST memory that is idle now, and is the operation's until its work has ended. The
 * span holds no reference. */
gboolean cumem_operation_get_scratch (CumemOperation *self, CumemGpu *gpu, CumemMemoryKind kind, gsize size,
                                      CumemSpan *span, GError **error);

/* The same for a caller that holds the block itself. It is good on the queue, or anywhere for NULL. */
CumemBlock *cumem_scratch_alloc (CumemGpu *gpu, CumemMemoryKind kind, gsize size, CumemQueue *queue, GError **error);

/* Frees the cached scratch memory of that kind, and for HOST the spare pages of results. */
gboolean cumem_scratch_trim (CumemGpu *gpu, CumemMemoryKind kind, GError **error);
