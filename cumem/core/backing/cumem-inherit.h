/* Pinned private pages and fork().
 *
 * Such pages cannot be inherited: before Linux 5.12 a write could then give the parent a copy in place of the page that
 * the GPU uses, and since then each fork copies them all, also those in caches and staging buffers. Shared pages would do,
 * but get no huge pages by default. So the kernel leaves them out, and Cumem copies those that the user holds. */
#pragma once

#include "cumem/core/order/cumem-block.h"

/* For a block whose pages are from cumem_host_pages_map() and marked MADV_DONTFORK. Remove it before they are unmapped. */
void cumem_inherit_add (CumemBlock *block);
void cumem_inherit_remove (CumemBlock *block);
