#pragma once

#include "cumem/cumem-dtype.h"

#define CUMEM_N_DTYPES (CUMEM_DTYPE_FLOAT4_E2M1FN_X2 + 1)

/* INVALID_ARGUMENT for a number that is not a CumemDType. */
gboolean cumem_dtype_check (CumemDType dtype, GError **error);
