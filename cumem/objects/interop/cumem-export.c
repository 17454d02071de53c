#include "config.h"

#include "cumem/objects/interop/cumem-export-private.h"

#include <glib/gi18n-lib.h>

#include "cumem/base/cumem-process.h"
#include "cumem/core/order/cumem-foreign.h"
#include "cumem/core/order/cumem-managed-access.h"
#include "cumem/core/order/cumem-operation.h"
#include "cumem/objects/context/cumem-context-private.h"
#include "cumem/objects/context/cumem-stream-private.h"
#include "cumem/objects/tensor/cumem-tensor-private.h"

/**
 * SECTION:cumem-export
 * @title: CumemExport
 * @short_description: Exports a tensor's address to another library
 *
 * While a #CumemExport is open, the bytes of its tensor stay alive. For CUDA code, Cumem's work on them is ordered both
 * ways with that library's streams. Their reuse follows the work that #CumemPool:export-scope names. This is
 * what NumPy's array interface and CUDA's need; DLPack holds an export of its own.
 *
 * All functions, and the last unref, work on any thread.
 *
 * |[<!-- language="C" -->
 * CumemExport *export = cumem_export_new_for_cuda (tensor, NULL, error);
 *
 * other_library_adopt (cumem_export_get_address (export), g_object_unref, export);
 * ]|
 */

/**
 * CumemExport:
 *
 * Keeps a tensor's bytes alive while another library has their address.
 *
 * Since: 0.1
 */
struct _CumemExport
{
  GObject parent_instance;

  int open; /* atomic; whoever clears it releases the context and the block */
  CumemContext *context;
  CumemSpan span;
  guint64 start; /* of the span, as the consumer sees it */
  gsize offset;
  CumemForeign *foreign; /* NULL for an empty tensor */
  guint64 stream_handle;
  gboolean read_only;
  gboolean on_cpu;
  CumemRangeNode alias; /* empty unless it is in the tree */
};

/* The open exports whose `start` is the CPU mapping (alias) of emulated device memory. */
static CumemRangeNode *aliased;
G_LOCK_DEFINE_STATIC (aliased);

G_DEFINE_FINAL_TYPE (CumemExport, cumem_export, G_TYPE_OBJECT)

static void
cumem_export_finalize (GObject *object)
{
  cumem_export_close (CUMEM_EXPORT (object));
  G_OBJECT_CLASS (cumem_export_parent_class)->finalize (object);
}

static void
cumem_export_class_init (CumemExportClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = cumem_export_finalize;
}

static void
cumem_export_init (CumemExport *self)
{
}

/* Makes the consumer's stream wait for the work so far, or the caller if the consumer is on the CPU. */
static gboolean
order_consumer (CumemQueue *queue, const CumemSpan *span, const CumemConsumer *consumer, CumemAccess access,
                GError **error)
{
  CumemOperation op;

  if (consumer->on_gpu && !consumer->ordered)
    return TRUE;

  /* While the primary context is not in use, none of its streams can be made to wait. */
  if (!consumer->on_gpu || (!queue->gpu->primary && !cumem_handle_is_plausible (queue->handle)))
    queue = NULL;

  cumem_operation_init (&op, queue);
  if (consumer->on_gpu)
    cumem_operation_add (&op, span, access);
  else
    cumem_operation_add_pointer (&op, span, access);
  return cumem_operation_run (&op, NULL, NULL, error);
}

static gboolean
use_alias (CumemExport *self, GError **error)
{
  self->start = (guintptr) self->span.block->gpu->driver->get_cpu_alias (self->span.address);
  if (self->start == 0)
    {
      g_set_error_literal (error, CUMEM_ERROR, CUMEM_ERROR_CLOSED,
                           _ ("Cannot export emulated device memory that its owner has freed"));
      return FALSE;
    }

  self->alias = (CumemRangeNode){ self->start, self->start + self->span.size };
  G_LOCK (aliased);
  cumem_range_tree_insert (&aliased, &self->alias);
  G_UNLOCK (aliased);
  return TRUE;
}

static gboolean
begin_cpu_access (CumemExport *self, GError **error)
{
  cumem_managed_access_begin (self->span.block);
  return self->span.block->kind == CUMEM_MEMORY_KIND_DEVICE ? use_alias (self, error)
                                                            : cumem_managed_access_wait (self->span.block, error);
}

CumemContext *
cumem_export_resolve_alias (CumemSpan *span)
{
  CumemContext *context = NULL;
  CumemRangeNode *alias;

  G_LOCK (aliased);
  alias = cumem_range_tree_find_holding (aliased, span->address, span->address + span->size, NULL, NULL);
  if (alias != NULL)
    {
      const CumemExport *export = G_STRUCT_MEMBER_P (alias, -G_STRUCT_OFFSET (CumemExport, alias));

      span->address = export->span.address + (span->address - export->start);
      context = g_object_ref (export->context);
    }
  G_UNLOCK (aliased);
  return context;
}

CumemExport *
cumem_export_new (CumemTensor *tensor, const CumemConsumer *consumer, CumemStream *foreign, GError **error)
{
  g_auto (CumemHeldLayout) layout = { 0 };
  CumemLibrary library = { .on_cpu = !consumer->on_gpu, .on_gpu = !consumer->cpu_only };
  g_autoptr (CumemQueue) queue = NULL;
  CumemForeign *ordered = NULL;
  gboolean lasts = FALSE;

  if (!cumem_tensor_acquire (tensor, CUMEM_ACCESS_READ, &layout, error) ||
      !cumem_stream_get_queue (foreign, &library.named[0], error))
    return NULL;

  CumemContext *context = cumem_memory_get_context (tensor->memory);
  gboolean read_only = cumem_memory_is_read_only (tensor->memory);
  CumemGpu *gpu = cumem_context_get_gpu (context);
  if (consumer->ordered && consumer->on_gpu)
    {
      queue = cumem_foreign_find_queue (gpu, consumer->stream, &lasts, error);
      if (queue == NULL)
        return NULL;
    }
  else if (consumer->ordered)
    {
      /* The caller waits for a consumer on the CPU, so its handle need not be valid and is not shown to the driver. */
      queue = cumem_queue_find_own (gpu->driver, (CUstream) (guintptr) consumer->stream);
      lasts = TRUE;
    }
  library.named[1] = lasts ? queue : NULL;

  if (!order_consumer (queue, &layout.span, consumer, read_only ? CUMEM_ACCESS_READ : CUMEM_ACCESS_READ_WRITE, error) ||
      (layout.span.size > 0 && (ordered = cumem_foreign_begin (layout.span.block, &library, error)) == NULL))
    return NULL;

  CumemExport *self = g_object_new (CUMEM_TYPE_EXPORT, NULL);
  self->open = TRUE;
  self->context = g_object_ref (context);
  self->read_only = read_only;
  self->foreign = ordered;
  if (library.on_gpu)
    self->stream_handle = (guintptr) (foreign != NULL ? library.named[0]->handle : CU_STREAM_LEGACY);
  if (layout.span.size == 0)
    return self;

  self->span = layout.span;
  cumem_block_ref (self->span.block);
  self->start = layout.span.address;
  self->offset = layout.offset;
  self->on_cpu = !consumer->on_gpu;
  if (self->on_cpu && !begin_cpu_access (self, error))
    g_clear_object (&self);
  return self;
}

/**
 * cumem_export_new_for_cpu:
 * @tensor: a tensor in any memory but device memory
 * @error: return location for a #GError
 *
 * Waits for the work queued on the tensor and exports its address to code on the CPU. Unlike cumem_memory_map() it does
 * not exclude other calls, so that code has to wait for later queued work itself, with cumem_memory_synchronize().
 *
 * Fails with %CUMEM_ERROR_NOT_SUPPORTED for device memory, emulated or not, with %CUMEM_ERROR_BUSY inside a
 * conflicting cumem_memory_begin_access(), and with %CUMEM_ERROR_CLOSED.
 *
 * Returns: (transfer full): the export
 * Since: 0.1
 */
CumemExport *
cumem_export_new_for_cpu (CumemTensor *tensor, GError **error)
{
  g_return_val_if_fail (CUMEM_IS_TENSOR (tensor), NULL);
  g_return_val_if_fail (error == NULL || *error == NULL, NULL);

  if (!cumem_tensor_check (tensor, error))
    return NULL;
  if (cumem_memory_get_kind (tensor->memory) == CUMEM_MEMORY_KIND_DEVICE)
    {
      g_set_error_literal (error, CUMEM_ERROR, CUMEM_ERROR_NOT_SUPPORTED,
                           _ ("The CPU cannot reach device memory; read it, or copy it to pinned memory"));
      return NULL;
    }

  return cumem_export_new (tensor, &(CumemConsumer){ .cpu_only = TRUE }, NULL, error);
}

/**
 * cumem_export_new_for_cuda:
 * @tensor: a tensor in device or managed memory
 * @foreign: (nullable): where the other library works, or %NULL for the legacy default stream
 * @error: return location for a #GError
 *
 * Exports the tensor's address to CUDA code. It does not wait: @foreign does, for the work queued so far.
 *
 * Fails with %CUMEM_ERROR_NOT_SUPPORTED for other kinds of memory and for emulated memory, whose addresses no GPU
 * knows, and with %CUMEM_ERROR_CLOSED.
 *
 * Returns: (transfer full): the export
 * Since: 0.1
 */
CumemExport *
cumem_export_new_for_cuda (CumemTensor *tensor, CumemStream *foreign, GError **error)
{
  const char *reason = NULL;

  g_return_val_if_fail (CUMEM_IS_TENSOR (tensor), NULL);
  g_return_val_if_fail (foreign == NULL || CUMEM_IS_STREAM (foreign), NULL);
  g_return_val_if_fail (error == NULL || *error == NULL, NULL);

  if (!cumem_tensor_check (tensor, error))
    return NULL;
  if (cumem_context_is_emulated (cumem_memory_get_context (tensor->memory)))
    reason = _ (
        "Cannot hand emulated memory to CUDA code, since no GPU knows its address; export it to the CPU with DLPack");
  else if (cumem_kind_is_on_host (cumem_memory_get_kind (tensor->memory)))
    reason = _ ("Cannot hand host memory to CUDA code as a device array; copy it to device memory");
  if (reason != NULL)
    {
      g_set_error_literal (error, CUMEM_ERROR, CUMEM_ERROR_NOT_SUPPORTED, reason);
      return NULL;
    }

  return cumem_export_new (tensor, &(CumemConsumer){ .on_gpu = TRUE }, foreign, error);
}

/**
 * cumem_export_get_address:
 * @self: an export
 *
 * Gets the address of the tensor's element 0.
 *
 * Returns: the address, or 0 if the tensor is empty or the export is closed
 * Since: 0.1
 */
guint64
cumem_export_get_address (CumemExport *self)
{
  g_return_val_if_fail (CUMEM_IS_EXPORT (self), 0);

  return g_atomic_int_get (&self->open) ? self->start + self->offset : 0;
}

/**
 * cumem_export_get_stream_handle:
 * @self: an export
 *
 * Gets the stream that is ordered with Cumem's work, as the `stream` entry of the CUDA array interface has it.
 *
 * Returns: the driver's handle, which is 1 for the legacy default stream, or 0 for an export to the CPU
 * Since: 0.1
 */
guint64
cumem_export_get_stream_handle (CumemExport *self)
{
  g_return_val_if_fail (CUMEM_IS_EXPORT (self), 0);

  return self->stream_handle;
}

/**
 * cumem_export_is_read_only:
 * @self: an export
 *
 * Tells whether the other library must leave the bytes as they are.
 *
 * Returns: %TRUE if the memory is read-only
 * Since: 0.1
 */
gboolean
cumem_export_is_read_only (CumemExport *self)
{
  g_return_val_if_fail (CUMEM_IS_EXPORT (self), FALSE);

  return self->read_only;
}

/**
 * cumem_export_close:
 * @self: an export
 *
 * Ends the export now, as dropping its last reference does. Calling it again does nothing.
 *
 * Since: 0.1
 */
void
cumem_export_close (CumemExport *self)
{
  g_return_if_fail (CUMEM_IS_EXPORT (self));

  if (!g_atomic_int_compare_and_exchange (&self->open, TRUE, FALSE) || cumem_process_is_forked ())
    return;

  if (self->alias.end != 0)
    {
      G_LOCK (aliased);
      cumem_range_tree_remove (&aliased, &self->alias);
      G_UNLOCK (aliased);
    }
  if (self->on_cpu)
    cumem_managed_access_end (self->span.block);
  g_clear_pointer (&self->foreign, cumem_foreign_end);
  cumem_span_clear (&self->span);
  g_clear_object (&self->context);
}
