/* Devices. A listed one has its ordinal as its id; the added ones follow all possible ordinals. */
#include "config.h"

#include <string.h>

#include "cumem/emulator/cumem-emulator-private.h"

#define UUID_PREFIX "CumemEmulate"

static GHashTable *devices;
static CUdevice next_added = CUMEM_EMULATOR_MAX_DEVICES;
/* The number of each listed device, which CUDA_VISIBLE_DEVICES may set apart from its ordinal. */
static guint listed[CUMEM_EMULATOR_MAX_DEVICES];
static int n_listed;

void
emu_device_unref (EmuDevice *device)
{
  g_rc_box_release (device);
}

static EmuDevice *
create_device (CUdevice id, guint32 number, guint64 memory_size)
{
  EmuDevice *device = g_rc_box_new0 (EmuDevice);
  guint32 suffix = GUINT32_TO_BE (number);

  if (memory_size == 0)
    memory_size = emu_settings ()->memory;

  device->id = id;
  device->total = memory_size != 0 ? memory_size : emu_ram_size ();
  device->features = emu_settings ()->features;
  memcpy (device->uuid.bytes, UUID_PREFIX, sizeof device->uuid.bytes - sizeof suffix);
  memcpy (device->uuid.bytes + sizeof device->uuid.bytes - sizeof suffix, &suffix, sizeof suffix);

  g_hash_table_insert (devices, GINT_TO_POINTER (id), device);
  return device;
}

/* As in the driver, the list ends at the first word that names no new device. */
static void
list_visible_devices (const char *visible, guint64 count)
{
  g_auto (GStrv) words = g_strsplit (visible, ",", -1);
  gboolean seen[CUMEM_EMULATOR_MAX_DEVICES] = { FALSE };
  guint64 number;

  for (char **word = words; *word != NULL; word++)
    {
      if (!g_ascii_string_to_unsigned (g_strstrip (*word), 10, 0, G_MAXINT, &number, NULL) || number >= count ||
          seen[number])
        return;

      seen[number] = TRUE;
      listed[n_listed++] = (guint) number;
    }
}

void
emu_devices_configure (void)
{
  const char *visible = g_getenv ("CUDA_VISIBLE_DEVICES");

  if (devices == NULL)
    devices = g_hash_table_new (NULL, NULL);

  n_listed = 0;
  if (visible != NULL)
    list_visible_devices (visible, emu_settings ()->devices);
  else
    for (guint number = 0; number < emu_settings ()->devices; number++)
      listed[n_listed++] = number;
}

CUresult
emu_device_add (guint64 memory_size, CUdevice *id)
{
  if (next_added == G_MAXINT)
    return CUDA_ERROR_INVALID_DEVICE;

  *id = next_added++;
  create_device (*id, (guint32) *id, memory_size);
  return CUDA_SUCCESS;
}

EmuDevice *
emu_device_find (CUdevice id)
{
  EmuDevice *device = devices != NULL ? g_hash_table_lookup (devices, GINT_TO_POINTER (id)) : NULL;

  return device == NULL && id >= 0 && id < n_listed ? create_device (id, listed[id], 0) : device;
}

static gboolean
has_uuid (gpointer id, gpointer data, gpointer uuid)
{
  const EmuDevice *device = data;

  return memcmp (&device->uuid, uuid, sizeof device->uuid) == 0;
}

EmuDevice *
emu_device_find_by_uuid (const CUuuid *uuid)
{
  /* Listed devices are created on first use, so create them all. */
  for (CUdevice id = 0; id < n_listed; id++)
    emu_device_find (id);

  return g_hash_table_find (devices, has_uuid, (gpointer) uuid);
}

EmuDevice *
emu_device_find_by_location (const CUmemLocation *location)
{
  return location->type == CU_MEM_LOCATION_TYPE_DEVICE ? emu_device_find (location->id) : NULL;
}

void
emu_device_destroy_if_unused (EmuDevice *device)
{
  if (!device->removed || device->n_active_contexts > 0)
    return;

  if (device->primary != NULL)
    emu_object_destroy (&device->primary->object);
  g_hash_table_remove (devices, GINT_TO_POINTER (device->id));
  emu_device_unref (device);
}

CUresult
emu_device_charge (EmuDevice *device, guint64 size)
{
  if (size > device->total - device->used)
    return CUDA_ERROR_OUT_OF_MEMORY;

  device->used += size;
  return CUDA_SUCCESS;
}

static gboolean
has_peer_access (const EmuDevice *device)
{
  return device->features.peer && !device->features.mig;
}

gboolean
emu_device_can_reach (const EmuDevice *device, const EmuDevice *owner)
{
  return device == owner || (has_peer_access (device) && has_peer_access (owner));
}

/* These calls work even if the device's contexts are lost. */
#define ENTER_DEVICE(id)                                                                                               \
  EMU_ENTER (EMU_PLAIN);                                                                                               \
  const EmuDevice *device = emu_device_find (id);                                                                      \
  if (device == NULL)                                                                                                  \
  return CUDA_ERROR_INVALID_DEVICE

CUresult
emu_DeviceGetCount (int *count)
{
  EMU_ENTER (EMU_PLAIN);

  *count = n_listed;
  return CUDA_SUCCESS;
}

CUresult
emu_DeviceGet (CUdevice *id, int ordinal)
{
  EMU_ENTER (EMU_PLAIN);

  if (ordinal < 0 || ordinal >= n_listed)
    return CUDA_ERROR_INVALID_DEVICE;

  *id = ordinal;
  return CUDA_SUCCESS;
}

CUresult
emu_DeviceGetName (char *name, int length, CUdevice id)
{
  ENTER_DEVICE (id);

  if (length <= 0)
    return CUDA_ERROR_INVALID_VALUE;

  g_strlcpy (name, device->features.mig ? "Cumem emulated GPU MIG 1g.10gb" : "Cumem emulated GPU", (gsize) length);
  return CUDA_SUCCESS;
}

CUresult
emu_DeviceGetUuid (CUuuid *uuid, CUdevice id)
{
  ENTER_DEVICE (id);

  *uuid = device->uuid;
  return CUDA_SUCCESS;
}

CUresult
emu_DeviceGetPCIBusId (char *text, int length, CUdevice id)
{
  ENTER_DEVICE (id);

  if (length <= 0)
    return CUDA_ERROR_INVALID_VALUE;

  /* In a domain of its own, so that it is not taken for a real card. */
  g_snprintf (text, (gulong) length, "EEEE:%02X:00.0", (guint) id % 256);
  return CUDA_SUCCESS;
}

CUresult
emu_DeviceTotalMem (size_t *size, CUdevice id)
{
  ENTER_DEVICE (id);

  *size = device->total;
  return CUDA_SUCCESS;
}

CUresult
emu_DeviceCanAccessPeer (int *can_access, CUdevice id, CUdevice peer_id)
{
  ENTER_DEVICE (id);
  const EmuDevice *peer = emu_device_find (peer_id);

  if (peer == NULL)
    return CUDA_ERROR_INVALID_DEVICE;

  *can_access = peer != device && emu_device_can_reach (device, peer);
  return CUDA_SUCCESS;
}

CUresult
emu_DeviceGetAttribute (int *value, CUdevice_attribute attribute, CUdevice id)
{
  ENTER_DEVICE (id);

  return emu_device_get_attribute (device, attribute, value) ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

gboolean
emu_device_get_attribute (const EmuDevice *device, CUdevice_attribute attribute, int *value)
{
  const CumemEmulatorFeatures *features = &device->features;
  const struct
  {
    CUdevice_attribute attribute;
    int value;
  } values[] = {
    { CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, 7 },
    { CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, 5 },
    { CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, 4 },
    { CU_DEVICE_ATTRIBUTE_UNIFIED_ADDRESSING, TRUE },
    { CU_DEVICE_ATTRIBUTE_MANAGED_MEMORY, features->managed },
    { CU_DEVICE_ATTRIBUTE_CONCURRENT_MANAGED_ACCESS, features->managed && features->concurrent_managed },
    { CU_DEVICE_ATTRIBUTE_MEMORY_POOLS_SUPPORTED, features->pools },
    { CU_DEVICE_ATTRIBUTE_VIRTUAL_MEMORY_MANAGEMENT_SUPPORTED, features->virtual_memory },
    { CU_DEVICE_ATTRIBUTE_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR_SUPPORTED, features->virtual_memory },
    { CU_DEVICE_ATTRIBUTE_HOST_REGISTER_SUPPORTED, TRUE },
    { CU_DEVICE_ATTRIBUTE_CAN_USE_HOST_POINTER_FOR_REGISTERED_MEM, features->register_same_address },
    { CU_DEVICE_ATTRIBUTE_READ_ONLY_HOST_REGISTER_SUPPORTED, features->read_only_register },
    { CU_DEVICE_ATTRIBUTE_MAX_PITCH, EMU_MAX_PITCH },
    { CU_DEVICE_ATTRIBUTE_TEXTURE_ALIGNMENT, 512 },
    { CU_DEVICE_ATTRIBUTE_TEXTURE_PITCH_ALIGNMENT, 32 },
    { CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE1D_WIDTH, 131072 },
    { CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE2D_WIDTH, 131072 },
    { CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE2D_HEIGHT, 65536 },
    { CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE3D_WIDTH, 16384 },
    { CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE3D_HEIGHT, 16384 },
    { CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE3D_DEPTH, 16384 },
    { CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE1D_LAYERED_WIDTH, 32768 },
    { CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE1D_LAYERED_LAYERS, 2048 },
    { CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE2D_LAYERED_WIDTH, 32768 },
    { CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE2D_LAYERED_HEIGHT, 32768 },
    { CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE2D_LAYERED_LAYERS, 2048 },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (values); i++)
    if (values[i].attribute == attribute)
      {
        *value = values[i].value;
        return TRUE;
      }

  return FALSE;
}
