/* The benchmark's temporary file. There is one at a time, and it is removed on a fatal signal too. */
#pragma once

#include "cumem/tool/bench/bench.h"

typedef struct
{
  char *path;
  GFile *file;
} BenchTempFile;

/* A new file that holds the random bytes that many times. */
gboolean bench_temp_file_init (BenchTempFile *temp, const Bench *bench, guint n_copies, GError **error);
void bench_temp_file_clear (BenchTempFile *temp);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (BenchTempFile, bench_temp_file_clear)

/* What a program without Cumem would do. Like save_file, replacing is all or nothing. */
gboolean bench_temp_file_read (const BenchTempFile *temp, gpointer data, gsize size, GError **error);
gboolean bench_temp_file_replace (const BenchTempFile *temp, gconstpointer data, gsize size, GError **error);
/* Asks the kernel to drop the file from its cache. */
gboolean bench_temp_file_evict (const BenchTempFile *temp, GError **error);
