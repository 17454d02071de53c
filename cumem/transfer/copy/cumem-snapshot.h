/* Lets an async call see its source as it was at the call, when another library may go on writing it.
 *
 * That library's stream must never wait for the CPU, which can deadlock the driver. So a call that cannot be queued at
 * once first copies its source in stream order, and later reads the copy. */
#pragma once

#include "cumem/core/order/cumem-operation.h"

typedef struct
{
  CumemSpan *span;     /* what the work reads; it is changed to the snapshot, and no reference changes with it */
  CumemGpu *gpu;       /* where the snapshot may go */
  gboolean is_pointer; /* as for cumem_operation_add_pointer() */
  /* Whether code on the CPU, such as NumPy, may write the bytes after the call too. Then the caller copies them. */
  gboolean cpu_may_write;
} CumemAsyncSource;

/* Adds the source to the operation, or a snapshot of it, and does cumem_operation_run_async(). Where there is no room
 * for a snapshot that is needed, this waits for the work. */
gboolean cumem_snapshot_run_async (CumemOperation *op, const CumemAsyncSource *source, const CumemAsyncWork *async,
                                   GError **error);
