#include "config.h"

#include <glib/gi18n-lib.h>

#include "cumem/core/backing/cumem-allocate.h"
#include "cumem/core/backing/cumem-driver-pool.h"
#include "cumem/core/order/cumem-handle-block.h"
#include "cumem/core/order/cumem-history.h"
#include "cumem/core/order/cumem-registry.h"

struct _CumemDriverPool
{
  CumemGpu *gpu; /* held by `frees` */
  CUmemoryPool handle;
  CumemQueue *frees;
  guint64 peers; /* atomic; a bit for each device that has been given access */
};

CumemDriverPool *
cumem_driver_pool_new (CumemGpu *gpu, GError **error)
{
  CUmemPoolProps properties = {
    .allocType = CU_MEM_ALLOCATION_TYPE_PINNED,
    .location = { .type = CU_MEM_LOCATION_TYPE_DEVICE, .id = gpu->device_info.device },
  };
  g_autoptr (CumemQueue) frees = cumem_queue_new (gpu, 0, error);
  g_auto (CumemScope) scope = { 0 };
  CUmemoryPool handle = NULL;
  CumemDriverPool *self;

  if (frees == NULL || !cumem_scope_enter (&scope, gpu, error) ||
      !cumem_gpu_check (gpu, gpu->driver->MemPoolCreate (&handle, &properties), N_ ("Cannot make a memory pool"),
                        error))
    return NULL;

  self = g_new (CumemDriverPool, 1);
  *self = (CumemDriverPool){ gpu, handle, g_steal_pointer (&frees), 0 };
  return self;
}

void
cumem_driver_pool_free (CumemDriverPool *self)
{
  CumemScope scope;

  cumem_scope_enter_quietly (&scope, self->gpu);
  self->gpu->driver->MemPoolDestroy (self->handle);
  cumem_scope_leave (&scope);

  cumem_queue_unref (self->frees);
  g_free (self);
}

/* For a block that is idle. The free is waited for, so that the device gets the memory back when the pool is
 * destroyed. */
static void
free_now (CumemBlock *block)
{
  CumemDriverPool *self = block->data;
  CUstream stream = cumem_gpu_take_stream (self->gpu, NULL);

  self->gpu->driver->MemFreeAsync (block->address, stream != NULL ? stream : self->frees->handle);
  if (stream != NULL)
    {
      cumem_gpu_drain_stream (self->gpu, stream, NULL);
      cumem_gpu_give_stream (self->gpu, stream);
    }
}

static gboolean
free_in_stream_order (CumemBlock *block)
{
  CumemDriverPool *self = block->data;
  g_auto (CumemFenceSet) fences = { 0 };
  g_auto (CumemScope) scope = { 0 };

  cumem_history_collect (&(CumemSpan){ block, block->address, block->size }, &fences, NULL);
  if (!cumem_fence_set_order (&fences, self->frees, NULL))
    return FALSE;

  cumem_scope_enter_quietly (&scope, self->gpu);
  self->gpu->driver->MemFreeAsync (block->address, self->frees->handle);
  return TRUE;
}

static void
allow_peer (CumemBlock *block, CumemGpu *gpu)
{
  CumemDriverPool *self = block->data;
  CUdevice peer = gpu->device_info.device;
  CUmemAccessDesc access = { { .type = CU_MEM_LOCATION_TYPE_DEVICE, .id = peer }, CU_MEM_ACCESS_FLAGS_PROT_READWRITE };
  guint64 bit = (guint64) 1 << (peer % 64);

  /* Without it the driver copies through the host, so a failure costs only speed. */
  if (!(__atomic_fetch_or (&self->peers, bit, __ATOMIC_RELAXED) & bit))
    self->gpu->driver->MemPoolSetAccess (self->handle, &access, 1);
}

static const CumemBacking pool_backing = { free_now, free_in_stream_order, allow_peer };

CumemBlock *
cumem_driver_pool_alloc (CumemDriverPool *self, gsize size, CumemQueue *queue, GError **error)
{
  CumemGpu *gpu = self->gpu;
  g_auto (CumemScope) scope = { 0 };
  g_autoptr (CumemBlock) block = NULL;
  g_autoptr (CumemFence) fence = NULL;
  CUdeviceptr address = 0;
  CUstream stream;
  CUresult result;
  gboolean ok;

  if (!cumem_scope_enter (&scope, gpu, error))
    return NULL;
  stream = queue != NULL ? queue->handle : cumem_gpu_take_stream (gpu, error);
  if (stream == NULL)
    return NULL;

  result = gpu->driver->MemAllocFromPoolAsync (&address, size, self->handle, stream);
  if (result != CUDA_SUCCESS)
    ok = cumem_allocate_fail (gpu, CUMEM_MEMORY_KIND_DEVICE, size, result, error);
  else if (queue == NULL)
    ok = cumem_gpu_drain_stream (gpu, stream, error);
  else
    {
      fence = cumem_fence_new_recorded (queue, FALSE, error);
      ok = fence != NULL;
    }
  if (queue == NULL)
    cumem_gpu_give_stream (gpu, stream);

  if (!ok)
    {
      if (result == CUDA_SUCCESS)
        gpu->driver->MemFreeAsync (address, self->frees->handle);
      return NULL;
    }

  block = cumem_block_new (gpu, CUMEM_MEMORY_KIND_DEVICE, address, size, &pool_backing, self);
  if (fence != NULL)
    cumem_history_append (block, fence);
  return cumem_block_publish (g_steal_pointer (&block));
}

/* The driver releases freed memory only once the host has waited for the free. */
static void
wait_for_frees (CumemBlock *block)
{
  CumemDriverPool *self = block->data;

  cumem_gpu_drain_stream (self->gpu, self->frees->handle, NULL);
}

static const CumemBacking frees_backing = { .free = wait_for_frees };

CumemBlock *
cumem_driver_pool_mark_frees (CumemDriverPool *self)
{
  CumemBlock *block = cumem_handle_block_new (self->gpu, &frees_backing, self);
  g_autoptr (CumemFence) fence = cumem_fence_new_recorded (self->frees, FALSE, NULL);

  if (fence != NULL)
    cumem_history_append (block, fence);
  return block;
}

void
cumem_driver_pool_set_threshold (CumemDriverPool *self, guint64 threshold)
{
  g_auto (CumemScope) scope = { 0 };

  if (cumem_scope_enter (&scope, self->gpu, NULL))
    self->gpu->driver->MemPoolSetAttribute (self->handle, CU_MEMPOOL_ATTR_RELEASE_THRESHOLD, &threshold);
}

gboolean
cumem_driver_pool_trim (CumemDriverPool *self, GError **error)
{
  g_auto (CumemScope) scope = { 0 };

  return cumem_scope_enter (&scope, self->gpu, error) &&
         cumem_gpu_drain_stream (self->gpu, self->frees->handle, error) &&
         cumem_gpu_check (self->gpu, self->gpu->driver->MemPoolTrimTo (self->handle, 0), N_ ("Cannot trim the pool"),
                          error);
}
