/* The benchmark that watches a main loop while a file loads. */
#include "config.h"

#include "cumem/tool/bench/cases/cases.h"
#include "cumem/tool/bench/temp-file.h"

#define FILE_COPIES 4
#define N_LOADS 3
#define TICK_MILLISECONDS 1
#define MAX_LATENESS 5e-3

typedef struct
{
  double last_tick;
  double lateness; /* the worst so far */
  GAsyncResult *result;
} Watch;

static gboolean
tick (gpointer data)
{
  Watch *watch = data;
  double now = tool_now ();

  watch->lateness = MAX (watch->lateness, now - watch->last_tick - TICK_MILLISECONDS * 1e-3);
  watch->last_tick = now;
  return G_SOURCE_CONTINUE;
}

static guint
start_timer (Watch *watch)
{
  watch->last_tick = tool_now ();
  return g_timeout_add (TICK_MILLISECONDS, tick, watch);
}

static void
keep_result (GObject *source, GAsyncResult *result, gpointer data)
{
  Watch *watch = data;

  watch->result = g_object_ref (result);
}

/* The calls that start and finish the load hold the loop up too, and so they count. */
static gboolean
watch_load (Watch *watch, CumemMemory *memory, GFile *file, GError **error)
{
  guint timer = start_timer (watch);
  gboolean ok;

  cumem_memory_load_file_async (memory, file, 0, NULL, NULL, NULL, NULL, keep_result, watch);
  while (watch->result == NULL)
    g_main_context_iteration (NULL, TRUE);
  ok = cumem_memory_load_file_finish (memory, watch->result, error);
  g_clear_object (&watch->result);

  tick (watch);
  g_source_remove (timer);
  return ok;
}

static void
watch_idle_loop (Watch *watch, double seconds)
{
  guint timer = start_timer (watch);
  double end = tool_now () + seconds;

  while (tool_now () < end)
    g_main_context_iteration (NULL, TRUE);
  g_source_remove (timer);
}

gboolean
bench_main_loop (Bench *bench, GError **error)
{
  BenchResult result = {
    .name = "worst-lateness",
    .bytes = FILE_COPIES * bench->size,
    .unit = BENCH_UNIT_TIME,
    .target = BENCH_TARGET_LIMIT,
    .goal = MAX_LATENESS,
  };
  g_autoptr (CumemMemory) memory = CUMEM_MEMORY (cumem_device_memory_new (bench->context, result.bytes, error));
  g_auto (BenchTempFile) temp = { 0 };
  Watch loading = { 0 };
  Watch idle = { 0 };

  if (memory == NULL || !bench_temp_file_init (&temp, bench, FILE_COPIES, error))
    return FALSE;

  for (guint i = 0; i < N_LOADS; i++)
    {
      double start = tool_now ();

      if (!cumem_memory_set_uint8 (memory, 0, NULL, error) || !watch_load (&loading, memory, temp.file, error))
        return FALSE;
      watch_idle_loop (&idle, tool_now () - start);
    }
  if (!bench_check (bench, memory, error))
    return FALSE;

  bench_add_figure (&result, "cumem", &loading.lateness, 1);
  bench_add_figure (&result, "idle", &idle.lateness, 1);
  bench_add_result (bench, &result);
  bench_add_note (bench, "The worst of %d loads, beside the same timer with nothing loading.", N_LOADS);
  return TRUE;
}
