#include "config.h"

#include <fcntl.h>
#include <glib/gi18n-lib.h>
#include <inttypes.h>

#include "cumem/transfer/file/cumem-file-transfer.h"

/* What a pipe holds by default. */
#define SKIP_SIZE ((gsize) 64 << 10)

typedef struct
{
  CumemFileReader *source;
  goffset start;
  gsize size;
  GCancellable *cancellable;
} Load;

static gboolean
fail_short (const Load *load, goffset end, GError **error)
{
  const char *name = load->source->name;

  if (load->source->size < 0)
    g_set_error (error, G_IO_ERROR, G_IO_ERROR_PARTIAL_INPUT,
                 _ ("Cannot load %zu bytes from offset %" PRId64 " of “%s”: this pipe or stream ended after %" PRId64
                    " bytes, or has no writer"),
                 load->size, load->start, name, end);
  else
    g_set_error (error, G_IO_ERROR, G_IO_ERROR_PARTIAL_INPUT,
                 _ ("Cannot load %zu bytes from offset %" PRId64 " of “%s”: the file had %" PRId64
                    " bytes, but shrank while it was read"),
                 load->size, load->start, name, load->source->size);
  return FALSE;
}

static gboolean
read_exactly (const Load *load, guint8 *data, gsize size, goffset offset, GError **error)
{
  for (gsize done = 0; done < size;)
    {
      goffset position = offset + (goffset) done;
      gssize count =
          cumem_file_reader_read (load->source, data + done, size - done, position, load->cancellable, error);

      if (count < 0)
        return FALSE;
      if (count == 0)
        return fail_short (load, position, error);
      done += (gsize) count;
    }

  return TRUE;
}

static gboolean
read_chunk (gpointer data, guint8 *chunk, gsize offset, gsize size, GError **error)
{
  const Load *load = data;

  return read_exactly (load, chunk, size, load->start + (goffset) offset, error);
}

static gboolean
check_length (const Load *load, GError **error)
{
  goffset length = load->source->size >= 0 ? load->source->size : G_MAXINT64;

  if (load->start <= length && load->size <= (guint64) (length - load->start))
    return TRUE;

  g_set_error (error, G_IO_ERROR, G_IO_ERROR_PARTIAL_INPUT,
               _ ("Cannot load %zu bytes from offset %" PRId64 " of “%s”: the file has only %" PRId64
                  " bytes; load a part of the memory through a view"),
               load->size, load->start, load->source->name, length);
  return FALSE;
}

static gboolean
skip_to_start (const Load *load, GError **error)
{
  GInputStream *stream = load->source->stream;
  g_autofree guint8 *skipped = NULL;

  if (load->start == 0)
    return TRUE;
  if (G_IS_SEEKABLE (stream) && g_seekable_can_seek (G_SEEKABLE (stream)))
    return g_seekable_seek (G_SEEKABLE (stream), load->start, G_SEEK_SET, load->cancellable, error);

  skipped = g_malloc (SKIP_SIZE);
  for (guint64 done = 0; done < (guint64) load->start; done += SKIP_SIZE)
    if (!read_exactly (load, skipped, MIN (SKIP_SIZE, (guint64) load->start - done), (goffset) done, error))
      return FALSE;

  return TRUE;
}

gboolean
cumem_file_load (CumemOperation *op, const CumemSpan *destination, CumemFileReader *source, goffset offset,
                 const CumemFileObserver *observer, GError **error)
{
  Load load = { source, offset, destination->size, observer->cancellable };
  gboolean in_order = cumem_file_reader_is_sequential (source);

  if (!check_length (&load, error) || (in_order && !skip_to_start (&load, error)))
    return FALSE;

  /* Widens the read-ahead for a file that is not cached, and costs nothing for one that is. */
  if (!in_order)
    posix_fadvise (source->fd, offset, (off_t) load.size, POSIX_FADV_SEQUENTIAL);

  return cumem_operation_use_host (op, error) &&
         cumem_file_transfer (destination, CUMEM_ACCESS_WRITE, read_chunk, &load, in_order ? 1 : 0, observer, error);
}
