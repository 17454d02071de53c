#include "config.h"

#include "cumem/gst/cumem-gst-buffer.h"

#include <glib/gi18n-lib.h>
#include <inttypes.h>
#include <string.h>

#include "cumem/gst/cumem-gst-allocator-private.h"
#include "cumem/gst/cumem-gst-cuda.h"

/**
 * SECTION:cumem-gst-buffer
 * @title: Tensors as buffers
 * @short_description: The way back into a pipeline
 *
 * cumem_gst_buffer_new_for_tensors() makes a video frame of tensors, for an `appsrc`. It works on any thread.
 *
 * |[<!-- language="C" -->
 * GstBuffer *buffer = cumem_gst_buffer_new_for_tensors (caps, &image, 1, error);
 *
 * GST_BUFFER_PTS (buffer) = time;
 * gst_app_src_push_buffer (source, buffer);
 * ]|
 */

static gboolean
check_plane (const GstVideoInfo *info, guint plane, CumemTensor *tensor, GError **error)
{
  CumemGstLayout layout = cumem_gst_video_get_layout (info, plane);
  gsize rank = 0;
  const gint64 *shape = cumem_tensor_get_shape (tensor, &rank);
  gboolean same_shape = rank == CUMEM_GST_RANK && memcmp (shape, layout.shape, sizeof layout.shape) == 0;

  if (same_shape && cumem_tensor_get_dtype (tensor) == layout.dtype)
    return TRUE;

  g_set_error (
      error, CUMEM_ERROR, same_shape ? CUMEM_ERROR_INVALID_ARGUMENT : CUMEM_ERROR_SIZE_MISMATCH,
      /* Translators: the first %s is a video format, such as NV12, and the second a type, such as uint8. */
      _ ("Plane %u of this %s frame must be a tensor of %s with the shape [%" PRId64 ", %" PRId64 ", %" PRId64 "]"),
      plane, GST_VIDEO_INFO_NAME (info), cumem_dtype_get_name (layout.dtype), layout.shape[0], layout.shape[1],
      layout.shape[2]);
  return FALSE;
}

static gboolean
check_planes (const GstVideoInfo *info, CumemTensor *const *planes, gsize n_planes, GError **error)
{
  if (n_planes != GST_VIDEO_INFO_N_PLANES (info))
    {
      g_set_error (error, CUMEM_ERROR, CUMEM_ERROR_SIZE_MISMATCH,
                   _ ("The number of planes in the format %s is %u, not %zu"), GST_VIDEO_INFO_NAME (info),
                   GST_VIDEO_INFO_N_PLANES (info), n_planes);
      return FALSE;
    }

  for (guint i = 0; i < n_planes; i++)
    if (!check_plane (info, i, planes[i], error))
      return FALSE;
  return TRUE;
}

/* In GStreamer's default layout, which also suits the elements that ignore GstVideoMeta. */
static GstBuffer *
download (const GstVideoInfo *info, CumemTensor *const *planes, GError **error)
{
  CumemContext *context = cumem_memory_get_context (cumem_tensor_get_memory (planes[0]));
  g_autoptr (GstAllocator) allocator = cumem_gst_allocator_new (context);
  g_autoptr (GstMemory) memory = cumem_gst_allocator_alloc (allocator, info->size, NULL, error);
  g_autoptr (CumemMemory) bytes = memory != NULL ? cumem_gst_allocator_view (memory, error) : NULL;
  gsize pixel_bytes = 0;

  for (guint i = 0; i < GST_VIDEO_INFO_N_PLANES (info); i++)
    pixel_bytes += cumem_gst_video_get_layout (info, i).row_size * GST_VIDEO_INFO_COMP_HEIGHT (info, i);

  /* The padding goes into files and sockets too, so it must not keep what this memory held before. */
  if (bytes == NULL || (pixel_bytes < info->size && !cumem_memory_set_uint8 (bytes, 0, NULL, error)) ||
      !cumem_gst_video_copy_planes (info, bytes, planes, error))
    return NULL;
  return cumem_gst_video_new_buffer (info, g_steal_pointer (&memory));
}

/**
 * cumem_gst_buffer_new_for_tensors:
 * @caps: the frame's format and size; with the feature `memory:CUDAMemory` it is made in CUDA memory
 * @planes: (array length=n_planes): a tensor for each plane, of the type and shape that cumem_gst_frame_get_plane()
 *   gives, with any strides and in memory of any kind
 * @n_planes: the number of planes
 * @error: return location for a #GError
 *
 * Waits for the work queued on the tensors, and makes a video frame of them. It has a #GstVideoMeta, and no timestamps.
 *
 * In system memory the frame is a pinned copy. In CUDA memory it shares the tensors' bytes if they are laid out as
 * GStreamer's own, as those of a borrowed #CumemGstFrame are: in one allocation, from a multiple of 512 bytes, with one
 * pitch that is a multiple of 32. So leave them unchanged while the buffer lives. Other tensors are copied on the GPU.
 *
 * Fails with %CUMEM_ERROR_SIZE_MISMATCH for another shape or number of planes, with %CUMEM_ERROR_INVALID_ARGUMENT for
 * another type or for caps that are not fixed raw video, and with %CUMEM_ERROR_NOT_SUPPORTED for another format, or for
 * CUDA memory on the emulator or without cumem_gst_supports_cuda_memory().
 *
 * Returns: (transfer full): the buffer
 * Since: 0.2
 */
GstBuffer *
cumem_gst_buffer_new_for_tensors (GstCaps *caps, CumemTensor *const *planes, gsize n_planes, GError **error)
{
  GstVideoInfo info;

  g_return_val_if_fail (GST_IS_CAPS (caps), NULL);
  g_return_val_if_fail (planes != NULL || n_planes == 0, NULL);
  for (gsize i = 0; i < n_planes; i++)
    g_return_val_if_fail (CUMEM_IS_TENSOR (planes[i]), NULL);
  g_return_val_if_fail (error == NULL || *error == NULL, NULL);

  if (!cumem_gst_video_parse_caps (caps, &info, error) || !check_planes (&info, planes, n_planes, error))
    return NULL;

  const GstCapsFeatures *features = gst_caps_get_features (caps, 0);
  if (gst_caps_features_contains (features, CUMEM_GST_CUDA_CAPS_FEATURE))
    return cumem_gst_cuda_new_buffer (&info, planes, error);
  for (guint i = 0; i < gst_caps_features_get_size (features); i++)
    {
      const char *feature = gst_caps_features_get_nth (features, i);

      if (!g_str_has_prefix (feature, "memory:") || g_str_equal (feature, GST_CAPS_FEATURE_MEMORY_SYSTEM_MEMORY))
        continue;
      g_set_error (error, CUMEM_ERROR, CUMEM_ERROR_NOT_SUPPORTED,
                   _ ("Cannot make a frame in %s; use system memory or CUDA memory"), feature);
      return NULL;
    }
  return download (&info, planes, error);
}

/**
 * cumem_gst_supports_cuda_memory:
 *
 * Tells whether this library was built with GStreamer's CUDA library. Without it, frames must be in system memory.
 *
 * Returns: %TRUE if frames can be in `memory:CUDAMemory`
 * Since: 0.2
 */
gboolean
cumem_gst_supports_cuda_memory (void)
{
  return cumem_gst_cuda_is_built;
}
