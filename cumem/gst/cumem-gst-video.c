#include "config.h"

#include "cumem/gst/cumem-gst-video.h"

#include <glib/gi18n-lib.h>

/* In each of them, plane N starts with component N, or all components are in plane 0. */
static const GstVideoFormat formats[] = {
  GST_VIDEO_FORMAT_RGB,       GST_VIDEO_FORMAT_BGR,       GST_VIDEO_FORMAT_RGBA,      GST_VIDEO_FORMAT_BGRA,
  GST_VIDEO_FORMAT_ARGB,      GST_VIDEO_FORMAT_ABGR,      GST_VIDEO_FORMAT_RGBx,      GST_VIDEO_FORMAT_BGRx,
  GST_VIDEO_FORMAT_xRGB,      GST_VIDEO_FORMAT_xBGR,      GST_VIDEO_FORMAT_ARGB64,    GST_VIDEO_FORMAT_RGBA64_LE,
  GST_VIDEO_FORMAT_BGRA64_LE, GST_VIDEO_FORMAT_ARGB64_LE, GST_VIDEO_FORMAT_ABGR64_LE, GST_VIDEO_FORMAT_GRAY8,
  GST_VIDEO_FORMAT_GRAY16_LE, GST_VIDEO_FORMAT_NV12,      GST_VIDEO_FORMAT_I420,      GST_VIDEO_FORMAT_P010_10LE,
};

void
cumem_gst_planes_clear (CumemGstPlanes *self)
{
  for (guint i = 0; i < GST_VIDEO_MAX_PLANES; i++)
    g_clear_object (&self->tensors[i]);
}

static gboolean
check_format (const GstVideoInfo *info, GError **error)
{
  g_autoptr (GString) known = NULL;

  for (guint i = 0; i < G_N_ELEMENTS (formats); i++)
    if (formats[i] == GST_VIDEO_INFO_FORMAT (info))
      return TRUE;

  known = g_string_new (NULL);
  for (guint i = 0; i < G_N_ELEMENTS (formats); i++)
    g_string_append_printf (known, "%s%s", i > 0 ? ", " : "", gst_video_format_to_string (formats[i]));
  g_set_error (error, CUMEM_ERROR, CUMEM_ERROR_NOT_SUPPORTED,
               _ ("The video format %s is not supported; convert it to one of %s"), GST_VIDEO_INFO_NAME (info),
               known->str);
  return FALSE;
}

gboolean
cumem_gst_video_parse_caps (GstCaps *caps, GstVideoInfo *info, GError **error)
{
  if (gst_caps_is_fixed (caps) && gst_structure_has_name (gst_caps_get_structure (caps, 0), "video/x-raw") &&
      gst_video_info_from_caps (info, caps) && info->width > 0 && info->height > 0)
    return check_format (info, error);

  g_autofree char *text = gst_caps_to_string (caps);
  g_set_error (error, CUMEM_ERROR, CUMEM_ERROR_INVALID_ARGUMENT,
               _ ("The caps “%s” are not those of raw video with one format, width and height"), text);
  return FALSE;
}

CumemGstLayout
cumem_gst_video_get_layout (const GstVideoInfo *info, guint plane)
{
  CumemDType dtype = GST_VIDEO_INFO_COMP_DEPTH (info, 0) > 8 ? CUMEM_DTYPE_UINT16 : CUMEM_DTYPE_UINT8;
  gint64 element_size = (gint64) cumem_dtype_get_size (dtype);
  gint64 pixel_size = GST_VIDEO_INFO_COMP_PSTRIDE (info, plane);
  gint64 width = GST_VIDEO_INFO_COMP_WIDTH (info, plane);

  return (CumemGstLayout){
    .dtype = dtype,
    .shape = { GST_VIDEO_INFO_COMP_HEIGHT (info, plane), width, pixel_size / element_size },
    .strides = { info->stride[plane], pixel_size, element_size },
    .row_size = width * pixel_size,
  };
}

gboolean
cumem_gst_video_check_plane (const GstVideoInfo *info, guint plane, gsize offset, gsize size, GError **error)
{
  CumemGstLayout layout = cumem_gst_video_get_layout (info, plane);
  gint64 last_row = (layout.shape[0] - 1) * layout.strides[0]; /* negative in a frame that is stored bottom up */

  if (offset <= size && (gsize) MAX (-last_row, 0) <= offset && MAX (last_row, 0) + layout.row_size <= size - offset)
    return TRUE;

  g_set_error (error, CUMEM_ERROR, CUMEM_ERROR_OUT_OF_RANGE,
               _ ("Plane %u of the frame, with a stride of %d at offset %zu, does not fit in its %zu bytes of memory"),
               plane, info->stride[plane], offset, size);
  return FALSE;
}

CumemTensor *
cumem_gst_video_view_plane (const GstVideoInfo *info, guint plane, CumemMemory *memory, GError **error)
{
  CumemGstLayout layout = cumem_gst_video_get_layout (info, plane);
  gsize size = cumem_memory_get_size (memory), pitch = ABS (layout.strides[0]);

  if (!cumem_gst_video_check_plane (info, plane, info->offset[plane], size, error))
    return NULL;

  gsize all_but_one = (layout.shape[0] - 1) * pitch;
  gsize first_row = layout.strides[0] < 0 ? all_but_one : 0;
  gsize start = info->offset[plane] - first_row;
  g_autoptr (CumemMemory) rows =
      cumem_memory_view (memory, start, MIN (all_but_one + MAX (pitch, layout.row_size), size - start), error);
  if (rows == NULL)
    return NULL;
  return cumem_tensor_new_strided (rows, layout.dtype, layout.shape, CUMEM_GST_RANK, layout.strides, CUMEM_GST_RANK,
                                   first_row, error);
}

gboolean
cumem_gst_video_copy_planes (const GstVideoInfo *info, CumemMemory *memory, CumemTensor *const *planes, GError **error)
{
  for (guint i = 0; i < GST_VIDEO_INFO_N_PLANES (info); i++)
    {
      g_autoptr (CumemTensor) destination = cumem_gst_video_view_plane (info, i, memory, error);

      if (destination == NULL || !cumem_tensor_copy_from (destination, planes[i], NULL, error))
        return FALSE;
    }
  return TRUE;
}

GstBuffer *
cumem_gst_video_new_buffer (const GstVideoInfo *info, GstMemory *memory)
{
  GstBuffer *buffer = gst_buffer_new ();

  gst_buffer_append_memory (buffer, memory);
  gst_buffer_add_video_meta_full (buffer, GST_VIDEO_FRAME_FLAG_NONE, GST_VIDEO_INFO_FORMAT (info), info->width,
                                  GST_VIDEO_INFO_FIELD_HEIGHT (info), GST_VIDEO_INFO_N_PLANES (info),
                                  (gsize *) info->offset, (gint *) info->stride);
  return buffer;
}
