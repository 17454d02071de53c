#pragma once

#include "cumem/cumem-batch.h"
#include "cumem/transfer/file/cumem-transfer-list.h"

/* A memory that entries use. Their spans hold no block, so that the memory can be closed; each run acquires it anew. */
typedef struct
{
  CumemMemory *memory;
  CumemAccess access;
  CumemSpan hull; /* from the lowest byte that the entries use to the highest */
} CumemOperand;

struct _CumemBatch
{
  GObject parent_instance;

  GMutex lock;
  guint n_readers; /* runs that read the fields below without the lock; nothing can be added meanwhile */
  gboolean direct, replace;

  GArray *operands;
  CumemTransferList list;
  GHashTable *file_indices;
  gsize n_entries, size;
};
