#include "config.h"

#include <glib/gi18n-lib.h>

#include "cumem/base/cumem-workers.h"
#include "cumem/core/backing/cumem-allocate.h"
#include "cumem/core/backing/cumem-driver-pool.h"
#include "cumem/core/backing/cumem-share.h"
#include "cumem/core/order/cumem-block-release.h"
#include "cumem/core/order/cumem-history.h"
#include "cumem/core/order/cumem-leaks.h"
#include "cumem/core/pool/cumem-cache.h"
#include "cumem/core/pool/cumem-free-list.h"
#include "cumem/host/cumem-host-bytes.h"
#include "cumem/host/cumem-host-limits.h"

/* By default a cache keeps at most 1/16 of the device or the RAM, which leaves room for other libraries. */
#define DEFAULT_CACHED_DIVISOR 16

/* What the driver's pool may keep behind the cache, so that mixed sizes do not map and unmap at every wait. */
#define MAX_DRIVER_THRESHOLD ((guint64) 256 << 20)

struct _CumemCache
{
  CumemBlockOwner as_owner;
  gatomicrefcount refs; /* the owner's, and one for each block */
  CumemGpu *gpu;
  CumemMemoryKind kind;

  GMutex pool_lock; /* guards the making of the pool */
  CumemDriverPool *pool;

  GMutex lock; /* guards the rest */
  gboolean closed;
  guint64 limit, max_cached, used, peak;
  guint64 reserved; /* for allocations in progress */
  CumemFreeList free_list;
};

static GMutex open_lock;
static GList *open_caches;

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

  g_clear_pointer (&self->pool, cumem_driver_pool_free);
  cumem_free_list_clear (&self->free_list);
  cumem_gpu_unref (self->gpu);
  g_mutex_clear (&self->pool_lock);
  g_mutex_clear (&self->lock);
  g_free (self);
}

static void
adopt_block (CumemCache *self, CumemBlock *block)
{
  block->pool = &cache_ref (self)->as_owner;
  block->cached.bin_link.data = block->cached.age_link.data = block;
}

static CumemDriverPool *
peek_pool (CumemCache *self)
{
  return g_atomic_pointer_get (&self->pool);
}

/* Unlocks the cache after evicting what is over its bounds, or over `keep`. The cache may be gone afterwards. */
static void
unlock_and_evict (CumemCache *self, guint64 keep, CumemBlock *extra)
{
  guint64 taken = self->used + self->reserved;
  gboolean closed = self->closed;
  GQueue evicted = G_QUEUE_INIT;

  keep = MIN (keep, MIN (self->max_cached, self->limit - MIN (self->limit, taken)));
  cumem_free_list_shrink (&self->free_list, keep, &evicted);
  g_mutex_unlock (&self->lock);

  if (extra != NULL)
    g_queue_push_tail_link (&evicted, &extra->cached.age_link);
  while (evicted.length > 0)
    {
      CumemBlock *block = g_queue_pop_head_link (&evicted)->data;

      /* Reclaiming waits for retired blocks, but would not wait for the stream-ordered frees of a closed cache. */
      if (closed)
        cumem_block_retire (block);
      else
        cumem_block_free_async (block);
    }
}

static void
cache_close (gpointer data)
{
  CumemCache *self = data;
  CumemBlock *frees = NULL;

  g_mutex_lock (&open_lock);
  open_caches = g_list_remove (open_caches, self);
  g_mutex_unlock (&open_lock);

  /* Reclaiming no longer finds the cache, but it waits for what is retired. */
  if (peek_pool (self) != NULL)
    {
      cumem_driver_pool_set_threshold (self->pool, 0);
      frees = cumem_driver_pool_mark_frees (self->pool);
      adopt_block (self, frees);
    }

  g_mutex_lock (&self->lock);
  self->closed = TRUE;
  unlock_and_evict (self, 0, frees);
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
  gboolean keeps;

  g_mutex_lock (&self->lock);
  self->used -= block->cached.charge;
  keeps = block->cached.recyclable && !self->closed && block->size <= self->max_cached;
  if (keeps)
    cumem_free_list_put (&self->free_list, block);
  unlock_and_evict (self, G_MAXUINT64, keeps ? NULL : block);
}

CumemCache *
cumem_cache_new (CumemGpu *gpu, CumemMemoryKind kind)
{
  CumemCache *self = g_new0 (CumemCache, 1);

  g_atomic_ref_count_init (&self->refs);
  g_mutex_init (&self->pool_lock);
  g_mutex_init (&self->lock);
  self->as_owner = (CumemBlockOwner){ take_back, cache_unref };
  self->gpu = cumem_gpu_ref (gpu);
  self->kind = kind;
  self->limit = G_MAXUINT64;
  self->max_cached = get_capacity (gpu, kind) / DEFAULT_CACHED_DIVISOR;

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

/* Called with the lock. */
static gboolean
has_room (const CumemCache *self, gsize size)
{
  return size <= self->limit && self->used + self->reserved <= self->limit - size;
}

/* Called with the lock. */
static void
count_as_used (CumemCache *self, gssize size)
{
  self->used += size;
  self->peak = MAX (self->peak, self->used);
}

/* Reserves the bytes against the limit. The caller must then call end_reservation(). */
static gboolean
reserve (CumemCache *self, gsize size, GError **error)
{
  g_autofree char *asked = NULL, *used = NULL, *limit = NULL;

  g_mutex_lock (&self->lock);
  if (has_room (self, size))
    {
      self->reserved += size;
      unlock_and_evict (self, G_MAXUINT64, NULL);
      return TRUE;
    }

  asked = cumem_format_size (size);
  used = cumem_format_size (self->used + self->reserved);
  limit = cumem_format_size (self->limit);
  g_mutex_unlock (&self->lock);
  g_set_error (error, CUMEM_ERROR, CUMEM_ERROR_OUT_OF_MEMORY,
               _ ("Cannot allocate %s: the pool has %s in use and a limit of %s; close memory or raise the limit"),
               asked, used, limit);
  return FALSE;
}

/* Charges the reserved bytes to the block, or cancels the reservation if the block is NULL. */
static void
end_reservation (CumemCache *self, gsize size, CumemBlock *block)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);

  self->reserved -= size;
  if (block == NULL)
    return;

  count_as_used (self, (gssize) size);
  block->cached.charge += size;
  if (block->pool == NULL)
    adopt_block (self, block);
}

gboolean
cumem_cache_charge (CumemCache *self, CumemBlock *block, gssize size, GError **error)
{
  if (size >= 0)
    {
      if (!reserve (self, size, error))
        return FALSE;
      end_reservation (self, size, block);
      cumem_leaks_note (block);
      return TRUE;
    }

  g_mutex_lock (&self->lock);
  count_as_used (self, size);
  block->cached.charge += size;
  g_mutex_unlock (&self->lock);
  return TRUE;
}

static void
apply_threshold (CumemCache *self)
{
  CumemCacheStats stats;

  cumem_cache_get_stats (self, &stats);
  cumem_driver_pool_set_threshold (self->pool, MIN (stats.max_cached, MAX_DRIVER_THRESHOLD));
}

static CumemDriverPool *
get_pool (CumemCache *self, GError **error)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->pool_lock);

  if (self->pool == NULL)
    {
      g_atomic_pointer_set (&self->pool, cumem_driver_pool_new (self->gpu, error));
      if (self->pool != NULL)
        apply_threshold (self);
    }
  return self->pool;
}

static void
evict_all (gpointer data, gpointer unused)
{
  CumemCache *self = data;

  g_mutex_lock (&self->lock);
  unlock_and_evict (self, 0, NULL);
}

static gboolean
trim_pool (CumemCache *self, GError **error)
{
  return peek_pool (self) == NULL || cumem_driver_pool_trim (self->pool, error);
}

/* Whether emptying the cache could make room for that kind of memory on that GPU. */
static gboolean
competes (const CumemCache *self, const CumemGpu *gpu, CumemMemoryKind kind)
{
  if (cumem_kind_is_on_host (self->kind) || cumem_kind_is_on_host (kind))
    return self->kind != CUMEM_MEMORY_KIND_DEVICE && kind != CUMEM_MEMORY_KIND_DEVICE;
  return self->gpu->driver == gpu->driver && self->gpu->device_info.device == gpu->device_info.device;
}

static void
reclaim (CumemGpu *gpu, CumemMemoryKind kind)
{
  GList *caches = NULL;

  g_mutex_lock (&open_lock);
  for (GList *link = open_caches; link != NULL; link = link->next)
    if (competes (link->data, gpu, kind))
      caches = g_list_prepend (caches, cache_ref (link->data));
  g_mutex_unlock (&open_lock);

  if (kind != CUMEM_MEMORY_KIND_DEVICE)
    cumem_host_bytes_trim ();
  g_list_foreach (caches, evict_all, NULL);
  cumem_retired_wait (NULL);
  for (GList *link = caches; link != NULL; link = link->next)
    trim_pool (link->data, NULL);
  g_list_free_full (caches, (GDestroyNotify) cache_unref);
}

gpointer
cumem_reclaim_and_retry (CumemGpu *gpu, CumemMemoryKind kind, CumemAllocFunc allocate, gpointer data, GError **error)
{
  g_autoptr (GError) failure = NULL;
  gpointer result = allocate (data, &failure);

  if (g_error_matches (failure, CUMEM_ERROR, CUMEM_ERROR_OUT_OF_MEMORY))
    {
      reclaim (gpu, kind);
      return allocate (data, error);
    }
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

static gpointer
make_block (gpointer data, GError **error)
{
  const Request *request = data;
  CumemCache *self = request->cache;
  CumemDriverPool *pool;

  if (request->flags & CUMEM_ALLOC_FLAGS_SHAREABLE)
    return cumem_allocate_shareable (self->gpu, self->kind, request->size, error);
  if (self->kind != CUMEM_MEMORY_KIND_DEVICE || (request->flags & CUMEM_ALLOC_FLAGS_DEDICATED) ||
      !(self->gpu->device_info.features & CUMEM_DEVICE_FEATURES_POOLS))
    return cumem_allocate (self->gpu, self->kind, request->size, error);

  pool = get_pool (self, error);
  return pool != NULL ? cumem_driver_pool_alloc (pool, request->size, request->queue, error) : NULL;
}

static CumemBlock *
alloc_fresh (CumemCache *self, gsize size, CumemAllocFlags flags, CumemQueue *queue, GError **error)
{
  CumemBlock *block;

  if (!reserve (self, size, error))
    return NULL;

  cumem_retired_limit_backlog ();
  block = cumem_reclaim_and_retry (self->gpu, self->kind, make_block, &(Request){ self, size, flags, queue }, error);
  end_reservation (self, size, block);
  return block;
}

static CumemBlock *
alloc_recycled (CumemCache *self, gsize exact_size, CumemQueue *queue, GError **error)
{
  gsize size = cumem_free_list_round (exact_size);
  g_auto (CumemFenceSet) fences = { 0 };
  g_autoptr (CumemBlock) block = NULL;
  gboolean fits;

  g_mutex_lock (&self->lock);
  fits = has_room (self, size);
  if (fits)
    block = cumem_free_list_take (&self->free_list, size, queue);
  if (block != NULL)
    count_as_used (self, (gssize) size);
  g_mutex_unlock (&self->lock);

  /* Rounding only helps caching, so it must not fail a request whose exact size is within the limit. */
  if (!fits)
    return alloc_fresh (self, exact_size, CUMEM_ALLOC_FLAGS_NONE, queue, error);
  if (block == NULL)
    {
      block = alloc_fresh (self, size, CUMEM_ALLOC_FLAGS_NONE, queue, error);
      if (block != NULL)
        block->cached.recyclable = TRUE;
      return g_steal_pointer (&block);
    }

  /* The block keeps its history, which orders Cumem's own calls. This wait protects a caller who uses its raw
   * address. */
  if (!cumem_history_is_ready (block, queue))
    cumem_history_collect (&(CumemSpan){ block, block->address, block->size }, &fences, NULL);
  g_atomic_int_set (&block->refs, 1);
  if (fences.length > 0 &&
      !(queue != NULL ? cumem_fence_set_order (&fences, queue, error) : cumem_fence_set_wait (&fences, error)))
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

  if (flags & (CUMEM_ALLOC_FLAGS_DEDICATED | CUMEM_ALLOC_FLAGS_SHAREABLE))
    block = alloc_fresh (self, size, flags, queue, error);
  else
    block = alloc_recycled (self, size, queue, error);

  if (block != NULL)
    cumem_leaks_note (block);
  return block;
}

gboolean
cumem_cache_trim (CumemCache *self, GError **error)
{
  if (!cumem_process_check (error))
    return FALSE;

  evict_all (self, NULL);
  cumem_retired_wait (self->gpu);
  return trim_pool (self, error);
}

void
cumem_cache_get_stats (CumemCache *self, CumemCacheStats *stats)
{
  g_autoptr (GMutexLocker) locker = cumem_process_is_forked () ? NULL : g_mutex_locker_new (&self->lock);

  *stats = (CumemCacheStats){ self->limit, self->max_cached, self->used, self->free_list.bytes, self->peak };
}

static void
set_bound (CumemCache *self, guint64 *bound, guint64 value)
{
  if (!cumem_process_check (NULL))
    return;

  g_mutex_lock (&self->lock);
  *bound = value;
  unlock_and_evict (self, G_MAXUINT64, NULL);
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
  if (peek_pool (self) != NULL)
    apply_threshold (self);
}

void
cumem_cache_reset_peak (CumemCache *self)
{
  g_autoptr (GMutexLocker) locker = cumem_process_is_forked () ? NULL : g_mutex_locker_new (&self->lock);

  self->peak = self->used;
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
