#pragma once

#include "cumem/gst/cumem-gst-allocator.h"

/* gst_allocator_alloc(), with the reason for a failure. `params` is nullable. */
GstMemory *cumem_gst_allocator_alloc (GstAllocator *allocator, gsize size, const GstAllocationParams *params,
                                      GError **error);

/* The bytes of a memory that the call above returned. (transfer full) */
CumemMemory *cumem_gst_allocator_view (GstMemory *memory, GError **error);
