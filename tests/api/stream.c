/* Streams, events and the GSource of an event. */

#include "config.h"

#include "tests/support/support.h"

#define SIZE ((gsize) 4096)

/* A query gives FALSE and no error while work is pending. */
static gboolean
is_idle (CumemStream *stream)
{
  g_autoptr (GError) error = NULL;
  gboolean idle = cumem_stream_query (stream, &error);

  g_assert_no_error (error);
  return idle;
}

static gboolean
is_reached (CumemEvent *event)
{
  g_autoptr (GError) error = NULL;
  gboolean reached = cumem_event_query (event, &error);

  g_assert_no_error (error);
  return reached;
}

static CumemEvent *
record (CumemStream *stream)
{
  CumemEvent *event;

  test_ok (event = cumem_stream_record (stream, &error));
  return event;
}

static void
test_getters (void)
{
  g_autoptr (CumemStream) plain = test_stream_new ();
  g_autoptr (CumemEvent) event = record (plain);
  g_autoptr (CumemStream) urgent = NULL;

  test_ok (urgent = cumem_stream_new_full (test_context (), -1, &error));
  g_assert_true (cumem_stream_get_context (plain) == test_context ());
  g_assert_cmpint (cumem_stream_get_priority (plain), ==, 0);
  g_assert_cmpint (cumem_stream_get_priority (urgent), ==, -1);
  g_assert_cmpuint (cumem_stream_get_handle (plain), !=, cumem_stream_get_handle (urgent));
  g_assert_true (cumem_event_get_context (event) == test_context ());
  g_assert_cmpuint (cumem_event_get_handle (event), !=, 0);
}

static void
test_query (void)
{
  g_autoptr (CumemStream) stream = test_stream_new ();
  g_autoptr (CumemEvent) before = record (stream);
  g_autoptr (CumemEvent) after = NULL;
  g_autoptr (TestGate) gate = test_gate_new (stream);

  after = record (stream);
  test_ok (cumem_event_synchronize (before, &error));
  g_assert_true (is_reached (before));
  g_assert_false (is_reached (after));
  g_assert_false (is_idle (stream));

  test_gate_open (gate);
  test_ok (cumem_stream_synchronize (stream, &error));
  g_assert_true (is_reached (after));
  g_assert_true (is_idle (stream));
}

static void
test_wait (void)
{
  g_autoptr (CumemStream) first = test_stream_new ();
  g_autoptr (CumemStream) second = test_stream_new ();
  g_autoptr (TestGate) gate = test_gate_new (first);
  g_autoptr (CumemEvent) event = record (first);
  g_autoptr (CumemEvent) later = NULL;

  test_ok (cumem_stream_wait (second, event, &error));
  g_clear_object (&event);
  later = record (second);
  g_usleep (20000);
  g_assert_false (is_reached (later));
  test_gate_open (gate);
  test_ok (cumem_event_synchronize (later, &error));
}

static void
test_elapsed (void)
{
  g_autoptr (CumemStream) stream = test_stream_new ();
  g_autoptr (CumemEvent) start = record (stream);
  g_autoptr (CumemEvent) end = NULL;
  gint64 began = g_get_monotonic_time ();
  gdouble seconds;

  test_ok (cumem_event_synchronize (start, &error));
  test_stall (stream, 30);
  end = record (stream);
  test_ok (cumem_event_synchronize (end, &error));
  test_ok ((seconds = cumem_event_get_elapsed (end, start, &error)) > 0);
  g_assert_cmpfloat (seconds, >=, 0.029);
  g_assert_cmpfloat (seconds, <=, (gdouble) (g_get_monotonic_time () - began) / G_USEC_PER_SEC + 1);
}

static void
append_mark (gpointer data)
{
  GString *log = data;

  g_string_append_c (log, (char) ('a' + log->len));
}

static void
test_call (void)
{
  g_autoptr (CumemStream) stream = test_stream_new ();
  g_autoptr (GString) log = g_string_new (NULL);
  int calls = 0;

  test_stall (stream, 10);
  for (guint i = 0; i < 4; i++)
    test_ok (cumem_stream_call (stream, append_mark, log, NULL, &error));
  test_ok (cumem_stream_call (stream, test_count_call, &calls, test_count_call, &error));
  test_ok (cumem_stream_synchronize (stream, &error));
  g_assert_cmpstr (log->str, ==, "abcd");
  test_eventually (g_atomic_int_get (&calls) == 2);
}

typedef struct
{
  CumemMemory *memory;
  GError *error;
} CallbackState;

static void
call_cumem (gpointer data)
{
  CallbackState *callback_state = data;

  cumem_memory_set_uint8 (callback_state->memory, 9, NULL, &callback_state->error);
}

static void
drop (gpointer object)
{
  g_object_unref (object);
}

static void
test_call_cannot_reach_driver (CumemMemoryKind kind)
{
  g_autoptr (CumemMemory) memory = test_memory_new_filled (kind, SIZE, 1);
  g_autoptr (CumemStream) stream = test_stream_new ();
  CallbackState callback_state = { memory };

  test_ok (cumem_stream_call (stream, call_cumem, &callback_state, NULL, &error));
  test_ok (cumem_stream_synchronize (stream, &error));
  g_assert_nonnull (callback_state.error);
  g_assert_cmpuint (callback_state.error->domain, ==, CUMEM_ERROR);
  g_clear_error (&callback_state.error);
  test_assert_filled (memory, 1);

  /* Dropping the last reference there is allowed. */
  test_ok (cumem_memory_set_uint8 (memory, 2, stream, &error));
  test_ok (cumem_stream_call (stream, drop, g_steal_pointer (&memory), NULL, &error));
  test_ok (cumem_stream_call (stream, drop, test_stream_new (), NULL, &error));
  test_ok (cumem_stream_call (stream, drop, record (stream), NULL, &error));
  test_ok (cumem_stream_synchronize (stream, &error));
}

static void
test_wrapped (void)
{
  g_autoptr (CumemMemory) memory = test_memory_new (CUMEM_MEMORY_KIND_DEVICE, SIZE);
  g_autoptr (CumemStream) stream = test_stream_new ();
  g_autoptr (CumemStream) wrapped = NULL;
  gboolean alive;
  GObject *owner = test_owner_new (&alive);

  test_ok (wrapped = cumem_stream_new_wrapped (test_context (), cumem_stream_get_handle (stream), owner, &error));
  g_object_unref (owner);
  g_assert_cmpuint (cumem_stream_get_handle (wrapped), ==, cumem_stream_get_handle (stream));

  /* They are one stream, so one's bracket does not keep the other out. */
  test_ok (cumem_memory_begin_access (memory, CUMEM_ACCESS_WRITE, stream, &error));
  test_ok (cumem_memory_set_uint8 (memory, 1, wrapped, &error));
  test_ok (cumem_memory_end_access (memory, CUMEM_ACCESS_WRITE, stream, &error));
  g_assert_true (alive);
  g_clear_object (&wrapped);
  g_assert_false (alive);
  test_assert_filled (memory, 1);
  test_ok (cumem_stream_synchronize (stream, &error));
}

/* The handles 0 and 1 are the legacy stream, and 2 is each thread's own. */
static void
test_default_streams (void)
{
  g_autoptr (CumemMemory) memory = test_memory_new (CUMEM_MEMORY_KIND_DEVICE, SIZE);

  for (guint8 handle = 0; handle <= 2; handle++)
    {
      g_autoptr (CumemStream) stream = NULL;

      test_ok (stream = cumem_stream_new_wrapped (test_context (), handle, NULL, &error));
      test_stall (stream, 5);
      test_ok (cumem_memory_set_uint8 (memory, handle, stream, &error));
      test_assert_filled (memory, handle);
    }
}

static void
test_wait_across_contexts (void)
{
  g_autoptr (CumemStream) near = test_stream_new ();
  g_autoptr (CumemContext) context = NULL;
  g_autoptr (CumemStream) far = NULL;
  g_autoptr (CumemEvent) event = NULL;

  test_ok (context = cumem_context_new_emulated (16 * MIB, &error));
  test_ok (far = cumem_stream_new (context, &error));
  test_stall (far, 20);
  event = record (far);
  test_ok (cumem_stream_wait (near, event, &error));
  test_ok (cumem_stream_synchronize (near, &error));
  g_assert_true (is_reached (event));
}

static gboolean
count_dispatch (gpointer counter)
{
  test_count_call (counter);
  return G_SOURCE_REMOVE;
}

static GSource *
attach (CumemEvent *event, int *counter)
{
  GSource *source = cumem_event_create_source (event);

  g_source_set_callback (source, count_dispatch, counter, NULL);
  g_source_attach (source, NULL);
  return source;
}

static void
test_source (void)
{
  g_autoptr (CumemStream) stream = test_stream_new ();
  g_autoptr (TestGate) gate = test_gate_new (stream);
  g_autoptr (CumemEvent) event = record (stream);
  int dispatches = 0;
  int unwanted = 0;
  g_autoptr (GSource) source = attach (event, &dispatches);
  g_autoptr (GSource) destroyed = attach (event, &unwanted);
  g_autoptr (GSource) late = NULL;

  test_run_loop (30);
  g_assert_cmpint (dispatches, ==, 0);
  /* It does not poll. */
  g_assert_cmpint (g_source_get_ready_time (source), ==, -1);
  g_source_destroy (destroyed);
  g_clear_pointer (&destroyed, g_source_unref);

  test_gate_open (gate);
  while (dispatches == 0)
    g_main_context_iteration (NULL, TRUE);
  g_assert_true (is_reached (event));
  g_assert_true (g_source_is_destroyed (source));

  late = attach (event, &dispatches);
  g_clear_object (&event);
  while (dispatches == 1)
    g_main_context_iteration (NULL, TRUE);
  test_run_loop (10);
  g_assert_cmpint (dispatches, ==, 2);
  g_assert_cmpint (unwanted, ==, 0);
}

int
main (int argc, char **argv)
{
  test_init (&argc, &argv);

  g_test_add_func ("/stream/getters", test_getters);
  g_test_add_func ("/stream/query", test_query);
  g_test_add_func ("/stream/wait", test_wait);
  g_test_add_func ("/stream/wait-across-contexts", test_wait_across_contexts);
  g_test_add_func ("/stream/call", test_call);
  test_add_for_kinds ("/stream/call-cannot-reach-driver", test_call_cannot_reach_driver);
  g_test_add_func ("/stream/wrapped", test_wrapped);
  g_test_add_func ("/stream/default-streams", test_default_streams);
  g_test_add_func ("/event/elapsed", test_elapsed);
  g_test_add_func ("/event/source", test_source);

  return g_test_run ();
}
