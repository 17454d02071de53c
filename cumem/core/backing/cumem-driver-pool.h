/* Device blocks from one of the driver's stream-ordered pools. */
#pragma once

#include "cumem/core/order/cumem-block.h"

/* It must outlive its blocks. */
typedef struct _CumemDriverPool CumemDriverPool;

CumemDriverPool *cumem_driver_pool_new (CumemGpu *gpu, GError **error);
void cumem_driver_pool_free (CumemDriverPool *self);

/* A published block that is good on the queue, or anywhere for NULL. */
CumemBlock *cumem_driver_pool_alloc (CumemDriverPool *self, gsize size, CumemQueue *queue, GError **error);

/* A token that is busy until the blocks given back so far are free. The caller keeps the pool alive for it. */
CumemBlock *cumem_driver_pool_mark_frees (CumemDriverPool *self);

/* How much the pool may have from the device before it returns what is spare. */
void cumem_driver_pool_set_threshold (CumemDriverPool *self, guint64 threshold);

/* Waits for the frees so far, and returns all that is spare to the device. */
gboolean cumem_driver_pool_trim (CumemDriverPool *self, GError **error);
