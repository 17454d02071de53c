/* Frames in GStreamer's CUDA memory, with its real CUDA library: on a GPU, or on the emulator. */
#include "config.h"

#include <gst/cuda/gstcuda.h>

#include "tests/gst/emulated-driver.h"
#include "tests/gst/support.h"
#include "tests/support/tensors.h"

static GstCudaContext *gst_context;
static GstCudaStream *gst_stream;

/* Its random pixels have yet to be uploaded. */
static GstSample *
cuda_sample_new (GstCudaContext *context, GstCudaStream *stream, const char *format, int width, int height)
{
  GstCaps *caps = test_caps_new (format, width, height, TRUE);
  GstBuffer *buffer = gst_buffer_new ();
  GstVideoInfo info;

  g_assert_true (gst_video_info_from_caps (&info, caps));
  GstMemory *memory = gst_cuda_allocator_alloc (NULL, context, stream, &info);
  GstVideoInfo *allocated = &GST_CUDA_MEMORY_CAST (memory)->info;
  gst_buffer_append_memory (buffer, memory);
  gst_buffer_add_video_meta_full (buffer, GST_VIDEO_FRAME_FLAG_NONE, GST_VIDEO_INFO_FORMAT (&info), width, height,
                                  GST_VIDEO_INFO_N_PLANES (&info), allocated->offset, allocated->stride);
  return test_sample_new (buffer, caps);
}

static guint64
get_address (GstBuffer *buffer)
{
  GstMapInfo map;

  g_assert_true (gst_is_cuda_memory (gst_buffer_peek_memory (buffer, 0)));
  g_assert_true (gst_buffer_map (buffer, &map, GST_MAP_READ | GST_MAP_CUDA));
  guint64 address = (guintptr) map.data;
  gst_buffer_unmap (buffer, &map);
  return address;
}

static CumemMemory *
get_memory (CumemGstFrame *frame)
{
  return cumem_tensor_get_memory (cumem_gst_frame_get_plane (frame, 0));
}

static CumemContext *
dup_wrapped_context (void)
{
  g_autoptr (GstSample) sample = cuda_sample_new (gst_context, NULL, "RGBA", 4, 4);
  g_autoptr (CumemGstFrame) frame = test_frame_new (sample);

  return g_object_ref (cumem_memory_get_context (get_memory (frame)));
}

static void
test_borrow (gconstpointer format)
{
  const int sizes[][2] = { { 64, 48 }, { 33, 17 }, { 1001, 3 } };

  for (guint i = 0; i < 2 * G_N_ELEMENTS (sizes); i++)
    {
      g_autoptr (GstSample) sample =
          cuda_sample_new (gst_context, i % 2 ? gst_stream : NULL, format, sizes[i / 2][0], sizes[i / 2][1]);
      GstBuffer *buffer = gst_sample_get_buffer (sample);
      GstVideoMeta *meta = gst_buffer_get_video_meta (buffer);
      g_autoptr (CumemGstFrame) frame = test_frame_new (sample);

      g_assert_true (cumem_gst_frame_is_borrowed (frame));
      test_assert_frame (frame, buffer, gst_sample_get_caps (sample));
      for (guint plane = 0; plane < meta->n_planes; plane++)
        {
          CumemTensor *tensor = cumem_gst_frame_get_plane (frame, plane);

          g_assert_cmphex (cumem_tensor_get_address (tensor), ==, get_address (buffer) + meta->offset[plane]);
          g_assert_cmpuint (cumem_tensor_get_offset (tensor), ==, 0);
        }

      g_autoptr (GstBuffer) back = test_buffer_new (gst_sample_get_caps (sample), frame);
      g_assert_cmphex (get_address (back), ==, get_address (buffer));
      g_assert_true (GST_CUDA_MEMORY_CAST (gst_buffer_peek_memory (back, 0))->context == gst_context);
      test_assert_frame (frame, back, gst_sample_get_caps (sample));
    }
}

/* An uploaded frame has separate planes, without padding. */
static void
test_copy_back (const TestFormat *format)
{
  g_autoptr (CumemContext) context = dup_wrapped_context ();
  g_autoptr (GstSample) sample = test_sample_new_plain (format->name, 33, 17);
  g_autoptr (GstCaps) caps = test_caps_new (format->name, 33, 17, TRUE);
  g_autoptr (CumemGstFrame) uploaded = cumem_gst_frame_new (sample, context, NULL);
  g_autoptr (GstBuffer) buffer = test_buffer_new (caps, uploaded);
  g_autoptr (GstSample) on_gpu = gst_sample_new (buffer, caps, NULL, NULL);
  g_autoptr (CumemGstFrame) borrowed = test_frame_new (on_gpu);

  g_assert_cmpuint (get_address (buffer) % 512, ==, 0);
  test_assert_frame (uploaded, buffer, caps);
  test_assert_frame (borrowed, gst_sample_get_buffer (sample), caps);
}

static void
test_share_back (void)
{
  g_autoptr (CumemContext) context = test_is_emulated () ? dup_wrapped_context () : g_object_ref (test_context ());
  CumemPool *pool = cumem_context_get_pool (context, CUMEM_MEMORY_KIND_DEVICE);
  guint64 used = cumem_pool_get_used (pool);
  g_autoptr (GstCaps) caps = test_caps_new ("RGBA", 100, 50, TRUE);
  g_autoptr (CumemStream) stream = cumem_stream_new (context, NULL);
  CumemMemory *memory = test_memory_new_in (context, CUMEM_MEMORY_KIND_DEVICE, 51 * 512);
  CumemTensor *image = cumem_tensor_new_strided (memory, CUMEM_DTYPE_UINT8, SHAPE (50, 100, 4), SHAPE (512, 4, 1),
                                                 -cumem_memory_get_address (memory) % 512, NULL);
  GstBuffer *buffer = NULL, *other = NULL;

  test_stall (stream, 30);
  test_ok (cumem_memory_set_uint8 (memory, 'x', stream, &error));
  test_ok (buffer = cumem_gst_buffer_new_for_tensors (caps, &image, 1, &error));
  test_ok (other = cumem_gst_buffer_new_for_tensors (caps, &image, 1, &error));
  g_assert_cmphex (get_address (buffer), ==, cumem_tensor_get_address (image));
  g_assert_true (GST_CUDA_MEMORY_CAST (gst_buffer_peek_memory (buffer, 0))->context ==
                 GST_CUDA_MEMORY_CAST (gst_buffer_peek_memory (other, 0))->context);
  gst_buffer_unref (other);
  g_object_unref (image);
  g_object_unref (memory);

  g_assert_cmpuint (cumem_pool_get_used (pool), >, used);
  g_assert_cmpint (gst_buffer_memcmp (buffer, 49 * 512 + 396, "xxxx", 4), ==, 0);
  gst_buffer_unref (buffer);
  g_assert_cmpuint (cumem_pool_get_used (pool), ==, used);
}

/* The upload stands for a decoder's work, which is still queued when the frame arrives. */
static void
test_follows_producer (void)
{
  g_autoptr (CumemContext) context = dup_wrapped_context ();
  g_autoptr (CumemStream) producer =
      cumem_stream_new_wrapped (context, (guintptr) gst_cuda_stream_get_handle (gst_stream), NULL, NULL);
  g_autoptr (GstSample) sample = cuda_sample_new (gst_context, gst_stream, "NV12", 64, 48);
  g_autoptr (TestGate) gate = test_gate_new (producer);
  g_autoptr (CumemGstFrame) frame = test_frame_new (sample);

  test_stall (producer, 30);
  test_gate_open (gate);
  test_assert_frame (frame, gst_sample_get_buffer (sample), gst_sample_get_caps (sample));
}

static void
note_release (gpointer counters, GstMiniObject *buffer)
{
  ((int *) counters)[1] = g_atomic_int_get ((int *) counters);
}

static void
test_buffer_waits_for_consumer (void)
{
  g_autoptr (CumemStream) legacy = cumem_stream_new_wrapped (test_context (), 1, NULL, NULL);
  g_autoptr (CumemStream) side = test_stream_new ();

  for (int i = 0; i < 4; i++)
    {
      CumemStream *consumer = i / 2 ? side : legacy;
      GstSample *sample = cuda_sample_new (gst_context, i % 2 ? gst_stream : NULL, "NV12", 64, 48);
      CumemGstFrame *frame = test_frame_new (sample);
      int ended[] = { 0, -1 }; /* kernels: by now, and at the buffer's release */
      gpointer export = NULL;

      gst_mini_object_weak_ref (GST_MINI_OBJECT (gst_sample_get_buffer (sample)), note_release, ended);
      test_ok (export = cumem_tensor_to_dlpack (cumem_gst_frame_get_plane (frame, 1), CUMEM_DLPACK_FLAGS_NO_COPY,
                                                consumer, &error));
      gst_sample_unref (sample);
      g_object_unref (frame);
      g_assert_cmpint (ended[1], ==, -1);

      test_stall (consumer, 30);
      test_ok (cumem_stream_call (consumer, test_count_call, ended, NULL, &error));
      cumem_dlpack_delete ((guintptr) export, CUMEM_DLPACK_FLAGS_NONE);
      g_assert_cmpint (ended[1], ==, 1);
    }
}

static void
test_writes (void)
{
  g_autoptr (GstSample) sample = cuda_sample_new (gst_context, gst_stream, "RGBA", 4, 4);
  GstBuffer *buffer = gst_sample_get_buffer (sample);
  g_autoptr (CumemGstFrame) frame = test_frame_new (sample);

  test_ok (cumem_memory_set_uint8 (get_memory (frame), 'x', NULL, &error));
  cumem_gst_frame_close (frame);
  g_assert_true (gst_buffer_is_writable (buffer));
  g_assert_cmpint (gst_buffer_memcmp (buffer, 0, "xxxx", 4), ==, 0);

  GST_MINI_OBJECT_FLAG_SET (gst_buffer_peek_memory (buffer, 0), GST_MEMORY_FLAG_READONLY);
  g_autoptr (CumemGstFrame) read_only = test_frame_new (sample);
  test_fails (cumem_memory_set_uint8 (get_memory (read_only), 0, NULL, &error), CUMEM_ERROR_READ_ONLY);
}

/* It is wrapped once, also if no frame is held in between, and ends with GStreamer's last use of it. */
static void
test_context_lifetime (void)
{
  GstCudaContext *context = gst_cuda_context_new (0);
  GstSample *first = cuda_sample_new (context, NULL, "RGB", 8, 8),
            *second = cuda_sample_new (context, NULL, "RGB", 9, 9);
  CumemGstFrame *frame = test_frame_new (first);
  CumemContext *wrapped = cumem_memory_get_context (get_memory (frame));

  g_assert_cmphex (cumem_context_get_handle (wrapped), ==, (guintptr) gst_cuda_context_get_handle (context));
  g_object_add_weak_pointer (G_OBJECT (wrapped), (gpointer *) &wrapped);
  g_object_add_weak_pointer (G_OBJECT (context), (gpointer *) &context);
  g_object_unref (frame);
  frame = test_frame_new (second);
  g_assert_true (cumem_memory_get_context (get_memory (frame)) == wrapped);

  gst_sample_unref (first);
  gst_sample_unref (second);
  gst_object_unref (context);
  g_assert_nonnull (context);
  g_object_unref (frame);
  g_assert_null (wrapped);
  test_eventually (g_atomic_pointer_get (&context) == NULL);
}

static void
test_layouts (void)
{
  g_autoptr (GstSample) sample = cuda_sample_new (gst_context, NULL, "NV12", 64, 48);
  GstBuffer *buffer = gst_sample_get_buffer (sample);
  GstVideoMeta *meta = gst_buffer_get_video_meta (buffer);
  g_autoptr (GstCaps) larger = test_caps_new ("NV12", 64, 50, TRUE);
  guint64 chroma = get_address (buffer) + meta->offset[1];

  meta->stride[1] *= 2;
  test_fails_saying (cumem_gst_frame_new (sample, NULL, &error), CUMEM_ERROR_OUT_OF_RANGE, "Plane 1*");

  g_assert_true (gst_buffer_remove_meta (buffer, (GstMeta *) meta));
  g_autoptr (CumemGstFrame) frame = test_frame_new (sample);
  g_assert_cmphex (cumem_tensor_get_address (cumem_gst_frame_get_plane (frame, 1)), ==, chroma);

  gst_sample_set_caps (sample, larger);
  test_fails_saying (cumem_gst_frame_new (sample, NULL, &error), CUMEM_ERROR_INVALID_ARGUMENT, "*size of its caps");
}

int
main (int argc, char **argv)
{
  const char *formats[] = { "RGB", "BGRA", "NV12", "I420", "P010_10LE" };

  test_offer_emulator_to_gstreamer ();
  test_gst_init (&argc, &argv);
  g_assert_true (gst_cuda_load_library ());
  g_assert_cmpint (CuInit (0), ==, CUDA_SUCCESS);
  gst_cuda_memory_init_once ();
  gst_context = gst_cuda_context_new (0);
  gst_stream = gst_cuda_stream_new (gst_context);

  for (guint i = 0; i < G_N_ELEMENTS (formats); i++)
    {
      g_autofree char *path = g_strconcat ("/gst/cuda/borrow/", formats[i], NULL);

      g_test_add_data_func (path, formats[i], test_borrow);
    }
  test_add_for_formats ("/gst/cuda/copy-back", test_copy_back);
  g_test_add_func ("/gst/cuda/share-back", test_share_back);
  g_test_add_func ("/gst/cuda/follows-producer", test_follows_producer);
  g_test_add_func ("/gst/cuda/buffer-waits-for-consumer", test_buffer_waits_for_consumer);
  g_test_add_func ("/gst/cuda/writes", test_writes);
  g_test_add_func ("/gst/cuda/context-lifetime", test_context_lifetime);
  g_test_add_func ("/gst/cuda/layouts", test_layouts);

  int status = g_test_run ();
  gst_clear_cuda_stream (&gst_stream);
  gst_clear_object (&gst_context);
  test_gst_deinit ();
  return status;
}
