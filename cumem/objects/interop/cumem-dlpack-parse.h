/* Reads DLPack structures. It follows no pointer but those to the shape and the strides, and calls nothing in them. */
#pragma once

#include "cumem/objects/interop/cumem-dlpack-abi.h"
#include "cumem/objects/interop/cumem-tensor-import-private.h"

/* Both fail with NOT_SUPPORTED for valid DLPack that Cumem does not support, else with INVALID_ARGUMENT or
 * OUT_OF_RANGE. */
gboolean cumem_dlpack_parse_legacy (const CumemDlLegacy *managed, CumemImport *import, GError **error);
gboolean cumem_dlpack_parse_versioned (const CumemDlVersioned *managed, CumemImport *import, GError **error);

guint8 cumem_dlpack_get_code (CumemDType dtype);
/* An element is `lanes` numbers of `bits` bits each. */
guint8 cumem_dlpack_get_bits (CumemDType dtype);
guint16 cumem_dlpack_get_lanes (CumemDType dtype);
/* HOST for the CPU, and for the devices that Cumem does not know. */
CumemMemoryKind cumem_dlpack_get_kind (gint device_type);
