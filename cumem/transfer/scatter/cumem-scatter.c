#include "config.h"

#include "cumem/transfer/scatter/cumem-scatter.h"

#include "cumem/core/pool/cumem-scratch.h"
#include "cumem/driver/cumem-kernel-abi.h"
#include "cumem/host/cumem-parallel.h"
#include "cumem/transfer/copy/cumem-copy.h"
#include "cumem/transfer/staging/cumem-staging.h"

/* The most scratch that a copy without overlap takes on a GPU. A longer one goes a window at a time. */
#define WINDOW_SIZE ((gsize) 64 << 20)
/* Up to here one pinned block serves between the CPU and a GPU; beyond, staging overlaps the two. Uploads of 64-byte
 * rows to an H200, unstaged and staged, in microseconds: 112 and 114 for 256 KiB, 181 and 142 for 512, 266 and 167 for
 * 1,024. */
#define MAX_UNSTAGED_SIZE ((gsize) 256 << 10)

/* The CPU's work is counted in bytes, and a run costs as much as this many more. Microseconds on 16 Xeon cores that
 * were asleep: - 256 KiB in runs of 4 bytes, with a cost of 0, 32, 128 or 512 and 2 MiB to a thread: 78, 69, 70, 82; -
 * 4 MiB with 128, 256, 512 or 2,048 KiB to a thread: 115, 114, 142, 330; - 16 MiB in 1, 2, 4 or 8 pieces to a thread:
 * 379, 386, 365, 356. */
#define CPU_RUN_COST 32
#define CPU_COST_PER_THREAD ((gsize) 256 << 10)
#define CPU_PIECES_PER_THREAD 4
#define CPU_MAX_THREADS 16

/* A CumemSide, with the block that it is in. */
typedef struct
{
  CumemSpan span;
  gboolean packed;
} Place;

typedef struct
{
  const CumemScatter *scatter;
  Place destination, source;
  gsize offset, size;
  /* Between two GPUs each window needs scratch on the second too, and all share this. */
  CumemSpan *peer_scratch;
} Move;

static gboolean run_move (CumemOperation *op, const Move *move, GError **error);

static Move
move_slice (const Move *move, gsize offset, gsize size)
{
  Move slice = { move->scatter, move->destination, move->source, move->offset + offset, size, move->peer_scratch };

  if (slice.destination.packed)
    slice.destination.span = cumem_span_slice (&move->destination.span, offset, size);
  if (slice.source.packed)
    slice.source.span = cumem_span_slice (&move->source.span, offset, size);
  return slice;
}

static void
move_on_cpu (const Move *move)
{
  CumemPart part = {
    { move->destination.span.address, move->destination.packed },
    { move->source.span.address, move->source.packed },
    move->offset,
    move->size,
  };

  move->scatter->on_cpu (move->scatter->data, &part);
}

static void
move_piece (gpointer data, gsize offset, gsize size)
{
  Move piece = move_slice (data, offset, size);

  move_on_cpu (&piece);
}

static guint
get_max_threads (const Move *move)
{
  return cumem_spans_get_threads (&move->scatter->destination, &move->scatter->source);
}

static gboolean
move_in_parallel (CumemOperation *op, Move move, GError **error)
{
  CUMEM_TRACE_COPY ("scattered CPU copy", &move.destination.span, &move.source.span, move.size);
  double cost = (double) move.size * (1 + CPU_RUN_COST * (double) move.scatter->n_runs / (double) move.scatter->size);
  guint n_threads = (guint) MIN (cost / (double) CPU_COST_PER_THREAD, MIN (CPU_MAX_THREADS, get_max_threads (&move)));

  if (!cumem_operation_use_host (op, error))
    return FALSE;

  if (n_threads <= 1)
    move_on_cpu (&move);
  else
    cumem_parallel_split (n_threads, move.size,
                          (move.size / n_threads / CPU_PIECES_PER_THREAD / CUMEM_LINE_SIZE + 1) * CUMEM_LINE_SIZE,
                          move_piece, &move);
  return TRUE;
}

static gboolean
move_on_gpu (CumemOperation *op, CumemGpu *gpu, const Move *move, GError **error)
{
  CUMEM_TRACE_COPY ("scattered kernel copy", &move->destination.span, &move->source.span, move->size);
  CumemPart part = {
    { cumem_span_get_device_address (&move->destination.span, gpu), move->destination.packed },
    { cumem_span_get_device_address (&move->source.span, gpu), move->source.packed },
    move->offset,
    move->size,
    cumem_traffic_between (&move->destination.span, &move->source.span),
  };

  return move->scatter->on_gpu (move->scatter->data, op, gpu, &part, error);
}

/* NOLINTNEXTLINE(readability-non-const-parameter): a CumemChunkFunc. */
static gboolean
move_chunk (gpointer data, guint8 *chunk, gsize offset, gsize size, GError **error)
{
  Move piece = move_slice (data, offset, size);
  Place *on_gpu = piece.source.packed ? &piece.source : &piece.destination;

  on_gpu->span.address = (guintptr) chunk;
  move_on_cpu (&piece);
  return TRUE;
}

/* One side is packed in a GPU's memory, and the other is scattered on the host. */
static gboolean
move_by_staging (CumemOperation *op, Move move, GError **error)
{
  CUMEM_TRACE_COPY ("scattered staged copy", &move.destination.span, &move.source.span, move.size);
  CumemStage stage = { .chunk = move_chunk, .data = &move, .max_threads = get_max_threads (&move) };

  if (!cumem_operation_use_host (op, error))
    return FALSE;
  return move.source.packed ? cumem_staging_download (&move.source.span, &stage, error)
                            : cumem_staging_upload (&move.destination.span, &stage, error);
}

/* NOLINTBEGIN(misc-no-recursion): each level packs one more side, or brings it within a GPU's reach. */

/* Packs as much as the scratch holds, unpacks it, and so on. */
static gboolean
move_through (CumemOperation *op, const Move *move, const CumemSpan *scratch, GError **error)
{
  for (gsize done = 0; done < move->size; done += scratch->size)
    {
      Move pack = move_slice (move, done, MIN (scratch->size, move->size - done));
      Move unpack = pack;

      pack.destination = unpack.source = (Place){ cumem_span_slice (scratch, 0, pack.size), TRUE };
      if (!run_move (op, &pack, error) || !run_move (op, &unpack, error))
        return FALSE;
    }
  return TRUE;
}

static gboolean
move_through_new (CumemOperation *op, const Move *move, CumemGpu *gpu, CumemMemoryKind kind, GError **error)
{
  gboolean on_peer = move->source.packed && kind == CUMEM_MEMORY_KIND_DEVICE;
  CumemSpan own_scratch = { 0 };
  CumemSpan *scratch = on_peer ? move->peer_scratch : &own_scratch;

  if (scratch->block == NULL &&
      !cumem_operation_get_scratch (op, gpu, kind, MIN (move->size, WINDOW_SIZE), scratch, error))
    return FALSE;
  return move_through (op, move, scratch, error);
}

/* The sides share no byte. */
static gboolean
run_move (CumemOperation *op, const Move *move, GError **error)
{
  const CumemSpan *destination = &move->destination.span;
  const CumemSpan *source = &move->source.span;
  gboolean to_host = cumem_span_is_on_host (destination);
  gboolean from_host = cumem_span_is_on_host (source);

  if (move->destination.packed && move->source.packed)
    return cumem_copy (op, destination, source, error);

  CumemGpu *gpu = cumem_scatter_choose_gpu (op, destination, source);
  if (gpu != NULL)
    return move_on_gpu (op, gpu, move, error);
  if (to_host && from_host)
    return move_in_parallel (op, *move, error);

  gboolean scattered_on_gpu = !to_host && !move->destination.packed;
  gboolean gathered_on_gpu = !from_host && !move->source.packed;
  gpu = (gathered_on_gpu || to_host ? source : destination)->block->gpu;

  if (move->size <= MAX_UNSTAGED_SIZE && (to_host || from_host))
    return move_through_new (op, move, gpu, CUMEM_MEMORY_KIND_PINNED, error);
  if (scattered_on_gpu || gathered_on_gpu)
    return move_through_new (op, move, gpu, CUMEM_MEMORY_KIND_DEVICE, error);
  return move_by_staging (op, *move, error);
}

/* NOLINTEND(misc-no-recursion) */

gboolean
cumem_scatter_get_overlap_scratch (CumemOperation *op, const CumemSpan *span, gsize size, CumemSpan *scratch,
                                   GError **error)
{
  CumemGpu *gpu = span->block->gpu;

  if (cumem_scatter_choose_gpu (op, span, span) != NULL)
    {
      g_autoptr (GError) failure = NULL;

      if (cumem_operation_get_scratch (op, gpu, CUMEM_MEMORY_KIND_DEVICE, size, scratch, &failure))
        return TRUE;
      if (!g_error_matches (failure, CUMEM_ERROR, CUMEM_ERROR_OUT_OF_MEMORY))
        {
          g_propagate_error (error, g_steal_pointer (&failure));
          return FALSE;
        }
    }
  return cumem_operation_get_scratch (op, gpu, CUMEM_MEMORY_KIND_HOST, size, scratch, error);
}

CumemGpu *
cumem_scatter_choose_gpu (const CumemOperation *op, const CumemSpan *destination, const CumemSpan *source)
{
  /* Within the host's RAM the CPU is faster, but cannot be queued. */
  if (op->queue == NULL && cumem_span_is_on_host (destination) && cumem_span_is_on_host (source))
    return NULL;

  CumemGpu *gpu = destination->block->gpu;
  if (cumem_span_get_device_address (destination, gpu) == 0 || cumem_span_get_device_address (source, gpu) == 0)
    return NULL;
  return gpu;
}

gboolean
cumem_scatter_run (CumemOperation *op, const CumemScatter *scatter, GError **error)
{
  CumemSpan peer_scratch = { 0 };
  Move move = {
    scatter,
    { scatter->destination, scatter->destination_packed },
    { scatter->source, scatter->source_packed },
    0,
    scatter->size,
    &peer_scratch,
  };
  CumemSpan scratch;

  if (!scatter->overlaps || (scatter->destination_packed && scatter->source_packed))
    return run_move (op, &move, error);
  return cumem_scatter_get_overlap_scratch (op, &scatter->source, scatter->size, &scratch, error) &&
         move_through (op, &move, &scratch, error);
}
