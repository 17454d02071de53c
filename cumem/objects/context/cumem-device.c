#include "config.h"

#include "cumem/core/gpu/cumem-gpu-open.h"
#include "cumem/cumem-enum-types.h"
#include "cumem/objects/common/cumem-object-private.h"
#include "cumem/objects/context/cumem-device-private.h"

/**
 * SECTION:cumem-device
 * @title: CumemDevice
 * @short_description: The properties of a GPU
 *
 * A #CumemDevice describes a GPU. Listing devices makes no CUDA context and takes no GPU memory; pass a device's
 * ordinal to cumem_context_new() to use it. A device never changes, so all its functions are thread-safe.
 *
 * |[<!-- language="C" -->
 * g_autoptr (GListModel) devices = cumem_device_list (&error);
 *
 * for (guint i = 0; i < g_list_model_get_n_items (devices); i++)
 *   {
 *     g_autoptr (CumemDevice) device = g_list_model_get_item (devices, i);
 *
 *     g_print ("%s\n", cumem_device_get_name (device));
 *   }
 * ]|
 */

/**
 * CumemDevice:
 *
 * The properties of a GPU.
 *
 * Since: 0.1
 */
struct _CumemDevice
{
  GObject parent_instance;
  CumemDeviceInfo device_info;
  guint ordinal;
};

G_DEFINE_FINAL_TYPE (CumemDevice, cumem_device, G_TYPE_OBJECT)

enum
{
  PROP_ORDINAL = 1,
  PROP_NAME,
  PROP_UUID,
  PROP_TOTAL_MEMORY,
  PROP_FEATURES,
  PROP_EMULATED,
};

static void
cumem_device_get_property (GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  CumemDevice *self = CUMEM_DEVICE (object);

  switch (id)
    {
    case PROP_ORDINAL:
      g_value_set_uint (value, self->ordinal);
      break;
    case PROP_NAME:
      g_value_set_string (value, self->device_info.name);
      break;
    case PROP_UUID:
      g_value_set_string (value, self->device_info.uuid);
      break;
    case PROP_TOTAL_MEMORY:
      g_value_set_uint64 (value, self->device_info.total_memory);
      break;
    case PROP_FEATURES:
      g_value_set_flags (value, self->device_info.features);
      break;
    case PROP_EMULATED:
      g_value_set_boolean (value, cumem_device_is_emulated (self));
      break;
    default:
      G_OBJECT_WARN_INVALID_PROPERTY_ID (object, id, pspec);
    }
}

static void
cumem_device_class_init (CumemDeviceClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);

  object_class->get_property = cumem_device_get_property;

  /**
   * CumemDevice:ordinal:
   *
   * See cumem_device_get_ordinal().
   */
  g_object_class_install_property (object_class, PROP_ORDINAL,
                                   g_param_spec_uint ("ordinal", NULL, NULL, 0, G_MAXUINT, 0, CUMEM_PARAM_READ));
  /**
   * CumemDevice:name:
   *
   * See cumem_device_get_name().
   */
  g_object_class_install_property (object_class, PROP_NAME,
                                   g_param_spec_string ("name", NULL, NULL, "", CUMEM_PARAM_READ));
  /**
   * CumemDevice:uuid:
   *
   * See cumem_device_get_uuid().
   */
  g_object_class_install_property (object_class, PROP_UUID,
                                   g_param_spec_string ("uuid", NULL, NULL, "", CUMEM_PARAM_READ));
  /**
   * CumemDevice:total-memory:
   *
   * See cumem_device_get_total_memory().
   */
  g_object_class_install_property (
      object_class, PROP_TOTAL_MEMORY,
      g_param_spec_uint64 ("total-memory", NULL, NULL, 0, G_MAXUINT64, 0, CUMEM_PARAM_READ));
  /**
   * CumemDevice:features:
   *
   * See cumem_device_get_features().
   */
  g_object_class_install_property (
      object_class, PROP_FEATURES,
      g_param_spec_flags ("features", NULL, NULL, CUMEM_TYPE_DEVICE_FEATURES, 0, CUMEM_PARAM_READ));
  /**
   * CumemDevice:emulated:
   *
   * See cumem_device_is_emulated().
   */
  g_object_class_install_property (object_class, PROP_EMULATED,
                                   g_param_spec_boolean ("emulated", NULL, NULL, FALSE, CUMEM_PARAM_READ));
}

static void
cumem_device_init (CumemDevice *self)
{
}

CumemDevice *
cumem_device_new (const CumemDeviceInfo *device_info, guint ordinal)
{
  CumemDevice *self = g_object_new (CUMEM_TYPE_DEVICE, NULL);

  self->device_info = *device_info;
  self->ordinal = ordinal;
  return self;
}

/**
 * cumem_device_list:
 * @error: return location for a #GError
 *
 * Lists the GPUs that `CUDA_VISIBLE_DEVICES` shows, or with `CUMEM_DRIVER=emulated` the emulated ones. The list is
 * empty on a machine with no driver or no GPU; cumem_context_new() says which.
 *
 * Fails with %CUMEM_ERROR_NO_DRIVER or %CUMEM_ERROR_FAILED for a driver that is there but broken, and with
 * %CUMEM_ERROR_INVALID_ARGUMENT for a bad environment setting. Thread-safe.
 *
 * Returns: (transfer full): a list of #CumemDevice, in the order of their ordinals
 * Since: 0.1
 */
GListModel *
cumem_device_list (GError **error)
{
  g_autoptr (GListStore) list = g_list_store_new (CUMEM_TYPE_DEVICE);
  g_autoptr (GError) failure = NULL;
  gboolean absent = FALSE;
  const CumemDriver *driver;
  guint count = 0;

  g_return_val_if_fail (error == NULL || *error == NULL, NULL);

  driver = cumem_choose_driver (&absent, &failure);
  if (driver == NULL && !absent)
    {
      g_propagate_error (error, g_steal_pointer (&failure));
      return NULL;
    }
  if (driver != NULL && !cumem_driver_count_devices (driver, &count, error))
    return NULL;

  for (guint ordinal = 0; ordinal < count; ordinal++)
    {
      g_autoptr (CumemDevice) device = NULL;
      CumemDeviceInfo device_info;
      CUdevice handle = 0;

      if (!cumem_driver_find_device (driver, ordinal, &handle, error) ||
          !cumem_device_info_read (&device_info, driver, handle, error))
        return NULL;
      device = cumem_device_new (&device_info, ordinal);
      g_list_store_append (list, device);
    }

  return G_LIST_MODEL (g_steal_pointer (&list));
}

/**
 * cumem_device_get_ordinal:
 * @self: a device
 *
 * Gives the device's index in cumem_device_list(). The device of cumem_context_new_emulated() is not listed, and gives
 * 0.
 *
 * Returns: what cumem_context_new() takes
 * Since: 0.1
 */
guint
cumem_device_get_ordinal (CumemDevice *self)
{
  g_return_val_if_fail (CUMEM_IS_DEVICE (self), 0);

  return self->ordinal;
}

/**
 * cumem_device_get_name:
 * @self: a device
 *
 * Gives the product's name.
 *
 * Returns: a name such as "NVIDIA H200"
 * Since: 0.1
 */
const char *
cumem_device_get_name (CumemDevice *self)
{
  g_return_val_if_fail (CUMEM_IS_DEVICE (self), NULL);

  return self->device_info.name;
}

/**
 * cumem_device_get_uuid:
 * @self: a device
 *
 * Gives the identifier that, unlike the ordinal, is the same in every process.
 *
 * Returns: "GPU-", or "MIG-" for a MIG instance, and the UUID, as `nvidia-smi -L` prints it
 * Since: 0.1
 */
const char *
cumem_device_get_uuid (CumemDevice *self)
{
  g_return_val_if_fail (CUMEM_IS_DEVICE (self), NULL);

  return self->device_info.uuid;
}

/**
 * cumem_device_get_total_memory:
 * @self: a device
 *
 * Gives the size of the device's memory. cumem_context_get_memory_info() tells how much is free.
 *
 * Returns: the size in bytes
 * Since: 0.1
 */
guint64
cumem_device_get_total_memory (CumemDevice *self)
{
  g_return_val_if_fail (CUMEM_IS_DEVICE (self), 0);

  return self->device_info.total_memory;
}

/**
 * cumem_device_get_compute_capability:
 * @self: a device
 * @major: (out) (optional): the major version
 * @minor: (out) (optional): the minor version
 *
 * Gives the generation of the GPU, such as 9.0.
 *
 * Since: 0.1
 */
void
cumem_device_get_compute_capability (CumemDevice *self, guint *major, guint *minor)
{
  g_return_if_fail (CUMEM_IS_DEVICE (self));

  if (major != NULL)
    *major = self->device_info.major;
  if (minor != NULL)
    *minor = self->device_info.minor;
}

/**
 * cumem_device_get_features:
 * @self: a device
 *
 * Tells what the device and its driver can do.
 *
 * Returns: the features
 * Since: 0.1
 */
CumemDeviceFeatures
cumem_device_get_features (CumemDevice *self)
{
  g_return_val_if_fail (CUMEM_IS_DEVICE (self), CUMEM_DEVICE_FEATURES_NONE);

  return self->device_info.features;
}

/**
 * cumem_device_get_driver_version:
 * @self: a device
 *
 * Gives the latest CUDA version that the device's driver supports.
 *
 * Returns: 1000 times the major version plus 10 times the minor one: 12040 is 12.4
 * Since: 0.1
 */
guint
cumem_device_get_driver_version (CumemDevice *self)
{
  g_return_val_if_fail (CUMEM_IS_DEVICE (self), 0);

  return self->device_info.driver_version;
}

/**
 * cumem_device_is_emulated:
 * @self: a device
 *
 * Tells an emulated device from a real one.
 *
 * Returns: %TRUE if the CPU stands in for it
 * Since: 0.1
 */
gboolean
cumem_device_is_emulated (CumemDevice *self)
{
  g_return_val_if_fail (CUMEM_IS_DEVICE (self), FALSE);

  return self->device_info.driver != NULL && self->device_info.driver->emulated;
}
