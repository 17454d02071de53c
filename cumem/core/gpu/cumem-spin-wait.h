/* A quicker way to see short work end: the stream writes to pinned memory, which the caller watches. On an H200 a
 * 4 KiB copy that is waited for like this takes 7.0 us, and 7.9 us with cuStreamSynchronize(). */
#pragma once

#include "cumem/core/gpu/cumem-gpu.h"

/* Made with the context, as every blocking call wants them. NULL where they cannot be had or used.
 * cuMemFreeHost() frees them. */
CumemSpinWait *cumem_spin_wait_new (CumemGpu *gpu);

/* cumem_gpu_drain_stream(), for the library's own streams. */
gboolean cumem_spin_wait_drain_stream (CumemGpu *gpu, CUstream stream, GError **error);
