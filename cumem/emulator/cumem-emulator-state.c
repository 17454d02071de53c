/* The lock, the settings and each thread's state. */
#include "config.h"

#include <pthread.h>
#include <unistd.h>

#include "cumem/emulator/cumem-emulator-private.h"

/* Not GMutex, which ThreadSanitizer cannot see in a user's program. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t signals[] = { PTHREAD_COND_INITIALIZER, PTHREAD_COND_INITIALIZER };

static CumemEmulatorSettings settings;

const CumemEmulatorSettings *
emu_settings (void)
{
  return &settings;
}

gboolean
emu_settings_read (const char *text, GError **error)
{
  return cumem_emulator_settings_parse (&settings, text, error);
}

guint64
emu_ram_size (void)
{
  static guint64 size;

  if (size == 0)
    size = (guint64) sysconf (_SC_PHYS_PAGES) * emu_page_size ();

  return size;
}

gsize
emu_page_size (void)
{
  return (gsize) sysconf (_SC_PAGESIZE);
}

void
emu_lock (void)
{
  pthread_mutex_lock (&lock);
}

void
emu_unlock (void)
{
  pthread_mutex_unlock (&lock);
}

void
emu_wait (EmuSignal signal, gint64 deadline)
{
  struct timespec time = { deadline / G_USEC_PER_SEC, deadline % G_USEC_PER_SEC * 1000 };

  if (deadline == EMU_NEVER)
    pthread_cond_wait (&signals[signal], &lock);
  else
    pthread_cond_clockwait (&signals[signal], &lock, CLOCK_MONOTONIC, &time);
}

void
emu_notify (EmuSignal signal)
{
  if (signal == EMU_SIGNAL_WORK)
    pthread_cond_signal (&signals[signal]);
  else
    pthread_cond_broadcast (&signals[signal]);
}

static void
free_thread (gpointer data)
{
  EmuThread *thread = data;

  for (guint i = 0; i < thread->streams->len; i++)
    {
      emu_lock ();
      thread->destroy_stream (thread->streams->pdata[i]);
      emu_unlock ();
    }

  g_ptr_array_unref (thread->streams);
  g_ptr_array_unref (thread->contexts);
  g_free (thread);
}

EmuThread *
emu_thread (void)
{
  static GPrivate key = G_PRIVATE_INIT (free_thread);
  EmuThread *thread = g_private_get (&key);

  if (thread == NULL)
    {
      thread = g_new0 (EmuThread, 1);
      thread->contexts = g_ptr_array_new ();
      thread->streams = g_ptr_array_new ();
      thread->capture_mode = CU_STREAM_CAPTURE_MODE_GLOBAL;
      g_private_set (&key, thread);
    }

  return thread;
}
