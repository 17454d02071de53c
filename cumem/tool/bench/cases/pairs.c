/* Benchmarks of copy_from: every pair of kinds, and two copies at once. */
#include "config.h"

#include "cumem/tool/bench/cases/cases.h"

typedef struct
{
  BenchPair up, down;
  CumemStream *up_stream, *down_stream;
} Overlap;

static gboolean
has_feature (const Bench *bench, CumemDeviceFeatures feature)
{
  return (cumem_device_get_features (cumem_context_get_device (bench->context)) & feature) != 0;
}

static gboolean
has_kind (const Bench *bench, CumemMemoryKind kind)
{
  if (kind == CUMEM_MEMORY_KIND_MANAGED)
    return has_feature (bench, CUMEM_DEVICE_FEATURES_MANAGED_MEMORY);
  return kind != CUMEM_MEMORY_KIND_REGISTERED || has_feature (bench, CUMEM_DEVICE_FEATURES_REGISTER);
}

static gboolean
move_to_device (CumemMemory *memory, GError **error)
{
  return !CUMEM_IS_MANAGED_MEMORY (memory) ||
         cumem_managed_memory_prefetch (CUMEM_MANAGED_MEMORY (memory), CUMEM_LOCATION_DEVICE, NULL, error);
}

/* One side may move managed pages, which the next side would pay for. */
static gboolean
place_pages (gpointer job, GError **error)
{
  const BenchPair *pair = job;

  return move_to_device (pair->source, error) && move_to_device (pair->destination, error);
}

static gboolean
measure_pair (Bench *bench, CumemMemoryKind to, CumemMemoryKind from, gsize size, GError **error)
{
  g_autofree char *name = g_strdup_printf ("%s->%s", bench_get_kind_name (from), bench_get_kind_name (to));
  gboolean movable = (to == CUMEM_MEMORY_KIND_MANAGED || from == CUMEM_MEMORY_KIND_MANAGED) &&
                     has_feature (bench, CUMEM_DEVICE_FEATURES_CONCURRENT_MANAGED_ACCESS);
  g_auto (BenchPair) pair = { 0 };

  return bench_pair_init (&pair, bench, to, from, size, error) &&
         bench_measure (bench,
                        &(BenchCase){
                            .name = name,
                            .bytes = size,
                            .unit = size < MIB ? BENCH_UNIT_TIME : BENCH_UNIT_RATE,
                            .target = BENCH_TARGET_CLOSE,
                            .job = &pair,
                            .sides = { { "cumem", bench_pair_copy }, { "driver", bench_pair_copy_by_driver } },
                            .before = movable ? place_pages : NULL,
                            .brief = TRUE,
                            .output = pair.destination,
                        },
                        error);
}

static gboolean
sweep_pair (Bench *bench, CumemMemoryKind to, CumemMemoryKind from, GError **error)
{
  static const gsize sizes[] = { 1, 256, 4 * KIB, 64 * KIB, 256 * KIB, MIB, 4 * MIB, 16 * MIB, 64 * MIB };
  gsize largest = MIN (bench_get_capacity (bench, to), bench_get_capacity (bench, from));

  for (gsize i = 0; i < G_N_ELEMENTS (sizes) && sizes[i] < largest; i++)
    if (!measure_pair (bench, to, from, sizes[i], error))
      return FALSE;
  return measure_pair (bench, to, from, largest, error);
}

gboolean
bench_pairs (Bench *bench, GError **error)
{
  g_autofree char *cap = tool_format_size (bench_get_capacity (bench, CUMEM_MEMORY_KIND_MANAGED));

  bench_add_note (bench, "Pairs with managed memory stop at %s. Its pages start each run on the GPU.", cap);
  for (CumemMemoryKind kind = 0; kind < BENCH_N_KINDS; kind++)
    if (!has_kind (bench, kind))
      bench_add_note (bench, "This device has no %s memory.", bench_get_kind_name (kind));

  for (CumemMemoryKind from = 0; from < BENCH_N_KINDS; from++)
    for (CumemMemoryKind to = 0; to < BENCH_N_KINDS; to++)
      if (has_kind (bench, to) && has_kind (bench, from) && !sweep_pair (bench, to, from, error))
        return FALSE;
  return TRUE;
}

static void
overlap_clear (Overlap *overlap)
{
  bench_pair_clear (&overlap->up);
  bench_pair_clear (&overlap->down);
  g_clear_object (&overlap->up_stream);
  g_clear_object (&overlap->down_stream);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Overlap, overlap_clear)

static gboolean
copy_both (gpointer job, GError **error)
{
  const Overlap *overlap = job;

  return cumem_memory_copy_from (overlap->up.destination, overlap->up.source, overlap->up_stream, error) &&
         cumem_memory_copy_from (overlap->down.destination, overlap->down.source, overlap->down_stream, error) &&
         cumem_stream_synchronize (overlap->up_stream, error) && cumem_stream_synchronize (overlap->down_stream, error);
}

static gboolean
copy_both_by_driver (gpointer job, GError **error)
{
  const Overlap *overlap = job;
  const BaselineCopy up = { overlap->up.destination_address, overlap->up.source_address, overlap->up.size };
  const BaselineCopy down = { overlap->down.destination_address, overlap->down.source_address, overlap->down.size };

  return baseline_copy_both (overlap->up.bench->baseline, &up, &down, error);
}

/* The case's output is the upload's; the download's is cleared and copied here. */
static gboolean
check_both (gpointer job, GError **error)
{
  const Overlap *overlap = job;

  return cumem_memory_set_uint8 (overlap->down.destination, 0, NULL, error) && copy_both (job, error) &&
         bench_check (overlap->up.bench, overlap->up.destination, error) &&
         bench_check (overlap->up.bench, overlap->down.destination, error);
}

gboolean
bench_overlap (Bench *bench, GError **error)
{
  g_auto (Overlap) overlap = { 0 };

  overlap.up_stream = cumem_stream_new (bench->context, error);
  if (overlap.up_stream == NULL)
    return FALSE;
  overlap.down_stream = cumem_stream_new (bench->context, error);

  return overlap.down_stream != NULL &&
         bench_pair_init (&overlap.up, bench, CUMEM_MEMORY_KIND_DEVICE, CUMEM_MEMORY_KIND_PINNED, bench->size, error) &&
         bench_pair_init (&overlap.down, bench, CUMEM_MEMORY_KIND_PINNED, CUMEM_MEMORY_KIND_DEVICE, bench->size,
                          error) &&
         bench_measure (bench,
                        &(BenchCase){
                            .name = "both-ways",
                            .bytes = 2 * bench->size,
                            .target = BENCH_TARGET_SPEED,
                            .goal = 0.9,
                            .job = &overlap,
                            .sides = { { "cumem", copy_both }, { "driver", copy_both_by_driver } },
                            .output = overlap.up.destination,
                            .check = check_both,
                        },
                        error);
}
