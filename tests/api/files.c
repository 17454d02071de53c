/* Loading and saving files, without I/O faults. */

#include "config.h"

#include <fcntl.h>
#include <glib/gstdio.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "tests/support/files.h"

#define LARGE (9 * MIB + 123)

static void
test_round_trip (CumemMemoryKind kind)
{
  const gsize sizes[] = { 0, 1, 4097, 2 * MIB, LARGE };

  for (guint i = 0; i < G_N_ELEMENTS (sizes); i++)
    {
      g_autoptr (TestFolder) folder = test_folder_new (NULL);
      g_autoptr (GBytes) bytes = test_random_bytes (sizes[i]);
      g_autoptr (GFile) in = test_folder_file (folder, "in", bytes);
      g_autoptr (GFile) out = test_folder_file (folder, "out", NULL);
      g_autoptr (CumemMemory) memory = test_memory_new (kind, sizes[i]);
      TestProgress loading = TEST_PROGRESS (sizes[i]);
      TestProgress saving = TEST_PROGRESS (sizes[i]);

      test_ok (cumem_memory_load_file (memory, in, 0, NULL, test_progress_note, &loading, &error));
      test_assert_contents (memory, bytes);
      test_ok (cumem_memory_save_file (memory, out, NULL, test_progress_note, &saving, &error));
      test_assert_file (out, bytes);

      g_assert_cmpint (loading.done, ==, sizes[i]);
      g_assert_cmpint (saving.done, ==, sizes[i]);
      g_assert_cmpuint (test_folder_count (folder), ==, 2);
    }
}

/* 4,097 bytes from offset 8,192, into the middle of a memory. */
static void
check_part (CumemMemoryKind kind, GFile *file, GBytes *bytes)
{
  g_autoptr (CumemMemory) memory = test_memory_new_filled (kind, 4099, 7);
  g_autoptr (CumemMemory) part = test_view (memory, 1, 4097);
  guint8 expected[4099] = { [0] = 7, [4098] = 7 };

  memcpy (expected + 1, (const guint8 *) g_bytes_get_data (bytes, NULL) + 8192, 4097);
  test_ok (cumem_memory_load_file (part, file, 8192, NULL, NULL, NULL, &error));
  test_assert_data (memory, expected, sizeof expected);
}

static gpointer
feed_pipe (gpointer data)
{
  gpointer *arguments = data;
  int fd = open (g_file_peek_path (arguments[0]), O_WRONLY | O_CLOEXEC);
  const guint8 *bytes = g_bytes_get_data (arguments[1], NULL);

  g_assert_cmpint (write (fd, bytes, 9000), ==, 9000);
  g_usleep (10000);
  g_assert_cmpint (write (fd, bytes + 9000, 8192 + 4097 - 9000), ==, 8192 + 4097 - 9000);
  close (fd);
  return NULL;
}

static void
test_offset (CumemMemoryKind kind)
{
  g_autoptr (TestFolder) disk = test_folder_new (NULL);
  g_autoptr (TestFolder) ram = test_folder_new ("/dev/shm");
  g_autoptr (GBytes) bytes = test_random_bytes (20000);
  g_autoptr (GFile) on_disk = test_folder_file (disk, "file", bytes);
  g_autoptr (GFile) in_ram = test_folder_file (ram, "file", bytes);
  g_autoptr (GFile) remote = test_remote_file_new (on_disk);
  g_autoptr (GFile) fifo = test_folder_file (disk, "fifo", NULL);
  gpointer arguments[] = { fifo, bytes };
  GThread *writer;

  check_part (kind, on_disk, bytes);
  check_part (kind, in_ram, bytes);
  check_part (kind, remote, bytes);

  g_assert_no_errno (mkfifo (g_file_peek_path (fifo), 0600));
  writer = g_thread_new ("writer", feed_pipe, arguments);
  check_part (kind, fifo, bytes);
  g_thread_join (writer);
}

static void
test_offset_past_4_gib (void)
{
  const goffset offset = (goffset) (4 * GIB - 3);
  g_autoptr (TestFolder) folder = test_folder_new (NULL);
  g_autoptr (GFile) file = test_folder_file (folder, "sparse", NULL);
  g_autoptr (CumemMemory) memory = test_memory_new (CUMEM_MEMORY_KIND_DEVICE, 4);
  int fd = open (g_file_peek_path (file), O_WRONLY | O_CREAT | O_CLOEXEC, 0600);

  g_assert_cmpint (pwrite (fd, "abcdefgh", 8, offset), ==, 8);
  close (fd);

  test_ok (cumem_memory_load_file (memory, file, offset + 1, NULL, NULL, NULL, &error));
  test_assert_data (memory, "bcde", 4);
  test_ok (cumem_memory_load_file (memory, file, offset + 4, NULL, NULL, NULL, &error));
  test_assert_data (memory, "efgh", 4);
}

static void
test_remote (CumemMemoryKind kind)
{
  g_autoptr (TestFolder) folder = test_folder_new (NULL);
  g_autoptr (GBytes) bytes = test_random_bytes (LARGE);
  g_autoptr (GFile) local = test_folder_file (folder, "file", NULL);
  g_autoptr (GFile) remote = test_remote_file_new (local);
  g_autoptr (CumemMemory) saved = test_memory_new_with (kind, bytes);
  g_autoptr (CumemMemory) loaded = test_memory_new (kind, LARGE);

  test_ok (cumem_memory_save_file (saved, remote, NULL, NULL, NULL, &error));
  test_assert_file (local, bytes);
  test_ok (cumem_memory_load_file (loaded, remote, 0, NULL, NULL, NULL, &error));
  test_assert_contents (loaded, bytes);
}

static void
test_new_from_file (void)
{
  g_autoptr (TestFolder) folder = test_folder_new (NULL);
  g_autoptr (GFile) missing = test_folder_file (folder, "missing", NULL);
  g_autoptr (GFile) sizeless = g_file_new_for_path ("/proc/self/status");

  for (gsize size = 0; size <= 70001; size += 70001)
    {
      g_autoptr (GBytes) bytes = test_random_bytes (size);
      g_autoptr (GFile) file = test_folder_file (folder, "file", bytes);
      g_autoptr (GFile) remote = test_remote_file_new (file);
      g_autoptr (CumemDeviceMemory) first = NULL;
      g_autoptr (CumemDeviceMemory) second = NULL;

      test_ok (first = cumem_device_memory_new_from_file (test_context (), file, NULL, &error));
      test_ok (second = cumem_device_memory_new_from_file (test_context (), remote, NULL, &error));
      test_assert_contents (first, bytes);
      test_assert_contents (second, bytes);
    }

  test_fails_in (cumem_device_memory_new_from_file (test_context (), missing, NULL, &error), G_IO_ERROR,
                 G_IO_ERROR_NOT_FOUND, "*missing*");
  test_fails_in (cumem_device_memory_new_from_file (test_context (), sizeless, NULL, &error), G_IO_ERROR,
                 G_IO_ERROR_NOT_REGULAR_FILE, "*size*");
}

static void
test_names (void)
{
  g_autofree char *longest = g_strnfill (255, 'x');
  const char *names[] = { "two words", "\xff\xfe not UTF-8", "-", "100%s\n", longest };
  g_autoptr (TestFolder) folder = test_folder_new (NULL);

  /* Once to create each, once to replace it. */
  for (guint i = 0; i < 2 * G_N_ELEMENTS (names); i++)
    {
      g_autoptr (GBytes) bytes = test_random_bytes (100 - i);
      g_autoptr (GFile) file = test_folder_file (folder, names[i / 2], NULL);
      g_autoptr (CumemMemory) saved = test_memory_new_with (CUMEM_MEMORY_KIND_DEVICE, bytes);
      g_autoptr (CumemMemory) loaded = test_memory_new (CUMEM_MEMORY_KIND_DEVICE, 100 - i);
      g_autoptr (GError) failure = NULL;

      g_assert_false (cumem_memory_load_file (loaded, file, 50, NULL, NULL, NULL, &failure));
      g_assert_true (g_utf8_validate (failure->message, -1, NULL));

      test_ok (cumem_memory_save_file (saved, file, NULL, NULL, NULL, &error));
      test_assert_file (file, bytes);
      test_ok (cumem_memory_load_file (loaded, file, 0, NULL, NULL, NULL, &error));
      test_assert_contents (loaded, bytes);
    }

  g_assert_cmpuint (test_folder_count (folder), ==, G_N_ELEMENTS (names));
}

static void
test_links (void)
{
  g_autoptr (TestFolder) here = test_folder_new (NULL);
  g_autoptr (TestFolder) there = test_folder_new ("/dev/shm");
  g_autoptr (GFile) first = test_folder_file (here, "first", NULL);
  g_autoptr (GFile) second = test_folder_file (here, "second", NULL);
  g_autoptr (GFile) loop = test_folder_file (here, "loop", NULL);
  g_autoptr (GFile) target = test_folder_file (there, "target", NULL);
  g_autoptr (CumemMemory) memory = test_memory_new (CUMEM_MEMORY_KIND_DEVICE, 1000);

  g_assert_no_errno (symlink ("second", g_file_peek_path (first)));
  g_assert_no_errno (symlink (g_file_peek_path (target), g_file_peek_path (second)));
  g_assert_no_errno (symlink ("loop", g_file_peek_path (loop)));

  /* The first time, the link dangles. */
  for (guint i = 0; i < 2; i++)
    {
      g_autoptr (GBytes) bytes = test_random_bytes (1000);
      g_autoptr (CumemMemory) saved = test_memory_new_with (CUMEM_MEMORY_KIND_DEVICE, bytes);

      test_ok (cumem_memory_save_file (saved, first, NULL, NULL, NULL, &error));
      test_assert_file (target, bytes);
      test_ok (cumem_memory_load_file (memory, first, 0, NULL, NULL, NULL, &error));
      test_assert_contents (memory, bytes);
    }

  test_fails_in (cumem_memory_save_file (memory, loop, NULL, NULL, NULL, &error), G_IO_ERROR, G_IO_ERROR_TOO_MANY_LINKS,
                 "*loop*");
  g_assert_true (g_file_test (g_file_peek_path (first), G_FILE_TEST_IS_SYMLINK));
  g_assert_true (g_file_test (g_file_peek_path (second), G_FILE_TEST_IS_SYMLINK));
  g_assert_cmpuint (test_folder_count (here), ==, 3);
  g_assert_cmpuint (test_folder_count (there), ==, 1);
}

static mode_t
save_and_get_mode (GFile *file)
{
  g_autoptr (CumemMemory) memory = test_memory_new_filled (CUMEM_MEMORY_KIND_HOST, 10, 1);
  struct stat status = { 0 };

  test_ok (cumem_memory_save_file (memory, file, NULL, NULL, NULL, &error));
  g_assert_no_errno (stat (g_file_peek_path (file), &status));
  return status.st_mode & ALLPERMS;
}

static void
test_permissions (void)
{
  g_autoptr (TestFolder) folder = test_folder_new (NULL);
  g_autoptr (GFile) file = test_folder_file (folder, "file", NULL);
  mode_t mask = umask (027);

  g_assert_cmphex (save_and_get_mode (file), ==, 0640);
  g_assert_no_errno (g_chmod (g_file_peek_path (file), 0600));
  g_assert_cmphex (save_and_get_mode (file), ==, 0600);
  g_assert_no_errno (g_chmod (g_file_peek_path (file), 0775));
  g_assert_cmphex (save_and_get_mode (file), ==, 0775);
  umask (mask);
}

static void
test_async (CumemMemoryKind kind)
{
  g_autoptr (TestFolder) folder = test_folder_new (NULL);
  g_autoptr (GBytes) bytes = test_random_bytes (LARGE);
  g_autoptr (GFile) in = test_folder_file (folder, "in", bytes);
  g_autoptr (GFile) out = test_folder_file (folder, "out", NULL);
  g_autoptr (CumemMemory) memory = test_memory_new (kind, LARGE);
  g_autoptr (CumemStream) stream = test_stream_new ();
  g_autoptr (GMainContext) context = g_main_context_new ();
  g_autoptr (GAsyncResult) loaded = NULL;
  g_autoptr (GAsyncResult) saved = NULL;
  TestProgress loading = TEST_PROGRESS (LARGE);
  TestProgress saving = TEST_PROGRESS (LARGE);

  /* Call order: a fill, the load, the save, and a fill that does not reach the file. */
  g_main_context_push_thread_default (context);
  test_stall (stream, 20);
  test_ok (cumem_memory_set_uint8 (memory, 1, stream, &error));
  cumem_memory_load_file_async (memory, in, 0, NULL, test_progress_note, &loading, test_progress_destroy,
                                test_store_result, &loaded);
  cumem_memory_save_file_async (memory, out, NULL, test_progress_note, &saving, test_progress_destroy,
                                test_store_result, &saved);
  test_ok (cumem_memory_set_uint8 (memory, 2, NULL, &error));
  g_assert_cmpuint (loading.calls + saving.calls, ==, 0);

  test_ok (cumem_memory_load_file_finish (memory, test_await (&loaded), &error));
  g_assert_true (loading.destroyed);
  test_ok (cumem_memory_save_file_finish (memory, test_await (&saved), &error));
  g_assert_true (saving.destroyed);
  test_run_loop (5);
  g_main_context_pop_thread_default (context);

  /* The loop did not run meanwhile, so it sees only the last progress value. */
  g_assert_cmpuint (loading.calls, ==, 1);
  g_assert_cmpint (loading.done, ==, LARGE);
  g_assert_cmpint (saving.done, ==, LARGE);
  test_assert_file (out, bytes);
  test_assert_filled (memory, 2);
}

/* The load blocks on an empty pipe, while the main loop goes on, shows progress and cancels it. */
static void
test_async_cancel (void)
{
  g_autoptr (TestFolder) folder = test_folder_new (NULL);
  g_autoptr (GFile) fifo = test_folder_file (folder, "fifo", NULL);
  g_autoptr (CumemMemory) memory = test_memory_new (CUMEM_MEMORY_KIND_DEVICE, 100);
  g_autoptr (GCancellable) cancellable = g_cancellable_new ();
  g_autoptr (GAsyncResult) result = NULL;
  TestProgress progress = TEST_PROGRESS (100);
  int fd;

  g_assert_no_errno (mkfifo (g_file_peek_path (fifo), 0600));
  g_assert_no_errno (fd = open (g_file_peek_path (fifo), O_RDWR | O_CLOEXEC));
  g_assert_cmpint (write (fd, "some", 4), ==, 4);

  cumem_memory_load_file_async (memory, fifo, 0, cancellable, test_progress_note, &progress, test_progress_destroy,
                                test_store_result, &result);
  while (progress.calls == 0)
    g_main_context_iteration (NULL, TRUE);
  test_run_loop (20);
  g_assert_null (result);

  g_cancellable_cancel (cancellable);
  test_fails_in (cumem_memory_load_file_finish (memory, test_await (&result), &error), G_IO_ERROR, G_IO_ERROR_CANCELLED,
                 "*");
  g_assert_true (progress.destroyed);
  close (fd);
}

static void
test_async_late_cancel (void)
{
  g_autoptr (TestFolder) folder = test_folder_new (NULL);
  g_autoptr (GBytes) bytes = test_random_bytes (100);
  g_autoptr (GFile) file = test_folder_file (folder, "file", NULL);
  g_autoptr (CumemMemory) memory = test_memory_new_with (CUMEM_MEMORY_KIND_DEVICE, bytes);
  g_autoptr (GCancellable) cancellable = g_cancellable_new ();
  g_autoptr (GAsyncResult) result = NULL;

  cumem_memory_save_file_async (memory, file, cancellable, NULL, NULL, NULL, test_store_result, &result);
  cumem_memory_close (memory);
  test_eventually (g_file_query_exists (file, NULL));
  g_cancellable_cancel (cancellable);

  test_ok (cumem_memory_save_file_finish (memory, test_await (&result), &error));
  test_assert_file (file, bytes);
}

/* Once borrowed memory is closed, its bytes are the caller's again. */
static void
test_async_borrowed (void)
{
  g_autoptr (TestFolder) folder = test_folder_new (NULL);
  g_autoptr (GBytes) bytes = test_random_bytes (100);
  g_autoptr (GFile) file = test_folder_file (folder, "file", bytes);
  g_autoptr (CumemStream) stream = test_stream_new ();
  g_autofree guint8 *data = g_malloc0 (100);
  g_autoptr (CumemRegisteredMemory) registered =
      cumem_registered_memory_new (test_context (), data, 100, CUMEM_ACCESS_READ_WRITE, NULL, NULL, NULL);
  CumemMemory *memory = CUMEM_MEMORY (registered);
  g_autoptr (CumemMemory) device = test_memory_new (CUMEM_MEMORY_KIND_DEVICE, 100);
  g_autoptr (GAsyncResult) result = NULL;

  test_stall (stream, 30);
  test_ok (cumem_memory_copy_from (device, memory, stream, &error));
  cumem_memory_load_file_async (memory, file, 0, NULL, NULL, NULL, NULL, test_store_result, &result);
  cumem_memory_close (memory);
  test_assert_same (data, g_bytes_get_data (bytes, NULL), 100);
  test_ok (cumem_memory_load_file_finish (memory, test_await (&result), &error));
}

static void
test_async_refusal (void)
{
  g_autoptr (TestFolder) folder = test_folder_new (NULL);
  g_autoptr (GFile) missing = test_folder_file (folder, "missing", NULL);
  g_autoptr (CumemMemory) memory = test_memory_new (CUMEM_MEMORY_KIND_DEVICE, 100);
  g_autoptr (GAsyncResult) first = NULL;
  g_autoptr (GAsyncResult) second = NULL;
  TestProgress progress = TEST_PROGRESS (100);

  cumem_memory_load_file_async (memory, missing, 0, NULL, NULL, NULL, NULL, test_store_result, &first);
  cumem_memory_load_file_async (memory, missing, -1, NULL, test_progress_note, &progress, test_progress_destroy,
                                test_store_result, &second);
  g_assert_null (second);

  test_fails_in (cumem_memory_load_file_finish (memory, test_await (&first), &error), G_IO_ERROR, G_IO_ERROR_NOT_FOUND,
                 "*missing*");
  test_fails (cumem_memory_load_file_finish (memory, test_await (&second), &error), CUMEM_ERROR_INVALID_ARGUMENT);
  g_assert_cmpuint (progress.calls, ==, 0);
  g_assert_true (progress.destroyed);
}

static GFile *
make_link (const TestFolder *folder, const char *name, const char *target)
{
  GFile *link = test_folder_file (folder, name, NULL);

  test_ok (g_file_make_symbolic_link (link, target, NULL, &error));
  return link;
}

/* A file with a name, one that has lost it, and one that never had any. */
static void
test_descriptors (void)
{
  g_autoptr (TestFolder) folder = test_folder_new (NULL);
  g_autoptr (GBytes) old = test_random_bytes (10);
  g_autoptr (GFile) named = test_folder_file (folder, "named", old);
  g_autoptr (GFile) unlinked = test_folder_file (folder, "unlinked", old);
  g_autoptr (CumemMemory) memory = test_memory_new_filled (CUMEM_MEMORY_KIND_DEVICE, 10, 7);
  int fds[] = { open (g_file_peek_path (named), O_RDWR), open (g_file_peek_path (unlinked), O_RDWR),
                memfd_create ("test", 0) };

  test_ok (g_file_delete (unlinked, NULL, &error));
  g_assert_cmpint (write (fds[2], g_bytes_get_data (old, NULL), 10), ==, 10);

  for (gsize i = 0; i < G_N_ELEMENTS (fds); i++)
    {
      g_autofree char *path = g_strdup_printf ("/proc/self/fd/%d", fds[i]);
      g_autoptr (GFile) file = g_file_new_for_path (path);
      g_autoptr (GFile) link = make_link (folder, "link", path);
      g_autoptr (CumemDeviceMemory) loaded = NULL;

      test_fails_in (cumem_memory_save_file (memory, file, NULL, NULL, NULL, &error), G_IO_ERROR,
                     G_IO_ERROR_NOT_REGULAR_FILE, "*open descriptor*");
      test_fails_in (cumem_memory_save_file (memory, link, NULL, NULL, NULL, &error), G_IO_ERROR,
                     G_IO_ERROR_NOT_REGULAR_FILE, "*open descriptor*");
      test_ok (loaded = cumem_device_memory_new_from_file (test_context (), link, NULL, &error));
      test_assert_contents (loaded, old);

      test_ok (g_file_delete (link, NULL, &error));
      g_assert_cmpuint (test_folder_count (folder), ==, 1);
      close (fds[i]);
    }
}

static void
test_links_and_parents (void)
{
  g_autoptr (TestFolder) folder = test_folder_new (NULL);
  g_autoptr (GBytes) bytes = test_random_bytes (10);
  g_autoptr (CumemMemory) memory = test_memory_new_with (CUMEM_MEMORY_KIND_DEVICE, bytes);
  g_autoptr (GFile) run = test_folder_file (folder, "store/run", NULL);
  g_autoptr (GFile) target = test_folder_file (folder, "store/w", NULL);
  G_GNUC_UNUSED g_autoptr (GFile) latest = make_link (folder, "latest", "store/run");
  g_autoptr (GFile) link = make_link (folder, "link", "latest/../w");
  g_autoptr (GFile) slash = make_link (folder, "slash", "new/");

  test_ok (g_file_make_directory_with_parents (run, NULL, &error));
  test_ok (cumem_memory_save_file (memory, link, NULL, NULL, NULL, &error));
  test_assert_file (target, bytes);
  test_fails_in (cumem_memory_save_file (memory, slash, NULL, NULL, NULL, &error), G_IO_ERROR, G_IO_ERROR_IS_DIRECTORY,
                 "*slash*");
  g_assert_cmpuint (test_folder_count (folder), ==, 4);
}

/* A file of /sys claims to fill a page. */
static void
test_misstated_size (void)
{
  g_autoptr (GFile) file = g_file_new_for_path ("/sys/devices/system/cpu/possible");
  g_autoptr (GBytes) bytes = g_file_load_bytes (file, NULL, NULL, NULL);
  g_autoptr (CumemMemory) memory = NULL;

  if (bytes == NULL)
    {
      g_test_skip ("There is no /sys");
      return;
    }

  test_fails_in (cumem_device_memory_new_from_file (test_context (), file, NULL, &error), G_IO_ERROR,
                 G_IO_ERROR_NOT_REGULAR_FILE, "*unknown size*");
  memory = test_memory_new (CUMEM_MEMORY_KIND_DEVICE, g_bytes_get_size (bytes));
  test_ok (cumem_memory_load_file (memory, file, 0, NULL, NULL, NULL, &error));
  test_assert_contents (memory, bytes);
}

int
main (int argc, char **argv)
{
  test_init (&argc, &argv);

  test_add_for_kinds ("/files/round-trip", test_round_trip);
  test_add_for_kinds ("/files/offset", test_offset);
  test_add_for_kinds ("/files/remote", test_remote);
  test_add_for_kinds ("/files/async", test_async);
  g_test_add_func ("/files/offset-past-4-gib", test_offset_past_4_gib);
  g_test_add_func ("/files/new-from-file", test_new_from_file);
  g_test_add_func ("/files/names", test_names);
  g_test_add_func ("/files/links", test_links);
  g_test_add_func ("/files/descriptors", test_descriptors);
  g_test_add_func ("/files/links-and-parents", test_links_and_parents);
  g_test_add_func ("/files/misstated-size", test_misstated_size);
  g_test_add_func ("/files/permissions", test_permissions);
  g_test_add_func ("/files/async-cancel", test_async_cancel);
  g_test_add_func ("/files/async-late-cancel", test_async_late_cancel);
  g_test_add_func ("/files/async-borrowed", test_async_borrowed);
  g_test_add_func ("/files/async-refusal", test_async_refusal);

  return g_test_run ();
}
