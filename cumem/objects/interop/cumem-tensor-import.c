#include "config.h"

#include "cumem/objects/interop/cumem-tensor-import-private.h"

#include <glib/gi18n-lib.h>
#include <inttypes.h>

#include "cumem/base/cumem-process.h"
#include "cumem/core/backing/cumem-borrow.h"
#include "cumem/core/gpu/cumem-gpu-primary.h"
#include "cumem/core/order/cumem-foreign.h"
#include "cumem/core/order/cumem-operation.h"
#include "cumem/objects/common/cumem-dtype-private.h"
#include "cumem/objects/context/cumem-context-private.h"
#include "cumem/objects/context/cumem-stream-private.h"
#include "cumem/objects/interop/cumem-export-private.h"
#include "cumem/objects/memory/cumem-memory-private.h"

/* Holds the producer's bytes. */
typedef struct
{
  GDestroyNotify release; /* nullable */
  gpointer owner;
  CumemForeign *foreign; /* nullable */
} Borrowed;

static void
release_borrowed (gpointer data)
{
  g_autofree Borrowed *borrowed = data;

  g_clear_pointer (&borrowed->foreign, cumem_foreign_end);
  if (borrowed->release != NULL)
    borrowed->release (borrowed->owner);
}

static gboolean
get_attribute (CumemGpu *gpu, guint64 address, CUpointer_attribute attribute, void *value, GError **error)
{
  g_auto (CumemScope) scope = { 0 };

  return cumem_scope_enter (&scope, gpu, error) &&
         cumem_gpu_check (gpu, gpu->driver->PointerGetAttributes (1, &attribute, &value, address),
                          N_ ("Cannot look up an address"), error);
}

/* Imports from one GPU share a context. Like the default one it is never dropped, since making and ending a context
 * can stall the process. (transfer full) */
static CumemContext *
get_shared_context (guint ordinal, GError **error)
{
  static GMutex lock;
  static GHashTable *contexts; /* by ordinal */
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);

  if (contexts == NULL)
    contexts = g_hash_table_new (NULL, NULL);

  CumemContext *context = g_hash_table_lookup (contexts, GUINT_TO_POINTER (ordinal));
  if (context == NULL)
    context = cumem_context_new (ordinal, error);
  if (context == NULL)
    return NULL;

  g_hash_table_insert (contexts, GUINT_TO_POINTER (ordinal), context);
  return g_object_ref (context);
}

/* The default context, unless the address is on another GPU. (transfer full) */
static CumemContext *
find_context (const CumemImport *import, GError **error)
{
  const CumemSpan *span = &import->layout.span;

  /* The default context would take up memory on GPU 0, which may be another process's to use. */
  if (import->ordinal > 0)
    return get_shared_context (import->ordinal, error);

  CumemContext *context = cumem_context_get_default (error);
  if (context == NULL)
    return NULL;

  CumemGpu *gpu = cumem_context_get_gpu (context);
  int ordinal = gpu->device_info.device;
  if (!cumem_kind_is_on_host (import->kind) && span->size > 0 &&
      !cumem_kind_is_on_host (cumem_address_get_kind (gpu, span->address)) &&
      !get_attribute (gpu, span->address, CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL, &ordinal, error))
    return NULL;
  return ordinal == gpu->device_info.device || ordinal < 0 ? g_object_ref (context)
                                                           : get_shared_context ((guint) ordinal, error);
}

/* Replaces the kind that the producer reported with the one that the driver reports. */
static gboolean
correct_kind (CumemGpu *gpu, const CumemSpan *span, CumemMemoryKind *kind, GError **error)
{
  unsigned int type = 0;

  if (span->size == 0)
    return TRUE;
  if (!get_attribute (gpu, span->address, CU_POINTER_ATTRIBUTE_MEMORY_TYPE, &type, error))
    return FALSE;

  /* The driver reports managed memory as device memory; cumem_block_borrow() tells the two apart. */
  CumemMemoryKind known = type == 0                    ? CUMEM_MEMORY_KIND_HOST
                          : type == CU_MEMORYTYPE_HOST ? CUMEM_MEMORY_KIND_PINNED
                                                       : CUMEM_MEMORY_KIND_DEVICE;
  if (cumem_kind_is_on_host (*kind) || known != CUMEM_MEMORY_KIND_HOST)
    {
      /* Ordinary memory may be page-locked only in part, or only for now. */
      if (*kind != CUMEM_MEMORY_KIND_HOST || known != CUMEM_MEMORY_KIND_PINNED)
        *kind = known;
      return TRUE;
    }

  g_set_error (error, CUMEM_ERROR, CUMEM_ERROR_INVALID_ARGUMENT,
               _ ("Cannot import GPU memory at 0x%" PRIx64 ": the driver of %s does not know that address"),
               span->address, gpu->device_info.name);
  return FALSE;
}

static gboolean
use_gpu (CumemOperation *op, gpointer gpu, GError **error)
{
  return cumem_operation_use_gpu (op, gpu, error) != NULL;
}

/* Records the producer's queued work in the history, as if Cumem had queued a write. */
static gboolean
order_after_producer (CumemQueue *queue, const CumemSpan *span, GError **error)
{
  CumemOperation op;

  cumem_operation_init (&op, queue);
  cumem_operation_add (&op, span, CUMEM_ACCESS_WRITE);
  return cumem_operation_run (&op, use_gpu, queue->gpu, error);
}

/* The producer works in the context that its memory belongs to. Cumem can order itself only with a context that it
 * has been given, or the primary one, since any other may be destroyed under it. */
static gboolean
check_context (const CumemSpan *span, GError **error)
{
  const CumemBlock *root = span->block->root;
  CumemGpu *gpu = span->block->gpu, *primary = NULL;
  CUcontext context = NULL;
  int ordinal = 0;

  if (span->size == 0 || cumem_kind_is_on_host (root->kind) || !root->borrowed)
    return TRUE;
  if (!get_attribute (gpu, span->address, CU_POINTER_ATTRIBUTE_CONTEXT, (void *) &context, error) ||
      !get_attribute (gpu, span->address, CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL, &ordinal, error) ||
      !cumem_gpu_get_primary (gpu, &primary, error))
    return FALSE;

  /* Pool memory and virtual memory name no context, and managed memory may come from any GPU. */
  if (context == NULL || ordinal != gpu->device_info.device || context == gpu->context ||
      (primary != NULL && context == primary->context))
    return TRUE;

  g_set_error (error, CUMEM_ERROR, CUMEM_ERROR_INVALID_ARGUMENT,
               _ ("Cannot import GPU memory at 0x%" PRIx64 ": it belongs to another CUDA context, %p; wrap that with "
                  "cumem_context_new_wrapped() and pass it as the context"),
               span->address, (void *) context);
  return FALSE;
}

static gboolean
begin_import (const CumemSpan *span, Borrowed *borrowed, const CumemImport *import, CumemStream *foreign,
              GError **error)
{
  CumemLibrary library = { .on_cpu = cumem_kind_is_on_host (import->kind), .on_gpu = TRUE, .is_producer = TRUE };
  g_autoptr (CumemQueue) producer = NULL;
  gboolean lasts = FALSE;

  if (!check_context (span, error) || !cumem_stream_get_queue (foreign, &library.named[0], error))
    return FALSE;

  if (import->producer_stream != 0)
    {
      producer = cumem_foreign_find_queue (span->block->gpu, import->producer_stream, &lasts, error);
      if (producer == NULL)
        return FALSE;

      /* A stream that stays ordered needs no more. */
      if (!lasts && cumem_handle_is_plausible (producer->handle) && !cumem_queue_same (producer, library.named[0]) &&
          !order_after_producer (producer, span, error))
        return FALSE;
      library.named[1] = lasts ? producer : NULL;
    }

  borrowed->foreign = cumem_foreign_begin (span->block, &library, error);
  return borrowed->foreign != NULL;
}

/* Fills in the span, whose block takes ownership of `borrowed`, and returns its context. (transfer full) */
static CumemContext *
borrow (CumemContext *given, const CumemImport *import, Borrowed *borrowed, CumemSpan *span, GError **error)
{
  CumemMemoryKind kind = import->kind;

  *span = import->layout.span;
  if (!cumem_process_check (error) || (given != NULL && !cumem_context_check (given, error)))
    return NULL;

  g_autoptr (CumemContext) context = span->size > 0 ? cumem_export_resolve_alias (span) : NULL;
  if (context == NULL)
    context = given != NULL ? g_object_ref (given) : find_context (import, error);
  if (context == NULL || !correct_kind (cumem_context_get_gpu (context), span, &kind, error))
    return NULL;

  span->block = cumem_block_borrow (cumem_context_get_gpu (context), kind, span->address, span->size, import->access,
                                    release_borrowed, borrowed, error);
  if (span->block == NULL)
    return NULL;

  span->address = span->block->address;
  return g_steal_pointer (&context);
}

CumemTensor *
cumem_tensor_import (CumemContext *context, const CumemImport *import, CumemStream *foreign, GDestroyNotify release,
                     gpointer owner, GError **error)
{
  g_autoptr (CumemContext) found = NULL;
  g_auto (CumemSpan) span = { 0 };
  Borrowed *borrowed = g_new (Borrowed, 1);

  *borrowed = (Borrowed){ .release = release, .owner = owner };
  found = borrow (context, import, borrowed, &span, error);
  if (found == NULL)
    {
      release_borrowed (borrowed);
      return NULL;
    }

  if (!begin_import (&span, borrowed, import, foreign, error))
    return NULL;
  return cumem_tensor_new_take (cumem_memory_new_for_span (found, span.block->kind, &span), import->dtype,
                                &import->layout);
}

static CumemTensor *
import_address (CumemContext *context, CumemImport *import, guint64 address, const gint64 *shape, gsize rank,
                const gint64 *strides, gsize n_strides, GObject *owner, CumemStream *foreign, GError **error)
{
  g_return_val_if_fail (context == NULL || CUMEM_IS_CONTEXT (context), NULL);
  g_return_val_if_fail (shape != NULL || rank == 0, NULL);
  g_return_val_if_fail (strides != NULL || n_strides == 0, NULL);
  g_return_val_if_fail (owner == NULL || G_IS_OBJECT (owner), NULL);
  g_return_val_if_fail (foreign == NULL || CUMEM_IS_STREAM (foreign), NULL);
  g_return_val_if_fail (error == NULL || *error == NULL, NULL);

  if (!cumem_dtype_check (import->dtype, error) ||
      !cumem_layout_init (&import->layout, cumem_dtype_get_size (import->dtype), shape, rank, strides, n_strides,
                          error) ||
      !cumem_layout_place (&import->layout, address, error))
    return NULL;
  if (owner == NULL)
    return cumem_tensor_import (context, import, foreign, NULL, NULL, error);
  return cumem_tensor_import (context, import, foreign, g_object_unref, g_object_ref (owner), error);
}

/**
 * cumem_tensor_new_for_address:
 * @context: (nullable): the context to work in, or %NULL for the default one
 * @address: the address of element 0, which the CPU can reach
 * @dtype: the type of the elements
 * @shape: (array length=rank) (nullable): the length of each axis
 * @rank: the number of axes
 * @strides: (array length=n_strides) (nullable): the strides in bytes
 * @n_strides: @rank, or 0 for C order
 * @access: %CUMEM_ACCESS_READ makes the tensor read-only
 * @owner: (nullable): an object to hold for as long as the bytes are in use
 * @error: return location for a #GError
 *
 * Borrows an array in host memory, such as a mapped video frame or a Python buffer. The tensor's memory reaches from
 * its lowest element to its highest. The last holder of those bytes waits for the queued work and releases @owner.
 *
 * Fails as cumem_tensor_new_strided() and cumem_host_memory_new_for_address() do.
 *
 * Returns: (transfer full): the tensor
 * Since: 0.1
 */
CumemTensor *
cumem_tensor_new_for_address (CumemContext *context, guint64 address, CumemDType dtype, const gint64 *shape, gsize rank,
                              const gint64 *strides, gsize n_strides, CumemAccess access, GObject *owner,
                              GError **error)
{
  CumemImport import = { .dtype = dtype, .access = access, .kind = CUMEM_MEMORY_KIND_HOST };

  return import_address (context, &import, address, shape, rank, strides, n_strides, owner, NULL, error);
}

/**
 * cumem_tensor_new_for_cuda_address:
 * @context: (nullable): the context to work in, or %NULL for the primary one of the address's GPU
 * @address: the address of element 0, which the driver knows
 * @dtype: the type of the elements
 * @shape: (array length=rank) (nullable): the length of each axis
 * @rank: the number of axes
 * @strides: (array length=n_strides) (nullable): the strides in bytes
 * @n_strides: @rank, or 0 for C order
 * @access: %CUMEM_ACCESS_READ makes the tensor read-only
 * @owner: (nullable): an object to hold for as long as the bytes are in use
 * @producer_stream: the handle of a stream whose work so far comes before Cumem's: 1 for the legacy default stream, 2
 *   for the per-thread one, or 0 for none
 * @foreign: (nullable): where the other library goes on working, or %NULL for the legacy default stream
 * @error: return location for a #GError
 *
 * Borrows an array of another CUDA library, as the CUDA array interface describes one. For as long as its bytes are
 * in use, Cumem's work on them is ordered both ways with @foreign and the legacy default stream, and with
 * @producer_stream if Cumem made that.
 *
 * Fails with %CUMEM_ERROR_INVALID_ARGUMENT for an address that the driver does not know, or that belongs to a CUDA
 * context other than @context and the primary one; and as
 * cumem_tensor_new_strided() and cumem_device_memory_new_for_address() do.
 *
 * Returns: (transfer full): the tensor
 * Since: 0.1
 */
CumemTensor *
cumem_tensor_new_for_cuda_address (CumemContext *context, guint64 address, CumemDType dtype, const gint64 *shape,
                                   gsize rank, const gint64 *strides, gsize n_strides, CumemAccess access,
                                   GObject *owner, guint64 producer_stream, CumemStream *foreign, GError **error)
{
  CumemImport import = {
    .dtype = dtype, .access = access, .kind = CUMEM_MEMORY_KIND_DEVICE, .producer_stream = producer_stream
  };

  return import_address (context, &import, address, shape, rank, strides, n_strides, owner, foreign, error);
}
