#pragma once

#include "cumem/cumem-array.h"
#include "cumem/transfer/scatter/cumem-cuda-array.h"

struct _CumemArray
{
  GObject parent_instance;

  CumemContext *context; /* NULL if no constructor made the array */
  CumemDType dtype;
  guint channels;
  gsize width, height, depth;
  CumemArrayFlags flags;
  CumemLayout layout; /* as cumem-cuda-array.h describes it, but without the block */

  GMutex lock;
  CumemBlock *block; /* guarded by the lock; NULL once closed */
};

/* Fills in a layout whose span holds the block, so that a racing close does no harm. Fails with FORKED or CLOSED. */
gboolean cumem_array_acquire (CumemArray *self, CumemLayout *layout, GError **error);
