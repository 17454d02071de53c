/* The contract of CumemMemory, run against every kind. */

#include "config.h"

#include "tests/support/support.h"

#include <string.h>

#define SIZE ((gsize) 10000)

static void
test_getters (CumemMemoryKind kind)
{
  g_autoptr (CumemMemory) memory = test_memory_new (kind, SIZE);

  g_assert_true (G_OBJECT_TYPE (memory) == test_kind_class (kind));
  g_assert_true (G_TYPE_IS_FINAL (test_kind_class (kind)));
  g_assert_true (cumem_memory_get_storage (memory) == memory);
  g_assert_true (cumem_memory_get_context (memory) == test_context ());
  g_assert_cmpint (cumem_memory_get_kind (memory), ==, kind);
  g_assert_cmpuint (cumem_memory_get_size (memory), ==, SIZE);
  g_assert_cmpuint (cumem_memory_get_address (memory), !=, 0);
  g_assert_false (cumem_memory_is_read_only (memory));
  g_assert_false (cumem_memory_is_closed (memory));
}

static void
test_alignment (CumemMemoryKind kind)
{
  g_autoptr (GPtrArray) live = g_ptr_array_new_with_free_func (g_object_unref);

  for (gsize size = 1; size < 8 * MIB; size = size * 3 + 1)
    {
      CumemMemory *memory = test_memory_new (kind, size);

      g_ptr_array_add (live, memory);
      g_assert_cmpuint (cumem_memory_get_address (memory) % 256, ==, 0);
    }
}

static void
test_read_write (CumemMemoryKind kind)
{
  g_autoptr (CumemMemory) memory = test_memory_new_filled (kind, SIZE, 0);
  guint8 model[SIZE] = { 0 };

  for (guint iteration = 0; iteration < 40; iteration++)
    {
      gsize offset = g_test_rand_int_range (0, SIZE + 1);
      gsize size = g_test_rand_int_range (0, (gint32) (SIZE - offset + 1));
      g_autoptr (GBytes) bytes = NULL;
      guint8 part[SIZE + 1];

      test_random_fill (model + offset, size, iteration);
      bytes = g_bytes_new (model + offset, size);
      if (iteration % 2 == 0)
        test_ok (cumem_memory_write (memory, offset, model + offset, size, &error));
      else
        test_ok (cumem_memory_write_bytes (memory, offset, bytes, &error));

      part[size] = 0x5a;
      test_ok (cumem_memory_read (memory, offset, part, size, &error));
      test_assert_same (part, model + offset, size);
      g_assert_cmphex (part[size], ==, 0x5a);
      test_assert_data (memory, model, SIZE);
    }
}

static void
test_read_bytes_is_a_copy (CumemMemoryKind kind)
{
  g_autoptr (GBytes) contents = test_random_bytes (SIZE);
  g_autoptr (CumemMemory) memory = test_memory_new_with (kind, contents);
  g_autoptr (GBytes) copy = NULL;

  test_ok (copy = cumem_memory_read_bytes (memory, 0, SIZE, &error));
  test_ok (cumem_memory_set_uint8 (memory, 0, NULL, &error));
  g_clear_object (&memory);
  g_assert_true (g_bytes_equal (copy, contents));
}

static void
test_views (CumemMemoryKind kind)
{
  g_autoptr (CumemMemory) memory = test_memory_new_filled (kind, SIZE, 1);
  g_autoptr (CumemMemory) outer = test_view (memory, 101, 5000);
  g_autoptr (CumemMemory) inner = test_view (outer, 7, 333);
  g_autoptr (CumemMemory) end = test_view (memory, SIZE, 0);
  guint8 model[SIZE];

  g_assert_true (G_OBJECT_TYPE (inner) == test_kind_class (kind));
  g_assert_cmpint (cumem_memory_get_kind (inner), ==, kind);
  g_assert_cmpuint (cumem_memory_get_address (inner), ==, cumem_memory_get_address (memory) + 108);
  g_assert_cmpuint (cumem_memory_get_size (end), ==, 0);

  test_ok (cumem_memory_set_uint8 (outer, 2, NULL, &error));
  test_ok (cumem_memory_set_uint8 (inner, 3, NULL, &error));
  memset (model, 1, SIZE);
  memset (model + 101, 2, 5000);
  memset (model + 108, 3, 333);
  test_assert_data (memory, model, SIZE);

  test_fails (cumem_memory_view (inner, 0, 334, &error), CUMEM_ERROR_OUT_OF_RANGE);
  test_fails (cumem_memory_write (inner, 333, model, 1, &error), CUMEM_ERROR_OUT_OF_RANGE);
}

static void
test_view_outlives_parent (CumemMemoryKind kind)
{
  g_autoptr (CumemMemory) memory = test_memory_new_filled (kind, SIZE, 7);
  g_autoptr (CumemMemory) view = test_view (memory, 10, 100);
  g_autoptr (CumemMemory) next = NULL;

  cumem_memory_close (memory);
  g_assert_false (cumem_memory_is_closed (view));
  g_clear_object (&memory);
  next = test_memory_new_filled (kind, SIZE, 8);
  test_assert_filled (view, 7);
}

static void
test_close (CumemMemoryKind kind)
{
  g_autoptr (CumemMemory) memory = test_memory_new (kind, SIZE);
  g_autoptr (CumemMemory) other = test_memory_new_filled (kind, SIZE, 9);
  g_autoptr (CumemStream) stream = test_stream_new ();
  g_autoptr (GBytes) byte = g_bytes_new_static ("x", 1);
  const CumemRange range = { 0, 0, 1 };
  guint8 data = 0;

  cumem_memory_close (memory);
  cumem_memory_close (memory);
  g_assert_true (cumem_memory_is_closed (memory));
  g_assert_cmpint (cumem_memory_get_kind (memory), ==, kind);
  g_assert_cmpuint (cumem_memory_get_address (memory), ==, 0);

  test_fails (cumem_memory_view (memory, 0, 0, &error), CUMEM_ERROR_CLOSED);
  test_fails (cumem_memory_copy_from (memory, other, NULL, &error), CUMEM_ERROR_CLOSED);
  test_fails (cumem_memory_copy_from (other, memory, stream, &error), CUMEM_ERROR_CLOSED);
  test_fails (cumem_memory_copy_ranges (other, memory, &range, 1, NULL, &error), CUMEM_ERROR_CLOSED);
  test_fails (cumem_memory_set (memory, byte, NULL, &error), CUMEM_ERROR_CLOSED);
  test_fails (cumem_memory_set_uint64 (memory, 1, stream, &error), CUMEM_ERROR_CLOSED);
  test_fails (cumem_memory_write (memory, 0, &data, 1, &error), CUMEM_ERROR_CLOSED);
  test_fails (cumem_memory_write_bytes (memory, 0, byte, &error), CUMEM_ERROR_CLOSED);
  test_fails (cumem_memory_read (memory, 0, &data, 1, &error), CUMEM_ERROR_CLOSED);
  test_fails (cumem_memory_read_bytes (memory, 0, 0, &error), CUMEM_ERROR_CLOSED);
  test_fails (cumem_memory_map (memory, CUMEM_ACCESS_READ, &error), CUMEM_ERROR_CLOSED);
  test_fails (cumem_memory_begin_access (memory, CUMEM_ACCESS_READ, stream, &error), CUMEM_ERROR_CLOSED);
  test_fails (cumem_memory_synchronize (memory, &error), CUMEM_ERROR_CLOSED);
  test_assert_filled (other, 9);
}

static void
test_close_with_work_queued (CumemMemoryKind kind)
{
  g_autoptr (GBytes) contents = test_random_bytes (SIZE);
  g_autoptr (CumemMemory) source = test_memory_new_with (kind, contents);
  g_autoptr (CumemMemory) device = test_memory_new (CUMEM_MEMORY_KIND_DEVICE, SIZE);
  g_autoptr (CumemStream) stream = test_stream_new ();
  g_autoptr (CumemMemory) next = NULL;

  test_stall (stream, 20);
  test_ok (cumem_memory_copy_from (device, source, stream, &error));
  cumem_memory_close (source);
  next = test_memory_new_filled (kind, SIZE, 0);
  test_assert_contents (device, contents);
}

static void
test_out_of_range (CumemMemoryKind kind)
{
  const gsize ranges[][2] = {
    { 0, SIZE + 1 },  { 1, SIZE },      { SIZE, 1 },      { SIZE + 1, 0 },          { G_MAXSIZE, 0 },
    { G_MAXSIZE, 2 }, { 2, G_MAXSIZE }, { 0, G_MAXSIZE }, { G_MAXSIZE, G_MAXSIZE }, { 4 * GIB, 1 },
  };
  g_autoptr (CumemMemory) memory = test_memory_new_filled (kind, SIZE, 4);
  g_autoptr (GBytes) two = g_bytes_new_static ("ab", 2);
  guint8 data[SIZE + 1] = { 0 };
  guint8 zeros[SIZE + 1] = { 0 };

  for (gsize i = 0; i < G_N_ELEMENTS (ranges); i++)
    {
      gsize offset = ranges[i][0];
      gsize size = ranges[i][1];

      test_fails (cumem_memory_view (memory, offset, size, &error), CUMEM_ERROR_OUT_OF_RANGE);
      test_fails (cumem_memory_write (memory, offset, data, size, &error), CUMEM_ERROR_OUT_OF_RANGE);
      test_fails (cumem_memory_read (memory, offset, data, size, &error), CUMEM_ERROR_OUT_OF_RANGE);
      test_fails (cumem_memory_read_bytes (memory, offset, size, &error), CUMEM_ERROR_OUT_OF_RANGE);
    }
  test_fails_saying (cumem_memory_write_bytes (memory, SIZE - 1, two, &error), CUMEM_ERROR_OUT_OF_RANGE,
                     "*9999*10000*");
  test_assert_same (data, zeros, sizeof data);
  test_assert_filled (memory, 4);
}

static void
test_size_mismatch (CumemMemoryKind kind)
{
  g_autoptr (CumemMemory) memory = test_memory_new_filled (kind, SIZE, 4);
  g_autoptr (CumemMemory) shorter = test_memory_new_filled (kind, SIZE - 1, 5);
  g_autoptr (CumemMemory) empty = test_memory_new (kind, 0);

  test_fails_saying (cumem_memory_copy_from (memory, shorter, NULL, &error), CUMEM_ERROR_SIZE_MISMATCH, "*9999*");
  test_fails_saying (cumem_memory_copy_from (shorter, memory, NULL, &error), CUMEM_ERROR_SIZE_MISMATCH, "*10000*");
  test_fails (cumem_memory_copy_from (memory, empty, NULL, &error), CUMEM_ERROR_SIZE_MISMATCH);
  test_fails (cumem_memory_copy_from (empty, memory, NULL, &error), CUMEM_ERROR_SIZE_MISMATCH);
  test_fails (cumem_memory_set_uint16 (shorter, 1, NULL, &error), CUMEM_ERROR_SIZE_MISMATCH);
  test_assert_filled (memory, 4);
  test_assert_filled (shorter, 5);
}

static void
test_errors_are_optional (CumemMemoryKind kind)
{
  g_autoptr (CumemMemory) memory = test_memory_new (kind, SIZE);
  g_autoptr (CumemMemory) part = cumem_memory_view (memory, 1, 3, NULL);

  g_assert_true (cumem_memory_set_uint8 (memory, 6, NULL, NULL));
  g_assert_false (cumem_memory_copy_from (memory, part, NULL, NULL));
  g_assert_false (cumem_memory_set_uint16 (part, 1, NULL, NULL));
  g_assert_null (cumem_memory_view (memory, SIZE, 1, NULL));
  g_assert_null (cumem_memory_read_bytes (memory, SIZE, 1, NULL));
  test_assert_filled (memory, 6);
}

static void
test_zero_bytes (CumemMemoryKind kind)
{
  g_autoptr (CumemMemory) memory = test_memory_new (kind, 0);
  g_autoptr (CumemMemory) view = test_view (memory, 0, 0);
  g_autoptr (CumemStream) stream = test_stream_new ();
  g_autoptr (GBytes) nothing = g_bytes_new (NULL, 0);

  g_assert_cmpint (cumem_memory_get_kind (view), ==, kind);
  g_assert_false (cumem_memory_is_closed (memory));
  test_ok (cumem_memory_copy_from (memory, view, stream, &error));
  test_ok (cumem_memory_copy_ranges (memory, view, NULL, 0, stream, &error));
  test_ok (cumem_memory_set_uint64 (memory, 1, NULL, &error));
  test_ok (cumem_memory_set_uint8 (memory, 1, stream, &error));
  test_ok (cumem_memory_write (memory, 0, NULL, 0, &error));
  test_ok (cumem_memory_read (memory, 0, NULL, 0, &error));
  test_ok (cumem_memory_write_bytes (memory, 0, nothing, &error));
  test_ok (cumem_memory_begin_access (memory, CUMEM_ACCESS_WRITE, stream, &error));
  test_ok (cumem_memory_end_access (memory, CUMEM_ACCESS_WRITE, stream, &error));
  test_ok (cumem_memory_synchronize (memory, &error));
  test_assert_contents (memory, nothing);
  if (kind != CUMEM_MEMORY_KIND_DEVICE)
    {
      test_ok (cumem_memory_map (memory, CUMEM_ACCESS_READ_WRITE, &error));
      cumem_memory_unmap (memory, CUMEM_ACCESS_READ_WRITE);
    }
  test_fails (cumem_memory_view (memory, 0, 1, &error), CUMEM_ERROR_OUT_OF_RANGE);
}

static void
test_query_kind (CumemMemoryKind kind)
{
  g_autoptr (CumemMemory) memory = test_memory_new (kind, SIZE);
  guint64 address = cumem_memory_get_address (memory);

  g_assert_cmpint (cumem_context_query_kind (test_context (), address), ==, kind);
  g_assert_cmpint (cumem_context_query_kind (test_context (), address + SIZE - 1), ==, kind);
  g_assert_cmpint (cumem_context_query_kind (test_context (), (guintptr) &address), ==, CUMEM_MEMORY_KIND_HOST);
}

static void
test_managed_hints (void)
{
  g_autoptr (GBytes) contents = test_random_bytes (MIB);
  g_autoptr (CumemStream) stream = test_stream_new ();
  g_autoptr (CumemMemory) memory = NULL;
  g_autoptr (CumemMemory) empty = NULL;
  CumemManagedMemory *managed;

  if (!test_require_features (CUMEM_DEVICE_FEATURES_CONCURRENT_MANAGED_ACCESS))
    return;
  memory = test_memory_new_with (CUMEM_MEMORY_KIND_MANAGED, contents);
  empty = test_view (memory, 5, 0);
  managed = CUMEM_MANAGED_MEMORY (memory);

  for (CumemLocation location = CUMEM_LOCATION_HOST; location <= CUMEM_LOCATION_DEVICE; location++)
    {
      for (CumemAdvice advice = 0; advice <= CUMEM_ADVICE_UNSET_ACCESSED_BY; advice++)
        test_ok (cumem_managed_memory_advise (managed, advice, location, &error));
      test_ok (cumem_managed_memory_prefetch (managed, location, NULL, &error));
      test_ok (cumem_managed_memory_prefetch (managed, location, stream, &error));
      test_ok (cumem_managed_memory_prefetch (CUMEM_MANAGED_MEMORY (empty), location, stream, &error));
      test_ok (cumem_managed_memory_advise (CUMEM_MANAGED_MEMORY (empty), 0, location, &error));
      test_assert_contents (memory, contents);
    }

  test_fails (cumem_managed_memory_advise (managed, 99, CUMEM_LOCATION_HOST, &error), CUMEM_ERROR_INVALID_ARGUMENT);
  test_fails (cumem_managed_memory_prefetch (managed, 99, NULL, &error), CUMEM_ERROR_INVALID_ARGUMENT);
  cumem_memory_close (memory);
  test_fails (cumem_managed_memory_prefetch (managed, CUMEM_LOCATION_HOST, NULL, &error), CUMEM_ERROR_CLOSED);
}

int
main (int argc, char **argv)
{
  test_init (&argc, &argv);

  test_add_for_kinds ("/memory/getters", test_getters);
  test_add_for_kinds ("/memory/alignment", test_alignment);
  test_add_for_kinds ("/memory/read-write", test_read_write);
  test_add_for_kinds ("/memory/read-bytes-is-a-copy", test_read_bytes_is_a_copy);
  test_add_for_kinds ("/memory/views", test_views);
  test_add_for_kinds ("/memory/view-outlives-parent", test_view_outlives_parent);
  test_add_for_kinds ("/memory/close", test_close);
  test_add_for_kinds ("/memory/close-with-work-queued", test_close_with_work_queued);
  test_add_for_kinds ("/memory/out-of-range", test_out_of_range);
  test_add_for_kinds ("/memory/size-mismatch", test_size_mismatch);
  test_add_for_kinds ("/memory/errors-are-optional", test_errors_are_optional);
  test_add_for_kinds ("/memory/zero-bytes", test_zero_bytes);
  test_add_for_kinds ("/memory/query-kind", test_query_kind);
  g_test_add_func ("/memory/managed-hints", test_managed_hints);

  return g_test_run ();
}
