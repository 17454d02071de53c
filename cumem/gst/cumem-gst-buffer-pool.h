#pragma once

#if !defined(CUMEM_GST_INSIDE) && !defined(CUMEM_GST_COMPILATION)
#error "Only <cumem/gst/cumem-gst.h> can be included directly."
#endif

#include <cumem/cumem.h>
#include <gst/video/video.h>

G_BEGIN_DECLS

/**
 * CUMEM_GST_TYPE_BUFFER_POOL:
 *
 * The #GType of #CumemGstBufferPool.
 *
 * Since: 0.2
 */
#define CUMEM_GST_TYPE_BUFFER_POOL (cumem_gst_buffer_pool_get_type ())
CUMEM_AVAILABLE_IN_0_2
G_DECLARE_FINAL_TYPE (CumemGstBufferPool, cumem_gst_buffer_pool, CUMEM_GST, BUFFER_POOL, GstVideoBufferPool)

CUMEM_AVAILABLE_IN_0_2
GstBufferPool *cumem_gst_buffer_pool_new (CumemContext *context);

G_END_DECLS
