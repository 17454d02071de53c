/* Slices and transposes: tensors that share the bytes of another. */
#include "config.h"

#include "cumem/objects/tensor/cumem-tensor-private.h"

#include <glib/gi18n-lib.h>
#include <inttypes.h>

static gboolean
check_axis (CumemTensor *self, guint axis, GError **error)
{
  if (!cumem_tensor_check (self, error))
    return FALSE;
  if (axis >= self->layout.rank)
    g_set_error (error, CUMEM_ERROR, CUMEM_ERROR_OUT_OF_RANGE,
                 _ ("A tensor of rank %u has no axis %u; axes count from 0"), self->layout.rank, axis);
  return axis < self->layout.rank;
}

static CumemTensor *
new_view (CumemTensor *self, const CumemLayout *layout, GError **error)
{
  return cumem_tensor_new_strided (self->memory, self->dtype, layout->shape, layout->rank, layout->strides,
                                   layout->rank, layout->offset, error);
}

/* Only the strides that reach an element were checked against the memory; arithmetic on the others could overflow. */
static void
narrow (CumemLayout *layout, guint axis, gint64 start, gint64 length, gint64 step)
{
  layout->shape[axis] = length;
  if (cumem_layout_count (layout) == 0)
    return;
  layout->offset += (gsize) (start * layout->strides[axis]);
  if (length > 1)
    layout->strides[axis] *= step;
}

/**
 * cumem_tensor_slice:
 * @self: a tensor
 * @axis: the axis to cut
 * @start: the first index to take
 * @stop: the index to stop before
 * @step: the distance between the indices; negative runs backwards
 * @error: return location for a #GError
 *
 * Makes a tensor of some of the indices along one axis, on the same bytes. Indices do not wrap around: they go from 0
 * to the axis's length, or with a negative @step from the length less one down to -1. These are the numbers that
 * Python's `slice.indices()` gives.
 *
 * Fails with %CUMEM_ERROR_OUT_OF_RANGE for any other index or a missing axis, with %CUMEM_ERROR_INVALID_ARGUMENT for
 * a @step of 0, and with %CUMEM_ERROR_CLOSED.
 *
 * Returns: (transfer full): the slice, which is empty if @stop does not lie ahead of @start
 * Since: 0.1
 */
CumemTensor *
cumem_tensor_slice (CumemTensor *self, guint axis, gint64 start, gint64 stop, gint64 step, GError **error)
{
  g_return_val_if_fail (CUMEM_IS_TENSOR (self), NULL);
  g_return_val_if_fail (error == NULL || *error == NULL, NULL);

  if (!check_axis (self, axis, error))
    return NULL;
  if (step == 0)
    {
      g_set_error_literal (error, CUMEM_ERROR, CUMEM_ERROR_INVALID_ARGUMENT,
                           _ ("The step of a slice cannot be 0; a step of 1 takes every index"));
      return NULL;
    }

  CumemLayout layout = self->layout;
  gint64 lowest = step > 0 ? 0 : -1;
  gint64 highest = layout.shape[axis] + lowest;
  if (MIN (start, stop) < lowest || MAX (start, stop) > highest)
    {
      g_set_error (
          error, CUMEM_ERROR, CUMEM_ERROR_OUT_OF_RANGE,
          _ ("Cannot slice axis %u from %" PRId64 " to %" PRId64 ": both must be between %" PRId64 " and %" PRId64),
          axis, start, stop, lowest, highest);
      return NULL;
    }

  gint64 ahead = step > 0 ? stop - start : start - stop;
  narrow (&layout, axis, start, ahead > 0 ? ABS ((ahead - 1) / step) + 1 : 0, step);
  return new_view (self, &layout, error);
}

/**
 * cumem_tensor_select:
 * @self: a tensor
 * @axis: the axis to remove
 * @index: the index to take along it
 * @error: return location for a #GError
 *
 * Makes a tensor with one axis fewer on the same bytes, such as one channel of an image.
 *
 * Fails with %CUMEM_ERROR_OUT_OF_RANGE for a missing axis or index, and with %CUMEM_ERROR_CLOSED.
 *
 * Returns: (transfer full): the elements at @index
 * Since: 0.1
 */
CumemTensor *
cumem_tensor_select (CumemTensor *self, guint axis, gint64 index, GError **error)
{
  g_return_val_if_fail (CUMEM_IS_TENSOR (self), NULL);
  g_return_val_if_fail (error == NULL || *error == NULL, NULL);

  if (!check_axis (self, axis, error))
    return NULL;

  CumemLayout layout = self->layout;
  if (index < 0 || index >= layout.shape[axis])
    {
      g_set_error (error, CUMEM_ERROR, CUMEM_ERROR_OUT_OF_RANGE,
                   _ ("Axis %u has the length %" PRId64 ", and so no index %" PRId64), axis, layout.shape[axis], index);
      return NULL;
    }

  narrow (&layout, axis, index, 1, 1);
  layout.rank--;
  for (guint i = axis; i < layout.rank; i++)
    {
      layout.shape[i] = layout.shape[i + 1];
      layout.strides[i] = layout.strides[i + 1];
    }
  return new_view (self, &layout, error);
}

/**
 * cumem_tensor_transpose:
 * @self: a tensor
 * @axis: one axis
 * @other_axis: the axis to swap it with
 * @error: return location for a #GError
 *
 * Makes a tensor with two axes swapped, on the same bytes. To move the elements, copy it into a contiguous tensor.
 *
 * Fails with %CUMEM_ERROR_OUT_OF_RANGE for a missing axis, and with %CUMEM_ERROR_CLOSED.
 *
 * Returns: (transfer full): the transposed tensor
 * Since: 0.1
 */
CumemTensor *
cumem_tensor_transpose (CumemTensor *self, guint axis, guint other_axis, GError **error)
{
  g_return_val_if_fail (CUMEM_IS_TENSOR (self), NULL);
  g_return_val_if_fail (error == NULL || *error == NULL, NULL);

  if (!check_axis (self, axis, error) || !check_axis (self, other_axis, error))
    return NULL;

  CumemLayout layout = self->layout;
  layout.shape[axis] = self->layout.shape[other_axis];
  layout.strides[axis] = self->layout.strides[other_axis];
  layout.shape[other_axis] = self->layout.shape[axis];
  layout.strides[other_axis] = self->layout.strides[axis];
  return new_view (self, &layout, error);
}
