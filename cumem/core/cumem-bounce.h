/* A few small pinned blocks for short copies of pageable memory, which the driver is slow to end by itself. */
#pragma once

#include "cumem-gpu.h"

/* NULL where they cannot be had. Made with the context, since allocating pinned memory later could wait for the user's
 * kernels. cuMemFreeHost() frees them. */
CumemBounces *cumem_bounces_new (CumemGpu *gpu);

/* A block for the caller alone, or NULL if the size is too large or all are taken. Never waits. */
guint8 *cumem_bounce_take (CumemGpu *gpu, gsize size);
/* No work on the block may be pending. */
void cumem_bounce_give (CumemGpu *gpu, const guint8 *block);
