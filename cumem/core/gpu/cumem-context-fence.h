/* A fence for all the work of a CUDA context, that of other libraries included. */
#pragma once

#include "cumem/core/gpu/cumem-fence.h"

/* Follows all that has been queued so far. It never blocks or fails, but it invalidates any graph capture in the
 * context. Before CUDA 12.5 the fence stays open until a background thread has synchronized the context. */
CumemFence *cumem_context_fence_new (CumemGpu *gpu);
