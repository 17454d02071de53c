/* Carves device blocks from the virtual memory API, and keeps the dropped bytes for reuse. Any thread may call it. */
#pragma once

#include "cumem/core/order/cumem-block.h"

/* It must outlive its blocks. */
typedef struct _CumemHeap CumemHeap;

/* Needs CUMEM_DEVICE_FEATURES_VIRTUAL_MEMORY. The heap keeps the atomic `*cached` up to date. Makes no driver call. */
CumemHeap *cumem_heap_new (CumemGpu *gpu, guint64 *cached);
/* Nothing may be cached. */
void cumem_heap_free (CumemHeap *self);

/* For a multiple of CUMEM_HEAP_ALIGNMENT. The block's history may have work, if possible only on the queue. */
CumemBlock *cumem_heap_alloc (CumemHeap *self, gsize size, const CumemQueue *queue, GError **error);

gboolean cumem_block_is_from_heap (const CumemBlock *block);

/* The next two add blocks to `evicted`, by their age links, which the caller must retire. */

/* Takes the bytes and the history of a block that nobody holds, which is left with nothing to free. */
void cumem_heap_take_back (CumemBlock *block, gboolean keeps, GQueue *evicted);

/* Evicts until at most that many bytes are cached. */
void cumem_heap_shrink (CumemHeap *self, guint64 bytes, GQueue *evicted);
