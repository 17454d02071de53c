/* Loading and configuring the emulator. */
#include "config.h"

#include <glib/gi18n-lib.h>

#include "cumem/emulator/cumem-emulator-memory.h"
#include "cumem/emulator/cumem-emulator-work.h"

#define DRIVER_VERSION 12000

#define ENTRY(name, version, parameters) .name = emu_##name,
static const CumemDriver full_table = { .emulated = TRUE,
                                        .get_cpu_alias = emu_get_cpu_alias,
                                        CUMEM_ALL_ENTRIES (ENTRY) };
static const CumemDriver basic_table = { .emulated = TRUE,
                                         .get_cpu_alias = emu_get_cpu_alias,
                                         CUMEM_BASIC_ENTRIES (ENTRY) };
#undef ENTRY

static gboolean configured;

static gboolean
configure (const char *text, GError **error)
{
  if (!emu_settings_read (text, error))
    return FALSE;

  emu_devices_configure ();
  emu_faults_configure ();
  emu_queue_configure ();
  configured = TRUE;
  return TRUE;
}

gboolean
cumem_emulator_configure (const char *text, GError **error)
{
  gboolean done;

  emu_lock ();
  done = configure (text, error);
  emu_unlock ();
  return done;
}

const CumemDriver *
cumem_emulator_load (GError **error)
{
  const CumemDriver *table = NULL;

  emu_lock ();
  if (configured || configure (g_getenv ("CUMEM_EMULATOR"), error))
    table = emu_settings ()->optional_entries ? &full_table : &basic_table;
  emu_unlock ();
  return table;
}

gboolean
cumem_emulator_add_device (guint64 memory_size, CUdevice *device, GError **error)
{
  CUresult result;

  if (cumem_emulator_load (error) == NULL)
    return FALSE;

  emu_lock ();
  result = emu_device_add (memory_size, device);
  emu_unlock ();

  if (result != CUDA_SUCCESS)
    g_set_error_literal (error, CUMEM_ERROR, CUMEM_ERROR_NO_DEVICE,
                         _ ("Cannot add an emulated device: this process has used up all device numbers"));
  return result == CUDA_SUCCESS;
}

void
cumem_emulator_remove_device (CUdevice id)
{
  EmuDevice *device;

  emu_lock ();
  device = id >= CUMEM_EMULATOR_MAX_DEVICES ? emu_device_find (id) : NULL;
  if (device != NULL)
    {
      device->removed = TRUE;
      emu_device_destroy_if_unused (device);
    }
  emu_unlock ();
}

void
cumem_emulator_get_stats (CumemEmulatorStats *stats)
{
  emu_lock ();
  stats->calls = emu_faults_get_calls ();
  stats->faulted = emu_faults_were_injected ();
  stats->objects = emu_object_count ();
  emu_unlock ();
}

CUresult
emu_Init (unsigned int flags)
{
  EMU_ENTER (EMU_PLAIN);

  return flags == 0 ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

CUresult
emu_DriverGetVersion (int *version)
{
  EMU_ENTER (EMU_PLAIN);

  *version = DRIVER_VERSION;
  return CUDA_SUCCESS;
}

/* Knows the results that the emulator gives. */
CUresult
emu_GetErrorName (CUresult result, const char **name)
{
#define NAME(suffix)                                                                                                   \
  {                                                                                                                    \
    CUDA_##suffix, "CUDA_" #suffix                                                                                     \
  }
  static const struct
  {
    CUresult result;
    const char *name;
  } names[] = {
    NAME (SUCCESS),
    NAME (ERROR_INVALID_VALUE),
    NAME (ERROR_OUT_OF_MEMORY),
    NAME (ERROR_INVALID_DEVICE),
    NAME (ERROR_INVALID_IMAGE),
    NAME (ERROR_INVALID_CONTEXT),
    NAME (ERROR_PEER_ACCESS_UNSUPPORTED),
    NAME (ERROR_INVALID_HANDLE),
    NAME (ERROR_ILLEGAL_STATE),
    NAME (ERROR_NOT_FOUND),
    NAME (ERROR_NOT_READY),
    NAME (ERROR_ILLEGAL_ADDRESS),
    NAME (ERROR_PEER_ACCESS_ALREADY_ENABLED),
    NAME (ERROR_CONTEXT_IS_DESTROYED),
    NAME (ERROR_HOST_MEMORY_ALREADY_REGISTERED),
    NAME (ERROR_HOST_MEMORY_NOT_REGISTERED),
    NAME (ERROR_NOT_PERMITTED),
    NAME (ERROR_NOT_SUPPORTED),
    NAME (ERROR_STREAM_CAPTURE_UNSUPPORTED),
    NAME (ERROR_STREAM_CAPTURE_INVALIDATED),
    NAME (ERROR_STREAM_CAPTURE_ISOLATION),
    NAME (ERROR_STREAM_CAPTURE_IMPLICIT),
    NAME (ERROR_STREAM_CAPTURE_WRONG_THREAD),
    NAME (ERROR_CAPTURED_EVENT),
    NAME (ERROR_UNKNOWN),
  };
#undef NAME

  *name = NULL;
  for (gsize i = 0; i < G_N_ELEMENTS (names); i++)
    if (names[i].result == result)
      *name = names[i].name;

  return *name != NULL ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}
