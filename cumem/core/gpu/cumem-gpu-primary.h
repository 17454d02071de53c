/* The primary context beside a wrapped one, which is where PyTorch, CuPy and the CUDA runtime work. */
#pragma once

#include "cumem/core/gpu/cumem-gpu.h"

/* Gives the primary context of the GPU's device: the GPU itself if it is that, or NULL if nobody uses it. This never
 * starts one, which would take device memory. (transfer none) */
gboolean cumem_gpu_get_primary (CumemGpu *self, CumemGpu **primary, GError **error);
