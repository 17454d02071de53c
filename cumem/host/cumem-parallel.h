/* A parallel-for: helper threads that share one large piece of work with its caller. */
#pragma once

#include <glib.h>

/* Thread 0 is the caller. The others may join late or never, so each takes its pieces from a shared counter. */
typedef void (*CumemParallelFunc) (gpointer data, guint thread_index);

/* Runs the function on the calling thread and on up to n_threads - 1 others, as the process's threads allow, and
 * returns when all that joined have returned. */
void cumem_parallel_run (guint n_threads, CumemParallelFunc func, gpointer data);

/* The same in steps, for work that learns on the way how many threads it wants. */
typedef struct
{
  /*< private >*/
  CumemParallelFunc func;
  gpointer data;
  guint n_open; /* helpers that are asked for and have not joined; guarded by the lock in cumem-parallel.c */
  guint n_joined;
  gboolean closed;
  int n_working; /* atomic; a futex */
  GList link;
} CumemParallel;

void cumem_parallel_init (CumemParallel *self, CumemParallelFunc func, gpointer data);
/* Asks for that many more helpers. Any thread of the job may call it. */
void cumem_parallel_add (CumemParallel *self, guint count);
/* No more helpers join. Returns when all that joined have returned. */
void cumem_parallel_finish (CumemParallel *self);

/* For work that only needs cutting up: calls the function for each piece of [0, size). */
typedef void (*CumemPieceFunc) (gpointer data, gsize offset, gsize size);
void cumem_parallel_split (guint n_threads, gsize size, gsize piece_size, CumemPieceFunc func, gpointer data);
/* The same, but the user's interrupt function may stop it. */
gboolean cumem_parallel_try_split (guint n_threads, gsize size, gsize piece_size, CumemPieceFunc func, gpointer data,
                                   GError **error);

/* The pause in one iteration of a spin loop. */
static inline void
cumem_spin_pause (void)
{
#if defined(__x86_64__)
  __builtin_ia32_pause ();
#endif
}
