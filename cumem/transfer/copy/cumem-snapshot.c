#include "config.h"

#include "cumem/core/order/cumem-foreign.h"
#include "cumem/core/pool/cumem-scratch.h"
#include "cumem/transfer/copy/cumem-copy.h"
#include "cumem/transfer/copy/cumem-snapshot.h"

/* A larger snapshot goes on the device only if it leaves as much free as it takes. Asking costs 27 us on an H200. */
#define MAX_UNCHECKED_SIZE ((gsize) 16 << 20)

/* An atomic reference-counted box, held by the call and by each piece. */
typedef struct
{
  CumemAsyncWork async; /* the call's own */
  GError *error;        /* atomic; of the first piece that failed, and set before that piece's fence is closed */
} Snapshot;

/* One copy of a part of the source. */
typedef struct
{
  Snapshot *snapshot;
  CumemOperation op;
  CumemSpan to, from;
  CumemQueue *queue;
  GSList *held;
  GError *error;
} Piece;

static void
snapshot_clear (gpointer data)
{
  g_clear_error (&((Snapshot *) data)->error);
}

static void
snapshot_unref (Snapshot *self)
{
  g_atomic_rc_box_release_full (self, snapshot_clear);
}

static gboolean
run_work (CumemOperation *op, gpointer data, GError **error)
{
  Snapshot *self = data;

  /* The work is called only once every piece's fence is closed, so any error is in by now. */
  if (g_atomic_pointer_get (&self->error) == NULL)
    return self->async.work (op, self->async.data, error);
  g_propagate_error (error, g_error_copy (self->error));
  return FALSE;
}

static void
on_done (gpointer data, GError *error)
{
  Snapshot *self = data;

  self->async.done (self->async.data, error);
  snapshot_unref (self);
}

static void
add_source (CumemOperation *op, const CumemSpan *span, gboolean is_pointer)
{
  (is_pointer ? cumem_operation_add_pointer : cumem_operation_add) (op, span, CUMEM_ACCESS_READ);
}

static void
queue_piece (gpointer data)
{
  g_autofree Piece *piece = data;

  /* While the legacy stream is out of bounds because of a capture, the copy is waited for instead. */
  piece->op.queue = cumem_queue_check (piece->queue, NULL) ? piece->queue : NULL;
  if (piece->error == NULL)
    cumem_copy (&piece->op, &piece->to, &piece->from, &piece->error);
  if (piece->error != NULL && !g_atomic_pointer_compare_and_exchange (&piece->snapshot->error, NULL, piece->error))
    g_error_free (piece->error);

  cumem_operation_finish (&piece->op, TRUE, NULL);
  g_slist_free_full (piece->held, (GDestroyNotify) cumem_block_unref);
  cumem_queue_unref (piece->queue);
  snapshot_unref (piece->snapshot);
}

/* Bytes that an unfinished load or write is still filling become the other library's when that call completes. So each
 * such run of bytes is a piece of its own, and is queued just before then. All the rest is queued now. */
static gboolean
queue_pieces (Snapshot *self, const CumemAsyncSource *source, CumemBlock *copy, GError **error)
{
  const CumemSpan *span = source->span;

  for (gsize offset = 0, size; offset < span->size; offset += size)
    {
      CumemSpan rest = cumem_span_slice (span, offset, span->size - offset);
      Piece *piece = g_new0 (Piece, 1);

      size = cumem_history_get_state (&rest).uniform_size;
      piece->to = (CumemSpan){ copy, copy->address + offset, size };
      piece->from = cumem_span_slice (span, offset, size);

      cumem_operation_init (&piece->op, NULL);
      cumem_operation_add (&piece->op, &piece->to, CUMEM_ACCESS_WRITE);
      add_source (&piece->op, &piece->from, source->is_pointer);
      if (!cumem_operation_begin (&piece->op, FALSE, error))
        {
          g_free (piece);
          return FALSE;
        }

      piece->snapshot = g_atomic_rc_box_acquire (self);
      piece->queue = cumem_queue_ref (cumem_queue_get_legacy (source->gpu));
      piece->held = cumem_operation_hold_blocks (&piece->op);
      cumem_foreign_mark (piece->op.foreign, NULL, &piece->op.earlier, &piece->error);
      cumem_fence_set_when_closed (&piece->op.earlier, queue_piece, piece);
    }
  return TRUE;
}

static gboolean
device_has_room (CumemGpu *gpu, gsize size)
{
  g_auto (CumemScope) scope = { 0 };
  size_t free_bytes = 0, total_bytes = 0;

  return size <= MAX_UNCHECKED_SIZE ||
         (cumem_scope_enter (&scope, gpu, NULL) &&
          gpu->driver->MemGetInfo (&free_bytes, &total_bytes) == CUDA_SUCCESS && size <= free_bytes / 2);
}

/* Memory that the GPU can copy the source into, or NULL. */
static CumemBlock *
allocate_for_gpu (const CumemAsyncSource *source)
{
  CumemQueue *queue = cumem_queue_get_legacy (source->gpu);
  gsize size = source->span->size;
  CumemBlock *block = NULL;

  if (cumem_span_get_kind (source->span) == CUMEM_MEMORY_KIND_HOST)
    return NULL;
  if (device_has_room (source->gpu, size))
    block = cumem_scratch_alloc (source->gpu, CUMEM_MEMORY_KIND_DEVICE, size, queue, NULL);
  return block != NULL ? block : cumem_scratch_alloc (source->gpu, CUMEM_MEMORY_KIND_PINNED, size, queue, NULL);
}

static gboolean
is_queue_idle (CumemQueue *queue)
{
  g_auto (CumemScope) scope = { 0 };

  return cumem_queue_check (queue, NULL) && cumem_scope_enter (&scope, queue->gpu, NULL) &&
         queue->gpu->driver->StreamQuery (queue->handle) == CUDA_SUCCESS;
}

/* Code on the CPU may write the bytes only while no work is pending on them. */
static gboolean
is_idle (const CumemSpan *span)
{
  g_auto (CumemFenceSet) fences = { 0 };
  GSList *foreign = NULL;
  gboolean idle = TRUE;

  cumem_history_collect (span, &fences, &foreign);
  for (guint i = 0; idle && i < fences.length; i++)
    idle = cumem_fence_poll (cumem_fence_set_get (&fences, i));
  for (GSList *link = foreign; idle && link != NULL; link = link->next)
    idle = is_queue_idle (link->data);

  g_slist_free_full (foreign, (GDestroyNotify) cumem_queue_unref);
  return idle;
}

static gboolean
copy_spans (CumemOperation *op, gpointer data, GError **error)
{
  const CumemSpan *spans = data;

  return cumem_copy (op, &spans[0], &spans[1], error);
}

static gboolean
copy_now (const CumemAsyncSource *source, CumemBlock *copy, GError **error)
{
  CumemSpan spans[] = { { copy, copy->address, source->span->size }, *source->span };
  CumemOperation op;

  cumem_operation_init (&op, NULL);
  cumem_operation_add (&op, &spans[0], CUMEM_ACCESS_WRITE);
  add_source (&op, source->span, source->is_pointer);
  return cumem_operation_run (&op, copy_spans, spans, error);
}

/* Whether the operation, with its source, would be queued during the call. */
static gboolean
can_queue_now (const CumemOperation *op, const CumemAsyncWork *async, CumemSpanState source)
{
  gboolean can = async->queue_on != NULL && !source.has_open;

  for (const CumemUse *use = op->uses; can && use < op->uses + op->n_uses; use++)
    can = !cumem_history_get_state (&(CumemSpan){ use->block, use->start, use->end - use->start }).has_open;
  return can;
}

static gboolean
run_on_copy (CumemOperation *op, const CumemAsyncSource *source, CumemBlock *copy, gboolean by_caller,
             const CumemAsyncWork *async, GError **error)
{
  Snapshot *self = g_atomic_rc_box_new0 (Snapshot);
  CumemAsyncWork wrapped = { async->queue_on, async->worker, async->cancellable, run_work, on_done, self };

  self->async = *async;
  if (by_caller ? copy_now (source, copy, error) : queue_pieces (self, source, copy, error))
    {
      *source->span = (CumemSpan){ copy, copy->address, source->span->size };
      cumem_operation_add (op, source->span, CUMEM_ACCESS_READ);
      if (cumem_operation_run_async (op, &wrapped, error))
        return TRUE;
    }

  snapshot_unref (self);
  return FALSE;
}

gboolean
cumem_snapshot_run_async (CumemOperation *op, const CumemAsyncSource *source, const CumemAsyncWork *async,
                          GError **error)
{
  CumemSpan span = *source->span;
  CumemSpanState state = { 0 };
  g_autoptr (CumemBlock) copy = NULL;
  gboolean by_caller, in_stream_order;

  if (span.block != NULL && span.size > 0)
    state = cumem_history_get_state (&span);
  by_caller = state.on_cpu && source->cpu_may_write && is_idle (&span);
  in_stream_order = state.on_gpu && !can_queue_now (op, async, state);

  if (by_caller)
    copy = cumem_scratch_alloc (source->gpu, CUMEM_MEMORY_KIND_HOST, span.size, NULL, NULL);
  else if (in_stream_order)
    copy = allocate_for_gpu (source);
  if (copy != NULL)
    return run_on_copy (op, source, copy, by_caller, async, error);

  add_source (op, &span, source->is_pointer);
  for (const CumemUse *use = op->uses; (by_caller || in_stream_order) && use < op->uses + op->n_uses; use++)
    if (!cumem_history_check_wait (&(CumemSpan){ use->block, use->start, use->end - use->start }, error))
      return FALSE;
  if (!cumem_operation_run_async (op, async, error))
    return FALSE;
  if (by_caller || in_stream_order)
    cumem_history_wait (&span);
  return TRUE;
}
