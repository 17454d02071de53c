/* The readers of the environment variables. */
#include "config.h"

#include "cumem/base/cumem-settings.h"
#include "cumem/emulator/cumem-emulator-settings.h"
#include "tests/support/support.h"

#define refused(call, glob) test_fails_saying (call, CUMEM_ERROR_INVALID_ARGUMENT, glob)

static void
test_sizes (void)
{
  static const struct
  {
    const char *word;
    guint64 size;
  } cases[] = {
    { "0", 0 },
    { "4096", 4096 },
    { "010", 10 },
    { "12B", 12 },
    { "3k", 3 * KIB },
    { "256M", 256 * MIB },
    { "256MiB", 256 * MIB },
    { "256m", 256 * MIB },
    { "256MB", 256 * MIB },
    { " 256 mib\n", 256 * MIB },
    { "1.5G", 1536 * MIB },
    { "0.1K", 102 },
    { "0.999999999999999999999999999999K", 1023 },
    { "2T", 2048 * GIB },
    { "18446744073709551615", G_MAXUINT64 },
    { "16777215.9999999999999999T", G_MAXUINT64 },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      guint64 size;

      test_ok (cumem_settings_parse_size ("SIZE", cases[i].word, &size, &error));
      g_assert_cmpuint (size, ==, cases[i].size);
    }
}

static void
test_bad_sizes (void)
{
  static const char *const words[] = {
    "",    "M",   "-1",  "+1",   "1.5",    "1.M", ".5M",       "1..5M",
    "1e3", "0x1", "12Q", "12iB", "12MiBs", "1 2", "16777216T", "18446744073709551616"
  };

  for (gsize i = 0; i < G_N_ELEMENTS (words); i++)
    {
      g_autofree char *glob = g_strdup_printf ("*“%s” in SIZE*", words[i]);
      guint64 size = 7;

      refused (cumem_settings_parse_size ("SIZE", words[i], &size, &error), glob);
      g_assert_cmpuint (size, ==, 7);
    }
}

static void
test_library (void)
{
  CumemSettings settings;

  test_ok (cumem_settings_parse (&settings, " Emulated ", "1024 ", "LEAKS, ", &error));
  g_assert_cmpint (settings.driver, ==, CUMEM_DRIVER_CHOICE_EMULATED);
  g_assert_cmpuint (settings.threads, ==, 1024);
  g_assert_true (settings.debug_leaks);
  g_assert_false (settings.debug_transfers);

  test_ok (cumem_settings_parse (&settings, NULL, "", " ", &error));
  g_assert_cmpint (settings.driver, ==, CUMEM_DRIVER_CHOICE_AUTO);
  g_assert_cmpuint (settings.threads, ==, 0);
  g_assert_false (settings.debug_leaks);

  test_ok (cumem_settings_parse (&settings, "cuda", NULL, NULL, &error));
  refused (cumem_settings_parse (&settings, "gpu", NULL, NULL, &error), "*“gpu” in CUMEM_DRIVER*auto, cuda, emulated");
  refused (cumem_settings_parse (&settings, "auto", "0", NULL, &error), "*“0” in CUMEM_THREADS*1 to 1024");
  refused (cumem_settings_parse (&settings, NULL, "1025", NULL, &error), "*“1025” in CUMEM_THREADS*");
  refused (cumem_settings_parse (&settings, NULL, NULL, "leaks,all", &error), "*“all” in CUMEM_DEBUG*leaks, transfers");
  refused (cumem_settings_parse (&settings, "a\xff", NULL, NULL, &error), "*“a\xef\xbf\xbd”*");
  g_assert_cmpint (settings.driver, ==, CUMEM_DRIVER_CHOICE_CUDA);
}

static void
test_emulator (void)
{
  CumemEmulatorSettings settings;

  test_ok (cumem_emulator_settings_parse (&settings,
                                          "memory=1G, Devices = 2,,delay-us=2000,seed=7,peer=0,optional-entries=0,"
                                          "fail-at=9,fail-as=Context-Lost,fail-for=good,memory=256M,",
                                          &error));
  g_assert_cmpuint (settings.memory, ==, 256 * MIB);
  g_assert_cmpuint (settings.devices, ==, 2);
  g_assert_cmpuint (settings.delay_us, ==, 2000);
  g_assert_cmpuint (settings.seed, ==, 7);
  g_assert_cmpuint (settings.fail_at, ==, 9);
  g_assert_true (settings.fail_as_context_lost && settings.fail_for_good && settings.features.pools);
  g_assert_false (settings.features.peer || settings.optional_entries);

  test_ok (cumem_emulator_settings_parse (&settings, NULL, &error));
  g_assert_cmpuint (settings.devices, ==, 1);
  g_assert_cmpuint (settings.memory + settings.delay_us + settings.fail_at, ==, 0);
  g_assert_true (settings.features.peer && settings.optional_entries);
  g_assert_false (settings.fail_as_context_lost || settings.fail_for_good);
}

static void
test_bad_emulator (void)
{
  static const char *const cases[][2] = {
    { "seed=2,memory", "*“memory” in CUMEM_EMULATOR*" },
    { "colour=red", "*“colour”*memory, devices*" },
    { "memory=lots", "*“lots” in CUMEM_EMULATOR (memory)*" },
    { "memory=", "*“” in CUMEM_EMULATOR (memory)*" },
    { "devices=65", "*“65”*0 to 64" },
    { "delay-us=-1", "*“-1”*" },
    { "pools=2", "*“2”*0, 1" },
    { "fail-as=fire", "*“fire”*out-of-memory, context-lost" },
    { "seed=1=2", "*“1=2”*" },
  };
  CumemEmulatorSettings settings = { .seed = 5 };

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    refused (cumem_emulator_settings_parse (&settings, cases[i][0], &error), cases[i][1]);
  g_assert_cmpuint (settings.seed, ==, 5);
}

int
main (int argc, char **argv)
{
  test_init (&argc, &argv);
  g_test_add_func ("/settings/sizes", test_sizes);
  g_test_add_func ("/settings/bad-sizes", test_bad_sizes);
  g_test_add_func ("/settings/library", test_library);
  g_test_add_func ("/settings/emulator", test_emulator);
  g_test_add_func ("/settings/bad-emulator", test_bad_emulator);
  return g_test_run ();
}
