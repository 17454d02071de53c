#include "config.h"

#include "cumem/objects/tensor/cumem-tensor-private.h"

#include <glib/gi18n-lib.h>

#include "cumem/cumem-context.h"
#include "cumem/cumem-device-memory.h"
#include "cumem/cumem-enum-types.h"
#include "cumem/objects/common/cumem-dtype-private.h"
#include "cumem/objects/memory/cumem-memory-private.h"

/**
 * SECTION:cumem-tensor
 * @title: CumemTensor
 * @short_description: Element type, shape and strides over a memory
 *
 * A #CumemTensor describes the bytes of any #CumemMemory as elements along up to eight axes. Element (i, j, …) starts
 * `offset + i * strides[0] + j * strides[1] + …` bytes into the memory. Slices and transpositions are further tensors
 * on the same bytes, and cumem_tensor_copy_from() copies between any two layouts and kinds of memory.
 *
 * A tensor keeps its bytes alive as a view does: closing the memory that it was made from does not affect it. Its
 * description never changes, and all its functions may be called from any thread.
 *
 * |[<!-- language="C" -->
 * const gint64 shape[] = { 480, 640, 3 };
 * g_autoptr (CumemTensor) frame = cumem_tensor_new (host, CUMEM_DTYPE_UINT8, shape, 3, error);
 * g_autoptr (CumemTensor) image = cumem_tensor_new_pitched (context, CUMEM_DTYPE_UINT8, shape, 3, error);
 * g_autoptr (CumemTensor) flipped = cumem_tensor_slice (frame, 0, 479, -1, -1, error);
 *
 * cumem_tensor_copy_from (image, flipped, stream, error);
 * ]|
 */

/**
 * CumemTensor:
 *
 * Elements of one type at regular distances in a #CumemMemory.
 *
 * Since: 0.1
 */

G_STATIC_ASSERT (CUMEM_TENSOR_MAX_RANK == CUMEM_LAYOUT_MAX_RANK);

/* A multiple of what textures and the driver's copies ask of a pitch on every supported GPU. */
#define PITCH_ALIGNMENT 512

enum
{
  PROP_MEMORY = 1,
  PROP_DTYPE,
  PROP_RANK,
  PROP_SHAPE,
  PROP_STRIDES,
  PROP_OFFSET,
  N_PROPS,
};

G_DEFINE_FINAL_TYPE (CumemTensor, cumem_tensor, G_TYPE_OBJECT)

static void
cumem_tensor_finalize (GObject *object)
{
  g_clear_object (&CUMEM_TENSOR (object)->memory);
  G_OBJECT_CLASS (cumem_tensor_parent_class)->finalize (object);
}

static void
cumem_tensor_get_property (GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  CumemTensor *self = CUMEM_TENSOR (object);

  switch (id)
    {
    case PROP_MEMORY:
      g_value_set_object (value, self->memory);
      break;
    case PROP_DTYPE:
      g_value_set_enum (value, (gint) self->dtype);
      break;
    case PROP_RANK:
      g_value_set_uint (value, self->layout.rank);
      break;
    case PROP_SHAPE:
    case PROP_STRIDES:
      g_value_set_variant (value,
                           g_variant_new_fixed_array (G_VARIANT_TYPE_INT64,
                                                      id == PROP_SHAPE ? self->layout.shape : self->layout.strides,
                                                      self->layout.rank, sizeof (gint64)));
      break;
    case PROP_OFFSET:
      g_value_set_uint64 (value, self->layout.offset);
      break;
    default:
      G_OBJECT_WARN_INVALID_PROPERTY_ID (object, id, pspec);
    }
}

static void
cumem_tensor_class_init (CumemTensorClass *klass)
{
  const GParamFlags flags = G_PARAM_READABLE | G_PARAM_STATIC_STRINGS;
  GObjectClass *object_class = G_OBJECT_CLASS (klass);
  GParamSpec *properties[N_PROPS] = { NULL };

  object_class->finalize = cumem_tensor_finalize;
  object_class->get_property = cumem_tensor_get_property;

  /**
   * CumemTensor:memory:
   *
   * The tensor's own view of the memory that holds its elements.
   *
   * Since: 0.1
   */
  properties[PROP_MEMORY] = g_param_spec_object ("memory", NULL, NULL, CUMEM_TYPE_MEMORY, flags);
  /**
   * CumemTensor:dtype:
   *
   * The type of the elements.
   *
   * Since: 0.1
   */
  properties[PROP_DTYPE] = g_param_spec_enum ("dtype", NULL, NULL, CUMEM_TYPE_DTYPE, CUMEM_DTYPE_BOOL, flags);
  /**
   * CumemTensor:rank:
   *
   * The number of axes.
   *
   * Since: 0.1
   */
  properties[PROP_RANK] = g_param_spec_uint ("rank", NULL, NULL, 0, CUMEM_TENSOR_MAX_RANK, 0, flags);
  /**
   * CumemTensor:shape:
   *
   * The length of each axis, as a #GVariant of the type `ax`.
   *
   * Since: 0.1
   */
  properties[PROP_SHAPE] = g_param_spec_variant ("shape", NULL, NULL, G_VARIANT_TYPE ("ax"), NULL, flags);
  /**
   * CumemTensor:strides:
   *
   * The bytes from one element to the next along each axis, as a #GVariant of the type `ax`.
   *
   * Since: 0.1
   */
  properties[PROP_STRIDES] = g_param_spec_variant ("strides", NULL, NULL, G_VARIANT_TYPE ("ax"), NULL, flags);
  /**
   * CumemTensor:offset:
   *
   * The bytes from the start of #CumemTensor:memory to element 0.
   *
   * Since: 0.1
   */
  properties[PROP_OFFSET] = g_param_spec_uint64 ("offset", NULL, NULL, 0, G_MAXUINT64, 0, flags);

  g_object_class_install_properties (object_class, N_PROPS, properties);
}

static void
cumem_tensor_init (CumemTensor *self)
{
}

CumemTensor *
cumem_tensor_new_take (CumemMemory *memory, CumemDType dtype, const CumemLayout *layout)
{
  CumemTensor *self = g_object_new (CUMEM_TYPE_TENSOR, NULL);

  self->memory = memory;
  self->dtype = dtype;
  self->layout = *layout;
  self->layout.span = (CumemSpan){ 0 };
  return self;
}

gboolean
cumem_tensor_check (CumemTensor *self, GError **error)
{
  if (self->memory == NULL)
    g_set_error_literal (error, CUMEM_ERROR, CUMEM_ERROR_CLOSED,
                         _ ("This tensor was never initialised; make it with one of the cumem_tensor_new functions"));
  return self->memory != NULL;
}

gboolean
cumem_tensor_acquire (CumemTensor *self, CumemAccess access, CumemLayout *layout, GError **error)
{
  *layout = self->layout;
  if (!cumem_tensor_check (self, error) || !cumem_memory_acquire (self->memory, access, &layout->span, error))
    return FALSE;

  cumem_layout_trim (layout);
  return !(access & CUMEM_ACCESS_WRITE) || cumem_layout_check_distinct (layout, error);
}

static gboolean
check_inside (const CumemLayout *layout, gsize offset, gsize size, GError **error)
{
  if (offset >= layout->offset && offset <= size && layout->span.size - layout->offset <= size - offset)
    return TRUE;

  g_autofree char *shape = cumem_layout_format (layout->shape, layout->rank);
  g_autofree char *strides = cumem_layout_format (layout->strides, layout->rank);
  g_set_error (error, CUMEM_ERROR, CUMEM_ERROR_OUT_OF_RANGE,
               _ ("A tensor of the shape %s with the strides %s needs %zu bytes before its offset %zu and %zu from "
                  "there on, but the memory has %zu bytes"),
               shape, strides, layout->offset, offset, layout->span.size - layout->offset, size);
  return FALSE;
}

/**
 * cumem_tensor_new:
 * @memory: memory of any kind
 * @dtype: the type of the elements
 * @shape: (array length=rank) (nullable): the length of each axis
 * @rank: the number of axes; with 0 the tensor is one element
 * @error: return location for a #GError
 *
 * Describes the start of @memory as packed elements in C order, where the last axis runs fastest. Fails as
 * cumem_tensor_new_strided() does.
 *
 * Returns: (transfer full): the tensor
 * Since: 0.1
 */
CumemTensor *
cumem_tensor_new (CumemMemory *memory, CumemDType dtype, const gint64 *shape, gsize rank, GError **error)
{
  return cumem_tensor_new_strided (memory, dtype, shape, rank, NULL, 0, 0, error);
}

/**
 * cumem_tensor_new_strided:
 * @memory: memory of any kind
 * @dtype: the type of the elements
 * @shape: (array length=rank) (nullable): the length of each axis
 * @rank: the number of axes
 * @strides: (array length=n_strides) (nullable): the bytes from one element to the next along each axis; they may be
 *   negative, 0, or not a multiple of the element's size
 * @n_strides: @rank, or 0 for C order
 * @offset: the bytes from the start of @memory to element 0
 * @error: return location for a #GError
 *
 * Describes elements at any regular distances in @memory.
 *
 * Fails with %CUMEM_ERROR_INVALID_ARGUMENT for more than %CUMEM_TENSOR_MAX_RANK axes, a negative length or a size that
 * overflows, with %CUMEM_ERROR_OUT_OF_RANGE if an element lies outside @memory, and with %CUMEM_ERROR_CLOSED.
 *
 * Returns: (transfer full): the tensor
 * Since: 0.1
 */
CumemTensor *
cumem_tensor_new_strided (CumemMemory *memory, CumemDType dtype, const gint64 *shape, gsize rank, const gint64 *strides,
                          gsize n_strides, gsize offset, GError **error)
{
  g_autoptr (CumemMemory) view = NULL;
  CumemLayout layout;

  g_return_val_if_fail (CUMEM_IS_MEMORY (memory), NULL);
  g_return_val_if_fail (shape != NULL || rank == 0, NULL);
  g_return_val_if_fail (strides != NULL || n_strides == 0, NULL);
  g_return_val_if_fail (error == NULL || *error == NULL, NULL);

  if (!cumem_dtype_check (dtype, error) ||
      !cumem_layout_init (&layout, cumem_dtype_get_size (dtype), shape, rank, strides, n_strides, error))
    return NULL;
  view = cumem_memory_view (memory, 0, cumem_memory_get_size (memory), error);
  if (view == NULL || !check_inside (&layout, offset, cumem_memory_get_size (view), error))
    return NULL;

  layout.offset = offset;
  return cumem_tensor_new_take (g_steal_pointer (&view), dtype, &layout);
}

/**
 * cumem_tensor_new_empty:
 * @pool: where the memory comes from, which decides its kind
 * @dtype: the type of the elements
 * @shape: (array length=rank): the length of each axis
 * @rank: the number of axes
 * @stream: (nullable): as for cumem_pool_alloc()
 * @error: return location for a #GError
 *
 * Makes a tensor with packed elements in C order, in new memory whose contents are undefined.
 *
 * Fails as cumem_tensor_new() and cumem_pool_alloc() do.
 *
 * Returns: (transfer full): the tensor
 * Since: 0.2
 */
CumemTensor *
cumem_tensor_new_empty (CumemPool *pool, CumemDType dtype, const gint64 *shape, gsize rank, CumemStream *stream,
                        GError **error)
{
  CumemLayout layout;
  CumemMemory *memory;

  g_return_val_if_fail (CUMEM_IS_POOL (pool), NULL);
  g_return_val_if_fail (shape != NULL || rank == 0, NULL);
  g_return_val_if_fail (stream == NULL || CUMEM_IS_STREAM (stream), NULL);
  g_return_val_if_fail (error == NULL || *error == NULL, NULL);

  if (!cumem_dtype_check (dtype, error) ||
      !cumem_layout_init (&layout, cumem_dtype_get_size (dtype), shape, rank, NULL, 0, error))
    return NULL;
  memory = cumem_pool_alloc (pool, layout.span.size, CUMEM_ALLOC_FLAGS_NONE, stream, error);
  return memory != NULL ? cumem_tensor_new_take (memory, dtype, &layout) : NULL;
}

/**
 * cumem_tensor_new_pitched:
 * @context: the context to allocate in
 * @dtype: the type of the elements
 * @shape: (array length=rank): the rows, then the lengths within a row, such as height, width and channels
 * @rank: the number of axes, at least 2
 * @error: return location for a #GError
 *
 * Allocates device memory for an image whose packed rows are padded to a multiple of 512 bytes. The pitch is the first
 * stride, and the contents are undefined.
 *
 * Fails with %CUMEM_ERROR_INVALID_ARGUMENT for a bad shape, and as cumem_device_memory_new() does.
 *
 * Returns: (transfer full): the tensor
 * Since: 0.1
 */
CumemTensor *
cumem_tensor_new_pitched (CumemContext *context, CumemDType dtype, const gint64 *shape, gsize rank, GError **error)
{
  CumemLayout packed;
  CumemLayout layout;

  g_return_val_if_fail (CUMEM_IS_CONTEXT (context), NULL);
  g_return_val_if_fail (shape != NULL || rank == 0, NULL);
  g_return_val_if_fail (error == NULL || *error == NULL, NULL);

  if (rank < 2)
    {
      g_set_error (error, CUMEM_ERROR, CUMEM_ERROR_INVALID_ARGUMENT,
                   _ ("A pitched tensor needs at least 2 axes, for its rows and columns, not %zu"), rank);
      return NULL;
    }
  if (!cumem_dtype_check (dtype, error) ||
      !cumem_layout_init (&packed, cumem_dtype_get_size (dtype), shape, rank, NULL, 0, error))
    return NULL;
  packed.strides[0] = (packed.strides[0] + PITCH_ALIGNMENT - 1) / PITCH_ALIGNMENT * PITCH_ALIGNMENT;
  if (!cumem_layout_init (&layout, packed.element_size, shape, rank, packed.strides, rank, error))
    return NULL;

  /* The last row is padded too, for kernels that work in whole pitches. */
  gsize size = layout.span.size > 0 ? (gsize) (shape[0] * layout.strides[0]) : 0;
  CumemDeviceMemory *memory = cumem_device_memory_new (context, size, error);
  return memory != NULL ? cumem_tensor_new_take (CUMEM_MEMORY (memory), dtype, &layout) : NULL;
}

/**
 * cumem_tensor_get_memory:
 * @self: a tensor
 *
 * Gets the tensor's own view of the memory that holds its elements. A slice has all the bytes of the tensor that it
 * was cut from, and another offset. Closing this view closes the tensor.
 *
 * Returns: (transfer none) (nullable): the memory, or %NULL if no constructor made @self
 * Since: 0.1
 */
CumemMemory *
cumem_tensor_get_memory (CumemTensor *self)
{
  g_return_val_if_fail (CUMEM_IS_TENSOR (self), NULL);

  return self->memory;
}

/**
 * cumem_tensor_get_dtype:
 * @self: a tensor
 *
 * Gets the type of the elements.
 *
 * Returns: the type
 * Since: 0.1
 */
CumemDType
cumem_tensor_get_dtype (CumemTensor *self)
{
  g_return_val_if_fail (CUMEM_IS_TENSOR (self), CUMEM_DTYPE_BOOL);

  return self->dtype;
}

/**
 * cumem_tensor_get_rank:
 * @self: a tensor
 *
 * Gets the number of axes.
 *
 * Returns: 0 to %CUMEM_TENSOR_MAX_RANK
 * Since: 0.1
 */
guint
cumem_tensor_get_rank (CumemTensor *self)
{
  g_return_val_if_fail (CUMEM_IS_TENSOR (self), 0);

  return self->layout.rank;
}

/**
 * cumem_tensor_get_shape:
 * @self: a tensor
 * @rank: (out) (optional): return location for the number of axes
 *
 * Gets the length of each axis.
 *
 * Returns: (array length=rank) (transfer none): the lengths
 * Since: 0.1
 */
const gint64 *
cumem_tensor_get_shape (CumemTensor *self, gsize *rank)
{
  g_return_val_if_fail (CUMEM_IS_TENSOR (self), NULL);

  if (rank != NULL)
    *rank = self->layout.rank;
  return self->layout.shape;
}

/**
 * cumem_tensor_get_strides:
 * @self: a tensor
 * @rank: (out) (optional): return location for the number of axes
 *
 * Gets the distance from one element to the next along each axis.
 *
 * Returns: (array length=rank) (transfer none): the strides, in bytes
 * Since: 0.1
 */
const gint64 *
cumem_tensor_get_strides (CumemTensor *self, gsize *rank)
{
  g_return_val_if_fail (CUMEM_IS_TENSOR (self), NULL);

  if (rank != NULL)
    *rank = self->layout.rank;
  return self->layout.strides;
}

/**
 * cumem_tensor_get_offset:
 * @self: a tensor
 *
 * Gets the distance from the start of cumem_tensor_get_memory() to element 0.
 *
 * Returns: the offset in bytes
 * Since: 0.1
 */
gsize
cumem_tensor_get_offset (CumemTensor *self)
{
  g_return_val_if_fail (CUMEM_IS_TENSOR (self), 0);

  return self->layout.offset;
}

/**
 * cumem_tensor_get_address:
 * @self: a tensor
 *
 * Gets the address of element 0. Use it inside a bracket on cumem_tensor_get_memory().
 *
 * Returns: the address, or 0 if the tensor is closed
 * Since: 0.1
 */
guint64
cumem_tensor_get_address (CumemTensor *self)
{
  g_return_val_if_fail (CUMEM_IS_TENSOR (self), 0);

  if (self->memory == NULL || cumem_memory_is_closed (self->memory))
    return 0;
  return cumem_memory_get_address (self->memory) + self->layout.offset;
}

/**
 * cumem_tensor_get_n_elements:
 * @self: a tensor
 *
 * Counts the elements.
 *
 * Returns: the product of the lengths
 * Since: 0.1
 */
gsize
cumem_tensor_get_n_elements (CumemTensor *self)
{
  g_return_val_if_fail (CUMEM_IS_TENSOR (self), 0);

  return self->memory != NULL ? cumem_layout_count (&self->layout) : 0;
}

/**
 * cumem_tensor_is_contiguous:
 * @self: a tensor
 *
 * Tells whether the elements are packed in C order.
 *
 * Returns: %TRUE if they are, or if there are none
 * Since: 0.1
 */
gboolean
cumem_tensor_is_contiguous (CumemTensor *self)
{
  g_return_val_if_fail (CUMEM_IS_TENSOR (self), FALSE);

  return cumem_layout_is_contiguous (&self->layout);
}

/**
 * cumem_tensor_close:
 * @self: a tensor
 *
 * Drops this tensor's hold on its bytes now, as cumem_memory_close() does. Its slices and exports live on, and later
 * calls on it fail with %CUMEM_ERROR_CLOSED. Calling it again does nothing.
 *
 * Since: 0.1
 */
void
cumem_tensor_close (CumemTensor *self)
{
  g_return_if_fail (CUMEM_IS_TENSOR (self));

  if (self->memory != NULL)
    cumem_memory_close (self->memory);
}
