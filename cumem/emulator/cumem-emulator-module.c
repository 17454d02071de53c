/* Modules and launches. No PTX is interpreted: a kernel runs only if the emulator has a CPU version of it. */
#include "config.h"

#include <string.h>

#include "cumem/emulator/cumem-emulator-kernels.h"
#include "cumem/emulator/cumem-emulator-memory.h"
#include "cumem/emulator/cumem-emulator-work.h"

#define MAX_BLOCK 1024
#define DEFAULT_SHARED_SIZE (48 << 10)
#define MAX_SHARED_SIZE (96 << 10)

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
  guint max_shared_size;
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
emu_ModuleLoadDataEx (CUmodule *handle, const void *image, unsigned int count, CUjit_option *options, void **values)
{
  CUresult result = emu_ModuleLoadData (handle, image);
  char *log = NULL;
  gsize log_size = 0;

  for (guint i = 0; i < count; i++)
    if (options[i] == CU_JIT_ERROR_LOG_BUFFER)
      log = values[i];
    else if (options[i] == CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES)
      log_size = GPOINTER_TO_SIZE (values[i]);

  if (result == CUDA_ERROR_INVALID_IMAGE && log != NULL)
    g_strlcpy (log, "error: missing .version or .target directive", log_size);
  return result;
}

CUresult
emu_ModuleUnload (CUmodule handle)
{
  EMU_ENTER (EMU_IN_CONTEXT | EMU_UNSAFE | EMU_RELEASES | EMU_STALLS);

  return emu_object_release (&call, handle, &module_class);
}

static gboolean
has_entry (const Module *module, const char *name)
{
  g_autofree char *escaped = g_regex_escape_string (name, -1);
  g_autofree char *pattern = g_strdup_printf ("\\.entry\\s+%s\\s*[({.]", escaped);

  return g_regex_match_simple (pattern, module->text, G_REGEX_RAW, 0);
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
  if (!has_entry (module, name))
    return CUDA_ERROR_NOT_FOUND;
  if (kernel == NULL)
    return CUDA_ERROR_NOT_SUPPORTED;

  function = g_hash_table_lookup (module->functions, kernel);
  if (function == NULL)
    {
      function = g_new0 (Function, 1);
      function->module = module;
      function->kernel = kernel;
      function->max_shared_size = DEFAULT_SHARED_SIZE;
      emu_object_add (&function->object, &function_class, NULL);
      g_hash_table_insert (module->functions, (gpointer) kernel, function);
    }

  *handle = function->object.handle;
  return CUDA_SUCCESS;
}

CUresult
emu_FuncSetAttribute (CUfunction handle, CUfunction_attribute attribute, int value)
{
  EMU_ENTER (EMU_IN_CONTEXT);
  Function *function = emu_object_find (handle, &function_class);

  if (function == NULL)
    return CUDA_ERROR_INVALID_HANDLE;
  if (attribute != CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES || value < 0 || value > MAX_SHARED_SIZE)
    return CUDA_ERROR_INVALID_VALUE;

  function->max_shared_size = (guint) value;
  return CUDA_SUCCESS;
}

/* Where a parameter begins; for the index after the last, the size of them all. */
static gsize
get_offset (const CumemEmulatedKernel *kernel, gsize index)
{
  gsize offset = 0;

  for (gsize i = 0; i < index && kernel->parameter_sizes[i] > 0; i++)
    offset += kernel->parameter_sizes[i];
  return offset;
}

CUresult
emu_FuncGetParamInfo (CUfunction handle, size_t index, size_t *offset, size_t *size)
{
  EMU_ENTER (EMU_IN_CONTEXT);
  const Function *function = emu_object_find (handle, &function_class);

  if (function == NULL)
    return CUDA_ERROR_INVALID_HANDLE;
  if (index >= G_N_ELEMENTS (function->kernel->parameter_sizes) || function->kernel->parameter_sizes[index] == 0)
    return CUDA_ERROR_INVALID_VALUE;

  *offset = get_offset (function->kernel, index);
  *size = function->kernel->parameter_sizes[index];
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
  if (MIN (grid_x, MIN (grid_y, grid_z)) == 0 || grid_x > G_MAXINT32 || MAX (grid_y, grid_z) > G_MAXUINT16 ||
      MIN (block_x, MIN (block_y, block_z)) == 0 || (double) block_x * block_y * block_z > MAX_BLOCK ||
      shared_size > function->max_shared_size || parameters == NULL)
    return CUDA_ERROR_INVALID_VALUE;
  if (grid_y != 1 || grid_z != 1 || block_y != 1 || block_z != 1 || extra != NULL)
    return CUDA_ERROR_NOT_SUPPORTED;

  launch = g_malloc0 (sizeof (Launch) + get_offset (function->kernel, G_MAXSIZE));
  launch->operation.run = run_launch;
  launch->operation.finish = finish_launch;
  launch->operation.takes_managed = TRUE;
  launch->function = handle;
  launch->context = call.context;
  launch->kernel = function->kernel;
  launch->grid = grid_x;
  launch->block = block_x;
  for (gsize i = 0; function->kernel->parameter_sizes[i] > 0; i++)
    memcpy ((char *) launch->parameters + get_offset (function->kernel, i), parameters[i],
            function->kernel->parameter_sizes[i]);
  return emu_queue_submit (call.stream, &launch->operation);
}
