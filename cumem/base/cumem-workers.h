/* The background threads. None ever ends. */
#pragma once

#include <gio/gio.h>

#include "cumem/base/cumem-process.h"

/* Calls a function that uses the driver to release something: now, or on the reaper when inside a callback, or
 * never in a forked child. */
void cumem_workers_release (GDestroyNotify release, gpointer data);

typedef enum
{
  CUMEM_WORKER_NOTIFIER,     /* one thread; its functions never wait */
  CUMEM_WORKER_POLLER,       /* one thread, which asks the driver whether watched work has ended */
  CUMEM_WORKER_JOBS,         /* a few threads, for async calls that keep the CPU busy and wait for no other call */
  CUMEM_WORKER_FILES,        /* as many again for files, which may block a thread for any length of time */
  CUMEM_WORKER_SYNCHRONIZER, /* one thread, which waits for whole contexts */
  CUMEM_WORKER_TIMER,        /* one thread, which sleeps while frees are deferred */
  CUMEM_WORKER_REAPER,       /* one thread, for frees that may block */
} CumemWorker;

/* Whether the calling thread is that worker, or one of them. */
gboolean cumem_workers_is_current (CumemWorker worker);
gboolean cumem_workers_is_any_current (void);

/* Starts the threads that releases and completions need, since those cannot fail. Call it before the next two functions.
 * The threads for jobs, files and the synchronizer start on first use. */
gboolean cumem_workers_start (GError **error);

/* Runs the function on that worker, or on the reaper if it can get no thread. May be called from a callback of the
 * driver. */
void cumem_workers_run (CumemWorker worker, GDestroyNotify func, gpointer data);

/* Takes the error, and must not wait. */
typedef void (*CumemGiveUpFunc) (gpointer data, GError *error);

/* Calls one of the two functions, once: `run` on the worker, or `give_up` on any worker if there is no thread to be had
 * or the cancellable is cancelled before one is free. That may be NULL, and must last until then. */
void cumem_workers_run_cancellable (CumemWorker worker, GCancellable *cancellable, GDestroyNotify run,
                                    CumemGiveUpFunc give_up, gpointer data);

/* Makes exit() wait a while for the background work, and then stop it. */
void cumem_workers_stop_at_exit (void);
