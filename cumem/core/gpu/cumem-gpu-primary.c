#include "config.h"

#include <glib/gi18n-lib.h>

#include "cumem/core/gpu/cumem-gpu-primary.h"
#include "cumem/core/gpu/cumem-scope.h"

static gpointer
primary_new (CumemGpu *gpu, GError **error)
{
  return cumem_gpu_new_primary (gpu->driver, gpu->device_info.device, error);
}

static void
primary_free (gpointer primary)
{
  cumem_gpu_shutdown (primary);
  cumem_gpu_unref (primary);
}

static CumemGpuPart primary_part = { primary_new, primary_free };

gboolean
cumem_gpu_get_primary (CumemGpu *self, CumemGpu **primary, GError **error)
{
  unsigned int flags = 0;
  int active = FALSE;

  *primary = self->primary ? self : cumem_gpu_peek_part (self, &primary_part);
  if (*primary != NULL)
    return TRUE;

  if (!cumem_gpu_check (self, self->driver->DevicePrimaryCtxGetState (self->device_info.device, &flags, &active),
                        N_ ("Cannot look up the primary context"), error))
    return FALSE;

  if (active)
    *primary = cumem_gpu_get_part (self, &primary_part, error);
  return !active || *primary != NULL;
}
