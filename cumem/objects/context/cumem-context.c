#include "config.h"

#include <glib/gi18n-lib.h>

#include "cumem/base/cumem-trace.h"
#include "cumem/base/cumem-workers.h"
#include "cumem/core/backing/cumem-borrow.h"
#include "cumem/core/gpu/cumem-await.h"
#include "cumem/core/gpu/cumem-gpu-open.h"
#include "cumem/core/gpu/cumem-side-queues.h"
#include "cumem/core/order/cumem-block-release.h"
#include "cumem/core/order/cumem-registry.h"
#include "cumem/objects/common/cumem-object-private.h"
#include "cumem/objects/common/cumem-task-private.h"
#include "cumem/objects/context/cumem-context-private.h"
#include "cumem/objects/context/cumem-device-private.h"
#include "cumem/objects/context/cumem-pool-private.h"
#include "cumem/transfer/copy/cumem-kernels.h"

/**
 * SECTION:cumem-context
 * @title: CumemContext
 * @short_description: A CUDA context on one GPU
 *
 * A #CumemContext makes memory and streams, and lives as long as any of them. Most programs want
 * cumem_context_get_default(), which shares GPU 0's primary context with PyTorch, CuPy and the CUDA runtime.
 *
 * All its functions are thread-safe. None but cumem_context_push() and cumem_context_pop() changes which CUDA
 * context is current. In a child that was forked after the driver's first use, every call of the library that can
 * fail does so with %CUMEM_ERROR_FORKED; after a fault on the GPU, those that need it fail with
 * %CUMEM_ERROR_CONTEXT_LOST.
 *
 * |[<!-- language="C" -->
 * CumemContext *context = cumem_context_get_default (&error);
 * g_autoptr (CumemDeviceMemory) memory = cumem_device_memory_new (context, 1 << 20, &error);
 * ]|
 */

/**
 * CumemContext:
 *
 * A CUDA context on one GPU.
 *
 * Since: 0.1
 */
struct _CumemContext
{
  GObject parent_instance;
  guint ordinal;
  guint max_threads; /* atomic */
  CumemGpu *gpu;
  CumemDevice *device;
  CumemCache *caches[CUMEM_N_KINDS];

  GMutex lock; /* guards the pools */
  CumemPool *pools[CUMEM_N_KINDS];
};

enum
{
  PROP_ORDINAL = 1,
  PROP_DEVICE,
  PROP_MAX_THREADS,
};

static gboolean
take_gpu (CumemContext *self, CumemGpu *gpu)
{
  if (gpu == NULL)
    return FALSE;

  self->gpu = gpu;
  g_atomic_int_set (&gpu->max_threads, self->max_threads);
  self->device = cumem_device_new (&gpu->device_info, self->ordinal);
  for (int kind = 0; kind < CUMEM_N_KINDS; kind++)
    if (kind != CUMEM_MEMORY_KIND_REGISTERED)
      self->caches[kind] = cumem_cache_new (gpu, kind);

  /* These driver calls can stall every thread for the length of a kernel, so no later call should have to make them. */
  cumem_gpu_prepare_streams (gpu);
  cumem_side_queues_prepare (gpu);
  cumem_kernels_prepare (gpu);
  return TRUE;
}

static gboolean
initable_init (GInitable *initable, GCancellable *cancellable, GError **error)
{
  CumemContext *self = (CumemContext *) initable;

  return self->gpu != NULL || (!g_cancellable_set_error_if_cancelled (cancellable, error) &&
                               take_gpu (self, cumem_gpu_open_ordinal (self->ordinal, error)));
}

static void
initable_iface_init (GInitableIface *iface)
{
  iface->init = initable_init;
}

G_DEFINE_FINAL_TYPE_WITH_CODE (CumemContext, cumem_context, G_TYPE_OBJECT,
                               G_IMPLEMENT_INTERFACE (G_TYPE_INITABLE, initable_iface_init))

static void
cumem_context_dispose (GObject *object)
{
  CumemContext *self = CUMEM_CONTEXT (object);
  gboolean lives_on = FALSE;

  /* A pool that somebody else holds now takes a reference, and so keeps the context alive. */
  for (int kind = 0; kind < CUMEM_N_KINDS && !cumem_process_is_forked (); kind++)
    {
      CumemPool *pool;

      g_mutex_lock (&self->lock);
      pool = g_steal_pointer (&self->pools[kind]);
      g_mutex_unlock (&self->lock);
      lives_on |= pool != NULL && cumem_pool_detach (pool);
    }

  /* This notifies the weak references, so it waits for the disposal that the last pool brings about. */
  if (!lives_on)
    G_OBJECT_CLASS (cumem_context_parent_class)->dispose (object);
}

static void
release_gpu (gpointer data)
{
  CumemGpu *gpu = data;

  cumem_gpu_shutdown (gpu);

  /* The owner of a wrapped context may destroy it as soon as its last Cumem object is gone. */
  if (!gpu->primary)
    cumem_retired_wait (gpu);
  cumem_gpu_unref (gpu);
}

static void
cumem_context_finalize (GObject *object)
{
  CumemContext *self = CUMEM_CONTEXT (object);

  for (int kind = 0; kind < CUMEM_N_KINDS; kind++)
    g_clear_pointer (&self->caches[kind], cumem_cache_close);
  if (self->gpu != NULL)
    cumem_workers_release (release_gpu, self->gpu);
  g_clear_object (&self->device);
  g_mutex_clear (&self->lock);

  G_OBJECT_CLASS (cumem_context_parent_class)->finalize (object);
}

static void
cumem_context_get_property (GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  CumemContext *self = CUMEM_CONTEXT (object);

  if (id == PROP_ORDINAL)
    g_value_set_uint (value, self->ordinal);
  else if (id == PROP_MAX_THREADS)
    g_value_set_uint (value, cumem_context_get_max_threads (self));
  else
    g_value_set_object (value, self->device);
}

static void
cumem_context_set_property (GObject *object, guint id, const GValue *value, GParamSpec *pspec)
{
  CumemContext *self = CUMEM_CONTEXT (object);

  if (id == PROP_ORDINAL)
    self->ordinal = g_value_get_uint (value);
  else
    cumem_context_set_max_threads (self, g_value_get_uint (value));
}

static void
cumem_context_class_init (CumemContextClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);

  object_class->dispose = cumem_context_dispose;
  object_class->finalize = cumem_context_finalize;
  object_class->get_property = cumem_context_get_property;
  object_class->set_property = cumem_context_set_property;

  /**
   * CumemContext:ordinal:
   *
   * The GPU whose primary context g_initable_init() takes.
   */
  g_object_class_install_property (object_class, PROP_ORDINAL,
                                   g_param_spec_uint ("ordinal", NULL, NULL, 0, G_MAXUINT, 0, CUMEM_PARAM_CONSTRUCT));
  /**
   * CumemContext:device:
   *
   * See cumem_context_get_device().
   */
  g_object_class_install_property (object_class, PROP_DEVICE,
                                   g_param_spec_object ("device", NULL, NULL, CUMEM_TYPE_DEVICE, CUMEM_PARAM_READ));
  /**
   * CumemContext:max-threads:
   *
   * See cumem_context_set_max_threads().
   *
   * Since: 0.2
   */
  g_object_class_install_property (
      object_class, PROP_MAX_THREADS,
      g_param_spec_uint ("max-threads", NULL, NULL, 0, G_MAXUINT, 0, CUMEM_PARAM_WRITE | G_PARAM_EXPLICIT_NOTIFY));
}

static void
cumem_context_init (CumemContext *self)
{
  g_mutex_init (&self->lock);
}

static CumemContext *
context_new_for_gpu (CumemGpu *gpu, guint ordinal)
{
  CumemContext *self;

  if (gpu == NULL)
    return NULL;

  self = g_object_new (CUMEM_TYPE_CONTEXT, "ordinal", ordinal, NULL);
  take_gpu (self, gpu);
  return self;
}

gboolean
cumem_context_check (CumemContext *self, GError **error)
{
  if (G_LIKELY (self != NULL))
    return G_LIKELY (self->gpu != NULL) || cumem_object_fail_uninitialised (self, error);

  g_set_error_literal (error, CUMEM_ERROR, CUMEM_ERROR_INVALID_ARGUMENT,
                       _ ("Cannot initialise the object: its “context” property is not set"));
  return FALSE;
}

CumemGpu *
cumem_context_get_gpu (CumemContext *self)
{
  return self->gpu;
}

CumemCache *
cumem_context_get_cache (CumemContext *self, CumemMemoryKind kind)
{
  return self->caches[kind];
}

/**
 * cumem_context_new:
 * @ordinal: which GPU, from 0
 * @error: return location for a #GError
 *
 * Takes the primary context of a GPU. It never falls back to the emulator, but `CUMEM_DRIVER=emulated` makes every
 * GPU an emulated one. Each object has pools of its own.
 *
 * Fails with %CUMEM_ERROR_NO_DRIVER, %CUMEM_ERROR_NO_DEVICE, or %CUMEM_ERROR_INVALID_ARGUMENT for a bad environment
 * setting.
 *
 * Returns: (transfer full): the context
 * Since: 0.1
 */
CumemContext *
cumem_context_new (guint ordinal, GError **error)
{
  g_return_val_if_fail (error == NULL || *error == NULL, NULL);

  return g_initable_new (CUMEM_TYPE_CONTEXT, NULL, error, "ordinal", ordinal, NULL);
}

static void
init_for_task (gpointer task)
{
  GError *error = NULL;

  g_initable_init (g_task_get_task_data (task), g_task_get_cancellable (task), &error);
  cumem_task_complete (task, error);
}

/**
 * cumem_context_new_async:
 * @ordinal: which GPU, from 0
 * @cancellable: (nullable): a #GCancellable
 * @callback: (scope async): called on the thread-default main context when the call has finished
 * @user_data: data for @callback
 *
 * The asynchronous version of cumem_context_new(), which can take a second.
 *
 * Since: 0.1
 */
void
cumem_context_new_async (guint ordinal, GCancellable *cancellable, GAsyncReadyCallback callback, gpointer user_data)
{
  GError *error = NULL;
  GTask *task;

  g_return_if_fail (cancellable == NULL || G_IS_CANCELLABLE (cancellable));

  task = cumem_task_new (NULL, cumem_context_new_async, cancellable, callback, user_data);
  g_task_set_task_data (task, g_object_new (CUMEM_TYPE_CONTEXT, "ordinal", ordinal, NULL), g_object_unref);
  if (cumem_process_init (&error) && cumem_workers_start (&error))
    cumem_workers_run_cancellable (CUMEM_WORKER_JOBS, cancellable, init_for_task, cumem_task_complete, task);
  else
    cumem_task_complete (task, error);
}

/**
 * cumem_context_new_finish:
 * @result: the #GAsyncResult passed to the callback
 * @error: return location for a #GError
 *
 * Finishes cumem_context_new_async(), with the errors of cumem_context_new() or %G_IO_ERROR_CANCELLED.
 *
 * Returns: (transfer full): the context
 * Since: 0.1
 */
CumemContext *
cumem_context_new_finish (GAsyncResult *result, GError **error)
{
  g_return_val_if_fail (G_IS_ASYNC_RESULT (result), NULL);
  g_return_val_if_fail (error == NULL || *error == NULL, NULL);

  if (!cumem_task_finish (NULL, cumem_context_new_async, result, error))
    return NULL;
  return g_object_ref (g_task_get_task_data (G_TASK (result)));
}

/**
 * cumem_context_new_emulated:
 * @memory_size: the device's memory in bytes, or 0 for the size that `CUMEM_EMULATOR` gives its devices
 * @error: return location for a #GError
 *
 * Makes a context on an emulated device of its own, whatever `CUMEM_DRIVER` says.
 *
 * Fails with %CUMEM_ERROR_INVALID_ARGUMENT for a bad environment setting.
 *
 * Returns: (transfer full): the context
 * Since: 0.1
 */
CumemContext *
cumem_context_new_emulated (guint64 memory_size, GError **error)
{
  g_return_val_if_fail (error == NULL || *error == NULL, NULL);

  return context_new_for_gpu (cumem_gpu_open_emulated (memory_size, error), 0);
}

/**
 * cumem_context_new_wrapped:
 * @cu_context: a live `CUcontext`, such as GStreamer's or FFmpeg's
 * @owner: (nullable): what keeps it alive, which is held for as long as it is needed
 * @error: return location for a #GError
 *
 * Works in a CUDA context that somebody else made. Dropping the last object of a wrapped context waits until its
 * memory has been freed, so that the context may then be destroyed. That is not enough while one of its waits or
 * async calls is pending, or once memory of another #CumemContext has been in a copy with its memory or on its
 * streams: such memory keeps an event of this context, even in its pool's cache. For those uses pass an @owner.
 *
 * Fails with %CUMEM_ERROR_NO_DRIVER, or %CUMEM_ERROR_INVALID_ARGUMENT where the driver sees that the handle is bad.
 *
 * Returns: (transfer full): the context
 * Since: 0.1
 */
CumemContext *
cumem_context_new_wrapped (guint64 cu_context, GObject *owner, GError **error)
{
  CumemGpu *gpu;

  g_return_val_if_fail (owner == NULL || G_IS_OBJECT (owner), NULL);
  g_return_val_if_fail (error == NULL || *error == NULL, NULL);

  gpu = cumem_gpu_open_wrapped ((CUcontext) (guintptr) cu_context, cumem_owner_unref, cumem_owner_ref (owner), error);
  if (gpu == NULL)
    cumem_owner_unref (owner);
  return context_new_for_gpu (gpu, gpu != NULL ? gpu->device_info.device : 0);
}

/**
 * cumem_context_get_default:
 * @error: return location for a #GError
 *
 * Gives the process's context on GPU 0. On a machine with no NVIDIA driver or no GPU it is on the emulator, and one
 * message says so; `CUMEM_DRIVER=cuda` forbids that. A driver that is there but broken is always an error.
 *
 * Fails as cumem_context_new() does.
 *
 * Returns: (transfer none): the context, which lives until the process ends
 * Since: 0.1
 */
CumemContext *
cumem_context_get_default (GError **error)
{
  static GMutex lock;
  static CumemContext *context;
  g_autoptr (GMutexLocker) locker = NULL;

  g_return_val_if_fail (error == NULL || *error == NULL, NULL);

  if (!cumem_process_check (error))
    return NULL;

  locker = g_mutex_locker_new (&lock);
  if (context == NULL)
    context = context_new_for_gpu (cumem_gpu_open_default (error), 0);
  return context;
}

/**
 * cumem_context_is_emulated:
 * @self: a context
 *
 * Tells whether the context's device is an emulated one.
 *
 * Returns: %TRUE if the CPU stands in for the GPU
 * Since: 0.1
 */
gboolean
cumem_context_is_emulated (CumemContext *self)
{
  g_return_val_if_fail (CUMEM_IS_CONTEXT (self), FALSE);

  return self->gpu != NULL && self->gpu->driver->emulated;
}

/**
 * cumem_context_get_device:
 * @self: a context
 *
 * Gives the GPU that the context is on.
 *
 * Returns: (transfer none): the device
 * Since: 0.1
 */
CumemDevice *
cumem_context_get_device (CumemContext *self)
{
  g_return_val_if_fail (CUMEM_IS_CONTEXT (self), NULL);

  return self->device;
}

/**
 * cumem_context_get_max_threads:
 * @self: a context
 *
 * Gets the value that cumem_context_set_max_threads() has set.
 *
 * Returns: the most threads for one call, or 0 for the default
 * Since: 0.2
 */
guint
cumem_context_get_max_threads (CumemContext *self)
{
  g_return_val_if_fail (CUMEM_IS_CONTEXT (self), 0);

  return g_atomic_int_get (&self->max_threads);
}

/**
 * cumem_context_set_max_threads:
 * @self: a context
 * @max_threads: the most threads for one call, or 0 for the default
 *
 * Limits the threads that work at once on one copy, fill, load, save or allocation of this context's memory. The
 * calling thread counts, so with 1 it works alone. A copy between two contexts keeps the lower limit. Work that has
 * begun keeps its threads.
 *
 * The default is the process's own limit, which no value here raises: `CUMEM_THREADS`, or else the processors that its
 * affinity and its cgroup's quota allow.
 *
 * Since: 0.2
 */
void
cumem_context_set_max_threads (CumemContext *self, guint max_threads)
{
  guint previous;

  g_return_if_fail (CUMEM_IS_CONTEXT (self));

  previous = __atomic_exchange_n (&self->max_threads, max_threads, __ATOMIC_SEQ_CST);
  if (self->gpu != NULL)
    g_atomic_int_set (&self->gpu->max_threads, max_threads);
  if (previous != max_threads)
    g_object_notify (G_OBJECT (self), "max-threads");
}

/**
 * cumem_context_get_handle:
 * @self: a context
 *
 * Gives the driver's handle for the context. The handle of an emulated context means nothing to the real driver.
 *
 * Returns: the `CUcontext`
 * Since: 0.1
 */
guint64
cumem_context_get_handle (CumemContext *self)
{
  g_return_val_if_fail (CUMEM_IS_CONTEXT (self), 0);

  return self->gpu != NULL ? (guintptr) self->gpu->context : 0;
}

static gboolean
enter (CumemContext *self, CumemScope *scope, GError **error)
{
  return cumem_context_check (self, error) && cumem_scope_enter (scope, self->gpu, error);
}

/**
 * cumem_context_get_memory_info:
 * @self: a context
 * @free_bytes: (out) (optional): how much of the device's memory is free
 * @total_bytes: (out) (optional): how much it has
 * @error: return location for a #GError
 *
 * Asks the driver how much of the device's memory is free. Memory of other processes, and memory that pools have
 * cached, counts as used.
 *
 * Fails only with the general errors of #CumemError, such as %CUMEM_ERROR_CONTEXT_LOST.
 *
 * Returns: %TRUE on success
 * Since: 0.1
 */
gboolean
cumem_context_get_memory_info (CumemContext *self, guint64 *free_bytes, guint64 *total_bytes, GError **error)
{
  g_auto (CumemScope) scope = { 0 };
  size_t available = 0, total = 0;

  g_return_val_if_fail (CUMEM_IS_CONTEXT (self), FALSE);
  g_return_val_if_fail (error == NULL || *error == NULL, FALSE);

  if (!enter (self, &scope, error) || !cumem_gpu_check (self->gpu, self->gpu->driver->MemGetInfo (&available, &total),
                                                        N_ ("Cannot ask how much memory is free"), error))
    return FALSE;

  if (free_bytes != NULL)
    *free_bytes = available;
  if (total_bytes != NULL)
    *total_bytes = total;
  return TRUE;
}

/**
 * cumem_context_get_pool:
 * @self: a context
 * @kind: a kind of memory
 *
 * Gives the pool that cumem_device_memory_new() and the other constructors allocate from.
 *
 * Returns: (transfer none) (nullable): the pool, or %NULL for %CUMEM_MEMORY_KIND_REGISTERED
 * Since: 0.1
 */
CumemPool *
cumem_context_get_pool (CumemContext *self, CumemMemoryKind kind)
{
  g_autoptr (GMutexLocker) locker = NULL;

  g_return_val_if_fail (CUMEM_IS_CONTEXT (self), NULL);

  if ((guint) kind >= CUMEM_N_KINDS || self->caches[kind] == NULL)
    return NULL;

  locker = cumem_process_is_forked () ? NULL : g_mutex_locker_new (&self->lock);
  if (self->pools[kind] == NULL)
    self->pools[kind] = cumem_pool_new_for_context (self, kind);
  return self->pools[kind];
}

/**
 * cumem_context_query_kind:
 * @self: a context
 * @address: any address
 *
 * Tells what kind of memory an address is in. Memory that others have page-locked is %CUMEM_MEMORY_KIND_PINNED
 * however they did it.
 *
 * Returns: the kind, which is %CUMEM_MEMORY_KIND_HOST for any address that the driver does not know
 * Since: 0.1
 */
CumemMemoryKind
cumem_context_query_kind (CumemContext *self, guint64 address)
{
  g_auto (CumemSpan) span = { 0 };

  g_return_val_if_fail (CUMEM_IS_CONTEXT (self), CUMEM_MEMORY_KIND_HOST);

  if (self->gpu == NULL || !cumem_process_check (NULL))
    return CUMEM_MEMORY_KIND_HOST;

  span.block = cumem_registry_find (address, 1);
  if (cumem_span_get_kind (&span) != CUMEM_MEMORY_KIND_HOST)
    return cumem_span_get_kind (&span);
  return cumem_address_get_kind (self->gpu, address);
}

/**
 * cumem_context_push:
 * @self: a context
 * @error: return location for a #GError
 *
 * Makes the context the calling thread's current one, for the caller's own driver calls, until
 * cumem_context_pop(). Cumem's own functions do not need it.
 *
 * Fails only with the general errors of #CumemError, such as %CUMEM_ERROR_CONTEXT_LOST.
 *
 * Returns: %TRUE on success
 * Since: 0.1
 */
gboolean
cumem_context_push (CumemContext *self, GError **error)
{
  g_return_val_if_fail (CUMEM_IS_CONTEXT (self), FALSE);
  g_return_val_if_fail (error == NULL || *error == NULL, FALSE);

  return cumem_context_check (self, error) && cumem_process_check (error) &&
         cumem_gpu_check (self->gpu, self->gpu->driver->CtxPushCurrent (self->gpu->context),
                          N_ ("Cannot make the CUDA context current"), error);
}

/**
 * cumem_context_pop:
 * @self: a context
 * @error: return location for a #GError
 *
 * Undoes cumem_context_push().
 *
 * Fails with %CUMEM_ERROR_INVALID_ARGUMENT if the context is not the calling thread's current one.
 *
 * Returns: %TRUE on success
 * Since: 0.1
 */
gboolean
cumem_context_pop (CumemContext *self, GError **error)
{
  CUcontext current = NULL;

  g_return_val_if_fail (CUMEM_IS_CONTEXT (self), FALSE);
  g_return_val_if_fail (error == NULL || *error == NULL, FALSE);

  if (!cumem_context_check (self, error) || !cumem_process_check (error))
    return FALSE;

  self->gpu->driver->CtxGetCurrent (&current);
  if (current == self->gpu->context)
    return cumem_gpu_check (self->gpu, self->gpu->driver->CtxPopCurrent (&current), N_ ("Cannot pop the context"),
                            error);

  g_set_error_literal (error, CUMEM_ERROR, CUMEM_ERROR_INVALID_ARGUMENT,
                       _ ("Cannot pop the context: it is not this thread's current one"));
  return FALSE;
}

/**
 * cumem_context_synchronize:
 * @self: a context
 * @error: return location for a #GError
 *
 * Waits for all work that is queued in the CUDA context, other libraries' too. Async calls that the CPU carries
 * out are not part of that; cumem_memory_synchronize() waits for those as well.
 *
 * Fails with %CUMEM_ERROR_CONTEXT_LOST if any of the work faulted.
 *
 * Returns: %TRUE on success
 * Since: 0.1
 */
gboolean
cumem_context_synchronize (CumemContext *self, GError **error)
{
  CUMEM_TRACE ("wait for the context");

  g_return_val_if_fail (CUMEM_IS_CONTEXT (self), FALSE);
  g_return_val_if_fail (error == NULL || *error == NULL, FALSE);

  if (!cumem_context_check (self, error) || !cumem_await_context (self->gpu, error) ||
      !cumem_gpu_synchronize (self->gpu, error))
    return FALSE;

  cumem_retired_end_delay (self->gpu);
  return TRUE;
}
