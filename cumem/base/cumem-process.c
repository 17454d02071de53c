#include "config.h"

#include <glib/gi18n-lib.h>
#include <pthread.h>

#include "cumem/base/cumem-process.h"
#include "cumem/base/cumem-trace.h"
#include "cumem/cumem-error.h"

static GMutex lock; /* guards these two */
static gboolean initialised;
static CumemSettings settings;

static int forked;  /* atomic */
static int exiting; /* atomic */
static __thread gboolean is_in_callback;
static __thread gboolean is_exiting_thread;

static void
on_fork_child (void)
{
  g_atomic_int_set (&forked, TRUE);
}

void
cumem_process_watch_forks (void)
{
  pthread_atfork (NULL, NULL, on_fork_child);
}

void
cumem_process_begin_exit (void)
{
  is_exiting_thread = TRUE;
  g_atomic_int_set (&exiting, TRUE);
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

  /* G_DEFINE_QUARK() stores its value without a lock. */
  cumem_error_quark ();
  initialised = cumem_settings_parse (&settings, g_getenv ("CUMEM_DRIVER"), g_getenv ("CUMEM_THREADS"),
                                      g_getenv ("CUMEM_DEBUG"), error);
  if (initialised)
    cumem_trace_init (settings.debug_transfers);
  return initialised;
}

const CumemSettings *
cumem_process_get_settings (void)
{
  return &settings;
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

gboolean
cumem_process_is_in_callback (void)
{
  return is_in_callback;
}
