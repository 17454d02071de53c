/* The ways to a GPU, each with its choice of driver. */
#pragma once

#include "cumem/core/gpu/cumem-gpu.h"

/* The driver that CUMEM_DRIVER picks. For *absent, see cumem_driver_load(). */
const CumemDriver *cumem_choose_driver (gboolean *absent, GError **error);

CumemGpu *cumem_gpu_open_ordinal (guint ordinal, GError **error);

/* A device of its own; a size of 0 is the default one. */
CumemGpu *cumem_gpu_open_emulated (guint64 memory_size, GError **error);

/* GPU 0, or the emulator's where there is none and CUMEM_DRIVER allows it. */
CumemGpu *cumem_gpu_open_default (GError **error);

/* Takes the owner only on success. */
CumemGpu *cumem_gpu_open_wrapped (CUcontext context, GDestroyNotify release, gpointer owner, GError **error);
