/* What a device is and can do, read without making a context. */
#pragma once

#include "cumem/cumem-enums.h"
#include "cumem/driver/cumem-driver.h"

/* The length of "GPU-" and of "MIG-". */
#define CUMEM_UUID_PREFIX_LENGTH 4

typedef struct
{
  const CumemDriver *driver;
  CUdevice device;
  char name[256];
  char uuid[41]; /* "GPU-" or "MIG-", and 8-4-4-4-12 hexadecimal digits, as nvidia-smi prints it */
  gsize total_memory;
  int major, minor;
  int multiprocessors;
  int max_pitch;
  int driver_version;
  int numa_node; /* or -1 */
  CumemDeviceFeatures features;
  gboolean register_keeps_address; /* kernels can use the host addresses of registered memory */
} CumemDeviceInfo;

gboolean cumem_device_info_read (CumemDeviceInfo *self, const CumemDriver *driver, CUdevice device, GError **error);

gboolean cumem_driver_count_devices (const CumemDriver *driver, guint *count, GError **error);
/* NO_DEVICE, with the count, for an ordinal past the last. */
gboolean cumem_driver_find_device (const CumemDriver *driver, guint ordinal, CUdevice *device, GError **error);
