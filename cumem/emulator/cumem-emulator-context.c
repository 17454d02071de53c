/* Primary contexts, and each thread's stack of them. */
#include "config.h"

#include "cumem/emulator/cumem-emulator-work.h"

EmuDevice *
emu_context_find (CUcontext context)
{
  EmuDevice *device = emu_device_find_by_context (context);

  return device != NULL && device->retains > 0 ? device : NULL;
}

static CUcontext
peek (void)
{
  const GPtrArray *stack = emu_thread ()->contexts;

  return stack->len > 0 ? stack->pdata[stack->len - 1] : NULL;
}

EmuDevice *
emu_context_current (void)
{
  return emu_context_find (peek ());
}

CUresult
emu_DevicePrimaryCtxRetain (CUcontext *context, CUdevice id)
{
  EMU_ENTER (EMU_PLAIN);
  EmuDevice *device;

  while ((device = emu_device_find (id)) != NULL && device->resetting)
    emu_wait (EMU_SIGNAL_PROGRESS, EMU_NEVER);
  if (device == NULL)
    return CUDA_ERROR_INVALID_DEVICE;

  device->retains++;
  *context = device->object.handle;
  return CUDA_SUCCESS;
}

static void
reset (EmuDevice *device)
{
  g_autoptr (GList) devices = emu_devices_list ();

  for (GList *link = devices; link != NULL; link = link->next)
    g_hash_table_remove (((EmuDevice *) link->data)->peers, GINT_TO_POINTER (device->id));
  g_hash_table_remove_all (device->peers);

  device->resetting = TRUE;
  emu_context_lose (device, CUDA_ERROR_CONTEXT_IS_DESTROYED);
  emu_context_wait_until_stopped (device);
  while (!g_queue_is_empty (&device->objects))
    emu_object_destroy (g_queue_peek_head (&device->objects));

  device->error = CUDA_SUCCESS;
  device->error_injected = FALSE;
  device->resetting = FALSE;
  emu_notify (EMU_SIGNAL_PROGRESS);
}

CUresult
emu_DevicePrimaryCtxRelease (CUdevice id)
{
  EMU_ENTER (EMU_RELEASES);
  EmuDevice *device = emu_device_find (id);

  if (device == NULL)
    return CUDA_ERROR_INVALID_DEVICE;
  if (device->retains == 0)
    return CUDA_ERROR_INVALID_CONTEXT;

  if (--device->retains == 0)
    {
      reset (device);
      emu_device_destroy_if_unused (device);
    }

  return call.fault;
}

CUresult
emu_CtxGetCurrent (CUcontext *context)
{
  *context = peek ();
  return CUDA_SUCCESS;
}

CUresult
emu_CtxPushCurrent (CUcontext context)
{
  EMU_ENTER (EMU_PLAIN);

  if (emu_device_find_by_context (context) == NULL)
    return context == NULL ? CUDA_ERROR_INVALID_VALUE : CUDA_ERROR_INVALID_CONTEXT;

  g_ptr_array_add (emu_thread ()->contexts, context);
  return CUDA_SUCCESS;
}

CUresult
emu_CtxPopCurrent (CUcontext *context)
{
  GPtrArray *stack = emu_thread ()->contexts;

  if (stack->len == 0)
    return CUDA_ERROR_INVALID_CONTEXT;

  if (context != NULL)
    *context = peek ();
  g_ptr_array_remove_index (stack, stack->len - 1);
  return CUDA_SUCCESS;
}

CUresult
emu_CtxGetDevice (CUdevice *id)
{
  EMU_ENTER (EMU_IN_CONTEXT);

  *id = call.device->id;
  return CUDA_SUCCESS;
}

CUresult
emu_CtxSynchronize (void)
{
  EMU_ENTER (EMU_IN_CONTEXT);

  EMU_TRY (emu_capture_check_context (call.device));
  emu_queue_drain (call.device, FALSE);
  return emu_call_use_device (&call, call.device);
}

CUresult
emu_CtxEnablePeerAccess (CUcontext context, unsigned int flags)
{
  EMU_ENTER (EMU_IN_CONTEXT);
  const EmuDevice *peer = emu_context_find (context);

  if (peer == NULL)
    return CUDA_ERROR_INVALID_CONTEXT;
  if (flags != 0)
    return CUDA_ERROR_INVALID_VALUE;
  if (peer == call.device || !emu_device_can_reach (call.device, peer))
    return CUDA_ERROR_PEER_ACCESS_UNSUPPORTED;

  return g_hash_table_add (call.device->peers, GINT_TO_POINTER (peer->id)) ? CUDA_SUCCESS
                                                                           : CUDA_ERROR_PEER_ACCESS_ALREADY_ENABLED;
}

CUresult
emu_MemGetInfo (size_t *free_size, size_t *total_size)
{
  EMU_ENTER (EMU_IN_CONTEXT);

  if (free_size != NULL)
    *free_size = call.device->total - call.device->used;
  if (total_size != NULL)
    *total_size = call.device->total;
  return CUDA_SUCCESS;
}
