#include "config.h"

#include "cumem/transfer/scatter/cumem-cuda-array.h"

#include <glib/gi18n-lib.h>

#include "cumem/core/backing/cumem-allocate.h"
#include "cumem/core/pool/cumem-cache.h"
#include "cumem/core/pool/cumem-scratch.h"
#include "cumem/transfer/copy/cumem-fill.h"
#include "cumem/transfer/scatter/cumem-layout.h"

/* Bounds the scratch memory of an array with many planes. */
#define MAX_SLAB_SIZE ((gsize) 64 << 20)

typedef enum
{
  INTO_ARRAY,
  OUT_OF_ARRAY,
} Direction;

static void
destroy_array (CumemBlock *block)
{
  block->gpu->driver->ArrayDestroy (cumem_cuda_array_get_handle (block));
}

static const CumemBacking array_backing = { .free = destroy_array, .stalls = TRUE };

typedef struct
{
  CumemGpu *gpu;
  const CUDA_ARRAY3D_DESCRIPTOR *descriptor;
  gsize size;
} Request;

static gpointer
create_array (gpointer data, GError **error)
{
  const Request *request = data;
  const CUDA_ARRAY3D_DESCRIPTOR *descriptor = request->descriptor;
  CumemGpu *gpu = request->gpu;
  g_auto (CumemScope) scope = { 0 };
  CUarray handle = NULL;

  if (!cumem_scope_enter (&scope, gpu, error))
    return NULL;

  CUresult result = gpu->driver->Array3DCreate (&handle, descriptor);
  if (result == CUDA_SUCCESS)
    return cumem_block_new (gpu, CUMEM_MEMORY_KIND_DEVICE, 0, request->size, &array_backing, handle);

  if (result == CUDA_ERROR_INVALID_VALUE)
    cumem_driver_fail (gpu->driver, result, error,
                       _ ("Cannot make a CUDA array of width %zu, height %zu and depth %zu on %s, which has a maximum "
                          "for each dimension"),
                       descriptor->Width, descriptor->Height, descriptor->Depth, gpu->device_info.name);
  else
    cumem_allocate_fail (gpu, CUMEM_MEMORY_KIND_DEVICE, request->size, result, error);
  return NULL;
}

CumemBlock *
cumem_cuda_array_new (CumemGpu *gpu, const CUDA_ARRAY3D_DESCRIPTOR *descriptor, gsize size, GError **error)
{
  return cumem_reclaim_and_retry (gpu, CUMEM_MEMORY_KIND_DEVICE, create_array, &(Request){ gpu, descriptor, size },
                                  error);
}

static gint64
get_pitch (const CumemLayout *array, const CumemLayout *linear)
{
  if (linear->shape[CUMEM_AXIS_HEIGHT] > 1)
    return linear->strides[CUMEM_AXIS_HEIGHT];
  return linear->shape[CUMEM_AXIS_DEPTH] > 1 ? linear->strides[CUMEM_AXIS_DEPTH] : array->strides[CUMEM_AXIS_HEIGHT];
}

/* Whether the driver's 3D copy can describe the layout. Pageable memory is left to staging, which is faster. */
static gboolean
is_pitched (const CumemLayout *array, const CumemLayout *linear)
{
  const CumemGpu *gpu = array->span.block->gpu;
  gint64 texel = array->strides[CUMEM_AXIS_WIDTH];
  gint64 pitch = get_pitch (array, linear);
  gint64 plane = linear->strides[CUMEM_AXIS_DEPTH];

  if (cumem_span_get_device_address (&linear->span, gpu) == 0 ||
      cumem_span_get_kind (&linear->span) == CUMEM_MEMORY_KIND_MANAGED)
    return FALSE;
  for (guint axis = CUMEM_AXIS_WIDTH; axis < CUMEM_N_AXES; axis++)
    if (linear->shape[axis] > 1 && linear->strides[axis] != array->strides[axis])
      return FALSE;
  if (pitch < array->strides[CUMEM_AXIS_HEIGHT] || pitch > gpu->device_info.max_pitch || pitch % texel != 0 ||
      (linear->span.address + linear->offset) % (guint64) texel != 0)
    return FALSE;
  return linear->shape[CUMEM_AXIS_DEPTH] == 1 ||
         (plane % pitch == 0 && plane / pitch >= linear->shape[CUMEM_AXIS_HEIGHT]);
}

/* Copies a pitched layout to or from the array's planes from `z` on. */
static CUresult
copy_pitched (CUstream stream, const CumemLayout *array, gint64 z, const CumemLayout *linear, Direction direction)
{
  CUmemorytype type = cumem_span_is_on_host (&linear->span) ? CU_MEMORYTYPE_HOST : CU_MEMORYTYPE_DEVICE;
  void *host = type == CU_MEMORYTYPE_HOST ? cumem_span_get_pointer (&linear->span) + linear->offset : NULL;
  CUdeviceptr device = type == CU_MEMORYTYPE_DEVICE ? linear->span.address + linear->offset : 0;
  gsize pitch = (gsize) get_pitch (array, linear);
  CUDA_MEMCPY3D copy = {
    .WidthInBytes = (gsize) array->strides[CUMEM_AXIS_HEIGHT],
    .Height = (gsize) linear->shape[CUMEM_AXIS_HEIGHT],
    .Depth = (gsize) linear->shape[CUMEM_AXIS_DEPTH],
  };
  gsize rows = copy.Depth > 1 ? (gsize) linear->strides[CUMEM_AXIS_DEPTH] / pitch : copy.Height;

  if (direction == INTO_ARRAY)
    {
      copy.srcMemoryType = type;
      copy.srcHost = host;
      copy.srcDevice = device;
      copy.srcPitch = pitch;
      copy.srcHeight = rows;
      copy.dstMemoryType = CU_MEMORYTYPE_ARRAY;
      copy.dstArray = cumem_cuda_array_get_handle (array->span.block);
      copy.dstZ = (gsize) z;
    }
  else
    {
      copy.srcMemoryType = CU_MEMORYTYPE_ARRAY;
      copy.srcArray = cumem_cuda_array_get_handle (array->span.block);
      copy.srcZ = (gsize) z;
      copy.dstMemoryType = type;
      copy.dstHost = host;
      copy.dstDevice = device;
      copy.dstPitch = pitch;
      copy.dstHeight = rows;
    }
  return array->span.block->gpu->driver->Memcpy3DAsync (&copy, stream);
}

static gboolean
check_copy (const CumemLayout *array, CUresult result, GError **error)
{
  return cumem_gpu_check (array->span.block->gpu, result, N_ ("Cannot copy to or from a CUDA array"), error);
}

static gboolean
copy_slab (CumemOperation *op, const CumemLayout *array, gint64 z, const CumemLayout *slab, Direction direction,
           GError **error)
{
  CUstream stream = cumem_operation_use_gpu (op, array->span.block->gpu, error);

  return stream != NULL && check_copy (array, copy_pitched (stream, array, z, slab, direction), error);
}

/* Packed scratch memory for as many whole planes as the bound allows. */
static gboolean
get_slab (CumemOperation *op, const CumemLayout *array, CumemLayout *slab, GError **error)
{
  gsize plane = (gsize) array->strides[CUMEM_AXIS_DEPTH];
  gsize planes = CLAMP (MAX_SLAB_SIZE / plane, 1, (gsize) array->shape[CUMEM_AXIS_DEPTH]);

  *slab = *array;
  slab->shape[CUMEM_AXIS_DEPTH] = (gint64) planes;
  return cumem_operation_get_scratch (op, array->span.block->gpu, CUMEM_MEMORY_KIND_DEVICE, planes * plane, &slab->span,
                                      error);
}

/* At most `planes` of the layout's planes, from `z` on. */
static CumemLayout
take_planes (const CumemLayout *layout, gint64 z, gint64 planes)
{
  CumemLayout part = *layout;

  part.offset += (gsize) (z * part.strides[CUMEM_AXIS_DEPTH]);
  part.shape[CUMEM_AXIS_DEPTH] = MIN (planes, part.shape[CUMEM_AXIS_DEPTH] - z);
  cumem_layout_trim (&part);
  return part;
}

static gboolean
copy_through_scratch (CumemOperation *op, const CumemLayout *array, const CumemLayout *linear, Direction direction,
                      GError **error)
{
  CumemLayout slab;
  gboolean ok = get_slab (op, array, &slab, error);

  for (gint64 z = 0; ok && z < array->shape[CUMEM_AXIS_DEPTH]; z += slab.shape[CUMEM_AXIS_DEPTH])
    {
      CumemLayout part = take_planes (linear, z, slab.shape[CUMEM_AXIS_DEPTH]);
      CumemLayout packed = take_planes (&slab, 0, part.shape[CUMEM_AXIS_DEPTH]);

      if (direction == INTO_ARRAY)
        ok = cumem_strided_copy (op, &packed, &part, error) && copy_slab (op, array, z, &packed, direction, error);
      else
        ok = copy_slab (op, array, z, &packed, direction, error) && cumem_strided_copy (op, &part, &packed, error);
    }
  return ok;
}

static gboolean
transfer (CumemOperation *op, const CumemLayout *array, const CumemLayout *linear, Direction direction, GError **error)
{
  CUMEM_TRACE ("array copy, %zu bytes, with %s", array->span.size,
               cumem_kind_get_name (cumem_span_get_kind (&linear->span)));

  if (is_pitched (array, linear))
    {
      CUstream stream = cumem_operation_use_gpu (op, array->span.block->gpu, error);
      if (stream == NULL)
        return FALSE;

      /* The driver is free to refuse a pitch that it did not choose itself. */
      CUresult result = copy_pitched (stream, array, 0, linear, direction);
      if (result != CUDA_ERROR_INVALID_VALUE)
        return check_copy (array, result, error);
    }
  return copy_through_scratch (op, array, linear, direction, error);
}

gboolean
cumem_cuda_array_upload (CumemOperation *op, const CumemLayout *array, const CumemLayout *source, GError **error)
{
  return transfer (op, array, source, INTO_ARRAY, error);
}

gboolean
cumem_cuda_array_download (CumemOperation *op, const CumemLayout *array, const CumemLayout *destination, GError **error)
{
  return transfer (op, array, destination, OUT_OF_ARRAY, error);
}

gboolean
cumem_cuda_array_fill (CumemOperation *op, const CumemLayout *array, gconstpointer pattern, gsize length,
                       GError **error)
{
  gint64 depth = array->shape[CUMEM_AXIS_DEPTH];
  CumemLayout slab;
  gboolean ok = get_slab (op, array, &slab, error) && cumem_fill (op, &slab.span, pattern, length, error);

  for (gint64 z = 0; ok && z < depth; z += slab.shape[CUMEM_AXIS_DEPTH])
    {
      CumemLayout packed = take_planes (&slab, 0, depth - z);

      ok = copy_slab (op, array, z, &packed, INTO_ARRAY, error);
    }
  return ok;
}
