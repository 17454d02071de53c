#include "config.h"

#include <stdlib.h>

#include "cumem/base/cumem-workers.h"

/* Each job copies on several threads, so a few fill the bus; more than one keeps a long one from holding up the rest. */
#define JOB_THREADS 4

/* How long exit() waits for background work to leave the driver, before the driver's own handlers tear it down. */
#define EXIT_TIMEOUT (2 * G_TIME_SPAN_SECOND)

typedef struct
{
  GDestroyNotify func;
  gpointer data;
} Deferred;

static GMutex lock; /* guards these statics, except the thread-local one */
static GCond changed;
static GThreadPool *workers[CUMEM_WORKER_REAPER + 1];
static guint n_deferred;
static gboolean halted;
static __thread GThreadPool **current_pool;

static void
on_exit_process (void)
{
  gint64 deadline = g_get_monotonic_time () + EXIT_TIMEOUT;

  if (cumem_process_is_forked ())
    return;

  cumem_process_begin_exit ();

  g_mutex_lock (&lock);
  while (!halted && n_deferred > 0 && g_cond_wait_until (&changed, &lock, deadline))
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
  return current_pool == &workers[worker];
}

gboolean
cumem_workers_is_any_current (void)
{
  return current_pool != NULL;
}

static void
run_deferred (gpointer data, gpointer pool_location)
{
  Deferred *deferred = data;

  current_pool = pool_location;
  g_mutex_lock (&lock);
  while (halted)
    g_cond_wait (&changed, &lock);
  g_mutex_unlock (&lock);

  deferred->func (deferred->data);
  g_free (deferred);

  g_mutex_lock (&lock);
  if (--n_deferred == 0 && cumem_process_is_exiting ())
    g_cond_broadcast (&changed);
  g_mutex_unlock (&lock);
}

void
cumem_workers_run (CumemWorker worker, GDestroyNotify func, gpointer data)
{
  Deferred *deferred = g_new (Deferred, 1);
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);

  *deferred = (Deferred){ func, data };
  n_deferred++;
  if (workers[worker] == NULL)
    workers[worker] =
        g_thread_pool_new (run_deferred, &workers[worker],
                           worker == CUMEM_WORKER_JOBS || worker == CUMEM_WORKER_FILES ? JOB_THREADS : 1, TRUE, NULL);
  g_thread_pool_push (workers[worker], deferred, NULL);
}

typedef struct
{
  GDestroyNotify run, give_up;
  gpointer data;
  GCancellable *cancellable;
  gulong handler;
  int claimed; /* atomic */
} CancellableRun;

static gboolean
claim_outcome (CancellableRun *self)
{
  return g_atomic_int_compare_and_exchange (&self->claimed, FALSE, TRUE);
}

static void
on_cancelled (GCancellable *cancellable, gpointer data)
{
  CancellableRun *self = data;

  if (!cumem_process_is_forked () && claim_outcome (self))
    cumem_workers_run (CUMEM_WORKER_NOTIFIER, self->give_up, self->data);
}

static void
on_worker_available (gpointer data)
{
  g_autofree CancellableRun *self = data;

  /* This waits for a handler that is running, so the structure is this thread's alone afterwards. */
  g_cancellable_disconnect (self->cancellable, self->handler);
  g_object_unref (self->cancellable);
  if (claim_outcome (self))
    self->run (self->data);
}

void
cumem_workers_run_cancellable (CumemWorker worker, GCancellable *cancellable, GDestroyNotify run,
                               GDestroyNotify give_up, gpointer data)
{
  CancellableRun *self;

  if (cancellable == NULL)
    {
      cumem_workers_run (worker, run, data);
      return;
    }

  self = g_new (CancellableRun, 1);
  *self = (CancellableRun){ run, give_up, data, g_object_ref (cancellable) };
  self->handler = g_cancellable_connect (cancellable, G_CALLBACK (on_cancelled), self, NULL);
  cumem_workers_run (worker, on_worker_available, self);
}
