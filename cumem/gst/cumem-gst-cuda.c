#include "config.h"

#include "cumem/gst/cumem-gst-cuda.h"

#include <glib/gi18n-lib.h>
#include <gst/cuda/gstcuda.h>
#include <string.h>

/* GStreamer's elements read frames as textures, which need these alignments. */
#define ADDRESS_ALIGNMENT 512
#define PITCH_ALIGNMENT 32

const gboolean cumem_gst_cuda_is_built = TRUE;

/* clang-format off */
/* On a GstCudaContext and a CumemContext of one CUDA context: a GWeakRef to the other. */
static G_DEFINE_QUARK (cumem-gst-twin, twin)
/* On any object: a reference that it holds. */
static G_DEFINE_QUARK (cumem-gst-held, held)
/* On the planes of a borrowed frame: the same address, of their owner. */
static G_DEFINE_QUARK (cumem-gst-frame, frame)

G_LOCK_DEFINE_STATIC (twins);
/* clang-format on */

static void
free_weak_ref (gpointer ref)
{
  g_weak_ref_clear (ref);
  g_free (ref);
}

static void
set_twin (gpointer object, gpointer twin)
{
  GWeakRef *ref = g_new (GWeakRef, 1);

  g_weak_ref_init (ref, twin);
  g_object_set_qdata_full (object, twin_quark (), ref, free_weak_ref);
}

/* Gives the other library's object for the same CUDA context, and wraps that only if there is none. A wrapper holds
 * the original, so the original cannot hold the wrapper. (transfer full) */
static gpointer
get_twin (gpointer context, gpointer (*wrap) (gpointer context, GError **error), GError **error)
{
  G_LOCK (twins);
  GWeakRef *ref = g_object_get_qdata (context, twin_quark ());
  gpointer twin = ref != NULL ? g_weak_ref_get (ref) : NULL;

  if (twin == NULL && (twin = wrap (context, error)) != NULL)
    {
      set_twin (context, twin);
      set_twin (twin, context);
    }
  G_UNLOCK (twins);
  return twin;
}

static gpointer
wrap_for_cumem (gpointer context, GError **error)
{
  return cumem_context_new_wrapped ((guintptr) gst_cuda_context_get_handle (context), context, error);
}

static gpointer
wrap_for_gstreamer (gpointer context, GError **error)
{
  CUcontext handle = (CUcontext) (guintptr) cumem_context_get_handle (context);
  int ordinal = (int) cumem_device_get_ordinal (cumem_context_get_device (context));
  GstCudaContext *wrapper = NULL;
  CUdevice device = 0;

  /* The emulator's handles mean nothing to a real driver. */
  if (gst_cuda_load_library () && CuInit (0) == CUDA_SUCCESS && CuDeviceGet (&device, ordinal) == CUDA_SUCCESS &&
      !cumem_context_is_emulated (context))
    wrapper = gst_cuda_context_new_wrapped (handle, device);
  if (wrapper == NULL)
    {
      g_set_error_literal (error, CUMEM_ERROR, CUMEM_ERROR_NOT_SUPPORTED,
                           _ ("GStreamer cannot use the CUDA context of these tensors; use system memory"));
      return NULL;
    }

  gst_cuda_memory_init_once ();
  g_object_set_qdata_full (G_OBJECT (wrapper), held_quark (), g_object_ref (context), g_object_unref);
  return wrapper;
}

/* Making a CumemContext can stall the process, so the pipeline's memories and streams keep it between frames. */
static void
keep_context (gpointer object, CumemContext *context)
{
  if (object != NULL && gst_mini_object_get_qdata (object, held_quark ()) != context)
    gst_mini_object_set_qdata (object, held_quark (), g_object_ref (context), g_object_unref);
}

/* Cumem's owners are GObjects, which buffers and streams are not. */
static GObject *
new_owner (gpointer object, GDestroyNotify release)
{
  GObject *owner = g_object_new (G_TYPE_OBJECT, NULL);

  g_object_set_qdata_full (owner, held_quark (), gst_mini_object_ref (object), release);
  return owner;
}

/* The planes may have been written, which outdates the copy that GStreamer keeps for the CPU. */
static void
release_buffer (gpointer buffer)
{
  g_atomic_int_or (&GST_MINI_OBJECT_FLAGS (gst_buffer_peek_memory (buffer, 0)), GST_CUDA_MEMORY_TRANSFER_NEED_DOWNLOAD);
  gst_buffer_unref (buffer);
}

/* The whole memory as bytes, ordered with its context and its stream. */
static CumemTensor *
import_memory (GstMemory *memory, GObject *owner, GError **error)
{
  GstCudaStream *stream = gst_cuda_memory_get_stream (GST_CUDA_MEMORY_CAST (memory));
  g_autoptr (CumemContext) context = get_twin (GST_CUDA_MEMORY_CAST (memory)->context, wrap_for_cumem, error);
  g_autoptr (CumemStream) foreign = NULL;
  GstMapInfo map;

  if (context == NULL)
    return NULL;
  keep_context (memory, context);
  keep_context (stream, context);

  if (stream != NULL)
    {
      g_autoptr (GObject) stream_owner = new_owner (stream, (GDestroyNotify) gst_cuda_stream_unref);

      foreign = cumem_stream_new_wrapped (context, (guintptr) gst_cuda_stream_get_handle (stream), stream_owner, error);
      if (foreign == NULL)
        return NULL;
    }

  /* This queues the upload of what the CPU has written. The address outlasts the mapping. */
  if (!gst_memory_map (memory, &map, GST_MAP_READ | GST_MAP_CUDA))
    {
      g_set_error_literal (error, CUMEM_ERROR, CUMEM_ERROR_BUSY, _ ("Cannot map the frame's CUDA memory"));
      return NULL;
    }
  guint64 address = (guintptr) map.data;
  gint64 size = (gint64) map.size;
  gst_memory_unmap (memory, &map);

  return cumem_tensor_new_for_cuda_address (
      context, address, CUMEM_DTYPE_UINT8, &size, 1, NULL, 0,
      GST_MEMORY_IS_READONLY (memory) ? CUMEM_ACCESS_READ : CUMEM_ACCESS_READ_WRITE, owner, 0, foreign, error);
}

gboolean
cumem_gst_cuda_borrow (GstBuffer *buffer, const GstVideoInfo *info, CumemGstPlanes *planes, GError **error)
{
  GstMemory *memory = gst_buffer_peek_memory (buffer, 0);
  const GstVideoMeta *meta = gst_buffer_get_video_meta (buffer);
  const GstVideoInfo *allocated = &GST_CUDA_MEMORY_CAST (memory)->info;
  GstVideoInfo laid_out = *info;

  if (gst_buffer_n_memory (buffer) > 1 ||
      (meta == NULL && (GST_VIDEO_INFO_FORMAT (allocated) != GST_VIDEO_INFO_FORMAT (info) ||
                        allocated->width < info->width || allocated->height < info->height)))
    {
      g_set_error_literal (error, CUMEM_ERROR, CUMEM_ERROR_INVALID_ARGUMENT,
                           _ ("The buffer is not one CUDA memory with the format and size of its caps"));
      return FALSE;
    }
  memcpy (laid_out.offset, meta != NULL ? meta->offset : allocated->offset, sizeof laid_out.offset);
  memcpy (laid_out.stride, meta != NULL ? meta->stride : allocated->stride, sizeof laid_out.stride);

  g_autoptr (GObject) owner = new_owner (buffer, release_buffer);
  g_autoptr (CumemTensor) bytes = import_memory (memory, owner, error);
  if (bytes == NULL)
    return FALSE;

  for (guint i = 0; i < GST_VIDEO_INFO_N_PLANES (info); i++)
    {
      planes->tensors[i] = cumem_gst_video_view_plane (&laid_out, i, cumem_tensor_get_memory (bytes), error);
      if (planes->tensors[i] == NULL)
        return FALSE;
      g_object_set_qdata (G_OBJECT (planes->tensors[i]), frame_quark (), owner);
    }
  return TRUE;
}

/* GStreamer's CUDA memory is one run of rows: the planes follow each other, and have one pitch. */
static GstVideoInfo
lay_out (const GstVideoInfo *info, gint pitch)
{
  GstVideoInfo laid_out = *info;

  laid_out.size = 0;
  for (guint i = 0; i < GST_VIDEO_INFO_N_PLANES (info); i++)
    {
      laid_out.stride[i] = pitch;
      laid_out.offset[i] = laid_out.size;
      laid_out.size += (gsize) pitch * GST_VIDEO_INFO_COMP_HEIGHT (info, i);
    }
  return laid_out;
}

/* At an odd width, NV12's second plane has the longer rows. */
static gsize
get_longest_row (const GstVideoInfo *info)
{
  return MAX (cumem_gst_video_get_layout (info, 0).row_size,
              cumem_gst_video_get_layout (info, GST_VIDEO_INFO_N_PLANES (info) - 1).row_size);
}

/* Whether the planes are in one allocation, and laid out as GStreamer's own would be. */
static gboolean
can_share (const GstVideoInfo *info, CumemTensor *const *planes)
{
  gint64 pitch = cumem_tensor_get_strides (planes[0], NULL)[0];
  guint64 start = cumem_tensor_get_address (planes[0]);
  gpointer frame = g_object_get_qdata (G_OBJECT (planes[0]), frame_quark ());

  if (start % ADDRESS_ALIGNMENT != 0 || pitch % PITCH_ALIGNMENT != 0 || pitch < (gint64) get_longest_row (info) ||
      pitch > G_MAXINT)
    return FALSE;

  GstVideoInfo laid_out = lay_out (info, (gint) pitch);
  for (guint i = 0; i < GST_VIDEO_INFO_N_PLANES (info); i++)
    {
      CumemGstLayout layout = cumem_gst_video_get_layout (&laid_out, i);
      const gint64 *strides = cumem_tensor_get_strides (planes[i], NULL);
      CumemMemory *memory = cumem_tensor_get_memory (planes[i]);

      if (cumem_memory_get_kind (memory) != CUMEM_MEMORY_KIND_DEVICE || cumem_memory_is_read_only (memory) ||
          cumem_tensor_get_address (planes[i]) != start + laid_out.offset[i] ||
          g_object_get_qdata (G_OBJECT (planes[i]), frame_quark ()) != frame)
        return FALSE;
      for (guint axis = 0; axis < CUMEM_GST_RANK; axis++)
        if (layout.shape[axis] > 1 && strides[axis] != layout.strides[axis])
          return FALSE;
    }

  /* Planes can also adjoin by chance, but the driver does not copy across allocations. */
  CumemMemory *rest = cumem_tensor_get_memory (planes[frame != NULL ? GST_VIDEO_INFO_N_PLANES (info) - 1 : 0]);
  return cumem_memory_get_address (rest) + cumem_memory_get_size (rest) >= start + laid_out.size;
}

static void
end_export (gpointer managed)
{
  cumem_dlpack_delete ((guintptr) managed, CUMEM_DLPACK_FLAGS_NONE);
}

/* The first plane's export holds the whole allocation, and keeps it in order with the legacy default stream, and so with
 * GStreamer's streams. The memory has no stream, which tells the elements that its bytes are complete. */
static GstBuffer *
wrap_planes (GstCudaContext *context, const GstVideoInfo *info, CumemTensor *const *planes, guint n_planes,
             GError **error)
{
  GstVideoInfo laid_out = lay_out (info, (gint) cumem_tensor_get_strides (planes[0], NULL)[0]), widened = laid_out;

  for (guint i = 0; i < n_planes; i++)
    if (!cumem_memory_synchronize (cumem_tensor_get_memory (planes[i]), error))
      return NULL;

  gpointer export = cumem_tensor_to_dlpack (planes[0], CUMEM_DLPACK_FLAGS_NO_COPY, NULL, error);
  if (export == NULL)
    return NULL;

  /* GStreamer moves as much of each row to and from the CPU as the first plane has. */
  widened.width = (gint) (get_longest_row (info) / GST_VIDEO_INFO_COMP_PSTRIDE (info, 0));
  GstMemory *memory = gst_cuda_allocator_alloc_wrapped (NULL, context, NULL, &widened,
                                                        cumem_tensor_get_address (planes[0]), export, end_export);
  GST_CUDA_MEMORY_CAST (memory)->info = laid_out;
  return cumem_gst_video_new_buffer (&laid_out, memory);
}

/* The first plane of a copy on the GPU, which GStreamer can share. */
static CumemTensor *
copy_planes (CumemContext *context, const GstVideoInfo *info, CumemTensor *const *planes, GError **error)
{
  GstVideoInfo laid_out = lay_out (info, (gint) GST_ROUND_UP_N (get_longest_row (info), ADDRESS_ALIGNMENT));
  g_autoptr (CumemMemory) spacious =
      (CumemMemory *) cumem_device_memory_new (context, laid_out.size + ADDRESS_ALIGNMENT, error);
  if (spacious == NULL)
    return NULL;

  g_autoptr (CumemMemory) aligned =
      cumem_memory_view (spacious, -cumem_memory_get_address (spacious) % ADDRESS_ALIGNMENT, laid_out.size, error);
  if (aligned == NULL || !cumem_gst_video_copy_planes (&laid_out, aligned, planes, error))
    return NULL;
  return cumem_gst_video_view_plane (&laid_out, 0, aligned, error);
}

GstBuffer *
cumem_gst_cuda_new_buffer (const GstVideoInfo *info, CumemTensor *const *planes, GError **error)
{
  CumemContext *context = cumem_memory_get_context (cumem_tensor_get_memory (planes[0]));
  g_autoptr (GstObject) twin = get_twin (context, wrap_for_gstreamer, error);

  if (twin == NULL)
    return NULL;
  if (can_share (info, planes))
    return wrap_planes (GST_CUDA_CONTEXT (twin), info, planes, GST_VIDEO_INFO_N_PLANES (info), error);

  g_autoptr (CumemTensor) copy = copy_planes (context, info, planes, error);
  return copy != NULL ? wrap_planes (GST_CUDA_CONTEXT (twin), info, &copy, 1, error) : NULL;
}
