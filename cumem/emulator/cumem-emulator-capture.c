/* Stream capture, as far as it affects other calls in the process. The graphs are empty. */
#include "config.h"

#include "cumem/emulator/cumem-emulator-work.h"

typedef gboolean (*Conflict) (const EmuStream *capturing, gconstpointer data);

static GSList *capturing_streams;

static void
destroy_graph (EmuObject *object)
{
  g_free (object);
}

static const EmuClass graph_class = { .counted = TRUE, .destroy = destroy_graph };

static CUresult
invalidate (Conflict conflicts, gconstpointer data, CUresult error)
{
  CUresult result = CUDA_SUCCESS;

  for (GSList *link = capturing_streams; link != NULL; link = link->next)
    if (conflicts (link->data, data))
      {
        ((EmuStream *) link->data)->capture = CU_STREAM_CAPTURE_STATUS_INVALIDATED;
        result = error;
      }

  return result;
}

static gboolean
forbids_thread (const EmuStream *capturing, gconstpointer data)
{
  const EmuThread *thread = data;

  if (thread->capture_mode == CU_STREAM_CAPTURE_MODE_RELAXED)
    return FALSE;
  if (capturing->capture_thread == thread)
    return capturing->capture_mode != CU_STREAM_CAPTURE_MODE_RELAXED;

  return capturing->capture_mode == CU_STREAM_CAPTURE_MODE_GLOBAL &&
         thread->capture_mode == CU_STREAM_CAPTURE_MODE_GLOBAL;
}

static gboolean
is_in_context (const EmuStream *capturing, gconstpointer context)
{
  return capturing->context == context;
}

static gboolean
blocks_legacy (const EmuStream *capturing, gconstpointer context)
{
  return capturing->context == context && capturing->blocking;
}

static gboolean
is_stream (const EmuStream *capturing, gconstpointer stream)
{
  return capturing == stream;
}

CUresult
emu_capture_check_unsafe_call (void)
{
  return invalidate (forbids_thread, emu_thread (), CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED);
}

CUresult
emu_capture_check_context (const EmuContext *context)
{
  return invalidate (is_in_context, context, CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED);
}

CUresult
emu_capture_check_legacy (const EmuContext *context)
{
  return invalidate (blocks_legacy, context, CUDA_ERROR_STREAM_CAPTURE_IMPLICIT);
}

CUresult
emu_capture_check_stream (EmuStream *stream)
{
  return invalidate (is_stream, stream, CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED);
}

void
emu_capture_abandon (EmuStream *stream)
{
  stream->capture = CU_STREAM_CAPTURE_STATUS_NONE;
  capturing_streams = g_slist_remove (capturing_streams, stream);
}

CUresult
emu_ThreadExchangeStreamCaptureMode (CUstreamCaptureMode *mode)
{
  EmuThread *thread = emu_thread ();
  CUstreamCaptureMode previous = thread->capture_mode;

  if (*mode > CU_STREAM_CAPTURE_MODE_RELAXED)
    return CUDA_ERROR_INVALID_VALUE;

  thread->capture_mode = *mode;
  *mode = previous;
  return CUDA_SUCCESS;
}

CUresult
emu_StreamIsCapturing (CUstream handle, CUstreamCaptureStatus *status)
{
  EMU_ENTER (EMU_PLAIN);

  EMU_TRY (emu_call_find_stream (&call, handle));
  for (GSList *link = capturing_streams; link != NULL; link = link->next)
    if (call.stream->legacy && blocks_legacy (link->data, call.context))
      return CUDA_ERROR_STREAM_CAPTURE_IMPLICIT;

  *status = call.stream->capture;
  return CUDA_SUCCESS;
}

CUresult
emu_StreamBeginCapture (CUstream handle, CUstreamCaptureMode mode)
{
  EMU_ENTER (EMU_PLAIN);

  EMU_TRY (emu_call_find_stream (&call, handle));
  if (mode > CU_STREAM_CAPTURE_MODE_RELAXED)
    return CUDA_ERROR_INVALID_VALUE;
  if (call.stream->legacy)
    return CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED;
  if (call.stream->capture != CU_STREAM_CAPTURE_STATUS_NONE)
    return CUDA_ERROR_ILLEGAL_STATE;

  call.stream->capture = CU_STREAM_CAPTURE_STATUS_ACTIVE;
  call.stream->capture_mode = mode;
  call.stream->capture_thread = emu_thread ();
  capturing_streams = g_slist_prepend (capturing_streams, call.stream);
  return CUDA_SUCCESS;
}

CUresult
emu_StreamEndCapture (CUstream handle, CUgraph *graph)
{
  EMU_ENTER (EMU_RELEASES);
  CUstreamCaptureStatus status;

  EMU_TRY (emu_call_find_stream (&call, handle));
  status = call.stream->capture;
  if (status == CU_STREAM_CAPTURE_STATUS_NONE)
    return CUDA_ERROR_ILLEGAL_STATE;
  if (call.stream->capture_mode != CU_STREAM_CAPTURE_MODE_RELAXED && call.stream->capture_thread != emu_thread ())
    return CUDA_ERROR_STREAM_CAPTURE_WRONG_THREAD;

  emu_capture_abandon (call.stream);
  *graph = NULL;
  EMU_TRY (call.fault);
  if (status == CU_STREAM_CAPTURE_STATUS_INVALIDATED)
    return CUDA_ERROR_STREAM_CAPTURE_INVALIDATED;

  *graph = emu_object_add (g_new0 (EmuObject, 1), &graph_class, NULL);
  return CUDA_SUCCESS;
}

CUresult
emu_GraphDestroy (CUgraph handle)
{
  EMU_ENTER (EMU_RELEASES);

  return emu_object_release (&call, handle, &graph_class);
}
