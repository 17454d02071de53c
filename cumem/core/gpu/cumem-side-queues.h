/* Side queues carry the library's own work that no thread waits for. While there are enough of them, a caller
 * shares one only where that adds no wait that it would not have had anyway. */
#pragma once

#include "cumem/core/gpu/cumem-queue.h"

/* A queue for what has to follow that point, whose timeline is 0 if there is none. A caller that adds no work of its own,
 * only a wait for that point, leaves the queue fit for those who follow the same timeline. */
CumemQueue *cumem_side_queue_take (CumemGpu *gpu, CumemQueuePoint after, gboolean adds_work, GError **error);
void cumem_side_queue_give (CumemQueue *queue);
