#include "config.h"

#include "cumem/base/cumem-process.h"
#include "cumem/core/gpu/cumem-await.h"
#include "cumem/core/gpu/cumem-gpu-primary.h"
#include "cumem/core/order/cumem-foreign.h"

/* Those that a library names, and the legacy streams of two contexts. */
#define MAX_QUEUES (G_N_ELEMENTS (((CumemLibrary *) NULL)->named) + 2)

struct _CumemForeign
{
  CumemBlock *root;
  GSList *queues;         /* held once the exchange has begun */
  GList uses[MAX_QUEUES]; /* one for each, in the root's history */
  gboolean on_cpu, is_producer;
};

/* A queue that is being captured into a graph runs nothing, and touching it would spoil the capture. */
static gboolean
check_capturing (CumemQueue *queue, gboolean *capturing, GError **error)
{
  g_autoptr (GError) unusable = NULL;

  *capturing = !cumem_queue_check (queue, &unusable);
  if (unusable == NULL || g_error_matches (unusable, CUMEM_ERROR, CUMEM_ERROR_NOT_SUPPORTED))
    return TRUE;
  g_propagate_error (error, g_steal_pointer (&unusable));
  return FALSE;
}

static gboolean
mark (CumemQueue *queue, CumemFenceSet *fences, GError **error)
{
  g_autoptr (CumemFence) fence = NULL;
  gboolean capturing;

  if (!check_capturing (queue, &capturing, error))
    return FALSE;
  if (capturing)
    return TRUE;

  /* Another thread may begin a capture just before the record. Waiting for that event would draw Cumem's stream in. */
  fence = cumem_fence_new_recorded (queue, FALSE, error);
  if (fence == NULL || !check_capturing (queue, &capturing, error))
    return FALSE;
  if (!capturing)
    cumem_fence_set_take (fences, g_steal_pointer (&fence));
  return TRUE;
}

gboolean
cumem_foreign_mark (GSList *foreign, CumemQueue *except, CumemFenceSet *fences, GError **error)
{
  for (GSList *link = foreign; link != NULL; link = link->next)
    if (!cumem_queue_same (link->data, except) && !mark (link->data, fences, error))
      return FALSE;
  return TRUE;
}

static int
compare_streams (gconstpointer a, gconstpointer b)
{
  return !cumem_queue_same (a, b);
}

static gboolean
has_stream (GSList *queues, const CumemQueue *queue)
{
  return g_slist_find_custom (queues, queue, compare_streams) != NULL;
}

static void
order (GSList *foreign, CumemQueue *except, CumemFence *fence)
{
  for (GSList *link = foreign; link != NULL && cumem_fence_get_state (fence) != CUMEM_FENCE_DONE; link = link->next)
    if (!cumem_queue_same (link->data, except) &&
        !(cumem_queue_check (link->data, NULL) && cumem_fence_order (fence, link->data, NULL)))
      cumem_fence_wait (fence, NULL);
}

void
cumem_foreign_order (GSList *foreign, CumemQueue *queue, CumemFence *fence)
{
  if (queue == NULL || !queue->detached)
    {
      order (foreign, queue, fence);
      return;
    }

  g_mutex_lock (&queue->lock);
  for (GSList *link = foreign; link != NULL; link = link->next)
    if (!cumem_queue_same (link->data, queue) && !has_stream (queue->unjoined, link->data))
      queue->unjoined = g_slist_prepend (queue->unjoined, cumem_queue_ref (link->data));
  g_mutex_unlock (&queue->lock);
}

gboolean
cumem_foreign_join (CumemQueue *queue, GError **error)
{
  g_autoptr (CumemFence) fence = NULL;
  GSList *foreign;

  if (!cumem_queue_check (queue, error))
    return FALSE;

  g_mutex_lock (&queue->lock);
  foreign = g_steal_pointer (&queue->unjoined);
  g_mutex_unlock (&queue->lock);
  if (foreign == NULL)
    return TRUE;

  /* A record that fails waits for the queue instead. */
  fence = cumem_fence_new_recorded (queue, FALSE, error);
  if (fence != NULL)
    order (foreign, NULL, fence);
  g_slist_free_full (foreign, (GDestroyNotify) cumem_queue_unref);
  return fence != NULL;
}

CumemQueue *
cumem_foreign_find_queue (CumemGpu *gpu, guint64 number, gboolean *lasts, GError **error)
{
  CUstream handle = (CUstream) (guintptr) number;
  CumemQueue *queue = cumem_queue_find_own (gpu->driver, handle);
  CumemGpu *primary = NULL;

  *lasts = queue != NULL;
  if (queue != NULL || !cumem_gpu_get_primary (gpu, &primary, error))
    return queue;

  if (primary != NULL && primary != gpu)
    queue = cumem_queue_new_wrapped (primary, handle, NULL, NULL, NULL);
  return queue != NULL ? queue : cumem_queue_new_wrapped (gpu, handle, NULL, NULL, error);
}

static void
add_queue (CumemForeign *self, CumemQueue *queue)
{
  /* No other thread can reach a per-thread stream, but the legacy stream is ordered with all of them. */
  if (queue->handle == CU_STREAM_PER_THREAD)
    queue = cumem_queue_get_legacy (queue->gpu);

  if (!has_stream (self->queues, queue))
    self->queues = g_slist_append (self->queues, queue);
}

/* In a wrapped context the other library may be the context's owner, or one like PyTorch that uses the primary. */
static gboolean
list_queues (CumemForeign *self, CumemGpu *gpu, const CumemLibrary *library, GError **error)
{
  CumemGpu *primary = NULL;

  for (guint i = 0; i < G_N_ELEMENTS (library->named); i++)
    if (library->named[i] != NULL)
      add_queue (self, library->named[i]);

  if (!cumem_gpu_get_primary (gpu, &primary, error))
    return FALSE;
  if (primary != NULL)
    add_queue (self, cumem_queue_get_legacy (primary));
  add_queue (self, cumem_queue_get_legacy (gpu));
  return cumem_queue_check (g_slist_nth_data (self->queues, 0), error);
}

/* The work so far includes that of the libraries that know the bytes already. */
static gboolean
catch_up (CumemQueue *queue, const CumemSpan *span, GSList *libraries, GError **error)
{
  g_auto (CumemFenceSet) fences = { 0 };
  gboolean capturing;

  cumem_history_collect (span, &fences, NULL);
  return cumem_foreign_mark (libraries, queue, &fences, error) && check_capturing (queue, &capturing, error) &&
         cumem_follow_fences (&fences, capturing ? NULL : queue, error);
}

CumemForeign *
cumem_foreign_begin (CumemBlock *block, const CumemLibrary *library, GError **error)
{
  CumemBlock *root = block->root;
  CumemSpan whole = { root, root->address, root->size };
  CumemForeign *self = g_new (CumemForeign, 1);
  GSList *libraries = NULL;
  GList *use = self->uses;
  gboolean ok = cumem_process_check (error);

  *self = (CumemForeign){ root, .on_cpu = library->on_cpu, .is_producer = library->is_producer };
  if (ok && library->on_gpu && root->kind != CUMEM_MEMORY_KIND_HOST && root->size > 0)
    ok = list_queues (self, block->gpu, library, error);
  if (!ok)
    {
      g_slist_free (self->queues);
      g_free (self);
      return NULL;
    }

  cumem_history_collect (&whole, NULL, &libraries);
  if (self->on_cpu)
    cumem_history_count_cpu_library (root, 1);
  for (GSList *link = self->queues; link != NULL; link = link->next, use++)
    {
      /* A producer's stream that knows the bytes already is in order with all of that, or will be at a join. */
      gboolean in_order = library->is_producer && cumem_history_has_ordered (root, link->data);

      use->data = cumem_queue_ref (link->data);
      cumem_history_add_foreign (root, use);
      if (ok && !in_order)
        ok = catch_up (link->data, &whole, libraries, error);
    }
  g_slist_free_full (libraries, (GDestroyNotify) cumem_queue_unref);

  if (!ok)
    g_clear_pointer (&self, cumem_foreign_end);
  return self;
}

static void
note_context (CumemBlock *root, CumemGpu *gpu)
{
  g_atomic_int_set (&root->was_foreign, TRUE);
  if (gpu->primary && !cumem_gpu_same (gpu, root->gpu) &&
      g_atomic_pointer_compare_and_exchange (&root->foreign_primary, NULL, gpu))
    cumem_gpu_ref (gpu);
}

/* The owner of borrowed bytes gets them back once their history has ended. The work of a consumer must be in it, even
 * on a stream that the import lists too, unless the owner can have no other stream than that one. */
static gboolean
owner_must_follow (const CumemForeign *self, const CumemQueue *queue)
{
  GSList *libraries = NULL;
  gboolean has_other = FALSE;

  if (self->is_producer || !self->root->borrowed)
    return FALSE;

  cumem_history_collect (&(CumemSpan){ self->root, self->root->address, self->root->size }, NULL, &libraries);
  for (GSList *link = libraries; link != NULL; link = link->next)
    has_other |= !cumem_queue_same (link->data, queue);
  g_slist_free_full (libraries, (GDestroyNotify) cumem_queue_unref);
  return has_other;
}

void
cumem_foreign_end (CumemForeign *self)
{
  CumemBlock *root = self->root;

  if (cumem_process_is_forked ())
    return;

  if (self->on_cpu)
    cumem_history_count_cpu_library (root, -1);

  for (GList *use = self->uses; use < self->uses + g_slist_length (self->queues); use++)
    {
      g_auto (CumemFenceSet) marks = { 0 };

      note_context (root, ((CumemQueue *) use->data)->gpu);
      if (!owner_must_follow (self, use->data) && cumem_history_remove_foreign (root, use, NULL))
        continue;

      /* The work that is there stays ordered, unless the bytes' last holder is going. The other imports of a group
       * follow the legacy stream by themselves. */
      if (g_atomic_int_get (&root->refs) > 0 ||
          (root->group != NULL && ((CumemQueue *) use->data)->handle != CU_STREAM_LEGACY))
        mark (use->data, &marks, NULL);
      cumem_history_remove_foreign (root, use, &marks);
    }

  g_slist_free_full (self->queues, (GDestroyNotify) cumem_queue_unref);
  g_free (self);
}
