/* A double-buffered pipeline around a kernel of the program's own.
 *
 * While one batch is being computed, the next is uploaded and the previous one is downloaded, on three streams.
 * There is no event and no synchronize call: Cumem orders everything that touches the same bytes, and a
 * CumemAccessGuard tells it which bytes the kernel uses. */

#include <cumem/cumem.h>
#include <dlfcn.h>

#define N_BATCHES 16
#define N_SLOTS 2
#define BATCH_LENGTH (1 << 18)
#define BATCH_SIZE (BATCH_LENGTH * sizeof (guint32))
#define BLOCK_LENGTH 256

/* The kernel: values[i] = 3 * values[i] + 1 */

static const char kernel_ptx[] = ".version 6.0\n"
                                 ".target sm_50\n"
                                 ".address_size 64\n"
                                 ".visible .entry step (.param .u64 values)\n"
                                 "{\n"
                                 "  .reg .u32 %block, %width, %thread, %index, %value;\n"
                                 "  .reg .u64 %address;\n"
                                 "  mov.u32 %block, %ctaid.x;\n"
                                 "  mov.u32 %width, %ntid.x;\n"
                                 "  mov.u32 %thread, %tid.x;\n"
                                 "  mad.lo.u32 %index, %block, %width, %thread;\n"
                                 "  ld.param.u64 %address, [values];\n"
                                 "  cvta.to.global.u64 %address, %address;\n"
                                 "  mad.wide.u32 %address, %index, 4, %address;\n"
                                 "  ld.global.u32 %value, [%address];\n"
                                 "  mad.lo.u32 %value, %value, 3, 1;\n"
                                 "  st.global.u32 [%address], %value;\n"
                                 "  ret;\n"
                                 "}\n";

/* On the emulator, device memory is host memory, so a function queued on the stream replaces the kernel. */
static void
kernel_on_cpu (gpointer data)
{
  guint32 *values = data;

  for (guint i = 0; i < BATCH_LENGTH; i++)
    values[i] = 3 * values[i] + 1;
}

/* A program that links to CUDA would call it directly. This one opens the driver, so that it builds anywhere. */
static struct
{
  int (*load_module) (void **module, const void *image);
  int (*get_function) (void **function, void *module, const char *name);
  int (*launch) (void *function, guint grid_x, guint grid_y, guint grid_z, guint block_x, guint block_y, guint block_z,
                 guint shared_bytes, void *stream, void **parameters, void **extra);
  void *kernel;
} cuda;

static gboolean
check_cuda (int result, GError **error)
{
  if (result != 0)
    g_set_error (error, G_IO_ERROR, G_IO_ERROR_FAILED, "The CUDA driver gave error %d", result);
  return result == 0;
}

static gboolean
load_kernel (GError **error)
{
  /* Cumem has opened it already. */
  void *driver = dlopen ("libcuda.so.1", RTLD_NOW);
  void *module;

  cuda.load_module = dlsym (driver, "cuModuleLoadData");
  cuda.get_function = dlsym (driver, "cuModuleGetFunction");
  cuda.launch = dlsym (driver, "cuLaunchKernel");
  return check_cuda (cuda.load_module (&module, kernel_ptx), error) &&
         check_cuda (cuda.get_function (&cuda.kernel, module, "step"), error);
}

static gboolean
run_kernel (CumemMemory *values, CumemStream *stream, GError **error)
{
  g_autoptr (CumemAccessGuard) guard = cumem_access_guard_new (values, CUMEM_ACCESS_READ_WRITE, stream, error);
  gpointer address = (gpointer) (guintptr) cumem_memory_get_address (values);
  gpointer handle = (gpointer) (guintptr) cumem_stream_get_handle (stream);

  if (guard == NULL)
    return FALSE;
  if (cuda.kernel == NULL)
    return cumem_stream_call (stream, kernel_on_cpu, address, NULL, error);
  return check_cuda (cuda.launch (cuda.kernel, BATCH_LENGTH / BLOCK_LENGTH, 1, 1, BLOCK_LENGTH, 1, 1, 0, handle,
                                  (void *[]){ &address }, NULL),
                     error);
}

/* The pipeline */

/* The buffers of one batch in flight. */
typedef struct
{
  CumemMemory *input, *device, *output;
} Slot;

typedef struct
{
  CumemStream *upload, *compute, *download;
  Slot slots[N_SLOTS];
} Pipeline;

static gboolean
pipeline_init (Pipeline *self, CumemContext *context, GError **error)
{
  if (!(self->upload = cumem_stream_new (context, error)) || !(self->compute = cumem_stream_new (context, error)) ||
      !(self->download = cumem_stream_new (context, error)))
    return FALSE;

  for (Slot *slot = self->slots; slot < self->slots + N_SLOTS; slot++)
    if (!(slot->input = CUMEM_MEMORY (cumem_pinned_memory_new (context, BATCH_SIZE, error))) ||
        !(slot->device = CUMEM_MEMORY (cumem_device_memory_new (context, BATCH_SIZE, error))) ||
        !(slot->output = CUMEM_MEMORY (cumem_pinned_memory_new (context, BATCH_SIZE, error))))
      return FALSE;
  return TRUE;
}

/* This is safe even with work still queued. */
static void
pipeline_clear (Pipeline *self)
{
  g_clear_object (&self->upload);
  g_clear_object (&self->compute);
  g_clear_object (&self->download);
  for (Slot *slot = self->slots; slot < self->slots + N_SLOTS; slot++)
    {
      g_clear_object (&slot->input);
      g_clear_object (&slot->device);
      g_clear_object (&slot->output);
    }
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Pipeline, pipeline_clear)

static gboolean
produce (Pipeline *self, guint batch, GError **error)
{
  Slot *slot = &self->slots[batch % N_SLOTS];
  /* Waits for this slot's last upload, and for nothing else. */
  guint32 *values = cumem_memory_map (slot->input, CUMEM_ACCESS_WRITE, error);

  if (values == NULL)
    return FALSE;
  for (guint i = 0; i < BATCH_LENGTH; i++)
    values[i] = batch * BATCH_LENGTH + i;
  cumem_memory_unmap (slot->input, CUMEM_ACCESS_WRITE);

  return cumem_memory_copy_from (slot->device, slot->input, self->upload, error) &&
         run_kernel (slot->device, self->compute, error) &&
         cumem_memory_copy_from (slot->output, slot->device, self->download, error);
}

static gboolean
consume (Pipeline *self, guint batch, GError **error)
{
  Slot *slot = &self->slots[batch % N_SLOTS];
  /* Waits for this batch's download. */
  const guint32 *values = cumem_memory_map (slot->output, CUMEM_ACCESS_READ, error);
  guint wrong = 0;

  if (values == NULL)
    return FALSE;
  for (guint i = 0; i < BATCH_LENGTH; i++)
    wrong += values[i] != 3 * (batch * BATCH_LENGTH + i) + 1;
  cumem_memory_unmap (slot->output, CUMEM_ACCESS_READ);

  if (wrong > 0)
    g_set_error (error, G_IO_ERROR, G_IO_ERROR_INVALID_DATA, "Batch %u has %u wrong values", batch, wrong);
  return wrong == 0;
}

static gboolean
run (CumemContext *context, GError **error)
{
  g_auto (Pipeline) pipeline = { 0 };

  if (!pipeline_init (&pipeline, context, error) || !(cumem_context_is_emulated (context) || load_kernel (error)))
    return FALSE;

  for (guint batch = 0; batch <= N_BATCHES; batch++)
    if ((batch < N_BATCHES && !produce (&pipeline, batch, error)) ||
        (batch > 0 && !consume (&pipeline, batch - 1, error)))
      return FALSE;

  g_print ("%d batches came back right from %s\n", N_BATCHES,
           cumem_device_get_name (cumem_context_get_device (context)));
  return TRUE;
}

int
main (void)
{
  g_autoptr (GError) error = NULL;
  CumemContext *context = cumem_context_get_default (&error);

  /* Only the program's own driver calls need the context to be current. */
  if (context != NULL && cumem_context_push (context, &error) && run (context, &error) &&
      cumem_context_pop (context, &error))
    return 0;
  g_printerr ("%s\n", error->message);
  return 1;
}
