#include "config.h"

#include "cumem/core/order/cumem-block-release.h"
#include "cumem/core/order/cumem-history.h"
#include "cumem/core/pool/cumem-arena.h"
#include "cumem/core/pool/cumem-heap.h"

#define MAX_ARENAS 16

/* An arena's first segment, and how much larger each next one is than all before it. */
#define MIN_SEGMENT_SIZE ((gsize) 1 << 30)
#define SEGMENT_GROWTH 16

/* A mapping takes 60 us on an H200 whatever its size, and is only ever freed whole. So a request is mapped in about
 * eight parts, and a large one in parts of this size. */
#define N_MAPPINGS 8
#define MAX_MAPPING_SIZE ((gsize) 16 << 20)

struct _CumemHeap
{
  CumemGpu *gpu; /* not held */
  guint64 *cached;
  CumemArena *arenas[MAX_ARENAS]; /* atomic; made on first use */
  guint next_to_shrink;           /* atomic */
};

/* All threads start in one arena, where all free memory serves them all. The address identifies the thread. */
static __thread guint arena_index;

CumemHeap *
cumem_heap_new (CumemGpu *gpu, guint64 *cached)
{
  CumemHeap *self = g_new0 (CumemHeap, 1);

  self->gpu = gpu;
  self->cached = cached;
  return self;
}

void
cumem_heap_free (CumemHeap *self)
{
  for (guint i = 0; i < MAX_ARENAS; i++)
    if (self->arenas[i] != NULL)
      {
        g_mutex_clear (&self->arenas[i]->lock);
        g_free (self->arenas[i]);
      }
  g_free (self);
}

static CumemArena *
get_arena (CumemHeap *self, guint index)
{
  if (g_once_init_enter (&self->arenas[index]))
    {
      CumemArena *arena = g_new0 (CumemArena, 1);

      g_mutex_init (&arena->lock);
      arena->total_cached = self->cached;
      g_once_init_leave (&self->arenas[index], arena);
    }
  return g_atomic_pointer_get (&self->arenas[index]);
}

/* A thread that meets another allocating thread moves on to the next arena, and stays there. */
static CumemArena *
lock_own_arena (CumemHeap *self)
{
  CumemArena *arena = get_arena (self, arena_index);

  if (!g_mutex_trylock (&arena->lock))
    {
      if (__atomic_load_n (&arena->user, __ATOMIC_RELAXED) != &arena_index)
        {
          arena_index = (arena_index + 1) % MAX_ARENAS;
          arena = get_arena (self, arena_index);
        }
      cumem_arena_lock (arena);
    }
  __atomic_store_n (&arena->user, &arena_index, __ATOMIC_RELAXED);
  return arena;
}

static void
list_blocks (CumemCarvedRange *range, guint64 start, guint64 end, void (*func) (CumemBlock *block))
{
  const CumemSegment *segment = (CumemSegment *) range;

  cumem_arena_lock (segment->arena);
  for (CumemPiece *piece = cumem_segment_find (segment, start); piece != NULL && piece->address < end;
       piece = piece->after)
    if (piece->block != NULL)
      func (piece->block);
  cumem_arena_unlock (segment->arena);
}

/* These two are called inside a scope, without the arena's lock. */
static CumemSegment *
segment_new (CumemGpu *gpu, CumemArena *arena, gsize size, GError **error)
{
  CumemVirtualRange *range = cumem_virtual_range_new (gpu, size, FALSE, error);
  CumemSegment *self;

  if (range == NULL)
    return NULL;

  self = g_new (CumemSegment, 1);
  *self = (CumemSegment){ { range->address, range->address + range->reserved, list_blocks },
                          range,
                          arena,
                          g_new0 (CumemPiece *, range->reserved / range->granularity) };
  cumem_piece_new (self);
  cumem_registry_add_range (&self->in_registry);
  return self;
}

static void
segment_free (CumemSegment *self)
{
  cumem_registry_remove_range (&self->in_registry);
  cumem_virtual_range_free (self->range);
  g_free (self->starts[0]);
  g_free (self->starts);
  g_free (self);
}

static void
unmap_piece (CumemBlock *block)
{
  CumemPiece *piece = block->data;
  CumemArena *arena = piece->segment->arena;
  CumemSegment *empty;

  cumem_virtual_range_unmap (piece->segment->range, block->address, block->size);
  cumem_arena_lock (arena);
  empty = cumem_arena_put_hole (arena, piece);
  cumem_arena_unlock (arena);
  g_clear_pointer (&empty, segment_free);
}

static void
allow_peer (CumemBlock *block, CumemGpu *peer)
{
  const CumemPiece *piece = block->data;

  cumem_virtual_range_allow_peer (piece->segment->range, block->address, block->size, peer);
}

static const CumemBacking heap_backing = { .free = unmap_piece, .allow_peer = allow_peer };

gboolean
cumem_block_is_from_heap (const CumemBlock *block)
{
  return block->backing == &heap_backing;
}

/* The block takes over the piece's fences. */
static CumemBlock *
block_new (CumemPiece *piece)
{
  CumemBlock *block = cumem_block_new (piece->segment->range->gpu, CUMEM_MEMORY_KIND_DEVICE, piece->address,
                                       piece->size, &heap_backing, piece);

  if (piece->fences.length > 0)
    cumem_history_give_fences (block, &piece->fences);
  return block;
}

/* The piece may be NULL. */
static CumemBlock *
hand_out_and_unlock (CumemArena *arena, CumemPiece *piece)
{
  CumemBlock *block = NULL;

  if (piece != NULL)
    block = piece->block = block_new (piece);
  cumem_arena_unlock (arena);
  return block;
}

/* Called with the arena's lock, which it releases meanwhile. */
static gboolean
begin_growth (CumemGpu *gpu, CumemArena *arena, const CumemArenaRequest *request, CumemGrowth *growth, GError **error)
{
  gsize size = MIN (MAX (MIN_SEGMENT_SIZE, SEGMENT_GROWTH * MAX (arena->reserved, request->size)),
                    gpu->device_info.total_memory);
  CumemSegment *segment;

  if (cumem_arena_begin_growth (arena, request, growth))
    return TRUE;

  cumem_arena_unlock (arena);
  segment = segment_new (gpu, arena, MAX (size, request->size), error);
  cumem_arena_lock (arena);
  if (segment == NULL)
    return FALSE;

  cumem_arena_add_segment (arena, segment, request, growth);
  return TRUE;
}

static CumemBlock *
grow (CumemGpu *gpu, CumemArena *arena, const CumemArenaRequest *request, GError **error)
{
  g_auto (CumemScope) scope = { 0 };
  CumemSegment *empty;
  CumemGrowth growth;
  gboolean ok;

  if (!cumem_retired_limit_backlog (error) || !cumem_scope_enter (&scope, gpu, error))
    return NULL;

  cumem_arena_lock (arena);
  ok = begin_growth (gpu, arena, request, &growth, error);
  cumem_arena_unlock (arena);
  if (!ok)
    return NULL;

  ok = cumem_virtual_range_map (growth.hole->segment->range, growth.hole->address, growth.hole->size,
                                MIN (request->size / N_MAPPINGS, MAX_MAPPING_SIZE), error);
  cumem_arena_lock (arena);
  if (ok)
    return hand_out_and_unlock (arena, cumem_arena_end_growth (arena, request, &growth));

  empty = cumem_arena_cancel_growth (arena, &growth);
  cumem_arena_unlock (arena);
  g_clear_pointer (&empty, segment_free);
  return NULL;
}

/* On a full device, any free piece of any arena will do. */
static CumemBlock *
take_any (CumemHeap *self, CumemArenaRequest *request)
{
  CumemBlock *block = NULL;

  request->takes_busy = TRUE;
  for (guint i = 0; block == NULL && i < MAX_ARENAS; i++)
    {
      CumemArena *arena = g_atomic_pointer_get (&self->arenas[i]);

      if (arena == NULL)
        continue;
      cumem_arena_lock (arena);
      block = hand_out_and_unlock (arena, cumem_arena_take (arena, request));
    }
  return block;
}

CumemBlock *
cumem_heap_alloc (CumemHeap *self, gsize size, const CumemQueue *queue, GError **error)
{
  CumemArenaRequest request = { size, queue != NULL ? queue->timeline : 0, &arena_index };
  CumemArena *arena = lock_own_arena (self);
  CumemBlock *block = hand_out_and_unlock (arena, cumem_arena_take (arena, &request));
  g_autoptr (GError) failure = NULL;

  if (block == NULL)
    block = grow (self->gpu, arena, &request, &failure);
  if (failure != NULL && g_error_matches (failure, CUMEM_ERROR, CUMEM_ERROR_OUT_OF_MEMORY))
    block = take_any (self, &request);
  if (block == NULL)
    g_propagate_error (error, g_steal_pointer (&failure));
  return block;
}

static void
add_evicted (GQueue *evicted, CumemPiece *piece)
{
  CumemBlock *block;

  if (piece == NULL)
    return;

  block = block_new (piece);
  block->cached.age_link.data = block;
  g_queue_push_tail_link (evicted, &block->cached.age_link);
}

void
cumem_heap_take_back (CumemBlock *block, gboolean keeps, GQueue *evicted)
{
  CumemPiece *piece = block->data;
  CumemArena *arena = piece->segment->arena;
  CumemFenceSet fences = { 0 };

  cumem_arena_lock (arena);
  piece->block = NULL;
  if (G_UNLIKELY (block->published))
    {
      /* Its aliases may have work on the bytes too. */
      cumem_arena_unlock (arena);
      cumem_history_collect (&(CumemSpan){ block, block->address, block->size }, &fences, NULL);
      cumem_registry_remove (block);
      cumem_arena_lock (arena);
    }
  else
    cumem_history_take_fences (block, &fences);

  if (keeps)
    cumem_arena_put (arena, piece, &fences);
  else
    add_evicted (evicted, cumem_arena_discard (arena, piece, &fences));
  cumem_arena_unlock (arena);
  block->backing = NULL;
}

void
cumem_heap_shrink (CumemHeap *self, guint64 bytes, GQueue *evicted)
{
  /* The arenas take turns, so that one which no thread uses any more runs empty. */
  guint first = __atomic_fetch_add (&self->next_to_shrink, 1, __ATOMIC_RELAXED);

  for (guint i = 0; i < MAX_ARENAS; i++)
    {
      CumemArena *arena = g_atomic_pointer_get (&self->arenas[(first + i) % MAX_ARENAS]);
      guint64 cached;

      if (arena == NULL)
        continue;

      cumem_arena_lock (arena);
      while (arena->by_age.length > 0 &&
             (cached = __atomic_load_n (self->cached, __ATOMIC_SEQ_CST) + arena->cached_change) > bytes)
        add_evicted (evicted, cumem_arena_evict (arena, arena->by_age.tail->data, cached - bytes));
      cumem_arena_unlock (arena);
    }
}
