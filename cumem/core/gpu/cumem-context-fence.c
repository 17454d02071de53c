#include "config.h"

#include "cumem/base/cumem-workers.h"
#include "cumem/core/gpu/cumem-context-fence.h"

/* The driver refuses to synchronize until the capture that the first attempt invalidated has been ended. That takes its
 * thread one failed launch, unless it is waiting for this very fence. */
#define CAPTURE_TIMEOUT (2 * G_TIME_SPAN_SECOND)
#define RETRY_INTERVAL G_TIME_SPAN_MILLISECOND

static GMutex lock;
static GHashTable *pending; /* GPU -> the fence of a synchronization that has not begun */

static void
synchronize (gpointer data)
{
  gint64 deadline = g_get_monotonic_time () + CAPTURE_TIMEOUT;
  g_autoptr (CumemFence) fence = NULL;
  g_autoptr (GError) error = NULL;
  CumemGpu *gpu = data;

  g_mutex_lock (&lock);
  g_hash_table_steal_extended (pending, gpu, NULL, (gpointer *) &fence);
  g_mutex_unlock (&lock);

  for (guint attempt = 0; !cumem_gpu_synchronize (gpu, &error); attempt++)
    {
      if (attempt > 0 && (error->code != CUMEM_ERROR_NOT_SUPPORTED || g_get_monotonic_time () > deadline))
        break;
      g_clear_error (&error);
      g_usleep (RETRY_INTERVAL);
    }

  /* First, so that whoever waits for the fence can be the GPU's last holder. */
  cumem_gpu_unref (gpu);
  cumem_fence_signal (fence);
}

CumemFence *
cumem_context_fence_new (CumemGpu *gpu)
{
  CumemFence *fence = gpu->driver->CtxRecordEvent != NULL ? cumem_fence_new_for_context (gpu) : NULL;
  gboolean is_new;

  if (fence != NULL)
    return fence;

  g_mutex_lock (&lock);
  if (pending == NULL)
    pending = g_hash_table_new (NULL, NULL);
  fence = g_hash_table_lookup (pending, gpu);
  is_new = fence == NULL;
  if (is_new)
    {
      fence = cumem_fence_new (FALSE);
      g_hash_table_insert (pending, gpu, fence);
    }
  cumem_fence_ref (fence);
  g_mutex_unlock (&lock);

  if (is_new)
    cumem_workers_run (CUMEM_WORKER_SYNCHRONIZER, synchronize, cumem_gpu_ref (gpu));
  return fence;
}
