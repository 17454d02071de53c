/* Side queues are internal streams for work that no thread waits for, such as async calls and fence callbacks. Until
 * their number reaches its limit, two callers share one only if that makes neither wait longer. */
#pragma once

#include "cumem/core/gpu/cumem-queue.h"

/* Returns a queue for work that must follow the point `after`, whose timeline is 0 if there is no such point. If the
 * caller only waits for that point and adds no work, later callers that follow the same timeline may share the
 * queue. */
CumemQueue *cumem_side_queue_take (CumemGpu *gpu, CumemQueuePoint after, gboolean adds_work, GError **error);
void cumem_side_queue_give (CumemQueue *queue);
