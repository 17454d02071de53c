#include "config.h"

#include "cumem/core/order/cumem-block.h"

CumemBlock *
cumem_block_new (CumemGpu *gpu, CumemMemoryKind kind, guint64 address, gsize size, const CumemBacking *backing,
                 gpointer data)
{
  CumemBlock *self = g_new (CumemBlock, 1); /* calloc() would bypass the thread's own cache */

  *self = (CumemBlock){ .gpu = cumem_gpu_ref (gpu) };
  self->kind = kind;
  self->address = address;
  self->size = size;
  self->device_address = kind != CUMEM_MEMORY_KIND_HOST ? address : 0;
  self->root = self;
  self->backing = backing;
  self->data = data;
  self->refs = 1;
  return self;
}

CumemBlock *
cumem_block_ref (CumemBlock *self)
{
  g_atomic_int_inc (&self->refs);
  return self;
}
