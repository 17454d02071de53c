/* The 2 GiB and 4 GiB marks, where 32-bit sizes and offsets wrap. */

#include "config.h"

#include "tests/support/support.h"

#include <unistd.h>

#define SIZE (4 * GIB + 1)
#define WINDOW ((gsize) 4096)

/* Where windows start: at 0, across each mark, and at the end. */
static const gsize starts[] = { 0, 2 * GIB - WINDOW / 2, SIZE - 2 * WINDOW, SIZE - WINDOW };

static gboolean
require_room (void)
{
  guint64 ram = (guint64) sysconf (_SC_PHYS_PAGES) * (guint64) sysconf (_SC_PAGESIZE);
  guint64 free_bytes;

  test_ok (cumem_context_get_memory_info (test_context (), &free_bytes, NULL, &error));
  if (ram >= 12 * GIB && free_bytes >= 5 * GIB)
    return TRUE;
  g_test_skip ("Needs 12 GiB of RAM and 5 GiB on the device");
  return FALSE;
}

static void
check_window (CumemMemory *memory, gsize start, GFile *file, CumemStream *stream)
{
  g_autoptr (GBytes) written = test_random_bytes (WINDOW);
  g_autoptr (GBytes) loaded = test_random_bytes (WINDOW);
  g_autoptr (CumemMemory) view = test_view (memory, start, WINDOW);
  g_autoptr (CumemMemory) small = test_memory_new (CUMEM_MEMORY_KIND_PINNED, WINDOW);
  g_autoptr (GBytes) read = NULL;

  g_assert_cmpuint (cumem_memory_get_address (view), ==, cumem_memory_get_address (memory) + start);
  test_ok (cumem_memory_write_bytes (memory, start, written, &error));
  test_ok (cumem_memory_copy_from (small, view, stream, &error));
  test_assert_contents (small, written);

  test_ok (cumem_memory_set_uint64 (view, 0x0505050505050505, stream, &error));
  test_ok (cumem_memory_copy_ranges (small, memory, &(CumemRange){ 0, start, WINDOW }, 1, stream, &error));
  test_assert_filled (small, 5);

  test_ok (g_file_replace_contents (file, g_bytes_get_data (loaded, NULL), WINDOW, NULL, FALSE, 0, NULL, NULL, &error));
  test_ok (cumem_memory_load_file (view, file, 0, NULL, NULL, NULL, &error));
  test_ok (read = cumem_memory_read_bytes (memory, start, WINDOW, &error));
  g_assert_true (g_bytes_equal (read, loaded));
}

static void
assert_same_windows (CumemMemory *memory, CumemMemory *other)
{
  for (gsize i = 0; i < G_N_ELEMENTS (starts); i++)
    {
      g_autoptr (CumemMemory) view = test_view (memory, starts[i], WINDOW);
      g_autoptr (GBytes) expected = NULL;

      test_ok (expected = cumem_memory_read_bytes (other, starts[i], WINDOW, &error));
      test_assert_contents (view, expected);
    }
}

static void
check_windows (CumemMemory *memory, CumemStream *stream)
{
  g_autoptr (GFileIOStream) unused = NULL;
  g_autoptr (GFile) file = NULL;

  test_ok (file = g_file_new_tmp (NULL, &unused, &error));
  for (gsize i = 0; i < G_N_ELEMENTS (starts); i++)
    check_window (memory, starts[i], file, stream);
  test_ok (g_file_delete (file, NULL, &error));
}

static void
test_marks (gconstpointer kind)
{
  g_autoptr (CumemStream) stream = test_stream_new ();
  g_autoptr (CumemMemory) memory = NULL;

  if (!require_room ())
    return;
  memory = test_memory_new (GPOINTER_TO_UINT (kind), SIZE);
  check_windows (memory, stream);
}

static void
test_whole (void)
{
  g_autoptr (CumemStream) stream = test_stream_new ();
  g_autoptr (CumemMemory) device = NULL;
  g_autoptr (CumemMemory) host = NULL;

  if (test_is_emulated () && !g_test_slow ())
    {
      g_test_skip ("The emulator would touch 8 GiB; run with -m slow");
      return;
    }
  if (!require_room ())
    return;

  device = test_memory_new_filled (CUMEM_MEMORY_KIND_DEVICE, SIZE, 7);
  for (gsize i = 0; i < G_N_ELEMENTS (starts); i++)
    {
      g_autoptr (CumemMemory) view = test_view (device, starts[i], WINDOW);

      test_assert_filled (view, 7);
    }
  check_windows (device, stream);

  host = test_memory_new (CUMEM_MEMORY_KIND_HOST, SIZE);
  test_ok (cumem_memory_copy_from (host, device, NULL, &error));
  assert_same_windows (host, device);

  check_windows (host, stream);
  test_ok (cumem_memory_copy_from (device, host, stream, &error));
  assert_same_windows (device, host);
}

int
main (int argc, char **argv)
{
  test_init (&argc, &argv);
  g_test_add_data_func ("/large/marks/device", GUINT_TO_POINTER (CUMEM_MEMORY_KIND_DEVICE), test_marks);
  g_test_add_data_func ("/large/marks/host", GUINT_TO_POINTER (CUMEM_MEMORY_KIND_HOST), test_marks);
  g_test_add_func ("/large/whole", test_whole);

  return g_test_run ();
}
