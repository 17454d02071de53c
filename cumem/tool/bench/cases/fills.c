/* Benchmarks that fill device memory, and that fill and copy on the host. */
#include "config.h"

#include "cumem/tool/bench/cases/cases.h"

#define DRIVER_VALUE 0x12345678
#define HOST_GOAL 3

typedef struct
{
  Bench *bench;
  CumemMemory *memory;
  GBytes *pattern;
  guint64 aligned_address; /* the baseline always fills at an aligned address */
  gsize size;
} Fill;

static void
fill_clear (Fill *fill)
{
  g_clear_object (&fill->memory);
  g_clear_pointer (&fill->pattern, g_bytes_unref);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Fill, fill_clear)

static gboolean
fill_init (Fill *fill, Bench *bench, CumemMemoryKind kind, gsize length, gsize offset, GError **error)
{
  fill->bench = bench;
  fill->size = (bench->size - offset) / length * length;
  fill->pattern = g_bytes_new (bench->random, length);
  fill->memory = bench_view (bench, BENCH_DESTINATION, kind, offset, fill->size, error);
  if (fill->memory == NULL)
    return FALSE;

  fill->aligned_address = cumem_memory_get_address (fill->memory) - offset;
  return TRUE;
}

static gboolean
run_fill (gpointer job, GError **error)
{
  const Fill *fill = job;

  return cumem_memory_set (fill->memory, fill->pattern, NULL, error);
}

static gboolean
fill_by_driver (gpointer job, GError **error)
{
  const Fill *fill = job;

  return baseline_fill (fill->bench->baseline, fill->aligned_address, DRIVER_VALUE, fill->size, error);
}

/* The bytes start with the pattern, and equal themselves shifted by its length. */
static gboolean
check_fill (gpointer job, GError **error)
{
  const Fill *fill = job;
  gsize length = g_bytes_get_size (fill->pattern);
  const guint8 *data = bench_fetch (fill->bench, fill->memory, error);

  return data != NULL && tool_compare (data, fill->bench->random, length, error) &&
         tool_compare (data + length, data, fill->size - length, error);
}

static gboolean
measure_fill (Bench *bench, gsize length, gsize offset, double goal, GError **error)
{
  g_autofree char *name = g_strdup_printf ("pattern-%zu-at-%zu", length, offset);
  g_auto (Fill) fill = { 0 };

  return fill_init (&fill, bench, CUMEM_MEMORY_KIND_DEVICE, length, offset, error) &&
         bench_measure (bench,
                        &(BenchCase){
                            .name = name,
                            .bytes = fill.size,
                            .target = BENCH_TARGET_SPEED,
                            .goal = goal,
                            .job = &fill,
                            .sides = { { "cumem", run_fill }, { "driver", fill_by_driver } },
                            .brief = TRUE,
                            .output = fill.memory,
                            .check = check_fill,
                        },
                        error);
}

gboolean
bench_fill (Bench *bench, GError **error)
{
  static const struct
  {
    gsize length, offset;
  } odd[] = {
    { 3, 0 }, { 7, 0 }, { 12, 0 }, { 32, 0 }, { 100, 0 }, { 4097, 0 },
    { 1, 1 }, { 2, 1 }, { 4, 2 },  { 8, 4 },  { 16, 1 },  { 3, 5 },
  };

  for (gsize length = 1; length <= 16; length *= 2)
    if (!measure_fill (bench, length, 0, 0.95, error))
      return FALSE;
  for (gsize i = 0; i < G_N_ELEMENTS (odd); i++)
    if (!measure_fill (bench, odd[i].length, odd[i].offset, 0.5, error))
      return FALSE;
  return TRUE;
}

static gboolean
run_memset (gpointer job, GError **error)
{
  const Fill *fill = job;

  memset (GSIZE_TO_POINTER (fill->aligned_address), fill->bench->random[0], fill->size);
  return TRUE;
}

static gboolean
run_memcpy (gpointer job, GError **error)
{
  const BenchPair *pair = job;

  memcpy (GSIZE_TO_POINTER (pair->destination_address), GSIZE_TO_POINTER (pair->source_address), pair->size);
  return TRUE;
}

gboolean
bench_host (Bench *bench, GError **error)
{
  g_auto (Fill) fill = { 0 };
  g_auto (BenchPair) pair = { 0 };

  return fill_init (&fill, bench, CUMEM_MEMORY_KIND_HOST, 1, 0, error) &&
         bench_measure (bench,
                        &(BenchCase){
                            .name = "fill",
                            .bytes = fill.size,
                            .target = BENCH_TARGET_SPEED,
                            .goal = HOST_GOAL,
                            .job = &fill,
                            .sides = { { "cumem", run_fill }, { "memset", run_memset } },
                            .output = fill.memory,
                            .check = check_fill,
                        },
                        error) &&
         bench_pair_init (&pair, bench, CUMEM_MEMORY_KIND_HOST, CUMEM_MEMORY_KIND_HOST, bench->size, error) &&
         bench_measure (bench,
                        &(BenchCase){
                            .name = "copy",
                            .bytes = pair.size,
                            .target = BENCH_TARGET_SPEED,
                            .goal = HOST_GOAL,
                            .job = &pair,
                            .sides = { { "cumem", bench_pair_copy }, { "memcpy", run_memcpy } },
                            .output = pair.destination,
                        },
                        error);
}
