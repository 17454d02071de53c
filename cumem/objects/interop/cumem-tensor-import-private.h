/* Imports another library's memory as a tensor. */
#pragma once

#include "cumem/objects/tensor/cumem-tensor-private.h"

/* Another library's tensor. */
typedef struct
{
  CumemDType dtype;
  CumemLayout layout; /* with its address set, but no block yet */
  CumemAccess access;
  CumemMemoryKind kind;    /* as the producer reports it */
  guint ordinal;           /* of its GPU, as the producer reports it; 0 if it names none */
  guint64 producer_stream; /* the stream whose queued work comes before Cumem's, or 0 */
} CumemImport;

/* The context and the stream are nullable. Takes the owner even on failure. */
CumemTensor *cumem_tensor_import (CumemContext *context, const CumemImport *import, CumemStream *foreign,
                                  GDestroyNotify release, gpointer owner, GError **error);
