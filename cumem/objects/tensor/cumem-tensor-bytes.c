/* A tensor's elements as a GBytes. Each call is a copy between the tensor and a packed one over the bytes. */
#include "config.h"

#include "cumem/objects/tensor/cumem-tensor-private.h"

#include <glib/gi18n-lib.h>

#include "cumem/cumem-host-memory.h"
#include "cumem/objects/common/cumem-task-private.h"
#include "cumem/objects/memory/cumem-memory-transfer-private.h"

static gsize
get_packed_size (CumemTensor *self)
{
  return cumem_layout_count (&self->layout) * self->layout.element_size;
}

/* The caller holds the bytes until it has dropped the result. */
static CumemTensor *
describe_bytes (CumemTensor *self, GBytes *bytes, CumemAccess access, GError **error)
{
  g_autoptr (CumemHostMemory) memory = NULL;

  if (!cumem_tensor_check (self, error))
    return NULL;
  if (g_bytes_get_size (bytes) != get_packed_size (self))
    {
      g_set_error (error, CUMEM_ERROR, CUMEM_ERROR_SIZE_MISMATCH,
                   _ ("Cannot write %zu bytes into a tensor whose elements take %zu"), g_bytes_get_size (bytes),
                   get_packed_size (self));
      return NULL;
    }

  memory = cumem_host_memory_new_for_address (cumem_memory_get_context (self->memory),
                                              (guintptr) g_bytes_get_data (bytes, NULL), g_bytes_get_size (bytes),
                                              access, NULL, error);
  if (memory == NULL)
    return NULL;
  return cumem_tensor_new (CUMEM_MEMORY (memory), self->dtype, self->layout.shape, self->layout.rank, error);
}

static gboolean
prepare_write (CumemTensorCopy *copy, CumemTensor *self, GBytes *bytes, GError **error)
{
  copy->destination = g_object_ref (self);
  copy->bytes = g_bytes_ref (bytes);
  copy->source = describe_bytes (self, bytes, CUMEM_ACCESS_READ, error);
  return copy->source != NULL;
}

static gboolean
prepare_read (CumemTensorCopy *copy, CumemTensor *self, GError **error)
{
  g_auto (CumemHeldLayout) layout = { 0 };

  if (!cumem_tensor_acquire (self, CUMEM_ACCESS_READ, &layout, error))
    return FALSE;

  copy->source = g_object_ref (self);
  copy->to_bytes = TRUE;
  copy->bytes = cumem_result_bytes_new (layout.span.block->gpu, get_packed_size (self), &copy->to_fresh_pages, error);
  if (copy->bytes != NULL)
    copy->destination = describe_bytes (self, copy->bytes, CUMEM_ACCESS_READ_WRITE, error);
  return copy->destination != NULL;
}

/**
 * cumem_tensor_write_bytes:
 * @self: the tensor to overwrite
 * @bytes: all the elements, packed in C order
 * @error: return location for a #GError
 *
 * Copies the elements in, whatever the tensor's strides, and returns when they have arrived.
 *
 * Fails with %CUMEM_ERROR_SIZE_MISMATCH for another number of bytes, and as cumem_tensor_copy_from() does.
 *
 * Returns: %TRUE on success
 * Since: 0.2
 */
gboolean
cumem_tensor_write_bytes (CumemTensor *self, GBytes *bytes, GError **error)
{
  g_auto (CumemTensorCopy) copy = { 0 };

  g_return_val_if_fail (CUMEM_IS_TENSOR (self), FALSE);
  g_return_val_if_fail (bytes != NULL, FALSE);
  g_return_val_if_fail (error == NULL || *error == NULL, FALSE);

  return prepare_write (&copy, self, bytes, error) && cumem_tensor_copy_run (&copy, NULL, error);
}

/**
 * cumem_tensor_write_bytes_async:
 * @self: the tensor to overwrite
 * @bytes: all the elements, packed in C order, which are held until the call has finished
 * @cancellable: (nullable): a #GCancellable
 * @callback: (scope async): called on the thread-default main context when the call has finished
 * @user_data: data for @callback
 *
 * The asynchronous version of cumem_tensor_write_bytes().
 *
 * Since: 0.2
 */
void
cumem_tensor_write_bytes_async (CumemTensor *self, GBytes *bytes, GCancellable *cancellable,
                                GAsyncReadyCallback callback, gpointer user_data)
{
  g_auto (CumemTensorCopy) copy = { 0 };
  GError *error = NULL;
  GTask *task;

  g_return_if_fail (CUMEM_IS_TENSOR (self));
  g_return_if_fail (bytes != NULL);
  g_return_if_fail (cancellable == NULL || G_IS_CANCELLABLE (cancellable));

  task = cumem_task_new (self, cumem_tensor_write_bytes_async, cancellable, callback, user_data);
  if (prepare_write (&copy, self, bytes, &error))
    cumem_tensor_copy_start (&copy, task);
  else
    cumem_task_complete (task, error);
}

/**
 * cumem_tensor_write_bytes_finish:
 * @self: a tensor
 * @result: the #GAsyncResult passed to the callback
 * @error: return location for a #GError
 *
 * Finishes cumem_tensor_write_bytes_async(), with the errors of cumem_tensor_write_bytes() or %G_IO_ERROR_CANCELLED.
 *
 * Returns: %TRUE if the elements have arrived
 * Since: 0.2
 */
gboolean
cumem_tensor_write_bytes_finish (CumemTensor *self, GAsyncResult *result, GError **error)
{
  g_return_val_if_fail (CUMEM_IS_TENSOR (self), FALSE);
  g_return_val_if_fail (G_IS_ASYNC_RESULT (result), FALSE);
  g_return_val_if_fail (error == NULL || *error == NULL, FALSE);

  return cumem_task_finish (self, cumem_tensor_write_bytes_async, result, error);
}

/**
 * cumem_tensor_read_bytes:
 * @self: a tensor
 * @error: return location for a #GError
 *
 * Copies the elements out, whatever the tensor's strides. Otherwise it is like cumem_memory_read_bytes().
 *
 * Returns: (transfer full): all the elements, packed in C order
 * Since: 0.2
 */
GBytes *
cumem_tensor_read_bytes (CumemTensor *self, GError **error)
{
  g_auto (CumemTensorCopy) copy = { 0 };

  g_return_val_if_fail (CUMEM_IS_TENSOR (self), NULL);
  g_return_val_if_fail (error == NULL || *error == NULL, NULL);

  return prepare_read (&copy, self, error) && cumem_tensor_copy_run (&copy, NULL, error) ? g_bytes_ref (copy.bytes)
                                                                                         : NULL;
}

/**
 * cumem_tensor_read_bytes_async:
 * @self: a tensor
 * @cancellable: (nullable): a #GCancellable
 * @callback: (scope async): called on the thread-default main context when the call has finished
 * @user_data: data for @callback
 *
 * The asynchronous version of cumem_tensor_read_bytes().
 *
 * Since: 0.2
 */
void
cumem_tensor_read_bytes_async (CumemTensor *self, GCancellable *cancellable, GAsyncReadyCallback callback,
                               gpointer user_data)
{
  g_auto (CumemTensorCopy) copy = { 0 };
  GError *error = NULL;
  GTask *task;

  g_return_if_fail (CUMEM_IS_TENSOR (self));
  g_return_if_fail (cancellable == NULL || G_IS_CANCELLABLE (cancellable));

  task = cumem_task_new (self, cumem_tensor_read_bytes_async, cancellable, callback, user_data);
  if (prepare_read (&copy, self, &error))
    cumem_tensor_copy_start (&copy, task);
  else
    cumem_task_complete (task, error);
}

/**
 * cumem_tensor_read_bytes_finish:
 * @self: a tensor
 * @result: the #GAsyncResult passed to the callback
 * @error: return location for a #GError
 *
 * Finishes cumem_tensor_read_bytes_async(), with the errors of cumem_tensor_read_bytes() or %G_IO_ERROR_CANCELLED.
 *
 * Returns: (transfer full): all the elements, packed in C order
 * Since: 0.2
 */
GBytes *
cumem_tensor_read_bytes_finish (CumemTensor *self, GAsyncResult *result, GError **error)
{
  g_return_val_if_fail (CUMEM_IS_TENSOR (self), NULL);
  g_return_val_if_fail (G_IS_ASYNC_RESULT (result), NULL);
  g_return_val_if_fail (error == NULL || *error == NULL, NULL);

  if (!cumem_task_finish (self, cumem_tensor_read_bytes_async, result, error))
    return NULL;
  return g_bytes_ref (((CumemTensorCopy *) g_task_get_task_data (G_TASK (result)))->bytes);
}
