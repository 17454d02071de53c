/* Runs the trace of `cumem bench alloc-random alloc-threads` on another library's allocator. It is built by hand, as
 * docs/performance.md shows.
 *
 * Usage: allocators torch|rmm-arena
 * PYTORCH_CUDA_ALLOC_CONF=expandable_segments:True gives PyTorch's expandable segments. */
#include <algorithm>
#include <c10/cuda/CUDACachingAllocator.h>
#include <c10/cuda/CUDAException.h>
#include <cstdio>
#include <rmm/mr/arena_memory_resource.hpp>
#include <rmm/mr/cuda_memory_resource.hpp>
#include <string_view>

#include "cumem/tool/bench/trace.h"

namespace
{

namespace caching = c10::cuda::CUDACachingAllocator;
using Arena = rmm::mr::arena_memory_resource;

/* The arena takes all its memory at the start, so it has no figure for what it reserves. */
constexpr std::size_t arena_size = std::size_t{ 32 } << 30;
constexpr std::size_t alignment = 256;

cudaStream_t streams[TRACE_N_THREADS];

gboolean
get_free_memory (gpointer, guint64 *size, GError **)
{
  std::size_t total = 0;

  C10_CUDA_CHECK (cudaMemGetInfo (size, &total));
  return TRUE;
}

gpointer
allocate_by_torch (gpointer, gsize size, guint stream, GError **)
{
  return caching::raw_alloc_with_stream (size, streams[stream]);
}

void
drop_by_torch (gpointer, gpointer block, gsize, guint)
{
  caching::raw_delete (block);
}

gpointer
allocate_by_rmm (gpointer arena, gsize size, guint stream, GError **)
{
  return static_cast<Arena *> (arena)->allocate (cuda::stream_ref{ streams[stream] }, size, alignment);
}

void
drop_by_rmm (gpointer arena, gpointer block, gsize size, guint stream)
{
  static_cast<Arena *> (arena)->deallocate (cuda::stream_ref{ streams[stream] }, block, size, alignment);
}

double
get_median_us (double *seconds)
{
  std::sort (seconds, seconds + TRACE_N_SAMPLES);
  return seconds[TRACE_N_SAMPLES / 2] * 1e6;
}

int
run (const TraceAllocator &allocator)
{
  TraceFigures one{}, many{};
  g_autoptr (GError) error = nullptr;

  if (!trace_run (&allocator, TRACE_N_LIVE, TRACE_N_STEPS, &one, &error) ||
      !trace_run_threads (&allocator, TRACE_N_LIVE, TRACE_N_STEPS, &many, &error))
    {
      g_printerr ("%s\n", error->message);
      return 1;
    }

  std::printf ("mean: %.2f us\n99th percentile: %.2f us\n", get_median_us (one.mean), get_median_us (one.p99));
  if (one.reserved >= 1)
    std::printf ("reserved/requested: %.2f\n", one.reserved);
  std::printf ("mean on %d threads: %.2f us\n", TRACE_N_THREADS, get_median_us (many.mean));
  return 0;
}

}

int
main (int argc, char **argv)
{
  std::string_view name = argc == 2 ? argv[1] : "";

  if (name != "torch" && name != "rmm-arena")
    {
      g_printerr ("Usage: allocators torch|rmm-arena\n");
      return 2;
    }

  for (cudaStream_t &stream : streams)
    C10_CUDA_CHECK (cudaStreamCreateWithFlags (&stream, cudaStreamNonBlocking));
  if (name == "torch")
    {
      caching::init (c10::cuda::device_count ());
      return run ({ allocate_by_torch, drop_by_torch, nullptr, get_free_memory });
    }

  Arena arena{ rmm::mr::cuda_memory_resource{}, arena_size };
  return run ({ allocate_by_rmm, drop_by_rmm, nullptr, get_free_memory, nullptr, nullptr, &arena });
}
