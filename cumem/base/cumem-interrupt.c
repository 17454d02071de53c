#include "config.h"

#include <glib/gi18n-lib.h>

#include "cumem/base/cumem-interrupt-private.h"
#include "cumem/base/cumem-workers.h"
#include "cumem/cumem-interrupt.h"

static CumemInterruptFunc interrupt_func; /* atomic */

/**
 * cumem_set_interrupt_func: (skip)
 * @func: (nullable): the function, or %NULL for none
 *
 * Sets a function, for the whole process, that can cancel blocking calls. Once a call has waited or worked for 20 ms,
 * it calls @func about that often, on the calling thread. Cumem's own threads never call it, nor does a short call.
 * If it returns %TRUE, the call fails with %G_IO_ERROR_CANCELLED. A call that has another way to its end may ask again,
 * so @func should keep to its answer until the call has returned.
 *
 * A call that only waits, or still waits for earlier work, returns at once and has changed nothing. A long copy or fill
 * by the CPU, a load and a save stop between two pieces, as after a cancellation. What a call has already given to the
 * GPU ends first, and the wait of a release, such as the drop of borrowed memory, is never cut short.
 *
 * @func may call Cumem, as a progress callback may: the memory or #CumemBuffer that the call is working on gives
 * %CUMEM_ERROR_BUSY. No lock is held but that buffer's. While a function is set, waits for the GPU poll the driver
 * instead of blocking in it. This function is thread-safe.
 *
 * Since: 0.2
 */
void
cumem_set_interrupt_func (CumemInterruptFunc func)
{
  __atomic_store_n (&interrupt_func, func, __ATOMIC_RELEASE);
}

static CumemInterruptFunc
get_func (void)
{
  CumemInterruptFunc func = __atomic_load_n (&interrupt_func, __ATOMIC_ACQUIRE);

  return func != NULL && !cumem_workers_is_any_current () ? func : NULL;
}

gboolean
cumem_interrupt_is_possible (void)
{
  return get_func () != NULL;
}

void
cumem_interrupt_set_error (GError **error)
{
  g_set_error_literal (error, G_IO_ERROR, G_IO_ERROR_CANCELLED, _ ("The call was interrupted"));
}

gboolean
cumem_interrupt_check (gint64 *due, GError **error)
{
  CumemInterruptFunc func = get_func ();

  if (func == NULL || (*due != 0 && g_get_monotonic_time () < *due))
    return TRUE;

  if (*due != 0 && func ())
    {
      cumem_interrupt_set_error (error);
      return FALSE;
    }
  *due = g_get_monotonic_time () + CUMEM_INTERRUPT_INTERVAL;
  return TRUE;
}

gboolean
cumem_interrupt_wait (GCond *condition, GMutex *lock, GCancellable *cancellable, gint64 *due, GError **error)
{
  gint64 deadline = g_get_monotonic_time () + CUMEM_INTERRUPT_INTERVAL;
  gboolean ok;

  if (cancellable == NULL && !cumem_interrupt_is_possible ())
    {
      g_cond_wait (condition, lock);
      return TRUE;
    }

  if (*due == 0)
    *due = deadline;
  g_cond_wait_until (condition, lock, deadline);

  g_mutex_unlock (lock);
  ok = !g_cancellable_set_error_if_cancelled (cancellable, error) && cumem_interrupt_check (due, error);
  g_mutex_lock (lock);
  return ok;
}
