#include "config.h"

#include "cumem/objects/interop/cumem-dlpack-parse.h"

#include <glib/gi18n-lib.h>
#include <inttypes.h>

#include "cumem/objects/common/cumem-dtype-private.h"

static const guint8 codes[CUMEM_N_DTYPES] = {
  [CUMEM_DTYPE_BOOL] = CUMEM_DL_CODE_BOOL,
  [CUMEM_DTYPE_INT8] = CUMEM_DL_CODE_INT,
  [CUMEM_DTYPE_UINT8] = CUMEM_DL_CODE_UINT,
  [CUMEM_DTYPE_INT16] = CUMEM_DL_CODE_INT,
  [CUMEM_DTYPE_UINT16] = CUMEM_DL_CODE_UINT,
  [CUMEM_DTYPE_INT32] = CUMEM_DL_CODE_INT,
  [CUMEM_DTYPE_UINT32] = CUMEM_DL_CODE_UINT,
  [CUMEM_DTYPE_INT64] = CUMEM_DL_CODE_INT,
  [CUMEM_DTYPE_UINT64] = CUMEM_DL_CODE_UINT,
  [CUMEM_DTYPE_FLOAT16] = CUMEM_DL_CODE_FLOAT,
  [CUMEM_DTYPE_BFLOAT16] = CUMEM_DL_CODE_BFLOAT,
  [CUMEM_DTYPE_FLOAT32] = CUMEM_DL_CODE_FLOAT,
  [CUMEM_DTYPE_FLOAT64] = CUMEM_DL_CODE_FLOAT,
  [CUMEM_DTYPE_COMPLEX64] = CUMEM_DL_CODE_COMPLEX,
  [CUMEM_DTYPE_COMPLEX128] = CUMEM_DL_CODE_COMPLEX,
  [CUMEM_DTYPE_FLOAT8_E4M3FN] = CUMEM_DL_CODE_FLOAT8_E4M3FN,
  [CUMEM_DTYPE_FLOAT8_E5M2] = CUMEM_DL_CODE_FLOAT8_E5M2,
  [CUMEM_DTYPE_FLOAT8_E4M3FNUZ] = CUMEM_DL_CODE_FLOAT8_E4M3FNUZ,
  [CUMEM_DTYPE_FLOAT8_E5M2FNUZ] = CUMEM_DL_CODE_FLOAT8_E5M2FNUZ,
  [CUMEM_DTYPE_FLOAT8_E8M0FNU] = CUMEM_DL_CODE_FLOAT8_E8M0FNU,
  [CUMEM_DTYPE_FLOAT4_E2M1FN_X2] = CUMEM_DL_CODE_FLOAT4_E2M1FN,
};

guint8
cumem_dlpack_get_code (CumemDType dtype)
{
  return codes[dtype];
}

guint8
cumem_dlpack_get_bits (CumemDType dtype)
{
  return (guint8) (8 * cumem_dtype_get_size (dtype) / cumem_dlpack_get_lanes (dtype));
}

guint16
cumem_dlpack_get_lanes (CumemDType dtype)
{
  return dtype == CUMEM_DTYPE_FLOAT4_E2M1FN_X2 ? 2 : 1;
}

CumemMemoryKind
cumem_dlpack_get_kind (gint device_type)
{
  switch (device_type)
    {
    case CUMEM_DL_DEVICE_CUDA:
      return CUMEM_MEMORY_KIND_DEVICE;
    case CUMEM_DL_DEVICE_CUDA_HOST:
      return CUMEM_MEMORY_KIND_PINNED;
    case CUMEM_DL_DEVICE_CUDA_MANAGED:
      return CUMEM_MEMORY_KIND_MANAGED;
    default:
      return CUMEM_MEMORY_KIND_HOST;
    }
}

static gboolean
parse_device (const CumemDlTensor *tensor, CumemMemoryKind *kind, GError **error)
{
  gint32 type = tensor->device_type;

  *kind = cumem_dlpack_get_kind (type);
  if (tensor->device_id >= 0 && (*kind != CUMEM_MEMORY_KIND_HOST || type == CUMEM_DL_DEVICE_CPU))
    return TRUE;

  g_set_error (error, CUMEM_ERROR, CUMEM_ERROR_NOT_SUPPORTED,
               _ ("Cannot import a DLPack tensor from the device (%d, %d); move it to the CPU or a CUDA GPU"), type,
               tensor->device_id);
  return FALSE;
}

static gboolean
parse_dtype (const CumemDlTensor *tensor, CumemDType *dtype, GError **error)
{
  for (*dtype = 0; *dtype < CUMEM_N_DTYPES; (*dtype)++)
    if (tensor->code == codes[*dtype] && tensor->bits == cumem_dlpack_get_bits (*dtype) &&
        tensor->lanes == cumem_dlpack_get_lanes (*dtype))
      return TRUE;

  g_set_error (error, CUMEM_ERROR, CUMEM_ERROR_NOT_SUPPORTED,
               _ ("Cannot import a DLPack tensor with the type code %u, %u bits and %u lanes; view it as bytes"),
               tensor->code, tensor->bits, tensor->lanes);
  return FALSE;
}

/* CuPy divides a negative stride in bytes by the element's size as an unsigned number. No real stride is 2^63 bytes or
 * more, so such a product is read as negative again. */
static gboolean
to_bytes (gint64 stride, gsize element_size, gint64 *bytes)
{
  guint64 wrapped = 0;

  if (stride < 0)
    return !__builtin_mul_overflow (stride, element_size, bytes);
  if (!g_uint64_checked_mul (&wrapped, (guint64) stride, element_size))
    return FALSE;
  *bytes = (gint64) wrapped;
  return TRUE;
}

static gboolean
parse_layout (const CumemDlTensor *tensor, gsize element_size, CumemLayout *layout, GError **error)
{
  gint64 strides[CUMEM_LAYOUT_MAX_RANK] = { 0 };

  if (tensor->rank < 0 || (tensor->rank > 0 && tensor->shape == NULL))
    {
      g_set_error (error, CUMEM_ERROR, CUMEM_ERROR_INVALID_ARGUMENT,
                   _ ("The DLPack tensor with %d axes has a negative rank or a NULL shape"), tensor->rank);
      return FALSE;
    }
  if (!cumem_layout_init (layout, element_size, tensor->shape, (gsize) tensor->rank, NULL, 0, error))
    return FALSE;
  if (tensor->strides == NULL || layout->span.size == 0)
    return TRUE;

  for (guint i = 0; i < layout->rank; i++)
    if (!to_bytes (tensor->strides[i], element_size, &strides[i]))
      {
        /* Producers put anything in the stride of an axis with one element. */
        strides[i] = layout->shape[i] == 1 ? layout->strides[i] : G_MAXINT64;
      }
  return cumem_layout_init (layout, element_size, tensor->shape, layout->rank, strides, layout->rank, error);
}

static gboolean
parse_address (const CumemDlTensor *tensor, CumemLayout *layout, GError **error)
{
  guint64 address = 0;

  if (layout->span.size == 0)
    return TRUE;
  if (tensor->data != 0 && g_uint64_checked_add (&address, tensor->data, tensor->byte_offset))
    return cumem_layout_place (layout, address, error);

  g_set_error (error, CUMEM_ERROR, CUMEM_ERROR_INVALID_ARGUMENT,
               _ ("The DLPack tensor has elements, but its data pointer 0x%" PRIx64
                  " is NULL or overflows with the offset %" PRIu64),
               tensor->data, tensor->byte_offset);
  return FALSE;
}

static gboolean
parse (const CumemDlTensor *tensor, CumemAccess access, CumemImport *import, GError **error)
{
  *import = (CumemImport){ .access = access };
  if (tensor->device_type == CUMEM_DL_DEVICE_CUDA)
    import->ordinal = (guint) tensor->device_id;
  return parse_device (tensor, &import->kind, error) && parse_dtype (tensor, &import->dtype, error) &&
         parse_layout (tensor, cumem_dtype_get_size (import->dtype), &import->layout, error) &&
         parse_address (tensor, &import->layout, error);
}

gboolean
cumem_dlpack_parse_legacy (const CumemDlLegacy *managed, CumemImport *import, GError **error)
{
  return parse (&managed->tensor, CUMEM_ACCESS_READ_WRITE, import, error);
}

gboolean
cumem_dlpack_parse_versioned (const CumemDlVersioned *managed, CumemImport *import, GError **error)
{
  if (managed->major == CUMEM_DL_MAJOR)
    return parse (&managed->tensor,
                  managed->flags & CUMEM_DL_FLAG_READ_ONLY ? CUMEM_ACCESS_READ : CUMEM_ACCESS_READ_WRITE, import,
                  error);

  g_set_error (error, CUMEM_ERROR, CUMEM_ERROR_NOT_SUPPORTED,
               _ ("Cannot import a tensor of DLPack %u.%u; ask its producer for version %d"), managed->major,
               managed->minor, CUMEM_DL_MAJOR);
  return FALSE;
}
