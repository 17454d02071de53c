/* Writes a native file at any offset, in place or anew; or any other file anew and in order. */
#pragma once

#include "cumem/transfer/file/cumem-file-replace.h"
#include "cumem/transfer/file/cumem-file-transfer.h"

typedef struct
{
  gboolean direct, replace;
} CumemFileOptions;

typedef struct _CumemFileWriter CumemFileWriter;

/* Opens the file for its sorted extents, and reserves their space. The cancellable must outlive the writer. */
CumemFileWriter *cumem_file_writer_open (GFile *file, const CumemExtent *first, const CumemExtent *end,
                                         const CumemFileOptions *options, GCancellable *cancellable, GError **error);

/* How many threads can usefully write at once, or 0 for any number. With 1 the offsets must rise. */
guint cumem_file_writer_get_max_threads (const CumemFileWriter *self);

gboolean cumem_file_writer_write (CumemFileWriter *self, const guint8 *bytes, gsize size, goffset offset,
                                  GError **error);

/* Ends the writing, before the commit. That commits a file that is not native. */
gboolean cumem_file_writer_close (CumemFileWriter *self, GError **error);
/* The same, and keeps no descriptor. */
gboolean cumem_file_writer_set_aside (CumemFileWriter *self, GError **error);
/* Closes the file if it is open, and lets a new one replace the old. */
gboolean cumem_file_writer_commit (CumemFileWriter *self, GError **error);
/* Deletes a new file that was not committed. */
void cumem_file_writer_free (CumemFileWriter *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (CumemFileWriter, cumem_file_writer_free)
