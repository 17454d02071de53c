#include "config.h"

#include <glib/gi18n-lib.h>

#include "cumem/driver/cumem-driver.h"

gboolean
cumem_result_is_fatal (CUresult result)
{
  /* By number, since some have no name in the older headers. All but the last two are sticky: they last until the
   * process exits. */
  switch ((int) result)
    {
    case 226:
    case 700:
    case 702:
    case 714:
    case 715:
    case 716:
    case 717:
    case 718:
    case 719:
    case 721:
    case 810:
    case 911:
    case 214:
    case 710:
    case CUDA_ERROR_DEINITIALIZED:
    case CUDA_ERROR_CONTEXT_IS_DESTROYED:
      return TRUE;
    default:
      return FALSE;
    }
}

static CumemError
classify (CUresult result, const char **meaning)
{
  if (cumem_result_is_fatal (result))
    {
      *meaning = _ ("the CUDA context is lost, and only a new process can use the GPU again");
      return CUMEM_ERROR_CONTEXT_LOST;
    }

  switch ((int) result)
    {
    case CUDA_ERROR_OUT_OF_MEMORY:
      *meaning = _ ("the driver is out of memory");
      return CUMEM_ERROR_OUT_OF_MEMORY;
    case CUDA_ERROR_NO_DEVICE:
    case CUDA_ERROR_INVALID_DEVICE:
      *meaning = _ ("the driver finds no such GPU; check CUDA_VISIBLE_DEVICES");
      return CUMEM_ERROR_NO_DEVICE;
    case CUDA_ERROR_INVALID_VALUE:
    case CUDA_ERROR_INVALID_HANDLE:
    case CUDA_ERROR_INVALID_CONTEXT:
      *meaning = _ ("the driver refuses an address, a size or a handle");
      return CUMEM_ERROR_INVALID_ARGUMENT;
    case CUDA_ERROR_HOST_MEMORY_ALREADY_REGISTERED:
      *meaning = _ ("some of these bytes are page-locked already");
      return CUMEM_ERROR_ALREADY_REGISTERED;
    case CUDA_ERROR_NOT_SUPPORTED:
      *meaning = _ ("the driver or the device does not support it");
      return CUMEM_ERROR_NOT_SUPPORTED;
    case CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED:
    case CUDA_ERROR_STREAM_CAPTURE_INVALIDATED:
    case CUDA_ERROR_STREAM_CAPTURE_IMPLICIT:
      *meaning = _ ("a stream is being captured into a graph; end the capture first");
      return CUMEM_ERROR_NOT_SUPPORTED;
    default:
      *meaning = _ ("the driver reports a failure");
      return CUMEM_ERROR_FAILED;
    }
}

gboolean
cumem_driver_fail (const CumemDriver *driver, CUresult result, GError **error, const char *format, ...)
{
  g_autofree char *what = NULL;
  const char *meaning = NULL;
  const char *name = NULL;
  char number[32];
  CumemError code;
  va_list arguments;

  if (error == NULL)
    return FALSE;

  va_start (arguments, format);
  what = g_strdup_vprintf (format, arguments);
  va_end (arguments);

  code = classify (result, &meaning);
  if (driver->GetErrorName == NULL || driver->GetErrorName (result, &name) != CUDA_SUCCESS || name == NULL)
    {
      g_snprintf (number, sizeof number, "CUresult %d", (int) result);
      name = number;
    }

  /* Translators: what failed, why, and the driver's name for the error */
  g_set_error (error, CUMEM_ERROR, code, _ ("%s: %s (%s)"), what, meaning, name);
  return FALSE;
}
