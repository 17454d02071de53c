/* How a long wait or loop asks the function of cumem_set_interrupt_func() whether to stop. */
#pragma once

#include <gio/gio.h>

/* The time between two questions. A wait that a GCancellable can end looks at that as often. It does not connect to it,
 * since a handler of the user's that runs before Cumem's may wait for the cancelled call. */
#define CUMEM_INTERRUPT_INTERVAL (20 * G_TIME_SPAN_MILLISECOND)

/* Whether there is a function, and the calling thread is the user's. */
gboolean cumem_interrupt_is_possible (void);

/* Whether work of the CPU on that many bytes may take long enough to be cut into pieces for the function's sake. */
static inline gboolean
cumem_interrupt_is_worthwhile (gsize size)
{
  return size > ((gsize) 64 << 20) && cumem_interrupt_is_possible ();
}

/* Fails with G_IO_ERROR_CANCELLED if the function says so. `due` starts at 0, and holds the time of the next question.
 * The function is the user's code, so no lock may be held. */
gboolean cumem_interrupt_check (gint64 *due, GError **error);

/* Waits on the condition for one interval at most, and then checks the nullable cancellable and the function, without
 * the lock. */
gboolean cumem_interrupt_wait (GCond *condition, GMutex *lock, GCancellable *cancellable, gint64 *due, GError **error);

void cumem_interrupt_set_error (GError **error);
