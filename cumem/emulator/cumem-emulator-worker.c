/* The threads that run the work for which nobody waits. One is enough until it enters a function of the user's,
 * which may block; then another takes over. */
#include "config.h"

#include <pthread.h>
#include <signal.h>

#include "cumem/emulator/cumem-emulator-work.h"

#define MAX_AVAILABLE 2

static guint n_workers;
static guint n_in_callback;
/* The time by which some worker will check the queues. */
static gint64 next_wakeup = EMU_NEVER;

static void *
work (void *unused)
{
  pthread_setname_np (pthread_self (), "cumem-emulator");
  emu_thread ()->in_callback = TRUE;
  emu_lock ();

  while (n_workers - n_in_callback <= MAX_AVAILABLE)
    {
      gint64 due;
      EmuStream *stream = emu_queue_peek (&due);

      if (due <= g_get_monotonic_time ())
        {
          next_wakeup = EMU_NEVER;
          emu_queue_step (stream);
        }
      else
        {
          next_wakeup = due;
          emu_wait (EMU_SIGNAL_WORK, due);
        }
    }

  /* Another worker takes over the remaining work. */
  n_workers--;
  emu_notify (EMU_SIGNAL_WORK);
  emu_unlock ();
  return NULL;
}

/* Not a GThread, whose start ThreadSanitizer cannot follow. It takes none of the program's signals. */
static void
add_worker (void)
{
  sigset_t blocked;
  sigset_t previous;
  pthread_t thread;

  sigfillset (&blocked);
  sigdelset (&blocked, SIGSEGV);
  sigdelset (&blocked, SIGBUS);
  pthread_sigmask (SIG_SETMASK, &blocked, &previous);
  if (pthread_create (&thread, NULL, work, NULL) == 0)
    {
      pthread_detach (thread);
      n_workers++;
    }
  pthread_sigmask (SIG_SETMASK, &previous, NULL);
}

gboolean
emu_workers_start (void)
{
  if (n_workers == 0)
    add_worker ();

  return n_workers > 0;
}

void
emu_workers_wake (gint64 due)
{
  if (n_workers == n_in_callback)
    add_worker ();
  else if (due < next_wakeup)
    {
      next_wakeup = due;
      emu_notify (EMU_SIGNAL_WORK);
    }
}

void
emu_workers_run_callback (EmuOperation *operation)
{
  gint64 due;

  n_in_callback++;
  if (emu_queue_peek (&due) != NULL)
    emu_workers_wake (due);

  emu_unlock ();
  operation->call (operation);
  emu_lock ();
  n_in_callback--;
}
