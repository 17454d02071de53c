/* Loading and saving files that fail, in every way that a file can. */

#include "config.h"

/* This program overrides some functions of the C library, which fortified headers would define. */
#undef _FORTIFY_SOURCE

#include <errno.h>
#include <fcntl.h>
#include <glib/gstdio.h>
#include <linux/capability.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

#include "tests/support/files.h"

#define LARGE (9 * MIB + 123)

/* What goes wrong. Changed only while no transfer runs. */
typedef struct
{
  gboolean stutters;    /* every other call is interrupted, and the rest move only a part */
  gboolean no_tmpfile;  /* as on a file system that has no unnamed files */
  int code;             /* for calls past the first 4 MiB, or 0 */
  void (*act) (void);   /* likewise, or NULL */
  gboolean only_cached; /* direct reads and writes are refused, and so are pages for a mapping */
} Fault;

static Fault fault;
static guint n_calls;
static GCancellable *cancellable;
static const char *victim;

static gssize
move (long call, int fd, gpointer data, gsize size, off_t offset)
{
  gboolean late = (gsize) offset + size > 4 * MIB;
  guint serial = g_atomic_int_add (&n_calls, 1);

  if (fault.only_cached && (fcntl (fd, F_GETFL) & O_DIRECT) != 0)
    {
      errno = EINVAL;
      return -1;
    }
  if (late && fault.act != NULL)
    fault.act ();

  if ((late && fault.code != 0) || (fault.stutters && serial % 2 == 0))
    {
      errno = fault.stutters ? EINTR : fault.code;
      return -1;
    }

  return syscall (call, fd, data, fault.stutters ? MIN (size, 100003) : size, offset);
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): the library's names are reserved ones. */
ssize_t
pread (int fd, void *data, size_t size, off_t offset)
{
  return move (SYS_pread64, fd, data, size, offset);
}

ssize_t
pwrite (int fd, const void *data, size_t size, off_t offset)
{
  return move (SYS_pwrite64, fd, (gpointer) data, size, offset);
}

ssize_t
process_vm_writev (pid_t pid, const struct iovec *from, unsigned long n_from, const struct iovec *to,
                   unsigned long n_to, unsigned long flags)
{
  if (!fault.only_cached)
    return syscall (SYS_process_vm_writev, pid, from, n_from, to, n_to, flags);

  errno = EFAULT;
  return -1;
}

int
openat (int directory, const char *path, int flags, ...)
{
  gboolean unnamed = (flags & O_TMPFILE) == O_TMPFILE;
  va_list arguments;
  mode_t mode;

  va_start (arguments, flags);
  mode = unnamed || (flags & O_CREAT) != 0 ? va_arg (arguments, mode_t) : 0;
  va_end (arguments);

  if (!unnamed || !fault.no_tmpfile)
    return (int) syscall (SYS_openat, directory, path, flags, mode);

  errno = EOPNOTSUPP;
  return -1;
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */

static void
cancel (void)
{
  g_cancellable_cancel (cancellable);
}

static void
shrink (void)
{
  g_assert_no_errno (truncate (victim, 3 * MIB));
}

static void
die (void)
{
  raise (SIGKILL);
}

#define assert_load_fails(memory, file, offset, code, glob)                                                            \
  test_fails_in (cumem_memory_load_file (memory, file, offset, cancellable, NULL, NULL, &error), G_IO_ERROR, code, glob)
#define assert_save_fails(memory, file, code, glob)                                                                    \
  test_fails_in (cumem_memory_save_file (memory, file, cancellable, NULL, NULL, &error), G_IO_ERROR, code, glob)

static void
test_bad_input (CumemMemoryKind kind)
{
  g_autoptr (TestFolder) folder = test_folder_new (NULL);
  g_autoptr (GBytes) bytes = test_random_bytes (999);
  g_autoptr (GFile) file = test_folder_file (folder, "short", bytes);
  g_autoptr (GFile) remote = test_remote_file_new (file);
  g_autoptr (GFile) missing = test_folder_file (folder, "nowhere/missing", NULL);
  g_autoptr (GFile) directory = g_file_new_for_path (folder);
  g_autoptr (CumemMemory) memory = test_memory_new_filled (kind, 1000, 7);
  g_autoptr (CumemMemory) part = test_view (memory, 0, 10);
  g_autoptr (CumemMemory) empty = test_view (memory, 0, 0);

  assert_load_fails (memory, file, 0, G_IO_ERROR_PARTIAL_INPUT, "*1000 bytes*short*999 bytes*");
  assert_load_fails (memory, remote, 0, G_IO_ERROR_PARTIAL_INPUT, "*1000 bytes*short*999 bytes*");
  assert_load_fails (part, file, 990, G_IO_ERROR_PARTIAL_INPUT, "*990*");
  assert_load_fails (part, file, G_MAXINT64, G_IO_ERROR_PARTIAL_INPUT, "*9223372036854775807*");
  assert_load_fails (empty, file, 1000, G_IO_ERROR_PARTIAL_INPUT, "*999 bytes*");
  assert_load_fails (empty, missing, 0, G_IO_ERROR_NOT_FOUND, "*missing*");
  assert_load_fails (memory, directory, 0, G_IO_ERROR_IS_DIRECTORY, "*cumem-test*");
  test_fails_saying (cumem_memory_load_file (part, file, -1, NULL, NULL, NULL, &error), CUMEM_ERROR_INVALID_ARGUMENT,
                     "*-1*");
  test_ok (cumem_memory_load_file (empty, file, 999, NULL, NULL, NULL, &error));

  assert_save_fails (memory, missing, G_IO_ERROR_NOT_FOUND, "*missing*");
  assert_save_fails (memory, directory, G_IO_ERROR_IS_DIRECTORY, "*cumem-test*");
  cumem_memory_close (part);
  test_fails (cumem_memory_load_file (part, file, 0, NULL, NULL, NULL, &error), CUMEM_ERROR_CLOSED);
  test_fails (cumem_memory_save_file (part, file, NULL, NULL, NULL, &error), CUMEM_ERROR_CLOSED);

  test_assert_filled (memory, 7);
  test_assert_file (file, bytes);
  g_assert_cmpuint (test_folder_count (folder), ==, 1);
}

/* Root ignores file permissions, unless its thread drops its capabilities. */
static void
use_capabilities (gboolean use)
{
  struct __user_cap_header_struct header = { _LINUX_CAPABILITY_VERSION_3, 0 };
  struct __user_cap_data_struct sets[_LINUX_CAPABILITY_U32S_3] = { 0 };

  g_assert_no_errno ((int) syscall (SYS_capget, &header, sets));
  for (guint i = 0; i < G_N_ELEMENTS (sets); i++)
    sets[i].effective = use ? sets[i].permitted : 0;
  g_assert_no_errno ((int) syscall (SYS_capset, &header, sets));
}

static void
test_forbidden (void)
{
  g_autoptr (TestFolder) folder = test_folder_new (NULL);
  g_autoptr (GBytes) bytes = test_random_bytes (10);
  g_autoptr (GFile) file = test_folder_file (folder, "file", bytes);
  g_autoptr (CumemMemory) memory = test_memory_new_filled (CUMEM_MEMORY_KIND_DEVICE, 10, 7);

  use_capabilities (FALSE);
  g_assert_no_errno (g_chmod (g_file_peek_path (file), 0));
  assert_load_fails (memory, file, 0, G_IO_ERROR_PERMISSION_DENIED, "*file*");
  g_assert_no_errno (g_chmod (g_file_peek_path (file), 0400));
  assert_save_fails (memory, file, G_IO_ERROR_PERMISSION_DENIED, "*file*");
  use_capabilities (TRUE);

  test_assert_filled (memory, 7);
  test_assert_file (file, bytes);
}

static void
test_lonely_pipe (void)
{
  g_autoptr (TestFolder) folder = test_folder_new (NULL);
  g_autoptr (GFile) fifo = test_folder_file (folder, "fifo", NULL);
  g_autoptr (CumemMemory) memory = test_memory_new_filled (CUMEM_MEMORY_KIND_PINNED, 10, 7);

  g_assert_no_errno (mkfifo (g_file_peek_path (fifo), 0600));
  assert_load_fails (memory, fifo, 0, G_IO_ERROR_PARTIAL_INPUT, "*pipe*no writer*");
  assert_save_fails (memory, fifo, G_IO_ERROR_NOT_REGULAR_FILE, "*pipe*");
  test_assert_filled (memory, 7);
}

/* For when no thread is free: each call is cancelled once before it starts, and once as it waits. */
static void
cancel_waiting_calls (const TestFolder *folder)
{
  g_autoptr (GBytes) bytes = test_random_bytes (10);
  g_autoptr (GFile) file = test_folder_file (folder, "file", bytes);
  g_autoptr (CumemMemory) memory = test_memory_new_filled (CUMEM_MEMORY_KIND_DEVICE, 10, 7);

  for (guint i = 0; i < 4; i++)
    {
      g_autoptr (GCancellable) cancel = g_cancellable_new ();
      g_autoptr (GAsyncResult) result = NULL;
      gboolean saves = i % 2;

      if (i < 2)
        g_cancellable_cancel (cancel);
      if (saves)
        cumem_memory_save_file_async (memory, file, cancel, NULL, NULL, NULL, test_store_result, &result);
      else
        cumem_memory_load_file_async (memory, file, 0, cancel, NULL, NULL, NULL, test_store_result, &result);
      g_cancellable_cancel (cancel);

      test_fails_in ((saves ? cumem_memory_save_file_finish
                            : cumem_memory_load_file_finish) (memory, test_await (&result), &error),
                     G_IO_ERROR, G_IO_ERROR_CANCELLED, "?*");
    }
  test_assert_filled (memory, 7);
  test_assert_file (file, bytes);
}

static void
test_silent_pipes (void)
{
  g_autoptr (TestFolder) folder = test_folder_new (NULL);
  g_autoptr (GFile) fifo = test_folder_file (folder, "fifo", NULL);
  g_autoptr (GCancellable) stop = g_cancellable_new ();
  g_autoptr (GBytes) bytes = test_random_bytes (10);
  g_autoptr (CumemMemory) memory = test_memory_new (CUMEM_MEMORY_KIND_DEVICE, 10);
  g_autoptr (GAsyncResult) written = NULL;
  CumemMemory *targets[8];
  GAsyncResult *loads[G_N_ELEMENTS (targets)] = { NULL };
  int writer;

  g_assert_no_errno (mkfifo (g_file_peek_path (fifo), 0600));
  g_assert_no_errno (writer = open (g_file_peek_path (fifo), O_RDWR));
  for (gsize i = 0; i < G_N_ELEMENTS (targets); i++)
    {
      targets[i] = test_memory_new (CUMEM_MEMORY_KIND_DEVICE, 10);
      cumem_memory_load_file_async (targets[i], fifo, 0, stop, NULL, NULL, NULL, test_store_result, &loads[i]);
    }

  cumem_memory_write_bytes_async (memory, 0, bytes, NULL, test_store_result, &written);
  test_ok (cumem_memory_write_bytes_finish (memory, test_await (&written), &error));
  test_assert_contents (memory, bytes);
  cancel_waiting_calls (folder);

  g_cancellable_cancel (stop);
  for (gsize i = 0; i < G_N_ELEMENTS (targets); i++)
    {
      test_fails_in (cumem_memory_load_file_finish (targets[i], test_await (&loads[i]), &error), G_IO_ERROR,
                     G_IO_ERROR_CANCELLED, "?*");
      g_object_unref (loads[i]);
      g_object_unref (targets[i]);
    }
  close (writer);
}

static void
test_stutter (CumemMemoryKind kind)
{
  g_autoptr (TestFolder) folder = test_folder_new (NULL);
  g_autoptr (GBytes) bytes = test_random_bytes (LARGE);
  g_autoptr (GFile) in = test_folder_file (folder, "in", bytes);
  g_autoptr (GFile) out = test_folder_file (folder, "out", NULL);
  g_autoptr (CumemMemory) memory = test_memory_new (kind, LARGE);

  n_calls = 0;
  fault = (Fault){ .stutters = TRUE, .no_tmpfile = TRUE };
  test_ok (cumem_memory_load_file (memory, in, 0, NULL, NULL, NULL, &error));
  test_ok (cumem_memory_save_file (memory, out, NULL, NULL, NULL, &error));
  fault = (Fault){ 0 };

  g_assert_cmpuint (n_calls, >, 4 * LARGE / 100003);
  test_assert_contents (memory, bytes);
  test_assert_file (out, bytes);
  g_assert_cmpuint (test_folder_count (folder), ==, 2);
}

static void
test_load_breaks (CumemMemoryKind kind)
{
  g_autoptr (TestFolder) folder = test_folder_new (NULL);
  g_autoptr (GBytes) bytes = test_random_bytes (LARGE);
  g_autoptr (GFile) file = test_folder_file (folder, "file", bytes);
  g_autoptr (CumemMemory) memory = test_memory_new (kind, LARGE);

  fault = (Fault){ .code = EIO };
  assert_load_fails (memory, file, 0, G_IO_ERROR_FAILED, "*file*");

  fault = (Fault){ .act = cancel };
  assert_load_fails (memory, file, 0, G_IO_ERROR_CANCELLED, "*");
  g_cancellable_reset (cancellable);

  victim = g_file_peek_path (file);
  fault = (Fault){ .act = shrink };
  assert_load_fails (memory, file, 0, G_IO_ERROR_PARTIAL_INPUT, "*shrank*");
  fault = (Fault){ 0 };

  /* No late chunk overwrites what is written next. */
  test_ok (cumem_memory_set_uint8 (memory, 3, NULL, &error));
  test_assert_filled (memory, 3);
}

static void
cancel_midway (goffset done, goffset total, gpointer data)
{
  if (done > 0)
    cancel ();
}

static void
test_save_breaks (CumemMemoryKind kind)
{
  g_autoptr (TestFolder) folder = test_folder_new (NULL);
  g_autoptr (GBytes) bytes = test_random_bytes (1000);
  g_autoptr (GFile) old = test_folder_file (folder, "old", bytes);
  g_autoptr (GFile) fresh = test_folder_file (folder, "fresh", NULL);
  g_autoptr (CumemMemory) memory = test_memory_new_filled (kind, LARGE, 7);

  for (guint i = 0; i < 4; i++)
    {
      GFile *file = i % 2 == 0 ? old : fresh;
      g_autoptr (GFile) remote = test_remote_file_new (file);

      fault = (Fault){ .no_tmpfile = i >= 2, .code = ENOSPC };
      assert_save_fails (memory, file, G_IO_ERROR_NO_SPACE, "*cumem-test*");

      fault = (Fault){ .no_tmpfile = i >= 2, .act = cancel };
      assert_save_fails (memory, file, G_IO_ERROR_CANCELLED, "*");
      g_cancellable_reset (cancellable);
      fault = (Fault){ 0 };

      test_fails_in (cumem_memory_save_file (memory, i < 2 ? file : remote, cancellable, cancel_midway, NULL, &error),
                     G_IO_ERROR, G_IO_ERROR_CANCELLED, "*");
      g_cancellable_reset (cancellable);

      test_assert_file (old, bytes);
      g_assert_cmpuint (test_folder_count (folder), ==, 1);
    }
}

/* Isolated: SIGXFSZ would end the process. */
static void
test_size_limit (void)
{
  g_autoptr (TestFolder) folder = test_folder_new (NULL);
  g_autoptr (GBytes) bytes = test_random_bytes (1000);
  g_autoptr (GFile) file = test_folder_file (folder, "file", bytes);
  g_autoptr (CumemMemory) memory = test_memory_new_filled (CUMEM_MEMORY_KIND_HOST, LARGE, 7);
  struct rlimit limit = { 8 * MIB, 8 * MIB };

  g_assert_no_errno (setrlimit (RLIMIT_FSIZE, &limit));
  assert_save_fails (memory, file, G_IO_ERROR_NO_SPACE, "*file*");
  test_assert_file (file, bytes);
  g_assert_cmpuint (test_folder_count (folder), ==, 1);
}

static gboolean
has_unnamed_files (const char *folder)
{
  int fd = open (folder, O_TMPFILE | O_WRONLY | O_CLOEXEC, 0600);

  return fd >= 0 && close (fd) == 0;
}

static void
save_and_die (const char *path)
{
  g_autoptr (GFile) file = g_file_new_for_path (path);
  g_autoptr (CumemMemory) memory = test_memory_new_filled (CUMEM_MEMORY_KIND_DEVICE, LARGE, 7);

  fault = (Fault){ .act = die };
  g_printerr ("saving\n");
  cumem_memory_save_file (memory, file, NULL, NULL, NULL, NULL);
}

static void
test_kill (void)
{
  g_autoptr (TestFolder) folder = NULL;
  g_autoptr (GBytes) bytes = test_random_bytes (1000);
  g_autoptr (GFile) old = NULL;
  g_autoptr (GFile) fresh = NULL;

  if (g_test_subprocess ())
    {
      save_and_die (g_getenv ("TEST_VICTIM"));
      return;
    }

  folder = test_folder_new (NULL);
  old = test_folder_file (folder, "old", bytes);
  fresh = test_folder_file (folder, "fresh", NULL);
  for (guint i = 0; i < 2; i++)
    {
      g_setenv ("TEST_VICTIM", g_file_peek_path (i == 0 ? old : fresh), TRUE);
      g_test_trap_subprocess (NULL, 0, 0);
      g_test_trap_assert_failed ();
      g_test_trap_assert_stderr ("*saving\n");
    }

  test_assert_file (old, bytes);
  g_assert_false (g_file_query_exists (fresh, NULL));
  g_assert_cmpuint (test_folder_count (folder), ==, has_unnamed_files (folder) ? 1 : 3);
}

/* The second file fails when the first is whole. Then the same batch succeeds, with nothing but pwrite() to help it. */
static void
test_batch (gconstpointer direct)
{
  const gsize size = 17 * MIB + 1;
  g_autoptr (TestFolder) folder = test_folder_new (NULL);
  g_autoptr (GBytes) old = test_random_bytes (10), bytes = test_random_bytes (size),
                     start = g_bytes_new_from_bytes (bytes, 0, MIB);
  g_autoptr (GFile) first = test_folder_file (folder, "first", old), second = test_folder_file (folder, "second", NULL);
  g_autoptr (CumemMemory) memory = test_memory_new_with (CUMEM_MEMORY_KIND_DEVICE, bytes),
                          part = test_view (memory, 0, MIB);
  g_autoptr (CumemBatch) store = g_object_new (CUMEM_TYPE_BATCH, "direct", direct != NULL, "replace", TRUE, NULL);
  g_autoptr (CumemBatch) load = g_object_new (CUMEM_TYPE_BATCH, "direct", direct != NULL, NULL);

  test_ok (cumem_batch_add_store (store, first, 0, part, &error));
  test_ok (cumem_batch_add_store (store, second, 0, memory, &error));
  test_ok (cumem_batch_add_load (load, memory, second, 0, &error));

  fault = (Fault){ .only_cached = TRUE, .code = ENOSPC };
  test_fails_in (cumem_batch_run (store, NULL, NULL, NULL, NULL, &error), G_IO_ERROR, G_IO_ERROR_NO_SPACE, "*second*");
  test_assert_file (first, old);
  g_assert_cmpuint (test_folder_count (folder), ==, 1);

  fault = (Fault){ .only_cached = TRUE, .stutters = TRUE };
  test_ok (cumem_batch_run (store, NULL, NULL, NULL, NULL, &error));
  test_assert_file (first, start);
  test_assert_file (second, bytes);

  fault = (Fault){ .only_cached = TRUE, .code = EIO };
  test_fails_in (cumem_batch_run (load, NULL, NULL, NULL, NULL, &error), G_IO_ERROR, g_io_error_from_errno (EIO),
                 "*second*");
  test_ok (cumem_memory_set_uint8 (memory, 0, NULL, &error));

  fault = (Fault){ .only_cached = TRUE, .stutters = TRUE };
  test_ok (cumem_batch_run (load, NULL, NULL, NULL, NULL, &error));
  test_assert_contents (memory, bytes);
  fault = (Fault){ 0 };
}

int
main (int argc, char **argv)
{
  g_autoptr (GCancellable) shared = NULL;

  test_init (&argc, &argv);
  /* Enough to write through a mapping. */
  g_setenv ("CUMEM_THREADS", "6", FALSE);
  cancellable = shared = g_cancellable_new ();

  /* First, for it sets the environment, which no other thread may be reading. */
  g_test_add_func ("/file-faults/kill", test_kill);
  test_add_isolated ("/file-faults/size-limit", test_size_limit);
  g_test_add_func ("/file-faults/forbidden", test_forbidden);
  g_test_add_func ("/file-faults/lonely-pipe", test_lonely_pipe);
  g_test_add_func ("/file-faults/silent-pipes", test_silent_pipes);
  test_add_for_kinds ("/file-faults/bad-input", test_bad_input);
  test_add_for_kinds ("/file-faults/stutter", test_stutter);
  test_add_for_kinds ("/file-faults/load-breaks", test_load_breaks);
  test_add_for_kinds ("/file-faults/save-breaks", test_save_breaks);

  g_test_add_data_func ("/file-faults/batch/cached", NULL, test_batch);
  g_test_add_data_func ("/file-faults/batch/direct", "", test_batch);
  return g_test_run ();
}
