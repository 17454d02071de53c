/* Benchmarks that allocate. */
#include "config.h"

#include "cumem/tool/bench/cases/cases.h"

#define BLOCK_SIZE MIB

/* Page-locking a new chunk takes the driver hundreds of microseconds, and handing out a part of one a few. */
#define NEW_CHUNK_US 200
#define MAX_SPARE_BLOCKS 256

typedef struct
{
  Bench *bench;
  gsize size;
  BenchStep cycle_by_driver; /* the baseline of a benchmark that allocates and drops, */
  double goal;               /* and how many times as fast Cumem should be */
  CumemStream *stream;
  CumemMemory *memory;
  gpointer pinned;
} Allocation;

static void
allocation_clear (Allocation *allocation)
{
  g_clear_object (&allocation->memory);
  g_clear_object (&allocation->stream);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Allocation, allocation_clear)

static gboolean
drop (gpointer memory)
{
  if (memory == NULL)
    return FALSE;
  g_object_unref (memory);
  return TRUE;
}

static gboolean
pin (gpointer job, GError **error)
{
  Allocation *allocation = job;

  allocation->memory = CUMEM_MEMORY (cumem_pinned_memory_new (allocation->bench->context, allocation->size, error));
  return allocation->memory != NULL;
}

/* Emptying the cache makes the next allocation a first one again. */
static gboolean
unpin (gpointer job, GError **error)
{
  Allocation *allocation = job;

  g_clear_object (&allocation->memory);
  return bench_trim (allocation->bench, CUMEM_MEMORY_KIND_PINNED, error);
}

static gboolean
pin_by_driver (gpointer job, GError **error)
{
  Allocation *allocation = job;

  return baseline_alloc_pinned (allocation->bench->baseline, allocation->size, &allocation->pinned, error);
}

static gboolean
unpin_by_driver (gpointer job, GError **error)
{
  Allocation *allocation = job;

  baseline_free_pinned (allocation->bench->baseline, g_steal_pointer (&allocation->pinned));
  return TRUE;
}

static gboolean
measure_pinned_copy (Bench *bench, gboolean upload, GError **error)
{
  g_auto (BenchPair) pair = { 0 };

  return bench_pair_init (&pair, bench, upload ? CUMEM_MEMORY_KIND_DEVICE : CUMEM_MEMORY_KIND_PINNED,
                          upload ? CUMEM_MEMORY_KIND_PINNED : CUMEM_MEMORY_KIND_DEVICE, bench->size, error) &&
         bench_measure (bench,
                        &(BenchCase){
                            .name = upload ? "upload" : "download",
                            .bytes = bench->size,
                            .target = BENCH_TARGET_CLOSE,
                            .job = &pair,
                            .sides = { { "cumem", bench_pair_copy }, { "bus", bench_pair_copy_on_bus } },
                            .brief = TRUE,
                            .output = pair.destination,
                        },
                        error);
}

/* The shared pinned memories are allocated in the same way, so the copy speed is measured on them. */
gboolean
bench_pin (Bench *bench, GError **error)
{
  g_auto (Allocation) allocation = { bench, bench->size };

  return bench_trim (bench, CUMEM_MEMORY_KIND_PINNED, error) &&
         bench_measure (bench,
                        &(BenchCase){
                            .name = "allocate",
                            .bytes = bench->size,
                            .unit = BENCH_UNIT_TIME,
                            .target = BENCH_TARGET_SPEED,
                            .goal = 5,
                            .job = &allocation,
                            .sides = { { "cumem", pin, unpin }, { "driver", pin_by_driver, unpin_by_driver } },
                        },
                        error) &&
         measure_pinned_copy (bench, TRUE, error) && measure_pinned_copy (bench, FALSE, error);
}

static gboolean
cycle_device (gpointer job, GError **error)
{
  const Allocation *allocation = job;

  return drop (cumem_device_memory_new (allocation->bench->context, allocation->size, error));
}

static gboolean
cycle_device_on_stream (gpointer job, GError **error)
{
  const Allocation *allocation = job;
  CumemPool *pool = cumem_context_get_pool (allocation->bench->context, CUMEM_MEMORY_KIND_DEVICE);

  return drop (cumem_pool_alloc (pool, allocation->size, CUMEM_ALLOC_FLAGS_NONE, allocation->stream, error));
}

static gboolean
cycle_device_by_driver (gpointer job, GError **error)
{
  const Allocation *allocation = job;

  return baseline_alloc_and_free (allocation->bench->baseline, allocation->size, error);
}

static gboolean
measure_cycle (Allocation *allocation, const char *name, BenchStep run, BenchTarget target, GError **error)
{
  return bench_measure (allocation->bench,
                        &(BenchCase){
                            .name = name,
                            .bytes = allocation->size,
                            .unit = BENCH_UNIT_TIME,
                            .target = target,
                            .goal = allocation->goal,
                            .job = allocation,
                            .sides = { { "cumem", run }, { "driver", allocation->cycle_by_driver } },
                        },
                        error);
}

gboolean
bench_alloc_device (Bench *bench, GError **error)
{
  g_auto (Allocation) allocation = { bench, BLOCK_SIZE, cycle_device_by_driver, 1,
                                     cumem_stream_new (bench->context, error) };

  return allocation.stream != NULL &&
         measure_cycle (&allocation, "no-stream", cycle_device, BENCH_TARGET_SPEED, error) &&
         measure_cycle (&allocation, "on-stream", cycle_device_on_stream, BENCH_TARGET_SPEED, error);
}

gboolean
bench_alloc_python (Bench *bench, GError **error)
{
  Allocation allocation = { bench, BLOCK_SIZE, cycle_device_by_driver, 1 };

  bench_note_python_target (bench);
  return measure_cycle (&allocation, "from-c", cycle_device, BENCH_TARGET_NONE, error);
}

static gboolean
cycle_pinned (gpointer job, GError **error)
{
  const Allocation *allocation = job;

  return drop (cumem_pinned_memory_new (allocation->bench->context, allocation->size, error));
}

static gboolean
cycle_pinned_by_driver (gpointer job, GError **error)
{
  return pin_by_driver (job, error) && unpin_by_driver (job, error);
}

/* The driver serves small pinned allocations from chunks that it keeps while anything lives in them, so its time
 * depends on what else the process holds. This takes blocks until one needs a new chunk, which is the last. */
static gboolean
fill_driver_chunks (Bench *bench, GPtrArray *held, GError **error)
{
  for (gint64 took = 0; bench->baseline != NULL && took < NEW_CHUNK_US && held->len < MAX_SPARE_BLOCKS;)
    {
      gint64 start = g_get_monotonic_time ();
      gpointer block = NULL;

      if (!baseline_alloc_pinned (bench->baseline, BLOCK_SIZE, &block, error))
        return FALSE;
      took = g_get_monotonic_time () - start;
      g_ptr_array_add (held, block);
    }
  return TRUE;
}

static void
release_held (Bench *bench, GPtrArray *held, guint count)
{
  for (; count > 0 && held->len > 0; count--)
    baseline_free_pinned (bench->baseline, g_ptr_array_steal_index (held, held->len - 1));
}

gboolean
bench_alloc_pinned (Bench *bench, GError **error)
{
  g_autoptr (GPtrArray) held = g_ptr_array_new ();
  Allocation allocation = { bench, BLOCK_SIZE, cycle_pinned_by_driver, 1000 };
  gboolean ok;

  bench_add_note (bench, "“shared-chunk” is the driver's best case: another live block leaves room in its chunk.");
  ok = cycle_pinned (&allocation, error) && fill_driver_chunks (bench, held, error) &&
       measure_cycle (&allocation, "shared-chunk", cycle_pinned, BENCH_TARGET_NONE, error);
  release_held (bench, held, 1);
  ok = ok && measure_cycle (&allocation, "warm", cycle_pinned, BENCH_TARGET_SPEED, error);
  release_held (bench, held, held->len);
  return ok;
}
