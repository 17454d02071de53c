#include "config.h"

#include "cumem/base/cumem-settings.h"
#include "cumem/emulator/cumem-emulator-settings.h"
#include "tests/fuzz/fuzz.h"

static void
try_size (const char *text)
{
  GError *error = NULL;
  guint64 size, again;

  if (!fuzz_check_outcome (cumem_settings_parse_size ("FUZZ", text, &size, &error), &error))
    return;

  g_autofree char *upper = g_ascii_strup (text, -1);
  g_assert_true (cumem_settings_parse_size ("FUZZ", upper, &again, NULL));
  g_assert_cmpuint (size, ==, again);
}

static void
try_emulator (const char *text)
{
  CumemEmulatorSettings settings = { .seed = 12345 };
  GError *error = NULL;

  if (fuzz_check_outcome (cumem_emulator_settings_parse (&settings, text, &error), &error))
    g_assert_cmpuint (settings.devices, <=, CUMEM_EMULATOR_MAX_DEVICES);
  else
    g_assert_true (settings.seed == 12345 && settings.devices == 0);
}

int
LLVMFuzzerTestOneInput (const uint8_t *data, size_t size)
{
  g_autofree char *text = g_strndup ((const char *) data, size);
  CumemSettings settings;
  GError *error = NULL;

  try_size (text);
  try_emulator (text);
  fuzz_check_outcome (cumem_settings_parse (&settings, text, NULL, NULL, &error), &error);
  fuzz_check_outcome (cumem_settings_parse (&settings, NULL, text, NULL, &error), &error);
  fuzz_check_outcome (cumem_settings_parse (&settings, NULL, NULL, text, &error), &error);
  return 0;
}
