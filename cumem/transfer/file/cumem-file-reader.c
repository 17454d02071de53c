#include "config.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gi18n-lib.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cumem/base/cumem-interrupt-private.h"
#include "cumem/transfer/file/cumem-file-error.h"
#include "cumem/transfer/file/cumem-file-reader.h"

/* A pipe's writer is often started at the same time as its reader, and may not have opened its end yet. */
#define WRITER_TIMEOUT G_TIME_SPAN_SECOND

static gboolean
check_stopped (CumemFileReader *self, GCancellable *cancellable, GError **error)
{
  return !g_cancellable_set_error_if_cancelled (cancellable, error) &&
         cumem_interrupt_check (&self->interrupt_due, error);
}

/* Waits for one interval at most. To poll the cancellable too would take a descriptor, and GLib aborts without one. */
static gboolean
is_readable_soon (const CumemFileReader *self)
{
  struct pollfd polled = { .fd = self->fd, .events = POLLIN };

  return poll (&polled, 1, CUMEM_INTERRUPT_INTERVAL / G_TIME_SPAN_MILLISECOND) > 0;
}

/* Waits up to the timeout. After it, a pipe that has no writer reads as ended, and reads from one that has a writer
 * block. */
static gboolean
await_writer (CumemFileReader *self, GCancellable *cancellable, GError **error)
{
  gint64 deadline = g_get_monotonic_time () + WRITER_TIMEOUT;

  while (check_stopped (self, cancellable, error))
    if (is_readable_soon (self) || g_get_monotonic_time () > deadline)
      return TRUE;
  return FALSE;
}

/* The files of /proc claim to be empty, and those of /sys to fill a page. Neither has blocks on a disk. */
static gboolean
misstates_size (int fd, const struct stat *status)
{
  char bytes[2];

  if (status->st_blocks > 0)
    return FALSE;
  return TEMP_FAILURE_RETRY (pread (fd, bytes, sizeof bytes, MAX (status->st_size - 1, 0))) != MIN (status->st_size, 1);
}

static goffset
get_native_size (int fd, const struct stat *status)
{
  if (S_ISBLK (status->st_mode))
    return lseek (fd, 0, SEEK_END);
  return S_ISREG (status->st_mode) && !misstates_size (fd, status) ? status->st_size : -1;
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
  if (self->size >= 0 && fcntl (self->fd, F_SETFL, 0) != 0)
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

void
cumem_file_reader_try_direct (CumemFileReader *self)
{
  self->tries_direct = fcntl (self->fd, F_SETFL, O_DIRECT) == 0;
}

/* A file system may want another alignment, and a driver's pinned memory may not be fit for a disk. */
static gssize
read_at (const CumemFileReader *self, guint8 *data, gsize size, goffset offset)
{
  gssize count = TEMP_FAILURE_RETRY (pread (self->fd, data, size, offset));

  if (count < 0 && self->tries_direct && (errno == EINVAL || errno == EFAULT) && fcntl (self->fd, F_SETFL, 0) == 0)
    count = TEMP_FAILURE_RETRY (pread (self->fd, data, size, offset));
  return count;
}

gssize
cumem_file_reader_read (CumemFileReader *self, guint8 *data, gsize size, goffset offset, GCancellable *cancellable,
                        GError **error)
{
  gssize count;

  if (cumem_file_reader_is_sequential (self) && !check_stopped (self, cancellable, error))
    return -1;

  if (self->stream != NULL)
    {
      count = g_input_stream_read (self->stream, data, size, cancellable, error);
      if (count < 0)
        g_prefix_error (error, _ ("Cannot read “%s”: "), self->name);
      return count;
    }

  if (self->size >= 0)
    count = read_at (self, data, size, offset);
  else
    while ((count = TEMP_FAILURE_RETRY (read (self->fd, data, size))) < 0 && errno == EAGAIN)
      if (!is_readable_soon (self) && !check_stopped (self, cancellable, error))
        return -1;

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
