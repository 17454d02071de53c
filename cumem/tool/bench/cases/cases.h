/* The benchmarks of cumem bench. */
#pragma once

#include "cumem/tool/bench/bench.h"

/* Frames of four bytes a pixel. */
#define BENCH_1080P ((gsize) 1920 * 1080 * 4)
#define BENCH_4K ((gsize) 3840 * 2160 * 4)

/* transfers.c */
gboolean bench_upload (Bench *bench, GError **error);
gboolean bench_download (Bench *bench, GError **error);
gboolean bench_read_bytes (Bench *bench, GError **error);
gboolean bench_medium (Bench *bench, GError **error);
gboolean bench_sizes (Bench *bench, GError **error);
gboolean bench_unaligned (Bench *bench, GError **error);
gboolean bench_untouched (Bench *bench, GError **error);
gboolean bench_cache_cold (Bench *bench, GError **error);
gboolean bench_idle (Bench *bench, GError **error);
gboolean bench_cpu_time (Bench *bench, GError **error);
gboolean bench_frames (Bench *bench, GError **error);
gboolean bench_read_loop (Bench *bench, GError **error);

/* processes.c */
gboolean bench_processes (Bench *bench, GError **error);
/* What that benchmark runs in each of its processes. */
gboolean bench_processes_child (Bench *bench, GError **error);

/* pairs.c */
gboolean bench_pairs (Bench *bench, GError **error);
gboolean bench_overlap (Bench *bench, GError **error);

/* files.c */
gboolean bench_load_file (Bench *bench, GError **error);
gboolean bench_uncached_file (Bench *bench, GError **error);
gboolean bench_save_file (Bench *bench, GError **error);

/* allocate.c */
gboolean bench_pin (Bench *bench, GError **error);
gboolean bench_alloc_device (Bench *bench, GError **error);
gboolean bench_alloc_pinned (Bench *bench, GError **error);
gboolean bench_alloc_python (Bench *bench, GError **error);

/* random-sizes.c */
gboolean bench_alloc_random (Bench *bench, GError **error);
gboolean bench_alloc_threads (Bench *bench, GError **error);

/* fills.c */
gboolean bench_fill (Bench *bench, GError **error);
gboolean bench_host (Bench *bench, GError **error);

/* ranges.c */
gboolean bench_ranges (Bench *bench, GError **error);
gboolean bench_ranges_pinned (Bench *bench, GError **error);
gboolean bench_ranges_on_bus (Bench *bench, GError **error);
gboolean bench_batch (Bench *bench, GError **error);

/* Ranges of one size to device memory. They cover both sides, each in a random order. */
typedef struct
{
  BenchPair pair;
  CumemRange *ranges;
  gsize n_ranges;
  BaselineBatch *batch;
} BenchRanges;

gboolean bench_ranges_init (BenchRanges *job, Bench *bench, CumemMemoryKind source, gsize n_ranges, gsize size,
                            GError **error);
void bench_ranges_clear (BenchRanges *job);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (BenchRanges, bench_ranges_clear)
gboolean bench_ranges_copy (gpointer data, GError **error);
gboolean bench_ranges_check (gpointer data, GError **error);

/* grow.c, main-loop.c, pitched.c, scale.c, threads.c and first-call.c */
gboolean bench_main_loop (Bench *bench, GError **error);
gboolean bench_pitched (Bench *bench, GError **error);
gboolean bench_grow (Bench *bench, GError **error);
gboolean bench_threads (Bench *bench, GError **error);
gboolean bench_tenfold (Bench *bench, GError **error);
gboolean bench_live_objects (Bench *bench, GError **error);
gboolean bench_first_call (Bench *bench, GError **error);
/* What that benchmark runs in a new process: prints the times of one side. */
gboolean bench_first_call_child (const char *side, gsize bench_size, GError **error);
