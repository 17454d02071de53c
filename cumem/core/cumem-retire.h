/* The end of a block that nobody holds. */
#pragma once

#include "cumem/core/cumem-block.h"

/* Frees the bytes and the block now. No work on them may be left. */
void cumem_block_destroy (CumemBlock *block);

/* Does that on the reaper, when the work on the block is over. Never blocks. */
void cumem_block_retire (CumemBlock *block);

/* Waits for all retired blocks, or for those of one GPU. */
void cumem_retired_wait (CumemGpu *gpu);

/* Waits while the reaper is far behind, so that a loop of allocations cannot outrun it. */
void cumem_retired_keep_up (void);
