/* Takes pitched video frames from a GStreamer pipeline to the GPU and back, two at a time, and checks them. */
#include <cumem/cumem.h>
#include <gst/app/gstappsink.h>
#include <gst/video/video.h>
#include <string.h>

#define SKIPPED 77
#define N_FRAMES 24

/* A row of 1,001 RGB pixels has 3,003 bytes, which GStreamer pads to 3,004. */
#define WIDTH 1001
#define HEIGHT 240
#define CHANNELS 3
#define ROW_SIZE ((gsize) WIDTH * CHANNELS)

#define PIPELINE                                                                                                       \
  "videotestsrc pattern=snow num-buffers=" G_STRINGIFY (N_FRAMES) " ! video/x-raw,format=RGB,width=" G_STRINGIFY (WIDTH) ",height=" G_STRINGIFY (HEIGHT) " ! appsink name=sink sync=false max-buffers=2"

static const gint64 shape[] = { HEIGHT, WIDTH, CHANNELS };

/* One frame in flight. While one slot's stream works, the other slot is checked and filled. */
typedef struct
{
  CumemStream *stream;
  CumemTensor *image;  /* on the GPU, with the GPU's pitch */
  CumemTensor *result; /* pinned and packed */
  CumemTensor *pixels; /* the frame's own bytes, or NULL while the slot is idle */
  GstVideoFrame frame;
} Slot;

static gboolean
slot_init (Slot *self, CumemContext *context, GError **error)
{
  g_autoptr (CumemPinnedMemory) pinned = cumem_pinned_memory_new (context, HEIGHT * ROW_SIZE, error);

  if (pinned != NULL)
    self->result = cumem_tensor_new (CUMEM_MEMORY (pinned), CUMEM_DTYPE_UINT8, shape, 3, error);
  if (self->result != NULL)
    self->image = cumem_tensor_new_pitched (context, CUMEM_DTYPE_UINT8, shape, 3, error);
  if (self->image != NULL)
    self->stream = cumem_stream_new (context, error);
  return self->stream != NULL;
}

static void
slot_drop_frame (Slot *self)
{
  /* Dropping borrowed memory waits for the work on it, so the frame can be unmapped next. */
  g_clear_object (&self->pixels);
  if (self->frame.buffer != NULL)
    gst_video_frame_unmap (&self->frame);
  self->frame.buffer = NULL;
}

static void
slot_clear (Slot *self)
{
  slot_drop_frame (self);
  g_clear_object (&self->result);
  g_clear_object (&self->image);
  g_clear_object (&self->stream);
}

static gboolean
slot_start (Slot *self, GstSample *sample, GError **error)
{
  GstVideoInfo info;

  if (!gst_video_info_from_caps (&info, gst_sample_get_caps (sample)) ||
      !gst_video_frame_map (&self->frame, &info, gst_sample_get_buffer (sample), GST_MAP_READ))
    {
      g_set_error_literal (error, G_IO_ERROR, G_IO_ERROR_FAILED, "Cannot map a frame");
      return FALSE;
    }

  const gint64 strides[] = { GST_VIDEO_FRAME_PLANE_STRIDE (&self->frame, 0), CHANNELS, 1 };
  self->pixels = cumem_tensor_new_for_address (cumem_stream_get_context (self->stream),
                                               (guintptr) GST_VIDEO_FRAME_PLANE_DATA (&self->frame, 0),
                                               CUMEM_DTYPE_UINT8, shape, 3, strides, 3, CUMEM_ACCESS_READ, NULL, error);

  /* A kernel would go between these two copies, on the same stream. */
  return self->pixels != NULL && cumem_tensor_copy_from (self->image, self->pixels, self->stream, error) &&
         cumem_tensor_copy_from (self->result, self->image, self->stream, error);
}

/* Waits for the slot's frame, if it has one, and counts it if it came back unchanged. */
static gboolean
slot_finish (Slot *self, guint *n_equal, GError **error)
{
  CumemMemory *memory = cumem_tensor_get_memory (self->result);
  gboolean equal = TRUE;

  if (self->pixels == NULL)
    return TRUE;

  /* Mapping waits for this slot's copies, and not for the other's. */
  const guint8 *rows = cumem_memory_map (memory, CUMEM_ACCESS_READ, error);
  if (rows == NULL)
    return FALSE;

  const guint8 *original = GST_VIDEO_FRAME_PLANE_DATA (&self->frame, 0);
  gsize pitch = GST_VIDEO_FRAME_PLANE_STRIDE (&self->frame, 0);
  for (gsize y = 0; y < HEIGHT; y++)
    equal &= memcmp (rows + y * ROW_SIZE, original + y * pitch, ROW_SIZE) == 0;

  cumem_memory_unmap (memory, CUMEM_ACCESS_READ);
  slot_drop_frame (self);
  *n_equal += equal;
  return TRUE;
}

static gboolean
run (GstAppSink *sink, guint *n_equal, GError **error)
{
  CumemContext *context = cumem_context_get_default (error);
  Slot slots[2] = { 0 };
  gboolean ok = context != NULL && slot_init (&slots[0], context, error) && slot_init (&slots[1], context, error);

  for (guint i = 0; ok; i++)
    {
      g_autoptr (GstSample) sample = gst_app_sink_try_pull_sample (sink, 60 * GST_SECOND);

      if (sample == NULL)
        break;
      ok = slot_finish (&slots[i % 2], n_equal, error) && slot_start (&slots[i % 2], sample, error);
    }

  for (guint i = 0; i < 2; i++)
    {
      ok = ok && slot_finish (&slots[i], n_equal, error);
      slot_clear (&slots[i]);
    }
  return ok;
}

int
main (int argc, char **argv)
{
  g_autoptr (GError) error = NULL;
  guint n_equal = 0;

  gst_init (&argc, &argv);
  g_autoptr (GstElement) pipeline = gst_parse_launch_full (PIPELINE, NULL, GST_PARSE_FLAG_FATAL_ERRORS, &error);
  if (pipeline == NULL)
    {
      g_printerr ("%s; GStreamer's base plugins are needed\n", error->message);
      return g_error_matches (error, GST_PARSE_ERROR, GST_PARSE_ERROR_NO_SUCH_ELEMENT) ? SKIPPED : 1;
    }

  g_autoptr (GstElement) sink = gst_bin_get_by_name (GST_BIN (pipeline), "sink");
  gst_element_set_state (pipeline, GST_STATE_PLAYING);
  if (run (GST_APP_SINK (sink), &n_equal, &error))
    g_print ("%u of %d frames came back equal\n", n_equal, N_FRAMES);
  else
    g_printerr ("%s\n", error->message);

  gst_element_set_state (pipeline, GST_STATE_NULL);
  return n_equal == N_FRAMES ? 0 : 1;
}
