/* The registry of all published blocks. It finds a block by address, and links overlapping blocks as aliases, so that
 * work on one is ordered with work on the other. */
#pragma once

#include "cumem/core/order/cumem-block.h"

/* Adds the block to the registry, so that borrows and raw pointers find it by address. Returns the block. */
CumemBlock *cumem_block_publish (CumemBlock *self);

/* The span of a raw pointer, which holds the live block that it lies in, if there is one. */
CumemSpan cumem_span_for_pointer (gconstpointer data, gsize size);

void cumem_registry_remove (CumemBlock *block);

/* Calls the function, with the registry locked, for each block that is held. */
void cumem_registry_foreach_live (GFunc func, gpointer data);
