/* The benchmark's results as JSON, in the format that the manual page describes. */
#include "config.h"

#include <sched.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "cumem/tool/bench/bench.h"

static const char *const unit_names[] = { "rate", "time", "factor" };
static const char *const target_names[] = { NULL, "speed", "close", "limit" };
static const char *const verdict_values[] = { "null", "true", "false" };

/* Starts a member, or with no key an element, with a comma unless it is the first. */
static void
begin (GString *json, const char *key)
{
  if (strchr ("{[", json->str[json->len - 1]) == NULL)
    g_string_append (json, ", ");
  if (key != NULL)
    g_string_append_printf (json, "\"%s\": ", key);
}

static void
add_raw (GString *json, const char *key, const char *text)
{
  begin (json, key);
  g_string_append (json, text);
}

static void
add_string (GString *json, const char *key, const char *text)
{
  g_autofree char *valid = text != NULL ? g_utf8_make_valid (text, -1) : NULL;

  add_raw (json, key, valid != NULL ? "\"" : "null");
  if (valid == NULL)
    return;

  for (const char *p = valid; *p != '\0'; p++)
    if (*p == '"' || *p == '\\' || g_ascii_iscntrl (*p))
      g_string_append_printf (json, "\\u%04x", *p);
    else
      g_string_append_c (json, *p);
  g_string_append_c (json, '"');
}

static void
add_integer (GString *json, const char *key, guint64 number)
{
  begin (json, key);
  g_string_append_printf (json, "%" G_GUINT64_FORMAT, number);
}

/* A negative number stands for none. */
static void
add_number (GString *json, const char *key, double number)
{
  char text[G_ASCII_DTOSTR_BUF_SIZE];

  add_raw (json, key, number >= 0 ? g_ascii_formatd (text, sizeof text, "%.6g", number) : "null");
}

/* In older GLib, g_get_num_processors() ignores the affinity that taskset gives. */
guint
bench_count_cpus (void)
{
  cpu_set_t allowed;

  return sched_getaffinity (0, sizeof allowed, &allowed) == 0 ? (guint) CPU_COUNT (&allowed) : g_get_num_processors ();
}

static char *
get_cpu_name (void)
{
  g_autoptr (GRegex) line = g_regex_new ("^model name\\s*: (.*)$", G_REGEX_MULTILINE | G_REGEX_RAW, 0, NULL);
  g_autoptr (GMatchInfo) match = NULL;
  g_autofree char *text = NULL;

  if (!g_file_get_contents ("/proc/cpuinfo", &text, NULL, NULL) || !g_regex_match (line, text, 0, &match))
    return NULL;
  return g_match_info_fetch (match, 1);
}

static void
add_hardware (GString *json, CumemDevice *device)
{
  g_autofree char *driver = tool_format_driver (device);
  g_autofree char *cpu = get_cpu_name ();
  struct utsname system;

  add_raw (json, "hardware", "{");
  add_string (json, "gpu", cumem_device_get_name (device));
  add_integer (json, "gpu_memory", cumem_device_get_total_memory (device));
  add_string (json, "driver", driver);
  add_string (json, "cpu", cpu);
  add_integer (json, "cpus", bench_count_cpus ());
  add_integer (json, "memory", (guint64) sysconf (_SC_PHYS_PAGES) * (guint64) sysconf (_SC_PAGESIZE));
  add_string (json, "kernel", uname (&system) == 0 ? system.release : NULL);
  g_string_append_c (json, '}');
}

static void
add_figure (GString *json, const BenchFigure *figure)
{
  add_raw (json, NULL, "{");
  add_string (json, "name", figure->name);
  add_number (json, "median", figure->median);
  add_number (json, "low", figure->low);
  add_number (json, "high", figure->high);
  add_number (json, "cpu", figure->cpu);
  add_integer (json, "samples", figure->n_samples);
  g_string_append_c (json, '}');
}

static void
add_result (GString *json, const BenchResult *result)
{
  gboolean has_goal = result->target == BENCH_TARGET_SPEED || result->target == BENCH_TARGET_LIMIT;

  add_raw (json, NULL, "\n  {");
  add_string (json, "case", result->name);
  add_integer (json, "bytes", result->bytes);
  add_string (json, "show", unit_names[result->unit]);
  add_string (json, "target", target_names[result->target]);
  add_number (json, "goal", has_goal ? result->goal : -1);
  add_raw (json, "met", verdict_values[result->verdict]);
  add_raw (json, "figures", "[");
  for (guint i = 0; i < result->n_figures; i++)
    add_figure (json, &result->figures[i]);
  g_string_append (json, "]}");
}

static void
add_report (GString *json, const BenchReport *report)
{
  add_raw (json, NULL, "\n {");
  add_string (json, "name", report->benchmark->name);
  add_number (json, "number", report->benchmark->number > 0 ? (double) report->benchmark->number : -1);
  add_string (json, "title", report->benchmark->title);
  add_number (json, "seconds", report->seconds);
  add_string (json, "error", report->error != NULL ? report->error->message : NULL);

  add_raw (json, "notes", "[");
  for (guint i = 0; i < report->notes->len; i++)
    add_string (json, NULL, g_ptr_array_index (report->notes, i));
  g_string_append_c (json, ']');

  add_raw (json, "results", "[");
  for (guint i = 0; i < report->results->len; i++)
    add_result (json, &g_array_index (report->results, BenchResult, i));
  g_string_append (json, "]}");
}

char *
bench_format_json (const Bench *bench, const GPtrArray *reports)
{
  GString *json = g_string_new ("{");

  add_string (json, "version", CUMEM_VERSION_STRING);
  add_raw (json, "emulated", bench->baseline == NULL ? "true" : "false");
  add_integer (json, "size", bench->size);
  add_hardware (json, cumem_context_get_device (bench->context));
  add_raw (json, "rows", "[");
  for (guint i = 0; i < reports->len; i++)
    add_report (json, g_ptr_array_index (reports, i));
  g_string_append (json, "]}\n");
  return g_string_free (json, FALSE);
}
