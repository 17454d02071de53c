#include "config.h"

#include <glib/gi18n-lib.h>

#include "cumem/driver/cumem-device-info.h"

/* Keeps the first failure, so that a series of queries is checked once. */
static int
get_attribute (const CumemDeviceInfo *self, CUdevice_attribute attribute, CUresult *result)
{
  int value = 0;

  if (*result == CUDA_SUCCESS)
    *result = self->driver->DeviceGetAttribute (&value, attribute, self->device);
  return value;
}

static void
read_features (CumemDeviceInfo *self, CUresult *result)
{
  static const struct
  {
    CUdevice_attribute attribute;
    CumemDeviceFeatures feature;
  } table[] = {
    { CU_DEVICE_ATTRIBUTE_MEMORY_POOLS_SUPPORTED, CUMEM_DEVICE_FEATURES_POOLS },
    { CU_DEVICE_ATTRIBUTE_VIRTUAL_MEMORY_MANAGEMENT_SUPPORTED, CUMEM_DEVICE_FEATURES_VIRTUAL_MEMORY },
    { CU_DEVICE_ATTRIBUTE_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR_SUPPORTED, CUMEM_DEVICE_FEATURES_SHARING },
    { CU_DEVICE_ATTRIBUTE_MANAGED_MEMORY, CUMEM_DEVICE_FEATURES_MANAGED_MEMORY },
    { CU_DEVICE_ATTRIBUTE_CONCURRENT_MANAGED_ACCESS, CUMEM_DEVICE_FEATURES_CONCURRENT_MANAGED_ACCESS },
    { CU_DEVICE_ATTRIBUTE_HOST_REGISTER_SUPPORTED, CUMEM_DEVICE_FEATURES_REGISTER },
    { CU_DEVICE_ATTRIBUTE_READ_ONLY_HOST_REGISTER_SUPPORTED, CUMEM_DEVICE_FEATURES_REGISTER_READ_ONLY },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (table); i++)
    if (get_attribute (self, table[i].attribute, result))
      self->features |= table[i].feature;

  if (self->driver->MemPoolCreate == NULL)
    self->features &= ~CUMEM_DEVICE_FEATURES_POOLS;
  if (self->driver->MemCreate == NULL || !(self->features & CUMEM_DEVICE_FEATURES_VIRTUAL_MEMORY))
    self->features &= ~(CUMEM_DEVICE_FEATURES_VIRTUAL_MEMORY | CUMEM_DEVICE_FEATURES_SHARING);
}

/* The driver has no attribute for MIG, but names an instance like "NVIDIA A100-SXM4-40GB MIG 1g.5gb". */
static void
format_uuid (const CUuuid *uuid, const char *name, char *text, gsize size)
{
  gsize length = g_strlcpy (text, strstr (name, " MIG ") != NULL ? "MIG-" : "GPU-", size);

  for (int i = 0; i < 16; i++)
    length += g_snprintf (text + length, size - length, i >= 4 && i <= 10 && i % 2 == 0 ? "-%02x" : "%02x",
                          (guint8) uuid->bytes[i]);
}

static int
read_numa_node (const char *bus_id)
{
  g_autofree char *lower = g_ascii_strdown (bus_id, -1);
  g_autofree char *path = g_build_filename ("/sys/bus/pci/devices", lower, "numa_node", NULL);
  g_autofree char *text = NULL;

  if (!g_file_test ("/sys/devices/system/node/node1", G_FILE_TEST_EXISTS) ||
      !g_file_get_contents (path, &text, NULL, NULL))
    return -1;
  return (int) g_ascii_strtoll (text, NULL, 10);
}

gboolean
cumem_device_info_read (CumemDeviceInfo *self, const CumemDriver *driver, CUdevice device, GError **error)
{
  char bus_id[32] = "";
  CUuuid uuid = { 0 };
  CUresult result;

  *self = (CumemDeviceInfo){ .driver = driver, .device = device };

  result = driver->DeviceGetName (self->name, sizeof self->name, device);
  if (result == CUDA_SUCCESS)
    result = driver->DeviceGetUuid (&uuid, device);
  if (result == CUDA_SUCCESS)
    result = driver->DeviceGetPCIBusId (bus_id, sizeof bus_id, device);
  if (result == CUDA_SUCCESS)
    result = driver->DeviceTotalMem (&self->total_memory, device);
  if (result == CUDA_SUCCESS)
    result = driver->DriverGetVersion (&self->driver_version);
  self->major = get_attribute (self, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, &result);
  self->minor = get_attribute (self, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, &result);
  self->multiprocessors = get_attribute (self, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, &result);
  self->max_pitch = get_attribute (self, CU_DEVICE_ATTRIBUTE_MAX_PITCH, &result);
  self->register_keeps_address =
      get_attribute (self, CU_DEVICE_ATTRIBUTE_CAN_USE_HOST_POINTER_FOR_REGISTERED_MEM, &result);
  read_features (self, &result);
  if (result != CUDA_SUCCESS)
    return cumem_driver_fail (driver, result, error, _ ("Cannot read the properties of GPU %d"), device);

  format_uuid (&uuid, self->name, self->uuid, sizeof self->uuid);
  self->numa_node = read_numa_node (bus_id);
  return TRUE;
}

gboolean
cumem_driver_count_devices (const CumemDriver *driver, guint *count, GError **error)
{
  int found = 0;
  CUresult result = driver->DeviceGetCount (&found);

  *count = found;
  return result == CUDA_SUCCESS || cumem_driver_fail (driver, result, error, "%s", _ ("Cannot count the GPUs"));
}

gboolean
cumem_driver_find_device (const CumemDriver *driver, guint ordinal, CUdevice *device, GError **error)
{
  guint count = 0;
  CUresult result;

  if (!cumem_driver_count_devices (driver, &count, error))
    return FALSE;
  if (ordinal >= count)
    {
      g_set_error (error, CUMEM_ERROR, CUMEM_ERROR_NO_DEVICE,
                   _ ("Cannot use GPU %u: the driver lists %u, numbered from 0; “cumem info” shows them"), ordinal,
                   count);
      return FALSE;
    }

  result = driver->DeviceGet (device, (int) ordinal);
  return result == CUDA_SUCCESS || cumem_driver_fail (driver, result, error, _ ("Cannot use GPU %u"), ordinal);
}
