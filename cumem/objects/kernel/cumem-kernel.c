#include "config.h"

#include <glib/gi18n-lib.h>

#include "cumem/core/order/cumem-handle-block.h"
#include "cumem/cumem-kernel.h"
#include "cumem/objects/common/cumem-object-private.h"
#include "cumem/objects/context/cumem-context-private.h"
#include "cumem/objects/context/cumem-stream-private.h"
#include "cumem/objects/kernel/cumem-arguments-private.h"
#include "cumem/objects/kernel/cumem-module.h"
#include "cumem/objects/memory/cumem-memory-base-private.h"

/**
 * SECTION:cumem-kernel
 * @title: CumemKernel
 * @short_description: Launches a kernel of your own
 *
 * A #CumemKernel is one function of a PTX module or a cubin. The driver compiles PTX, so no Toolkit is needed. A launch
 * takes its place in call order with all other work on its memories. All functions are thread-safe.
 *
 * |[<!-- language="C" -->
 * g_autoptr (CumemKernel) kernel = cumem_kernel_new (context, ptx, "invert", &error);
 * g_autoptr (CumemArguments) arguments = cumem_arguments_new ();
 *
 * cumem_arguments_add_memory (arguments, pixels, CUMEM_ACCESS_READ_WRITE);
 * cumem_arguments_add_uint32 (arguments, count);
 * cumem_kernel_launch (kernel, (guint[]){ (count + 255) / 256, 1, 1 }, (guint[]){ 256, 1, 1 }, 0, arguments, stream, &error);
 * ]|
 */

/* A kernel has to ask for more dynamic shared memory than this. */
#define DEFAULT_SHARED_BYTES (48 << 10)

/**
 * CumemKernel:
 *
 * A function that runs on the GPU.
 *
 * Since: 0.2
 */
struct _CumemKernel
{
  GObject parent_instance;

  CumemContext *context;
  char *name;
  CumemBlock *module;
  CUfunction function;     /* NULL if no constructor made the kernel */
  GArray *parameter_sizes; /* of gsize; NULL where the driver does not tell */

  GMutex lock;
  guint shared_bytes; /* the most that has been asked for; guarded by the lock */
};

enum
{
  PROP_CONTEXT = 1,
  PROP_NAME,
};

G_DEFINE_FINAL_TYPE (CumemKernel, cumem_kernel, G_TYPE_OBJECT)

static void
cumem_kernel_finalize (GObject *object)
{
  CumemKernel *self = CUMEM_KERNEL (object);

  g_clear_pointer (&self->module, cumem_block_unref);
  g_clear_pointer (&self->parameter_sizes, g_array_unref);
  g_clear_object (&self->context);
  g_free (self->name);
  g_mutex_clear (&self->lock);
  G_OBJECT_CLASS (cumem_kernel_parent_class)->finalize (object);
}

static void
cumem_kernel_get_property (GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  CumemKernel *self = CUMEM_KERNEL (object);

  if (id == PROP_CONTEXT)
    g_value_set_object (value, self->context);
  else
    g_value_set_string (value, self->name);
}

static void
cumem_kernel_class_init (CumemKernelClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);

  object_class->finalize = cumem_kernel_finalize;
  object_class->get_property = cumem_kernel_get_property;

  /**
   * CumemKernel:context:
   *
   * Where the kernel runs.
   *
   * Since: 0.2
   */
  g_object_class_install_property (object_class, PROP_CONTEXT,
                                   g_param_spec_object ("context", NULL, NULL, CUMEM_TYPE_CONTEXT, CUMEM_PARAM_READ));

  /**
   * CumemKernel:name:
   *
   * The function's name in its module.
   *
   * Since: 0.2
   */
  g_object_class_install_property (object_class, PROP_NAME,
                                   g_param_spec_string ("name", NULL, NULL, NULL, CUMEM_PARAM_READ));
}

static void
cumem_kernel_init (CumemKernel *self)
{
  g_mutex_init (&self->lock);
  self->shared_bytes = DEFAULT_SHARED_BYTES;
}

static gboolean
read_parameter_sizes (CumemKernel *self, CumemGpu *gpu, GError **error)
{
  size_t offset, size;
  CUresult result;

  if (gpu->driver->FuncGetParamInfo == NULL)
    return TRUE;

  /* The driver tells their number only by refusing the index after the last. */
  self->parameter_sizes = g_array_new (FALSE, FALSE, sizeof (gsize));
  while ((result = gpu->driver->FuncGetParamInfo (self->function, self->parameter_sizes->len, &offset, &size)) ==
         CUDA_SUCCESS)
    g_array_append_val (self->parameter_sizes, size);
  return result == CUDA_ERROR_INVALID_VALUE || cumem_gpu_check (gpu, result, N_ ("Cannot load the module"), error);
}

static gboolean
find_function (CumemKernel *self, CumemGpu *gpu, GError **error)
{
  g_autofree char *name = g_utf8_make_valid (self->name, -1);
  g_auto (CumemScope) scope = { 0 };
  CUresult result;

  if (!cumem_scope_enter (&scope, gpu, error))
    return FALSE;

  result = gpu->driver->ModuleGetFunction (&self->function, self->module->data, self->name);
  if (result == CUDA_SUCCESS)
    return read_parameter_sizes (self, gpu, error);
  if (result != CUDA_ERROR_NOT_FOUND)
    return cumem_driver_fail (gpu->driver, result, error, _ ("Cannot run the kernel “%s” on %s"), name,
                              gpu->device_info.name);

  g_set_error (error, CUMEM_ERROR, CUMEM_ERROR_INVALID_ARGUMENT,
               _ ("The module has no kernel “%s”; in CUDA C++, declare it extern \"C\""), name);
  return FALSE;
}

/**
 * cumem_kernel_new:
 * @context: where the kernel will run
 * @ptx_or_cubin: a module: PTX text, a cubin or a fat binary
 * @name: the name of a kernel in it
 * @error: return location for a #GError
 *
 * Loads a module and finds a kernel in it. The driver makes every thread wait for the running kernels meanwhile, so
 * load kernels once, ahead of time.
 *
 * Fails with %CUMEM_ERROR_INVALID_ARGUMENT for a missing name, and for a module that does not compile, with the driver's
 * log in the message. On the emulator, which interprets no code, it fails with %CUMEM_ERROR_NOT_SUPPORTED.
 *
 * Returns: (transfer full): the kernel
 * Since: 0.2
 */
CumemKernel *
cumem_kernel_new (CumemContext *context, GBytes *ptx_or_cubin, const char *name, GError **error)
{
  g_autoptr (CumemKernel) self = NULL;

  g_return_val_if_fail (CUMEM_IS_CONTEXT (context), NULL);
  g_return_val_if_fail (ptx_or_cubin != NULL, NULL);
  g_return_val_if_fail (name != NULL, NULL);
  g_return_val_if_fail (error == NULL || *error == NULL, NULL);

  if (!cumem_context_check (context, error))
    return NULL;

  self = g_object_new (CUMEM_TYPE_KERNEL, NULL);
  self->context = g_object_ref (context);
  self->name = g_strdup (name);
  self->module = cumem_module_load (cumem_context_get_gpu (context), ptx_or_cubin, error);
  return self->module != NULL && find_function (self, self->module->gpu, error) ? g_steal_pointer (&self) : NULL;
}

/**
 * cumem_kernel_get_context:
 * @self: a kernel
 *
 * Gives the context where the kernel runs.
 *
 * Returns: (transfer none): the context
 * Since: 0.2
 */
CumemContext *
cumem_kernel_get_context (CumemKernel *self)
{
  g_return_val_if_fail (CUMEM_IS_KERNEL (self), NULL);

  return self->context;
}

/**
 * cumem_kernel_get_name:
 * @self: a kernel
 *
 * Gives the function's name in its module.
 *
 * Returns: the name
 * Since: 0.2
 */
const char *
cumem_kernel_get_name (CumemKernel *self)
{
  g_return_val_if_fail (CUMEM_IS_KERNEL (self), NULL);

  return self->name;
}

/* One argument of one launch. */
typedef struct
{
  CumemSpan span; /* holds a memory's block */
  guint64 address;
} Bound;

typedef struct
{
  CumemKernel *kernel;
  const guint *grid, *block;
  guint shared_bytes;
  gpointer *values;
} Launch;

static gboolean
check_sizes (CumemKernel *self, const CumemArgument *arguments, guint count, GError **error)
{
  if (self->parameter_sizes == NULL)
    return TRUE;

  if (count != self->parameter_sizes->len)
    {
      g_set_error (error, CUMEM_ERROR, CUMEM_ERROR_INVALID_ARGUMENT,
                   _ ("Cannot launch “%s”: the number of its parameters is %u, and that of the arguments %u"),
                   self->name, self->parameter_sizes->len, count);
      return FALSE;
    }

  for (guint i = 0; i < count; i++)
    {
      gsize size = arguments[i].memory != NULL ? sizeof (guint64) : g_bytes_get_size (arguments[i].value);
      gsize wanted = g_array_index (self->parameter_sizes, gsize, i);

      if (size == wanted)
        continue;
      g_set_error (error, CUMEM_ERROR, CUMEM_ERROR_INVALID_ARGUMENT,
                   _ ("Cannot launch “%s”: argument %u has %zu bytes, but its parameter has %zu"), self->name, i, size,
                   wanted);
      return FALSE;
    }
  return TRUE;
}

static gboolean
bind_memory (CumemKernel *self, const CumemArgument *argument, guint index, Bound *bound, GError **error)
{
  if (!cumem_access_check (argument->access, error) ||
      !cumem_memory_acquire (argument->memory, argument->access, &bound->span, error))
    return FALSE;

  bound->address = cumem_span_get_device_address (&bound->span, self->module->gpu);
  if (bound->address != 0 || bound->span.size == 0)
    return TRUE;

  g_set_error (error, CUMEM_ERROR, CUMEM_ERROR_INVALID_ARGUMENT,
               _ ("Cannot launch “%s”: argument %u is ordinary host memory or another context's; copy it to device "
                  "memory of the kernel's context"),
               self->name, index);
  return FALSE;
}

static CUresult
allow_shared_bytes (CumemKernel *self, guint size)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);
  CUresult result = CUDA_SUCCESS;

  if (size > self->shared_bytes)
    result = self->module->gpu->driver->FuncSetAttribute (
        self->function, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, (int) MIN (size, G_MAXINT));
  if (result == CUDA_SUCCESS)
    self->shared_bytes = MAX (self->shared_bytes, size);
  return result;
}

static gboolean
run_launch (CumemOperation *op, gpointer data, GError **error)
{
  const Launch *launch = data;
  const guint *grid = launch->grid, *block = launch->block;
  CumemKernel *self = launch->kernel;
  CumemGpu *gpu = self->module->gpu;
  CUstream stream = cumem_operation_use_gpu (op, gpu, error);
  CUresult result;

  if (stream == NULL)
    return FALSE;

  cumem_handle_block_use (self->module, op);
  result = allow_shared_bytes (self, launch->shared_bytes);
  if (result == CUDA_SUCCESS)
    result = gpu->driver->LaunchKernel (self->function, grid[0], grid[1], grid[2], block[0], block[1], block[2],
                                        launch->shared_bytes, stream, launch->values, NULL);
  if (result != CUDA_ERROR_INVALID_VALUE && result != CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES)
    return cumem_gpu_check (gpu, result, N_ ("Cannot launch a kernel"), error);

  g_set_error (error, CUMEM_ERROR, CUMEM_ERROR_INVALID_ARGUMENT,
               _ ("Cannot launch “%s” on %u x %u x %u blocks of %u x %u x %u threads with %u bytes of shared memory: "
                  "each length must be at least 1, and within the limits of the GPU and the kernel"),
               self->name, grid[0], grid[1], grid[2], block[0], block[1], block[2], launch->shared_bytes);
  return FALSE;
}

/**
 * cumem_kernel_launch:
 * @self: a kernel
 * @grid: (array fixed-size=3): the number of blocks along x, y and z
 * @block: (array fixed-size=3): the number of threads in a block along x, y and z
 * @shared_bytes: the dynamic shared memory of each block
 * @arguments: (nullable): one for each parameter, or %NULL for none
 * @stream: (nullable): where to queue the launch, or %NULL to wait for the kernel
 * @error: return location for a #GError
 *
 * Runs the kernel after the conflicting work on its memories. They and the kernel may be dropped while it is queued.
 *
 * Fails with %CUMEM_ERROR_INVALID_ARGUMENT for a grid, a block or shared memory that the GPU refuses, for memory that the
 * kernel cannot reach, and, with a driver for CUDA 12.4 or later, for arguments whose number or sizes do not fit. For a
 * memory it fails as cumem_memory_begin_access() does. A kernel that faults gives %CUMEM_ERROR_CONTEXT_LOST.
 *
 * Returns: %TRUE if the kernel has run or is queued
 * Since: 0.2
 */
gboolean
cumem_kernel_launch (CumemKernel *self, const guint grid[3], const guint block[3], guint shared_bytes,
                     CumemArguments *arguments, CumemStream *stream, GError **error)
{
  g_return_val_if_fail (CUMEM_IS_KERNEL (self), FALSE);
  g_return_val_if_fail (grid != NULL && block != NULL, FALSE);
  g_return_val_if_fail (arguments == NULL || CUMEM_IS_ARGUMENTS (arguments), FALSE);
  g_return_val_if_fail (stream == NULL || CUMEM_IS_STREAM (stream), FALSE);
  g_return_val_if_fail (error == NULL || *error == NULL, FALSE);

  guint count = arguments != NULL ? arguments->list->len : 0;
  const CumemArgument *list = count > 0 ? &g_array_index (arguments->list, CumemArgument, 0) : NULL;
  g_autofree Bound *bound = g_new0 (Bound, count);
  g_autofree gpointer *values = g_new (gpointer, count);
  CumemQueue *queue = NULL;
  CumemOperation op;
  gboolean ok = (self->function != NULL || cumem_object_fail_uninitialised (self, error)) &&
                cumem_stream_get_queue (stream, &queue, error) && check_sizes (self, list, count, error);

  for (guint i = 0; ok && i < count; i++)
    {
      values[i] = list[i].memory != NULL ? &bound[i].address : (gpointer) g_bytes_get_data (list[i].value, NULL);
      ok = list[i].memory == NULL || bind_memory (self, &list[i], i, &bound[i], error);
    }

  if (ok)
    {
      cumem_operation_init (&op, queue);
      for (guint i = 0; i < count; i++)
        cumem_operation_add (&op, &bound[i].span, list[i].access);
      ok = cumem_operation_run (&op, run_launch, &(Launch){ self, grid, block, shared_bytes, values }, error);
    }

  for (guint i = 0; i < count; i++)
    cumem_span_clear (&bound[i].span);
  return ok;
}
