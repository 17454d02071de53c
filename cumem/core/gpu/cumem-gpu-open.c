#include "config.h"

#include <glib/gi18n-lib.h>

#include "cumem/base/cumem-workers.h"
#include "cumem/core/gpu/cumem-gpu-open.h"
#include "cumem/emulator/cumem-emulator.h"

/* Set once the emulator has made a context alongside the real driver: the user may later wrap that context's handle. */
static const CumemDriver *emulator_in_use;

/* Exit handlers run in reverse order, so ours is added after each driver has added its own. */
static const CumemDriver *
install_handlers_once (const CumemDriver *driver, int *installed)
{
  if (driver != NULL && g_atomic_int_compare_and_exchange (installed, FALSE, TRUE))
    {
      cumem_process_watch_forks ();
      cumem_workers_stop_at_exit ();
    }
  return driver;
}

static const CumemDriver *
get_emulator (GError **error)
{
  static int installed;

  return cumem_process_init (error) ? install_handlers_once (cumem_emulator_load (error), &installed) : NULL;
}

const CumemDriver *
cumem_choose_driver (gboolean *absent, GError **error)
{
  static int installed;

  *absent = FALSE;
  if (!cumem_process_init (error))
    return NULL;
  if (cumem_process_get_settings ()->driver == CUMEM_DRIVER_CHOICE_EMULATED)
    return get_emulator (error);
  return install_handlers_once (cumem_driver_load (absent, error), &installed);
}

static CumemGpu *
open_on (const CumemDriver *driver, guint ordinal, GError **error)
{
  CUdevice device = 0;

  return cumem_driver_find_device (driver, ordinal, &device, error) ? cumem_gpu_new_primary (driver, device, error)
                                                                    : NULL;
}

CumemGpu *
cumem_gpu_open_ordinal (guint ordinal, GError **error)
{
  gboolean absent = FALSE;
  const CumemDriver *driver = cumem_choose_driver (&absent, error);

  return driver != NULL ? open_on (driver, ordinal, error) : NULL;
}

static const CumemDriver *
use_emulator (GError **error)
{
  const CumemDriver *driver = get_emulator (error);

  if (driver != NULL)
    g_atomic_pointer_set (&emulator_in_use, driver);
  return driver;
}

CumemGpu *
cumem_gpu_open_emulated (guint64 memory_size, GError **error)
{
  const CumemDriver *driver = use_emulator (error);
  CUdevice device = 0;
  CumemGpu *gpu;

  if (driver == NULL || !cumem_emulator_add_device (memory_size, &device, error))
    return NULL;

  gpu = cumem_gpu_new_primary (driver, device, error);
  cumem_emulator_remove_device (device);
  if (gpu != NULL)
    gpu->exclusive = TRUE;
  return gpu;
}

CumemGpu *
cumem_gpu_open_default (GError **error)
{
  g_autoptr (GError) failure = NULL;
  gboolean absent = FALSE;
  const CumemDriver *driver = cumem_choose_driver (&absent, &failure);
  CumemGpu *gpu;

  if (driver != NULL)
    return open_on (driver, 0, error);
  if (!absent || cumem_process_get_settings ()->driver == CUMEM_DRIVER_CHOICE_CUDA)
    {
      g_propagate_error (error, g_steal_pointer (&failure));
      return NULL;
    }

  gpu = cumem_gpu_open_emulated (0, error);
  if (gpu != NULL)
    g_message ("%s", failure->code == CUMEM_ERROR_NO_DRIVER
                         ? _ ("There is no NVIDIA driver, so Cumem uses its emulator; CUMEM_DRIVER=cuda forbids that")
                         : _ ("There is no GPU, so Cumem uses its emulator; CUMEM_DRIVER=cuda forbids that"));
  return gpu;
}

/* The emulator checks a handle before it dereferences it, which the real driver does not. */
static gboolean
is_emulated_handle (const CumemDriver *emulator, CUcontext context)
{
  CUcontext popped;

  if (emulator == NULL || emulator->CtxPushCurrent (context) == CUDA_ERROR_INVALID_CONTEXT)
    return FALSE;
  if (emulator->CtxGetCurrent (&popped) == CUDA_SUCCESS && popped == context)
    emulator->CtxPopCurrent (&popped);
  return TRUE;
}

CumemGpu *
cumem_gpu_open_wrapped (CUcontext context, GDestroyNotify release, gpointer owner, GError **error)
{
  const CumemDriver *driver = g_atomic_pointer_get (&emulator_in_use);
  gboolean absent = FALSE;

  if (!cumem_process_init (error))
    return NULL;
  if (!cumem_handle_is_plausible (context))
    {
      g_set_error (error, CUMEM_ERROR, CUMEM_ERROR_INVALID_ARGUMENT, _ ("Cannot wrap %p: it is not a CUDA context"),
                   (void *) context);
      return NULL;
    }

  if (!is_emulated_handle (driver, context))
    {
      const CumemDriver *chosen = cumem_choose_driver (&absent, driver != NULL ? NULL : error);

      driver = chosen != NULL ? chosen : driver;
    }
  return driver != NULL ? cumem_gpu_new_wrapped (driver, context, release, owner, error) : NULL;
}
