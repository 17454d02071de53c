#include "config.h"

#include "cumem/objects/tensor/cumem-array-private.h"

#include <glib/gi18n-lib.h>

#include "cumem/base/cumem-process.h"
#include "cumem/cumem-enum-types.h"
#include "cumem/objects/common/cumem-dtype-private.h"
#include "cumem/objects/context/cumem-context-private.h"
#include "cumem/transfer/scatter/cumem-layout.h"

/**
 * SECTION:cumem-array
 * @title: CumemArray
 * @short_description: A CUDA array, for textures and surfaces
 *
 * A #CumemArray holds texels in the GPU's own layout. It has no address, so it is not a #CumemMemory: elements get in
 * and out through a #CumemTensor, and kernels reach them through a texture or surface made from the array's handle.
 *
 * Copies and fills take effect in the order of the calls, whatever their streams, and dropping an array never waits.
 * All functions may be called from any thread.
 *
 * |[<!-- language="C" -->
 * g_autoptr (CumemArray) array
 *     = cumem_array_new (context, CUMEM_DTYPE_UINT8, 4, 640, 480, 0, CUMEM_ARRAY_FLAGS_NONE, error);
 *
 * cumem_array_copy_from (array, rgba_image, stream, error);
 * resource.res.array.hArray = (CUarray) cumem_array_get_handle (array);
 * ]|
 */

/**
 * CumemArray:
 *
 * A CUDA array of one, two or three dimensions, or of layers.
 *
 * Since: 0.1
 */

enum
{
  PROP_CONTEXT = 1,
  PROP_DTYPE,
  PROP_CHANNELS,
  PROP_WIDTH,
  PROP_HEIGHT,
  PROP_DEPTH,
  PROP_FLAGS,
  N_PROPS,
};

G_DEFINE_FINAL_TYPE (CumemArray, cumem_array, G_TYPE_OBJECT)

static void
cumem_array_finalize (GObject *object)
{
  CumemArray *self = CUMEM_ARRAY (object);

  g_clear_pointer (&self->block, cumem_block_unref);
  g_clear_object (&self->context);
  g_mutex_clear (&self->lock);
  G_OBJECT_CLASS (cumem_array_parent_class)->finalize (object);
}

static void
cumem_array_get_property (GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  CumemArray *self = CUMEM_ARRAY (object);

  switch (id)
    {
    case PROP_CONTEXT:
      g_value_set_object (value, self->context);
      break;
    case PROP_DTYPE:
      g_value_set_enum (value, (gint) self->dtype);
      break;
    case PROP_CHANNELS:
      g_value_set_uint (value, self->channels);
      break;
    case PROP_WIDTH:
      g_value_set_uint64 (value, self->width);
      break;
    case PROP_HEIGHT:
      g_value_set_uint64 (value, self->height);
      break;
    case PROP_DEPTH:
      g_value_set_uint64 (value, self->depth);
      break;
    case PROP_FLAGS:
      g_value_set_flags (value, self->flags);
      break;
    default:
      G_OBJECT_WARN_INVALID_PROPERTY_ID (object, id, pspec);
    }
}

static void
cumem_array_class_init (CumemArrayClass *klass)
{
  const GParamFlags flags = G_PARAM_READABLE | G_PARAM_STATIC_STRINGS;
  GObjectClass *object_class = G_OBJECT_CLASS (klass);
  GParamSpec *properties[N_PROPS] = { NULL };

  object_class->finalize = cumem_array_finalize;
  object_class->get_property = cumem_array_get_property;

  /**
   * CumemArray:context:
   *
   * The context that holds the array.
   *
   * Since: 0.1
   */
  properties[PROP_CONTEXT] = g_param_spec_object ("context", NULL, NULL, CUMEM_TYPE_CONTEXT, flags);
  /**
   * CumemArray:dtype:
   *
   * The type of each channel.
   *
   * Since: 0.1
   */
  properties[PROP_DTYPE] = g_param_spec_enum ("dtype", NULL, NULL, CUMEM_TYPE_DTYPE, CUMEM_DTYPE_BOOL, flags);
  /**
   * CumemArray:channels:
   *
   * The number of elements in a texel.
   *
   * Since: 0.1
   */
  properties[PROP_CHANNELS] = g_param_spec_uint ("channels", NULL, NULL, 0, 4, 0, flags);
  /**
   * CumemArray:width:
   *
   * The number of texels in a row.
   *
   * Since: 0.1
   */
  properties[PROP_WIDTH] = g_param_spec_uint64 ("width", NULL, NULL, 0, G_MAXUINT64, 0, flags);
  /**
   * CumemArray:height:
   *
   * The number of rows.
   *
   * Since: 0.1
   */
  properties[PROP_HEIGHT] = g_param_spec_uint64 ("height", NULL, NULL, 0, G_MAXUINT64, 0, flags);
  /**
   * CumemArray:depth:
   *
   * The number of planes or layers.
   *
   * Since: 0.1
   */
  properties[PROP_DEPTH] = g_param_spec_uint64 ("depth", NULL, NULL, 0, G_MAXUINT64, 0, flags);
  /**
   * CumemArray:flags:
   *
   * The flags that the array was made with.
   *
   * Since: 0.1
   */
  properties[PROP_FLAGS] = g_param_spec_flags ("flags", NULL, NULL, CUMEM_TYPE_ARRAY_FLAGS, 0, flags);

  g_object_class_install_properties (object_class, N_PROPS, properties);
}

static void
cumem_array_init (CumemArray *self)
{
  g_mutex_init (&self->lock);
}

static gboolean
describe_texel (CUDA_ARRAY3D_DESCRIPTOR *descriptor, CumemDType dtype, guint channels, GError **error)
{
  static const CUarray_format formats[CUMEM_N_DTYPES] = {
    [CUMEM_DTYPE_INT8] = CU_AD_FORMAT_SIGNED_INT8,   [CUMEM_DTYPE_UINT8] = CU_AD_FORMAT_UNSIGNED_INT8,
    [CUMEM_DTYPE_INT16] = CU_AD_FORMAT_SIGNED_INT16, [CUMEM_DTYPE_UINT16] = CU_AD_FORMAT_UNSIGNED_INT16,
    [CUMEM_DTYPE_INT32] = CU_AD_FORMAT_SIGNED_INT32, [CUMEM_DTYPE_UINT32] = CU_AD_FORMAT_UNSIGNED_INT32,
    [CUMEM_DTYPE_FLOAT16] = CU_AD_FORMAT_HALF,       [CUMEM_DTYPE_FLOAT32] = CU_AD_FORMAT_FLOAT,
  };

  if (!cumem_dtype_check (dtype, error))
    return FALSE;
  if (formats[dtype] == 0)
    {
      g_set_error (error, CUMEM_ERROR, CUMEM_ERROR_NOT_SUPPORTED,
                   _ ("A CUDA array cannot hold %s; use float16, float32 or integers of up to 32 bits"),
                   cumem_dtype_get_name (dtype));
      return FALSE;
    }
  if (channels != 1 && channels != 2 && channels != 4)
    {
      g_set_error (error, CUMEM_ERROR, CUMEM_ERROR_INVALID_ARGUMENT, _ ("A CUDA array has 1, 2 or 4 channels, not %u"),
                   channels);
      return FALSE;
    }

  descriptor->Format = formats[dtype];
  descriptor->NumChannels = channels;
  return TRUE;
}

static gboolean
describe_extent (CUDA_ARRAY3D_DESCRIPTOR *descriptor, gsize width, gsize height, gsize depth, CumemArrayFlags flags,
                 GError **error)
{
  gboolean layered = (flags & CUMEM_ARRAY_FLAGS_LAYERED) != 0;
  const char *reason = NULL;

  if (flags & ~(CUMEM_ARRAY_FLAGS_LAYERED | CUMEM_ARRAY_FLAGS_SURFACE))
    reason = _ ("there are unknown flags");
  else if (width == 0)
    reason = _ ("the width cannot be 0");
  else if (MAX (width, MAX (height, depth)) > G_MAXINT32)
    reason = _ ("no GPU has arrays that large");
  else if (layered && depth == 0)
    reason = _ ("a layered array needs a depth, which counts its layers");
  else if (!layered && depth > 0 && height == 0)
    reason = _ ("only a layered array can have a depth without a height");
  if (reason != NULL)
    {
      g_set_error (error, CUMEM_ERROR, CUMEM_ERROR_INVALID_ARGUMENT,
                   /* Translators: %s is a clause such as "the width cannot be 0". */
                   _ ("Cannot make a CUDA array of width %zu, height %zu and depth %zu: %s"), width, height, depth,
                   reason);
      return FALSE;
    }

  descriptor->Width = width;
  descriptor->Height = height;
  descriptor->Depth = depth;
  descriptor->Flags =
      (layered ? CUDA_ARRAY3D_LAYERED : 0) | (flags & CUMEM_ARRAY_FLAGS_SURFACE ? CUDA_ARRAY3D_SURFACE_LDST : 0);
  return TRUE;
}

/**
 * cumem_array_new:
 * @context: the context to allocate in
 * @dtype: the type of each channel: float16, float32 or an integer of up to 32 bits
 * @channels: 1, 2 or 4
 * @width: the texels in a row
 * @height: the rows, or 0 for one dimension
 * @depth: the planes of a 3D array or the layers of a layered one, else 0
 * @flags: how the array is laid out and used
 * @error: return location for a #GError
 *
 * Allocates a CUDA array with undefined contents.
 *
 * Fails with %CUMEM_ERROR_NOT_SUPPORTED for another type, with %CUMEM_ERROR_INVALID_ARGUMENT for extents that are
 * invalid or exceed the GPU's limits, and with %CUMEM_ERROR_OUT_OF_MEMORY.
 *
 * Returns: (transfer full): the array
 * Since: 0.1
 */
CumemArray *
cumem_array_new (CumemContext *context, CumemDType dtype, guint channels, gsize width, gsize height, gsize depth,
                 CumemArrayFlags flags, GError **error)
{
  const gint64 shape[CUMEM_N_AXES] = { (gint64) MAX (depth, 1), (gint64) MAX (height, 1), (gint64) width, channels };
  CUDA_ARRAY3D_DESCRIPTOR descriptor = { 0 };
  CumemLayout layout;

  g_return_val_if_fail (CUMEM_IS_CONTEXT (context), NULL);
  g_return_val_if_fail (error == NULL || *error == NULL, NULL);

  if (!cumem_context_check (context, error) || !describe_texel (&descriptor, dtype, channels, error) ||
      !describe_extent (&descriptor, width, height, depth, flags, error) ||
      !cumem_layout_init (&layout, cumem_dtype_get_size (dtype), shape, CUMEM_N_AXES, NULL, 0, error))
    return NULL;
  CumemBlock *block = cumem_cuda_array_new (cumem_context_get_gpu (context), &descriptor, layout.span.size, error);
  if (block == NULL)
    return NULL;

  CumemArray *self = g_object_new (CUMEM_TYPE_ARRAY, NULL);
  self->context = g_object_ref (context);
  self->dtype = dtype;
  self->channels = channels;
  self->width = width;
  self->height = height;
  self->depth = depth;
  self->flags = flags;
  self->layout = layout;
  self->block = block;
  return self;
}

gboolean
cumem_array_acquire (CumemArray *self, CumemLayout *layout, GError **error)
{
  if (!cumem_process_check (error))
    return FALSE;

  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);
  if (self->block == NULL)
    {
      g_set_error_literal (error, CUMEM_ERROR, CUMEM_ERROR_CLOSED,
                           self->context != NULL
                               ? _ ("This CUDA array is closed")
                               : _ ("This CUDA array was never initialised; make it with cumem_array_new()"));
      return FALSE;
    }

  *layout = self->layout;
  layout->span.block = cumem_block_ref (self->block);
  return TRUE;
}

/**
 * cumem_array_get_context:
 * @self: an array
 *
 * Gets the context that holds the array.
 *
 * Returns: (transfer none) (nullable): the context, or %NULL if no constructor made @self
 * Since: 0.1
 */
CumemContext *
cumem_array_get_context (CumemArray *self)
{
  g_return_val_if_fail (CUMEM_IS_ARRAY (self), NULL);

  return self->context;
}

/**
 * cumem_array_get_dtype:
 * @self: an array
 *
 * Gets the type of each channel.
 *
 * Returns: the type
 * Since: 0.1
 */
CumemDType
cumem_array_get_dtype (CumemArray *self)
{
  g_return_val_if_fail (CUMEM_IS_ARRAY (self), CUMEM_DTYPE_BOOL);

  return self->dtype;
}

/**
 * cumem_array_get_channels:
 * @self: an array
 *
 * Gets the number of elements in a texel.
 *
 * Returns: 1, 2 or 4
 * Since: 0.1
 */
guint
cumem_array_get_channels (CumemArray *self)
{
  g_return_val_if_fail (CUMEM_IS_ARRAY (self), 0);

  return self->channels;
}

/**
 * cumem_array_get_width:
 * @self: an array
 *
 * Gets the number of texels in a row.
 *
 * Returns: the width
 * Since: 0.1
 */
gsize
cumem_array_get_width (CumemArray *self)
{
  g_return_val_if_fail (CUMEM_IS_ARRAY (self), 0);

  return self->width;
}

/**
 * cumem_array_get_height:
 * @self: an array
 *
 * Gets the number of rows.
 *
 * Returns: the height, which is 0 for one dimension
 * Since: 0.1
 */
gsize
cumem_array_get_height (CumemArray *self)
{
  g_return_val_if_fail (CUMEM_IS_ARRAY (self), 0);

  return self->height;
}

/**
 * cumem_array_get_depth:
 * @self: an array
 *
 * Gets the number of planes or layers.
 *
 * Returns: the depth, which is 0 for an array with neither
 * Since: 0.1
 */
gsize
cumem_array_get_depth (CumemArray *self)
{
  g_return_val_if_fail (CUMEM_IS_ARRAY (self), 0);

  return self->depth;
}

/**
 * cumem_array_get_flags:
 * @self: an array
 *
 * Gets the flags that the array was made with.
 *
 * Returns: the flags
 * Since: 0.1
 */
CumemArrayFlags
cumem_array_get_flags (CumemArray *self)
{
  g_return_val_if_fail (CUMEM_IS_ARRAY (self), CUMEM_ARRAY_FLAGS_NONE);

  return self->flags;
}

/**
 * cumem_array_get_handle:
 * @self: an array
 *
 * Gets the driver's `CUarray`, to make a texture or a surface of. Cumem does not see the kernels that use it: launch
 * them on the stream of the array's copies, and keep the array until they have ended.
 *
 * Returns: the handle, or 0 if the array is closed
 * Since: 0.1
 */
guint64
cumem_array_get_handle (CumemArray *self)
{
  g_return_val_if_fail (CUMEM_IS_ARRAY (self), 0);

  if (cumem_process_is_forked ())
    return 0;

  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);
  return self->block != NULL ? (guintptr) cumem_cuda_array_get_handle (self->block) : 0;
}

/**
 * cumem_array_close:
 * @self: an array
 *
 * Frees the array as soon as its queued copies have ended, without waiting for them. Later calls on it fail with
 * %CUMEM_ERROR_CLOSED. Calling it again does nothing.
 *
 * Since: 0.1
 */
void
cumem_array_close (CumemArray *self)
{
  g_return_if_fail (CUMEM_IS_ARRAY (self));

  if (cumem_process_is_forked ())
    return;

  g_mutex_lock (&self->lock);
  CumemBlock *block = g_steal_pointer (&self->block);
  g_mutex_unlock (&self->lock);
  g_clear_pointer (&block, cumem_block_unref);
}
