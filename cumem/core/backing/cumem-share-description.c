#include "config.h"

#include "cumem/core/backing/cumem-share-description.h"

#include <glib/gi18n-lib.h>
#include <inttypes.h>

#include "cumem/cumem-error.h"
#include "cumem/driver/cumem-device-info.h"

GVariant *
cumem_share_description_to_variant (const CumemShareDescription *self)
{
  GVariantBuilder builder;

  g_variant_builder_init (&builder, G_VARIANT_TYPE_VARDICT);
  g_variant_builder_add (&builder, "{sv}", "version", g_variant_new_uint32 (CUMEM_DESCRIPTION_VERSION));
  g_variant_builder_add (&builder, "{sv}", "kind",
                         g_variant_new_string (self->kind == CUMEM_MEMORY_KIND_DEVICE ? "device" : "pinned"));
  g_variant_builder_add (&builder, "{sv}", "device", g_variant_new_string (self->device));
  g_variant_builder_add (&builder, "{sv}", "id", g_variant_new_uint32 (self->id));
  g_variant_builder_add (&builder, "{sv}", "allocation-size", g_variant_new_uint64 (self->allocation_size));
  g_variant_builder_add (&builder, "{sv}", "offset", g_variant_new_uint64 (self->offset));
  g_variant_builder_add (&builder, "{sv}", "size", g_variant_new_uint64 (self->size));
  g_variant_builder_add (&builder, "{sv}", "read-only", g_variant_new_boolean (self->read_only));

  return g_variant_ref_sink (g_variant_builder_end (&builder));
}

/* Sets the error, and returns FALSE. */
static gboolean G_GNUC_PRINTF (2, 3) refuse (GError **error, const char *format, ...)
{
  g_autofree char *reason = NULL;
  va_list arguments;

  va_start (arguments, format);
  reason = g_strdup_vprintf (format, arguments);
  va_end (arguments);

  g_set_error (error, CUMEM_ERROR, CUMEM_ERROR_INVALID_ARGUMENT,
               /* Translators: %s is a clause about the description, such as "it is cut short or damaged". */
               _ ("Cannot read the description of shared memory: %s; pass it on as the export made it"), reason);
  return FALSE;
}

static gboolean
check_envelope (GVariant *variant, GError **error)
{
  if (!g_variant_is_of_type (variant, G_VARIANT_TYPE_VARDICT))
    return refuse (error, _ ("its type is “%.40s”, not “a{sv}”"), g_variant_get_type_string (variant));
  if (g_variant_get_size (variant) > CUMEM_DESCRIPTION_MAX_SIZE)
    return refuse (error, _ ("it has %zu bytes, and the limit is %d"), g_variant_get_size (variant),
                   CUMEM_DESCRIPTION_MAX_SIZE);

  /* GVariant reads damaged bytes as default values, which could pass for an offset or a size. */
  if (!g_variant_is_normal_form (variant))
    return refuse (error, _ ("it is cut short or damaged"));

  return TRUE;
}

/* A string that is read with "&s" lives as long as the variant. */
static gboolean
read_key (GVariant *variant, const char *key, const char *format, gpointer value, GError **error)
{
  return g_variant_lookup (variant, key, format, value) ||
         refuse (error, _ ("it has no “%s” of the type “%s”"), key, format[0] == '&' ? format + 1 : format);
}

static gboolean
check_version (GVariant *variant, GError **error)
{
  guint32 version = 0;

  if (!read_key (variant, "version", "u", &version, error))
    return FALSE;
  if (version == CUMEM_DESCRIPTION_VERSION)
    return TRUE;

  g_set_error (error, CUMEM_ERROR, CUMEM_ERROR_NOT_SUPPORTED,
               _ ("Cannot read a description of shared memory in format version %u: this library reads version %d; "
                  "use the same Cumem in both processes"),
               version, CUMEM_DESCRIPTION_VERSION);
  return FALSE;
}

static gboolean
read_kind (CumemShareDescription *self, GVariant *variant, GError **error)
{
  const char *kind = "";

  if (!read_key (variant, "kind", "&s", (gpointer) &kind, error))
    return FALSE;

  self->kind = g_str_equal (kind, "device") ? CUMEM_MEMORY_KIND_DEVICE : CUMEM_MEMORY_KIND_PINNED;
  return g_str_equal (kind, "device") || g_str_equal (kind, "pinned") ||
         refuse (error, _ ("its kind is neither “device” nor “pinned”"));
}

static gboolean
read_device (CumemShareDescription *self, GVariant *variant, GError **error)
{
  const char *device = "";

  if (!read_key (variant, "device", "&s", (gpointer) &device, error))
    return FALSE;
  if (!(g_str_has_prefix (device, "GPU-") || g_str_has_prefix (device, "MIG-")) ||
      !g_uuid_string_is_valid (device + CUMEM_UUID_PREFIX_LENGTH))
    return refuse (error, _ ("its device is not “GPU-” or “MIG-” and a UUID"));

  g_strlcpy (self->device, device, sizeof self->device);
  return TRUE;
}

static gboolean
check_range (const CumemShareDescription *self, GError **error)
{
  if (self->allocation_size == 0 || self->allocation_size > G_MAXSSIZE)
    return refuse (error, _ ("%" PRIu64 " bytes is not a valid allocation size"), self->allocation_size);
  if (self->offset > self->allocation_size || self->size > self->allocation_size - self->offset)
    return refuse (error,
                   _ ("%" PRIu64 " bytes at offset %" PRIu64 " reach outside its allocation of %" PRIu64 " bytes"),
                   self->size, self->offset, self->allocation_size);

  return TRUE;
}

gboolean
cumem_share_description_parse (CumemShareDescription *self, GVariant *variant, GError **error)
{
  return check_envelope (variant, error) && check_version (variant, error) && read_kind (self, variant, error) &&
         read_device (self, variant, error) && read_key (variant, "id", "u", &self->id, error) &&
         read_key (variant, "allocation-size", "t", &self->allocation_size, error) &&
         read_key (variant, "offset", "t", &self->offset, error) &&
         read_key (variant, "size", "t", &self->size, error) &&
         read_key (variant, "read-only", "b", &self->read_only, error) && check_range (self, error);
}
