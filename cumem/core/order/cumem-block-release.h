/* What happens to a block after its last reference. A retired block is one that waits for its work to end, to be freed
 * by the reaper, a background thread. If the free would stall the process, it is then deferred until the GPU seems idle. */
#pragma once

#include "cumem/core/order/cumem-block.h"

/* Frees the bytes and the block now. No work on them may be left. */
void cumem_block_destroy (CumemBlock *block);

/* Frees the bytes and the block on the reaper, when the work on it is over. Never blocks. */
void cumem_block_retire (CumemBlock *block);

/* Waits for all retired blocks, or for those of one GPU. No free of theirs is deferred any longer. */
void cumem_retired_wait (CumemGpu *gpu);
/* The same, but it fails if the user's interrupt function says so. */
gboolean cumem_retired_await (CumemGpu *gpu, GError **error);

/* For a caller who has just seen the whole context idle. */
void cumem_retired_end_delay (CumemGpu *gpu);

/* Waits while the reaper is far behind, so that a loop of allocations cannot outrun it. */
gboolean cumem_retired_limit_backlog (GError **error);
