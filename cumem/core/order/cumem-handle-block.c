#include "config.h"

#include "cumem/core/order/cumem-handle-block.h"

CumemBlock *
cumem_handle_block_new (CumemGpu *gpu, const CumemBacking *backing, gpointer data)
{
  /* A handle has no bytes, so it is tracked as a one-byte block. It is not published, so its address is unused. */
  return cumem_block_new (gpu, CUMEM_MEMORY_KIND_HOST, 0, 1, backing, data);
}

void
cumem_handle_block_use (CumemBlock *self, CumemOperation *op)
{
  CumemUse use = { self, self->address, self->address + self->size };
  CumemClaim claim = { &use, 1, op->queue, op->fence };

  /* A step on a private stream has ended before its call returns. Reads never conflict, so the claim cannot fail. */
  if (op->on_queue)
    cumem_history_claim (&claim, &op->earlier, NULL, NULL);
}
