#include "config.h"

#include "cumem/objects/memory/cumem-memory-base-private.h"
#include "cumem/objects/memory/cumem-memory-transfer-private.h"

/**
 * SECTION:cumem-memory
 * @title: CumemMemory
 * @short_description: The interface of all kinds of memory
 *
 * #CumemMemory is the interface of #CumemDeviceMemory, #CumemPinnedMemory, #CumemRegisteredMemory,
 * #CumemManagedMemory and #CumemHostMemory. Every operation works for every kind and pair of kinds, at any alignment
 * and for 0 bytes.
 *
 * With a %NULL stream a call returns when the bytes have arrived. With a stream it queues its work, though it still
 * blocks if it touches pageable memory. Operations on the same bytes take effect in the order of the calls, whatever
 * their streams and threads, and memory that is dropped outlives its work.
 *
 * All functions are thread-safe. Besides the errors that each names, those that can fail do so with
 * %CUMEM_ERROR_CLOSED after cumem_memory_close(), with %CUMEM_ERROR_READ_ONLY if they would write to read-only
 * memory, and with %CUMEM_ERROR_BUSY if they conflict with an open bracket (a cumem_memory_map() or
 * cumem_memory_begin_access() that has not been ended). A call that fails its checks changes nothing. An async call
 * takes its place in call order at once; if it is cancelled, its destination is undefined.
 *
 * |[<!-- language="C" -->
 * g_autoptr (CumemMemory) gpu = CUMEM_MEMORY (cumem_device_memory_new (context, sizeof samples, &error));
 * g_autoptr (CumemMemory) head = cumem_memory_view (gpu, 0, 16 * sizeof (float), &error);
 *
 * cumem_memory_write (gpu, 0, samples, sizeof samples, &error);
 * cumem_memory_set_float (head, 0.0f, NULL, &error);
 * cumem_memory_read (gpu, 0, samples, sizeof samples, &error);
 * ]|
 *
 * A class of your own, in any language, implements `get_storage` and so gets every method. It may override
 * `copy_from` and `set`, and chains up by calling them on its storage.
 */

/**
 * CumemMemory:
 *
 * The interface of all kinds of memory.
 *
 * Since: 0.1
 */
G_DEFINE_INTERFACE (CumemMemory, cumem_memory, G_TYPE_OBJECT)

static void
cumem_memory_default_init (CumemMemoryInterface *iface)
{
  iface->copy_from = cumem_memory_real_copy_from;
  iface->set = cumem_memory_real_set;
}

/* A custom class without storage reads as an empty, closed memory. */
static CumemMemoryBase *
get_base (CumemMemory *self)
{
  static CumemMemoryBase empty;
  CumemMemoryBase *base;

  g_return_val_if_fail (CUMEM_IS_MEMORY (self), &empty);

  base = cumem_memory_base_find (self, NULL);
  return base != NULL ? base : &empty;
}

/**
 * cumem_memory_get_storage: (virtual get_storage)
 * @self: a memory
 *
 * Gives the built-in memory that holds the bytes, which for a built-in one is itself.
 *
 * Returns: (transfer none) (nullable): the storage, or %NULL if a custom class fails to give one
 * Since: 0.1
 */
CumemMemory *
cumem_memory_get_storage (CumemMemory *self)
{
  g_return_val_if_fail (CUMEM_IS_MEMORY (self), NULL);

  return (CumemMemory *) cumem_memory_base_find (self, NULL);
}

/**
 * cumem_memory_get_context:
 * @self: a memory
 *
 * Gives the context that made or borrowed the memory.
 *
 * Returns: (transfer none): the context
 * Since: 0.1
 */
CumemContext *
cumem_memory_get_context (CumemMemory *self)
{
  return get_base (self)->context;
}

/**
 * cumem_memory_get_size:
 * @self: a memory
 *
 * Gives the size, which closing does not change.
 *
 * Returns: the size in bytes
 * Since: 0.1
 */
gsize
cumem_memory_get_size (CumemMemory *self)
{
  return get_base (self)->size;
}

/**
 * cumem_memory_get_address:
 * @self: a memory
 *
 * Gives the address of the first byte. Cumem does not see what is done with it, so bracket that with
 * cumem_memory_begin_access() or cumem_memory_map(). For a kernel, use cumem_memory_get_device_address().
 *
 * Returns: the address; 0 for closed memory, and perhaps for empty memory
 * Since: 0.1
 */
guint64
cumem_memory_get_address (CumemMemory *self)
{
  CumemMemoryBase *base = get_base (self);

  return cumem_memory_base_is_closed (base) ? 0 : base->address;
}

/**
 * cumem_memory_get_device_address:
 * @self: a memory
 *
 * Gives the address by which a kernel in the memory's context reaches the first byte. That is
 * cumem_memory_get_address(), except on some systems, such as WSL2, where registered memory has a second address for
 * kernels. So has pinned memory there that is shareable, or that borrows registered bytes.
 *
 * Returns: the address; 0 for pageable memory, which no kernel reaches, for closed memory, and perhaps for empty memory
 * Since: 0.2
 */
guint64
cumem_memory_get_device_address (CumemMemory *self)
{
  g_auto (CumemSpan) span = { 0 };

  g_return_val_if_fail (CUMEM_IS_MEMORY (self), 0);

  if (!cumem_memory_acquire (self, CUMEM_ACCESS_READ, &span, NULL))
    return 0;
  return cumem_span_get_device_address (&span, span.block->gpu);
}

/**
 * cumem_memory_get_kind:
 * @self: a memory
 *
 * Tells which of the built-in classes the storage is.
 *
 * Returns: the kind
 * Since: 0.1
 */
CumemMemoryKind
cumem_memory_get_kind (CumemMemory *self)
{
  return get_base (self)->kind;
}

/**
 * cumem_memory_is_read_only:
 * @self: a memory
 *
 * Tells whether the memory was borrowed for reading alone.
 *
 * Returns: %TRUE if writing to it fails
 * Since: 0.1
 */
gboolean
cumem_memory_is_read_only (CumemMemory *self)
{
  return get_base (self)->read_only;
}

/**
 * cumem_memory_is_closed:
 * @self: a memory
 *
 * Tells whether the memory has been closed, or was never initialised.
 *
 * Returns: %TRUE if it has no bytes any more
 * Since: 0.1
 */
gboolean
cumem_memory_is_closed (CumemMemory *self)
{
  return cumem_memory_base_is_closed (get_base (self));
}

/**
 * cumem_memory_is_exclusive: (skip)
 * @self: a memory
 *
 * Tells whether this object alone keeps its bytes alive: no view, export or unfinished work uses them. It never waits
 * for that work. A binding's garbage collector can use this to find a cycle through the owner of borrowed bytes.
 *
 * Returns: %TRUE if closing @self would release the bytes at once; %FALSE if it is closed already
 * Since: 0.2
 */
gboolean
cumem_memory_is_exclusive (CumemMemory *self)
{
  return cumem_memory_base_is_exclusive (get_base (self));
}

/**
 * cumem_memory_view:
 * @self: a memory
 * @offset: where the view starts
 * @size: how many bytes it has
 * @error: return location for a #GError
 *
 * Makes another object for a part of the same bytes. It keeps all of them alive, even after @self is closed.
 *
 * Fails with %CUMEM_ERROR_OUT_OF_RANGE.
 *
 * Returns: (transfer full): a memory of the storage's class
 * Since: 0.1
 */
CumemMemory *
cumem_memory_view (CumemMemory *self, gsize offset, gsize size, GError **error)
{
  g_auto (CumemSpan) span = { 0 };
  CumemMemoryBase *base, *view;

  g_return_val_if_fail (CUMEM_IS_MEMORY (self), NULL);
  g_return_val_if_fail (error == NULL || *error == NULL, NULL);

  base = cumem_memory_base_find (self, error);
  if (base == NULL || !cumem_memory_acquire_range ((CumemMemory *) base, CUMEM_ACCESS_READ, offset, size, &span, error))
    return NULL;

  view = (CumemMemoryBase *) cumem_memory_new_for_span (base->context, base->kind, &span);
  view->read_only = base->read_only;
  view->flags = base->flags;
  return (CumemMemory *) view;
}

/**
 * cumem_memory_close:
 * @self: a memory
 *
 * Drops this object's hold on the bytes now, without waiting for a garbage collector. Views, open brackets, exports
 * and queued work keep theirs. Calling it again does nothing.
 *
 * It never blocks for memory that Cumem allocated. The last hold on borrowed memory waits for the work on it,
 * unregisters it and releases its owner.
 *
 * Since: 0.1
 */
void
cumem_memory_close (CumemMemory *self)
{
  cumem_memory_base_close (get_base (self));
}
