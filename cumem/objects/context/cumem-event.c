#include "config.h"

#include <glib/gi18n-lib.h>

#include "cumem/base/cumem-trace.h"
#include "cumem/base/cumem-workers.h"
#include "cumem/core/gpu/cumem-await.h"
#include "cumem/cumem-context.h"
#include "cumem/objects/common/cumem-object-private.h"
#include "cumem/objects/common/cumem-task-private.h"
#include "cumem/objects/context/cumem-event-private.h"

/**
 * SECTION:cumem-event
 * @title: CumemEvent
 * @short_description: A point in a stream
 *
 * cumem_stream_record() marks the end of the work queued on a stream so far. The event is reached when all work before
 * that point has ended. Cumem orders its own operations by itself, so events are for timing, for the main loop and for
 * work that Cumem does not see. An event never changes, and all its functions are thread-safe.
 *
 * |[<!-- language="C" -->
 * g_autoptr (CumemEvent) start = cumem_stream_record (stream, &error);
 * cumem_memory_set_uint8 (memory, 0, stream, &error);
 * g_autoptr (CumemEvent) end = cumem_stream_record (stream, &error);
 *
 * g_print ("%g s\n", cumem_event_get_elapsed (end, start, &error));
 * ]|
 */

/**
 * CumemEvent:
 *
 * A point in a stream.
 *
 * Since: 0.1
 */
struct _CumemEvent
{
  GObject parent_instance;
  CumemContext *context;
  CumemFence *fence;
};

G_DEFINE_FINAL_TYPE (CumemEvent, cumem_event, G_TYPE_OBJECT)

static void
cumem_event_finalize (GObject *object)
{
  CumemEvent *self = CUMEM_EVENT (object);

  g_clear_pointer (&self->fence, cumem_fence_unref);
  g_clear_object (&self->context);

  G_OBJECT_CLASS (cumem_event_parent_class)->finalize (object);
}

static void
cumem_event_class_init (CumemEventClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = cumem_event_finalize;
}

static void
cumem_event_init (CumemEvent *self)
{
}

CumemEvent *
cumem_event_new (CumemContext *context, CumemFence *fence)
{
  CumemEvent *self = g_object_new (CUMEM_TYPE_EVENT, NULL);

  self->context = g_object_ref (context);
  self->fence = fence;
  return self;
}

CumemFence *
cumem_event_get_fence (CumemEvent *self, GError **error)
{
  if (self->fence == NULL)
    cumem_object_fail_uninitialised (self, error);
  return self->fence != NULL && cumem_process_check (error) ? self->fence : NULL;
}

/**
 * cumem_event_get_context:
 * @self: an event
 *
 * Gives the context of the stream that recorded the event.
 *
 * Returns: (transfer none): the context
 * Since: 0.1
 */
CumemContext *
cumem_event_get_context (CumemEvent *self)
{
  g_return_val_if_fail (CUMEM_IS_EVENT (self), NULL);

  return self->context;
}

/**
 * cumem_event_get_handle:
 * @self: an event
 *
 * Gives the driver's handle for the event, for others to wait on. They must not record it again.
 *
 * Returns: the `CUevent`
 * Since: 0.1
 */
guint64
cumem_event_get_handle (CumemEvent *self)
{
  g_return_val_if_fail (CUMEM_IS_EVENT (self), 0);

  return self->fence != NULL ? (guintptr) self->fence->event : 0;
}

/**
 * cumem_event_query:
 * @self: an event
 * @error: return location for a #GError
 *
 * Tells whether the event has been reached, without waiting.
 *
 * Fails with %CUMEM_ERROR_CONTEXT_LOST if earlier work faulted.
 *
 * Returns: %TRUE if it has; %FALSE, with no error, if not yet
 * Since: 0.1
 */
gboolean
cumem_event_query (CumemEvent *self, GError **error)
{
  g_auto (CumemScope) scope = { 0 };
  CumemFence *fence;
  CUresult result;

  g_return_val_if_fail (CUMEM_IS_EVENT (self), FALSE);
  g_return_val_if_fail (error == NULL || *error == NULL, FALSE);

  fence = cumem_event_get_fence (self, error);
  if (fence == NULL || !cumem_scope_enter (&scope, fence->gpu, error))
    return FALSE;

  result = fence->gpu->driver->EventQuery (fence->event);
  return result != CUDA_ERROR_NOT_READY &&
         cumem_gpu_check (fence->gpu, result, N_ ("Cannot finish the work on the GPU"), error);
}

static gboolean
wait_for (CumemFence *fence, GError **error)
{
  return cumem_await_fence (fence, NULL, &(gint64){ 0 }, error) && cumem_fence_wait (fence, error);
}

/**
 * cumem_event_synchronize:
 * @self: an event
 * @error: return location for a #GError
 *
 * Waits until the event has been reached.
 *
 * Fails with %CUMEM_ERROR_CONTEXT_LOST if earlier work faulted.
 *
 * Returns: %TRUE on success
 * Since: 0.1
 */
gboolean
cumem_event_synchronize (CumemEvent *self, GError **error)
{
  CUMEM_TRACE ("wait for the event");
  CumemFence *fence;

  g_return_val_if_fail (CUMEM_IS_EVENT (self), FALSE);
  g_return_val_if_fail (error == NULL || *error == NULL, FALSE);

  fence = cumem_event_get_fence (self, error);
  return fence != NULL && wait_for (fence, error);
}

/**
 * cumem_event_synchronize_async:
 * @self: an event
 * @cancellable: (nullable): a #GCancellable
 * @callback: (scope async): called on the thread-default main context when the call has finished
 * @user_data: data for @callback
 *
 * Calls back when the event has been reached. Cancelling ends the wait, not the work.
 *
 * Since: 0.1
 */
void
cumem_event_synchronize_async (CumemEvent *self, GCancellable *cancellable, GAsyncReadyCallback callback,
                               gpointer user_data)
{
  GError *error = NULL;
  CumemFence *fence;
  GTask *task;

  g_return_if_fail (CUMEM_IS_EVENT (self));
  g_return_if_fail (cancellable == NULL || G_IS_CANCELLABLE (cancellable));

  task = cumem_task_new (self, cumem_event_synchronize_async, cancellable, callback, user_data);
  fence = cumem_event_get_fence (self, &error);
  if (fence != NULL)
    cumem_task_await (task, &(CumemFenceSet){ .length = 1, .local = { fence } });
  else
    cumem_task_complete (task, error);
}

/**
 * cumem_event_synchronize_finish:
 * @self: an event
 * @result: the #GAsyncResult passed to the callback
 * @error: return location for a #GError
 *
 * Finishes cumem_event_synchronize_async(), with the errors of cumem_event_synchronize() or %G_IO_ERROR_CANCELLED.
 *
 * Returns: %TRUE if the event has been reached
 * Since: 0.1
 */
gboolean
cumem_event_synchronize_finish (CumemEvent *self, GAsyncResult *result, GError **error)
{
  g_return_val_if_fail (CUMEM_IS_EVENT (self), FALSE);
  g_return_val_if_fail (G_IS_ASYNC_RESULT (result), FALSE);
  g_return_val_if_fail (error == NULL || *error == NULL, FALSE);

  return cumem_task_finish (self, cumem_event_synchronize_async, result, error);
}

/**
 * cumem_event_get_elapsed:
 * @self: the later event
 * @start: the earlier event
 * @error: return location for a #GError
 *
 * Waits for both events, and gives the time between them by the GPU's clock.
 *
 * Fails with %CUMEM_ERROR_INVALID_ARGUMENT for events of two CUDA contexts.
 *
 * Returns: the time in seconds, or 0 on failure
 * Since: 0.1
 */
gdouble
cumem_event_get_elapsed (CumemEvent *self, CumemEvent *start, GError **error)
{
  g_auto (CumemScope) scope = { 0 };
  float milliseconds = 0;
  CumemGpu *gpu;

  g_return_val_if_fail (CUMEM_IS_EVENT (self), 0);
  g_return_val_if_fail (CUMEM_IS_EVENT (start), 0);
  g_return_val_if_fail (error == NULL || *error == NULL, 0);

  if (cumem_event_get_fence (self, error) == NULL || cumem_event_get_fence (start, error) == NULL)
    return 0;

  gpu = self->fence->gpu;
  if (!cumem_gpu_same (gpu, start->fence->gpu))
    {
      g_set_error_literal (error, CUMEM_ERROR, CUMEM_ERROR_INVALID_ARGUMENT,
                           _ ("Cannot measure the time between events of two CUDA contexts"));
      return 0;
    }

  if (!wait_for (start->fence, error) || !wait_for (self->fence, error) || !cumem_scope_enter (&scope, gpu, error) ||
      !cumem_gpu_check (gpu, gpu->driver->EventElapsedTime (&milliseconds, start->fence->event, self->fence->event),
                        N_ ("Cannot measure the time between the events"), error))
    return 0;
  return milliseconds / 1000.0;
}

typedef struct
{
  GSource parent;
  CumemEvent *event;
  gboolean watching;
} EventSource;

/* The notifier runs no finalizers, which may wait for it: so the watch does not hold the source, and the reaper drops
 * what may be the last reference to the main context. */
static void
wake_context (gpointer context)
{
  g_main_context_wakeup (context);
  if (context == g_main_context_default () || !cumem_workers_is_current (CUMEM_WORKER_NOTIFIER))
    g_main_context_unref (context);
  else
    cumem_workers_run (CUMEM_WORKER_REAPER, (GDestroyNotify) g_main_context_unref, context);
}

static gboolean
source_check (GSource *source)
{
  const CumemFence *fence = cumem_event_get_fence (((EventSource *) source)->event, NULL);

  return fence == NULL || cumem_fence_get_state (fence) == CUMEM_FENCE_DONE;
}

/* The watch starts here, since only now is the main context known. */
static gboolean
source_prepare (GSource *source, gint *timeout)
{
  EventSource *self = (EventSource *) source;
  CumemFence *fence = cumem_event_get_fence (self->event, NULL);

  *timeout = -1;
  if (fence != NULL && !self->watching)
    {
      self->watching = TRUE;
      cumem_fence_watch (fence, wake_context, g_main_context_ref (g_source_get_context (source)));
    }
  return source_check (source);
}

static gboolean
source_dispatch (GSource *source, GSourceFunc callback, gpointer user_data)
{
  if (callback != NULL)
    callback (user_data);
  return G_SOURCE_REMOVE;
}

static void
source_finalize (GSource *source)
{
  g_clear_object (&((EventSource *) source)->event);
}

static gboolean
source_call_closure (gpointer closure)
{
  g_auto (GValue) result = G_VALUE_INIT;

  g_closure_invoke (closure, g_value_init (&result, G_TYPE_BOOLEAN), 0, NULL, NULL);
  return G_SOURCE_REMOVE;
}

/**
 * cumem_event_create_source:
 * @self: an event
 *
 * Makes a source that calls its #GSourceFunc once, when the event has been reached or the context is lost;
 * cumem_event_query() tells which. It does not poll.
 *
 * Returns: (transfer full): the source, to be attached to a main context
 * Since: 0.1
 */
GSource *
cumem_event_create_source (CumemEvent *self)
{
  static GSourceFuncs funcs = { source_prepare, source_check, source_dispatch, source_finalize, source_call_closure };
  GSource *source;

  g_return_val_if_fail (CUMEM_IS_EVENT (self), NULL);

  source = g_source_new (&funcs, sizeof (EventSource));
  g_source_set_static_name (source, "[cumem] event");
  ((EventSource *) source)->event = g_object_ref (self);
  return source;
}
