/* The driver's contract for contexts, streams, events and stream capture. */
#include "config.h"

#include "tests/driver/fixture.h"

static void
test_context_stack (void)
{
  CUcontext current = NULL;
  CUdevice device = -1;

  ok (CtxGetDevice (&device));
  equal (device, 0);
  ok (CtxPopCurrent (&current));
  equal (current, context);
  gives (CtxPopCurrent (&current), INVALID_CONTEXT);

  ok (DevicePrimaryCtxRetain (&current, 0));
  equal (current, context);
  ok (CtxGetCurrent (&current));
  equal (current, NULL);
  ok (DevicePrimaryCtxRelease (0));
  ok (CtxPushCurrent (context));
}

static void
test_context_needed (void)
{
  CUdeviceptr address;
  CUevent event;

  ok (CtxPopCurrent (NULL));
  gives (MemAlloc (&address, 1), INVALID_CONTEXT);
  gives (EventCreate (&event, 0), INVALID_CONTEXT);
  gives (CtxSynchronize (), INVALID_CONTEXT);
  gives (StreamQuery (CU_STREAM_LEGACY), INVALID_CONTEXT);
  ok (CtxPushCurrent (context));
}

static void
count_callback (CUstream unused, CUresult status, void *count)
{
  if (status == CUDA_SUCCESS)
    g_atomic_int_inc ((int *) count);
}

/* A stream or an event knows its own context. */
static void
test_context_not_needed (void)
{
  static int count;
  CUevent event = event_new (0);
  CUstream destroyed = stream_new (0);
  CUpointer_attribute attribute = CU_POINTER_ATTRIBUTE_CONTEXT;
  CUcontext owner = NULL;
  void *value = &owner;

  ok (CtxPopCurrent (NULL));
  ok (PointerGetAttributes (1, &attribute, &value, gpu));
  equal (owner, context);
  ok (StreamGetCtx (stream, &owner));
  equal (owner, context);
  ok (EventRecord (event, stream));
  ok (StreamWaitEvent (other_stream, event, 0));
  ok (StreamAddCallback (stream, count_callback, &count, 0));
  ok (EventSynchronize (event));
  ok (EventQuery (event));
  ok (StreamSynchronize (stream));
  ok (StreamQuery (stream));
  ok (EventDestroy (event));
  ok (StreamDestroy (destroyed));
  ok (CtxPushCurrent (context));
}

static void
test_context_devices (void)
{
  CUdevice device;
  int count = 0;
  int can_access = -1;

  ok (DeviceGetCount (&count));
  gives (DeviceGet (&device, count), INVALID_DEVICE);
  gives (DeviceGet (&device, -1), INVALID_DEVICE);
  ok (DeviceCanAccessPeer (&can_access, 0, 0));
  equal (can_access, FALSE);
}

static void
test_stream_priority (void)
{
  CUstream urgent = NULL;
  int priority = 0;

  ok (StreamCreateWithPriority (&urgent, 0, -1000));
  ok (StreamGetPriority (urgent, &priority));
  holds (priority < 0 && priority > -1000);
  ok (StreamDestroy (urgent));
}

static void
check_ordered (CUstream first, CUstream second, guint8 value)
{
  stall (first);
  ok (MemsetD8Async (gpu, value, SIZE, first));
  ok (MemcpyAsync (ADDRESS (pinned), gpu, SIZE, second));
  ok (StreamSynchronize (second));
  equal (pinned[0], value);
}

static void
test_stream_legacy_order (void)
{
  CUstream blocking = stream_new (CU_STREAM_DEFAULT);

  check_ordered (blocking, CU_STREAM_LEGACY, 1);
  check_ordered (NULL, blocking, 2);
  check_ordered (CU_STREAM_PER_THREAD, NULL, 3);
  check_ordered (CU_STREAM_LEGACY, CU_STREAM_PER_THREAD, 4);
  ok (StreamDestroy (blocking));
}

static void
test_stream_non_blocking (void)
{
  shut_gate (CU_STREAM_LEGACY);
  ok (MemsetD8Async (gpu, 1, SIZE, CU_STREAM_LEGACY));
  ok (MemcpyAsync (ADDRESS (pinned), gpu, SIZE, stream));
  ok (StreamSynchronize (stream));
  equal (pinned[0], 0);
  gives (StreamQuery (CU_STREAM_LEGACY), NOT_READY);
}

static void
test_stream_destroy_does_not_wait (void)
{
  CUstream destroyed = stream_new (CU_STREAM_NON_BLOCKING);
  CUevent event = event_new (CU_EVENT_DISABLE_TIMING);

  shut_gate (destroyed);
  ok (MemsetD8Async (gpu, 2, SIZE, destroyed));
  ok (EventRecord (event, destroyed));
  ok (StreamDestroy (destroyed));
  gives (EventQuery (event), NOT_READY);
  ok (StreamWaitEvent (stream, event, 0));
  ok (EventDestroy (event));
  open_gate ();
  holds (reads_as (gpu, SIZE, 2));
}

static void
test_stream_progress (void)
{
  static int count;

  for (int i = 0; i < 100; i++)
    ok (StreamAddCallback (i % 2 ? stream : other_stream, count_callback, &count, 0));
  holds (await_count (&count, 100));
  ok (CtxSynchronize ());
  equal (g_atomic_int_get (&count), 100);
}

static void
test_event_unrecorded (void)
{
  CUevent event = event_new (0);
  float time;

  ok (EventQuery (event));
  ok (EventSynchronize (event));
  ok (StreamWaitEvent (stream, event, 0));
  gives (EventElapsedTime (&time, event, event), INVALID_HANDLE);
  ok (EventDestroy (event));
}

static void
test_event_wait_takes_snapshot (void)
{
  CUevent event = event_new (CU_EVENT_DISABLE_TIMING);

  stall (other_stream);
  ok (MemsetD8Async (gpu, 3, SIZE, other_stream));
  ok (EventRecord (event, other_stream));
  ok (StreamWaitEvent (stream, event, 0));
  ok (EventRecord (event, CU_STREAM_PER_THREAD));
  holds (reads_as (gpu, SIZE, 3));
  ok (EventDestroy (event));
}

static void
test_event_elapsed (void)
{
  CUevent events[] = { event_new (0), event_new (CU_EVENT_BLOCKING_SYNC), event_new (CU_EVENT_DISABLE_TIMING) };
  float time = 0;

  ok (EventRecord (events[0], stream));
  ok (EventSynchronize (events[0]));
  shut_gate (stream);
  stall (stream);
  ok (EventRecord (events[1], stream));
  ok (EventRecord (events[2], stream));
  gives (EventElapsedTime (&time, events[0], events[1]), NOT_READY);
  open_gate ();
  ok (EventSynchronize (events[2]));
  ok (EventElapsedTime (&time, events[0], events[1]));
  holds (time > 25 && time < 25000);
  gives (EventElapsedTime (&time, events[0], events[2]), INVALID_HANDLE);

  for (gsize i = 0; i < G_N_ELEMENTS (events); i++)
    ok (EventDestroy (events[i]));
}

static void
test_module_refusals (void)
{
  CUmodule module;
  CUfunction function;

  gives (ModuleLoadData (&module, "no module at all, only some words"), INVALID_IMAGE);
  if (!ok (ModuleLoadData (&module, ".version 6.0\n.target sm_50\n.address_size 64\n.entry idle () { ret; }\n")))
    return;

  gives (ModuleGetFunction (&function, module, "absent"), NOT_FOUND);
  ok (ModuleUnload (module));
}

static void
end_capture (CUstream capturing, CUresult expected)
{
  CUgraph graph = NULL;

  check_result (G_STRLOC, "StreamEndCapture", cu->StreamEndCapture (capturing, &graph), expected);
  if (graph != NULL)
    ok (GraphDestroy (graph));
}

static CUstreamCaptureStatus
get_capture_status (CUstream capturing)
{
  CUstreamCaptureStatus status = CU_STREAM_CAPTURE_STATUS_NONE;

  ok (StreamIsCapturing (capturing, &status));
  return status;
}

static void
test_capture_runs_nothing (void)
{
  ok (StreamBeginCapture (stream, CU_STREAM_CAPTURE_MODE_GLOBAL));
  equal (get_capture_status (stream), CU_STREAM_CAPTURE_STATUS_ACTIVE);
  equal (get_capture_status (CU_STREAM_LEGACY), CU_STREAM_CAPTURE_STATUS_NONE);
  ok (MemsetD8Async (gpu, 1, SIZE, stream));
  end_capture (stream, CUDA_SUCCESS);
  end_capture (stream, CUDA_ERROR_ILLEGAL_STATE);
  holds (reads_as (gpu, SIZE, 0));
}

static void
test_capture_invalidation (void)
{
  ok (StreamBeginCapture (stream, CU_STREAM_CAPTURE_MODE_RELAXED));
  gives (StreamQuery (stream), STREAM_CAPTURE_UNSUPPORTED);
  equal (get_capture_status (stream), CU_STREAM_CAPTURE_STATUS_INVALIDATED);
  gives (MemsetD8Async (gpu, 1, SIZE, stream), STREAM_CAPTURE_INVALIDATED);
  end_capture (stream, CUDA_ERROR_STREAM_CAPTURE_INVALIDATED);

  ok (StreamBeginCapture (stream, CU_STREAM_CAPTURE_MODE_RELAXED));
  gives (CtxSynchronize (), STREAM_CAPTURE_UNSUPPORTED);
  end_capture (stream, CUDA_ERROR_STREAM_CAPTURE_INVALIDATED);
}

static void
test_capture_legacy (void)
{
  CUstream blocking = stream_new (CU_STREAM_DEFAULT);
  CUstreamCaptureStatus status;

  gives (StreamBeginCapture (CU_STREAM_LEGACY, CU_STREAM_CAPTURE_MODE_RELAXED), STREAM_CAPTURE_UNSUPPORTED);
  ok (StreamBeginCapture (blocking, CU_STREAM_CAPTURE_MODE_RELAXED));
  gives (StreamIsCapturing (CU_STREAM_LEGACY, &status), STREAM_CAPTURE_IMPLICIT);
  equal (get_capture_status (blocking), CU_STREAM_CAPTURE_STATUS_ACTIVE);
  gives (MemsetD8Async (gpu, 1, SIZE, CU_STREAM_LEGACY), STREAM_CAPTURE_IMPLICIT);
  end_capture (blocking, CUDA_ERROR_STREAM_CAPTURE_INVALIDATED);
  ok (StreamDestroy (blocking));
}

typedef struct
{
  CUstreamCaptureMode mode;
  CUresult expected;
  CUresult (*call) (void);
} OtherThread;

static gpointer
run_other_thread (gpointer data)
{
  OtherThread *other = data;

  ok (CtxPushCurrent (context));
  ok (ThreadExchangeStreamCaptureMode (&other->mode));
  equal (other->mode, CU_STREAM_CAPTURE_MODE_GLOBAL);
  check_result (G_STRLOC, "The other thread's call", other->call (), other->expected);
  ok (CtxPopCurrent (NULL));
  return NULL;
}

static void
check_other_thread (CUstreamCaptureMode capture_mode, OtherThread other)
{
  ok (StreamBeginCapture (stream, capture_mode));
  on_new_thread (run_other_thread, &other);
  end_capture (stream, other.expected == CUDA_SUCCESS ? CUDA_SUCCESS : CUDA_ERROR_STREAM_CAPTURE_INVALIDATED);
}

static void
check_forbidden (CUresult (*call) (void))
{
  check_other_thread (CU_STREAM_CAPTURE_MODE_GLOBAL,
                      (OtherThread){ CU_STREAM_CAPTURE_MODE_GLOBAL, CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED, call });
  check_other_thread (CU_STREAM_CAPTURE_MODE_GLOBAL,
                      (OtherThread){ CU_STREAM_CAPTURE_MODE_RELAXED, CUDA_SUCCESS, call });
  check_other_thread (CU_STREAM_CAPTURE_MODE_THREAD_LOCAL,
                      (OtherThread){ CU_STREAM_CAPTURE_MODE_GLOBAL, CUDA_SUCCESS, call });
}

static CUresult
allocate_and_free (void)
{
  CUdeviceptr address;
  CUresult result = cu->MemAlloc (&address, 1);

  return result == CUDA_SUCCESS ? cu->MemFree (address) : result;
}

static CUresult
synchronize_other (void)
{
  return cu->StreamSynchronize (other_stream);
}

static CUresult
queue_work (void)
{
  CUevent event = event_new (CU_EVENT_DISABLE_TIMING);

  ok (MemsetD8Async (gpu, 1, SIZE, other_stream));
  ok (MemcpyAsync (ADDRESS (pinned), gpu, SIZE, other_stream));
  ok (EventRecord (event, other_stream));
  ok (StreamWaitEvent (other_stream, event, 0));
  ok (StreamDestroy (stream_new (CU_STREAM_NON_BLOCKING)));
  return cu->EventDestroy (event);
}

static CUresult
copy_pageable (void)
{
  ok (MemcpyAsync (gpu, ADDRESS (pageable), SIZE, other_stream));
  return cu->MemcpyAsync (ADDRESS (pageable), gpu, SIZE, other_stream);
}

static void
test_capture_forbids_allocation (void)
{
  check_forbidden (allocate_and_free);
}

static void
test_capture_forbids_waiting (void)
{
  check_forbidden (synchronize_other);
}

static void
test_capture_allows_queuing (void)
{
  check_other_thread (CU_STREAM_CAPTURE_MODE_GLOBAL,
                      (OtherThread){ CU_STREAM_CAPTURE_MODE_GLOBAL, .call = queue_work });
}

static void
test_capture_allows_pageable_copies (void)
{
  check_other_thread (CU_STREAM_CAPTURE_MODE_GLOBAL,
                      (OtherThread){ CU_STREAM_CAPTURE_MODE_GLOBAL, .call = copy_pageable });
}

static void
test_event_of_context (void)
{
  CUevent event;
  CUgraph graph;

  if (cu->CtxRecordEvent == NULL)
    {
      g_test_skip ("The driver is older than CUDA 12.5");
      return;
    }

  event = event_new (CU_EVENT_DISABLE_TIMING);
  shut_gate (other_stream);
  ok (MemsetD8Async (gpu, 5, SIZE, other_stream));
  ok (CtxRecordEvent (context, event));
  gives (EventQuery (event), NOT_READY);
  ok (StreamWaitEvent (stream, event, 0));
  open_gate ();
  holds (reads_as (gpu, SIZE, 5));

  ok (StreamBeginCapture (stream, CU_STREAM_CAPTURE_MODE_RELAXED));
  gives (CtxRecordEvent (context, event), STREAM_CAPTURE_UNSUPPORTED);
  gives (StreamEndCapture (stream, &graph), STREAM_CAPTURE_INVALIDATED);
  ok (EventDestroy (event));
}

int
main (int argc, char **argv)
{
  init_driver_tests (&argc, &argv);
  add ("/driver/context/stack", test_context_stack);
  add ("/driver/context/needed", test_context_needed);
  add ("/driver/context/not-needed", test_context_not_needed);
  add ("/driver/context/devices", test_context_devices);
  add ("/driver/stream/priority", test_stream_priority);
  add ("/driver/stream/legacy-order", test_stream_legacy_order);
  add ("/driver/stream/non-blocking", test_stream_non_blocking);
  add ("/driver/stream/destroy-does-not-wait", test_stream_destroy_does_not_wait);
  add ("/driver/stream/progress", test_stream_progress);
  add ("/driver/event/unrecorded", test_event_unrecorded);
  add ("/driver/event/wait-takes-snapshot", test_event_wait_takes_snapshot);
  add ("/driver/event/of-context", test_event_of_context);
  add ("/driver/event/elapsed", test_event_elapsed);
  add ("/driver/module/refusals", test_module_refusals);
  add ("/driver/capture/runs-nothing", test_capture_runs_nothing);
  add ("/driver/capture/invalidation", test_capture_invalidation);
  add ("/driver/capture/legacy", test_capture_legacy);
  add ("/driver/capture/forbids-allocation", test_capture_forbids_allocation);
  add ("/driver/capture/forbids-waiting", test_capture_forbids_waiting);
  add ("/driver/capture/allows-queuing", test_capture_allows_queuing);
  add ("/driver/capture/allows-pageable-copies", test_capture_allows_pageable_copies);
  return g_test_run ();
}
