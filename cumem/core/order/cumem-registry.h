/* The registry of all published blocks. It finds a block by address, and links overlapping blocks as aliases or
 * groups them, so that work on one is ordered with work on the other. */
#pragma once

#include "cumem/core/order/cumem-block.h"

/* Adds the block to the registry, so that borrows and raw pointers find it by address. Returns the block. */
CumemBlock *cumem_block_publish (CumemBlock *self);

/* A reference to a live block that holds the whole range, not a pageable one if there is a choice; or NULL. */
CumemBlock *cumem_registry_find (guint64 address, gsize size);

/* The span of a raw pointer, for a call on that GPU. If any of its bytes are a block's, it holds a block that orders it
 * with all of those. */
CumemSpan cumem_span_for_pointer (CumemGpu *gpu, gconstpointer data, gsize size);

void cumem_registry_remove (CumemBlock *block);

/* Addresses from which an allocator carves blocks. Those are published only when something looks at their addresses,
 * which keeps the registry's lock out of most allocations. */
typedef struct _CumemCarvedRange CumemCarvedRange;
struct _CumemCarvedRange
{
  guint64 start, end;
  /* Calls the function for each block with bytes among these addresses of the range. The registry is locked. */
  void (*list_blocks) (CumemCarvedRange *self, guint64 start, guint64 end, void (*func) (CumemBlock *block));
};

void cumem_registry_add_range (CumemCarvedRange *range);
void cumem_registry_remove_range (CumemCarvedRange *range);

/* Calls the function, with the registry locked, for each block that is held. */
void cumem_registry_foreach_live (GFunc func, gpointer data);
