/* Picks the route for a copy between two spans. */
#pragma once

#include "cumem/core/order/cumem-operation.h"

/* The most pinned scratch that a write takes in order not to wait. A bound, not tuned. */
#define CUMEM_MAX_QUEUED_FROM_POINTER ((gsize) 4 << 20)

/* Equal sizes; any kinds, contexts and overlap. */
gboolean cumem_copy (CumemOperation *op, const CumemSpan *destination, const CumemSpan *source, GError **error);

/* The GPU on which that copy can be queued without waiting for anything, or NULL. With `prefer_gpu`, also where that
 * takes a kernel or scratch memory. */
CumemGpu *cumem_copy_get_queue_gpu (const CumemSpan *destination, const CumemSpan *source, gboolean prefer_gpu);

/* Uploads the caller's bytes, which it may reuse on return. Where the operation has a queue and they are few enough for
 * a pinned scratch block, it does so without waiting. */
gboolean cumem_copy_from_pointer (CumemOperation *op, const CumemSpan *destination, gconstpointer data, GError **error);

/* Waits for a driver copy that has pageable memory on one side. */
gboolean cumem_copy_end_pageable (CumemOperation *op, const CumemSpan *destination, GError **error);
