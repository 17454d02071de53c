/* Picks the routes for many copies among any blocks, and gives each route all of its copies at once. */
#pragma once

#include "cumem/core/order/cumem-operation.h"
#include "cumem/transfer/copy/cumem-meter.h"

/* Equal sizes, which are not 0. */
typedef struct
{
  CumemSpan to, from;
} CumemCopy;

/* No destination overlaps another, or a source. The meter is nullable. */
gboolean cumem_copy_list (CumemOperation *op, const CumemCopy *copies, gsize n_copies, CumemMeter *meter,
                          GError **error);

/* The GPU on which all of them can be queued, or NULL. */
CumemGpu *cumem_copy_list_get_queue_gpu (const CumemCopy *copies, gsize n_copies);

/* The room that these spans, each a `CumemSpan *`, take side by side. */
gsize cumem_spans_get_packed_size (const GPtrArray *spans);

/* Points each span to its place in such room. Returns a CumemCopy for each, from where it was to where it is. */
GArray *cumem_spans_pack (const GPtrArray *spans, const CumemSpan *room);
