/* The benchmark in which eight threads work at once. */
#include "config.h"

#include "cumem/tool/bench/cases/cases.h"

#define N_THREADS 8
#define SMALL_SIZE (4 * KIB)

/* Enough for the start of the threads not to count. */
#define N_SMALL_COPIES 2048
#define N_ALLOCATIONS 32768

typedef struct
{
  Bench *bench;
  Baseline *baselines[N_THREADS];
  BenchPair pair; /* of all threads: each has its share */
  gsize share;
  gsize repeats;
} Job;

static void
job_clear (Job *job)
{
  bench_pair_clear (&job->pair);
  for (guint i = 0; i < N_THREADS; i++)
    g_clear_pointer (&job->baselines[i], baseline_free);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Job, job_clear)

static gboolean
copy_share (guint index, gpointer data, GError **error)
{
  const Job *job = data;
  gsize offset = index * job->share;
  g_autoptr (CumemMemory) to = cumem_memory_view (job->pair.destination, offset, job->share, error);
  g_autoptr (CumemMemory) from = to != NULL ? cumem_memory_view (job->pair.source, offset, job->share, error) : NULL;
  gboolean ok = from != NULL;

  for (gsize i = 0; ok && i < job->repeats; i++)
    ok = cumem_memory_copy_from (to, from, NULL, error);
  return ok;
}

static gboolean
allocate_share (guint index, gpointer data, GError **error)
{
  const Job *job = data;

  for (gsize i = 0; i < job->repeats; i++)
    {
      g_autoptr (CumemDeviceMemory) memory = cumem_device_memory_new (job->bench->context, job->share, error);

      if (memory == NULL)
        return FALSE;
    }
  return TRUE;
}

/* A job that has no memories to copy measures allocation. */
static gboolean
do_share_by_driver (guint index, gpointer data, GError **error)
{
  const Job *job = data;
  Baseline *baseline = job->baselines[index];
  gsize offset = index * job->share;
  gboolean ok = TRUE;

  if (!baseline_enter (baseline, error))
    return FALSE;
  for (gsize i = 0; ok && i < job->repeats; i++)
    ok = job->pair.source == NULL ? baseline_alloc_and_free (baseline, job->share, error)
                                  : baseline_copy (baseline, job->pair.destination_address + offset,
                                                   job->pair.source_address + offset, job->share, error);
  baseline_leave (baseline);
  return ok;
}

static gboolean
run_threads (gpointer data, GError **error)
{
  const Job *job = data;

  return tool_run_threads (N_THREADS, job->pair.source == NULL ? allocate_share : copy_share, data, error);
}

static gboolean
run_threads_by_driver (gpointer data, GError **error)
{
  return tool_run_threads (N_THREADS, do_share_by_driver, data, error);
}

static gboolean
measure_threads (Job *job, const char *work, GError **error)
{
  g_autofree char *name = g_strdup_printf ("%s-%dx%zu", work, N_THREADS, job->repeats);

  return bench_measure (job->bench,
                        &(BenchCase){
                            .name = name,
                            .bytes = job->share,
                            .unit = BENCH_UNIT_TIME,
                            .target = BENCH_TARGET_CLOSE,
                            .job = job,
                            .sides = { { "cumem", run_threads }, { "driver", run_threads_by_driver } },
                            .output = job->pair.destination,
                        },
                        error);
}

static gboolean
measure_copies (Job *job, CumemMemoryKind to, CumemMemoryKind from, gsize share, gsize repeats, GError **error)
{
  g_autofree char *work = g_strdup_printf ("%s->%s", bench_get_kind_name (from), bench_get_kind_name (to));

  bench_pair_clear (&job->pair);
  job->share = share;
  job->repeats = repeats;
  return bench_pair_init (&job->pair, job->bench, to, from, N_THREADS * share, error) &&
         measure_threads (job, work, error);
}

gboolean
bench_threads (Bench *bench, GError **error)
{
  g_auto (Job) job = { .bench = bench, .share = SMALL_SIZE, .repeats = bench_scale (bench, N_ALLOCATIONS) };
  gsize large = bench->size / N_THREADS;

  for (guint i = 0; bench->baseline != NULL && i < N_THREADS; i++)
    {
      job.baselines[i] = baseline_new (error);
      if (job.baselines[i] == NULL)
        return FALSE;
    }

  return measure_threads (&job, "allocate", error) &&
         measure_copies (&job, CUMEM_MEMORY_KIND_DEVICE, CUMEM_MEMORY_KIND_HOST, large, 1, error) &&
         measure_copies (&job, CUMEM_MEMORY_KIND_HOST, CUMEM_MEMORY_KIND_DEVICE, large, 1, error) &&
         measure_copies (&job, CUMEM_MEMORY_KIND_DEVICE, CUMEM_MEMORY_KIND_HOST, MIN (BENCH_1080P, large), N_THREADS,
                         error) &&
         measure_copies (&job, CUMEM_MEMORY_KIND_DEVICE, CUMEM_MEMORY_KIND_PINNED, SMALL_SIZE,
                         bench_scale (bench, N_SMALL_COPIES), error);
}
