/* Streams, and the user's functions in them. */
#include "config.h"

#include "cumem/emulator/cumem-emulator-memory.h"
#include "cumem/emulator/cumem-emulator-work.h"

#define GREATEST_PRIORITY (-5)
#define LEAST_PRIORITY 0

/* A context starts with room for this many streams, and keeps the room of destroyed ones. */
#define READY_STREAMS 32

typedef struct
{
  EmuOperation operation;
  CUstream stream;
  CUstreamCallback callback;
  CUhostFn function;
  void *data;
} UserCall;

static void
clear_stream (gpointer data)
{
  emu_context_unref (((EmuStream *) data)->context);
}

EmuStream *
emu_stream_new_hidden (EmuContext *context)
{
  EmuStream *stream = g_rc_box_new0 (EmuStream);

  stream->context = g_rc_box_acquire (context);
  stream->hidden = TRUE;
  return stream;
}

void
emu_stream_unref (EmuStream *stream)
{
  g_rc_box_release_full (stream, clear_stream);
}

/* Its queued work goes on. */
static void
destroy_stream (EmuObject *object)
{
  emu_capture_abandon ((EmuStream *) object);
  emu_stream_unref ((EmuStream *) object);
}

static void
destroy_created_stream (EmuObject *object)
{
  ((EmuStream *) object)->context->n_streams--;
  destroy_stream (object);
}

static const EmuClass stream_class = { .counted = TRUE, .destroy = destroy_created_stream };
static const EmuClass default_stream_class = { .destroy = destroy_stream };

static EmuStream *
create_stream (EmuContext *context, const EmuClass *class, gboolean blocking)
{
  EmuStream *stream = g_rc_box_new0 (EmuStream);

  stream->context = g_rc_box_acquire (context);
  stream->blocking = blocking;
  emu_object_add (&stream->object, class, context);
  return stream;
}

static EmuStream *
get_legacy_stream (EmuContext *context)
{
  EmuStream *stream = emu_object_find (context->legacy_stream, &default_stream_class);

  if (stream == NULL)
    {
      stream = create_stream (context, &default_stream_class, TRUE);
      stream->legacy = TRUE;
      context->legacy_stream = stream->object.handle;
    }

  return stream;
}

static void
destroy_per_thread (gconstpointer handle)
{
  EmuObject *stream = emu_object_find (handle, &default_stream_class);

  if (stream != NULL)
    emu_object_destroy (stream);
}

static EmuStream *
get_per_thread_stream (EmuContext *context)
{
  GPtrArray *handles = emu_thread ()->streams;
  EmuStream *stream;

  for (guint i = handles->len; i-- > 0;)
    {
      stream = emu_object_find (handles->pdata[i], &default_stream_class);
      if (stream == NULL)
        g_ptr_array_remove_index_fast (handles, i);
      else if (stream->context == context)
        return stream;
    }

  emu_thread ()->destroy_stream = destroy_per_thread;
  stream = create_stream (context, &default_stream_class, TRUE);
  g_ptr_array_add (handles, stream->object.handle);
  return stream;
}

CUresult
emu_call_find_stream (EmuCall *call, CUstream handle)
{
  EmuStream *stream;

  if (handle == NULL || handle == CU_STREAM_LEGACY || handle == CU_STREAM_PER_THREAD)
    {
      EmuContext *context = emu_context_current ();

      if (context == NULL)
        return CUDA_ERROR_INVALID_CONTEXT;

      stream = handle == CU_STREAM_PER_THREAD ? get_per_thread_stream (context) : get_legacy_stream (context);
    }
  else if ((stream = emu_object_find (handle, &stream_class)) == NULL)
    return CUDA_ERROR_INVALID_HANDLE;

  call->stream = g_rc_box_acquire (stream);
  return emu_call_use_context (call, stream->context);
}

CUresult
emu_call_use_stream (EmuCall *call, CUstream handle)
{
  EMU_TRY (emu_call_find_stream (call, handle));
  return call->stream->legacy ? emu_capture_check_legacy (call->context) : CUDA_SUCCESS;
}

CUresult
emu_call_end_wait (EmuCall *call)
{
  emu_spaces_note_wait ();
  return emu_call_use_context (call, call->context);
}

CUresult
emu_call_synchronize (EmuCall *call)
{
  if (call->stream->legacy)
    emu_queue_drain (call->context, TRUE);
  else
    emu_point_await (emu_point_at_end (call->stream));

  return emu_call_end_wait (call);
}

CUresult
emu_StreamCreateWithPriority (CUstream *handle, unsigned int flags, int priority)
{
  EMU_ENTER (EMU_IN_CONTEXT);
  EmuStream *stream;

  if (flags != CU_STREAM_DEFAULT && flags != CU_STREAM_NON_BLOCKING)
    return CUDA_ERROR_INVALID_VALUE;

  if (++call.context->n_streams > MAX (call.context->most_streams, READY_STREAMS))
    {
      call.context->most_streams = call.context->n_streams;
      emu_call_stall (&call);
    }

  stream = create_stream (call.context, &stream_class, flags == CU_STREAM_DEFAULT);
  stream->priority = CLAMP (priority, GREATEST_PRIORITY, LEAST_PRIORITY);
  *handle = stream->object.handle;
  return CUDA_SUCCESS;
}

CUresult
emu_StreamDestroy (CUstream handle)
{
  EMU_ENTER (EMU_RELEASES);

  return emu_object_release (&call, handle, &stream_class);
}

CUresult
emu_StreamGetCtx (CUstream handle, CUcontext *owner)
{
  EMU_ENTER (EMU_PLAIN);

  EMU_TRY (emu_call_find_stream (&call, handle));
  *owner = call.context->object.handle;
  return CUDA_SUCCESS;
}

CUresult
emu_StreamGetPriority (CUstream handle, int *priority)
{
  EMU_ENTER (EMU_PLAIN);

  EMU_TRY (emu_call_find_stream (&call, handle));
  *priority = call.stream->priority;
  return CUDA_SUCCESS;
}

CUresult
emu_StreamQuery (CUstream handle)
{
  EMU_ENTER (EMU_UNSAFE);

  EMU_TRY (emu_call_use_stream (&call, handle));
  EMU_TRY (emu_capture_check_stream (call.stream));
  return g_queue_is_empty (&call.stream->operations) ? emu_call_end_wait (&call) : CUDA_ERROR_NOT_READY;
}

CUresult
emu_StreamSynchronize (CUstream handle)
{
  EMU_ENTER (EMU_UNSAFE);

  EMU_TRY (emu_call_use_stream (&call, handle));
  EMU_TRY (emu_capture_check_stream (call.stream));
  return emu_call_synchronize (&call);
}

static void
call_callback (gpointer data)
{
  const UserCall *user = data;

  user->callback (user->stream, user->operation.error, user->data);
}

/* A host function stands in for a kernel, so it may touch device memory. */
static void
call_function (gpointer data)
{
  const UserCall *user = data;

  if (user->operation.error != CUDA_SUCCESS)
    return;

  emu_lock ();
  emu_spaces_allow_cpu ();
  emu_unlock ();

  user->function (user->data);

  emu_lock ();
  emu_spaces_forbid_cpu ();
  emu_unlock ();
}

CUresult
emu_StreamAddCallback (CUstream handle, CUstreamCallback callback, void *data, unsigned int flags)
{
  EMU_ENTER (EMU_PLAIN);
  UserCall user = { .operation.call = call_callback, .stream = handle, .callback = callback, .data = data };

  EMU_TRY (emu_call_use_stream (&call, handle));
  EMU_TRY (emu_capture_check_stream (call.stream));
  if (callback == NULL || flags != 0)
    return CUDA_ERROR_INVALID_VALUE;

  return emu_queue_submit (call.stream, g_memdup2 (&user, sizeof user));
}

CUresult
emu_LaunchHostFunc (CUstream handle, CUhostFn function, void *data)
{
  EMU_ENTER (EMU_PLAIN);
  UserCall user = { { .call = call_function, .takes_managed = TRUE }, .function = function, .data = data };

  EMU_TRY (emu_call_use_stream (&call, handle));
  if (function == NULL)
    return CUDA_ERROR_INVALID_VALUE;

  return emu_queue_submit (call.stream, g_memdup2 (&user, sizeof user));
}
