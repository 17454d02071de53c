#include "config.h"

#include "cumem/core/backing/cumem-virtual-range.h"

#include <fcntl.h>

#include "cumem/core/backing/cumem-allocate.h"

/* The mapping that holds a granule. It must be unmapped and granted as it was mapped. */
struct _CumemGranule
{
  guint64 start, end; /* 0 if there is none */
  guint64 peers;      /* atomic, in its first granule; a bit for each device that has been given access */
};

static CumemGranule *
get_granule (const CumemVirtualRange *self, guint64 address)
{
  return &self->granules[(address - self->address) / self->granularity];
}

static void
set_granules (CumemVirtualRange *self, guint64 address, gsize size, CumemGranule value)
{
  for (gsize offset = 0; offset < size; offset += self->granularity)
    *get_granule (self, address + offset) = value;
}

CumemVirtualRange *
cumem_virtual_range_new (CumemGpu *gpu, gsize size, gboolean shareable, GError **error)
{
  const CumemDriver *driver = gpu->driver;
  g_autofree CumemVirtualRange *self = g_new0 (CumemVirtualRange, 1);
  CUresult result = CUDA_ERROR_OUT_OF_MEMORY;
  CUdeviceptr address = 0;

  self->gpu = gpu;
  self->properties.type = CU_MEM_ALLOCATION_TYPE_PINNED;
  self->properties.location.type = CU_MEM_LOCATION_TYPE_DEVICE;
  self->properties.location.id = gpu->device_info.device;
  if (shareable)
    self->properties.requestedHandleTypes = CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR;

  if (size <= gpu->device_info.total_memory)
    result =
        driver->MemGetAllocationGranularity (&self->granularity, &self->properties, CU_MEM_ALLOC_GRANULARITY_MINIMUM);
  if (result == CUDA_SUCCESS)
    {
      self->reserved = cumem_virtual_range_round_up (self, MAX (size, 1));
      result = driver->MemAddressReserve (&address, self->reserved, 0, 0, 0);
    }
  if (result != CUDA_SUCCESS)
    {
      cumem_allocate_fail (gpu, CUMEM_MEMORY_KIND_DEVICE, size, result, error);
      return NULL;
    }

  self->address = address;
  self->granules = g_new0 (CumemGranule, self->reserved / self->granularity);
  return g_steal_pointer (&self);
}

void
cumem_virtual_range_unmap (CumemVirtualRange *self, guint64 address, gsize size)
{
  for (guint64 end = address + size; address < end;)
    {
      gsize length = get_granule (self, address)->end - address;

      self->gpu->driver->MemUnmap (address, length);
      set_granules (self, address, length, (CumemGranule){ 0 });
      address += length;
    }
}

void
cumem_virtual_range_free (CumemVirtualRange *self)
{
  cumem_virtual_range_unmap (self, self->address, self->mapped);
  self->gpu->driver->MemAddressFree (self->address, self->reserved);
  g_free (self->granules);
  g_free (self);
}

/* From here on the mapping holds the memory, so the handle can go. */
static CUresult
map_handle (CumemVirtualRange *self, CUmemGenericAllocationHandle handle, guint64 address, gsize size)
{
  const CumemDriver *driver = self->gpu->driver;
  CUmemAccessDesc access = { self->properties.location, CU_MEM_ACCESS_FLAGS_PROT_READWRITE };
  CUresult result = driver->MemMap (address, size, 0, handle, 0);

  if (result != CUDA_SUCCESS)
    return result;

  result = driver->MemSetAccess (address, size, &access, 1);
  if (result != CUDA_SUCCESS)
    {
      driver->MemUnmap (address, size);
      return result;
    }

  set_granules (self, address, size, (CumemGranule){ address, address + size });
  return CUDA_SUCCESS;
}

gboolean
cumem_virtual_range_map (CumemVirtualRange *self, guint64 address, gsize size, gsize step, GError **error)
{
  const CumemDriver *driver = self->gpu->driver;
  size_t free_bytes = 0, total_bytes = 0;
  CUresult result = driver->MemGetInfo (&free_bytes, &total_bytes);

  /* Asking first keeps a hopeless request from taking all the memory for a while. It also reports a lost context. */
  if (result == CUDA_SUCCESS && free_bytes < size)
    result = CUDA_ERROR_OUT_OF_MEMORY;
  if (result != CUDA_SUCCESS)
    return cumem_allocate_fail (self->gpu, CUMEM_MEMORY_KIND_DEVICE, size, result, error);

  step = MAX (step / self->granularity, 1) * self->granularity;
  for (gsize done = 0; done < size; done += step)
    {
      gsize length = MIN (step, size - done);
      CUmemGenericAllocationHandle handle = 0;

      result = driver->MemCreate (&handle, length, &self->properties, 0);
      if (result == CUDA_SUCCESS)
        {
          result = map_handle (self, handle, address + done, length);
          driver->MemRelease (handle);
        }
      if (result != CUDA_SUCCESS)
        {
          cumem_virtual_range_unmap (self, address, done);
          return cumem_allocate_fail (self->gpu, CUMEM_MEMORY_KIND_DEVICE, size, result, error);
        }
    }
  return TRUE;
}

gboolean
cumem_virtual_range_extend (CumemVirtualRange *self, gsize size, int *fd, GError **error)
{
  const CumemDriver *driver = self->gpu->driver;
  CUmemGenericAllocationHandle handle = 0;
  CUresult result = driver->MemCreate (&handle, size, &self->properties, 0);

  if (result != CUDA_SUCCESS)
    return cumem_allocate_fail (self->gpu, CUMEM_MEMORY_KIND_DEVICE, size, result, error);

  result = map_handle (self, handle, self->address + self->mapped, size);
  if (result == CUDA_SUCCESS)
    self->mapped += size;
  if (result == CUDA_SUCCESS && fd != NULL)
    {
      result = driver->MemExportToShareableHandle (fd, handle, CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR, 0);
      if (result == CUDA_SUCCESS)
        fcntl (*fd, F_SETFD, FD_CLOEXEC);
      else
        *fd = -1;
    }
  driver->MemRelease (handle);

  return result == CUDA_SUCCESS || cumem_allocate_fail (self->gpu, CUMEM_MEMORY_KIND_DEVICE, size, result, error);
}

gboolean
cumem_virtual_range_narrow (const CumemVirtualRange *self, guint64 *start, guint64 *end)
{
  const CumemGranule *first, *last;

  if (*end - *start < self->granularity)
    return FALSE;

  first = get_granule (self, *start);
  last = get_granule (self, *end - 1);
  if (first->start < *start)
    *start = first->end;
  if (last->end > *end)
    *end = last->start;
  return *start < *end;
}

void
cumem_virtual_range_allow_peer (CumemVirtualRange *self, guint64 address, gsize size, const CumemGpu *peer)
{
  CUdevice device = peer->device_info.device;
  CUmemAccessDesc access = { { .type = CU_MEM_LOCATION_TYPE_DEVICE, .id = device },
                             CU_MEM_ACCESS_FLAGS_PROT_READWRITE };
  guint64 bit = (guint64) 1 << (device % 64);

  for (guint64 end = address + size; address < end; address = get_granule (self, address)->end)
    {
      CumemGranule *first = get_granule (self, get_granule (self, address)->start);

      if (!(__atomic_load_n (&first->peers, __ATOMIC_ACQUIRE) & bit) &&
          self->gpu->driver->MemSetAccess (first->start, first->end - first->start, &access, 1) == CUDA_SUCCESS)
        __atomic_fetch_or (&first->peers, bit, __ATOMIC_RELEASE);
    }
}

CUresult
cumem_virtual_range_import (CumemVirtualRange *self, int fd)
{
  const CumemDriver *driver = self->gpu->driver;
  CUmemGenericAllocationHandle handle = 0;
  CUresult result =
      driver->MemImportFromShareableHandle (&handle, GINT_TO_POINTER (fd), CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR);

  if (result != CUDA_SUCCESS)
    return result;

  result = map_handle (self, handle, self->address, self->reserved);
  if (result == CUDA_SUCCESS)
    self->mapped = self->reserved;
  driver->MemRelease (handle);
  return result;
}
