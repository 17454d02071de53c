/* Copies and fills of CUDA arrays. */
#include "config.h"

#include "cumem/objects/tensor/cumem-array-private.h"

#include <glib/gi18n-lib.h>

#include "cumem/objects/context/cumem-stream-private.h"
#include "cumem/objects/tensor/cumem-tensor-private.h"

typedef struct
{
  const CumemLayout *array;
  const CumemLayout *tensor; /* NULL for a fill */
  CumemAccess tensor_access;
  GBytes *pattern;
} Work;

static gboolean
do_work (CumemOperation *op, gpointer data, GError **error)
{
  const Work *work = data;

  if (work->tensor == NULL)
    return cumem_cuda_array_fill (op, work->array, g_bytes_get_data (work->pattern, NULL),
                                  g_bytes_get_size (work->pattern), error);
  if (work->tensor_access == CUMEM_ACCESS_READ)
    return cumem_cuda_array_upload (op, work->array, work->tensor, error);
  return cumem_cuda_array_download (op, work->array, work->tensor, error);
}

static gboolean
run (Work *work, CumemStream *stream, GError **error)
{
  CumemQueue *queue = NULL;
  CumemOperation op;

  if (!cumem_stream_get_queue (stream, &queue, error))
    return FALSE;

  cumem_operation_init (&op, queue);
  cumem_operation_add (&op, &work->array->span,
                       work->tensor_access == CUMEM_ACCESS_WRITE ? CUMEM_ACCESS_READ : CUMEM_ACCESS_WRITE);
  if (work->tensor != NULL)
    cumem_operation_add (&op, &work->tensor->span, work->tensor_access);
  return cumem_operation_run (&op, do_work, work, error);
}

/* Leaves out the axes of length 1. */
static CumemLayout
squeeze (const CumemLayout *layout)
{
  CumemLayout squeezed = *layout;

  squeezed.rank = 0;
  for (guint i = 0; i < layout->rank; i++)
    if (layout->shape[i] != 1)
      {
        squeezed.shape[squeezed.rank] = layout->shape[i];
        squeezed.strides[squeezed.rank++] = layout->strides[i];
      }
  return squeezed;
}

/* Gives the tensor's layout the array's four axes. */
static gboolean
match_axes (CumemLayout *tensor, const CumemLayout *array, GError **error)
{
  CumemLayout given = squeeze (tensor);
  CumemLayout wanted = squeeze (array);
  guint next = 0;

  if (!cumem_layout_same_shape (&given, &wanted))
    {
      g_autofree char *given_text = cumem_layout_format (tensor->shape, tensor->rank);
      g_autofree char *wanted_text = cumem_layout_format (wanted.shape, wanted.rank);
      g_set_error (error, CUMEM_ERROR, CUMEM_ERROR_SIZE_MISMATCH,
                   _ ("Cannot copy between a tensor of the shape %s and a CUDA array of the shape %s; the axes are "
                      "depth, height, width and channels"),
                   given_text, wanted_text);
      return FALSE;
    }

  tensor->rank = CUMEM_N_AXES;
  for (guint i = 0; i < CUMEM_N_AXES; i++)
    {
      tensor->shape[i] = array->shape[i];
      tensor->strides[i] = array->shape[i] > 1 ? given.strides[next++] : array->strides[i];
    }
  return TRUE;
}

static gboolean
copy (CumemArray *self, CumemTensor *tensor, CumemAccess access, CumemStream *stream, GError **error)
{
  g_auto (CumemHeldLayout) array = { 0 };
  g_auto (CumemHeldLayout) layout = { 0 };

  g_return_val_if_fail (CUMEM_IS_ARRAY (self), FALSE);
  g_return_val_if_fail (CUMEM_IS_TENSOR (tensor), FALSE);
  g_return_val_if_fail (stream == NULL || CUMEM_IS_STREAM (stream), FALSE);
  g_return_val_if_fail (error == NULL || *error == NULL, FALSE);

  return cumem_array_acquire (self, &array, error) && cumem_tensor_acquire (tensor, access, &layout, error) &&
         cumem_tensor_check_dtype (tensor, self->dtype, error) && match_axes (&layout, &array, error) &&
         run (&(Work){ .array = &array, .tensor = &layout, .tensor_access = access }, stream, error);
}

/**
 * cumem_array_copy_from:
 * @self: the array to overwrite
 * @source: a tensor of the array's type, with any strides, in memory of any kind and context
 * @stream: (nullable): where to queue the copy, or %NULL to wait for it
 * @error: return location for a #GError
 *
 * Copies a tensor into all of the array. Its axes are depth, height, width and channels, without those that the array
 * lacks; axes of length 1 do not count.
 *
 * Fails with %CUMEM_ERROR_SIZE_MISMATCH for another shape, with %CUMEM_ERROR_INVALID_ARGUMENT for another type, and as
 * cumem_memory_copy_from() does.
 *
 * Returns: %TRUE if the copy is done or queued
 * Since: 0.1
 */
gboolean
cumem_array_copy_from (CumemArray *self, CumemTensor *source, CumemStream *stream, GError **error)
{
  return copy (self, source, CUMEM_ACCESS_READ, stream, error);
}

/**
 * cumem_array_copy_to:
 * @self: an array
 * @destination: the tensor to overwrite, shaped as for cumem_array_copy_from()
 * @stream: (nullable): where to queue the copy, or %NULL to wait for it
 * @error: return location for a #GError
 *
 * Copies all of the array into a tensor. Fails as cumem_tensor_copy_from() does.
 *
 * Returns: %TRUE if the copy is done or queued
 * Since: 0.1
 */
gboolean
cumem_array_copy_to (CumemArray *self, CumemTensor *destination, CumemStream *stream, GError **error)
{
  return copy (self, destination, CUMEM_ACCESS_WRITE, stream, error);
}

static gboolean
check_pattern (const CumemLayout *array, gsize length, GError **error)
{
  gsize texel = (gsize) array->strides[CUMEM_AXIS_WIDTH];

  if (length > 0 && texel % length == 0)
    return TRUE;

  g_set_error (error, CUMEM_ERROR, length == 0 ? CUMEM_ERROR_INVALID_ARGUMENT : CUMEM_ERROR_SIZE_MISMATCH,
               _ ("Cannot fill a CUDA array with a pattern of %zu bytes: that does not divide a texel of %zu bytes"),
               length, texel);
  return FALSE;
}

/**
 * cumem_array_set:
 * @self: the array to overwrite
 * @pattern: one texel, or a part that divides it, such as one channel
 * @stream: (nullable): where to queue the fill, or %NULL to wait for it
 * @error: return location for a #GError
 *
 * Fills all of the array.
 *
 * Fails with %CUMEM_ERROR_SIZE_MISMATCH for a pattern of another length, with %CUMEM_ERROR_INVALID_ARGUMENT for an
 * empty one, and as cumem_memory_set() does.
 *
 * Returns: %TRUE if the fill is done or queued
 * Since: 0.1
 */
gboolean
cumem_array_set (CumemArray *self, GBytes *pattern, CumemStream *stream, GError **error)
{
  g_auto (CumemHeldLayout) array = { 0 };

  g_return_val_if_fail (CUMEM_IS_ARRAY (self), FALSE);
  g_return_val_if_fail (pattern != NULL, FALSE);
  g_return_val_if_fail (stream == NULL || CUMEM_IS_STREAM (stream), FALSE);
  g_return_val_if_fail (error == NULL || *error == NULL, FALSE);

  return cumem_array_acquire (self, &array, error) && check_pattern (&array, g_bytes_get_size (pattern), error) &&
         run (&(Work){ .array = &array, .pattern = pattern }, stream, error);
}
