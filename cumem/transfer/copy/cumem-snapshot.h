/* Lets an async call see its sources as they were at the call, when another library may go on writing them.
 *
 * That library's stream must never wait for the CPU, which can deadlock the driver. So a call that cannot be queued at
 * once first copies its sources in stream order, and later reads the copies. All that are on one GPU share one
 * allocation and one launch. */
#pragma once

#include "cumem/core/order/cumem-operation.h"

typedef struct
{
  CumemSpan **spans; /* what the work reads; each may be changed to its snapshot, and no reference changes with it */
  guint n_spans;
  CumemGpu *gpu;       /* where the snapshots may go; NULL for the GPU of each span */
  gboolean is_pointer; /* as for cumem_operation_add_pointer() */
  /* Whether code on the CPU, such as NumPy, may write the bytes after the call too. Then the caller copies them. */
  gboolean cpu_may_write;
} CumemAsyncSources;

/* Adds the sources to the operation, or snapshots of them, and does cumem_operation_run_async(). Where there is no room
 * for a snapshot that is needed, this waits for the work. */
gboolean cumem_snapshot_run_async (CumemOperation *op, const CumemAsyncSources *sources, const CumemAsyncWork *async,
                                   GError **error);
