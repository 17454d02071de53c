#include "config.h"

#include <glib/gi18n-lib.h>

#include "cumem/base/cumem-workers.h"
#include "cumem/core/gpu/cumem-gpu.h"
#include "cumem/core/gpu/cumem-scope.h"
#include "cumem/core/gpu/cumem-spin-wait.h"

/* The most events and streams that are kept for reuse. Further ones are destroyed. */
#define MAX_SPARE_EVENTS 1024
#define MAX_SPARE_STREAMS 64

/* Blocking calls on up to this many threads at once make no stream. Not tuned. */
#define PREPARED_STREAMS 8

static CumemGpu *
gpu_new (const CumemDeviceInfo *device_info, CUcontext context)
{
  CumemGpu *self = g_new0 (CumemGpu, 1);

  self->driver = device_info->driver;
  self->context = context;
  self->device_info = *device_info;
  self->spare_events = g_ptr_array_new ();
  self->spare_streams = g_ptr_array_new ();
  g_atomic_ref_count_init (&self->refs);
  g_mutex_init (&self->lock);
  for (int i = 0; i < CUMEM_GPU_MAX_PARTS; i++)
    g_mutex_init (&self->parts[i].lock);
  self->spin_wait = cumem_spin_wait_new (self);
  return self;
}

CumemGpu *
cumem_gpu_new_primary (const CumemDriver *driver, CUdevice device, GError **error)
{
  CUstreamCaptureMode mode = CU_STREAM_CAPTURE_MODE_RELAXED;
  CumemDeviceInfo device_info;
  CUcontext context = NULL;
  CUresult result;
  CumemGpu *self;

  if (!cumem_workers_start (error) || !cumem_device_info_read (&device_info, driver, device, error))
    return NULL;

  driver->ThreadExchangeStreamCaptureMode (&mode);
  result = driver->DevicePrimaryCtxRetain (&context, device);
  driver->ThreadExchangeStreamCaptureMode (&mode);
  if (result != CUDA_SUCCESS)
    {
      cumem_driver_fail (driver, result, error, _ ("Cannot make a context on %s"), device_info.name);
      return NULL;
    }

  self = gpu_new (&device_info, context);
  self->primary = TRUE;
  return self;
}

CumemGpu *
cumem_gpu_new_wrapped (const CumemDriver *driver, CUcontext context, GDestroyNotify release, gpointer owner,
                       GError **error)
{
  CUresult result = driver->CtxPushCurrent (context);
  CumemDeviceInfo device_info;
  CUcontext popped;
  CUdevice device = 0;
  CumemGpu *self;

  if (result == CUDA_SUCCESS)
    {
      result = driver->CtxGetDevice (&device);
      driver->CtxPopCurrent (&popped);
    }
  if (result != CUDA_SUCCESS)
    {
      cumem_driver_fail (driver, result, error, _ ("Cannot wrap the CUDA context %p"), (void *) context);
      return NULL;
    }
  if (!cumem_workers_start (error) || !cumem_device_info_read (&device_info, driver, device, error))
    return NULL;

  self = gpu_new (&device_info, context);
  self->release = release;
  self->owner = owner;
  return self;
}

CumemGpu *
cumem_gpu_ref (CumemGpu *self)
{
  g_atomic_ref_count_inc (&self->refs);
  return self;
}

static void
gpu_free (gpointer data)
{
  CumemGpu *self = data;
  CumemScope scope;

  cumem_scope_enter_quietly (&scope, self);
  for (guint i = 0; i < self->spare_events->len; i++)
    self->driver->EventDestroy (self->spare_events->pdata[i]);
  if (self->spin_wait != NULL)
    self->driver->MemFreeHost (self->spin_wait);
  if (self->last_stream != NULL)
    g_ptr_array_add (self->spare_streams, self->last_stream);
  for (guint i = 0; i < self->spare_streams->len; i++)
    self->driver->StreamDestroy (self->spare_streams->pdata[i]);
  cumem_scope_leave (&scope);

  if (self->primary)
    self->driver->DevicePrimaryCtxRelease (self->device_info.device);
  if (self->release != NULL)
    self->release (self->owner);

  g_ptr_array_unref (self->spare_events);
  g_ptr_array_unref (self->spare_streams);
  g_mutex_clear (&self->lock);
  for (int i = 0; i < CUMEM_GPU_MAX_PARTS; i++)
    g_mutex_clear (&self->parts[i].lock);
  g_free (self);
}

void
cumem_gpu_unref (CumemGpu *self)
{
  if (!g_atomic_ref_count_dec (&self->refs))
    return;

  /* Destroying a context is slow, and its owner's finalizer may wait for anything. */
  if (cumem_workers_is_current (CUMEM_WORKER_NOTIFIER))
    cumem_workers_run (CUMEM_WORKER_REAPER, gpu_free, self);
  else
    cumem_workers_release (gpu_free, self);
}

void
cumem_gpu_shutdown (CumemGpu *self)
{
  for (int i = 0; i < CUMEM_GPU_MAX_PARTS; i++)
    if (self->parts[i].value != NULL)
      self->parts[i].free (g_steal_pointer (&self->parts[i].value));
}

static gsize
get_slot (CumemGpuPart *part)
{
  static int n_slots;

  if (g_once_init_enter (&part->slot))
    g_once_init_leave (&part->slot, g_atomic_int_add (&n_slots, 1) + 1);
  g_assert (part->slot <= CUMEM_GPU_MAX_PARTS);
  return part->slot - 1;
}

gpointer
cumem_gpu_peek_part (CumemGpu *self, CumemGpuPart *part)
{
  return g_atomic_pointer_get (&self->parts[get_slot (part)].value);
}

gpointer
cumem_gpu_get_part (CumemGpu *self, CumemGpuPart *part, GError **error)
{
  gpointer value = cumem_gpu_peek_part (self, part);
  gsize slot = get_slot (part);

  if (G_LIKELY (value != NULL))
    return value;

  g_mutex_lock (&self->parts[slot].lock);
  value = cumem_gpu_peek_part (self, part);
  if (value == NULL)
    {
      value = part->make (self, error);
      self->parts[slot].free = part->free;
      g_atomic_pointer_set (&self->parts[slot].value, value);
    }
  g_mutex_unlock (&self->parts[slot].lock);
  return value;
}

gboolean
cumem_gpu_synchronize (CumemGpu *self, GError **error)
{
  g_auto (CumemScope) scope = { 0 };

  return cumem_scope_enter (&scope, self, error) &&
         cumem_gpu_check (self, self->driver->CtxSynchronize (), N_ ("Cannot finish the work on the GPU"), error);
}

static gpointer
take_spare (CumemGpu *self, GPtrArray *spares)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);

  return spares->len > 0 ? g_ptr_array_steal_index_fast (spares, spares->len - 1) : NULL;
}

static gboolean
keep_spare (CumemGpu *self, GPtrArray *spares, gpointer spare, guint max)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);

  if (spares->len >= max)
    return FALSE;
  g_ptr_array_add (spares, spare);
  return TRUE;
}

CUstream
cumem_gpu_take_stream (CumemGpu *self, GError **error)
{
  CUstream stream = __atomic_exchange_n (&self->last_stream, NULL, __ATOMIC_ACQ_REL);

  if (stream == NULL)
    stream = take_spare (self, self->spare_streams);
  if (stream == NULL &&
      !cumem_gpu_check (self, self->driver->StreamCreateWithPriority (&stream, CU_STREAM_NON_BLOCKING, 0),
                        N_ ("Cannot make a stream"), error))
    return NULL;

  g_atomic_int_inc (&self->n_taken_streams);
  return stream;
}

void
cumem_gpu_give_stream (CumemGpu *self, CUstream stream)
{
  g_atomic_int_add (&self->n_taken_streams, -1);
  stream = __atomic_exchange_n (&self->last_stream, stream, __ATOMIC_ACQ_REL);
  if (stream != NULL && !keep_spare (self, self->spare_streams, stream, MAX_SPARE_STREAMS))
    self->driver->StreamDestroy (stream);
}

void
cumem_gpu_prepare_streams (CumemGpu *self)
{
  g_auto (CumemScope) scope = { 0 };
  CUstream streams[PREPARED_STREAMS];
  guint count = 0;

  if (!cumem_scope_enter (&scope, self, NULL))
    return;
  while (count < PREPARED_STREAMS && (streams[count] = cumem_gpu_take_stream (self, NULL)) != NULL)
    count++;
  while (count > 0)
    cumem_gpu_give_stream (self, streams[--count]);
}

CUevent
cumem_gpu_take_event (CumemGpu *self, GError **error)
{
  CUevent event = take_spare (self, self->spare_events);

  if (event == NULL && !cumem_gpu_check (self, self->driver->EventCreate (&event, CU_EVENT_DISABLE_TIMING),
                                         N_ ("Cannot make an event"), error))
    return NULL;
  return event;
}

void
cumem_gpu_give_event (CumemGpu *self, CUevent event)
{
  g_auto (CumemScope) scope = { 0 };

  if (keep_spare (self, self->spare_events, event, MAX_SPARE_EVENTS))
    return;

  cumem_scope_enter_quietly (&scope, self);
  self->driver->EventDestroy (event);
}
