/* Contexts, streams, pools and the calls on a memory. */

#include "config.h"

#include "tests/stress/faults/scenarios.h"

static gboolean
contexts (CumemContext *context, CumemStream *stream, GError **error)
{
  g_autoptr (GListModel) devices = NULL;
  g_autoptr (CumemContext) listed = NULL;
  g_autoptr (CumemContext) wrapped = NULL;
  g_autoptr (GAsyncResult) result = NULL;
  guint64 free_bytes, total_bytes;

  TRY (devices = cumem_device_list (error));
  g_assert_cmpuint (g_list_model_get_n_items (devices), ==, 2);
  cumem_context_new_async (1, NULL, test_store_result, &result);
  TRY (listed = cumem_context_new_finish (test_await (&result), error));
  TRY (wrapped = cumem_context_new_wrapped (cumem_context_get_handle (listed), G_OBJECT (listed), error));
  TRY (cumem_context_get_memory_info (wrapped, &free_bytes, &total_bytes, error));
  g_assert_cmpuint (total_bytes, ==, cumem_device_get_total_memory (cumem_context_get_device (listed)));
  TRY (cumem_context_push (context, error));
  TRY (cumem_context_pop (context, error));
  return cumem_context_synchronize (context, error);
}

static gboolean
dispatched (gpointer counter)
{
  test_count_call (counter);
  return G_SOURCE_REMOVE;
}

static gboolean
streams (CumemContext *context, CumemStream *stream, GError **error)
{
  g_autoptr (CumemStream) urgent = NULL;
  g_autoptr (CumemStream) wrapped = NULL;
  g_autoptr (CumemEvent) start = NULL;
  g_autoptr (CumemEvent) end = NULL;
  int *calls = g_atomic_rc_box_new0 (int);
  gboolean ok;

  ok = cumem_stream_call (stream, test_count_call, g_atomic_rc_box_acquire (calls), g_atomic_rc_box_release, error) &&
       (urgent = cumem_stream_new_full (context, -1, error)) &&
       (wrapped = cumem_stream_new_wrapped (context, cumem_stream_get_handle (urgent), G_OBJECT (urgent), error)) &&
       (start = cumem_stream_record (stream, error)) && cumem_stream_wait (wrapped, start, error) &&
       (end = cumem_stream_record (wrapped, error)) && cumem_event_synchronize (end, error);
  g_assert_true (!ok || g_atomic_int_get (calls) == 1);
  g_atomic_rc_box_release (calls);

  TRY (ok && cumem_event_query (start, error));
  TRY (cumem_event_get_elapsed (end, start, error) > 0 || *error == NULL);
  return cumem_stream_synchronize (stream, error) && cumem_stream_query (stream, error);
}

static gboolean
waits (CumemContext *context, CumemStream *stream, GError **error)
{
  g_autoptr (CumemMemory) memory = NULL;
  g_autoptr (CumemEvent) event = NULL;
  g_autoptr (GSource) source = NULL;
  g_autoptr (GAsyncResult) on_stream = NULL;
  g_autoptr (GAsyncResult) on_event = NULL;
  g_autoptr (GAsyncResult) on_memory = NULL;
  int dispatches = 0;

  TRY (memory = test_memory_try_new (context, CUMEM_MEMORY_KIND_DEVICE, SMALL, error));
  TRY (cumem_memory_set_uint8 (memory, 1, stream, error));
  TRY (event = cumem_stream_record (stream, error));

  source = cumem_event_create_source (event);
  g_source_set_callback (source, dispatched, &dispatches, NULL);
  g_source_attach (source, NULL);
  cumem_stream_synchronize_async (stream, NULL, test_store_result, &on_stream);
  cumem_event_synchronize_async (event, NULL, test_store_result, &on_event);
  cumem_memory_synchronize_async (memory, NULL, test_store_result, &on_memory);
  test_await (&on_stream);
  test_await (&on_event);
  test_await (&on_memory);
  while (dispatches == 0)
    g_main_context_iteration (NULL, TRUE);

  return cumem_stream_synchronize_finish (stream, on_stream, error) &&
         cumem_event_synchronize_finish (event, on_event, error) &&
         cumem_memory_synchronize_finish (memory, on_memory, error) && cumem_memory_synchronize (memory, error);
}

static gboolean
use_pool (CumemContext *context, CumemMemoryKind kind, CumemStream *stream, GError **error)
{
  g_autoptr (CumemPool) pool = NULL;
  g_autoptr (CumemMemory) memory = NULL;

  TRY (pool = cumem_pool_new (context, kind, error));
  for (guint iteration = 0; iteration < 3; iteration++)
    {
      CumemAllocFlags flags = CUMEM_ALLOC_FLAGS_ZEROED | (iteration == 2 ? CUMEM_ALLOC_FLAGS_DEDICATED : 0);

      g_clear_object (&memory);
      TRY (memory = cumem_pool_alloc (pool, SMALL, flags, iteration == 0 ? stream : NULL, error));
      TRY (expect_pattern (memory, "", 1, error));
      TRY (cumem_memory_set_uint8 (memory, 1, stream, error));
    }
  return cumem_pool_trim (pool, error);
}

static gboolean
device_pool (CumemContext *context, CumemStream *stream, GError **error)
{
  return use_pool (context, CUMEM_MEMORY_KIND_DEVICE, stream, error);
}

static gboolean
pinned_pool (CumemContext *context, CumemStream *stream, GError **error)
{
  return use_pool (context, CUMEM_MEMORY_KIND_PINNED, stream, error);
}

/* Through every kind, from one stream to another. */
static gboolean
copies (CumemContext *context, CumemStream *stream, GError **error)
{
  g_autoptr (CumemStream) other = NULL;
  g_autoptr (CumemMemory) memory = NULL;

  TRY (other = cumem_stream_new (context, error));
  TRY (memory = noisy_memory_new (context, CUMEM_MEMORY_KIND_DEVICE, SMALL, error));
  for (CumemMemoryKind kind = 0; kind < TEST_N_KINDS; kind++)
    {
      g_autoptr (CumemMemory) source = g_steal_pointer (&memory);

      TRY (memory = test_memory_try_new (context, kind, SMALL, error));
      TRY (cumem_memory_copy_from (memory, source, kind % 2 ? stream : other, error));
    }
  return expect (memory, noise, error);
}

static gboolean
overlap (CumemContext *context, CumemStream *stream, GError **error)
{
  g_autoptr (CumemMemory) memory = NULL;
  g_autoptr (CumemMemory) low = NULL;
  g_autoptr (CumemMemory) high = NULL;

  TRY (memory = noisy_memory_new (context, CUMEM_MEMORY_KIND_DEVICE, SMALL, error));
  TRY (low = cumem_memory_view (memory, 0, SMALL - 1, error));
  TRY (high = cumem_memory_view (memory, 1, SMALL - 1, error));
  return cumem_memory_copy_from (high, low, stream, error) && expect (high, noise, error);
}

static gboolean
between_devices (CumemContext *context, CumemStream *stream, GError **error)
{
  g_autoptr (CumemContext) other = NULL;
  g_autoptr (CumemMemory) near = NULL;
  g_autoptr (CumemMemory) far = NULL;

  TRY (other = cumem_context_new (1, error));
  TRY (near = noisy_memory_new (context, CUMEM_MEMORY_KIND_DEVICE, SMALL, error));
  TRY (far = test_memory_try_new (other, CUMEM_MEMORY_KIND_DEVICE, SMALL, error));
  return cumem_memory_copy_from (far, near, stream, error) && expect (far, noise, error);
}

static gboolean
staging (CumemContext *context, CumemStream *stream, GError **error)
{
  g_autoptr (CumemMemory) memory = noisy_memory_new (context, CUMEM_MEMORY_KIND_DEVICE, LARGE, error);

  return memory != NULL && expect (memory, noise, error);
}

static gboolean
async_transfers (CumemContext *context, CumemStream *stream, GError **error)
{
  g_autoptr (GBytes) bytes = g_bytes_new_static (noise, SMALL);
  g_autoptr (GBytes) pattern = g_bytes_new_static (noise, 4);
  g_autoptr (CumemMemory) device = NULL;
  g_autoptr (CumemMemory) pinned = NULL;
  g_autoptr (GBytes) seen = NULL;
  g_autoptr (GAsyncResult) written = NULL;
  g_autoptr (GAsyncResult) copied = NULL;
  g_autoptr (GAsyncResult) filled = NULL;
  g_autoptr (GAsyncResult) read = NULL;

  TRY (device = test_memory_try_new (context, CUMEM_MEMORY_KIND_DEVICE, SMALL, error));
  TRY (pinned = test_memory_try_new (context, CUMEM_MEMORY_KIND_PINNED, SMALL, error));
  cumem_memory_write_bytes_async (device, 0, bytes, NULL, test_store_result, &written);
  cumem_memory_copy_from_async (pinned, device, NULL, test_store_result, &copied);
  cumem_memory_set_async (device, pattern, NULL, test_store_result, &filled);
  cumem_memory_read_bytes_async (pinned, 0, SMALL, NULL, test_store_result, &read);
  test_await (&written);
  test_await (&copied);
  test_await (&filled);
  test_await (&read);

  TRY (cumem_memory_write_bytes_finish (device, written, error));
  TRY (cumem_memory_copy_from_finish (pinned, copied, error));
  TRY (cumem_memory_set_finish (device, filled, error));
  TRY (seen = cumem_memory_read_bytes_finish (pinned, read, error));
  g_assert_true (g_bytes_equal (seen, bytes));
  return expect_pattern (device, noise, 4, error);
}

static gboolean
fills (CumemContext *context, CumemStream *stream, GError **error)
{
  const gsize lengths[] = { 2, 8, SMALL / 2 };
  g_autoptr (CumemMemory) memory = NULL;

  TRY (memory = test_memory_try_new (context, CUMEM_MEMORY_KIND_DEVICE, SMALL, error));
  for (gsize i = 0; i < G_N_ELEMENTS (lengths); i++)
    {
      g_autoptr (GBytes) pattern = g_bytes_new (noise, lengths[i]);

      TRY (cumem_memory_set (memory, pattern, stream, error) && expect_pattern (memory, noise, lengths[i], error));
    }
  return TRUE;
}

static gboolean
ranges (CumemContext *context, CumemStream *stream, GError **error)
{
  g_autoptr (CumemMemory) device = NULL;
  CumemRange list[32];

  for (gsize i = 0; i < G_N_ELEMENTS (list); i++)
    list[i] = (CumemRange){ (31 - i) * 128, 0, 128 };

  TRY (device = test_memory_try_new (context, CUMEM_MEMORY_KIND_DEVICE, SMALL, error));
  for (CumemMemoryKind kind = CUMEM_MEMORY_KIND_HOST; kind <= CUMEM_MEMORY_KIND_PINNED; kind++)
    {
      g_autoptr (CumemMemory) source = noisy_memory_new (context, kind, SMALL, error);

      TRY (source != NULL && cumem_memory_copy_ranges (device, source, list, G_N_ELEMENTS (list), stream, error));
      TRY (expect_pattern (device, noise, 128, error));
    }
  return cumem_memory_copy_ranges (device, device, list, G_N_ELEMENTS (list), stream, error) &&
         expect_pattern (device, noise, 128, error);
}

static gboolean
brackets (CumemContext *context, CumemStream *stream, GError **error)
{
  g_autoptr (CumemMemory) device = NULL;
  g_autoptr (CumemMemory) pinned = NULL;
  CumemAccessGuard *guard;
  gpointer data;

  TRY (device = noisy_memory_new (context, CUMEM_MEMORY_KIND_DEVICE, SMALL, error));
  TRY (pinned = test_memory_try_new (context, CUMEM_MEMORY_KIND_PINNED, SMALL, error));
  TRY (cumem_memory_begin_access (device, CUMEM_ACCESS_WRITE, stream, error));
  TRY (cumem_memory_end_access (device, CUMEM_ACCESS_WRITE, stream, error));
  TRY (guard = cumem_access_guard_new (pinned, CUMEM_ACCESS_WRITE, stream, error));
  cumem_access_guard_free (guard);

  TRY (cumem_memory_copy_from (pinned, device, stream, error));
  TRY (data = cumem_memory_map (pinned, CUMEM_ACCESS_READ, error));
  test_assert_same (data, noise, SMALL);
  cumem_memory_unmap (pinned, CUMEM_ACCESS_READ);
  return TRUE;
}

static gboolean
borrowing (CumemContext *context, CumemStream *stream, GError **error)
{
  g_autoptr (GBytes) bytes = g_bytes_new (noise, SMALL);
  g_autoptr (CumemMemory) device = NULL;
  g_autoptr (CumemRegisteredMemory) registered = NULL;
  g_autoptr (CumemDeviceMemory) borrowed = NULL;

  TRY (device = test_memory_try_new (context, CUMEM_MEMORY_KIND_DEVICE, SMALL, error));
  TRY (registered = cumem_registered_memory_new_for_bytes (context, bytes, error));
  TRY (borrowed = cumem_device_memory_new_for_address (context, cumem_memory_get_address (device), SMALL,
                                                       CUMEM_ACCESS_READ_WRITE, NULL, error));
  TRY (cumem_memory_copy_from (CUMEM_MEMORY (borrowed), CUMEM_MEMORY (registered), stream, error));
  g_clear_object (&registered);
  g_clear_pointer (&bytes, g_bytes_unref);
  return expect (device, noise, error);
}

static gboolean
hints (CumemContext *context, CumemStream *stream, GError **error)
{
  g_autoptr (CumemMemory) memory = noisy_memory_new (context, CUMEM_MEMORY_KIND_MANAGED, SMALL, error);
  CumemManagedMemory *managed = CUMEM_MANAGED_MEMORY (memory);

  return memory != NULL &&
         cumem_managed_memory_advise (managed, CUMEM_ADVICE_SET_READ_MOSTLY, CUMEM_LOCATION_DEVICE, error) &&
         cumem_managed_memory_prefetch (managed, CUMEM_LOCATION_DEVICE, stream, error) && expect (memory, noise, error);
}

const Scenario memory_scenarios[] = {
  { "contexts", contexts },
  { "streams", streams },
  { "waits", waits },
  { "device-pool", device_pool },
  { "pinned-pool", pinned_pool },
  { "copies", copies },
  { "overlap", overlap },
  { "between-devices", between_devices },
  { "staging", staging },
  { "async-transfers", async_transfers },
  { "fills", fills },
  { "ranges", ranges },
  { "brackets", brackets },
  { "borrowing", borrowing },
  { "hints", hints },
  { NULL },
};
