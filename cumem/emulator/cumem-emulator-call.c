/* The lock, each thread's state, and what every entry point checks first. */
#include "config.h"

#include <pthread.h>

#include "cumem/emulator/cumem-emulator-work.h"

/* Not GMutex, which ThreadSanitizer cannot see in a user's program. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t signals[] = { PTHREAD_COND_INITIALIZER, PTHREAD_COND_INITIALIZER };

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
      emu_stream_destroy_per_thread (thread->streams->pdata[i]);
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

static CUresult
get_verdict (const EmuCall *call)
{
  return call->flags & EMU_RELEASES ? CUDA_SUCCESS : call->fault;
}

CUresult
emu_call_use_device (EmuCall *call, EmuDevice *device)
{
  g_rc_box_acquire (device);
  g_clear_pointer (&call->device, emu_device_unref);
  call->device = device;

  if (device->error != CUDA_SUCCESS)
    {
      call->fault = device->error;
      emu_context_settle (device);
    }

  return get_verdict (call);
}

static CUresult
use_current_context (EmuCall *call)
{
  EmuDevice *device = emu_context_current ();

  if (device != NULL)
    return emu_call_use_device (call, device);

  /* The injected fault may have been the very call that was to make the context current. */
  if ((call->flags & EMU_RELEASES) && emu_faults_have_struck ())
    return CUDA_SUCCESS;

  return emu_thread ()->contexts->len > 0 ? CUDA_ERROR_CONTEXT_IS_DESTROYED : CUDA_ERROR_INVALID_CONTEXT;
}

CUresult
emu_call_begin (EmuCall *call, guint flags)
{
  if (emu_thread ()->in_callback)
    return CUDA_ERROR_NOT_PERMITTED;

  emu_lock ();
  call->locked = TRUE;
  call->flags = flags;
  call->fault = emu_faults_count_call ();
  EMU_TRY (get_verdict (call));

  if (flags & EMU_IN_CONTEXT)
    EMU_TRY (use_current_context (call));

  return flags & EMU_UNSAFE ? emu_capture_check_unsafe_call () : CUDA_SUCCESS;
}

void
emu_call_end (EmuCall *call)
{
  g_clear_pointer (&call->stream, emu_stream_unref);
  g_clear_pointer (&call->device, emu_device_unref);
  if (call->locked)
    emu_unlock ();
}
