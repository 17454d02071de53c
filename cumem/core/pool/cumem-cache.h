/* Allocates blocks of one kind, counts them and keeps the dropped ones for reuse: the implementation of CumemPool. */
#pragma once

#include "cumem/base/cumem-figures.h"
#include "cumem/core/order/cumem-block.h"

typedef struct _CumemCache CumemCache;

typedef struct
{
  guint64 limit, max_cached, used, cached, peak;
} CumemCacheStats;

/* Not for REGISTERED. Makes no driver call. */
CumemCache *cumem_cache_new (CumemGpu *gpu, CumemMemoryKind kind);
/* Called by the cache's owner when it no longer needs it. Nothing is cached from now on, and the cache is freed with
 * its last block. */
void cumem_cache_close (CumemCache *self);

/* A block of at least that size, ready for use on the queue, or on any stream if the queue is NULL. ZEROED is left to
 * the caller. */
CumemBlock *cumem_cache_alloc (CumemCache *self, gsize size, CumemAllocFlags flags, CumemQueue *queue, GError **error);

/* For a published, owned block that was made elsewhere: counts `size` more bytes of it as used, until it is gone.
 * Fails at the limit. A negative size takes a charge back. */
gboolean cumem_cache_charge (CumemCache *self, CumemBlock *block, gssize size, GError **error);

/* For a held block that has taken on state which its next user would not expect: it is freed rather than reused. */
void cumem_cache_exclude (CumemBlock *block);

gboolean cumem_cache_trim (CumemCache *self, GError **error);
void cumem_cache_get_stats (CumemCache *self, CumemCacheStats *stats);
/* Starts notifying the pool's properties for `used`, `cached` and `peak`, in that order. */
CumemFigures *cumem_cache_start_figures (CumemCache *self, gpointer pool, GParamSpec *const *properties);
void cumem_cache_set_limit (CumemCache *self, guint64 limit);
void cumem_cache_set_max_cached (CumemCache *self, guint64 max_cached);
void cumem_cache_reset_peak (CumemCache *self);
CumemExportScope cumem_cache_get_export_scope (CumemCache *self);
void cumem_cache_set_export_scope (CumemCache *self, CumemExportScope scope);

/* Returns NULL, with an error, on failure. */
typedef gpointer (*CumemAllocFunc) (gpointer data, GError **error);

/* Calls the function. After OUT_OF_MEMORY it empties every cache that competes with that kind of memory on that GPU,
 * waits for the pending frees, and calls it once more. */
gpointer cumem_reclaim_and_retry (CumemGpu *gpu, CumemMemoryKind kind, CumemAllocFunc allocate, gpointer data,
                                  GError **error);
