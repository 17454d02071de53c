/* What the tests of the driver's table share. They run on the emulator or, with CUMEM_DRIVER=cuda, on the real
 * driver. A wrong result fails its test and the test goes on, so that one run shows every difference. */
#pragma once

#include <string.h>

#include "cumem/emulator/cumem-emulator.h"
#include "tests/support/support.h"

#define ADDRESS(pointer) ((CUdeviceptr) (guintptr) (pointer))
#define SIZE (64 * KIB)

/* Every test starts with a current context, two non-blocking streams, and SIZE bytes of each of three kinds. */
static const CumemDriver *cu;
static CUcontext context;
static CUstream stream;
static CUstream other_stream;
static CUdeviceptr gpu;
static guint8 *pinned;
static guint8 *pageable;

static inline const char *
name_result (CUresult result)
{
  const char *name = NULL;

  return cu->GetErrorName (result, &name) == CUDA_SUCCESS ? name : "an unknown result";
}

static inline gboolean
check_result (const char *where, const char *call, CUresult actual, CUresult expected)
{
  if (actual != expected)
    {
      g_test_message ("%s: %s gave %s, not %s", where, call, name_result (actual), name_result (expected));
      g_test_fail ();
    }

  return actual == expected;
}

static inline void
check_equal (const char *where, const char *expression, guint64 actual, guint64 expected)
{
  if (actual != expected)
    {
      g_test_message ("%s: %s is %#" G_GINT64_MODIFIER "x, not %#" G_GINT64_MODIFIER "x", where, expression, actual,
                      expected);
      g_test_fail ();
    }
}

#define ok(call) check_result (G_STRLOC, #call, cu->call, CUDA_SUCCESS)
#define gives(call, error) check_result (G_STRLOC, #call, cu->call, CUDA_ERROR_##error)
#define equal(actual, expected) check_equal (G_STRLOC, #actual, (guint64) (actual), (guint64) (expected))
#define holds(condition) equal ((condition) ? TRUE : FALSE, TRUE)

static inline gboolean
is_filled (const guint8 *bytes, gsize size, guint8 value)
{
  return bytes[0] == value && memcmp (bytes, bytes + 1, size - 1) == 0;
}

/* Reads through `stream`, and overwrites `pageable`. */
static inline gboolean
reads_as (CUdeviceptr address, gsize size, guint8 value)
{
  return ok (MemcpyAsync (ADDRESS (pageable), address, size, stream)) && ok (StreamSynchronize (stream)) &&
         is_filled (pageable, size, value);
}

static inline CUevent
event_new (guint flags)
{
  CUevent event = NULL;

  ok (EventCreate (&event, flags));
  return event;
}

static inline CUstream
stream_new (guint flags)
{
  CUstream created = NULL;

  ok (StreamCreateWithPriority (&created, flags, 0));
  return created;
}

static inline gboolean
await_count (const int *count, int value)
{
  gint64 deadline = g_get_monotonic_time () + 5 * G_TIME_SPAN_SECOND;

  while (g_atomic_int_get (count) < value && g_get_monotonic_time () < deadline)
    g_usleep (100);

  return g_atomic_int_get (count) >= value;
}

/* A gate holds a stream back until it is opened, or a call that should not have waited has waited long. */
static int gate_is_open;

static inline void
wait_at_gate (void *unused)
{
  await_count (&gate_is_open, TRUE);
}

static inline void
shut_gate (CUstream gated)
{
  g_atomic_int_set (&gate_is_open, FALSE);
  ok (LaunchHostFunc (gated, wait_at_gate, NULL));
}

static inline void
open_gate (void)
{
  g_atomic_int_set (&gate_is_open, TRUE);
}

static inline void
sleep_briefly (void *unused)
{
  g_usleep (30 * G_TIME_SPAN_MILLISECOND);
}

/* Holds a stream back for a test that goes on to wait for it. */
static inline void
stall (CUstream stalled)
{
  ok (LaunchHostFunc (stalled, sleep_briefly, NULL));
}

static inline void
on_new_thread (GThreadFunc function, gpointer data)
{
  g_thread_join (g_thread_new ("test", function, data));
}

static inline void
run_case (gconstpointer function)
{
  /* It stays retained, because making a real one is slow. */
  if (context == NULL)
    g_assert_true (ok (DevicePrimaryCtxRetain (&context, 0)));

  g_assert_true (ok (CtxPushCurrent (context)));
  g_assert_true (ok (MemAlloc (&gpu, SIZE)) && ok (MemHostAlloc ((void **) &pinned, SIZE, 0)));
  pageable = g_aligned_alloc0 (1, SIZE, SIZE);
  stream = stream_new (CU_STREAM_NON_BLOCKING);
  other_stream = stream_new (CU_STREAM_NON_BLOCKING);
  /* The first use of a real stream may wait for others. */
  ok (MemsetD8Async (gpu, 0, SIZE, other_stream));
  ok (StreamSynchronize (other_stream));
  holds (reads_as (gpu, SIZE, 0));

  ((GTestFunc) function) ();

  open_gate ();
  ok (CtxSynchronize ());
  ok (StreamDestroy (other_stream));
  ok (StreamDestroy (stream));
  g_aligned_free (pageable);
  ok (MemFreeHost (pinned));
  ok (MemFree (gpu));
  ok (CtxPopCurrent (NULL));
}

static inline void
add (const char *path, GTestFunc function)
{
  g_test_add_data_func (path, function, run_case);
}

static inline void
init_driver_tests (int *argc, char ***argv)
{
  gboolean absent;

  test_init (argc, argv);
  if (g_strcmp0 (g_getenv ("CUMEM_DRIVER"), "cuda") == 0)
    test_ok (cu = cumem_driver_load (&absent, &error));
  else
    test_ok (cu = cumem_emulator_load (&error));
  g_test_set_nonfatal_assertions ();
}
