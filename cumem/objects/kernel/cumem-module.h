/* Loads a module of the user's. */
#pragma once

#include "cumem/core/order/cumem-block.h"

/* Takes PTX text, a cubin or a fat binary. Returns a handle block whose data is the CUmodule. */
CumemBlock *cumem_module_load (CumemGpu *gpu, GBytes *image, GError **error);
