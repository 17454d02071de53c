#include "config.h"

#include <elf.h>
#include <glib/gi18n-lib.h>
#include <string.h>

#include "cumem/core/order/cumem-handle-block.h"
#include "cumem/objects/kernel/cumem-module.h"

#define LOG_SIZE 4096
#define FAT_BINARY_MAGIC 0xBA55ED50

typedef struct
{
  guint32 magic;
  guint16 version, header_size;
  guint64 body_size;
} FatBinaryHeader;

static gboolean
fits (guint64 offset, guint64 length, gsize size)
{
  return offset <= size && length <= size - offset;
}

/* The driver is not told an image's size, and would read past the end of one that is cut short. */
static gboolean
is_whole (const char *image, gsize size)
{
  FatBinaryHeader fat = { 0 };
  Elf64_Ehdr elf = { 0 };

  memcpy (&fat, image, MIN (size, sizeof fat));
  memcpy (&elf, image, MIN (size, sizeof elf));

  if (fat.magic == FAT_BINARY_MAGIC)
    return size >= sizeof fat && fits (fat.header_size, fat.body_size, size);
  if (memcmp (elf.e_ident, ELFMAG, SELFMAG) == 0)
    return size >= sizeof elf && fits (elf.e_shoff, (guint64) elf.e_shnum * elf.e_shentsize, size) &&
           fits (elf.e_phoff, (guint64) elf.e_phnum * elf.e_phentsize, size);
  return TRUE;
}

static void
unload (CumemBlock *block)
{
  block->gpu->driver->ModuleUnload (block->data);
}

static const CumemBacking module_backing = { .free = unload, .stalls = TRUE };

static void
fail_to_load (CumemGpu *gpu, CUresult result, const char *log, GError **error)
{
  g_autofree char *text = g_strstrip (g_utf8_make_valid (log, -1));
  const char *name = NULL;

  if (result == CUDA_ERROR_OUT_OF_MEMORY || cumem_result_is_fatal (result))
    {
      cumem_gpu_check (gpu, result, N_ ("Cannot load the module"), error);
      return;
    }

  gpu->driver->GetErrorName (result, &name);
  g_set_error (error, CUMEM_ERROR, CUMEM_ERROR_INVALID_ARGUMENT,
               /* Translators: a GPU's name, the driver's name for the error, and the compiler's log on new lines. */
               _ ("Cannot load the module: it is not valid PTX or a cubin for %s (%s)%s%s"), gpu->device_info.name,
               name != NULL ? name : "CUDA_ERROR_UNKNOWN", *text != '\0' ? "\n" : "", text);
}

CumemBlock *
cumem_module_load (CumemGpu *gpu, GBytes *image, GError **error)
{
  /* The copy ends with the NUL that PTX needs. */
  g_autoptr (GString) copy = g_string_new_len (g_bytes_get_data (image, NULL), (gssize) g_bytes_get_size (image));
  char log[LOG_SIZE] = "";
  CUjit_option options[] = { CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES };
  void *values[] = { log, GSIZE_TO_POINTER (sizeof log - 1) };
  g_auto (CumemScope) scope = { 0 };
  CUmodule module = NULL;
  CUresult result;

  /* The NUL counts: CuPy takes a cubin for a string, and drops its last byte, which is 0. */
  if (copy->len == 0 || !is_whole (copy->str, copy->len + 1))
    {
      g_set_error (error, CUMEM_ERROR, CUMEM_ERROR_INVALID_ARGUMENT,
                   _ ("Cannot load a module of %zu bytes: it is empty or cut short"), copy->len);
      return NULL;
    }
  if (!cumem_scope_enter (&scope, gpu, error))
    return NULL;

  result = gpu->driver->ModuleLoadDataEx (&module, copy->str, G_N_ELEMENTS (options), options, values);
  if (result == CUDA_SUCCESS)
    return cumem_handle_block_new (gpu, &module_backing, module);

  fail_to_load (gpu, result, log, error);
  return NULL;
}
