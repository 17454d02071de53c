#include "config.h"

#include "cumem/base/cumem-workers.h"
#include "cumem/host/cumem-host-copy.h"
#include "cumem/host/cumem-host-limits.h"
#include "cumem/host/cumem-parallel.h"
#include "cumem/host/cumem-tuning.h"
#include "cumem/transfer/staging/cumem-staging-ring.h"
#include "cumem/transfer/staging/cumem-staging.h"

/* The distance between progress reports. A choice of behaviour, not of speed. */
#define REPORT_BYTES ((gsize) 4 << 20)

/* A slot that stays taken for longer than the bus needs for a ring is held up by a slow file or a busy machine.
 * An upload of 256 MiB takes 5.45 to 5.50 ms with any spin from 50 us to 5 ms. */
#define SPIN_US 1000
#define SLEEP_US 50

typedef struct
{
  CumemRing ring;
  const CumemStage *stage;
  gsize demoted_tail; /* in bytes */
  GError *error;      /* atomic; the first one */
  gsize next_report;
  gsize next __attribute__ ((aligned (64))); /* atomic; the first piece that nobody has taken */
  gsize done;                                /* atomic; in bytes */
} Transfer;

static gboolean
has_failed (Transfer *transfer)
{
  return g_atomic_pointer_get (&transfer->error) != NULL;
}

/* NULL without an error when another thread has failed. */
static guint8 *
await_slot (Transfer *transfer, gsize piece, GError **error)
{
  gint64 deadline = 0;
  guint8 *slot;

  while ((slot = cumem_ring_get_slot (&transfer->ring, piece)) == NULL)
    {
      if (has_failed (transfer) || !cumem_ring_advance (&transfer->ring, TRUE, error))
        return NULL;

      if (deadline == 0)
        deadline = g_get_monotonic_time () + SPIN_US;
      else if (g_get_monotonic_time () > deadline)
        g_usleep (SLEEP_US);
      else
        cumem_spin_pause ();
    }
  return slot;
}

static gboolean
report (Transfer *transfer, gsize size, gboolean is_caller, GError **error)
{
  const CumemStage *stage = transfer->stage;
  gsize done;

  if (stage->progress == NULL)
    return TRUE;

  done = __atomic_add_fetch (&transfer->done, size, __ATOMIC_RELAXED);
  if (!is_caller || done < transfer->next_report)
    return TRUE;
  transfer->next_report = done + REPORT_BYTES;
  return stage->progress (stage->data, done, error);
}

static gboolean
move_piece (Transfer *transfer, gsize piece, gboolean is_caller, GError **error)
{
  CumemRing *ring = &transfer->ring;
  const CumemStage *stage = transfer->stage;
  gsize offset = piece * ring->piece_size;
  gsize size = MIN (ring->piece_size, ring->span->size - offset);
  guint8 *slot = await_slot (transfer, piece, error);

  if (slot == NULL || !cumem_process_check (error) || !stage->chunk (stage->data, slot, offset, size, error))
    return FALSE;

  if (ring->span->size - offset <= transfer->demoted_tail)
    cumem_host_demote (slot, size);
  cumem_ring_pass (ring, piece);
  return cumem_ring_advance (ring, FALSE, error) && report (transfer, size, is_caller, error);
}

static void
run_thread (gpointer data, guint thread_index)
{
  Transfer *transfer = data;
  CumemGpu *gpu = transfer->ring.span->block->gpu;
  g_auto (CumemScope) scope = { 0 };
  GError *error = NULL;

  /* A helper that cannot start has taken no piece, so it is not missed. */
  if (thread_index > 0)
    {
      cumem_host_move_to_node (gpu->device_info.numa_node);
      if (!cumem_scope_enter (&scope, gpu, NULL))
        return;
    }

  for (gsize piece; !has_failed (transfer) &&
                    (piece = __atomic_fetch_add (&transfer->next, 1, __ATOMIC_RELAXED)) < transfer->ring.n_pieces;)
    if (!move_piece (transfer, piece, thread_index == 0, &error))
      break;

  if (error != NULL && !g_atomic_pointer_compare_and_exchange (&transfer->error, NULL, error))
    g_error_free (error);
}

/* A power of two, so that a staging buffer holds a whole number of them. */
static gsize
choose_piece_size (gsize size, gboolean uploads)
{
  gsize piece_size = (gsize) 1 << (g_bit_storage (size / CUMEM_STAGING_PIECES) - 1);

  return CLAMP (piece_size, CUMEM_STAGING_MIN_PIECE,
                uploads ? CUMEM_STAGING_MAX_PIECE : CUMEM_STAGING_MAX_DOWNLOAD_PIECE);
}

static guint
choose_threads (gsize size, const CumemStage *stage)
{
  gboolean is_async = cumem_workers_is_current (CUMEM_WORKER_JOBS) || cumem_workers_is_current (CUMEM_WORKER_FILES);
  guint most = MIN (is_async ? CUMEM_STAGING_ASYNC_THREADS : CUMEM_STAGING_THREADS, cumem_host_get_threads ());

  if (stage->max_threads > 0)
    most = MIN (most, stage->max_threads);
  return CLAMP (size / CUMEM_STAGING_BYTES_PER_THREAD, 1, most);
}

/* How much of the transfer's end is pushed out of the cores' own caches, where the GPU is slow to reach it. */
static gsize
choose_demoted_tail (gsize size, const CumemStage *stage, gboolean uploads, guint n_threads)
{
  if (stage->bypasses_caches || n_threads < CUMEM_STAGING_DEMOTE_THREADS || size < CUMEM_STAGING_DEMOTE_FROM)
    return 0;
  if (size < CUMEM_STAGING_AGES_FROM)
    return size;
  return uploads ? CUMEM_STAGING_TAIL : 0;
}

static gboolean
run (const CumemSpan *span, const CumemStage *stage, gboolean uploads, GError **error)
{
  guint n_threads = choose_threads (span->size, stage);
  guint n_buffers = uploads ? CUMEM_STAGING_UPLOAD_BUFFERS : CUMEM_STAGING_DOWNLOAD_BUFFERS;
  g_auto (CumemScope) scope = { 0 };
  Transfer transfer = { .stage = stage };

  if (span->size == 0)
    return TRUE;
  if (!cumem_scope_enter (&scope, span->block->gpu, error))
    return FALSE;
  transfer.demoted_tail = choose_demoted_tail (span->size, stage, uploads, n_threads);

  if (cumem_ring_open (&transfer.ring, span, uploads, choose_piece_size (span->size, uploads),
                       n_threads > 1 ? n_buffers : 1, stage->progress != NULL, stage->cancellable, &transfer.error))
    cumem_parallel_run (n_threads, run_thread, &transfer);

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
