#include "config.h"

#include "cumem/cumem-pinned-memory.h"
#include "cumem/objects/memory/cumem-memory-base-private.h"

/**
 * SECTION:cumem-pinned-memory
 * @title: CumemPinnedMemory
 * @short_description: Page-locked host memory
 *
 * Pinned memory is RAM that the GPU reaches without the CPU's help, so copies of it can be queued and cost no CPU
 * time. Produce data in it where you can. It cannot be swapped out, and a forked child does not inherit it.
 *
 * Its methods are those of #CumemMemory. It is also a #GInitable. All functions are thread-safe.
 *
 * |[<!-- language="C" -->
 * g_autoptr (CumemMemory) frame = CUMEM_MEMORY (cumem_pinned_memory_new (context, size, &error));
 *
 * decode_into (cumem_memory_map (frame, CUMEM_ACCESS_WRITE, &error));
 * cumem_memory_unmap (frame, CUMEM_ACCESS_WRITE);
 * cumem_memory_copy_from (device, frame, stream, &error);
 * ]|
 */

/**
 * CumemPinnedMemory:
 *
 * Page-locked host memory.
 *
 * Since: 0.1
 */
struct _CumemPinnedMemory
{
  CumemMemoryBase base;
};

CUMEM_DEFINE_MEMORY_TYPE (CumemPinnedMemory, cumem_pinned_memory, CUMEM_MEMORY_KIND_PINNED)

/**
 * cumem_pinned_memory_new:
 * @context: a context
 * @size: how many bytes, which may be 0
 * @error: return location for a #GError
 *
 * Allocates pinned memory with undefined contents from the context's pool.
 *
 * Fails with %CUMEM_ERROR_OUT_OF_MEMORY.
 *
 * Returns: (transfer full): the memory
 * Since: 0.1
 */
CumemPinnedMemory *
cumem_pinned_memory_new (CumemContext *context, gsize size, GError **error)
{
  return cumem_pinned_memory_new_full (context, size, CUMEM_ALLOC_FLAGS_NONE, error);
}

/**
 * cumem_pinned_memory_new_full:
 * @context: a context
 * @size: how many bytes, which may be 0
 * @flags: how to allocate them
 * @error: return location for a #GError
 *
 * Does cumem_pool_alloc(), with its errors, on the context's pinned pool.
 *
 * Returns: (transfer full): the memory
 * Since: 0.1
 */
CumemPinnedMemory *
cumem_pinned_memory_new_full (CumemContext *context, gsize size, CumemAllocFlags flags, GError **error)
{
  return (gpointer) cumem_memory_allocate (context, NULL, CUMEM_MEMORY_KIND_PINNED, size, flags, NULL, error);
}

/**
 * cumem_pinned_memory_new_for_address:
 * @context: a context
 * @address: the first byte
 * @size: how many bytes
 * @access: what may be done with them
 * @owner: (nullable): what keeps them alive, which is held until their last object and its work are gone
 * @error: return location for a #GError
 *
 * Borrows page-locked memory that somebody else allocated. Bytes inside a live Cumem memory give a view of it.
 *
 * Fails with %CUMEM_ERROR_INVALID_ARGUMENT if they are something else, and with %CUMEM_ERROR_OUT_OF_RANGE if they
 * reach past their allocation.
 *
 * Returns: (transfer full): the memory
 * Since: 0.1
 */
CumemPinnedMemory *
cumem_pinned_memory_new_for_address (CumemContext *context, guint64 address, gsize size, CumemAccess access,
                                     GObject *owner, GError **error)
{
  return cumem_memory_base_new_for_address (context, CUMEM_MEMORY_KIND_PINNED, address, size, access, owner, error);
}
