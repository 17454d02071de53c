/* Keeps a block in order with the streams of the other libraries that know its address. */
#pragma once

#include "cumem/core/order/cumem-history.h"

/* Between these two the block is known to another library, and every operation on it is ordered both ways with
 * that library's queue, which first waits for the work so far. Each library keeps its own queue, and ends with the
 * one that it began with. NULL is a library on the CPU, which has none; neither have pageable blocks. They hold the
 * queue, but not the block. */
gboolean cumem_block_begin_foreign (CumemBlock *self, CumemQueue *foreign, GError **error);
void cumem_block_end_foreign (CumemBlock *self, CumemQueue *foreign);

/* Adds the present point of each foreign queue but `except` to the set. */
gboolean cumem_foreign_mark (GSList *foreign, CumemQueue *except, CumemFenceSet *fences, GError **error);
