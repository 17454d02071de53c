/* Bytes that grow at their end: the inside of a CumemBuffer. One thread at a time. */
#pragma once

#include "cumem/core/pool/cumem-cache.h"

/* With a cache, its GPU and its kind, and the rest zero, it is empty. */
typedef struct
{
  CumemCache *cache;
  CumemGpu *gpu;
  CumemMemoryKind kind;

  CumemSpan contents; /* holds its block, if there is one */
  gsize capacity;
  gboolean in_place; /* the block is a growing one */
} CumemVector;

/* The work goes to the queue, or is over on return for NULL. A failure leaves the contents as they were. */
gboolean cumem_vector_reserve (CumemVector *self, gsize capacity, CumemQueue *queue, GError **error);
gboolean cumem_vector_resize (CumemVector *self, gsize size, CumemQueue *queue, GError **error);
gboolean cumem_vector_append (CumemVector *self, const CumemSpan *source, CumemQueue *queue, GError **error);
/* The caller's bytes are free again on return. */
gboolean cumem_vector_append_data (CumemVector *self, gconstpointer data, gsize size, CumemQueue *queue,
                                   GError **error);

/* Drops the block. */
void cumem_vector_clear (CumemVector *self);
