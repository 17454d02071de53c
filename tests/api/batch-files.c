/* Batches of loads and stores. */

#include "config.h"

#include <fcntl.h>
#include <glib/gstdio.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#include "tests/support/files.h"

#define RUN(batch) cumem_batch_run (batch, NULL, NULL, NULL, NULL, &error)

static CumemBatch *
batch_new (gboolean direct, gboolean replace)
{
  return g_object_new (CUMEM_TYPE_BATCH, "direct", direct, "replace", replace, NULL);
}

static const guint8 *
data_of (GBytes *bytes)
{
  return g_bytes_get_data (bytes, NULL);
}

static void
assert_file_data (GFile *file, gconstpointer data, gsize size)
{
  g_autoptr (GBytes) expected = g_bytes_new_static (data, size);

  test_assert_file (file, expected);
}

static void
run_with_progress (CumemBatch *batch)
{
  TestProgress progress = TEST_PROGRESS (cumem_batch_get_size (batch));

  test_ok (cumem_batch_run (batch, NULL, NULL, test_progress_note, &progress, &error));
  g_assert_cmpint (progress.done, ==, progress.total);
}

static gsize
random_size (guint index)
{
  return g_test_rand_int_range (0, index % 16 == 15 ? 3000000 : index % 4 == 3 ? 50000 : 500);
}

/* Memories of all kinds and many sizes, at odd offsets of two native files and of one that is not. */
static void
test_round_trip (gconstpointer direct)
{
  enum
  {
    N_FILES = 3
  };
  const gsize size = 5 * MIB + 13;
  g_autoptr (TestFolder) folder = test_folder_new (NULL);
  g_autoptr (CumemBatch) load = batch_new (direct != NULL, FALSE);
  g_autoptr (CumemBatch) store = batch_new (direct != NULL, TRUE);
  g_autoptr (GPtrArray) outputs = g_ptr_array_new_with_free_func (g_object_unref);
  g_autoptr (GBytes) bytes = test_random_bytes (size);
  g_autofree guint8 *expected = g_malloc0 (N_FILES * size);

  for (guint k = 0; k < N_FILES; k++)
    {
      char names[2][3] = { { 'i', (char) ('0' + k) }, { 'o', (char) ('0' + k) } };
      g_autoptr (GFile) local = test_folder_file (folder, names[0], bytes);
      GFile *output = test_folder_file (folder, names[1], k == 0 ? bytes : NULL);
      g_autoptr (GFile) from = k == 1 ? test_remote_file_new (local) : g_object_ref (local);
      g_autoptr (GFile) to = k == 1 ? test_remote_file_new (output) : g_object_ref (output);

      g_ptr_array_add (outputs, output);
      for (gsize end = size, i = 0, length; (length = random_size (i) + (i == 0)) + 30000 < end; i++)
        {
          g_autoptr (CumemMemory) memory = test_memory_new (g_test_rand_int_range (0, TEST_N_KINDS), length);

          end -= length;
          memcpy (expected + k * size + end, data_of (bytes) + end, length);
          test_ok (cumem_batch_add_load (load, memory, from, (goffset) end, &error));
          test_ok (cumem_batch_add_store (store, to, (goffset) end, memory, &error));
          end -= i % 3 == 0 ? g_test_rand_int_range (0, 30000) : 0;
        }
    }

  run_with_progress (load);
  run_with_progress (store);
  for (guint k = 0; k < N_FILES; k++)
    assert_file_data (outputs->pdata[k], expected + k * size, size);
  g_assert_cmpuint (test_folder_count (folder), ==, 2 * N_FILES);
}

/* Columns of a matrix, side by side and apart, with one row loaded twice. */
static void
test_columns (CumemMemoryKind kind)
{
  enum
  {
    ROWS = 3000,
    PITCH = 1001,
    WIDTH = 77
  };
  g_autoptr (TestFolder) folder = test_folder_new (NULL);
  g_autoptr (GBytes) bytes = test_random_bytes ((gsize) ROWS * PITCH);
  g_autoptr (GFile) file = test_folder_file (folder, "matrix", bytes);

  for (gsize way = 0; way < 4; way++)
    {
      gsize pitch = WIDTH + way / 2, size = (ROWS + 1) * pitch;
      g_autoptr (CumemBatch) batch = batch_new (way % 2 == 1, FALSE);
      g_autoptr (CumemMemory) memory = test_memory_new_filled (kind, size, 0);
      g_autofree guint8 *expected = g_malloc0 (size);
      g_autofree CumemRange *ranges = g_new (CumemRange, ROWS + 1);

      for (gsize row = 0; row <= ROWS; row++)
        {
          ranges[row] = (CumemRange){ row * pitch, (row % ROWS + 1) * PITCH - WIDTH, WIDTH };
          memcpy (expected + ranges[row].offset, data_of (bytes) + ranges[row].source_offset, WIDTH);
        }
      test_ok (cumem_batch_add_load_ranges (batch, memory, file, ranges, ROWS + 1, &error));
      run_with_progress (batch);
      test_assert_data (memory, expected, size);
    }
}

static void
test_in_place (CumemMemoryKind kind)
{
  const gsize size = 3 * MIB + 5;
  g_autoptr (TestFolder) folder = test_folder_new (NULL);
  g_autoptr (GBytes) old = test_random_bytes (size);
  g_autoptr (GBytes) bytes = test_random_bytes (MIB + 77);
  g_autoptr (CumemMemory) memory = test_memory_new_with (kind, bytes);
  g_autofree guint8 *expected = g_malloc0 (5 * MIB);

  memcpy (expected, data_of (old), size);
  memcpy (expected + 4099, data_of (bytes), MIB + 77);
  memcpy (expected + size + 10, data_of (bytes), MIB + 77);
  for (int direct = 0; direct < 2; direct++)
    {
      g_autoptr (GFile) file = test_folder_file (folder, "old", old);
      g_autoptr (GFile) created = test_folder_file (folder, direct ? "direct" : "cached", NULL);
      g_autoptr (CumemBatch) batch = batch_new (direct, FALSE);

      test_ok (cumem_batch_add_store (batch, file, (goffset) size + 10, memory, &error));
      test_ok (cumem_batch_add_store (batch, file, 4099, memory, &error));
      test_ok (cumem_batch_add_store (batch, created, 0, memory, &error));
      run_with_progress (batch);
      assert_file_data (file, expected, size + 10 + MIB + 77);
      test_assert_file (created, bytes);
    }
}

/* Large enough to be written through a mapping. */
static void
test_large_new_file (CumemMemoryKind kind)
{
  const gsize size = 17 * MIB + 3, header = 11;
  g_autoptr (TestFolder) folder = test_folder_new (NULL);
  g_autoptr (GFile) file = test_folder_file (folder, "new", NULL);
  g_autoptr (GBytes) bytes = test_random_bytes (size);
  g_autoptr (CumemMemory) memory = test_memory_new_with (kind, bytes);
  g_autoptr (CumemMemory) start = test_view (memory, 0, header);
  g_autoptr (CumemMemory) rest = test_view (memory, header, size - header);
  g_autoptr (CumemBatch) batch = batch_new (FALSE, TRUE);

  test_ok (cumem_batch_add_store (batch, file, header, rest, &error));
  test_ok (cumem_batch_add_store (batch, file, 0, start, &error));
  run_with_progress (batch);
  test_assert_file (file, bytes);
}

static GFile *
link_to (GFile *file, int (*make) (const char *, const char *))
{
  g_autofree char *path = g_strconcat (g_file_peek_path (file), make == link ? ".hard" : ".soft", NULL);

  g_assert_no_errno (make (g_file_peek_path (file), path));
  return g_file_new_for_path (path);
}

/* A memory and a file swap their bytes, while a second memory gets the first one's. */
static void
test_swap (CumemMemoryKind kind)
{
  g_autoptr (TestFolder) folder = test_folder_new (NULL);
  g_autoptr (GBytes) on_disk = test_random_bytes (100000);
  g_autoptr (GBytes) in_memory = test_random_bytes (100000);
  g_autoptr (GFile) file = test_folder_file (folder, "file", on_disk);
  g_autoptr (GFile) alias = link_to (file, link);

  for (int replace = 0; replace < 2; replace++)
    {
      g_autoptr (CumemMemory) memory = test_memory_new_with (kind, replace ? on_disk : in_memory);
      g_autoptr (CumemMemory) second = test_memory_new (CUMEM_MEMORY_KIND_DEVICE, 100000);
      g_autoptr (CumemBatch) batch = batch_new (FALSE, replace);

      test_ok (cumem_batch_add_load (batch, memory, alias, 0, &error));
      test_ok (cumem_batch_add_store (batch, file, 0, memory, &error));
      test_ok (cumem_batch_add_copy (batch, second, memory, &error));
      run_with_progress (batch);
      test_assert_contents (memory, replace ? in_memory : on_disk);
      test_assert_contents (second, replace ? on_disk : in_memory);
      test_assert_file (file, replace ? on_disk : in_memory);
    }
}

static void
test_two_names (void)
{
  g_autoptr (TestFolder) folder = test_folder_new (NULL);
  g_autoptr (GBytes) old = g_bytes_new_static ("old", 3);
  g_autoptr (CumemMemory) memory = test_memory_new_filled (CUMEM_MEMORY_KIND_DEVICE, 2, 'x');
  g_autoptr (GFile) file = test_folder_file (folder, "file", old);
  g_autoptr (GFile) missing = test_folder_file (folder, "missing", NULL);
  g_autoptr (GFile) hard = link_to (file, link);
  g_autoptr (GFile) soft = link_to (file, symlink);
  g_autoptr (GFile) dangling = link_to (missing, symlink);
  const struct
  {
    GFile *first, *second;
    gboolean replace;
  } cases[] = { { file, file },        { file, hard },       { file, soft },
                { missing, dangling }, { file, soft, TRUE }, { missing, dangling, TRUE } };

  for (int offset = 1; offset <= 2; offset++)
    for (guint i = 0; i < G_N_ELEMENTS (cases); i++)
      {
        g_autoptr (CumemBatch) batch = batch_new (FALSE, cases[i].replace);

        test_ok (cumem_batch_add_store (batch, cases[i].first, offset, memory, &error));
        test_ok (cumem_batch_add_store (batch, cases[i].second, 0, memory, &error));
        if (offset == 2)
          {
            test_ok (RUN (batch));
            assert_file_data (cases[i].first, "xxxx", 4);
            continue;
          }
        test_fails_saying (RUN (batch), CUMEM_ERROR_INVALID_ARGUMENT, "*offset 1 of*");
        test_assert_file (file, old);
        g_assert_false (g_file_query_exists (missing, NULL));
      }
}

static void
test_bad_files (void)
{
  g_autoptr (TestFolder) folder = test_folder_new (NULL);
  g_autoptr (GBytes) bytes = test_random_bytes (100);
  g_autoptr (GFile) good = test_folder_file (folder, "good", bytes);
  g_autoptr (GFile) created = test_folder_file (folder, "created", NULL);
  g_autoptr (GFile) missing = test_folder_file (folder, "nowhere/missing", NULL);
  g_autoptr (GFile) directory = g_file_new_for_path (folder);
  g_autoptr (GFile) device = g_file_new_for_path ("/dev/null");
  g_autoptr (GFile) remote = test_remote_file_new (created);
  const struct
  {
    GFile *file;
    gboolean stores;
    GIOErrorEnum code;
  } cases[] = {
    { missing, FALSE, G_IO_ERROR_NOT_FOUND },      { good, FALSE, G_IO_ERROR_PARTIAL_INPUT },
    { directory, FALSE, G_IO_ERROR_IS_DIRECTORY }, { missing, TRUE, G_IO_ERROR_NOT_FOUND },
    { directory, TRUE, G_IO_ERROR_IS_DIRECTORY },  { device, TRUE, G_IO_ERROR_NOT_REGULAR_FILE },
    { remote, TRUE, G_IO_ERROR_NOT_SUPPORTED },
  };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autoptr (CumemBatch) batch = cumem_batch_new ();
      g_autoptr (CumemMemory) first = test_memory_new_filled (CUMEM_MEMORY_KIND_DEVICE, 100, 7);
      g_autoptr (CumemMemory) last = test_memory_new_filled (CUMEM_MEMORY_KIND_DEVICE, 100, 8);

      test_ok (cumem_batch_add_load (batch, first, good, 0, &error));
      test_ok (cumem_batch_add_store (batch, good, 0, last, &error));
      test_ok (cumem_batch_add_store (batch, created, 0, last, &error));
      test_ok (cases[i].stores ? cumem_batch_add_store (batch, cases[i].file, 1, last, &error)
                               : cumem_batch_add_load (batch, last, cases[i].file, 1, &error));
      test_fails_in (RUN (batch), G_IO_ERROR, cases[i].code, "*“*”*");
      test_assert_filled (first, 7);
      test_assert_file (good, bytes);
      g_assert_cmpuint (test_folder_count (folder), ==, 1);
    }
}

static void
test_pipe (void)
{
  g_autoptr (CumemMemory) device = test_memory_new (CUMEM_MEMORY_KIND_DEVICE, 4);
  g_autoptr (CumemMemory) host = test_memory_new (CUMEM_MEMORY_KIND_HOST, 2);
  g_autoptr (CumemBatch) batch = batch_new (TRUE, FALSE);
  g_autoptr (GFile) file = NULL;
  g_autofree char *path = NULL;
  const CumemRange ranges[] = { { 0, 8, 2 }, { 2, 1, 2 } };
  int fds[2];

  g_assert_no_errno (pipe2 (fds, O_CLOEXEC));
  g_assert_cmpint (write (fds[1], "0123456789", 10), ==, 10);
  path = g_strdup_printf ("/proc/self/fd/%d", fds[0]);
  file = g_file_new_for_path (path);

  test_ok (cumem_batch_add_load_ranges (batch, device, file, ranges, 2, &error));
  test_ok (cumem_batch_add_load (batch, host, file, 4, &error));
  test_ok (RUN (batch));
  test_assert_data (device, "8912", 4);
  test_assert_data (host, "45", 2);

  g_assert_cmpint (write (fds[1], "0123456789", 10), ==, 10);
  g_clear_object (&host);
  host = test_memory_new (CUMEM_MEMORY_KIND_HOST, 2);
  test_ok (cumem_batch_add_load (batch, host, file, 5, &error));
  test_fails_in (RUN (batch), G_IO_ERROR, G_IO_ERROR_NOT_SUPPORTED, "*offset 5*twice*");
  close (fds[0]);
  close (fds[1]);
}

static void
cancel_at_end (goffset done, goffset total, gpointer cancellable)
{
  if (done == total)
    g_cancellable_cancel (cancellable);
}

static void
test_thousand_files (void)
{
  enum
  {
    N = 1000,
    SIZE = 100
  };
  g_autoptr (TestFolder) folder = test_folder_new (NULL);
  g_autoptr (GBytes) bytes = test_random_bytes ((gsize) N * SIZE);
  g_autoptr (CumemMemory) source = test_memory_new_with (CUMEM_MEMORY_KIND_DEVICE, bytes);
  g_autoptr (CumemMemory) loaded = test_memory_new (CUMEM_MEMORY_KIND_DEVICE, (gsize) N * SIZE);
  g_autoptr (CumemBatch) store = batch_new (FALSE, TRUE);
  g_autoptr (CumemBatch) load = cumem_batch_new ();
  g_autoptr (GCancellable) cancellable = g_cancellable_new ();
  struct rlimit limit = { 256, 256 };

  for (gsize i = 0; i < N; i++)
    {
      g_autofree char *name = g_strdup_printf ("%zu", i);
      g_autoptr (GFile) file = test_folder_file (folder, name, NULL);
      g_autoptr (CumemMemory) part = test_view (source, i * SIZE, SIZE);

      test_ok (cumem_batch_add_store (store, file, 0, part, &error));
      test_ok (cumem_batch_add_load_ranges (load, loaded, file, &(CumemRange){ .offset = i * SIZE, .size = SIZE }, 1,
                                            &error));
    }
  g_assert_no_errno (setrlimit (RLIMIT_NOFILE, &limit));

  test_fails_in (cumem_batch_run (store, NULL, cancellable, cancel_at_end, cancellable, &error), G_IO_ERROR,
                 G_IO_ERROR_CANCELLED, "*");
  g_assert_cmpuint (test_folder_count (folder), ==, 0);

  run_with_progress (store);
  g_assert_cmpuint (test_folder_count (folder), ==, N);
  cumem_batch_set_replace (store, FALSE);
  run_with_progress (store);
  run_with_progress (load);
  test_assert_contents (loaded, bytes);
}

static void
test_async_order (void)
{
  g_autoptr (TestFolder) folder = test_folder_new (NULL);
  g_autoptr (GFile) file = test_folder_file (folder, "file", NULL);
  g_autoptr (GFile) empty = test_folder_file (folder, "empty", NULL);
  g_autoptr (CumemStream) stream = test_stream_new ();
  g_autoptr (CumemBatch) batch = batch_new (FALSE, TRUE);
  g_autoptr (CumemMemory) nothing = test_memory_new (CUMEM_MEMORY_KIND_DEVICE, 0);
  g_autoptr (GPtrArray) memories = g_ptr_array_new_with_free_func (g_object_unref);
  g_autoptr (GAsyncResult) result = NULL;
  guint8 expected[100];

  test_stall (stream, 30);
  for (guint i = 0; i < sizeof expected; i++)
    {
      g_ptr_array_add (memories, test_memory_new (CUMEM_MEMORY_KIND_DEVICE, 1));
      test_ok (cumem_memory_set_uint8 (memories->pdata[i], expected[i] = (guint8) i, stream, &error));
      test_ok (cumem_batch_add_store (batch, file, i, memories->pdata[i], &error));
    }
  test_ok (cumem_batch_add_store (batch, empty, 0, nothing, &error));

  cumem_batch_run_async (batch, NULL, NULL, NULL, NULL, test_store_result, &result);
  test_ok (cumem_batch_add_store (batch, file, sizeof expected, memories->pdata[0], &error));
  for (guint i = 1; i < sizeof expected; i++)
    cumem_memory_close (memories->pdata[i]);
  test_ok (cumem_memory_set_uint8 (memories->pdata[0], 99, NULL, &error));

  test_ok (cumem_batch_run_finish (batch, test_await (&result), &error));
  assert_file_data (file, expected, sizeof expected);
  assert_file_data (empty, "", 0);
}

int
main (int argc, char **argv)
{
  test_init (&argc, &argv);
  /* Enough to write through a mapping. */
  g_setenv ("CUMEM_THREADS", "6", FALSE);

  g_test_add_data_func ("/batch-files/round-trip/cached", NULL, test_round_trip);
  g_test_add_data_func ("/batch-files/round-trip/direct", "", test_round_trip);
  test_add_for_kinds ("/batch-files/columns", test_columns);
  test_add_for_kinds ("/batch-files/in-place", test_in_place);
  test_add_for_kinds ("/batch-files/large-new-file", test_large_new_file);
  test_add_for_kinds ("/batch-files/swap", test_swap);
  g_test_add_func ("/batch-files/two-names", test_two_names);
  g_test_add_func ("/batch-files/bad-files", test_bad_files);
  g_test_add_func ("/batch-files/pipe", test_pipe);
  test_add_isolated ("/batch-files/thousand-files", test_thousand_files);
  g_test_add_func ("/batch-files/async-order", test_async_order);
  return g_test_run ();
}
