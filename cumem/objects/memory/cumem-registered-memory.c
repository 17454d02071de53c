#include "config.h"

#include "cumem/cumem-registered-memory.h"
#include "cumem/objects/memory/cumem-memory-base-private.h"

/**
 * SECTION:cumem-registered-memory
 * @title: CumemRegisteredMemory
 * @short_description: The caller's own memory, page-locked
 *
 * Registering makes memory that you already have as good as #CumemPinnedMemory, for as long as an object holds it.
 * That takes longer than one cumem_memory_write() of it, so it pays for buffers that are used again and again.
 * Dropping the last object waits for the queued work, and only then releases the owner.
 *
 * Its methods are those of #CumemMemory. It is also a #GInitable. All functions are thread-safe.
 *
 * |[<!-- language="C" -->
 * g_autoptr (CumemRegisteredMemory) ring =
 *   cumem_registered_memory_new (context, data, size, CUMEM_ACCESS_READ_WRITE, g_free, data, &error);
 *
 * cumem_memory_copy_from (device, CUMEM_MEMORY (ring), stream, &error);
 * ]|
 */

/**
 * CumemRegisteredMemory:
 *
 * The caller's own memory, page-locked.
 *
 * Since: 0.1
 */
struct _CumemRegisteredMemory
{
  CumemMemoryBase base;
};

CUMEM_DEFINE_MEMORY_TYPE (CumemRegisteredMemory, cumem_registered_memory, CUMEM_MEMORY_KIND_REGISTERED)

/**
 * cumem_registered_memory_new: (skip)
 * @context: a context
 * @data: the first byte, at any alignment
 * @size: how many bytes
 * @access: what may be done with them; memory that is mapped read-only needs %CUMEM_ACCESS_READ
 * @release: (nullable): called when they are no longer needed, but not if this call fails
 * @user_data: data for @release
 * @error: return location for a #GError
 *
 * Page-locks the caller's memory. Bytes inside a live pinned or registered Cumem memory give a view of it.
 *
 * Fails with %CUMEM_ERROR_ALREADY_REGISTERED if any other of them are page-locked, and with
 * %CUMEM_ERROR_INVALID_ARGUMENT if they are not ordinary memory.
 *
 * Returns: (transfer full): the memory
 * Since: 0.1
 */
CumemRegisteredMemory *
cumem_registered_memory_new (CumemContext *context, gpointer data, gsize size, CumemAccess access,
                             GDestroyNotify release, gpointer user_data, GError **error)
{
  return (gpointer) cumem_memory_borrow (context, CUMEM_MEMORY_KIND_REGISTERED, (guintptr) data, size, access, release,
                                         user_data, error);
}

/**
 * cumem_registered_memory_new_for_bytes:
 * @context: a context
 * @bytes: the bytes, which are held
 * @error: return location for a #GError
 *
 * Like cumem_registered_memory_new(), but for a #GBytes such as that of a #GMappedFile.
 *
 * Returns: (transfer full): read-only memory
 * Since: 0.1
 */
CumemRegisteredMemory *
cumem_registered_memory_new_for_bytes (CumemContext *context, GBytes *bytes, GError **error)
{
  return cumem_memory_base_new_for_bytes (context, CUMEM_MEMORY_KIND_REGISTERED, bytes, error);
}

/**
 * cumem_registered_memory_new_for_address:
 * @context: a context
 * @address: the first byte
 * @size: how many bytes
 * @access: what may be done with them
 * @owner: (nullable): what keeps them alive, which is held until their last object and its work are gone
 * @error: return location for a #GError
 *
 * Like cumem_registered_memory_new(), but for languages without pointers.
 *
 * Returns: (transfer full): the memory
 * Since: 0.1
 */
CumemRegisteredMemory *
cumem_registered_memory_new_for_address (CumemContext *context, guint64 address, gsize size, CumemAccess access,
                                         GObject *owner, GError **error)
{
  return cumem_memory_base_new_for_address (context, CUMEM_MEMORY_KIND_REGISTERED, address, size, access, owner, error);
}
