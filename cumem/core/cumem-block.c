#include "config.h"

#include "cumem/core/cumem-cache.h"
#include "cumem/core/cumem-history.h"
#include "cumem/core/cumem-process.h"
#include "cumem/core/cumem-retire.h"

CumemBlock *
cumem_block_new (CumemGpu *gpu, CumemMemoryKind kind, guint64 address, gsize size, CumemBlockFree free_bytes,
                 gpointer data)
{
  CumemBlock *self = g_new0 (CumemBlock, 1);

  self->gpu = cumem_gpu_ref (gpu);
  self->kind = kind;
  self->address = address;
  self->size = size;
  self->device_address = kind != CUMEM_MEMORY_KIND_HOST ? address : 0;
  self->root = self;
  self->free_bytes = free_bytes;
  self->data = data;
  self->refs = 1;
  self->bin_link.data = self->age_link.data = self;
  return self;
}

CumemBlock *
cumem_block_ref (CumemBlock *self)
{
  g_atomic_int_inc (&self->refs);
  return self;
}

/* FALSE if the work may never end, because exit() stops the threads that do it. */
static gboolean
wait_for_work (CumemBlock *self)
{
  g_auto (CumemFenceSet) fences = { 0 };

  cumem_history_collect (&(CumemSpan){ self, self->address, self->size }, &fences, NULL);
  for (guint i = 0; i < fences.length; i++)
    {
      CumemFence *fence = cumem_fence_set_get (&fences, i);

      if (cumem_process_is_exiting () && cumem_fence_get_state (fence) == CUMEM_FENCE_OPEN)
        return FALSE;

      /* A call that this thread is inside of, by way of a callback, holds the bytes through another block. */
      if (cumem_fence_get_own_call (fence) != fence)
        cumem_fence_wait (fence, NULL);
    }
  return TRUE;
}

static void
block_release (gpointer data)
{
  CumemBlock *self = data;

  if (self->root->borrowed)
    {
      if (wait_for_work (self))
        cumem_block_destroy (self);
    }
  else if (self->cache != NULL)
    cumem_cache_take_back (self->cache, self);
  else if (self->free_bytes != NULL)
    cumem_block_retire (self);
  else
    cumem_block_destroy (self);
}

void
cumem_block_unref (CumemBlock *self)
{
  if (g_atomic_int_dec_and_test (&self->refs))
    cumem_process_release (block_release, self);
}

static gboolean
can_be_foreign (const CumemBlock *root)
{
  return root->kind != CUMEM_MEMORY_KIND_HOST && root->size > 0;
}

gboolean
cumem_block_begin_foreign (CumemBlock *self, CumemQueue *foreign, GError **error)
{
  CumemBlock *root = self->root;
  g_auto (CumemFenceSet) fences = { 0 };
  GSList *libraries = NULL;
  gboolean ok;

  if (!cumem_process_check (error))
    return FALSE;
  if (foreign == NULL || !can_be_foreign (root))
    return TRUE;
  if (!cumem_queue_check (foreign, error))
    return FALSE;

  /* The work so far includes that of the libraries that know the bytes already. */
  cumem_history_add_foreign (root, foreign);
  cumem_history_collect (&(CumemSpan){ root, root->address, root->size }, &fences, &libraries);
  ok = cumem_history_mark_foreign (libraries, foreign, &fences, error) &&
       cumem_fence_set_order (&fences, foreign, error);
  g_slist_free_full (libraries, (GDestroyNotify) cumem_queue_unref);

  if (!ok)
    cumem_block_end_foreign (self, foreign);
  return ok;
}

void
cumem_block_end_foreign (CumemBlock *self, CumemQueue *foreign)
{
  CumemBlock *root = self->root;

  if (cumem_process_is_forked () || !can_be_foreign (root))
    return;

  __atomic_store_n (&root->export_ticket, cumem_gpu_take_ticket (root->gpu), __ATOMIC_RELEASE);
  if (foreign != NULL)
    cumem_history_remove_foreign (root, foreign);
}
