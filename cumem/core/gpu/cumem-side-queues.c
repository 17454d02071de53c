#include "config.h"

#include "cumem/core/gpu/cumem-side-queues.h"

/* A bound on the streams that a context keeps for itself; not tuned. */
#define MAX_QUEUES 128

/* A stream blocks its caller at about 1,024 entries, and a user adds a handful. */
#define MAX_USERS 64

static gboolean
already_follows (CumemQueue *queue, CumemQueuePoint after)
{
  if (after.timeline == 0 || queue->side_users >= MAX_USERS)
    return FALSE;
  if (queue->timeline == after.timeline)
    return __atomic_load_n (&queue->position, __ATOMIC_RELAXED) == after.position;
  return queue->side_timeline == after.timeline && queue->side_position <= after.position;
}

/* Called with the GPU's lock. NULL asks for a new queue. */
static CumemQueue *
choose (GPtrArray *queues, CumemQueuePoint after)
{
  CumemQueue *best = NULL;

  for (guint i = 0; queues != NULL && i < queues->len; i++)
    {
      CumemQueue *queue = queues->pdata[i];

      if (already_follows (queue, after))
        return queue;
      if (best == NULL || queue->side_users < best->side_users)
        best = queue;
    }

  return best != NULL && (best->side_users == 0 || queues->len >= MAX_QUEUES) ? best : NULL;
}

CumemQueue *
cumem_side_queue_take (CumemGpu *gpu, CumemQueuePoint after, gboolean adds_work, GError **error)
{
  CumemQueue *queue;

  g_mutex_lock (&gpu->lock);
  queue = choose (gpu->side_queues, after);
  if (queue != NULL)
    cumem_queue_ref (queue);
  else
    {
      g_mutex_unlock (&gpu->lock);
      queue = cumem_queue_new (gpu, 0, error);
      if (queue == NULL)
        return NULL;

      g_mutex_lock (&gpu->lock);
      if (gpu->side_queues == NULL && !gpu->shut_down)
        gpu->side_queues = g_ptr_array_new_with_free_func ((GDestroyNotify) cumem_queue_unref);
      if (gpu->side_queues != NULL)
        g_ptr_array_add (gpu->side_queues, cumem_queue_ref (queue));
    }

  queue->side_users++;
  queue->side_timeline = adds_work ? 0 : after.timeline;
  queue->side_position = after.position;
  g_mutex_unlock (&gpu->lock);
  return queue;
}

void
cumem_side_queue_give (CumemQueue *queue)
{
  g_mutex_lock (&queue->gpu->lock);
  queue->side_users--;
  g_mutex_unlock (&queue->gpu->lock);
  cumem_queue_unref (queue);
}
