#include "config.h"

#include <glib/gi18n-lib.h>
#include <sys/mman.h>

#include "cumem/core/backing/cumem-allocate.h"
#include "cumem/core/backing/cumem-inherit.h"
#include "cumem/core/order/cumem-registry.h"
#include "cumem/host/cumem-host-limits.h"
#include "cumem/host/cumem-host-pages.h"

gboolean
cumem_allocate_fail (CumemGpu *gpu, CumemMemoryKind kind, gsize size, CUresult result, GError **error)
{
  g_autofree char *asked = cumem_format_size (size);
  g_autofree char *total = cumem_format_size (gpu->device_info.total_memory);
  g_autofree char *available = NULL;
  size_t free_bytes = 0, total_bytes = 0;

  if (kind == CUMEM_MEMORY_KIND_MANAGED)
    return cumem_driver_fail (gpu->driver, result, error, _ ("Cannot allocate %s of managed memory"), asked);
  if (kind != CUMEM_MEMORY_KIND_DEVICE)
    return cumem_driver_fail (gpu->driver, result, error, _ ("Cannot allocate %s of pinned memory"), asked);
  if (result != CUDA_ERROR_OUT_OF_MEMORY || gpu->driver->MemGetInfo (&free_bytes, &total_bytes) != CUDA_SUCCESS)
    return cumem_driver_fail (gpu->driver, result, error, _ ("Cannot allocate %s on %s"), asked, gpu->device_info.name);

  available = cumem_format_size (free_bytes);
  g_set_error (error, CUMEM_ERROR, CUMEM_ERROR_OUT_OF_MEMORY,
               _ ("Cannot allocate %s on %s: %s of %s is free; close memory that is no longer needed "
                  "(CUDA_ERROR_OUT_OF_MEMORY)"),
               asked, gpu->device_info.name, available, total);
  return FALSE;
}

CUresult
cumem_host_register (CumemGpu *gpu, gpointer data, gsize size, guint flags, CUdeviceptr *device_address)
{
  CUresult result =
      gpu->driver->MemHostRegister (data, size, CU_MEMHOSTREGISTER_PORTABLE | CU_MEMHOSTREGISTER_DEVICEMAP | flags);

  if (result != CUDA_SUCCESS)
    return result;

  result = gpu->driver->MemHostGetDevicePointer (device_address, data, 0);
  if (result != CUDA_SUCCESS)
    gpu->driver->MemHostUnregister (data);
  return result;
}

static void
free_device (CumemBlock *block)
{
  block->gpu->driver->MemFree (block->address);
}

static const CumemBacking device_backing = { .free = free_device, .stalls = TRUE };

static void
free_driver_pinned (CumemBlock *block)
{
  block->gpu->driver->MemFreeHost (block->data);
}

static const CumemBacking driver_pinned_backing = { .free = free_driver_pinned, .stalls = TRUE };

static void
free_pinned_pages (CumemBlock *block)
{
  cumem_inherit_remove (block);
  block->gpu->driver->MemHostUnregister (block->data);
  cumem_host_pages_unmap (block->data, block->size);
}

static const CumemBacking pinned_pages_backing = { .free = free_pinned_pages, .stalls = TRUE };

static void
free_host (CumemBlock *block)
{
  cumem_host_pages_free (block->data, block->size, CUMEM_HUGE_PAGE_SIZE);
}

static const CumemBacking host_backing = { .free = free_host };

static CumemBlock *
allocate_host (CumemGpu *gpu, gsize size, GError **error)
{
  gpointer data = cumem_host_pages_allocate (size, CUMEM_HUGE_PAGE_SIZE, error);

  return data != NULL ? cumem_block_new (gpu, CUMEM_MEMORY_KIND_HOST, (guintptr) data, size, &host_backing, data)
                      : NULL;
}

/* Most of the driver's time goes to faulting in small pages one by one, which this avoids. */
static CumemBlock *
allocate_pinned_pages (CumemGpu *gpu, gsize size, GError **error)
{
  gpointer pages = cumem_host_pages_map (size, gpu->device_info.numa_node, error);
  CUdeviceptr device_address = 0;
  CumemBlock *block;
  CUresult result;

  if (pages == NULL)
    return NULL;

  /* See cumem-inherit.h. */
  if (madvise (pages, size, MADV_DONTFORK) != 0)
    {
      cumem_host_pages_unmap (pages, size);
      cumem_allocate_fail (gpu, CUMEM_MEMORY_KIND_PINNED, size, CUDA_ERROR_OUT_OF_MEMORY, error);
      return NULL;
    }
  cumem_host_pages_touch (pages, size, cumem_gpu_get_threads (gpu));

  result = cumem_host_register (gpu, pages, size, 0, &device_address);
  if (result != CUDA_SUCCESS)
    {
      cumem_host_pages_unmap (pages, size);
      cumem_allocate_fail (gpu, CUMEM_MEMORY_KIND_PINNED, size, result, error);
      return NULL;
    }

  block = cumem_block_new (gpu, CUMEM_MEMORY_KIND_PINNED, (guintptr) pages, size, &pinned_pages_backing, pages);
  block->device_address = device_address;
  cumem_inherit_add (block);
  return block;
}

static CumemBlock *
allocate_from_driver (CumemGpu *gpu, CumemMemoryKind kind, gsize size, GError **error)
{
  CUdeviceptr address = 0;
  void *host = NULL;
  CUresult result;

  /* Without concurrent access, the CPU faults on managed memory while any kernel of any library runs. Pinned memory has
   * one address too, and never faults. */
  if (kind == CUMEM_MEMORY_KIND_DEVICE)
    result = gpu->driver->MemAlloc (&address, size);
  else if (kind == CUMEM_MEMORY_KIND_MANAGED && cumem_gpu_has_concurrent_access (gpu))
    result = gpu->driver->MemAllocManaged (&address, size, CU_MEM_ATTACH_GLOBAL);
  else if (cumem_host_check_ram (size, error))
    result = gpu->driver->MemHostAlloc (&host, size, CU_MEMHOSTALLOC_PORTABLE | CU_MEMHOSTALLOC_DEVICEMAP);
  else
    return NULL;

  if (result != CUDA_SUCCESS)
    {
      cumem_allocate_fail (gpu, kind, size, result, error);
      return NULL;
    }

  if (host != NULL)
    return cumem_block_new (gpu, kind, (guintptr) host, size, &driver_pinned_backing, host);
  return cumem_block_new (gpu, kind, address, size, &device_backing, NULL);
}

CumemBlock *
cumem_allocate (CumemGpu *gpu, CumemMemoryKind kind, gsize size, GError **error)
{
  g_auto (CumemScope) scope = { 0 };
  CumemBlock *block;

  if (kind == CUMEM_MEMORY_KIND_HOST)
    block = allocate_host (gpu, size, error);
  else if (!cumem_scope_enter (&scope, gpu, error))
    return NULL;
  else if (kind == CUMEM_MEMORY_KIND_PINNED && size >= CUMEM_HUGE_PAGE_SIZE &&
           (gpu->device_info.features & CUMEM_DEVICE_FEATURES_REGISTER) && gpu->device_info.register_keeps_address)
    block = allocate_pinned_pages (gpu, size, error);
  else
    block = allocate_from_driver (gpu, kind, size, error);

  return block != NULL ? cumem_block_publish (block) : NULL;
}
