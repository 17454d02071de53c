/* The emulator: the driver's table of entry points, implemented on the CPU. */
#pragma once

#include "cumem/driver/cumem-driver.h"

/* The initialised emulator. The first successful call reads CUMEM_EMULATOR. */
const CumemDriver *cumem_emulator_load (GError **error);

/* Adds a device that DeviceGetCount does not count; a size of 0 is the default one. The device goes away
 * when it has been removed and none of its contexts is in use. */
gboolean cumem_emulator_add_device (guint64 memory_size, CUdevice *device, GError **error);
void cumem_emulator_remove_device (CUdevice id);

/* For tests. Replaces the settings by a string in CUMEM_EMULATOR's syntax, and counts calls from 0 again.
 * Devices that exist keep their size and features. */
gboolean cumem_emulator_configure (const char *text, GError **error);

typedef struct
{
  guint64 calls;    /* that can be made to fail, since the last configuration */
  gboolean faulted; /* whether the fault has been injected */
  gsize objects;    /* live allocations, registrations, mappings, pools, streams, events, modules and arrays */
} CumemEmulatorStats;

void cumem_emulator_get_stats (CumemEmulatorStats *stats);
