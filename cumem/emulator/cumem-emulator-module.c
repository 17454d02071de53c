/* Modules and launches. No PTX is interpreted: a kernel runs only if the emulator has a CPU version of it. */
#include "config.h"

#include <string.h>

#include "cumem/emulator/cumem-emulator-kernels.h"
#include "cumem/emulator/cumem-emulator-memory.h"
#include "cumem/emulator/cumem-emulator-work.h"

#define MAX_BLOCK 1024

typedef struct
{
  EmuObject object;
  char *text;
  GHashTable *functions; /* CumemEmulatedKernel -> Function */
} Module;

typedef struct
{
  EmuObject object;
  const Module *module;
  const CumemEmulatedKernel *kernel;
} Function;

typedef struct
{
  EmuOperation operation;
  const CumemEmulatedKernel *kernel;
  CUfunction function;
  EmuContext *context;
  guint grid;
  guint block;
  max_align_t parameters[];
} Launch;

static void
destroy_function (EmuObject *object)
{
  g_free (object);
}

static void
destroy_module (EmuObject *object)
{
  Module *module = (Module *) object;

  g_hash_table_unref (module->functions);
  g_free (module->text);
  g_free (module);
}

static const EmuClass function_class = { .destroy = destroy_function };
static const EmuClass module_class = { .counted = TRUE, .destroy = destroy_module };

CUresult
emu_ModuleLoadData (CUmodule *handle, const void *image)
{
  EMU_ENTER (EMU_IN_CONTEXT | EMU_UNSAFE | EMU_STALLS);
  Module *module;

  if (image == NULL)
    return CUDA_ERROR_INVALID_VALUE;
  if (strstr (image, ".version") == NULL || strstr (image, ".target") == NULL)
    return CUDA_ERROR_INVALID_IMAGE;

  module = g_new0 (Module, 1);
  module->text = g_strdup (image);
  module->functions = g_hash_table_new_full (NULL, NULL, NULL, (GDestroyNotify) emu_object_destroy);
  *handle = emu_object_add (&module->object, &module_class, call.context);
  return CUDA_SUCCESS;
}

CUresult
emu_ModuleUnload (CUmodule handle)
{
  EMU_ENTER (EMU_IN_CONTEXT | EMU_UNSAFE | EMU_RELEASES | EMU_STALLS);

  return emu_object_release (&call, handle, &module_class);
}

CUresult
emu_ModuleGetFunction (CUfunction *handle, CUmodule module_handle, const char *name)
{
  EMU_ENTER (EMU_IN_CONTEXT);
  const Module *module = emu_object_find (module_handle, &module_class);
  const CumemEmulatedKernel *kernel = cumem_emulator_find_kernel (name);
  Function *function;

  if (module == NULL)
    return CUDA_ERROR_INVALID_HANDLE;
  if (kernel == NULL || strstr (module->text, name) == NULL)
    return CUDA_ERROR_NOT_FOUND;

  function = g_hash_table_lookup (module->functions, kernel);
  if (function == NULL)
    {
      function = g_new0 (Function, 1);
      function->module = module;
      function->kernel = kernel;
      emu_object_add (&function->object, &function_class, NULL);
      g_hash_table_insert (module->functions, (gpointer) kernel, function);
    }

  *handle = function->object.handle;
  return CUDA_SUCCESS;
}

static gboolean
run_launch (gpointer data)
{
  const Launch *launch = data;

  return launch->kernel->run (launch->parameters, launch->grid, launch->block);
}

/* Nothing promises that unloading a module waits for its kernels. */
static void
finish_launch (gpointer data)
{
  const Launch *launch = data;

  if (launch->operation.error == CUDA_SUCCESS && emu_object_find (launch->function, &function_class) == NULL)
    emu_context_lose (launch->context, CUDA_ERROR_ILLEGAL_ADDRESS);
}

CUresult
emu_LaunchKernel (CUfunction handle, unsigned int grid_x, unsigned int grid_y, unsigned int grid_z,
                  unsigned int block_x, unsigned int block_y, unsigned int block_z, unsigned int shared_size,
                  CUstream stream, void **parameters, void **extra)
{
  EMU_ENTER (EMU_IN_CONTEXT);
  const Function *function;
  Launch *launch;

  EMU_TRY (emu_call_use_stream (&call, stream));
  function = emu_object_find (handle, &function_class);
  if (function == NULL || function->module->object.context != call.context)
    return CUDA_ERROR_INVALID_HANDLE;
  if (grid_y != 1 || grid_z != 1 || block_y != 1 || block_z != 1 || extra != NULL)
    return CUDA_ERROR_NOT_SUPPORTED;
  if (grid_x == 0 || grid_x > G_MAXINT32 || block_x == 0 || block_x > MAX_BLOCK || parameters == NULL)
    return CUDA_ERROR_INVALID_VALUE;

  launch = g_malloc0 (sizeof (Launch) + function->kernel->parameter_size);
  launch->operation.run = run_launch;
  launch->operation.finish = finish_launch;
  launch->operation.takes_managed = TRUE;
  launch->function = handle;
  launch->context = call.context;
  launch->kernel = function->kernel;
  launch->grid = grid_x;
  launch->block = block_x;
  memcpy (launch->parameters, parameters[0], function->kernel->parameter_size);
  return emu_queue_submit (call.stream, &launch->operation);
}
