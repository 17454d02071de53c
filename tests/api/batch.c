/* Batches of copies among memories. */

#include "config.h"

#include <string.h>

#include "tests/support/files.h"

#define test_run(batch, stream) test_ok (cumem_batch_run (batch, stream, NULL, NULL, NULL, &error))

static void
add_part (CumemBatch *batch, CumemMemory *to, gsize offset, CumemMemory *from, gsize source_offset, gsize size)
{
  g_autoptr (CumemMemory) destination = test_view (to, offset, size);
  g_autoptr (CumemMemory) source = test_view (from, source_offset, size);

  test_ok (cumem_batch_add_copy (batch, destination, source, &error));
}

static void
run_async (CumemBatch *batch)
{
  g_autoptr (GAsyncResult) result = NULL;
  TestProgress progress = TEST_PROGRESS (cumem_batch_get_size (batch));

  cumem_batch_run_async (batch, NULL, test_progress_note, &progress, test_progress_destroy, test_store_result, &result);
  test_ok (cumem_batch_run_finish (batch, test_await (&result), &error));
  g_assert_cmpint (progress.done, ==, progress.total);
  g_assert_true (progress.destroyed);
}

/* Short and long ranges with gaps between them, and the same batch run in each of the three ways. */
static void
test_pairs (CumemMemoryKind to_kind, CumemMemoryKind from_kind)
{
  const gsize size = 3 * MIB;
  g_autoptr (CumemBatch) batch = cumem_batch_new ();
  g_autoptr (CumemStream) stream = test_stream_new ();
  g_autoptr (GBytes) bytes = test_random_bytes (size);
  g_autoptr (CumemMemory) from = test_memory_new_with (from_kind, bytes);
  g_autoptr (CumemMemory) to = test_memory_new (to_kind, size);
  g_autoptr (GArray) ranges = g_array_new (FALSE, FALSE, sizeof (CumemRange));
  g_autofree guint8 *expected = memset (g_malloc (size), 7, size);
  gsize total = 0;

  for (CumemRange range = { 1 };; range.offset += range.size + g_test_rand_int_range (0, 3))
    {
      range.size = g_test_rand_int_range (0, ranges->len % 50 == 49 ? 900000 : 300);
      if (range.offset + range.size > size)
        break;
      range.source_offset = g_test_rand_int_range (0, (int) (size - range.size));
      memcpy (expected + range.offset, (const guint8 *) g_bytes_get_data (bytes, NULL) + range.source_offset,
              range.size);
      g_array_prepend_val (ranges, range);
      total += range.size;
    }
  test_ok (cumem_batch_add_ranges (batch, to, from, &g_array_index (ranges, CumemRange, 0), ranges->len, &error));
  g_assert_cmpuint (cumem_batch_get_size (batch), ==, total);

  for (int way = 0; way < 3; way++)
    {
      TestProgress progress = TEST_PROGRESS (total);

      test_ok (cumem_memory_set_uint8 (to, 7, NULL, &error));
      if (way == 2)
        run_async (batch);
      else
        {
          test_ok (cumem_batch_run (batch, way == 1 ? stream : NULL, NULL, test_progress_note, &progress, &error));
          g_assert_cmpint (progress.done, ==, total);
        }
      test_assert_data (to, expected, size);
    }
}

/* Each memory passes its bytes to the next, so every source is a destination too. */
static void
test_rotate (void)
{
  enum
  {
    N = 40
  };
  g_autoptr (CumemBatch) batch = cumem_batch_new ();
  g_autoptr (CumemStream) stream = test_stream_new ();
  g_autoptr (GPtrArray) memories = g_ptr_array_new_with_free_func (g_object_unref);

  for (guint i = 0; i < N; i++)
    g_ptr_array_add (memories, test_memory_new_filled (i * (i + 1) / 2 % TEST_N_KINDS, 70001, (guint8) i));
  for (guint i = 0; i < N; i++)
    test_ok (cumem_batch_add_copy (batch, memories->pdata[(i + 1) % N], memories->pdata[i], &error));

  test_run (batch, NULL);
  test_run (batch, stream);
  run_async (batch);
  for (guint i = 0; i < N; i++)
    test_assert_filled (memories->pdata[(i + 3) % N], (guint8) i);
}

static void
test_bad_entries (void)
{
  g_autoptr (CumemBatch) batch = cumem_batch_new ();
  g_autoptr (CumemMemory) a = test_memory_new_filled (CUMEM_MEMORY_KIND_DEVICE, 100, 1);
  g_autoptr (CumemMemory) b = test_memory_new_filled (CUMEM_MEMORY_KIND_PINNED, 101, 2);
  g_autoptr (GBytes) odd = test_random_bytes (25);
  g_autoptr (CumemMemory) read_only = CUMEM_MEMORY (cumem_host_memory_new_for_bytes (test_context (), odd, NULL));
  g_autoptr (GFile) file = g_file_new_for_path ("unused");
  const CumemRange outside[] = { { 0, 0, 10 }, { 91, 0, 10 } }, wrapping = { 1, G_MAXUINT64, 2 };

  test_fails (cumem_batch_add_copy (batch, a, b, &error), CUMEM_ERROR_SIZE_MISMATCH);
  test_fails (cumem_batch_add_copy (batch, read_only, read_only, &error), CUMEM_ERROR_READ_ONLY);
  test_fails (cumem_batch_add_load (batch, read_only, file, 0, &error), CUMEM_ERROR_READ_ONLY);
  test_fails_saying (cumem_batch_add_ranges (batch, a, b, outside, 2, &error), CUMEM_ERROR_OUT_OF_RANGE, "*range 1*");
  test_fails (cumem_batch_add_ranges (batch, a, b, &wrapping, 1, &error), CUMEM_ERROR_OUT_OF_RANGE);
  test_fails (cumem_batch_add_load_ranges (batch, a, file, &wrapping, 1, &error), CUMEM_ERROR_OUT_OF_RANGE);
  test_fails (cumem_batch_add_ranges_bytes (batch, a, b, odd, &error), CUMEM_ERROR_INVALID_ARGUMENT);
  test_fails (cumem_batch_add_load (batch, a, file, -1, &error), CUMEM_ERROR_INVALID_ARGUMENT);
  test_fails (cumem_batch_add_store (batch, file, -1, a, &error), CUMEM_ERROR_INVALID_ARGUMENT);
  test_fails (cumem_batch_add_store (batch, file, G_MAXINT64 - 99, a, &error), CUMEM_ERROR_OUT_OF_RANGE);
  /* The ranges are not read. */
  test_fails_saying (cumem_batch_add_ranges (batch, a, b, outside, CUMEM_BATCH_MAX_ENTRIES + 1, &error),
                     CUMEM_ERROR_INVALID_ARGUMENT, "*at most 16777216*");

  g_assert_cmpuint (cumem_batch_get_size (batch), ==, 0);
  test_run (batch, NULL);
  run_async (batch);
  test_assert_filled (a, 1);
}

static void
test_overlap (void)
{
  g_autoptr (CumemBatch) batch = cumem_batch_new ();
  g_autoptr (CumemMemory) from = test_memory_new_filled (CUMEM_MEMORY_KIND_DEVICE, 100, 1);
  g_autoptr (CumemMemory) to = test_memory_new (CUMEM_MEMORY_KIND_DEVICE, 200);
  g_autoptr (CumemMemory) alias = CUMEM_MEMORY (cumem_device_memory_new_for_address (
      test_context (), cumem_memory_get_address (to) + 99, 100, CUMEM_ACCESS_READ_WRITE, NULL, NULL));
  g_autoptr (GAsyncResult) result = NULL;

  add_part (batch, to, 0, from, 0, 100);
  test_run (batch, NULL);

  test_ok (cumem_memory_set_uint8 (to, 7, NULL, &error));
  test_ok (cumem_batch_add_copy (batch, alias, from, &error));
  test_fails_saying (cumem_batch_run (batch, NULL, NULL, NULL, NULL, &error), CUMEM_ERROR_INVALID_ARGUMENT,
                     "*more than one*");
  cumem_batch_run_async (batch, NULL, NULL, NULL, NULL, test_store_result, &result);
  test_fails (cumem_batch_run_finish (batch, test_await (&result), &error), CUMEM_ERROR_INVALID_ARGUMENT);
  test_assert_filled (to, 7);
}

static void
test_closed_or_busy (void)
{
  g_autoptr (CumemBatch) batch = cumem_batch_new ();
  g_autoptr (CumemMemory) from = test_memory_new_filled (CUMEM_MEMORY_KIND_PINNED, 100, 1);
  g_autoptr (CumemMemory) to = test_memory_new_filled (CUMEM_MEMORY_KIND_DEVICE, 200, 7);
  g_autoptr (CumemMemory) last = test_memory_new (CUMEM_MEMORY_KIND_PINNED, 100);

  for (gsize i = 0; i < 100; i++)
    add_part (batch, to, 2 * i, from, i, 1);
  test_ok (cumem_batch_add_copy (batch, last, from, &error));

  test_ok (cumem_memory_begin_access (last, CUMEM_ACCESS_READ, NULL, &error));
  test_fails (cumem_batch_run (batch, NULL, NULL, NULL, NULL, &error), CUMEM_ERROR_BUSY);
  test_ok (cumem_memory_end_access (last, CUMEM_ACCESS_READ, NULL, &error));

  cumem_memory_close (last);
  test_fails (cumem_batch_run (batch, NULL, NULL, NULL, NULL, &error), CUMEM_ERROR_CLOSED);
  test_assert_filled (to, 7);
}

/* More blocks than an operation has exact uses, between earlier and later work on other streams. */
static void
test_queued (gconstpointer detached)
{
  enum
  {
    N = 130
  };
  g_autoptr (CumemBatch) batch = cumem_batch_new ();
  g_autoptr (CumemStream) earlier = test_stream_new ();
  g_autoptr (CumemStream) stream = detached ? cumem_stream_new_detached (test_context (), NULL) : test_stream_new ();
  g_autoptr (CumemMemory) pinned = test_memory_new_filled (CUMEM_MEMORY_KIND_PINNED, N * KIB, 0);
  g_autoptr (GPtrArray) memories = g_ptr_array_new_with_free_func (g_object_unref);
  g_autoptr (GAsyncResult) result = NULL;
  g_autoptr (TestGate) gate = NULL;

  for (guint i = 0; i < N; i++)
    {
      g_ptr_array_add (memories, test_memory_new_filled (CUMEM_MEMORY_KIND_DEVICE, KIB, 1));
      add_part (batch, pinned, i * KIB, memories->pdata[i], 0, KIB);
    }
  test_run (batch, stream);
  test_assert_filled (pinned, 1);

  gate = test_gate_new (earlier);
  for (guint i = 0; i < N; i++)
    test_ok (cumem_memory_set_uint8 (memories->pdata[i], 2, earlier, &error));
  test_run (batch, stream);
  cumem_batch_run_async (batch, NULL, NULL, NULL, NULL, test_store_result, &result);
  for (guint i = 0; i < N; i++)
    test_ok (cumem_memory_set_uint8 (memories->pdata[i], 3, earlier, &error));
  g_clear_pointer (&memories, g_ptr_array_unref);
  g_assert_false (cumem_stream_query (stream, NULL));

  test_gate_open (gate);
  test_ok (cumem_batch_run_finish (batch, test_await (&result), &error));
  test_assert_filled (pinned, 2);
}

static void
add_while_running (goffset done, goffset total, gpointer data)
{
  gpointer *both = data;

  test_fails (cumem_batch_add_copy (both[0], both[1], both[1], &error), CUMEM_ERROR_BUSY);
  g_cancellable_cancel (g_cancellable_get_current ());
}

static void
test_cancel (void)
{
  g_autoptr (CumemBatch) batch = cumem_batch_new ();
  g_autoptr (GCancellable) cancellable = g_cancellable_new ();
  g_autoptr (CumemMemory) from = test_memory_new_filled (CUMEM_MEMORY_KIND_PINNED, 100, 1);
  g_autoptr (CumemMemory) to = test_memory_new_filled (CUMEM_MEMORY_KIND_DEVICE, 100, 7);
  g_autoptr (GAsyncResult) result = NULL;
  gpointer both[] = { batch, to };

  test_ok (cumem_batch_add_copy (batch, to, from, &error));
  g_cancellable_push_current (cancellable);
  test_fails_in (cumem_batch_run (batch, NULL, cancellable, add_while_running, both, &error), G_IO_ERROR,
                 G_IO_ERROR_CANCELLED, "*");
  g_cancellable_pop_current (cancellable);

  cumem_batch_run_async (batch, cancellable, NULL, NULL, NULL, test_store_result, &result);
  test_fails_in (cumem_batch_run_finish (batch, test_await (&result), &error), G_IO_ERROR, G_IO_ERROR_CANCELLED, "*");
  test_assert_filled (to, 7);
}

/* More jobs than one list holds, both in the kernel's route and in the staging ring. */
static void
test_million (gconstpointer kind)
{
  const gsize n = ((gsize) 1 << 20) + 1000;
  g_autoptr (CumemBatch) batch = cumem_batch_new ();
  g_autoptr (GBytes) bytes = test_random_bytes (n);
  g_autoptr (CumemMemory) from = test_memory_new_with (GPOINTER_TO_INT (kind), bytes);
  g_autoptr (CumemMemory) to = test_memory_new (CUMEM_MEMORY_KIND_DEVICE, n);
  g_autofree CumemRange *ranges = g_new (CumemRange, n);
  g_autofree guint8 *expected = g_malloc (n);

  for (gsize i = 0; i < n; i++)
    {
      ranges[i] = (CumemRange){ n - 1 - i, i, 1 };
      expected[n - 1 - i] = ((const guint8 *) g_bytes_get_data (bytes, NULL))[i];
    }
  test_ok (cumem_batch_add_ranges (batch, to, from, ranges, n, &error));
  test_run (batch, NULL);
  test_assert_data (to, expected, n);
}

int
main (int argc, char **argv)
{
  test_init (&argc, &argv);
  test_use_threads ();

  test_add_for_pairs ("/batch/pairs", test_pairs);
  g_test_add_func ("/batch/rotate", test_rotate);
  g_test_add_func ("/batch/bad-entries", test_bad_entries);
  g_test_add_func ("/batch/overlap", test_overlap);
  g_test_add_func ("/batch/closed-or-busy", test_closed_or_busy);
  g_test_add_data_func ("/batch/queued", NULL, test_queued);
  g_test_add_data_func ("/batch/queued-detached", "", test_queued);
  g_test_add_func ("/batch/cancel", test_cancel);
  g_test_add_data_func ("/batch/million/pinned", GINT_TO_POINTER (CUMEM_MEMORY_KIND_PINNED), test_million);
  g_test_add_data_func ("/batch/million/host", GINT_TO_POINTER (CUMEM_MEMORY_KIND_HOST), test_million);
  return g_test_run ();
}
