#include "config.h"

#include "cumem/transfer/file/cumem-file-load.h"

#include <fcntl.h>
#include <glib/gi18n-lib.h>
#include <inttypes.h>

#include "cumem/transfer/file/cumem-file-reader.h"

/* What a pipe holds by default. */
#define SKIP_SIZE ((gsize) 64 << 10)

typedef struct
{
  CumemFileReader *reader; /* NULL while the file is closed */
  goffset start, end;      /* of all its extents */
  goffset position;        /* of a sequential reader */
} Source;

struct _CumemLoader
{
  GPtrArray *files;
  gboolean direct;
  GCancellable *cancellable;
  guint max_open;
  Source sources[]; /* one for each file */
};

static gboolean
fail_short (const Source *source, goffset end, GError **error)
{
  const CumemFileReader *reader = source->reader;
  gsize size = (gsize) (source->end - source->start);

  if (reader->size < 0)
    g_set_error (error, G_IO_ERROR, G_IO_ERROR_PARTIAL_INPUT,
                 _ ("Cannot load %zu bytes from offset %" PRId64 " of “%s”: this pipe or stream ended after %" PRId64
                    " bytes, or has no writer"),
                 size, source->start, reader->name, end);
  else
    g_set_error (error, G_IO_ERROR, G_IO_ERROR_PARTIAL_INPUT,
                 _ ("Cannot load %zu bytes from offset %" PRId64 " of “%s”: the file had %" PRId64
                    " bytes, but shrank while it was read"),
                 size, source->start, reader->name, reader->size);
  return FALSE;
}

/* The file may end anywhere after the last extent. */
static gboolean
read_fully (const CumemLoader *self, const Source *source, guint8 *data, gsize size, goffset offset, GError **error)
{
  for (gsize done = 0; done < size && offset + (goffset) done < source->end;)
    {
      goffset position = offset + (goffset) done;
      gssize count =
          cumem_file_reader_read (source->reader, data + done, size - done, position, self->cancellable, error);

      if (count < 0)
        return FALSE;
      if (count == 0)
        return fail_short (source, position, error);
      done += (gsize) count;
    }

  return TRUE;
}

static gboolean
can_seek (const CumemFileReader *reader)
{
  return G_IS_SEEKABLE (reader->stream) && g_seekable_can_seek (G_SEEKABLE (reader->stream));
}

static gboolean
move_to (const CumemLoader *self, const Source *source, goffset offset, GError **error)
{
  g_autofree guint8 *skipped = NULL;

  if (offset == source->position)
    return TRUE;
  if (can_seek (source->reader))
    return g_seekable_seek (G_SEEKABLE (source->reader->stream), offset, G_SEEK_SET, self->cancellable, error);

  skipped = g_malloc (SKIP_SIZE);
  for (guint64 done = (guint64) source->position; done < (guint64) offset; done += SKIP_SIZE)
    if (!read_fully (self, source, skipped, MIN (SKIP_SIZE, (guint64) offset - done), (goffset) done, error))
      return FALSE;

  return TRUE;
}

static gboolean
read_bytes (gpointer data, guint file, guint8 *bytes, gsize size, goffset offset, GError **error)
{
  CumemLoader *self = data;
  Source *source = &self->sources[file];

  if (cumem_file_reader_is_sequential (source->reader))
    {
      if (!move_to (self, source, offset, error))
        return FALSE;
      source->position = offset + (goffset) size;
    }
  return read_fully (self, source, bytes, size, offset, error);
}

static gboolean
check_extent (const Source *source, const CumemExtent *extent, GError **error)
{
  const CumemFileReader *reader = source->reader;
  goffset length = reader->size >= 0 ? reader->size : G_MAXINT64;

  if (extent->offset > length || extent->span.size > (guint64) (length - extent->offset))
    g_set_error (error, G_IO_ERROR, G_IO_ERROR_PARTIAL_INPUT,
                 _ ("Cannot load %zu bytes from offset %" PRId64 " of “%s”: the file has only %" PRId64
                    " bytes; load a part of the memory through a view"),
                 extent->span.size, extent->offset, reader->name, length);
  else if (extent->span.size > 0 && extent->offset < source->end && cumem_file_reader_is_sequential (reader) &&
           !can_seek (reader))
    g_set_error (
        error, G_IO_ERROR, G_IO_ERROR_NOT_SUPPORTED,
        _ ("Cannot load the byte at offset %" PRId64 " of “%s” twice: it is a pipe or stream that cannot seek"),
        extent->offset, reader->name);
  else
    return TRUE;
  return FALSE;
}

/* For the extents of one file. */
static gboolean
open_source (CumemLoader *self, const CumemExtent *first, const CumemExtent *end, GError **error)
{
  Source *source = &self->sources[first->file];

  source->reader = cumem_file_reader_open (self->files->pdata[first->file], self->cancellable, error);
  source->start = first->offset;
  source->end = source->position = 0;
  if (source->reader == NULL)
    return FALSE;

  for (const CumemExtent *extent = first; extent < end; extent++)
    {
      if (!check_extent (source, extent, error))
        return FALSE;
      if (extent->span.size > 0)
        source->end = MAX (source->end, extent->offset + (goffset) extent->span.size);
    }

  if (cumem_file_reader_is_sequential (source->reader))
    return TRUE;
  if (self->direct)
    cumem_file_reader_try_direct (source->reader);

  /* Widens the read-ahead for a file that is not cached, and costs nothing for one that is. */
  posix_fadvise (source->reader->fd, 0, 0, POSIX_FADV_SEQUENTIAL);
  return TRUE;
}

static void
close_source (CumemLoader *self, guint file)
{
  g_clear_pointer (&self->sources[file].reader, cumem_file_reader_free);
}

CumemLoader *
cumem_loader_new (GPtrArray *files, GArray *extents, gboolean direct, GCancellable *cancellable, GError **error)
{
  g_autoptr (CumemLoader) self = g_malloc0 (sizeof *self + files->len * sizeof (Source));
  const CumemExtent *first = &g_array_index (extents, CumemExtent, 0), *end = first + extents->len, *next;

  *self = (CumemLoader){ files, direct, cancellable, cumem_file_get_max_open () };
  for (guint n_open = 0; first < end; first = next)
    {
      next = cumem_extents_skip_files (first, end, 1);
      if (!open_source (self, first, next, error))
        return NULL;

      /* A pipe would lose its bytes. */
      if (n_open++ >= self->max_open && self->sources[first->file].reader->size >= 0)
        close_source (self, first->file);
    }
  return g_steal_pointer (&self);
}

void
cumem_loader_free (CumemLoader *self)
{
  for (guint i = 0; i < self->files->len; i++)
    close_source (self, i);
  g_free (self);
}

/* Opens the files of the next transfer: one that is read in order, or several others. Returns the end of their
 * extents, or NULL on failure. */
static const CumemExtent *
open_group (CumemLoader *self, const CumemExtent *first, const CumemExtent *end, GError **error)
{
  const CumemExtent *extent = first;

  for (guint n_open = 0; extent < end && n_open < self->max_open; n_open++)
    {
      const CumemExtent *next = cumem_extents_skip_files (extent, end, 1);
      const Source *source = &self->sources[extent->file];

      if (source->reader == NULL && !open_source (self, extent, next, error))
        return NULL;
      if (cumem_file_reader_is_sequential (source->reader))
        return extent == first ? next : extent;
      extent = next;
    }
  return extent;
}

gboolean
cumem_loader_run (CumemLoader *self, GArray *extents, CumemMeter *meter, GError **error)
{
  const CumemExtent *first = &g_array_index (extents, CumemExtent, 0), *end = first + extents->len;

  while (first < end)
    {
      const CumemExtent *next = open_group (self, first, end, error);
      gboolean in_order = next != NULL && cumem_file_reader_is_sequential (self->sources[first->file].reader);
      CumemFileIo io = { CUMEM_ACCESS_WRITE, read_bytes, self, self->direct && !in_order, in_order ? 1 : 0 };

      if (next == NULL || !cumem_file_transfer (first, next, &io, meter, error))
        return FALSE;
      for (; first < next; first++)
        close_source (self, first->file);
    }
  return TRUE;
}
