#pragma once

#if !defined(CUMEM_INSIDE) && !defined(CUMEM_COMPILATION)
#error "Only <cumem/cumem.h> can be included directly."
#endif

#include <cumem/cumem-memory.h>

G_BEGIN_DECLS

/**
 * CUMEM_TYPE_POOL:
 *
 * The #GType of #CumemPool.
 *
 * Since: 0.1
 */
#define CUMEM_TYPE_POOL (cumem_pool_get_type ())
CUMEM_AVAILABLE_IN_0_1
G_DECLARE_FINAL_TYPE (CumemPool, cumem_pool, CUMEM, POOL, GObject)

CUMEM_AVAILABLE_IN_0_1
CumemPool *cumem_pool_new (CumemContext *context, CumemMemoryKind kind, GError **error);
CUMEM_AVAILABLE_IN_0_1
CumemMemory *cumem_pool_alloc (CumemPool *self, gsize size, CumemAllocFlags flags, CumemStream *stream, GError **error);
CUMEM_AVAILABLE_IN_0_1
gboolean cumem_pool_trim (CumemPool *self, GError **error);
CUMEM_AVAILABLE_IN_0_1
void cumem_pool_reset_peak (CumemPool *self);

CUMEM_AVAILABLE_IN_0_1
CumemContext *cumem_pool_get_context (CumemPool *self);
CUMEM_AVAILABLE_IN_0_1
CumemMemoryKind cumem_pool_get_kind (CumemPool *self);
CUMEM_AVAILABLE_IN_0_1
guint64 cumem_pool_get_limit (CumemPool *self);
CUMEM_AVAILABLE_IN_0_1
void cumem_pool_set_limit (CumemPool *self, guint64 limit);
CUMEM_AVAILABLE_IN_0_1
guint64 cumem_pool_get_max_cached (CumemPool *self);
CUMEM_AVAILABLE_IN_0_1
void cumem_pool_set_max_cached (CumemPool *self, guint64 max_cached);
CUMEM_AVAILABLE_IN_0_2
CumemExportScope cumem_pool_get_export_scope (CumemPool *self);
CUMEM_AVAILABLE_IN_0_2
void cumem_pool_set_export_scope (CumemPool *self, CumemExportScope scope);
CUMEM_AVAILABLE_IN_0_1
guint64 cumem_pool_get_used (CumemPool *self);
CUMEM_AVAILABLE_IN_0_1
guint64 cumem_pool_get_cached (CumemPool *self);
CUMEM_AVAILABLE_IN_0_1
guint64 cumem_pool_get_peak (CumemPool *self);

G_END_DECLS
