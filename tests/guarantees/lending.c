/* What becomes of memory that has been lent to another library, and is then dropped. */
#include "config.h"

#include "tests/support/foreign.h"

#define SIZE (64 * KIB)
#define FRAME_SIZE ((gsize) 3840 * 2160 * 3)

static CumemPool *
pool_new (CumemContext *context, CumemMemoryKind kind, CumemExportScope scope)
{
  CumemPool *pool = NULL;

  test_ok (pool = g_initable_new (CUMEM_TYPE_POOL, NULL, &error, "context", context, "kind", kind, "export-scope",
                                  scope, NULL));
  g_assert_cmpint (cumem_pool_get_export_scope (pool), ==, scope);
  return pool;
}

static CumemMemory *
allocate (CumemPool *pool, gsize size)
{
  CumemMemory *memory = NULL;

  test_ok (memory = cumem_pool_alloc (pool, size, CUMEM_ALLOC_FLAGS_NONE, NULL, &error));
  return memory;
}

static void
lend_to_cpu (CumemMemory *memory)
{
  gint64 size = (gint64) cumem_memory_get_size (memory);
  g_autoptr (CumemTensor) tensor = cumem_tensor_new (memory, CUMEM_DTYPE_UINT8, &size, 1, NULL);
  g_autoptr (CumemExport) export = NULL;

  test_ok (export = cumem_export_new_for_cpu (tensor, &error));
}

static void
lend (CumemMemory *memory)
{
  test_export_end (test_export (memory, NULL));
}

/* Gives the number of blocks that the loop has used. */
static guint
lend_in_loop (CumemPool *pool, gsize size, void (*lend_func) (CumemMemory *))
{
  g_autoptr (GHashTable) addresses = g_hash_table_new (NULL, NULL);

  for (int i = 0; i < 40; i++)
    {
      g_autoptr (CumemMemory) memory = allocate (pool, size);

      g_hash_table_add (addresses, GSIZE_TO_POINTER (cumem_memory_get_address (memory)));
      lend_func (memory);
    }
  return g_hash_table_size (addresses);
}

static void
test_frames (void)
{
  for (CumemExportScope scope = CUMEM_EXPORT_SCOPE_CONTEXT; scope <= CUMEM_EXPORT_SCOPE_STREAMS; scope++)
    {
      g_autoptr (CumemPool) pool = pool_new (test_context (), CUMEM_MEMORY_KIND_DEVICE, scope);
      g_autoptr (CumemStream) legacy = test_wrap_stream (test_context (), CU_STREAM_LEGACY);

      g_assert_cmpuint (lend_in_loop (pool, FRAME_SIZE, lend), <=, 4);
      test_stall (legacy, 300);
      g_assert_cmpuint (lend_in_loop (pool, FRAME_SIZE, lend), <=, 4);
      g_assert_cmpuint (cumem_pool_get_cached (pool), <=, 4 * cumem_pool_get_peak (pool));
    }
}

/* The other library fills the memory late, on a stream that it never named. */
static void
check_unknown_stream (CumemContext *context, CumemStream *unknown)
{
  g_autoptr (CumemPool) pool = pool_new (context, CUMEM_MEMORY_KIND_PINNED, CUMEM_EXPORT_SCOPE_CONTEXT);
  g_autoptr (GPtrArray) later = g_ptr_array_new_with_free_func (g_object_unref);
  const guint n_blocks = 80;

  /* Enough of them that the pool would rather wait than grow. */
  for (guint i = 0; i < n_blocks; i++)
    g_ptr_array_add (later, allocate (pool, MIB));
  test_stall (unknown, 300);
  for (guint i = 0; i < n_blocks; i++)
    {
      g_auto (TestExport) export = test_export (later->pdata[i], NULL);

      test_kernel_fill (unknown, later->pdata[i], 1);
    }
  g_ptr_array_set_size (later, 0);

  for (guint i = 0; i < n_blocks; i++)
    {
      g_ptr_array_add (later, allocate (pool, MIB));
      test_ok (cumem_memory_set_uint8 (later->pdata[i], 2, NULL, &error));
    }
  test_ok (cumem_stream_synchronize (unknown, &error));
  for (guint i = 0; i < n_blocks; i++)
    test_assert_filled (later->pdata[i], 2);
}

static void
test_unknown_stream (void)
{
  g_autoptr (CumemStream) unknown = test_stream_new ();

  check_unknown_stream (test_context (), unknown);
}

static void
test_primary_beside_wrapped (void)
{
  g_autoptr (CumemStream) unknown = test_stream_new ();
  CumemContext *wrapped = NULL;
  CUcontext handle, popped;

  assert_cuda (CtxCreate (&handle, NULL, 0, 0, cumem_context_get_gpu (test_context ())->device_info.device));
  assert_cuda (CtxPopCurrent (&popped));
  test_ok (wrapped = cumem_context_new_wrapped ((guintptr) handle, NULL, &error));
  check_unknown_stream (wrapped, unknown);
  g_object_unref (wrapped);
  assert_cuda (CtxDestroy (handle));
}

/* Neither the end of an export, nor the calls after it, nor the drop. */
static void
test_does_not_wait (void)
{
  g_autoptr (CumemStream) unrelated = test_stream_new ();
  g_autoptr (CumemMemory) memory = test_memory_new_filled (CUMEM_MEMORY_KIND_DEVICE, SIZE, 1);
  g_autoptr (TestGate) gate = NULL;

  lend (memory);
  test_assert_filled (memory, 1);
  gate = test_gate_new (unrelated);
  lend (memory);
  test_ok (cumem_memory_set_uint8 (memory, 2, NULL, &error));
  test_assert_filled (memory, 2);
  g_clear_object (&memory);
}

static void
test_old_driver (void)
{
  test_use_emulator ("optional-entries=0");
  g_assert_null (test_get_driver ()->CtxRecordEvent);
  test_frames ();
  test_unknown_stream ();
  test_primary_beside_wrapped ();
  test_does_not_wait ();
}

static void
test_reused_at_once (void)
{
  g_autoptr (CumemPool) pinned = pool_new (test_context (), CUMEM_MEMORY_KIND_PINNED, CUMEM_EXPORT_SCOPE_CONTEXT);
  g_autoptr (CumemPool) device = pool_new (test_context (), CUMEM_MEMORY_KIND_DEVICE, CUMEM_EXPORT_SCOPE_STREAMS);
  g_autoptr (CumemStream) unrelated = test_stream_new ();
  g_autoptr (TestGate) gate = NULL;

  lend_in_loop (pinned, 8 * MIB, lend_to_cpu);
  lend_in_loop (device, FRAME_SIZE, lend);
  gate = test_gate_new (unrelated);
  g_assert_cmpuint (lend_in_loop (pinned, 8 * MIB, lend_to_cpu), ==, 1);
  g_assert_cmpuint (lend_in_loop (device, FRAME_SIZE, lend), <=, 4);
}

static void
test_named_stream (void)
{
  g_autoptr (CumemPool) pool = pool_new (test_context (), CUMEM_MEMORY_KIND_DEVICE, CUMEM_EXPORT_SCOPE_STREAMS);
  g_autoptr (CumemStream) named = test_stream_new ();

  for (int i = 0; i < 20; i++)
    {
      g_autoptr (CumemMemory) memory = allocate (pool, 16 * MIB);
      g_auto (TestExport) export = 0;

      test_ok (cumem_memory_set_uint8 (memory, 2, NULL, &error));
      if (i % 5 == 4)
        {
          test_ok (cumem_stream_synchronize (named, &error));
          test_assert_filled (memory, 2);
        }
      export = test_export (memory, named);
      test_stall (named, 20);
      test_kernel_fill (named, memory, 1);
    }
}

static gpointer
lend_and_trim (gpointer pool)
{
  g_autoptr (CumemMemory) dedicated = NULL;

  lend_in_loop (pool, FRAME_SIZE, lend);
  test_ok (dedicated = cumem_pool_alloc (pool, SIZE, CUMEM_ALLOC_FLAGS_DEDICATED, NULL, &error));
  lend (dedicated);
  g_clear_object (&dedicated);
  test_ok (cumem_pool_trim (pool, &error));
  return NULL;
}

static void
test_capture (void)
{
  g_autoptr (CumemPool) pool = pool_new (test_context (), CUMEM_MEMORY_KIND_DEVICE, CUMEM_EXPORT_SCOPE_STREAMS);
  g_autoptr (CumemStream) stream = test_stream_new ();
  CUstream handle = (CUstream) (guintptr) cumem_stream_get_handle (stream);
  CUgraph graph;

  test_ok (cumem_context_push (test_context (), &error));
  assert_cuda (StreamBeginCapture (handle, CU_STREAM_CAPTURE_MODE_GLOBAL));
  g_thread_join (g_thread_new ("loader", lend_and_trim, pool));
  assert_cuda (StreamEndCapture (handle, &graph));
  assert_cuda (GraphDestroy (graph));
  test_ok (cumem_context_pop (test_context (), &error));
}

int
main (int argc, char **argv)
{
  test_init (&argc, &argv);

  g_test_add_func ("/lending/frames", test_frames);
  g_test_add_func ("/lending/unknown-stream", test_unknown_stream);
  g_test_add_func ("/lending/primary-beside-wrapped", test_primary_beside_wrapped);
  g_test_add_func ("/lending/does-not-wait", test_does_not_wait);
  test_add_isolated ("/lending/old-driver", test_old_driver);
  g_test_add_func ("/lending/reused-at-once", test_reused_at_once);
  g_test_add_func ("/lending/named-stream", test_named_stream);
  test_add_isolated ("/lending/capture", test_capture);

  return g_test_run ();
}
