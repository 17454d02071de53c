/* Holding streams back, and waiting for callbacks. */

#include "config.h"

#include "tests/support/support.h"

#define GATE_TIMEOUT (20 * G_TIME_SPAN_SECOND)
#define AWAIT_TIMEOUT_MS 60000

struct _TestGate
{
  GMutex lock; /* guards the rest */
  GCond opened;
  gboolean is_open;
  gboolean timed_out;
};

static void
gate_clear (gpointer data)
{
  TestGate *gate = data;

  g_mutex_clear (&gate->lock);
  g_cond_clear (&gate->opened);
}

static void
gate_unref (gpointer gate)
{
  g_atomic_rc_box_release_full (gate, gate_clear);
}

static void
gate_hold (gpointer data)
{
  TestGate *gate = data;
  gint64 deadline = g_get_monotonic_time () + GATE_TIMEOUT;

  g_mutex_lock (&gate->lock);
  while (!gate->is_open && !gate->timed_out)
    gate->timed_out = !g_cond_wait_until (&gate->opened, &gate->lock, deadline);
  g_mutex_unlock (&gate->lock);
}

TestGate *
test_gate_new (CumemStream *stream)
{
  TestGate *gate = g_atomic_rc_box_new0 (TestGate);

  g_mutex_init (&gate->lock);
  g_cond_init (&gate->opened);
  test_ok (cumem_stream_call (stream, gate_hold, g_atomic_rc_box_acquire (gate), gate_unref, &error));
  return gate;
}

void
test_gate_open (TestGate *gate)
{
  g_mutex_lock (&gate->lock);
  if (gate->timed_out)
    g_error ("A call waited for a stream that a gate held back");
  gate->is_open = TRUE;
  g_cond_signal (&gate->opened);
  g_mutex_unlock (&gate->lock);
}

void
test_gate_free (TestGate *gate)
{
  test_gate_open (gate);
  gate_unref (gate);
}

static void
sleep_for (gpointer milliseconds)
{
  g_usleep ((gulong) GPOINTER_TO_UINT (milliseconds) * 1000);
}

void
test_stall (CumemStream *stream, guint milliseconds)
{
  test_ok (cumem_stream_call (stream, sleep_for, GUINT_TO_POINTER (milliseconds), NULL, &error));
}

void
test_count_call (gpointer counter)
{
  g_atomic_int_inc ((int *) counter);
}

void
test_store_result (GObject *source, GAsyncResult *result, gpointer location)
{
  GAsyncResult **stored = location;

  g_assert_null (*stored);
  *stored = g_object_ref (result);
}

static gboolean
set_flag (gpointer flag)
{
  *(gboolean *) flag = TRUE;
  return G_SOURCE_REMOVE;
}

static void
run_until (GAsyncResult *const *location, guint milliseconds)
{
  GMainContext *context = g_main_context_get_thread_default ();
  g_autoptr (GSource) timeout = g_timeout_source_new (milliseconds);
  gboolean timed_out = FALSE;

  g_source_set_callback (timeout, set_flag, &timed_out, NULL);
  g_source_attach (timeout, context);
  while (*location == NULL && !timed_out)
    g_main_context_iteration (context, TRUE);
  g_source_destroy (timeout);
}

GAsyncResult *
test_await (GAsyncResult **location)
{
  run_until (location, AWAIT_TIMEOUT_MS);
  if (*location == NULL)
    g_error ("An async call never completed");
  return *location;
}

void
test_run_loop (guint milliseconds)
{
  GAsyncResult *never = NULL;

  run_until (&never, milliseconds);
}
