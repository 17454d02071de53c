/* Side queues are the few streams that carry the GPU work of async calls. A call shares one only where that adds no
 * wait for unrelated work, and only two may be waiting at a time, so that the others stay free for work that is ready. */
#pragma once

#include "cumem/core/gpu/cumem-fence.h"

/* Makes them now, since making a stream can stall the process. A failure is tried again on first use. */
void cumem_side_queues_prepare (CumemGpu *gpu);

/* A queue for work that has to follow these fences, which are closed. NULL if none suits: the caller then waits for the
 * fences on the host. */
CumemQueue *cumem_side_queue_take (CumemGpu *gpu, const CumemFenceSet *earlier);
void cumem_side_queue_give (CumemQueue *queue);
