/* Allocates new blocks from the driver or the system. They are published in the registry, and belong to no cache. */
#pragma once

#include "cumem/core/order/cumem-block.h"

CumemBlock *cumem_allocate (CumemGpu *gpu, CumemMemoryKind kind, gsize size, GError **error);

/* Page-locks host memory for every context, and maps it for kernels. Called inside a scope. */
CUresult cumem_host_register (CumemGpu *gpu, gpointer data, gsize size, guint flags, CUdeviceptr *device_address);

/* Sets the error for a failed allocation, with the figures, and returns FALSE. Called inside a scope. */
gboolean cumem_allocate_fail (CumemGpu *gpu, CumemMemoryKind kind, gsize size, CUresult result, GError **error);
