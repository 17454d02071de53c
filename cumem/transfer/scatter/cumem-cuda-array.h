/* Makes CUDA arrays, and moves elements in and out of them. */
#pragma once

#include "cumem/transfer/scatter/cumem-strided.h"

enum
{
  CUMEM_AXIS_DEPTH,
  CUMEM_AXIS_HEIGHT,
  CUMEM_AXIS_WIDTH,
  CUMEM_AXIS_CHANNEL,
  CUMEM_N_AXES,
};

/* The block stands for the array in the order of calls, and destroys it. Its address means nothing. */
CumemBlock *cumem_cuda_array_new (CumemGpu *gpu, const CUDA_ARRAY3D_DESCRIPTOR *descriptor, gsize size, GError **error);

static inline CUarray
cumem_cuda_array_get_handle (const CumemBlock *block)
{
  return block->data;
}

/* An array is a layout with the four axes above in C order, whose span is all of its block. The other layout has the
 * same shape, and any strides, kind and context. */
gboolean cumem_cuda_array_upload (CumemOperation *op, const CumemLayout *array, const CumemLayout *source,
                                  GError **error);
gboolean cumem_cuda_array_download (CumemOperation *op, const CumemLayout *array, const CumemLayout *destination,
                                    GError **error);

/* The pattern's length is not 0 and divides a texel's size. */
gboolean cumem_cuda_array_fill (CumemOperation *op, const CumemLayout *array, gconstpointer pattern, gsize length,
                                GError **error);
