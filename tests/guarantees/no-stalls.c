/* Beside a long unrelated kernel, neither the caller nor another thread waits. Each test has a fresh process, so first
 * uses count too. */
#include "config.h"

#include "cumem/emulator/cumem-emulator-kernels.h"
#include "tests/support/files.h"
#include "tests/support/long-kernel.h"

#define SMALL (4 * KIB)
#define LARGE (8 * MIB)

/* Longer than frees are delayed. */
#define PAST_DELAY_MS 2300

typedef enum
{
  ON_OWN_STREAM,
  ON_LEGACY_STREAM,
  ON_UNKNOWN_STREAM,
} Place;

static const gsize sizes[] = { SMALL, LARGE };

static CumemStream *stream, *kernel_stream;
static TestKernel kernel;
static GThread *bystander;
static int bystander_calls, bystander_stops; /* atomic */

static gpointer
make_small_calls (gpointer unused)
{
  g_autoptr (CumemMemory) memory = test_memory_new (CUMEM_MEMORY_KIND_DEVICE, SMALL);

  while (!g_atomic_int_get (&bystander_stops))
    {
      guint8 value = (guint8) g_atomic_int_get (&bystander_calls);

      test_ok (cumem_memory_set_uint8 (memory, value, NULL, &error));
      test_assert_filled (memory, value);
      g_atomic_int_inc (&bystander_calls);
      g_usleep (500);
    }
  return NULL;
}

static void
set_up (void)
{
  if (g_strcmp0 (g_getenv ("CUMEM_DRIVER"), "cuda") != 0)
    test_use_emulator ("stalls=1,memory=16G");
  stream = test_stream_new ();
  kernel_stream = test_stream_new ();
}

static void
begin (Place place)
{
  CUstream handle =
      place == ON_OWN_STREAM ? (CUstream) (guintptr) cumem_stream_get_handle (kernel_stream) : CU_STREAM_LEGACY;

  test_ok (cumem_context_push (test_context (), &error));
  if (place == ON_UNKNOWN_STREAM)
    assert_cuda (StreamCreateWithPriority (&handle, CU_STREAM_NON_BLOCKING, 0));
  test_ok (cumem_context_pop (test_context (), &error));

  kernel = test_kernel_launch (handle);
  bystander = g_thread_new ("bystander", make_small_calls, NULL);
}

/* The pause lets background threads make the calls that they were going to. */
static void
end (guint pause_ms)
{
  int calls;

  g_usleep (pause_ms * G_TIME_SPAN_MILLISECOND);
  calls = g_atomic_int_get (&bystander_calls);
  test_eventually (g_atomic_int_get (&bystander_calls) > calls + 1);
  g_atomic_int_set (&bystander_stops, TRUE);
  g_thread_join (bystander);
  test_kernel_end (&kernel);
}

static CumemMemory *
allocate (CumemPool *pool, gsize size, CumemAllocFlags flags, CumemStream *on)
{
  CumemMemory *memory = NULL;

  test_ok (memory = cumem_pool_alloc (pool, size, flags, on, &error));
  return memory;
}

static CumemPool *
get_pool (CumemMemoryKind kind)
{
  return cumem_context_get_pool (test_context (), kind);
}

static GPtrArray *
objects_new (void)
{
  return g_ptr_array_new_with_free_func (g_object_unref);
}

/* Dropping registered memory does stall, so the tests keep all of these until the kernel has ended. */
static GPtrArray *
allocate_each_kind (gsize size)
{
  GPtrArray *memories = objects_new ();

  for (int kind = 0; kind < TEST_N_KINDS; kind++)
    g_ptr_array_add (memories, test_memory_new (kind, size));
  return memories;
}

static void
allocate_everything (GPtrArray *objects, CumemContext *context)
{
  CumemArray *array = NULL;

  for (int kind = 0; kind < TEST_N_KINDS; kind++)
    {
      gboolean shareable = kind == CUMEM_MEMORY_KIND_DEVICE || kind == CUMEM_MEMORY_KIND_PINNED;
      CumemPool *pool = NULL;
      CumemBuffer *buffer;

      if (kind == CUMEM_MEMORY_KIND_REGISTERED)
        continue;

      test_ok (pool = cumem_pool_new (context, kind, &error));
      buffer = cumem_buffer_new (pool, NULL);
      g_ptr_array_add (objects, buffer);
      for (gsize i = 0; i < G_N_ELEMENTS (sizes); i++)
        {
          g_ptr_array_add (objects, allocate (pool, sizes[i], CUMEM_ALLOC_FLAGS_NONE, NULL));
          g_ptr_array_add (objects, allocate (pool, sizes[i], CUMEM_ALLOC_FLAGS_ZEROED, stream));
          g_ptr_array_add (objects, allocate (pool, sizes[i], CUMEM_ALLOC_FLAGS_DEDICATED, NULL));
          if (shareable)
            g_ptr_array_add (objects, allocate (pool, sizes[i], CUMEM_ALLOC_FLAGS_SHAREABLE, NULL));
          test_ok (cumem_buffer_resize (buffer, sizes[i], &error));
        }
      g_ptr_array_add (objects, pool);
    }

  test_ok (array = cumem_array_new (context, CUMEM_DTYPE_UINT8, 4, 64, 64, 0, CUMEM_ARRAY_FLAGS_NONE, &error));
  g_ptr_array_add (objects, array);
}

static void
test_allocate (void)
{
  g_autoptr (GPtrArray) objects = objects_new ();

  set_up ();
  begin (ON_UNKNOWN_STREAM);
  allocate_everything (objects, test_context ());
  g_ptr_array_add (objects, test_memory_new (CUMEM_MEMORY_KIND_REGISTERED, LARGE));
  g_ptr_array_add (objects, test_stream_new ());
  end (100);
}

/* It is never launched. */
static CumemKernel *
load_kernel (CumemContext *context)
{
  static const char ptx[] = ".version 6.0\n.target sm_50\n.address_size 64\n.visible .entry nothing () { ret; }\n";
  static const CumemEmulatedKernel stand_in = { "nothing" };
  g_autoptr (GBytes) bytes = g_bytes_new_static (ptx, sizeof ptx - 1);
  CumemKernel *loaded = NULL;

  cumem_emulator_set_stand_in (&stand_in);
  test_ok (loaded = cumem_kernel_new (context, bytes, stand_in.name, &error));
  return loaded;
}

/* A context with its kernels, scratch memory, pools and all that they have allocated. */
static void
check_drop (Place place, guint pause_ms)
{
  g_autoptr (GPtrArray) objects = objects_new ();
  CumemContext *context = NULL;
  CumemMemory *memory, *from, *to;

  set_up ();
  test_ok (context = cumem_context_new (0, &error));
  allocate_everything (objects, context);
  memory = test_memory_new_in (context, CUMEM_MEMORY_KIND_DEVICE, LARGE);
  from = test_view (memory, 0, LARGE - 8);
  to = test_view (memory, 8, LARGE - 8);
  test_ok (cumem_memory_set_uint64 (memory, 0x0102030405060708, NULL, &error));
  test_ok (cumem_memory_copy_from (to, from, NULL, &error));
  g_free (test_read_all (memory));
  g_ptr_array_add (objects, memory);
  g_ptr_array_add (objects, from);
  g_ptr_array_add (objects, to);
  g_ptr_array_add (objects, load_kernel (context));
  g_ptr_array_add (objects, context);

  begin (place);
  g_ptr_array_set_size (objects, 0);
  g_object_unref (test_memory_new_filled (CUMEM_MEMORY_KIND_DEVICE, LARGE, 1));
  end (pause_ms);
}

static void
test_drop_beside_own_stream (void)
{
  check_drop (ON_OWN_STREAM, PAST_DELAY_MS);
}

static void
test_drop_beside_legacy_stream (void)
{
  check_drop (ON_LEGACY_STREAM, PAST_DELAY_MS);
}

static void
test_drop_beside_unknown_stream (void)
{
  check_drop (ON_UNKNOWN_STREAM, 300);
}

static void
test_import_and_export (void)
{
  const gint64 size = SMALL;

  set_up ();
  begin (ON_OWN_STREAM);
  for (int i = 0; i < 2; i++)
    {
      CumemPool *pool = get_pool (i == 0 ? CUMEM_MEMORY_KIND_DEVICE : CUMEM_MEMORY_KIND_PINNED);
      g_autoptr (CumemMemory) memory = allocate (pool, SMALL, CUMEM_ALLOC_FLAGS_DEDICATED, NULL);
      g_auto (TestExport) export = test_export (memory, stream);
      g_autoptr (CumemTensor) imported = NULL;

      test_ok (imported = cumem_tensor_new_for_cuda_address (test_context (), cumem_memory_get_address (memory),
                                                             CUMEM_DTYPE_UINT8, &size, 1, NULL, 0,
                                                             CUMEM_ACCESS_READ_WRITE, NULL, 0, stream, &error));
      test_ok (cumem_memory_set_uint8 (cumem_tensor_get_memory (imported), 3, stream, &error));
      test_assert_filled (memory, 3);
    }
  end (100);
}

static void
queue_on_tensors (CumemMemory *to, CumemMemory *from, GBytes *pattern)
{
  const gint64 shape[] = { 32, 32 };
  g_autoptr (CumemTensor) destination = cumem_tensor_new (to, CUMEM_DTYPE_FLOAT32, shape, 2, NULL);
  g_autoptr (CumemTensor) source = cumem_tensor_new (from, CUMEM_DTYPE_FLOAT32, shape, 2, NULL);
  g_autoptr (CumemTensor) transposed = cumem_tensor_transpose (destination, 0, 1, NULL);
  g_autoptr (CumemArray) array = NULL;

  test_ok (cumem_tensor_copy_from (transposed, source, stream, &error));
  test_ok (cumem_tensor_copy_from (transposed, destination, stream, &error));
  test_ok (cumem_tensor_set (transposed, pattern, stream, &error));
  test_ok (array =
               cumem_array_new (test_context (), CUMEM_DTYPE_FLOAT32, 1, 32, 32, 0, CUMEM_ARRAY_FLAGS_NONE, &error));
  test_ok (cumem_array_set (array, pattern, stream, &error));
  test_ok (cumem_array_copy_from (array, source, stream, &error));
  test_ok (cumem_array_copy_to (array, transposed, stream, &error));
}

static void
queue_on_pair (CumemMemory *to, CumemMemory *from)
{
  g_autoptr (GBytes) pattern = test_random_bytes (4);
  g_autoptr (CumemBatch) batch = cumem_batch_new ();
  CumemRange ranges[64];

  for (gsize i = 0; i < G_N_ELEMENTS (ranges); i++)
    ranges[i] = (CumemRange){ i * 48, i * 32, 16 };

  test_ok (cumem_memory_copy_ranges (to, from, ranges, G_N_ELEMENTS (ranges), stream, &error));
  test_ok (cumem_batch_add_ranges (batch, to, from, ranges, G_N_ELEMENTS (ranges), &error));
  test_ok (cumem_batch_run (batch, stream, NULL, NULL, NULL, &error));
  queue_on_tensors (to, from, pattern);
  test_ok (cumem_memory_set_uint64 (to, 0x0102030405060708, stream, &error));
  test_ok (cumem_memory_set_uint8 (from, 7, stream, &error));
  test_ok (cumem_memory_copy_from (to, from, stream, &error));
  test_ok (cumem_memory_begin_access (to, CUMEM_ACCESS_READ, stream, &error));
  test_ok (cumem_memory_end_access (to, CUMEM_ACCESS_READ, stream, &error));
  test_assert_filled (to, 7);
}

static void
test_queued (void)
{
  g_autoptr (GPtrArray) kept = g_ptr_array_new_with_free_func ((GDestroyNotify) g_ptr_array_unref);
  g_autoptr (CumemEvent) event = NULL;
  g_autoptr (CumemBuffer) buffer = NULL;
  int calls = 0;

  set_up ();
  begin (ON_OWN_STREAM);
  buffer = cumem_buffer_new (get_pool (CUMEM_MEMORY_KIND_DEVICE), stream);
  for (gsize i = 0; i < G_N_ELEMENTS (sizes); i++)
    {
      GPtrArray *memories = allocate_each_kind (sizes[i]);

      g_ptr_array_add (kept, memories);
      for (int to = 0; to < TEST_N_KINDS; to++)
        {
          for (int from = 0; from < TEST_N_KINDS; from++)
            queue_on_pair (memories->pdata[to], memories->pdata[from]);
          test_ok (cumem_buffer_append (buffer, memories->pdata[to], &error));
        }
      test_ok (cumem_managed_memory_prefetch (memories->pdata[CUMEM_MEMORY_KIND_MANAGED], CUMEM_LOCATION_DEVICE, stream,
                                              &error));
    }

  test_ok (cumem_stream_call (stream, test_count_call, &calls, NULL, &error));
  test_ok (event = cumem_stream_record (stream, &error));
  test_ok (cumem_stream_wait (stream, event, &error));
  test_ok (cumem_stream_synchronize (stream, &error));
  g_assert_cmpint (g_atomic_int_get (&calls), ==, 1);
  g_clear_object (&buffer);
  end (100);
}

static void
run_async_calls (CumemMemory *memory, CumemMemory *device, GFile *file)
{
  gsize size = cumem_memory_get_size (memory);
  g_autoptr (GBytes) pattern = test_random_bytes (8), bytes = test_random_bytes (size), seen = NULL;
  GAsyncResult *results[8] = { NULL };

  cumem_memory_set_async (memory, pattern, NULL, test_store_result, &results[0]);
  cumem_memory_write_bytes_async (memory, 0, bytes, NULL, test_store_result, &results[1]);
  cumem_memory_copy_from_async (device, memory, NULL, test_store_result, &results[2]);
  cumem_memory_copy_from_async (memory, device, NULL, test_store_result, &results[3]);
  cumem_memory_save_file_async (memory, file, NULL, NULL, NULL, NULL, test_store_result, &results[4]);
  test_ok (cumem_memory_save_file_finish (memory, test_await (&results[4]), &error));
  cumem_memory_load_file_async (memory, file, 0, NULL, NULL, NULL, NULL, test_store_result, &results[5]);
  cumem_memory_read_bytes_async (memory, 0, size, NULL, test_store_result, &results[6]);
  cumem_memory_synchronize_async (memory, NULL, test_store_result, &results[7]);

  test_ok (cumem_memory_set_finish (memory, test_await (&results[0]), &error));
  test_ok (cumem_memory_write_bytes_finish (memory, test_await (&results[1]), &error));
  test_ok (cumem_memory_copy_from_finish (device, test_await (&results[2]), &error));
  test_ok (cumem_memory_copy_from_finish (memory, test_await (&results[3]), &error));
  test_ok (cumem_memory_load_file_finish (memory, test_await (&results[5]), &error));
  test_ok (seen = cumem_memory_read_bytes_finish (memory, test_await (&results[6]), &error));
  test_ok (cumem_memory_synchronize_finish (memory, test_await (&results[7]), &error));
  g_assert_true (g_bytes_equal (seen, bytes));
  for (gsize i = 0; i < G_N_ELEMENTS (results); i++)
    g_object_unref (results[i]);
}

static void
test_async (void)
{
  g_autoptr (GPtrArray) kept = g_ptr_array_new_with_free_func ((GDestroyNotify) g_ptr_array_unref);
  g_autoptr (TestFolder) folder = test_folder_new (NULL);
  g_autoptr (GFile) file = test_folder_file (folder, "saved", NULL);
  g_autoptr (GAsyncResult) of_stream = NULL, of_event = NULL;
  g_autoptr (CumemEvent) event = NULL;

  set_up ();
  begin (ON_OWN_STREAM);
  for (gsize i = 0; i < G_N_ELEMENTS (sizes); i++)
    {
      g_autoptr (CumemMemory) device = test_memory_new (CUMEM_MEMORY_KIND_DEVICE, sizes[i]);
      GPtrArray *memories = allocate_each_kind (sizes[i]);

      g_ptr_array_add (kept, memories);
      for (int kind = 0; kind < TEST_N_KINDS; kind++)
        run_async_calls (memories->pdata[kind], device, file);
    }

  test_ok (event = cumem_stream_record (stream, &error));
  cumem_stream_synchronize_async (stream, NULL, test_store_result, &of_stream);
  cumem_event_synchronize_async (event, NULL, test_store_result, &of_event);
  test_ok (cumem_stream_synchronize_finish (stream, test_await (&of_stream), &error));
  test_ok (cumem_event_synchronize_finish (event, test_await (&of_event), &error));
  end (100);
}

/* The calls are on that many memories, whose earlier fills are queued behind the kernel. */
static void
check_behind_kernel (guint n_calls, guint n_memories, gboolean copies)
{
  g_autoptr (GBytes) pattern = g_bytes_new_static ("\2", 1);
  g_autofree GAsyncResult **results = g_new0 (GAsyncResult *, n_calls);
  g_autoptr (GPtrArray) memories = objects_new ();
  g_autoptr (CumemMemory) other = NULL;
  g_autoptr (GAsyncResult) result = NULL;

  set_up ();
  begin (ON_OWN_STREAM);
  other = test_memory_new_filled (CUMEM_MEMORY_KIND_PINNED, SMALL, 2);
  for (guint i = 0; i < n_memories; i++)
    {
      g_ptr_array_add (memories, test_memory_new (CUMEM_MEMORY_KIND_DEVICE, SMALL));
      test_ok (cumem_memory_set_uint8 (memories->pdata[i], 1, kernel_stream, &error));
    }
  for (guint i = 0; i < n_calls; i++)
    if (copies)
      cumem_memory_copy_from_async (memories->pdata[i % n_memories], other, NULL, test_store_result, &results[i]);
    else
      cumem_memory_set_async (memories->pdata[i % n_memories], pattern, NULL, test_store_result, &results[i]);

  g_ptr_array_add (memories, test_memory_new (CUMEM_MEMORY_KIND_DEVICE, SMALL));
  cumem_memory_set_async (memories->pdata[n_memories], pattern, NULL, test_store_result, &result);
  test_ok (cumem_memory_set_finish (memories->pdata[n_memories], test_await (&result), &error));
  g_assert_null (results[0]);
  end (100);

  for (guint i = 0; i < n_calls; i++)
    {
      CumemMemory *memory = memories->pdata[i % n_memories];

      test_ok ((copies ? cumem_memory_copy_from_finish : cumem_memory_set_finish) (memory, test_await (&results[i]),
                                                                                   &error));
      g_object_unref (results[i]);
    }
  for (guint i = 0; i < memories->len; i++)
    test_assert_filled (memories->pdata[i], 2);
}

static void
test_fills_of_one_memory (void)
{
  check_behind_kernel (300, 1, FALSE);
}

static void
test_fills (void)
{
  check_behind_kernel (300, 300, FALSE);
}

static void
test_copies (void)
{
  check_behind_kernel (64, 64, TRUE);
}

static void
test_other_memory (void)
{
  check_behind_kernel (128, 128, FALSE);
}

int
main (int argc, char **argv)
{
  test_init (&argc, &argv);
  test_use_threads ();

  test_add_isolated ("/no-stalls/allocate", test_allocate);
  test_add_isolated ("/no-stalls/drop/own-stream", test_drop_beside_own_stream);
  test_add_isolated ("/no-stalls/drop/legacy-stream", test_drop_beside_legacy_stream);
  test_add_isolated ("/no-stalls/drop/unknown-stream", test_drop_beside_unknown_stream);
  test_add_isolated ("/no-stalls/import-and-export", test_import_and_export);
  test_add_isolated ("/no-stalls/queued", test_queued);
  test_add_isolated ("/no-stalls/async", test_async);
  test_add_isolated ("/no-stalls/behind/fills-of-one-memory", test_fills_of_one_memory);
  test_add_isolated ("/no-stalls/behind/fills", test_fills);
  test_add_isolated ("/no-stalls/behind/copies", test_copies);
  test_add_isolated ("/no-stalls/behind/other-memory", test_other_memory);

  return g_test_run ();
}
