/* Frames in system memory as tensors, and back. */
#include "config.h"

#include <gst/check/gstharness.h>

#include "tests/gst/support.h"
#include "tests/support/tensors.h"

static void
assert_round_trip (GstSample *sample)
{
  GstCaps *caps = gst_sample_get_caps (sample);
  g_autoptr (CumemGstFrame) frame = test_frame_new (sample);
  g_autoptr (GstBuffer) back = test_buffer_new (caps, frame);

  g_assert_false (cumem_gst_frame_is_borrowed (frame));
  g_assert_true (cumem_tensor_is_contiguous (cumem_gst_frame_get_plane (frame, 0)));
  test_assert_frame (frame, gst_sample_get_buffer (sample), caps);
  test_assert_frame (frame, back, caps);

  /* As an element sees it that ignores the meta. */
  g_assert_true (gst_buffer_remove_meta (back, (GstMeta *) gst_buffer_get_video_meta (back)));
  test_assert_frame (frame, back, caps);
}

static void
test_sizes (const TestFormat *format)
{
  const int sizes[][2] = { { 1, 1 }, { 64, 48 }, { 33, 17 }, { 1001, 3 }, { 2, 5 } };

  for (guint i = 0; i < G_N_ELEMENTS (sizes); i++)
    {
      g_autoptr (GstSample) sample = test_sample_new_plain (format->name, sizes[i][0], sizes[i][1]);

      assert_round_trip (sample);
    }
}

/* Each plane has a memory of its own, an offset and an odd stride; the meta is larger than the caps. */
static void
test_meta (const TestFormat *format)
{
  GstVideoFormat id = gst_video_format_from_string (format->name);
  guint n_planes = gst_video_format_get_info (id)->n_planes;
  const gsize plane_size = 8 * KIB;

  for (int bottom_up = 0; bottom_up < 2; bottom_up++)
    {
      GstBuffer *buffer = gst_buffer_new ();
      gsize offsets[GST_VIDEO_MAX_PLANES] = { 0 };
      int strides[GST_VIDEO_MAX_PLANES] = { 0 };

      for (guint i = 0; i < n_planes; i++)
        {
          gst_buffer_append_memory (buffer, gst_allocator_alloc (NULL, plane_size, NULL));
          offsets[i] = i * plane_size + (bottom_up ? 7 * KIB : 5);
          strides[i] = (301 + (int) i) * (bottom_up ? -1 : 1);
        }
      gst_buffer_add_video_meta_full (buffer, GST_VIDEO_FRAME_FLAG_NONE, id, 36, 20, n_planes, offsets, strides);

      g_autoptr (GstSample) sample = test_sample_new (buffer, test_caps_new (format->name, 33, 17, FALSE));
      assert_round_trip (sample);
    }
}

static void
test_caps_change (void)
{
  const char *formats[] = { "NV12", "RGB", "P010_10LE", "I420", "GRAY8" };
  GstHarness *harness = gst_harness_new_parse ("cumempin ! appsink name=sink sync=false async=false");
  g_autoptr (GstElement) sink = gst_harness_find_element (harness, "appsink");

  for (int i = 0; i < (int) G_N_ELEMENTS (formats); i++)
    {
      g_autoptr (GstSample) pushed = test_sample_new_plain (formats[i], 31 + 9 * i, 40 - 3 * i);
      g_autoptr (GstSample) pulled = NULL;

      gst_harness_set_src_caps (harness, gst_caps_ref (gst_sample_get_caps (pushed)));
      g_assert_cmpint (gst_harness_push (harness, gst_buffer_ref (gst_sample_get_buffer (pushed))), ==, GST_FLOW_OK);
      g_signal_emit_by_name (sink, "pull-sample", &pulled);

      g_autoptr (CumemGstFrame) frame = test_frame_new (pulled);
      test_assert_frame (frame, gst_sample_get_buffer (pushed), gst_sample_get_caps (pushed));
    }
  gst_harness_teardown (harness);
}

static void
test_lifetime (void)
{
  g_autoptr (CumemContext) context = cumem_context_new_emulated (16 * MIB, NULL);
  CumemPool *pool = cumem_context_get_pool (context, CUMEM_MEMORY_KIND_DEVICE);
  g_autoptr (GstSample) sample = test_sample_new_plain ("NV12", 64, 48);
  g_autoptr (CumemGstFrame) frame = cumem_gst_frame_new (sample, context, NULL);
  g_autoptr (CumemTensor) row = cumem_tensor_select (cumem_gst_frame_get_plane (frame, 0), 0, 0, NULL);
  guint8 expected[64];

  g_assert_true (cumem_memory_get_context (cumem_tensor_get_memory (row)) == context);
  g_assert_true (gst_buffer_is_writable (gst_sample_get_buffer (sample)));

  cumem_gst_frame_close (frame);
  test_fails (cumem_tensor_select (cumem_gst_frame_get_plane (frame, 1), 0, 0, &error), CUMEM_ERROR_CLOSED);

  g_autoptr (GBytes) pixels = test_tensor_gather (row);
  gst_buffer_extract (gst_sample_get_buffer (sample), 0, expected, sizeof expected);
  test_assert_same (g_bytes_get_data (pixels, NULL), expected, sizeof expected);
  g_clear_object (&row);
  g_assert_cmpuint (cumem_pool_get_used (pool), ==, 0);

  cumem_pool_set_limit (pool, 1);
  test_fails (cumem_gst_frame_new (sample, context, &error), CUMEM_ERROR_OUT_OF_MEMORY);
}

static void
assert_refused (GstBuffer *buffer, const char *caps, CumemError code, const char *message)
{
  g_autoptr (GstSample) sample = test_sample_new (buffer, gst_caps_from_string (caps));

  test_fails_saying (cumem_gst_frame_new (sample, NULL, &error), code, message);
}

static GstBuffer *
grey_buffer_new (gsize size, gsize offset, int stride)
{
  GstBuffer *buffer = gst_buffer_new_allocate (NULL, size, NULL);

  gst_buffer_add_video_meta_full (buffer, GST_VIDEO_FRAME_FLAG_NONE, GST_VIDEO_FORMAT_GRAY8, 8, 8, 1,
                                  (gsize[GST_VIDEO_MAX_PLANES]){ offset }, (int[GST_VIDEO_MAX_PLANES]){ stride });
  return buffer;
}

static void
test_bad_samples (void)
{
  const char *grey = "video/x-raw,format=GRAY8,width=8,height=8";
  const char *not_video[] = { "audio/x-raw",
                              "video/x-h264,width=8,height=8",
                              "video/x-raw,format=RGB",
                              "ANY",
                              "EMPTY",
                              "video/x-raw,format=RGB,width=[1,8],height=8",
                              "video/x-raw,format=RGB,width=0,height=8" };
  const char *others[] = { "YUY2", "Y444", "NV21", "RGB16", "GRAY16_BE", "v210", "NV12_64Z32", "GBR" };
  g_autoptr (GstSample) empty = gst_sample_new (NULL, NULL, NULL, NULL);
  GstBuffer *cropped = grey_buffer_new (64, 0, 8);

  test_fails_saying (cumem_gst_frame_new (empty, NULL, &error), CUMEM_ERROR_INVALID_ARGUMENT, "*lacks a buffer*");
  for (guint i = 0; i < G_N_ELEMENTS (not_video); i++)
    assert_refused (grey_buffer_new (64, 0, 8), not_video[i], CUMEM_ERROR_INVALID_ARGUMENT, "*not those of raw video*");
  for (guint i = 0; i < G_N_ELEMENTS (others); i++)
    {
      g_autoptr (GstSample) sample = test_sample_new_plain (others[i], 64, 64);
      g_autofree char *message = g_strdup_printf ("*%s is not supported*RGB*NV12*", others[i]);

      test_fails_saying (cumem_gst_frame_new (sample, NULL, &error), CUMEM_ERROR_NOT_SUPPORTED, message);
    }

  assert_refused (gst_buffer_new_allocate (NULL, 63, NULL), grey, CUMEM_ERROR_INVALID_ARGUMENT, "*63 bytes*GRAY8*");
  assert_refused (gst_buffer_new_allocate (NULL, 0, NULL), grey, CUMEM_ERROR_INVALID_ARGUMENT, "* 0 bytes*");
  assert_refused (grey_buffer_new (64, 64, 8), grey, CUMEM_ERROR_INVALID_ARGUMENT, "Cannot map*");
  assert_refused (grey_buffer_new (64, 1, 8), grey, CUMEM_ERROR_OUT_OF_RANGE, "Plane 0*");
  assert_refused (grey_buffer_new (64, 0, G_MAXINT), grey, CUMEM_ERROR_OUT_OF_RANGE, "Plane 0*");
  assert_refused (grey_buffer_new (64, 55, -8), grey, CUMEM_ERROR_OUT_OF_RANGE, "Plane 0*");
  assert_refused (grey_buffer_new (512, 0, 8), "video/x-raw,format=RGB,width=8,height=8", CUMEM_ERROR_INVALID_ARGUMENT,
                  "*GstVideoMeta*");
  assert_refused (grey_buffer_new (512, 0, 8), "video/x-raw,format=GRAY8,width=8,height=9",
                  CUMEM_ERROR_INVALID_ARGUMENT, "*GstVideoMeta*");
  gst_buffer_add_video_crop_meta (cropped)->x = 2;
  assert_refused (cropped, grey, CUMEM_ERROR_NOT_SUPPORTED, "*GstVideoCropMeta*");
}

/* A row of 5 RGB pixels has one byte of padding. */
static void
test_any_tensor (CumemMemoryKind kind)
{
  g_autoptr (GstCaps) caps = test_caps_new ("RGB", 5, 7, FALSE);
  g_autoptr (CumemTensor) tensor = test_tensor_new_scattered (kind, CUMEM_DTYPE_UINT8, SHAPE (7, 5, 3));
  g_autoptr (GBytes) pixels = test_tensor_gather (tensor);
  g_autoptr (GstBuffer) buffer = NULL;

  test_ok (buffer = cumem_gst_buffer_new_for_tensors (caps, &tensor, 1, &error));
  g_assert_cmpuint (gst_buffer_get_size (buffer), ==, 7 * 16);
  for (gsize y = 0; y < 7; y++)
    {
      g_assert_cmpint (gst_buffer_memcmp (buffer, y * 16, (char *) g_bytes_get_data (pixels, NULL) + y * 15, 15), ==,
                       0);
      g_assert_cmpint (gst_buffer_memcmp (buffer, y * 16 + 15, "", 1), ==, 0);
    }
}

static void
test_queued_work (void)
{
  g_autoptr (GstCaps) caps = test_caps_new ("GRAY8", 4, 1, FALSE);
  g_autoptr (CumemTensor) tensor = test_tensor_new (CUMEM_MEMORY_KIND_DEVICE, CUMEM_DTYPE_UINT8, SHAPE (1, 4, 1));
  g_autoptr (CumemStream) stream = test_stream_new ();
  g_autoptr (GstBuffer) buffer = NULL;

  test_stall (stream, 30);
  test_ok (cumem_memory_set_uint8 (cumem_tensor_get_memory (tensor), 'x', stream, &error));
  test_ok (buffer = cumem_gst_buffer_new_for_tensors (caps, &tensor, 1, &error));
  g_assert_cmpint (gst_buffer_memcmp (buffer, 0, "xxxx", 4), ==, 0);
}

static void
assert_not_made (const char *caps_text, CumemTensor *tensor, gsize n_planes, CumemError code, const char *message)
{
  g_autoptr (GstCaps) caps = gst_caps_from_string (caps_text);
  CumemTensor *planes[] = { tensor, tensor };

  test_fails_saying (cumem_gst_buffer_new_for_tensors (caps, planes, n_planes, &error), code, message);
}

static void
test_bad_tensors (void)
{
  g_autoptr (CumemContext) emulated = cumem_context_new_emulated (16 * MIB, NULL);
  g_autoptr (CumemTensor) grey = cumem_tensor_new_pitched (emulated, CUMEM_DTYPE_UINT8, SHAPE (5, 7, 1), NULL);

  assert_not_made ("video/x-raw,format=GRAY8,width=7,height=5", grey, 0, CUMEM_ERROR_SIZE_MISMATCH, "*is 1, not 0");
  assert_not_made ("video/x-raw,format=NV12,width=7,height=5", grey, 2, CUMEM_ERROR_SIZE_MISMATCH, "Plane 1*[3, 4, 2]");
  assert_not_made ("video/x-raw,format=GRAY16_LE,width=7,height=5", grey, 1, CUMEM_ERROR_INVALID_ARGUMENT, "*uint16*");
  assert_not_made ("video/x-raw,format=YUY2,width=7,height=5", grey, 1, CUMEM_ERROR_NOT_SUPPORTED, "*YUY2*");
  assert_not_made ("video/x-raw,format=GRAY8", grey, 1, CUMEM_ERROR_INVALID_ARGUMENT, "*raw video*");
  assert_not_made ("video/x-raw(memory:CUDAMemory),format=GRAY8,width=7,height=5", grey, 1, CUMEM_ERROR_NOT_SUPPORTED,
                   cumem_gst_supports_cuda_memory () ? "*CUDA context*" : "*built without*");
  assert_not_made ("video/x-raw(memory:GLMemory),format=GRAY8,width=7,height=5", grey, 1, CUMEM_ERROR_NOT_SUPPORTED,
                   "*GLMemory*");
  cumem_tensor_close (grey);
  assert_not_made ("video/x-raw,format=GRAY8,width=7,height=5", grey, 1, CUMEM_ERROR_CLOSED, "?*");
}

int
main (int argc, char **argv)
{
  test_gst_init (&argc, &argv);
  test_add_for_formats ("/gst/frames/sizes", test_sizes);
  test_add_for_formats ("/gst/frames/meta", test_meta);
  g_test_add_func ("/gst/frames/caps-change", test_caps_change);
  g_test_add_func ("/gst/frames/lifetime", test_lifetime);
  g_test_add_func ("/gst/frames/bad-samples", test_bad_samples);
  test_add_for_kinds ("/gst/frames/any-tensor", test_any_tensor);
  g_test_add_func ("/gst/frames/queued-work", test_queued_work);
  g_test_add_func ("/gst/frames/bad-tensors", test_bad_tensors);

  int status = g_test_run ();
  test_gst_deinit ();
  return status;
}
