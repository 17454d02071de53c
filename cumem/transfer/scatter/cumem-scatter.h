/* Picks the route for a copy of non-contiguous bytes: what ranges and strides have in common.
 *
 * The bytes of such a copy are in some order, so a part of it is an offset and a size. */
#pragma once

#include "cumem/transfer/copy/cumem-kernels.h"

/* One side of a part. If it is packed, the part's bytes lie side by side from the address on. If not, they lie where
 * the copy's description says, counting from the lowest byte of the whole copy, which is at the address. */
typedef struct
{
  guint64 address;
  gboolean packed;
} CumemSide;

typedef struct
{
  CumemSide destination, source;
  gsize offset, size;
  CumemTraffic traffic; /* of a part on a GPU, with no job added */
} CumemPart;

typedef struct
{
  /* From the lowest byte of each side to the highest. */
  CumemSpan destination, source;
  gboolean destination_packed, source_packed;
  /* Whether some byte may be both read and written. */
  gboolean overlaps;
  gsize size;
  gsize n_runs; /* of contiguous bytes */

  /* Runs on any thread, for any part. */
  void (*on_cpu) (gpointer data, const CumemPart *part);
  /* The part's offset is a multiple of 16, and so is its size unless it is the last. */
  gboolean (*on_gpu) (gpointer data, CumemOperation *op, CumemGpu *gpu, const CumemPart *part, GError **error);
  gpointer data;
} CumemScatter;

/* The size is not 0, and both sides have a block. */
gboolean cumem_scatter_run (CumemOperation *op, const CumemScatter *scatter, GError **error);

/* The GPU that reaches both spans and should copy between them, or NULL. */
CumemGpu *cumem_scatter_choose_gpu (const CumemOperation *op, const CumemSpan *destination, const CumemSpan *source);

/* Scratch memory for sources like that span, which must all be read before any write: on the GPU if there is room. */
gboolean cumem_scatter_get_overlap_scratch (CumemOperation *op, const CumemSpan *span, gsize size, CumemSpan *scratch,
                                            GError **error);
