/* Benchmarks that drop and allocate device memory of random sizes. */
#include "config.h"

#include "cumem/tool/bench/cases/cases.h"
#include "cumem/tool/bench/trace.h"

typedef gboolean (*TraceFunc) (const TraceAllocator *, gsize, gsize, TraceFigures *, GError **);

typedef struct
{
  CumemPool *pool;
  CumemStream *streams[TRACE_N_THREADS];
  Baseline *baselines[TRACE_N_THREADS]; /* for their streams; all use the first one's pool */
  TraceFigures cumem, driver;
} Job;

static void
job_clear (Job *job)
{
  g_clear_object (&job->pool);
  for (guint i = TRACE_N_THREADS; i-- > 0;)
    {
      g_clear_object (&job->streams[i]);
      g_clear_pointer (&job->baselines[i], baseline_free);
    }
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Job, job_clear)

static gpointer
allocate (gpointer data, gsize size, guint stream, GError **error)
{
  const Job *job = data;

  return cumem_pool_alloc (job->pool, size, CUMEM_ALLOC_FLAGS_NONE, job->streams[stream], error);
}

static void
drop (gpointer data, gpointer block, gsize size, guint stream)
{
  g_object_unref (block);
}

static guint64
get_address (gpointer block)
{
  return cumem_memory_get_address (block);
}

static gboolean
get_free_memory (gpointer data, guint64 *size, GError **error)
{
  const Job *job = data;

  return cumem_context_get_memory_info (cumem_pool_get_context (job->pool), size, NULL, error);
}

static gpointer
allocate_by_driver (gpointer data, gsize size, guint stream, GError **error)
{
  const Job *job = data;
  guint64 address = 0;

  baseline_alloc_async (job->baselines[stream], job->baselines[0], size, &address, error);
  return GSIZE_TO_POINTER (address);
}

static void
drop_by_driver (gpointer data, gpointer block, gsize size, guint stream)
{
  const Job *job = data;

  baseline_free_async (job->baselines[stream], GPOINTER_TO_SIZE (block));
}

static gboolean
enter_driver (gpointer data, GError **error)
{
  return baseline_enter (((Job *) data)->baselines[0], error);
}

static void
leave_driver (gpointer data)
{
  baseline_leave (((Job *) data)->baselines[0]);
}

/* Each side has a new pool. */
static gboolean
run_sides (Job *job, Bench *bench, TraceFunc run, GError **error)
{
  const TraceAllocator cumem = { allocate, drop, get_address, get_free_memory, .data = job };
  const TraceAllocator driver = { allocate_by_driver, drop_by_driver, NULL, get_free_memory,
                                  enter_driver,       leave_driver,   job };
  gsize n_live = bench_scale (bench, TRACE_N_LIVE), n_steps = bench_scale (bench, TRACE_N_STEPS);

  bench_add_note (bench, "The figures of PyTorch and RMM come from tests/bench/allocators.cpp in Cumem's sources.");
  job->pool = cumem_pool_new (bench->context, CUMEM_MEMORY_KIND_DEVICE, error);
  if (job->pool == NULL || !bench_trim (bench, CUMEM_MEMORY_KIND_DEVICE, error))
    return FALSE;
  for (guint i = 0; i < TRACE_N_THREADS; i++)
    {
      job->streams[i] = cumem_stream_new (bench->context, error);
      if (job->streams[i] != NULL && bench->baseline != NULL)
        job->baselines[i] = baseline_new (error);
      if (job->streams[i] == NULL || (bench->baseline != NULL && job->baselines[i] == NULL))
        return FALSE;
    }

  return run (&cumem, n_live, n_steps, &job->cumem, error) && cumem_pool_trim (job->pool, error) &&
         (bench->baseline == NULL ||
          (baseline_make_pool (job->baselines[0], error) && run (&driver, n_live, n_steps, &job->driver, error)));
}

static void
add_result (Bench *bench, const char *name, BenchUnit unit, double *cumem, double *driver, guint n_samples)
{
  BenchResult result = { .unit = unit, .target = BENCH_TARGET_SPEED, .goal = 1 };

  g_strlcpy (result.name, name, sizeof result.name);
  bench_add_figure (&result, "cumem", cumem, n_samples);
  if (bench->baseline != NULL)
    bench_add_figure (&result, "driver", driver, n_samples);
  bench_add_result (bench, &result);
}

gboolean
bench_alloc_random (Bench *bench, GError **error)
{
  g_auto (Job) job = { 0 };

  if (!run_sides (&job, bench, trace_run, error))
    return FALSE;

  add_result (bench, "mean", BENCH_UNIT_TIME, job.cumem.mean, job.driver.mean, TRACE_N_SAMPLES);
  add_result (bench, "99th-percentile", BENCH_UNIT_TIME, job.cumem.p99, job.driver.p99, TRACE_N_SAMPLES);
  add_result (bench, "reserved/requested", BENCH_UNIT_FACTOR, &job.cumem.reserved, &job.driver.reserved, 1);
  return TRUE;
}

gboolean
bench_alloc_threads (Bench *bench, GError **error)
{
  g_auto (Job) job = { 0 };

  if (!run_sides (&job, bench, trace_run_threads, error))
    return FALSE;

  add_result (bench, "mean", BENCH_UNIT_TIME, job.cumem.mean, job.driver.mean, TRACE_N_SAMPLES);
  return TRUE;
}
