/* Lost contexts, and the faults that the settings ask for. */
#include "config.h"

#include "cumem/emulator/cumem-emulator-work.h"

/* A user's callback may be waiting for the thread that is about to get the error, so that thread waits for
 * callbacks only this long. */
#define CALLBACK_TIMEOUT_US (200 * G_TIME_SPAN_MILLISECOND)

static guint64 n_calls;
static gboolean injected;

void
emu_context_lose (EmuContext *context, CUresult error)
{
  if (context->error != CUDA_SUCCESS)
    return;

  context->error = error;
  context->callback_deadline = g_get_monotonic_time () + CALLBACK_TIMEOUT_US;
  emu_queue_discard (context, error);
}

void
emu_context_wait_until_stopped (EmuContext *context)
{
  while (context->error != CUDA_SUCCESS && context->n_queued > 0)
    {
      if (g_get_monotonic_time () < context->callback_deadline)
        emu_wait (EMU_SIGNAL_PROGRESS, context->callback_deadline);
      else if (context->n_running > 0)
        emu_wait (EMU_SIGNAL_PROGRESS, EMU_NEVER);
      else
        return;
    }
}

static void
lose_all_contexts (CUresult error)
{
  GList *contexts = emu_contexts_list ();

  for (GList *link = contexts; link != NULL; link = link->next)
    {
      EmuContext *context = g_rc_box_acquire (link->data);

      if (context->retains > 0 && context->error == CUDA_SUCCESS)
        {
          emu_context_lose (context, error);
          context->error_injected = TRUE;
        }
    }

  for (GList *link = contexts; link != NULL; link = link->next)
    emu_context_wait_until_stopped (link->data);

  g_list_free_full (contexts, (GDestroyNotify) emu_context_unref);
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
  g_autoptr (GList) contexts = emu_contexts_list ();

  n_calls = 0;
  injected = FALSE;

  for (GList *link = contexts; link != NULL; link = link->next)
    {
      EmuContext *context = link->data;

      if (context->error_injected && !context->resetting)
        {
          context->error = CUDA_SUCCESS;
          context->error_injected = FALSE;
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
