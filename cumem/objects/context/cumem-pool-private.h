#pragma once

#include "cumem/core/pool/cumem-cache.h"
#include "cumem/cumem-pool.h"

/* Fails for a pool that was never initialised. (transfer none) */
CumemCache *cumem_pool_get_cache (CumemPool *self, GError **error);

/* The public object for one of the context's own caches. It holds no reference to the context until the context calls
 * cumem_pool_detach(). */
CumemPool *cumem_pool_new_for_context (CumemContext *context, CumemMemoryKind kind);
/* Drops the context's reference, and returns whether somebody else holds the pool. */
gboolean cumem_pool_detach (CumemPool *self);

/* Sets the error for an attempt to allocate the kind REGISTERED, and returns FALSE. */
gboolean cumem_pool_fail_registered (GError **error);
