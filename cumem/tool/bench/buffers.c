/* The memory that the benchmarks share: a source and a destination of each kind. */
#include "config.h"

#include "cumem/tool/bench/bench.h"

/* With a source and a destination, managed memory stays at half of the usual size. */
#define MANAGED_CAPACITY (256 * MIB)

gsize
bench_scale (const Bench *bench, gsize full)
{
  return MAX (full * (bench->size / MIB) / (GIB / MIB), 1);
}

gsize
bench_get_capacity (const Bench *bench, CumemMemoryKind kind)
{
  return kind == CUMEM_MEMORY_KIND_MANAGED ? bench_scale (bench, MANAGED_CAPACITY) : bench->size;
}

const char *
bench_get_kind_name (CumemMemoryKind kind)
{
  /* The class of a static type is never freed, so its names stay. */
  g_autoptr (GEnumClass) kinds = g_type_class_ref (CUMEM_TYPE_MEMORY_KIND);

  return g_enum_get_value (kinds, (int) kind)->value_nick;
}

/* Ordinary and registered memory come from malloc(), as a program's own would, and every page is touched. */
static CumemMemory *
make_memory (Bench *bench, BenchRole role, CumemMemoryKind kind, GError **error)
{
  gsize size = bench_get_capacity (bench, kind);
  g_autoptr (CumemMemory) memory = NULL;

  if (kind == CUMEM_MEMORY_KIND_HOST || kind == CUMEM_MEMORY_KIND_REGISTERED)
    {
      guint8 *data = tool_allocate_random (size, error);

      return data != NULL ? tool_wrap (bench->context, kind, data, size, error) : NULL;
    }

  memory = cumem_pool_alloc (cumem_context_get_pool (bench->context, kind), size, CUMEM_ALLOC_FLAGS_NONE, NULL, error);
  if (memory == NULL || (role == BENCH_SOURCE && !cumem_memory_write (memory, 0, bench->random, size, error)))
    return NULL;
  return g_steal_pointer (&memory);
}

CumemMemory *
bench_view (Bench *bench, BenchRole role, CumemMemoryKind kind, gsize offset, gsize size, GError **error)
{
  CumemMemory **memory = &bench->memories[role][kind];

  if (*memory == NULL)
    *memory = make_memory (bench, role, kind, error);
  return *memory != NULL ? cumem_memory_view (*memory, offset, size, error) : NULL;
}

gboolean
bench_open_buffers (Bench *bench, GError **error)
{
  g_autoptr (CumemMemory) source = bench_view (bench, BENCH_SOURCE, CUMEM_MEMORY_KIND_HOST, 0, bench->size, error);

  if (source == NULL)
    return FALSE;

  bench->random = GSIZE_TO_POINTER (cumem_memory_get_address (source));
  return TRUE;
}

void
bench_close_buffers (Bench *bench)
{
  for (guint kind = 0; kind < BENCH_N_KINDS; kind++)
    {
      g_clear_object (&bench->memories[BENCH_SOURCE][kind]);
      g_clear_object (&bench->memories[BENCH_DESTINATION][kind]);
    }
  g_clear_object (&bench->readback);
  baseline_free_pinned (bench->baseline, g_steal_pointer (&bench->bus));
}

const guint8 *
bench_fetch (Bench *bench, CumemMemory *memory, GError **error)
{
  CumemMemoryKind kind = cumem_memory_get_kind (memory);
  g_autoptr (CumemMemory) copy = NULL;

  if (kind != CUMEM_MEMORY_KIND_DEVICE && kind != CUMEM_MEMORY_KIND_MANAGED)
    return GSIZE_TO_POINTER (cumem_memory_get_address (memory));

  if (bench->readback == NULL)
    bench->readback = CUMEM_MEMORY (cumem_pinned_memory_new (bench->context, bench->size, error));
  if (bench->readback == NULL)
    return NULL;

  /* Cleared first, so that bytes left by the last case cannot hide a failed copy. */
  copy = cumem_memory_view (bench->readback, 0, cumem_memory_get_size (memory), error);
  if (copy == NULL || !cumem_memory_set_uint8 (copy, 0, NULL, error) ||
      !cumem_memory_copy_from (copy, memory, NULL, error))
    return NULL;
  return GSIZE_TO_POINTER (cumem_memory_get_address (copy));
}

gboolean
bench_check (Bench *bench, CumemMemory *memory, GError **error)
{
  gsize size = cumem_memory_get_size (memory);

  for (gsize offset = 0; offset < size; offset += bench->size)
    {
      gsize length = MIN (bench->size, size - offset);
      g_autoptr (CumemMemory) part = cumem_memory_view (memory, offset, length, error);
      const guint8 *data = part != NULL ? bench_fetch (bench, part, error) : NULL;

      if (data == NULL || !tool_compare (data, bench->random, length, error))
        return FALSE;
    }
  return TRUE;
}

gboolean
bench_trim (Bench *bench, CumemMemoryKind kind, GError **error)
{
  return cumem_pool_trim (cumem_context_get_pool (bench->context, kind), error);
}

gboolean
bench_pair_init (BenchPair *pair, Bench *bench, CumemMemoryKind destination, CumemMemoryKind source, gsize size,
                 GError **error)
{
  pair->bench = bench;
  pair->size = size;
  pair->upload = destination == CUMEM_MEMORY_KIND_DEVICE;
  pair->source = bench_view (bench, BENCH_SOURCE, source, 0, size, error);
  if (pair->source == NULL)
    return FALSE;
  pair->destination = bench_view (bench, BENCH_DESTINATION, destination, 0, size, error);
  if (pair->destination == NULL)
    return FALSE;

  pair->source_address = cumem_memory_get_address (pair->source);
  pair->destination_address = cumem_memory_get_address (pair->destination);
  return TRUE;
}

void
bench_pair_clear (BenchPair *pair)
{
  g_clear_object (&pair->destination);
  g_clear_object (&pair->source);
}

gboolean
bench_pair_copy (gpointer job, GError **error)
{
  const BenchPair *pair = job;

  return cumem_memory_copy_from (pair->destination, pair->source, NULL, error);
}

gboolean
bench_pair_copy_by_driver (gpointer job, GError **error)
{
  const BenchPair *pair = job;

  return baseline_copy (pair->bench->baseline, pair->destination_address, pair->source_address, pair->size, error);
}

/* The pinned memory is made in a warm-up run. */
gboolean
bench_pair_copy_on_bus (gpointer job, GError **error)
{
  const BenchPair *pair = job;
  Bench *bench = pair->bench;

  if (bench->bus == NULL)
    {
      if (!baseline_alloc_pinned (bench->baseline, bench->size, &bench->bus, error))
        return FALSE;
      memcpy (bench->bus, bench->random, bench->size);
    }

  if (pair->upload)
    return baseline_copy (bench->baseline, pair->destination_address, (guintptr) bench->bus, pair->size, error);
  return baseline_copy (bench->baseline, (guintptr) bench->bus, pair->source_address, pair->size, error);
}
