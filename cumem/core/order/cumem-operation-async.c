#include "config.h"

#include "cumem/base/cumem-workers.h"
#include "cumem/core/gpu/cumem-side-queues.h"
#include "cumem/core/order/cumem-foreign.h"
#include "cumem/core/order/cumem-operation.h"

typedef struct
{
  CumemOperation op;
  CumemAsyncWork async;
  CumemQueue *side; /* nullable */
  GSList *held;
  CumemFence *fence;
  GError *error;
} Job;

static void
job_end (gpointer data)
{
  Job *job = data;

  if (job->error == NULL)
    cumem_fence_wait (job->fence, &job->error);
  g_clear_pointer (&job->side, cumem_side_queue_give);
  cumem_fence_unref (job->fence);

  job->async.done (job->async.data, job->error);
  g_free (job);
}

/* Whether the work could be put on a stream now, without a wait on the host. */
static gboolean
can_queue (const Job *job)
{
  for (guint i = 0; job->async.queue_on != NULL && i < job->op.earlier.length; i++)
    {
      const CumemFence *fence = cumem_fence_set_get (&job->op.earlier, i);
      CumemFenceState state = cumem_fence_get_state (fence);

      if (state == CUMEM_FENCE_OPEN ||
          (state == CUMEM_FENCE_RECORDED && fence->gpu->driver != job->async.queue_on->driver))
        return FALSE;
    }
  return job->async.queue_on != NULL && job->error == NULL;
}

static gboolean
take_queue (Job *job)
{
  CumemOperation *op = &job->op;

  if (!can_queue (job))
    return FALSE;

  /* Work on shared bytes waits for the legacy stream and holds it up, so it may as well run there. */
  op->queue = op->foreign != NULL ? cumem_queue_get_legacy (job->async.queue_on) : NULL;
  if (op->queue == NULL || !cumem_queue_check (op->queue, NULL))
    op->queue = job->side = cumem_side_queue_take (job->async.queue_on, &op->earlier);
  return op->queue != NULL;
}

static void
job_run (Job *job)
{
  CumemOperation *op = &job->op;

  cumem_operation_finish (op, job->error == NULL && job->async.work (op, job->async.data, &job->error), &job->error);
  g_slist_free_full (job->held, (GDestroyNotify) cumem_block_unref);
  cumem_fence_watch (job->fence, job_end, job);
}

/* Without a queue, this thread waits for the work. */
static void
job_run_on_worker (gpointer job)
{
  take_queue (job);
  job_run (job);
}

/* The earlier work is over, so a job that has failed waits for nothing. */
static void
job_give_up (gpointer data, GError *error)
{
  Job *job = data;

  if (job->error == NULL)
    job->error = error;
  else
    g_error_free (error);
  job_run (job);
}

static void
job_ready (gpointer data)
{
  Job *job = data;

  cumem_workers_run_cancellable (job->async.worker, job->async.cancellable, job_run_on_worker, job_give_up, job);
}

GSList *
cumem_operation_hold_blocks (const CumemOperation *self)
{
  GSList *held = NULL;
  guint n_uses;
  const CumemUse *uses = cumem_operation_get_uses (self, &n_uses);

  for (guint i = 0; i < n_uses; i++)
    if (!uses[i].block->root->borrowed)
      held = g_slist_prepend (held, cumem_block_ref (uses[i].block));
  for (guint i = 0; self->hulls != NULL && i < cumem_hulls_get_inner_blocks (self->hulls)->len; i++)
    held = g_slist_prepend (held, cumem_block_ref (cumem_hulls_get_inner_blocks (self->hulls)->pdata[i]));
  return held;
}

gboolean
cumem_operation_run_async (CumemOperation *self, const CumemAsyncWork *async, GError **error)
{
  Job *job;

  if (!cumem_operation_begin (self, FALSE, error))
    return FALSE;

  job = g_new (Job, 1);
  *job = (Job){ *self, *async, .fence = cumem_fence_ref (self->fence) };
  cumem_foreign_mark (job->op.foreign, NULL, &job->op.earlier, &job->error);

  job->held = cumem_operation_hold_blocks (self);

  /* Shared bytes must stay in the other library's order even where no stream is to be had, so then the caller waits. */
  if (take_queue (job) || (job->op.foreign != NULL && can_queue (job)))
    job_run (job);
  else
    cumem_fence_set_watch (&job->op.earlier, job_ready, job);
  return TRUE;
}
