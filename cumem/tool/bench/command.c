/* cumem-bench, the program that `cumem bench` starts: parses the options and runs the chosen benchmarks. */
#include "config.h"

#include <stdio.h>

#include "cumem/tool/bench/cases/cases.h"

#define SIZE_NOT_GIVEN G_MININT
#define FULL_MEBIBYTES 1024
/* The emulator's device is the RAM, and its figures tell nothing that a larger size would improve. */
#define EMULATED_MEBIBYTES 32

/* Names and numbers never change. */
static const Benchmark benchmarks[] = {
  { "upload", 1, TRUE, bench_upload, "Ordinary memory to the GPU" },
  { "download", 2, TRUE, bench_download, "The GPU to ordinary memory that is already touched" },
  { "read-bytes", 3, TRUE, bench_read_bytes, "The GPU to fresh memory" },
  { "load-file", 4, TRUE, bench_load_file, "A cached file to the GPU" },
  { "medium", 5, TRUE, bench_medium, "A medium amount of ordinary memory, each way" },
  { "pairs", 6, TRUE, bench_pairs, "Copies of every size between any two kinds" },
  { "pin", 7, TRUE, bench_pin, "A first allocation of pinned memory, and its copy speed" },
  { "alloc-device", 8, TRUE, bench_alloc_device, "Allocating and dropping device memory" },
  { "alloc-pinned", 9, TRUE, bench_alloc_pinned, "Allocating and dropping pinned memory" },
  { "alloc-python", 10, TRUE, bench_alloc_python, "The part of an allocation from Python that is spent in C" },
  { "fill", 11, TRUE, bench_fill, "Filling device memory with a pattern" },
  { "ranges", 12, TRUE, bench_ranges, "Many small ranges, device to device" },
  { "ranges-pinned", 13, TRUE, bench_ranges_pinned, "Many small ranges, pinned to device" },
  { "host", 14, TRUE, bench_host, "Filling and copying on the host" },
  { "grow", 15, TRUE, bench_grow, "Growing a device buffer by appends" },
  { "alloc-random", 24, TRUE, bench_alloc_random, "Dropping and allocating device memory of random sizes" },
  { "alloc-threads", 26, TRUE, bench_alloc_threads, "The same on eight threads" },
  { "cpu-time", 27, TRUE, bench_cpu_time, "The CPU time of large transfers" },
  { "frames", 28, TRUE, bench_frames, "A 1080p frame to the GPU every 16 ms" },
  { "processes", 29, TRUE, bench_processes, "Four processes that transfer at once" },
  { "read-loop", 30, TRUE, bench_read_loop, "A 4K frame to new bytes, in a loop" },
  { "overlap", 0, TRUE, bench_overlap, "An upload and a download on two streams" },
  { "main-loop", 0, TRUE, bench_main_loop, "A 1 ms main-loop timer while a file loads" },
  { "pitched", 0, TRUE, bench_pitched, "Pitched images, by width in bytes and height" },
  { "sizes", 0, FALSE, bench_sizes, "Ordinary memory each way, by size" },
  { "batch", 0, FALSE, bench_batch, "A batch of blocks between pinned memory and 64 device memories" },
  { "ranges-on-bus", 0, FALSE, bench_ranges_on_bus, "Shuffled blocks between pinned memory and the GPU" },
  { "unaligned", 0, FALSE, bench_unaligned, "Transfers at odd addresses" },
  { "untouched", 0, FALSE, bench_untouched, "Downloads into pages that were never touched" },
  { "cache-cold", 0, FALSE, bench_cache_cold, "Transfers of memory that is not in the CPU's cache" },
  { "idle", 0, FALSE, bench_idle, "Transfers after a pause" },
  { "first-call", 0, FALSE, bench_first_call, "The first calls of a process" },
  { "threads", 0, FALSE, bench_threads, "Eight threads that allocate or copy at once" },
  { "uncached-file", 0, FALSE, bench_uncached_file, "A file that is not cached to the GPU" },
  { "save-file", 0, FALSE, bench_save_file, "The GPU to a file" },
  { "scale", 0, FALSE, bench_tenfold, "Ten times the usual work" },
  { "live-objects", 0, FALSE, bench_live_objects, "A million objects alive at once" },
};

typedef struct
{
  gboolean list, json, tiny, obey;
  int mebibytes;
  char *directory, *save, *first_call;
  gboolean chosen[G_N_ELEMENTS (benchmarks)];
} Options;

static void
options_clear (Options *options)
{
  g_free (options->directory);
  g_free (options->save);
  g_free (options->first_call);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Options, options_clear)

static void
bench_clear (Bench *bench)
{
  bench_close_buffers (bench);
  g_clear_pointer (&bench->baseline, baseline_free);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Bench, bench_clear)

static void
report_free (gpointer data)
{
  BenchReport *report = data;

  g_array_unref (report->results);
  g_ptr_array_unref (report->notes);
  g_clear_error (&report->error);
  g_free (report);
}

static gboolean
is_named_by (const char *word, const Benchmark *benchmark)
{
  return g_str_equal (word, benchmark->name) || g_str_equal (word, "all") ||
         g_str_equal (word, benchmark->by_default ? "default" : "extra") ||
         (benchmark->number > 0 &&
          g_ascii_string_to_unsigned (word, 10, benchmark->number, benchmark->number, NULL, NULL));
}

static gboolean
choose_benchmarks (Options *options, const char *word, GError **error)
{
  g_autofree char *name = g_filename_display_name (word);
  gboolean found = FALSE;

  for (gsize i = 0; i < G_N_ELEMENTS (benchmarks); i++)
    if (is_named_by (name, &benchmarks[i]))
      found = options->chosen[i] = TRUE;

  if (!found)
    g_set_error (error, G_OPTION_ERROR, G_OPTION_ERROR_BAD_VALUE,
                 "There is no benchmark “%s”; “cumem bench --list” names them", name);
  return found;
}

static gboolean
check_folder (const char *path, GError **error)
{
  g_autofree char *name = g_filename_display_name (path);

  if (g_file_test (path, G_FILE_TEST_IS_DIR))
    return TRUE;

  g_set_error (error, G_OPTION_ERROR, G_OPTION_ERROR_BAD_VALUE, "“%s” is not a folder", name);
  return FALSE;
}

/* A wrong path is reported now, not after minutes of measuring. */
static gboolean
check_options (const Options *options, GError **error)
{
  g_autofree char *save_folder = options->save != NULL ? g_path_get_dirname (options->save) : NULL;

  if (options->mebibytes != SIZE_NOT_GIVEN && (options->mebibytes < 1 || options->mebibytes > FULL_MEBIBYTES))
    {
      g_set_error (error, G_OPTION_ERROR, G_OPTION_ERROR_BAD_VALUE, "The size must be from 1 to %d MiB, not %d",
                   FULL_MEBIBYTES, options->mebibytes);
      return FALSE;
    }
  return (options->directory == NULL || check_folder (options->directory, error)) &&
         (save_folder == NULL || check_folder (save_folder, error));
}

static gboolean
parse_options (Options *options, char ***arguments, GError **error)
{
  const GOptionEntry entries[] = {
    { "list", 'l', 0, G_OPTION_ARG_NONE, &options->list, "List the benchmarks", NULL },
    { "json", 'j', 0, G_OPTION_ARG_NONE, &options->json, "Print JSON instead of a table", NULL },
    { "save", 'o', 0, G_OPTION_ARG_FILENAME, &options->save, "Also write the JSON to FILE", "FILE" },
    { "size", 's', 0, G_OPTION_ARG_INT, &options->mebibytes, "Work on MIB mebibytes instead of 1024", "MIB" },
    { "tiny", 0, 0, G_OPTION_ARG_NONE, &options->tiny, "Only show that it works: 1 MiB and few samples", NULL },
    { "directory", 'd', 0, G_OPTION_ARG_FILENAME, &options->directory, "Put temporary files in FOLDER", "FOLDER" },
    { "first-call", 0, G_OPTION_FLAG_HIDDEN, G_OPTION_ARG_STRING, &options->first_call, NULL, NULL },
    { "obey", 0, G_OPTION_FLAG_HIDDEN, G_OPTION_ARG_NONE, &options->obey, NULL, NULL },
    G_OPTION_ENTRY_NULL,
  };

  if (!tool_parse_options (arguments, "[NAME…]", G_MAXUINT,
                           "Measures Cumem beside the driver's own calls. NAME is a benchmark's name or number,\n"
                           "or one of “default”, “extra” and “all”.",
                           entries, error))
    return FALSE;

  for (char **word = *arguments + 1; *word != NULL; word++)
    if (!choose_benchmarks (options, *word, error))
      return FALSE;
  return ((*arguments)[1] != NULL || choose_benchmarks (options, "default", error)) && check_options (options, error);
}

static void
list_benchmarks (gboolean by_default, const char *heading)
{
  g_print ("%s\n", heading);
  for (gsize i = 0; i < G_N_ELEMENTS (benchmarks); i++)
    if (benchmarks[i].by_default == by_default)
      g_print ("%4.0u  %-15s%s\n", benchmarks[i].number, benchmarks[i].name, benchmarks[i].title);
}

static gsize
choose_size (const Options *options, gboolean emulated)
{
  if (options->mebibytes != SIZE_NOT_GIVEN)
    return (gsize) options->mebibytes * MIB;
  if (options->tiny)
    return MIB;
  return (emulated ? EMULATED_MEBIBYTES : FULL_MEBIBYTES) * MIB;
}

static gboolean
bench_init (Bench *bench, const Options *options, GError **error)
{
  bench->context = cumem_context_get_default (error);
  if (bench->context == NULL)
    return FALSE;

  bench->size = choose_size (options, cumem_context_is_emulated (bench->context));
  bench->tiny = options->tiny;
  bench->directory = options->directory != NULL ? options->directory : g_get_tmp_dir ();
  if (!cumem_context_is_emulated (bench->context))
    {
      bench->baseline = baseline_new (error);
      if (bench->baseline == NULL)
        return FALSE;
    }
  return bench_open_buffers (bench, error);
}

/* Memory that one benchmark leaves in the pools would distort the next one. */
static gboolean
empty_caches (Bench *bench, GError **error)
{
  return bench_trim (bench, CUMEM_MEMORY_KIND_DEVICE, error) && bench_trim (bench, CUMEM_MEMORY_KIND_HOST, error);
}

static BenchReport *
run_benchmark (Bench *bench, const Benchmark *benchmark)
{
  BenchReport *report = g_new0 (BenchReport, 1);
  double start = tool_now ();

  report->benchmark = benchmark;
  report->results = g_array_new (FALSE, FALSE, sizeof (BenchResult));
  report->notes = g_ptr_array_new_with_free_func (g_free);

  bench->report = report;
  if (empty_caches (bench, &report->error))
    benchmark->run (bench, &report->error);
  report->seconds = tool_now () - start;
  return report;
}

static gboolean
write_json (const Bench *bench, const GPtrArray *reports, const Options *options, GError **error)
{
  g_autofree char *json = bench_format_json (bench, reports);

  /* Not g_print(), which would recode it for the locale. */
  if (options->json)
    (void) fputs (json, stdout);
  return options->save == NULL || g_file_set_contents (options->save, json, -1, error);
}

/* A benchmark that fails does not stop the others. */
static gboolean
run_benchmarks (Bench *bench, const Options *options, GError **error)
{
  g_autoptr (GPtrArray) reports = g_ptr_array_new_with_free_func (report_free);
  const BenchReport *failed = NULL;

  if (!options->json)
    bench_print_heading (bench);
  for (gsize i = 0; i < G_N_ELEMENTS (benchmarks); i++)
    if (options->chosen[i])
      {
        BenchReport *report = run_benchmark (bench, &benchmarks[i]);

        g_ptr_array_add (reports, report);
        if (failed == NULL && report->error != NULL)
          failed = report;
        if (!options->json)
          bench_print_report (report);
      }
  if (!options->json)
    bench_print_summary (bench, reports);

  if (!write_json (bench, reports, options, error))
    return FALSE;
  if (failed != NULL)
    g_set_error (error, failed->error->domain, failed->error->code, "The benchmark “%s” failed: %s",
                 failed->benchmark->name, failed->error->message);
  return failed == NULL;
}

static gboolean
run (int argc, char **argv, GError **error)
{
  g_auto (GStrv) arguments = g_strdupv (argv);
  g_auto (Options) options = { .mebibytes = SIZE_NOT_GIVEN };
  g_auto (Bench) bench = { 0 };

  /* The usage line shows this after “cumem”. */
  g_free (arguments[0]);
  arguments[0] = g_strdup ("bench");
  if (!parse_options (&options, &arguments, error))
    return FALSE;

  if (options.list)
    {
      list_benchmarks (TRUE, "Default benchmarks:");
      list_benchmarks (FALSE, "Extra benchmarks:");
      return TRUE;
    }
  if (options.first_call != NULL)
    return bench_first_call_child (options.first_call, choose_size (&options, FALSE), error);
  return bench_init (&bench, &options, error) &&
         (options.obey ? bench_processes_child (&bench, error) : run_benchmarks (&bench, &options, error));
}

int
main (int argc, char **argv)
{
  return tool_main (argc, argv, run);
}
