/* A ring of pinned slots between the CPU's threads and the GPU.
 *
 * A transfer is cut into pieces, and piece i goes through slot i modulo the number of slots. Threads fill or empty
 * one small piece each, so that all of them work on the first bytes; the GPU moves many adjoining pieces at a time,
 * so that it is not slowed by the cost of each copy. Each thread queues the GPU's copies between its own pieces. */
#pragma once

#include "cumem/transfer/staging/cumem-staging-buffers.h"
#include "cumem/transfer/staging/cumem-staging.h"

/* Bounds on the structure's size, not tuned. */
#define CUMEM_RING_MAX_SLOTS 1024
#define CUMEM_RING_MAX_BATCHES 32

typedef struct
{
  CUevent event;
  gsize end; /* the piece after its last */
} CumemRingBatch;

typedef struct
{
  const CumemSpan *span;
  gboolean uploads;
  gsize piece_size, n_pieces;

  /*< private >*/
  CumemGpu *gpu;
  CumemBlock *buffers[CUMEM_MAX_STAGING_BUFFERS];
  guint n_buffers;
  const CumemStage *stage;
  gsize n_slots;
  CUstream stream;

  /* Each of these three is written often, and has its cache lines to itself. All are atomic. */
  gsize open __attribute__ ((aligned (64)));    /* the CPU may work on the pieces before this one */
  int advancing __attribute__ ((aligned (64))); /* a try-lock for the fields after `passed` */
  guint8 passed[CUMEM_RING_MAX_SLOTS] __attribute__ ((aligned (64))); /* the CPU has finished the slot's piece */

  gsize cpu_done, issued; /* counts of pieces, from the first */
  CumemRingBatch batches[CUMEM_RING_MAX_BATCHES];
  gsize n_batches, n_batches_done; /* of those that are waited for */
} CumemRing;

/* All of these are called inside a scope. A ring that has been opened must be closed, even after a failure. */
gboolean cumem_ring_open (CumemRing *self, const CumemSpan *span, gboolean uploads, gsize piece_size, guint max_buffers,
                          const CumemStage *stage, GError **error);

/* The piece's slot, or NULL while the GPU has not finished with it. */
guint8 *cumem_ring_get_slot (const CumemRing *self, gsize piece);

/* Tells the ring that the CPU has finished with the piece's slot. */
void cumem_ring_pass (CumemRing *self, gsize piece);

/* Queues the copies that are ready, and with `polls` also checks which have ended. Does nothing if another thread is
 * doing so. Never waits. */
gboolean cumem_ring_advance (CumemRing *self, gboolean polls, GError **error);

/* With `complete`, all pieces have been passed. Returns when the GPU's work has ended. */
gboolean cumem_ring_close (CumemRing *self, gboolean complete, GError **error);
