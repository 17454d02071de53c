/* The row in which eight threads work at once. */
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
} Crowd;

static void
crowd_clear (Crowd *crowd)
{
  bench_pair_clear (&crowd->pair);
  for (guint i = 0; i < N_THREADS; i++)
    g_clear_pointer (&crowd->baselines[i], baseline_free);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Crowd, crowd_clear)

static gboolean
copy_share (guint index, gpointer job, GError **error)
{
  const Crowd *crowd = job;
  gsize offset = index * crowd->share;
  g_autoptr (CumemMemory) to = cumem_memory_view (crowd->pair.destination, offset, crowd->share, error);
  g_autoptr (CumemMemory) from =
      to != NULL ? cumem_memory_view (crowd->pair.source, offset, crowd->share, error) : NULL;
  gboolean ok = from != NULL;

  for (gsize i = 0; ok && i < crowd->repeats; i++)
    ok = cumem_memory_copy_from (to, from, NULL, error);
  return ok;
}

static gboolean
allocate_share (guint index, gpointer job, GError **error)
{
  const Crowd *crowd = job;

  for (gsize i = 0; i < crowd->repeats; i++)
    {
      g_autoptr (CumemDeviceMemory) memory = cumem_device_memory_new (crowd->bench->context, crowd->share, error);

      if (memory == NULL)
        return FALSE;
    }
  return TRUE;
}

/* A crowd without memories allocates. */
static gboolean
do_share_by_driver (guint index, gpointer job, GError **error)
{
  const Crowd *crowd = job;
  Baseline *baseline = crowd->baselines[index];
  gsize offset = index * crowd->share;
  gboolean ok = TRUE;

  if (!baseline_enter (baseline, error))
    return FALSE;
  for (gsize i = 0; ok && i < crowd->repeats; i++)
    ok = crowd->pair.source == NULL ? baseline_alloc_and_free (baseline, crowd->share, error)
                                    : baseline_copy (baseline, crowd->pair.destination_address + offset,
                                                     crowd->pair.source_address + offset, crowd->share, error);
  baseline_leave (baseline);
  return ok;
}

static gboolean
run_crowd (gpointer job, GError **error)
{
  const Crowd *crowd = job;

  return tool_run_threads (N_THREADS, crowd->pair.source == NULL ? allocate_share : copy_share, job, error);
}

static gboolean
run_crowd_by_driver (gpointer job, GError **error)
{
  return tool_run_threads (N_THREADS, do_share_by_driver, job, error);
}

static gboolean
measure_crowd (Crowd *crowd, const char *work, GError **error)
{
  g_autofree char *name = g_strdup_printf ("%s-%dx%zu", work, N_THREADS, crowd->repeats);

  return bench_measure (crowd->bench,
                        &(BenchCase){
                            .name = name,
                            .bytes = crowd->share,
                            .show = BENCH_SHOW_TIME,
                            .target = BENCH_TARGET_CLOSE,
                            .job = crowd,
                            .sides = { { "cumem", run_crowd }, { "driver", run_crowd_by_driver } },
                            .output = crowd->pair.destination,
                        },
                        error);
}

static gboolean
measure_copies (Crowd *crowd, CumemMemoryKind to, CumemMemoryKind from, gsize share, gsize repeats, GError **error)
{
  g_autofree char *work = g_strdup_printf ("%s->%s", bench_get_kind_name (from), bench_get_kind_name (to));

  bench_pair_clear (&crowd->pair);
  crowd->share = share;
  crowd->repeats = repeats;
  return bench_pair_init (&crowd->pair, crowd->bench, to, from, N_THREADS * share, error) &&
         measure_crowd (crowd, work, error);
}

gboolean
bench_threads (Bench *bench, GError **error)
{
  g_auto (Crowd) crowd = { .bench = bench, .share = SMALL_SIZE, .repeats = bench_scale (bench, N_ALLOCATIONS) };
  gsize large = bench->size / N_THREADS;

  for (guint i = 0; bench->baseline != NULL && i < N_THREADS; i++)
    {
      crowd.baselines[i] = baseline_new (error);
      if (crowd.baselines[i] == NULL)
        return FALSE;
    }

  return measure_crowd (&crowd, "allocate", error) &&
         measure_copies (&crowd, CUMEM_MEMORY_KIND_DEVICE, CUMEM_MEMORY_KIND_HOST, large, 1, error) &&
         measure_copies (&crowd, CUMEM_MEMORY_KIND_HOST, CUMEM_MEMORY_KIND_DEVICE, large, 1, error) &&
         measure_copies (&crowd, CUMEM_MEMORY_KIND_DEVICE, CUMEM_MEMORY_KIND_HOST, MIN (BENCH_1080P, large), N_THREADS,
                         error) &&
         measure_copies (&crowd, CUMEM_MEMORY_KIND_DEVICE, CUMEM_MEMORY_KIND_PINNED, SMALL_SIZE,
                         bench_scale (bench, N_SMALL_COPIES), error);
}
