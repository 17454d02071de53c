#include "config.h"

#include <glib/gi18n-lib.h>

#include "cumem/base/cumem-process.h"
#include "cumem/core/gpu/cumem-scope.h"

static CUresult
enter (CumemScope *self, CumemGpu *gpu)
{
  CUcontext current = NULL;
  CUresult result = CUDA_SUCCESS;

  *self = (CumemScope){ gpu->driver, FALSE, CU_STREAM_CAPTURE_MODE_RELAXED };
  gpu->driver->ThreadExchangeStreamCaptureMode (&self->mode);
  gpu->driver->CtxGetCurrent (&current);
  if (current != gpu->context)
    {
      result = gpu->driver->CtxPushCurrent (gpu->context);
      self->pushed = result == CUDA_SUCCESS;
    }
  return result;
}

gboolean
cumem_scope_enter (CumemScope *self, CumemGpu *gpu, GError **error)
{
  self->driver = NULL;
  if (!cumem_process_check (error))
    return FALSE;
  if (cumem_gpu_check (gpu, enter (self, gpu), N_ ("Cannot make the CUDA context current"), error))
    return TRUE;

  cumem_scope_leave (self);
  return FALSE;
}

void
cumem_scope_enter_quietly (CumemScope *self, CumemGpu *gpu)
{
  if (G_LIKELY (enter (self, gpu) == CUDA_SUCCESS))
    return;

  /* A release cannot be tried again later, so a transient error must not stop it. */
  cumem_scope_leave (self);
  enter (self, gpu);
}

void
cumem_scope_leave (CumemScope *self)
{
  CUcontext popped;

  if (self->driver == NULL)
    return;

  if (self->pushed)
    self->driver->CtxPopCurrent (&popped);
  self->driver->ThreadExchangeStreamCaptureMode (&self->mode);
  self->driver = NULL;
}

gboolean
cumem_gpu_check (CumemGpu *self, CUresult result, const char *what, GError **error)
{
  return G_LIKELY (result == CUDA_SUCCESS) || cumem_driver_fail (self->driver, result, error, "%s", _ (what));
}

gboolean
cumem_gpu_drain_stream (CumemGpu *self, CUstream stream, GError **error)
{
  CUresult result = self->driver->StreamSynchronize (stream);

  if (result != CUDA_SUCCESS)
    self->driver->StreamSynchronize (stream);
  return cumem_gpu_check (self, result, N_ ("Cannot finish the work on the GPU"), error);
}
