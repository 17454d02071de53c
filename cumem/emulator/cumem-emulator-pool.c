/* Stream-ordered pools. A pool keeps no blocks, only the count of device memory that is reserved for it. */
#include "config.h"

#include "cumem/emulator/cumem-emulator-memory.h"
#include "cumem/emulator/cumem-emulator-work.h"

/* A GRcBox, which each allocation holds. */
typedef struct
{
  EmuObject object;
  EmuDevice *device;
  GHashTable *access;
  guint64 spare; /* reserved on the device, and in no allocation */
  guint64 threshold;
  GQueue pending_frees; /* of Block */
} Pool;

typedef struct
{
  EmuRegion region;
  Pool *pool;
  guint64 reserved;
  gconstpointer freeing_stream;
  GList link;
} Block;

typedef struct
{
  EmuOperation operation;
  guint64 address;
} AddressOperation;

static void
trim (Pool *pool, guint64 keep)
{
  guint64 excess = pool->spare - MIN (pool->spare, keep);

  pool->spare -= excess;
  pool->device->used -= excess;
}

static void
clear_pool (gpointer data)
{
  Pool *pool = data;

  g_hash_table_unref (pool->access);
  emu_device_unref (pool->device);
}

static void
destroy_pool (EmuObject *object)
{
  Pool *pool = (Pool *) object;

  pool->threshold = 0;
  trim (pool, 0);
  g_rc_box_release_full (pool, clear_pool);
}

static const EmuClass pool_class = { .counted = TRUE, .destroy = destroy_pool };

#define FIND_POOL(handle)                                                                                              \
  Pool *pool = emu_object_find ((handle), &pool_class);                                                                \
  if (pool == NULL)                                                                                                    \
  return CUDA_ERROR_INVALID_VALUE

CUresult
emu_MemPoolCreate (CUmemoryPool *handle, const CUmemPoolProps *properties)
{
  EMU_ENTER (EMU_UNSAFE);
  EmuDevice *device = emu_device_find_by_location (&properties->location);
  Pool *pool;

  if (device == NULL || properties->allocType != CU_MEM_ALLOCATION_TYPE_PINNED)
    return CUDA_ERROR_INVALID_VALUE;
  if (!device->features.pools)
    return CUDA_ERROR_NOT_SUPPORTED;

  pool = g_rc_box_new0 (Pool);
  pool->device = g_rc_box_acquire (device);
  pool->access = g_hash_table_new (NULL, NULL);
  g_hash_table_insert (pool->access, GINT_TO_POINTER (device->id),
                       GUINT_TO_POINTER (CU_MEM_ACCESS_FLAGS_PROT_READWRITE));
  *handle = emu_object_add (&pool->object, &pool_class, NULL);
  return CUDA_SUCCESS;
}

CUresult
emu_MemPoolDestroy (CUmemoryPool handle)
{
  EMU_ENTER (EMU_UNSAFE | EMU_RELEASES);
  FIND_POOL (handle);

  emu_object_destroy (&pool->object);
  return call.fault;
}

CUresult
emu_MemPoolSetAttribute (CUmemoryPool handle, CUmemPool_attribute attribute, void *value)
{
  EMU_ENTER (EMU_PLAIN);
  FIND_POOL (handle);

  switch (attribute)
    {
    case CU_MEMPOOL_ATTR_RELEASE_THRESHOLD:
      pool->threshold = *(const cuuint64_t *) value;
      return CUDA_SUCCESS;
    case CU_MEMPOOL_ATTR_REUSE_FOLLOW_EVENT_DEPENDENCIES:
    case CU_MEMPOOL_ATTR_REUSE_ALLOW_OPPORTUNISTIC:
    case CU_MEMPOOL_ATTR_REUSE_ALLOW_INTERNAL_DEPENDENCIES:
      return CUDA_SUCCESS;
    default:
      return CUDA_ERROR_INVALID_VALUE;
    }
}

CUresult
emu_MemPoolSetAccess (CUmemoryPool handle, const CUmemAccessDesc *grants, size_t n_grants)
{
  EMU_ENTER (EMU_PLAIN);
  FIND_POOL (handle);

  return emu_access_update (pool->access, pool->device, grants, n_grants);
}

CUresult
emu_MemPoolTrimTo (CUmemoryPool handle, size_t keep)
{
  EMU_ENTER (EMU_UNSAFE);
  FIND_POOL (handle);

  trim (pool, keep);
  return CUDA_SUCCESS;
}

/* Makes `size` bytes spare. Takes them from the device or, if that is full, from frees that are queued on the same stream. */
static CUresult
reserve (Pool *pool, guint64 size, const EmuStream *stream)
{
  guint64 available = pool->device->total - pool->device->used;

  for (GList *link = pool->pending_frees.head; link != NULL && size > pool->spare + available; link = link->next)
    {
      Block *block = link->data;

      if (block->freeing_stream == stream->object.handle)
        {
          pool->spare += block->reserved;
          block->reserved = 0;
        }
    }

  if (size > pool->spare)
    {
      EMU_TRY (emu_device_charge (pool->device, size - pool->spare));
      pool->spare = size;
    }

  return CUDA_SUCCESS;
}

static void
release_block (EmuRegion *region)
{
  Block *block = (Block *) region;
  Pool *pool = block->pool;

  if (region->free_pending)
    g_queue_unlink (&pool->pending_frees, &block->link);

  emu_heap_free (region->range.start, region->range.size);
  pool->spare += block->reserved;
  trim (pool, pool->threshold);
  g_rc_box_release_full (pool, clear_pool);
}

static CUresult
submit_for_address (EmuStream *stream, void (*finish) (gpointer operation), guint64 address)
{
  AddressOperation *operation = g_new0 (AddressOperation, 1);

  operation->operation.finish = finish;
  operation->address = address;
  return emu_queue_submit (stream, &operation->operation);
}

static void
finish_alloc (gpointer data)
{
  const AddressOperation *operation = data;
  EmuRegion *region = emu_region_find (operation->address, 1);

  if (region != NULL)
    region->allocation_pending = FALSE;
}

/* Also makes sure that queuing the next operation cannot fail. */
static CUresult
use_stream (EmuCall *call, CUstream stream)
{
  EMU_TRY (emu_call_use_stream (call, stream));
  EMU_TRY (emu_capture_check_stream (call->stream));
  EMU_TRY (emu_capture_check_unsafe_call ());
  return emu_workers_start () ? CUDA_SUCCESS : CUDA_ERROR_OUT_OF_MEMORY;
}

CUresult
emu_MemAllocFromPoolAsync (CUdeviceptr *address, size_t size, CUmemoryPool handle, CUstream stream)
{
  EMU_ENTER (EMU_PLAIN);
  Block *block;

  EMU_TRY (use_stream (&call, stream));
  FIND_POOL (handle);

  *address = 0;
  if (size == 0)
    return CUDA_SUCCESS;

  EMU_TRY (reserve (pool, size, call.stream));
  *address = emu_heap_alloc (size);
  if (*address == 0)
    {
      trim (pool, 0);
      return CUDA_ERROR_OUT_OF_MEMORY;
    }

  pool->spare -= size;
  block = g_new0 (Block, 1);
  block->pool = g_rc_box_acquire (pool);
  block->reserved = size;
  block->link.data = block;
  block->region.access = pool->access;
  block->region.allocation_pending = TRUE;
  emu_region_add (&block->region, EMU_REGION_POOLED, pool->device, NULL, (EmuRange){ *address, size }, release_block);
  return submit_for_address (call.stream, finish_alloc, *address);
}

static void
finish_free (gpointer data)
{
  const AddressOperation *operation = data;

  emu_region_free (emu_region_find (operation->address, 1));
}

CUresult
emu_MemFreeAsync (CUdeviceptr address, CUstream stream)
{
  EMU_ENTER (EMU_RELEASES);
  EmuRegion *region;

  EMU_TRY (use_stream (&call, stream));
  if (address == 0)
    return call.fault;

  region = emu_region_find_base (address);
  if (region == NULL || (region->kind != EMU_REGION_POOLED && region->kind != EMU_REGION_DEVICE))
    return CUDA_ERROR_INVALID_VALUE;

  region->free_pending = TRUE;
  emu_object_remove (&region->object);
  if (region->kind == EMU_REGION_POOLED)
    {
      Block *block = (Block *) region;

      block->freeing_stream = call.stream->object.handle;
      g_queue_push_tail_link (&block->pool->pending_frees, &block->link);
    }

  EMU_TRY (submit_for_address (call.stream, finish_free, address));
  return call.fault;
}
