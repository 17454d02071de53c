#include "config.h"

#include "cumem/transfer/copy/cumem-fill.h"

#include <glib/gi18n-lib.h>
#include <string.h>

#include "cumem/base/cumem-interrupt-private.h"
#include "cumem/host/cumem-host-copy.h"
#include "cumem/host/cumem-parallel.h"
#include "cumem/transfer/copy/cumem-copy.h"
#include "cumem/transfer/copy/cumem-kernels.h"

/* The CPU copies the rest of a fill from its first bytes: enough for long copies, few enough to stay in the cache.
 * Microseconds on 16 Xeon cores:
 * - 256 MiB from a tile of 4, 16, 64 or 256 KiB: 2200, 1796, 1633, 1662;
 * - 256 MiB in pieces of 256 KiB, 1 MiB or 4 MiB: 1801, 1830, 2045;
 * - 4 MiB with 512 KiB, 1, 2 or 4 MiB to a thread that was asleep: 162, 164, 220, 326. */
#define CPU_TILE_SIZE ((gsize) 64 << 10)
#define CPU_PIECE_SIZE ((gsize) 1 << 20)
#define CPU_BYTES_PER_THREAD ((gsize) 1 << 20)
#define CPU_MAX_THREADS 16
/* From here on the bytes would only push others out of the caches. 16 MiB with plain and streaming stores: 618, 525. */
#define CPU_STREAMING_SIZE ((gsize) 16 << 20)

/* The driver's memset takes the whole GPU, so across the bus it does only fills that are over in microseconds. */
#define MAX_BUS_MEMSET ((gsize) 256 << 10)

/* A longer pattern is not searched for its period on a thread that must not wait. */
#define MAX_NONBLOCKING_PATTERN 4096

/* The shortest pattern that gives the same bytes. It divides the length, so each prime factor is tried in turn. */
static gsize
find_period (const guint8 *pattern, gsize length)
{
  gsize period = length;
  gsize rest = length;

  for (gsize factor = 2; rest > 1;)
    {
      if (factor > rest / factor)
        factor = rest;
      if (rest % factor != 0)
        {
          factor++;
          continue;
        }
      rest /= factor;
      if (memcmp (pattern, pattern + period / factor, period - period / factor) == 0)
        period /= factor;
    }
  return period;
}

typedef struct
{
  guint8 *bytes;
  gsize tile_size;
  gboolean streaming;
} CpuFill;

/* The offset counts from the end of the first tile. */
static void
fill_piece (gpointer data, gsize offset, gsize size)
{
  const CpuFill *fill = data;

  for (gsize end = offset + size; offset < end;)
    {
      gsize phase = offset % fill->tile_size;
      gsize count = MIN (fill->tile_size - phase, end - offset);

      if (fill->streaming)
        cumem_host_copy_streaming (fill->bytes + fill->tile_size + offset, fill->bytes + phase, count);
      else
        memcpy (fill->bytes + fill->tile_size + offset, fill->bytes + phase, count);
      offset += count;
    }
}

static gboolean
fill_on_cpu (const CumemSpan *destination, const guint8 *pattern, gsize period, GError **error)
{
  CUMEM_TRACE_SPAN ("CPU fill", destination);
  guint8 *bytes = cumem_span_get_pointer (destination);
  gsize size = destination->size;
  guint max_threads = cumem_span_get_threads (destination);
  CpuFill fill = { bytes, period, size >= CPU_STREAMING_SIZE };
  guint n_threads = CLAMP (size / CPU_BYTES_PER_THREAD, 1, MIN (CPU_MAX_THREADS, max_threads));

  if (period == 1 && n_threads == 1 && !cumem_interrupt_is_worthwhile (size))
    {
      memset (bytes, pattern[0], size);
      return TRUE;
    }

  /* The pattern may lie inside the bytes, so it is read only once. */
  cumem_host_copy (bytes, pattern, period, max_threads);
  while (fill.tile_size < MIN (size, CPU_TILE_SIZE))
    {
      gsize count = MIN (fill.tile_size, size - fill.tile_size);

      memcpy (bytes + fill.tile_size, bytes, count);
      fill.tile_size += count;
    }
  return fill.tile_size == size ||
         cumem_parallel_try_split (n_threads, size - fill.tile_size, CPU_PIECE_SIZE, fill_piece, &fill, error);
}

/* The element size of the widest of the driver's memsets that can do the fill, or 0. */
static gsize
get_memset_width (guint64 address, gsize size, gsize period)
{
  for (gsize width = 4; width >= period; width /= 2)
    if (width % period == 0 && (address | size) % width == 0) /* NOLINT(clang-analyzer-core.DivideZero): never 0. */
      return width;
  return 0;
}

static gboolean
suits_memset (const CumemSpan *destination, const CumemGpu *gpu, gsize period)
{
  return get_memset_width (cumem_span_get_device_address (destination, gpu), destination->size, period) != 0 &&
         (destination->size <= MAX_BUS_MEMSET || !cumem_span_is_across_bus (destination));
}

static gboolean
fill_by_memset (CumemOperation *op, CumemGpu *gpu, const CumemSpan *destination, const guint8 *pattern, gsize period,
                GError **error)
{
  CUMEM_TRACE_SPAN ("driver fill", destination);
  guint64 address = cumem_span_get_device_address (destination, gpu);
  gsize size = destination->size;
  union
  {
    guint8 bytes[4];
    guint16 half;
    guint32 word;
  } value;
  gsize width = get_memset_width (address, size, period);
  CUresult result;

  for (gsize i = 0; i < sizeof value; i++)
    value.bytes[i] = pattern[i % period];

  CUstream stream = cumem_operation_use_gpu (op, gpu, error);
  if (stream == NULL)
    return FALSE;

  if (width == 4)
    result = gpu->driver->MemsetD32Async (address, value.word, size / 4, stream);
  else if (width == 2)
    result = gpu->driver->MemsetD16Async (address, value.half, size / 2, stream);
  else
    result = gpu->driver->MemsetD8Async (address, value.bytes[0], size, stream);
  return cumem_gpu_check (gpu, result, N_ ("Cannot fill memory"), error);
}

/* The GPU that does the fill, or NULL for the CPU, which is faster in the host's RAM but cannot be queued. */
static CumemGpu *
choose_gpu (const CumemSpan *destination, gboolean queued)
{
  if (destination->block == NULL || destination->block->device_address == 0)
    return NULL;
  return queued || !cumem_span_is_on_host (destination) ? destination->block->gpu : NULL;
}

gboolean
cumem_fill (CumemOperation *op, const CumemSpan *destination, gconstpointer pattern, gsize length, GError **error)
{
  if (destination->size == 0)
    return TRUE;

  CumemGpu *gpu = choose_gpu (destination, op->queue != NULL);
  gsize size = destination->size;

  if (gpu == NULL && !cumem_operation_use_host (op, error))
    return FALSE;

  gsize period = find_period (pattern, length);
  if (gpu == NULL)
    return fill_on_cpu (destination, pattern, period, error);

  if (suits_memset (destination, gpu, period))
    return fill_by_memset (op, gpu, destination, pattern, period, error);
  if (CUMEM_WORD_SIZE % period == 0)
    return cumem_kernels_fill (op, gpu, destination, pattern, period, error);

  CumemSpan head = cumem_span_slice (destination, 0, period);
  CumemSpan rest = cumem_span_slice (destination, period, size - period);
  return cumem_copy_from_pointer (op, &head, pattern, error) &&
         (size == period || cumem_kernels_repeat (op, gpu, &rest, period, error));
}

CumemGpu *
cumem_fill_get_queue_gpu (const CumemSpan *destination, gconstpointer pattern, gsize length, gboolean prefer_gpu)
{
  CumemGpu *gpu = choose_gpu (destination, prefer_gpu);

  if (gpu == NULL || destination->size == 0 || (prefer_gpu && length <= CUMEM_MAX_QUEUED_FROM_POINTER))
    return gpu;
  if (length > MAX_NONBLOCKING_PATTERN)
    return NULL;

  gsize period = find_period (pattern, length);
  if (suits_memset (destination, gpu, period))
    return gpu;
  return CUMEM_WORD_SIZE % period == 0 ? gpu : NULL;
}
