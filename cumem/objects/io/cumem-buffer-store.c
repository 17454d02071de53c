#include "config.h"

#include "cumem/objects/io/cumem-buffer-store.h"

#include <glib/gi18n-lib.h>

#include "cumem/core/order/cumem-registry.h"
#include "cumem/core/pool/cumem-growable-block.h"
#include "cumem/transfer/copy/cumem-copy-pointer.h"
#include "cumem/transfer/copy/cumem-copy.h"
#include "cumem/transfer/copy/cumem-fill.h"

/* From this size on, rounding up to the allocation granularity (commonly 2 MiB) wastes no more than a pool's
 * rounding. */
#define IN_PLACE_SIZE ((gsize) 16 << 20)

/* Growth in place copies nothing, so it only has to keep the number of pieces logarithmic. Spare room of 1/16 keeps a
 * large buffer within 1.1 times its contents. */
#define IN_PLACE_SPARE_DIVISOR 16

typedef struct
{
  CumemSpan destination;
  const CumemSpan *source; /* NULL for zeros */
} Write;

/* How the contents are copied when they move: as a part of the async call if there is one, else with the queue. */
typedef struct
{
  CumemQueue *queue;
  CumemTransferGroup *group;
} Mover;

static gboolean
run_write (CumemOperation *op, gpointer data, GError **error)
{
  static const guint8 zero = 0;
  const Write *write = data;

  return write->source != NULL ? cumem_copy (op, &write->destination, write->source, error)
                               : cumem_fill (op, &write->destination, &zero, sizeof zero, error);
}

static gboolean
copy_or_zero (CumemSpan destination, const CumemSpan *source, CumemQueue *queue, GError **error)
{
  Write write = { destination, source };
  CumemOperation op;

  if (destination.size == 0)
    return TRUE;

  cumem_operation_init (&op, queue);
  cumem_operation_add (&op, &destination, CUMEM_ACCESS_WRITE);
  if (source != NULL)
    cumem_operation_add (&op, source, CUMEM_ACCESS_READ);

  return cumem_operation_run (&op, run_write, &write, error);
}

static gboolean
move_contents (const CumemSpan *to, const CumemSpan *from, const Mover *mover, GError **error)
{
  if (mover->group == NULL)
    return copy_or_zero (*to, from, mover->queue, error);
  return cumem_transfer_group_start (mover->group, &(CumemMemoryTransfer){ *to, *from }, NULL, error);
}

static gboolean
should_grow_in_place (const CumemBufferStore *self, gsize capacity)
{
  return self->in_place || (self->kind == CUMEM_MEMORY_KIND_DEVICE && capacity >= IN_PLACE_SIZE &&
                            (self->gpu->device_info.features & CUMEM_DEVICE_FEATURES_VIRTUAL_MEMORY) != 0);
}

static gboolean
move_to_new_block (CumemBufferStore *self, gsize capacity, const Mover *mover, GError **error)
{
  /* Reserving addresses for the whole device's memory can fail; then use an ordinary block. */
  g_autoptr (CumemBlock) block =
      should_grow_in_place (self, capacity) ? cumem_growable_block_new (self->gpu, NULL) : NULL;
  gboolean in_place = block != NULL;
  CumemSpan contents;

  if (!in_place)
    block = cumem_cache_alloc (self->cache, capacity, CUMEM_ALLOC_FLAGS_NONE, mover->queue, error);
  if (block == NULL || (in_place && !cumem_growable_block_extend (block, self->cache, capacity, &capacity, error)))
    return FALSE;

  contents = (CumemSpan){ block, block->address, self->contents.size };
  if (!move_contents (&contents, &self->contents, mover, error))
    return FALSE;

  cumem_span_clear (&self->contents);
  self->contents = contents;
  self->capacity = in_place ? capacity : block->size;
  self->contents.block = g_steal_pointer (&block);
  self->in_place = in_place;
  return TRUE;
}

static gboolean
reserve (CumemBufferStore *self, gsize capacity, const Mover *mover, GError **error)
{
  if (capacity <= self->capacity)
    return TRUE;
  if (self->in_place)
    return cumem_growable_block_extend (self->contents.block, self->cache, capacity, &self->capacity, error);

  return move_to_new_block (self, capacity, mover, error);
}

gboolean
cumem_buffer_store_reserve (CumemBufferStore *self, gsize capacity, CumemQueue *queue, GError **error)
{
  return reserve (self, capacity, &(Mover){ queue }, error);
}

/* With spare room, so that appends are amortised; when memory is short, with as much spare room as can be allocated. */
static gboolean
make_room (CumemBufferStore *self, gsize size, const Mover *mover, GError **error)
{
  gsize spare = should_grow_in_place (self, size) ? self->capacity / IN_PLACE_SPARE_DIVISOR : self->capacity;

  if (size <= self->capacity)
    return TRUE;

  for (; self->capacity + spare > size; spare /= 4)
    {
      g_autoptr (GError) failure = NULL;

      if (reserve (self, self->capacity + spare, mover, &failure))
        return TRUE;

      if (!g_error_matches (failure, CUMEM_ERROR, CUMEM_ERROR_OUT_OF_MEMORY))
        {
          g_propagate_error (error, g_steal_pointer (&failure));
          return FALSE;
        }
    }

  return reserve (self, size, mover, error);
}

/* The span after the contents, which holds no reference. */
static gboolean
reserve_tail (CumemBufferStore *self, gsize size, const Mover *mover, CumemSpan *tail, GError **error)
{
  gsize total;

  if (!g_size_checked_add (&total, self->contents.size, size))
    {
      g_set_error (error, CUMEM_ERROR, CUMEM_ERROR_OUT_OF_MEMORY,
                   _ ("Cannot add %zu bytes to a buffer of %zu bytes: the size overflows"), size, self->contents.size);
      return FALSE;
    }

  if (!make_room (self, total, mover, error))
    return FALSE;

  *tail = cumem_span_slice (&self->contents, self->contents.size, size);
  return TRUE;
}

static gboolean
extend (CumemBufferStore *self, gsize size, const CumemSpan *source, CumemQueue *queue, GError **error)
{
  CumemSpan tail;

  if (!reserve_tail (self, size, &(Mover){ queue }, &tail, error) || !copy_or_zero (tail, source, queue, error))
    return FALSE;

  self->contents.size += size;
  return TRUE;
}

gboolean
cumem_buffer_store_resize (CumemBufferStore *self, gsize size, CumemQueue *queue, GError **error)
{
  if (size > self->contents.size)
    return extend (self, size - self->contents.size, NULL, queue, error);

  self->contents.size = size;
  return TRUE;
}

gboolean
cumem_buffer_store_append (CumemBufferStore *self, const CumemSpan *source, CumemQueue *queue, GError **error)
{
  return extend (self, source->size, source, queue, error);
}

gboolean
cumem_buffer_store_append_data (CumemBufferStore *self, gconstpointer data, gsize size, CumemQueue *queue,
                                GError **error)
{
  CumemSpan tail;

  if (!reserve_tail (self, size, &(Mover){ queue }, &tail, error) || !cumem_pointer_write (&tail, data, queue, error))
    return FALSE;

  self->contents.size += size;
  return TRUE;
}

gsize
cumem_buffer_store_append_async (CumemBufferStore *self, const GOutputVector *vectors, gsize n_vectors,
                                 CumemTransferGroup *group, GError **error)
{
  gsize size = 0, done = 0;
  CumemSpan tail;

  for (gsize i = 0; i < n_vectors; i++)
    if (!g_size_checked_add (&size, size, vectors[i].size))
      size = G_MAXSIZE;
  if (!reserve_tail (self, size, &(Mover){ .group = group }, &tail, error))
    return 0;

  for (gsize i = 0; i < n_vectors; i++)
    {
      g_auto (CumemSpan) source = cumem_span_for_pointer (self->gpu, vectors[i].buffer, vectors[i].size);
      CumemMemoryTransfer transfer = { cumem_span_slice (&tail, done, source.size), source, .from_pointer = TRUE };

      if (!cumem_transfer_group_start (group, &transfer, NULL, error))
        break;
      done += source.size;
    }

  self->contents.size += done;
  return done;
}

void
cumem_buffer_store_clear (CumemBufferStore *self)
{
  cumem_span_clear (&self->contents);
  self->contents = (CumemSpan){ 0 };
  self->capacity = 0;
  self->in_place = FALSE;
}
