/* Memory that belongs to the caller: registered ranges and borrowed addresses. */

#include "config.h"

#include "tests/support/files.h"

#include <glib/gstdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define SIZE ((gsize) 8192)

static CumemMemory *
try_borrow (CumemMemoryKind kind, guint64 address, gsize size, CumemAccess access, GObject *owner, GError **error)
{
  CumemContext *context = test_context ();

  switch (kind)
    {
    case CUMEM_MEMORY_KIND_HOST:
      return CUMEM_MEMORY (cumem_host_memory_new_for_address (context, address, size, access, owner, error));
    case CUMEM_MEMORY_KIND_PINNED:
      return CUMEM_MEMORY (cumem_pinned_memory_new_for_address (context, address, size, access, owner, error));
    case CUMEM_MEMORY_KIND_REGISTERED:
      return CUMEM_MEMORY (cumem_registered_memory_new_for_address (context, address, size, access, owner, error));
    case CUMEM_MEMORY_KIND_DEVICE:
      return CUMEM_MEMORY (cumem_device_memory_new_for_address (context, address, size, access, owner, error));
    default:
      return CUMEM_MEMORY (cumem_managed_memory_new_for_address (context, address, size, access, owner, error));
    }
}

static CumemMemory *
borrow (CumemMemoryKind kind, gpointer data, gsize size)
{
  CumemMemory *memory;

  test_ok (memory = try_borrow (kind, (guintptr) data, size, CUMEM_ACCESS_READ_WRITE, NULL, &error));
  return memory;
}

static void
check_round_trip (CumemMemory *memory)
{
  g_autoptr (GBytes) contents = test_random_bytes (cumem_memory_get_size (memory));
  g_autoptr (CumemMemory) device = test_memory_new_with (CUMEM_MEMORY_KIND_DEVICE, contents);
  g_autoptr (CumemStream) stream = test_stream_new ();

  test_ok (cumem_memory_copy_from (memory, device, stream, &error));
  test_assert_contents (memory, contents);
}

static void
test_wrapper_is_a_view (CumemMemoryKind kind)
{
  g_autoptr (CumemMemory) memory = test_memory_new_filled (kind, SIZE, 1);
  g_autoptr (CumemMemory) source = test_memory_new_filled (CUMEM_MEMORY_KIND_DEVICE, SIZE, 2);
  g_autoptr (CumemStream) stream = test_stream_new ();
  g_autoptr (CumemMemory) borrowed = NULL;
  g_autoptr (CumemMemory) next = NULL;
  gboolean alive;
  GObject *owner = test_owner_new (&alive);

  test_stall (stream, 20);
  test_ok (cumem_memory_copy_from (memory, source, stream, &error));
  test_ok (borrowed =
               try_borrow (kind, cumem_memory_get_address (memory) + 3, 100, CUMEM_ACCESS_READ_WRITE, owner, &error));
  g_object_unref (owner);
  g_assert_cmpint (cumem_memory_get_kind (borrowed), ==, kind);
  test_assert_filled (borrowed, 2);

  g_clear_object (&memory);
  next = test_memory_new_filled (kind, SIZE, 3);
  test_assert_filled (borrowed, 2);
  g_assert_true (alive);
  g_clear_object (&borrowed);
  g_assert_false (alive);
}

static void
test_read_only (CumemMemoryKind kind)
{
  g_autoptr (CumemMemory) memory = test_memory_new_filled (kind, SIZE, 1);
  g_autoptr (CumemMemory) other = test_memory_new_filled (kind, SIZE, 2);
  g_autoptr (CumemStream) stream = test_stream_new ();
  g_autoptr (CumemMemory) borrowed = NULL;
  g_autoptr (CumemMemory) view = NULL;

  test_ok (borrowed = try_borrow (kind, cumem_memory_get_address (memory), SIZE, CUMEM_ACCESS_READ, NULL, &error));
  view = test_view (borrowed, 0, SIZE);
  g_assert_true (cumem_memory_is_read_only (view));
  g_assert_false (cumem_memory_is_read_only (memory));

  test_fails (cumem_memory_set_uint8 (view, 9, NULL, &error), CUMEM_ERROR_READ_ONLY);
  test_fails (cumem_memory_copy_from (view, other, stream, &error), CUMEM_ERROR_READ_ONLY);
  test_fails (cumem_memory_write (view, 0, "x", 1, &error), CUMEM_ERROR_READ_ONLY);
  test_fails (cumem_memory_begin_access (view, CUMEM_ACCESS_WRITE, stream, &error), CUMEM_ERROR_READ_ONLY);
  if (kind != CUMEM_MEMORY_KIND_DEVICE)
    test_fails (cumem_memory_map (view, CUMEM_ACCESS_READ_WRITE, &error), CUMEM_ERROR_READ_ONLY);
  test_ok (cumem_memory_copy_from (other, view, stream, &error));
  test_assert_filled (other, 1);
}

static void
test_bad_addresses (CumemMemoryKind kind)
{
  g_autoptr (CumemMemory) unlike =
      test_memory_new (kind == CUMEM_MEMORY_KIND_DEVICE ? CUMEM_MEMORY_KIND_HOST : CUMEM_MEMORY_KIND_DEVICE, SIZE);
  g_autoptr (CumemMemory) memory = test_memory_new (kind, SIZE);
  g_autoptr (CumemMemory) empty = NULL;
  guint64 address = cumem_memory_get_address (memory);
  gboolean alive;
  GObject *owner = test_owner_new (&alive);

  test_fails (try_borrow (kind, 0, 1, CUMEM_ACCESS_READ, owner, &error), CUMEM_ERROR_INVALID_ARGUMENT);
  test_fails (try_borrow (kind, address, G_MAXSIZE, CUMEM_ACCESS_READ, owner, &error), CUMEM_ERROR_INVALID_ARGUMENT);
  test_fails (try_borrow (kind, address, SIZE, 0, owner, &error), CUMEM_ERROR_INVALID_ARGUMENT);
  test_fails (try_borrow (kind, cumem_memory_get_address (unlike), SIZE, CUMEM_ACCESS_READ, owner, &error),
              CUMEM_ERROR_INVALID_ARGUMENT);
  g_assert_true (alive);
  g_object_unref (owner);
  g_assert_false (alive);

  test_ok (empty = try_borrow (kind, 0, 0, CUMEM_ACCESS_READ_WRITE, NULL, &error));
  g_assert_cmpuint (cumem_memory_get_size (empty), ==, 0);
}

static void
test_register_ranges (void)
{
  guint8 *page = g_aligned_alloc0 (4, 4096, 4096);
  g_autoptr (CumemMemory) first = borrow (CUMEM_MEMORY_KIND_REGISTERED, page + 3, 1000);
  g_autoptr (CumemMemory) second = borrow (CUMEM_MEMORY_KIND_REGISTERED, page + 2001, 5000);

  check_round_trip (first);
  check_round_trip (second);
  test_fails (
      try_borrow (CUMEM_MEMORY_KIND_REGISTERED, (guintptr) page + 900, 500, CUMEM_ACCESS_READ_WRITE, NULL, &error),
      CUMEM_ERROR_ALREADY_REGISTERED);
  test_fails (try_borrow (CUMEM_MEMORY_KIND_REGISTERED, (guintptr) page, 8192, CUMEM_ACCESS_READ_WRITE, NULL, &error),
              CUMEM_ERROR_ALREADY_REGISTERED);
  check_round_trip (first);

  g_clear_object (&first);
  check_round_trip (second);
  g_clear_object (&second);
  first = borrow (CUMEM_MEMORY_KIND_REGISTERED, page, 8192);
  check_round_trip (first);
  g_clear_object (&first);
  g_aligned_free (page);
}

/* The driver refuses a range that starts in registered memory and runs past it. */
static void
test_partly_registered (void)
{
  const gsize sizes[] = { 3 * SIZE, 300 * KIB, 6 * MIB };

  for (gsize i = 0; i < 3 * G_N_ELEMENTS (sizes); i++)
    {
      gsize size = sizes[i / 3];
      g_autofree guint8 *data = g_malloc (size);
      g_autofree guint8 *expected = g_malloc (size);
      g_autoptr (CumemMemory) part = borrow (CUMEM_MEMORY_KIND_REGISTERED, data + (size - SIZE) / 2 * (i % 3), SIZE);
      g_autoptr (CumemMemory) whole = borrow (CUMEM_MEMORY_KIND_HOST, data, size);
      g_autoptr (CumemMemory) device = test_memory_new (CUMEM_MEMORY_KIND_DEVICE, size);

      test_random_fill (expected, size, i);
      memcpy (data, expected, size);
      test_ok (cumem_memory_write (device, 0, data, size, &error));
      memset (data, 0, size);
      test_ok (cumem_memory_read (device, 0, data, size, &error));
      test_assert_same (data, expected, size);
      check_round_trip (whole);
    }
}

static void
test_read_only_mapping (void)
{
  g_autoptr (GBytes) contents = test_random_bytes (3 * SIZE + 1);
  g_autoptr (CumemMemory) device = test_memory_new (CUMEM_MEMORY_KIND_DEVICE, 3 * SIZE + 1);
  g_autoptr (GMappedFile) mapping = NULL;
  g_autoptr (GBytes) mapped = NULL;
  g_autoptr (CumemMemory) memory = NULL;
  g_autofree char *path = NULL;
  int fd;

  if (!test_require_features (CUMEM_DEVICE_FEATURES_REGISTER_READ_ONLY))
    return;
  test_ok ((fd = g_file_open_tmp (NULL, &path, &error)) >= 0);
  g_assert_cmpint (write (fd, g_bytes_get_data (contents, NULL), 3 * SIZE + 1), ==, 3 * SIZE + 1);
  close (fd);
  test_ok (mapping = g_mapped_file_new (path, FALSE, &error));
  g_unlink (path);
  mapped = g_mapped_file_get_bytes (mapping);

  test_ok (memory = CUMEM_MEMORY (cumem_registered_memory_new_for_bytes (test_context (), mapped, &error)));
  g_clear_pointer (&mapped, g_bytes_unref);
  g_clear_pointer (&mapping, g_mapped_file_unref);
  test_ok (cumem_memory_copy_from (device, memory, NULL, &error));
  test_assert_contents (device, contents);
  test_fails (cumem_memory_set_uint8 (memory, 0, NULL, &error), CUMEM_ERROR_READ_ONLY);
}

static void
test_host_bytes (void)
{
  g_autoptr (GBytes) contents = test_random_bytes (SIZE);
  g_autoptr (CumemMemory) memory = NULL;

  test_ok (memory = CUMEM_MEMORY (cumem_host_memory_new_for_bytes (test_context (), contents, &error)));
  g_assert_cmpuint (cumem_memory_get_address (memory), ==, (guintptr) g_bytes_get_data (contents, NULL));
  test_assert_contents (memory, contents);
  test_fails (cumem_memory_set_uint8 (memory, 0, NULL, &error), CUMEM_ERROR_READ_ONLY);
}

typedef struct
{
  guint8 data[SIZE];
  guint releases;
  GThread *thread;
  guint8 last_byte;
} Loan;

static void
loan_release (gpointer data)
{
  Loan *loan = data;

  loan->releases++;
  loan->thread = g_thread_self ();
  loan->last_byte = loan->data[SIZE - 1];
}

static void
test_release_waits (void)
{
  g_autofree Loan *loan = g_new0 (Loan, 1);
  g_autoptr (CumemMemory) device = test_memory_new_filled (CUMEM_MEMORY_KIND_DEVICE, SIZE, 5);
  g_autoptr (CumemStream) stream = test_stream_new ();
  g_autoptr (CumemMemory) memory = NULL;
  g_autoptr (CumemMemory) view = NULL;

  test_ok (memory = CUMEM_MEMORY (cumem_registered_memory_new (test_context (), loan->data, SIZE,
                                                               CUMEM_ACCESS_READ_WRITE, loan_release, loan, &error)));
  view = test_view (memory, 0, 1);
  test_stall (stream, 30);
  test_ok (cumem_memory_copy_from (memory, device, stream, &error));
  cumem_memory_close (memory);
  g_assert_cmpuint (loan->releases, ==, 0);

  cumem_memory_close (view);
  g_assert_cmpuint (loan->releases, ==, 1);
  g_assert_true (loan->thread == g_thread_self ());
  g_assert_cmpuint (loan->last_byte, ==, 5);
  g_assert_cmpint (cumem_context_query_kind (test_context (), (guintptr) loan->data), ==, CUMEM_MEMORY_KIND_HOST);
}

/* Neither lies inside the other, so they are two blocks that share bytes. */
static void
test_overlapping_wrappers (void)
{
  g_autofree guint8 *data = g_malloc0 (3 * SIZE);
  g_autoptr (CumemMemory) device = test_memory_new_filled (CUMEM_MEMORY_KIND_DEVICE, 2 * SIZE, 7);
  g_autoptr (CumemStream) stream = test_stream_new ();
  g_autoptr (CumemMemory) low = borrow (CUMEM_MEMORY_KIND_REGISTERED, data, 2 * SIZE);
  g_autoptr (CumemMemory) high = NULL;
  guint8 byte;

  /* Work from before the second borrow counts as well. */
  test_stall (stream, 20);
  test_ok (cumem_memory_copy_from (low, device, stream, &error));
  high = borrow (CUMEM_MEMORY_KIND_HOST, data + SIZE, 2 * SIZE);
  test_ok (cumem_memory_read (high, 0, &byte, 1, &error));
  g_assert_cmpuint (byte, ==, 7);

  test_stall (stream, 20);
  test_ok (cumem_memory_copy_from (device, low, stream, &error));
  test_ok (cumem_memory_set_uint8 (high, 8, NULL, &error));
  test_assert_filled (device, 7);

  test_ok (cumem_memory_map (high, CUMEM_ACCESS_WRITE, &error));
  test_fails (cumem_memory_copy_from (device, low, stream, &error), CUMEM_ERROR_BUSY);
  cumem_memory_unmap (high, CUMEM_ACCESS_WRITE);
}

static void
drop_on_progress (goffset done, goffset total, gpointer memory)
{
  g_clear_object ((CumemMemory **) memory);
}

/* A garbage collector may run in any callback. */
static void
test_wrapper_dropped_by_progress (void)
{
  g_autoptr (TestFolder) folder = test_folder_new (NULL);
  g_autoptr (GBytes) contents = test_random_bytes (SIZE);
  g_autoptr (GFile) file = test_folder_file (folder, "data", contents);
  g_autofree guint8 *data = g_malloc0 (SIZE);
  g_autoptr (CumemMemory) memory = borrow (CUMEM_MEMORY_KIND_REGISTERED, data, SIZE);
  CumemMemory *borrowed = borrow (CUMEM_MEMORY_KIND_HOST, data, SIZE);

  test_ok (cumem_memory_load_file (memory, file, 0, NULL, drop_on_progress, &borrowed, &error));
  g_assert_null (borrowed);
  test_assert_contents (memory, contents);
}

static CumemMemory *global_memory;

static void
close_global_memory (void)
{
  cumem_memory_close (global_memory);
}

/* A handler that was added before Cumem's own runs after it, like the destructor of a C++ global. */
static void
test_dropped_at_exit (void)
{
  static guint8 data[SIZE];
  g_autoptr (CumemStream) stream = NULL;
  g_autoptr (CumemMemory) device = NULL;

  g_assert_cmpint (atexit (close_global_memory), ==, 0);
  alarm (30);
  stream = test_stream_new ();
  device = test_memory_new (CUMEM_MEMORY_KIND_DEVICE, SIZE);
  global_memory = borrow (CUMEM_MEMORY_KIND_HOST, data, SIZE);
  test_stall (stream, 200);
  test_ok (cumem_memory_set_uint8 (device, 1, stream, &error));
  cumem_memory_copy_from_async (global_memory, device, NULL, NULL, NULL);
}

int
main (int argc, char **argv)
{
  test_init (&argc, &argv);

  test_add_for_kinds ("/borrowed/wrapper-is-a-view", test_wrapper_is_a_view);
  test_add_for_kinds ("/borrowed/read-only", test_read_only);
  test_add_for_kinds ("/borrowed/bad-addresses", test_bad_addresses);
  g_test_add_func ("/borrowed/register-ranges", test_register_ranges);
  g_test_add_func ("/borrowed/partly-registered", test_partly_registered);
  g_test_add_func ("/borrowed/read-only-mapping", test_read_only_mapping);
  g_test_add_func ("/borrowed/host-bytes", test_host_bytes);
  g_test_add_func ("/borrowed/release-waits", test_release_waits);
  g_test_add_func ("/borrowed/overlapping-wrappers", test_overlapping_wrappers);
  g_test_add_func ("/borrowed/wrapper-dropped-by-progress", test_wrapper_dropped_by_progress);
  test_add_isolated ("/borrowed/dropped-at-exit", test_dropped_at_exit);

  return g_test_run ();
}
