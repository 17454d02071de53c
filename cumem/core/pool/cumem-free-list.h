/* The blocks that a cache keeps, by size and by age. The cache's lock guards it. All zeros is empty. */
#pragma once

#include "cumem/core/order/cumem-block.h"

typedef struct
{
  GHashTable *bins; /* size -> GQueue, newest first */
  GQueue by_age;    /* the blocks in the bins, newest first */
  guint64 bytes;
} CumemFreeList;

/* Whether a loop that has dropped these busy blocks should reuse one, rather than take fresh memory. */
gboolean cumem_is_too_far_ahead (guint n_busy, guint64 busy_bytes);

/* The size of the block that serves a request: at most 1/8 more above 4 KiB, and less than 2 MiB more. */
gsize cumem_free_list_round (gsize size);

void cumem_free_list_put (CumemFreeList *self, CumemBlock *block);

/* A block of that size, or NULL where a fresh one is the better choice. It may still have work to wait for. */
CumemBlock *cumem_free_list_take (CumemFreeList *self, gsize size, const CumemQueue *queue);

/* Moves the oldest blocks to `evicted`, by their age links, until at most that many bytes are left. */
void cumem_free_list_shrink (CumemFreeList *self, guint64 bytes, GQueue *evicted);

void cumem_free_list_clear (CumemFreeList *self);
