/* Device blocks that grow in place. One spans the addresses of the whole device, and only its start is backed. */
#pragma once

#include "cumem/core/pool/cumem-cache.h"

/* Published, owned, and backed by nothing yet. Needs CUMEM_DEVICE_FEATURES_VIRTUAL_MEMORY. */
CumemBlock *cumem_growable_block_new (CumemGpu *gpu, GError **error);

/* Backs at least the first `size` bytes, which is more than *capacity, and charges them to the cache. One thread at a
 * time; work on the bytes that are backed already may go on. */
gboolean cumem_growable_block_extend (CumemBlock *block, CumemCache *cache, gsize size, gsize *capacity,
                                      GError **error);
