/* CumemBuffer. */

#include "config.h"

#include "tests/support/support.h"

#define N_THREADS 4
#define N_RECORDS 300

static CumemBuffer *
buffer_new (CumemMemoryKind kind, CumemStream *stream)
{
  g_autoptr (CumemPool) pool = NULL;

  test_ok (pool = cumem_pool_new (test_context (), kind, &error));
  return cumem_buffer_new (pool, stream);
}

static CumemMemory *
get_memory (CumemBuffer *buffer)
{
  CumemMemory *memory;

  test_ok (memory = cumem_buffer_get_memory (buffer, &error));
  return memory;
}

static void
assert_holds (CumemBuffer *buffer, gconstpointer expected, gsize size)
{
  g_autoptr (CumemMemory) memory = get_memory (buffer);

  g_assert_cmpuint (cumem_buffer_get_size (buffer), ==, size);
  g_assert_cmpuint (cumem_buffer_get_capacity (buffer), >=, size);
  g_assert_cmpint (cumem_memory_get_kind (memory), ==, cumem_pool_get_kind (cumem_buffer_get_pool (buffer)));
  test_assert_data (memory, expected, size);
}

static void
test_append (gconstpointer kind)
{
  g_autoptr (CumemStream) stream = test_stream_new ();
  g_autoptr (CumemBuffer) buffer = buffer_new (GPOINTER_TO_INT (kind), NULL);
  g_autoptr (GByteArray) model = g_byte_array_new ();

  assert_holds (buffer, NULL, 0);
  for (guint i = 0; i < 4 * TEST_N_KINDS; i++)
    {
      g_autoptr (GBytes) bytes = test_random_bytes ((gsize) i * i * 37);
      g_autoptr (CumemMemory) source = test_memory_new_with (i % TEST_N_KINDS, bytes);

      cumem_buffer_set_stream (buffer, i % 2 == 0 ? NULL : stream);
      test_ok (cumem_buffer_append (buffer, source, &error));
      test_ok (cumem_buffer_append_bytes (buffer, bytes, &error));
      for (guint twice = 0; twice < 2; twice++)
        g_byte_array_append (model, g_bytes_get_data (bytes, NULL), g_bytes_get_size (bytes));
    }

  assert_holds (buffer, model->data, model->len);
}

static void
test_resize (gconstpointer kind)
{
  g_autoptr (CumemStream) stream = test_stream_new ();
  g_autoptr (CumemBuffer) buffer = buffer_new (GPOINTER_TO_INT (kind), stream);
  guint8 expected[5000] = "ab";

  test_ok (cumem_buffer_append_data (buffer, "abcdef", 6, &error));
  test_ok (cumem_buffer_resize (buffer, 2, &error));
  test_ok (cumem_buffer_resize (buffer, 5, &error));
  assert_holds (buffer, expected, 5);
  test_ok (cumem_buffer_resize (buffer, sizeof expected, &error));
  test_ok (cumem_buffer_reserve (buffer, 70000, &error));
  test_ok (cumem_buffer_reserve (buffer, 1, &error));
  assert_holds (buffer, expected, sizeof expected);

  cumem_buffer_clear (buffer);
  assert_holds (buffer, NULL, 0);
  g_assert_cmpuint (cumem_buffer_get_capacity (buffer), >=, 70000);
}

static void
test_self_append (gconstpointer kind)
{
  g_autoptr (CumemStream) stream = test_stream_new ();
  g_autoptr (CumemBuffer) buffer = buffer_new (GPOINTER_TO_INT (kind), stream);
  g_autoptr (CumemMemory) whole = NULL;
  g_autoptr (CumemMemory) tail = NULL;

  test_ok (cumem_buffer_append_data (buffer, "abc", 3, &error));
  for (guint i = 0; i < 2; i++)
    {
      g_autoptr (CumemMemory) view = get_memory (buffer);

      test_ok (cumem_buffer_append (buffer, view, &error));
    }
  assert_holds (buffer, "abcabcabcabc", 12);

  /* The source overlaps its destination. */
  whole = get_memory (buffer);
  tail = test_view (whole, 1, 11);
  cumem_buffer_clear (buffer);
  test_ok (cumem_buffer_append (buffer, tail, &error));
  assert_holds (buffer, "bcabcabcabc", 11);
}

static void
test_views_live_on (gconstpointer kind)
{
  g_autoptr (CumemBuffer) buffer = buffer_new (GPOINTER_TO_INT (kind), NULL);
  g_autoptr (CumemMemory) early = NULL;
  g_autoptr (CumemMemory) late = NULL;

  test_ok (cumem_buffer_append_data (buffer, "abc", 3, &error));
  early = get_memory (buffer);
  test_ok (cumem_buffer_reserve (buffer, 17 * MIB, &error));
  test_ok (cumem_buffer_append_data (buffer, "d", 1, &error));
  late = get_memory (buffer);

  cumem_buffer_close (buffer);
  cumem_buffer_close (buffer);
  g_assert_cmpuint (cumem_buffer_get_capacity (buffer), ==, 0);
  test_fails (cumem_buffer_append_data (buffer, "e", 1, &error), CUMEM_ERROR_CLOSED);
  test_fails (cumem_buffer_resize (buffer, 0, &error), CUMEM_ERROR_CLOSED);
  test_fails (cumem_buffer_get_memory (buffer, &error), CUMEM_ERROR_CLOSED);
  g_clear_object (&buffer);

  test_assert_data (early, "abc", 3);
  test_assert_data (late, "abcd", 4);
}

static void
test_failure_loses_nothing (gconstpointer kind)
{
  g_autoptr (CumemBuffer) buffer = buffer_new (GPOINTER_TO_INT (kind), NULL);
  g_autoptr (CumemMemory) closed = test_memory_new (CUMEM_MEMORY_KIND_HOST, 1);
  g_autoptr (CumemMemory) view = NULL;
  CumemPool *pool = cumem_buffer_get_pool (buffer);
  guint64 used;

  test_ok (cumem_buffer_append_data (buffer, "abc", 3, &error));
  used = cumem_pool_get_used (pool);
  test_fails (cumem_buffer_reserve (buffer, G_MAXSIZE, &error), CUMEM_ERROR_OUT_OF_MEMORY);
  test_fails (cumem_buffer_resize (buffer, G_MAXSIZE, &error), CUMEM_ERROR_OUT_OF_MEMORY);
  test_fails (cumem_buffer_append_data (buffer, "", G_MAXSIZE, &error), CUMEM_ERROR_OUT_OF_MEMORY);
  cumem_memory_close (closed);
  test_fails (cumem_buffer_append (buffer, closed, &error), CUMEM_ERROR_CLOSED);

  view = get_memory (buffer);
  test_ok (cumem_memory_begin_access (view, CUMEM_ACCESS_WRITE, NULL, &error));
  test_fails (cumem_buffer_reserve (buffer, MIB, &error), CUMEM_ERROR_BUSY);
  test_ok (cumem_memory_end_access (view, CUMEM_ACCESS_WRITE, NULL, &error));

  cumem_pool_set_limit (pool, 2 * MIB);
  test_fails (cumem_buffer_resize (buffer, 3 * MIB, &error), CUMEM_ERROR_OUT_OF_MEMORY);
  test_fails (cumem_buffer_resize (buffer, 30 * MIB, &error), CUMEM_ERROR_OUT_OF_MEMORY);
  assert_holds (buffer, "abc", 3);
  g_assert_cmpuint (cumem_pool_get_used (pool), ==, used);

  /* Twice the capacity is past the limit, but the bytes themselves fit. */
  test_ok (cumem_buffer_resize (buffer, 768 * KIB, &error));
  test_ok (cumem_buffer_resize (buffer, 768 * KIB + 1, &error));
}

static void
test_amortised (void)
{
  g_autoptr (CumemBuffer) buffer = buffer_new (CUMEM_MEMORY_KIND_HOST, NULL);
  guint growths = 0;

  for (guint i = 0; i < 1 << 14; i++)
    {
      gsize capacity = cumem_buffer_get_capacity (buffer);

      test_ok (cumem_buffer_append_data (buffer, "x", 1, &error));
      growths += cumem_buffer_get_capacity (buffer) != capacity;
    }

  g_assert_cmpuint (growths, <=, 15);
}

static void
count (guint *calls)
{
  (*calls)++;
}

static void
test_change_stream (void)
{
  g_autoptr (CumemStream) slow = test_stream_new ();
  g_autoptr (CumemStream) fast = test_stream_new ();
  g_autoptr (CumemBuffer) buffer = buffer_new (CUMEM_MEMORY_KIND_DEVICE, slow);
  g_autoptr (CumemStream) got = NULL;
  guint64 size = 0;
  guint64 capacity = 0;
  guint notifications = 0;

  g_signal_connect_swapped (buffer, "notify::stream", G_CALLBACK (count), &notifications);
  test_ok (cumem_buffer_reserve (buffer, 3, &error));
  test_stall (slow, 50);
  test_ok (cumem_buffer_append_data (buffer, "abc", 3, &error));

  g_object_set (buffer, "stream", fast, NULL);
  cumem_buffer_set_stream (buffer, fast);
  test_ok (cumem_stream_synchronize (fast, &error));
  test_ok (cumem_stream_query (slow, &error));

  test_stall (fast, 50);
  test_ok (cumem_buffer_append_data (buffer, "def", 3, &error));
  cumem_buffer_set_stream (buffer, slow);
  test_ok (cumem_buffer_reserve (buffer, MIB, &error));
  assert_holds (buffer, "abcdef", 6);

  g_object_get (buffer, "stream", &got, "size", &size, "capacity", &capacity, NULL);
  g_assert_true (got == slow && cumem_buffer_get_stream (buffer) == slow);
  g_assert_cmpuint (size, ==, 6);
  g_assert_cmpuint (capacity, ==, MIB);
  g_assert_cmpuint (notifications, ==, 2);
}

static gpointer
append_records (gpointer buffer)
{
  static guint next_thread;
  guint32 thread = g_atomic_int_add (&next_thread, 1) % N_THREADS;

  for (guint32 i = 0; i < N_RECORDS; i++)
    {
      guint32 record[] = { thread, i };

      test_ok (cumem_buffer_append_data (buffer, record, sizeof record, &error));
    }
  return NULL;
}

static void
test_threads (void)
{
  g_autoptr (CumemStream) stream = test_stream_new ();
  g_autoptr (CumemBuffer) buffer = buffer_new (CUMEM_MEMORY_KIND_DEVICE, stream);
  g_autoptr (CumemMemory) memory = NULL;
  guint32 records[N_THREADS * N_RECORDS][2];
  guint32 seen[N_THREADS] = { 0 };
  GThread *threads[N_THREADS];

  for (guint i = 0; i < N_THREADS; i++)
    threads[i] = g_thread_new ("appender", append_records, buffer);
  for (guint i = 0; i < N_THREADS; i++)
    {
      cumem_buffer_set_stream (buffer, i % 2 == 0 ? NULL : stream);
      g_thread_join (threads[i]);
    }

  memory = get_memory (buffer);
  g_assert_cmpuint (cumem_memory_get_size (memory), ==, sizeof records);
  test_ok (cumem_memory_read (memory, 0, records, sizeof records, &error));
  for (guint i = 0; i < G_N_ELEMENTS (records); i++)
    {
      g_assert_cmpuint (records[i][0], <, N_THREADS);
      g_assert_cmpuint (records[i][1], ==, seen[records[i][0]]++);
    }
}

/* Appends pieces that are filled with their number, checks them, and returns how often the address changed. */
static guint
grow (CumemBuffer *buffer, gsize step, guint n_steps)
{
  g_autoptr (CumemMemory) piece = test_memory_new (CUMEM_MEMORY_KIND_DEVICE, step);
  g_autoptr (CumemMemory) memory = NULL;
  guint moves = 0;

  for (guint i = 0; i < n_steps; i++)
    {
      g_autoptr (CumemMemory) before = g_steal_pointer (&memory);

      test_ok (cumem_memory_set_uint8 (piece, i, cumem_buffer_get_stream (buffer), &error));
      test_ok (cumem_buffer_append (buffer, piece, &error));
      memory = get_memory (buffer);
      moves += before != NULL && cumem_memory_get_address (before) != cumem_memory_get_address (memory);
    }

  for (guint i = 1; i < n_steps; i++)
    {
      guint8 seam[] = { i - 1, i };
      g_autoptr (CumemMemory) view = test_view (memory, i * step - 1, 2);

      test_assert_data (view, seam, 2);
    }
  return moves;
}

static void
test_in_place (void)
{
  const gsize step = 16 * MIB + 1;
  const guint n_steps = test_is_emulated () ? 6 : 128;
  g_autoptr (CumemStream) stream = test_stream_new ();
  g_autoptr (CumemBuffer) buffer = buffer_new (CUMEM_MEMORY_KIND_DEVICE, stream);
  CumemPool *pool = cumem_buffer_get_pool (buffer);
  gsize capacity;

  if (!test_require_features (CUMEM_DEVICE_FEATURES_VIRTUAL_MEMORY))
    return;

  g_assert_cmpuint (grow (buffer, step, n_steps), ==, 0);
  capacity = cumem_buffer_get_capacity (buffer);
  g_assert_cmpuint (cumem_pool_get_used (pool), ==, capacity);
  g_assert_cmpuint (cumem_pool_get_peak (pool), <=, step * n_steps / 10 * 11);

  test_fails (cumem_buffer_reserve (buffer, G_MAXSIZE, &error), CUMEM_ERROR_OUT_OF_MEMORY);
  cumem_pool_set_limit (pool, capacity);
  test_fails (cumem_buffer_resize (buffer, capacity + 1, &error), CUMEM_ERROR_OUT_OF_MEMORY);
  g_assert_cmpuint (cumem_buffer_get_size (buffer), ==, step * n_steps);

  cumem_buffer_close (buffer);
  test_eventually (cumem_pool_get_used (pool) == 0);
}

static CumemDeviceMemory *
borrow (guint64 address, gsize size, GError **error)
{
  return cumem_device_memory_new_for_address (test_context (), address, size, CUMEM_ACCESS_READ, NULL, error);
}

/* The addresses that a buffer reserves for its growth have no memory behind them yet. */
static void
test_unbacked_tail (void)
{
  g_autoptr (CumemBuffer) buffer = buffer_new (CUMEM_MEMORY_KIND_DEVICE, NULL);
  g_autoptr (CumemMemory) contents = NULL;
  g_autoptr (CumemDeviceMemory) last = NULL;
  g_autoptr (CumemDeviceMemory) across = NULL;
  guint64 end;

  if (!test_require_features (CUMEM_DEVICE_FEATURES_VIRTUAL_MEMORY))
    return;

  test_ok (cumem_buffer_resize (buffer, 16 * MIB, &error));
  test_ok (contents = cumem_buffer_get_memory (buffer, &error));
  end = cumem_memory_get_address (contents) + cumem_buffer_get_capacity (buffer);
  test_ok (last = borrow (end - 1, 1, &error));
  test_fails (borrow (end - 1, 2, &error), CUMEM_ERROR_OUT_OF_RANGE);
  test_fails (borrow (end + MIB, 1, &error), CUMEM_ERROR_OUT_OF_RANGE);

  test_ok (cumem_buffer_resize (buffer, 32 * MIB, &error));
  test_ok (across = borrow (end - 1, 2, &error));
  test_assert_filled (across, 0);
}

static void
test_without_virtual_memory (void)
{
  g_autoptr (CumemBuffer) buffer = NULL;

  test_use_emulator ("virtual-memory=0");
  buffer = buffer_new (CUMEM_MEMORY_KIND_DEVICE, NULL);
  g_assert_cmpuint (grow (buffer, 8 * MIB, 4), ==, 2);
}

static void
test_fills_the_device (void)
{
  g_autoptr (CumemBuffer) buffer = NULL;
  g_autoptr (CumemMemory) other = NULL;
  CumemPool *pool;

  test_use_emulator ("memory=64M");
  buffer = buffer_new (CUMEM_MEMORY_KIND_DEVICE, NULL);
  pool = cumem_buffer_get_pool (buffer);
  cumem_pool_set_max_cached (cumem_context_get_pool (test_context (), CUMEM_MEMORY_KIND_DEVICE), 64 * MIB);

  test_ok (cumem_buffer_reserve (buffer, 16 * MIB, &error));
  other = test_memory_new (CUMEM_MEMORY_KIND_DEVICE, 32 * MIB);
  test_fails (cumem_buffer_reserve (buffer, 60 * MIB, &error), CUMEM_ERROR_OUT_OF_MEMORY);
  g_assert_cmpuint (cumem_pool_get_used (pool), ==, 16 * MIB);

  /* Now it is only in a cache. */
  g_clear_object (&other);
  test_ok (cumem_buffer_reserve (buffer, 60 * MIB, &error));
}

static void
test_without_pool (void)
{
  g_autoptr (CumemBuffer) buffer = g_object_new (CUMEM_TYPE_BUFFER, NULL);

  test_fails (cumem_buffer_resize (buffer, 1, &error), CUMEM_ERROR_CLOSED);
}

/* Registered memory has no pool. */
static void
add_for_pools (const char *path, GTestDataFunc func)
{
  for (CumemMemoryKind kind = 0; kind < TEST_N_KINDS; kind++)
    {
      g_autofree char *name = g_strdup_printf ("%s/%s", path, test_kind_name (kind));

      if (kind != CUMEM_MEMORY_KIND_REGISTERED)
        g_test_add_data_func (name, GINT_TO_POINTER (kind), func);
    }
}

int
main (int argc, char **argv)
{
  test_init (&argc, &argv);

  add_for_pools ("/buffer/append", test_append);
  add_for_pools ("/buffer/resize", test_resize);
  add_for_pools ("/buffer/self-append", test_self_append);
  add_for_pools ("/buffer/views-live-on", test_views_live_on);
  add_for_pools ("/buffer/failure-loses-nothing", test_failure_loses_nothing);
  g_test_add_func ("/buffer/amortised", test_amortised);
  g_test_add_func ("/buffer/change-stream", test_change_stream);
  g_test_add_func ("/buffer/threads", test_threads);
  g_test_add_func ("/buffer/in-place", test_in_place);
  g_test_add_func ("/buffer/unbacked-tail", test_unbacked_tail);
  g_test_add_func ("/buffer/without-pool", test_without_pool);
  test_add_isolated ("/buffer/without-virtual-memory", test_without_virtual_memory);
  test_add_isolated ("/buffer/fills-the-device", test_fills_the_device);

  return g_test_run ();
}
