/* Which streams of another library stay ordered with Cumem's work, in which context and from which thread. */

#include "config.h"

#include "tests/support/foreign.h"
#include "tests/support/tensors.h"

#define SIZE (64 * KIB)
#define STALL_MS 30

static CumemTensor *
import (CumemContext *context, guint64 address, guint64 producer_stream, GError **error)
{
  return cumem_tensor_new_for_cuda_address (context, address, CUMEM_DTYPE_UINT8, SHAPE (SIZE), NULL, 0,
                                            CUMEM_ACCESS_READ_WRITE, NULL, producer_stream, NULL, error);
}

static void
assert_ordered (CumemMemory *memory, CumemStream *foreign)
{
  g_autoptr (CumemStream) own = cumem_stream_new (cumem_memory_get_context (memory), NULL);

  test_stall (foreign, STALL_MS);
  test_kernel_fill (foreign, memory, 1);
  test_assert_filled (memory, 1);

  test_stall (own, STALL_MS);
  test_ok (cumem_memory_set_uint8 (memory, 2, own, &error));
  test_kernel_fill (foreign, memory, 3);
  test_ok (cumem_stream_synchronize (own, &error));
  test_assert_filled (memory, 3);
}

static void
test_legacy_beside_named (void)
{
  g_autoptr (CumemStream) legacy = test_wrap_stream (test_context (), CU_STREAM_LEGACY);
  g_autoptr (CumemStream) named = test_stream_new ();
  g_autoptr (CumemMemory) memory = test_memory_new (CUMEM_MEMORY_KIND_DEVICE, SIZE);
  g_auto (TestExport) export = test_export (memory, named);

  assert_ordered (memory, named);
  assert_ordered (memory, legacy);
}

static void
test_own_handle_stays (void)
{
  g_autoptr (CumemMemory) memory = test_memory_new (CUMEM_MEMORY_KIND_DEVICE, SIZE);
  g_autoptr (CumemTensor) tensor = cumem_tensor_new (memory, CUMEM_DTYPE_UINT8, SHAPE (SIZE), NULL);
  g_autoptr (CumemStream) consumer = test_stream_new (), producer = test_stream_new ();
  g_autoptr (CumemTensor) imported = NULL;
  g_auto (TestExport) export = 0;
  int type, id;

  test_ok (cumem_tensor_get_dlpack_device (tensor, &type, &id, &error));
  test_ok (export =
               cumem_tensor_to_dlpack_address (tensor, 0, type, id, cumem_stream_get_handle (consumer), NULL, &error));
  assert_ordered (memory, consumer);

  test_ok (imported = import (NULL, cumem_memory_get_address (memory), cumem_stream_get_handle (producer), &error));
  assert_ordered (memory, producer);

  /* The import and the export keep the streams alive. */
  g_clear_object (&consumer);
  g_clear_object (&producer);
  test_assert_filled (memory, 3);
}

static void
test_bare_handle_is_not_kept (void)
{
  g_autoptr (CumemMemory) memory = test_memory_new (CUMEM_MEMORY_KIND_DEVICE, SIZE);
  g_autoptr (CumemTensor) imported = NULL;
  CumemStream *stream;
  CUstream handle;

  test_ok (cumem_context_push (test_context (), &error));
  assert_cuda (StreamCreateWithPriority (&handle, CU_STREAM_NON_BLOCKING, 0));
  stream = test_wrap_stream (test_context (), handle);
  test_stall (stream, STALL_MS);
  test_kernel_fill (stream, memory, 7);
  g_object_unref (stream);

  test_ok (imported = import (NULL, cumem_memory_get_address (memory), (guintptr) handle, &error));
  assert_cuda (StreamDestroy (handle));
  test_ok (cumem_context_pop (test_context (), &error));
  test_assert_filled (memory, 7);
}

/* The other library's own memory, which its imports view in parts. */
typedef CUdeviceptr Allocation;

static Allocation
allocation_new (void)
{
  Allocation self;

  test_ok (cumem_context_push (test_context (), &error));
  assert_cuda (MemAlloc (&self, 2 * SIZE));
  test_ok (cumem_context_pop (test_context (), &error));
  return self;
}

static void
allocation_free (Allocation self)
{
  test_ok (cumem_context_push (test_context (), &error));
  assert_cuda (MemFree (self));
  test_ok (cumem_context_pop (test_context (), &error));
}

G_DEFINE_AUTO_CLEANUP_FREE_FUNC (Allocation, allocation_free, 0)

/* The stream knows some of the new import's bytes already, but not those with work pending. */
static void
test_overlapping_import_begins (void)
{
  g_auto (Allocation) address = allocation_new ();
  g_autoptr (CumemStream) side = test_stream_new (), own = test_stream_new ();
  g_autoptr (CumemTensor) front = NULL, back = NULL, middle = NULL;

  test_ok (front = import (NULL, address, 0, &error));
  test_ok (back = import (NULL, address + SIZE, cumem_stream_get_handle (side), &error));
  test_stall (own, 10 * STALL_MS);
  test_ok (cumem_memory_set_uint8 (cumem_tensor_get_memory (front), 2, own, &error));

  test_ok (middle = import (NULL, address + SIZE / 2, cumem_stream_get_handle (side), &error));
  test_kernel_fill (side, cumem_tensor_get_memory (middle), 3);
  test_ok (cumem_stream_synchronize (side, &error));
  test_assert_filled (cumem_tensor_get_memory (middle), 3);
}

static void
test_overlapping_import_ends (void)
{
  g_auto (Allocation) address = allocation_new ();
  g_autoptr (CumemStream) side = test_stream_new ();
  g_autoptr (CumemTensor) front = NULL, middle = NULL;
  g_autoptr (CumemMemory) both = NULL;

  test_ok (front = import (NULL, address, cumem_stream_get_handle (side), &error));
  test_ok (middle = import (NULL, address + SIZE / 2, 0, &error));
  both = test_view (cumem_tensor_get_memory (middle), 0, SIZE / 2);

  test_stall (side, 10 * STALL_MS);
  test_kernel_fill (side, cumem_tensor_get_memory (front), 5);
  g_clear_object (&front);
  test_assert_filled (both, 5);
}

static gpointer
expect_sevens (gpointer memory)
{
  test_assert_filled (memory, 7);
  return NULL;
}

static void
test_per_thread_stream (void)
{
  g_autoptr (CumemStream) per_thread = test_wrap_stream (test_context (), CU_STREAM_PER_THREAD);
  g_autoptr (CumemMemory) memory = test_memory_new_filled (CUMEM_MEMORY_KIND_DEVICE, SIZE, 0);
  g_auto (TestExport) export = test_export (memory, per_thread);

  test_stall (per_thread, STALL_MS);
  test_kernel_fill (per_thread, memory, 7);
  g_thread_join (g_thread_new ("reader", expect_sevens, memory));
  assert_ordered (memory, per_thread);
}

static gpointer
intrude_and_close (gpointer memory)
{
  g_autoptr (CumemStream) per_thread = test_wrap_stream (test_context (), CU_STREAM_PER_THREAD);

  test_fails (cumem_memory_set_uint8 (memory, 9, per_thread, &error), CUMEM_ERROR_BUSY);
  test_ok (cumem_memory_end_access (memory, CUMEM_ACCESS_WRITE, per_thread, &error));
  return expect_sevens (memory);
}

static void
test_per_thread_bracket (void)
{
  g_autoptr (CumemStream) per_thread = test_wrap_stream (test_context (), CU_STREAM_PER_THREAD);
  g_autoptr (CumemMemory) memory = test_memory_new (CUMEM_MEMORY_KIND_DEVICE, SIZE);

  test_ok (cumem_memory_begin_access (memory, CUMEM_ACCESS_WRITE, per_thread, &error));
  test_ok (cumem_memory_set_uint8 (memory, 1, per_thread, &error));
  test_stall (per_thread, 3 * STALL_MS);
  test_kernel_fill (per_thread, memory, 7);
  g_thread_join (g_thread_new ("intruder", intrude_and_close, memory));
}

/* A context such as GStreamer makes, with an allocation in it. */
typedef struct
{
  CUcontext handle;
  CUdeviceptr address;
  CumemContext *wrapped;
} Other;

static Other
other_new (void)
{
  Other self;

  assert_cuda (CtxCreate (&self.handle, NULL, 0, 0, cumem_context_get_gpu (test_context ())->device_info.device));
  assert_cuda (MemAlloc (&self.address, SIZE));
  assert_cuda (CtxPopCurrent (&self.handle));
  test_ok (self.wrapped = cumem_context_new_wrapped ((guintptr) self.handle, NULL, &error));
  return self;
}

static void
other_clear (Other *self)
{
  g_object_unref (self->wrapped);
  assert_cuda (CtxDestroy (self->handle));
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Other, other_clear)

static void
test_wrapped_context (void)
{
  g_auto (Other) other = other_new ();
  g_autoptr (CumemStream) primary_legacy = test_wrap_stream (test_context (), CU_STREAM_LEGACY);
  g_autoptr (CumemStream) other_legacy = test_wrap_stream (other.wrapped, CU_STREAM_LEGACY);
  g_autoptr (CumemMemory) own = test_memory_new_in (other.wrapped, CUMEM_MEMORY_KIND_DEVICE, SIZE);
  g_auto (TestExport) export = test_export (own, NULL);
  CumemTensor *imported = NULL;
  CUdeviceptr address;

  assert_ordered (own, primary_legacy);
  assert_ordered (own, other_legacy);

  /* An array of the primary context, whose kernel still runs. */
  test_ok (cumem_context_push (test_context (), &error));
  assert_cuda (MemAlloc (&address, SIZE));
  test_ok (imported = import (other.wrapped, address, 1, &error));
  assert_ordered (cumem_tensor_get_memory (imported), primary_legacy);
  g_object_unref (imported);
  assert_cuda (MemFree (address));
  test_ok (cumem_context_pop (test_context (), &error));
}

static void
test_unknown_context (void)
{
  g_auto (Other) other = other_new ();
  g_autoptr (CumemStream) legacy = test_wrap_stream (other.wrapped, CU_STREAM_LEGACY);
  g_autoptr (CumemTensor) frame = NULL;

  test_fails_saying (import (NULL, other.address, 0, &error), CUMEM_ERROR_INVALID_ARGUMENT,
                     "*another CUDA context*cumem_context_new_wrapped*");
  test_ok (frame = import (other.wrapped, other.address, 0, &error));
  assert_ordered (cumem_tensor_get_memory (frame), legacy);
}

/* The import lists the primary context's legacy stream too, but its owner does not follow that stream. */
static void
test_owner_follows_consumer (void)
{
  g_auto (Other) other = other_new ();
  g_autoptr (CumemStream) consumer = test_wrap_stream (test_context (), CU_STREAM_LEGACY);
  CumemTensor *frame = NULL;
  int n_ended = 0;

  test_ok (frame = import (other.wrapped, other.address, 0, &error));
  TestExport export = test_export (cumem_tensor_get_memory (frame), NULL);
  test_stall (consumer, 50);
  test_ok (cumem_stream_call (consumer, test_count_call, &n_ended, NULL, &error));
  test_export_end (export);
  g_object_unref (frame);
  g_assert_cmpint (g_atomic_int_get (&n_ended), ==, 1);
}

static void
test_capture_is_left_alone (void)
{
  g_autoptr (CumemStream) named = test_stream_new (), own = test_stream_new ();
  g_autoptr (CumemMemory) memory = test_memory_new (CUMEM_MEMORY_KIND_DEVICE, SIZE);
  g_auto (TestExport) export = test_export (memory, named);
  g_autoptr (GAsyncResult) result = NULL;
  CUstream handle = (CUstream) (guintptr) cumem_stream_get_handle (named);
  CUgraph graph = NULL;

  test_ok (cumem_context_push (test_context (), &error));
  assert_cuda (StreamBeginCapture (handle, CU_STREAM_CAPTURE_MODE_GLOBAL));
  test_ok (cumem_memory_set_uint8 (memory, 4, own, &error));
  test_assert_filled (memory, 4);
  cumem_memory_copy_from_async (memory, memory, NULL, test_store_result, &result);
  test_ok (cumem_memory_copy_from_finish (memory, test_await (&result), &error));
  assert_cuda (StreamEndCapture (handle, &graph));
  assert_cuda (GraphDestroy (graph));
  test_ok (cumem_context_pop (test_context (), &error));
}

static void
test_detached (void)
{
  g_autoptr (CumemStream) foreign = test_stream_new (), detached = NULL;
  g_autoptr (CumemMemory) memory = test_memory_new (CUMEM_MEMORY_KIND_DEVICE, SIZE);
  g_autoptr (CumemMemory) pinned = test_memory_new (CUMEM_MEMORY_KIND_PINNED, SIZE);
  g_auto (TestExport) export = test_export (memory, foreign);
  g_autoptr (CumemTensor) again = NULL;
  g_autoptr (TestGate) gate = NULL;

  test_ok (detached = cumem_stream_new_detached (test_context (), &error));
  g_assert_true (cumem_stream_is_detached (detached));
  g_assert_false (cumem_stream_is_detached (foreign));
  test_ok (cumem_stream_join (foreign, &error));

  /* It follows the library's earlier work. */
  test_stall (foreign, STALL_MS);
  test_kernel_fill (foreign, memory, 1);
  test_ok (cumem_memory_copy_from (pinned, memory, detached, &error));
  test_assert_filled (pinned, 1);

  /* The library does not wait for it, even when its memory is imported once more. */
  gate = test_gate_new (detached);
  test_ok (cumem_memory_copy_from (pinned, memory, detached, &error));
  test_ok (again = import (NULL, cumem_memory_get_address (memory), cumem_stream_get_handle (foreign), &error));
  test_ok (cumem_stream_synchronize (foreign, &error));

  test_ok (cumem_stream_join (detached, &error));
  test_kernel_fill (foreign, memory, 2);
  g_assert_false (cumem_stream_query (foreign, NULL));
  test_gate_open (gate);
  test_assert_filled (pinned, 1);

  /* Dropping it joins it. */
  test_stall (detached, STALL_MS);
  test_ok (cumem_memory_set_uint8 (memory, 3, detached, &error));
  g_clear_object (&detached);
  test_kernel_fill (foreign, memory, 4);
  test_assert_filled (memory, 4);
}

int
main (int argc, char **argv)
{
  test_init (&argc, &argv);

  g_test_add_func ("/foreign-streams/legacy-beside-named", test_legacy_beside_named);
  g_test_add_func ("/foreign-streams/own-handle-stays", test_own_handle_stays);
  g_test_add_func ("/foreign-streams/bare-handle-is-not-kept", test_bare_handle_is_not_kept);
  g_test_add_func ("/foreign-streams/overlapping-import-begins", test_overlapping_import_begins);
  g_test_add_func ("/foreign-streams/overlapping-import-ends", test_overlapping_import_ends);
  g_test_add_func ("/foreign-streams/per-thread-stream", test_per_thread_stream);
  g_test_add_func ("/foreign-streams/per-thread-bracket", test_per_thread_bracket);
  g_test_add_func ("/foreign-streams/wrapped-context", test_wrapped_context);
  g_test_add_func ("/foreign-streams/unknown-context", test_unknown_context);
  g_test_add_func ("/foreign-streams/owner-follows-consumer", test_owner_follows_consumer);
  g_test_add_func ("/foreign-streams/capture-is-left-alone", test_capture_is_left_alone);
  g_test_add_func ("/foreign-streams/detached", test_detached);

  return g_test_run ();
}
