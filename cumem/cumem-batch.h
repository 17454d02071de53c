#pragma once

#if !defined(CUMEM_INSIDE) && !defined(CUMEM_COMPILATION)
#error "Only <cumem/cumem.h> can be included directly."
#endif

#include <cumem/cumem-memory.h>
#include <cumem/cumem-range.h>
#include <cumem/cumem-stream.h>

G_BEGIN_DECLS

/**
 * CumemBatch:
 *
 * A list of copies, loads and stores that run as one operation.
 *
 * Since: 0.2
 */

/**
 * CUMEM_TYPE_BATCH:
 *
 * The #GType of #CumemBatch.
 *
 * Since: 0.2
 */
#define CUMEM_TYPE_BATCH (cumem_batch_get_type ())
CUMEM_AVAILABLE_IN_0_2
G_DECLARE_FINAL_TYPE (CumemBatch, cumem_batch, CUMEM, BATCH, GObject)

/**
 * CUMEM_BATCH_MAX_ENTRIES:
 *
 * The most entries in one batch. Each range counts as one.
 *
 * Since: 0.2
 */
#define CUMEM_BATCH_MAX_ENTRIES 16777216

CUMEM_AVAILABLE_IN_0_2
CumemBatch *cumem_batch_new (void);

CUMEM_AVAILABLE_IN_0_2
gboolean cumem_batch_get_direct (CumemBatch *self);
CUMEM_AVAILABLE_IN_0_2
void cumem_batch_set_direct (CumemBatch *self, gboolean direct);
CUMEM_AVAILABLE_IN_0_2
gboolean cumem_batch_get_replace (CumemBatch *self);
CUMEM_AVAILABLE_IN_0_2
void cumem_batch_set_replace (CumemBatch *self, gboolean replace);
CUMEM_AVAILABLE_IN_0_2
gsize cumem_batch_get_size (CumemBatch *self);

CUMEM_AVAILABLE_IN_0_2
gboolean cumem_batch_add_copy (CumemBatch *self, CumemMemory *destination, CumemMemory *source, GError **error);
CUMEM_AVAILABLE_IN_0_2
gboolean cumem_batch_add_ranges (CumemBatch *self, CumemMemory *destination, CumemMemory *source,
                                 const CumemRange *ranges, gsize n_ranges, GError **error);
CUMEM_AVAILABLE_IN_0_2
gboolean cumem_batch_add_ranges_bytes (CumemBatch *self, CumemMemory *destination, CumemMemory *source, GBytes *ranges,
                                       GError **error);
CUMEM_AVAILABLE_IN_0_2
gboolean cumem_batch_add_load (CumemBatch *self, CumemMemory *destination, GFile *file, goffset file_offset,
                               GError **error);
CUMEM_AVAILABLE_IN_0_2
gboolean cumem_batch_add_load_ranges (CumemBatch *self, CumemMemory *destination, GFile *file, const CumemRange *ranges,
                                      gsize n_ranges, GError **error);
CUMEM_AVAILABLE_IN_0_2
gboolean cumem_batch_add_load_ranges_bytes (CumemBatch *self, CumemMemory *destination, GFile *file, GBytes *ranges,
                                            GError **error);
CUMEM_AVAILABLE_IN_0_2
gboolean cumem_batch_add_store (CumemBatch *self, GFile *file, goffset file_offset, CumemMemory *source,
                                GError **error);

CUMEM_AVAILABLE_IN_0_2
gboolean cumem_batch_run (CumemBatch *self, CumemStream *stream, GCancellable *cancellable,
                          GFileProgressCallback progress, gpointer progress_data, GError **error);
CUMEM_AVAILABLE_IN_0_2
void cumem_batch_run_async (CumemBatch *self, GCancellable *cancellable, GFileProgressCallback progress,
                            gpointer progress_data, GDestroyNotify progress_destroy, GAsyncReadyCallback callback,
                            gpointer user_data);
CUMEM_AVAILABLE_IN_0_2
gboolean cumem_batch_run_finish (CumemBatch *self, GAsyncResult *result, GError **error);

G_END_DECLS
