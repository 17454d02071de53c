/* What every entry point checks first. */
#include "config.h"

#include "cumem/emulator/cumem-emulator-work.h"

static guint n_stalls;

static CUresult
get_early_result (const EmuCall *call)
{
  return call->flags & EMU_RELEASES ? CUDA_SUCCESS : call->fault;
}

CUresult
emu_call_use_context (EmuCall *call, EmuContext *context)
{
  g_rc_box_acquire (context);
  g_clear_pointer (&call->context, emu_context_unref);
  call->context = context;

  if (context->error != CUDA_SUCCESS)
    {
      call->fault = context->error;
      emu_context_wait_until_stopped (context);
    }

  return get_early_result (call);
}

static CUresult
use_current_context (EmuCall *call)
{
  EmuContext *context = emu_context_current ();

  if (context != NULL)
    return emu_call_use_context (call, context);

  /* The injected fault may have been the very call that was to make the context current. */
  if ((call->flags & EMU_RELEASES) && emu_faults_were_injected ())
    return CUDA_SUCCESS;

  return emu_thread ()->contexts->len > 0 ? CUDA_ERROR_CONTEXT_IS_DESTROYED : CUDA_ERROR_INVALID_CONTEXT;
}

CUresult
emu_call_begin (EmuCall *call, guint flags)
{
  if (emu_thread ()->in_callback)
    return CUDA_ERROR_NOT_PERMITTED;

  emu_lock ();
  while (n_stalls > 0)
    emu_wait (EMU_SIGNAL_PROGRESS, EMU_NEVER);

  call->locked = TRUE;
  call->flags = flags;
  call->fault = emu_faults_count_call ();
  EMU_TRY (get_early_result (call));

  if (flags & EMU_IN_CONTEXT)
    EMU_TRY (use_current_context (call));

  if (flags & EMU_UNSAFE)
    EMU_TRY (emu_capture_check_unsafe_call ());
  if (flags & EMU_STALLS)
    emu_call_stall (call);
  return CUDA_SUCCESS;
}

void
emu_call_stall (EmuCall *call)
{
  if (!emu_settings ()->stalls || call->context == NULL)
    return;

  n_stalls++;
  emu_queue_drain_device (call->context->device);
  n_stalls--;
  emu_notify (EMU_SIGNAL_PROGRESS);
}

void
emu_call_end (EmuCall *call)
{
  g_clear_pointer (&call->stream, emu_stream_unref);
  g_clear_pointer (&call->context, emu_context_unref);
  if (call->locked)
    emu_unlock ();
}
