/* Coexisting with the caller's own use of the driver: its context stacks, captures and memory. */

#include "config.h"

#include "tests/support/emulated.h"
#include "tests/support/foreign.h"

#include <string.h>

#define SIZE (64 * KIB)

static CUcontext
get_current (void)
{
  CUcontext current;

  assert_cuda (CtxGetCurrent (&current));
  return current;
}

/* Allocates, copies, fills, reads and frees, with fresh driver objects. */
static void
use_everything (void)
{
  g_autoptr (GBytes) contents = test_random_bytes (5 * MIB);
  g_autoptr (CumemStream) stream = test_stream_new ();
  g_autoptr (CumemMemory) device = test_memory_new_with (CUMEM_MEMORY_KIND_DEVICE, contents);
  g_autoptr (CumemMemory) part = test_view (device, 0, SIZE);

  test_assert_contents (device, contents);
  for (CumemMemoryKind kind = 0; kind < TEST_N_KINDS; kind++)
    {
      g_autoptr (CumemPool) pool = NULL;
      g_autoptr (CumemMemory) memory = NULL;
      g_autoptr (GAsyncResult) result = NULL;

      if (kind == CUMEM_MEMORY_KIND_REGISTERED)
        memory = test_memory_new (kind, SIZE);
      else
        {
          test_ok (pool = cumem_pool_new (test_context (), kind, &error));
          test_ok (memory = cumem_pool_alloc (pool, SIZE, 0, NULL, &error));
        }
      test_ok (cumem_memory_set_uint64 (memory, 0x0102030405060708, stream, &error));
      test_ok (cumem_memory_set_uint8 (memory, kind, stream, &error));
      cumem_memory_copy_from_async (part, memory, NULL, test_store_result, &result);
      test_ok (cumem_memory_copy_from_finish (part, test_await (&result), &error));
      test_assert_filled (part, kind);
      cumem_memory_close (memory);
      if (pool != NULL)
        test_ok (cumem_pool_trim (pool, &error));
    }
}

static void
test_context_stack (void)
{
  CUcontext handle = (CUcontext) (guintptr) cumem_context_get_handle (test_context ());

  g_assert_null (get_current ());
  use_everything ();
  g_assert_null (get_current ());

  test_ok (cumem_context_push (test_context (), &error));
  g_assert_true (get_current () == handle);
  use_everything ();
  g_assert_true (get_current () == handle);
  test_ok (cumem_context_pop (test_context (), &error));
  g_assert_null (get_current ());
  test_fails (cumem_context_pop (test_context (), &error), CUMEM_ERROR_INVALID_ARGUMENT);
}

static void
test_other_context_is_current (void)
{
  g_autoptr (CumemContext) other = NULL;

  test_use_emulator ("devices=2");
  test_ok (other = cumem_context_new (1, &error));
  test_ok (cumem_context_push (other, &error));
  use_everything ();
  g_assert_cmpuint ((guintptr) get_current (), ==, cumem_context_get_handle (other));
  test_fails (cumem_context_pop (test_context (), &error), CUMEM_ERROR_INVALID_ARGUMENT);
  test_ok (cumem_context_pop (other, &error));
  g_assert_null (get_current ());
}

typedef struct
{
  CumemMemory *memory;
  CumemMemory *device;
  CumemStream *stream;
  guint step;
} Relay;

static gpointer
take_step (gpointer data)
{
  Relay *relay = data;

  if (relay->step == 0)
    test_ok (cumem_memory_set_uint8 (relay->memory, 5, relay->stream, &error));
  else if (relay->step == 1)
    test_ok (cumem_memory_copy_from (relay->device, relay->memory, relay->stream, &error));
  else if (relay->step == 2)
    g_clear_object (&relay->memory);
  else if (relay->step == 3)
    g_clear_object (&relay->stream);
  else
    test_assert_filled (relay->device, 5);
  g_assert_null (get_current ());
  return NULL;
}

static void
test_foreign_threads (CumemMemoryKind kind)
{
  g_autoptr (CumemMemory) device = test_memory_new (CUMEM_MEMORY_KIND_DEVICE, SIZE);
  CumemPool *pool = cumem_context_get_pool (test_context (), kind);
  guint64 used = pool != NULL ? cumem_pool_get_used (pool) : 0;
  Relay relay = { test_memory_new (kind, SIZE), device, test_stream_new () };

  for (; relay.step < 5; relay.step++)
    g_thread_join (g_thread_new ("stranger", take_step, &relay));
  if (pool != NULL)
    g_assert_cmpuint (cumem_pool_get_used (pool), ==, used);
}

static CUstream
get_handle (CumemStream *stream)
{
  return (CUstream) (guintptr) cumem_stream_get_handle (stream);
}

/* The driver's own plain calls would return before the bytes have arrived. */
static void
test_blocking_means_finished (void)
{
  const gsize sizes[] = { 4 * KIB, 32 * MIB };
  g_autoptr (CumemStream) stream = test_stream_new ();

  for (gsize i = 0; i < 3 * G_N_ELEMENTS (sizes); i++)
    {
      gsize size = sizes[i / 3];
      g_autoptr (CumemMemory) device = test_memory_new_filled (CUMEM_MEMORY_KIND_DEVICE, size, 0);
      g_autoptr (CumemMemory) seen = test_memory_new_filled (CUMEM_MEMORY_KIND_PINNED, KIB, 0);
      g_autoptr (CumemMemory) source =
          test_memory_new_filled (i % 3 == 1 ? CUMEM_MEMORY_KIND_HOST : CUMEM_MEMORY_KIND_DEVICE, size, 1);

      test_ok (cumem_context_push (test_context (), &error));
      if (i % 3 == 0)
        test_ok (cumem_memory_set_uint8 (device, 1, NULL, &error));
      else
        test_ok (cumem_memory_copy_from (device, source, NULL, &error));
      assert_cuda (MemcpyAsync (cumem_memory_get_address (seen), cumem_memory_get_address (device) + size - KIB, KIB,
                                get_handle (stream)));
      assert_cuda (StreamSynchronize (get_handle (stream)));
      test_ok (cumem_context_pop (test_context (), &error));
      test_assert_filled (seen, 1);
    }
}

static void
begin_capture (CumemStream *stream)
{
  test_ok (cumem_context_push (test_context (), &error));
  assert_cuda (StreamBeginCapture (get_handle (stream), CU_STREAM_CAPTURE_MODE_GLOBAL));
}

/* This fails if anything has spoilt the capture. */
static void
end_capture (CumemStream *stream)
{
  CUgraph graph;

  assert_cuda (StreamEndCapture (get_handle (stream), &graph));
  assert_cuda (GraphDestroy (graph));
  test_ok (cumem_context_pop (test_context (), &error));
}

static void
test_capturing_stream (void)
{
  g_autoptr (CumemStream) stream = test_stream_new ();
  g_autoptr (CumemMemory) memory = test_memory_new (CUMEM_MEMORY_KIND_DEVICE, SIZE);
  g_autoptr (CumemMemory) other = test_memory_new_filled (CUMEM_MEMORY_KIND_HOST, SIZE, 2);
  CumemPool *pool = cumem_context_get_pool (test_context (), CUMEM_MEMORY_KIND_DEVICE);
  g_autoptr (GAsyncResult) result = NULL;

  test_ok (cumem_memory_set_uint8 (memory, 1, stream, &error));
  begin_capture (stream);
  test_fails (cumem_memory_set_uint8 (memory, 3, stream, &error), CUMEM_ERROR_NOT_SUPPORTED);
  test_fails (cumem_memory_copy_from (memory, other, stream, &error), CUMEM_ERROR_NOT_SUPPORTED);
  test_fails (cumem_memory_begin_access (memory, CUMEM_ACCESS_READ, stream, &error), CUMEM_ERROR_NOT_SUPPORTED);
  test_fails (cumem_pool_alloc (pool, 3 * MIB + 7, 0, stream, &error), CUMEM_ERROR_NOT_SUPPORTED);
  test_fails (cumem_stream_record (stream, &error), CUMEM_ERROR_NOT_SUPPORTED);
  test_fails (cumem_stream_query (stream, &error), CUMEM_ERROR_NOT_SUPPORTED);
  test_fails (cumem_stream_synchronize (stream, &error), CUMEM_ERROR_NOT_SUPPORTED);
  test_fails (cumem_stream_call (stream, g_free, NULL, NULL, &error), CUMEM_ERROR_NOT_SUPPORTED);
  cumem_stream_synchronize_async (stream, NULL, test_store_result, &result);
  test_fails (cumem_stream_synchronize_finish (stream, test_await (&result), &error), CUMEM_ERROR_NOT_SUPPORTED);
  end_capture (stream);
  test_assert_filled (memory, 1);
}

static gpointer
use_everything_on_thread (gpointer unused)
{
  g_autoptr (GMainContext) context = g_main_context_new ();

  g_main_context_push_thread_default (context);
  use_everything ();
  g_main_context_pop_thread_default (context);
  return NULL;
}

static void
test_other_threads_capture (void)
{
  g_autoptr (CumemStream) stream = test_stream_new ();

  begin_capture (stream);
  g_thread_join (g_thread_new ("bystander", use_everything_on_thread, NULL));
  end_capture (stream);
}

static void
test_drivers_own_memory (void)
{
  g_autoptr (CumemMemory) device = NULL;
  g_autoptr (CumemMemory) pinned = NULL;
  CUdeviceptr address;
  void *data;

  test_ok (cumem_context_push (test_context (), &error));
  assert_cuda (MemAlloc (&address, SIZE));
  assert_cuda (MemHostAlloc (&data, SIZE, 0));
  g_assert_cmpint (cumem_context_query_kind (test_context (), address + 1), ==, CUMEM_MEMORY_KIND_DEVICE);
  g_assert_cmpint (cumem_context_query_kind (test_context (), (guintptr) data), ==, CUMEM_MEMORY_KIND_PINNED);

  test_ok (device = CUMEM_MEMORY (cumem_device_memory_new_for_address (test_context (), address, SIZE,
                                                                       CUMEM_ACCESS_READ_WRITE, NULL, &error)));
  test_ok (pinned = CUMEM_MEMORY (cumem_pinned_memory_new_for_address (test_context (), (guintptr) data, SIZE,
                                                                       CUMEM_ACCESS_READ_WRITE, NULL, &error)));
  test_ok (cumem_memory_set_uint8 (device, 4, NULL, &error));
  test_ok (cumem_memory_copy_from (pinned, device, NULL, &error));
  test_assert_filled (pinned, 4);

  g_clear_object (&device);
  g_clear_object (&pinned);
  assert_cuda (MemFree (address));
  assert_cuda (MemFreeHost (data));
  test_ok (cumem_context_pop (test_context (), &error));
}

/* Like views of one PyTorch tensor: none starts where the allocation does, and they overlap in every way. */
static void
test_overlapping_imports (void)
{
  static const struct
  {
    gint64 offset, size;
  } parts[] = { { 512, 1024 }, { 1024, 2048 }, { 1100, 100 }, { 256, 4096 }, { 512, 700 }, { 512, 1024 } };
  const gsize n = G_N_ELEMENTS (parts);
  const gint64 common = 1150;
  CumemStream *streams[] = { test_stream_new (), test_stream_new () };
  CUdeviceptr address;

  test_ok (cumem_context_push (test_context (), &error));
  assert_cuda (MemAlloc (&address, SIZE));

  for (gsize first = 0; first < n; first++)
    {
      CumemTensor *tensors[G_N_ELEMENTS (parts)];
      gboolean alive[G_N_ELEMENTS (parts)];

      for (gsize k = first; k < first + n; k++)
        {
          g_autoptr (GObject) owner = test_owner_new (&alive[k % n]);

          test_ok (tensors[k % n] = cumem_tensor_new_for_cuda_address (
                       NULL, address + parts[k % n].offset, CUMEM_DTYPE_UINT8, &parts[k % n].size, 1, NULL, 0,
                       CUMEM_ACCESS_READ_WRITE, owner, 0, streams[0], &error));
        }

      /* Each is filled, read through the next one and dropped, so the remaining blocks lose their aliases one by
       * one. */
      for (gsize i = 0; i + 1 < n; i++)
        {
          guint8 value = (guint8) (first * n + i + 1), seen = 0;

          test_stall (streams[1], 5);
          test_ok (cumem_memory_set_uint8 (cumem_tensor_get_memory (tensors[i]), value, streams[1], &error));
          test_ok (cumem_memory_read (cumem_tensor_get_memory (tensors[i + 1]), common - parts[i + 1].offset, &seen, 1,
                                      &error));
          g_assert_cmpuint (seen, ==, value);

          test_ok (cumem_memory_begin_access (cumem_tensor_get_memory (tensors[i]), CUMEM_ACCESS_WRITE, NULL, &error));
          test_fails (cumem_memory_set_uint8 (cumem_tensor_get_memory (tensors[i + 1]), 0, NULL, &error),
                      CUMEM_ERROR_BUSY);
          test_ok (cumem_memory_end_access (cumem_tensor_get_memory (tensors[i]), CUMEM_ACCESS_WRITE, NULL, &error));
          g_object_unref (tensors[i]);
        }

      g_object_unref (tensors[n - 1]);
      for (gsize i = 0; i < n; i++)
        g_assert_false (alive[i]);
    }

  g_object_unref (streams[0]);
  g_object_unref (streams[1]);
  assert_cuda (MemFree (address));
  test_ok (cumem_context_pop (test_context (), &error));
}

/* Staging would allocate its pinned chunks, which the emulator counts. */
static void
test_foreign_pinned_is_not_staged (void)
{
  const gsize size = 32 * MIB;
  g_autoptr (CumemMemory) device = NULL;
  gsize objects;
  void *data;

  test_use_emulator ("");
  device = test_memory_new_filled (CUMEM_MEMORY_KIND_DEVICE, size, 0);
  test_ok (cumem_context_push (test_context (), &error));
  assert_cuda (MemHostAlloc (&data, size, 0));
  memset (data, 6, size);

  objects = count_emulated_objects ();
  test_ok (cumem_memory_write (device, 0, data, size, &error));
  test_ok (cumem_memory_read (device, 0, data, size, &error));
  g_assert_cmpuint (count_emulated_objects (), ==, objects);
  test_assert_filled (device, 6);
  g_assert_cmpuint (count_emulated_objects (), >, objects);

  assert_cuda (MemFreeHost (data));
  test_ok (cumem_context_pop (test_context (), &error));
}

int
main (int argc, char **argv)
{
  test_init (&argc, &argv);
  test_use_threads ();

  test_add_for_kinds ("/beside-driver/foreign-threads", test_foreign_threads);
  g_test_add_func ("/beside-driver/context-stack", test_context_stack);
  test_add_isolated ("/beside-driver/other-context-is-current", test_other_context_is_current);
  g_test_add_func ("/beside-driver/blocking-means-finished", test_blocking_means_finished);
  g_test_add_func ("/beside-driver/capturing-stream", test_capturing_stream);
  g_test_add_func ("/beside-driver/other-threads-capture", test_other_threads_capture);
  g_test_add_func ("/beside-driver/drivers-own-memory", test_drivers_own_memory);
  g_test_add_func ("/beside-driver/overlapping-imports", test_overlapping_imports);
  test_add_isolated ("/beside-driver/foreign-pinned-is-not-staged", test_foreign_pinned_is_not_staged);

  return g_test_run ();
}
