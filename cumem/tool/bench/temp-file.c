#include "config.h"

#include "cumem/tool/bench/temp-file.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <unistd.h>

/* Read by the signal handler, on any thread, so it is never freed. */
static char path_to_remove[PATH_MAX];

static void
remove_and_raise (int number)
{
  unlink (path_to_remove);
  (void) signal (number, SIG_DFL);
  (void) raise (number);
}

static void
remove_on_signal (const char *path)
{
  static const int numbers[] = { SIGHUP, SIGINT, SIGPIPE, SIGTERM };

  g_strlcpy (path_to_remove, path, sizeof path_to_remove);
  for (gsize i = 0; i < G_N_ELEMENTS (numbers); i++)
    if (signal (numbers[i], remove_and_raise) == SIG_IGN)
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
append (const BenchTempFile *temp, GOutputStream *stream, const Bench *bench, guint n_copies, GError **error)
{
  for (guint i = 0; i < n_copies; i++)
    if (!g_output_stream_write_all (stream, bench->random, bench->size, NULL, NULL, error))
      {
        g_autofree char *name = g_filename_display_name (temp->path);

        g_prefix_error (error, "%s: ", name);
        return FALSE;
      }
  return g_output_stream_close (stream, NULL, error);
}

gboolean
bench_temp_file_init (BenchTempFile *temp, const Bench *bench, guint n_copies, GError **error)
{
  g_autofree char *path = g_build_filename (bench->directory, "cumem-bench-XXXXXX", NULL);
  g_autoptr (GFileOutputStream) stream = NULL;
  int fd = g_mkstemp (path);

  if (fd < 0)
    return fail (path, errno, error);

  close (fd);
  remove_on_signal (path);
  temp->file = g_file_new_for_path (path);
  temp->path = g_steal_pointer (&path);
  stream = g_file_append_to (temp->file, G_FILE_CREATE_NONE, NULL, error);
  return stream != NULL && append (temp, G_OUTPUT_STREAM (stream), bench, n_copies, error);
}

void
bench_temp_file_clear (BenchTempFile *temp)
{
  if (temp->path != NULL)
    unlink (temp->path);
  path_to_remove[0] = '\0';
  g_clear_pointer (&temp->path, g_free);
  g_clear_object (&temp->file);
}

gboolean
bench_temp_file_read (const BenchTempFile *temp, gpointer data, gsize size, GError **error)
{
  g_autoptr (GFileInputStream) stream = g_file_read (temp->file, NULL, error);
  gsize n_read;

  return stream != NULL && g_input_stream_read_all (G_INPUT_STREAM (stream), data, size, &n_read, NULL, error) &&
         (n_read == size || tool_fail_mismatch (error));
}

gboolean
bench_temp_file_replace (const BenchTempFile *temp, gconstpointer data, gsize size, GError **error)
{
  return g_file_set_contents (temp->path, data, (gssize) size, error);
}

gboolean
bench_temp_file_evict (const BenchTempFile *temp, GError **error)
{
  int fd = open (temp->path, O_RDONLY | O_CLOEXEC);
  int number;

  if (fd < 0)
    return fail (temp->path, errno, error);

  /* Pages that are not yet written stay in the cache. */
  number = fdatasync (fd) != 0 ? errno : posix_fadvise (fd, 0, 0, POSIX_FADV_DONTNEED);
  close (fd);
  return number == 0 || fail (temp->path, number, error);
}
