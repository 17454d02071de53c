#include "config.h"

#include "cumem/base/cumem-interrupt-private.h"
#include "cumem/base/cumem-process.h"
#include "cumem/core/gpu/cumem-await.h"
#include "cumem/core/gpu/cumem-spin-wait.h"
#include "cumem/core/order/cumem-foreign.h"
#include "cumem/core/order/cumem-managed-access.h"
#include "cumem/core/order/cumem-operation.h"

void
cumem_operation_init (CumemOperation *self, CumemQueue *queue)
{
  /* Field by field: the array of uses is large, and this is on the path of every call. */
  self->queue = queue;
  self->copy_scratch.block = NULL;
  self->n_uses = 0;
  self->hulls = NULL;
  self->opens = self->closes = NULL;
  self->fence = NULL;
  self->earlier = (CumemFenceSet){ 0 };
  self->foreign = self->scratch = NULL;
  self->gpu = NULL;
  self->stream = NULL;
  self->on_queue = self->queue_drained = self->interruptible = self->interrupted = FALSE;
  self->scope.driver = NULL;
}

static void
add (CumemOperation *self, const CumemSpan *span, CumemAccess access, gboolean ignores_maps)
{
  if (span->block == NULL || span->size == 0)
    return;

  CumemUse use = { span->block, span->address, span->address + span->size, (access & CUMEM_ACCESS_WRITE) != 0,
                   ignores_maps };
  if (G_LIKELY (self->n_uses < CUMEM_OPERATION_MAX_USES))
    {
      self->uses[self->n_uses++] = use;
      return;
    }

  if (self->hulls == NULL)
    self->hulls = cumem_hulls_new (self->uses, self->n_uses);
  cumem_hulls_add (self->hulls, &use);
}

const CumemUse *
cumem_operation_get_uses (const CumemOperation *self, guint *n_uses)
{
  *n_uses = self->n_uses;
  return G_LIKELY (self->hulls == NULL) ? self->uses : cumem_hulls_get (self->hulls, n_uses);
}

void
cumem_operation_discard (CumemOperation *self)
{
  g_clear_pointer (&self->hulls, cumem_hulls_free);
}

void
cumem_operation_add (CumemOperation *self, const CumemSpan *span, CumemAccess access)
{
  add (self, span, access, FALSE);
}

void
cumem_operation_add_pointer (CumemOperation *self, const CumemSpan *span, CumemAccess access)
{
  add (self, span, access, TRUE);
}

gboolean
cumem_operation_begin (CumemOperation *self, gboolean blocking_call, GError **error)
{
  CumemClaim claim = { NULL, 0, self->queue, NULL, self->opens, self->closes };

  if (self->queue != NULL ? cumem_queue_check (self->queue, error) : cumem_process_check (error))
    {
      claim.uses = cumem_operation_get_uses (self, &claim.n_uses);
      claim.fence = self->fence = cumem_fence_new (blocking_call);
      if (cumem_history_claim (&claim, &self->earlier, &self->foreign, error))
        return TRUE;
    }

  cumem_operation_discard (self);
  g_clear_pointer (&self->fence, cumem_fence_unref);
  return FALSE;
}

static const char *
describe_earlier (const CumemOperation *self)
{
  for (guint i = 0; i < self->earlier.length; i++)
    if (cumem_fence_get_state (cumem_fence_set_get (&self->earlier, i)) == CUMEM_FENCE_OPEN)
      return ", which a thread is doing";
  return self->foreign != NULL ? ", another library's included" : "";
}

/* Work on a private stream ends with its step. */
static gboolean
end_step (CumemOperation *self, gboolean likely_idle, GError **error)
{
  gboolean ok = TRUE;

  if (self->gpu == NULL)
    return TRUE;

  if (!self->on_queue)
    {
      CUMEM_TRACE ("wait for its own work on the GPU");

      ok = (likely_idle ? cumem_gpu_drain_stream : cumem_spin_wait_drain_stream) (self->gpu, self->stream, error);
      cumem_gpu_give_stream (self->gpu, self->stream);
    }
  cumem_scope_leave (&self->scope);
  self->gpu = NULL;
  self->on_queue = FALSE;
  return ok;
}

/* Before the first step, which is on the queue or else waits for it. Only this wait can be interrupted, since no step
 * may outlast its call. */
static gboolean
await_turn (CumemOperation *self, gboolean on_queue, GError **error)
{
  CUMEM_TRACE_IF (self->interruptible && (self->earlier.length > 0 || (!on_queue && self->queue != NULL)),
                  "wait for %s%s", self->earlier.length > 0 ? "earlier work on these bytes" : "the stream",
                  describe_earlier (self));
  gint64 due = 0;

  if (self->interruptible)
    self->interrupted = !cumem_await_fences (&self->earlier, on_queue ? self->queue : NULL, &due, NULL) ||
                        (!on_queue && self->queue != NULL && !cumem_await_queue (self->queue, &due, NULL));
  self->interruptible = FALSE;

  if (G_UNLIKELY (self->interrupted))
    cumem_interrupt_set_error (error);
  return !self->interrupted;
}

gboolean
cumem_operation_use_host (CumemOperation *self, GError **error)
{
  gboolean ok;

  if (!await_turn (self, FALSE, error))
    return FALSE;

  ok = end_step (self, FALSE, error);
  if (self->queue != NULL && !self->queue_drained)
    {
      CUMEM_TRACE ("wait for the stream");
      g_auto (CumemScope) scope = { 0 };

      cumem_scope_enter_quietly (&scope, self->queue->gpu);
      ok &= cumem_gpu_drain_stream (self->queue->gpu, self->queue->handle, ok ? error : NULL);
      self->queue_drained = TRUE;
    }

  if (self->earlier.length > 0)
    {
      CUMEM_TRACE ("wait for earlier work on these bytes%s", describe_earlier (self));

      ok &= cumem_fence_set_wait (&self->earlier, ok ? error : NULL);
      cumem_fence_set_clear (&self->earlier);
    }
  return ok;
}

gboolean
cumem_operation_use_host_after_wait (CumemOperation *self, GError **error)
{
  return end_step (self, TRUE, error) && cumem_operation_use_host (self, error);
}

static gboolean
order_queue (CumemOperation *self, GError **error)
{
  CUMEM_TRACE_IF (self->earlier.length > 0, "queue behind earlier work on these bytes%s", describe_earlier (self));

  if (!await_turn (self, TRUE, error) || !cumem_fence_set_order (&self->earlier, self->queue, error))
    return FALSE;

  cumem_fence_set_clear (&self->earlier);
  return TRUE;
}

CUstream
cumem_operation_use_gpu (CumemOperation *self, CumemGpu *gpu, GError **error)
{
  gboolean on_queue = self->queue != NULL && cumem_gpu_same (self->queue->gpu, gpu);

  if (self->gpu != NULL && cumem_gpu_same (self->gpu, gpu))
    return self->stream;

  if (!(on_queue ? end_step (self, FALSE, error) && order_queue (self, error)
                 : cumem_operation_use_host (self, error)) ||
      !cumem_scope_enter (&self->scope, gpu, error))
    return NULL;

  self->stream = on_queue ? self->queue->handle : cumem_gpu_take_stream (gpu, error);
  if (self->stream == NULL)
    {
      cumem_scope_leave (&self->scope);
      return NULL;
    }

  self->gpu = gpu;
  self->on_queue = on_queue;
  self->queue_drained &= !on_queue;
  return self->stream;
}

void
cumem_operation_take_block (CumemOperation *self, CumemBlock *block)
{
  self->scratch = g_slist_prepend (self->scratch, block);
}

/* Closes the fence, whatever fails, and only after all the work that the operation had to follow. */
static gboolean
close_fence (CumemOperation *self, GError **error)
{
  gboolean ok = TRUE;

  if (self->queue != NULL && !self->queue_drained && !cumem_managed_access_forbids_queuing (self->queue->gpu))
    {
      ok = order_queue (self, error);
      if (ok)
        {
          ok = cumem_fence_record (self->fence, self->queue, error);
          end_step (self, FALSE, NULL);
          return ok;
        }
    }

  ok &= cumem_operation_use_host (self, ok ? error : NULL);
  if (G_UNLIKELY (self->interrupted))
    {
      cumem_fence_signal_after (self->fence, &self->earlier);
      cumem_fence_set_clear (&self->earlier);
    }
  else
    cumem_fence_signal (self->fence);
  return ok;
}

gboolean
cumem_operation_finish (CumemOperation *self, gboolean ok, GError **error)
{
  ok &= close_fence (self, ok ? error : NULL);
  cumem_fence_leave_call (self->fence);

  if (self->foreign != NULL)
    {
      if (!self->interrupted)
        cumem_foreign_order (self->foreign, self->queue, self->fence);
      g_slist_free_full (g_steal_pointer (&self->foreign), (GDestroyNotify) cumem_queue_unref);
    }

  for (GSList *link = self->scratch; link != NULL; link = link->next)
    {
      if (!self->interrupted)
        cumem_history_append (link->data, self->fence);
      cumem_block_unref (link->data);
    }
  g_slist_free (g_steal_pointer (&self->scratch));
  cumem_operation_discard (self);
  g_clear_pointer (&self->fence, cumem_fence_unref);
  return ok;
}

gboolean
cumem_operation_run (CumemOperation *self, CumemWorkFunc work, gpointer data, GError **error)
{
  gboolean ok;

  if (!cumem_operation_begin (self, TRUE, error))
    return FALSE;

  self->interruptible = self->closes == NULL && cumem_interrupt_is_possible ();
  ok = cumem_foreign_mark (self->foreign, self->queue, &self->earlier, error) &&
       (work == NULL || work (self, data, error));
  return cumem_operation_finish (self, ok, error);
}
