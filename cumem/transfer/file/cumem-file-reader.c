#include "config.h"

#include <errno.h>
#include <fcntl.h>
#include <gio/gunixinputstream.h>
#include <glib/gi18n-lib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cumem/transfer/file/cumem-file-error.h"
#include "cumem/transfer/file/cumem-file-reader.h"

/* A pipe's writer is often started at the same time as its reader, and may not have opened its end yet. */
#define WRITER_TIMEOUT_MS 1000

/* Waits up to the timeout. After it, a pipe that has no writer reads as ended, and reads from one that has a writer
 * block. */
static gboolean
await_writer (CumemFileReader *self, GCancellable *cancellable, GError **error)
{
  GPollFD fds[2] = { { .fd = self->fd, .events = G_IO_IN } };
  gboolean can_cancel = g_cancellable_make_pollfd (cancellable, &fds[1]);
  gint64 deadline = g_get_monotonic_time () / 1000 + WRITER_TIMEOUT_MS;
  int ready;

  do
    ready = g_poll (fds, can_cancel ? 2 : 1, (int) MAX (deadline - g_get_monotonic_time () / 1000, 0));
  while (ready < 0 && errno == EINTR);

  if (can_cancel)
    g_cancellable_release_fd (cancellable);

  return !g_cancellable_set_error_if_cancelled (cancellable, error);
}

static goffset
get_native_size (int fd, const struct stat *status)
{
  char byte;

  if (S_ISBLK (status->st_mode))
    return lseek (fd, 0, SEEK_END);
  if (!S_ISREG (status->st_mode))
    return -1;

  /* The files of /proc claim to be empty. */
  if (status->st_size == 0 && pread (fd, &byte, 1, 0) == 1)
    return -1;

  return status->st_size;
}

static gboolean
open_native (CumemFileReader *self, const char *path, GCancellable *cancellable, GError **error)
{
  struct stat status;

  /* Without O_NONBLOCK, opening a pipe waits for a writer and cannot be cancelled. */
  self->fd = (int) TEMP_FAILURE_RETRY (open (path, O_RDONLY | O_CLOEXEC | O_NOCTTY | O_NONBLOCK));
  if (self->fd < 0 || fstat (self->fd, &status) != 0)
    return cumem_file_fail_to_read (self->name, errno, error);
  if (S_ISDIR (status.st_mode))
    return cumem_file_fail_to_read (self->name, EISDIR, error);
  if (S_ISFIFO (status.st_mode) && !await_writer (self, cancellable, error))
    return FALSE;

  self->size = get_native_size (self->fd, &status);
  if (self->size < 0)
    self->stream = g_unix_input_stream_new (self->fd, FALSE);
  else if (fcntl (self->fd, F_SETFL, 0) != 0)
    return cumem_file_fail_to_read (self->name, errno, error);

  return TRUE;
}

static gboolean
open_stream (CumemFileReader *self, GFile *file, GCancellable *cancellable, GError **error)
{
  GFileInputStream *stream = g_file_read (file, cancellable, error);
  g_autoptr (GFileInfo) info = NULL;

  if (stream == NULL)
    return FALSE;
  self->stream = G_INPUT_STREAM (stream);

  /* Some back ends answer for the open file, some for the name, and some not at all. */
  info = g_file_input_stream_query_info (stream, G_FILE_ATTRIBUTE_STANDARD_SIZE, cancellable, NULL);
  if (info == NULL)
    info = g_file_query_info (file, G_FILE_ATTRIBUTE_STANDARD_SIZE, G_FILE_QUERY_INFO_NONE, cancellable, NULL);
  if (info != NULL && g_file_info_has_attribute (info, G_FILE_ATTRIBUTE_STANDARD_SIZE))
    self->size = MAX (g_file_info_get_size (info), -1);

  return !g_cancellable_set_error_if_cancelled (cancellable, error);
}

CumemFileReader *
cumem_file_reader_open (GFile *file, GCancellable *cancellable, GError **error)
{
  g_autoptr (CumemFileReader) self = g_new (CumemFileReader, 1);
  const char *path = cumem_file_get_native_path (file);

  *self = (CumemFileReader){ .name = g_file_get_parse_name (file), .size = -1, .fd = -1 };

  if (g_cancellable_set_error_if_cancelled (cancellable, error))
    return NULL;
  if (path != NULL ? !open_native (self, path, cancellable, error) : !open_stream (self, file, cancellable, error))
    return NULL;

  return g_steal_pointer (&self);
}

/* A stream over a pipe polls before it reads, and so would wait for ever for a writer that never comes. */
static gssize
read_some (CumemFileReader *self, guint8 *data, gsize size, GCancellable *cancellable, GError **error)
{
  gssize count = self->fd >= 0 ? read (self->fd, data, size) : -1;

  return count >= 0 ? count : g_input_stream_read (self->stream, data, size, cancellable, error);
}

gssize
cumem_file_reader_read (CumemFileReader *self, guint8 *data, gsize size, goffset offset, GCancellable *cancellable,
                        GError **error)
{
  gssize count;

  if (self->stream != NULL)
    {
      count = read_some (self, data, size, cancellable, error);
      if (count < 0)
        g_prefix_error (error, _ ("Cannot read “%s”: "), self->name);
      return count;
    }

  count = TEMP_FAILURE_RETRY (pread (self->fd, data, size, offset));
  if (count < 0)
    cumem_file_fail_to_read (self->name, errno, error);
  return count;
}

void
cumem_file_reader_free (CumemFileReader *self)
{
  g_clear_object (&self->stream);
  if (self->fd >= 0)
    close (self->fd);
  g_free (self->name);
  g_free (self);
}
