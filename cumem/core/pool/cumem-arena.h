/* An arena keeps the free pieces of some segments, and chooses among them. It maps nothing itself. All of it is
 * called between cumem_arena_lock() and cumem_arena_unlock(). */
#pragma once

#include "cumem/core/pool/cumem-piece.h"

/* Every size and address is a multiple of this, as the driver's are: a texture needs it. */
#define CUMEM_HEAP_ALIGNMENT 512

#define CUMEM_ARENA_N_BINS 512

/* Free pieces by size, newest first. */
typedef struct
{
  guint64 occupied[CUMEM_ARENA_N_BINS / 64];
  GQueue bins[CUMEM_ARENA_N_BINS];
} CumemBins;

/* All zeros is empty, but for `total_cached`. */
struct _CumemArena
{
  guint64 *total_cached; /* atomic; of all the arenas of a heap */
  gconstpointer user;    /* atomic; the thread that last allocated */

  GMutex lock; /* guards the rest, and the pieces */
  guint64 n_allocations;
  gsize reserved;
  gint64 cached_change; /* these two are dealt with on unlocking */
  CumemFenceSet dropped;
  GQueue holes;
  GQueue by_age; /* the pieces with cached bytes, newest first */
  GQueue busy;   /* newest first */
  CumemBins idle_bins, busy_bins;
};

typedef struct
{
  gsize size;
  guint64 timeline;     /* of the stream that will use the bytes, or 0 */
  gconstpointer thread; /* identifies the caller */
  gboolean takes_busy;  /* even other streams' work may be pending */
} CumemArenaRequest;

/* A hole that is to be mapped, and the free pieces beside it that make up the rest of a request. */
typedef struct
{
  CumemPiece *before, *hole, *after;
} CumemGrowth;

void cumem_arena_lock (CumemArena *self);
void cumem_arena_unlock (CumemArena *self);

/* A piece of exactly that size, or NULL where fresh memory is the better choice. Sets `takes_busy` if the calling
 * thread has run too far ahead of the GPU. */
CumemPiece *cumem_arena_take (CumemArena *self, CumemArenaRequest *request);

/* Takes the fences, which are the piece's pending work. */
void cumem_arena_put (CumemArena *self, CumemPiece *piece, CumemFenceSet *fences);

/* Stops counting up to that many bytes of a free piece as cached. Returns the whole mappings that this frees, as a
 * taken piece, or NULL. */
CumemPiece *cumem_arena_evict (CumemArena *self, CumemPiece *piece, gsize size);

/* Puts a piece back as cumem_arena_put() does, and evicts all of it. */
CumemPiece *cumem_arena_discard (CumemArena *self, CumemPiece *piece, CumemFenceSet *fences);

/* For a taken piece that has been unmapped. Returns its segment if that is now empty, and no longer the arena's. */
CumemSegment *cumem_arena_put_hole (CumemArena *self, CumemPiece *piece);

/* FALSE if no hole is large enough. Otherwise the caller maps the hole, and calls one of the next two. */
gboolean cumem_arena_begin_growth (CumemArena *self, const CumemArenaRequest *request, CumemGrowth *growth);
CumemPiece *cumem_arena_end_growth (CumemArena *self, const CumemArenaRequest *request, const CumemGrowth *growth);
CumemSegment *cumem_arena_cancel_growth (CumemArena *self, const CumemGrowth *growth);

/* Begins a growth in a new segment, even if another hole has appeared: only the unmapping of its last piece frees a
 * segment. */
void cumem_arena_add_segment (CumemArena *self, CumemSegment *segment, const CumemArenaRequest *request,
                              CumemGrowth *growth);
