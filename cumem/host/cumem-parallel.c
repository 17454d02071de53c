#include "config.h"

#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "cumem/base/cumem-interrupt-private.h"
#include "cumem/host/cumem-host-limits.h"
#include "cumem/host/cumem-parallel.h"
#include "cumem/host/cumem-tuning.h"

/* No job asks for more, so further threads would only serve callers who bring their own. */
#define MAX_HELPERS 15

/* Tries at the lock before sleeping on it. A bound, not tuned. */
#define LOCK_TRIES 1000

static GMutex lock; /* guards the list and n_helpers; the other counts change under it, and are read without */
static GQueue open_jobs;
static guint n_helpers;
static int n_wanted;
static int n_spinning;
static int n_sleeping;

/* A futex that counts the wake-ups. Unlike a GCond, it wakes a chosen number of threads in one system call. */
static int wake_count;

static void
futex_wait (int *word, int value)
{
  syscall (SYS_futex, word, FUTEX_WAIT_PRIVATE, value, NULL, NULL, 0);
}

static void
futex_wake (int *word, int count)
{
  syscall (SYS_futex, word, FUTEX_WAKE_PRIVATE, count, NULL, NULL, 0);
}

/* The lock is held for nanoseconds, and a thread that sleeps on it takes tens of microseconds to wake. */
static void
lock_spinning (void)
{
  for (int tries = 0; tries < LOCK_TRIES; tries++)
    {
      if (g_mutex_trylock (&lock))
        return;
      cumem_spin_pause ();
    }
  g_mutex_lock (&lock);
}

/* Whether the word became zero, or other than zero, in the time that a wake-up would have cost. */
static gboolean
spin_until (const int *word, gboolean zero)
{
  gint64 deadline = 0;

  for (guint spins = 0; (g_atomic_int_get (word) == 0) != zero; spins++)
    {
      if (spins == 0)
        deadline = g_get_monotonic_time () + CUMEM_PARALLEL_SPIN_US;
      else if (spins % 32 == 0 && g_get_monotonic_time () >= deadline)
        return FALSE;
      cumem_spin_pause ();
    }
  return TRUE;
}

static gpointer run_helper (gpointer unused);

/* Unlocks, and wakes or starts a few more helpers for the open jobs. Each of them does the same, so no one thread pays
 * for waking them all. */
static void
unlock_and_wake (void)
{
  int wanted = MIN (n_wanted - g_atomic_int_get (&n_spinning), (int) CUMEM_PARALLEL_WAKE_FANOUT);
  int to_wake = MIN (wanted, n_sleeping);
  guint most = MIN (cumem_host_get_threads () - 1, MAX_HELPERS);
  int to_start = MIN (wanted - MAX (to_wake, 0), (int) (most - n_helpers));

  if (to_wake > 0)
    g_atomic_int_inc (&wake_count);
  n_helpers += MAX (to_start, 0);
  g_mutex_unlock (&lock);

  if (to_wake > 0)
    futex_wake (&wake_count, to_wake);
  for (; to_start > 0; to_start--)
    {
      /* If no thread can be created, the callers do more of the work themselves. */
      GThread *thread = g_thread_try_new ("cumem-parallel", run_helper, NULL, NULL);

      if (thread != NULL)
        g_thread_unref (thread);
    }
}

/* Called with the lock. */
static void
close_places (CumemParallel *job, guint count)
{
  job->n_open -= count;
  g_atomic_int_add (&n_wanted, -(int) count);
  if (count > 0 && job->n_open == 0)
    g_queue_unlink (&open_jobs, &job->link);
}

/* Returns with the lock and an open job. */
static CumemParallel *
await_job (gboolean spins)
{
  for (;;)
    {
      gboolean saw_job;
      int seen;

      g_atomic_int_inc (&n_spinning);
      saw_job = spins && spin_until (&n_wanted, FALSE);
      lock_spinning ();
      g_atomic_int_add (&n_spinning, -1);

      if (open_jobs.head == NULL && !saw_job)
        {
          seen = g_atomic_int_get (&wake_count);
          n_sleeping++;
          g_mutex_unlock (&lock);
          futex_wait (&wake_count, seen);
          lock_spinning ();
          n_sleeping--;
        }
      if (open_jobs.head != NULL)
        return open_jobs.head->data;
      g_mutex_unlock (&lock);
    }
}

static gpointer
run_helper (gpointer unused)
{
  /* A thread inherits its processors, and the one that started this may be bound to a single core. */
  cumem_host_move_to_node (-1);

  for (gboolean spins = FALSE;;)
    {
      gint64 idle_since = g_get_monotonic_time ();
      CumemParallel *job = await_job (spins);
      guint thread_index = ++job->n_joined;

      g_atomic_int_inc (&job->n_working);
      close_places (job, 1);
      unlock_and_wake ();

      spins = g_get_monotonic_time () - idle_since < CUMEM_PARALLEL_LOOP_US;
      job->func (job->data, thread_index);

      /* The job may be gone by the time of the wake-up, which only uses its address. */
      if (g_atomic_int_dec_and_test (&job->n_working))
        futex_wake (&job->n_working, 1);
    }
  return NULL;
}

void
cumem_parallel_init (CumemParallel *self, CumemParallelFunc func, gpointer data)
{
  *self = (CumemParallel){ .func = func, .data = data, .link = { self } };
}

void
cumem_parallel_add (CumemParallel *self, guint count)
{
  lock_spinning ();
  if (!self->closed && count > 0)
    {
      if (self->n_open == 0)
        g_queue_push_tail_link (&open_jobs, &self->link);
      self->n_open += count;
      g_atomic_int_add (&n_wanted, (int) count);
    }
  unlock_and_wake ();
}

void
cumem_parallel_finish (CumemParallel *self)
{
  lock_spinning ();
  self->closed = TRUE;
  close_places (self, self->n_open);
  g_mutex_unlock (&lock);

  if (!spin_until (&self->n_working, TRUE))
    for (int working; (working = g_atomic_int_get (&self->n_working)) != 0;)
      futex_wait (&self->n_working, working);
}

void
cumem_parallel_run (guint n_threads, CumemParallelFunc func, gpointer data)
{
  CumemParallel job;

  n_threads = MIN (n_threads, cumem_host_get_threads ());
  if (n_threads <= 1)
    {
      func (data, 0);
      return;
    }

  cumem_parallel_init (&job, func, data);
  cumem_parallel_add (&job, n_threads - 1);
  func (data, 0);
  cumem_parallel_finish (&job);
}

typedef struct
{
  CumemPieceFunc func;
  gpointer data;
  gsize size, piece_size;
  gsize next; /* atomic */
  gboolean interruptible, interrupted;
} Split;

static void
take_pieces (gpointer data, guint thread_index)
{
  Split *split = data;
  gint64 due = 0;

  for (gsize offset; (offset = __atomic_fetch_add (&split->next, split->piece_size, __ATOMIC_RELAXED)) < split->size;)
    if (thread_index > 0 || !split->interruptible || cumem_interrupt_check (&due, NULL))
      split->func (split->data, offset, MIN (split->piece_size, split->size - offset));
    else
      {
        __atomic_store_n (&split->next, split->size, __ATOMIC_RELAXED);
        split->interrupted = TRUE;
      }
}

static void
run_split (guint n_threads, Split *split)
{
  gsize n_pieces = split->size / split->piece_size + (split->size % split->piece_size != 0);

  cumem_parallel_run (MIN (n_threads, n_pieces), take_pieces, split);
}

void
cumem_parallel_split (guint n_threads, gsize size, gsize piece_size, CumemPieceFunc func, gpointer data)
{
  run_split (n_threads, &(Split){ func, data, size, piece_size });
}

gboolean
cumem_parallel_try_split (guint n_threads, gsize size, gsize piece_size, CumemPieceFunc func, gpointer data,
                          GError **error)
{
  Split split = { func, data, size, piece_size, .interruptible = cumem_interrupt_is_worthwhile (size) };

  run_split (n_threads, &split);
  if (split.interrupted)
    cumem_interrupt_set_error (error);
  return !split.interrupted;
}
