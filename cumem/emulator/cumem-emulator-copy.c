/* Copies. Each is a box of rows; a plain one has a single row. */
#include "config.h"

#include <string.h>

#include "cumem/emulator/cumem-emulator-memory.h"
#include "cumem/emulator/cumem-emulator-work.h"

/* A pageable source up to this size is staged, and the call returns before it arrives. A larger one blocks. */
#define MAX_STAGED ((gsize) 64 * 1024)

typedef struct
{
  gsize width;
  gsize height;
  gsize depth;
} Box;

typedef struct
{
  guint64 address;
  gsize pitch;
  gsize slice_pitch;
  gsize span; /* from the first byte to the last */
  gboolean host;
  gboolean pageable;
  gboolean managed;
  gboolean peer; /* of a peer copy */
} Side;

/* One side, as the caller gives it. */
typedef struct
{
  CUmemorytype type;
  gconstpointer host;
  CUdeviceptr device;
  CUarray array;
  gsize x;
  gsize y;
  gsize z;
  gsize pitch;
  gsize height;
} Place;

typedef struct
{
  EmuOperation operation;
  Box box;
  Side to;
  Side from;
  guint8 staged[];
} Copy;

static void
copy_row (guint8 *to, const guint8 *from, gsize size)
{
  guintptr distance = MAX ((guintptr) to, (guintptr) from) - MIN ((guintptr) to, (guintptr) from);

  /* The driver promises nothing about overlap. */
  if (distance >= size)
    memcpy (to, from, size);
  else if (distance > 0)
    emu_poison (to, size);
}

static void
copy_box (const Box *box, guint8 *to_bytes, const Side *to, const guint8 *from_bytes, const Side *from)
{
  for (gsize z = 0; z < box->depth; z++)
    for (gsize y = 0; y < box->height; y++)
      copy_row (to_bytes + z * to->slice_pitch + y * to->pitch, from_bytes + z * from->slice_pitch + y * from->pitch,
                box->width);
}

static guint
get_use (const Side *side, guint use)
{
  return use | EMU_USE_COPY | (side->peer ? EMU_USE_PEER : 0);
}

static guint8 *
resolve_side (const Side *side, guint use)
{
  return side->pageable ? emu_pointer (side->address) : emu_resolve (side->address, side->span, get_use (side, use));
}

static gboolean
run_copy (gpointer data)
{
  const Copy *copy = data;
  guint8 *to = resolve_side (&copy->to, EMU_USE_WRITE);
  const guint8 *from = resolve_side (&copy->from, EMU_USE_READ);

  if (to == NULL || from == NULL)
    return FALSE;

  copy_box (&copy->box, to, &copy->to, from, &copy->from);
  return TRUE;
}

/* *sum += x + y * pitch + z * slice_pitch, unless that overflows. */
static gboolean
add_offset (guint64 *sum, const Side *side, gsize x, gsize y, gsize z)
{
  guint64 rows;
  guint64 slices;

  return g_uint64_checked_mul (&rows, y, side->pitch) && g_uint64_checked_mul (&slices, z, side->slice_pitch) &&
         g_uint64_checked_add (sum, *sum, x) && g_uint64_checked_add (sum, *sum, rows) &&
         g_uint64_checked_add (sum, *sum, slices);
}

/* Like the driver, it judges a range by its first byte. */
static gboolean
classify (Side *side, const EmuContext *context, const Box *box, guint use)
{
  const EmuRegion *region = emu_region_find (side->address, 1);
  guint64 span = 0;

  if (!add_offset (&span, side, box->width, box->height - 1, box->depth - 1))
    return FALSE;

  side->span = span;
  side->pageable = region == NULL;
  side->host = region == NULL || emu_region_is_host (region);
  side->managed = region != NULL && region->kind == EMU_REGION_MANAGED;
  if (side->pageable)
    return emu_space_find (side->address) == NULL && emu_host_is_mapped (side->address, span);

  return emu_regions_allow (context, side->address, span, get_use (side, use));
}

static CUresult
submit_copy (EmuCall *call, Box box, Side to, Side from)
{
  gsize size = box.width * box.height * box.depth;
  gboolean staged = from.pageable && !to.host && size <= MAX_STAGED;
  gboolean blocks = !staged && (from.pageable || to.pageable || (from.host && to.host));
  Copy *copy = g_malloc0 (sizeof (Copy) + (staged ? size : 0));

  copy->operation.run = run_copy;
  copy->operation.takes_managed = to.managed || from.managed;
  copy->box = box;
  copy->to = to;
  copy->from = from;
  if (staged)
    {
      copy->from = (Side){ (guintptr) copy->staged, box.width, box.width * box.height, .pageable = TRUE };
      copy_box (&box, copy->staged, &copy->from, emu_pointer (from.address), &from);
    }

  EMU_TRY (emu_queue_submit (call->stream, &copy->operation));
  return blocks && call->stream->capture == CU_STREAM_CAPTURE_STATUS_NONE ? emu_call_synchronize (call) : CUDA_SUCCESS;
}

static CUresult
copy_plain (EmuCall *call, CUdeviceptr to_address, CUdeviceptr from_address, gsize size, gboolean peer)
{
  Box box = { size, 1, 1 };
  Side to = { to_address, .peer = peer };
  Side from = { from_address, .peer = peer };

  if (size == 0)
    return CUDA_SUCCESS;
  if (!classify (&to, call->context, &box, EMU_USE_WRITE) || !classify (&from, call->context, &box, EMU_USE_READ) ||
      (peer && (to.pageable || from.pageable)))
    return CUDA_ERROR_INVALID_VALUE;

  return submit_copy (call, box, to, from);
}

CUresult
emu_MemcpyAsync (CUdeviceptr to, CUdeviceptr from, size_t size, CUstream stream)
{
  EMU_ENTER (EMU_IN_CONTEXT);

  EMU_TRY (emu_call_use_stream (&call, stream));
  return copy_plain (&call, to, from, size, FALSE);
}

static gboolean
is_on_other_device (guint64 address, CUcontext context)
{
  const EmuRegion *region = emu_region_find (address, 1);

  return region != NULL && region->device != emu_context_find (context)->device;
}

CUresult
emu_MemcpyPeerAsync (CUdeviceptr to, CUcontext to_context, CUdeviceptr from, CUcontext from_context, size_t size,
                     CUstream stream)
{
  EMU_ENTER (EMU_IN_CONTEXT);

  EMU_TRY (emu_call_use_stream (&call, stream));
  if (emu_context_find (to_context) == NULL || emu_context_find (from_context) == NULL)
    return CUDA_ERROR_INVALID_CONTEXT;
  if (is_on_other_device (to, to_context) || is_on_other_device (from, from_context))
    return CUDA_ERROR_INVALID_VALUE;

  return copy_plain (&call, to, from, size, TRUE);
}

static gboolean
is_within (gsize start, gsize extent, gsize limit)
{
  return start <= limit && extent <= limit - start;
}

static CUresult
locate_in_array (Side *side, const Place *place, const Box *box)
{
  const EmuArrayLayout *layout = emu_array_find (place->array);

  if (layout == NULL)
    return CUDA_ERROR_INVALID_HANDLE;
  if (place->x % layout->element_size != 0 || box->width % layout->element_size != 0 ||
      !is_within (place->x, box->width, layout->row_size) || !is_within (place->y, box->height, layout->height) ||
      !is_within (place->z, box->depth, layout->depth))
    return CUDA_ERROR_INVALID_VALUE;

  *side = (Side){ layout->address, layout->row_size, layout->row_size * layout->height };
  return CUDA_SUCCESS;
}

static CUresult
locate_in_memory (Side *side, const Place *place, const Box *box)
{
  *side = (Side){ place->type == CU_MEMORYTYPE_HOST ? (guintptr) place->host : place->device, place->pitch };

  if (place->type < CU_MEMORYTYPE_HOST || place->type > CU_MEMORYTYPE_UNIFIED || place->pitch > EMU_MAX_PITCH ||
      !is_within (place->x, box->width, place->pitch))
    return CUDA_ERROR_INVALID_VALUE;
  if ((box->depth > 1 || place->z > 0) && (!is_within (place->y, box->height, place->height) ||
                                           !g_size_checked_mul (&side->slice_pitch, place->pitch, place->height)))
    return CUDA_ERROR_INVALID_VALUE;

  return CUDA_SUCCESS;
}

static CUresult
locate (Side *side, const EmuContext *context, const Place *place, const Box *box, guint use)
{
  EMU_TRY (place->type == CU_MEMORYTYPE_ARRAY ? locate_in_array (side, place, box)
                                              : locate_in_memory (side, place, box));

  if (!add_offset (&side->address, side, place->x, place->y, place->z) || !classify (side, context, box, use))
    return CUDA_ERROR_INVALID_VALUE;
  if (place->type == CU_MEMORYTYPE_DEVICE && side->pageable)
    return CUDA_ERROR_INVALID_VALUE;
  if (place->type == CU_MEMORYTYPE_HOST && emu_space_find (side->address) != NULL)
    return CUDA_ERROR_INVALID_VALUE;

  return CUDA_SUCCESS;
}

static CUresult
copy_pitched (Box box, Place to_place, Place from_place, CUstream stream)
{
  EMU_ENTER (EMU_IN_CONTEXT);
  Side to;
  Side from;

  EMU_TRY (emu_call_use_stream (&call, stream));
  if (box.width == 0 || box.height == 0 || box.depth == 0)
    return CUDA_SUCCESS;

  EMU_TRY (locate (&to, call.context, &to_place, &box, EMU_USE_WRITE));
  EMU_TRY (locate (&from, call.context, &from_place, &box, EMU_USE_READ));
  return submit_copy (&call, box, to, from);
}

#define PLACE(copy, side, z, height)                                                                                   \
  (Place)                                                                                                              \
  {                                                                                                                    \
    (copy)->side##MemoryType, (copy)->side##Host, (copy)->side##Device, (copy)->side##Array, (copy)->side##XInBytes,   \
        (copy)->side##Y, (z), (copy)->side##Pitch, (height)                                                            \
  }

CUresult
emu_Memcpy2DAsync (const CUDA_MEMCPY2D *copy, CUstream stream)
{
  Box box = { copy->WidthInBytes, copy->Height, 1 };

  return copy_pitched (box, PLACE (copy, dst, 0, 0), PLACE (copy, src, 0, 0), stream);
}

CUresult
emu_Memcpy3DAsync (const CUDA_MEMCPY3D *copy, CUstream stream)
{
  Box box = { copy->WidthInBytes, copy->Height, copy->Depth };

  return copy_pitched (box, PLACE (copy, dst, copy->dstZ, copy->dstHeight),
                       PLACE (copy, src, copy->srcZ, copy->srcHeight), stream);
}
