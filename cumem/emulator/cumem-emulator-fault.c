/* Lost contexts, and the faults that the settings ask for. */
#include "config.h"

#include "cumem/emulator/cumem-emulator-work.h"

/* A function of the user's may be waiting for the very thread that is to hear of the loss, so the wait for it
 * has to end. */
#define GRACE_US (200 * G_TIME_SPAN_MILLISECOND)

static guint64 n_calls;
static gboolean struck;

void
emu_context_lose (EmuDevice *device, CUresult error)
{
  if (device->error != CUDA_SUCCESS)
    return;

  device->error = error;
  device->grace_end = g_get_monotonic_time () + GRACE_US;
  emu_queue_discard (device, error);
}

void
emu_context_settle (EmuDevice *device)
{
  while (device->error != CUDA_SUCCESS && device->n_queued > 0)
    {
      if (g_get_monotonic_time () < device->grace_end)
        emu_wait (EMU_SIGNAL_PROGRESS, device->grace_end);
      else if (device->n_running > 0)
        emu_wait (EMU_SIGNAL_PROGRESS, EMU_NEVER);
      else
        return;
    }
}

static void
lose_all_contexts (CUresult error)
{
  GList *devices = emu_devices_list ();

  for (GList *link = devices; link != NULL; link = link->next)
    {
      EmuDevice *device = g_rc_box_acquire (link->data);

      if (device->retains > 0 && device->error == CUDA_SUCCESS)
        {
          emu_context_lose (device, error);
          device->error_injected = TRUE;
        }
    }

  for (GList *link = devices; link != NULL; link = link->next)
    emu_context_settle (link->data);

  g_list_free_full (devices, (GDestroyNotify) emu_device_unref);
}

CUresult
emu_faults_count_call (void)
{
  const CumemEmulatorSettings *settings = emu_settings ();
  CUresult fault = settings->fail_as_context_lost ? CUDA_ERROR_ILLEGAL_ADDRESS : CUDA_ERROR_OUT_OF_MEMORY;

  if (++n_calls != settings->fail_at && !(struck && settings->fail_for_good))
    return CUDA_SUCCESS;

  struck = TRUE;
  if (settings->fail_as_context_lost || settings->fail_for_good)
    lose_all_contexts (fault);

  return fault;
}

void
emu_faults_configure (void)
{
  g_autoptr (GList) devices = emu_devices_list ();

  n_calls = 0;
  struck = FALSE;

  for (GList *link = devices; link != NULL; link = link->next)
    {
      EmuDevice *device = link->data;

      if (device->error_injected && !device->resetting)
        {
          device->error = CUDA_SUCCESS;
          device->error_injected = FALSE;
        }
    }
}

guint64
emu_faults_get_calls (void)
{
  return n_calls;
}

gboolean
emu_faults_have_struck (void)
{
  return struck;
}
