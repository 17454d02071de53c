/* Devices, contexts, and the choice of driver. */

#include "config.h"

#include "tests/support/support.h"

#include <dlfcn.h>
#include <string.h>

#define STUB "/usr/local/cuda/lib64/stubs/libcuda.so"

static guint
count_devices (void)
{
  g_autoptr (GListModel) devices = NULL;

  test_ok (devices = cumem_device_list (&error));
  g_assert_true (g_list_model_get_item_type (devices) == CUMEM_TYPE_DEVICE);
  return g_list_model_get_n_items (devices);
}

static gboolean
has_real_driver (void)
{
  void *library = dlopen ("libcuda.so.1", RTLD_LAZY);

  if (library != NULL)
    dlclose (library);
  return library != NULL;
}

static void
check_works (CumemContext *context)
{
  g_autoptr (CumemMemory) memory = test_memory_new_in (context, CUMEM_MEMORY_KIND_DEVICE, 4 * KIB);

  test_ok (cumem_memory_set_uint8 (memory, 1, NULL, &error));
  test_assert_filled (memory, 1);
}

static void
test_device (void)
{
  CumemDevice *device = cumem_context_get_device (test_context ());
  g_autofree char *name = NULL;
  guint64 free_bytes, total_bytes;
  guint major, minor;

  g_object_get (device, "name", &name, NULL);
  g_assert_cmpstr (name, ==, cumem_device_get_name (device));
  g_assert_cmpstr (name, !=, "");
  g_assert_cmpuint (cumem_device_get_ordinal (device), ==, 0);
  g_assert_true (g_str_has_prefix (cumem_device_get_uuid (device), strstr (name, " MIG ") != NULL ? "MIG-" : "GPU-"));
  g_assert_true (g_uuid_string_is_valid (cumem_device_get_uuid (device) + strlen ("GPU-")));
  g_assert_cmpuint (cumem_device_get_driver_version (device), >=, 12000);
  g_assert_cmpint (cumem_device_is_emulated (device), ==, test_is_emulated ());
  cumem_device_get_compute_capability (device, &major, &minor);
  g_assert_cmpuint (major, >=, 5);

  test_ok (cumem_context_get_memory_info (test_context (), &free_bytes, &total_bytes, &error));
  g_assert_cmpuint (free_bytes, <=, total_bytes);
  g_assert_cmpuint (total_bytes, ==, cumem_device_get_total_memory (device));
}

static void
test_new (void)
{
  g_autoptr (CumemContext) blocking = NULL;
  g_autoptr (CumemContext) awaited = NULL;
  g_autoptr (GAsyncResult) result = NULL;
  g_autoptr (GAsyncResult) missing = NULL;
  g_autoptr (GAsyncResult) cancelled = NULL;
  g_autoptr (GCancellable) cancellable = g_cancellable_new ();
  guint count = count_devices ();

  test_ok (blocking = cumem_context_new (0, &error));
  cumem_context_new_async (0, NULL, test_store_result, &result);
  test_ok (awaited = cumem_context_new_finish (test_await (&result), &error));
  g_assert_cmpuint (cumem_context_get_handle (blocking), ==, cumem_context_get_handle (test_context ()));
  g_assert_cmpuint (cumem_context_get_handle (awaited), ==, cumem_context_get_handle (test_context ()));
  check_works (awaited);

  test_fails (cumem_context_new (count, &error), CUMEM_ERROR_NO_DEVICE);
  test_fails_saying (cumem_context_new (G_MAXUINT, &error), CUMEM_ERROR_NO_DEVICE, "*4294967295*");
  cumem_context_new_async (count, NULL, test_store_result, &missing);
  test_fails (cumem_context_new_finish (test_await (&missing), &error), CUMEM_ERROR_NO_DEVICE);

  g_cancellable_cancel (cancellable);
  cumem_context_new_async (0, cancellable, test_store_result, &cancelled);
  test_fails_in (cumem_context_new_finish (test_await (&cancelled), &error), G_IO_ERROR, G_IO_ERROR_CANCELLED, "?*");
}

static void
test_new_on_listed_device (void)
{
  if (test_is_emulated ())
    g_test_skip ("No device is listed; /context/new-on-emulator runs the same checks");
  else
    test_new ();
}

static void
test_new_on_emulator (void)
{
  g_autoptr (GListModel) devices = NULL;
  g_autoptr (CumemDevice) first = NULL;
  g_autoptr (CumemDevice) second = NULL;

  test_use_emulator ("devices=2,memory=256MiB");
  test_ok (devices = cumem_device_list (&error));
  g_assert_cmpuint (g_list_model_get_n_items (devices), ==, 2);
  first = g_list_model_get_item (devices, 0);
  second = g_list_model_get_item (devices, 1);
  g_assert_cmpuint (cumem_device_get_ordinal (second), ==, 1);
  g_assert_cmpuint (cumem_device_get_total_memory (second), ==, 256 * MIB);
  g_assert_cmpstr (cumem_device_get_uuid (first), !=, cumem_device_get_uuid (second));
  test_new ();
}

static void
test_emulated (void)
{
  guint count = count_devices ();
  g_autoptr (CumemContext) context = NULL;

  test_ok (context = cumem_context_new_emulated (32 * MIB, &error));
  g_assert_true (cumem_context_is_emulated (context));
  g_assert_cmpuint (cumem_device_get_total_memory (cumem_context_get_device (context)), ==, 32 * MIB);
  g_assert_cmpuint (count_devices (), ==, count);
  test_fails (cumem_device_memory_new (context, 33 * MIB, &error), CUMEM_ERROR_OUT_OF_MEMORY);
  check_works (context);
}

static void
test_wrapped (void)
{
  g_autoptr (CumemContext) context = NULL;
  gboolean alive;
  GObject *owner = test_owner_new (&alive);

  test_fails (cumem_context_new_wrapped (0, owner, &error), CUMEM_ERROR_INVALID_ARGUMENT);
  test_ok (context = cumem_context_new_wrapped (cumem_context_get_handle (test_context ()), owner, &error));
  g_object_unref (owner);
  g_assert_cmpstr (cumem_device_get_uuid (cumem_context_get_device (context)), ==,
                   cumem_device_get_uuid (cumem_context_get_device (test_context ())));
  check_works (context);
  g_assert_true (g_atomic_int_get (&alive));
  g_clear_object (&context);
  test_eventually (!g_atomic_int_get (&alive));
}

/* In the parent, runs the test again in a fresh process, unless there is a reason to skip it. */
static gboolean
is_child (const char *skip_reason)
{
  if (g_test_subprocess ())
    return TRUE;

  if (skip_reason != NULL)
    g_test_skip (skip_reason);
  else
    {
      g_test_trap_subprocess (NULL, 0, G_TEST_SUBPROCESS_INHERIT_STDERR);
      g_test_trap_assert_passed ();
    }
  return FALSE;
}

static void
expect_fallback (void)
{
  CumemContext *context;

  g_test_expect_message ("Cumem", G_LOG_LEVEL_MESSAGE, "*emulat*");
  test_ok (context = cumem_context_get_default (&error));
  g_test_assert_expected_messages ();
  g_assert_true (cumem_context_is_emulated (context));
  g_assert_true (cumem_context_get_default (NULL) == context);
  check_works (context);
}

static void
test_no_driver (gconstpointer setting)
{
  if (!is_child (has_real_driver () ? "This machine has a driver" : NULL))
    return;

  g_setenv ("CUMEM_DRIVER", setting, TRUE);
  g_assert_cmpuint (count_devices (), ==, 0);
  test_fails_saying (cumem_context_new (0, &error), CUMEM_ERROR_NO_DRIVER, "*libcuda.so.1*");
  if (g_str_equal (setting, "cuda"))
    test_fails_saying (cumem_context_get_default (&error), CUMEM_ERROR_NO_DRIVER, "*libcuda.so.1*");
  else
    expect_fallback ();
}

/* The stub has the driver's soname, so once it is open it is what the library finds. */
static void
test_stub (void)
{
  if (!is_child (g_file_test (STUB, G_FILE_TEST_EXISTS) ? NULL : "Needs " STUB))
    return;

  g_unsetenv ("CUMEM_DRIVER");
  g_assert_nonnull (dlopen (STUB, RTLD_NOW));
  test_fails_saying (cumem_context_new (0, &error), CUMEM_ERROR_NO_DRIVER, "*stub*");
  test_fails_saying (cumem_context_get_default (&error), CUMEM_ERROR_NO_DRIVER, "*stub*");
}

/* The variable is set after the library has been loaded. */
static void
test_visible_devices (gconstpointer value)
{
  if (!is_child (!g_test_subprocess () && test_is_emulated () ? "Needs a GPU" : NULL))
    return;

  g_unsetenv ("CUMEM_DRIVER");
  g_setenv ("CUDA_VISIBLE_DEVICES", value, TRUE);
  g_assert_cmpuint (count_devices (), ==, g_str_equal (value, "0") ? 1 : 0);
  if (g_str_equal (value, "0"))
    return;
  test_fails (cumem_context_new (0, &error), CUMEM_ERROR_NO_DEVICE);
  expect_fallback ();
}

static void
test_bad_settings (void)
{
  static const char *const settings[][3] = {
    { "CUMEM_DRIVER", "opencl", "*opencl*CUMEM_DRIVER*" },
    { "CUMEM_THREADS", "-3", "*-3*CUMEM_THREADS*" },
    { "CUMEM_DEBUG", "leeks", "*leeks*CUMEM_DEBUG*" },
    { "CUMEM_EMULATOR", "memory=lots", "*lots*CUMEM_EMULATOR*" },
    { "CUMEM_EMULATOR", "colour=red", "*colour*CUMEM_EMULATOR*" },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (settings); i++)
    {
      test_use_emulator ("");
      g_setenv (settings[i][0], settings[i][1], TRUE);
      test_fails_saying (cumem_context_get_default (&error), CUMEM_ERROR_INVALID_ARGUMENT, settings[i][2]);
      test_fails_saying (cumem_context_new_emulated (MIB, &error), CUMEM_ERROR_INVALID_ARGUMENT, settings[i][2]);
      test_fails_saying (cumem_device_list (&error), CUMEM_ERROR_INVALID_ARGUMENT, settings[i][2]);
      g_unsetenv (settings[i][0]);
    }
  check_works (test_context ());
}

static void
test_old_driver (void)
{
  test_use_emulator ("optional-entries=0,managed=0,read-only-register=0");
  g_assert_cmphex (cumem_device_get_features (cumem_context_get_device (test_context ())), ==,
                   CUMEM_DEVICE_FEATURES_REGISTER);
  check_works (test_context ());
  test_fails (cumem_managed_memory_new (test_context (), 1, &error), CUMEM_ERROR_NOT_SUPPORTED);
  test_fails (cumem_device_memory_new_full (test_context (), 1, CUMEM_ALLOC_FLAGS_SHAREABLE, &error),
              CUMEM_ERROR_NOT_SUPPORTED);
}

static void
test_no_concurrent_managed_access (void)
{
  g_autoptr (GBytes) contents = test_random_bytes (64 * KIB);
  g_autoptr (CumemMemory) memory = NULL;

  test_use_emulator ("concurrent-managed=0");
  memory = test_memory_new_with (CUMEM_MEMORY_KIND_MANAGED, contents);
  test_fails (cumem_managed_memory_prefetch (CUMEM_MANAGED_MEMORY (memory), CUMEM_LOCATION_DEVICE, NULL, &error),
              CUMEM_ERROR_NOT_SUPPORTED);
  test_assert_contents (memory, contents);
}

int
main (int argc, char **argv)
{
  test_init (&argc, &argv);

  g_test_add_func ("/context/device", test_device);
  g_test_add_func ("/context/new", test_new_on_listed_device);
  test_add_isolated ("/context/new-on-emulator", test_new_on_emulator);
  g_test_add_func ("/context/emulated", test_emulated);
  g_test_add_func ("/context/wrapped", test_wrapped);
  g_test_add_data_func ("/context/no-driver/falls-back", "", test_no_driver);
  g_test_add_data_func ("/context/no-driver/cuda-only", "cuda", test_no_driver);
  g_test_add_func ("/context/stub", test_stub);
  g_test_add_data_func ("/context/visible-devices/first", "0", test_visible_devices);
  g_test_add_data_func ("/context/visible-devices/empty", "", test_visible_devices);
  g_test_add_data_func ("/context/visible-devices/negative", "-1", test_visible_devices);
  test_add_isolated ("/context/bad-settings", test_bad_settings);
  test_add_isolated ("/context/old-driver", test_old_driver);
  test_add_isolated ("/context/no-concurrent-managed-access", test_no_concurrent_managed_access);

  return g_test_run ();
}
