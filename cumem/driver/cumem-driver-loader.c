#include "config.h"

#include <dlfcn.h>
#include <errno.h>
#include <glib/gi18n-lib.h>
#include <string.h>

#include "cumem/driver/cumem-driver.h"

#define LIBRARY "libcuda.so.1"

/* Asking for any later version would change the prototypes of some entry points. An entry point that
 * is newer than this is asked for at its own version. */
#define TABLE_VERSION 12000

typedef CUresult (*GetProcAddress) (const char *, void **, int, guint64, int *);

typedef struct
{
  const char *name;
  gsize offset;
  int version; /* to ask the driver for */
} Entry;

#define ENTRY(name, version, parameters)                                                                               \
  { "cu" #name, G_STRUCT_OFFSET (CumemDriver, name), MAX (version, TABLE_VERSION) },
static const Entry basic_entries[] = { CUMEM_BASIC_ENTRIES (ENTRY) };
static const Entry pool_entries[] = { CUMEM_POOL_ENTRIES (ENTRY) };
static const Entry virtual_entries[] = { CUMEM_VIRTUAL_ENTRIES (ENTRY) };
static const Entry parameter_entries[] = { CUMEM_PARAMETER_ENTRIES (ENTRY) };
static const Entry context_event_entries[] = { CUMEM_CONTEXT_EVENT_ENTRIES (ENTRY) };
static const Entry batch_entries[] = { CUMEM_BATCH_ENTRIES (ENTRY) };

/* Fills in all of a group or none of it. Returns the name of a missing entry, or NULL. */
static const char *
resolve (CumemDriver *driver, GetProcAddress get, const Entry *entries, gsize n_entries)
{
  CumemDriver filled = *driver;

  for (gsize i = 0; i < n_entries; i++)
    {
      void *function = NULL;

      if (get (entries[i].name, &function, entries[i].version, CU_GET_PROC_ADDRESS_LEGACY_STREAM, NULL) !=
              CUDA_SUCCESS ||
          function == NULL)
        return entries[i].name;
      G_STRUCT_MEMBER (void *, &filled, entries[i].offset) = function;
    }

  *driver = filled;
  return NULL;
}

static gboolean
fail_too_old (const char *missing, GError **error)
{
  g_set_error (error, CUMEM_ERROR, CUMEM_ERROR_NO_DRIVER,
               _ ("Cannot use %s: it lacks %s; install an NVIDIA driver for CUDA 12.0 or later"), LIBRARY, missing);
  return FALSE;
}

static gboolean
initialise (CumemDriver *driver, void *library, gboolean *absent, GError **error)
{
  CUresult result;
  Dl_info info = { .dli_fname = LIBRARY };

  driver->Init = dlsym (library, "cuInit");
  driver->GetErrorName = dlsym (library, "cuGetErrorName");
  if (driver->Init == NULL)
    return fail_too_old ("cuInit", error);

  result = driver->Init (0);
  if (result == CUDA_SUCCESS)
    return TRUE;

  if (result == CUDA_ERROR_STUB_LIBRARY)
    {
      g_autofree char *path = NULL;

      dladdr (driver->Init, &info);
      path = g_filename_display_name (info.dli_fname);
      g_set_error (error, CUMEM_ERROR, CUMEM_ERROR_NO_DRIVER,
                   _ ("Cannot use %s: it is the CUDA Toolkit's stub, not a driver; take its folder off "
                      "LD_LIBRARY_PATH (CUDA_ERROR_STUB_LIBRARY)"),
                   path);
      return FALSE;
    }

  *absent = result == CUDA_ERROR_NO_DEVICE;
  return cumem_driver_fail (driver, result, error, _ ("Cannot start the NVIDIA driver in %s"), LIBRARY);
}

static gboolean
load (CumemDriver *driver, gboolean *absent, GError **error)
{
  void *library = dlopen (LIBRARY, RTLD_NOW | RTLD_LOCAL);
  GetProcAddress get;
  const char *missing;

  if (library == NULL)
    {
      const char *text = dlerror ();
      g_autofree char *reason = g_utf8_make_valid (text, -1);

      /* A library that is there but cannot be loaded is a broken driver, not a missing one. */
      *absent = g_str_has_prefix (text, LIBRARY ":") && strstr (text, strerror (ENOENT)) != NULL;
      g_set_error (error, CUMEM_ERROR, CUMEM_ERROR_NO_DRIVER,
                   _ ("Cannot load the NVIDIA driver (%s); install it, or set CUMEM_DRIVER=emulated"), reason);
      return FALSE;
    }

  if (!initialise (driver, library, absent, error))
    return FALSE;

  get = dlsym (library, "cuGetProcAddress_v2");
  missing = get == NULL ? "cuGetProcAddress_v2" : resolve (driver, get, basic_entries, G_N_ELEMENTS (basic_entries));
  if (missing != NULL)
    return fail_too_old (missing, error);

  resolve (driver, get, pool_entries, G_N_ELEMENTS (pool_entries));
  resolve (driver, get, virtual_entries, G_N_ELEMENTS (virtual_entries));
  resolve (driver, get, parameter_entries, G_N_ELEMENTS (parameter_entries));
  resolve (driver, get, context_event_entries, G_N_ELEMENTS (context_event_entries));
  resolve (driver, get, batch_entries, G_N_ELEMENTS (batch_entries));
  return TRUE;
}

const CumemDriver *
cumem_driver_load (gboolean *absent, GError **error)
{
  static GMutex lock;
  static CumemDriver driver;
  static gboolean loaded;
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);
  gboolean is_absent = FALSE;

  if (!loaded)
    loaded = load (&driver, &is_absent, error);
  if (absent != NULL)
    *absent = is_absent;

  return loaded ? &driver : NULL;
}
