#include "config.h"

#include "cumem/tool/bench/temp-file.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <unistd.h>

/* Read by the signal handler, on any thread, so it is never freed. */
static char doomed_path[PATH_MAX];

static void
remove_and_die (int number)
{
  unlink (doomed_path);
  (void) signal (number, SIG_DFL);
  (void) raise (number);
}

static void
remove_on_signal (const char *path)
{
  static const int numbers[] = { SIGHUP, SIGINT, SIGPIPE, SIGTERM };

  g_strlcpy (doomed_path, path, sizeof doomed_path);
  for (gsize i = 0; i < G_N_ELEMENTS (numbers); i++)
    if (signal (numbers[i], remove_and_die) == SIG_IGN)
      (void) signal (numbers[i], SIG_IGN);
}

static gboolean
fail (const char *path, int number, GError **error)
{
  g_autofree char *name = g_filename_display_name (path);

  g_set_error (error, G_IO_ERROR, g_io_error_from_errno (number),
               "Cannot use the temporary file “%s”: %s. Choose another folder with --directory", name,
               g_strerror (number));
  return FALSE;
}

static gboolean
append (const BenchScratch *scratch, GOutputStream *stream, const Bench *bench, guint n_copies, GError **error)
{
  for (guint i = 0; i < n_copies; i++)
    if (!g_output_stream_write_all (stream, bench->random, bench->size, NULL, NULL, error))
      {
        g_autofree char *name = g_filename_display_name (scratch->path);

        g_prefix_error (error, "%s: ", name);
        return FALSE;
      }
  return g_output_stream_close (stream, NULL, error);
}

gboolean
bench_scratch_init (BenchScratch *scratch, const Bench *bench, guint n_copies, GError **error)
{
  g_autofree char *path = g_build_filename (bench->directory, "cumem-bench-XXXXXX", NULL);
  g_autoptr (GFileOutputStream) stream = NULL;
  int fd = g_mkstemp (path);

  if (fd < 0)
    return fail (path, errno, error);

  close (fd);
  remove_on_signal (path);
  scratch->file = g_file_new_for_path (path);
  scratch->path = g_steal_pointer (&path);
  stream = g_file_append_to (scratch->file, G_FILE_CREATE_NONE, NULL, error);
  return stream != NULL && append (scratch, G_OUTPUT_STREAM (stream), bench, n_copies, error);
}

void
bench_scratch_clear (BenchScratch *scratch)
{
  if (scratch->path != NULL)
    unlink (scratch->path);
  doomed_path[0] = '\0';
  g_clear_pointer (&scratch->path, g_free);
  g_clear_object (&scratch->file);
}

gboolean
bench_scratch_read (const BenchScratch *scratch, gpointer data, gsize size, GError **error)
{
  g_autoptr (GFileInputStream) stream = g_file_read (scratch->file, NULL, error);
  gsize n_read;

  return stream != NULL && g_input_stream_read_all (G_INPUT_STREAM (stream), data, size, &n_read, NULL, error) &&
         (n_read == size || tool_fail_mismatch (error));
}

gboolean
bench_scratch_replace (const BenchScratch *scratch, gconstpointer data, gsize size, GError **error)
{
  return g_file_set_contents (scratch->path, data, (gssize) size, error);
}

gboolean
bench_scratch_evict (const BenchScratch *scratch, GError **error)
{
  int fd = open (scratch->path, O_RDONLY | O_CLOEXEC);
  int number;

  if (fd < 0)
    return fail (scratch->path, errno, error);

  /* Pages that are not yet written stay in the cache. */
  number = fdatasync (fd) != 0 ? errno : posix_fadvise (fd, 0, 0, POSIX_FADV_DONTNEED);
  close (fd);
  return number == 0 || fail (scratch->path, number, error);
}
