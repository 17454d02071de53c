#pragma once

#if !defined(CUMEM_INSIDE) && !defined(CUMEM_COMPILATION)
#error "Only <cumem/cumem.h> can be included directly."
#endif

#include <cumem/cumem-memory.h>
#include <cumem/cumem-pool.h>
#include <cumem/cumem-stream.h>

G_BEGIN_DECLS

/**
 * CumemBuffer:
 *
 * Contiguous memory that grows.
 *
 * Since: 0.1
 */

/**
 * CUMEM_TYPE_BUFFER:
 *
 * The #GType of #CumemBuffer.
 *
 * Since: 0.1
 */
#define CUMEM_TYPE_BUFFER (cumem_buffer_get_type ())
CUMEM_AVAILABLE_IN_0_1
G_DECLARE_FINAL_TYPE (CumemBuffer, cumem_buffer, CUMEM, BUFFER, GObject)

CUMEM_AVAILABLE_IN_0_1
CumemBuffer *cumem_buffer_new (CumemPool *pool, CumemStream *stream);

CUMEM_AVAILABLE_IN_0_1
CumemPool *cumem_buffer_get_pool (CumemBuffer *self);
CUMEM_AVAILABLE_IN_0_1
CumemStream *cumem_buffer_get_stream (CumemBuffer *self);
CUMEM_AVAILABLE_IN_0_1
void cumem_buffer_set_stream (CumemBuffer *self, CumemStream *stream);
CUMEM_AVAILABLE_IN_0_1
gsize cumem_buffer_get_size (CumemBuffer *self);
CUMEM_AVAILABLE_IN_0_1
gsize cumem_buffer_get_capacity (CumemBuffer *self);
CUMEM_AVAILABLE_IN_0_1
CumemMemory *cumem_buffer_get_memory (CumemBuffer *self, GError **error);

CUMEM_AVAILABLE_IN_0_1
gboolean cumem_buffer_reserve (CumemBuffer *self, gsize capacity, GError **error);
CUMEM_AVAILABLE_IN_0_1
gboolean cumem_buffer_resize (CumemBuffer *self, gsize size, GError **error);
CUMEM_AVAILABLE_IN_0_1
gboolean cumem_buffer_append (CumemBuffer *self, CumemMemory *source, GError **error);
CUMEM_AVAILABLE_IN_0_1
gboolean cumem_buffer_append_bytes (CumemBuffer *self, GBytes *bytes, GError **error);
CUMEM_AVAILABLE_IN_0_1
gboolean cumem_buffer_append_data (CumemBuffer *self, gconstpointer data, gsize size, GError **error);
CUMEM_AVAILABLE_IN_0_1
void cumem_buffer_clear (CumemBuffer *self);
CUMEM_AVAILABLE_IN_0_1
void cumem_buffer_close (CumemBuffer *self);

G_END_DECLS
