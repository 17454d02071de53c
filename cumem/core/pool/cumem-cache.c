#include "config.h"

#include <glib/gi18n-lib.h>

#include "cumem/base/cumem-workers.h"
#include "cumem/core/backing/cumem-allocate.h"
#include "cumem/core/backing/cumem-share.h"
#include "cumem/core/gpu/cumem-await.h"
#include "cumem/core/order/cumem-block-release.h"
#include "cumem/core/order/cumem-history.h"
#include "cumem/core/order/cumem-leaks.h"
#include "cumem/core/pool/cumem-arena.h"
#include "cumem/core/pool/cumem-cache.h"
#include "cumem/core/pool/cumem-free-list.h"
#include "cumem/core/pool/cumem-heap.h"
#include "cumem/host/cumem-host-bytes.h"
#include "cumem/host/cumem-host-limits.h"
#include "cumem/host/cumem-host-pages.h"

/* By default a cache keeps at most 1/16 of the device or the RAM, which leaves room for other libraries. */
#define DEFAULT_CACHED_DIVISOR 16

struct _CumemCache
{
  CumemBlockOwner as_owner;
  CumemGpu *gpu;
  CumemMemoryKind kind;
  CumemHeap *heap; /* for device memory with the virtual memory API; any other is kept in the free list */

  guint64 limit, max_cached, peak; /* atomic */
  int closed;                      /* atomic */
  CumemFigures *figures;           /* atomic, nullable */

  char padding[64];     /* every allocation writes what follows, and only reads what precedes */
  guint64 used, cached; /* atomic; `used` includes the allocations in progress */
  gatomicrefcount refs; /* the owner's, and one for each block */

  GMutex lock; /* guards the free list */
  CumemFreeList free_list;
};

static GMutex open_lock;
static GList *open_caches;

static guint64
load (const guint64 *counter)
{
  return __atomic_load_n (counter, __ATOMIC_SEQ_CST);
}

static void
report_change (CumemCache *self)
{
  cumem_figures_changed (g_atomic_pointer_get (&self->figures));
}

static guint64
get_capacity (CumemGpu *gpu, CumemMemoryKind kind)
{
  return !cumem_kind_is_on_host (kind) ? gpu->device_info.total_memory : cumem_host_get_ram ();
}

static CumemCache *
cache_ref (CumemCache *self)
{
  g_atomic_ref_count_inc (&self->refs);
  return self;
}

static void
cache_unref (CumemBlockOwner *owner)
{
  CumemCache *self = (CumemCache *) owner;

  if (!g_atomic_ref_count_dec (&self->refs))
    return;

  g_clear_pointer (&self->figures, cumem_figures_unref);
  g_clear_pointer (&self->heap, cumem_heap_free);
  cumem_free_list_clear (&self->free_list);
  cumem_gpu_unref (self->gpu);
  g_mutex_clear (&self->lock);
  g_free (self);
}

static void
adopt_block (CumemCache *self, CumemBlock *block)
{
  block->pool = &cache_ref (self)->as_owner;
  block->cached.bin_link.data = block->cached.age_link.data = block;
}

static void
unlock_free_list (CumemCache *self)
{
  __atomic_store_n (&self->cached, self->free_list.bytes, __ATOMIC_SEQ_CST);
  g_mutex_unlock (&self->lock);
}

/* Retires `evicted`, and what is cached over the cache's bounds or over `keep`. */
static void
evict (CumemCache *self, guint64 keep, GQueue *evicted)
{
  guint64 limit = load (&self->limit);
  guint64 room = limit == G_MAXUINT64 ? limit : limit - MIN (limit, load (&self->used));

  keep = g_atomic_int_get (&self->closed) ? 0 : MIN (keep, MIN (load (&self->max_cached), room));
  if (self->heap == NULL)
    {
      g_mutex_lock (&self->lock);
      cumem_free_list_shrink (&self->free_list, keep, evicted);
      unlock_free_list (self);
    }
  else if (load (&self->cached) > keep)
    cumem_heap_shrink (self->heap, keep, evicted);
  report_change (self);

  while (evicted->length > 0)
    {
      CumemBlock *block = g_queue_pop_head_link (evicted)->data;

      if (block->pool == NULL)
        adopt_block (self, block);
      cumem_block_retire (block);
    }
}

static void
shrink (CumemCache *self, guint64 keep)
{
  GQueue evicted = G_QUEUE_INIT;

  evict (self, keep, &evicted);
}

static void
cache_close (gpointer data)
{
  CumemCache *self = data;

  g_mutex_lock (&open_lock);
  open_caches = g_list_remove (open_caches, self);
  g_mutex_unlock (&open_lock);

  g_atomic_int_set (&self->closed, TRUE);
  shrink (self, 0);
  cache_unref (&self->as_owner);
}

void
cumem_cache_close (CumemCache *self)
{
  cumem_workers_release (cache_close, self);
}

static void
take_back (CumemBlockOwner *owner, CumemBlock *block)
{
  CumemCache *self = (CumemCache *) owner;
  gboolean keeps = block->cached.recyclable && block->size <= load (&self->max_cached);
  GQueue evicted = G_QUEUE_INIT;

  __atomic_sub_fetch (&self->used, block->cached.charge, __ATOMIC_SEQ_CST);
  if (cumem_block_is_from_heap (block))
    {
      cumem_heap_take_back (block, keeps, &evicted);
      evict (self, G_MAXUINT64, &evicted);
      cumem_block_destroy (block);
      return;
    }

  /* Once the block is listed or retired, its reference may go at any time. */
  cache_ref (self);
  if (keeps)
    {
      g_mutex_lock (&self->lock);
      cumem_free_list_put (&self->free_list, block);
      unlock_free_list (self);
    }
  else
    g_queue_push_tail_link (&evicted, &block->cached.age_link);
  evict (self, G_MAXUINT64, &evicted);
  cache_unref (owner);
}

CumemCache *
cumem_cache_new (CumemGpu *gpu, CumemMemoryKind kind)
{
  CumemCache *self = g_new0 (CumemCache, 1);

  g_atomic_ref_count_init (&self->refs);
  g_mutex_init (&self->lock);
  self->as_owner = (CumemBlockOwner){ take_back, cache_unref };
  self->gpu = cumem_gpu_ref (gpu);
  self->kind = kind;
  self->limit = G_MAXUINT64;
  self->max_cached = get_capacity (gpu, kind) / DEFAULT_CACHED_DIVISOR;
  if (kind == CUMEM_MEMORY_KIND_DEVICE && (gpu->device_info.features & CUMEM_DEVICE_FEATURES_VIRTUAL_MEMORY))
    self->heap = cumem_heap_new (gpu, &self->cached);

  g_mutex_lock (&open_lock);
  open_caches = g_list_prepend (open_caches, self);
  g_mutex_unlock (&open_lock);
  return self;
}

void
cumem_cache_exclude (CumemBlock *block)
{
  g_atomic_int_set (&block->root->cached.recyclable, FALSE);
}

/* Counts the bytes as used, unless that would exceed the limit. The caller must then call end_reservation(). */
static gboolean
reserve (CumemCache *self, gsize size, GError **error)
{
  g_autofree char *asked_text = NULL, *used_text = NULL, *limit_text = NULL;
  guint64 limit = load (&self->limit), used = load (&self->used);

  while (size <= limit && used <= limit - size)
    if (__atomic_compare_exchange_n (&self->used, &used, used + size, TRUE, __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST))
      return TRUE;

  asked_text = cumem_format_size (size);
  used_text = cumem_format_size (used);
  limit_text = cumem_format_size (limit);
  g_set_error (error, CUMEM_ERROR, CUMEM_ERROR_OUT_OF_MEMORY,
               _ ("Cannot allocate %s: the pool has %s in use and a limit of %s; close memory or raise the limit"),
               asked_text, used_text, limit_text);
  return FALSE;
}

/* Charges the reserved bytes to the block, or cancels the reservation if the block is NULL. */
static void
end_reservation (CumemCache *self, gsize size, CumemBlock *block)
{
  guint64 used = load (&self->used), peak = load (&self->peak);

  if (block == NULL)
    {
      __atomic_sub_fetch (&self->used, size, __ATOMIC_SEQ_CST);
      report_change (self);
      return;
    }

  while (peak < used &&
         !__atomic_compare_exchange_n (&self->peak, &peak, used, TRUE, __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST))
    ;
  report_change (self);
  block->cached.charge += size;
  if (block->pool == NULL)
    adopt_block (self, block);
}

gboolean
cumem_cache_charge (CumemCache *self, CumemBlock *block, gssize size, GError **error)
{
  if (size < 0)
    {
      end_reservation (self, -size, NULL);
      block->cached.charge += size;
      return TRUE;
    }

  if (!reserve (self, size, error))
    return FALSE;
  shrink (self, G_MAXUINT64);
  end_reservation (self, size, block);
  cumem_leaks_note (block);
  return TRUE;
}

/* Whether emptying the cache could make room for that kind of memory on that GPU. */
static gboolean
competes (const CumemCache *self, const CumemGpu *gpu, CumemMemoryKind kind)
{
  if (cumem_kind_is_on_host (self->kind) || cumem_kind_is_on_host (kind))
    return self->kind != CUMEM_MEMORY_KIND_DEVICE && kind != CUMEM_MEMORY_KIND_DEVICE;
  return self->gpu->driver == gpu->driver && self->gpu->device_info.device == gpu->device_info.device;
}

static gboolean
reclaim (CumemGpu *gpu, CumemMemoryKind kind, GError **error)
{
  GList *caches = NULL;
  gboolean ok;

  g_mutex_lock (&open_lock);
  for (GList *link = open_caches; link != NULL; link = link->next)
    if (competes (link->data, gpu, kind))
      caches = g_list_prepend (caches, cache_ref (link->data));
  g_mutex_unlock (&open_lock);

  if (kind != CUMEM_MEMORY_KIND_DEVICE)
    cumem_host_bytes_trim ();
  for (GList *link = caches; link != NULL; link = link->next)
    shrink (link->data, 0);
  ok = cumem_retired_await (NULL, error);
  g_list_free_full (caches, (GDestroyNotify) cache_unref);
  return ok;
}

gpointer
cumem_reclaim_and_retry (CumemGpu *gpu, CumemMemoryKind kind, CumemAllocFunc allocate, gpointer data, GError **error)
{
  g_autoptr (GError) failure = NULL;
  gpointer result = allocate (data, &failure);

  if (g_error_matches (failure, CUMEM_ERROR, CUMEM_ERROR_OUT_OF_MEMORY))
    return reclaim (gpu, kind, error) ? allocate (data, error) : NULL;
  if (failure != NULL)
    g_propagate_error (error, g_steal_pointer (&failure));
  return result;
}

typedef struct
{
  CumemCache *cache;
  gsize size;
  CumemAllocFlags flags;
  CumemQueue *queue;
} Request;

static gboolean
is_recyclable (CumemAllocFlags flags)
{
  return !(flags & (CUMEM_ALLOC_FLAGS_DEDICATED | CUMEM_ALLOC_FLAGS_SHAREABLE));
}

static gpointer
make_block (gpointer data, GError **error)
{
  const Request *request = data;
  CumemCache *self = request->cache;
  CumemBlock *block = NULL;

  if (is_recyclable (request->flags))
    {
      if (self->heap != NULL)
        return cumem_heap_alloc (self->heap, request->size, request->queue, error);

      g_mutex_lock (&self->lock);
      block = cumem_free_list_take (&self->free_list, request->size, request->queue);
      unlock_free_list (self);
    }
  if (block != NULL)
    {
      block->cached.charge = 0;
      g_atomic_int_set (&block->refs, 1);
      return block;
    }

  shrink (self, G_MAXUINT64);
  if (!cumem_retired_limit_backlog (error))
    return NULL;
  if (request->flags & CUMEM_ALLOC_FLAGS_SHAREABLE)
    return cumem_allocate_shareable (self->gpu, self->kind, request->size, error);
  return cumem_allocate (self->gpu, self->kind, request->size, error);
}

static CumemBlock *
alloc_exactly (CumemCache *self, gsize size, CumemAllocFlags flags, CumemQueue *queue, GError **error)
{
  CumemBlock *block;

  if (!reserve (self, size, error))
    return NULL;

  block = cumem_reclaim_and_retry (self->gpu, self->kind, make_block, &(Request){ self, size, flags, queue }, error);
  end_reservation (self, size, block);
  if (block != NULL)
    block->cached.recyclable = is_recyclable (flags);
  if (self->heap != NULL)
    shrink (self, G_MAXUINT64);
  return block;
}

static CumemBlock *
alloc_recyclable (CumemCache *self, gsize size, CumemQueue *queue, GError **error)
{
  gsize rounded = self->heap != NULL ? (size + CUMEM_HEAP_ALIGNMENT - 1) / CUMEM_HEAP_ALIGNMENT * CUMEM_HEAP_ALIGNMENT
                                     : cumem_free_list_round (size);
  g_autoptr (GError) failure = NULL;
  g_autoptr (CumemBlock) block = alloc_exactly (self, rounded, CUMEM_ALLOC_FLAGS_NONE, queue, &failure);
  g_auto (CumemFenceSet) fences = { 0 };

  if (block == NULL)
    {
      /* Rounding and whole mappings only help caching, so they must not fail a request that fits without them. */
      if ((rounded > size || self->heap != NULL) && g_error_matches (failure, CUMEM_ERROR, CUMEM_ERROR_OUT_OF_MEMORY))
        return alloc_exactly (self, size, CUMEM_ALLOC_FLAGS_DEDICATED, queue, error);
      g_propagate_error (error, g_steal_pointer (&failure));
      return NULL;
    }

  /* The block keeps its history, which orders Cumem's own calls. This wait protects a caller who uses its raw
   * address. */
  if (!cumem_history_is_ready (block, queue))
    cumem_history_collect (&(CumemSpan){ block, block->address, block->size }, &fences, NULL);
  if (fences.length > 0 && !cumem_follow_fences (&fences, queue, error))
    return NULL;
  return g_steal_pointer (&block);
}

/* Refuses at once what no amount of reclaiming could give, and so keeps every later sum from overflowing. */
static gboolean
check_size (CumemCache *self, gsize size, GError **error)
{
  guint64 most = get_capacity (self->gpu, self->kind);
  g_auto (CumemScope) scope = { 0 };

  if (self->kind == CUMEM_MEMORY_KIND_MANAGED)
    most += cumem_host_get_ram ();
  if (G_LIKELY (size <= most))
    return TRUE;

  if (cumem_kind_is_on_host (self->kind))
    return cumem_host_check_ram (size, error);
  return cumem_scope_enter (&scope, self->gpu, error) &&
         cumem_allocate_fail (self->gpu, self->kind, size, CUDA_ERROR_OUT_OF_MEMORY, error);
}

CumemBlock *
cumem_cache_alloc (CumemCache *self, gsize size, CumemAllocFlags flags, CumemQueue *queue, GError **error)
{
  CumemBlock *block;

  if (!(queue != NULL ? cumem_queue_check (queue, error) : cumem_process_check (error)) ||
      !check_size (self, size, error))
    return NULL;
  if (queue != NULL && !cumem_gpu_same (queue->gpu, self->gpu))
    queue = NULL;

  if (size == 0 && !(flags & CUMEM_ALLOC_FLAGS_SHAREABLE))
    return cumem_block_new (self->gpu, self->kind, 0, 0, NULL, NULL);

  block = is_recyclable (flags) ? alloc_recyclable (self, size, queue, error)
                                : alloc_exactly (self, size, flags, queue, error);
  if (block != NULL)
    cumem_leaks_note (block);
  return block;
}

gboolean
cumem_cache_trim (CumemCache *self, GError **error)
{
  if (!cumem_process_check (error))
    return FALSE;

  shrink (self, 0);
  return cumem_retired_await (self->gpu, error);
}

void
cumem_cache_get_stats (CumemCache *self, CumemCacheStats *stats)
{
  *stats = (CumemCacheStats){ load (&self->limit), load (&self->max_cached), load (&self->used), load (&self->cached),
                              load (&self->peak) };
}

CumemFigures *
cumem_cache_start_figures (CumemCache *self, gpointer pool, GParamSpec *const *properties)
{
  const CumemFigure list[] = { { properties[0], &self->used },
                               { properties[1], &self->cached },
                               { properties[2], &self->peak } };
  g_autoptr (GMainContext) context = g_main_context_ref_thread_default ();
  CumemFigures *figures = cumem_figures_start (pool, context, list, G_N_ELEMENTS (list));

  if (g_atomic_pointer_compare_and_exchange (&self->figures, NULL, figures))
    cumem_figures_ref (figures);
  return figures;
}

static void
set_bound (CumemCache *self, guint64 *bound, guint64 value)
{
  if (!cumem_process_check (NULL))
    return;

  __atomic_store_n (bound, value, __ATOMIC_SEQ_CST);
  shrink (self, G_MAXUINT64);
}

void
cumem_cache_set_limit (CumemCache *self, guint64 limit)
{
  set_bound (self, &self->limit, limit);
}

void
cumem_cache_set_max_cached (CumemCache *self, guint64 max_cached)
{
  set_bound (self, &self->max_cached, max_cached);
}

void
cumem_cache_reset_peak (CumemCache *self)
{
  __atomic_store_n (&self->peak, load (&self->used), __ATOMIC_SEQ_CST);
  report_change (self);
}

CumemExportScope
cumem_cache_get_export_scope (CumemCache *self)
{
  return (CumemExportScope) g_atomic_int_get (&self->as_owner.export_scope);
}

void
cumem_cache_set_export_scope (CumemCache *self, CumemExportScope scope)
{
  g_atomic_int_set (&self->as_owner.export_scope, scope);
}
