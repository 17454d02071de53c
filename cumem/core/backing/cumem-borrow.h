/* Blocks for memory that Cumem does not own. */
#pragma once

#include "cumem/core/order/cumem-block.h"

/* Borrows bytes, after checking that they are of that kind; REGISTERED page-locks them. Takes the owner only on
 * success. The block's kind is what the bytes really are: borrowing pinned bytes as HOST gives a PINNED block. Its
 * address is the CPU's, even if the given one is the device address of registered memory. */
CumemBlock *cumem_block_borrow (CumemGpu *gpu, CumemMemoryKind kind, guint64 address, gsize size, CumemAccess access,
                                GDestroyNotify release, gpointer owner, GError **error);

/* The kind of memory at an address, according to the driver: PINNED for all page-locked memory, and HOST for an address
 * that it does not know. */
CumemMemoryKind cumem_address_get_kind (CumemGpu *gpu, guint64 address);
