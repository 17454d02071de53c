#include "config.h"

#include "cumem/core/pool/cumem-cache.h"
#include "cumem/core/pool/cumem-scratch.h"
#include "cumem/host/cumem-host-bytes.h"

#define MAX_CACHED ((guint64) 128 << 20)

static const CumemMemoryKind kinds[] = { CUMEM_MEMORY_KIND_HOST, CUMEM_MEMORY_KIND_PINNED, CUMEM_MEMORY_KIND_DEVICE };

/* The part is an array of caches by kind, with NULL for the kinds that have no scratch memory. */
static gpointer
caches_new (CumemGpu *gpu, GError **error)
{
  CumemCache **caches = g_new0 (CumemCache *, CUMEM_N_KINDS);

  for (guint i = 0; i < G_N_ELEMENTS (kinds); i++)
    {
      CumemCache *cache = caches[kinds[i]] = cumem_cache_new (gpu, kinds[i]);
      CumemCacheStats stats;

      cumem_cache_get_stats (cache, &stats);
      cumem_cache_set_max_cached (cache, MIN (stats.max_cached, MAX_CACHED));
    }
  return caches;
}

static void
caches_free (gpointer data)
{
  CumemCache **caches = data;

  for (guint i = 0; i < G_N_ELEMENTS (kinds); i++)
    cumem_cache_close (caches[kinds[i]]);
  g_free (caches);
}

static CumemGpuPart caches_part = { caches_new, caches_free };

static CumemCache *
get_cache (CumemGpu *gpu, CumemMemoryKind kind)
{
  CumemCache **caches = cumem_gpu_get_part (gpu, &caches_part, NULL);

  return caches[kind];
}

CumemBlock *
cumem_scratch_alloc (CumemGpu *gpu, CumemMemoryKind kind, gsize size, CumemQueue *queue, GError **error)
{
  return cumem_cache_alloc (get_cache (gpu, kind), size, CUMEM_ALLOC_FLAGS_NONE, queue, error);
}

gboolean
cumem_operation_get_scratch (CumemOperation *self, CumemGpu *gpu, CumemMemoryKind kind, gsize size, CumemSpan *span,
                             GError **error)
{
  /* The CPU never touches device memory, so there it is enough that the block is idle in the queue's order. */
  CumemQueue *queue = kind == CUMEM_MEMORY_KIND_DEVICE && self->on_queue ? self->queue : NULL;
  CumemBlock *block = cumem_scratch_alloc (gpu, kind, size, queue, error);

  if (block == NULL)
    return FALSE;

  cumem_operation_take_block (self, block);
  *span = (CumemSpan){ block, block->address, size };
  return TRUE;
}

gboolean
cumem_scratch_trim (CumemGpu *gpu, CumemMemoryKind kind, GError **error)
{
  CumemCache *cache = get_cache (gpu, kind);

  if (kind == CUMEM_MEMORY_KIND_HOST)
    cumem_host_bytes_trim ();
  return cache == NULL || cumem_cache_trim (cache, error);
}
