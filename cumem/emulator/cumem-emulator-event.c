/* Events. */
#include "config.h"

#include "cumem/emulator/cumem-emulator-work.h"

typedef struct
{
  EmuObject object;
  gboolean timed;
  gboolean captured; /* by the stream of its point */
  EmuPoint point;    /* of the latest record */
  gint64 time;
} Event;

typedef struct
{
  EmuOperation operation;
  CUevent event;
  const EmuStream *stream;
} Record;

static void
destroy_event (EmuObject *object)
{
  emu_point_clear (&((Event *) object)->point);
  g_free (object);
}

static const EmuClass event_class = { .counted = TRUE, .destroy = destroy_event };

/* The event pointer is valid until the next wait. */
static CUresult
use_event (EmuCall *call, CUevent handle, Event **event)
{
  *event = emu_object_find (handle, &event_class);

  return *event != NULL ? emu_call_use_context (call, (*event)->object.context) : CUDA_ERROR_INVALID_HANDLE;
}

static CUresult
use_uncaptured_event (EmuCall *call, CUevent handle, Event **event)
{
  EMU_TRY (use_event (call, handle, event));
  if (!(*event)->captured)
    return CUDA_SUCCESS;

  emu_capture_check_stream ((*event)->point.stream);
  return CUDA_ERROR_CAPTURED_EVENT;
}

CUresult
emu_EventCreate (CUevent *handle, unsigned int flags)
{
  EMU_ENTER (EMU_IN_CONTEXT);
  Event *event;

  if (flags & ~(guint) (CU_EVENT_BLOCKING_SYNC | CU_EVENT_DISABLE_TIMING))
    return CUDA_ERROR_INVALID_VALUE;

  event = g_new0 (Event, 1);
  event->timed = !(flags & CU_EVENT_DISABLE_TIMING);
  *handle = emu_object_add (&event->object, &event_class, call.context);
  return CUDA_SUCCESS;
}

CUresult
emu_EventDestroy (CUevent handle)
{
  EMU_ENTER (EMU_RELEASES);

  return emu_object_release (&call, handle, &event_class);
}

static void
finish_record (gpointer data)
{
  const Record *record = data;
  Event *event = emu_object_find (record->event, &event_class);

  if (event != NULL && event->point.stream == record->stream)
    event->time = g_get_monotonic_time ();
}

CUresult
emu_EventRecord (CUevent handle, CUstream stream)
{
  EMU_ENTER (EMU_PLAIN);
  Record record = { .operation.finish = finish_record, .event = handle };
  Event *event;

  EMU_TRY (emu_call_use_stream (&call, stream));
  event = emu_object_find (handle, &event_class);
  if (event == NULL || event->object.context != call.context)
    return CUDA_ERROR_INVALID_HANDLE;

  record.stream = call.stream;
  EMU_TRY (emu_queue_submit (call.stream, g_memdup2 (&record, sizeof record)));

  event = emu_object_find (handle, &event_class);
  if (event == NULL)
    return CUDA_ERROR_INVALID_HANDLE;

  emu_point_clear (&event->point);
  event->point = emu_point_at_end (call.stream);
  event->captured = call.stream->capture != CU_STREAM_CAPTURE_STATUS_NONE;
  return CUDA_SUCCESS;
}

CUresult
emu_CtxRecordEvent (CUcontext context, CUevent handle)
{
  EMU_ENTER (EMU_PLAIN);
  Event *event;

  EMU_TRY (use_event (&call, handle, &event));
  if (call.context != emu_context_find (context))
    return CUDA_ERROR_INVALID_HANDLE;
  EMU_TRY (emu_capture_check_context (call.context));

  emu_point_clear (&event->point);
  event->point = emu_point_after_context (call.context);
  event->captured = FALSE;
  event->time = g_get_monotonic_time ();
  return CUDA_SUCCESS;
}

CUresult
emu_EventQuery (CUevent handle)
{
  EMU_ENTER (EMU_UNSAFE);
  Event *event;

  EMU_TRY (use_uncaptured_event (&call, handle, &event));
  return emu_point_has_passed (event->point) ? emu_call_end_wait (&call) : CUDA_ERROR_NOT_READY;
}

CUresult
emu_EventSynchronize (CUevent handle)
{
  EMU_ENTER (EMU_UNSAFE);
  Event *event;

  EMU_TRY (use_uncaptured_event (&call, handle, &event));
  emu_point_await (emu_point_copy (event->point));
  return emu_call_end_wait (&call);
}

CUresult
emu_EventElapsedTime (float *milliseconds, CUevent start_handle, CUevent end_handle)
{
  EMU_ENTER (EMU_PLAIN);
  Event *start;
  Event *end;

  EMU_TRY (use_uncaptured_event (&call, start_handle, &start));
  EMU_TRY (use_uncaptured_event (&call, end_handle, &end));
  if (!start->timed || !end->timed || start->point.stream == NULL || end->point.stream == NULL ||
      start->object.context != end->object.context)
    return CUDA_ERROR_INVALID_HANDLE;
  if (!emu_point_has_passed (start->point) || !emu_point_has_passed (end->point))
    return CUDA_ERROR_NOT_READY;

  *milliseconds = (float) (end->time - start->time) / (float) G_TIME_SPAN_MILLISECOND;
  return CUDA_SUCCESS;
}

CUresult
emu_StreamWaitEvent (CUstream stream, CUevent handle, unsigned int flags)
{
  EMU_ENTER (EMU_PLAIN);
  EmuOperation *wait;
  Event *event;

  EMU_TRY (emu_call_use_stream (&call, stream));
  EMU_TRY (use_event (&call, handle, &event));
  if (flags != 0)
    return CUDA_ERROR_INVALID_VALUE;

  /* Captures that span several streams are not emulated. */
  if (event->captured)
    return event->point.stream == call.stream ? CUDA_SUCCESS : CUDA_ERROR_STREAM_CAPTURE_ISOLATION;
  if (event->point.stream != NULL && emu_capture_check_stream (call.stream) != CUDA_SUCCESS)
    return CUDA_ERROR_STREAM_CAPTURE_ISOLATION;

  wait = g_new0 (EmuOperation, 1);
  wait->after = emu_point_copy (event->point);
  return emu_queue_submit (call.stream, wait);
}
