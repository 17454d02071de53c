#include "config.h"

#include "cumem/core/order/cumem-foreign.h"
#include "cumem/core/pool/cumem-scratch.h"
#include "cumem/transfer/copy/cumem-copy-list.h"
#include "cumem/transfer/copy/cumem-snapshot.h"

/* A larger snapshot goes on the device only if it leaves as much free as it takes. Asking costs 27 us on an H200. */
#define MAX_UNCHECKED_SIZE ((gsize) 16 << 20)

/* An atomic reference-counted box, held by the call and by each piece. */
typedef struct
{
  CumemAsyncWork async; /* the call's own */
  GError *error;        /* atomic; of the first piece that failed, and set before that piece's fence is closed */
} Snapshot;

/* Copies that are queued together. */
typedef struct
{
  Snapshot *snapshot;
  CumemOperation op;
  GArray *copies;
  CumemQueue *queue;
  GSList *held;
  GError *error;
} Piece;

/* Sources whose snapshots share a block. */
typedef struct
{
  CumemGpu *gpu;
  gboolean by_caller; /* or in stream order */
  GPtrArray *spans;
} Group;

/* What lasts only for the call. */
typedef struct
{
  const CumemAsyncSources *sources;
  const CumemAsyncWork *async;
  Snapshot *snapshot; /* NULL while no piece needs it */
  GArray *groups;
  GPtrArray *blocks; /* of the snapshots */
  GArray *awaited;   /* the spans that need a snapshot and got none */
} Call;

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
init_copies (CumemOperation *op, GArray *copies, gboolean is_pointer)
{
  cumem_operation_init (op, NULL);
  for (guint i = 0; i < copies->len; i++)
    {
      cumem_operation_add (op, &g_array_index (copies, CumemCopy, i).to, CUMEM_ACCESS_WRITE);
      add_source (op, &g_array_index (copies, CumemCopy, i).from, is_pointer);
    }
}

static gboolean
run_copies (CumemOperation *op, gpointer data, GError **error)
{
  GArray *copies = data;

  return cumem_copy_list (op, &g_array_index (copies, CumemCopy, 0), copies->len, NULL, error);
}

static void
queue_piece (gpointer data)
{
  g_autofree Piece *piece = data;

  /* While the legacy stream is out of bounds because of a capture, the copy is waited for instead. */
  piece->op.queue = cumem_queue_check (piece->queue, NULL) ? piece->queue : NULL;
  if (piece->error == NULL)
    run_copies (&piece->op, piece->copies, &piece->error);
  if (piece->error != NULL && !g_atomic_pointer_compare_and_exchange (&piece->snapshot->error, NULL, piece->error))
    g_error_free (piece->error);

  cumem_operation_finish (&piece->op, TRUE, NULL);
  g_slist_free_full (piece->held, (GDestroyNotify) cumem_block_unref);
  g_array_unref (piece->copies);
  cumem_queue_unref (piece->queue);
  snapshot_unref (piece->snapshot);
}

static gboolean
begin_piece (Call *call, const CumemCopy *copies, guint n_copies, GError **error)
{
  g_autoptr (GArray) array = g_array_append_vals (g_array_new (FALSE, FALSE, sizeof *copies), copies, n_copies);
  Piece *piece = g_new0 (Piece, 1);

  init_copies (&piece->op, array, call->sources->is_pointer);
  if (!cumem_operation_begin (&piece->op, FALSE, error))
    {
      g_free (piece);
      return FALSE;
    }

  if (call->snapshot == NULL)
    {
      call->snapshot = g_atomic_rc_box_new0 (Snapshot);
      call->snapshot->async = *call->async;
    }
  piece->snapshot = g_atomic_rc_box_acquire (call->snapshot);
  piece->copies = g_steal_pointer (&array);
  piece->queue = cumem_queue_ref (cumem_queue_get_legacy (copies->to.block->gpu));
  piece->held = cumem_operation_hold_blocks (&piece->op);
  cumem_foreign_mark (piece->op.foreign, NULL, &piece->op.earlier, &piece->error);
  cumem_fence_set_when_closed (&piece->op.earlier, queue_piece, piece);
  return TRUE;
}

static gboolean
has_open (CumemBlock *block, guint64 address, gsize size)
{
  return cumem_history_get_state (&(CumemSpan){ block, address, size }).has_open;
}

/* Bytes that an unfinished load or write is still filling become the other library's when that call completes. So each
 * such run of bytes is a piece of its own, and is queued just before then. All the rest is queued now: as one piece, but
 * for those in the same block as such a run, since a long list claims the bytes between its spans too. */
static gboolean
queue_pieces (Call *call, GArray *copies, GError **error)
{
  guint n_together = 0;

  for (guint i = 0; i < copies->len; i++)
    {
      CumemCopy copy = g_array_index (copies, CumemCopy, i);
      CumemBlock *root = copy.from.block->root;

      if (!has_open (root, root->address, root->size))
        g_array_index (copies, CumemCopy, n_together++) = copy;
      else
        for (gsize offset = 0, size; offset < copy.from.size; offset += size)
          {
            CumemSpan rest = cumem_span_slice (&copy.from, offset, copy.from.size - offset);

            size = cumem_history_get_state (&rest).uniform_size;
            rest.size = size;
            if (!begin_piece (call, &(CumemCopy){ cumem_span_slice (&copy.to, offset, size), rest }, 1, error))
              return FALSE;
          }
    }
  return n_together == 0 || begin_piece (call, &g_array_index (copies, CumemCopy, 0), n_together, error);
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

/* Memory for the group's snapshots, or NULL. */
static CumemBlock *
allocate (const Call *call, const Group *group, gsize size)
{
  CumemQueue *queue = cumem_queue_get_legacy (group->gpu);
  CumemGpu *queue_on = call->async->queue_on;
  CumemBlock *block = NULL;

  if (group->by_caller)
    return queue_on != NULL ? cumem_scratch_alloc (queue_on, CUMEM_MEMORY_KIND_PINNED, size, NULL, NULL)
                            : cumem_scratch_alloc (group->gpu, CUMEM_MEMORY_KIND_HOST, size, NULL, NULL);
  if (device_has_room (group->gpu, size))
    block = cumem_scratch_alloc (group->gpu, CUMEM_MEMORY_KIND_DEVICE, size, queue, NULL);
  return block != NULL ? block : cumem_scratch_alloc (group->gpu, CUMEM_MEMORY_KIND_PINNED, size, queue, NULL);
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

/* Whether the operation, with the sources, would be queued during the call. */
static gboolean
can_queue_now (const Call *call, const CumemOperation *op)
{
  CumemOperation reads;
  const CumemOperation *both[] = { op, &reads };
  gboolean can = TRUE;

  if (call->async->queue_on == NULL)
    return FALSE;

  cumem_operation_init (&reads, NULL);
  for (guint i = 0; i < call->sources->n_spans; i++)
    add_source (&reads, call->sources->spans[i], FALSE);

  for (guint k = 0; k < G_N_ELEMENTS (both); k++)
    {
      guint n_uses;
      const CumemUse *uses = cumem_operation_get_uses (both[k], &n_uses);

      for (guint i = 0; can && i < n_uses; i++)
        can = !has_open (uses[i].block, uses[i].start, uses[i].end - uses[i].start);
    }
  cumem_operation_discard (&reads);
  return can;
}

static void
group_clear (gpointer data)
{
  g_ptr_array_unref (((Group *) data)->spans);
}

static void
add_to_group (Call *call, CumemSpan *span, gboolean by_caller)
{
  Group group = { call->sources->gpu != NULL ? call->sources->gpu : span->block->gpu, by_caller };

  if (call->groups == NULL)
    {
      call->groups = g_array_new (FALSE, FALSE, sizeof (Group));
      g_array_set_clear_func (call->groups, group_clear);
      call->blocks = g_ptr_array_new_with_free_func ((GDestroyNotify) cumem_block_unref);
      call->awaited = g_array_new (FALSE, FALSE, sizeof (CumemSpan));
    }

  /* The GPU cannot copy pageable memory in stream order. */
  if (!by_caller && cumem_span_get_kind (span) == CUMEM_MEMORY_KIND_HOST)
    {
      g_array_append_vals (call->awaited, span, 1);
      return;
    }

  for (guint i = 0; i < call->groups->len && group.spans == NULL; i++)
    if (g_array_index (call->groups, Group, i).gpu == group.gpu &&
        g_array_index (call->groups, Group, i).by_caller == by_caller)
      group.spans = g_array_index (call->groups, Group, i).spans;

  if (group.spans == NULL)
    {
      group.spans = g_ptr_array_new ();
      g_array_append_val (call->groups, group);
    }
  g_ptr_array_add (group.spans, span);
}

static void
make_groups (Call *call, const CumemOperation *op)
{
  const CumemBlock *block = NULL;
  CumemSpanState state = { 0 };
  int queued = -1; /* not known yet */

  for (guint i = 0; i < call->sources->n_spans; i++)
    {
      CumemSpan *span = call->sources->spans[i];

      if (span->block == NULL || span->size == 0)
        continue;
      /* Other libraries know whole blocks. */
      if (span->block != block)
        state = cumem_history_get_state (span);
      block = span->block;

      if (state.on_gpu && queued < 0)
        queued = can_queue_now (call, op);
      if (state.on_cpu && call->sources->cpu_may_write && is_idle (span))
        add_to_group (call, span, TRUE);
      else if (state.on_gpu && !queued)
        add_to_group (call, span, FALSE);
    }
}

static gboolean
take_snapshots (Call *call, const Group *group, GError **error)
{
  gsize size = cumem_spans_get_packed_size (group->spans);
  CumemBlock *block = allocate (call, group, size);
  g_autoptr (GArray) copies = NULL;
  CumemOperation op;

  if (block == NULL)
    {
      for (guint i = 0; i < group->spans->len; i++)
        g_array_append_vals (call->awaited, group->spans->pdata[i], 1);
      return TRUE;
    }

  g_ptr_array_add (call->blocks, block);
  copies = cumem_spans_pack (group->spans, &(CumemSpan){ block, block->address, size });
  if (!group->by_caller)
    return queue_pieces (call, copies, error);

  init_copies (&op, copies, call->sources->is_pointer);
  return cumem_operation_run (&op, run_copies, copies, error);
}

/* Discards the operation if the caller cannot wait for it. */
static gboolean
check_wait (CumemOperation *op, GError **error)
{
  guint n_uses;
  const CumemUse *uses = cumem_operation_get_uses (op, &n_uses);

  for (const CumemUse *use = uses; use < uses + n_uses; use++)
    if (!cumem_history_check_wait (&(CumemSpan){ use->block, use->start, use->end - use->start }, error))
      {
        cumem_operation_discard (op);
        return FALSE;
      }
  return TRUE;
}

static gboolean
start (Call *call, CumemOperation *op, GError **error)
{
  const CumemAsyncWork *async = call->async;

  for (guint i = 0; call->groups != NULL && i < call->groups->len; i++)
    if (!take_snapshots (call, &g_array_index (call->groups, Group, i), error))
      {
        cumem_operation_discard (op);
        return FALSE;
      }

  for (guint i = 0; i < call->sources->n_spans; i++)
    add_source (op, call->sources->spans[i], call->sources->is_pointer);
  if (call->awaited != NULL && call->awaited->len > 0 && !check_wait (op, error))
    return FALSE;
  if (call->snapshot == NULL)
    return cumem_operation_run_async (op, async, error);

  CumemAsyncWork wrapped = { async->queue_on, async->worker, async->cancellable, run_work, on_done, call->snapshot };
  if (!cumem_operation_run_async (op, &wrapped, error))
    return FALSE;
  call->snapshot = NULL;
  return TRUE;
}

gboolean
cumem_snapshot_run_async (CumemOperation *op, const CumemAsyncSources *sources, const CumemAsyncWork *async,
                          GError **error)
{
  Call call = { sources, async };
  gboolean ok;

  make_groups (&call, op);
  ok = start (&call, op, error);
  for (guint i = 0; ok && call.awaited != NULL && i < call.awaited->len; i++)
    cumem_history_wait (&g_array_index (call.awaited, CumemSpan, i));

  g_clear_pointer (&call.snapshot, snapshot_unref);
  g_clear_pointer (&call.groups, g_array_unref);
  g_clear_pointer (&call.blocks, g_ptr_array_unref);
  g_clear_pointer (&call.awaited, g_array_unref);
  return ok;
}
