#include "config.h"

#include <glib/gi18n-lib.h>
#include <pthread.h>
#include <stdlib.h>

#include "cumem/core/cumem-process.h"
#include "cumem/emulator/cumem-emulator.h"

/* Each job uses the crew, so a few fill the bus; more than one keeps a long one from holding up the rest. */
#define JOB_THREADS 4

/* How long exit() waits for background work to leave the driver, before the driver's own handlers tear it down. */
#define EXIT_PATIENCE (2 * G_TIME_SPAN_SECOND)

typedef struct
{
  GDestroyNotify func;
  gpointer data;
} Deferred;

static GMutex lock; /* guards all but the atomic and thread-local ones */
static GCond changed;
static gboolean initialised;
static CumemSettings settings;
static GThreadPool *workers[CUMEM_WORKER_REAPER + 1];
static guint n_deferred;
static gboolean halted;
static int forked;  /* atomic */
static int exiting; /* atomic */
static __thread gboolean is_in_callback;
static __thread gboolean is_exiting_thread;
static __thread GThreadPool **own_workers;

static void
on_fork_child (void)
{
  g_atomic_int_set (&forked, TRUE);
}

static void
on_exit_process (void)
{
  gint64 deadline = g_get_monotonic_time () + EXIT_PATIENCE;

  if (cumem_process_is_forked ())
    return;

  is_exiting_thread = TRUE;
  g_atomic_int_set (&exiting, TRUE);

  g_mutex_lock (&lock);
  while (!halted && n_deferred > 0 && g_cond_wait_until (&changed, &lock, deadline))
    ;
  halted = TRUE;
  g_mutex_unlock (&lock);
}

/* Exit handlers run last first, so ours is added after each driver has added its own. */
static const CumemDriver *
adopt (const CumemDriver *driver, int *adopted)
{
  if (driver != NULL && g_atomic_int_compare_and_exchange (adopted, FALSE, TRUE))
    {
      pthread_atfork (NULL, NULL, on_fork_child);
      (void) atexit (on_exit_process);
    }
  return driver;
}

/* At load, because a call can fail with a message before any context is made. This opens no file. */
__attribute__ ((constructor)) static void
bind_catalogue (void)
{
  bindtextdomain (GETTEXT_PACKAGE, LOCALEDIR);
  bind_textdomain_codeset (GETTEXT_PACKAGE, "UTF-8");
}

gboolean
cumem_process_init (GError **error)
{
  g_autoptr (GMutexLocker) locker = NULL;

  if (!cumem_process_check (error))
    return FALSE;

  locker = g_mutex_locker_new (&lock);
  if (initialised)
    return TRUE;

  initialised = cumem_settings_parse (&settings, g_getenv ("CUMEM_DRIVER"), g_getenv ("CUMEM_THREADS"),
                                      g_getenv ("CUMEM_DEBUG"), error);
  return initialised;
}

const CumemSettings *
cumem_process_get_settings (void)
{
  return &settings;
}

const CumemDriver *
cumem_process_get_emulator (GError **error)
{
  static int adopted;

  return cumem_process_init (error) ? adopt (cumem_emulator_load (error), &adopted) : NULL;
}

const CumemDriver *
cumem_process_get_driver (gboolean *absent, GError **error)
{
  static int adopted;

  *absent = FALSE;
  if (!cumem_process_init (error))
    return NULL;
  if (settings.driver == CUMEM_DRIVER_CHOICE_EMULATED)
    return cumem_process_get_emulator (error);
  return adopt (cumem_driver_load (absent, error), &adopted);
}

gboolean
cumem_process_is_forked (void)
{
  return g_atomic_int_get (&forked);
}

gboolean
cumem_process_is_exiting (void)
{
  return g_atomic_int_get (&exiting);
}

gboolean
cumem_process_check (GError **error)
{
  if (G_UNLIKELY (cumem_process_is_forked ()))
    g_set_error_literal (error, CUMEM_ERROR, CUMEM_ERROR_FORKED,
                         _ ("Cannot use CUDA in a process forked from one that has used it; fork earlier, or start "
                            "a new program (in Python, the “spawn” method)"));
  else if (G_UNLIKELY (is_in_callback))
    g_set_error_literal (error, CUMEM_ERROR, CUMEM_ERROR_NOT_SUPPORTED,
                         _ ("Cannot use CUDA from a function that runs in stream order; use an async call instead"));
  else if (G_UNLIKELY (cumem_process_is_exiting () && !is_exiting_thread))
    g_set_error_literal (error, CUMEM_ERROR, CUMEM_ERROR_CONTEXT_LOST, _ ("Cannot use CUDA: the process is exiting"));
  else
    return TRUE;

  return FALSE;
}

void
cumem_process_set_in_callback (gboolean in_callback)
{
  is_in_callback = in_callback;
}

void
cumem_process_release (GDestroyNotify release, gpointer data)
{
  if (G_UNLIKELY (cumem_process_is_forked ()))
    return;

  if (G_UNLIKELY (is_in_callback))
    cumem_process_defer (CUMEM_WORKER_REAPER, release, data);
  else
    release (data);
}

gboolean
cumem_process_is_worker (CumemWorker worker)
{
  return own_workers == &workers[worker];
}

static void
run_deferred (gpointer data, gpointer pool_location)
{
  Deferred *deferred = data;

  own_workers = pool_location;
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
cumem_process_defer (CumemWorker worker, GDestroyNotify func, gpointer data)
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
