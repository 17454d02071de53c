/* Times a case and compares it with its target. */
#include "config.h"

#include <time.h>

#include "cumem/tool/bench/bench.h"

#define MIN_SAMPLES 3
#define MAX_SAMPLES 201

/* A case is sampled for this many seconds, and for UNCERTAIN_TIME_FACTOR times as long while the target lies within
 * its spread. All samples count. */
#define CASE_SECONDS 0.5
#define BRIEF_CASE_SECONDS 0.02
#define UNCERTAIN_TIME_FACTOR 4

/* A few samples understate the spread, and a shared bus varies by a tenth from one copy to the next. So a case within
 * this factor of its target, on either side, gets NEAR_SAMPLES. That may take NEAR_TIME_FACTOR times its seconds,
 * or NEAR_SECONDS if that is more. */
#define NEAR_FACTOR 1.2
#define NEAR_SAMPLES 15
#define NEAR_TIME_FACTOR 10
#define NEAR_SECONDS 1.0

/* Shorter runs are repeated within a sample, so that reading the clock does not count. */
#define SAMPLE_SECONDS 200e-6
#define LONG_COPY (128 * MIB)

/* The kernel adds another thread's CPU time to the process's only at a tick or when the thread sleeps, which would
 * charge a short run's threads to the side after it. So the CPU time of such a case comes from samples of its own, for
 * about CPU_SECONDS, each followed by a pause in which those threads go to sleep. */
#define IDLE_WAIT_MICROSECONDS 500
#define CPU_SECONDS 5e-3
#define SHORT_SECONDS 50e-3
#define THREADED_FROM (512 * KIB)

#define CLOSE_FACTOR 1.05
#define CLOSE_SECONDS 1e-6

typedef struct
{
  const BenchSide *side;
  Baseline *baseline; /* NULL for Cumem */
  guint repeats;
  double samples[MAX_SAMPLES];
  guint n_samples;
  double cpu;
  gboolean waits_for_idle;
} Timer;

static double
cpu_now (clockid_t clock)
{
  struct timespec now;

  clock_gettime (clock, &now);
  return (double) now.tv_sec + (double) now.tv_nsec * 1e-9;
}

/* Returns the CPU time that the pause itself took. */
static double
wait_for_idle_threads (void)
{
  double start = cpu_now (CLOCK_THREAD_CPUTIME_ID);

  g_usleep (IDLE_WAIT_MICROSECONDS);
  return cpu_now (CLOCK_THREAD_CPUTIME_ID) - start;
}

static gboolean
run_optional (BenchStep step, gpointer job, GError **error)
{
  return step == NULL || step (job, error);
}

static gboolean
time_runs (const BenchCase *spec, Timer *timer, GError **error)
{
  double cpu_start = cpu_now (CLOCK_PROCESS_CPUTIME_ID);
  double start = tool_now ();

  for (guint i = 0; i < timer->repeats; i++)
    if (!timer->side->run (spec->job, error))
      return FALSE;

  timer->samples[timer->n_samples++] = (tool_now () - start) / timer->repeats;
  if (timer->waits_for_idle)
    cpu_start += wait_for_idle_threads ();
  timer->cpu += (cpu_now (CLOCK_PROCESS_CPUTIME_ID) - cpu_start) / timer->repeats;
  return run_optional (timer->side->after, spec->job, error);
}

/* Cumem's side runs with no context current, as in a program that uses nothing else. */
static gboolean
take_sample (const BenchCase *spec, Timer *timer, GError **error)
{
  gboolean ok;

  if (!run_optional (spec->before, spec->job, error))
    return FALSE;
  if (timer->baseline == NULL)
    return time_runs (spec, timer, error);

  if (!baseline_enter (timer->baseline, error))
    return FALSE;
  ok = time_runs (spec, timer, error);
  baseline_leave (timer->baseline);
  return ok;
}

/* Runs the side until its number of repeats is found. One slow run may be setting up, or chance, so it takes two in
 * succession to decide, except for long copies, which would only waste the time. */
static gboolean
warm_up (const BenchCase *spec, Timer *timer, GError **error)
{
  gboolean repeatable = spec->before == NULL && timer->side->after == NULL;
  guint n_slow = 0;

  for (timer->repeats = 1; n_slow < 2;)
    {
      double seconds;

      if (!take_sample (spec, timer, error))
        return FALSE;
      seconds = timer->samples[0] * timer->repeats;
      timer->n_samples = 0;
      timer->cpu = 0;

      if (!repeatable || spec->bytes >= LONG_COPY)
        break;
      n_slow = seconds >= SAMPLE_SECONDS ? n_slow + 1 : 0;
      if (n_slow == 0)
        timer->repeats *= 2;
    }
  return TRUE;
}

static int
compare_samples (const void *first, const void *second)
{
  double a = *(const double *) first;
  double b = *(const double *) second;

  return (a > b) - (a < b);
}

static double
quantile (const double *sorted, guint n_samples, double fraction)
{
  double position = fraction * (n_samples - 1);
  guint below = (guint) position;

  return sorted[below] + (position - below) * (sorted[MIN (below + 1, n_samples - 1)] - sorted[below]);
}

void
bench_add_figure (BenchResult *result, const char *name, double *samples, guint n_samples)
{
  qsort (samples, n_samples, sizeof *samples, compare_samples);
  result->figures[result->n_figures++] = (BenchFigure){
    .name = name,
    .median = quantile (samples, n_samples, 0.5),
    .low = quantile (samples, n_samples, 0.25),
    .high = quantile (samples, n_samples, 0.75),
    .cpu = -1,
    .n_samples = n_samples,
  };
}

static double
get_time_limit (const BenchResult *result, double baseline)
{
  if (result->target == BENCH_TARGET_SPEED)
    return baseline / result->goal;
  if (result->target == BENCH_TARGET_CLOSE)
    return MAX (baseline * CLOSE_FACTOR, baseline + CLOSE_SECONDS);
  return result->goal;
}

double
bench_get_margin (const BenchResult *result)
{
  return get_time_limit (result, result->figures[1].median) / MAX (result->figures[0].median, G_MINFLOAT);
}

/* How long the case is to be sampled, as far as its samples so far tell. */
static double
get_sampling_time (const BenchResult *result, double budget)
{
  const BenchFigure *figures = result->figures;
  double seconds = budget;
  double margin;

  if (budget == 0 || result->target == BENCH_TARGET_NONE || result->n_figures < 2)
    return budget;

  if (figures[0].high > get_time_limit (result, figures[1].low) &&
      figures[0].low <= get_time_limit (result, figures[1].high))
    seconds = UNCERTAIN_TIME_FACTOR * budget;

  margin = bench_get_margin (result);
  if (figures[0].n_samples < NEAR_SAMPLES && margin < NEAR_FACTOR && margin > 1 / NEAR_FACTOR)
    seconds = MAX (NEAR_TIME_FACTOR * budget, NEAR_SECONDS);
  return seconds;
}

void
bench_add_result (Bench *bench, BenchResult *result)
{
  if (result->target != BENCH_TARGET_NONE && bench->baseline != NULL)
    result->verdict = bench_get_margin (result) >= 1 ? BENCH_REACHED : BENCH_MISSED;
  g_array_append_val (bench->report->results, *result);
}

const BenchResult *
bench_get_last_result (const Bench *bench)
{
  return &g_array_index (bench->report->results, BenchResult, bench->report->results->len - 1);
}

void
bench_add_cpu_result (Bench *bench, double limit)
{
  const BenchResult *last = bench_get_last_result (bench);
  BenchResult result = { .bytes = last->bytes, .unit = BENCH_UNIT_TIME, .target = BENCH_TARGET_LIMIT, .goal = limit };
  double cpu = last->figures[0].cpu;

  g_strlcpy (result.name, last->name, sizeof result.name);
  g_strlcat (result.name, "-cpu", sizeof result.name);
  bench_add_figure (&result, last->figures[0].name, &cpu, 1);
  result.figures[0].cpu = cpu;
  bench_add_result (bench, &result);
}

void
bench_add_note (Bench *bench, const char *format, ...)
{
  va_list arguments;

  va_start (arguments, format);
  g_ptr_array_add (bench->report->notes, g_strdup_vprintf (format, arguments));
  va_end (arguments);
}

void
bench_note_python_target (Bench *bench)
{
  bench_add_note (bench, "The ratio to PyTorch comes from tests/bench/bench.py in Cumem's sources.");
}

static void
summarise (BenchResult *result, Timer *timers, guint n_timers)
{
  result->n_figures = 0;
  for (guint i = 0; i < n_timers; i++)
    {
      bench_add_figure (result, timers[i].side->name, timers[i].samples, timers[i].n_samples);
      result->figures[i].cpu = timers[i].cpu / timers[i].n_samples;
    }
}

/* Each round samples every side once, and starts with a different side. */
static gboolean
sample (const BenchCase *spec, double budget, Timer *timers, guint n_timers, BenchResult *result, GError **error)
{
  double start = tool_now ();

  for (guint round = 1; round <= MAX_SAMPLES; round++)
    {
      double elapsed;

      for (guint i = 0; i < n_timers; i++)
        if (!take_sample (spec, &timers[(round + i) % n_timers], error))
          return FALSE;

      summarise (result, timers, n_timers);
      elapsed = tool_now () - start;
      if (round >= MIN_SAMPLES && elapsed >= get_sampling_time (result, budget))
        break;
    }
  return TRUE;
}

static gboolean
remeasure_cpu (const BenchCase *spec, const Timer *timed, BenchFigure *figure, GError **error)
{
  Timer timer = { timed->side, timed->baseline, timed->repeats, .waits_for_idle = TRUE };
  double start;

  if (spec->judges_cpu || spec->bytes < THREADED_FROM || figure->median >= SHORT_SECONDS)
    return TRUE;

  wait_for_idle_threads ();
  for (start = tool_now ();
       timer.n_samples == 0 || (timer.n_samples < MAX_SAMPLES && tool_now () - start < CPU_SECONDS);)
    if (!take_sample (spec, &timer, error))
      return FALSE;

  figure->cpu = timer.cpu / timer.n_samples;
  return TRUE;
}

static gboolean
check_result (Bench *bench, const BenchCase *spec, GError **error)
{
  if (spec->output == NULL && spec->check == NULL)
    return TRUE;
  if (spec->output != NULL && !cumem_memory_set_uint8 (spec->output, 0, NULL, error))
    return FALSE;

  return run_optional (spec->before, spec->job, error) && spec->sides[0].run (spec->job, error) &&
         (spec->check != NULL ? spec->check (spec->job, error) : bench_check (bench, spec->output, error)) &&
         run_optional (spec->sides[0].after, spec->job, error);
}

gboolean
bench_measure (Bench *bench, const BenchCase *spec, GError **error)
{
  BenchResult result = { .bytes = spec->bytes, .unit = spec->unit, .target = spec->target, .goal = spec->goal };
  double budget = spec->brief ? BRIEF_CASE_SECONDS : CASE_SECONDS;
  guint n_cumem_sides = spec->second_is_cumem ? 2 : 1;
  guint n_timers = bench->baseline != NULL ? BENCH_MAX_SIDES : n_cumem_sides;
  Timer timers[BENCH_MAX_SIDES] = { 0 };
  gboolean ok = TRUE;

  g_strlcpy (result.name, spec->name, sizeof result.name);
  while (n_timers > 1 && spec->sides[n_timers - 1].run == NULL)
    n_timers--;

  for (guint i = 0; ok && i < n_timers; i++)
    {
      timers[i].side = &spec->sides[i];
      timers[i].waits_for_idle = spec->judges_cpu;
      timers[i].baseline = i < n_cumem_sides ? NULL : bench->baseline;
      ok = warm_up (spec, &timers[i], error);
    }

  ok = ok && sample (spec, bench->tiny ? 0 : budget, timers, n_timers, &result, error);
  for (guint i = 0; ok && i < n_timers; i++)
    ok = remeasure_cpu (spec, &timers[i], &result.figures[i], error);

  if (!ok || !check_result (bench, spec, error))
    {
      g_autofree char *size = tool_format_size (spec->bytes);

      g_prefix_error (error, "%s, %s: ", spec->name, size);
      return FALSE;
    }

  bench_add_result (bench, &result);
  return TRUE;
}
