#pragma once

#include "cumem/core/order/cumem-block.h"
#include "cumem/cumem-export.h"

/* The library that receives the exported address. */
typedef struct
{
  gboolean on_gpu;   /* otherwise the CPU, for which the caller waits */
  gboolean ordered;  /* whether the GPU's stream is to wait for the work so far */
  guint64 stream;    /* the driver's handle */
  gboolean cpu_only; /* it never queues work on the bytes, so no stream stays ordered with them */
} CumemConsumer;

/* The caller has checked that the consumer can reach the memory. The CPU reaches device memory where the
 * driver has get_cpu_alias. */
CumemExport *cumem_export_new (CumemTensor *tensor, const CumemConsumer *consumer, CumemStream *foreign,
                               GError **error);

/* If the span lies in the CPU mapping of exported emulated device memory, translates it to device addresses and returns
 * their context. (transfer full) */
CumemContext *cumem_export_resolve_alias (CumemSpan *span);
