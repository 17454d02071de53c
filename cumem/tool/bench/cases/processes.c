/* The benchmark in which four processes transfer at once. Each is a run of this program that takes orders on its
 * standard input, and answers each with a line. */
#include "config.h"

#include <stdio.h>

#include "cumem/tool/bench/cases/cases.h"

#define N_PROCESSES 4
#define SIZE (2 * MIB)
#define N_ROUNDS 5
/* Many time slices, so that a sample includes its share of waits for a core. */
#define SAMPLE_MILLISECONDS 60

static const char *const side_names[] = { "cumem", "driver" };

/* An order is one byte of these flags. */
enum
{
  ORDER_DRIVER = 1,
  ORDER_UPLOAD = 2,
};

typedef struct
{
  GSubprocess *processes[N_PROCESSES];
  GDataInputStream *answers[N_PROCESSES];
  GPtrArray *spinners;
  int spinning; /* atomic */
} Crowd;

/* Prints the mean time of a transfer. */
static gboolean
repeat (BenchPair *pair, BenchStep step, GError **error)
{
  double seconds = pair->bench->tiny ? 0 : SAMPLE_MILLISECONDS * 1e-3;
  double start = tool_now ();
  char text[G_ASCII_DTOSTR_BUF_SIZE];
  guint count = 0;

  for (; count == 0 || tool_now () - start < seconds; count++)
    if (!step (pair, error))
      return FALSE;

  g_print ("%s\n", g_ascii_dtostr (text, sizeof text, (tool_now () - start) / count));
  (void) fflush (stdout);
  return TRUE;
}

static gboolean
obey (BenchPair *pair, gboolean by_driver, GError **error)
{
  Baseline *baseline = pair->bench->baseline;
  gboolean ok;

  if (!by_driver)
    return cumem_memory_set_uint8 (pair->destination, 0, NULL, error) && repeat (pair, bench_pair_copy, error) &&
           bench_check (pair->bench, pair->destination, error);

  if (!baseline_enter (baseline, error))
    return FALSE;
  ok = repeat (pair, bench_pair_copy_by_driver, error);
  baseline_leave (baseline);
  return ok;
}

gboolean
bench_processes_child (Bench *bench, GError **error)
{
  g_auto (BenchPair) up = { 0 }, down = { 0 };

  if (!bench_pair_init (&up, bench, CUMEM_MEMORY_KIND_DEVICE, CUMEM_MEMORY_KIND_HOST, bench->size, error) ||
      !bench_pair_init (&down, bench, CUMEM_MEMORY_KIND_HOST, CUMEM_MEMORY_KIND_DEVICE, bench->size, error))
    return FALSE;

  for (int order; (order = getchar ()) != EOF;)
    if (!obey (order & ORDER_UPLOAD ? &up : &down, order & ORDER_DRIVER, error))
      return FALSE;
  return TRUE;
}

static gpointer
spin (gpointer data)
{
  Crowd *crowd = data;

  while (g_atomic_int_get (&crowd->spinning))
    ;
  return NULL;
}

static void
occupy_cores (Crowd *crowd)
{
  crowd->spinning = TRUE;
  crowd->spinners = g_ptr_array_new_with_free_func ((GDestroyNotify) g_thread_join);
  for (guint i = bench_count_cpus (); i > 0; i--)
    g_ptr_array_add (crowd->spinners, g_thread_new ("spinner", spin, crowd));
}

/* A process ends when its input does. */
static void
crowd_clear (Crowd *crowd)
{
  g_atomic_int_set (&crowd->spinning, FALSE);
  g_clear_pointer (&crowd->spinners, g_ptr_array_unref);
  for (guint i = 0; i < N_PROCESSES; i++)
    {
      g_clear_object (&crowd->answers[i]);
      g_clear_object (&crowd->processes[i]);
    }
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Crowd, crowd_clear)

static gboolean
crowd_start (Crowd *crowd, const Bench *bench, gsize size, GError **error)
{
  g_autofree char *program = g_file_read_link ("/proc/self/exe", error);
  g_autofree char *mebibytes = g_strdup_printf ("%zu", size / MIB);

  for (guint i = 0; program != NULL && i < N_PROCESSES; i++)
    {
      crowd->processes[i] =
          g_subprocess_new (G_SUBPROCESS_FLAGS_STDIN_PIPE | G_SUBPROCESS_FLAGS_STDOUT_PIPE, error, program, "--obey",
                            "--size", mebibytes, bench->tiny ? "--tiny" : NULL, NULL);
      if (crowd->processes[i] == NULL)
        return FALSE;
      crowd->answers[i] = g_data_input_stream_new (g_subprocess_get_stdout_pipe (crowd->processes[i]));
    }
  return program != NULL;
}

/* Fails if a process has. */
static gboolean
crowd_end (Crowd *crowd, GError **error)
{
  g_atomic_int_set (&crowd->spinning, FALSE);
  for (guint i = 0; i < N_PROCESSES; i++)
    g_output_stream_close (g_subprocess_get_stdin_pipe (crowd->processes[i]), NULL, NULL);
  for (guint i = 0; i < N_PROCESSES; i++)
    if (!g_subprocess_wait_check (crowd->processes[i], NULL, error))
      return FALSE;
  return TRUE;
}

/* The sample is the time that the processes together take for each transfer. */
static gboolean
take_sample (Crowd *crowd, guint8 order, double *sample, GError **error)
{
  double rate = 0;

  for (guint i = 0; i < N_PROCESSES; i++)
    if (!g_output_stream_write_all (g_subprocess_get_stdin_pipe (crowd->processes[i]), &order, 1, NULL, NULL, error))
      return FALSE;

  for (guint i = 0; i < N_PROCESSES; i++)
    {
      g_autofree char *line = g_data_input_stream_read_line (crowd->answers[i], NULL, NULL, NULL);

      if (line == NULL)
        {
          g_set_error_literal (error, G_IO_ERROR, G_IO_ERROR_FAILED, "One of the processes has failed");
          return FALSE;
        }
      rate += 1 / g_ascii_strtod (line, NULL);
    }
  *sample = 1 / rate;
  return TRUE;
}

static gboolean
measure (Bench *bench, Crowd *crowd, gboolean upload, gsize size, GError **error)
{
  BenchResult result = { .bytes = size, .target = BENCH_TARGET_SPEED, .goal = 0.9 };
  guint n_sides = bench->baseline != NULL ? G_N_ELEMENTS (side_names) : 1;
  double samples[G_N_ELEMENTS (side_names)][1 + N_ROUNDS];

  /* The first round is the warm-up. */
  for (guint round = 0; round <= N_ROUNDS; round++)
    for (guint side = 0; side < n_sides; side++)
      if (!take_sample (crowd, (upload ? ORDER_UPLOAD : 0) | (side > 0 ? ORDER_DRIVER : 0), &samples[side][round],
                        error))
        return FALSE;

  g_snprintf (result.name, sizeof result.name, "%s-%s", upload ? "upload" : "download",
              crowd->spinners != NULL ? "busy-cores" : "idle-cores");
  for (guint side = 0; side < n_sides; side++)
    bench_add_figure (&result, side_names[side], samples[side] + 1, N_ROUNDS);
  bench_add_result (bench, &result);
  return TRUE;
}

gboolean
bench_processes (Bench *bench, GError **error)
{
  gsize size = MIN (SIZE, bench->size);
  g_auto (Crowd) crowd = { 0 };

  bench_add_note (bench, "The speeds are of all four processes together. On busy cores, a thread spins on each.");
  if (!crowd_start (&crowd, bench, size, error) || !measure (bench, &crowd, TRUE, size, error) ||
      !measure (bench, &crowd, FALSE, size, error))
    return FALSE;

  occupy_cores (&crowd);
  return measure (bench, &crowd, TRUE, size, error) && measure (bench, &crowd, FALSE, size, error) &&
         crowd_end (&crowd, error);
}
