/* The caller's own access: map, begin_access, the guard, and BUSY. */

#include "config.h"

#include "tests/support/support.h"

#include <string.h>

#define SIZE ((gsize) 4096)

static void
test_map (CumemMemoryKind kind)
{
  g_autoptr (CumemMemory) memory = test_memory_new (kind, SIZE);
  g_autoptr (CumemMemory) source = test_memory_new_filled (CUMEM_MEMORY_KIND_DEVICE, SIZE, 3);
  g_autoptr (CumemStream) stream = test_stream_new ();
  guint8 *data;

  if (kind == CUMEM_MEMORY_KIND_DEVICE)
    {
      test_fails (cumem_memory_map (memory, CUMEM_ACCESS_READ, &error), CUMEM_ERROR_NOT_SUPPORTED);
      test_fails (cumem_memory_map_address (memory, CUMEM_ACCESS_WRITE, &error), CUMEM_ERROR_NOT_SUPPORTED);
      test_ok (cumem_memory_set_uint8 (memory, 1, NULL, &error));
      return;
    }

  /* A map for reading waits for writes. */
  test_stall (stream, 20);
  test_ok (cumem_memory_copy_from (memory, source, stream, &error));
  test_ok (data = cumem_memory_map (memory, CUMEM_ACCESS_READ, &error));
  g_assert_cmpuint ((guintptr) data, ==, cumem_memory_get_address (memory));
  g_assert_cmpuint (data[0], ==, 3);
  g_assert_cmpuint (data[SIZE - 1], ==, 3);
  cumem_memory_unmap (memory, CUMEM_ACCESS_READ);

  /* One for writing waits for reads, too. */
  test_stall (stream, 20);
  test_ok (cumem_memory_copy_from (source, memory, stream, &error));
  test_ok (cumem_memory_map_address (memory, CUMEM_ACCESS_WRITE, &error) == (guintptr) data);
  memset (data, 4, SIZE);
  cumem_memory_unmap (memory, CUMEM_ACCESS_WRITE);
  test_assert_filled (source, 3);
  test_assert_filled (memory, 4);
}

/* Tries each kind of call, from no stream and from that one, on bytes that another bracket has open. */
static void
check_conflicts (CumemMemory *memory, CumemAccess open, CumemStream *stream)
{
  g_autoptr (CumemMemory) other = test_memory_new (CUMEM_MEMORY_KIND_DEVICE, cumem_memory_get_size (memory));
  g_autoptr (GAsyncResult) result = NULL;
  guint8 byte = 0;

  test_fails (cumem_memory_set_uint8 (memory, 9, NULL, &error), CUMEM_ERROR_BUSY);
  test_fails (cumem_memory_set_uint8 (memory, 9, stream, &error), CUMEM_ERROR_BUSY);
  test_fails (cumem_memory_copy_from (memory, other, stream, &error), CUMEM_ERROR_BUSY);
  test_fails (cumem_memory_write (memory, 0, &byte, 1, &error), CUMEM_ERROR_BUSY);
  test_fails (cumem_memory_begin_access (memory, CUMEM_ACCESS_WRITE, stream, &error), CUMEM_ERROR_BUSY);
  cumem_memory_copy_from_async (memory, other, NULL, test_store_result, &result);
  test_fails (cumem_memory_copy_from_finish (memory, test_await (&result), &error), CUMEM_ERROR_BUSY);

  if (open == CUMEM_ACCESS_READ)
    {
      test_ok (cumem_memory_read (memory, 0, &byte, 1, &error));
      test_ok (cumem_memory_copy_from (other, memory, stream, &error));
      test_ok (cumem_memory_begin_access (memory, CUMEM_ACCESS_READ, stream, &error));
      test_ok (cumem_memory_end_access (memory, CUMEM_ACCESS_READ, stream, &error));
      return;
    }
  test_fails (cumem_memory_read (memory, 0, &byte, 1, &error), CUMEM_ERROR_BUSY);
  test_fails (cumem_memory_copy_from (other, memory, stream, &error), CUMEM_ERROR_BUSY);
  test_fails (cumem_memory_begin_access (memory, CUMEM_ACCESS_READ, stream, &error), CUMEM_ERROR_BUSY);
}

static void
test_busy (CumemMemoryKind kind)
{
  g_autoptr (CumemMemory) memory = test_memory_new_filled (kind, SIZE, 1);
  g_autoptr (CumemMemory) held = test_view (memory, 0, SIZE / 2);
  g_autoptr (CumemMemory) edge = test_view (memory, SIZE / 2 - 1, 2);
  g_autoptr (CumemMemory) rest = test_view (memory, SIZE / 2, SIZE / 2);
  g_autoptr (CumemStream) own = test_stream_new ();
  g_autoptr (CumemStream) other = test_stream_new ();

  for (CumemAccess access = CUMEM_ACCESS_READ; access <= CUMEM_ACCESS_READ_WRITE; access++)
    {
      test_ok (cumem_memory_begin_access (held, access, own, &error));
      check_conflicts (edge, access, other);
      test_ok (cumem_memory_set_uint8 (rest, 1, other, &error));
      test_ok (cumem_memory_end_access (held, access, own, &error));

      if (kind == CUMEM_MEMORY_KIND_DEVICE)
        continue;
      test_ok (cumem_memory_map (held, access, &error));
      check_conflicts (edge, access, other);
      test_ok (cumem_memory_set_uint8 (rest, 1, other, &error));
      cumem_memory_unmap (held, access);
    }
  test_assert_filled (memory, 1);
  test_ok (cumem_memory_set_uint8 (memory, 2, other, &error));
}

static void
test_own_stream_is_not_busy (CumemMemoryKind kind)
{
  g_autoptr (CumemMemory) memory = test_memory_new (kind, SIZE);
  g_autoptr (CumemStream) stream = test_stream_new ();

  test_ok (cumem_memory_begin_access (memory, CUMEM_ACCESS_READ_WRITE, stream, &error));
  test_ok (cumem_memory_set_uint8 (memory, 5, stream, &error));
  test_ok (cumem_memory_end_access (memory, CUMEM_ACCESS_READ_WRITE, stream, &error));
  test_assert_filled (memory, 5);
}

static void
increment (gpointer data)
{
  guint8 *bytes = data;

  g_usleep (5000);
  for (gsize i = 0; i < SIZE; i++)
    bytes[i]++;
}

/* A host function stands for the kernel. It reaches device memory on the emulator alone. */
static void
test_kernel_is_ordered (CumemMemoryKind kind)
{
  g_autoptr (CumemMemory) memory = test_memory_new (kind, SIZE);
  g_autoptr (CumemMemory) result = test_memory_new (CUMEM_MEMORY_KIND_DEVICE, SIZE);
  g_autoptr (CumemStream) before = test_stream_new ();
  g_autoptr (CumemStream) compute = test_stream_new ();
  g_autoptr (CumemStream) after = test_stream_new ();

  if (kind == CUMEM_MEMORY_KIND_DEVICE && !test_is_emulated ())
    {
      g_test_skip ("A host function cannot touch a GPU's memory; the pipeline example runs a real kernel");
      return;
    }

  test_stall (before, 20);
  test_ok (cumem_memory_set_uint8 (memory, 41, before, &error));
  {
    g_autoptr (CumemAccessGuard) guard = NULL;

    test_ok (guard = cumem_access_guard_new (memory, CUMEM_ACCESS_READ_WRITE, compute, &error));
    test_ok (
        cumem_stream_call (compute, increment, (gpointer) (guintptr) cumem_memory_get_address (memory), NULL, &error));
    test_fails (cumem_access_guard_new (memory, CUMEM_ACCESS_READ, after, &error), CUMEM_ERROR_BUSY);
  }
  test_ok (cumem_memory_copy_from (result, memory, after, &error));
  test_assert_filled (result, 42);
}

static void
test_bracket_holds_block (CumemMemoryKind kind)
{
  g_autoptr (CumemMemory) memory = test_memory_new_filled (kind, SIZE, 6);
  g_autoptr (CumemStream) stream = test_stream_new ();
  g_autoptr (CumemMemory) next = NULL;
  guint64 address = cumem_memory_get_address (memory);

  test_ok (cumem_memory_begin_access (memory, CUMEM_ACCESS_READ, stream, &error));
  if (kind != CUMEM_MEMORY_KIND_DEVICE)
    test_ok (cumem_memory_map (memory, CUMEM_ACCESS_READ, &error));
  cumem_memory_close (memory);

  next = test_memory_new_filled (kind, SIZE, 7);
  g_assert_cmpuint (cumem_memory_get_address (next), !=, address);
  test_ok (cumem_memory_end_access (memory, CUMEM_ACCESS_READ, stream, &error));
  if (kind != CUMEM_MEMORY_KIND_DEVICE)
    {
      g_assert_cmpuint (*(guint8 *) (guintptr) address, ==, 6);
      cumem_memory_unmap (memory, CUMEM_ACCESS_READ);
    }
}

/* A script may drop an object without closing its brackets. */
static void
test_drop_while_open (CumemMemoryKind kind)
{
  g_autoptr (CumemMemory) memory = test_memory_new (kind, SIZE);
  g_autoptr (CumemStream) stream = test_stream_new ();
  CumemMemory *view = test_view (memory, 0, SIZE);

  test_ok (cumem_memory_begin_access (view, CUMEM_ACCESS_WRITE, stream, &error));
  g_object_unref (view);
  test_ok (cumem_memory_set_uint8 (memory, 8, NULL, &error));
  test_assert_filled (memory, 8);
}

static void
test_bad_brackets (void)
{
  g_autoptr (CumemMemory) memory = test_memory_new (CUMEM_MEMORY_KIND_PINNED, SIZE);
  g_autoptr (CumemStream) stream = test_stream_new ();
  g_autoptr (CumemStream) other = test_stream_new ();

  test_fails (cumem_memory_map (memory, 0, &error), CUMEM_ERROR_INVALID_ARGUMENT);
  test_fails (cumem_memory_begin_access (memory, 8, stream, &error), CUMEM_ERROR_INVALID_ARGUMENT);
  test_fails (cumem_memory_end_access (memory, CUMEM_ACCESS_READ, stream, &error), CUMEM_ERROR_INVALID_ARGUMENT);

  test_ok (cumem_memory_begin_access (memory, CUMEM_ACCESS_WRITE, stream, &error));
  test_fails (cumem_memory_end_access (memory, CUMEM_ACCESS_WRITE, other, &error), CUMEM_ERROR_INVALID_ARGUMENT);
  test_fails (cumem_memory_map (memory, CUMEM_ACCESS_READ, &error), CUMEM_ERROR_BUSY);
  test_ok (cumem_memory_end_access (memory, CUMEM_ACCESS_WRITE, stream, &error));
  test_fails (cumem_memory_end_access (memory, CUMEM_ACCESS_WRITE, stream, &error), CUMEM_ERROR_INVALID_ARGUMENT);
}

static void
test_write_from_mapped (void)
{
  g_autoptr (CumemMemory) pinned = test_memory_new (CUMEM_MEMORY_KIND_PINNED, SIZE);
  g_autoptr (CumemMemory) device = test_memory_new (CUMEM_MEMORY_KIND_DEVICE, SIZE);
  guint8 *data;

  test_ok (data = cumem_memory_map (pinned, CUMEM_ACCESS_READ_WRITE, &error));
  memset (data, 1, SIZE);
  test_ok (cumem_memory_write (device, 0, data, SIZE, &error));
  memset (data, 2, SIZE);
  test_ok (cumem_memory_read (device, 0, data, SIZE, &error));
  cumem_memory_unmap (pinned, CUMEM_ACCESS_READ_WRITE);
  test_assert_filled (pinned, 1);
}

static void
test_map_bytes (CumemMemoryKind kind)
{
  g_autoptr (GBytes) contents = test_random_bytes (MIB);
  g_autoptr (CumemMemory) memory = test_memory_new_with (kind, contents);
  g_autoptr (CumemMemory) empty = test_view (memory, 5, 0);
  g_autoptr (GBytes) bytes = NULL, no_bytes = NULL;

  if (kind == CUMEM_MEMORY_KIND_DEVICE)
    {
      test_fails (cumem_memory_map_bytes (memory, &error), CUMEM_ERROR_NOT_SUPPORTED);
      return;
    }

  test_ok (no_bytes = cumem_memory_map_bytes (empty, &error));
  g_assert_cmpuint (g_bytes_get_size (no_bytes), ==, 0);
  g_clear_pointer (&no_bytes, g_bytes_unref);
  g_clear_object (&empty);

  test_ok (bytes = cumem_memory_map_bytes (memory, &error));
  g_assert_cmpuint ((guintptr) g_bytes_get_data (bytes, NULL), ==, cumem_memory_get_address (memory));
  test_fails (cumem_memory_set_uint8 (memory, 0, NULL, &error), CUMEM_ERROR_BUSY);
  g_clear_pointer (&bytes, g_bytes_unref);
  test_ok (cumem_memory_write_bytes (memory, 0, contents, &error));

  test_ok (bytes = cumem_memory_map_bytes (memory, &error));
  g_clear_object (&memory);
  memory = test_memory_new_filled (kind, MIB, 0);
  g_assert_true (g_bytes_equal (bytes, contents));
}

int
main (int argc, char **argv)
{
  test_init (&argc, &argv);

  test_add_for_kinds ("/brackets/map", test_map);
  test_add_for_kinds ("/brackets/busy", test_busy);
  test_add_for_kinds ("/brackets/own-stream-is-not-busy", test_own_stream_is_not_busy);
  test_add_for_kinds ("/brackets/kernel-is-ordered", test_kernel_is_ordered);
  test_add_for_kinds ("/brackets/holds-block", test_bracket_holds_block);
  test_add_for_kinds ("/brackets/drop-while-open", test_drop_while_open);
  g_test_add_func ("/brackets/bad-brackets", test_bad_brackets);
  g_test_add_func ("/brackets/write-from-mapped", test_write_from_mapped);

  test_add_for_kinds ("/brackets/map-bytes", test_map_bytes);
  return g_test_run ();
}
