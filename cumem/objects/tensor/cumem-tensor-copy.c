/* Copies and fills of tensors. */
#include "config.h"

#include "cumem/objects/tensor/cumem-tensor-private.h"

#include <glib/gi18n-lib.h>

#include "cumem/objects/context/cumem-stream-private.h"
#include "cumem/transfer/scatter/cumem-strided.h"

typedef struct
{
  const CumemLayout *destination;
  const CumemLayout *source; /* NULL for a fill */
  GBytes *pattern;
} Work;

static gboolean
do_work (CumemOperation *op, gpointer data, GError **error)
{
  const Work *work = data;

  if (work->destination->span.size == 0)
    return TRUE;
  if (work->source != NULL)
    return cumem_strided_copy (op, work->destination, work->source, error);
  return cumem_strided_fill (op, work->destination, g_bytes_get_data (work->pattern, NULL),
                             g_bytes_get_size (work->pattern), error);
}

static gboolean
run (Work *work, CumemStream *stream, GError **error)
{
  CumemQueue *queue = NULL;
  CumemOperation op;

  if (!cumem_stream_get_queue (stream, &queue, error))
    return FALSE;

  cumem_operation_init (&op, queue);
  cumem_operation_add (&op, &work->destination->span, CUMEM_ACCESS_WRITE);
  if (work->source != NULL)
    cumem_operation_add (&op, &work->source->span, CUMEM_ACCESS_READ);
  return cumem_operation_run (&op, do_work, work, error);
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
  g_auto (CumemHeldLayout) to = { 0 };
  g_auto (CumemHeldLayout) from = { 0 };

  g_return_val_if_fail (CUMEM_IS_TENSOR (self), FALSE);
  g_return_val_if_fail (CUMEM_IS_TENSOR (source), FALSE);
  g_return_val_if_fail (stream == NULL || CUMEM_IS_STREAM (stream), FALSE);
  g_return_val_if_fail (error == NULL || *error == NULL, FALSE);

  return cumem_tensor_acquire (self, CUMEM_ACCESS_WRITE, &to, error) &&
         cumem_tensor_acquire (source, CUMEM_ACCESS_READ, &from, error) &&
         cumem_tensor_check_dtype (source, self->dtype, error) && check_same_shape (&to, &from, error) &&
         run (&(Work){ .destination = &to, .source = &from }, stream, error);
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
         run (&(Work){ .destination = &layout, .pattern = pattern }, stream, error);
}
