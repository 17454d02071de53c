/* cumem info: the driver and the devices, or why there are none. */
#include "config.h"

#include "cumem/tool/tool.h"

static void
print_field (const char *name, const char *value)
{
  g_print (" ");
  tool_print_column (name, -20);
  g_print (" %s\n", value);
}

static char *
list_features (CumemDeviceFeatures features)
{
  g_autoptr (GFlagsClass) flags = g_type_class_ref (CUMEM_TYPE_DEVICE_FEATURES);
  GString *list = g_string_new (NULL);

  for (guint i = 0; i < flags->n_values; i++)
    if (features & flags->values[i].value)
      g_string_append_printf (list, "%s%s", list->len > 0 ? ", " : "", flags->values[i].value_nick);
  return g_string_free (list, FALSE);
}

static void
print_device (CumemDevice *device)
{
  g_autofree char *driver = tool_format_driver (device);
  g_autofree char *memory = tool_format_size (cumem_device_get_total_memory (device));
  g_autofree char *features = list_features (cumem_device_get_features (device));
  g_autofree char *capability = NULL;
  guint major, minor;

  cumem_device_get_compute_capability (device, &major, &minor);
  capability = g_strdup_printf ("%u.%u", major, minor);

  g_print (_ ("Device %u: %s\n"), cumem_device_get_ordinal (device), cumem_device_get_name (device));
  print_field (_ ("Driver"), cumem_device_is_emulated (device) ? _ ("emulated") : driver);
  print_field (_ ("UUID"), cumem_device_get_uuid (device));
  print_field (_ ("Memory"), memory);
  print_field (_ ("Compute capability"), capability);
  print_field (_ ("Features"), features);
}

/* An empty list of devices comes with no error, so open the first GPU to learn why there is none. */
static gboolean
explain_absence (GError **error)
{
  g_autoptr (GError) reason = NULL;
  g_autoptr (CumemContext) context = cumem_context_new (0, &reason);

  if (context == NULL)
    g_print (_ ("No GPU: %s\n"), reason->message);
  if (cumem_context_get_default (error) == NULL)
    return FALSE;

  g_print ("%s\n", _ ("Programs that take the default context run on the emulator."));
  return TRUE;
}

gboolean
tool_info (char ***arguments, GError **error)
{
  g_autoptr (GListModel) devices = NULL;

  if (!tool_parse_options (arguments, NULL, 0, _ ("Lists the driver and the devices, or says why there are none."),
                           NULL, error))
    return FALSE;

  g_print ("Cumem %s\n", CUMEM_VERSION_STRING);
  devices = cumem_device_list (error);
  if (devices == NULL)
    return FALSE;
  if (g_list_model_get_n_items (devices) == 0)
    return explain_absence (error);

  for (guint i = 0; i < g_list_model_get_n_items (devices); i++)
    {
      g_autoptr (CumemDevice) device = g_list_model_get_item (devices, i);

      print_device (device);
    }
  return TRUE;
}
