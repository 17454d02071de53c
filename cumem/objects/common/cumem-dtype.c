#include "config.h"

#include "cumem/objects/common/cumem-dtype-private.h"

#include <glib/gi18n-lib.h>

#include "cumem/cumem-error.h"

/**
 * SECTION:cumem-dtype
 * @title: CumemDType
 * @short_description: The type of an element
 *
 * A #CumemDType says what the elements of a #CumemTensor or a #CumemArray are. Cumem never converts between types.
 * These functions may be called from any thread.
 *
 * |[<!-- language="C" -->
 * gsize size = width * height * cumem_dtype_get_size (CUMEM_DTYPE_FLOAT32);
 * ]|
 */

#if G_BYTE_ORDER == G_LITTLE_ENDIAN
#define NATIVE "<"
#else
#define NATIVE ">"
#endif

static const struct
{
  const char *name;
  gsize size;
  const char *typestr;
} dtypes[CUMEM_N_DTYPES] = {
  [CUMEM_DTYPE_BOOL] = { "bool", 1, "|b1" },
  [CUMEM_DTYPE_INT8] = { "int8", 1, "|i1" },
  [CUMEM_DTYPE_UINT8] = { "uint8", 1, "|u1" },
  [CUMEM_DTYPE_INT16] = { "int16", 2, NATIVE "i2" },
  [CUMEM_DTYPE_UINT16] = { "uint16", 2, NATIVE "u2" },
  [CUMEM_DTYPE_INT32] = { "int32", 4, NATIVE "i4" },
  [CUMEM_DTYPE_UINT32] = { "uint32", 4, NATIVE "u4" },
  [CUMEM_DTYPE_INT64] = { "int64", 8, NATIVE "i8" },
  [CUMEM_DTYPE_UINT64] = { "uint64", 8, NATIVE "u8" },
  [CUMEM_DTYPE_FLOAT16] = { "float16", 2, NATIVE "f2" },
  [CUMEM_DTYPE_BFLOAT16] = { "bfloat16", 2, NULL },
  [CUMEM_DTYPE_FLOAT32] = { "float32", 4, NATIVE "f4" },
  [CUMEM_DTYPE_FLOAT64] = { "float64", 8, NATIVE "f8" },
  [CUMEM_DTYPE_COMPLEX64] = { "complex64", 8, NATIVE "c8" },
  [CUMEM_DTYPE_COMPLEX128] = { "complex128", 16, NATIVE "c16" },
  [CUMEM_DTYPE_FLOAT8_E4M3FN] = { "float8_e4m3fn", 1, NULL },
  [CUMEM_DTYPE_FLOAT8_E5M2] = { "float8_e5m2", 1, NULL },
  [CUMEM_DTYPE_FLOAT8_E4M3FNUZ] = { "float8_e4m3fnuz", 1, NULL },
  [CUMEM_DTYPE_FLOAT8_E5M2FNUZ] = { "float8_e5m2fnuz", 1, NULL },
  [CUMEM_DTYPE_FLOAT8_E8M0FNU] = { "float8_e8m0fnu", 1, NULL },
  [CUMEM_DTYPE_FLOAT4_E2M1FN_X2] = { "float4_e2m1fn_x2", 1, NULL },
};

static gboolean
is_valid (CumemDType dtype)
{
  return (guint) dtype < CUMEM_N_DTYPES;
}

gboolean
cumem_dtype_check (CumemDType dtype, GError **error)
{
  if (!is_valid (dtype))
    g_set_error (error, CUMEM_ERROR, CUMEM_ERROR_INVALID_ARGUMENT, _ ("%d is not an element type; use a CumemDType"),
                 (int) dtype);
  return is_valid (dtype);
}

/**
 * cumem_dtype_get_size:
 * @dtype: an element type
 *
 * Gets the size of one element.
 *
 * Returns: the size in bytes, or 0 if @dtype is not a #CumemDType
 * Since: 0.1
 */
gsize
cumem_dtype_get_size (CumemDType dtype)
{
  return is_valid (dtype) ? dtypes[dtype].size : 0;
}

/**
 * cumem_dtype_get_name:
 * @dtype: an element type
 *
 * Gets the name that PyTorch and JAX have for the type, such as "float32".
 *
 * Returns: (nullable): the name, or %NULL if @dtype is not a #CumemDType
 * Since: 0.1
 */
const char *
cumem_dtype_get_name (CumemDType dtype)
{
  return is_valid (dtype) ? dtypes[dtype].name : NULL;
}

/**
 * cumem_dtype_get_typestr:
 * @dtype: an element type
 *
 * Gets the `typestr` that NumPy's and CUDA's array interfaces have for the type, such as "|u1".
 *
 * Returns: (nullable): the string, or %NULL for bfloat16 and the smaller floats, which have none
 * Since: 0.1
 */
const char *
cumem_dtype_get_typestr (CumemDType dtype)
{
  return is_valid (dtype) ? dtypes[dtype].typestr : NULL;
}

static gboolean
matches (CumemDType dtype, const char *typestr)
{
  const char *orders = dtypes[dtype].size == 1 ? "|=<>" : "|=" NATIVE;

  return dtypes[dtype].typestr != NULL && typestr[0] != '\0' && strchr (orders, typestr[0]) != NULL &&
         g_str_equal (typestr + 1, dtypes[dtype].typestr + 1);
}

/**
 * cumem_dtype_from_typestr:
 * @typestr: the `typestr` of an array interface
 * @dtype: (out): return location for the type
 * @error: return location for a #GError
 *
 * The reverse of cumem_dtype_get_typestr(). Other types, and the other byte order, fail with
 * %CUMEM_ERROR_NOT_SUPPORTED.
 *
 * Returns: %TRUE if there is such a type
 * Since: 0.1
 */
gboolean
cumem_dtype_from_typestr (const char *typestr, CumemDType *dtype, GError **error)
{
  g_return_val_if_fail (typestr != NULL, FALSE);
  g_return_val_if_fail (dtype != NULL, FALSE);
  g_return_val_if_fail (error == NULL || *error == NULL, FALSE);

  for (CumemDType candidate = 0; candidate < CUMEM_N_DTYPES; candidate++)
    if (matches (candidate, typestr))
      {
        *dtype = candidate;
        return TRUE;
      }

  g_autofree char *shown = g_utf8_make_valid (typestr, -1);
  g_set_error (error, CUMEM_ERROR, CUMEM_ERROR_NOT_SUPPORTED,
               _ ("There is no element type “%s”; convert the array to a number type in this machine’s byte order"),
               shown);
  return FALSE;
}
