/* Makes each driver call of each scenario fail, in each way, on the emulator. */

#include "config.h"

#include "cumem/core/order/cumem-block-release.h"
#include "cumem/emulator/cumem-emulator.h"
#include "tests/stress/faults/scenarios.h"

#define SETTINGS "devices=2,memory=256M"

typedef struct
{
  const char *settings;
  CumemError code;
  gboolean passes; /* the context works again afterwards */
} Fault;

static const Fault faults[] = {
  { "fail-as=out-of-memory,fail-for=once", CUMEM_ERROR_OUT_OF_MEMORY, TRUE },
  { "fail-as=out-of-memory,fail-for=good", CUMEM_ERROR_OUT_OF_MEMORY },
  { "fail-as=context-lost,fail-for=once", CUMEM_ERROR_CONTEXT_LOST },
  { "fail-as=context-lost,fail-for=good", CUMEM_ERROR_CONTEXT_LOST },
};

/* Current on this thread throughout, as another library's context would be. */
static CumemContext *bystander;
static gsize bystanders_objects;

static CumemEmulatorStats
get_stats (void)
{
  CumemEmulatorStats stats;

  cumem_emulator_get_stats (&stats);
  return stats;
}

static void
check (gboolean condition, const char *complaint)
{
  if (!condition)
    g_error ("%s: %s", run_name, complaint);
}

static void
check_thread_state (void)
{
  const CumemDriver *driver = cumem_emulator_load (NULL);
  CUstreamCaptureMode mode = CU_STREAM_CAPTURE_MODE_GLOBAL;
  CUcontext top = NULL;
  CUcontext below = NULL;

  driver->ThreadExchangeStreamCaptureMode (&mode);
  driver->CtxPopCurrent (&top);
  driver->CtxGetCurrent (&below);
  driver->CtxPushCurrent (top);
  check (mode == CU_STREAM_CAPTURE_MODE_GLOBAL, "the thread's capture mode has changed");
  check ((guintptr) top == cumem_context_get_handle (bystander) && below == NULL, "the context stack has changed");
}

/* Frees go on in the background, where they would be deferred for seconds, and tasks are dropped by the main loop. */
static void
check_nothing_is_left (guint descriptors)
{
  gint64 deadline = g_get_monotonic_time () + 10 * G_TIME_SPAN_SECOND;

  while ((get_stats ().objects > bystanders_objects || test_count_descriptors () > descriptors) &&
         g_get_monotonic_time () < deadline)
    if (!g_main_context_iteration (NULL, FALSE))
      {
        cumem_retired_wait (NULL);
        g_usleep (50);
      }
  check (get_stats ().objects == bystanders_objects, "driver objects have leaked");
  check (test_count_descriptors () <= descriptors, "descriptors have leaked");
}

/* Returns whether the scenario made that many calls. */
static gboolean
run_with_fault (const Scenario *scenario, const Fault *fault, guint call)
{
  g_autofree char *settings = g_strdup_printf (SETTINGS ",%s,fail-at=%u", fault->settings, call);
  guint descriptors = test_count_descriptors ();
  g_autoptr (GError) error = NULL;
  CumemContext *context;
  CumemStream *stream;
  gboolean ok, faulted;

  g_snprintf (run_name, sizeof run_name, "%s with %s", scenario->name, settings);
  test_ok (context = cumem_context_new (0, &error));
  test_ok (stream = cumem_stream_new (context, &error));
  test_ok (cumem_emulator_configure (settings, &error));

  ok = scenario->run (context, stream, &error);
  if (ok || !get_stats ().faulted)
    test_assert_ok_at (run_name, "the scenario", ok, error);
  else
    test_assert_fails_at (run_name, "the scenario", ok, error, CUMEM_ERROR, fault->code, "?*");

  if (!ok && fault->passes)
    {
      g_clear_error (&error);
      ok = scenario->run (context, stream, &error);
      test_assert_ok_at (run_name, "the second run", ok, error);
    }

  g_clear_object (&stream);
  g_clear_object (&context);
  check_nothing_is_left (descriptors);
  faulted = get_stats ().faulted;
  test_ok (cumem_emulator_configure (SETTINGS, &error));
  check_thread_state ();
  return faulted;
}

static void
test_sweep (gconstpointer scenario)
{
  guint runs = 0;

  for (const Fault *fault = faults; fault < faults + G_N_ELEMENTS (faults); fault++)
    for (guint call = 1; run_with_fault (scenario, fault, call); call++)
      runs++;

  g_assert_cmpuint (runs, >, 10 * G_N_ELEMENTS (faults));
  g_test_message ("%u faults", runs);
}

static void
add_sweeps (const Scenario *scenarios)
{
  for (const Scenario *scenario = scenarios; scenario->name != NULL; scenario++)
    {
      g_autofree char *path = g_strconcat ("/faults/", scenario->name, NULL);

      g_test_add_data_func (path, scenario, test_sweep);
    }
}

int
main (int argc, char **argv)
{
  test_init (&argc, &argv);
  test_use_emulator (SETTINGS);
  g_setenv ("CUMEM_THREADS", "3", TRUE);
  make_noise ();

  /* GLib opens descriptors of its own on first use. */
  test_run_loop (0);
  g_type_ensure (G_TYPE_TASK);
  g_object_unref (g_file_new_for_path ("/"));
  test_ok (bystander = cumem_context_new_emulated (MIB, &error));
  bystanders_objects = get_stats ().objects;
  test_ok (cumem_context_push (bystander, &error));

  add_sweeps (memory_scenarios);
  add_sweeps (data_scenarios);
  return g_test_run ();
}
