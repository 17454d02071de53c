/* A few small pinned blocks for short copies of pageable memory, which the driver is slow to end by itself. */
#pragma once

#include "cumem/core/gpu/cumem-gpu.h"

/* A block for the caller alone. NULL if the size is too large, or none is free or can be had; it waits for none. */
guint8 *cumem_bounce_take (CumemGpu *gpu, gsize size);
/* No work on the block may be pending. */
void cumem_bounce_give (CumemGpu *gpu, const guint8 *bounce);
