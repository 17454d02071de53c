/* A seeded trace of drops and allocations, which any allocator can run. tests/bench/allocators.cpp uses it too. */
#pragma once

#include <glib.h>

G_BEGIN_DECLS

#define TRACE_N_LIVE 3000
#define TRACE_N_STEPS 100000
#define TRACE_N_THREADS 8
#define TRACE_N_SAMPLES 5

/* Streams are numbered from 0 to TRACE_N_THREADS - 1. */
typedef struct
{
  gpointer (*allocate) (gpointer data, gsize size, guint stream, GError **error);
  void (*drop) (gpointer data, gpointer block, gsize size, guint stream);
  guint64 (*get_address) (gpointer block); /* NULL if a block is its address */
  gboolean (*get_free_memory) (gpointer data, guint64 *size, GError **error);
  /* Nullable. They surround a thread's calls. */
  gboolean (*enter) (gpointer data, GError **error);
  void (*leave) (gpointer data);
  gpointer data;
} TraceAllocator;

typedef struct
{
  double mean[TRACE_N_SAMPLES], p99[TRACE_N_SAMPLES]; /* the seconds of one drop and one allocation */
  double reserved; /* the most that the device's free memory fell, over the most bytes that were alive */
} TraceFigures;

/* Each step drops a random block and allocates one of 256 B to 256 MiB, on a random one of four streams. A first pass
 * is not timed. Both fail if live blocks overlap or are not aligned. */
gboolean trace_run (const TraceAllocator *allocator, gsize n_live, gsize n_steps, TraceFigures *figures,
                    GError **error);

/* The same blocks and steps, divided among threads with a stream each. Gives only `mean`, of the wall time. */
gboolean trace_run_threads (const TraceAllocator *allocator, gsize n_live, gsize n_steps, TraceFigures *figures,
                            GError **error);

G_END_DECLS
