#include "config.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/resource.h>
#include <unistd.h>

#include "cumem/transfer/file/cumem-file-error.h"
#include "cumem/transfer/file/cumem-file-replace.h"
#include "cumem/transfer/file/cumem-file-transfer.h"

/* Local file systems let one thread at a time write to a file; a few keep that lock, or a network, busy. On ext4,
 * 64 MiB takes 54 to 56 ms with 1, 2, 4 or 8. */
#define MAX_WRITERS 4

typedef struct
{
  GOutputStream *stream;
  GCancellable *cancellable;
} StreamSink;

static gboolean
write_to_file (gpointer data, guint8 *chunk, gsize offset, gsize size, GError **error)
{
  const CumemFileReplacement *file = data;

  for (gsize done = 0; done < size;)
    {
      gssize count = TEMP_FAILURE_RETRY (pwrite (file->fd, chunk + done, size - done, (off_t) (offset + done)));

      if (count <= 0)
        return cumem_file_fail_to_write (file->name, count < 0 ? errno : ENOSPC, error);
      done += (gsize) count;
    }

  /* The commit waits for the disk, so let the disk start now. */
  if (file->replaces)
    sync_file_range (file->fd, (off_t) offset, (off_t) size, SYNC_FILE_RANGE_WRITE);

  return TRUE;
}

/* Finds a full disk before any byte moves, and spares the writers from allocating blocks. */
static gboolean
preallocate (const CumemFileReplacement *file, gsize size, GError **error)
{
  struct rlimit limit;

  /* Running into this limit would raise SIGXFSZ, which kills. */
  if (getrlimit (RLIMIT_FSIZE, &limit) == 0 && size > limit.rlim_cur)
    return cumem_file_fail_to_write (file->name, EFBIG, error);

  if (size > 0 && fallocate (file->fd, 0, 0, (off_t) size) != 0 &&
      (errno == ENOSPC || errno == EDQUOT || errno == EFBIG))
    return cumem_file_fail_to_write (file->name, errno, error);

  return TRUE;
}

static gboolean
save_native (const CumemSpan *source, const char *path, const CumemFileObserver *observer, GError **error)
{
  g_autoptr (CumemFileReplacement) file = cumem_file_replacement_new (path, error);

  return file != NULL && preallocate (file, source->size, error) &&
         cumem_file_transfer (source, CUMEM_ACCESS_READ, write_to_file, file, MAX_WRITERS, observer, error) &&
         cumem_file_replacement_commit (file, error);
}

static gboolean
write_to_stream (gpointer data, guint8 *chunk, gsize offset, gsize size, GError **error)
{
  const StreamSink *sink = data;

  return g_output_stream_write_all (sink->stream, chunk, size, NULL, sink->cancellable, error);
}

/* GIO keeps the old file when the close is cancelled. */
static void
abandon (GOutputStream *stream)
{
  g_autoptr (GCancellable) cancelled = g_cancellable_new ();

  g_cancellable_cancel (cancelled);
  g_output_stream_close (stream, cancelled, NULL);
}

static gboolean
is_missing (GFile *file, GCancellable *cancellable)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (GFileInfo) info = g_file_query_info (file, G_FILE_ATTRIBUTE_STANDARD_TYPE,
                                                  G_FILE_QUERY_INFO_NOFOLLOW_SYMLINKS, cancellable, &error);

  return info == NULL && g_error_matches (error, G_IO_ERROR, G_IO_ERROR_NOT_FOUND);
}

static gboolean
save_through_gio (const CumemSpan *source, GFile *file, const CumemFileObserver *observer, GError **error)
{
  gboolean was_missing = is_missing (file, observer->cancellable);
  g_autoptr (GFileOutputStream) stream =
      g_file_replace (file, NULL, FALSE, G_FILE_CREATE_NONE, observer->cancellable, error);
  StreamSink sink = { G_OUTPUT_STREAM (stream), observer->cancellable };

  if (stream == NULL)
    return FALSE;
  if (cumem_file_transfer (source, CUMEM_ACCESS_READ, write_to_stream, &sink, 1, observer, error) &&
      g_output_stream_close (sink.stream, NULL, error))
    return TRUE;

  /* GIO writes a new file in place. */
  abandon (sink.stream);
  if (was_missing)
    g_file_delete (file, NULL, NULL);
  return FALSE;
}

gboolean
cumem_file_save (CumemOperation *op, const CumemSpan *source, GFile *file, const CumemFileObserver *observer,
                 GError **error)
{
  const char *path = cumem_file_get_native_path (file);

  if (g_cancellable_set_error_if_cancelled (observer->cancellable, error) || !cumem_operation_use_host (op, error))
    return FALSE;

  return path != NULL ? save_native (source, path, observer, error) : save_through_gio (source, file, observer, error);
}
