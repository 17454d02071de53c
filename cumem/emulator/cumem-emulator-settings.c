#include "config.h"

#include "cumem/emulator/cumem-emulator-settings.h"

#include <glib/gi18n-lib.h>
#include <string.h>

#include "cumem/base/cumem-settings.h"

#define VARIABLE "CUMEM_EMULATOR"
#define MAX_DELAY_US (G_GUINT64_CONSTANT (60) * G_USEC_PER_SEC)
#define FIELD(name) G_STRUCT_OFFSET (CumemEmulatorSettings, name)

/* A gboolean if it has words, else a number if it has a maximum, else a size. */
typedef struct
{
  const char *name;
  glong offset;
  guint64 max;
  const char *words[3];
} Key;

static const Key keys[] = {
  { "memory", FIELD (memory) },
  { "devices", FIELD (devices), .max = CUMEM_EMULATOR_MAX_DEVICES },
  { "delay-us", FIELD (delay_us), .max = MAX_DELAY_US },
  { "seed", FIELD (seed), .max = G_MAXUINT64 },
  { "pools", FIELD (features.pools), .words = { "0", "1" } },
  { "virtual-memory", FIELD (features.virtual_memory), .words = { "0", "1" } },
  { "peer", FIELD (features.peer), .words = { "0", "1" } },
  { "managed", FIELD (features.managed), .words = { "0", "1" } },
  { "concurrent-managed", FIELD (features.concurrent_managed), .words = { "0", "1" } },
  { "read-only-register", FIELD (features.read_only_register), .words = { "0", "1" } },
  { "register-same-address", FIELD (features.register_same_address), .words = { "0", "1" } },
  { "mig", FIELD (features.mig), .words = { "0", "1" } },
  { "optional-entries", FIELD (optional_entries), .words = { "0", "1" } },
  { "stalls", FIELD (stalls), .words = { "0", "1" } },
  { "fail-at", FIELD (fail_at), .max = G_MAXUINT64 },
  { "fail-as", FIELD (fail_as_context_lost), .words = { "out-of-memory", "context-lost" } },
  { "fail-for", FIELD (fail_for_good), .words = { "once", "good" } },
};

static const Key *
parse_key (const char *word, GError **error)
{
  const char *names[G_N_ELEMENTS (keys) + 1] = { NULL };
  guint index;

  for (gsize i = 0; i < G_N_ELEMENTS (keys); i++)
    names[i] = keys[i].name;

  return cumem_settings_parse_choice (VARIABLE, word, names, &index, error) ? &keys[index] : NULL;
}

static gboolean
parse_value (const Key *key, const char *word, gpointer field, GError **error)
{
  g_autofree char *place = g_strdup_printf ("%s (%s)", VARIABLE, key->name);

  if (key->words[0] != NULL)
    return cumem_settings_parse_choice (place, word, key->words, field, error);
  if (key->max != 0)
    return cumem_settings_parse_number (place, word, 0, key->max, field, error);

  return cumem_settings_parse_size (place, word, field, error);
}

static gboolean
parse_item (CumemEmulatorSettings *settings, char *item, GError **error)
{
  char *equals = strchr (item, '=');
  const Key *key;

  if (equals == NULL)
    return cumem_settings_refuse (VARIABLE, item, _ ("a name and a value, such as memory=256M"), error);

  *equals = '\0';
  key = parse_key (item, error);
  return key != NULL && parse_value (key, equals + 1, G_STRUCT_MEMBER_P (settings, key->offset), error);
}

gboolean
cumem_emulator_settings_parse (CumemEmulatorSettings *settings, const char *text, GError **error)
{
  g_auto (GStrv) items = g_strsplit (text != NULL ? text : "", ",", -1);
  CumemEmulatorSettings parsed = {
    .devices = 1,
    .features = { TRUE, TRUE, TRUE, TRUE, TRUE, TRUE, TRUE, .mig = FALSE },
    .optional_entries = TRUE,
  };

  for (char **item = items; *item != NULL; item++)
    if (!cumem_settings_is_blank (*item) && !parse_item (&parsed, *item, error))
      return FALSE;

  *settings = parsed;
  return TRUE;
}
