#pragma once

#if !defined(CUMEM_GST_INSIDE) && !defined(CUMEM_GST_COMPILATION)
#error "Only <cumem/gst/cumem-gst.h> can be included directly."
#endif

#include <cumem/cumem.h>
#include <gst/gst.h>

G_BEGIN_DECLS

/**
 * CUMEM_GST_MEMORY_TYPE_NAME:
 *
 * The type of a #CumemGstAllocator's memory, for gst_memory_is_type().
 *
 * Since: 0.2
 */
#define CUMEM_GST_MEMORY_TYPE_NAME "CumemPinnedMemory"

/**
 * CUMEM_GST_TYPE_ALLOCATOR:
 *
 * The #GType of #CumemGstAllocator.
 *
 * Since: 0.2
 */
#define CUMEM_GST_TYPE_ALLOCATOR (cumem_gst_allocator_get_type ())
CUMEM_AVAILABLE_IN_0_2
G_DECLARE_FINAL_TYPE (CumemGstAllocator, cumem_gst_allocator, CUMEM_GST, ALLOCATOR, GstAllocator)

CUMEM_AVAILABLE_IN_0_2
GstAllocator *cumem_gst_allocator_new (CumemContext *context);

G_END_DECLS
