#include "config.h"

#include "cumem/core/gpu/cumem-side-queues.h"

/* Streams share eight hardware queues. On an H200, work on other streams is stuck too once six of them wait. */
#define N_QUEUES 4
#define MAX_WAITING 2

/* A stream blocks its caller at 1,021 launches, and one call makes a few. */
#define MAX_USERS 128

/* What a call waits for: the one unfinished fence, or with a timeline of 0 several. */
typedef struct
{
  gboolean waits;
  CumemQueuePoint point;
} Wait;

static gpointer
queues_new (CumemGpu *gpu, GError **error)
{
  g_autoptr (GPtrArray) queues = g_ptr_array_new_with_free_func ((GDestroyNotify) cumem_queue_unref);

  while (queues->len < N_QUEUES)
    {
      CumemQueue *queue = cumem_queue_new (gpu, 0, error);

      if (queue == NULL)
        return NULL;
      g_ptr_array_add (queues, queue);
    }
  return g_steal_pointer (&queues);
}

static CumemGpuPart queues_part = { queues_new, (GDestroyNotify) g_ptr_array_unref };

void
cumem_side_queues_prepare (CumemGpu *gpu)
{
  cumem_gpu_get_part (gpu, &queues_part, NULL);
}

static Wait
find_wait (const CumemFenceSet *earlier)
{
  Wait wait = { FALSE };

  for (guint i = 0; i < earlier->length; i++)
    {
      CumemFence *fence = cumem_fence_set_get (earlier, i);

      if (cumem_fence_poll (fence))
        continue;
      if (wait.waits && wait.point.timeline != fence->timeline)
        return (Wait){ TRUE };
      wait = (Wait){ TRUE, { fence->timeline, MAX (wait.point.position, fence->position) } };
    }
  return wait;
}

/* Whether the point is the end of the queue's own work, or all that the queue waits for comes before it. */
static gboolean
is_next_in_line (const CumemQueue *queue, CumemQueuePoint point)
{
  if (point.timeline == queue->timeline)
    return __atomic_load_n (&queue->position, __ATOMIC_RELAXED) == point.position;
  return point.timeline != 0 && queue->side.waits && queue->side.timeline == point.timeline &&
         queue->side.position <= point.position;
}

/* Called with the GPU's lock. */
static CumemQueue *
choose (const GPtrArray *queues, Wait wait)
{
  CumemQueue *least_used = NULL;
  guint n_waiting = 0;

  for (guint i = 0; i < queues->len; i++)
    {
      CumemQueue *queue = queues->pdata[i];

      n_waiting += queue->side.waits;
      if (queue->side.users >= MAX_USERS)
        continue;
      if (wait.waits && is_next_in_line (queue, wait.point))
        return queue;
      if (!queue->side.waits && (least_used == NULL || queue->side.users < least_used->side.users))
        least_used = queue;
    }
  return wait.waits && n_waiting >= MAX_WAITING ? NULL : least_used;
}

CumemQueue *
cumem_side_queue_take (CumemGpu *gpu, const CumemFenceSet *earlier)
{
  const GPtrArray *queues = cumem_gpu_get_part (gpu, &queues_part, NULL);
  Wait wait = find_wait (earlier);
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&gpu->lock);
  CumemQueue *queue = queues != NULL ? choose (queues, wait) : NULL;

  if (queue == NULL)
    return NULL;

  queue->side.users++;
  if (wait.waits && wait.point.timeline != queue->timeline)
    {
      queue->side.waits = TRUE;
      queue->side.timeline = wait.point.timeline;
      queue->side.position = wait.point.position;
    }
  return cumem_queue_ref (queue);
}

void
cumem_side_queue_give (CumemQueue *queue)
{
  g_mutex_lock (&queue->gpu->lock);
  if (--queue->side.users == 0)
    queue->side.waits = FALSE;
  g_mutex_unlock (&queue->gpu->lock);
  cumem_queue_unref (queue);
}
