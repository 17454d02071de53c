#include "config.h"

#include <glib/gi18n-lib.h>

#include "cumem/base/cumem-refcount.h"
#include "cumem/base/cumem-workers.h"
#include "cumem/core/gpu/cumem-queue.h"

static GMutex own_lock;
static GHashTable *own_queues; /* by handle; it does not hold them */

static CumemQueue *
queue_new (CumemGpu *gpu, CUstream handle)
{
  static guint64 last_timeline;
  CumemQueue *self = g_new0 (CumemQueue, 1);

  self->gpu = cumem_gpu_ref (gpu);
  self->handle = handle;
  if (handle != CU_STREAM_PER_THREAD)
    self->timeline = __atomic_add_fetch (&last_timeline, 1, __ATOMIC_RELAXED);
  self->refs = 1;
  g_mutex_init (&self->lock);
  return self;
}

CumemQueue *
cumem_queue_new (CumemGpu *gpu, int priority, GError **error)
{
  g_auto (CumemScope) scope = { 0 };
  CUstream handle = NULL;
  CumemQueue *self;

  if (!cumem_scope_enter (&scope, gpu, error) ||
      !cumem_gpu_check (gpu, gpu->driver->StreamCreateWithPriority (&handle, CU_STREAM_NON_BLOCKING, priority),
                        N_ ("Cannot make a stream"), error))
    return NULL;

  self = queue_new (gpu, handle);
  self->owned = TRUE;

  g_mutex_lock (&own_lock);
  if (own_queues == NULL)
    own_queues = g_hash_table_new (NULL, NULL);
  g_hash_table_insert (own_queues, handle, self);
  g_mutex_unlock (&own_lock);
  return self;
}

CumemQueue *
cumem_queue_find_own (const CumemDriver *driver, CUstream handle)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&own_lock);
  CumemQueue *queue = own_queues != NULL ? g_hash_table_lookup (own_queues, handle) : NULL;

  return queue != NULL && queue->gpu->driver == driver && cumem_try_ref (&queue->refs) ? queue : NULL;
}

static gboolean
check_handle (CumemGpu *gpu, CUstream handle, GError **error)
{
  CUcontext context = NULL;
  CUresult result =
      cumem_handle_is_plausible (handle) ? gpu->driver->StreamGetCtx (handle, &context) : CUDA_ERROR_INVALID_HANDLE;

  if (result != CUDA_SUCCESS)
    return cumem_driver_fail (gpu->driver, result, error, _ ("Cannot wrap the stream %p"), (void *) handle);
  if (context == gpu->context)
    return TRUE;

  g_set_error (error, CUMEM_ERROR, CUMEM_ERROR_INVALID_ARGUMENT,
               _ ("Cannot wrap the stream %p: it belongs to another CUDA context, %p; wrap that context and use it"),
               (void *) handle, (void *) context);
  return FALSE;
}

CumemQueue *
cumem_queue_new_wrapped (CumemGpu *gpu, CUstream handle, GDestroyNotify release, gpointer owner, GError **error)
{
  g_auto (CumemScope) scope = { 0 };
  CumemQueue *self;

  if (handle == NULL)
    handle = CU_STREAM_LEGACY;
  if (!cumem_scope_enter (&scope, gpu, error) ||
      (handle != CU_STREAM_LEGACY && handle != CU_STREAM_PER_THREAD && !check_handle (gpu, handle, error)))
    return NULL;

  self = queue_new (gpu, handle);
  self->release = release;
  self->owner = owner;
  return self;
}

CumemQueue *
cumem_queue_ref (CumemQueue *self)
{
  g_atomic_int_inc (&self->refs);
  return self;
}

static void
queue_free (gpointer data)
{
  CumemQueue *self = data;

  if (self->owned)
    {
      g_auto (CumemScope) scope = { 0 };

      g_mutex_lock (&own_lock);
      g_hash_table_remove (own_queues, self->handle);
      g_mutex_unlock (&own_lock);

      cumem_scope_enter_quietly (&scope, self->gpu);
      self->gpu->driver->StreamDestroy (self->handle);
    }
  g_slist_free_full (self->unjoined, (GDestroyNotify) cumem_queue_unref);
  if (self->release != NULL)
    self->release (self->owner);

  cumem_gpu_unref (self->gpu);
  g_mutex_clear (&self->lock);
  g_free (self);
}

void
cumem_queue_unref (CumemQueue *self)
{
  if (g_atomic_int_dec_and_test (&self->refs))
    cumem_workers_release (queue_free, self);
}

gboolean
cumem_queue_same (const CumemQueue *a, const CumemQueue *b)
{
  return a != NULL && b != NULL && a->handle == b->handle && cumem_gpu_same (a->gpu, b->gpu);
}

gboolean
cumem_queue_check (CumemQueue *self, GError **error)
{
  g_auto (CumemScope) scope = { 0 };
  CUstreamCaptureStatus status = CU_STREAM_CAPTURE_STATUS_NONE;
  CUresult result;

  /* A stream that Cumem made names its own context, so the usual answer needs no scope, which costs more than it. */
  if (self->owned && cumem_process_check (NULL) &&
      self->gpu->driver->StreamIsCapturing (self->handle, &status) == CUDA_SUCCESS &&
      status == CU_STREAM_CAPTURE_STATUS_NONE)
    return TRUE;

  if (!cumem_scope_enter (&scope, self->gpu, error))
    return FALSE;

  result = self->gpu->driver->StreamIsCapturing (self->handle, &status);
  if (result == CUDA_SUCCESS && status != CU_STREAM_CAPTURE_STATUS_NONE)
    result = CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED;
  return cumem_gpu_check (self->gpu, result, N_ ("Cannot use the stream"), error);
}

static gboolean
is_busy (CumemQueue *self)
{
  g_auto (CumemScope) scope = { 0 };

  return cumem_scope_enter (&scope, self->gpu, NULL) && cumem_queue_check (self, NULL) &&
         self->gpu->driver->StreamQuery (self->handle) == CUDA_ERROR_NOT_READY;
}

static gboolean
is_busy_on_device (gpointer handle, gpointer queue, gpointer data)
{
  const CumemGpu *own = ((CumemQueue *) queue)->gpu, *gpu = data;

  return own->driver == gpu->driver && own->device_info.device == gpu->device_info.device && is_busy (queue);
}

gboolean
cumem_queues_are_busy (CumemGpu *gpu)
{
  g_autoptr (CumemQueue) legacy = cumem_queue_new_legacy (gpu);
  /* A reference to a queue would keep its context in use after its owner has dropped everything. */
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&own_lock);

  return g_atomic_int_get (&gpu->n_taken_streams) > 0 || is_busy (legacy) ||
         (own_queues != NULL && g_hash_table_find (own_queues, is_busy_on_device, gpu) != NULL);
}

CumemQueue *
cumem_queue_new_legacy (CumemGpu *gpu)
{
  return queue_new (gpu, CU_STREAM_LEGACY);
}

static gpointer
legacy_new (CumemGpu *gpu, GError **error)
{
  return cumem_queue_new_legacy (gpu);
}

static CumemGpuPart legacy_part = { legacy_new, (GDestroyNotify) cumem_queue_unref };

CumemQueue *
cumem_queue_get_legacy (CumemGpu *gpu)
{
  return cumem_gpu_get_part (gpu, &legacy_part, NULL);
}

typedef struct
{
  GDestroyNotify func, destroy;
  gpointer data;
} HostFunc;

static void
run_host_func (void *data)
{
  HostFunc *host_func = data;

  cumem_process_set_in_callback (TRUE);
  host_func->func (host_func->data);
  cumem_process_set_in_callback (FALSE);
}

static void
host_func_free (gpointer data)
{
  g_autofree HostFunc *host_func = data;

  if (host_func->destroy != NULL)
    host_func->destroy (host_func->data);
}

/* Unlike the host function before it, this also runs after a fault. */
static void
after_host_func (CUstream stream, CUresult result, void *host_func)
{
  cumem_process_set_in_callback (TRUE);
  host_func_free (host_func);
  cumem_process_set_in_callback (FALSE);
}

gboolean
cumem_queue_call (CumemQueue *self, GDestroyNotify func, gpointer data, GDestroyNotify destroy, GError **error)
{
  const CumemDriver *driver = self->gpu->driver;
  HostFunc *host_func = g_new (HostFunc, 1);
  CumemScope scope;
  gboolean ok, freed_later = FALSE;

  *host_func = (HostFunc){ func, destroy, data };
  ok = cumem_scope_enter (&scope, self->gpu, error) &&
       cumem_gpu_check (self->gpu, driver->LaunchHostFunc (self->handle, run_host_func, host_func),
                        N_ ("Cannot queue the function"), error);
  if (ok)
    {
      freed_later = driver->StreamAddCallback (self->handle, after_host_func, host_func, 0) == CUDA_SUCCESS;
      ok = freed_later || cumem_gpu_drain_stream (self->gpu, self->handle, error);
    }
  cumem_scope_leave (&scope);

  if (!freed_later)
    host_func_free (host_func);
  return ok;
}
