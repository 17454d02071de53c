#pragma once

#if !defined(CUMEM_GST_INSIDE) && !defined(CUMEM_GST_COMPILATION)
#error "Only <cumem/gst/cumem-gst.h> can be included directly."
#endif

#include <cumem/cumem.h>
#include <gst/video/video.h>

G_BEGIN_DECLS

/**
 * CUMEM_GST_TYPE_FRAME:
 *
 * The #GType of #CumemGstFrame.
 *
 * Since: 0.2
 */
#define CUMEM_GST_TYPE_FRAME (cumem_gst_frame_get_type ())
CUMEM_AVAILABLE_IN_0_2
G_DECLARE_FINAL_TYPE (CumemGstFrame, cumem_gst_frame, CUMEM_GST, FRAME, GObject)

CUMEM_AVAILABLE_IN_0_2
CumemGstFrame *cumem_gst_frame_new (GstSample *sample, CumemContext *context, GError **error);

CUMEM_AVAILABLE_IN_0_2
guint cumem_gst_frame_get_n_planes (CumemGstFrame *self);
CUMEM_AVAILABLE_IN_0_2
CumemTensor *cumem_gst_frame_get_plane (CumemGstFrame *self, guint plane);
CUMEM_AVAILABLE_IN_0_2
GstVideoFormat cumem_gst_frame_get_format (CumemGstFrame *self);
CUMEM_AVAILABLE_IN_0_2
gboolean cumem_gst_frame_is_borrowed (CumemGstFrame *self);

CUMEM_AVAILABLE_IN_0_2
void cumem_gst_frame_close (CumemGstFrame *self);

G_END_DECLS
