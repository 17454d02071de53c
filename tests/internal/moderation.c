/* What Cumem leaves to others: the GPU's multiprocessors, the CPU's cores, and RAM. */

#include "config.h"

#include "cumem/emulator/cumem-emulator.h"
#include "cumem/host/cumem-crew.h"
#include "cumem/host/cumem-host-bytes.h"
#include "cumem/objects/context/cumem-context-private.h"
#include "tests/support/files.h"

#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#define SIZE (6 * MIB)
#define FEW_BLOCKS 8

static const CumemDriver *real_driver;
static guint n_blocks; /* of the last launch */

static CUresult
note_launch (CUfunction function, unsigned int grid_x, unsigned int grid_y, unsigned int grid_z, unsigned int block_x,
             unsigned int block_y, unsigned int block_z, unsigned int shared_size, CUstream stream, void **parameters,
             void **extra)
{
  n_blocks = grid_x;
  return real_driver->LaunchKernel (function, grid_x, grid_y, grid_z, block_x, block_y, block_z, shared_size, stream,
                                    parameters, extra);
}

static void
assert_launched (CumemMemoryKind kind)
{
  if (kind == CUMEM_MEMORY_KIND_DEVICE)
    g_assert_cmpuint (n_blocks, >, FEW_BLOCKS);
  else
    g_assert_cmpuint (n_blocks - 1, <, FEW_BLOCKS);
  n_blocks = 0;
}

static void
swap_halves (CumemMemory *to, CumemMemory *from, CumemStream *stream)
{
  const CumemRange ranges[] = { { 0, SIZE / 2, SIZE / 2 }, { SIZE / 2, 0, SIZE / 2 } };

  test_ok (cumem_memory_copy_ranges (to, from, ranges, G_N_ELEMENTS (ranges), stream, &error));
}

/* Rows of 16 bytes, in an order that the driver's pitched copies cannot give. */
static void
transpose (CumemMemory *to, CumemMemory *from, CumemStream *stream)
{
  const gint64 shape[] = { 512, 384, 2, 16 };
  g_autoptr (CumemTensor) source = cumem_tensor_new (from, CUMEM_DTYPE_UINT8, shape, 4, NULL);
  g_autoptr (CumemTensor) turned = cumem_tensor_transpose (source, 0, 2, NULL);
  g_autoptr (CumemTensor) destination =
      cumem_tensor_new (to, CUMEM_DTYPE_UINT8, (const gint64[]){ 2, 384, 512, 16 }, 4, NULL);

  test_ok (cumem_tensor_copy_from (destination, turned, stream, &error));
}

static void
check_kernels (CumemMemoryKind kind)
{
  g_autoptr (CumemMemory) device = test_memory_new (CUMEM_MEMORY_KIND_DEVICE, SIZE);
  g_autoptr (CumemMemory) memory = test_memory_new (kind, SIZE), other = test_memory_new (kind, SIZE);
  g_autoptr (CumemStream) stream = test_stream_new ();
  g_autoptr (GBytes) pattern = g_bytes_new_static ("abc", 3);

  test_ok (cumem_memory_set_uint64 (memory, 0x0123456789abcdef, stream, &error));
  assert_launched (kind);
  test_ok (cumem_memory_set (memory, pattern, stream, &error));
  assert_launched (kind);
  swap_halves (device, memory, stream);
  assert_launched (kind);
  swap_halves (memory, device, stream);
  assert_launched (kind);
  transpose (device, memory, stream);
  assert_launched (kind);
  if (kind == CUMEM_MEMORY_KIND_DEVICE)
    return;

  test_ok (cumem_memory_set_uint8 (memory, 7, stream, &error));
  assert_launched (kind);
  test_ok (cumem_memory_copy_from (other, memory, stream, &error));
  assert_launched (kind);
  test_assert_filled (other, 7);
}

static void
test_few_blocks (void)
{
  static CumemDriver spy;
  CumemGpu *gpu = cumem_context_get_gpu (test_context ());

  real_driver = gpu->driver;
  spy = *real_driver;
  spy.LaunchKernel = note_launch;
  gpu->driver = &spy;
  check_kernels (CUMEM_MEMORY_KIND_DEVICE);
  check_kernels (CUMEM_MEMORY_KIND_PINNED);
}

static guint
count_helpers (void)
{
  g_autoptr (GDir) tasks = g_dir_open ("/proc/self/task", 0, NULL);
  guint count = 0;

  for (const char *id; (id = g_dir_read_name (tasks)) != NULL;)
    {
      g_autofree char *path = g_build_filename ("/proc/self/task", id, "comm", NULL);
      g_autofree char *name = NULL;

      count += g_file_get_contents (path, &name, NULL, NULL) && g_str_has_prefix (name, "cumem-parallel");
    }
  return count;
}

static void
run_every_loop (void)
{
  g_autoptr (TestFolder) folder = test_folder_new (NULL);
  g_autoptr (GBytes) bytes = test_random_bytes (SIZE);
  g_autoptr (GFile) file = test_folder_file (folder, "file", bytes);
  g_autoptr (CumemMemory) host = test_memory_new (CUMEM_MEMORY_KIND_HOST, SIZE);
  g_autoptr (CumemMemory) shareable = NULL;

  test_ok (shareable = cumem_pool_alloc (cumem_context_get_pool (test_context (), CUMEM_MEMORY_KIND_PINNED), SIZE,
                                         CUMEM_ALLOC_FLAGS_SHAREABLE, NULL, &error));
  for (CumemMemoryKind kind = 0; kind < TEST_N_KINDS; kind++)
    {
      g_autoptr (CumemMemory) memory = test_memory_new_with (kind, bytes);
      g_autoptr (GBytes) back = NULL;

      swap_halves (host, memory, NULL);
      test_ok (cumem_memory_set_uint64 (memory, 5, NULL, &error));
      swap_halves (memory, host, NULL);
      test_assert_contents (memory, bytes);
      test_ok (cumem_memory_load_file (memory, file, 0, NULL, NULL, NULL, &error));
      test_ok (cumem_memory_save_file (memory, file, NULL, NULL, NULL, &error));
      test_ok (back = cumem_memory_read_bytes (memory, 0, SIZE, &error));
      g_assert_true (g_bytes_equal (back, bytes));
    }
}

static void
count_notification (guint *count)
{
  ++*count;
}

static void
test_max_threads (void)
{
  guint n_notified = 0, value = 1;

  g_setenv ("CUMEM_THREADS", "8", TRUE);
  g_signal_connect_swapped (test_context (), "notify::max-threads", G_CALLBACK (count_notification), &n_notified);
  g_object_get (test_context (), "max-threads", &value, NULL);
  g_assert_cmpuint (value, ==, 0);

  g_object_set (test_context (), "max-threads", 1, NULL);
  cumem_context_set_max_threads (test_context (), 1);
  g_assert_cmpuint (n_notified, ==, 1);
  g_assert_cmpuint (cumem_context_get_max_threads (test_context ()), ==, 1);
  run_every_loop ();
  g_assert_cmpuint (count_helpers (), ==, 0);

  cumem_context_set_max_threads (test_context (), 1000);
  run_every_loop ();
  test_eventually (count_helpers () > 0);
  g_assert_cmpuint (count_helpers (), <, 8);
}

static void
test_max_threads_at_construction (void)
{
  g_autoptr (CumemContext) context = NULL;

  test_use_emulator ("");
  g_setenv ("CUMEM_THREADS", "8", TRUE);
  test_ok (context = g_initable_new (CUMEM_TYPE_CONTEXT, NULL, &error, "max-threads", 3, NULL));
  g_assert_cmpuint (cumem_gpu_get_threads (cumem_context_get_gpu (context)), ==, 3);
  g_assert_cmpuint (cumem_gpu_get_threads (cumem_context_get_gpu (test_context ())), ==, 8);
}

static void
do_nothing (gpointer data, guint thread_index)
{
}

/* As if that many threads had stood idle since the last review. */
static int
review (CumemCrew *crew, double n_idle)
{
  crew->last_review = g_get_monotonic_time () - 1000 * G_TIME_SPAN_SECOND;
  cumem_crew_note_wait (crew, (gint64) (n_idle * 1000 * G_TIME_SPAN_SECOND));
  cumem_crew_review (crew);
  return crew->n_wanted;
}

static void
test_crew (void)
{
  CumemCrew crew;
  guint n_dismissed = 0;

  test_context ();
  cumem_crew_start (&crew, 8, 10, do_nothing, NULL);
  g_assert_cmpint (review (&crew, 0), ==, 9);
  g_assert_cmpint (review (&crew, 0), ==, 10);
  g_assert_cmpint (review (&crew, 0), ==, 10);
  g_assert_cmpint (review (&crew, 0.6), ==, 10);
  cumem_crew_fill (&crew);

  g_assert_cmpint (review (&crew, 3.6), ==, 7);
  while (cumem_crew_dismisses (&crew))
    n_dismissed++;
  g_assert_cmpuint (n_dismissed, ==, 3);
  g_assert_cmpint (review (&crew, 20), ==, 1);
  cumem_crew_finish (&crew);
}

static void
test_busy_cores (void)
{
  cumem_crew_note_loss (10);
  g_assert_false (cumem_crew_are_cores_busy ());
  cumem_crew_note_loss (G_TIME_SPAN_MINUTE);
  g_assert_true (cumem_crew_are_cores_busy ());
  test_eventually (!cumem_crew_are_cores_busy ());
}

static gboolean
is_mapped (gconstpointer address)
{
  return msync ((gpointer) address, 1, MS_ASYNC) == 0;
}

/* Returns where the result was. */
static gconstpointer
read_and_drop (CumemMemory *memory, gsize size, guint8 value)
{
  g_autoptr (GBytes) bytes = NULL;
  gconstpointer data;

  test_ok (cumem_memory_set_uint8 (memory, value, NULL, &error));
  test_ok (bytes = cumem_memory_read_bytes (memory, 0, size, &error));
  data = g_bytes_get_data (bytes, NULL);
  g_assert_cmpuint (g_bytes_get_size (bytes), ==, size);
  g_assert_cmpuint (((const guint8 *) data)[size - 1], ==, value);
  return data;
}

static void
test_spare_pages (void)
{
  g_autoptr (CumemMemory) memory = test_memory_new (CUMEM_MEMORY_KIND_DEVICE, SIZE);
  gconstpointer pages = read_and_drop (memory, SIZE - 1000, 1);

  g_assert_true (is_mapped (pages));
  g_assert_true (read_and_drop (memory, SIZE, 2) == pages);
  g_assert_true (read_and_drop (memory, SIZE / 2, 3) != pages);
  g_assert_true (read_and_drop (memory, MIB - 1000, 4) == read_and_drop (memory, MIB, 4));

  test_ok (cumem_pool_trim (cumem_context_get_pool (test_context (), CUMEM_MEMORY_KIND_HOST), &error));
  g_assert_false (is_mapped (pages));
}

static void
test_spare_pages_are_bounded (void)
{
  const gsize size = CUMEM_MAX_SPARE_BYTES / 4;
  gconstpointer pages[6];
  GBytes *results[G_N_ELEMENTS (pages)];
  gboolean untouched;

  for (gsize i = 0; i < G_N_ELEMENTS (pages); i++)
    {
      test_ok (results[i] = cumem_host_bytes_new (size, &untouched, &error));
      pages[i] = g_bytes_get_data (results[i], NULL);
    }
  for (gsize i = 0; i < G_N_ELEMENTS (pages); i++)
    g_bytes_unref (results[i]);
  for (gsize i = 0; i < G_N_ELEMENTS (pages); i++)
    g_assert_cmpint (is_mapped (pages[i]), ==, i >= 2);
}

static void
test_spare_pages_under_pressure (void)
{
  g_autoptr (CumemMemory) memory = NULL, pinned = NULL;
  gboolean untouched;

  test_use_emulator ("");
  memory = test_memory_new (CUMEM_MEMORY_KIND_HOST, SIZE);
  read_and_drop (memory, SIZE, 1);

  /* The first call makes the context current, and the second allocates. */
  test_ok (cumem_emulator_configure ("fail-at=2", &error));
  pinned = test_memory_new (CUMEM_MEMORY_KIND_PINNED, MIB);
  g_bytes_unref (cumem_host_bytes_new (SIZE, &untouched, NULL));
  g_assert_true (untouched);
}

static gpointer
drop (gpointer bytes)
{
  g_bytes_unref (bytes);
  return NULL;
}

static void
test_result_outlives_context (void)
{
  CumemContext *context = cumem_context_new_emulated (64 * MIB, NULL);
  CumemMemory *memory = test_memory_new_in (context, CUMEM_MEMORY_KIND_DEVICE, SIZE);
  g_autoptr (GBytes) expected = test_random_bytes (SIZE);
  GBytes *bytes = NULL;
  int status;

  test_ok (cumem_memory_write_bytes (memory, 0, expected, &error));
  test_ok (bytes = cumem_memory_read_bytes (memory, 0, SIZE, &error));
  g_object_unref (memory);
  g_assert_finalize_object (context);

  if (fork () == 0)
    {
      gconstpointer pages = g_bytes_get_data (bytes, NULL);

      g_bytes_unref (bytes);
      _exit (is_mapped (pages));
    }
  g_assert_no_errno (wait (&status));
  g_assert_cmpint (status, ==, 0);

  g_assert_true (g_bytes_equal (bytes, expected));
  g_thread_join (g_thread_new ("dropper", drop, bytes));
}

int
main (int argc, char **argv)
{
  test_init (&argc, &argv);

  test_add_isolated ("/moderation/few-blocks", test_few_blocks);
  test_add_isolated ("/moderation/max-threads", test_max_threads);
  test_add_isolated ("/moderation/max-threads-at-construction", test_max_threads_at_construction);
  g_test_add_func ("/moderation/crew", test_crew);
  test_add_isolated ("/moderation/busy-cores", test_busy_cores);
  test_add_isolated ("/moderation/spare-pages/reused", test_spare_pages);
  test_add_isolated ("/moderation/spare-pages/bounded", test_spare_pages_are_bounded);
  test_add_isolated ("/moderation/spare-pages/pressure", test_spare_pages_under_pressure);
  test_add_isolated ("/moderation/spare-pages/outlive-context", test_result_outlives_context);

  return g_test_run ();
}
