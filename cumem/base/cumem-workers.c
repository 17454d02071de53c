#include "config.h"

#include <glib/gi18n-lib.h>
#include <stdlib.h>

#include "cumem/base/cumem-interrupt-private.h"
#include "cumem/base/cumem-workers.h"
#include "cumem/cumem-error.h"

/* Each job copies on several threads, so a few fill the bus; more than one keeps a long one from holding up the rest. */
#define JOB_THREADS 4

/* How long exit() waits for background work to leave the driver, before the driver's own handlers tear it down. */
#define EXIT_TIMEOUT (2 * G_TIME_SPAN_SECOND)

typedef struct
{
  GDestroyNotify func;
  gpointer data;
  CumemGiveUpFunc give_up;   /* nullable */
  GCancellable *cancellable; /* nullable; the caller's reference */
  GError *error;             /* once it is given up */
} Deferred;

/* Not a GThreadPool, which hides from its caller whether it has a thread, and cannot take an entry back. */
typedef struct
{
  GQueue waiting;
  GCond filled;
  guint n_threads, n_busy;
} Worker;

static GMutex lock; /* guards these statics, except the thread-local one */
static GCond drained;
static Worker workers[CUMEM_WORKER_REAPER + 1];
static guint n_deferred;
static gint64 next_look; /* when the notifier looks for cancelled entries, or 0 while none can wait */
static gboolean halted;
static __thread Worker *current;

static void
on_exit_process (void)
{
  gint64 deadline = g_get_monotonic_time () + EXIT_TIMEOUT;

  if (cumem_process_is_forked ())
    return;

  cumem_process_begin_exit ();

  g_mutex_lock (&lock);
  while (!halted && n_deferred > 0 && g_cond_wait_until (&drained, &lock, deadline))
    ;
  halted = TRUE;
  g_mutex_unlock (&lock);
}

void
cumem_workers_stop_at_exit (void)
{
  (void) atexit (on_exit_process);
}

void
cumem_workers_release (GDestroyNotify release, gpointer data)
{
  if (G_UNLIKELY (cumem_process_is_forked ()))
    return;

  if (G_UNLIKELY (cumem_process_is_in_callback ()))
    cumem_workers_run (CUMEM_WORKER_REAPER, release, data);
  else
    release (data);
}

gboolean
cumem_workers_is_current (CumemWorker worker)
{
  return current == &workers[worker];
}

gboolean
cumem_workers_is_any_current (void)
{
  return current != NULL;
}

/* This function and those down to take_next() are called with the lock. */
static void
push (CumemWorker worker, Deferred *deferred)
{
  g_queue_push_tail (&workers[worker].waiting, deferred);
  g_cond_signal (&workers[worker].filled);
}

static gboolean
is_cancelled (Deferred *deferred)
{
  if (!g_cancellable_is_cancelled (deferred->cancellable))
    return FALSE;

  g_set_error_literal (&deferred->error, G_IO_ERROR, G_IO_ERROR_CANCELLED,
                       _ ("The call was cancelled before it began"));
  return TRUE;
}

static void
give_up_cancelled (void)
{
  next_look = 0;
  for (Worker *worker = workers + CUMEM_WORKER_NOTIFIER + 1; worker < workers + G_N_ELEMENTS (workers); worker++)
    for (GList *link = worker->waiting.head, *next; link != NULL; link = next)
      {
        Deferred *deferred = link->data;

        next = link->next;
        if (is_cancelled (deferred))
          {
            g_queue_delete_link (&worker->waiting, link);
            push (CUMEM_WORKER_NOTIFIER, deferred);
          }
        else if (deferred->cancellable != NULL && next_look == 0)
          next_look = g_get_monotonic_time () + CUMEM_INTERRUPT_INTERVAL;
      }
}

static Deferred *
take_next (Worker *self)
{
  for (;;)
    {
      gboolean looks = self == &workers[CUMEM_WORKER_NOTIFIER] && next_look != 0 && !halted;

      if (looks && g_get_monotonic_time () >= next_look)
        give_up_cancelled ();
      else if (self->waiting.length > 0 && !halted)
        return g_queue_pop_head (&self->waiting);
      else if (looks)
        g_cond_wait_until (&self->filled, &lock, next_look);
      else
        g_cond_wait (&self->filled, &lock);
    }
}

static gpointer
run_thread (gpointer data)
{
  Worker *self = current = data;

  for (g_mutex_lock (&lock);;)
    {
      Deferred *deferred = take_next (self);

      self->n_busy++;
      g_mutex_unlock (&lock);

      if (deferred->error != NULL || is_cancelled (deferred))
        deferred->give_up (deferred->data, deferred->error);
      else
        deferred->func (deferred->data);
      g_free (deferred);

      g_mutex_lock (&lock);
      self->n_busy--;
      if (--n_deferred == 0 && cumem_process_is_exiting ())
        g_cond_broadcast (&drained);
    }
  return NULL;
}

static gboolean
has_free_thread (const Worker *self)
{
  return self->n_busy + self->waiting.length < self->n_threads;
}

static gboolean
is_for_calls (CumemWorker worker)
{
  return worker == CUMEM_WORKER_JOBS || worker == CUMEM_WORKER_FILES;
}

/* Called with the lock. One thread is enough. */
static gboolean
start_threads (CumemWorker worker, GError **error)
{
  Worker *self = &workers[worker];
  guint wanted = has_free_thread (self) ? 0 : is_for_calls (worker) ? JOB_THREADS : 1;

  for (GThread *thread;
       self->n_threads < wanted && (thread = g_thread_try_new ("cumem-worker", run_thread, self, NULL)) != NULL;
       self->n_threads++)
    g_thread_unref (thread);

  if (self->n_threads == 0)
    g_set_error_literal (
        error, CUMEM_ERROR, CUMEM_ERROR_OUT_OF_MEMORY,
        _ ("Cannot start a thread: the system refuses; check the process's limits (ulimit -u and -v)"));
  return self->n_threads > 0;
}

gboolean
cumem_workers_start (GError **error)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);

  for (CumemWorker worker = 0; worker < G_N_ELEMENTS (workers); worker++)
    if (!is_for_calls (worker) && worker != CUMEM_WORKER_SYNCHRONIZER && !start_threads (worker, error))
      return FALSE;
  return TRUE;
}

void
cumem_workers_run (CumemWorker worker, GDestroyNotify func, gpointer data)
{
  Deferred *deferred = g_memdup2 (&(Deferred){ func, data }, sizeof *deferred);
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);

  n_deferred++;
  push (start_threads (worker, NULL) ? worker : CUMEM_WORKER_REAPER, deferred);
}

void
cumem_workers_run_cancellable (CumemWorker worker, GCancellable *cancellable, GDestroyNotify run,
                               CumemGiveUpFunc give_up, gpointer data)
{
  Deferred *deferred = g_memdup2 (&(Deferred){ run, data, give_up, cancellable }, sizeof *deferred);
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);

  n_deferred++;
  if (is_cancelled (deferred) || !start_threads (worker, &deferred->error))
    worker = CUMEM_WORKER_NOTIFIER;
  else if (cancellable != NULL && next_look == 0 && !has_free_thread (&workers[worker]))
    {
      next_look = g_get_monotonic_time () + CUMEM_INTERRUPT_INTERVAL;
      g_cond_signal (&workers[CUMEM_WORKER_NOTIFIER].filled);
    }
  push (worker, deferred);
}
