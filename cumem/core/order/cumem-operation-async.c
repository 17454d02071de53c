#include "config.h"

#include <glib/gi18n-lib.h>

#include "cumem/base/cumem-workers.h"
#include "cumem/core/gpu/cumem-side-queues.h"
#include "cumem/core/order/cumem-foreign.h"
#include "cumem/core/order/cumem-operation.h"

typedef struct
{
  CumemOperation op;
  CumemGpu *queue_on;
  CumemWorker worker;
  GCancellable *cancellable;
  CumemWorkFunc work;
  CumemDoneFunc done;
  gpointer data;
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
  if (job->op.queue != NULL)
    cumem_side_queue_give (job->op.queue);
  cumem_fence_unref (job->fence);

  job->done (job->data, job->error);
  g_free (job);
}

static CumemQueuePoint
find_recorded (const CumemFenceSet *fences)
{
  for (guint i = 0; i < fences->length; i++)
    {
      const CumemFence *fence = cumem_fence_set_get (fences, i);

      if (cumem_fence_get_state (fence) == CUMEM_FENCE_RECORDED)
        return (CumemQueuePoint){ fence->timeline, fence->position };
    }
  return (CumemQueuePoint){ 0 };
}

static void
job_run (gpointer data)
{
  Job *job = data;
  CumemOperation *op = &job->op;
  gboolean ok = job->error == NULL;

  if (ok && job->queue_on != NULL)
    {
      op->queue = cumem_side_queue_take (job->queue_on, find_recorded (&op->earlier), TRUE, &job->error);
      ok = op->queue != NULL;
    }

  cumem_operation_finish (op, ok && job->work (op, job->data, &job->error), &job->error);
  g_slist_free_full (job->held, (GDestroyNotify) cumem_block_unref);
  cumem_fence_watch (job->fence, job_end, job);
}

/* The earlier work is over, so a job that has failed waits for nothing. */
static void
job_give_up (gpointer data)
{
  Job *job = data;

  if (job->error == NULL)
    g_set_error_literal (&job->error, G_IO_ERROR, G_IO_ERROR_CANCELLED, _ ("The call was cancelled before it began"));
  job_run (job);
}

static void
job_ready (gpointer data)
{
  Job *job = data;

  cumem_workers_run_cancellable (job->worker, job->cancellable, job_run, job_give_up, job);
}

static gboolean
can_queue_now (const Job *job)
{
  for (guint i = 0; job->queue_on != NULL && i < job->op.earlier.length; i++)
    {
      const CumemFence *fence = cumem_fence_set_get (&job->op.earlier, i);
      CumemFenceState state = cumem_fence_get_state (fence);

      if (state == CUMEM_FENCE_OPEN || (state == CUMEM_FENCE_RECORDED && fence->gpu->driver != job->queue_on->driver))
        return FALSE;
    }
  return job->queue_on != NULL && job->error == NULL;
}

void
cumem_operation_run_async (CumemOperation *self, CumemGpu *queue_on, CumemWorker worker, GCancellable *cancellable,
                           CumemWorkFunc work, CumemDoneFunc done, gpointer data)
{
  GError *error = NULL;
  Job *job;

  if (!cumem_operation_begin (self, FALSE, &error))
    {
      done (data, error);
      return;
    }

  job = g_new (Job, 1);
  *job = (Job){ *self, queue_on, worker, cancellable, work, done, data, .fence = cumem_fence_ref (self->fence) };
  cumem_foreign_mark (job->op.foreign, NULL, &job->op.earlier, &job->error);

  /* Borrowed blocks are not held: whoever drops one waits for this work, and then releases its owner. */
  for (guint i = 0; i < self->n_uses; i++)
    if (!self->uses[i].block->root->borrowed)
      job->held = g_slist_prepend (job->held, cumem_block_ref (self->uses[i].block));

  if (can_queue_now (job))
    job_run (job);
  else
    cumem_fence_set_watch (&job->op.earlier, job_ready, job);
}
