#include "config.h"

#include "cumem/cumem-sharing.h"

#include <unistd.h>

#include "cumem/base/cumem-process.h"
#include "cumem/core/backing/cumem-share.h"
#include "cumem/core/order/cumem-operation.h"
#include "cumem/objects/context/cumem-context-private.h"
#include "cumem/objects/memory/cumem-memory-private.h"

/**
 * SECTION:cumem-sharing
 * @title: Sharing
 * @short_description: Memory that another process can map
 *
 * Device or pinned memory that was allocated with %CUMEM_ALLOC_FLAGS_SHAREABLE leaves a process as a file descriptor
 * and a #GVariant, which is what D-Bus carries. Both sides then work on the same bytes, which live until the last
 * memory and descriptor in any process is gone.
 *
 * Call order holds within a process. Between processes, the writer calls cumem_memory_synchronize() and then tells
 * the reader.
 *
 * |[<!-- language="C" -->
 * g_autoptr (GVariant) description = NULL;
 * int fd = cumem_memory_export_fd (memory, &description, &error);
 *
 * // In the other process:
 * g_autoptr (CumemMemory) same = cumem_context_import_fd (context, fd, description, &error);
 * close (fd);
 * ]|
 */

/**
 * cumem_memory_export_fd:
 * @self: shareable or imported memory, or a view of it
 * @description: (out) (transfer full): return location for the description, of the type `a{sv}`
 * @error: return location for a #GError
 *
 * Waits for the writes that are queued on @self, and makes what cumem_context_import_fd() needs.
 *
 * A view keeps its offset and size, and read-only memory is imported as read-only. That guards against mistakes
 * only: the descriptor gives its holder the whole allocation, for reading and writing.
 *
 * Fails with %CUMEM_ERROR_NOT_SUPPORTED for memory that is not shareable, with %CUMEM_ERROR_BUSY while a bracket
 * for writing is open, and with %CUMEM_ERROR_CLOSED. This function is thread-safe.
 *
 * Returns: a new close-on-exec descriptor, which the caller closes, or -1 on error
 * Since: 0.1
 */
gint
cumem_memory_export_fd (CumemMemory *self, GVariant **description, GError **error)
{
  g_auto (CumemSpan) span = { 0 };
  CumemShareDescription fields;
  CumemOperation op;
  int fd;

  g_return_val_if_fail (CUMEM_IS_MEMORY (self), -1);
  g_return_val_if_fail (description != NULL, -1);
  g_return_val_if_fail (error == NULL || *error == NULL, -1);

  *description = NULL;
  if (!cumem_memory_acquire (self, CUMEM_ACCESS_READ, &span, error))
    return -1;

  fd = cumem_share_export (&span, &fields, error);
  if (fd < 0)
    return -1;

  cumem_operation_init (&op, NULL);
  cumem_operation_add (&op, &span, CUMEM_ACCESS_READ);
  if (!cumem_operation_run (&op, NULL, NULL, error))
    {
      close (fd);
      return -1;
    }

  *description = cumem_share_description_to_variant (&fields);
  return fd;
}

/**
 * cumem_context_import_fd:
 * @self: a context; for device memory, one on the exporter's device
 * @fd: a descriptor from cumem_memory_export_fd(), which stays the caller's and may be closed at once
 * @description: the description that came with it; a floating reference is consumed
 * @error: return location for a #GError
 *
 * Maps memory that was exported, by any process. If this process has the same memory already, the result is a view
 * of it, and call order holds between the two. Otherwise it is borrowed: dropping its last object waits for the work
 * that is queued on it.
 *
 * Neither argument is trusted. A description that is damaged, larger than 4096 bytes, of another device or not that
 * of @fd, and a descriptor of another type, give %CUMEM_ERROR_INVALID_ARGUMENT. An unknown format version, or a
 * device without %CUMEM_DEVICE_FEATURES_SHARING, gives %CUMEM_ERROR_NOT_SUPPORTED. This function is thread-safe.
 *
 * Returns: (transfer full): a #CumemDeviceMemory or a #CumemPinnedMemory, or %NULL on error
 * Since: 0.1
 */
CumemMemory *
cumem_context_import_fd (CumemContext *self, gint fd, GVariant *description, GError **error)
{
  g_autoptr (GVariant) held = NULL;
  g_auto (CumemSpan) span = { 0 };
  CumemShareDescription fields;

  g_return_val_if_fail (CUMEM_IS_CONTEXT (self), NULL);
  g_return_val_if_fail (description != NULL, NULL);
  g_return_val_if_fail (error == NULL || *error == NULL, NULL);

  held = g_variant_ref_sink (description);
  if (!cumem_process_check (error) || !cumem_context_check (self, error) ||
      !cumem_share_description_parse (&fields, held, error) ||
      !cumem_share_import (cumem_context_get_gpu (self), fd, &fields, &span, error))
    return NULL;

  return cumem_memory_new_for_span (self, fields.kind, &span);
}
