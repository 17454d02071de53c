#include "config.h"

#include "cumem/base/cumem-interrupt-private.h"
#include "cumem/base/cumem-workers.h"
#include "cumem/core/gpu/cumem-context-fence.h"
#include "cumem/core/order/cumem-block-release.h"
#include "cumem/core/order/cumem-history.h"
#include "cumem/core/order/cumem-registry.h"
#include "cumem/host/cumem-host-limits.h"

/* How much idle memory may wait for the reaper before allocations block. */
#define MAX_BACKLOG_BYTES ((guint64) 256 << 20)
#define MAX_BACKLOG_BLOCKS 256

/* How often a waiter checks whether exit() has stopped the reaper. */
#define EXIT_CHECK_INTERVAL G_TIME_SPAN_SECOND

/* The bounds on deferred frees, which the guarantees state. None is tuned. Past the second pair there is no delay, so
 * that a loop on an idle GPU holds little. Past the third everything is freed, even beside a kernel. */
#define DELAY (2 * G_TIME_SPAN_SECOND)
#define CHECK_INTERVAL (50 * G_TIME_SPAN_MILLISECOND)
#define MAX_DELAYED_BLOCKS 256
#define MAX_DELAYED_BYTES ((guint64) 256 << 20)
#define MAX_DEFERRED_BLOCKS 4096
#define MAX_DEFERRED_SHARE (1.0 / 16)

/* An idle block whose free would stall the process. */
typedef struct
{
  CumemBlock *block;
  gint64 due;
  double share; /* of its device's memory, or of the RAM */
} Deferred;

static GMutex lock; /* guards these and the GPUs' n_retired */
static GCond changed;
static gsize n_retired;
static gsize backlog_blocks;
static guint64 backlog_bytes;
static CumemGpu *being_dropped; /* the GPU that the reaper is unreferencing, after freeing a block of it */
static GSList *awaited;         /* the arguments of the calls of cumem_retired_wait() that are waiting */
static GQueue deferred;         /* oldest first */
static guint64 deferred_bytes;
static double deferred_share;
static gboolean sweep_is_queued, timer_is_set;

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

/* This function and those down to sweep() are called with the lock. */
static CumemBlock *
add_to_backlog (CumemBlock *block)
{
  backlog_blocks++;
  backlog_bytes += block->size;
  return block;
}

static CumemBlock *
take_deferred (GList *link)
{
  g_autofree Deferred *entry = link->data;

  g_queue_delete_link (&deferred, link);
  deferred_bytes -= entry->block->size;
  deferred_share = deferred.length > 0 ? deferred_share - entry->share : 0;
  return add_to_backlog (entry->block);
}

static gboolean
is_of_context (const GList *link, const CumemGpu *gpu)
{
  return cumem_gpu_same (((Deferred *) link->data)->block->gpu, gpu);
}

/* For one CUDA context, or all. */
static void
flush_deferred (const CumemGpu *gpu)
{
  for (GList *link = deferred.head, *next; link != NULL; link = next)
    {
      next = link->next;
      if (gpu == NULL || is_of_context (link, gpu))
        cumem_workers_run (CUMEM_WORKER_REAPER, reap, take_deferred (link));
    }
}

static GList *
find_due (GSList *busy_gpus)
{
  gint64 now = g_get_monotonic_time ();

  for (GList *link = deferred.head; link != NULL; link = link->next)
    {
      const Deferred *entry = link->data;

      if (entry->due <= now && g_slist_find (busy_gpus, entry->block->gpu) == NULL)
        return link;
    }
  return NULL;
}

static void sweep (gpointer unused);

static void
queue_sweep (void)
{
  if (!sweep_is_queued)
    cumem_workers_run (CUMEM_WORKER_REAPER, sweep, NULL);
  sweep_is_queued = TRUE;
}

static void
end_delay (const CumemGpu *gpu)
{
  for (GList *link = deferred.head; link != NULL; link = link->next)
    if (gpu == NULL || is_of_context (link, gpu))
      ((Deferred *) link->data)->due = 0;
  if (deferred.length > 0)
    queue_sweep ();
}

static void
sweep_later (gpointer unused)
{
  g_usleep (CHECK_INTERVAL);

  g_mutex_lock (&lock);
  timer_is_set = FALSE;
  queue_sweep ();
  g_mutex_unlock (&lock);
}

/* Frees what is due, and asks before each free whether the GPU is at work. Blocks are freed on the reaper alone, so
 * none goes while this has released the lock to ask. */
static void
sweep (gpointer unused)
{
  g_autoptr (GSList) busy_gpus = NULL;
  GList *link;

  g_mutex_lock (&lock);
  sweep_is_queued = FALSE;
  while (!cumem_process_is_exiting () && (link = find_due (busy_gpus)) != NULL)
    {
      CumemBlock *block = ((Deferred *) link->data)->block;
      gboolean busy;

      g_mutex_unlock (&lock);
      busy = cumem_queues_are_busy (block->gpu);
      g_mutex_lock (&lock);

      if (busy)
        busy_gpus = g_slist_prepend (busy_gpus, block->gpu);
      else if ((link = find_due (busy_gpus)) != NULL && ((Deferred *) link->data)->block == block)
        {
          take_deferred (link);
          g_mutex_unlock (&lock);
          reap (block);
          g_mutex_lock (&lock);
        }
    }

  if (deferred.length > 0 && !timer_is_set && !cumem_process_is_exiting ())
    {
      timer_is_set = TRUE;
      cumem_workers_run (CUMEM_WORKER_TIMER, sweep_later, NULL);
    }
  g_mutex_unlock (&lock);
}

/* Called with the lock. The calls that ask about a whole context invalidate its graph captures, so other libraries'
 * non-blocking streams cannot be seen. The delay gives the kernels there time to end. */
static void
defer (CumemBlock *block)
{
  guint64 capacity = cumem_kind_is_on_host (block->kind) ? cumem_host_get_ram () : block->gpu->device_info.total_memory;
  Deferred entry = { block, block->gpu->exclusive ? 0 : g_get_monotonic_time () + DELAY,
                     (double) block->size / (double) capacity };

  g_queue_push_tail (&deferred, g_memdup2 (&entry, sizeof entry));
  deferred_bytes += block->size;
  deferred_share += entry.share;

  if (deferred.length > MAX_DEFERRED_BLOCKS || deferred_share > MAX_DEFERRED_SHARE)
    flush_deferred (NULL);
  else if (deferred.length > MAX_DELAYED_BLOCKS || (deferred.length > 1 && deferred_bytes > MAX_DELAYED_BYTES))
    end_delay (NULL);
  else
    queue_sweep ();
}

static void
on_idle (gpointer data)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);
  CumemBlock *block = data;

  if (block->backing != NULL && block->backing->stalls && g_slist_find (awaited, NULL) == NULL &&
      g_slist_find (awaited, block->gpu) == NULL)
    defer (block);
  else
    cumem_workers_run (CUMEM_WORKER_REAPER, reap, add_to_backlog (block));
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
      if (!cumem_history_wait (&(CumemSpan){ self, self->address, self->size }) ||
          (self->backing != NULL && self->backing->stalls))
        cumem_block_retire (self);
      else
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

/* A deferred release, or an owner's finalizer, can bring the reaper itself here. So can a callback of a call that a
 * retired block's work follows. */
static gboolean
can_wait_for_reaper (void)
{
  return !cumem_workers_is_current (CUMEM_WORKER_REAPER) && !cumem_process_is_exiting () &&
         !cumem_fence_is_thread_followed ();
}

/* Called with the lock. Without `due` it cannot be interrupted. */
static gboolean
wait_for_reaper (gint64 *due, GError **error)
{
  if (due != NULL && cumem_interrupt_is_possible ())
    return cumem_interrupt_wait (&changed, &lock, NULL, due, error);

  g_cond_wait_until (&changed, &lock, g_get_monotonic_time () + EXIT_CHECK_INTERVAL);
  return TRUE;
}

static gboolean
wait_for_retired (CumemGpu *gpu, gint64 *due, GError **error)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);
  gboolean ok = TRUE;

  awaited = g_slist_prepend (awaited, gpu);
  flush_deferred (gpu);
  while (ok && (gpu != NULL ? gpu->n_retired > 0 || being_dropped == gpu : n_retired > 0) && can_wait_for_reaper ())
    ok = wait_for_reaper (due, error);
  awaited = g_slist_remove (awaited, gpu);
  return ok;
}

void
cumem_retired_wait (CumemGpu *gpu)
{
  wait_for_retired (gpu, NULL, NULL);
}

gboolean
cumem_retired_await (CumemGpu *gpu, GError **error)
{
  return wait_for_retired (gpu, &(gint64){ 0 }, error);
}

void
cumem_retired_end_delay (CumemGpu *gpu)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);

  end_delay (gpu);
}

gboolean
cumem_retired_limit_backlog (GError **error)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);
  gint64 due = 0;

  while ((backlog_blocks > MAX_BACKLOG_BLOCKS || (backlog_blocks > 1 && backlog_bytes > MAX_BACKLOG_BYTES)) &&
         can_wait_for_reaper ())
    if (!wait_for_reaper (&due, error))
      return FALSE;
  return TRUE;
}
