/* Many imports and exports at once: they stay ordered, and each costs about as much as one of a few. */
#include "config.h"

#include <time.h>
#include <unistd.h>

#include "tests/support/foreign.h"

#define GROWTH 8

/* Makes that many objects, keeps them, and drops them. */
typedef void (*Workload) (guint count);

/* The least of a few runs, in this thread's CPU time, which the machine's load changes little. */
static double
measure (Workload workload, guint count)
{
  double least = G_MAXDOUBLE;

  for (int run = 0; run < 3; run++)
    {
      struct timespec start, end;

      clock_gettime (CLOCK_THREAD_CPUTIME_ID, &start);
      workload (count);
      clock_gettime (CLOCK_THREAD_CPUTIME_ID, &end);
      least = MIN (least, (double) (end.tv_sec - start.tv_sec) + 1e-9 * (double) (end.tv_nsec - start.tv_nsec));
    }
  return least;
}

/* Quadratic cost would give the square of the growth. */
static void
assert_near_linear (Workload workload, guint count)
{
  double few = measure (workload, count / GROWTH), many = measure (workload, count);

  g_test_message ("%u take %.1f times as long as %u", count, many / few, count / GROWTH);
  g_assert_cmpfloat (many / few, <, 3 * GROWTH);
}

static GPtrArray *
objects_new (void)
{
  return g_ptr_array_new_with_free_func (g_object_unref);
}

static CumemTensor *
import_device (guint64 address, gint64 size, gint64 stride, CumemStream *foreign)
{
  CumemTensor *tensor = NULL;

  test_ok (tensor = cumem_tensor_new_for_cuda_address (test_context (), address, CUMEM_DTYPE_UINT8, &size, 1, &stride,
                                                       1, CUMEM_ACCESS_READ_WRITE, NULL, 0, foreign, &error));
  return tensor;
}

/* Memory that Cumem does not know. It stays until the process ends. */
static guint64
get_foreign_memory (void)
{
  static CUdeviceptr address;

  test_ok (cumem_context_push (test_context (), &error));
  if (address == 0)
    assert_cuda (MemAlloc (&address, MIB));
  test_ok (cumem_context_pop (test_context (), &error));
  return address;
}

static void
keep_host_columns (guint count)
{
  const gint64 rows = 4, stride = count;
  g_autofree guint8 *array = g_malloc0 (rows * stride);
  g_autoptr (GPtrArray) columns = objects_new ();

  for (guint i = 0; i < count; i++)
    {
      CumemTensor *column = NULL;
      guint8 first = 1;

      test_ok (column = cumem_tensor_new_for_address (test_context (), (guintptr) array + i, CUMEM_DTYPE_UINT8, &rows,
                                                      1, &stride, 1, CUMEM_ACCESS_READ_WRITE, NULL, &error));
      test_ok (cumem_memory_read (cumem_tensor_get_memory (column), 0, &first, 1, &error));
      g_assert_cmpuint (first, ==, 0);
      g_ptr_array_add (columns, column);
    }
}

static void
test_host_columns (void)
{
  assert_near_linear (keep_host_columns, 4000);
}

/* Each import has its own wrapper of the one stream, as in Python. */
static void
keep_device_columns (guint count)
{
  g_autoptr (CumemStream) stream = test_stream_new ();
  g_autoptr (GPtrArray) columns = objects_new ();
  guint64 address = get_foreign_memory ();

  for (guint i = 0; i < count; i++)
    {
      g_autoptr (CumemStream) foreign =
          test_wrap_stream (test_context (), (CUstream) (guintptr) cumem_stream_get_handle (stream));

      g_ptr_array_add (columns, import_device (address + i, 4, count, foreign));
    }
}

static void
test_device_columns (void)
{
  assert_near_linear (keep_device_columns, 2000);
}

static void
keep_exports (guint count)
{
  g_autoptr (CumemMemory) memory = test_memory_new (CUMEM_MEMORY_KIND_DEVICE, count);
  g_autofree TestExport *exports = g_new (TestExport, count);
  g_autoptr (GPtrArray) imports = objects_new ();

  for (guint i = 0; i < count; i++)
    {
      g_autoptr (CumemMemory) view = test_view (memory, i, 1);

      exports[i] = test_export (view, NULL);
    }
  for (guint i = 0; i < count; i++)
    {
      CumemTensor *tensor = NULL;

      test_ok (tensor = cumem_tensor_new_from_dlpack_address (NULL, exports[i], CUMEM_DLPACK_FLAGS_NONE, NULL, &error));
      g_assert_cmphex (cumem_tensor_get_address (tensor), ==, cumem_memory_get_address (memory) + i);
      g_ptr_array_add (imports, tensor);
    }
}

static void
test_exports (void)
{
  assert_near_linear (keep_exports, 8000);
}

static CumemMemoryKind shared_kind;

static void
keep_descriptors (guint count)
{
  CumemPool *pool = cumem_context_get_pool (test_context (), shared_kind);
  g_autoptr (GPtrArray) memories = objects_new ();

  for (guint i = 0; i < count; i++)
    {
      g_autoptr (GVariant) description = NULL;
      CumemMemory *memory = NULL;
      int fd = -1;

      test_ok (memory = cumem_pool_alloc (pool, 1, CUMEM_ALLOC_FLAGS_SHAREABLE, NULL, &error));
      g_ptr_array_add (memories, memory);
      test_ok ((fd = cumem_memory_export_fd (memory, &description, &error)) >= 0);
      for (int k = 0; k < 4; k++)
        {
          g_autoptr (CumemMemory) imported = NULL;

          test_ok (imported = cumem_context_import_fd (test_context (), fd, description, &error));
          g_assert_cmphex (cumem_memory_get_address (imported), ==, cumem_memory_get_address (memory));
        }
      close (fd);
    }

  g_ptr_array_set_size (memories, 0);
  test_ok (cumem_pool_trim (pool, &error));
}

static void
test_descriptors (gconstpointer kind)
{
  shared_kind = GPOINTER_TO_INT (kind);
  if (shared_kind == CUMEM_MEMORY_KIND_PINNED || test_require_features (CUMEM_DEVICE_FEATURES_SHARING))
    assert_near_linear (keep_descriptors, test_is_emulated () ? 320 : 64);
}

/* Two groups and a lone import, each with something unfinished, are bridged by a later import. */
static void
test_merge (void)
{
  g_autoptr (CumemStream) stream = test_stream_new (), foreign = test_stream_new ();
  g_autoptr (GPtrArray) parts = objects_new ();
  static const gint64 starts[] = { 0, 50, 200, 250, 400 };
  CumemMemory *memories[G_N_ELEMENTS (starts)], *all;
  guint64 address = get_foreign_memory ();
  g_autoptr (CumemDeviceMemory) bridge = NULL;
  guint8 seen = 0;

  for (gsize i = 0; i < G_N_ELEMENTS (starts); i++)
    {
      g_ptr_array_add (parts, import_device (address + starts[i], 100, 1, i == 4 ? foreign : NULL));
      memories[i] = cumem_tensor_get_memory (parts->pdata[i]);
      test_ok (cumem_memory_set_uint8 (memories[i], 0, NULL, &error));
    }
  test_ok (cumem_memory_begin_access (memories[3], CUMEM_ACCESS_WRITE, NULL, &error));
  test_stall (stream, 100);
  test_ok (cumem_memory_set_uint8 (memories[1], 1, stream, &error));

  test_ok (bridge = cumem_device_memory_new_for_address (test_context (), address + 140, 280, CUMEM_ACCESS_READ_WRITE,
                                                         NULL, &error));
  all = CUMEM_MEMORY (bridge);
  test_ok (cumem_memory_read (all, 0, &seen, 1, &error));
  g_assert_cmpuint (seen, ==, 1);
  test_fails (cumem_memory_set_uint8 (all, 9, NULL, &error), CUMEM_ERROR_BUSY);
  test_ok (cumem_memory_end_access (memories[3], CUMEM_ACCESS_WRITE, NULL, &error));

  test_stall (foreign, 100);
  test_kernel_fill (foreign, memories[4], 2);
  test_ok (cumem_memory_read (all, 279, &seen, 1, &error));
  g_assert_cmpuint (seen, ==, 2);

  g_ptr_array_set_size (parts, 0);
  test_ok (cumem_memory_set_uint8 (all, 3, stream, &error));
  test_assert_filled (all, 3);
}

int
main (int argc, char **argv)
{
  test_init (&argc, &argv);

  g_test_add_func ("/many-objects/host-columns", test_host_columns);
  g_test_add_func ("/many-objects/device-columns", test_device_columns);
  g_test_add_func ("/many-objects/exports", test_exports);
  g_test_add_data_func ("/many-objects/pinned-descriptors", GINT_TO_POINTER (CUMEM_MEMORY_KIND_PINNED),
                        test_descriptors);
  g_test_add_data_func ("/many-objects/device-descriptors", GINT_TO_POINTER (CUMEM_MEMORY_KIND_DEVICE),
                        test_descriptors);
  g_test_add_func ("/many-objects/merge", test_merge);

  return g_test_run ();
}
