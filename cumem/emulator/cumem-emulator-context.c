/* Contexts, primary and created, and each thread's stack of them. */
#include "config.h"

#include "cumem/emulator/cumem-emulator-work.h"

static GList *contexts;

static void
clear_context (gpointer data)
{
  EmuContext *context = data;

  g_hash_table_unref (context->peers);
  emu_device_unref (context->device);
}

void
emu_context_unref (EmuContext *context)
{
  g_rc_box_release_full (context, clear_context);
}

static void
destroy_context (EmuObject *object)
{
  contexts = g_list_remove (contexts, object);
  emu_context_unref ((EmuContext *) object);
}

static const EmuClass context_class = { .destroy = destroy_context };

static EmuContext *
create_context (EmuDevice *device)
{
  EmuContext *context = g_rc_box_new0 (EmuContext);

  context->device = g_rc_box_acquire (device);
  context->peers = g_hash_table_new (NULL, NULL);
  emu_object_add (&context->object, &context_class, NULL);
  contexts = g_list_prepend (contexts, context);
  return context;
}

GList *
emu_contexts_list (void)
{
  return g_list_copy (contexts);
}

EmuContext *
emu_context_find (CUcontext handle)
{
  EmuContext *context = emu_object_find (handle, &context_class);

  return context != NULL && context->retains > 0 ? context : NULL;
}

static CUcontext
peek (void)
{
  const GPtrArray *stack = emu_thread ()->contexts;

  return stack->len > 0 ? stack->pdata[stack->len - 1] : NULL;
}

EmuContext *
emu_context_current (void)
{
  return emu_context_find (peek ());
}

static CUcontext
retain (EmuContext *context)
{
  if (context->retains++ == 0)
    context->device->n_active_contexts++;

  return context->object.handle;
}

/* Discards the context's work, and destroys what it owns. Waits. */
static void
reset (EmuContext *context)
{
  for (GList *link = contexts; link != NULL; link = link->next)
    g_hash_table_remove (((EmuContext *) link->data)->peers, context->object.handle);
  g_hash_table_remove_all (context->peers);

  context->resetting = TRUE;
  emu_context_lose (context, CUDA_ERROR_CONTEXT_IS_DESTROYED);
  emu_context_wait_until_stopped (context);
  while (!g_queue_is_empty (&context->objects))
    emu_object_destroy (g_queue_peek_head (&context->objects));

  context->error = CUDA_SUCCESS;
  context->error_injected = FALSE;
  context->resetting = FALSE;
  emu_notify (EMU_SIGNAL_PROGRESS);
}

static void
release (EmuContext *context)
{
  EmuDevice *device = context->device;

  if (--context->retains > 0)
    return;

  reset (context);
  if (context != device->primary)
    emu_object_destroy (&context->object);
  device->n_active_contexts--;
  emu_device_destroy_if_unused (device);
}

CUresult
emu_DevicePrimaryCtxRetain (CUcontext *handle, CUdevice id)
{
  EMU_ENTER (EMU_PLAIN);
  EmuDevice *device;

  while ((device = emu_device_find (id)) != NULL && device->primary != NULL && device->primary->resetting)
    emu_wait (EMU_SIGNAL_PROGRESS, EMU_NEVER);
  if (device == NULL)
    return CUDA_ERROR_INVALID_DEVICE;

  if (device->primary == NULL)
    device->primary = create_context (device);
  *handle = retain (device->primary);
  return CUDA_SUCCESS;
}

static gboolean
primary_is_active (const EmuDevice *device)
{
  return device->primary != NULL && device->primary->retains > 0;
}

CUresult
emu_DevicePrimaryCtxRelease (CUdevice id)
{
  EMU_ENTER (EMU_RELEASES);
  const EmuDevice *device = emu_device_find (id);

  if (device == NULL)
    return CUDA_ERROR_INVALID_DEVICE;
  if (!primary_is_active (device))
    return CUDA_ERROR_INVALID_CONTEXT;

  release (device->primary);
  return call.fault;
}

CUresult
emu_DevicePrimaryCtxGetState (CUdevice id, unsigned int *flags, int *active)
{
  EMU_ENTER (EMU_PLAIN);
  const EmuDevice *device = emu_device_find (id);

  if (device == NULL)
    return CUDA_ERROR_INVALID_DEVICE;

  *flags = 0;
  *active = primary_is_active (device);
  return CUDA_SUCCESS;
}

/* The flags choose how a thread waits and what a kernel's stack does, so they change nothing here. */
CUresult
emu_CtxCreate (CUcontext *handle, CUexecAffinityParam *affinities, int n_affinities, unsigned int flags, CUdevice id)
{
  EMU_ENTER (EMU_PLAIN);
  EmuDevice *device = emu_device_find (id);

  if (device == NULL)
    return CUDA_ERROR_INVALID_DEVICE;
  if (n_affinities != 0)
    return CUDA_ERROR_NOT_SUPPORTED;

  *handle = retain (create_context (device));
  g_ptr_array_add (emu_thread ()->contexts, *handle);
  return CUDA_SUCCESS;
}

CUresult
emu_CtxDestroy (CUcontext handle)
{
  EMU_ENTER (EMU_RELEASES);
  EmuContext *context = emu_context_find (handle);

  if (context == NULL || context == context->device->primary)
    return handle == NULL ? CUDA_ERROR_INVALID_VALUE : CUDA_ERROR_INVALID_CONTEXT;

  if (peek () == handle)
    emu_CtxPopCurrent (NULL);
  release (context);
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

  if (emu_object_find (context, &context_class) == NULL)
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

  *id = call.context->device->id;
  return CUDA_SUCCESS;
}

CUresult
emu_CtxSynchronize (void)
{
  EMU_ENTER (EMU_IN_CONTEXT);

  EMU_TRY (emu_capture_check_context (call.context));
  emu_queue_drain (call.context, FALSE);
  return emu_call_end_wait (&call);
}

CUresult
emu_CtxEnablePeerAccess (CUcontext context, unsigned int flags)
{
  EMU_ENTER (EMU_IN_CONTEXT);
  const EmuContext *peer = emu_context_find (context);

  if (peer == NULL)
    return CUDA_ERROR_INVALID_CONTEXT;
  if (flags != 0)
    return CUDA_ERROR_INVALID_VALUE;
  if (peer->device == call.context->device || !emu_device_can_reach (call.context->device, peer->device))
    return CUDA_ERROR_PEER_ACCESS_UNSUPPORTED;

  return g_hash_table_add (call.context->peers, context) ? CUDA_SUCCESS : CUDA_ERROR_PEER_ACCESS_ALREADY_ENABLED;
}

CUresult
emu_MemGetInfo (size_t *free_size, size_t *total_size)
{
  EMU_ENTER (EMU_IN_CONTEXT);

  if (free_size != NULL)
    *free_size = call.context->device->total - call.context->device->used;
  if (total_size != NULL)
    *total_size = call.context->device->total;
  return CUDA_SUCCESS;
}
