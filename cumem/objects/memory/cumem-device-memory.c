#include "config.h"

#include "cumem/cumem-device-memory.h"
#include "cumem/objects/memory/cumem-memory-base-private.h"

/**
 * SECTION:cumem-device-memory
 * @title: CumemDeviceMemory
 * @short_description: The GPU's own memory
 *
 * Device memory is what kernels work on. The CPU cannot touch it, so it cannot be mapped: write, read, copy or load
 * it instead.
 *
 * Its methods are those of #CumemMemory. It is also a #GInitable. All functions are thread-safe.
 *
 * |[<!-- language="C" -->
 * g_autoptr (CumemDeviceMemory) memory = cumem_device_memory_new (context, size, &error);
 *
 * cumem_memory_write (CUMEM_MEMORY (memory), 0, data, size, &error);
 * ]|
 */

/**
 * CumemDeviceMemory:
 *
 * The GPU's own memory.
 *
 * Since: 0.1
 */
struct _CumemDeviceMemory
{
  CumemMemoryBase base;
};

CUMEM_DEFINE_MEMORY_TYPE (CumemDeviceMemory, cumem_device_memory, CUMEM_MEMORY_KIND_DEVICE)

/**
 * cumem_device_memory_new:
 * @context: a context
 * @size: how many bytes, which may be 0
 * @error: return location for a #GError
 *
 * Allocates device memory with undefined contents from the context's pool.
 *
 * Fails with %CUMEM_ERROR_OUT_OF_MEMORY.
 *
 * Returns: (transfer full): the memory
 * Since: 0.1
 */
CumemDeviceMemory *
cumem_device_memory_new (CumemContext *context, gsize size, GError **error)
{
  return cumem_device_memory_new_full (context, size, CUMEM_ALLOC_FLAGS_NONE, error);
}

/**
 * cumem_device_memory_new_full:
 * @context: a context
 * @size: how many bytes, which may be 0
 * @flags: how to allocate them
 * @error: return location for a #GError
 *
 * Does cumem_pool_alloc(), with its errors, on the context's device pool.
 *
 * Returns: (transfer full): the memory
 * Since: 0.1
 */
CumemDeviceMemory *
cumem_device_memory_new_full (CumemContext *context, gsize size, CumemAllocFlags flags, GError **error)
{
  return (gpointer) cumem_memory_allocate (context, NULL, CUMEM_MEMORY_KIND_DEVICE, size, flags, NULL, error);
}

/**
 * cumem_device_memory_new_for_address:
 * @context: a context
 * @address: the first byte
 * @size: how many bytes
 * @access: what may be done with them
 * @owner: (nullable): what keeps them alive, which is held until their last object and its work are gone
 * @error: return location for a #GError
 *
 * Borrows memory on the context's GPU that somebody else allocated. Bytes inside a live Cumem memory give a view of it.
 *
 * Fails with %CUMEM_ERROR_INVALID_ARGUMENT if they are something else, and with %CUMEM_ERROR_OUT_OF_RANGE if they
 * reach past their allocation.
 *
 * Returns: (transfer full): the memory
 * Since: 0.1
 */
CumemDeviceMemory *
cumem_device_memory_new_for_address (CumemContext *context, guint64 address, gsize size, CumemAccess access,
                                     GObject *owner, GError **error)
{
  return cumem_memory_base_new_for_address (context, CUMEM_MEMORY_KIND_DEVICE, address, size, access, owner, error);
}
