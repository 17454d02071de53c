/* Benchmarks that copy many small ranges. */
#include "config.h"

#include "cumem/tool/bench/cases/cases.h"

#define N_RANGES 10000
#define RANGE_SIZE (4 * KIB)
#define N_BATCH_MEMORIES 64

/* Shuffles the offsets of one side. */
static void
shuffle (CumemRange *ranges, gsize n_ranges, gsize member, GRand *random)
{
  for (gsize i = n_ranges; i > 1; i--)
    {
      guint64 *last = G_STRUCT_MEMBER_P (&ranges[i - 1], member);
      guint64 *other = G_STRUCT_MEMBER_P (&ranges[g_rand_int_range (random, 0, (gint32) i)], member);
      guint64 offset = *last;

      *last = *other;
      *other = offset;
    }
}

static gboolean
init_ranges (BenchRanges *job, Bench *bench, CumemMemoryKind destination, CumemMemoryKind source, gsize n_ranges,
             gsize size, GError **error)
{
  g_autoptr (GRand) random = g_rand_new_with_seed (1);

  job->n_ranges = n_ranges;
  job->ranges = g_new (CumemRange, n_ranges);
  for (gsize i = 0; i < n_ranges; i++)
    job->ranges[i] = (CumemRange){ i * size, i * size, size };
  shuffle (job->ranges, n_ranges, offsetof (CumemRange, offset), random);
  shuffle (job->ranges, n_ranges, offsetof (CumemRange, source_offset), random);
  return bench_pair_init (&job->pair, bench, destination, source, n_ranges * size, error);
}

gboolean
bench_ranges_init (BenchRanges *job, Bench *bench, CumemMemoryKind source, gsize n_ranges, gsize size, GError **error)
{
  return init_ranges (job, bench, CUMEM_MEMORY_KIND_DEVICE, source, n_ranges, size, error);
}

void
bench_ranges_clear (BenchRanges *job)
{
  bench_pair_clear (&job->pair);
  g_clear_pointer (&job->ranges, g_free);
  g_clear_pointer (&job->batch, baseline_batch_free);
}

gboolean
bench_ranges_copy (gpointer data, GError **error)
{
  const BenchRanges *job = data;

  return cumem_memory_copy_ranges (job->pair.destination, job->pair.source, job->ranges, job->n_ranges, NULL, error);
}

gboolean
bench_ranges_check (gpointer data, GError **error)
{
  const BenchRanges *job = data;
  const guint8 *bytes = bench_fetch (job->pair.bench, job->pair.destination, error);

  if (bytes == NULL)
    return FALSE;

  for (const CumemRange *range = job->ranges; range < job->ranges + job->n_ranges; range++)
    if (memcmp (bytes + range->offset, job->pair.bench->random + range->source_offset, range->size) != 0)
      return tool_fail_mismatch (error);
  return TRUE;
}

static BaselineBatch *
make_batch (const BenchRanges *job)
{
  g_autofree BaselineCopy *copies = g_new (BaselineCopy, job->n_ranges);

  for (gsize i = 0; i < job->n_ranges; i++)
    copies[i] = (BaselineCopy){ job->pair.destination_address + job->ranges[i].offset,
                                job->pair.source_address + job->ranges[i].source_offset, job->ranges[i].size };
  return baseline_batch_new (copies, job->n_ranges);
}

static gboolean
copy_by_driver (gpointer data, GError **error)
{
  const BenchRanges *job = data;

  return baseline_copy_batch (job->pair.bench->baseline, job->batch, error);
}

static gboolean
measure_ranges (Bench *bench, CumemMemoryKind source, double goal, GError **error)
{
  gsize n_ranges = MIN (N_RANGES, bench->size / RANGE_SIZE);
  g_autofree char *name = g_strdup_printf ("%zu-shuffled", n_ranges);
  g_auto (BenchRanges) job = { 0 };

  if (!bench_ranges_init (&job, bench, source, n_ranges, RANGE_SIZE, error))
    return FALSE;

  job.batch = make_batch (&job);
  if (bench->baseline != NULL && !baseline_has_batch (bench->baseline))
    bench_add_note (bench, "This driver has no cuMemcpyBatchAsync: the baseline is a loop of copies.");

  return bench_measure (bench,
                        &(BenchCase){
                            .name = name,
                            .bytes = job.pair.size,
                            .unit = BENCH_UNIT_TIME,
                            .target = BENCH_TARGET_SPEED,
                            .goal = goal,
                            .job = &job,
                            .sides = { { "cumem", bench_ranges_copy }, { "driver", copy_by_driver } },
                            .output = job.pair.destination,
                            .check = bench_ranges_check,
                        },
                        error);
}

gboolean
bench_ranges (Bench *bench, GError **error)
{
  bench_note_python_target (bench);
  return measure_ranges (bench, CUMEM_MEMORY_KIND_DEVICE, 100, error);
}

gboolean
bench_ranges_pinned (Bench *bench, GError **error)
{
  return measure_ranges (bench, CUMEM_MEMORY_KIND_PINNED, 12, error);
}

static gboolean
measure_on_bus (Bench *bench, gboolean upload, gsize size, GError **error)
{
  g_autofree char *name = g_strdup_printf ("%s-by-%zuK", upload ? "upload" : "download", size / KIB);
  g_auto (BenchRanges) job = { 0 };

  return init_ranges (&job, bench, upload ? CUMEM_MEMORY_KIND_DEVICE : CUMEM_MEMORY_KIND_PINNED,
                      upload ? CUMEM_MEMORY_KIND_PINNED : CUMEM_MEMORY_KIND_DEVICE, bench->size / size, size, error) &&
         bench_measure (bench,
                        &(BenchCase){
                            .name = name,
                            .bytes = job.pair.size,
                            .target = BENCH_TARGET_SPEED,
                            .goal = 0.9,
                            .job = &job,
                            .sides = { { "cumem", bench_ranges_copy }, { "bus", bench_pair_copy_on_bus } },
                            .brief = TRUE,
                            .output = job.pair.destination,
                            .check = bench_ranges_check,
                        },
                        error);
}

/* The ranges' device side is cut into memories of its own. */
typedef struct
{
  BenchRanges ranges;
  GPtrArray *memories;
  gsize memory_size;
  CumemBatch *batch;
} BatchJob;

static void
batch_job_clear (BatchJob *job)
{
  g_clear_object (&job->batch);
  g_clear_pointer (&job->memories, g_ptr_array_unref);
  bench_ranges_clear (&job->ranges);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (BatchJob, batch_job_clear)

/* Copies the memories from or to their parts of the pair's device memory. */
static gboolean
exchange_memories (const BatchJob *job, GError **error)
{
  const BenchPair *pair = &job->ranges.pair;

  for (guint i = 0; i < job->memories->len; i++)
    {
      CumemRange range = { .size = job->memory_size };

      *(pair->upload ? &range.offset : &range.source_offset) = i * job->memory_size;
      if (!cumem_memory_copy_ranges (pair->upload ? pair->destination : job->memories->pdata[i],
                                     pair->upload ? job->memories->pdata[i] : pair->source, &range, 1, NULL, error))
        return FALSE;
    }
  return TRUE;
}

/* Adds the ranges that lie in one more memory, to Cumem's batch and to the driver's. */
static gboolean
add_memory (BatchJob *job, GArray *copies, GError **error)
{
  const BenchPair *pair = &job->ranges.pair;
  g_autoptr (GArray) ranges = g_array_new (FALSE, FALSE, sizeof (CumemRange));
  CumemMemory *memory = CUMEM_MEMORY (cumem_device_memory_new (pair->bench->context, job->memory_size, error));
  CumemMemory *to = pair->upload ? memory : pair->destination, *from = pair->upload ? pair->source : memory;

  if (memory == NULL)
    return FALSE;

  for (gsize i = 0; i < job->ranges.n_ranges; i++)
    {
      CumemRange range = job->ranges.ranges[i];
      guint64 *on_device = pair->upload ? &range.offset : &range.source_offset;

      if (*on_device / job->memory_size != job->memories->len)
        continue;
      *on_device %= job->memory_size;
      g_array_append_val (ranges, range);

      BaselineCopy copy = { cumem_memory_get_address (to) + range.offset,
                            cumem_memory_get_address (from) + range.source_offset, range.size };
      g_array_append_val (copies, copy);
    }

  g_ptr_array_add (job->memories, memory);
  return cumem_batch_add_ranges (job->batch, to, from, &g_array_index (ranges, CumemRange, 0), ranges->len, error);
}

static gboolean
run_batch (gpointer job, GError **error)
{
  return cumem_batch_run (((BatchJob *) job)->batch, NULL, NULL, NULL, NULL, error);
}

/* The driver's side has filled an upload's memories too, so they are cleared for a run of their own. */
static gboolean
check_batch (gpointer data, GError **error)
{
  BatchJob *job = data;

  if (!job->ranges.pair.upload)
    return bench_ranges_check (job, error);

  for (guint i = 0; i < job->memories->len; i++)
    if (!cumem_memory_set_uint8 (job->memories->pdata[i], 0, NULL, error))
      return FALSE;
  return run_batch (job, error) && exchange_memories (job, error) && bench_ranges_check (job, error);
}

static gboolean
measure_batch (Bench *bench, gboolean upload, gsize size, GError **error)
{
  g_autofree char *name = g_strdup_printf ("%s-by-%zuK", upload ? "upload" : "download", size / KIB);
  g_autoptr (GArray) copies = g_array_new (FALSE, FALSE, sizeof (BaselineCopy));
  gsize n_memories = MIN (N_BATCH_MEMORIES, bench->size / size), per_memory = bench->size / size / n_memories;
  g_auto (BatchJob) job = {
    { { 0 } }, g_ptr_array_new_with_free_func (g_object_unref), per_memory * size, cumem_batch_new ()
  };

  if (!init_ranges (&job.ranges, bench, upload ? CUMEM_MEMORY_KIND_DEVICE : CUMEM_MEMORY_KIND_PINNED,
                    upload ? CUMEM_MEMORY_KIND_PINNED : CUMEM_MEMORY_KIND_DEVICE, n_memories * per_memory, size, error))
    return FALSE;
  while (job.memories->len < n_memories)
    if (!add_memory (&job, copies, error))
      return FALSE;
  job.ranges.batch = baseline_batch_new (&g_array_index (copies, BaselineCopy, 0), copies->len);

  return (upload || exchange_memories (&job, error)) &&
         bench_measure (
             bench,
             &(BenchCase){
                 .name = name,
                 .bytes = job.ranges.pair.size,
                 .target = BENCH_TARGET_SPEED,
                 .goal = 0.9,
                 .job = &job,
                 .sides = { { "cumem", run_batch }, { "bus", bench_pair_copy_on_bus }, { "driver", copy_by_driver } },
                 .brief = TRUE,
                 .output = job.ranges.pair.destination,
                 .check = check_batch,
             },
             error);
}

static gboolean
measure_block_sizes (Bench *bench, gboolean (*measure) (Bench *, gboolean, gsize, GError **), GError **error)
{
  static const gsize sizes[] = { 8 * KIB, 128 * KIB, 2 * MIB };

  for (int upload = TRUE; upload >= FALSE; upload--)
    for (gsize i = 0; i < G_N_ELEMENTS (sizes) && sizes[i] <= bench->size; i++)
      if (!measure (bench, upload, sizes[i], error))
        return FALSE;
  return TRUE;
}

gboolean
bench_ranges_on_bus (Bench *bench, GError **error)
{
  return measure_block_sizes (bench, measure_on_bus, error);
}

gboolean
bench_batch (Bench *bench, GError **error)
{
  return measure_block_sizes (bench, measure_batch, error);
}
