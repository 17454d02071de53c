#include "config.h"

#include "cumem/base/cumem-process.h"
#include "cumem/core/order/cumem-foreign.h"

gboolean
cumem_foreign_mark (GSList *foreign, CumemQueue *except, CumemFenceSet *fences, GError **error)
{
  for (GSList *link = foreign; link != NULL; link = link->next)
    {
      g_autoptr (GError) unusable = NULL;
      CumemFence *fence;

      if (cumem_queue_same (link->data, except))
        continue;

      /* A queue that is being captured runs nothing, and touching it would spoil the capture. */
      if (!cumem_queue_check (link->data, &unusable))
        {
          if (g_error_matches (unusable, CUMEM_ERROR, CUMEM_ERROR_NOT_SUPPORTED))
            continue;
          g_propagate_error (error, g_steal_pointer (&unusable));
          return FALSE;
        }

      fence = cumem_fence_new_recorded (link->data, FALSE, error);
      if (fence == NULL)
        return FALSE;
      cumem_fence_set_take (fences, fence);
    }
  return TRUE;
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
  ok = cumem_foreign_mark (libraries, foreign, &fences, error) && cumem_fence_set_order (&fences, foreign, error);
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
  if (foreign != NULL && !cumem_history_remove_foreign (root, foreign, NULL))
    {
      g_auto (CumemFenceSet) marks = { 0 };

      cumem_foreign_mark (&(GSList){ foreign, NULL }, NULL, &marks, NULL);
      cumem_history_remove_foreign (root, foreign, &marks);
    }
}
