/* Bounce buffers: a few small pinned buffers for short copies of pageable memory, which the driver alone is slow to
 * finish. */
#pragma once

#include "cumem/core/gpu/cumem-gpu.h"

/* A buffer for the caller's exclusive use. NULL if the size is too large, or none is available. Never waits for one. */
guint8 *cumem_bounce_take (CumemGpu *gpu, gsize size);
/* No work on the buffer may be pending. */
void cumem_bounce_give (CumemGpu *gpu, const guint8 *bounce);
