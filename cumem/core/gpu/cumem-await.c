#include "config.h"

#include "cumem/base/cumem-interrupt-private.h"
#include "cumem/base/cumem-process.h"
#include "cumem/core/gpu/cumem-await.h"
#include "cumem/core/gpu/cumem-context-fence.h"

/* A wait spins, as the driver's own does, until the 50 us by which a sleep overshoots are about 1% of it. Then it sleeps
 * for less than that part of its age at a time. Estimates, not tuned. */
#define SPIN_US 4000
#define SLEEP_DIVISOR 128
#define MAX_SLEEP_US 1000

/* A short wait for a stream saves the event. A long one needs it, since other threads may keep the stream busy. */
#define QUERY_STREAM_US 500

gboolean
cumem_await_fence (CumemFence *fence, const CumemQueue *queue, gint64 *due, GError **error)
{
  gint64 start;

  if (!cumem_interrupt_is_possible ())
    return TRUE;
  if (!cumem_fence_await_closed (fence, due, error))
    return FALSE;
  if (cumem_fence_get_state (fence) == CUMEM_FENCE_DONE || (queue != NULL && fence->gpu->driver == queue->gpu->driver))
    return TRUE;

  for (start = g_get_monotonic_time (); cumem_fence_query (fence) == CUDA_ERROR_NOT_READY;)
    {
      gint64 age = g_get_monotonic_time () - start;

      if (!cumem_interrupt_check (due, error))
        return FALSE;
      if (age < SPIN_US)
        g_thread_yield ();
      else
        g_usleep (MIN (age / SLEEP_DIVISOR, MAX_SLEEP_US));
    }
  return TRUE;
}

gboolean
cumem_await_fences (const CumemFenceSet *fences, const CumemQueue *queue, gint64 *due, GError **error)
{
  for (guint i = 0; i < fences->length; i++)
    if (!cumem_await_fence (cumem_fence_set_get (fences, i), queue, due, error))
      return FALSE;
  return TRUE;
}

gboolean
cumem_await_queue (CumemQueue *queue, gint64 *due, GError **error)
{
  g_auto (CumemScope) scope = { 0 };
  g_autoptr (CumemFence) fence = NULL;
  gint64 deadline;

  if (!cumem_interrupt_is_possible ())
    return TRUE;

  cumem_scope_enter_quietly (&scope, queue->gpu);
  for (deadline = g_get_monotonic_time () + QUERY_STREAM_US; g_get_monotonic_time () < deadline; g_thread_yield ())
    if (queue->gpu->driver->StreamQuery (queue->handle) != CUDA_ERROR_NOT_READY)
      return TRUE;
  cumem_scope_leave (&scope);

  fence = cumem_fence_new_recorded (queue, FALSE, NULL);
  return fence == NULL || cumem_await_fence (fence, NULL, due, error);
}

gboolean
cumem_await_context (CumemGpu *gpu, GError **error)
{
  g_autoptr (CumemFence) fence = NULL;
  gint64 due = 0;

  if (!cumem_interrupt_is_possible () || !cumem_process_check (NULL))
    return TRUE;

  fence = gpu->driver->CtxRecordEvent != NULL ? cumem_fence_new_for_context (gpu) : cumem_context_fence_new (gpu);
  return fence == NULL || cumem_await_fence (fence, NULL, &due, error);
}

gboolean
cumem_follow_fences (const CumemFenceSet *fences, CumemQueue *queue, GError **error)
{
  gint64 due = 0;

  return cumem_await_fences (fences, queue, &due, error) &&
         (queue != NULL ? cumem_fence_set_order (fences, queue, error) : cumem_fence_set_wait (fences, error));
}
