#include "config.h"

#include "cumem/core/order/cumem-history.h"
#include "cumem/core/pool/cumem-free-list.h"
#include "cumem/host/cumem-host-pages.h"

/* A bound on the distance between size classes, and so on what rounding wastes; not tuned. */
#define MAX_STEP ((gsize) 2 << 20)

/* Small blocks cost more in bookkeeping than they hold, so their number is bounded too. */
#define MAX_BLOCKS 4096

/* While fewer blocks than this are busy, a fresh one is better than a wait: that lets a loop of allocate, write, queue
 * and drop run ahead of the GPU, in bounded memory. */
#define BUSY_BYTES ((gsize) 32 << 20)
#define MIN_BUSY_BLOCKS 4
#define MAX_BUSY_BLOCKS 64

gboolean
cumem_is_too_far_ahead (guint n_busy, guint64 busy_bytes)
{
  return n_busy >= MAX_BUSY_BLOCKS || (n_busy >= MIN_BUSY_BLOCKS && busy_bytes >= BUSY_BYTES);
}

gsize
cumem_free_list_round (gsize size)
{
  gsize step = CLAMP (((gsize) 1 << (g_bit_storage (size) - 1)) / 8, CUMEM_ALIGNMENT, MAX_STEP);

  return (size + step - 1) & ~(step - 1);
}

static GQueue *
find_bin (CumemFreeList *self, gsize size)
{
  return self->bins != NULL ? g_hash_table_lookup (self->bins, GSIZE_TO_POINTER (size / CUMEM_ALIGNMENT)) : NULL;
}

void
cumem_free_list_put (CumemFreeList *self, CumemBlock *block)
{
  GQueue *bin = find_bin (self, block->size);

  if (bin == NULL)
    {
      if (self->bins == NULL)
        self->bins = g_hash_table_new_full (NULL, NULL, NULL, g_free);
      bin = g_new0 (GQueue, 1);
      g_hash_table_insert (self->bins, GSIZE_TO_POINTER (block->size / CUMEM_ALIGNMENT), bin);
    }

  self->bytes += block->size;
  g_queue_push_head_link (bin, &block->cached.bin_link);
  g_queue_push_head_link (&self->by_age, &block->cached.age_link);
}

static CumemBlock *
take_from_bin (CumemFreeList *self, GQueue *bin, CumemBlock *block)
{
  g_queue_unlink (bin, &block->cached.bin_link);
  g_queue_unlink (&self->by_age, &block->cached.age_link);
  self->bytes -= block->size;
  return block;
}

CumemBlock *
cumem_free_list_take (CumemFreeList *self, gsize size, const CumemQueue *queue)
{
  GQueue *bin = find_bin (self, size);

  if (bin == NULL || bin->length == 0)
    return NULL;

  if (cumem_history_is_ready (bin->head->data, queue))
    return take_from_bin (self, bin, bin->head->data);
  if (cumem_is_too_far_ahead (bin->length, (guint64) bin->length * size) ||
      (bin->length > 1 && cumem_history_is_ready (bin->tail->data, queue)))
    return take_from_bin (self, bin, bin->tail->data);
  return NULL;
}

void
cumem_free_list_shrink (CumemFreeList *self, guint64 bytes, GQueue *evicted)
{
  while (self->bytes > bytes || self->by_age.length > MAX_BLOCKS)
    {
      CumemBlock *block = self->by_age.tail->data;

      g_queue_push_tail_link (evicted, &take_from_bin (self, find_bin (self, block->size), block)->cached.age_link);
    }
}

void
cumem_free_list_clear (CumemFreeList *self)
{
  g_clear_pointer (&self->bins, g_hash_table_unref);
}
