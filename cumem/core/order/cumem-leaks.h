/* Reports the blocks that are still alive at exit, if CUMEM_DEBUG=leaks is set. */
#pragma once

#include "cumem/core/order/cumem-block.h"

/* If that is set, remembers the caller's stack, to be printed if the block is still held at exit. */
void cumem_leaks_note (CumemBlock *block);
