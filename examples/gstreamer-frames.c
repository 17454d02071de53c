/* Takes video frames from one GStreamer pipeline to the GPU, turns them upside down there, and sends them into another. */
#include <cumem/gst/cumem-gst.h>
#include <gst/app/app.h>

#define N_FRAMES 24
#define HEIGHT 240

/* A row of 1,001 RGB pixels has 3,003 bytes, which GStreamer pads. */
#define ROW_SIZE 3003
#define PITCH 3004

/* With cumempin the source draws into pinned memory, which the GPU reads at the speed of the bus. Frames that are in
 * CUDA memory already, as those of nvh264dec, need no other code, and are not copied. */
#define PIPELINES                                                                                                      \
  "videotestsrc pattern=snow num-buffers=24 ! video/x-raw,format=RGB,width=1001,height=240 ! cumempin "                \
  "! appsink name=frames sync=false max-buffers=2 "                                                                    \
  "appsrc name=flipped format=time ! appsink name=results sync=false async=false"

static gboolean
flip (GstSample *sample, GstAppSrc *output, GError **error)
{
  g_autoptr (CumemGstFrame) frame = cumem_gst_frame_new (sample, NULL, error);
  if (frame == NULL)
    return FALSE;

  /* [height, width, 3], in device memory. A kernel could work on it here. */
  CumemTensor *image = cumem_gst_frame_get_plane (frame, 0);
  g_autoptr (CumemTensor) flipped = cumem_tensor_slice (image, 0, HEIGHT - 1, -1, -1, error);
  GstCaps *caps = gst_sample_get_caps (sample);
  GstBuffer *buffer = flipped != NULL ? cumem_gst_buffer_new_for_tensors (caps, &flipped, 1, error) : NULL;
  if (buffer == NULL)
    return FALSE;

  gst_buffer_copy_into (buffer, gst_sample_get_buffer (sample), GST_BUFFER_COPY_TIMESTAMPS, 0, -1);
  gst_app_src_set_caps (output, caps);
  gst_app_src_push_buffer (output, buffer);
  return TRUE;
}

static gboolean
is_flipped (GstSample *result, GstSample *original)
{
  gboolean equal = result != NULL;
  guint8 row[ROW_SIZE];

  for (gsize y = 0; y < HEIGHT && equal; y++)
    {
      gst_buffer_extract (gst_sample_get_buffer (original), (HEIGHT - 1 - y) * PITCH, row, ROW_SIZE);
      equal = gst_buffer_memcmp (gst_sample_get_buffer (result), y * PITCH, row, ROW_SIZE) == 0;
    }
  return equal;
}

static guint
run (GstBin *bin, GError **error)
{
  g_autoptr (GstElement) frames = gst_bin_get_by_name (bin, "frames");
  g_autoptr (GstElement) flipped = gst_bin_get_by_name (bin, "flipped");
  g_autoptr (GstElement) results = gst_bin_get_by_name (bin, "results");

  for (guint n_right = 0;;)
    {
      g_autoptr (GstSample) sample = gst_app_sink_try_pull_sample (GST_APP_SINK (frames), 60 * GST_SECOND);
      if (sample == NULL || !flip (sample, GST_APP_SRC (flipped), error))
        return n_right;

      g_autoptr (GstSample) result = gst_app_sink_try_pull_sample (GST_APP_SINK (results), 60 * GST_SECOND);
      n_right += is_flipped (result, sample);
    }
}

int
main (int argc, char **argv)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (GstElement) pipeline = NULL;
  guint n_right = 0;

  gst_init (&argc, &argv);
  if (cumem_context_get_default (&error) != NULL)
    pipeline = gst_parse_launch_full (PIPELINES, NULL, GST_PARSE_FLAG_FATAL_ERRORS, &error);
  if (pipeline != NULL)
    {
      gst_element_set_state (pipeline, GST_STATE_PLAYING);
      n_right = run (GST_BIN (pipeline), &error);
      gst_element_set_state (pipeline, GST_STATE_NULL);
    }

  if (error != NULL)
    g_printerr ("%s\n", error->message);
  g_print ("%u of %d frames came back upside down\n", n_right, N_FRAMES);
  return n_right == N_FRAMES ? 0 : 1;
}
