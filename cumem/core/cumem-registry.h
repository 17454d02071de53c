/* Finds blocks by address, and makes aliases of those that overlap. */
#pragma once

#include "cumem/core/cumem-block.h"

void cumem_registry_remove (CumemBlock *block);

/* Calls the function, with the registry locked, for each block that is held. */
void cumem_registry_foreach_live (GFunc func, gpointer data);
