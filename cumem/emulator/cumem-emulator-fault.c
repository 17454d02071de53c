/* Lost contexts, and the faults that the settings ask for. */
#include "config.h"

#include "cumem/emulator/cumem-emulator-work.h"

/* A user's callback may be waiting for the thread that is about to get the error, so that thread waits for
 * callbacks only this long. */
#define CALLBACK_TIMEOUT_US (200 * G_TIME_SPAN_MILLISECOND)

static guint64 n_calls;
static gboolean injected;

void
emu_context_lose (EmuDevice *device, CUresult error)
{
  if (device->error != CUDA_SUCCESS)
    return;

  device->error = error;
  device->callback_deadline = g_get_monotonic_time () + CALLBACK_TIMEOUT_US;
  emu_queue_discard (device, error);
}

void
emu_context_wait_until_stopped (EmuDevice *device)
{
  while (device->error != CUDA_SUCCESS && device->n_queued > 0)
    {
      if (g_get_monotonic_time () < device->callback_deadline)
        emu_wait (EMU_SIGNAL_PROGRESS, device->callback_deadline);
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
    emu_context_wait_until_stopped (link->data);

  g_list_free_full (devices, (GDestroyNotify) emu_device_unref);
}

CUresult
emu_faults_count_call (void)
{
  const CumemEmulatorSettings *settings = emu_settings ();
  CUresult fault = settings->fail_as_context_lost ? CUDA_ERROR_ILLEGAL_ADDRESS : CUDA_ERROR_OUT_OF_MEMORY;

  if (++n_calls != settings->fail_at && !(injected && settings->fail_for_good))
    return CUDA_SUCCESS;

  injected = TRUE;
  if (settings->fail_as_context_lost || settings->fail_for_good)
    lose_all_contexts (fault);

  return fault;
}

void
emu_faults_configure (void)
{
  g_autoptr (GList) devices = emu_devices_list ();

  n_calls = 0;
  injected = FALSE;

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
emu_faults_were_injected (void)
{
  return injected;
}
