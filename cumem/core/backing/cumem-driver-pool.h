/* Device blocks from one of the driver's stream-ordered pools. */
#pragma once

#include "cumem/core/order/cumem-block.h"

/* It must outlive its blocks. */
typedef struct _CumemDriverPool CumemDriverPool;

CumemDriverPool *cumem_driver_pool_new (CumemGpu *gpu, GError **error);
void cumem_driver_pool_free (CumemDriverPool *self);

/* A published block that is ready for use on the queue, or on any stream if the queue is NULL. */
CumemBlock *cumem_driver_pool_alloc (CumemDriverPool *self, gsize size, CumemQueue *queue, GError **error);

/* A handle block that is busy until the frees queued so far have run. The caller keeps the pool alive for it. */
CumemBlock *cumem_driver_pool_mark_frees (CumemDriverPool *self);

/* Sets the release threshold: the bytes that the pool may hold before it returns unused memory to the device. */
void cumem_driver_pool_set_threshold (CumemDriverPool *self, guint64 threshold);

/* Waits for the frees so far, and returns all unused memory to the device. */
gboolean cumem_driver_pool_trim (CumemDriverPool *self, GError **error);
