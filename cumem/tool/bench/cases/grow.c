/* The benchmark that grows a device buffer. */
#include "config.h"

#include "cumem/tool/bench/cases/cases.h"

#define N_STEPS 128
#define STEPS_PER_SOURCE 16
#define MAX_PEAK 1.1

typedef struct
{
  Bench *bench;
  CumemMemory *source;
  gsize step;

  CumemBuffer *buffer;
  guint64 block; /* the baseline's */

  gboolean watching; /* only outside the timed runs, since asking the driver takes time */
  guint64 least_free;
} Growth;

static gboolean
get_free_memory (Bench *bench, guint64 *size, GError **error)
{
  guint64 total;

  if (bench->baseline != NULL)
    return baseline_get_free_memory (bench->baseline, size, error);
  return cumem_context_get_memory_info (bench->context, size, &total, error);
}

static gboolean
watch (Growth *growth, GError **error)
{
  guint64 size;

  if (!growth->watching)
    return TRUE;
  if (!get_free_memory (growth->bench, &size, error))
    return FALSE;

  growth->least_free = MIN (growth->least_free, size);
  return TRUE;
}

static gsize
get_source_offset (const Growth *growth, gsize index)
{
  return index % STEPS_PER_SOURCE * growth->step;
}

static gboolean
grow (gpointer job, GError **error)
{
  Growth *growth = job;

  growth->buffer = cumem_buffer_new (cumem_context_get_pool (growth->bench->context, CUMEM_MEMORY_KIND_DEVICE), NULL);
  for (gsize i = 0; i < N_STEPS; i++)
    {
      g_autoptr (CumemMemory) piece =
          cumem_memory_view (growth->source, get_source_offset (growth, i), growth->step, error);

      if (piece == NULL || !cumem_buffer_append (growth->buffer, piece, error) || !watch (growth, error))
        return FALSE;
    }
  return TRUE;
}

static gboolean
check_buffer (gpointer job, GError **error)
{
  const Growth *growth = job;
  g_autoptr (CumemMemory) memory = cumem_buffer_get_memory (growth->buffer, error);

  if (memory == NULL)
    return FALSE;
  if (cumem_memory_get_size (memory) != N_STEPS * growth->step)
    return tool_fail_mismatch (error);
  return bench_check (growth->bench, memory, error);
}

static gboolean
drop_buffer (gpointer job, GError **error)
{
  Growth *growth = job;

  g_clear_object (&growth->buffer);
  return bench_trim (growth->bench, CUMEM_MEMORY_KIND_DEVICE, error);
}

static gboolean
drop_block (gpointer job, GError **error)
{
  Growth *growth = job;

  baseline_free_device (growth->bench->baseline, growth->block);
  growth->block = 0;
  return TRUE;
}

static gboolean
double_block (Growth *growth, gsize size, GError **error)
{
  Baseline *baseline = growth->bench->baseline;
  guint64 old = growth->block;
  gboolean ok = baseline_alloc_device (baseline, MAX (2 * size, growth->step), &growth->block, error) &&
                (size == 0 || baseline_copy (baseline, growth->block, old, size, error)) && watch (growth, error);

  baseline_free_device (baseline, old);
  return ok;
}

/* Allocate, copy, free. The capacity doubles, so the block is full at each power of two. */
static gboolean
grow_by_driver (gpointer job, GError **error)
{
  Growth *growth = job;
  guint64 source = cumem_memory_get_address (growth->source);

  for (gsize i = 0; i < N_STEPS; i++)
    if (((i & (i - 1)) == 0 && !double_block (growth, i * growth->step, error)) ||
        !baseline_copy (growth->bench->baseline, growth->block + i * growth->step,
                        source + get_source_offset (growth, i), growth->step, error))
      {
        drop_block (job, NULL);
        return FALSE;
      }
  return TRUE;
}

static gboolean
add_peak (Growth *growth, const BenchSide *side, BenchResult *result, GError **error)
{
  guint64 before;
  double factor;

  if (!get_free_memory (growth->bench, &before, error))
    return FALSE;

  growth->least_free = before;
  if (!side->run (growth, error) || !side->after (growth, error))
    return FALSE;

  factor = (double) (before - growth->least_free) / (double) result->bytes;
  bench_add_figure (result, side->name, &factor, 1);
  return TRUE;
}

static gboolean
measure_peak (Growth *growth, const BenchCase *spec, GError **error)
{
  Baseline *baseline = growth->bench->baseline;
  BenchResult result = { "peak-memory", spec->bytes, BENCH_UNIT_FACTOR, BENCH_TARGET_LIMIT, MAX_PEAK };
  gboolean ok;

  growth->watching = TRUE;
  ok = add_peak (growth, &spec->sides[0], &result, error);
  if (ok && baseline != NULL)
    {
      if (!baseline_enter (baseline, error))
        return FALSE;
      ok = add_peak (growth, &spec->sides[1], &result, error);
      baseline_leave (baseline);
    }

  if (ok)
    bench_add_result (growth->bench, &result);
  return ok;
}

gboolean
bench_grow (Bench *bench, GError **error)
{
  g_autoptr (CumemMemory) source = bench_view (bench, BENCH_SOURCE, CUMEM_MEMORY_KIND_DEVICE, 0, bench->size, error);
  Growth growth = { bench, source, bench->size / STEPS_PER_SOURCE };
  const BenchCase spec = {
    .name = "all-appends",
    .bytes = N_STEPS * growth.step,
    .unit = BENCH_UNIT_TIME,
    .job = &growth,
    .sides = { { "cumem", grow, drop_buffer }, { "driver", grow_by_driver, drop_block } },
    .brief = TRUE,
    .check = check_buffer,
  };
  gboolean ok = source != NULL && bench_measure (bench, &spec, error) && measure_peak (&growth, &spec, error);

  bench_add_note (bench, "The peak is the most GPU memory in use after any append, divided by the final size.");
  g_clear_object (&growth.buffer);
  return ok;
}
