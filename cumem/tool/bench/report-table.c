/* The benchmark's results as a table. */
#include "config.h"

#include "cumem/tool/bench/bench.h"

/* Of a benchmark with more cases than this, only the worst are shown. */
#define MAX_CASES 40
#define N_WORST 15

enum
{
  CASE_WIDTH = -28,
  SIZE_WIDTH = 10,
  SIDE_WIDTH = -6,
  VALUE_WIDTH = 10,
  SPREAD_WIDTH = 6,
  CPU_WIDTH = 8,
  RATIO_WIDTH = 8,
  TARGET_WIDTH = 10,
};

static void
print_and_free (char *text, int width)
{
  tool_print_column (text, width);
  g_free (text);
}

void
bench_print_heading (const Bench *bench)
{
  CumemDevice *device = cumem_context_get_device (bench->context);
  g_autofree char *driver = tool_format_driver (device);
  g_autofree char *size = tool_format_size (bench->size);

  g_print ("Cumem %s on %s (%s), CPUs: %u, size: %s\n", CUMEM_VERSION_STRING, cumem_device_get_name (device),
           bench->baseline != NULL ? driver : "emulated", bench_count_cpus (), size);
  if (bench->baseline == NULL)
    g_print ("All figures are emulated: they say nothing about a GPU, and have no baseline.\n");
  else if (bench->size < GIB)
    g_print ("The targets are meant for a size of 1 GiB.\n");
  if (bench->baseline != NULL)
    g_print ("“driver” is the driver's own call, and “bus” its copy of as many bytes from or to pinned memory.\n"
             "Above a ratio of 1 Cumem is faster. “level” allows it to be 5%% or 1 us slower.\n");

  g_print ("\n");
  tool_print_column ("Case", CASE_WIDTH);
  tool_print_column ("Size", SIZE_WIDTH);
  tool_print_column ("By", SIDE_WIDTH);
  tool_print_column ("Median", VALUE_WIDTH);
  tool_print_column ("Spread", SPREAD_WIDTH);
  tool_print_column ("CPU", CPU_WIDTH);
  tool_print_column ("Ratio", RATIO_WIDTH);
  tool_print_column ("Target", TARGET_WIDTH);
  g_print ("\n");
}

static char *
format_value (const BenchResult *result, double value)
{
  if (result->unit == BENCH_UNIT_RATE)
    return tool_format_rate (result->bytes, value);
  if (result->unit == BENCH_UNIT_TIME)
    return tool_format_time (value);
  return g_strdup_printf ("%.3fx", value);
}

static char *
format_target (const BenchResult *result)
{
  g_autofree char *limit = format_value (result, result->goal);

  if (result->target == BENCH_TARGET_SPEED)
    return g_strdup_printf (">= %gx", result->goal);
  if (result->target == BENCH_TARGET_CLOSE)
    return g_strdup ("level");
  return g_strdup_printf ("<= %s", limit);
}

static void
print_figure (const BenchResult *result, const BenchFigure *figure)
{
  double spread = 100 * (figure->high - figure->low) / MAX (figure->median, G_MINFLOAT);

  tool_print_column (figure->name, SIDE_WIDTH);
  print_and_free (format_value (result, figure->median), VALUE_WIDTH);
  print_and_free (figure->n_samples > 1 ? g_strdup_printf ("%.0f%%", spread) : g_strdup ("-"), SPREAD_WIDTH);
  print_and_free (figure->cpu >= 0 ? tool_format_time (figure->cpu) : g_strdup ("-"), CPU_WIDTH);
}

static void
print_verdict (const BenchResult *result)
{
  print_and_free (format_target (result), TARGET_WIDTH);
  g_print (" %s", result->verdict == BENCH_REACHED ? "ok" : "MISSED");
}

/* A line for each side. A baseline's line has Cumem's speed over its own. A target is on the line it applies to. */
static void
print_result (const BenchResult *result)
{
  guint judged_line = result->target == BENCH_TARGET_LIMIT ? 0 : 1;

  for (guint i = 0; i < result->n_figures; i++)
    {
      double ratio = result->figures[i].median / MAX (result->figures[0].median, G_MINFLOAT);
      gboolean has_ratio = i > 0 && result->target != BENCH_TARGET_LIMIT;

      tool_print_column (i == 0 ? result->name : "", CASE_WIDTH);
      print_and_free (i == 0 && result->bytes > 0 ? tool_format_size (result->bytes) : g_strdup (""), SIZE_WIDTH);
      print_figure (result, &result->figures[i]);
      if (has_ratio)
        print_and_free (g_strdup_printf ("%.*fx", ratio < 100 ? 2 : 0, ratio), RATIO_WIDTH);
      if (i == judged_line && result->verdict != BENCH_UNJUDGED)
        {
          if (!has_ratio)
            tool_print_column ("", RATIO_WIDTH);
          print_verdict (result);
        }
      g_print ("\n");
    }
}

static guint
count_verdicts (const BenchReport *report, BenchVerdict verdict)
{
  guint count = 0;

  for (guint i = 0; i < report->results->len; i++)
    count += g_array_index (report->results, BenchResult, i).verdict == verdict;
  return count;
}

static int
compare_margins (gconstpointer first, gconstpointer second)
{
  double a = bench_get_margin (first);
  double b = bench_get_margin (second);

  return (a > b) - (a < b);
}

void
bench_print_report (const BenchReport *report)
{
  g_autoptr (GArray) results = g_array_copy (report->results);
  guint n_shown = results->len > MAX_CASES ? N_WORST : results->len;

  g_print ("\n");
  g_print ("%s: %s\n", report->benchmark->name, report->benchmark->title);

  if (n_shown < results->len)
    g_array_sort (results, compare_margins);
  for (guint i = 0; i < n_shown; i++)
    print_result (&g_array_index (results, BenchResult, i));

  if (n_shown < results->len)
    g_print (" The worst %u of %u cases are shown, and the JSON has them all. Targets missed: %u.\n", n_shown,
             results->len, count_verdicts (report, BENCH_MISSED));
  for (guint i = 0; i < report->notes->len; i++)
    g_print (" %s\n", (const char *) g_ptr_array_index (report->notes, i));
  if (report->error != NULL)
    g_print (" FAILED: %s\n", report->error->message);
}

void
bench_print_summary (const Bench *bench, const GPtrArray *reports)
{
  g_autoptr (GString) missed = g_string_new (NULL);
  guint n_reached = 0;
  guint n_missed = 0;
  double seconds = 0;

  for (guint i = 0; i < reports->len; i++)
    {
      const BenchReport *report = g_ptr_array_index (reports, i);

      seconds += report->seconds;
      n_reached += count_verdicts (report, BENCH_REACHED);
      n_missed += count_verdicts (report, BENCH_MISSED);
      if (count_verdicts (report, BENCH_MISSED) > 0)
        g_string_append_printf (missed, " %s", report->benchmark->name);
    }

  g_print ("\n");
  if (bench->baseline != NULL)
    g_print ("Cumem reached its target in %u of %u cases. The run took %.0f s.\n", n_reached, n_reached + n_missed,
             seconds);
  else
    g_print ("Ran on the emulator in %.0f s; no target was checked.\n", seconds);
  if (n_missed > 0)
    g_print ("Benchmarks with a missed target:%s\n", missed->str);
}
