/* The _async and _finish pairs. */

#include "config.h"

#include "tests/support/files.h"

#define SIZE ((gsize) 64 << 10)

typedef enum
{
  CALL_COPY,
  CALL_SET,
  CALL_WRITE,
  CALL_READ,
  CALL_MEMORY_SYNCHRONIZE,
  CALL_STREAM_SYNCHRONIZE,
  CALL_EVENT_SYNCHRONIZE,
  N_CALLS,
} Call;

/* The memory is full of ones; the calls that write make that twos. */
typedef struct
{
  CumemMemory *memory;
  CumemMemory *source;
  GBytes *twos;
  CumemStream *stream;
  CumemEvent *event;
} Fixture;

static void
fixture_init (Fixture *fixture, CumemMemoryKind kind)
{
  *fixture =
      (Fixture){ test_memory_new_filled (kind, SIZE, 1), test_memory_new_filled (CUMEM_MEMORY_KIND_DEVICE, SIZE, 2) };
  fixture->stream = test_stream_new ();
  test_ok (fixture->twos = cumem_memory_read_bytes (fixture->source, 0, SIZE, &error));
  test_ok (fixture->event = cumem_stream_record (fixture->stream, &error));
}

static void
fixture_clear (Fixture *fixture)
{
  g_clear_object (&fixture->memory);
  g_clear_object (&fixture->source);
  g_clear_pointer (&fixture->twos, g_bytes_unref);
  g_clear_object (&fixture->stream);
  g_clear_object (&fixture->event);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Fixture, fixture_clear)

/* Every call has to wait for the gate. */
static TestGate *
fixture_hold (Fixture *fixture)
{
  TestGate *gate;

  test_ok (cumem_memory_begin_access (fixture->memory, CUMEM_ACCESS_WRITE, fixture->stream, &error));
  gate = test_gate_new (fixture->stream);
  test_ok (cumem_memory_end_access (fixture->memory, CUMEM_ACCESS_WRITE, fixture->stream, &error));
  g_clear_object (&fixture->event);
  test_ok (fixture->event = cumem_stream_record (fixture->stream, &error));
  return gate;
}

static void
start (Fixture *fixture, Call call, GCancellable *cancellable, GAsyncResult **result)
{
  g_autoptr (GBytes) pattern = g_bytes_new_from_bytes (fixture->twos, 0, 4);

  switch (call)
    {
    case CALL_COPY:
      cumem_memory_copy_from_async (fixture->memory, fixture->source, cancellable, test_store_result, result);
      break;
    case CALL_SET:
      cumem_memory_set_async (fixture->memory, pattern, cancellable, test_store_result, result);
      break;
    case CALL_WRITE:
      cumem_memory_write_bytes_async (fixture->memory, 0, fixture->twos, cancellable, test_store_result, result);
      break;
    case CALL_READ:
      cumem_memory_read_bytes_async (fixture->memory, 0, SIZE, cancellable, test_store_result, result);
      break;
    case CALL_MEMORY_SYNCHRONIZE:
      cumem_memory_synchronize_async (fixture->memory, cancellable, test_store_result, result);
      break;
    case CALL_STREAM_SYNCHRONIZE:
      cumem_stream_synchronize_async (fixture->stream, cancellable, test_store_result, result);
      break;
    default:
      cumem_event_synchronize_async (fixture->event, cancellable, test_store_result, result);
    }
  /* A callback never runs inside the call that starts it. */
  g_assert_null (*result);
}

static gboolean
finish_read (CumemMemory *memory, GAsyncResult *result, guint8 value, GError **error)
{
  g_autoptr (GBytes) bytes = cumem_memory_read_bytes_finish (memory, result, error);

  if (bytes == NULL)
    return FALSE;
  g_assert_cmpuint (g_bytes_get_size (bytes), ==, SIZE);
  for (const guint8 *data = g_bytes_get_data (bytes, NULL), *end = data + SIZE; data < end; data++)
    g_assert_cmpuint (*data, ==, value);
  return TRUE;
}

static gboolean
finish (Call call, GAsyncResult **location, GError **error)
{
  GAsyncResult *result = test_await (location);
  g_autoptr (GObject) source = g_async_result_get_source_object (result);

  switch (call)
    {
    case CALL_COPY:
      return cumem_memory_copy_from_finish (CUMEM_MEMORY (source), result, error);
    case CALL_SET:
      return cumem_memory_set_finish (CUMEM_MEMORY (source), result, error);
    case CALL_WRITE:
      return cumem_memory_write_bytes_finish (CUMEM_MEMORY (source), result, error);
    case CALL_READ:
      return finish_read (CUMEM_MEMORY (source), result, 1, error);
    case CALL_MEMORY_SYNCHRONIZE:
      return cumem_memory_synchronize_finish (CUMEM_MEMORY (source), result, error);
    case CALL_STREAM_SYNCHRONIZE:
      return cumem_stream_synchronize_finish (CUMEM_STREAM (source), result, error);
    default:
      return cumem_event_synchronize_finish (CUMEM_EVENT (source), result, error);
    }
}

static void
test_completes (CumemMemoryKind kind)
{
  for (Call call = 0; call < N_CALLS; call++)
    {
      g_auto (Fixture) fixture = { 0 };
      g_autoptr (GAsyncResult) result = NULL;

      fixture_init (&fixture, kind);
      start (&fixture, call, NULL, &result);
      test_ok (finish (call, &result, &error));
      test_assert_filled (fixture.memory, call <= CALL_WRITE ? 2 : 1);
    }
}

static void
test_never_blocks (CumemMemoryKind kind)
{
  for (Call call = 0; call < N_CALLS; call++)
    {
      g_auto (Fixture) fixture = { 0 };
      g_autoptr (GAsyncResult) result = NULL;
      g_autoptr (TestGate) gate = NULL;

      fixture_init (&fixture, kind);
      gate = fixture_hold (&fixture);
      start (&fixture, call, NULL, &result);
      test_run_loop (10);
      g_assert_null (result);
      test_gate_open (gate);
      test_ok (finish (call, &result, &error));
      test_assert_filled (fixture.memory, call <= CALL_WRITE ? 2 : 1);
    }
}

static void
test_holds_its_arguments (CumemMemoryKind kind)
{
  for (Call call = 0; call < N_CALLS; call++)
    {
      g_auto (Fixture) fixture = { 0 };
      g_autoptr (GAsyncResult) result = NULL;
      g_autoptr (CumemMemory) view = NULL;

      fixture_init (&fixture, kind);
      view = test_view (fixture.memory, 0, SIZE);
      test_gate_free (fixture_hold (&fixture));
      start (&fixture, call, NULL, &result);
      cumem_memory_close (fixture.memory);
      fixture_clear (&fixture);
      test_ok (finish (call, &result, &error));
      test_assert_filled (view, call <= CALL_WRITE ? 2 : 1);
    }
}

/* No main loop runs between the calls, so a blocking call must not need one. */
static void
test_call_order (CumemMemoryKind kind)
{
  for (Call call = 0; call <= CALL_WRITE; call++)
    {
      g_auto (Fixture) fixture = { 0 };
      g_autoptr (GAsyncResult) before = NULL;
      g_autoptr (GAsyncResult) written = NULL;
      g_autoptr (GAsyncResult) after = NULL;
      g_autoptr (TestGate) gate = NULL;

      fixture_init (&fixture, kind);
      gate = fixture_hold (&fixture);
      start (&fixture, CALL_READ, NULL, &before);
      start (&fixture, call, NULL, &written);
      start (&fixture, CALL_READ, NULL, &after);
      test_gate_open (gate);
      test_ok (cumem_memory_set_uint8 (fixture.memory, 3, NULL, &error));

      test_ok (finish_read (fixture.memory, test_await (&before), 1, &error));
      test_ok (finish (call, &written, &error));
      test_ok (finish_read (fixture.memory, test_await (&after), 2, &error));
      test_assert_filled (fixture.memory, 3);
    }
}

static void
test_cancelled_before (CumemMemoryKind kind)
{
  g_autoptr (GCancellable) cancellable = g_cancellable_new ();
  g_auto (Fixture) fixture = { 0 };

  fixture_init (&fixture, kind);
  g_cancellable_cancel (cancellable);
  for (Call call = 0; call < N_CALLS; call++)
    {
      g_autoptr (GAsyncResult) result = NULL;

      start (&fixture, call, cancellable, &result);
      test_fails_in (finish (call, &result, &error), G_IO_ERROR, G_IO_ERROR_CANCELLED, "?*");
    }
  test_assert_filled (fixture.memory, 1);
}

/* A wait ends at once. A transfer ends with its work, after which nothing touches the memory. */
static void
test_cancelled_pending (CumemMemoryKind kind)
{
  for (Call call = 0; call < N_CALLS; call++)
    {
      g_autoptr (GCancellable) cancellable = g_cancellable_new ();
      g_auto (Fixture) fixture = { 0 };
      g_autoptr (GAsyncResult) result = NULL;
      g_autoptr (TestGate) gate = NULL;

      fixture_init (&fixture, kind);
      gate = fixture_hold (&fixture);
      start (&fixture, call, cancellable, &result);
      g_cancellable_cancel (cancellable);
      g_assert_null (result);
      if (call <= CALL_READ)
        test_gate_open (gate);
      test_fails_in (finish (call, &result, &error), G_IO_ERROR, G_IO_ERROR_CANCELLED, "?*");
      test_gate_open (gate);
      test_ok (cumem_memory_set_uint8 (fixture.memory, 3, NULL, &error));
      test_assert_filled (fixture.memory, 3);
    }
}

static void
test_bad_input (void)
{
  g_auto (Fixture) fixture = { 0 };
  g_autoptr (GAsyncResult) huge = NULL;

  fixture_init (&fixture, CUMEM_MEMORY_KIND_DEVICE);
  cumem_memory_read_bytes_async (fixture.memory, 1, G_MAXSIZE, NULL, test_store_result, &huge);
  test_fails (finish (CALL_READ, &huge, &error), CUMEM_ERROR_OUT_OF_RANGE);

  g_object_unref (fixture.memory);
  fixture.memory = test_memory_new_filled (CUMEM_MEMORY_KIND_DEVICE, 3, 1);
  for (Call call = 0; call <= CALL_READ; call++)
    {
      g_autoptr (GAsyncResult) result = NULL;

      start (&fixture, call, NULL, &result);
      test_fails (finish (call, &result, &error),
                  call <= CALL_SET ? CUMEM_ERROR_SIZE_MISMATCH : CUMEM_ERROR_OUT_OF_RANGE);
    }
  test_assert_filled (fixture.memory, 1);

  cumem_memory_close (fixture.memory);
  for (Call call = 0; call <= CALL_MEMORY_SYNCHRONIZE; call++)
    {
      g_autoptr (GAsyncResult) result = NULL;

      start (&fixture, call, NULL, &result);
      test_fails (finish (call, &result, &error), CUMEM_ERROR_CLOSED);
    }
}

static gpointer
run_in_own_context (gpointer data)
{
  g_autoptr (GMainContext) context = g_main_context_new ();

  g_main_context_push_thread_default (context);
  test_completes (GPOINTER_TO_UINT (data));
  g_main_context_pop_thread_default (context);
  return NULL;
}

/* The default main context does not run meanwhile. */
static void
test_thread_default_context (void)
{
  GThread *threads[TEST_N_KINDS];

  test_context ();
  for (guint kind = 0; kind < TEST_N_KINDS; kind++)
    threads[kind] = g_thread_new ("caller", run_in_own_context, GUINT_TO_POINTER (kind));
  for (guint kind = 0; kind < TEST_N_KINDS; kind++)
    g_thread_join (threads[kind]);
}

static void
return_true (GTask *task, gpointer source, gpointer data, GCancellable *cancellable)
{
  g_task_return_boolean (task, TRUE);
}

static void
test_parks_no_thread (CumemMemoryKind kind)
{
  GAsyncResult *results[40 * N_CALLS] = { NULL };
  g_autoptr (GAsyncResult) bystander = NULL;
  g_autoptr (GTask) task = g_task_new (NULL, NULL, test_store_result, &bystander);
  g_auto (Fixture) fixture = { 0 };
  g_autoptr (TestGate) gate = NULL;
  guint threads;

  fixture_init (&fixture, kind);
  gate = fixture_hold (&fixture);
  threads = test_count_threads ();
  /* The waits and reads come first, so that the reads see ones. */
  for (guint i = 0; i < G_N_ELEMENTS (results); i++)
    start (&fixture, N_CALLS - 1 - i / 40, NULL, &results[i]);

  /* GIO's own pool is still free. */
  g_task_run_in_thread (task, return_true);
  test_await (&bystander);
  test_run_loop (20);
  g_assert_cmpuint (test_count_threads (), <, threads + 20);

  test_gate_open (gate);
  for (guint i = 0; i < G_N_ELEMENTS (results); i++)
    {
      test_ok (finish (N_CALLS - 1 - i / 40, &results[i], &error));
      g_object_unref (results[i]);
    }
}

typedef struct
{
  CumemMemory *chain[3];
  GAsyncResult *results[2];
  gboolean started;
} Relay;

static void
relay_on_progress (goffset done, goffset total, gpointer data)
{
  Relay *relay = data;

  if (relay->started)
    return;

  relay->started = TRUE;
  for (guint i = 0; i < G_N_ELEMENTS (relay->results); i++)
    cumem_memory_copy_from_async (relay->chain[i + 1], relay->chain[i], NULL, test_store_result, &relay->results[i]);
  for (guint i = 0; i < G_N_ELEMENTS (relay->chain); i++)
    {
      test_fails (cumem_memory_read_bytes (relay->chain[i], 0, 1, &error), CUMEM_ERROR_BUSY);
      test_fails (cumem_memory_synchronize (relay->chain[i], &error), CUMEM_ERROR_BUSY);
    }
}

/* A progress callback that runs the main loop can start anything. */
static void
test_started_by_progress (void)
{
  g_autoptr (TestFolder) folder = test_folder_new (NULL);
  g_autoptr (GBytes) contents = test_random_bytes (SIZE);
  g_autoptr (GFile) file = test_folder_file (folder, "data", contents);
  Relay relay = { 0 };

  for (guint i = 0; i < G_N_ELEMENTS (relay.chain); i++)
    relay.chain[i] = test_memory_new (CUMEM_MEMORY_KIND_DEVICE, SIZE);
  test_ok (cumem_memory_load_file (relay.chain[0], file, 0, NULL, relay_on_progress, &relay, &error));
  test_assert_contents (relay.chain[2], contents);

  for (guint i = 0; i < G_N_ELEMENTS (relay.results); i++)
    {
      test_ok (cumem_memory_copy_from_finish (relay.chain[i + 1], test_await (&relay.results[i]), &error));
      g_object_unref (relay.results[i]);
    }
  for (guint i = 0; i < G_N_ELEMENTS (relay.chain); i++)
    g_object_unref (relay.chain[i]);
}

int
main (int argc, char **argv)
{
  test_init (&argc, &argv);

  test_add_for_kinds ("/async/completes", test_completes);
  test_add_for_kinds ("/async/never-blocks", test_never_blocks);
  test_add_for_kinds ("/async/holds-its-arguments", test_holds_its_arguments);
  test_add_for_kinds ("/async/call-order", test_call_order);
  test_add_for_kinds ("/async/cancelled-before", test_cancelled_before);
  test_add_for_kinds ("/async/cancelled-pending", test_cancelled_pending);
  test_add_for_kinds ("/async/parks-no-thread", test_parks_no_thread);
  g_test_add_func ("/async/bad-input", test_bad_input);
  g_test_add_func ("/async/thread-default-context", test_thread_default_context);
  g_test_add_func ("/async/started-by-progress", test_started_by_progress);

  return g_test_run ();
}
