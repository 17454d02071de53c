#include "config.h"

#include "tests/gst/support.h"

#include "tests/support/tensors.h"

static const TestFormat formats[] = {
  { "RGB", CUMEM_DTYPE_UINT8, { 3 } },        { "BGR", CUMEM_DTYPE_UINT8, { 3 } },
  { "RGBA", CUMEM_DTYPE_UINT8, { 4 } },       { "BGRA", CUMEM_DTYPE_UINT8, { 4 } },
  { "ARGB", CUMEM_DTYPE_UINT8, { 4 } },       { "ABGR", CUMEM_DTYPE_UINT8, { 4 } },
  { "RGBx", CUMEM_DTYPE_UINT8, { 4 } },       { "BGRx", CUMEM_DTYPE_UINT8, { 4 } },
  { "xRGB", CUMEM_DTYPE_UINT8, { 4 } },       { "xBGR", CUMEM_DTYPE_UINT8, { 4 } },
  { "ARGB64", CUMEM_DTYPE_UINT16, { 4 } },    { "RGBA64_LE", CUMEM_DTYPE_UINT16, { 4 } },
  { "BGRA64_LE", CUMEM_DTYPE_UINT16, { 4 } }, { "ARGB64_LE", CUMEM_DTYPE_UINT16, { 4 } },
  { "ABGR64_LE", CUMEM_DTYPE_UINT16, { 4 } }, { "GRAY8", CUMEM_DTYPE_UINT8, { 1 } },
  { "GRAY16_LE", CUMEM_DTYPE_UINT16, { 1 } }, { "NV12", CUMEM_DTYPE_UINT8, { 1, 2 } },
  { "I420", CUMEM_DTYPE_UINT8, { 1, 1, 1 } }, { "P010_10LE", CUMEM_DTYPE_UINT16, { 1, 2 } },
};

void
test_gst_init (int *argc, char ***argv)
{
  g_setenv ("GST_TRACERS", "leaks", TRUE);
  /* First, since other plugins may warn while they are scanned. */
  gst_init (NULL, NULL);
  test_init (argc, argv);
  test_context ();
}

void
test_gst_deinit (void)
{
  GList *tracers = gst_tracing_get_active_tracers ();

  g_assert_nonnull (tracers);
  g_list_free_full (tracers, gst_object_unref);

  /* The tracer warns here, and warnings are fatal. GST_DEBUG=GST_TRACER:7 lists the objects. */
  gst_deinit ();
}

void
test_add_for_formats (const char *path, void (*func) (const TestFormat *format))
{
  for (guint i = 0; i < G_N_ELEMENTS (formats); i++)
    {
      g_autofree char *name = g_strconcat (path, "/", formats[i].name, NULL);

      g_test_add_data_func (name, &formats[i], (GTestDataFunc) func);
    }
}

static const TestFormat *
find_format (const char *name)
{
  for (guint i = 0; i < G_N_ELEMENTS (formats); i++)
    if (g_str_equal (formats[i].name, name))
      return &formats[i];
  g_assert_not_reached ();
}

GstCaps *
test_caps_new (const char *format, int width, int height, gboolean cuda)
{
  g_autofree char *text = g_strdup_printf ("video/x-raw%s,format=%s,width=%d,height=%d,framerate=30/1",
                                           cuda ? "(memory:CUDAMemory)" : "", format, width, height);

  return gst_caps_from_string (text);
}

GstSample *
test_sample_new (GstBuffer *buffer, GstCaps *caps)
{
  g_autoptr (GBytes) bytes = test_random_bytes (gst_buffer_get_size (buffer));

  gst_buffer_fill (buffer, 0, g_bytes_get_data (bytes, NULL), g_bytes_get_size (bytes));

  GstSample *sample = gst_sample_new (buffer, caps, NULL, NULL);
  gst_buffer_unref (buffer);
  gst_caps_unref (caps);
  return sample;
}

GstSample *
test_sample_new_plain (const char *format, int width, int height)
{
  GstCaps *caps = test_caps_new (format, width, height, FALSE);
  GstVideoInfo info;

  g_assert_true (gst_video_info_from_caps (&info, caps));
  return test_sample_new (gst_buffer_new_allocate (NULL, info.size, NULL), caps);
}

CumemGstFrame *
test_frame_new (GstSample *sample)
{
  CumemGstFrame *frame = NULL;

  test_ok (frame = cumem_gst_frame_new (sample, NULL, &error));
  return frame;
}

GstBuffer *
test_buffer_new (GstCaps *caps, CumemGstFrame *frame)
{
  CumemTensor *planes[] = { cumem_gst_frame_get_plane (frame, 0), cumem_gst_frame_get_plane (frame, 1),
                            cumem_gst_frame_get_plane (frame, 2) };
  GstBuffer *buffer = NULL;

  test_ok (buffer = cumem_gst_buffer_new_for_tensors (caps, planes, cumem_gst_frame_get_n_planes (frame), &error));
  return buffer;
}

void
test_assert_frame (CumemGstFrame *frame, GstBuffer *buffer, GstCaps *caps)
{
  GstVideoFrame mapped;
  GstVideoInfo info;
  guint i;

  g_assert_true (gst_video_info_from_caps (&info, caps));
  g_assert_true (gst_video_frame_map (&mapped, &info, buffer, GST_MAP_READ));
  g_assert_cmpint (cumem_gst_frame_get_format (frame), ==, GST_VIDEO_INFO_FORMAT (&info));

  const TestFormat *format = find_format (GST_VIDEO_INFO_NAME (&info));
  for (i = 0; i < G_N_ELEMENTS (format->components) && format->components[i] > 0; i++)
    {
      CumemTensor *plane = cumem_gst_frame_get_plane (frame, i);
      const gint64 expected[] = { i > 0 ? (info.height + 1) / 2 : info.height,
                                  i > 0 ? (info.width + 1) / 2 : info.width, format->components[i] };
      gsize row_size = expected[1] * expected[2] * cumem_dtype_get_size (format->dtype), rank = 0;
      const gint64 *shape = cumem_tensor_get_shape (plane, &rank);
      g_autoptr (GBytes) pixels = test_tensor_gather (plane);

      g_assert_cmpmem (shape, rank * sizeof *shape, expected, sizeof expected);
      g_assert_cmpint (cumem_tensor_get_dtype (plane), ==, format->dtype);
      g_assert_cmpint (cumem_memory_get_kind (cumem_tensor_get_memory (plane)), ==, CUMEM_MEMORY_KIND_DEVICE);
      for (gint64 y = 0; y < expected[0]; y++)
        test_assert_same ((const guint8 *) g_bytes_get_data (pixels, NULL) + y * row_size,
                          (const guint8 *) mapped.data[i] + y * mapped.info.stride[i], row_size);
    }

  g_assert_cmpuint (cumem_gst_frame_get_n_planes (frame), ==, i);
  g_assert_null (cumem_gst_frame_get_plane (frame, i));
  gst_video_frame_unmap (&mapped);
}
