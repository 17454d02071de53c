#include "config.h"

#include "cumem/core/backing/cumem-virtual-range.h"

#include <fcntl.h>

#include "cumem/core/backing/cumem-allocate.h"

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
  self->pieces = g_array_new (FALSE, FALSE, sizeof (gsize));
  self->peers = g_hash_table_new (NULL, NULL);
  g_mutex_init (&self->peers_lock);
  return g_steal_pointer (&self);
}

void
cumem_virtual_range_free (CumemVirtualRange *self)
{
  const CumemDriver *driver = self->gpu->driver;
  guint64 address = self->address;

  for (guint i = 0; i < self->pieces->len; i++)
    {
      gsize size = g_array_index (self->pieces, gsize, i);

      driver->MemUnmap (address, size);
      address += size;
    }

  driver->MemAddressFree (self->address, self->reserved);
  g_array_unref (self->pieces);
  g_hash_table_unref (self->peers);
  g_mutex_clear (&self->peers_lock);
  g_free (self);
}

/* From here on the mapping holds the memory, so the handle can go. */
static CUresult
map_piece (CumemVirtualRange *self, CUmemGenericAllocationHandle handle, gsize size)
{
  const CumemDriver *driver = self->gpu->driver;
  CUmemAccessDesc access = { self->properties.location, CU_MEM_ACCESS_FLAGS_PROT_READWRITE };
  guint64 address = self->address + self->mapped;
  CUresult result = driver->MemMap (address, size, 0, handle, 0);

  if (result != CUDA_SUCCESS)
    return result;

  result = driver->MemSetAccess (address, size, &access, 1);
  if (result != CUDA_SUCCESS)
    {
      driver->MemUnmap (address, size);
      return result;
    }

  g_array_append_val (self->pieces, size);
  self->mapped += size;
  return CUDA_SUCCESS;
}

gboolean
cumem_virtual_range_extend (CumemVirtualRange *self, gsize size, int *fd, GError **error)
{
  const CumemDriver *driver = self->gpu->driver;
  CUmemGenericAllocationHandle handle = 0;
  CUresult result = driver->MemCreate (&handle, size, &self->properties, 0);

  if (result != CUDA_SUCCESS)
    return cumem_allocate_fail (self->gpu, CUMEM_MEMORY_KIND_DEVICE, size, result, error);

  result = map_piece (self, handle, size);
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

void
cumem_virtual_range_allow_peer (CumemVirtualRange *self, gsize size, const CumemGpu *peer)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->peers_lock);
  CUdevice device = peer->device_info.device;
  CUmemAccessDesc access = { { .type = CU_MEM_LOCATION_TYPE_DEVICE, .id = device },
                             CU_MEM_ACCESS_FLAGS_PROT_READWRITE };
  gsize granted = GPOINTER_TO_SIZE (g_hash_table_lookup (self->peers, GINT_TO_POINTER (device)));

  if (size > granted &&
      self->gpu->driver->MemSetAccess (self->address + granted, size - granted, &access, 1) == CUDA_SUCCESS)
    g_hash_table_insert (self->peers, GINT_TO_POINTER (device), GSIZE_TO_POINTER (size));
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

  result = map_piece (self, handle, self->reserved);
  driver->MemRelease (handle);
  return result;
}
