/* Benchmarks that move ordinary memory to the GPU and back. */
#include "config.h"

#include <sys/mman.h>

#include "cumem/tool/bench/cases/cases.h"

#define MEDIUM_SIZE (16 * MIB)
#define IDLE_MICROSECONDS 20000
#define FRAME_MICROSECONDS 16000
#define NV12_1080P ((gsize) 1920 * 1080 * 3 / 2)
#define ODD_HOST_OFFSET 1
#define ODD_DEVICE_OFFSET 3

/* The pair's memories may be larger than its size, and its addresses lie inside them. */
typedef struct
{
  BenchPair pair;
  gsize device_offset;
  gsize host_offset;
  gpointer fresh;
  GBytes *bytes;
} Transfer;

/* How a transfer differs from an aligned one of memory in use, and its target. */
typedef struct
{
  BenchTarget target;
  double goal;
  gboolean against_bus;
  gboolean brief;
  gboolean judges_cpu;
  gboolean unaligned;
  gboolean whole_buffers;
  BenchStep before;
} Conditions;

static void
transfer_clear (Transfer *transfer)
{
  bench_pair_clear (&transfer->pair);
  g_clear_pointer (&transfer->bytes, g_bytes_unref);
  if (transfer->fresh != NULL)
    munmap (g_steal_pointer (&transfer->fresh), transfer->pair.size);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Transfer, transfer_clear)

static void
place (Transfer *transfer, gsize host_offset, gsize device_offset)
{
  BenchPair *pair = &transfer->pair;

  transfer->host_offset = host_offset;
  transfer->device_offset = device_offset;
  pair->source_address = cumem_memory_get_address (pair->source) + (pair->upload ? host_offset : device_offset);
  pair->destination_address =
      cumem_memory_get_address (pair->destination) + (pair->upload ? device_offset : host_offset);
}

static gboolean
run_transfer (gpointer job, GError **error)
{
  const Transfer *transfer = job;
  const BenchPair *pair = &transfer->pair;

  if (pair->upload)
    return cumem_memory_write (pair->destination, transfer->device_offset, GSIZE_TO_POINTER (pair->source_address),
                               pair->size, error);
  return cumem_memory_read (pair->source, transfer->device_offset, GSIZE_TO_POINTER (pair->destination_address),
                            pair->size, error);
}

static gboolean
check_transfer (gpointer job, GError **error)
{
  const Transfer *transfer = job;
  const BenchPair *pair = &transfer->pair;
  const guint8 *random = pair->bench->random;
  const guint8 *data;

  if (!pair->upload)
    return tool_compare (GSIZE_TO_POINTER (pair->destination_address), random + transfer->device_offset, pair->size,
                         error);

  data = bench_fetch (pair->bench, pair->destination, error);
  return data != NULL &&
         tool_compare (data + transfer->device_offset, random + transfer->host_offset, pair->size, error);
}

static gboolean
measure_transfer (Bench *bench, gboolean upload, gsize size, const Conditions *conditions, GError **error)
{
  const BenchSide driver = { "driver", bench_pair_copy_by_driver };
  const BenchSide bus = { "bus", bench_pair_copy_on_bus };
  gsize span = conditions->whole_buffers ? bench->size : size + (conditions->unaligned ? ODD_DEVICE_OFFSET : 0);
  g_auto (Transfer) transfer = { 0 };

  if (!bench_pair_init (&transfer.pair, bench, upload ? CUMEM_MEMORY_KIND_DEVICE : CUMEM_MEMORY_KIND_HOST,
                        upload ? CUMEM_MEMORY_KIND_HOST : CUMEM_MEMORY_KIND_DEVICE, span, error))
    return FALSE;

  transfer.pair.size = size;
  if (conditions->unaligned)
    place (&transfer, ODD_HOST_OFFSET, ODD_DEVICE_OFFSET);

  return bench_measure (bench,
                        &(BenchCase){
                            .name = upload ? "upload" : "download",
                            .bytes = size,
                            .target = conditions->target,
                            .goal = conditions->goal,
                            .job = &transfer,
                            .sides = { { "cumem", run_transfer },
                                       conditions->against_bus ? bus : driver,
                                       conditions->against_bus ? driver : bus },
                            .before = conditions->before,
                            .brief = conditions->brief,
                            .judges_cpu = conditions->judges_cpu,
                            .output = transfer.pair.destination,
                            .check = check_transfer,
                        },
                        error);
}

gboolean
bench_upload (Bench *bench, GError **error)
{
  const Conditions conditions = { BENCH_TARGET_SPEED, 0.85, .against_bus = TRUE };

  return measure_transfer (bench, TRUE, bench->size, &conditions, error);
}

gboolean
bench_download (Bench *bench, GError **error)
{
  const Conditions conditions = { BENCH_TARGET_SPEED, 0.8, .against_bus = TRUE };

  return measure_transfer (bench, FALSE, bench->size, &conditions, error);
}

gboolean
bench_medium (Bench *bench, GError **error)
{
  const Conditions conditions = { BENCH_TARGET_SPEED, 2 };
  gsize size = MIN (MEDIUM_SIZE, bench->size);

  return measure_transfer (bench, TRUE, size, &conditions, error) &&
         measure_transfer (bench, FALSE, size, &conditions, error);
}

gboolean
bench_sizes (Bench *bench, GError **error)
{
  static const gsize sizes[] = {
    4 * KIB,     16 * KIB, 64 * KIB, 128 * KIB, 256 * KIB, 512 * KIB, MIB,       2 * MIB, 4 * MIB,
    BENCH_1080P, 16 * MIB, BENCH_4K, 64 * MIB,  128 * MIB, 256 * MIB, 512 * MIB, GIB,
  };
  const Conditions conditions = { BENCH_TARGET_CLOSE, .brief = TRUE };

  for (int upload = TRUE; upload >= FALSE; upload--)
    for (gsize i = 0; i < G_N_ELEMENTS (sizes) && sizes[i] <= bench->size; i++)
      if (!measure_transfer (bench, upload, sizes[i], &conditions, error))
        return FALSE;
  return TRUE;
}

static gboolean
measure_frames (Bench *bench, gboolean upload, const Conditions *conditions, GError **error)
{
  static const gsize sizes[] = { 256 * KIB, MIB, BENCH_1080P, BENCH_4K, 256 * MIB };

  for (gsize i = 0; i < G_N_ELEMENTS (sizes) && sizes[i] < bench->size; i++)
    if (!measure_transfer (bench, upload, sizes[i], conditions, error))
      return FALSE;
  return TRUE;
}

gboolean
bench_unaligned (Bench *bench, GError **error)
{
  const Conditions conditions = { BENCH_TARGET_CLOSE, .brief = TRUE, .unaligned = TRUE };

  return measure_frames (bench, TRUE, &conditions, error) && measure_frames (bench, FALSE, &conditions, error);
}

/* Each run uses the next part of a buffer far larger than the CPU's caches. */
static gboolean
use_next_offset (gpointer job, GError **error)
{
  Transfer *transfer = job;
  gsize size = transfer->pair.size;
  gsize offset = transfer->host_offset + size;

  place (transfer, offset + size <= transfer->pair.bench->size ? offset : 0, 0);
  return TRUE;
}

gboolean
bench_cache_cold (Bench *bench, GError **error)
{
  const Conditions conditions = { BENCH_TARGET_CLOSE, .brief = TRUE, .whole_buffers = TRUE, .before = use_next_offset };

  return measure_frames (bench, TRUE, &conditions, error) && measure_frames (bench, FALSE, &conditions, error);
}

static gboolean
sleep_one_frame (gpointer job, GError **error)
{
  g_usleep (IDLE_MICROSECONDS);
  return TRUE;
}

gboolean
bench_idle (Bench *bench, GError **error)
{
  const Conditions conditions = { BENCH_TARGET_CLOSE, .before = sleep_one_frame };

  return measure_frames (bench, TRUE, &conditions, error) && measure_frames (bench, FALSE, &conditions, error);
}

gboolean
bench_cpu_time (Bench *bench, GError **error)
{
  const Conditions conditions = { BENCH_TARGET_SPEED, 0.9, .against_bus = TRUE, .judges_cpu = TRUE };

  for (int upload = TRUE; upload >= FALSE; upload--)
    {
      if (!measure_transfer (bench, upload, bench->size, &conditions, error))
        return FALSE;
      bench_add_cpu_result (bench, 0.2 * (double) bench->size / GIB);
    }
  return TRUE;
}

/* As in a video, each frame is at a new address. */
static gboolean
await_frame (gpointer job, GError **error)
{
  g_usleep (FRAME_MICROSECONDS);
  return use_next_offset (job, error);
}

gboolean
bench_frames (Bench *bench, GError **error)
{
  const Conditions conditions = { BENCH_TARGET_SPEED, 2, .judges_cpu = TRUE, .whole_buffers = TRUE,
                                  .before = await_frame };

  if (!measure_transfer (bench, TRUE, MIN (NV12_1080P, bench->size), &conditions, error))
    return FALSE;
  bench_add_cpu_result (bench, 1.5 * bench_get_last_result (bench)->figures[1].cpu);
  return TRUE;
}

static gboolean
drop_fresh (gpointer job, GError **error)
{
  Transfer *transfer = job;

  if (transfer->fresh != NULL)
    munmap (g_steal_pointer (&transfer->fresh), transfer->pair.size);
  return TRUE;
}

/* Not malloc(), which hands touched pages out again. */
static gboolean
map_fresh (gpointer job, GError **error)
{
  Transfer *transfer = job;
  gpointer pages;

  drop_fresh (job, NULL);
  pages = mmap (NULL, transfer->pair.size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (pages == MAP_FAILED)
    return tool_fail_allocation (transfer->pair.size, error);

  transfer->fresh = pages;
  transfer->pair.destination_address = (guintptr) pages;
  return TRUE;
}

gboolean
bench_untouched (Bench *bench, GError **error)
{
  const Conditions conditions = { BENCH_TARGET_CLOSE, .brief = TRUE, .before = map_fresh };

  return measure_frames (bench, FALSE, &conditions, error);
}

static gboolean
run_read_bytes (gpointer job, GError **error)
{
  Transfer *transfer = job;

  transfer->bytes = cumem_memory_read_bytes (transfer->pair.source, 0, transfer->pair.size, error);
  return transfer->bytes != NULL;
}

static gboolean
check_bytes (gpointer job, GError **error)
{
  const Transfer *transfer = job;

  if (g_bytes_get_size (transfer->bytes) != transfer->pair.size)
    return tool_fail_mismatch (error);
  return tool_compare (g_bytes_get_data (transfer->bytes, NULL), transfer->pair.bench->random, transfer->pair.size,
                       error);
}

static gboolean
drop_bytes (gpointer job, GError **error)
{
  Transfer *transfer = job;

  g_clear_pointer (&transfer->bytes, g_bytes_unref);
  return TRUE;
}

static gboolean
read_fresh_by_driver (gpointer job, GError **error)
{
  return map_fresh (job, error) && bench_pair_copy_by_driver (job, error);
}

gboolean
bench_read_bytes (Bench *bench, GError **error)
{
  g_auto (Transfer) transfer = { 0 };

  bench_note_python_target (bench);
  return bench_pair_init (&transfer.pair, bench, CUMEM_MEMORY_KIND_HOST, CUMEM_MEMORY_KIND_DEVICE, bench->size,
                          error) &&
         bench_measure (bench,
                        &(BenchCase){
                            .name = "download",
                            .bytes = bench->size,
                            .job = &transfer,
                            .sides = { { "cumem", run_read_bytes, drop_bytes },
                                       { "driver", read_fresh_by_driver, drop_fresh },
                                       { "bus", bench_pair_copy_on_bus } },
                            .check = check_bytes,
                        },
                        error);
}

/* Each result is dropped when the next has come. */
static gboolean
replace_bytes (gpointer job, GError **error)
{
  G_GNUC_UNUSED g_autoptr (GBytes) previous = ((Transfer *) job)->bytes;

  return run_read_bytes (job, error);
}

gboolean
bench_read_loop (Bench *bench, GError **error)
{
  gsize size = MIN (BENCH_4K, bench->size);
  g_auto (Transfer) transfer = { 0 };

  return bench_pair_init (&transfer.pair, bench, CUMEM_MEMORY_KIND_HOST, CUMEM_MEMORY_KIND_DEVICE, size, error) &&
         bench_measure (bench,
                        &(BenchCase){
                            .name = "read-bytes",
                            .bytes = size,
                            .unit = BENCH_UNIT_TIME,
                            .target = BENCH_TARGET_SPEED,
                            .goal = 0.77,
                            .job = &transfer,
                            .sides = { { "cumem", replace_bytes },
                                       { "read", run_transfer },
                                       { "driver", bench_pair_copy_by_driver } },
                            .second_is_cumem = TRUE,
                            .check = check_bytes,
                        },
                        error);
}
