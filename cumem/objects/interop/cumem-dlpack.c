#include "config.h"

#include "cumem/cumem-dlpack.h"

#include <glib/gi18n-lib.h>
#include <inttypes.h>

#include "cumem/cumem-context.h"
#include "cumem/objects/interop/cumem-dlpack-parse.h"
#include "cumem/objects/interop/cumem-export-private.h"
#include "cumem/objects/memory/cumem-memory-private.h"

/**
 * SECTION:cumem-dlpack
 * @title: DLPack
 * @short_description: Tensors to and from other libraries, without a copy
 *
 * DLPack is how PyTorch, CuPy, JAX and NumPy pass tensors. Cumem supports version 1 and the legacy structure, and its
 * headers declare neither: the pointers here are to the `DLManagedTensorVersioned` or `DLManagedTensor` of your own
 * `dlpack.h`.
 *
 * While bytes are exported or imported, Cumem's work on them is ordered both ways with the legacy default
 * stream and with the stream that the other library names. All functions, and the deleter of an export, work on any thread.
 *
 * |[<!-- language="C" -->
 * DLManagedTensorVersioned *managed = cumem_tensor_to_dlpack (tensor, CUMEM_DLPACK_FLAGS_NONE, NULL, error);
 *
 * launch_on_default_stream (&managed->dl_tensor);
 * managed->deleter (managed);
 * ]|
 */

#define ALL_FLAGS (CUMEM_DLPACK_FLAGS_LEGACY | CUMEM_DLPACK_FLAGS_COPY | CUMEM_DLPACK_FLAGS_NO_COPY)
#define UNORDERED_STREAM (-1)

/* The structure that a consumer receives, with room for its shape and strides. */
typedef struct
{
  union
  {
    CumemDlLegacy legacy;
    CumemDlVersioned versioned;
  };
  gint64 shape[CUMEM_TENSOR_MAX_RANK];
  gint64 strides[CUMEM_TENSOR_MAX_RANK];
} ManagedTensor;

typedef struct
{
  gint type, id;
} Device;

static gpointer
to_pointer (guint64 address)
{
  return (gpointer) (guintptr) address; /* NOLINT(performance-no-int-to-ptr): scripts have only integers. */
}

static gboolean
is_gpu (Device device)
{
  return !cumem_kind_is_on_host (cumem_dlpack_get_kind (device.type));
}

/* PyTorch accepts only kDLCPU and kDLCUDA, so pinned memory is exported as the first and managed memory as the
 * second. */
static Device
get_device (CumemMemory *memory)
{
  CumemContext *context = cumem_memory_get_context (memory);

  if (cumem_context_is_emulated (context) || cumem_kind_is_on_host (cumem_memory_get_kind (memory)))
    return (Device){ CUMEM_DL_DEVICE_CPU, 0 };
  return (Device){ CUMEM_DL_DEVICE_CUDA, (gint) cumem_device_get_ordinal (cumem_context_get_device (context)) };
}

/* Whether the memory can be exported as that device without a copy. */
static gboolean
is_on (CumemMemory *memory, Device device)
{
  CumemMemoryKind kind = cumem_memory_get_kind (memory);
  Device own = get_device (memory);

  if (device.type == own.type)
    return device.id == own.id;
  /* The consumer gets one address, which both the CPU and its kernels may use. */
  if (device.type == CUMEM_DL_DEVICE_CUDA_HOST)
    return (kind == CUMEM_MEMORY_KIND_PINNED || kind == CUMEM_MEMORY_KIND_REGISTERED) &&
           (cumem_memory_get_size (memory) == 0 ||
            cumem_memory_get_device_address (memory) == cumem_memory_get_address (memory));
  return kind == CUMEM_MEMORY_KIND_MANAGED;
}

static gboolean
check_device (CumemMemory *memory, Device device, GError **error)
{
  gboolean known = device.type == CUMEM_DL_DEVICE_CPU || device.type == CUMEM_DL_DEVICE_CUDA_HOST || is_gpu (device);

  if (!known || (device.type == CUMEM_DL_DEVICE_CUDA ? device.id < 0 : device.id != 0))
    g_set_error (error, CUMEM_ERROR, CUMEM_ERROR_NOT_SUPPORTED,
                 _ ("Cannot export to the DLPack device (%d, %d); ask for the CPU or a CUDA GPU"), device.type,
                 device.id);
  else if (device.type != CUMEM_DL_DEVICE_CPU && cumem_context_is_emulated (cumem_memory_get_context (memory)))
    g_set_error (error, CUMEM_ERROR, CUMEM_ERROR_NOT_SUPPORTED,
                 _ ("Cannot export emulated memory to the DLPack device (%d, %d); ask for the CPU"), device.type,
                 device.id);
  else
    return TRUE;
  return FALSE;
}

static gboolean
check_request (CumemDlpackFlags flags, gint64 consumer_stream, GError **error)
{
  if ((flags & ~ALL_FLAGS) || ((flags & CUMEM_DLPACK_FLAGS_COPY) && (flags & CUMEM_DLPACK_FLAGS_NO_COPY)))
    g_set_error (error, CUMEM_ERROR, CUMEM_ERROR_INVALID_ARGUMENT,
                 _ ("The DLPack flags 0x%x are unknown or contradict each other"), flags);
  else if (consumer_stream < UNORDERED_STREAM)
    g_set_error (error, CUMEM_ERROR, CUMEM_ERROR_INVALID_ARGUMENT,
                 _ ("%" PRId64 " is not a DLPack stream; use -1, 1, 2 or a stream’s handle"), consumer_stream);
  else
    return TRUE;
  return FALSE;
}

/* DLPack counts strides in elements, and a GPU faults on an element that is not aligned. */
static gboolean
is_aligned (CumemTensor *tensor, Device device)
{
  const CumemLayout *layout = &tensor->layout;

  if (cumem_layout_count (layout) == 0)
    return TRUE;
  for (guint i = 0; i < layout->rank; i++)
    if (layout->shape[i] > 1 && layout->strides[i] % (gint64) layout->element_size != 0)
      return FALSE;
  return !is_gpu (device) || cumem_tensor_get_address (tensor) % layout->element_size == 0;
}

static gboolean
decide_copy (CumemTensor *tensor, CumemDlpackFlags flags, Device device, gboolean *copy, GError **error)
{
  gboolean legacy = (flags & CUMEM_DLPACK_FLAGS_LEGACY) != 0;
  gboolean moves = !is_on (tensor->memory, device);

  *copy = (flags & CUMEM_DLPACK_FLAGS_COPY) || moves;
  if (moves && (flags & CUMEM_DLPACK_FLAGS_NO_COPY))
    {
      g_set_error (error, CUMEM_ERROR, CUMEM_ERROR_NOT_SUPPORTED,
                   _ ("Cannot export to the DLPack device (%d, %d) without a copy; allow one"), device.type, device.id);
      return FALSE;
    }
  if (*copy)
    return TRUE;

  /* The legacy structure could not tell the consumer that its writes are lost, or forbidden. */
  *copy = !is_aligned (tensor, device);
  if (*copy && (legacy || (flags & CUMEM_DLPACK_FLAGS_NO_COPY)))
    g_set_error (
        error, CUMEM_ERROR, CUMEM_ERROR_NOT_SUPPORTED,
        _ ("Cannot export a tensor whose strides or address are not aligned to its %zu-byte elements; ask for a copy"),
        tensor->layout.element_size);
  else if (legacy && cumem_memory_is_read_only (tensor->memory))
    g_set_error_literal (
        error, CUMEM_ERROR, CUMEM_ERROR_READ_ONLY,
        _ ("Cannot export read-only memory with the legacy DLPack structure; ask for DLPack 1 or for a copy"));
  else
    return TRUE;
  return FALSE;
}

static CumemTensor *
copy_to (CumemTensor *tensor, Device device, GError **error)
{
  CumemContext *own = cumem_memory_get_context (tensor->memory);
  gboolean other_gpu = device.type == CUMEM_DL_DEVICE_CUDA &&
                       (guint) device.id != cumem_device_get_ordinal (cumem_context_get_device (own));
  g_autoptr (CumemContext) context = other_gpu ? cumem_context_new ((guint) device.id, error) : g_object_ref (own);
  gsize size = cumem_layout_count (&tensor->layout) * tensor->layout.element_size;

  if (context == NULL)
    return NULL;
  g_autoptr (CumemMemory) memory = cumem_memory_allocate (context, NULL, cumem_dlpack_get_kind (device.type), size,
                                                          CUMEM_ALLOC_FLAGS_NONE, NULL, error);
  if (memory == NULL)
    return NULL;
  g_autoptr (CumemTensor) copy =
      cumem_tensor_new (memory, tensor->dtype, tensor->layout.shape, tensor->layout.rank, error);
  return copy != NULL && cumem_tensor_copy_from (copy, tensor, NULL, error) ? g_steal_pointer (&copy) : NULL;
}

static void
free_legacy (CumemDlLegacy *managed)
{
  g_object_unref (managed->manager);
  g_free (managed);
}

static void
free_versioned (CumemDlVersioned *managed)
{
  g_object_unref (managed->manager);
  g_free (managed);
}

/* Takes the export. The byte offset is always 0, since some consumers ignore it. */
static ManagedTensor *
pack (CumemTensor *tensor, CumemExport *export, Device device, gboolean legacy, gboolean copied)
{
  const CumemLayout *layout = &tensor->layout;
  ManagedTensor *managed = g_new0 (ManagedTensor, 1);
  CumemDlTensor description = {
    .data = cumem_export_get_address (export),
    .device_type = device.type,
    .device_id = device.id,
    .rank = (gint32) layout->rank,
    .code = cumem_dlpack_get_code (tensor->dtype),
    .bits = cumem_dlpack_get_bits (tensor->dtype),
    .lanes = cumem_dlpack_get_lanes (tensor->dtype),
    .shape = managed->shape,
    .strides = managed->strides,
  };
  guint64 flags =
      (cumem_export_is_read_only (export) ? CUMEM_DL_FLAG_READ_ONLY : 0) | (copied ? CUMEM_DL_FLAG_COPIED : 0);

  for (guint i = 0; i < layout->rank; i++)
    {
      managed->shape[i] = layout->shape[i];
      managed->strides[i] = layout->strides[i] / (gint64) layout->element_size;
    }
  if (legacy)
    managed->legacy = (CumemDlLegacy){ description, export, free_legacy };
  else
    managed->versioned =
        (CumemDlVersioned){ CUMEM_DL_MAJOR, CUMEM_DL_MINOR, export, free_versioned, flags, description };
  return managed;
}

/**
 * cumem_tensor_get_dlpack_device:
 * @self: a tensor
 * @device_type: (out): return location for DLPack's `DLDeviceType`
 * @device_id: (out): return location for the device's number
 * @error: return location for a #GError
 *
 * Gets the device that the tensor is exported as, which is what `__dlpack_device__` returns. Device and managed
 * memory are `kDLCUDA`; the other kinds, and all emulated memory, are `kDLCPU`. Fails with %CUMEM_ERROR_CLOSED if no
 * constructor made @self.
 *
 * Returns: %TRUE on success
 * Since: 0.1
 */
gboolean
cumem_tensor_get_dlpack_device (CumemTensor *self, gint *device_type, gint *device_id, GError **error)
{
  g_return_val_if_fail (CUMEM_IS_TENSOR (self), FALSE);
  g_return_val_if_fail (device_type != NULL && device_id != NULL, FALSE);
  g_return_val_if_fail (error == NULL || *error == NULL, FALSE);

  if (!cumem_tensor_check (self, error))
    return FALSE;

  Device device = get_device (self->memory);
  *device_type = device.type;
  *device_id = device.id;
  return TRUE;
}

/**
 * cumem_tensor_to_dlpack: (skip)
 * @self: a tensor
 * @flags: which structure to make, and whether to copy
 * @foreign: (nullable): where the consumer works, or %NULL for the legacy default stream
 * @error: return location for a #GError
 *
 * Exports the tensor as the device that cumem_tensor_get_dlpack_device() gives. On a GPU, @foreign waits for the work
 * queued so far; for the CPU, this call does. Copies and fails as cumem_tensor_to_dlpack_address() does.
 *
 * Returns: (transfer full): the structure, which keeps the bytes alive until its deleter is called
 * Since: 0.1
 */
gpointer
cumem_tensor_to_dlpack (CumemTensor *self, CumemDlpackFlags flags, CumemStream *foreign, GError **error)
{
  Device device = { 0 };

  if (!cumem_tensor_get_dlpack_device (self, &device.type, &device.id, error))
    return NULL;
  return to_pointer (
      cumem_tensor_to_dlpack_address (self, flags, device.type, device.id, UNORDERED_STREAM, foreign, error));
}

/**
 * cumem_tensor_to_dlpack_address:
 * @self: a tensor
 * @flags: which structure to make, and whether to copy
 * @device_type: the `DLDeviceType` that the consumer asks for: `kDLCPU`, `kDLCUDA`, `kDLCUDAHost` or `kDLCUDAManaged`
 * @device_id: the number of that device
 * @consumer_stream: a stream to wait for the work queued so far: its handle, 0 or 1 for the legacy default stream, 2
 *   for the per-thread one, or -1 for none. It stays ordered only if it is a default stream or Cumem made it
 * @foreign: (nullable): a stream to stay ordered with, beside the legacy default stream
 * @error: return location for a #GError
 *
 * Exports the tensor with all the choices of `__dlpack__`. For the CPU and pinned memory the call itself waits for
 * the queued work. For memory of a wrapped context, the default streams are the primary context's; if nobody uses that
 * context, the call waits in their place.
 *
 * It copies if @flags say so, or if the memory is not on that device. A versioned export also copies a tensor whose
 * strides, or whose address on a GPU, are not a multiple of the element's size.
 *
 * Fails with %CUMEM_ERROR_NOT_SUPPORTED for another device or a copy that it may not make, with
 * %CUMEM_ERROR_READ_ONLY for a legacy export of read-only memory, with %CUMEM_ERROR_INVALID_ARGUMENT for bad flags or
 * a bad stream, with %CUMEM_ERROR_BUSY inside a conflicting bracket, and with %CUMEM_ERROR_CLOSED.
 *
 * Returns: the address of the structure, or 0 on failure
 * Since: 0.1
 */
guint64
cumem_tensor_to_dlpack_address (CumemTensor *self, CumemDlpackFlags flags, gint device_type, gint device_id,
                                gint64 consumer_stream, CumemStream *foreign, GError **error)
{
  Device device = { device_type, device_id };
  CumemConsumer consumer = { is_gpu (device), consumer_stream != UNORDERED_STREAM, (guint64) consumer_stream };
  gboolean copy = FALSE;

  g_return_val_if_fail (CUMEM_IS_TENSOR (self), 0);
  g_return_val_if_fail (foreign == NULL || CUMEM_IS_STREAM (foreign), 0);
  g_return_val_if_fail (error == NULL || *error == NULL, 0);

  if (!cumem_tensor_check (self, error) || !check_request (flags, consumer_stream, error) ||
      !check_device (self->memory, device, error) || !decide_copy (self, flags, device, &copy, error))
    return 0;

  g_autoptr (CumemTensor) tensor = copy ? copy_to (self, device, error) : g_object_ref (self);
  CumemExport *export = tensor != NULL ? cumem_export_new (tensor, &consumer, foreign, error) : NULL;
  if (export == NULL)
    return 0;
  return (guintptr) pack (tensor, export, device, (flags & CUMEM_DLPACK_FLAGS_LEGACY) != 0, copy);
}

static void
delete_legacy (gpointer data)
{
  CumemDlLegacy *managed = data;

  if (managed->deleter != NULL)
    managed->deleter (managed);
}

static void
delete_versioned (gpointer data)
{
  CumemDlVersioned *managed = data;

  if (managed->deleter != NULL)
    managed->deleter (managed);
}

static GDestroyNotify
get_delete_func (CumemDlpackFlags flags)
{
  return flags & CUMEM_DLPACK_FLAGS_LEGACY ? delete_legacy : delete_versioned;
}

/**
 * cumem_dlpack_delete:
 * @address: the address of a DLPack structure, or 0
 * @flags: whether it is the legacy one
 *
 * Calls the structure's deleter, for a script that holds an export that nobody took.
 *
 * Since: 0.1
 */
void
cumem_dlpack_delete (guint64 address, CumemDlpackFlags flags)
{
  if (address != 0)
    get_delete_func (flags) (to_pointer (address));
}

/**
 * cumem_tensor_new_from_dlpack: (skip)
 * @context: (nullable): the context to work in, or %NULL for the primary one of the tensor's GPU, and the default one
 *   for a tensor on the CPU
 * @managed: (transfer full): a DLPack structure
 * @flags: whether it is the legacy one
 * @foreign: (nullable): where the producer works, or %NULL for the legacy default stream
 * @error: return location for a #GError
 *
 * Imports a tensor on the CPU or a CUDA GPU, without a copy. Its memory reaches from its lowest element to its
 * highest, and Cumem's work on it is ordered both ways with @foreign and the legacy default stream.
 *
 * The deleter is called exactly once: before a failure is returned, or else when the last holder of the bytes has
 * waited for their queued work, on that holder's thread.
 *
 * Fails with %CUMEM_ERROR_NOT_SUPPORTED for another major version, device or element type, and with
 * %CUMEM_ERROR_INVALID_ARGUMENT or %CUMEM_ERROR_OUT_OF_RANGE for a bad shape, stride or address, or for
 * memory of a CUDA context that is neither @context nor the primary one.
 *
 * Returns: (transfer full): the tensor
 * Since: 0.1
 */
CumemTensor *
cumem_tensor_new_from_dlpack (CumemContext *context, gpointer managed, CumemDlpackFlags flags, CumemStream *foreign,
                              GError **error)
{
  CumemImport import;

  g_return_val_if_fail (context == NULL || CUMEM_IS_CONTEXT (context), NULL);
  g_return_val_if_fail (foreign == NULL || CUMEM_IS_STREAM (foreign), NULL);
  g_return_val_if_fail (error == NULL || *error == NULL, NULL);

  if (managed == NULL)
    {
      g_set_error_literal (error, CUMEM_ERROR, CUMEM_ERROR_INVALID_ARGUMENT,
                           _ ("There is no DLPack tensor at the address 0"));
      return NULL;
    }
  if (flags & CUMEM_DLPACK_FLAGS_LEGACY ? cumem_dlpack_parse_legacy (managed, &import, error)
                                        : cumem_dlpack_parse_versioned (managed, &import, error))
    return cumem_tensor_import (context, &import, foreign, get_delete_func (flags), managed, error);

  get_delete_func (flags) (managed);
  return NULL;
}

/**
 * cumem_tensor_new_from_dlpack_address:
 * @context: (nullable): the context to work in
 * @address: the address of a DLPack structure, which this call takes over even if it fails
 * @flags: whether it is the legacy one
 * @foreign: (nullable): where the producer works, or %NULL for the legacy default stream
 * @error: return location for a #GError
 *
 * cumem_tensor_new_from_dlpack() for scripts.
 *
 * Returns: (transfer full): the tensor
 * Since: 0.1
 */
CumemTensor *
cumem_tensor_new_from_dlpack_address (CumemContext *context, guint64 address, CumemDlpackFlags flags,
                                      CumemStream *foreign, GError **error)
{
  return cumem_tensor_new_from_dlpack (context, to_pointer (address), flags, foreign, error);
}
