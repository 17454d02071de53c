/* Copies between a memory and the caller's own bytes, as cumem_span_for_pointer() describes them. */
#pragma once

#include "cumem/core/order/cumem-operation.h"

/* Whether the bytes are another context's managed memory. Nothing keeps that context alive for the call, so the copy
 * must not run there. */
gboolean cumem_pointer_is_managed_elsewhere (const CumemSpan *pointer, const CumemSpan *memory);

/* cumem_copy(), on the memory's context. */
gboolean cumem_pointer_copy (CumemOperation *op, const CumemSpan *pointer, const CumemSpan *memory, gboolean to_pointer,
                             GError **error);

/* Waits for the work that writes the bytes, so that the CPU may read them. */
gboolean cumem_pointer_wait (const CumemSpan *pointer, GError **error);

/* A whole operation. The caller may reuse the bytes on return. With a queue, a small write is queued there and does not
 * wait. */
gboolean cumem_pointer_write (const CumemSpan *destination, gconstpointer data, CumemQueue *queue, GError **error);
