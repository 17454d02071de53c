#include "config.h"

#include "cumem/base/cumem-interrupt-private.h"
#include "cumem/base/cumem-workers.h"
#include "cumem/host/cumem-crew.h"
#include "cumem/host/cumem-host-copy.h"
#include "cumem/host/cumem-host-limits.h"
#include "cumem/host/cumem-tuning.h"
#include "cumem/transfer/staging/cumem-staging-ring.h"
#include "cumem/transfer/staging/cumem-staging.h"

/* The distance between progress reports. A choice of behaviour, not of speed. */
#define REPORT_BYTES ((gsize) 4 << 20)

/* The caller looks this often for a slot that is long in coming. */
#define SLEEP_US 50

typedef struct
{
  CumemRing ring;
  const CumemStage *stage;
  gsize demoted_tail;           /* in bytes */
  GError *error;                /* atomic; the first one */
  gsize next_report, by_caller; /* in bytes; the calling thread's alone */
  gint64 interrupt_due;         /* likewise */
  CumemCrew crew __attribute__ ((aligned (64)));
  gsize next __attribute__ ((aligned (64))); /* atomic; the first piece that nobody has taken */
  gsize done;                                /* atomic; in bytes */
} Transfer;

static gboolean
has_failed (Transfer *transfer)
{
  return g_atomic_pointer_get (&transfer->error) != NULL;
}

/* Takes the next piece once its slot is free, and returns the slot. NULL without an error if the thread is not needed:
 * no piece is left, another thread has failed, or it is a helper and the ring stands still. */
static guint8 *
take_piece (Transfer *transfer, gboolean is_caller, gsize *piece, GError **error)
{
  gint64 start = 0, waited = 0;
  guint8 *slot = NULL;

  while (!has_failed (transfer) &&
         (*piece = __atomic_load_n (&transfer->next, __ATOMIC_RELAXED)) < transfer->ring.n_pieces)
    {
      slot = cumem_ring_get_slot (&transfer->ring, *piece);
      if (slot != NULL)
        {
          if (__atomic_compare_exchange_n (&transfer->next, piece, *piece + 1, FALSE, __ATOMIC_RELAXED,
                                           __ATOMIC_RELAXED))
            break;
          slot = NULL;
          continue;
        }

      if (waited > CUMEM_STAGING_SPIN_US)
        {
          if (!is_caller)
            break;
          g_usleep (SLEEP_US);
        }
      if (start == 0)
        start = g_get_monotonic_time ();
      if (!cumem_ring_advance (&transfer->ring, TRUE, error))
        break;
      cumem_spin_pause ();
      waited = g_get_monotonic_time () - start;
    }

  if (waited > 0)
    cumem_crew_note_wait (&transfer->crew, waited);
  return slot;
}

static gboolean
report (Transfer *transfer, gsize size, gboolean is_caller, GError **error)
{
  const CumemStage *stage = transfer->stage;
  gsize done;

  if (is_caller && !cumem_interrupt_check (&transfer->interrupt_due, error))
    return FALSE;
  if (stage->progress == NULL)
    return TRUE;

  done = __atomic_add_fetch (&transfer->done, size, __ATOMIC_RELAXED);
  if (!is_caller || done < transfer->next_report)
    return TRUE;
  transfer->next_report = done + REPORT_BYTES;
  return stage->progress (stage->data, done, error);
}

static gboolean
move_piece (Transfer *transfer, gsize piece, guint8 *slot, gboolean is_caller, GError **error)
{
  CumemRing *ring = &transfer->ring;
  const CumemStage *stage = transfer->stage;
  gsize offset = piece * ring->piece_size;
  gsize size = MIN (ring->piece_size, ring->span->size - offset);

  if (offset > 0 && offset % CUMEM_STAGING_REVIEW == 0)
    cumem_crew_review (&transfer->crew);
  cumem_crew_fill (&transfer->crew);

  if (!cumem_process_check (error) || !stage->chunk (stage->data, slot, offset, size, error))
    return FALSE;

  if (is_caller)
    transfer->by_caller += size;
  if (ring->span->size - offset <= transfer->demoted_tail)
    cumem_host_demote (slot, size);
  cumem_ring_pass (ring, piece);
  return cumem_ring_advance (ring, FALSE, error) && report (transfer, size, is_caller, error);
}

static void
move_pieces (Transfer *transfer, gboolean is_caller)
{
  GError *error = NULL;
  guint8 *slot;
  gsize piece;

  while ((slot = take_piece (transfer, is_caller, &piece, &error)) != NULL &&
         move_piece (transfer, piece, slot, is_caller, &error))
    if (!is_caller && cumem_crew_dismisses (&transfer->crew))
      return;

  if (error != NULL && !g_atomic_pointer_compare_and_exchange (&transfer->error, NULL, error))
    g_error_free (error);
  if (!is_caller)
    cumem_crew_leave (&transfer->crew);
}

static void
run_helper (gpointer data, guint thread_index)
{
  Transfer *transfer = data;
  CumemGpu *gpu = transfer->ring.span->block->gpu;
  g_auto (CumemScope) scope = { 0 };

  /* A helper that cannot start has taken no piece, so it is not missed. */
  cumem_host_move_to_node (gpu->device_info.numa_node);
  if (cumem_scope_enter (&scope, gpu, NULL))
    move_pieces (transfer, FALSE);
}

static void
run_crew (Transfer *transfer, guint n_threads, guint max_threads)
{
  gint64 start = g_get_monotonic_time ();
  double alone;

  cumem_crew_start (&transfer->crew, n_threads, max_threads, run_helper, transfer);
  move_pieces (transfer, TRUE);
  alone = (double) (g_get_monotonic_time () - start) * (double) transfer->ring.span->size /
          (double) MAX (transfer->by_caller, 1);
  cumem_crew_finish (&transfer->crew);

  if (transfer->stage->only_copies && transfer->error == NULL)
    cumem_crew_note_loss ((gint64) MAX ((double) (g_get_monotonic_time () - start) - alone, 0));
}

/* A power of two, so that a staging buffer holds a whole number of them. */
static gsize
choose_piece_size (gsize size, const CumemStage *stage, gboolean uploads)
{
  gsize piece_size = (gsize) 1 << (g_bit_storage (size / CUMEM_STAGING_PIECES) - 1);

  return uploads ? CLAMP (piece_size, CUMEM_STAGING_MIN_PIECE,
                          stage->max_piece > 0 ? stage->max_piece : CUMEM_STAGING_MAX_PIECE)
                 : CLAMP (piece_size, CUMEM_STAGING_MIN_DOWNLOAD_PIECE, CUMEM_STAGING_MAX_DOWNLOAD_PIECE);
}

static guint
get_max_threads (const CumemSpan *span, const CumemStage *stage)
{
  gboolean is_async = cumem_workers_is_current (CUMEM_WORKER_JOBS) || cumem_workers_is_current (CUMEM_WORKER_FILES);
  guint most = MIN (is_async ? CUMEM_STAGING_ASYNC_THREADS : CUMEM_STAGING_THREADS, cumem_span_get_threads (span));

  if (stage->max_threads > 0)
    most = MIN (most, stage->max_threads);
  return CLAMP (span->size / CUMEM_STAGING_BYTES_PER_THREAD, 1, most);
}

/* The threads to start with. A file's speed is unknown, and most want all. */
static guint
choose_threads (gsize size, const CumemStage *stage, gboolean uploads, guint most)
{
  gsize for_copy = MIN (CUMEM_STAGING_COPY_MIN_THREADS + size / CUMEM_STAGING_COPY_BYTES_PER_THREAD,
                        uploads ? CUMEM_STAGING_COPY_UPLOAD_THREADS : CUMEM_STAGING_COPY_DOWNLOAD_THREADS);

  return stage->only_copies ? MIN (for_copy, most) : most;
}

/* How much of the transfer's end is pushed out of the cores' own caches, where the GPU is slow to reach it. */
static gsize
choose_demoted_tail (gsize size, const CumemStage *stage, gboolean uploads, guint n_threads)
{
  if (stage->bypasses_caches || n_threads < CUMEM_STAGING_DEMOTE_THREADS || size < CUMEM_STAGING_DEMOTE_FROM)
    return 0;
  if (size < CUMEM_STAGING_LONG_FROM)
    return size;
  return uploads ? CUMEM_STAGING_TAIL : 0;
}

static gboolean
run (const CumemSpan *span, const CumemStage *stage, gboolean uploads, GError **error)
{
  guint max_threads = get_max_threads (span, stage);
  guint n_threads = choose_threads (span->size, stage, uploads, max_threads);
  guint n_buffers = uploads ? CUMEM_STAGING_UPLOAD_BUFFERS : CUMEM_STAGING_DOWNLOAD_BUFFERS;
  g_auto (CumemScope) scope = { 0 };
  Transfer transfer = { .stage = stage };

  if (span->size == 0)
    return TRUE;
  if (!cumem_scope_enter (&scope, span->block->gpu, error))
    return FALSE;
  transfer.demoted_tail = choose_demoted_tail (span->size, stage, uploads, n_threads);

  if (cumem_ring_open (&transfer.ring, span, uploads, choose_piece_size (span->size, stage, uploads),
                       max_threads > 1 ? n_buffers : 1, stage, &transfer.error))
    run_crew (&transfer, n_threads, max_threads);

  if (transfer.error == NULL)
    return cumem_ring_close (&transfer.ring, TRUE, error);

  cumem_ring_close (&transfer.ring, FALSE, NULL);
  g_propagate_error (error, transfer.error);
  return FALSE;
}

gboolean
cumem_staging_upload (const CumemSpan *destination, const CumemStage *stage, GError **error)
{
  return run (destination, stage, TRUE, error);
}

gboolean
cumem_staging_download (const CumemSpan *source, const CumemStage *stage, GError **error)
{
  return run (source, stage, FALSE, error);
}
