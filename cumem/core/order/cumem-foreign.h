/* Keeps a block in order with the streams of the other libraries that know its address. */
#pragma once

#include "cumem/core/order/cumem-history.h"

/* Between these two calls another library knows the block. Its queue first waits for the work so far; then every
 * operation on the block follows that queue's earlier work and precedes its later work. Each library has its own queue,
 * and passes the same one to both calls. It is NULL for a library on the CPU, and is ignored for pageable blocks. A
 * reference is held to the queue, but not to the block. */
gboolean cumem_block_begin_foreign (CumemBlock *self, CumemQueue *foreign, GError **error);
void cumem_block_end_foreign (CumemBlock *self, CumemQueue *foreign);

/* Records a fence on each foreign queue other than `except`, and adds it to the set. */
gboolean cumem_foreign_mark (GSList *foreign, CumemQueue *except, CumemFenceSet *fences, GError **error);
