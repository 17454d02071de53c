/* Finds blocks by address, and makes aliases of those that overlap. */
#pragma once

#include "cumem/core/order/cumem-block.h"

/* Lets wrappers and raw pointers find the block by address. Returns it. */
CumemBlock *cumem_block_publish (CumemBlock *self);

/* The span of a raw pointer, which holds the live block that it lies in, if there is one. */
CumemSpan cumem_span_for_pointer (gconstpointer data, gsize size);

void cumem_registry_remove (CumemBlock *block);

/* Calls the function, with the registry locked, for each block that is held. */
void cumem_registry_foreach_live (GFunc func, gpointer data);
