#pragma once

#if !defined(CUMEM_GST_INSIDE) && !defined(CUMEM_GST_COMPILATION)
#error "Only <cumem/gst/cumem-gst.h> can be included directly."
#endif

#include <cumem/cumem.h>
#include <gst/gst.h>

G_BEGIN_DECLS

CUMEM_AVAILABLE_IN_0_2
GstBuffer *cumem_gst_buffer_new_for_tensors (GstCaps *caps, CumemTensor *const *planes, gsize n_planes, GError **error);

CUMEM_AVAILABLE_IN_0_2
gboolean cumem_gst_supports_cuda_memory (void);

G_END_DECLS
