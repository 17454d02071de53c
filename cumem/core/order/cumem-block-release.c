#include "config.h"

#include "cumem/base/cumem-workers.h"
#include "cumem/core/gpu/cumem-context-fence.h"
#include "cumem/core/order/cumem-block-release.h"
#include "cumem/core/order/cumem-history.h"
#include "cumem/core/order/cumem-registry.h"

/* How much idle memory may wait for the reaper before allocations block. */
#define MAX_BACKLOG_BYTES ((guint64) 256 << 20)
#define MAX_BACKLOG_BLOCKS 256

/* How often a waiter checks whether exit() has stopped the reaper. */
#define EXIT_CHECK_INTERVAL G_TIME_SPAN_SECOND

static GMutex lock; /* guards these and the GPUs' n_retired */
static GCond changed;
static gsize n_retired;
static gsize backlog_blocks;
static guint64 backlog_bytes;
static CumemGpu *being_dropped; /* the GPU that the reaper is unreferencing, after freeing a block of it */

void
cumem_block_destroy (CumemBlock *block)
{
  cumem_registry_remove (block);

  if (block->backing != NULL)
    {
      g_auto (CumemScope) scope = { 0 };

      cumem_scope_enter_quietly (&scope, block->gpu);
      block->backing->free (block);
    }
  if (block->release != NULL)
    block->release (block->owner);

  cumem_history_clear (block);
  if (block->root != block)
    cumem_block_unref (block->root);
  g_clear_pointer (&block->container, cumem_block_unref);
  if (block->pool != NULL)
    block->pool->unref (block->pool);
  g_clear_pointer (&block->foreign_primary, cumem_gpu_unref);
  cumem_gpu_unref (block->gpu);
  g_free (block->origin);
  g_free (block);
}

static void
reap (gpointer data)
{
  CumemBlock *block = data;
  CumemGpu *gpu = cumem_gpu_ref (block->gpu);
  gsize size = block->size;

  cumem_block_destroy (block);

  g_mutex_lock (&lock);
  gpu->n_retired--;
  being_dropped = gpu;
  g_mutex_unlock (&lock);
  cumem_gpu_unref (gpu);

  g_mutex_lock (&lock);
  being_dropped = NULL;
  n_retired--;
  backlog_blocks--;
  backlog_bytes -= size;
  g_cond_broadcast (&changed);
  g_mutex_unlock (&lock);
}

static void
on_idle (gpointer data)
{
  CumemBlock *block = data;

  g_mutex_lock (&lock);
  backlog_blocks++;
  backlog_bytes += block->size;
  g_mutex_unlock (&lock);

  cumem_workers_run (CUMEM_WORKER_REAPER, reap, block);
}

void
cumem_block_retire (CumemBlock *block)
{
  g_auto (CumemFenceSet) fences = { 0 };

  g_mutex_lock (&lock);
  n_retired++;
  block->gpu->n_retired++;
  g_mutex_unlock (&lock);

  cumem_history_collect (&(CumemSpan){ block, block->address, block->size }, &fences, NULL);
  cumem_fence_set_watch (&fences, on_idle, block);
}

static void
follow_context (CumemBlock *block, CumemGpu *gpu)
{
  g_autoptr (CumemFence) fence = cumem_context_fence_new (gpu);

  cumem_history_add_unordered (block, fence);
}

/* The history has the foreign streams' work already. This is not done when the export ends, since calls on the live
 * block would then wait for unrelated work. */
static void
follow_unknown_streams (CumemBlock *block)
{
  CumemGpu *primary = g_steal_pointer (&block->foreign_primary);

  block->was_foreign = FALSE;
  if (block->backing != NULL &&
      (block->pool == NULL || g_atomic_int_get (&block->pool->export_scope) == CUMEM_EXPORT_SCOPE_CONTEXT))
    {
      follow_context (block, block->gpu);
      if (primary != NULL)
        follow_context (block, primary);
    }
  g_clear_pointer (&primary, cumem_gpu_unref);
}

static void
block_release (gpointer data)
{
  CumemBlock *self = data;

  if (G_UNLIKELY (self->was_foreign))
    follow_unknown_streams (self);

  if (self->root->borrowed)
    {
      if (cumem_history_wait (&(CumemSpan){ self, self->address, self->size }))
        cumem_block_destroy (self);
    }
  else if (self->pool != NULL)
    self->pool->take_back (self->pool, self);
  else if (self->backing != NULL)
    cumem_block_retire (self);
  else
    cumem_block_destroy (self);
}

void
cumem_block_unref (CumemBlock *self)
{
  if (g_atomic_int_dec_and_test (&self->refs))
    cumem_workers_release (block_release, self);
}

/* Called with the lock. A deferred release, or an owner's finalizer, can bring the reaper itself here. */
static gboolean
wait_for_reaper (void)
{
  if (cumem_workers_is_current (CUMEM_WORKER_REAPER) || cumem_process_is_exiting ())
    return FALSE;

  g_cond_wait_until (&changed, &lock, g_get_monotonic_time () + EXIT_CHECK_INTERVAL);
  return TRUE;
}

void
cumem_retired_wait (CumemGpu *gpu)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);

  while ((gpu != NULL ? gpu->n_retired > 0 || being_dropped == gpu : n_retired > 0) && wait_for_reaper ())
    ;
}

void
cumem_retired_limit_backlog (void)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);

  while ((backlog_blocks > MAX_BACKLOG_BLOCKS || (backlog_blocks > 1 && backlog_bytes > MAX_BACKLOG_BYTES)) &&
         wait_for_reaper ())
    ;
}
