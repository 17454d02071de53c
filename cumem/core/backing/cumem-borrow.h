/* Blocks on bytes that somebody else owns. */
#pragma once

#include "cumem/core/order/cumem-block.h"

/* Borrows bytes, after checking that they are of that kind; REGISTERED page-locks them. Takes the owner only on
 * success. The block's kind is what the bytes really are: wrapping pinned bytes as HOST gives a PINNED block. */
CumemBlock *cumem_block_borrow (CumemGpu *gpu, CumemMemoryKind kind, guint64 address, gsize size, CumemAccess access,
                                GDestroyNotify release, gpointer owner, GError **error);

/* What the driver knows an address as. It calls all page-locked memory PINNED, and what it does not know HOST. */
CumemMemoryKind cumem_address_get_kind (CumemGpu *gpu, guint64 address);
