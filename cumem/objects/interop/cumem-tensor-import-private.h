/* Tensors on the bytes of another library. */
#pragma once

#include "cumem/objects/tensor/cumem-tensor-private.h"

/* Another library's tensor. */
typedef struct
{
  CumemDType dtype;
  CumemLayout layout; /* placed, with no block */
  CumemAccess access;
  CumemMemoryKind kind;    /* by the producer's word */
  guint ordinal;           /* of its GPU, by the producer's word; 0 if it names none */
  guint64 producer_stream; /* whose work so far comes first, or 0 */
} CumemImport;

/* The context and the stream are nullable. Takes the owner even on failure. */
CumemTensor *cumem_tensor_import (CumemContext *context, const CumemImport *import, CumemStream *foreign,
                                  GDestroyNotify release, gpointer owner, GError **error);
