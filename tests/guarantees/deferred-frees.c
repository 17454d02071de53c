/* The frees that would stall the process are deferred, but not for long, and not without bound. */
#include "config.h"

#include "tests/support/emulated.h"
#include "tests/support/long-kernel.h"

#define DEVICE_SIZE (16 * GIB)

static CumemStream *stream;

static void
set_up (const char *settings)
{
  test_use_emulator (settings);
  stream = test_stream_new ();
}

static guint64
get_taken (void)
{
  guint64 free_bytes = 0, total = 0;

  test_ok (cumem_context_get_memory_info (test_context (), &free_bytes, &total, &error));
  return total - free_bytes;
}

static void
allocate_and_drop (gsize size)
{
  g_autoptr (CumemDeviceMemory) memory = NULL;

  test_ok (memory = cumem_device_memory_new_full (test_context (), size, CUMEM_ALLOC_FLAGS_DEDICATED, &error));
}

static void
test_idle (void)
{
  gint64 start;

  set_up ("memory=16G");
  allocate_and_drop (MIB);
  test_eventually (get_taken () == 0);

  /* None of these waits for the delay of two seconds. */
  start = g_get_monotonic_time ();
  for (int i = 0; i < 5; i++)
    {
      allocate_and_drop (MIB);
      test_ok (cumem_context_synchronize (test_context (), &error));
      test_eventually (get_taken () == 0);
      allocate_and_drop (200 * MIB);
      allocate_and_drop (200 * MIB);
      test_eventually (get_taken () == 0);
    }
  g_assert_cmpint (g_get_monotonic_time () - start, <, 8 * G_TIME_SPAN_SECOND);
}

/* The emulator does not stall here, so these frees can be seen to happen while the stream is busy. */
static void
test_busy (void)
{
  g_autoptr (CumemDeviceMemory) all = NULL;
  g_autoptr (TestGate) gate = NULL;
  gsize objects;

  set_up ("memory=16G");
  gate = test_gate_new (stream);
  for (int i = 0; i < 4; i++)
    allocate_and_drop (200 * MIB);
  g_usleep (200 * G_TIME_SPAN_MILLISECOND);
  g_assert_cmpuint (get_taken (), ==, 800 * MIB);

  test_ok (cumem_pool_trim (cumem_context_get_pool (test_context (), CUMEM_MEMORY_KIND_DEVICE), &error));
  g_assert_cmpuint (get_taken (), ==, 0);

  for (int i = 0; i < 20; i++)
    {
      allocate_and_drop (200 * MIB);
      test_eventually (get_taken () <= DEVICE_SIZE / 16);
    }

  objects = count_emulated_objects ();
  for (int i = 0; i < 5000; i++)
    allocate_and_drop (KIB);
  test_eventually (count_emulated_objects () <= objects + 4096);

  test_ok (all = cumem_device_memory_new_full (test_context (), DEVICE_SIZE, CUMEM_ALLOC_FLAGS_DEDICATED, &error));
}

static void
test_after_kernel (void)
{
  TestKernel kernel;

  set_up ("memory=16G,stalls=1");
  kernel = test_kernel_launch (CU_STREAM_LEGACY);
  allocate_and_drop (200 * MIB);
  allocate_and_drop (200 * MIB);
  g_usleep (200 * G_TIME_SPAN_MILLISECOND);
  g_assert_cmpuint (get_taken (), ==, 400 * MIB);
  test_kernel_end (&kernel);
  test_eventually (get_taken () == 0);
}

static void
test_capture (void)
{
  CUstream handle;
  CUgraph graph;

  set_up ("memory=16G");
  handle = (CUstream) (guintptr) cumem_stream_get_handle (stream);
  test_ok (cumem_context_push (test_context (), &error));
  assert_cuda (StreamBeginCapture (handle, CU_STREAM_CAPTURE_MODE_GLOBAL));
  allocate_and_drop (200 * MIB);
  allocate_and_drop (200 * MIB);
  test_eventually (get_taken () == 0);
  assert_cuda (StreamEndCapture (handle, &graph));
  assert_cuda (GraphDestroy (graph));
  test_ok (cumem_context_pop (test_context (), &error));
}

int
main (int argc, char **argv)
{
  test_init (&argc, &argv);

  test_add_isolated ("/deferred-frees/idle", test_idle);
  test_add_isolated ("/deferred-frees/busy", test_busy);
  test_add_isolated ("/deferred-frees/after-kernel", test_after_kernel);
  test_add_isolated ("/deferred-frees/capture", test_capture);

  return g_test_run ();
}
