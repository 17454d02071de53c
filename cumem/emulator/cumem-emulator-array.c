/* CUDA arrays: packed rows at an address that the caller never learns. */
#include "config.h"

#include "cumem/emulator/cumem-emulator-memory.h"

typedef struct
{
  EmuObject object;
  EmuRegion *region;
  EmuArrayLayout layout;
} Array;

static void
destroy_array (EmuObject *object)
{
  emu_region_free (((Array *) object)->region);
  g_free (object);
}

static const EmuClass array_class = { .counted = TRUE, .destroy = destroy_array };

const EmuArrayLayout *
emu_array_find (CUarray handle)
{
  const Array *array = emu_object_find (handle, &array_class);

  return array != NULL ? &array->layout : NULL;
}

static gsize
get_channel_size (CUarray_format format)
{
  switch (format)
    {
    case CU_AD_FORMAT_UNSIGNED_INT8:
    case CU_AD_FORMAT_SIGNED_INT8:
      return 1;
    case CU_AD_FORMAT_UNSIGNED_INT16:
    case CU_AD_FORMAT_SIGNED_INT16:
    case CU_AD_FORMAT_HALF:
      return 2;
    case CU_AD_FORMAT_UNSIGNED_INT32:
    case CU_AD_FORMAT_SIGNED_INT32:
    case CU_AD_FORMAT_FLOAT:
      return 4;
    default:
      return 0;
    }
}

static gboolean
fits (const EmuDevice *device, gsize extent, CUdevice_attribute attribute)
{
  int limit;

  return emu_device_get_attribute (device, attribute, &limit) && extent > 0 && extent <= (gsize) limit;
}

static gboolean
check_extents (const EmuDevice *device, const CUDA_ARRAY3D_DESCRIPTOR *shape)
{
#define FITS(field, limit) fits (device, shape->field, CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE##limit)
  gboolean layered = (shape->Flags & CUDA_ARRAY3D_LAYERED) != 0;

  if (layered && shape->Height == 0)
    return FITS (Width, 1D_LAYERED_WIDTH) && FITS (Depth, 1D_LAYERED_LAYERS);
  if (layered)
    return FITS (Width, 2D_LAYERED_WIDTH) && FITS (Height, 2D_LAYERED_HEIGHT) && FITS (Depth, 2D_LAYERED_LAYERS);
  if (shape->Depth > 0)
    return FITS (Width, 3D_WIDTH) && FITS (Height, 3D_HEIGHT) && FITS (Depth, 3D_DEPTH);
  if (shape->Height > 0)
    return FITS (Width, 2D_WIDTH) && FITS (Height, 2D_HEIGHT);

  return FITS (Width, 1D_WIDTH);
#undef FITS
}

static gboolean
check_flags (const CUDA_ARRAY3D_DESCRIPTOR *shape)
{
  gboolean is_2d = shape->Height > 0 && shape->Depth == 0;
  guint allowed = CUDA_ARRAY3D_LAYERED | CUDA_ARRAY3D_SURFACE_LDST | (is_2d ? CUDA_ARRAY3D_TEXTURE_GATHER : 0);

  return (shape->Flags & ~allowed) == 0;
}

CUresult
emu_Array3DCreate (CUarray *handle, const CUDA_ARRAY3D_DESCRIPTOR *shape)
{
  EMU_ENTER (EMU_IN_CONTEXT | EMU_UNSAFE);
  guint channels = shape->NumChannels;
  gsize element_size = get_channel_size (shape->Format) * channels;
  EmuArrayLayout layout = { 0, element_size, element_size * shape->Width, MAX (shape->Height, 1),
                            MAX (shape->Depth, 1) };
  EmuRegion *region;
  Array *array;

  if (element_size == 0 || channels == 3 || channels > 4 || !check_flags (shape) ||
      !check_extents (call.context->device, shape))
    return CUDA_ERROR_INVALID_VALUE;

  EMU_TRY (
      emu_alloc_on_device (call.context, EMU_REGION_ARRAY, layout.row_size * layout.height * layout.depth, &region));
  layout.address = region->range.start;
  array = g_new0 (Array, 1);
  array->region = region;
  array->layout = layout;
  *handle = emu_object_add (&array->object, &array_class, call.context);
  return CUDA_SUCCESS;
}

CUresult
emu_ArrayDestroy (CUarray handle)
{
  EMU_ENTER (EMU_IN_CONTEXT | EMU_UNSAFE | EMU_RELEASES | EMU_STALLS);

  return emu_object_release (&call, handle, &array_class);
}
