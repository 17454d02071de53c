#include "config.h"

#include "cumem/core/pool/cumem-arena.h"
#include "cumem/core/pool/cumem-free-list.h"
#include "cumem/host/cumem-host-pages.h"

/* Each doubling of the size has 2^BIN_BITS bins. */
#define BIN_BITS 4

/* Bounds on a search, which keep its time constant; not tuned. */
#define MAX_CANDIDATES 16
#define MAX_FAILED_POLLS 2

void
cumem_arena_lock (CumemArena *self)
{
  g_mutex_lock (&self->lock);
}

void
cumem_arena_unlock (CumemArena *self)
{
  CumemFenceSet dropped = self->dropped;

  if (self->cached_change != 0)
    __atomic_add_fetch (self->total_cached, self->cached_change, __ATOMIC_SEQ_CST);
  self->cached_change = 0;
  self->dropped = (CumemFenceSet){ 0 };
  g_mutex_unlock (&self->lock);

  if (dropped.length > 0)
    cumem_fence_set_clear (&dropped);
}

static guint
get_bin (gsize size)
{
  gsize units = size / CUMEM_HEAP_ALIGNMENT;
  guint shift = g_bit_storage (units >> BIN_BITS) - 1;

  return MIN ((shift << BIN_BITS) + (units >> shift), CUMEM_ARENA_N_BINS - 1);
}

static CumemBins *
get_bins (CumemArena *self, const CumemPiece *piece)
{
  return piece->fences.length > 0 ? &self->busy_bins : &self->idle_bins;
}

/* A free piece is changed only between remove_free() and add_free(). */
static void
add_free (CumemArena *self, CumemPiece *piece)
{
  CumemBins *bins = get_bins (self, piece);
  guint bin = get_bin (piece->size);

  piece->state = CUMEM_PIECE_FREE;
  g_queue_push_head_link (&bins->bins[bin], &piece->link);
  bins->occupied[bin / 64] |= (guint64) 1 << bin % 64;
  if (piece->cached > 0)
    g_queue_push_head_link (&self->by_age, &piece->age_link);
  if (piece->fences.length > 0)
    g_queue_push_head_link (&self->busy, &piece->busy_link);
  else
    piece->round = 0;
  self->cached_change += (gint64) piece->cached;
}

static CumemPiece *
remove_free (CumemArena *self, CumemPiece *piece)
{
  CumemBins *bins = get_bins (self, piece);
  guint bin = get_bin (piece->size);

  piece->state = CUMEM_PIECE_TAKEN;
  g_queue_unlink (&bins->bins[bin], &piece->link);
  if (bins->bins[bin].length == 0)
    bins->occupied[bin / 64] &= ~((guint64) 1 << bin % 64);
  if (piece->cached > 0)
    g_queue_unlink (&self->by_age, &piece->age_link);
  if (piece->fences.length > 0)
    g_queue_unlink (&self->busy, &piece->busy_link);
  self->cached_change -= (gint64) piece->cached;
  return piece;
}

typedef gboolean (*MergeTest) (const CumemPiece *piece, const CumemPiece *neighbour);

/* Merging any others would make bytes wait for work that is not theirs. */
static gboolean
has_same_work (const CumemPiece *piece, const CumemPiece *neighbour)
{
  if (piece->fences.length == 0 || neighbour->fences.length == 0)
    return piece->fences.length == neighbour->fences.length;
  return piece->round == 0 && neighbour->round == 0 &&
         cumem_piece_get_timeline (piece) == cumem_piece_get_timeline (neighbour);
}

static gboolean
is_evicted (const CumemPiece *piece, const CumemPiece *neighbour)
{
  return neighbour->cached == 0;
}

/* Merges a taken piece with the free neighbours that pass the test, or with all for NULL. */
static CumemPiece *
merge_neighbours (CumemArena *self, CumemPiece *piece, MergeTest test)
{
  while (cumem_piece_is_free (piece->before) && (test == NULL || test (piece, piece->before)))
    {
      piece = remove_free (self, piece->before);
      cumem_piece_merge (piece, &self->dropped);
    }
  while (cumem_piece_is_free (piece->after) && (test == NULL || test (piece, piece->after)))
    {
      remove_free (self, piece->after);
      cumem_piece_merge (piece, &self->dropped);
    }
  return piece;
}

static CumemPiece *
merge_and_add (CumemArena *self, CumemPiece *piece, MergeTest test)
{
  guint64 start, end;

  piece = merge_neighbours (self, piece, test);
  start = piece->address;
  end = start + piece->size;

  /* Evicted bytes count again once they can be unmapped, or the cache would hold them unseen. */
  if (piece->cached + piece->fresh < piece->size && cumem_virtual_range_narrow (piece->segment->range, &start, &end))
    piece->cached = piece->size - piece->fresh;
  add_free (self, piece);
  return piece;
}

static gboolean
is_usable (const CumemPiece *piece, const CumemArenaRequest *request)
{
  return piece->fences.length == 0 || request->takes_busy ||
         (request->timeline != 0 && cumem_piece_get_timeline (piece) == request->timeline);
}

/* The first bin from this one on that has a piece, or CUMEM_ARENA_N_BINS. */
static guint
find_occupied (const CumemBins *bins, guint bin)
{
  for (; bin < CUMEM_ARENA_N_BINS; bin = (bin / 64 + 1) * 64)
    if (bins->occupied[bin / 64] >> bin % 64 != 0)
      return bin + __builtin_ctzll (bins->occupied[bin / 64] >> bin % 64);
  return CUMEM_ARENA_N_BINS;
}

static CumemPiece *
find_in_bins (const CumemBins *bins, const CumemArenaRequest *request)
{
  for (guint bin = get_bin (request->size); (bin = find_occupied (bins, bin)) < CUMEM_ARENA_N_BINS; bin++)
    {
      const GList *link = bins->bins[bin].head;

      for (guint i = 0; link != NULL && i < MAX_CANDIDATES; i++, link = link->next)
        if (((CumemPiece *) link->data)->size >= request->size && is_usable (link->data, request))
          return link->data;
    }
  return NULL;
}

/* The best fit that needs no wait, and no call into the driver to know that. */
static CumemPiece *
find_ready (const CumemArena *self, const CumemArenaRequest *request)
{
  CumemPiece *idle = find_in_bins (&self->idle_bins, request);
  CumemPiece *busy = self->busy.length > 0 && request->timeline != 0 ? find_in_bins (&self->busy_bins, request) : NULL;

  return busy != NULL && (idle == NULL || busy->size <= idle->size) ? busy : idle;
}

/* Makes the busy pieces whose work has ended idle, oldest first, until one is large enough. */
static CumemPiece *
find_finished (CumemArena *self, gsize size, guint max_failures)
{
  for (GList *link = self->busy.tail; link != NULL && max_failures > 0;)
    {
      CumemPiece *piece = link->data;

      link = link->prev;
      if (!cumem_piece_poll (piece))
        {
          max_failures--;
          continue;
        }

      remove_free (self, piece);
      while (piece->fences.length > 0)
        cumem_fence_set_take (&self->dropped, cumem_fence_set_get (&piece->fences, --piece->fences.length));
      cumem_fence_set_clear (&piece->fences);

      piece = merge_and_add (self, piece, has_same_work);
      if (piece->size >= size)
        return piece;
    }
  return NULL;
}

static gboolean
is_callers (const CumemPiece *piece, const CumemArenaRequest *request)
{
  return piece->round != 0 && piece->thread == request->thread;
}

/* Blocks that were dropped with no allocation between them are one round, so only a loop is ever too far ahead. */
static gboolean
is_too_far_ahead (const CumemArena *self, const CumemArenaRequest *request)
{
  guint64 round = 0, bytes = 0;
  guint n_rounds = 0;

  for (const GList *link = self->busy.head; link != NULL; link = link->next)
    {
      const CumemPiece *piece = link->data;

      if (!is_callers (piece, request))
        continue;

      n_rounds += piece->round != round;
      round = piece->round;
      bytes += piece->size;
      if (cumem_is_too_far_ahead (n_rounds, bytes))
        return TRUE;
    }
  return FALSE;
}

/* The oldest busy piece that is large enough, or failing that a run of free pieces. */
static CumemPiece *
find_busy (CumemArena *self, const CumemArenaRequest *request)
{
  gsize size = request->size;

  for (int merges = FALSE; merges <= TRUE; merges++)
    for (const GList *link = self->busy.tail; link != NULL; link = link->prev)
      {
        CumemPiece *piece = link->data;
        gsize run = piece->size;

        if (!request->takes_busy && !is_callers (piece, request))
          continue;

        for (const CumemPiece *next = piece->after; merges && run < size && cumem_piece_is_free (next);
             next = next->after)
          run += next->size;
        if (merges && cumem_piece_is_free (piece->before))
          run += piece->before->size;
        if (run >= size)
          return merges ? merge_and_add (self, remove_free (self, piece), NULL) : piece;
      }
  return NULL;
}

/* Hands out the start of a taken piece. */
static CumemPiece *
carve (CumemArena *self, CumemPiece *piece, const CumemArenaRequest *request)
{
  if (piece->size > request->size)
    merge_and_add (self, cumem_piece_split (piece, request->size), has_same_work);

  piece->thread = request->thread;
  piece->timeline = request->timeline;
  self->n_allocations++;
  return piece;
}

CumemPiece *
cumem_arena_take (CumemArena *self, CumemArenaRequest *request)
{
  CumemPiece *piece = find_ready (self, request);

  if (piece == NULL)
    piece = find_finished (self, request->size, MAX_FAILED_POLLS);
  if (piece == NULL && (request->takes_busy || is_too_far_ahead (self, request)))
    {
      piece = find_busy (self, request);
      request->takes_busy = TRUE;
    }
  if (piece == NULL)
    piece = find_finished (self, request->size, G_MAXUINT);

  return piece != NULL ? carve (self, remove_free (self, piece), request) : NULL;
}

static void
note_drop (CumemArena *self, CumemPiece *piece, CumemFenceSet *fences)
{
  cumem_piece_add_fences (piece, fences, &self->dropped);
  piece->round = piece->timeline != 0 && cumem_piece_get_timeline (piece) == piece->timeline ? 0 : self->n_allocations;
  piece->cached = piece->size;
  piece->fresh = 0;
}

void
cumem_arena_put (CumemArena *self, CumemPiece *piece, CumemFenceSet *fences)
{
  note_drop (self, piece, fences);
  merge_and_add (self, piece, has_same_work);
}

static CumemPiece *
evict_taken (CumemArena *self, CumemPiece *piece, gsize size)
{
  CumemPiece *unused = NULL;
  guint64 start, end;

  piece->cached -= MIN (size, piece->cached);
  if (piece->cached == 0)
    piece = merge_neighbours (self, piece, is_evicted);

  start = piece->address + piece->cached;
  end = piece->address + piece->size;
  if (cumem_virtual_range_narrow (piece->segment->range, &start, &end))
    {
      if (end < piece->address + piece->size)
        merge_and_add (self, cumem_piece_split (piece, end - piece->address), is_evicted);
      if (start == piece->address)
        return piece;
      unused = cumem_piece_split (piece, start - piece->address);
    }

  add_free (self, piece);
  if (piece->cached > 0)
    {
      g_queue_unlink (&self->by_age, &piece->age_link);
      g_queue_push_tail_link (&self->by_age, &piece->age_link);
    }
  return unused;
}

CumemPiece *
cumem_arena_evict (CumemArena *self, CumemPiece *piece, gsize size)
{
  return evict_taken (self, remove_free (self, piece), size);
}

CumemPiece *
cumem_arena_discard (CumemArena *self, CumemPiece *piece, CumemFenceSet *fences)
{
  note_drop (self, piece, fences);
  return evict_taken (self, piece, piece->size);
}

static gboolean
is_hole (const CumemPiece *piece)
{
  return piece != NULL && piece->state == CUMEM_PIECE_HOLE;
}

static void
add_hole (CumemArena *self, CumemPiece *piece)
{
  piece->state = CUMEM_PIECE_HOLE;
  piece->cached = piece->fresh = 0;
  piece->round = 0;
  g_queue_push_head_link (&self->holes, &piece->link);
}

CumemSegment *
cumem_arena_put_hole (CumemArena *self, CumemPiece *piece)
{
  CumemSegment *segment = piece->segment;

  if (is_hole (piece->before))
    {
      piece = piece->before;
      g_queue_unlink (&self->holes, &piece->link);
      cumem_piece_merge (piece, &self->dropped);
    }
  if (is_hole (piece->after))
    {
      g_queue_unlink (&self->holes, &piece->after->link);
      cumem_piece_merge (piece, &self->dropped);
    }

  if (piece->size == segment->range->reserved)
    {
      self->reserved -= piece->size;
      return segment;
    }
  add_hole (self, piece);
  return NULL;
}

static gsize
get_usable_size (const CumemPiece *piece, const CumemArenaRequest *request)
{
  return cumem_piece_is_free (piece) && is_usable (piece, request) ? piece->size : 0;
}

/* How much of the hole must be mapped to serve the request there, or 0 if that is not enough. */
static gsize
get_size_to_map (const CumemPiece *hole, const CumemArenaRequest *request)
{
  gsize missing = request->size - MIN (request->size - 1, get_usable_size (hole->before, request));

  if (missing <= hole->size)
    return cumem_virtual_range_round_up (hole->segment->range, missing);
  return missing <= hole->size + get_usable_size (hole->after, request) ? hole->size : 0;
}

/* The hole is large enough, and is not listed. */
static void
grow_in (CumemArena *self, CumemPiece *hole, const CumemArenaRequest *request, CumemGrowth *growth)
{
  gsize size = get_size_to_map (hole, request);

  hole->state = CUMEM_PIECE_TAKEN;
  if (hole->size > size)
    add_hole (self, cumem_piece_split (hole, size));

  *growth = (CumemGrowth){ .hole = hole };
  if (get_usable_size (hole->before, request) > 0)
    growth->before = remove_free (self, hole->before);
  if (hole->size + (growth->before != NULL ? growth->before->size : 0) < request->size)
    growth->after = remove_free (self, hole->after);
}

gboolean
cumem_arena_begin_growth (CumemArena *self, const CumemArenaRequest *request, CumemGrowth *growth)
{
  CumemPiece *hole = NULL;
  gsize least = G_MAXSIZE;
  guint n_candidates = 0;

  for (const GList *link = self->holes.head; link != NULL && n_candidates < MAX_CANDIDATES; link = link->next)
    {
      gsize size = get_size_to_map (link->data, request);

      n_candidates += size > 0;
      if (size > 0 && size < least)
        {
          hole = link->data;
          least = size;
        }
    }
  if (hole == NULL)
    return FALSE;

  g_queue_unlink (&self->holes, &hole->link);
  grow_in (self, hole, request, growth);
  return TRUE;
}

void
cumem_arena_add_segment (CumemArena *self, CumemSegment *segment, const CumemArenaRequest *request, CumemGrowth *growth)
{
  self->reserved += segment->range->reserved;
  grow_in (self, segment->starts[0], request, growth);
}

CumemPiece *
cumem_arena_end_growth (CumemArena *self, const CumemArenaRequest *request, const CumemGrowth *growth)
{
  CumemPiece *piece = growth->before != NULL ? growth->before : growth->hole;

  /* What is left over is a part of the last of the three. */
  if (growth->after != NULL)
    {
      growth->hole->cached = growth->hole->size;
      piece->cached = piece->size;
      piece->fresh = 0;
      cumem_piece_merge (growth->hole, &self->dropped);
    }
  else
    growth->hole->fresh = growth->hole->size;
  if (growth->before != NULL)
    cumem_piece_merge (piece, &self->dropped);
  return carve (self, piece, request);
}

CumemSegment *
cumem_arena_cancel_growth (CumemArena *self, const CumemGrowth *growth)
{
  if (growth->before != NULL)
    merge_and_add (self, growth->before, has_same_work);
  if (growth->after != NULL)
    merge_and_add (self, growth->after, has_same_work);
  return cumem_arena_put_hole (self, growth->hole);
}
