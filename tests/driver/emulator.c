/* What the emulator promises beyond the driver's contract. */
#include "config.h"

#include <unistd.h>

#include "tests/driver/fixture.h"

#define POISON 0xdb

static void
configure (const char *settings)
{
  test_ok (cumem_emulator_configure (settings, &error));
}

static CumemEmulatorStats
get_stats (void)
{
  CumemEmulatorStats stats;

  cumem_emulator_get_stats (&stats);
  return stats;
}

/* Makes a new device's context current. It goes away with leave_device(). */
static CUcontext
enter_device (const char *settings)
{
  CUcontext entered = NULL;
  CUdevice device;

  configure (settings);
  test_ok (cumem_emulator_add_device (0, &device, &error));
  ok (DevicePrimaryCtxRetain (&entered, device));
  cumem_emulator_remove_device (device);
  ok (CtxPushCurrent (entered));
  configure (NULL);
  return entered;
}

static CUdevice
get_device (void)
{
  CUdevice device = -1;

  ok (CtxGetDevice (&device));
  return device;
}

static void
leave_device (CUdevice device)
{
  ok (CtxPopCurrent (NULL));
  ok (DevicePrimaryCtxRelease (device));
}

/* write() fails with EFAULT where a read by the CPU would crash. */
static gboolean
cpu_can_read (CUdeviceptr address)
{
  gboolean readable;
  int fds[2];

  equal (pipe (fds), 0);
  readable = write (fds[1], (void *) address, 1) == 1;
  close (fds[0]);
  close (fds[1]);
  return readable;
}

static void
fill_as_kernel (void *unused)
{
  memset ((void *) gpu, 9, SIZE);
  gives (CtxSynchronize (), NOT_PERMITTED);
}

static void
probe_as_callback (CUstream unused, CUresult status, void *data)
{
  holds (!cpu_can_read (gpu));
  gives (StreamQuery (stream), NOT_PERMITTED);
}

static void
test_memory_faults (void)
{
  holds (!cpu_can_read (gpu));
  ok (LaunchHostFunc (stream, fill_as_kernel, NULL));
  ok (StreamAddCallback (stream, probe_as_callback, NULL, 0));
  holds (reads_as (gpu, SIZE, 9));
  holds (!cpu_can_read (gpu));
}

static void
test_memory_poison (void)
{
  CUdeviceptr address;

  holds (is_filled (pinned, SIZE, POISON));
  ok (MemAlloc (&address, 1000));
  holds (reads_as (address, 1000, POISON));
  ok (MemcpyAsync (gpu + 1, gpu, 100, stream));
  holds (reads_as (gpu + 1, 100, POISON));
  ok (MemFree (address));
  gives (MemcpyAsync (gpu, address, 1, stream), INVALID_VALUE);
}

static void
test_memory_huge (void)
{
  gsize before = test_get_resident_size ();
  CUdeviceptr address;
  CUdevice device;

  enter_device ("memory=4294967297");
  device = get_device ();
  ok (MemAlloc (&address, 4 * GIB + 1));
  gives (MemAlloc (&(CUdeviceptr){ 0 }, 1), OUT_OF_MEMORY);
  ok (MemsetD8Async (address + 4 * GIB - 1, 1, 2, NULL));
  ok (CtxSynchronize ());
  holds (reads_as (address + 4 * GIB - 1, 2, 1));
  holds (test_get_resident_size () < before + 64 * MIB);
  leave_device (device);
}

/* More than the kernel's usual limit on mappings. The context's end frees them. */
static void
test_memory_many (void)
{
  gsize before = get_stats ().objects;
  CUdeviceptr address;
  CUcontext ended = enter_device (NULL);

  for (int i = 0; i < 100000; i++)
    ok (MemAlloc (&address, 1));
  equal (get_stats ().objects, before + 100000);
  leave_device (get_device ());
  equal (get_stats ().objects, before);
  gives (CtxPushCurrent (ended), INVALID_CONTEXT);
}

static void
test_memory_pool_reuse (void)
{
  CUmemPoolProps properties = { CU_MEM_ALLOCATION_TYPE_PINNED, .location.type = CU_MEM_LOCATION_TYPE_DEVICE };
  CUmemoryPool pool;
  CUdeviceptr address;

  enter_device ("memory=1M");
  properties.location.id = get_device ();
  ok (MemPoolCreate (&pool, &properties));
  shut_gate (NULL);
  for (int i = 0; i < 3; i++)
    {
      ok (MemAllocFromPoolAsync (&address, MIB, pool, NULL));
      ok (MemFreeAsync (address, NULL));
    }
  gives (MemsetD8Async (address, 0, 1, NULL), INVALID_VALUE);
  gives (MemAllocFromPoolAsync (&address, MIB, pool, CU_STREAM_PER_THREAD), OUT_OF_MEMORY);
  open_gate ();
  ok (CtxSynchronize ());
  ok (MemAlloc (&address, MIB));
  ok (MemPoolDestroy (pool));
  leave_device (properties.location.id);
}

static void
test_device_peers (void)
{
  enter_device ("peer=0");
  gives (CtxEnablePeerAccess (context, 0), PEER_ACCESS_UNSUPPORTED);
  leave_device (get_device ());

  enter_device (NULL);
  gives (MemsetD8Async (gpu, 1, SIZE, NULL), INVALID_VALUE);
  ok (CtxEnablePeerAccess (context, 0));
  gives (CtxEnablePeerAccess (context, 0), PEER_ACCESS_ALREADY_ENABLED);
  ok (MemsetD8Async (gpu, 1, SIZE, NULL));
  ok (MemcpyAsync (ADDRESS (pinned), gpu, SIZE, NULL));
  ok (CtxSynchronize ());
  holds (is_filled (pinned, SIZE, 1));
  leave_device (get_device ());
}

/* A created context is no primary one, keeps its device, and takes its streams and events with it. */
static void
test_device_created_context (void)
{
  gsize before = get_stats ().objects;
  CUcontext created = NULL;
  CUdevice device;
  CUstream owned;
  guint flags;
  int active = TRUE;

  test_ok (cumem_emulator_add_device (0, &device, &error));
  ok (CtxCreate (&created, NULL, 0, 0, device));
  cumem_emulator_remove_device (device);
  ok (DevicePrimaryCtxGetState (device, &flags, &active));
  equal (active, FALSE);
  owned = stream_new (0);
  ok (EventRecord (event_new (0), owned));

  gives (CtxDestroy (context), INVALID_CONTEXT);
  ok (CtxDestroy (created));
  gives (CtxDestroy (created), INVALID_CONTEXT);
  gives (StreamQuery (owned), INVALID_HANDLE);
  gives (DevicePrimaryCtxGetState (device, &flags, &active), INVALID_DEVICE);
  equal (get_stats ().objects, before);
}

static void
test_device_features (void)
{
  CUmemLocation location = { CU_MEM_LOCATION_TYPE_DEVICE };
  CUmemGenericAllocationHandle handle;
  CUmemoryPool pool;
  CUdeviceptr address;

  enter_device ("pools=0,virtual-memory=0,managed=0,read-only-register=0");
  location.id = get_device ();
  gives (MemPoolCreate (&pool, &(CUmemPoolProps){ CU_MEM_ALLOCATION_TYPE_PINNED, 0, location }), NOT_SUPPORTED);
  gives (MemCreate (&handle, 2 * MIB, &(CUmemAllocationProp){ CU_MEM_ALLOCATION_TYPE_PINNED, 0, location }, 0),
         NOT_SUPPORTED);
  gives (MemAllocManaged (&address, 1, CU_MEM_ATTACH_GLOBAL), NOT_SUPPORTED);
  gives (MemHostRegister (pageable, 1, CU_MEMHOSTREGISTER_READ_ONLY), NOT_SUPPORTED);
  leave_device (location.id);

  enter_device ("concurrent-managed=0");
  ok (MemAllocManaged (&address, 1, CU_MEM_ATTACH_GLOBAL));
  gives (MemPrefetchAsync (address, 1, get_device (), NULL), INVALID_DEVICE);
  leave_device (get_device ());

  configure ("optional-entries=0");
  holds (cumem_emulator_load (NULL)->MemPoolCreate == NULL && cumem_emulator_load (NULL)->MemMap == NULL);
  configure (NULL);
}

static void
test_device_second_address (void)
{
  CUdeviceptr address = 0;

  enter_device ("register-same-address=0");
  ok (MemHostRegister (pageable, SIZE, CU_MEMHOSTREGISTER_DEVICEMAP));
  ok (MemHostGetDevicePointer (&address, pageable + 1, 0));
  holds (!cpu_can_read (address));
  gives (MemsetD8Async (ADDRESS (pageable), 1, SIZE, NULL), INVALID_VALUE);
  ok (MemsetD8Async (address - 1, 1, SIZE, NULL));
  ok (MemcpyAsync (ADDRESS (pinned), ADDRESS (pageable), SIZE, NULL));
  holds (is_filled (pinned, SIZE, 1));
  ok (MemHostUnregister (pageable));
  gives (MemsetD8Async (address, 1, 1, NULL), INVALID_VALUE);
  leave_device (get_device ());
}

static void
test_device_managed_faults (void)
{
  CUdeviceptr address = 0;

  enter_device ("concurrent-managed=0");
  ok (MemAllocManaged (&address, 1, CU_MEM_ATTACH_GLOBAL));
  holds (cpu_can_read (address));
  ok (MemsetD8Async (ADDRESS (pinned), 1, 1, NULL));
  holds (!cpu_can_read (address));
  g_usleep (10 * G_TIME_SPAN_MILLISECOND);
  holds (!cpu_can_read (address));
  ok (StreamSynchronize (NULL));
  holds (cpu_can_read (address));
  leave_device (get_device ());
}

/* The memory is on device 0, and the current context on another. Peer access opens plain allocations alone. */
static void
check_not_granted (CUdeviceptr address, CUcontext current)
{
  CUdeviceptr own = 0;

  ok (MemAlloc (&own, SIZE));
  gives (MemsetD8Async (address, 1, SIZE, NULL), INVALID_VALUE);
  gives (MemcpyAsync (own, address, SIZE, NULL), INVALID_VALUE);
  gives (MemcpyPeerAsync (own, current, address, current, SIZE, NULL), INVALID_VALUE);
  ok (MemcpyPeerAsync (own, current, address, context, SIZE, NULL));
  ok (CtxSynchronize ());
}

static void
test_device_grants (void)
{
  CUmemLocation owner = { CU_MEM_LOCATION_TYPE_DEVICE, 0 };
  CUcontext current = enter_device (NULL);
  CUmemAccessDesc grant = { { CU_MEM_LOCATION_TYPE_DEVICE, get_device () }, CU_MEM_ACCESS_FLAGS_PROT_READWRITE };
  CUmemGenericAllocationHandle handle = 0;
  CUmemoryPool pool = NULL;
  CUdeviceptr pooled = 0, mapped = 0;

  ok (CtxEnablePeerAccess (context, 0));
  ok (MemPoolCreate (&pool, &(CUmemPoolProps){ CU_MEM_ALLOCATION_TYPE_PINNED, 0, owner }));
  ok (MemAllocFromPoolAsync (&pooled, SIZE, pool, NULL));
  check_not_granted (pooled, current);
  ok (MemPoolSetAccess (pool, &grant, 1));
  ok (MemsetD8Async (pooled, 1, SIZE, NULL));

  ok (MemCreate (&handle, 2 * MIB, &(CUmemAllocationProp){ CU_MEM_ALLOCATION_TYPE_PINNED, 0, owner }, 0));
  ok (MemAddressReserve (&mapped, 2 * MIB, 0, 0, 0));
  ok (MemMap (mapped, 2 * MIB, 0, handle, 0));
  ok (MemSetAccess (mapped, 2 * MIB, &(CUmemAccessDesc){ owner, grant.flags }, 1));
  check_not_granted (mapped, current);
  ok (MemSetAccess (mapped, 2 * MIB, &grant, 1));
  ok (MemcpyAsync (mapped, pooled, SIZE, NULL));
  ok (MemFreeAsync (pooled, NULL));
  ok (CtxSynchronize ());
  holds (reads_as (mapped, SIZE, 1));

  ok (MemPoolDestroy (pool));
  ok (MemUnmap (mapped, 2 * MIB));
  ok (MemAddressFree (mapped, 2 * MIB));
  ok (MemRelease (handle));
  leave_device (grant.location.id);
}

static void
test_device_visibility (void)
{
  static const struct
  {
    const char *visible;
    int count;
  } cases[] = { { "", 0 }, { "-1", 0 }, { "2", 1 }, { "1,0,7,2", 2 }, { "0,1,2", 3 } };
  int count;

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_setenv ("CUDA_VISIBLE_DEVICES", cases[i].visible, TRUE);
      configure ("devices=3");
      ok (DeviceGetCount (&count));
      equal (count, cases[i].count);
    }

  g_unsetenv ("CUDA_VISIBLE_DEVICES");
  configure (NULL);
}

static void
test_device_bad_handles (void)
{
  CUevent event = event_new (0);
  CUstream destroyed = stream_new (0);

  ok (StreamDestroy (destroyed));
  gives (StreamQuery (destroyed), INVALID_HANDLE);
  gives (StreamQuery ((CUstream) event), INVALID_HANDLE);
  gives (StreamDestroy (CU_STREAM_LEGACY), INVALID_HANDLE);
  gives (EventQuery ((CUevent) 12345), INVALID_HANDLE);
  gives (CtxPushCurrent ((CUcontext) 12345), INVALID_CONTEXT);
  gives (MemcpyAsync (gpu, 16, 1, stream), INVALID_VALUE);
  ok (EventDestroy (event));
}

static void
test_work_delays_overlap (void)
{
  gint64 delay = 50 * G_TIME_SPAN_MILLISECOND;
  gint64 start = g_get_monotonic_time ();

  configure ("delay-us=50000");
  for (int i = 0; i < 200; i++)
    ok (MemsetD8Async (gpu, 1, 1, stream));
  ok (StreamSynchronize (stream));
  g_assert_cmpint (g_get_monotonic_time () - start, >=, delay);
  g_assert_cmpint (g_get_monotonic_time () - start, <, 100 * delay);
  configure (NULL);
}

static void
store_position (CUstream unused, CUresult status, void *position)
{
  static int next;

  g_atomic_int_set ((int *) position, g_atomic_int_add (&next, 1) + 1);
}

static void
test_work_overtakes (void)
{
  int positions[200] = { 0 };
  gboolean overtaken = FALSE;
  guint threads = test_count_threads ();

  configure ("delay-us=20000,seed=7");
  for (gsize i = 0; i < G_N_ELEMENTS (positions); i++)
    {
      CUstream brief = stream_new (CU_STREAM_NON_BLOCKING);

      ok (StreamAddCallback (brief, store_position, &positions[i], 0));
      ok (StreamDestroy (brief));
    }
  configure (NULL);

  for (gsize i = 0; i < G_N_ELEMENTS (positions); i++)
    {
      holds (await_count (&positions[i], 1));
      overtaken |= i > 0 && positions[i] < positions[i - 1];
    }
  holds (overtaken);
  g_assert_cmpuint (test_count_threads (), <, threads + 20);
}

static void
test_work_passes_blocked_stream (void)
{
  int position = 0;

  shut_gate (stream);
  g_usleep (G_TIME_SPAN_MILLISECOND);
  ok (StreamAddCallback (other_stream, store_position, &position, 0));
  holds (await_count (&position, 1));
  gives (StreamQuery (stream), NOT_READY);
}

static void
test_work_is_bounded (void)
{
  stall (stream);
  ok (MemsetD8Async (ADDRESS (pinned), 1, 1, stream));
  for (int i = 0; i < 1024; i++)
    ok (MemsetD8Async (gpu, 1, 1, stream));
  equal (pinned[0], 1);
}

static gpointer
churn (gpointer data)
{
  guint8 *mine = data;
  CUevent event;

  ok (CtxPushCurrent (context));
  event = event_new (0);
  for (guint i = 0; i < 500; i++)
    {
      CUdeviceptr address;

      ok (MemAlloc (&address, 64));
      ok (MemsetD8Async (address, (guint8) i, 64, stream));
      ok (EventRecord (event, stream));
      ok (StreamWaitEvent (CU_STREAM_PER_THREAD, event, 0));
      ok (MemcpyAsync (ADDRESS (mine), address, 64, CU_STREAM_PER_THREAD));
      ok (MemFreeAsync (address, NULL));
      ok (StreamSynchronize (CU_STREAM_PER_THREAD));
      holds (is_filled (mine, 64, (guint8) i));
    }
  ok (EventDestroy (event));
  return NULL;
}

static void
test_work_threads (void)
{
  GThread *threads[4];

  for (gsize i = 0; i < G_N_ELEMENTS (threads); i++)
    threads[i] = g_thread_new ("churn", churn, pinned + 64 * i);
  for (gsize i = 0; i < G_N_ELEMENTS (threads); i++)
    g_thread_join (threads[i]);
}

static void
test_work_at_exit (void)
{
  if (!g_test_subprocess ())
    {
      g_test_trap_subprocess (NULL, 0, 0);
      g_test_trap_assert_passed ();
      g_test_trap_assert_stderr ("");
      return;
    }

  shut_gate (other_stream);
  for (int i = 0; i < 1000; i++)
    ok (MemcpyAsync (ADDRESS (pinned), gpu, SIZE, stream));
  exit (EXIT_SUCCESS);
}

static void
store_status (CUstream unused, CUresult status, void *sum)
{
  g_atomic_int_add ((int *) sum, (int) status);
}

static void
must_not_run (void *unused)
{
  g_test_fail_printf ("A host function ran in a lost context");
}

static CUdeviceptr spare_address;
static void *spare_bytes;
static CUmodule spare_module;
static CUarray spare_array;
static int stalled_call_ended; /* atomic */

static CUresult
make_stalling_call (int which)
{
  CUstream created;

  switch (which)
    {
    case 0:
      return cu->MemFree (spare_address);
    case 1:
      return cu->MemFreeHost (spare_bytes);
    case 2:
      return cu->MemHostUnregister (pageable);
    case 3:
      return cu->ArrayDestroy (spare_array);
    case 4:
      return cu->ModuleLoadData (&spare_module, ".version .target");
    case 5:
      return cu->ModuleUnload (spare_module);
    default:
      ok (StreamCreateWithPriority (&created, CU_STREAM_NON_BLOCKING, 0));
      return cu->StreamDestroy (created);
    }
}

static void
run_long (void *ended)
{
  g_usleep (200 * G_TIME_SPAN_MILLISECOND);
  g_atomic_int_set ((int *) ended, TRUE);
}

/* Gives whether a call was made while the work was running, and returned only after it. */
static gpointer
call_meanwhile (gpointer ended)
{
  gboolean waited = FALSE;
  int count;

  while (!g_atomic_int_get (&stalled_call_ended))
    {
      gboolean was_running = !g_atomic_int_get ((int *) ended);

      ok (DeviceGetCount (&count));
      waited |= was_running && g_atomic_int_get ((int *) ended);
      g_usleep (1000);
    }
  return GINT_TO_POINTER (waited);
}

static void
test_work_stalls (void)
{
  const CUDA_ARRAY3D_DESCRIPTOR descriptor = { .Width = 4, .Format = CU_AD_FORMAT_FLOAT, .NumChannels = 1 };
  CUstream streams[32];
  CUstream running;
  int n_held_up = 0;

  enter_device (NULL);
  configure ("stalls=1");
  ok (MemAlloc (&spare_address, SIZE));
  ok (MemHostAlloc (&spare_bytes, SIZE, 0));
  ok (MemHostRegister (pageable, SIZE, 0));
  ok (Array3DCreate (&spare_array, &descriptor));
  for (gsize i = 0; i < G_N_ELEMENTS (streams); i++)
    streams[i] = stream_new (CU_STREAM_NON_BLOCKING);
  running = streams[0];

  for (int which = 0; which <= 6; which++)
    {
      int ended = FALSE;
      GThread *other;

      g_atomic_int_set (&stalled_call_ended, FALSE);
      other = g_thread_new ("other", call_meanwhile, &ended);
      ok (LaunchHostFunc (running, run_long, &ended));
      equal (make_stalling_call (which), CUDA_SUCCESS);
      holds (g_atomic_int_get (&ended));
      g_atomic_int_set (&stalled_call_ended, TRUE);
      n_held_up += GPOINTER_TO_INT (g_thread_join (other));
    }
  holds (n_held_up > 3);

  /* A destroyed stream has left its room. */
  shut_gate (running);
  equal (make_stalling_call (6), CUDA_SUCCESS);
  gives (StreamQuery (running), NOT_READY);
  open_gate ();

  configure (NULL);
  leave_device (get_device ());
}

static void
test_fault_illegal_address (void)
{
  CUdevice device;
  int status = 0;

  enter_device (NULL);
  device = get_device ();
  ok (MemHostRegister (pageable, SIZE, 0));
  shut_gate (NULL);
  ok (MemsetD8Async (ADDRESS (pageable), 1, SIZE, NULL));
  ok (LaunchHostFunc (NULL, must_not_run, NULL));
  ok (StreamAddCallback (NULL, store_status, &status, 0));
  ok (MemHostUnregister (pageable));
  open_gate ();

  gives (CtxSynchronize (), ILLEGAL_ADDRESS);
  gives (StreamAddCallback (NULL, store_status, &status, 0), ILLEGAL_ADDRESS);
  equal (g_atomic_int_get (&status), CUDA_ERROR_ILLEGAL_ADDRESS);
  holds (is_filled (pageable, SIZE, 0));
  leave_device (device);
  ok (CtxSynchronize ());
}

static void
test_fault_once (void)
{
  gsize before = get_stats ().objects;
  CUdeviceptr address;
  CUcontext current;

  configure ("fail-at=2");
  ok (MemAlloc (&address, 1));
  ok (CtxGetCurrent (&current));
  holds (!get_stats ().faulted);
  gives (MemFree (address), OUT_OF_MEMORY);
  ok (CtxSynchronize ());
  holds (get_stats ().faulted);
  equal (get_stats ().calls, 3);
  equal (get_stats ().objects, before);
  configure (NULL);
}

static void
check_lasting_fault (const char *settings, CUresult error)
{
  gsize before = get_stats ().objects;
  CUevent event = event_new (0);
  int status = 0;

  configure ("delay-us=60000000");
  ok (MemsetD8Async (gpu, 1, SIZE, stream));
  ok (StreamAddCallback (stream, store_status, &status, 0));

  configure (settings);
  equal (cu->StreamQuery (other_stream), error);
  holds (await_count (&status, 1));
  equal (cu->CtxSynchronize (), error);
  equal (cu->EventDestroy (event), error);
  equal (get_stats ().objects, before);

  configure (NULL);
  holds (reads_as (gpu, SIZE, 0));
  equal (g_atomic_int_get (&status), error);
}

static void
test_fault_lasting (void)
{
  check_lasting_fault ("fail-at=1,fail-for=good", CUDA_ERROR_OUT_OF_MEMORY);
  check_lasting_fault ("fail-at=1,fail-as=context-lost", CUDA_ERROR_ILLEGAL_ADDRESS);
  check_lasting_fault ("fail-at=1,fail-as=context-lost,fail-for=good", CUDA_ERROR_ILLEGAL_ADDRESS);
}

int
main (int argc, char **argv)
{
  g_unsetenv ("CUMEM_DRIVER");
  g_unsetenv ("CUMEM_EMULATOR");
  g_unsetenv ("CUDA_VISIBLE_DEVICES");
  init_driver_tests (&argc, &argv);
  add ("/emulator/memory/faults", test_memory_faults);
  add ("/emulator/memory/poison", test_memory_poison);
  add ("/emulator/memory/huge", test_memory_huge);
  add ("/emulator/memory/many", test_memory_many);
  add ("/emulator/memory/pool-reuse", test_memory_pool_reuse);
  add ("/emulator/device/peers", test_device_peers);
  add ("/emulator/device/created-context", test_device_created_context);
  add ("/emulator/device/features", test_device_features);
  add ("/emulator/device/second-address", test_device_second_address);
  add ("/emulator/device/managed-faults", test_device_managed_faults);
  add ("/emulator/device/grants", test_device_grants);
  add ("/emulator/device/visibility", test_device_visibility);
  add ("/emulator/device/bad-handles", test_device_bad_handles);
  add ("/emulator/work/delays-overlap", test_work_delays_overlap);
  add ("/emulator/work/overtakes", test_work_overtakes);
  add ("/emulator/work/passes-blocked-stream", test_work_passes_blocked_stream);
  add ("/emulator/work/is-bounded", test_work_is_bounded);
  add ("/emulator/work/threads", test_work_threads);
  add ("/emulator/work/stalls", test_work_stalls);
  add ("/emulator/work/at-exit", test_work_at_exit);
  add ("/emulator/fault/illegal-address", test_fault_illegal_address);
  add ("/emulator/fault/once", test_fault_once);
  add ("/emulator/fault/lasting", test_fault_lasting);
  return g_test_run ();
}
