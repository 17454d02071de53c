/* The video formats that Cumem knows, and their planes as tensors. */
#pragma once

#include <cumem/cumem.h>
#include <gst/video/video.h>

#define CUMEM_GST_RANK 3

/* The planes of one frame. */
typedef struct
{
  CumemTensor *tensors[GST_VIDEO_MAX_PLANES];
} CumemGstPlanes;

void cumem_gst_planes_clear (CumemGstPlanes *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (CumemGstPlanes, cumem_gst_planes_clear)

typedef struct
{
  CumemDType dtype;
  gint64 shape[CUMEM_GST_RANK]; /* height, width, components */
  gint64 strides[CUMEM_GST_RANK];
  gsize row_size; /* without padding */
} CumemGstLayout;

/* Fails unless the caps are those of raw video in a format that Cumem knows. */
gboolean cumem_gst_video_parse_caps (GstCaps *caps, GstVideoInfo *info, GError **error);

CumemGstLayout cumem_gst_video_get_layout (const GstVideoInfo *info, guint plane);

/* Fails unless all rows of the plane, which starts at `offset`, lie in `size` bytes. */
gboolean cumem_gst_video_check_plane (const GstVideoInfo *info, guint plane, gsize offset, gsize size, GError **error);

/* A plane of the frame that starts where the memory does. The tensor's own memory is the plane's rows. */
CumemTensor *cumem_gst_video_view_plane (const GstVideoInfo *info, guint plane, CumemMemory *memory, GError **error);

/* Copies the tensors into that frame, and waits. */
gboolean cumem_gst_video_copy_planes (const GstVideoInfo *info, CumemMemory *memory, CumemTensor *const *planes,
                                      GError **error);

/* A buffer of that one memory, whose GstVideoMeta has the layout. */
GstBuffer *cumem_gst_video_new_buffer (const GstVideoInfo *info, GstMemory *memory);
