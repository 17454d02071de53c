#include "config.h"

#include <glib/gi18n-lib.h>

#include "cumem/base/cumem-trace.h"
#include "cumem/base/cumem-workers.h"
#include "cumem/core/gpu/cumem-await.h"
#include "cumem/core/order/cumem-foreign.h"
#include "cumem/objects/common/cumem-object-private.h"
#include "cumem/objects/common/cumem-task-private.h"
#include "cumem/objects/context/cumem-context-private.h"
#include "cumem/objects/context/cumem-event-private.h"
#include "cumem/objects/context/cumem-stream-private.h"

/**
 * SECTION:cumem-stream
 * @title: CumemStream
 * @short_description: A queue of GPU work
 *
 * A call that is given a #CumemStream queues its work there and returns. Work on one stream runs in order. Work on
 * different streams overlaps, except where it touches the same bytes: there Cumem adds the waits that keep the order
 * of the calls. A stream may be dropped while it has work.
 *
 * All its functions are thread-safe. While a stream is being captured into a CUDA graph, every call that is given it
 * fails with %CUMEM_ERROR_NOT_SUPPORTED.
 *
 * |[<!-- language="C" -->
 * g_autoptr (CumemStream) upload = cumem_stream_new (context, &error);
 * g_autoptr (CumemStream) download = cumem_stream_new (context, &error);
 *
 * cumem_memory_copy_from (device, input, upload, &error);
 * cumem_memory_copy_from (output, device, download, &error); // waits for the upload
 * cumem_stream_synchronize (download, &error);
 * ]|
 */

/**
 * CumemStream:
 *
 * A queue of GPU work.
 *
 * Since: 0.1
 */
struct _CumemStream
{
  GObject parent_instance;
  CumemContext *context;
  gint priority;
  gboolean detached;
  CumemQueue *queue;
};

enum
{
  PROP_CONTEXT = 1,
  PROP_PRIORITY,
  PROP_DETACHED,
};

/* Takes the queue, whose priority the driver may have clamped. */
static gboolean
take_queue (CumemStream *self, CumemQueue *queue, GError **error)
{
  g_autoptr (CumemQueue) held = queue;
  g_auto (CumemScope) scope = { 0 };

  if (queue == NULL || !cumem_scope_enter (&scope, queue->gpu, error) ||
      !cumem_gpu_check (queue->gpu, queue->gpu->driver->StreamGetPriority (queue->handle, &self->priority),
                        N_ ("Cannot use the stream"), error))
    return FALSE;

  queue->detached = self->detached;
  self->queue = g_steal_pointer (&held);
  return TRUE;
}

static gboolean
initable_init (GInitable *initable, GCancellable *cancellable, GError **error)
{
  CumemStream *self = (CumemStream *) initable;

  return self->queue != NULL ||
         (!g_cancellable_set_error_if_cancelled (cancellable, error) && cumem_context_check (self->context, error) &&
          take_queue (self, cumem_queue_new (cumem_context_get_gpu (self->context), self->priority, error), error));
}

static void
initable_iface_init (GInitableIface *iface)
{
  iface->init = initable_init;
}

G_DEFINE_FINAL_TYPE_WITH_CODE (CumemStream, cumem_stream, G_TYPE_OBJECT,
                               G_IMPLEMENT_INTERFACE (G_TYPE_INITABLE, initable_iface_init))

/* Nobody else could join it any more. */
static void
join_and_unref (gpointer queue)
{
  cumem_foreign_join (queue, NULL);
  cumem_queue_unref (queue);
}

static void
cumem_stream_finalize (GObject *object)
{
  CumemStream *self = CUMEM_STREAM (object);

  if (self->queue != NULL && self->detached)
    cumem_workers_release (join_and_unref, self->queue);
  else
    g_clear_pointer (&self->queue, cumem_queue_unref);
  g_clear_object (&self->context);

  G_OBJECT_CLASS (cumem_stream_parent_class)->finalize (object);
}

static void
cumem_stream_get_property (GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  CumemStream *self = CUMEM_STREAM (object);

  if (id == PROP_CONTEXT)
    g_value_set_object (value, self->context);
  else if (id == PROP_DETACHED)
    g_value_set_boolean (value, self->detached);
  else
    g_value_set_int (value, self->priority);
}

static void
cumem_stream_set_property (GObject *object, guint id, const GValue *value, GParamSpec *pspec)
{
  CumemStream *self = CUMEM_STREAM (object);

  if (id == PROP_CONTEXT)
    self->context = g_value_dup_object (value);
  else if (id == PROP_DETACHED)
    self->detached = g_value_get_boolean (value);
  else
    self->priority = g_value_get_int (value);
}

static void
cumem_stream_class_init (CumemStreamClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);

  object_class->finalize = cumem_stream_finalize;
  object_class->get_property = cumem_stream_get_property;
  object_class->set_property = cumem_stream_set_property;

  /**
   * CumemStream:context:
   *
   * See cumem_stream_get_context().
   */
  g_object_class_install_property (
      object_class, PROP_CONTEXT,
      g_param_spec_object ("context", NULL, NULL, CUMEM_TYPE_CONTEXT, CUMEM_PARAM_CONSTRUCT));
  /**
   * CumemStream:priority:
   *
   * See cumem_stream_new_full().
   */
  g_object_class_install_property (
      object_class, PROP_PRIORITY,
      g_param_spec_int ("priority", NULL, NULL, G_MININT, G_MAXINT, 0, CUMEM_PARAM_CONSTRUCT));

  /**
   * CumemStream:detached:
   *
   * See cumem_stream_new_detached().
   *
   * Since: 0.2
   */
  g_object_class_install_property (object_class, PROP_DETACHED,
                                   g_param_spec_boolean ("detached", NULL, NULL, FALSE, CUMEM_PARAM_CONSTRUCT));
}

static void
cumem_stream_init (CumemStream *self)
{
}

gboolean
cumem_stream_get_queue (CumemStream *self, CumemQueue **queue, GError **error)
{
  *queue = self != NULL ? self->queue : NULL;
  return self == NULL || self->queue != NULL || cumem_object_fail_uninitialised (self, error);
}

/**
 * cumem_stream_new:
 * @context: where the work will run
 * @error: return location for a #GError
 *
 * Makes a stream that does not wait for the legacy default stream.
 *
 * Fails only with the general errors of #CumemError, such as %CUMEM_ERROR_CONTEXT_LOST.
 *
 * Returns: (transfer full): the stream
 * Since: 0.1
 */
CumemStream *
cumem_stream_new (CumemContext *context, GError **error)
{
  return cumem_stream_new_full (context, 0, error);
}

/**
 * cumem_stream_new_full:
 * @context: where the work will run
 * @priority: 0 is normal, and kernels of a lower number start first; clamped to what the device has
 * @error: return location for a #GError
 *
 * Like cumem_stream_new(), but with a priority.
 *
 * Returns: (transfer full): the stream
 * Since: 0.1
 */
CumemStream *
cumem_stream_new_full (CumemContext *context, gint priority, GError **error)
{
  g_return_val_if_fail (CUMEM_IS_CONTEXT (context), NULL);
  g_return_val_if_fail (error == NULL || *error == NULL, NULL);

  return g_initable_new (CUMEM_TYPE_STREAM, NULL, error, "context", context, "priority", priority, NULL);
}

/**
 * cumem_stream_new_detached:
 * @context: where the work will run
 * @error: return location for a #GError
 *
 * Makes a stream whose work overlaps another library's kernels. On imported or exported memory, its work waits for
 * that library's earlier work as usual, but the library's streams do not wait for it until cumem_stream_join().
 * Meanwhile the library must not write bytes that the stream reads, nor use bytes that it writes, and the handle of a
 * foreign stream must stay valid. Cumem's own calls stay in call order.
 *
 * Fails as cumem_stream_new() does.
 *
 * Returns: (transfer full): the stream
 * Since: 0.2
 */
CumemStream *
cumem_stream_new_detached (CumemContext *context, GError **error)
{
  g_return_val_if_fail (CUMEM_IS_CONTEXT (context), NULL);
  g_return_val_if_fail (error == NULL || *error == NULL, NULL);

  return g_initable_new (CUMEM_TYPE_STREAM, NULL, error, "context", context, "detached", TRUE, NULL);
}

/**
 * cumem_stream_new_wrapped:
 * @context: the stream's context
 * @handle: a live `CUstream`; 0 and 1 are the legacy default stream, and 2 is the calling thread's default stream
 * @owner: (nullable): what keeps it alive, which is held for as long as it is needed
 * @error: return location for a #GError
 *
 * Queues work on a stream that somebody else made, such as PyTorch's current one.
 *
 * Fails with %CUMEM_ERROR_INVALID_ARGUMENT for a stream of another CUDA context, and where the driver sees that the
 * handle is bad.
 *
 * Returns: (transfer full): the stream
 * Since: 0.1
 */
CumemStream *
cumem_stream_new_wrapped (CumemContext *context, guint64 handle, GObject *owner, GError **error)
{
  g_autoptr (CumemStream) self = NULL;
  CumemQueue *queue;

  g_return_val_if_fail (CUMEM_IS_CONTEXT (context), NULL);
  g_return_val_if_fail (owner == NULL || G_IS_OBJECT (owner), NULL);
  g_return_val_if_fail (error == NULL || *error == NULL, NULL);

  if (!cumem_context_check (context, error))
    return NULL;

  queue = cumem_queue_new_wrapped (cumem_context_get_gpu (context), (CUstream) (guintptr) handle, cumem_owner_unref,
                                   cumem_owner_ref (owner), error);
  if (queue == NULL)
    cumem_owner_unref (owner);

  self = g_object_new (CUMEM_TYPE_STREAM, "context", context, NULL);
  return take_queue (self, queue, error) ? g_steal_pointer (&self) : NULL;
}

/**
 * cumem_stream_get_context:
 * @self: a stream
 *
 * Gives the context where the stream's work runs.
 *
 * Returns: (transfer none): the context
 * Since: 0.1
 */
CumemContext *
cumem_stream_get_context (CumemStream *self)
{
  g_return_val_if_fail (CUMEM_IS_STREAM (self), NULL);

  return self->context;
}

/**
 * cumem_stream_get_handle:
 * @self: a stream
 *
 * Gives the driver's handle for the stream, on which to launch kernels.
 *
 * Returns: the `CUstream`
 * Since: 0.1
 */
guint64
cumem_stream_get_handle (CumemStream *self)
{
  g_return_val_if_fail (CUMEM_IS_STREAM (self), 0);

  return self->queue != NULL ? (guintptr) self->queue->handle : 0;
}

/**
 * cumem_stream_is_detached:
 * @self: a stream
 *
 * Tells whether the stream was made as cumem_stream_new_detached() makes one.
 *
 * Returns: %TRUE if other libraries wait for its work only at a join
 * Since: 0.2
 */
gboolean
cumem_stream_is_detached (CumemStream *self)
{
  g_return_val_if_fail (CUMEM_IS_STREAM (self), FALSE);

  return self->detached;
}

/**
 * cumem_stream_join:
 * @self: a stream
 * @error: return location for a #GError
 *
 * Makes the other libraries whose memory a detached stream has worked on wait for its work so far. The caller does not
 * wait. Dropping the stream joins it too. For any other stream there is nothing to do.
 *
 * Fails only with the stream or its context.
 *
 * Returns: %TRUE on success
 * Since: 0.2
 */
gboolean
cumem_stream_join (CumemStream *self, GError **error)
{
  CumemQueue *queue;

  g_return_val_if_fail (CUMEM_IS_STREAM (self), FALSE);
  g_return_val_if_fail (error == NULL || *error == NULL, FALSE);

  return cumem_stream_get_queue (self, &queue, error) && cumem_foreign_join (queue, error);
}

/**
 * cumem_stream_get_priority:
 * @self: a stream
 *
 * Gives the priority that the driver gave the stream.
 *
 * Returns: the priority
 * Since: 0.1
 */
gint
cumem_stream_get_priority (CumemStream *self)
{
  g_return_val_if_fail (CUMEM_IS_STREAM (self), 0);

  return self->priority;
}

/* Gives the queue, if it can take work now, and opens a scope on its GPU. */
static CumemQueue *
enter (CumemStream *self, CumemScope *scope, GError **error)
{
  CumemQueue *queue;

  if (!cumem_stream_get_queue (self, &queue, error) || !cumem_scope_enter (scope, queue->gpu, error) ||
      !cumem_queue_check (queue, error))
    return NULL;
  return queue;
}

/**
 * cumem_stream_query:
 * @self: a stream
 * @error: return location for a #GError
 *
 * Tells whether the stream's work has ended, without waiting.
 *
 * Fails with %CUMEM_ERROR_CONTEXT_LOST if any of it faulted.
 *
 * Returns: %TRUE if it has; %FALSE, with no error, if not yet
 * Since: 0.1
 */
gboolean
cumem_stream_query (CumemStream *self, GError **error)
{
  g_auto (CumemScope) scope = { 0 };
  CumemQueue *queue;
  CUresult result;

  g_return_val_if_fail (CUMEM_IS_STREAM (self), FALSE);
  g_return_val_if_fail (error == NULL || *error == NULL, FALSE);

  queue = enter (self, &scope, error);
  if (queue == NULL)
    return FALSE;

  result = queue->gpu->driver->StreamQuery (queue->handle);
  return result != CUDA_ERROR_NOT_READY &&
         cumem_gpu_check (queue->gpu, result, N_ ("Cannot finish the work on the GPU"), error);
}

/**
 * cumem_stream_synchronize:
 * @self: a stream
 * @error: return location for a #GError
 *
 * Waits for the stream's work.
 *
 * Fails with %CUMEM_ERROR_CONTEXT_LOST if any of it faulted.
 *
 * Returns: %TRUE on success
 * Since: 0.1
 */
gboolean
cumem_stream_synchronize (CumemStream *self, GError **error)
{
  CUMEM_TRACE ("wait for the stream");
  g_auto (CumemScope) scope = { 0 };
  CumemQueue *queue;

  g_return_val_if_fail (CUMEM_IS_STREAM (self), FALSE);
  g_return_val_if_fail (error == NULL || *error == NULL, FALSE);

  queue = enter (self, &scope, error);
  return queue != NULL && cumem_await_queue (queue, &(gint64){ 0 }, error) &&
         cumem_gpu_drain_stream (queue->gpu, queue->handle, error);
}

/**
 * cumem_stream_synchronize_async:
 * @self: a stream
 * @cancellable: (nullable): a #GCancellable
 * @callback: (scope async): called on the thread-default main context when the call has finished
 * @user_data: data for @callback
 *
 * Calls back when the work that has been queued so far has ended. Cancelling ends the wait, not the work.
 *
 * Since: 0.1
 */
void
cumem_stream_synchronize_async (CumemStream *self, GCancellable *cancellable, GAsyncReadyCallback callback,
                                gpointer user_data)
{
  GError *error = NULL;
  CumemQueue *queue;
  GTask *task;

  g_return_if_fail (CUMEM_IS_STREAM (self));
  g_return_if_fail (cancellable == NULL || G_IS_CANCELLABLE (cancellable));

  task = cumem_task_new (self, cumem_stream_synchronize_async, cancellable, callback, user_data);
  if (cumem_stream_get_queue (self, &queue, &error))
    cumem_task_await_queue (task, queue, TRUE);
  else
    cumem_task_complete (task, error);
}

/**
 * cumem_stream_synchronize_finish:
 * @self: a stream
 * @result: the #GAsyncResult passed to the callback
 * @error: return location for a #GError
 *
 * Finishes cumem_stream_synchronize_async(), with the errors of cumem_stream_synchronize() or %G_IO_ERROR_CANCELLED.
 *
 * Returns: %TRUE if the work has ended
 * Since: 0.1
 */
gboolean
cumem_stream_synchronize_finish (CumemStream *self, GAsyncResult *result, GError **error)
{
  g_return_val_if_fail (CUMEM_IS_STREAM (self), FALSE);
  g_return_val_if_fail (G_IS_ASYNC_RESULT (result), FALSE);
  g_return_val_if_fail (error == NULL || *error == NULL, FALSE);

  return cumem_task_finish (self, cumem_stream_synchronize_async, result, error);
}

/**
 * cumem_stream_record:
 * @self: a stream
 * @error: return location for a #GError
 *
 * Records an event after the work that has been queued so far.
 *
 * Fails only with the general errors of #CumemError, such as %CUMEM_ERROR_CONTEXT_LOST.
 *
 * Returns: (transfer full): a new event
 * Since: 0.1
 */
CumemEvent *
cumem_stream_record (CumemStream *self, GError **error)
{
  g_auto (CumemScope) scope = { 0 };
  CumemQueue *queue;
  CumemFence *fence;

  g_return_val_if_fail (CUMEM_IS_STREAM (self), NULL);
  g_return_val_if_fail (error == NULL || *error == NULL, NULL);

  queue = enter (self, &scope, error);
  fence = queue != NULL ? cumem_fence_new_recorded (queue, TRUE, error) : NULL;
  return fence != NULL ? cumem_event_new (self->context, fence) : NULL;
}

/**
 * cumem_stream_wait:
 * @self: a stream
 * @event: an event of any context
 * @error: return location for a #GError
 *
 * Puts the stream's later work after the event. The caller does not wait, unless just one of the two is emulated.
 *
 * Fails only with the general errors of #CumemError, such as %CUMEM_ERROR_CONTEXT_LOST.
 *
 * Returns: %TRUE on success
 * Since: 0.1
 */
gboolean
cumem_stream_wait (CumemStream *self, CumemEvent *event, GError **error)
{
  g_auto (CumemScope) scope = { 0 };
  CumemQueue *queue;
  CumemFence *fence;

  g_return_val_if_fail (CUMEM_IS_STREAM (self), FALSE);
  g_return_val_if_fail (CUMEM_IS_EVENT (event), FALSE);
  g_return_val_if_fail (error == NULL || *error == NULL, FALSE);

  queue = enter (self, &scope, error);
  fence = queue != NULL ? cumem_event_get_fence (event, error) : NULL;
  return fence != NULL && cumem_await_fence (fence, queue, &(gint64){ 0 }, error) &&
         cumem_fence_order (fence, queue, error);
}

/**
 * cumem_stream_call:
 * @self: a stream
 * @func: (scope notified) (closure user_data) (destroy destroy): the function
 * @user_data: data for @func
 * @destroy: (nullable): frees @user_data, exactly once, also if @func never runs
 * @error: return location for a #GError
 *
 * Calls a function in stream order, on a thread of the driver. The stream, and perhaps others, are blocked until it
 * returns, so it should be short and wait for nothing. It cannot call CUDA or Cumem, but may drop objects. It never
 * runs once the context is lost.
 *
 * On the emulator it can touch device memory, and so stand in for a kernel; bracket it with
 * cumem_memory_begin_access() as you would the kernel. Scripts should use cumem_stream_synchronize_async() instead.
 *
 * Fails only with the general errors of #CumemError, such as %CUMEM_ERROR_CONTEXT_LOST.
 *
 * Returns: %TRUE if the call is queued
 * Since: 0.1
 */
gboolean
cumem_stream_call (CumemStream *self, CumemStreamFunc func, gpointer user_data, GDestroyNotify destroy, GError **error)
{
  CumemQueue *queue;

  g_return_val_if_fail (CUMEM_IS_STREAM (self), FALSE);
  g_return_val_if_fail (func != NULL, FALSE);
  g_return_val_if_fail (error == NULL || *error == NULL, FALSE);

  if (cumem_stream_get_queue (self, &queue, error) && cumem_queue_check (queue, error))
    return cumem_queue_call (queue, func, user_data, destroy, error);

  if (destroy != NULL)
    destroy (user_data);
  return FALSE;
}
