/* The ways to open a GPU. This is where the real driver or the emulator is chosen. */
#pragma once

#include "cumem/core/gpu/cumem-gpu.h"

/* The driver that CUMEM_DRIVER picks. For *absent, see cumem_driver_load(). */
const CumemDriver *cumem_choose_driver (gboolean *absent, GError **error);

CumemGpu *cumem_gpu_open_ordinal (guint ordinal, GError **error);

/* Adds a new emulated device. A size of 0 means the default size. */
CumemGpu *cumem_gpu_open_emulated (guint64 memory_size, GError **error);

/* GPU 0, or the emulator's where there is none and CUMEM_DRIVER allows it. */
CumemGpu *cumem_gpu_open_default (GError **error);

/* Takes the owner only on success. */
CumemGpu *cumem_gpu_open_wrapped (CUcontext context, GDestroyNotify release, gpointer owner, GError **error);
