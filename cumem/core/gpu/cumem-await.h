/* Waits that the user's interrupt function can end. Each goes before the plain wait that it is named for, which then
 * returns at once and reports any fault. They fail only when interrupted, and do nothing where that is not possible.
 * For `due`, see cumem_interrupt_check(). */
#pragma once

#include "cumem/core/gpu/cumem-fence.h"

/* Before cumem_fence_wait(), or with a queue before cumem_fence_order(). */
gboolean cumem_await_fence (CumemFence *fence, const CumemQueue *queue, gint64 *due, GError **error);
gboolean cumem_await_fences (const CumemFenceSet *fences, const CumemQueue *queue, gint64 *due, GError **error);

/* Before cumem_gpu_drain_stream(). */
gboolean cumem_await_queue (CumemQueue *queue, gint64 *due, GError **error);

/* Before cumem_gpu_synchronize(). */
gboolean cumem_await_context (CumemGpu *gpu, GError **error);

/* Both waits: for the fences, by the queue or, if that is NULL, by the caller. */
gboolean cumem_follow_fences (const CumemFenceSet *fences, CumemQueue *queue, GError **error);
