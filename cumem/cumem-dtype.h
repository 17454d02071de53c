#pragma once

#if !defined(CUMEM_INSIDE) && !defined(CUMEM_COMPILATION)
#error "Only <cumem/cumem.h> can be included directly."
#endif

#include <cumem/cumem-version.h>

G_BEGIN_DECLS

/**
 * CumemDType:
 * @CUMEM_DTYPE_BOOL: a byte that is 0 or 1
 * @CUMEM_DTYPE_INT8: a signed 8-bit integer
 * @CUMEM_DTYPE_UINT8: an unsigned 8-bit integer
 * @CUMEM_DTYPE_INT16: a signed 16-bit integer
 * @CUMEM_DTYPE_UINT16: an unsigned 16-bit integer
 * @CUMEM_DTYPE_INT32: a signed 32-bit integer
 * @CUMEM_DTYPE_UINT32: an unsigned 32-bit integer
 * @CUMEM_DTYPE_INT64: a signed 64-bit integer
 * @CUMEM_DTYPE_UINT64: an unsigned 64-bit integer
 * @CUMEM_DTYPE_FLOAT16: IEEE 754 half precision
 * @CUMEM_DTYPE_BFLOAT16: the upper half of a single-precision number
 * @CUMEM_DTYPE_FLOAT32: IEEE 754 single precision
 * @CUMEM_DTYPE_FLOAT64: IEEE 754 double precision
 * @CUMEM_DTYPE_COMPLEX64: two single-precision numbers, the real part first
 * @CUMEM_DTYPE_COMPLEX128: two double-precision numbers, the real part first
 * @CUMEM_DTYPE_FLOAT8_E4M3FN: an 8-bit float with 4 exponent bits and no infinity
 * @CUMEM_DTYPE_FLOAT8_E5M2: an 8-bit float with 5 exponent bits
 * @CUMEM_DTYPE_FLOAT8_E4M3FNUZ: an 8-bit float with 4 exponent bits, no infinity and no negative zero. Since: 0.2
 * @CUMEM_DTYPE_FLOAT8_E5M2FNUZ: an 8-bit float with 5 exponent bits, no infinity and no negative zero. Since: 0.2
 * @CUMEM_DTYPE_FLOAT8_E8M0FNU: an 8-bit power of two, with no sign and no zero. Since: 0.2
 * @CUMEM_DTYPE_FLOAT4_E2M1FN_X2: one byte with two 4-bit floats, the first in the low bits. Since: 0.2
 *
 * The type of an element, in the machine's byte order.
 *
 * Since: 0.1
 */
typedef enum /*< underscore_name=cumem_dtype >*/
{
  CUMEM_DTYPE_BOOL,
  CUMEM_DTYPE_INT8,
  CUMEM_DTYPE_UINT8,
  CUMEM_DTYPE_INT16,
  CUMEM_DTYPE_UINT16,
  CUMEM_DTYPE_INT32,
  CUMEM_DTYPE_UINT32,
  CUMEM_DTYPE_INT64,
  CUMEM_DTYPE_UINT64,
  CUMEM_DTYPE_FLOAT16,
  CUMEM_DTYPE_BFLOAT16,
  CUMEM_DTYPE_FLOAT32,
  CUMEM_DTYPE_FLOAT64,
  CUMEM_DTYPE_COMPLEX64,
  CUMEM_DTYPE_COMPLEX128,
  CUMEM_DTYPE_FLOAT8_E4M3FN,
  CUMEM_DTYPE_FLOAT8_E5M2,
  CUMEM_DTYPE_FLOAT8_E4M3FNUZ,
  CUMEM_DTYPE_FLOAT8_E5M2FNUZ,
  CUMEM_DTYPE_FLOAT8_E8M0FNU,
  CUMEM_DTYPE_FLOAT4_E2M1FN_X2,
} CumemDType;

CUMEM_AVAILABLE_IN_0_1
gsize cumem_dtype_get_size (CumemDType dtype);
CUMEM_AVAILABLE_IN_0_1
const char *cumem_dtype_get_name (CumemDType dtype);
CUMEM_AVAILABLE_IN_0_1
const char *cumem_dtype_get_typestr (CumemDType dtype);
CUMEM_AVAILABLE_IN_0_1
gboolean cumem_dtype_from_typestr (const char *typestr, CumemDType *dtype, GError **error);

G_END_DECLS
