/* Side queues carry the library's own work that no thread waits for. While there are enough of them, a caller
 * shares one only where that adds no wait that it would not have had anyway. */
#pragma once

#include "cumem/core/cumem-fence.h"

/* A queue for what has to follow the recorded fence, which may be NULL. A caller that adds no work of its own,
 * only a wait for that fence, leaves the queue fit for those who follow the same timeline. */
CumemQueue *cumem_side_queue_take (CumemGpu *gpu, const CumemFence *after, gboolean adds_work, GError **error);
void cumem_side_queue_give (CumemQueue *queue);
