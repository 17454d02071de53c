#include "config.h"

#include <glib/gi18n-lib.h>

#include "cumem/core/order/cumem-operation.h"
#include "cumem/core/pool/cumem-cache.h"
#include "cumem/cumem-enum-types.h"
#include "cumem/cumem-managed-memory.h"
#include "cumem/objects/common/cumem-object-private.h"
#include "cumem/objects/context/cumem-stream-private.h"
#include "cumem/objects/memory/cumem-memory-base-private.h"

/**
 * SECTION:cumem-managed-memory
 * @title: CumemManagedMemory
 * @short_description: Unified memory
 *
 * Managed memory has one address for the CPU and the GPU, and the driver moves its pages to whichever touches them.
 * Prefetching moves them ahead of time, which is much faster than a fault for each.
 *
 * Without %CUMEM_DEVICE_FEATURES_CONCURRENT_MANAGED_ACCESS, as under WSL2, the CPU would fault on the driver's managed
 * memory while any kernel runs. There Cumem allocates pinned memory instead, which kernels reach over the bus.
 *
 * Its methods are those of #CumemMemory. It is also a #GInitable. All functions are thread-safe.
 *
 * |[<!-- language="C" -->
 * g_autoptr (CumemManagedMemory) memory = cumem_managed_memory_new (context, size, &error);
 *
 * cumem_managed_memory_prefetch (memory, CUMEM_LOCATION_DEVICE, stream, &error);
 * ]|
 */

/**
 * CumemManagedMemory:
 *
 * Unified memory.
 *
 * Since: 0.1
 */
struct _CumemManagedMemory
{
  CumemMemoryBase base;
};

CUMEM_DEFINE_MEMORY_TYPE (CumemManagedMemory, cumem_managed_memory, CUMEM_MEMORY_KIND_MANAGED)

/**
 * cumem_managed_memory_new:
 * @context: a context
 * @size: how many bytes, which may be 0
 * @error: return location for a #GError
 *
 * Allocates managed memory with undefined contents from the context's pool.
 *
 * Fails with %CUMEM_ERROR_OUT_OF_MEMORY.
 *
 * Returns: (transfer full): the memory
 * Since: 0.1
 */
CumemManagedMemory *
cumem_managed_memory_new (CumemContext *context, gsize size, GError **error)
{
  return cumem_managed_memory_new_full (context, size, CUMEM_ALLOC_FLAGS_NONE, error);
}

/**
 * cumem_managed_memory_new_full:
 * @context: a context
 * @size: how many bytes, which may be 0
 * @flags: how to allocate them
 * @error: return location for a #GError
 *
 * Like cumem_pool_alloc(), but on the context's managed pool.
 *
 * Returns: (transfer full): the memory
 * Since: 0.1
 */
CumemManagedMemory *
cumem_managed_memory_new_full (CumemContext *context, gsize size, CumemAllocFlags flags, GError **error)
{
  return (gpointer) cumem_memory_allocate (context, NULL, CUMEM_MEMORY_KIND_MANAGED, size, flags, NULL, error);
}

/**
 * cumem_managed_memory_new_for_address:
 * @context: a context
 * @address: the first byte
 * @size: how many bytes
 * @access: what may be done with them
 * @owner: (nullable): what keeps them alive, which is held until their last object and its work are gone
 * @error: return location for a #GError
 *
 * Borrows managed memory that somebody else allocated. Bytes inside a live Cumem memory give a view of it.
 *
 * Fails with %CUMEM_ERROR_INVALID_ARGUMENT if they are something else, and with %CUMEM_ERROR_OUT_OF_RANGE if they
 * reach past their allocation.
 *
 * Returns: (transfer full): the memory
 * Since: 0.1
 */
CumemManagedMemory *
cumem_managed_memory_new_for_address (CumemContext *context, guint64 address, gsize size, CumemAccess access,
                                      GObject *owner, GError **error)
{
  return cumem_memory_base_new_for_address (context, CUMEM_MEMORY_KIND_MANAGED, address, size, access, owner, error);
}

typedef struct
{
  const CumemSpan *span;
  CUdevice target;
} Prefetch;

static gboolean
prepare (CumemManagedMemory *self, CumemLocation location, CumemSpan *span, CUdevice *target, GError **error)
{
  const CumemDeviceInfo *device_info;

  if (!cumem_check_argument ((guint) location <= CUMEM_LOCATION_DEVICE, CUMEM_TYPE_LOCATION, location, error) ||
      !cumem_memory_acquire (CUMEM_MEMORY (self), CUMEM_ACCESS_READ, span, error))
    return FALSE;

  device_info = &span->block->gpu->device_info;
  *target = location == CUMEM_LOCATION_DEVICE ? device_info->device : CU_DEVICE_CPU;
  if (device_info->features & CUMEM_DEVICE_FEATURES_CONCURRENT_MANAGED_ACCESS)
    return TRUE;

  g_set_error (error, CUMEM_ERROR, CUMEM_ERROR_NOT_SUPPORTED,
               _ ("Cannot prefetch or advise managed memory: %s moves it only when a kernel starts or ends"),
               device_info->name);
  return FALSE;
}

static gboolean
prefetch (CumemOperation *op, gpointer data, GError **error)
{
  const Prefetch *job = data;
  CumemGpu *gpu = job->span->block->gpu;
  CUstream stream = cumem_operation_use_gpu (op, gpu, error);

  return stream != NULL &&
         cumem_gpu_check (gpu, gpu->driver->MemPrefetchAsync (job->span->address, job->span->size, job->target, stream),
                          N_ ("Cannot prefetch the memory"), error);
}

/**
 * cumem_managed_memory_prefetch:
 * @self: managed memory
 * @location: where its pages should be
 * @stream: (nullable): where to queue the move, or %NULL to wait for it
 * @error: return location for a #GError
 *
 * Moves the pages now rather than when they are touched. It is ordered like a read.
 *
 * Fails with %CUMEM_ERROR_NOT_SUPPORTED without %CUMEM_DEVICE_FEATURES_CONCURRENT_MANAGED_ACCESS.
 *
 * Returns: %TRUE if the move is done or queued
 * Since: 0.1
 */
gboolean
cumem_managed_memory_prefetch (CumemManagedMemory *self, CumemLocation location, CumemStream *stream, GError **error)
{
  g_auto (CumemSpan) span = { 0 };
  Prefetch job = { &span };
  CumemOperation op;
  CumemQueue *queue;

  g_return_val_if_fail (CUMEM_IS_MANAGED_MEMORY (self), FALSE);
  g_return_val_if_fail (stream == NULL || CUMEM_IS_STREAM (stream), FALSE);
  g_return_val_if_fail (error == NULL || *error == NULL, FALSE);

  if (!prepare (self, location, &span, &job.target, error) || !cumem_stream_get_queue (stream, &queue, error))
    return FALSE;

  cumem_operation_init (&op, queue);
  cumem_operation_add (&op, &span, CUMEM_ACCESS_READ);
  return cumem_operation_run (&op, span.size > 0 ? prefetch : NULL, &job, error);
}

/**
 * cumem_managed_memory_advise:
 * @self: managed memory
 * @advice: the hint
 * @location: the location that it applies to
 * @error: return location for a #GError
 *
 * Tells the driver how the memory will be used. Advice holds for whole pages, which small allocations may share.
 * Memory that has been given advice is freed when it is dropped, so a pool does not pass the advice on.
 *
 * Fails with %CUMEM_ERROR_NOT_SUPPORTED without %CUMEM_DEVICE_FEATURES_CONCURRENT_MANAGED_ACCESS.
 *
 * Returns: %TRUE on success
 * Since: 0.1
 */
gboolean
cumem_managed_memory_advise (CumemManagedMemory *self, CumemAdvice advice, CumemLocation location, GError **error)
{
  static const CUmem_advise hints[] = {
    CU_MEM_ADVISE_SET_READ_MOSTLY,          CU_MEM_ADVISE_UNSET_READ_MOSTLY, CU_MEM_ADVISE_SET_PREFERRED_LOCATION,
    CU_MEM_ADVISE_UNSET_PREFERRED_LOCATION, CU_MEM_ADVISE_SET_ACCESSED_BY,   CU_MEM_ADVISE_UNSET_ACCESSED_BY,
  };
  g_auto (CumemSpan) span = { 0 };
  g_auto (CumemScope) scope = { 0 };
  CUdevice target = 0;
  CumemGpu *gpu;

  g_return_val_if_fail (CUMEM_IS_MANAGED_MEMORY (self), FALSE);
  g_return_val_if_fail (error == NULL || *error == NULL, FALSE);

  if (!cumem_check_argument ((guint) advice < G_N_ELEMENTS (hints), CUMEM_TYPE_ADVICE, advice, error) ||
      !prepare (self, location, &span, &target, error))
    return FALSE;

  cumem_cache_exclude (span.block);
  gpu = span.block->gpu;
  return span.size == 0 ||
         (cumem_scope_enter (&scope, gpu, error) &&
          cumem_gpu_check (gpu, gpu->driver->MemAdvise (span.address, span.size, hints[advice], target),
                           N_ ("Cannot apply the advice to managed memory"), error));
}
