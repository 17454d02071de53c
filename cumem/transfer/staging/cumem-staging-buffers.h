/* The pinned memory that a context's staged transfers share. */
#pragma once

#include <gio/gio.h>

#include "cumem/core/order/cumem-block.h"

/* Each buffer is allocated when it is first needed. With the bounce buffers, they stay under 128 MiB for a context. */
#define CUMEM_MAX_STAGING_BUFFERS 15
#define CUMEM_STAGING_BUFFER_SIZE ((gsize) 8 << 20)

/* Waits for one buffer, and takes up to `wanted` where that leaves about as many for others. Returns how many, or 0.
 * `may_stall` is for transfers that do file I/O or run the user's code; those never hold all the buffers. The
 * cancellable, which may be NULL, ends the wait. */
guint cumem_staging_buffers_take (CumemGpu *gpu, CumemBlock **buffers, guint wanted, gboolean may_stall,
                                  GCancellable *cancellable, GError **error);
void cumem_staging_buffers_give (CumemGpu *gpu, CumemBlock **buffers, guint count, gboolean may_stall);
