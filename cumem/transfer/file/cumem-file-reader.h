/* Reads a native file at any offset, or any other file in order. */
#pragma once

#include <gio/gio.h>

/* A file that is open for reading. */
typedef struct
{
  char *name;           /* for messages */
  goffset size;         /* -1 for a file of unknown size, such as a pipe */
  int fd;               /* -1 unless the file is native */
  GInputStream *stream; /* NULL if it is */
  gboolean tries_direct;
  gint64 interrupt_due;
} CumemFileReader;

CumemFileReader *cumem_file_reader_open (GFile *file, GCancellable *cancellable, GError **error);
/* Like pread(), and as safe on several threads; but a sequential reader ignores the offset, and is for the thread
 * that opened it. */
gssize cumem_file_reader_read (CumemFileReader *self, guint8 *data, gsize size, goffset offset,
                               GCancellable *cancellable, GError **error);
/* Bypasses the page cache, for a reader that is not sequential, until the file system refuses a read. */
void cumem_file_reader_try_direct (CumemFileReader *self);
void cumem_file_reader_free (CumemFileReader *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (CumemFileReader, cumem_file_reader_free)

static inline gboolean
cumem_file_reader_is_sequential (const CumemFileReader *self)
{
  return self->stream != NULL || self->size < 0;
}

/* NULL for a file that only GIO can reach. */
static inline const char *
cumem_file_get_native_path (GFile *file)
{
  return g_file_is_native (file) ? g_file_peek_path (file) : NULL;
}
