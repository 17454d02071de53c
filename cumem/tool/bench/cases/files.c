/* Benchmarks that load and save files. */
#include "config.h"

#include "cumem/tool/bench/cases/cases.h"
#include "cumem/tool/bench/temp-file.h"

typedef struct
{
  BenchPair pair; /* between ordinary and device memory */
  BenchTempFile temp;
} FileJob;

static void
file_job_clear (FileJob *job)
{
  bench_pair_clear (&job->pair);
  bench_temp_file_clear (&job->temp);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (FileJob, file_job_clear)

static gboolean
load (gpointer data, GError **error)
{
  const FileJob *job = data;

  return cumem_memory_load_file (job->pair.destination, job->temp.file, 0, NULL, NULL, NULL, error);
}

static gboolean
load_by_driver (gpointer data, GError **error)
{
  const FileJob *job = data;

  return bench_temp_file_read (&job->temp, GSIZE_TO_POINTER (job->pair.source_address), job->pair.size, error) &&
         bench_pair_copy_by_driver (data, error);
}

static gboolean
evict (gpointer data, GError **error)
{
  const FileJob *job = data;

  return bench_temp_file_evict (&job->temp, error);
}

/* Completes the case, which brings its sides and its target. */
static gboolean
measure_load (Bench *bench, BenchCase *spec, GError **error)
{
  g_autoptr (CumemMemory) buffer = bench_view (bench, BENCH_DESTINATION, CUMEM_MEMORY_KIND_HOST, 0, bench->size, error);
  g_auto (FileJob) job = { 0 };

  if (buffer == NULL || !bench_temp_file_init (&job.temp, bench, 1, error) ||
      !bench_pair_init (&job.pair, bench, CUMEM_MEMORY_KIND_DEVICE, CUMEM_MEMORY_KIND_HOST, bench->size, error))
    return FALSE;

  /* The driver's side reads the file into this. */
  job.pair.source_address = cumem_memory_get_address (buffer);
  spec->name = "load";
  spec->bytes = bench->size;
  spec->job = &job;
  spec->output = job.pair.destination;
  return bench_measure (bench, spec, error);
}

gboolean
bench_load_file (Bench *bench, GError **error)
{
  BenchCase spec = {
    .target = BENCH_TARGET_SPEED,
    .goal = 0.8,
    .sides = { { "cumem", load }, { "bus", bench_pair_copy_on_bus }, { "driver", load_by_driver } },
  };

  return measure_load (bench, &spec, error);
}

gboolean
bench_uncached_file (Bench *bench, GError **error)
{
  BenchCase spec = {
    .target = BENCH_TARGET_CLOSE,
    .sides = { { "cumem", load }, { "driver", load_by_driver } },
    .before = evict,
  };

  bench_add_note (bench, "A file system that lives in memory cannot drop a file from the cache.");
  return measure_load (bench, &spec, error);
}

static gboolean
save (gpointer data, GError **error)
{
  const FileJob *job = data;

  return cumem_memory_save_file (job->pair.source, job->temp.file, NULL, NULL, NULL, error);
}

static gboolean
save_by_driver (gpointer data, GError **error)
{
  const FileJob *job = data;

  return bench_pair_copy_by_driver (data, error) &&
         bench_temp_file_replace (&job->temp, GSIZE_TO_POINTER (job->pair.destination_address), job->pair.size, error);
}

/* The file is overwritten first, since the driver's side has left the right bytes in it. */
static gboolean
check_saved (gpointer data, GError **error)
{
  const FileJob *job = data;

  return bench_temp_file_replace (&job->temp, "", 1, error) && save (data, error) &&
         bench_temp_file_read (&job->temp, GSIZE_TO_POINTER (job->pair.destination_address), job->pair.size, error) &&
         bench_check (job->pair.bench, job->pair.destination, error);
}

gboolean
bench_save_file (Bench *bench, GError **error)
{
  g_auto (FileJob) job = { 0 };

  return bench_temp_file_init (&job.temp, bench, 0, error) &&
         bench_pair_init (&job.pair, bench, CUMEM_MEMORY_KIND_HOST, CUMEM_MEMORY_KIND_DEVICE, bench->size, error) &&
         bench_measure (bench,
                        &(BenchCase){
                            .name = "save",
                            .bytes = bench->size,
                            .target = BENCH_TARGET_CLOSE,
                            .job = &job,
                            .sides = { { "cumem", save }, { "driver", save_by_driver } },
                            .check = check_saved,
                        },
                        error);
}
