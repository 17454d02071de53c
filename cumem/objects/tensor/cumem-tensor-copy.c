/* Copies and fills of tensors. */
#include "config.h"

#include "cumem/objects/tensor/cumem-tensor-private.h"

#include <glib/gi18n-lib.h>

#include "cumem/host/cumem-host-pages.h"
#include "cumem/objects/common/cumem-task-private.h"
#include "cumem/objects/context/cumem-stream-private.h"
#include "cumem/transfer/copy/cumem-copy.h"
#include "cumem/transfer/copy/cumem-snapshot.h"
#include "cumem/transfer/scatter/cumem-strided.h"

/* `read` is nullable. */
static gboolean
run (const CumemSpan *written, const CumemSpan *read, CumemWorkFunc work, gpointer data, CumemStream *stream,
     GError **error)
{
  CumemQueue *queue = NULL;
  CumemOperation op;

  if (!cumem_stream_get_queue (stream, &queue, error))
    return FALSE;

  cumem_operation_init (&op, queue);
  cumem_operation_add (&op, written, CUMEM_ACCESS_WRITE);
  if (read != NULL)
    cumem_operation_add (&op, read, CUMEM_ACCESS_READ);
  return cumem_operation_run (&op, written->size > 0 ? work : NULL, data, error);
}

gboolean
cumem_tensor_check_dtype (CumemTensor *self, CumemDType dtype, GError **error)
{
  if (self->dtype != dtype)
    g_set_error (error, CUMEM_ERROR, CUMEM_ERROR_INVALID_ARGUMENT,
                 _ ("Cannot copy between elements of %s and of %s: Cumem does not convert; describe both with one type "
                    "to copy their bytes"),
                 cumem_dtype_get_name (self->dtype), cumem_dtype_get_name (dtype));
  return self->dtype == dtype;
}

static gboolean
check_same_shape (const CumemLayout *destination, const CumemLayout *source, GError **error)
{
  if (cumem_layout_same_shape (destination, source))
    return TRUE;

  g_autofree char *to = cumem_layout_format (destination->shape, destination->rank);
  g_autofree char *from = cumem_layout_format (source->shape, source->rank);
  g_set_error (error, CUMEM_ERROR, CUMEM_ERROR_SIZE_MISMATCH,
               _ ("Cannot copy a tensor of the shape %s into one of the shape %s; slice or transpose one of them"),
               from, to);
  return FALSE;
}

/* The layouts hold the blocks, and the copy only describes them. */
static gboolean
prepare_copy (CumemTensorCopy *self, CumemHeldLayout *to, CumemHeldLayout *from, GError **error)
{
  if (!cumem_tensor_acquire (self->destination, CUMEM_ACCESS_WRITE, to, error) ||
      !cumem_tensor_acquire (self->source, CUMEM_ACCESS_READ, from, error))
    return FALSE;

  self->to = *to;
  self->from = *from;
  return cumem_tensor_check_dtype (self->source, self->destination->dtype, error) && check_same_shape (to, from, error);
}

static gboolean
do_copy (CumemOperation *op, gpointer data, GError **error)
{
  const CumemTensorCopy *self = data;

  if (self->to_fresh_pages)
    cumem_host_pages_touch (cumem_span_get_pointer (&self->to.span), self->to.span.size,
                            cumem_span_get_threads (&self->from.span));
  return cumem_strided_copy (op, &self->to, &self->from, error);
}

void
cumem_tensor_copy_clear (CumemTensorCopy *self)
{
  g_clear_object (&self->destination);
  g_clear_object (&self->source);
  g_clear_pointer (&self->bytes, g_bytes_unref);
}

gboolean
cumem_tensor_copy_run (CumemTensorCopy *self, CumemStream *stream, GError **error)
{
  g_auto (CumemHeldLayout) to = { 0 };
  g_auto (CumemHeldLayout) from = { 0 };

  return prepare_copy (self, &to, &from, error) && run (&to.span, &from.span, do_copy, self, stream, error);
}

static gboolean
do_copy_for_task (CumemOperation *op, gpointer task, GError **error)
{
  return !g_cancellable_set_error_if_cancelled (g_task_get_cancellable (task), error) &&
         do_copy (op, g_task_get_task_data (task), error);
}

static void
copy_free (gpointer data)
{
  cumem_tensor_copy_clear (data);
  g_free (data);
}

static gboolean
start_copy (CumemTensorCopy *self, GTask *task, GError **error)
{
  CumemSpan *to = &self->to.span, *from = &self->from.span;
  CumemAsyncWork async = {
    cumem_copy_get_queue_gpu (to, from, cumem_history_get_state (to).on_gpu),
    CUMEM_WORKER_JOBS,
    g_task_get_cancellable (task),
    do_copy_for_task,
    cumem_task_complete,
    task,
  };
  CumemOperation op;

  cumem_operation_init (&op, NULL);
  cumem_operation_add (&op, to, CUMEM_ACCESS_WRITE);
  return cumem_snapshot_run_async (&op, &(CumemAsyncSources){ &from, 1, .cpu_may_write = self->to_bytes }, &async,
                                   error);
}

void
cumem_tensor_copy_start (CumemTensorCopy *self, GTask *task)
{
  CumemTensorCopy *pending = g_memdup2 (self, sizeof *self);
  g_auto (CumemHeldLayout) to = { 0 };
  g_auto (CumemHeldLayout) from = { 0 };
  GError *error = NULL;

  *self = (CumemTensorCopy){ 0 };
  g_task_set_task_data (task, pending, copy_free);
  if (g_cancellable_set_error_if_cancelled (g_task_get_cancellable (task), &error) ||
      !prepare_copy (pending, &to, &from, &error) || to.span.size == 0 || !start_copy (pending, task, &error))
    cumem_task_complete (task, error);
}

/**
 * cumem_tensor_copy_from:
 * @self: the tensor to overwrite
 * @source: a tensor of the same type and shape, with any strides, in memory of any kind and context
 * @stream: (nullable): where to queue the copy, or %NULL to wait for it
 * @error: return location for a #GError
 *
 * Copies every element of @source into @self. The two may overlap: all of @source is read first. The bytes between
 * the elements of @self are left alone.
 *
 * Fails with %CUMEM_ERROR_SIZE_MISMATCH for another shape, with %CUMEM_ERROR_INVALID_ARGUMENT for another type or if
 * elements of @self overlap each other, and as cumem_memory_copy_from() does.
 *
 * Returns: %TRUE if the copy is done or queued
 * Since: 0.1
 */
gboolean
cumem_tensor_copy_from (CumemTensor *self, CumemTensor *source, CumemStream *stream, GError **error)
{
  g_return_val_if_fail (CUMEM_IS_TENSOR (self), FALSE);
  g_return_val_if_fail (CUMEM_IS_TENSOR (source), FALSE);
  g_return_val_if_fail (stream == NULL || CUMEM_IS_STREAM (stream), FALSE);
  g_return_val_if_fail (error == NULL || *error == NULL, FALSE);

  return cumem_tensor_copy_run (&(CumemTensorCopy){ self, source }, stream, error);
}

/**
 * cumem_tensor_copy_from_async:
 * @self: the tensor to overwrite
 * @source: a tensor of the same type and shape
 * @cancellable: (nullable): a #GCancellable
 * @callback: (scope async): called on the thread-default main context when the call has finished
 * @user_data: data for @callback
 *
 * The asynchronous version of cumem_tensor_copy_from().
 *
 * Since: 0.2
 */
void
cumem_tensor_copy_from_async (CumemTensor *self, CumemTensor *source, GCancellable *cancellable,
                              GAsyncReadyCallback callback, gpointer user_data)
{
  g_return_if_fail (CUMEM_IS_TENSOR (self));
  g_return_if_fail (CUMEM_IS_TENSOR (source));
  g_return_if_fail (cancellable == NULL || G_IS_CANCELLABLE (cancellable));

  cumem_tensor_copy_start (&(CumemTensorCopy){ g_object_ref (self), g_object_ref (source) },
                           cumem_task_new (self, cumem_tensor_copy_from_async, cancellable, callback, user_data));
}

/**
 * cumem_tensor_copy_from_finish:
 * @self: a tensor
 * @result: the #GAsyncResult passed to the callback
 * @error: return location for a #GError
 *
 * Finishes cumem_tensor_copy_from_async(), with the errors of cumem_tensor_copy_from() or %G_IO_ERROR_CANCELLED.
 *
 * Returns: %TRUE if the elements have arrived
 * Since: 0.2
 */
gboolean
cumem_tensor_copy_from_finish (CumemTensor *self, GAsyncResult *result, GError **error)
{
  g_return_val_if_fail (CUMEM_IS_TENSOR (self), FALSE);
  g_return_val_if_fail (G_IS_ASYNC_RESULT (result), FALSE);
  g_return_val_if_fail (error == NULL || *error == NULL, FALSE);

  return cumem_task_finish (self, cumem_tensor_copy_from_async, result, error);
}

typedef struct
{
  const CumemLayout *layout;
  GBytes *pattern;
} Fill;

static gboolean
do_fill (CumemOperation *op, gpointer data, GError **error)
{
  const Fill *fill = data;

  return cumem_strided_fill (op, fill->layout, g_bytes_get_data (fill->pattern, NULL), g_bytes_get_size (fill->pattern),
                             error);
}

static gboolean
fit_pattern (CumemLayout *layout, gsize length, GError **error)
{
  gsize element_size = layout->element_size;

  if (length == 0)
    {
      g_set_error_literal (error, CUMEM_ERROR, CUMEM_ERROR_INVALID_ARGUMENT, _ ("Cannot fill with an empty pattern"));
      return FALSE;
    }
  if (layout->span.size == 0 || cumem_layout_fit_pattern (layout, length))
    return TRUE;

  g_set_error (error, CUMEM_ERROR, CUMEM_ERROR_SIZE_MISMATCH,
               _ ("Cannot fill a tensor with a pattern of %zu bytes: that divides neither an element of %zu bytes nor "
                  "the packed last axes"),
               length, element_size);
  return FALSE;
}

/**
 * cumem_tensor_set:
 * @self: the tensor to overwrite
 * @pattern: the bytes to repeat: one element, a part that divides it, or several along last axes that are packed,
 *   such as one pixel of an image
 * @stream: (nullable): where to queue the fill, or %NULL to wait for it
 * @error: return location for a #GError
 *
 * Fills the elements of @self, and leaves the bytes between them alone.
 *
 * Fails with %CUMEM_ERROR_SIZE_MISMATCH for a pattern of another length, with %CUMEM_ERROR_INVALID_ARGUMENT for an
 * empty one or if elements overlap each other, and as cumem_memory_set() does.
 *
 * Returns: %TRUE if the fill is done or queued
 * Since: 0.1
 */
gboolean
cumem_tensor_set (CumemTensor *self, GBytes *pattern, CumemStream *stream, GError **error)
{
  g_auto (CumemHeldLayout) layout = { 0 };

  g_return_val_if_fail (CUMEM_IS_TENSOR (self), FALSE);
  g_return_val_if_fail (pattern != NULL, FALSE);
  g_return_val_if_fail (stream == NULL || CUMEM_IS_STREAM (stream), FALSE);
  g_return_val_if_fail (error == NULL || *error == NULL, FALSE);

  return cumem_tensor_acquire (self, CUMEM_ACCESS_WRITE, &layout, error) &&
         fit_pattern (&layout, g_bytes_get_size (pattern), error) &&
         run (&layout.span, NULL, do_fill, &(Fill){ &layout, pattern }, stream, error);
}
