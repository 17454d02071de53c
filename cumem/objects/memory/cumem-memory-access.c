#include "config.h"

#include <glib/gi18n-lib.h>

#include "cumem/base/cumem-process.h"
#include "cumem/core/gpu/cumem-await.h"
#include "cumem/core/order/cumem-foreign.h"
#include "cumem/host/cumem-host-pages.h"
#include "cumem/objects/common/cumem-task-private.h"
#include "cumem/objects/context/cumem-stream-private.h"
#include "cumem/objects/memory/cumem-memory-base-private.h"

struct _CumemAccessGuard
{
  CumemContext *context;
  CumemBracket *bracket;
};

static gboolean
check_mappable (const CumemSpan *span, GError **error)
{
  if (span->block->kind != CUMEM_MEMORY_KIND_DEVICE)
    return TRUE;

  g_set_error (error, CUMEM_ERROR, CUMEM_ERROR_NOT_SUPPORTED,
               _ ("Cannot map %zu bytes of device memory, which the CPU cannot touch; read or write them instead"),
               span->size);
  return FALSE;
}

static CumemBracket *
open_bracket (CumemMemory *self, CumemAccess access, CumemStream *stream, gboolean is_map, GError **error)
{
  g_auto (CumemSpan) span = { 0 };
  CumemQueue *queue;

  if (!cumem_access_check (access, error) || !cumem_memory_acquire (self, access, &span, error) ||
      !cumem_stream_get_queue (stream, &queue, error) || (is_map && !check_mappable (&span, error)))
    return NULL;
  return cumem_bracket_open (&span, access, queue, is_map, error);
}

/* Opens a bracket that the memory keeps until cumem_memory_unmap() or cumem_memory_end_access(). */
static gboolean
open_stored_bracket (CumemMemory *self, CumemAccess access, CumemStream *stream, gboolean is_map, guint64 *address,
                     GError **error)
{
  CumemMemoryBase *base = cumem_memory_base_find (self, error);
  CumemBracket *bracket = base != NULL ? open_bracket ((CumemMemory *) base, access, stream, is_map, error) : NULL;

  if (bracket == NULL)
    return FALSE;

  *address = bracket->span.address;
  g_mutex_lock (&base->lock);
  base->brackets = g_slist_prepend (base->brackets, bracket);
  g_mutex_unlock (&base->lock);
  return TRUE;
}

/* The newest that matches. On the per-thread stream, that of the calling thread if it has one. */
static CumemBracket *
take_stored_bracket (CumemMemoryBase *base, CumemAccess access, const CumemQueue *queue, gboolean is_map)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&base->lock);
  CumemBracket *found = NULL;

  for (GSList *link = base->brackets; link != NULL; link = link->next)
    {
      CumemBracket *bracket = link->data;

      if (bracket->access != access || bracket->is_map != is_map ||
          (bracket->queue != queue && !cumem_queue_same (bracket->queue, queue)))
        continue;

      found = bracket;
      if (queue == NULL || cumem_bracket_is_on (bracket, queue))
        break;
    }

  base->brackets = g_slist_remove (base->brackets, found);
  return found;
}

static gboolean
close_stored_bracket (CumemMemory *self, CumemAccess access, CumemStream *stream, gboolean is_map, GError **error)
{
  CumemMemoryBase *base = cumem_memory_base_find (self, error);
  CumemBracket *bracket;
  CumemQueue *queue;

  if (base == NULL || !cumem_stream_get_queue (stream, &queue, error))
    return FALSE;
  if (cumem_process_is_forked ())
    return cumem_process_check (error);

  bracket = take_stored_bracket (base, access, queue, is_map);
  if (bracket != NULL)
    return cumem_bracket_close (bracket, error);

  g_set_error_literal (error, CUMEM_ERROR, CUMEM_ERROR_INVALID_ARGUMENT,
                       _ ("Cannot end the access: none was begun on this object with these flags and this stream"));
  return FALSE;
}

/**
 * cumem_memory_map: (skip)
 * @self: memory that the CPU can touch
 * @access: what the caller will do
 * @error: return location for a #GError
 *
 * Maps the memory for the CPU, which opens a bracket: waits for conflicting work, and holds the bytes until
 * cumem_memory_unmap(). Meanwhile conflicting calls fail with %CUMEM_ERROR_BUSY; two that only read do not conflict.
 * Scripts use cumem_memory_map_address().
 *
 * Fails with %CUMEM_ERROR_NOT_SUPPORTED for device memory.
 *
 * Returns: the first byte, which is not %NULL even for empty memory
 * Since: 0.1
 */
gpointer
cumem_memory_map (CumemMemory *self, CumemAccess access, GError **error)
{
  static guint8 no_bytes __attribute__ ((aligned (CUMEM_ALIGNMENT)));
  guint64 address = 0;

  g_return_val_if_fail (CUMEM_IS_MEMORY (self), NULL);
  g_return_val_if_fail (error == NULL || *error == NULL, NULL);

  if (!open_stored_bracket (self, access, NULL, TRUE, &address, error))
    return NULL;
  return address != 0 ? (gpointer) (guintptr) address : &no_bytes;
}

/**
 * cumem_memory_map_address:
 * @self: memory that the CPU can touch
 * @access: what the caller will do
 * @error: return location for a #GError
 *
 * Like cumem_memory_map(), but for languages without pointers.
 *
 * Returns: the address of the first byte, or 0 on failure
 * Since: 0.1
 */
guint64
cumem_memory_map_address (CumemMemory *self, CumemAccess access, GError **error)
{
  return (guintptr) cumem_memory_map (self, access, error);
}

/**
 * cumem_memory_unmap:
 * @self: the object that was mapped, which may have been closed since
 * @access: what it was mapped for
 *
 * Closes the bracket of cumem_memory_map(), from any thread. It does nothing if there is no such bracket.
 * Finalizing an object closes those that it still has.
 *
 * Since: 0.1
 */
void
cumem_memory_unmap (CumemMemory *self, CumemAccess access)
{
  g_return_if_fail (CUMEM_IS_MEMORY (self));

  close_stored_bracket (self, access, NULL, TRUE, NULL);
}

/**
 * cumem_memory_begin_access:
 * @self: a memory
 * @access: what the caller's kernels will do
 * @stream: (nullable): where they will be launched, or %NULL if the caller will wait for them itself
 * @error: return location for a #GError
 *
 * Opens a bracket, which tells Cumem of the caller's own work on the bytes: @stream, or without one the caller, waits
 * for conflicting work, and the bytes are held until cumem_memory_end_access(). Meanwhile conflicting calls fail with
 * %CUMEM_ERROR_BUSY, unless they are on @stream.
 *
 * Returns: %TRUE if the bracket is open
 * Since: 0.1
 */
gboolean
cumem_memory_begin_access (CumemMemory *self, CumemAccess access, CumemStream *stream, GError **error)
{
  guint64 address = 0;

  g_return_val_if_fail (CUMEM_IS_MEMORY (self), FALSE);
  g_return_val_if_fail (stream == NULL || CUMEM_IS_STREAM (stream), FALSE);
  g_return_val_if_fail (error == NULL || *error == NULL, FALSE);

  return open_stored_bracket (self, access, stream, FALSE, &address, error);
}

/**
 * cumem_memory_end_access:
 * @self: the object on which the access began, which may have been closed since
 * @access: as at the beginning
 * @stream: (nullable): as at the beginning
 * @error: return location for a #GError
 *
 * Closes the bracket of cumem_memory_begin_access(). Later conflicting work follows all that has been put on
 * @stream so far.
 *
 * Fails with %CUMEM_ERROR_INVALID_ARGUMENT if there is no such bracket. After any other error it is closed.
 *
 * Returns: %TRUE on success
 * Since: 0.1
 */
gboolean
cumem_memory_end_access (CumemMemory *self, CumemAccess access, CumemStream *stream, GError **error)
{
  g_return_val_if_fail (CUMEM_IS_MEMORY (self), FALSE);
  g_return_val_if_fail (stream == NULL || CUMEM_IS_STREAM (stream), FALSE);
  g_return_val_if_fail (error == NULL || *error == NULL, FALSE);

  return close_stored_bracket (self, access, stream, FALSE, error);
}

static CumemAccessGuard *
open_guard (CumemMemory *memory, CumemAccess access, CumemStream *stream, gboolean is_map, GError **error)
{
  CumemAccessGuard guard = { .bracket = open_bracket (memory, access, stream, is_map, error) };

  if (guard.bracket == NULL)
    return NULL;

  guard.context = g_object_ref (cumem_memory_get_context (memory));
  return g_memdup2 (&guard, sizeof guard);
}

/**
 * cumem_memory_map_bytes:
 * @self: memory that the CPU can touch
 * @error: return location for a #GError
 *
 * Gives the contents without a copy. The result is a map for reading that lasts until it is dropped, on any thread, and
 * may outlive @self. So the bytes cannot change: meanwhile calls that write them fail with %CUMEM_ERROR_BUSY. For a
 * part, map a view.
 *
 * Fails as cumem_memory_map() does.
 *
 * Returns: (transfer full): the bytes
 * Since: 0.2
 */
GBytes *
cumem_memory_map_bytes (CumemMemory *self, GError **error)
{
  CumemAccessGuard *guard;

  g_return_val_if_fail (CUMEM_IS_MEMORY (self), NULL);
  g_return_val_if_fail (error == NULL || *error == NULL, NULL);

  guard = open_guard (self, CUMEM_ACCESS_READ, NULL, TRUE, error);
  if (guard == NULL)
    return NULL;
  return g_bytes_new_with_free_func (cumem_span_get_pointer (&guard->bracket->span), guard->bracket->span.size,
                                     (GDestroyNotify) cumem_access_guard_free, guard);
}

/**
 * cumem_access_guard_new: (skip)
 * @memory: a memory
 * @access: what the caller's kernels will do
 * @stream: (nullable): where they will be launched
 * @error: return location for a #GError
 *
 * Like cumem_memory_begin_access(), but for as long as a variable is in scope. Thread-safe.
 *
 * |[<!-- language="C" -->
 * g_autoptr (CumemAccessGuard) guard = cumem_access_guard_new (memory, CUMEM_ACCESS_WRITE, stream, error);
 *
 * if (guard == NULL)
 *   return FALSE;
 * launch_kernel (cumem_memory_get_device_address (memory), cumem_stream_get_handle (stream));
 * ]|
 *
 * Returns: (transfer full): the open bracket
 * Since: 0.1
 */
CumemAccessGuard *
cumem_access_guard_new (CumemMemory *memory, CumemAccess access, CumemStream *stream, GError **error)
{
  g_return_val_if_fail (CUMEM_IS_MEMORY (memory), NULL);
  g_return_val_if_fail (stream == NULL || CUMEM_IS_STREAM (stream), NULL);
  g_return_val_if_fail (error == NULL || *error == NULL, NULL);

  return open_guard (memory, access, stream, FALSE, error);
}

/**
 * cumem_access_guard_free: (skip)
 * @guard: (transfer full): an open bracket
 *
 * Closes the bracket, from any thread.
 *
 * Since: 0.1
 */
void
cumem_access_guard_free (CumemAccessGuard *guard)
{
  g_return_if_fail (guard != NULL);

  cumem_bracket_close (guard->bracket, NULL);
  g_object_unref (guard->context);
  g_free (guard);
}

static gboolean
collect_work (CumemMemory *self, CumemFenceSet *fences, GError **error)
{
  g_auto (CumemSpan) span = { 0 };
  GSList *foreign = NULL;
  gboolean ok;

  if (!cumem_memory_acquire (self, CUMEM_ACCESS_READ, &span, error))
    return FALSE;

  cumem_history_collect (&span, fences, &foreign);
  ok = cumem_foreign_mark (foreign, NULL, fences, error);
  g_slist_free_full (foreign, (GDestroyNotify) cumem_queue_unref);
  return ok;
}

/**
 * cumem_memory_synchronize:
 * @self: a memory
 * @error: return location for a #GError
 *
 * Waits for all work that has been queued or started on these bytes, and for no other. Open brackets do not matter.
 *
 * Fails with %CUMEM_ERROR_CONTEXT_LOST if the work faulted.
 *
 * Returns: %TRUE on success
 * Since: 0.1
 */
gboolean
cumem_memory_synchronize (CumemMemory *self, GError **error)
{
  g_auto (CumemFenceSet) fences = { 0 };

  g_return_val_if_fail (CUMEM_IS_MEMORY (self), FALSE);
  g_return_val_if_fail (error == NULL || *error == NULL, FALSE);

  if (!collect_work (self, &fences, error))
    return FALSE;
  for (guint i = 0; i < fences.length; i++)
    if (!cumem_fence_check_reentry (cumem_fence_set_get (&fences, i), error))
      return FALSE;
  return cumem_follow_fences (&fences, NULL, error);
}

/**
 * cumem_memory_synchronize_async:
 * @self: a memory
 * @cancellable: (nullable): a #GCancellable
 * @callback: (scope async): called on the thread-default main context when the call has finished
 * @user_data: data for @callback
 *
 * Calls back when the work so far on these bytes has ended. Cancelling ends the wait, not the work.
 *
 * Since: 0.1
 */
void
cumem_memory_synchronize_async (CumemMemory *self, GCancellable *cancellable, GAsyncReadyCallback callback,
                                gpointer user_data)
{
  g_auto (CumemFenceSet) fences = { 0 };
  GError *error = NULL;
  GTask *task;

  g_return_if_fail (CUMEM_IS_MEMORY (self));
  g_return_if_fail (cancellable == NULL || G_IS_CANCELLABLE (cancellable));

  task = cumem_task_new (self, cumem_memory_synchronize_async, cancellable, callback, user_data);
  if (collect_work (self, &fences, &error))
    cumem_task_await (task, &fences);
  else
    cumem_task_complete (task, error);
}

/**
 * cumem_memory_synchronize_finish:
 * @self: a memory
 * @result: the #GAsyncResult passed to the callback
 * @error: return location for a #GError
 *
 * Finishes cumem_memory_synchronize_async(), with the errors of cumem_memory_synchronize() or %G_IO_ERROR_CANCELLED.
 *
 * Returns: %TRUE if the work has ended
 * Since: 0.1
 */
gboolean
cumem_memory_synchronize_finish (CumemMemory *self, GAsyncResult *result, GError **error)
{
  g_return_val_if_fail (CUMEM_IS_MEMORY (self), FALSE);
  g_return_val_if_fail (G_IS_ASYNC_RESULT (result), FALSE);
  g_return_val_if_fail (error == NULL || *error == NULL, FALSE);

  return cumem_task_finish (self, cumem_memory_synchronize_async, result, error);
}
