/* Makes each system call of each scenario fail, once and for good, on the emulator. The linker sends the calls here,
 * which also works under the sanitizers. Each run has a process of its own, so that its threads start anew. */

#include "config.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/statfs.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cumem/core/order/cumem-block-release.h"
#include "tests/stress/faults/scenarios.h"
#include "tests/support/emulated.h"
#include "tests/support/files.h"

/* A run's exit status if the scenario made fewer calls. */
#define NO_FAULT 77

/* All atomic. */
static int countdown;
static gboolean for_good;
static const char *broken; /* the function that has failed */

static gboolean
fails (const char *name, int code)
{
  if (g_atomic_int_get (&countdown) > 0 && g_atomic_int_dec_and_test (&countdown))
    g_atomic_pointer_set (&broken, name);
  else if (!g_atomic_int_get (&for_good) || g_strcmp0 (g_atomic_pointer_get (&broken), name) != 0)
    return FALSE;

  errno = code;
  return TRUE;
}

/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp,bugprone-macro-parentheses): the linker's names */
#define WRAP(type, name, failure, code, parameters, arguments)                                                         \
  type __real_##name parameters;                                                                                       \
  type __wrap_##name parameters;                                                                                       \
  type __wrap_##name parameters { return fails (#name, code) ? failure : __real_##name arguments; }

/* The list in meson.build is the same. A variadic function gets its longest form, as the ABIs of Linux allow. */
/* clang-format off */
WRAP (int, access, -1, ENOMEM, (const char *path, int mode), (path, mode))
WRAP (int, faccessat, -1, ENOMEM, (int at, const char *path, int mode, int flags), (at, path, mode, flags))
WRAP (int, fallocate64, -1, ENOSPC, (int fd, int mode, off_t offset, off_t size), (fd, mode, offset, size))
WRAP (int, fchmod, -1, EIO, (int fd, mode_t mode), (fd, mode))
WRAP (int, fchown, -1, EIO, (int fd, uid_t user, gid_t group), (fd, user, group))
WRAP (int, fcntl64, -1, EMFILE, (int fd, int command, long argument), (fd, command, argument))
WRAP (int, fdatasync, -1, EIO, (int fd), (fd))
WRAP (int, fstat64, -1, ENOMEM, (int fd, struct stat *status), (fd, status))
WRAP (int, fstatfs64, -1, ENOMEM, (int fd, struct statfs *status), (fd, status))
WRAP (int, ftruncate64, -1, ENOSPC, (int fd, off_t size), (fd, size))
WRAP (int, linkat, -1, ENOSPC, (int at, const char *from, int to_at, const char *to, int flags), (at, from, to_at, to, flags))
WRAP (int, madvise, -1, ENOMEM, (void *pages, size_t size, int advice), (pages, size, advice))
WRAP (int, memfd_create, -1, EMFILE, (const char *name, guint flags), (name, flags))
WRAP (void *, mmap64, MAP_FAILED, ENOMEM, (void *at, size_t size, int access, int flags, int fd, off_t offset), (at, size, access, flags, fd, offset))
WRAP (int, open64, -1, EMFILE, (const char *path, int flags, mode_t mode), (path, flags, mode))
WRAP (int, openat64, -1, EMFILE, (int at, const char *path, int flags, mode_t mode), (at, path, flags, mode))
WRAP (int, poll, -1, ENOMEM, (struct pollfd *fds, nfds_t count, int timeout), (fds, count, timeout))
WRAP (int, posix_memalign, ENOMEM, ENOMEM, (void **data, size_t alignment, size_t size), (data, alignment, size))
WRAP (ssize_t, pread64, -1, EIO, (int fd, void *data, size_t size, off_t offset), (fd, data, size, offset))
WRAP (int, pthread_create, EAGAIN, EAGAIN, (pthread_t *thread, const pthread_attr_t *attributes, GThreadFunc func, void *data), (thread, attributes, func, data))
WRAP (ssize_t, pwrite64, -1, EIO, (int fd, const void *data, size_t size, off_t offset), (fd, data, size, offset))
WRAP (ssize_t, read, -1, EIO, (int fd, void *data, size_t size), (fd, data, size))
WRAP (ssize_t, readlinkat, -1, ENOMEM, (int at, const char *path, char *link, size_t size), (at, path, link, size))
WRAP (int, renameat, -1, EIO, (int at, const char *from, int to_at, const char *to), (at, from, to_at, to))
WRAP (int, stat64, -1, ENOMEM, (const char *path, struct stat *status), (path, status))
WRAP (GThread *, g_thread_try_new, NULL, EAGAIN, (const char *name, GThreadFunc func, void *data, GError **error), (name, func, data, error))
/* clang-format on */
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp,bugprone-macro-parentheses) */

/* Memory on huge pages, which the other scenarios stay below. */
static gboolean
huge_pages (CumemContext *context, CumemStream *stream, GError **error)
{
  static const guint8 value = 7;
  g_autoptr (CumemMemory) pinned = NULL;
  g_autoptr (CumemMemory) host = NULL;
  g_autoptr (GBytes) bytes = NULL;

  TRY (pinned = test_memory_try_new (context, CUMEM_MEMORY_KIND_PINNED, 2 * MIB, error));
  TRY (host = test_memory_try_new (context, CUMEM_MEMORY_KIND_HOST, 2 * MIB, error));
  TRY (cumem_memory_set_uint8 (pinned, value, NULL, error) && cumem_memory_copy_from (host, pinned, NULL, error));
  TRY (bytes = cumem_memory_read_bytes (host, 0, 2 * MIB, error));
  g_assert_cmpuint (((const guint8 *) g_bytes_get_data (bytes, NULL))[2 * MIB - 1], ==, value);
  return TRUE;
}

/* From a pipe, to a link. */
static gboolean
special_files (CumemContext *context, CumemStream *stream, GError **error)
{
  g_autoptr (TestFolder) folder = test_folder_new (NULL);
  g_autoptr (GBytes) bytes = g_bytes_new_static (noise, SMALL);
  g_autoptr (GFile) target = test_folder_file (folder, "target", NULL);
  g_autoptr (GFile) link = test_folder_file (folder, "link", NULL);
  g_autoptr (GFile) fifo = test_folder_file (folder, "pipe", NULL);
  g_autoptr (GCancellable) cancellable = g_cancellable_new ();
  g_autoptr (CumemMemory) memory = test_memory_try_new (context, CUMEM_MEMORY_KIND_HOST, SMALL, error);
  gboolean ok;
  int writer;

  g_assert_no_errno (symlink ("target", g_file_peek_path (link)));
  g_assert_no_errno (mkfifo (g_file_peek_path (fifo), 0600));
  g_assert_no_errno (writer = __real_open64 (g_file_peek_path (fifo), O_RDWR, 0));
  g_assert_cmpint (write (writer, noise, SMALL), ==, SMALL);

  ok = memory != NULL && cumem_memory_load_file (memory, fifo, 0, cancellable, NULL, NULL, error) &&
       cumem_memory_save_file (memory, link, NULL, NULL, NULL, error);
  close (writer);

  g_assert_cmpuint (test_folder_count (folder), ==, ok ? 3 : 2);
  if (ok)
    test_assert_file (target, bytes);
  return ok;
}

/* Only the scenario with no function has its fault while the context is made. */
static gboolean
run_in_new_context (const Scenario *scenario, int call, GError **error)
{
  g_autoptr (CumemContext) context = NULL;
  g_autoptr (CumemStream) stream = NULL;

  g_atomic_int_set (&countdown, scenario->run == NULL ? call : 0);
  TRY (context = cumem_context_new (0, error));
  TRY (stream = cumem_stream_new (context, error));
  if (scenario->run == NULL)
    return TRUE;

  g_atomic_int_set (&countdown, call);
  return scenario->run (context, stream, error);
}

static gboolean
is_all_released (guint descriptors)
{
  g_main_context_iteration (NULL, FALSE);
  cumem_retired_wait (NULL);
  return count_emulated_objects () == 0 && test_count_descriptors () <= descriptors;
}

static int
run_with_fault (const Scenario *scenario, gboolean lasts, int call)
{
  g_autoptr (GError) error = NULL;
  guint descriptors;
  gboolean ok;

  alarm (120);

  /* GLib opens descriptors of its own on first use. */
  test_run_loop (0);
  g_type_ensure (G_TYPE_TASK);
  descriptors = test_count_descriptors ();

  for_good = lasts;
  ok = run_in_new_context (scenario, call, &error);
  g_atomic_int_set (&countdown, 0);
  g_atomic_int_set (&for_good, FALSE);

  if (ok || g_atomic_pointer_get (&broken) == NULL)
    test_assert_ok_at (run_name, "the scenario", ok, error);
  else
    {
      g_assert_true (error->domain == CUMEM_ERROR || error->domain == G_IO_ERROR);
      g_clear_error (&error);
      ok = run_in_new_context (scenario, 0, &error);
      test_assert_ok_at (run_name, "the second run", ok, error);
    }

  test_eventually (is_all_released (descriptors));
  return g_atomic_pointer_get (&broken) != NULL ? EXIT_SUCCESS : NO_FAULT;
}

/* Returns whether the scenario made that many calls. */
static gboolean
run_forked (const Scenario *scenario, gboolean lasts, int call)
{
  pid_t child;
  int status;

  g_snprintf (run_name, sizeof run_name, "%s with call %d failing %s", scenario->name, call,
              lasts ? "for good" : "once");
  g_assert_no_errno (child = fork ());
  if (child == 0)
    _exit (run_with_fault (scenario, lasts, call));

  g_assert_cmpint (waitpid (child, &status, 0), ==, child);
  if (!WIFEXITED (status) || (WEXITSTATUS (status) != EXIT_SUCCESS && WEXITSTATUS (status) != NO_FAULT))
    g_error ("%s: the process ended with the status %#x", run_name, status);
  return WEXITSTATUS (status) == EXIT_SUCCESS;
}

static void
test_sweep (gconstpointer scenario)
{
  guint runs = 0;

  for (gboolean lasts = FALSE; lasts <= TRUE; lasts++)
    for (int call = 1; run_forked (scenario, lasts, call); call++)
      runs++;

  g_assert_cmpuint (runs, >, 0);
  g_test_message ("%u faults", runs);
}

/* GLib aborts if a cancellable cannot have a descriptor, so the pipe gets the last one. */
static void
test_last_descriptor (void)
{
  g_autoptr (CumemMemory) memory = test_memory_new (CUMEM_MEMORY_KIND_HOST, SMALL);
  g_autoptr (GCancellable) cancellable = g_cancellable_new ();
  g_autoptr (GFile) file = NULL;
  g_autofree char *path = NULL;
  struct rlimit limit;
  int ends[2], last;

  g_assert_no_errno (pipe (ends));
  g_assert_cmpint (write (ends[1], noise, SMALL), ==, SMALL);
  path = g_strdup_printf ("/proc/self/fd/%d", ends[0]);
  file = g_file_new_for_path (path);

  g_assert_no_errno (last = dup (ends[0]));
  close (last);
  g_assert_no_errno (getrlimit (RLIMIT_NOFILE, &limit));
  g_assert_no_errno (setrlimit (RLIMIT_NOFILE, &(struct rlimit){ last + 1, limit.rlim_max }));
  test_ok (cumem_memory_load_file (memory, file, 0, cancellable, NULL, NULL, &error));
  g_assert_no_errno (setrlimit (RLIMIT_NOFILE, &limit));
  test_assert_data (memory, noise, SMALL);
}

/* The other scenarios make no system call that these do not. */
static void
add_sweeps (const Scenario *scenarios, const char *const *names)
{
  for (const Scenario *scenario = scenarios; scenario->name != NULL; scenario++)
    {
      g_autofree char *path = g_strconcat ("/system-faults/", scenario->name, NULL);

      if (names == NULL || g_strv_contains (names, scenario->name))
        g_test_add_data_func (path, scenario, test_sweep);
    }
}

int
main (int argc, char **argv)
{
  static const Scenario own_scenarios[] = {
    { "context" }, { "huge-pages", huge_pages }, { "special-files", special_files }, { NULL }
  };

  test_init (&argc, &argv);
  test_use_emulator ("memory=256M");
  g_setenv ("CUMEM_THREADS", "3", TRUE);
  make_noise ();

  /* Once for all runs, and with no thread that a fork would lose. */
  g_setenv ("GIO_USE_VFS", "local", TRUE);
  g_object_unref (g_file_new_for_path ("/"));

  test_add_isolated ("/system-faults/last-descriptor", test_last_descriptor);
  add_sweeps (own_scenarios, NULL);
  add_sweeps (memory_scenarios, (const char *[]){ "waits", "staging", "async-transfers", NULL });
  add_sweeps (data_scenarios, (const char *[]){ "load-file", "save-file", "share-device", "share-pinned", NULL });
  return g_test_run ();
}
