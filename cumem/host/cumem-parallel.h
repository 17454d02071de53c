/* A parallel-for: helper threads that share one large piece of work with its caller. */
#pragma once

#include <glib.h>

/* Thread 0 is the caller. The others may join late or never, so each takes its pieces from a shared counter. */
typedef void (*CumemParallelFunc) (gpointer data, guint thread_index);

/* Runs the function on the calling thread and on up to n_threads - 1 others, as the process's threads allow, and
 * returns when all that joined have returned. */
void cumem_parallel_run (guint n_threads, CumemParallelFunc func, gpointer data);

/* The same for work that only needs cutting up: calls the function for each piece of [0, size). */
typedef void (*CumemPieceFunc) (gpointer data, gsize offset, gsize size);
void cumem_parallel_split (guint n_threads, gsize size, gsize piece_size, CumemPieceFunc func, gpointer data);

/* The pause in one iteration of a spin loop. */
static inline void
cumem_spin_pause (void)
{
#if defined(__x86_64__)
  __builtin_ia32_pause ();
#endif
}
