/* The driver's contract for several contexts on one device, and for the default streams of each. */
#include "config.h"

#include "tests/driver/fixture.h"

/* The new context is current. */
static CUcontext
context_new (void)
{
  CUcontext created = NULL;

  g_assert_true (ok (CtxCreate (&created, NULL, 0, 0, 0)));
  return created;
}

static CUcontext
get_current (void)
{
  CUcontext current = NULL;

  ok (CtxGetCurrent (&current));
  return current;
}

static CUcontext
get_owner (CUdeviceptr address)
{
  CUpointer_attribute attribute = CU_POINTER_ATTRIBUTE_CONTEXT;
  CUcontext owner = NULL;
  void *value = &owner;

  ok (PointerGetAttributes (1, &attribute, &value, address));
  return owner;
}

static void
test_create_and_destroy (void)
{
  CUcontext created = context_new ();
  CUcontext owner = NULL;
  CUdevice device = -1;
  guint flags;
  int active = FALSE;

  holds (created != context);
  equal (get_current (), created);
  ok (CtxGetDevice (&device));
  equal (device, 0);
  ok (StreamGetCtx (CU_STREAM_LEGACY, &owner));
  equal (owner, created);
  ok (StreamGetCtx (stream, &owner));
  equal (owner, context);
  ok (CtxDestroy (created));
  equal (get_current (), context);

  ok (DevicePrimaryCtxGetState (0, &flags, &active));
  equal (active, TRUE);
}

static void
test_destroy_frees_memory (void)
{
  CUcontext created = context_new ();
  CUdeviceptr address = 0;

  ok (MemAlloc (&address, SIZE));
  ok (MemHostRegister (pageable, SIZE, 0));
  ok (CtxPopCurrent (NULL));
  equal (get_owner (address), created);
  equal (get_owner (ADDRESS (pageable)), created);

  ok (CtxDestroy (created));
  equal (get_current (), context);
  equal (get_owner (address), NULL);
  equal (get_owner (gpu), context);
  gives (MemHostUnregister (pageable), HOST_MEMORY_NOT_REGISTERED);
}

static void
test_memory_is_shared (void)
{
  CUcontext created = context_new ();
  CUdeviceptr address = 0;

  ok (MemAlloc (&address, SIZE));
  ok (MemsetD8Async (gpu, 5, SIZE, NULL));
  ok (MemcpyAsync (address, gpu, SIZE, NULL));
  ok (MemcpyAsync (ADDRESS (pinned), address, SIZE, NULL));
  ok (CtxSynchronize ());
  holds (is_filled (pinned, SIZE, 5));
  ok (CtxPopCurrent (NULL));
  holds (reads_as (address, SIZE, 5));
  ok (CtxDestroy (created));
}

static void
test_pool_memory_has_no_context (void)
{
  CUmemPoolProps properties = { CU_MEM_ALLOCATION_TYPE_PINNED, .location.type = CU_MEM_LOCATION_TYPE_DEVICE };
  CUcontext created = context_new ();
  CUmemoryPool pool = NULL;
  CUdeviceptr address = 0;

  ok (MemPoolCreate (&pool, &properties));
  ok (MemAllocFromPoolAsync (&address, SIZE, pool, NULL));
  ok (MemsetD8Async (address, 6, SIZE, NULL));
  ok (CtxSynchronize ());
  equal (get_owner (address), NULL);
  ok (CtxDestroy (created));

  holds (reads_as (address, SIZE, 6));
  ok (MemFreeAsync (address, stream));
  ok (MemPoolDestroy (pool));
}

static void
test_virtual_memory_has_no_context (void)
{
  CUmemLocation location = { CU_MEM_LOCATION_TYPE_DEVICE, 0 };
  CUcontext created = context_new ();
  CUmemGenericAllocationHandle handle = 0;
  CUdeviceptr address = 0;

  ok (MemCreate (&handle, 2 * MIB, &(CUmemAllocationProp){ CU_MEM_ALLOCATION_TYPE_PINNED, 0, location }, 0));
  ok (MemAddressReserve (&address, 2 * MIB, 0, 0, 0));
  ok (MemMap (address, 2 * MIB, 0, handle, 0));
  ok (MemSetAccess (address, 2 * MIB, &(CUmemAccessDesc){ location, CU_MEM_ACCESS_FLAGS_PROT_READWRITE }, 1));
  ok (MemsetD8Async (address, 7, SIZE, NULL));
  ok (CtxSynchronize ());
  equal (get_owner (address), NULL);
  ok (CtxDestroy (created));

  holds (reads_as (address, SIZE, 7));
  ok (MemUnmap (address, 2 * MIB));
  ok (MemAddressFree (address, 2 * MIB));
  ok (MemRelease (handle));
}

static void
test_events_cross_by_waiting (void)
{
  CUevent event = event_new (CU_EVENT_DISABLE_TIMING);
  CUcontext created = context_new ();
  CUstream own = stream_new (CU_STREAM_NON_BLOCKING);

  gives (EventRecord (event, own), INVALID_HANDLE);
  gives (EventRecord (event, CU_STREAM_LEGACY), INVALID_HANDLE);

  ok (CtxPushCurrent (context));
  stall (stream);
  ok (MemsetD8Async (gpu, 8, SIZE, stream));
  ok (EventRecord (event, stream));
  ok (CtxPopCurrent (NULL));

  ok (StreamWaitEvent (own, event, 0));
  ok (MemcpyAsync (ADDRESS (pinned), gpu, SIZE, own));
  ok (StreamSynchronize (own));
  holds (is_filled (pinned, SIZE, 8));
  ok (CtxDestroy (created));
  ok (EventDestroy (event));
}

static void
test_default_streams_are_separate (void)
{
  CUcontext created = context_new ();
  const CUstream defaults[] = { CU_STREAM_LEGACY, CU_STREAM_PER_THREAD };

  for (gsize i = 0; i < G_N_ELEMENTS (defaults); i++)
    {
      shut_gate (defaults[i]);
      ok (CtxPushCurrent (context));
      ok (StreamQuery (defaults[i]));
      ok (CtxSynchronize ());
      ok (CtxPopCurrent (NULL));
      gives (StreamQuery (defaults[i]), NOT_READY);
      open_gate ();
      ok (CtxSynchronize ());
    }

  ok (CtxDestroy (created));
}

static gpointer
fill_on_own_stream (gpointer unused)
{
  ok (CtxPushCurrent (context));
  stall (CU_STREAM_PER_THREAD);
  ok (MemsetD8Async (gpu, 9, SIZE, CU_STREAM_PER_THREAD));
  ok (CtxPopCurrent (NULL));
  return NULL;
}

static void
test_legacy_record_follows_threads (void)
{
  CUevent event = event_new (CU_EVENT_DISABLE_TIMING);

  on_new_thread (fill_on_own_stream, NULL);
  ok (EventRecord (event, CU_STREAM_LEGACY));
  ok (StreamWaitEvent (stream, event, 0));
  holds (reads_as (gpu, SIZE, 9));
  ok (EventDestroy (event));
}

static gpointer
read_on_own_stream (gpointer unused)
{
  ok (CtxPushCurrent (context));
  ok (MemcpyAsync (ADDRESS (pinned), gpu, SIZE, CU_STREAM_PER_THREAD));
  ok (StreamSynchronize (CU_STREAM_PER_THREAD));
  ok (CtxPopCurrent (NULL));
  return NULL;
}

static void
test_threads_follow_legacy_wait (void)
{
  CUevent event = event_new (CU_EVENT_DISABLE_TIMING);

  stall (stream);
  ok (MemsetD8Async (gpu, 10, SIZE, stream));
  ok (EventRecord (event, stream));
  ok (StreamWaitEvent (CU_STREAM_LEGACY, event, 0));
  on_new_thread (read_on_own_stream, NULL);
  holds (is_filled (pinned, SIZE, 10));
  ok (EventDestroy (event));
}

int
main (int argc, char **argv)
{
  init_driver_tests (&argc, &argv);
  add ("/driver/contexts/create-and-destroy", test_create_and_destroy);
  add ("/driver/contexts/destroy-frees-memory", test_destroy_frees_memory);
  add ("/driver/contexts/memory-is-shared", test_memory_is_shared);
  add ("/driver/contexts/pool-memory-has-no-context", test_pool_memory_has_no_context);
  add ("/driver/contexts/virtual-memory-has-no-context", test_virtual_memory_has_no_context);
  add ("/driver/contexts/events-cross-by-waiting", test_events_cross_by_waiting);
  add ("/driver/contexts/default-streams-are-separate", test_default_streams_are_separate);
  add ("/driver/contexts/legacy-record-follows-threads", test_legacy_record_follows_threads);
  add ("/driver/contexts/threads-follow-legacy-wait", test_threads_follow_legacy_wait);
  return g_test_run ();
}
