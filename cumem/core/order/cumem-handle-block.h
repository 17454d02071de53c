/* A block that stands for a driver object rather than for bytes. Dropping it never blocks: the object is freed on the
 * reaper when the work that uses it is over, and whoever waits for retired blocks waits for that too. */
#pragma once

#include "cumem/core/order/cumem-operation.h"

CumemBlock *cumem_handle_block_new (CumemGpu *gpu, const CumemBacking *backing, gpointer data);

/* Notes that the current step of a running operation uses the object. */
void cumem_handle_block_use (CumemBlock *self, CumemOperation *op);
