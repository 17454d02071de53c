#include "config.h"

#include "cumem/transfer/copy/cumem-copy-pointer.h"

#include "cumem/core/order/cumem-registry.h"
#include "cumem/transfer/copy/cumem-copy.h"

typedef struct
{
  const CumemSpan *destination;
  const CumemSpan *source;
} Write;

gboolean
cumem_pointer_is_managed_elsewhere (const CumemSpan *pointer, const CumemSpan *memory)
{
  return cumem_span_get_kind (pointer) == CUMEM_MEMORY_KIND_MANAGED && pointer->block->gpu != memory->block->gpu;
}

gboolean
cumem_pointer_copy (CumemOperation *op, const CumemSpan *pointer, const CumemSpan *memory, gboolean to_pointer,
                    GError **error)
{
  g_autoptr (CumemBlock) stand_in = NULL;
  CumemSpan bytes = *pointer;

  /* The operation is ordered by the real block; this temporary one only selects the route. */
  if (cumem_pointer_is_managed_elsewhere (pointer, memory))
    {
      CumemGpu *gpu = memory->block->gpu;
      CumemMemoryKind kind =
          gpu->driver == pointer->block->gpu->driver ? CUMEM_MEMORY_KIND_MANAGED : CUMEM_MEMORY_KIND_HOST;

      bytes.block = stand_in = cumem_block_new (gpu, kind, bytes.address, bytes.size, NULL, NULL);
    }

  return cumem_copy (op, to_pointer ? &bytes : memory, to_pointer ? memory : &bytes, error);
}

gboolean
cumem_pointer_wait (const CumemSpan *pointer, GError **error)
{
  CumemOperation op;

  if (pointer->block == NULL)
    return TRUE;

  cumem_operation_init (&op, NULL);
  cumem_operation_add_pointer (&op, pointer, CUMEM_ACCESS_READ);
  return cumem_operation_run (&op, NULL, NULL, error);
}

static gboolean
run_write (CumemOperation *op, gpointer data, GError **error)
{
  const Write *write = data;

  if (op->queue == NULL)
    return cumem_pointer_copy (op, write->source, write->destination, FALSE, error);

  return cumem_copy_from_pointer (op, write->destination, cumem_span_get_pointer (write->source), error);
}

gboolean
cumem_pointer_write (const CumemSpan *destination, gconstpointer data, CumemQueue *queue, GError **error)
{
  g_auto (CumemSpan) source = { 0 };
  Write write = { destination, &source };
  CumemOperation op;

  if (destination->size == 0)
    return TRUE;

  /* A queued write reads the bytes at once, and not in the queue's order. */
  source = cumem_span_for_pointer (destination->block->gpu, data, destination->size);
  if (queue != NULL && !cumem_pointer_wait (&source, error))
    return FALSE;

  cumem_operation_init (&op, queue);
  cumem_operation_add (&op, destination, CUMEM_ACCESS_WRITE);
  cumem_operation_add_pointer (&op, &source, CUMEM_ACCESS_READ);
  return cumem_operation_run (&op, run_write, &write, error);
}
