/* CUMEM_DEBUG=leaks. */
#pragma once

#include "cumem/core/order/cumem-block.h"

/* Where that is set, remembers the caller's stack, to be printed if the block is still held at exit. */
void cumem_leaks_note (CumemBlock *block);
