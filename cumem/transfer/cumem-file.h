/* Moves bytes between a span and a file. */
#pragma once

#include <gio/gio.h>

#include "cumem/core/cumem-operation.h"
#include "cumem/transfer/cumem-staging.h"

/* The caller's view of one transfer. The callback runs on the thread that does the transfer. */
typedef struct
{
  GCancellable *cancellable;      /* nullable */
  GFileProgressCallback progress; /* nullable */
  gpointer progress_data;
} CumemFileWatch;

/* A file that is open for reading. */
typedef struct
{
  char *name;           /* for messages */
  goffset size;         /* -1 for a file that does not tell, such as a pipe */
  int fd;               /* -1 unless the file is native */
  GInputStream *stream; /* NULL unless it must be read in order */
} CumemFileSource;

CumemFileSource *cumem_file_source_open (GFile *file, GCancellable *cancellable, GError **error);
/* Like pread(), and as safe on several threads; but a source with a stream reads on from where it is. */
gssize cumem_file_source_read (CumemFileSource *self, guint8 *data, gsize size, goffset offset,
                               GCancellable *cancellable, GError **error);
void cumem_file_source_free (CumemFileSource *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (CumemFileSource, cumem_file_source_free)

/* Fills the span from a source that has not been read yet. The offset is not negative. */
gboolean cumem_file_load (CumemOperation *op, const CumemSpan *destination, CumemFileSource *source, goffset offset,
                          const CumemFileWatch *watch, GError **error);

/* Replaces the file whole, or leaves it as it was. */
gboolean cumem_file_save (CumemOperation *op, const CumemSpan *source, GFile *file, const CumemFileWatch *watch,
                          GError **error);

/* What loading and saving share: in a host step, calls the function for each chunk of the span, which it writes or
 * reads as `access` says, and keeps the watch informed. For max_threads, see CumemStage. */
gboolean cumem_file_pump (const CumemSpan *span, CumemAccess access, CumemChunkFunc chunk, gpointer data,
                          guint max_threads, const CumemFileWatch *watch, GError **error);

/* NULL for a file that only GIO can reach. */
static inline const char *
cumem_file_get_native_path (GFile *file)
{
  return g_file_is_native (file) ? g_file_peek_path (file) : NULL;
}

/* Each sets a G_IO_ERROR for that errno, and returns FALSE. */
gboolean cumem_file_fail_to_read (const char *name, int code, GError **error);
gboolean cumem_file_fail_to_write (const char *name, int code, GError **error);
