/* The growable storage of a CumemBuffer. One thread at a time. */
#pragma once

#include "cumem/core/pool/cumem-cache.h"
#include "cumem/objects/io/cumem-transfer-group.h"

/* To make an empty store, set `cache`, `gpu` and `kind`, and zero the rest. */
typedef struct
{
  CumemCache *cache;
  CumemGpu *gpu;
  CumemMemoryKind kind;

  CumemSpan contents; /* holds its block, if there is one */
  gsize capacity;
  gboolean in_place; /* the block is from cumem_growable_block_new() */
} CumemBufferStore;

/* The work goes to the queue, or for NULL has finished on return. A failure leaves the contents as they were. */
gboolean cumem_buffer_store_reserve (CumemBufferStore *self, gsize capacity, CumemQueue *queue, GError **error);
gboolean cumem_buffer_store_resize (CumemBufferStore *self, gsize size, CumemQueue *queue, GError **error);
gboolean cumem_buffer_store_append (CumemBufferStore *self, const CumemSpan *source, CumemQueue *queue, GError **error);
/* The caller may reuse its bytes on return. */
gboolean cumem_buffer_store_append_data (CumemBufferStore *self, gconstpointer data, gsize size, CumemQueue *queue,
                                         GError **error);

/* Makes room for all the vectors, and starts their copies in the group, with that of the contents if they must move.
 * Returns the number of bytes that it added, which is short only with an error. */
gsize cumem_buffer_store_append_async (CumemBufferStore *self, const GOutputVector *vectors, gsize n_vectors,
                                       CumemTransferGroup *group, GError **error);

/* Drops the block. */
void cumem_buffer_store_clear (CumemBufferStore *self);
