#include "config.h"

#include "cumem/tool/bench/baseline.h"

#include <cumem/cumem.h>

#include "cumem/driver/cumem-driver.h"

#define CALL(self, error, name, ...) check (self, (self)->driver->name (__VA_ARGS__), "cu" #name, error)

struct _Baseline
{
  const CumemDriver *driver;
  CUdevice device;
  CUcontext context;
  CUstream stream, second_stream;
  CUmemoryPool pool;
};

struct _BaselineBatch
{
  CUdeviceptr *destinations, *sources;
  size_t *sizes;
  size_t length;
};

static gboolean
check (Baseline *self, CUresult result, const char *call, GError **error)
{
  return G_LIKELY (result == CUDA_SUCCESS) ||
         cumem_driver_fail (self->driver, result, error, "The baseline's call of %s failed", call);
}

Baseline *
baseline_new (GError **error)
{
  g_autoptr (Baseline) self = g_new0 (Baseline, 1);
  gboolean ok;

  self->driver = cumem_driver_load (NULL, error);
  if (self->driver == NULL || !CALL (self, error, DeviceGet, &self->device, 0) ||
      !CALL (self, error, DevicePrimaryCtxRetain, &self->context, self->device) || !baseline_enter (self, error))
    return NULL;

  ok = CALL (self, error, StreamCreateWithPriority, &self->stream, CU_STREAM_NON_BLOCKING, 0) &&
       CALL (self, error, StreamCreateWithPriority, &self->second_stream, CU_STREAM_NON_BLOCKING, 0);
  baseline_leave (self);
  return ok ? g_steal_pointer (&self) : NULL;
}

void
baseline_free (Baseline *self)
{
  if (self->stream != NULL && baseline_enter (self, NULL))
    {
      self->driver->StreamSynchronize (self->stream);
      self->driver->StreamDestroy (self->stream);
      if (self->second_stream != NULL)
        self->driver->StreamDestroy (self->second_stream);
      if (self->pool != NULL)
        self->driver->MemPoolDestroy (self->pool);
      baseline_leave (self);
    }
  if (self->context != NULL)
    self->driver->DevicePrimaryCtxRelease (self->device);
  g_free (self);
}

gboolean
baseline_enter (Baseline *self, GError **error)
{
  return CALL (self, error, CtxPushCurrent, self->context);
}

void
baseline_leave (Baseline *self)
{
  CUcontext context;

  self->driver->CtxPopCurrent (&context);
}

gboolean
baseline_copy (Baseline *self, guint64 destination, guint64 source, gsize size, GError **error)
{
  return CALL (self, error, MemcpyAsync, destination, source, size, self->stream) &&
         CALL (self, error, StreamSynchronize, self->stream);
}

gboolean
baseline_copy_both (Baseline *self, const BaselineCopy *first, const BaselineCopy *second, GError **error)
{
  return CALL (self, error, MemcpyAsync, first->destination, first->source, first->size, self->second_stream) &&
         baseline_copy (self, second->destination, second->source, second->size, error) &&
         CALL (self, error, StreamSynchronize, self->second_stream);
}

BaselineBatch *
baseline_batch_new (const BaselineCopy *copies, gsize n_copies)
{
  BaselineBatch *batch = g_new (BaselineBatch, 1);

  batch->destinations = g_new (CUdeviceptr, n_copies);
  batch->sources = g_new (CUdeviceptr, n_copies);
  batch->sizes = g_new (size_t, n_copies);
  batch->length = n_copies;
  for (gsize i = 0; i < n_copies; i++)
    {
      batch->destinations[i] = copies[i].destination;
      batch->sources[i] = copies[i].source;
      batch->sizes[i] = copies[i].size;
    }
  return batch;
}

void
baseline_batch_free (BaselineBatch *batch)
{
  g_free (batch->destinations);
  g_free (batch->sources);
  g_free (batch->sizes);
  g_free (batch);
}

gboolean
baseline_has_batch (Baseline *self)
{
  return self->driver->MemcpyBatchAsync != NULL;
}

gboolean
baseline_copy_batch (Baseline *self, BaselineBatch *batch, GError **error)
{
  CUmemcpyAttributes attributes = { .srcAccessOrder = CU_MEMCPY_SRC_ACCESS_ORDER_STREAM };
  size_t first = 0;
  size_t failed = 0;
  gboolean ok = TRUE;

  if (baseline_has_batch (self))
    ok = CALL (self, error, MemcpyBatchAsync, batch->destinations, batch->sources, batch->sizes, batch->length,
               &attributes, &first, 1, &failed, self->stream);
  else
    for (gsize i = 0; ok && i < batch->length; i++)
      ok = CALL (self, error, MemcpyAsync, batch->destinations[i], batch->sources[i], batch->sizes[i], self->stream);

  return ok && CALL (self, error, StreamSynchronize, self->stream);
}

gboolean
baseline_copy_2d (Baseline *self, const BaselinePlane *destination, const BaselinePlane *source, gsize width,
                  gsize height, GError **error)
{
  /* The type says which of the two addresses is read. */
  const CUDA_MEMCPY2D copy = {
    .srcMemoryType = source->on_device ? CU_MEMORYTYPE_DEVICE : CU_MEMORYTYPE_HOST,
    .srcHost = GSIZE_TO_POINTER (source->address),
    .srcDevice = source->address,
    .srcPitch = source->pitch,
    .dstMemoryType = destination->on_device ? CU_MEMORYTYPE_DEVICE : CU_MEMORYTYPE_HOST,
    .dstHost = GSIZE_TO_POINTER (destination->address),
    .dstDevice = destination->address,
    .dstPitch = destination->pitch,
    .WidthInBytes = width,
    .Height = height,
  };

  return CALL (self, error, Memcpy2DAsync, &copy, self->stream) && CALL (self, error, StreamSynchronize, self->stream);
}

gboolean
baseline_fill (Baseline *self, guint64 destination, guint32 value, gsize size, GError **error)
{
  return CALL (self, error, MemsetD32Async, destination, value, size / sizeof value, self->stream) &&
         CALL (self, error, StreamSynchronize, self->stream);
}

gboolean
baseline_get_free_memory (Baseline *self, guint64 *size, GError **error)
{
  size_t available = 0;
  size_t total;
  gboolean ok;

  if (!baseline_enter (self, error))
    return FALSE;
  ok = CALL (self, error, MemGetInfo, &available, &total);
  baseline_leave (self);
  *size = available;
  return ok;
}

gboolean
baseline_alloc_pinned (Baseline *self, gsize size, gpointer *data, GError **error)
{
  gboolean ok;

  if (!baseline_enter (self, error))
    return FALSE;
  ok = CALL (self, error, MemHostAlloc, data, size, 0);
  baseline_leave (self);
  return ok;
}

void
baseline_free_pinned (Baseline *self, gpointer data)
{
  if (data == NULL || !baseline_enter (self, NULL))
    return;
  self->driver->MemFreeHost (data);
  baseline_leave (self);
}

gboolean
baseline_alloc_device (Baseline *self, gsize size, guint64 *address, GError **error)
{
  CUdeviceptr pointer = 0;
  gboolean ok = CALL (self, error, MemAlloc, &pointer, size);

  *address = pointer;
  return ok;
}

void
baseline_free_device (Baseline *self, guint64 address)
{
  if (address != 0)
    self->driver->MemFree (address);
}

gboolean
baseline_make_pool (Baseline *self, GError **error)
{
  const CUmemPoolProps properties = {
    .allocType = CU_MEM_ALLOCATION_TYPE_PINNED,
    .location = { .type = CU_MEM_LOCATION_TYPE_DEVICE, .id = self->device },
  };
  guint64 keep = G_MAXUINT64;

  if (self->driver->MemPoolCreate == NULL)
    {
      g_set_error_literal (error, CUMEM_ERROR, CUMEM_ERROR_NOT_SUPPORTED,
                           "The baseline needs memory pools, which this driver lacks");
      return FALSE;
    }
  return CALL (self, error, MemPoolCreate, &self->pool, &properties) &&
         CALL (self, error, MemPoolSetAttribute, self->pool, CU_MEMPOOL_ATTR_RELEASE_THRESHOLD, &keep);
}

gboolean
baseline_alloc_async (Baseline *self, Baseline *owner, gsize size, guint64 *address, GError **error)
{
  CUdeviceptr pointer = 0;
  gboolean ok = CALL (self, error, MemAllocFromPoolAsync, &pointer, size, owner->pool, self->stream);

  *address = ok ? pointer : 0;
  return ok;
}

void
baseline_free_async (Baseline *self, guint64 address)
{
  self->driver->MemFreeAsync (address, self->stream);
}

gboolean
baseline_alloc_and_free (Baseline *self, gsize size, GError **error)
{
  CUdeviceptr pointer;

  return (self->pool != NULL || baseline_make_pool (self, error)) &&
         CALL (self, error, MemAllocFromPoolAsync, &pointer, size, self->pool, self->stream) &&
         CALL (self, error, MemFreeAsync, pointer, self->stream);
}
