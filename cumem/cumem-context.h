#pragma once

#if !defined(CUMEM_INSIDE) && !defined(CUMEM_COMPILATION)
#error "Only <cumem/cumem.h> can be included directly."
#endif

#include <cumem/cumem-device.h>
#include <cumem/cumem-types.h>

G_BEGIN_DECLS

/**
 * CUMEM_TYPE_CONTEXT:
 *
 * The #GType of #CumemContext.
 *
 * Since: 0.1
 */
#define CUMEM_TYPE_CONTEXT (cumem_context_get_type ())
CUMEM_AVAILABLE_IN_0_1
G_DECLARE_FINAL_TYPE (CumemContext, cumem_context, CUMEM, CONTEXT, GObject)

CUMEM_AVAILABLE_IN_0_1
CumemContext *cumem_context_new (guint ordinal, GError **error);
CUMEM_AVAILABLE_IN_0_1
void cumem_context_new_async (guint ordinal, GCancellable *cancellable, GAsyncReadyCallback callback,
                              gpointer user_data);
CUMEM_AVAILABLE_IN_0_1
CumemContext *cumem_context_new_finish (GAsyncResult *result, GError **error);
CUMEM_AVAILABLE_IN_0_1
CumemContext *cumem_context_new_emulated (guint64 memory_size, GError **error);
CUMEM_AVAILABLE_IN_0_1
CumemContext *cumem_context_new_wrapped (guint64 cu_context, GObject *owner, GError **error);
CUMEM_AVAILABLE_IN_0_1
CumemContext *cumem_context_get_default (GError **error);

CUMEM_AVAILABLE_IN_0_1
gboolean cumem_context_is_emulated (CumemContext *self);
CUMEM_AVAILABLE_IN_0_1
CumemDevice *cumem_context_get_device (CumemContext *self);
CUMEM_AVAILABLE_IN_0_2
guint cumem_context_get_max_threads (CumemContext *self);
CUMEM_AVAILABLE_IN_0_2
void cumem_context_set_max_threads (CumemContext *self, guint max_threads);
CUMEM_AVAILABLE_IN_0_1
guint64 cumem_context_get_handle (CumemContext *self);
CUMEM_AVAILABLE_IN_0_1
gboolean cumem_context_get_memory_info (CumemContext *self, guint64 *free_bytes, guint64 *total_bytes, GError **error);
CUMEM_AVAILABLE_IN_0_1
CumemPool *cumem_context_get_pool (CumemContext *self, CumemMemoryKind kind);
CUMEM_AVAILABLE_IN_0_1
CumemMemoryKind cumem_context_query_kind (CumemContext *self, guint64 address);
CUMEM_AVAILABLE_IN_0_1
gboolean cumem_context_push (CumemContext *self, GError **error);
CUMEM_AVAILABLE_IN_0_1
gboolean cumem_context_pop (CumemContext *self, GError **error);
CUMEM_AVAILABLE_IN_0_1
gboolean cumem_context_synchronize (CumemContext *self, GError **error);

G_END_DECLS
