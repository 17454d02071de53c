/* GStreamer loads the driver with GModule, whose two functions this program replaces. */
#include "config.h"

#include "tests/gst/emulated-driver.h"

#include <dlfcn.h>
#include <gmodule.h>
#include <string.h>

#include "tests/support/foreign.h"

static const CumemDriver *emulator;

static CUresult
not_supported (void)
{
  return CUDA_ERROR_NOT_SUPPORTED;
}

static CUresult
create_context (CUcontext *context, unsigned int flags, CUdevice device)
{
  return emulator->CtxCreate (context, NULL, 0, flags, device);
}

static CUresult
create_stream (CUstream *stream, unsigned int flags)
{
  return emulator->StreamCreateWithPriority (stream, flags, 0);
}

static CUresult
alloc_pitch (CUdeviceptr *address, size_t *pitch, size_t width, size_t height, unsigned int element_size)
{
  *pitch = (width + 511) / 512 * 512;
  return emulator->MemAlloc (address, *pitch * height);
}

static CUresult
alloc_host (void **pointer, size_t size)
{
  return emulator->MemHostAlloc (pointer, size, 0);
}

static gpointer
find_entry (const char *symbol)
{
#define ENTRY(name, version, parameters) { "cu" #name, (gpointer) emulator->name },
  const struct
  {
    const char *name;
    gpointer function;
  } entries[] = { { "cuCtxCreate", create_context },
                  { "cuStreamCreate", create_stream },
                  { "cuMemAllocPitch", alloc_pitch },
                  { "cuMemAllocHost", alloc_host },
                  { "cuGetErrorString", emulator->GetErrorName },
                  CUMEM_ALL_ENTRIES (ENTRY) };
  g_autofree char *unversioned = g_strndup (symbol, strcspn (symbol, "_"));

  for (guint i = 0; i < G_N_ELEMENTS (entries); i++)
    if (g_str_equal (entries[i].name, unversioned))
      return entries[i].function;
  return not_supported;
}

GModule *
g_module_open (const char *file_name, GModuleFlags flags)
{
  if (emulator != NULL && g_strcmp0 (file_name, "libcuda.so.1") == 0)
    return (GModule *) emulator;
  return g_module_open_full (file_name, flags, NULL);
}

gboolean
g_module_symbol (GModule *module, const char *symbol_name, gpointer *symbol)
{
  if (module != (GModule *) emulator)
    return ((typeof (&g_module_symbol)) dlsym (RTLD_NEXT, "g_module_symbol")) (module, symbol_name, symbol);

  *symbol = find_entry (symbol_name);
  return TRUE;
}

void
test_offer_emulator_to_gstreamer (void)
{
  if (test_is_emulated ())
    emulator = test_get_driver ();
}
