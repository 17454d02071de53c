/* Benchmarks that check that time grows in step with the work: each case beside a tenth of it, done ten times. */
#include "config.h"

#include "cumem/tool/bench/cases/cases.h"

#define FACTOR 10
#define GOAL 0.8

#define N_OBJECTS 1000000
#define OBJECT_SIZE 256
#define N_RANGES 1000000
#define RANGE_SIZE 1024
#define N_STREAMS 64
#define COPIES_PER_STREAM 1024
#define COPY_SIZE (4 * KIB)

typedef struct _Work Work;

/* Does that share of the work: 1 for all of it, FACTOR for a tenth. */
typedef gboolean (*WorkFunc) (Work *work, gsize divisor, GError **error);

struct _Work
{
  Bench *bench;
  WorkFunc func;
  gsize count;
  CumemMemory *host, *device;
  BenchRanges ranges;
  GPtrArray *streams;
};

static void
work_clear (Work *work)
{
  g_clear_object (&work->host);
  g_clear_object (&work->device);
  bench_ranges_clear (&work->ranges);
  g_clear_pointer (&work->streams, g_ptr_array_unref);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Work, work_clear)

static gboolean
run_whole (gpointer job, GError **error)
{
  Work *work = job;

  return work->func (work, 1, error);
}

static gboolean
run_tenths (gpointer job, GError **error)
{
  Work *work = job;

  for (guint i = 0; i < FACTOR; i++)
    if (!work->func (work, FACTOR, error))
      return FALSE;
  return TRUE;
}

static gboolean
measure_work (Work *work, const char *name, guint64 bytes, CumemMemory *output, BenchStep check, GError **error)
{
  return bench_measure (work->bench,
                        &(BenchCase){
                            .name = name,
                            .bytes = bytes,
                            .unit = BENCH_UNIT_TIME,
                            .target = BENCH_TARGET_SPEED,
                            .goal = GOAL,
                            .job = work,
                            .sides = { { "cumem", run_whole }, { "tenths", run_tenths } },
                            .second_is_cumem = TRUE,
                            .brief = TRUE,
                            .output = output,
                            .check = check,
                        },
                        error);
}

static gboolean
upload (Work *work, gsize divisor, GError **error)
{
  return cumem_memory_write (work->device, 0, GSIZE_TO_POINTER (cumem_memory_get_address (work->host)),
                             work->count / divisor, error);
}

static gboolean
download (Work *work, gsize divisor, GError **error)
{
  return cumem_memory_read (work->device, 0, GSIZE_TO_POINTER (cumem_memory_get_address (work->host)),
                            work->count / divisor, error);
}

static gboolean
measure_copies (Bench *bench, GError **error)
{
  g_auto (Work) work = { bench, upload, FACTOR * bench->size };

  work.host = CUMEM_MEMORY (cumem_host_memory_new (bench->context, work.count, error));
  if (work.host == NULL)
    return FALSE;
  work.device = CUMEM_MEMORY (cumem_device_memory_new (bench->context, work.count, error));
  if (work.device == NULL)
    return FALSE;

  for (gsize offset = 0; offset < work.count; offset += bench->size)
    if (!cumem_memory_write (work.host, offset, bench->random, bench->size, error))
      return FALSE;
  if (!measure_work (&work, "upload", work.count, work.device, NULL, error))
    return FALSE;

  work.func = download;
  return measure_work (&work, "download", work.count, work.host, NULL, error);
}

static gboolean
hold_objects (Work *work, gsize divisor, GError **error)
{
  gsize count = work->count / divisor;
  g_autoptr (GPtrArray) objects = g_ptr_array_new_full ((guint) count, g_object_unref);

  while (objects->len < count)
    {
      CumemDeviceMemory *memory = cumem_device_memory_new (work->bench->context, OBJECT_SIZE, error);

      if (memory == NULL)
        return FALSE;
      g_ptr_array_add (objects, memory);
    }
  return TRUE;
}

static void
note_baseline (Bench *bench)
{
  bench_add_note (bench, "The baseline is Cumem itself, doing a tenth of the work ten times.");
}

gboolean
bench_live_objects (Bench *bench, GError **error)
{
  Work work = { bench, hold_objects, bench_scale (bench, N_OBJECTS) };
  g_autofree char *name = g_strdup_printf ("%zu-live-objects", work.count);

  note_baseline (bench);
  return measure_work (&work, name, work.count * OBJECT_SIZE, NULL, NULL, error);
}

static gboolean
copy_ranges (Work *work, gsize divisor, GError **error)
{
  BenchRanges share = work->ranges;

  share.n_ranges /= divisor;
  return bench_ranges_copy (&share, error);
}

static gboolean
check_ranges (gpointer job, GError **error)
{
  Work *work = job;

  return bench_ranges_check (&work->ranges, error);
}

static gboolean
measure_ranges (Bench *bench, GError **error)
{
  g_auto (Work) work = { bench, copy_ranges, bench_scale (bench, N_RANGES) };
  g_autofree char *name = g_strdup_printf ("%zu-ranges", work.count);

  return bench_ranges_init (&work.ranges, bench, CUMEM_MEMORY_KIND_DEVICE, work.count, RANGE_SIZE, error) &&
         measure_work (&work, name, work.ranges.pair.size, work.ranges.pair.destination, check_ranges, error);
}

static gboolean
queue_copy (const BenchPair *pair, gsize index, CumemStream *stream, GError **error)
{
  g_autoptr (CumemMemory) to = cumem_memory_view (pair->destination, index * COPY_SIZE, COPY_SIZE, error);
  g_autoptr (CumemMemory) from =
      to != NULL ? cumem_memory_view (pair->source, index * COPY_SIZE, COPY_SIZE, error) : NULL;

  return from != NULL && cumem_memory_copy_from (to, from, stream, error);
}

/* The streams alternate over neighbouring pieces of one block, which is the hardest case for its history. */
static gboolean
copy_on_streams (Work *work, gsize divisor, GError **error)
{
  const BenchPair *pair = &work->ranges.pair;

  for (gsize i = 0; i < work->count / divisor; i++)
    if (!queue_copy (pair, i, g_ptr_array_index (work->streams, i % (N_STREAMS / divisor)), error))
      return FALSE;
  return cumem_memory_synchronize (pair->destination, error);
}

static gboolean
measure_streams (Bench *bench, GError **error)
{
  g_auto (Work) work = { bench, copy_on_streams, N_STREAMS * bench_scale (bench, COPIES_PER_STREAM) };
  BenchPair *pair = &work.ranges.pair;

  work.streams = g_ptr_array_new_with_free_func (g_object_unref);
  while (work.streams->len < N_STREAMS)
    {
      CumemStream *stream = cumem_stream_new (bench->context, error);

      if (stream == NULL)
        return FALSE;
      g_ptr_array_add (work.streams, stream);
    }

  return bench_pair_init (pair, bench, CUMEM_MEMORY_KIND_DEVICE, CUMEM_MEMORY_KIND_DEVICE, work.count * COPY_SIZE,
                          error) &&
         measure_work (&work, G_STRINGIFY (N_STREAMS) "-streams", pair->size, pair->destination, NULL, error);
}

gboolean
bench_tenfold (Bench *bench, GError **error)
{
  note_baseline (bench);
  return measure_copies (bench, error) && measure_ranges (bench, error) && measure_streams (bench, error);
}
