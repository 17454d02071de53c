#include "config.h"

#include <glib/gi18n-lib.h>
#include <sys/stat.h>

#include "cumem/core/backing/cumem-share.h"

static gboolean
reserve (CumemShare *self, gsize size, GError **error)
{
  if ((self->gpu->device_info.features & CUMEM_DEVICE_FEATURES_SHARING) == 0)
    {
      g_set_error (error, CUMEM_ERROR, CUMEM_ERROR_NOT_SUPPORTED,
                   _ ("Cannot share the memory of %s between processes: the device or its driver has no virtual memory "
                      "with descriptors; share pinned memory instead"),
                   self->gpu->device_info.name);
      return FALSE;
    }

  self->device_bytes = cumem_virtual_range_new (self->gpu, size, TRUE, error);
  if (self->device_bytes == NULL)
    return FALSE;

  self->device_address = self->device_bytes->address;
  return TRUE;
}

/* Clears up to the end of the last granule, because the descriptor exposes all of it to the other process. */
static gboolean
zero (const CumemShare *self, GError **error)
{
  CumemGpu *gpu = self->gpu;
  CUstream stream = cumem_gpu_take_stream (gpu, error);
  gboolean zeroed;

  if (stream == NULL)
    return FALSE;

  zeroed = cumem_gpu_check (gpu, gpu->driver->MemsetD8Async (self->device_address, 0, self->size, stream),
                            N_ ("Cannot clear shareable memory"), error) &&
           cumem_gpu_drain_stream (gpu, stream, error);
  cumem_gpu_give_stream (gpu, stream);
  return zeroed;
}

gboolean
cumem_share_create_device (CumemShare *self, gsize size, GError **error)
{
  if (!reserve (self, size, error))
    return FALSE;

  self->size = self->device_bytes->reserved;
  return cumem_virtual_range_extend (self->device_bytes, self->size, &self->fd, error) && zero (self, error);
}

static gboolean
refuse (const CumemShare *self, const char *reason, GError **error)
{
  g_set_error (error, CUMEM_ERROR, CUMEM_ERROR_INVALID_ARGUMENT,
               /* Translators: a GPU's name, then a clause such as "the size exceeds the device's memory". */
               _ ("Cannot import device memory: the descriptor does not refer to an allocation of %zu bytes on %s "
                  "(%s); pass the descriptor and the description of one export"),
               self->size, self->gpu->device_info.name, reason);
  return FALSE;
}

gboolean
cumem_share_map_device (CumemShare *self, GError **error)
{
  const char *name = NULL;
  struct stat status;
  CUresult result;

  if (fstat (self->fd, &status) != 0 || S_ISFIFO (status.st_mode) || S_ISSOCK (status.st_mode) ||
      S_ISDIR (status.st_mode))
    return refuse (self, _ ("it is a pipe, a socket or a directory"), error);
  if (self->size > self->gpu->device_info.total_memory)
    return refuse (self, _ ("the size exceeds the device's memory"), error);
  if (!reserve (self, self->size, error))
    return FALSE;
  if (self->device_bytes->reserved != self->size)
    return refuse (self, _ ("the size is not a multiple of the device's allocation granularity"), error);

  /* The driver does not tell the size of an import, but it maps no more than there is. */
  result = cumem_virtual_range_import (self->device_bytes, self->fd);
  if (result == CUDA_SUCCESS || result == CUDA_ERROR_OUT_OF_MEMORY || cumem_result_is_fatal (result))
    return cumem_gpu_check (self->gpu, result, N_ ("Cannot import device memory"), error);

  self->gpu->driver->GetErrorName (result, &name);
  return refuse (self, name != NULL ? name : "CUDA_ERROR_UNKNOWN", error);
}
