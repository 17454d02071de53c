/* The benchmark that times the first calls of a process. Each sample is a new run of this program. */
#include "config.h"

#include "cumem/tool/bench/cases/cases.h"

#define N_PROCESSES 3
#define FILL_VALUE G_GUINT64_CONSTANT (0x0123456789abcdef)

typedef enum
{
  STEP_CONTEXT,
  STEP_ALLOCATE,
  STEP_UPLOAD,
  STEP_DOWNLOAD,
  STEP_FILL,
  N_STEPS,
} Step;

static const char *const step_names[N_STEPS] = { "context", "allocate", "upload", "download", "fill" };
static const char *const side_names[] = { "cumem", "driver" };

typedef struct
{
  const guint8 *random;
  guint8 *back;
  gsize size;
  double start;
  double seconds[N_STEPS];
} Child;

static gsize
get_size (gsize bench_size)
{
  return MIN (BENCH_4K, bench_size);
}

static gboolean
end_step (Child *child, Step step, gboolean ok)
{
  double now = tool_now ();

  child->seconds[step] = now - child->start;
  child->start = now;
  return ok;
}

static gboolean
call_cumem (Child *child, GError **error)
{
  CumemContext *context = cumem_context_get_default (error);
  g_autoptr (CumemMemory) memory = NULL;

  if (!end_step (child, STEP_CONTEXT, context != NULL))
    return FALSE;

  memory = CUMEM_MEMORY (cumem_device_memory_new (context, child->size, error));
  return end_step (child, STEP_ALLOCATE, memory != NULL) &&
         end_step (child, STEP_UPLOAD, cumem_memory_write (memory, 0, child->random, child->size, error)) &&
         end_step (child, STEP_DOWNLOAD, cumem_memory_read (memory, 0, child->back, child->size, error)) &&
         end_step (child, STEP_FILL, cumem_memory_set_uint64 (memory, FILL_VALUE, NULL, error));
}

static gboolean
call_driver (Child *child, GError **error)
{
  g_autoptr (Baseline) baseline = baseline_new (error);
  guint64 address = 0;
  gboolean ok;

  if (!end_step (child, STEP_CONTEXT, baseline != NULL && baseline_enter (baseline, error)))
    return FALSE;

  ok = end_step (child, STEP_ALLOCATE, baseline_alloc_device (baseline, child->size, &address, error)) &&
       end_step (child, STEP_UPLOAD, baseline_copy (baseline, address, (guintptr) child->random, child->size, error)) &&
       end_step (child, STEP_DOWNLOAD, baseline_copy (baseline, (guintptr) child->back, address, child->size, error)) &&
       end_step (child, STEP_FILL, baseline_fill (baseline, address, (guint32) FILL_VALUE, child->size, error));
  baseline_free_device (baseline, address);
  baseline_leave (baseline);
  return ok;
}

gboolean
bench_first_call_child (const char *side, gsize bench_size, GError **error)
{
  gsize size = get_size (bench_size);
  g_autofree guint8 *random = tool_allocate_random (size, error);
  g_autofree guint8 *back = random != NULL ? tool_allocate (size, error) : NULL;
  Child child = { random, back, size };

  if (back == NULL)
    return FALSE;

  memset (back, 1, size);
  child.start = tool_now ();
  if (!(g_str_equal (side, side_names[0]) ? call_cumem : call_driver) (&child, error) ||
      !tool_compare (back, random, size, error))
    return FALSE;

  for (Step step = 0; step < N_STEPS; step++)
    {
      char text[G_ASCII_DTOSTR_BUF_SIZE];

      g_print ("%s\n", g_ascii_dtostr (text, sizeof text, child.seconds[step]));
    }
  return TRUE;
}

static gboolean
run_child (const Bench *bench, const char *side, guint index, double samples[N_STEPS][N_PROCESSES], GError **error)
{
  g_autofree char *program = g_file_read_link ("/proc/self/exe", error);
  g_autofree char *size = g_strdup_printf ("%zu", bench->size / MIB);
  const char *arguments[] = { program, "--size", size, "--first-call", side, NULL };
  g_autofree char *output = NULL;
  g_autofree char *messages = NULL;
  char *cursor;
  int status;

  if (program == NULL ||
      !g_spawn_sync (NULL, (char **) arguments, NULL, G_SPAWN_DEFAULT, NULL, NULL, &output, &messages, &status, error))
    return FALSE;
  if (!g_spawn_check_wait_status (status, error))
    {
      g_autofree char *text = g_utf8_make_valid (g_strstrip (messages), -1);

      g_prefix_error (error, "%s: ", text);
      return FALSE;
    }

  cursor = output;
  for (Step step = 0; step < N_STEPS; step++)
    samples[step][index] = g_ascii_strtod (cursor, &cursor);
  return TRUE;
}

gboolean
bench_first_call (Bench *bench, GError **error)
{
  double samples[G_N_ELEMENTS (side_names)][N_STEPS][N_PROCESSES];
  guint n_sides = bench->baseline != NULL ? G_N_ELEMENTS (side_names) : 1;

  for (guint i = 0; i < N_PROCESSES; i++)
    for (guint side = 0; side < n_sides; side++)
      if (!run_child (bench, side_names[side], i, samples[side], error))
        return FALSE;

  for (Step step = 0; step < N_STEPS; step++)
    {
      BenchResult result = { .bytes = step == STEP_CONTEXT ? 0 : get_size (bench->size), .unit = BENCH_UNIT_TIME };

      g_strlcpy (result.name, step_names[step], sizeof result.name);
      for (guint side = 0; side < n_sides; side++)
        bench_add_figure (&result, side_names[side], samples[side][step], N_PROCESSES);
      bench_add_result (bench, &result);
    }
  bench_add_note (bench, "Cumem fills with eight bytes, which loads its kernels; the driver fills with four.");
  return TRUE;
}
