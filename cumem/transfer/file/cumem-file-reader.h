/* Reads a native file at any offset, or any other file in order. */
#pragma once

#include <gio/gio.h>

/* A file that is open for reading. */
typedef struct
{
  char *name;           /* for messages */
  goffset size;         /* -1 for a file of unknown size, such as a pipe */
  int fd;               /* -1 unless the file is native */
  GInputStream *stream; /* NULL unless it must be read in order */
} CumemFileReader;

CumemFileReader *cumem_file_reader_open (GFile *file, GCancellable *cancellable, GError **error);
/* Like pread(), and as safe on several threads; but a reader with a stream ignores the offset and reads
 * sequentially. */
gssize cumem_file_reader_read (CumemFileReader *self, guint8 *data, gsize size, goffset offset,
                               GCancellable *cancellable, GError **error);
void cumem_file_reader_free (CumemFileReader *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (CumemFileReader, cumem_file_reader_free)

/* NULL for a file that only GIO can reach. */
static inline const char *
cumem_file_get_native_path (GFile *file)
{
  return g_file_is_native (file) ? g_file_peek_path (file) : NULL;
}
