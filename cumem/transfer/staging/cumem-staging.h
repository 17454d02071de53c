/* Moves bytes between a GPU and anything that the CPU can produce or consume, through pinned chunks. */
#pragma once

#include <gio/gio.h>

#include "cumem/core/order/cumem-block.h"

/* Fills the chunk with, or takes from it, the bytes at that offset of the transfer. Runs on any thread. */
typedef gboolean (*CumemChunkFunc) (gpointer data, guint8 *chunk, gsize offset, gsize size, GError **error);

/* Runs on the calling thread, between chunks; `done` never decreases. FALSE stops the transfer. */
typedef gboolean (*CumemProgressFunc) (gpointer data, gsize done, GError **error);

/* Queues the GPU's copies between pinned memory at `slots` and the bytes at that offset of the transfer. Runs on any
 * thread, but on one at a time. */
typedef gboolean (*CumemQueueFunc) (gpointer data, CUstream stream, guint64 slots, gsize offset, gsize size,
                                    GError **error);

typedef struct
{
  CumemChunkFunc chunk;
  CumemProgressFunc progress; /* NULL for a transfer that waits for nothing but the GPU */
  gpointer data;
  guint max_threads;         /* 0 leaves it to the context; with 1 the chunks come in order, on the calling thread */
  gboolean bypasses_caches;  /* an upload's chunk function writes with streaming stores */
  GCancellable *cancellable; /* nullable; ends the wait for staging memory */
  gboolean only_copies;      /* the chunk function is as fast as memcpy(), so few threads will do */
  CumemQueueFunc queue;      /* nullable; with it the span gives only the GPU and the size */
  gsize max_piece;           /* of an upload, in place of the tuned one: a power of two up to 2 MiB, or 0 */
} CumemStage;

/* For DEVICE or MANAGED spans, in a host step of an operation. All work has ended on return, also on failure. */
gboolean cumem_staging_upload (const CumemSpan *destination, const CumemStage *stage, GError **error);
gboolean cumem_staging_download (const CumemSpan *source, const CumemStage *stage, GError **error);
