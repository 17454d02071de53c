#include "config.h"

#include "cumem/gst/cumem-gst-buffer-pool.h"

#include "cumem/gst/cumem-gst-allocator.h"

/**
 * SECTION:cumem-gst-buffer-pool
 * @title: CumemGstBufferPool
 * @short_description: A pool of video frames in pinned memory
 *
 * A #GstVideoBufferPool whose buffers come from a #CumemGstAllocator, whichever allocator its configuration names. The
 * element `cumempin` offers one to the elements before it.
 *
 * All functions work on any thread.
 */

/**
 * CumemGstBufferPool:
 *
 * Recycles video frames in pinned memory.
 *
 * Since: 0.2
 */
struct _CumemGstBufferPool
{
  GstVideoBufferPool parent_instance;

  GstAllocator *allocator;
};

G_DEFINE_FINAL_TYPE (CumemGstBufferPool, cumem_gst_buffer_pool, GST_TYPE_VIDEO_BUFFER_POOL)

static gboolean
set_config (GstBufferPool *pool, GstStructure *config)
{
  GstAllocationParams params;

  gst_buffer_pool_config_get_allocator (config, NULL, &params);
  gst_buffer_pool_config_set_allocator (config, CUMEM_GST_BUFFER_POOL (pool)->allocator, &params);
  return GST_BUFFER_POOL_CLASS (cumem_gst_buffer_pool_parent_class)->set_config (pool, config);
}

static void
cumem_gst_buffer_pool_finalize (GObject *object)
{
  gst_object_unref (CUMEM_GST_BUFFER_POOL (object)->allocator);
  G_OBJECT_CLASS (cumem_gst_buffer_pool_parent_class)->finalize (object);
}

static void
cumem_gst_buffer_pool_class_init (CumemGstBufferPoolClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = cumem_gst_buffer_pool_finalize;
  GST_BUFFER_POOL_CLASS (klass)->set_config = set_config;
}

static void
cumem_gst_buffer_pool_init (CumemGstBufferPool *self)
{
  self->allocator = cumem_gst_allocator_new (NULL);
}

/**
 * cumem_gst_buffer_pool_new:
 * @context: (nullable): the context to allocate in, or %NULL for the default one
 *
 * Makes a pool. Configure it with the caps of raw video, as any #GstVideoBufferPool.
 *
 * Returns: (transfer full): the pool
 * Since: 0.2
 */
GstBufferPool *
cumem_gst_buffer_pool_new (CumemContext *context)
{
  g_return_val_if_fail (context == NULL || CUMEM_IS_CONTEXT (context), NULL);

  CumemGstBufferPool *self = g_object_new (CUMEM_GST_TYPE_BUFFER_POOL, NULL);
  gst_object_unref (self->allocator);
  self->allocator = cumem_gst_allocator_new (context);
  return gst_object_ref_sink (self);
}
