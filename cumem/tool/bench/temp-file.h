/* The benchmark's temporary file. There is one at a time, and it is removed on a fatal signal too. */
#pragma once

#include "cumem/tool/bench/bench.h"

typedef struct
{
  char *path;
  GFile *file;
} BenchScratch;

/* A new file that holds the random bytes that many times. */
gboolean bench_scratch_init (BenchScratch *scratch, const Bench *bench, guint n_copies, GError **error);
void bench_scratch_clear (BenchScratch *scratch);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (BenchScratch, bench_scratch_clear)

/* What a program without Cumem would do. Like save_file, replacing is all or nothing. */
gboolean bench_scratch_read (const BenchScratch *scratch, gpointer data, gsize size, GError **error);
gboolean bench_scratch_replace (const BenchScratch *scratch, gconstpointer data, gsize size, GError **error);
/* Asks the kernel to drop the file from its cache. */
gboolean bench_scratch_evict (const BenchScratch *scratch, GError **error);
