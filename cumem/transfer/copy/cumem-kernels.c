#include "config.h"

#include "cumem/transfer/copy/cumem-kernels.h"

#include <glib/gi18n-lib.h>

#include "cumem/core/order/cumem-handle-block.h"
#include "cumem/transfer/copy/cumem-kernels-ptx.h"

/* Launch shapes: the threads of a block, and what each thread or warp is given. Measured on an H200:
 * - a fill of 1, 2, 4 or 16 words to a thread reaches 1.02, 1.01, 1.00 and 0.97 of cuMemsetD32;
 * - a repeat of 8, 16 or 64 words reaches 0.99, 0.93 and 0.89 of it;
 * - 10,000 jobs of 4 KiB take 38 us with 32 threads, and 31 us with 128 to 512;
 * - a copy in pieces of 2, 4 or 64 KiB moves 2059, 2045 and 1958 GB/s;
 * - rows of 64 bytes move at 1503, 1447 and 1366 GB/s with 1, 2 or 16 items to a thread. */
#define FILL_THREADS 256
#define FILL_WORDS_PER_THREAD 2
#define REPEAT_THREADS 256
#define REPEAT_WORDS_PER_THREAD 8
#define COPY_THREADS 256
#define COPY_PIECE_SIZE ((gsize) 4096)
#define STRIDED_THREADS 256
#define STRIDED_ITEMS_PER_THREAD 2

/* Long ranges are cut into about this many jobs. A hundred of 1 MiB with 8, 32, 128 or 512: 94, 107, 172, 269 us. The
 * smallest would leave most of a multiprocessor's warps idle during a longer copy. */
#define JOBS_PER_MULTIPROCESSOR 32

/* A kernel that crosses the bus mostly waits, so it takes few blocks and leaves the other multiprocessors free. On an
 * H200, whose bus moves 55 GB/s:
 * - 1, 2, 3 or 500 blocks of 1,024 threads read 38.8, 48.7, 50.2 and 50.2 GB/s; 2 blocks of 512 read 38.6;
 * - 2 blocks of 256 or 320 threads write 47.6 and 51.5 GB/s. Further stores only queue up, and hold other kernels'
 *   accesses back: beside 10.8 ms of writes by 2 blocks of 256, 384, 512 or 1,024 threads, matrix products of 12 ms take
 *   12.8, 13.8, 15.1 and 16.3 ms. */
#define BUS_BLOCKS 2
#define BUS_READ_THREADS 1024
#define BUS_WRITE_THREADS 288
/* Each job costs its warp a trip over the bus. Jobs of 8 KiB move 42 GB/s up and 26 down with the shapes above, and about
 * 50 with 4 blocks of 1,024 threads. Below a piece's size the blocks grow in proportion. */
#define BUS_SHORT_JOB_SIZE ((guint64) 48 << 10)
#define BUS_SHORT_JOB_BLOCKS 4
/* A warp keeps a quarter as much in flight on a skewed job. */
#define BUS_SKEWED_FACTOR 4
/* A thread of the strided kernel has one item in flight. Items of 16 bytes with 2, 4, 8 or 16 blocks: 14.0, 27.4, 47.9
 * and 49.0 GB/s. Items of 4 bytes give the same with four times the blocks. */
#define BUS_STRIDED_BLOCKS 8
#define BUS_STRIDED_THREADS 1024

typedef struct
{
  guint64 blocks;
  guint threads;
} Shape;

typedef enum
{
  KERNEL_FILL,
  KERNEL_REPEAT,
  KERNEL_COPY,
  KERNEL_JOBS,
  KERNEL_STRIDED,
  N_KERNELS,
} Kernel;

static const char *const kernel_names[N_KERNELS] = {
  [KERNEL_FILL] = CUMEM_FILL_NAME, [KERNEL_REPEAT] = CUMEM_REPEAT_NAME,   [KERNEL_COPY] = CUMEM_COPY_NAME,
  [KERNEL_JOBS] = CUMEM_JOBS_NAME, [KERNEL_STRIDED] = CUMEM_STRIDED_NAME,
};

typedef struct
{
  CUmodule handle;
  CUfunction functions[N_KERNELS];
} Module;

static void
module_free (CumemBlock *block)
{
  g_autofree Module *module = block->data;

  block->gpu->driver->ModuleUnload (module->handle);
}

static const CumemBacking module_backing = { .free = module_free, .stalls = TRUE };

/* Called inside a scope. Returns a handle block for the module, since kernels may still be queued when the GPU shuts
 * down. */
static gpointer
module_new (CumemGpu *gpu, GError **error)
{
  g_autoptr (CumemBlock) block = NULL;
  Module module = { NULL };
  CUresult result = gpu->driver->ModuleLoadData (&module.handle, CUMEM_KERNELS_PTX);
  gboolean loaded = result == CUDA_SUCCESS;

  for (guint i = 0; i < N_KERNELS && result == CUDA_SUCCESS; i++)
    result = gpu->driver->ModuleGetFunction (&module.functions[i], module.handle, kernel_names[i]);
  if (loaded)
    block = cumem_handle_block_new (gpu, &module_backing, g_memdup2 (&module, sizeof module));

  if (!cumem_gpu_check (gpu, result, N_ ("Cannot load the kernels for fills and copies"), error))
    return NULL;
  return g_steal_pointer (&block);
}

static CumemGpuPart module_part = { module_new, (GDestroyNotify) cumem_block_unref };

void
cumem_kernels_prepare (CumemGpu *gpu)
{
  g_auto (CumemScope) scope = { 0 };

  if (cumem_scope_enter (&scope, gpu, NULL))
    cumem_gpu_get_part (gpu, &module_part, NULL);
}

static guint64
divide_up (guint64 value, guint64 divisor)
{
  return value / divisor + (value % divisor != 0);
}

/* For work that has use for that many threads. `on_bus` is NULL for a kernel that stays within the device. */
static Shape
choose_shape (guint64 n_threads, guint block_threads, const Shape *on_bus)
{
  if (on_bus != NULL && n_threads > block_threads)
    return (Shape){ MIN (divide_up (n_threads, on_bus->threads), on_bus->blocks), on_bus->threads };
  return (Shape){ MIN (divide_up (n_threads, block_threads), G_MAXINT32), block_threads };
}

static gboolean
launch_on (const CumemBlock *block, CUstream stream, Kernel kernel, Shape shape, gpointer parameters, GError **error)
{
  const Module *module = block->data;
  CUresult result = block->gpu->driver->LaunchKernel (module->functions[kernel], (guint) shape.blocks, 1, 1,
                                                      shape.threads, 1, 1, 0, stream, &parameters, NULL);

  return cumem_gpu_check (block->gpu, result, N_ ("Cannot launch a kernel"), error);
}

static gboolean
launch (CumemOperation *op, CumemGpu *gpu, Kernel kernel, Shape shape, gpointer parameters, GError **error)
{
  if (shape.blocks == 0)
    return TRUE;

  CUstream stream = cumem_operation_use_gpu (op, gpu, error);
  if (stream == NULL)
    return FALSE;

  CumemBlock *block = cumem_gpu_get_part (gpu, &module_part, error);
  if (block == NULL)
    return FALSE;

  cumem_handle_block_use (block, op);
  return launch_on (block, stream, kernel, shape, parameters, error);
}

static Shape
choose_fill_shape (guint64 n_threads, guint block_threads, guint bus_threads, const CumemSpan *destination)
{
  const Shape on_bus = { BUS_BLOCKS, bus_threads };

  return choose_shape (n_threads, block_threads, cumem_span_is_across_bus (destination) ? &on_bus : NULL);
}

gboolean
cumem_kernels_fill (CumemOperation *op, CumemGpu *gpu, const CumemSpan *destination, const guint8 *pattern,
                    gsize period, GError **error)
{
  CUMEM_TRACE_SPAN ("kernel fill", destination);
  CumemFillParameters fill = { cumem_span_get_device_address (destination, gpu), destination->size };
  guint64 reach = fill.address % CUMEM_LINE_SIZE + fill.size;
  Shape shape = choose_fill_shape (divide_up (reach, (guint64) FILL_WORDS_PER_THREAD * CUMEM_WORD_SIZE), FILL_THREADS,
                                   BUS_WRITE_THREADS, destination);
  guint64 sweep = (guint64) shape.threads * CUMEM_WORD_SIZE;

  fill.tile_size = divide_up (reach, shape.blocks * sweep) * sweep;
  for (gsize i = 0; i < CUMEM_WORD_SIZE; i++)
    fill.word[(fill.address + i) % CUMEM_WORD_SIZE] = pattern[i % period];

  return launch (op, gpu, KERNEL_FILL, shape, &fill, error);
}

gboolean
cumem_kernels_repeat (CumemOperation *op, CumemGpu *gpu, const CumemSpan *destination, gsize period, GError **error)
{
  CUMEM_TRACE_SPAN ("kernel fill", destination);
  CumemRepeatParameters repeat = { cumem_span_get_device_address (destination, gpu), destination->size, period };
  guint64 reach = repeat.address % CUMEM_LINE_SIZE + repeat.size;
  guint64 wanted = divide_up (reach, REPEAT_WORDS_PER_THREAD);
  guint64 unit = period;

  /* Each word of a stride is gathered byte by byte, which is slow across the bus. */
  if (cumem_span_is_across_bus (destination))
    wanted = MIN (wanted, (guint64) BUS_BLOCKS * BUS_READ_THREADS * CUMEM_WORD_SIZE);

  /* The stride must be whole words, and is whole lines unless that leaves each thread too little to do. */
  while (unit % CUMEM_WORD_SIZE != 0 || (unit % CUMEM_LINE_SIZE != 0 && unit < wanted))
    unit *= 2;
  repeat.stride = divide_up (wanted, unit) * unit;

  guint64 n_threads = divide_up (MIN (repeat.stride, reach), CUMEM_WORD_SIZE);
  return launch (op, gpu, KERNEL_REPEAT, choose_fill_shape (n_threads, REPEAT_THREADS, BUS_READ_THREADS, destination),
                 &repeat, error);
}

static Shape
choose_copy_shape (guint64 n_warps, guint64 job_size, const CumemTraffic *traffic)
{
  Shape on_bus = { BUS_BLOCKS, traffic->reads_bus ? BUS_READ_THREADS : BUS_WRITE_THREADS };

  if (job_size < BUS_SHORT_JOB_SIZE)
    on_bus = (Shape){ BUS_SHORT_JOB_BLOCKS * divide_up (COPY_PIECE_SIZE, MAX (job_size, 1)), BUS_READ_THREADS };
  if (traffic->skews % CUMEM_WORD_SIZE != 0)
    on_bus.blocks = MAX (on_bus.blocks, (guint64) BUS_BLOCKS * BUS_SKEWED_FACTOR);
  return choose_shape (n_warps * CUMEM_WARP_SIZE, COPY_THREADS,
                       traffic->reads_bus || traffic->writes_bus ? &on_bus : NULL);
}

gboolean
cumem_kernels_copy (CumemOperation *op, CumemGpu *gpu, const CumemSpan *destination, const CumemSpan *source,
                    GError **error)
{
  CUMEM_TRACE_COPY ("kernel copy", destination, source, source->size);
  CumemTraffic traffic = cumem_traffic_between (destination, source);
  CumemCopyParameters copy = {
    { cumem_span_get_device_address (destination, gpu), cumem_span_get_device_address (source, gpu), source->size },
    COPY_PIECE_SIZE,
  };

  cumem_traffic_add (&traffic, &copy.job);
  return launch (op, gpu, KERNEL_COPY,
                 choose_copy_shape (divide_up (source->size, COPY_PIECE_SIZE), source->size, &traffic), &copy, error);
}

gsize
cumem_kernels_get_piece_size (const CumemGpu *gpu, gsize size)
{
  guint64 jobs = (guint64) MAX (gpu->device_info.multiprocessors, 1) * JOBS_PER_MULTIPROCESSOR;

  return divide_up (size, jobs * COPY_PIECE_SIZE) * COPY_PIECE_SIZE;
}

gboolean
cumem_kernels_copy_jobs (CumemOperation *op, CumemGpu *gpu, guint64 jobs, gsize n_jobs, const CumemTraffic *traffic,
                         GError **error)
{
  CumemJobsParameters list = { jobs, n_jobs };

  return launch (op, gpu, KERNEL_JOBS, choose_copy_shape (n_jobs, traffic->size / MAX (n_jobs, 1), traffic), &list,
                 error);
}

gboolean
cumem_kernels_copy_staged_jobs (CumemGpu *gpu, CUstream stream, guint64 jobs, gsize n_jobs, const CumemTraffic *traffic,
                                GError **error)
{
  CumemJobsParameters list = { jobs, n_jobs };
  const CumemBlock *block = cumem_gpu_get_part (gpu, &module_part, error);

  return block != NULL && launch_on (block, stream, KERNEL_JOBS,
                                     choose_copy_shape (n_jobs, traffic->size / n_jobs, traffic), &list, error);
}

gboolean
cumem_kernels_copy_strided (CumemOperation *op, CumemGpu *gpu, CumemStridedParameters *parameters,
                            const CumemTraffic *traffic, GError **error)
{
  guint64 n_items = parameters->end - parameters->first;
  /* Until every multiprocessor has blocks, more threads are faster than longer ones. */
  guint64 n_threads =
      MAX (MIN (n_items, (guint64) gpu->device_info.multiprocessors * STRIDED_ITEMS_PER_THREAD * STRIDED_THREADS),
           divide_up (n_items, STRIDED_ITEMS_PER_THREAD));
  const Shape on_bus = { BUS_STRIDED_BLOCKS * CUMEM_WORD_SIZE / parameters->width, BUS_STRIDED_THREADS };
  gboolean crosses_bus = traffic->reads_bus || traffic->writes_bus;

  return launch (op, gpu, KERNEL_STRIDED, choose_shape (n_threads, STRIDED_THREADS, crosses_bus ? &on_bus : NULL),
                 parameters, error);
}
