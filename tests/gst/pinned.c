/* The allocator, its buffer pool and the element cumempin. */
#include "config.h"

#include <gst/check/gstharness.h>
#include <string.h>

#include "tests/gst/support.h"

static gboolean
is_pinned (GstMemory *memory)
{
  GstMapInfo map;

  g_assert_true (gst_memory_map (memory, &map, GST_MAP_READ));
  CumemMemoryKind kind = cumem_context_query_kind (test_context (), (guintptr) map.data);
  gst_memory_unmap (memory, &map);
  return gst_memory_is_type (memory, CUMEM_GST_MEMORY_TYPE_NAME) && kind == CUMEM_MEMORY_KIND_PINNED;
}

static void
test_params (void)
{
  g_autoptr (GstAllocator) allocator = cumem_gst_allocator_new (test_context ());
  GstAllocationParams params = { GST_MEMORY_FLAG_ZERO_PREFIXED | GST_MEMORY_FLAG_ZERO_PADDED, 4095, 16, 32 };
  const guint8 zeros[32] = { 0 };

  /* The second one gets the bytes that the first has written. */
  for (int i = 0; i < 2; i++)
    {
      g_autoptr (GstMemory) memory = gst_allocator_alloc (allocator, 100, &params);
      GstMapInfo map;

      g_assert_true (is_pinned (memory));
      g_assert_true (gst_memory_map (memory, &map, GST_MAP_READWRITE));
      g_assert_cmpuint (map.size, ==, 100);
      g_assert_cmpuint ((guintptr) map.data % 4096, ==, 16);
      test_assert_same (map.data - 16, zeros, 16);
      test_assert_same (map.data + 100, zeros, 32);
      memset (map.data - 16, 1, 148);
      gst_memory_unmap (memory, &map);
    }
}

static void
test_share_and_copy (void)
{
  g_autoptr (GstAllocator) allocator = cumem_gst_allocator_new (NULL);
  g_autoptr (GstBuffer) whole = gst_buffer_new_allocate (allocator, 10, NULL);
  gsize offset = 0;

  gst_buffer_fill (whole, 0, "0123456789", 10);
  g_autoptr (GstBuffer) first = gst_buffer_copy_region (whole, GST_BUFFER_COPY_MEMORY, 2, 3);
  g_autoptr (GstBuffer) second = gst_buffer_copy_region (whole, GST_BUFFER_COPY_MEMORY, 5, -1);
  g_autoptr (GstBuffer) copy = gst_buffer_copy_deep (second);
  gst_clear_buffer (&whole);

  g_assert_true (gst_memory_is_span (gst_buffer_peek_memory (first, 0), gst_buffer_peek_memory (second, 0), &offset));
  g_assert_cmpuint (offset, ==, 2);
  g_assert_false (gst_memory_is_span (gst_buffer_peek_memory (second, 0), gst_buffer_peek_memory (first, 0), NULL));
  g_assert_false (gst_memory_map (gst_buffer_peek_memory (first, 0), &(GstMapInfo){ 0 }, GST_MAP_WRITE));
  g_assert_cmpint (gst_buffer_memcmp (first, 0, "234", 3), ==, 0);
  g_assert_cmpint (gst_buffer_memcmp (copy, 0, "56789", 5), ==, 0);
  g_assert_true (is_pinned (gst_buffer_peek_memory (copy, 0)));
}

static void
test_limits (void)
{
  g_autoptr (CumemContext) context = cumem_context_new_emulated (16 * MIB, NULL);
  CumemPool *pool = cumem_context_get_pool (context, CUMEM_MEMORY_KIND_PINNED);
  g_autoptr (GstAllocator) allocator = cumem_gst_allocator_new (context);
  GstMemory *memory = gst_allocator_alloc (allocator, MIB, NULL);

  g_assert_cmpuint (cumem_pool_get_used (pool), >=, MIB);
  gst_memory_unref (memory);
  g_assert_cmpuint (cumem_pool_get_used (pool), ==, 0);

  g_assert_null (gst_allocator_alloc (allocator, G_MAXSIZE, NULL));
  cumem_pool_set_limit (pool, KIB);
  g_assert_null (gst_allocator_alloc (allocator, MIB, NULL));
}

static void
test_pool (void)
{
  g_autoptr (GstBufferPool) pool = cumem_gst_buffer_pool_new (test_context ());
  g_autoptr (GstCaps) caps = test_caps_new ("NV12", 33, 17, FALSE);
  GstStructure *config = gst_buffer_pool_get_config (pool);
  GstVideoAlignment alignment = { .padding_left = 6, .padding_top = 2, .stride_align = { 63, 63 } };
  GstBuffer *buffer = NULL, *again = NULL;

  gst_buffer_pool_config_set_params (config, caps, KIB, 0, 1);
  gst_buffer_pool_config_set_allocator (config, NULL, &(GstAllocationParams){ .align = 63 });
  gst_buffer_pool_config_add_option (config, GST_BUFFER_POOL_OPTION_VIDEO_META);
  gst_buffer_pool_config_add_option (config, GST_BUFFER_POOL_OPTION_VIDEO_ALIGNMENT);
  gst_buffer_pool_config_set_video_alignment (config, &alignment);
  g_assert_true (gst_buffer_pool_set_config (pool, config));
  g_assert_true (gst_buffer_pool_set_active (pool, TRUE));

  g_assert_cmpint (gst_buffer_pool_acquire_buffer (pool, &buffer, NULL), ==, GST_FLOW_OK);
  g_assert_true (is_pinned (gst_buffer_peek_memory (buffer, 0)));
  g_assert_cmpint (gst_buffer_get_video_meta (buffer)->stride[0] % 64, ==, 0);

  GstSample *sample = test_sample_new (buffer, gst_caps_ref (caps));
  g_autoptr (CumemGstFrame) frame = test_frame_new (sample);
  test_assert_frame (frame, buffer, caps);
  gst_sample_unref (sample);

  g_assert_cmpint (gst_buffer_pool_acquire_buffer (pool, &again, NULL), ==, GST_FLOW_OK);
  g_assert_true (again == buffer);
  gst_buffer_unref (again);
  g_assert_true (gst_buffer_pool_set_active (pool, FALSE));
}

static GstQuery *
query_allocation (GstHarness *harness, const char *caps_text)
{
  g_autoptr (GstCaps) caps = gst_caps_from_string (caps_text);
  GstQuery *query = gst_query_new_allocation (caps, TRUE);

  gst_harness_set_src_caps (harness, gst_caps_ref (caps));
  g_assert_true (gst_pad_peer_query (harness->srcpad, query));
  return query;
}

static gboolean
offers_allocator (GstQuery *query, GstAllocationParams *params)
{
  g_autoptr (GstAllocator) allocator = NULL;

  gst_query_parse_nth_allocation_param (query, 0, &allocator, params);
  return CUMEM_GST_IS_ALLOCATOR (allocator);
}

static void
test_element_offers (void)
{
  GstHarness *harness = gst_harness_new ("cumempin");
  g_autoptr (GstBufferPool) pool = NULL;
  GstAllocationParams params = { .align = 127 };
  guint size = 0;

  gst_harness_set_propose_allocator (harness, NULL, &params);
  gst_harness_add_propose_allocation_meta (harness, GST_VIDEO_META_API_TYPE, NULL);

  g_autoptr (GstQuery) video = query_allocation (harness, "video/x-raw,format=RGBA,width=10,height=5");
  gst_query_parse_nth_allocation_pool (video, 0, &pool, &size, NULL, NULL);
  g_assert_true (CUMEM_GST_IS_BUFFER_POOL (pool));
  g_assert_cmpuint (size, ==, 200);
  g_assert_true (offers_allocator (video, &params));
  g_assert_cmpuint (params.align, ==, 127);
  g_assert_true (gst_query_find_allocation_meta (video, GST_VIDEO_META_API_TYPE, NULL));

  g_autoptr (GstQuery) audio = query_allocation (harness, "audio/x-raw");
  g_assert_cmpuint (gst_query_get_n_allocation_pools (audio), ==, 0);
  g_assert_true (offers_allocator (audio, NULL));

  g_autoptr (GstQuery) on_gpu = query_allocation (harness, "video/x-raw(memory:GLMemory),format=RGBA,width=1,height=1");
  g_assert_false (offers_allocator (on_gpu, NULL));

  GstBuffer *buffer = gst_buffer_new_allocate (NULL, 4, NULL);
  g_autoptr (GstBuffer) passed = gst_harness_push_and_pull (harness, buffer);
  g_assert_true (passed == buffer);
  gst_harness_teardown (harness);
}

static void
test_element_context (void)
{
  g_autoptr (CumemContext) context = cumem_context_new_emulated (16 * MIB, NULL), told = NULL;
  GstHarness *harness = gst_harness_new ("cumempin");

  g_object_set (harness->element, "context", context, NULL);
  g_object_get (harness->element, "context", &told, NULL);
  g_assert_true (told == context);

  gst_harness_add_src_parse (harness, "videotestsrc ! capsfilter caps=video/x-raw,format=RGB,width=64,height=64",
                             FALSE);
  g_assert_cmpint (gst_harness_push_from_src (harness), ==, GST_FLOW_OK);
  g_assert_cmpuint (cumem_pool_get_used (cumem_context_get_pool (context, CUMEM_MEMORY_KIND_PINNED)), >=, 64 * 64 * 3);
  gst_harness_teardown (harness);
}

/* The source renegotiates, and its frames stay pinned. */
static void
test_pipeline (void)
{
  const char *formats[] = { "RGBA", "NV12", "GRAY8" };
  g_autoptr (GstElement) pipeline = NULL;

  test_ok (pipeline =
               gst_parse_launch ("videotestsrc pattern=snow ! capsfilter name=filter caps=video/x-raw,format=I420 "
                                 "! cumempin ! appsink name=sink sync=false max-buffers=1",
                                 &error));
  g_autoptr (GstElement) filter = gst_bin_get_by_name (GST_BIN (pipeline), "filter");
  g_autoptr (GstElement) sink = gst_bin_get_by_name (GST_BIN (pipeline), "sink");
  gst_element_set_state (pipeline, GST_STATE_PLAYING);

  for (int i = 0; i < (int) G_N_ELEMENTS (formats);)
    {
      g_autoptr (GstCaps) caps = test_caps_new (formats[i], 65 + i, 33, FALSE);
      g_autoptr (GstSample) sample = NULL;

      g_signal_emit_by_name (sink, "try-pull-sample", 60 * GST_SECOND, &sample);
      g_assert_true (is_pinned (gst_buffer_peek_memory (gst_sample_get_buffer (sample), 0)));

      g_autoptr (CumemGstFrame) frame = test_frame_new (sample);
      test_assert_frame (frame, gst_sample_get_buffer (sample), gst_sample_get_caps (sample));
      if (gst_caps_can_intersect (caps, gst_sample_get_caps (sample)))
        i++;
      else
        g_object_set (filter, "caps", caps, NULL);
    }
  gst_element_set_state (pipeline, GST_STATE_NULL);
}

int
main (int argc, char **argv)
{
  test_gst_init (&argc, &argv);
  g_test_add_func ("/gst/pinned/params", test_params);
  g_test_add_func ("/gst/pinned/share-and-copy", test_share_and_copy);
  g_test_add_func ("/gst/pinned/limits", test_limits);
  g_test_add_func ("/gst/pinned/pool", test_pool);
  g_test_add_func ("/gst/pinned/element-offers", test_element_offers);
  g_test_add_func ("/gst/pinned/element-context", test_element_context);
  g_test_add_func ("/gst/pinned/pipeline", test_pipeline);

  int status = g_test_run ();
  test_gst_deinit ();
  return status;
}
