/* A piece is a run of reserved device addresses. Its arena's lock guards it. */
#pragma once

#include "cumem/core/backing/cumem-virtual-range.h"
#include "cumem/core/order/cumem-registry.h"

typedef struct _CumemArena CumemArena;
typedef struct _CumemPiece CumemPiece;

/* One reservation. Its pieces cover it without a gap. */
typedef struct
{
  CumemCarvedRange in_registry;
  CumemVirtualRange *range;
  CumemArena *arena;
  CumemPiece **starts; /* for each granule, the first piece that starts in it */
} CumemSegment;

typedef enum
{
  CUMEM_PIECE_HOLE,  /* addresses with no memory */
  CUMEM_PIECE_FREE,  /* busy if it has fences, and otherwise idle */
  CUMEM_PIECE_TAKEN, /* a block's, or being mapped or unmapped */
} CumemPieceState;

struct _CumemPiece
{
  guint64 address;
  gsize size;
  CumemPieceState state;
  CumemPiece *before, *after; /* by address, within the segment */
  CumemSegment *segment;
  CumemBlock *block; /* while the registry may find it */

  /* The bytes of a free piece that count as cached, and those that nobody has had yet. The rest were evicted, but share
   * a mapping with other pieces. */
  gsize cached, fresh;

  /* The thread that it was allocated for, and the stream's timeline or 0. */
  gconstpointer thread;
  guint64 timeline;
  /* The arena's count of allocations when it was dropped; 0 if its own stream can reuse it at once. */
  guint64 round;

  GList link, age_link, busy_link;
  CumemFenceSet fences; /* the work that its bytes inherit */
};

/* A hole that covers the whole segment. */
CumemPiece *cumem_piece_new (CumemSegment *segment);

/* Cuts the piece down to that size, and returns the rest. Both have its fences. */
CumemPiece *cumem_piece_split (CumemPiece *self, gsize size);

/* Extends the piece over the one after it, which is freed. */
void cumem_piece_merge (CumemPiece *self, CumemFenceSet *dropped);

/* Empties the set into the piece. The fences that are not needed go to `dropped`. */
void cumem_piece_add_fences (CumemPiece *self, CumemFenceSet *fences, CumemFenceSet *dropped);

/* Asks the driver whether the piece's work has ended. */
gboolean cumem_piece_poll (const CumemPiece *self);

/* The timeline that all its work is on, or 0. */
guint64 cumem_piece_get_timeline (const CumemPiece *self);

static inline gboolean
cumem_piece_is_free (const CumemPiece *self)
{
  return self != NULL && self->state == CUMEM_PIECE_FREE;
}

/* The piece that holds an address of the segment. */
CumemPiece *cumem_segment_find (const CumemSegment *self, guint64 address);
