#include "config.h"

#include "cumem/cumem-host-memory.h"
#include "cumem/objects/memory/cumem-memory-base-private.h"

/**
 * SECTION:cumem-host-memory
 * @title: CumemHostMemory
 * @short_description: Ordinary pageable memory
 *
 * Host memory lets ordinary RAM, owned or borrowed, be used wherever a #CumemMemory is expected. The CPU moves its
 * bytes, so a call that touches it blocks even with a stream; the async calls do not.
 *
 * Its methods are those of #CumemMemory. It is also a #GInitable. All functions are thread-safe.
 *
 * |[<!-- language="C" -->
 * g_autoptr (CumemHostMemory) source = cumem_host_memory_new_for_bytes (context, bytes, &error);
 *
 * cumem_memory_copy_from_async (device, CUMEM_MEMORY (source), NULL, on_copied, NULL);
 * ]|
 */

/**
 * CumemHostMemory:
 *
 * Ordinary pageable memory.
 *
 * Since: 0.1
 */
struct _CumemHostMemory
{
  CumemMemoryBase base;
};

CUMEM_DEFINE_MEMORY_TYPE (CumemHostMemory, cumem_host_memory, CUMEM_MEMORY_KIND_HOST)

/**
 * cumem_host_memory_new:
 * @context: a context
 * @size: how many bytes, which may be 0
 * @error: return location for a #GError
 *
 * Allocates host memory with undefined contents from the context's pool.
 *
 * Fails with %CUMEM_ERROR_OUT_OF_MEMORY.
 *
 * Returns: (transfer full): the memory
 * Since: 0.1
 */
CumemHostMemory *
cumem_host_memory_new (CumemContext *context, gsize size, GError **error)
{
  return cumem_host_memory_new_full (context, size, CUMEM_ALLOC_FLAGS_NONE, error);
}

/**
 * cumem_host_memory_new_full:
 * @context: a context
 * @size: how many bytes, which may be 0
 * @flags: how to allocate them
 * @error: return location for a #GError
 *
 * Like cumem_pool_alloc(), but on the context's host pool.
 *
 * Returns: (transfer full): the memory
 * Since: 0.1
 */
CumemHostMemory *
cumem_host_memory_new_full (CumemContext *context, gsize size, CumemAllocFlags flags, GError **error)
{
  return (gpointer) cumem_memory_allocate (context, NULL, CUMEM_MEMORY_KIND_HOST, size, flags, NULL, error);
}

/**
 * cumem_host_memory_new_for_bytes:
 * @context: a context
 * @bytes: the bytes, which are held
 * @error: return location for a #GError
 *
 * Borrows a #GBytes without copying it.
 *
 * Fails only with the general errors of #CumemError, such as %CUMEM_ERROR_CONTEXT_LOST.
 *
 * Returns: (transfer full): read-only memory
 * Since: 0.1
 */
CumemHostMemory *
cumem_host_memory_new_for_bytes (CumemContext *context, GBytes *bytes, GError **error)
{
  return cumem_memory_base_new_for_bytes (context, CUMEM_MEMORY_KIND_HOST, bytes, error);
}

/**
 * cumem_host_memory_new_for_address:
 * @context: a context
 * @address: the first byte
 * @size: how many bytes
 * @access: what may be done with them
 * @owner: (nullable): what keeps them alive, which is held until their last object and its work are gone
 * @error: return location for a #GError
 *
 * Borrows any memory that the CPU can touch. Bytes inside a live Cumem memory give a view of it.
 *
 * Fails with %CUMEM_ERROR_INVALID_ARGUMENT for device memory, and where the process has no memory.
 *
 * Returns: (transfer full): the memory
 * Since: 0.1
 */
CumemHostMemory *
cumem_host_memory_new_for_address (CumemContext *context, guint64 address, gsize size, CumemAccess access,
                                   GObject *owner, GError **error)
{
  return cumem_memory_base_new_for_address (context, CUMEM_MEMORY_KIND_HOST, address, size, access, owner, error);
}
