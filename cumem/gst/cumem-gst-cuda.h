/* GStreamer's CUDA memory, in both directions. A build without GStreamer's CUDA library has cumem-gst-cuda-absent.c. */
#pragma once

#include "cumem/gst/cumem-gst-video.h"

/* GStreamer's names, which such a build has no header for. */
#define CUMEM_GST_CUDA_MEMORY_TYPE "gst.cuda.memory"
#define CUMEM_GST_CUDA_CAPS_FEATURE "memory:CUDAMemory"

extern const gboolean cumem_gst_cuda_is_built;

/* For a buffer whose first memory is CUDA memory. The planes hold the buffer. */
gboolean cumem_gst_cuda_borrow (GstBuffer *buffer, const GstVideoInfo *info, CumemGstPlanes *planes, GError **error);

/* The planes have the types and shapes of that video. */
GstBuffer *cumem_gst_cuda_new_buffer (const GstVideoInfo *info, CumemTensor *const *planes, GError **error);
