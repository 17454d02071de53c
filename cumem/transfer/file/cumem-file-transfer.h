/* Moves bytes between a span and a file. */
#pragma once

#include <gio/gio.h>

#include "cumem/core/order/cumem-operation.h"
#include "cumem/transfer/file/cumem-file-reader.h"
#include "cumem/transfer/staging/cumem-staging.h"

/* How the caller cancels a transfer and follows its progress. The callback runs on the thread that does the
 * transfer. */
typedef struct
{
  GCancellable *cancellable;      /* nullable */
  GFileProgressCallback progress; /* nullable */
  gpointer progress_data;
} CumemFileObserver;

/* Fills the span from a source that has not been read yet. The offset is not negative. */
gboolean cumem_file_load (CumemOperation *op, const CumemSpan *destination, CumemFileReader *source, goffset offset,
                          const CumemFileObserver *observer, GError **error);

/* Replaces the file whole, or leaves it as it was. */
gboolean cumem_file_save (CumemOperation *op, const CumemSpan *source, GFile *file, const CumemFileObserver *observer,
                          GError **error);

/* What loading and saving share: in a host step, calls the function for each chunk of the span, which it writes or
 * reads as `access` says, and reports progress to the observer. For max_threads, see CumemStage. */
gboolean cumem_file_transfer (const CumemSpan *span, CumemAccess access, CumemChunkFunc chunk, gpointer data,
                              guint max_threads, const CumemFileObserver *observer, GError **error);
