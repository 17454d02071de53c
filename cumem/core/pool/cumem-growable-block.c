#include "config.h"

#include "cumem/core/pool/cumem-growable-block.h"

#include "cumem/core/backing/cumem-allocate.h"
#include "cumem/core/backing/cumem-virtual-range.h"
#include "cumem/core/order/cumem-registry.h"

static void
free_growable_bytes (CumemBlock *block)
{
  cumem_virtual_range_free (block->data);
}

static void
allow_peer (CumemBlock *block, CumemGpu *peer)
{
  cumem_virtual_range_allow_peer (block->data, block->address, cumem_block_get_backed_size (block), peer);
}

static const CumemBacking growable_backing = { .free = free_growable_bytes, .allow_peer = allow_peer };

CumemBlock *
cumem_growable_block_new (CumemGpu *gpu, GError **error)
{
  g_auto (CumemScope) scope = { 0 };
  CumemVirtualRange *bytes;
  CumemBlock *block;

  if (!cumem_scope_enter (&scope, gpu, error))
    return NULL;

  bytes = cumem_virtual_range_new (gpu, gpu->device_info.total_memory, FALSE, error);
  if (bytes == NULL)
    return NULL;

  block = cumem_block_new (gpu, CUMEM_MEMORY_KIND_DEVICE, bytes->address, bytes->reserved, &growable_backing, bytes);
  block->unbacked = block->size;
  return cumem_block_publish (block);
}

typedef struct
{
  CumemVirtualRange *bytes;
  gsize size;
} Piece;

static gpointer
add_piece (gpointer data, GError **error)
{
  Piece *piece = data;

  return cumem_virtual_range_extend (piece->bytes, piece->size, NULL, error) ? piece : NULL;
}

gboolean
cumem_growable_block_extend (CumemBlock *block, CumemCache *cache, gsize size, gsize *capacity, GError **error)
{
  CumemVirtualRange *bytes = block->data;
  g_auto (CumemScope) scope = { 0 };
  gsize piece;

  if (!cumem_scope_enter (&scope, block->gpu, error))
    return FALSE;
  if (size > bytes->reserved)
    return cumem_allocate_fail (block->gpu, CUMEM_MEMORY_KIND_DEVICE, size, CUDA_ERROR_OUT_OF_MEMORY, error);

  piece = cumem_virtual_range_round_up (bytes, size) - bytes->mapped;
  if (!cumem_cache_charge (cache, block, (gssize) piece, error))
    return FALSE;

  if (cumem_reclaim_and_retry (block->gpu, block->kind, add_piece, &(Piece){ bytes, piece }, error) == NULL)
    {
      cumem_cache_charge (cache, block, -(gssize) piece, NULL);
      return FALSE;
    }

  __atomic_store_n (&block->unbacked, bytes->reserved - bytes->mapped, __ATOMIC_RELEASE);
  *capacity = bytes->mapped;
  return TRUE;
}
