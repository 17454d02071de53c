#include "config.h"

#include <glib/gi18n-lib.h>

#include "cumem/core/backing/cumem-borrow.h"
#include "cumem/cumem-device-memory.h"
#include "cumem/cumem-enum-types.h"
#include "cumem/cumem-host-memory.h"
#include "cumem/cumem-managed-memory.h"
#include "cumem/cumem-pinned-memory.h"
#include "cumem/cumem-registered-memory.h"
#include "cumem/objects/common/cumem-object-private.h"
#include "cumem/objects/context/cumem-context-private.h"
#include "cumem/objects/context/cumem-pool-private.h"
#include "cumem/objects/context/cumem-stream-private.h"
#include "cumem/objects/memory/cumem-memory-base-private.h"

#define ALL_FLAGS (CUMEM_ALLOC_FLAGS_ZEROED | CUMEM_ALLOC_FLAGS_DEDICATED | CUMEM_ALLOC_FLAGS_SHAREABLE)

/* Takes the block's reference. */
static CumemMemoryBase *
base_new (CumemContext *context, CumemMemoryKind kind, CumemBlock *block, guint64 address, gsize size)
{
  static GType (*const types[]) (void) = {
    cumem_host_memory_get_type,   cumem_pinned_memory_get_type,  cumem_registered_memory_get_type,
    cumem_device_memory_get_type, cumem_managed_memory_get_type,
  };
  CumemMemoryBase *self = g_object_new (types[kind](), NULL);

  self->context = g_object_ref (context);
  self->block = block;
  self->address = address;
  self->size = size;
  self->read_only = block->read_only;
  self->initialised = TRUE;
  return self;
}

CumemMemory *
cumem_memory_new_for_span (CumemContext *context, CumemMemoryKind kind, const CumemSpan *span)
{
  return (CumemMemory *) base_new (context, kind, cumem_block_ref (span->block), span->address, span->size);
}

static gboolean
check_allocation (CumemGpu *gpu, CumemMemoryKind kind, CumemAllocFlags flags, GError **error)
{
  if (flags != 0 && !cumem_check_argument ((flags & ~ALL_FLAGS) == 0, CUMEM_TYPE_ALLOC_FLAGS, flags, error))
    return FALSE;
  if (kind == CUMEM_MEMORY_KIND_REGISTERED)
    return cumem_pool_fail_registered (error);

  if ((flags & CUMEM_ALLOC_FLAGS_SHAREABLE) && kind != CUMEM_MEMORY_KIND_DEVICE && kind != CUMEM_MEMORY_KIND_PINNED)
    g_set_error_literal (
        error, CUMEM_ERROR, CUMEM_ERROR_NOT_SUPPORTED,
        _ ("Cannot allocate shareable memory of this kind; only device and pinned memory can be shared"));
  else if (kind == CUMEM_MEMORY_KIND_MANAGED && !(gpu->device_info.features & CUMEM_DEVICE_FEATURES_MANAGED_MEMORY))
    g_set_error (error, CUMEM_ERROR, CUMEM_ERROR_NOT_SUPPORTED,
                 _ ("Cannot allocate managed memory: %s does not support it; use device or pinned memory"),
                 gpu->device_info.name);
  else
    return TRUE;

  return FALSE;
}

CumemMemory *
cumem_memory_allocate (CumemContext *context, CumemCache *cache, CumemMemoryKind kind, gsize size,
                       CumemAllocFlags flags, CumemStream *stream, GError **error)
{
  g_autoptr (CumemMemory) memory = NULL;
  CumemMemoryBase *base;
  CumemBlock *block;
  CumemQueue *queue;

  g_return_val_if_fail (CUMEM_IS_CONTEXT (context), NULL);
  g_return_val_if_fail (error == NULL || *error == NULL, NULL);

  if (!cumem_context_check (context, error) || !cumem_stream_get_queue (stream, &queue, error) ||
      !check_allocation (cumem_context_get_gpu (context), kind, flags, error))
    return NULL;

  block =
      cumem_cache_alloc (cache != NULL ? cache : cumem_context_get_cache (context, kind), size, flags, queue, error);
  if (block == NULL)
    return NULL;

  base = base_new (context, kind, block, block->address, size);
  base->flags = flags;
  memory = (CumemMemory *) base;

  /* Shareable memory is already zeroed when it is allocated. */
  if ((flags & CUMEM_ALLOC_FLAGS_ZEROED) && !(flags & CUMEM_ALLOC_FLAGS_SHAREABLE) &&
      !cumem_memory_set_uint8 (memory, 0, stream, error))
    return NULL;
  return g_steal_pointer (&memory);
}

/**
 * cumem_pool_alloc:
 * @self: a pool
 * @size: how many bytes, which may be 0
 * @flags: how to allocate them
 * @stream: (nullable): where the memory will first be used, or %NULL
 * @error: return location for a #GError
 *
 * Allocates memory that is aligned to 256 bytes. Cumem's own calls may use it anywhere at once. Its raw address may be
 * used on @stream. With a %NULL stream the call may wait for work left by the block's previous user, and the address
 * may then be used anywhere.
 *
 * Fails with %CUMEM_ERROR_OUT_OF_MEMORY at the pool's limit, or when waiting for pending frees and emptying all
 * caches did not help; with %CUMEM_ERROR_NOT_SUPPORTED for a kind or a flag that the device lacks.
 *
 * Returns: (transfer full): memory of the pool's kind
 * Since: 0.1
 */
CumemMemory *
cumem_pool_alloc (CumemPool *self, gsize size, CumemAllocFlags flags, CumemStream *stream, GError **error)
{
  CumemCache *cache;

  g_return_val_if_fail (CUMEM_IS_POOL (self), NULL);
  g_return_val_if_fail (stream == NULL || CUMEM_IS_STREAM (stream), NULL);

  cache = cumem_pool_get_cache (self, error);
  if (cache == NULL)
    return NULL;
  return cumem_memory_allocate (cumem_pool_get_context (self), cache, cumem_pool_get_kind (self), size, flags, stream,
                                error);
}

gboolean
cumem_access_check (CumemAccess access, GError **error)
{
  return cumem_check_argument (access != 0 && (access & ~CUMEM_ACCESS_READ_WRITE) == 0, CUMEM_TYPE_ACCESS, access,
                               error);
}

CumemMemory *
cumem_memory_borrow (CumemContext *context, CumemMemoryKind kind, guint64 address, gsize size, CumemAccess access,
                     GDestroyNotify release, gpointer owner, GError **error)
{
  CumemBlock *block;

  g_return_val_if_fail (CUMEM_IS_CONTEXT (context), NULL);
  g_return_val_if_fail (error == NULL || *error == NULL, NULL);

  if (!cumem_context_check (context, error) || !cumem_access_check (access, error))
    return NULL;

  block = cumem_block_borrow (cumem_context_get_gpu (context), kind, address, size, access, release, owner, error);
  return block != NULL ? (CumemMemory *) base_new (context, kind, block, block->address, size) : NULL;
}

gpointer
cumem_memory_base_new_for_address (CumemContext *context, CumemMemoryKind kind, guint64 address, gsize size,
                                   CumemAccess access, GObject *owner, GError **error)
{
  CumemMemory *memory;

  g_return_val_if_fail (owner == NULL || G_IS_OBJECT (owner), NULL);

  memory =
      cumem_memory_borrow (context, kind, address, size, access, cumem_owner_unref, cumem_owner_ref (owner), error);
  if (memory == NULL)
    cumem_owner_unref (owner);
  return memory;
}

gpointer
cumem_memory_base_new_for_bytes (CumemContext *context, CumemMemoryKind kind, GBytes *bytes, GError **error)
{
  CumemMemory *memory;

  g_return_val_if_fail (bytes != NULL, NULL);

  memory = cumem_memory_borrow (context, kind, (guintptr) g_bytes_get_data (bytes, NULL), g_bytes_get_size (bytes),
                                CUMEM_ACCESS_READ, (GDestroyNotify) g_bytes_unref, g_bytes_ref (bytes), error);
  if (memory == NULL)
    g_bytes_unref (bytes);
  return memory;
}
