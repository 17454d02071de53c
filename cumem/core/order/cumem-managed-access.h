/* The CPU's access to borrowed managed memory on a device without concurrent access. There the CPU faults on all
 * managed memory from the launch of any kernel until the driver has been waited for. For any other block, these
 * functions do nothing. */
#pragma once

#include "cumem/core/order/cumem-block.h"

/* Bracket the time in which the CPU may touch the block: a map, or an export to the CPU. */
void cumem_managed_access_begin (const CumemBlock *block);
void cumem_managed_access_end (const CumemBlock *block);

/* Waits until the GPU is idle, and so the CPU can touch the block. */
gboolean cumem_managed_access_wait (const CumemBlock *block, GError **error);

/* Whether a call must wait for its work on this GPU instead of leaving it queued. */
gboolean cumem_managed_access_forbids_queuing (const CumemGpu *gpu);
