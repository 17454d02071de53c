#include "config.h"

#include "cumem/gst/cumem-gst-frame.h"

#include <glib/gi18n-lib.h>

#include "cumem/gst/cumem-gst-cuda.h"

/**
 * SECTION:cumem-gst-frame
 * @title: CumemGstFrame
 * @short_description: A video frame as tensors on the GPU
 *
 * A frame has one #CumemTensor for each plane, in device memory. A frame in GStreamer's CUDA memory is borrowed: the
 * planes are the buffer's own bytes, in its own CUDA context, and are ordered with its stream. Any other is uploaded.
 *
 * The formats are packed RGB with 8 or 16 bits a component, GRAY8, GRAY16_LE, NV12, I420 and P010_10LE.
 *
 * All functions work on any thread.
 *
 * |[<!-- language="C" -->
 * g_autoptr (GstSample) sample = gst_app_sink_pull_sample (sink);
 * g_autoptr (CumemGstFrame) frame = cumem_gst_frame_new (sample, NULL, error);
 * CumemTensor *luma = cumem_gst_frame_get_plane (frame, 0);
 * ]|
 */

/**
 * CumemGstFrame:
 *
 * The planes of one video frame.
 *
 * Since: 0.2
 */
struct _CumemGstFrame
{
  GObject parent_instance;

  GstVideoFormat format;
  guint n_planes;
  CumemGstPlanes planes;
  gboolean borrowed;
};

G_DEFINE_FINAL_TYPE (CumemGstFrame, cumem_gst_frame, G_TYPE_OBJECT)

static void
cumem_gst_frame_finalize (GObject *object)
{
  cumem_gst_planes_clear (&CUMEM_GST_FRAME (object)->planes);
  G_OBJECT_CLASS (cumem_gst_frame_parent_class)->finalize (object);
}

static void
cumem_gst_frame_class_init (CumemGstFrameClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = cumem_gst_frame_finalize;
}

static void
cumem_gst_frame_init (CumemGstFrame *self)
{
}

static gboolean
check_metas (GstBuffer *buffer, const GstVideoInfo *info, GError **error)
{
  const GstVideoMeta *meta = gst_buffer_get_video_meta (buffer);
  const GstVideoCropMeta *crop = gst_buffer_get_video_crop_meta (buffer);

  if (meta != NULL &&
      (meta->format != GST_VIDEO_INFO_FORMAT (info) || meta->n_planes != GST_VIDEO_INFO_N_PLANES (info) ||
       meta->width < (guint) info->width || meta->height < (guint) GST_VIDEO_INFO_FIELD_HEIGHT (info)))
    {
      g_set_error_literal (error, CUMEM_ERROR, CUMEM_ERROR_INVALID_ARGUMENT,
                           _ ("The buffer's GstVideoMeta has another format than its caps, or a smaller size"));
      return FALSE;
    }
  if (crop != NULL && (crop->x != 0 || crop->y != 0))
    {
      g_set_error_literal (error, CUMEM_ERROR, CUMEM_ERROR_NOT_SUPPORTED,
                           _ ("The frame is cropped by a GstVideoCropMeta; remove that, and slice the planes instead"));
      return FALSE;
    }
  return TRUE;
}

/* `info` has the size from the caps, and the mapped frame that from the GstVideoMeta, which may be larger. */
static CumemTensor *
upload_plane (CumemContext *context, GstVideoInfo info, const GstVideoFrame *mapped, guint plane, GError **error)
{
  const GstMapInfo *map = &mapped->map[mapped->meta != NULL ? plane : 0];
  guintptr address = (guintptr) mapped->data[plane];

  info.stride[plane] = mapped->info.stride[plane];
  /* A meta with a map function of its own need not tell the size. */
  if (map->data != NULL &&
      !cumem_gst_video_check_plane (&info, plane, address - (guintptr) map->data, map->size, error))
    return NULL;

  CumemGstLayout layout = cumem_gst_video_get_layout (&info, plane);
  g_autoptr (CumemTensor) source =
      cumem_tensor_new_for_address (context, address, layout.dtype, layout.shape, CUMEM_GST_RANK, layout.strides,
                                    CUMEM_GST_RANK, CUMEM_ACCESS_READ, NULL, error);
  if (source == NULL)
    return NULL;

  g_autoptr (CumemDeviceMemory) memory = cumem_device_memory_new (context, layout.shape[0] * layout.row_size, error);
  g_autoptr (CumemTensor) tensor =
      memory != NULL ? cumem_tensor_new (CUMEM_MEMORY (memory), layout.dtype, layout.shape, CUMEM_GST_RANK, error)
                     : NULL;
  return tensor != NULL && cumem_tensor_copy_from (tensor, source, NULL, error) ? g_steal_pointer (&tensor) : NULL;
}

static gboolean
upload (GstBuffer *buffer, const GstVideoInfo *info, CumemContext *context, CumemGstPlanes *planes, GError **error)
{
  GstVideoFrame mapped = { 0 };
  gboolean ok = TRUE;

  if (context == NULL && (context = cumem_context_get_default (error)) == NULL)
    return FALSE;
  if (gst_buffer_n_memory (buffer) == 0 || !gst_video_frame_map (&mapped, info, buffer, GST_MAP_READ))
    {
      g_set_error (error, CUMEM_ERROR, CUMEM_ERROR_INVALID_ARGUMENT,
                   _ ("Cannot map a buffer of %zu bytes as a %s frame of %d × %d pixels"), gst_buffer_get_size (buffer),
                   GST_VIDEO_INFO_NAME (info), info->width, info->height);
      return FALSE;
    }

  for (guint i = 0; ok && i < GST_VIDEO_INFO_N_PLANES (info); i++)
    ok = (planes->tensors[i] = upload_plane (context, *info, &mapped, i, error)) != NULL;
  gst_video_frame_unmap (&mapped);
  return ok;
}

/**
 * cumem_gst_frame_new:
 * @sample: a buffer of raw video with its caps, as an `appsink` gives
 * @context: (nullable): where to upload system memory, or %NULL for the default context
 * @error: return location for a #GError
 *
 * Gives the sample's planes as tensors in device memory.
 *
 * CUDA memory is borrowed, without a copy or a wait, and stays in its own context. Its planes keep GStreamer's pitch,
 * and a write to them changes the buffer for all who hold it. They, their slices and their exports keep the buffer
 * from its pool. The last of them waits for the work on the planes, also that of the libraries they were exported to.
 *
 * Any other memory is uploaded into contiguous planes before this returns, and the buffer is not kept.
 *
 * Fails with %CUMEM_ERROR_NOT_SUPPORTED for another format, and for CUDA memory without
 * cumem_gst_supports_cuda_memory(); with %CUMEM_ERROR_INVALID_ARGUMENT or %CUMEM_ERROR_OUT_OF_RANGE if the sample is
 * not raw video, or its buffer does not fit its caps; and as cumem_device_memory_new() does.
 *
 * Returns: (transfer full): the frame
 * Since: 0.2
 */
CumemGstFrame *
cumem_gst_frame_new (GstSample *sample, CumemContext *context, GError **error)
{
  GstVideoInfo info;

  g_return_val_if_fail (GST_IS_SAMPLE (sample), NULL);
  g_return_val_if_fail (context == NULL || CUMEM_IS_CONTEXT (context), NULL);
  g_return_val_if_fail (error == NULL || *error == NULL, NULL);

  GstBuffer *buffer = gst_sample_get_buffer (sample);
  GstCaps *caps = gst_sample_get_caps (sample);
  if (buffer == NULL || caps == NULL)
    {
      g_set_error_literal (error, CUMEM_ERROR, CUMEM_ERROR_INVALID_ARGUMENT, _ ("The sample lacks a buffer or caps"));
      return NULL;
    }
  if (!cumem_gst_video_parse_caps (caps, &info, error) || !check_metas (buffer, &info, error))
    return NULL;

  g_autoptr (CumemGstFrame) self = g_object_new (CUMEM_GST_TYPE_FRAME, NULL);
  self->format = GST_VIDEO_INFO_FORMAT (&info);
  self->n_planes = GST_VIDEO_INFO_N_PLANES (&info);
  self->borrowed = gst_buffer_n_memory (buffer) > 0 &&
                   gst_memory_is_type (gst_buffer_peek_memory (buffer, 0), CUMEM_GST_CUDA_MEMORY_TYPE);

  gboolean ok = self->borrowed ? cumem_gst_cuda_borrow (buffer, &info, &self->planes, error)
                               : upload (buffer, &info, context, &self->planes, error);
  return ok ? g_steal_pointer (&self) : NULL;
}

/**
 * cumem_gst_frame_get_n_planes:
 * @self: a frame
 *
 * Counts the planes.
 *
 * Returns: 1 for RGB and grey, 2 for NV12 and P010, and 3 for I420
 * Since: 0.2
 */
guint
cumem_gst_frame_get_n_planes (CumemGstFrame *self)
{
  g_return_val_if_fail (CUMEM_GST_IS_FRAME (self), 0);

  return self->n_planes;
}

/**
 * cumem_gst_frame_get_plane:
 * @self: a frame
 * @plane: which plane, from 0
 *
 * Gives a plane, with the shape [height, width, components], of %CUMEM_DTYPE_UINT8 or %CUMEM_DTYPE_UINT16. The planes
 * of colour in NV12, I420 and P010 have half the height and width, rounded up. A reference to a plane outlives the frame.
 *
 * Returns: (transfer none) (nullable): the tensor, or %NULL if there is no such plane
 * Since: 0.2
 */
CumemTensor *
cumem_gst_frame_get_plane (CumemGstFrame *self, guint plane)
{
  g_return_val_if_fail (CUMEM_GST_IS_FRAME (self), NULL);

  return plane < self->n_planes ? self->planes.tensors[plane] : NULL;
}

/**
 * cumem_gst_frame_get_format:
 * @self: a frame
 *
 * Tells what the planes and their components mean.
 *
 * Returns: the format in the sample's caps
 * Since: 0.2
 */
GstVideoFormat
cumem_gst_frame_get_format (CumemGstFrame *self)
{
  g_return_val_if_fail (CUMEM_GST_IS_FRAME (self), GST_VIDEO_FORMAT_UNKNOWN);

  return self->format;
}

/**
 * cumem_gst_frame_is_borrowed:
 * @self: a frame
 *
 * Tells whether the planes are the buffer's own bytes.
 *
 * Returns: %TRUE for CUDA memory, and %FALSE for a frame that was uploaded
 * Since: 0.2
 */
gboolean
cumem_gst_frame_is_borrowed (CumemGstFrame *self)
{
  g_return_val_if_fail (CUMEM_GST_IS_FRAME (self), FALSE);

  return self->borrowed;
}

/**
 * cumem_gst_frame_close:
 * @self: a frame
 *
 * Calls cumem_tensor_close() on each plane, so that its memory need not wait for a garbage collector. Slices and exports
 * of the planes live on.
 *
 * Since: 0.2
 */
void
cumem_gst_frame_close (CumemGstFrame *self)
{
  g_return_if_fail (CUMEM_GST_IS_FRAME (self));

  for (guint i = 0; i < self->n_planes; i++)
    cumem_tensor_close (self->planes.tensors[i]);
}
