#include "config.h"

#include <glib/gi18n-lib.h>
#include <inttypes.h>
#include <string.h>

#include "cumem/base/cumem-process.h"
#include "cumem/core/order/cumem-history.h"

/* The most entries in one block's history. Beyond it the oldest are merged, which can only add waits. Every operation
 * scans the list. */
#define MAX_ENTRIES 128

/* One lock for all blocks puts all claims in one order, so operations never wait for each other in a circle.
 * The driver is never called under it, since any of its calls may block. Fences and queues are dropped outside it too:
 * that may run an owner's finalizer. */
static GMutex lock;

static CumemHistory *
get_own_history (CumemBlock *block)
{
  return &cumem_block_get_holder (block->root)->history;
}

/* The block's own for index 0, then its aliases', then NULL. */
static CumemHistory *
get_history (CumemHistory *own, guint index)
{
  if (index == 0)
    return own;
  return own->aliases != NULL && index <= own->aliases->len ? &((CumemBlock *) own->aliases->pdata[index - 1])->history
                                                            : NULL;
}

static gboolean
conflicts (const CumemUse *use, guint64 start, guint64 end, gboolean writes)
{
  return use->start < end && start < use->end && (use->writes || writes);
}

static gboolean
is_on_timeline (const CumemFence *fence, guint64 timeline)
{
  return cumem_fence_get_state (fence) == CUMEM_FENCE_RECORDED && fence->timeline == timeline && timeline != 0;
}

static gboolean
check_brackets (const CumemClaim *claim, const CumemUse *use, const CumemHistory *history, GError **error)
{
  for (GSList *link = history->brackets; link != NULL; link = link->next)
    {
      const CumemBracket *bracket = link->data;
      const CumemSpan *span = &bracket->span;

      if (!conflicts (use, span->address, span->address + span->size, bracket->access & CUMEM_ACCESS_WRITE) ||
          cumem_bracket_is_on (bracket, claim->queue) || (bracket->is_map && use->ignores_maps))
        continue;

      if (bracket->is_map)
        g_set_error (error, CUMEM_ERROR, CUMEM_ERROR_BUSY,
                     _ ("Cannot use the memory: %zu bytes at 0x%" PRIx64 " are mapped; unmap them first"), span->size,
                     span->address);
      else
        g_set_error (error, CUMEM_ERROR, CUMEM_ERROR_BUSY,
                     _ ("Cannot use the memory: an access to %zu bytes at 0x%" PRIx64 " has begun; end it first, or "
                        "use its stream"),
                     span->size, span->address);
      return FALSE;
    }
  return TRUE;
}

static gboolean
check_reentry (const CumemUse *use, const CumemHistory *history, GError **error)
{
  for (guint i = 0; i < history->length; i++)
    {
      const CumemHistoryEntry *entry = &history->entries[i];

      if (conflicts (use, entry->start, entry->end, entry->writes) && !cumem_fence_check_reentry (entry->fence, error))
        return FALSE;
    }
  return TRUE;
}

/* A write that a fault cut short is never forgotten: every later user of its bytes must get the error. */
static gboolean
is_finished (const CumemHistoryEntry *entry)
{
  return cumem_fence_get_state (entry->fence) == CUMEM_FENCE_DONE &&
         !(entry->writes && cumem_fence_has_failed (entry->fence));
}

static void
add_dependency (CumemFenceSet *fences, CumemFence *fence)
{
  CumemFence *last = fences->length > 0 ? cumem_fence_set_get (fences, fences->length - 1) : NULL;

  if (last == fence)
    return;
  if (last != NULL && cumem_fence_get_state (last) == CUMEM_FENCE_RECORDED && is_on_timeline (fence, last->timeline) &&
      fence->position <= last->position)
    return;
  cumem_fence_set_take (fences, cumem_fence_ref (fence));
}

static int
compare_streams (gconstpointer a, gconstpointer b)
{
  return !cumem_queue_same (a, b);
}

static void
collect_foreign (const CumemHistory *history, GSList **queues)
{
  for (GSList *link = history->foreign; link != NULL; link = link->next)
    {
      CumemQueue *queue = g_queue_peek_head (link->data);

      if (g_slist_find_custom (*queues, queue, compare_streams) == NULL)
        *queues = g_slist_prepend (*queues, cumem_queue_ref (queue));
    }
}

static void
collect (const CumemUse *use, CumemFenceSet *fences, GSList **foreign)
{
  CumemHistory *own = get_own_history (use->block);
  const CumemHistory *history;

  for (guint k = 0; (history = get_history (own, k)) != NULL; k++)
    {
      /* Newest first, so that the older work of the same stream is left out. */
      for (guint i = history->length; fences != NULL && i-- > 0;)
        if (conflicts (use, history->entries[i].start, history->entries[i].end, history->entries[i].writes) &&
            !is_finished (&history->entries[i]))
          add_dependency (fences, history->entries[i].fence);

      if (foreign != NULL)
        collect_foreign (history, foreign);
    }
}

static void
widen (CumemHistoryEntry *entry, const CumemHistoryEntry *other)
{
  entry->start = MIN (entry->start, other->start);
  entry->end = MAX (entry->end, other->end);
  entry->writes |= other->writes;
}

/* Merges the oldest entry into another of its stream, if there is one. */
static gboolean
merge_within_stream (CumemHistory *history)
{
  CumemHistoryEntry *oldest = &history->entries[0];

  if (cumem_fence_get_state (oldest->fence) != CUMEM_FENCE_RECORDED)
    return FALSE;

  for (guint i = 1; i < history->length; i++)
    {
      CumemHistoryEntry *entry = &history->entries[i];

      if (is_on_timeline (entry->fence, oldest->fence->timeline) && entry->fence->position >= oldest->fence->position)
        {
          widen (entry, oldest);
          return TRUE;
        }
    }
  return FALSE;
}

static void
make_room (CumemHistory *history, CumemFence *fence, CumemFenceSet *earlier, CumemFenceSet *dropped)
{
  CumemHistoryEntry *entries = history->entries;

  if (!is_finished (&entries[0]) && !merge_within_stream (history))
    {
      /* The new work's fence replaces those of the two oldest entries, so it has to follow them. */
      for (int i = 0; i < 2; i++)
        if (entries[i].fence != fence)
          add_dependency (earlier, entries[i].fence);
      widen (&entries[1], &entries[0]);
      cumem_fence_set_take (dropped, entries[1].fence);
      entries[1].fence = cumem_fence_ref (fence);
    }

  cumem_fence_set_take (dropped, entries[0].fence);
  memmove (entries, entries + 1, --history->length * sizeof *entries);
}

/* Drops the entries that are finished, and those that the new use covers and is ordered after anyway. */
static void
prune (CumemHistory *history, const CumemClaim *claim, const CumemUse *use, CumemFenceSet *earlier,
       CumemFenceSet *dropped)
{
  guint kept = 0;

  for (guint i = 0; i < history->length; i++)
    {
      CumemHistoryEntry entry = history->entries[i];
      gboolean obsolete = is_finished (&entry);

      if (!obsolete && use->start <= entry.start && entry.end <= use->end)
        {
          obsolete = use->writes;
          if (!obsolete && !entry.writes && claim->queue != NULL &&
              is_on_timeline (entry.fence, claim->queue->timeline))
            {
              add_dependency (earlier, entry.fence);
              obsolete = TRUE;
            }
        }

      if (obsolete)
        cumem_fence_set_take (dropped, entry.fence);
      else
        history->entries[kept++] = entry;
    }
  history->length = kept;
}

static inline CumemHistoryEntry *
add_entry (CumemHistory *history)
{
  if (history->length == history->capacity)
    {
      history->capacity = MAX (2, 2 * history->capacity);
      history->entries = g_renew (CumemHistoryEntry, history->entries, history->capacity);
    }
  return &history->entries[history->length++];
}

static void
append (CumemHistory *history, guint64 start, guint64 end, gboolean writes, CumemFence *fence)
{
  *add_entry (history) = (CumemHistoryEntry){ start, end, writes, cumem_fence_ref (fence) };
}

static gboolean
check_claim (const CumemClaim *claim, GError **error)
{
  const CumemHistory *history;

  /* Nothing may keep a bracket from closing. */
  if (claim->closes != NULL)
    return TRUE;

  for (guint i = 0; i < claim->n_uses; i++)
    for (guint k = 0; (history = get_history (get_own_history (claim->uses[i].block), k)) != NULL; k++)
      if (!check_brackets (claim, &claim->uses[i], history, error) ||
          (claim->fence->thread != NULL && !check_reentry (&claim->uses[i], history, error)))
        return FALSE;
  return TRUE;
}

static void
inherit_own_call (CumemFence *fence, const CumemFenceSet *earlier)
{
  for (guint i = 0; fence->behind == NULL && i < earlier->length; i++)
    {
      CumemFence *call = cumem_fence_get_own_call (cumem_fence_set_get (earlier, i));

      if (call != NULL)
        cumem_fence_put_behind (fence, call);
    }
}

static GSList **
get_brackets (const CumemBracket *bracket)
{
  return &get_own_history (bracket->span.block)->brackets;
}

/* Finds out whether the oldest entries have ended, since those need no merging. That asks the driver, so the lock is
 * released meanwhile. */
static void
poll_oldest (const CumemHistory *history, guint count)
{
  CumemFenceSet fences = { 0 };

  for (guint i = 0; i < count; i++)
    cumem_fence_set_take (&fences, cumem_fence_ref (history->entries[i].fence));

  g_mutex_unlock (&lock);
  for (guint i = 0; i < count; i++)
    cumem_fence_poll (cumem_fence_set_get (&fences, i));
  cumem_fence_set_clear (&fences);
  g_mutex_lock (&lock);
}

gboolean
cumem_history_claim (const CumemClaim *claim, CumemFenceSet *earlier, GSList **foreign, GError **error)
{
  g_auto (CumemFenceSet) dropped = { 0 };
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);
  guint room = MIN (claim->n_uses, CUMEM_MAX_USES_OF_BLOCK);

  for (guint i = 0; i < claim->n_uses; i++)
    {
      const CumemHistory *history = get_own_history (claim->uses[i].block);

      if (G_UNLIKELY (history->length + room > MAX_ENTRIES))
        poll_oldest (history, history->length + room - MAX_ENTRIES);
    }

  if (!check_claim (claim, error))
    return FALSE;

  for (guint i = 0; i < claim->n_uses; i++)
    collect (&claim->uses[i], earlier, foreign);

  for (guint i = 0; i < claim->n_uses; i++)
    prune (get_own_history (claim->uses[i].block), claim, &claim->uses[i], earlier, &dropped);
  for (guint i = 0; i < claim->n_uses; i++)
    while (get_own_history (claim->uses[i].block)->length + room > MAX_ENTRIES)
      make_room (get_own_history (claim->uses[i].block), claim->fence, earlier, &dropped);
  if (claim->fence->thread == NULL)
    inherit_own_call (claim->fence, earlier);

  for (guint i = 0; i < claim->n_uses; i++)
    {
      const CumemUse *use = &claim->uses[i];
      CumemHistory *history = get_own_history (use->block);

      /* Only a group's history gets more of the uses than there is room for, and then its last entry is this claim's. */
      if (G_UNLIKELY (history->length == MAX_ENTRIES))
        widen (&history->entries[MAX_ENTRIES - 1], &(CumemHistoryEntry){ use->start, use->end, use->writes });
      else
        append (history, use->start, use->end, use->writes, claim->fence);
    }

  if (claim->opens != NULL)
    *get_brackets (claim->opens) = g_slist_prepend (*get_brackets (claim->opens), claim->opens);
  if (claim->closes != NULL)
    *get_brackets (claim->closes) = g_slist_remove (*get_brackets (claim->closes), claim->closes);
  return TRUE;
}

void
cumem_history_remove_bracket (CumemBracket *bracket)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);

  *get_brackets (bracket) = g_slist_remove (*get_brackets (bracket), bracket);
}

void
cumem_history_collect (const CumemSpan *span, CumemFenceSet *fences, GSList **foreign)
{
  CumemUse use = { span->block, span->address, span->address + span->size, TRUE };
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);

  if (span->size > 0)
    collect (&use, fences, foreign);
}

CumemSpanState
cumem_history_get_state (const CumemSpan *span)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);
  CumemUse use = { span->block, span->address, span->address + span->size, TRUE };
  CumemSpanState state = { .uniform_size = span->size };
  const CumemHistory *history;

  for (guint k = 0; (history = get_history (get_own_history (span->block), k)) != NULL; k++)
    {
      state.on_cpu |= history->n_cpu_libraries > 0;
      state.on_gpu |= history->foreign != NULL;

      for (guint i = 0; i < history->length; i++)
        {
          const CumemHistoryEntry *entry = &history->entries[i];
          guint64 edge = entry->start > use.start ? entry->start : entry->end;

          if (!conflicts (&use, entry->start, entry->end, entry->writes) ||
              cumem_fence_get_state (entry->fence) != CUMEM_FENCE_OPEN)
            continue;

          state.has_open = TRUE;
          if (entry->writes)
            state.uniform_size = MIN (state.uniform_size, edge - use.start);
        }
    }
  return state;
}

gboolean
cumem_history_check_wait (const CumemSpan *span, GError **error)
{
  g_auto (CumemFenceSet) fences = { 0 };

  cumem_history_collect (span, &fences, NULL);
  for (guint i = 0; i < fences.length; i++)
    if (!cumem_fence_check_reentry (cumem_fence_set_get (&fences, i), error))
      return FALSE;
  return TRUE;
}

gboolean
cumem_history_wait (const CumemSpan *span)
{
  g_auto (CumemFenceSet) fences = { 0 };

  cumem_history_collect (span, &fences, NULL);
  for (guint i = 0; i < fences.length; i++)
    {
      CumemFence *fence = cumem_fence_set_get (&fences, i);
      CumemFence *own_call = cumem_fence_get_own_call (fence);

      if ((own_call != NULL && own_call != fence) ||
          (cumem_process_is_exiting () && cumem_fence_get_state (fence) == CUMEM_FENCE_OPEN))
        return FALSE;

      /* A call that this thread is inside of, by way of a callback, holds the bytes through another block. */
      if (own_call == NULL)
        cumem_fence_wait (fence, NULL);
    }
  return TRUE;
}

gboolean
cumem_history_is_ready (CumemBlock *block, const CumemQueue *queue)
{
  /* Only holders change a history, so the sole holder reads it without the lock. */
  for (guint i = block->history.length; i-- > 0;)
    {
      CumemFence *fence = block->history.entries[i].fence;

      if (!(queue != NULL && is_on_timeline (fence, queue->timeline)) && !cumem_fence_poll (fence))
        return FALSE;
    }
  return TRUE;
}

static void
clear_entries (CumemHistory *history)
{
  for (guint i = 0; i < history->length; i++)
    cumem_fence_unref (history->entries[i].fence);
  g_free (history->entries);
}

void
cumem_history_clear (CumemBlock *block)
{
  clear_entries (&block->history);
  for (CumemBlock *group = block->group, *next; group != NULL && g_atomic_int_dec_and_test (&group->refs); group = next)
    {
      next = group->group;
      clear_entries (&group->history);
      g_free (group);
    }
}

void
cumem_history_take_fences (CumemBlock *block, CumemFenceSet *fences)
{
  while (block->history.length > 0)
    cumem_fence_set_take (fences, block->history.entries[--block->history.length].fence);
}

void
cumem_history_give_fences (CumemBlock *block, CumemFenceSet *fences)
{
  for (guint i = 0; i < fences->length; i++)
    append (&block->history, block->address, block->address + block->size, TRUE, cumem_fence_set_get (fences, i));
  cumem_fence_set_clear (fences);
}

void
cumem_history_append (CumemBlock *block, CumemFence *fence)
{
  CumemUse use = { block, block->address, block->address + block->size, TRUE };
  CumemClaim claim = { &use, 1, NULL, fence };
  g_auto (CumemFenceSet) dropped = { 0 };
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);

  prune (&block->history, &claim, &use, NULL, &dropped);
  append (&block->history, use.start, use.end, TRUE, fence);
}

static void
add_alias (CumemBlock *block, CumemBlock *alias)
{
  if (block->history.aliases == NULL)
    block->history.aliases = g_ptr_array_new ();
  g_ptr_array_add (block->history.aliases, alias);
}

static void
link_blocks (CumemBlock *a, CumemBlock *b)
{
  if (a == b || (a->history.aliases != NULL && g_ptr_array_find (a->history.aliases, b, NULL)))
    return;

  add_alias (a, b);
  add_alias (b, a);
}

/* The heir is nullable, and takes the block's place. */
static void
unlink_block (CumemBlock *block, CumemBlock *heir)
{
  g_autoptr (GPtrArray) aliases = g_steal_pointer (&block->history.aliases);

  for (guint i = 0; aliases != NULL && i < aliases->len; i++)
    {
      g_ptr_array_remove_fast (((CumemBlock *) aliases->pdata[i])->history.aliases, block);
      if (heir != NULL)
        link_blocks (aliases->pdata[i], heir);
    }
}

void
cumem_history_link (CumemBlock *a, CumemBlock *b)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);

  link_blocks (a, b);
}

void
cumem_history_unlink (CumemBlock *block)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);

  unlink_block (block, NULL);
}

static GQueue *
find_uses (const CumemHistory *history, const CumemQueue *queue)
{
  for (GSList *link = history->foreign; link != NULL; link = link->next)
    if (cumem_queue_same (g_queue_peek_head (link->data), queue))
      return link->data;
  return NULL;
}

gboolean
cumem_history_has_ordered (CumemBlock *root, const CumemQueue *queue)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);

  return root->group == NULL && find_uses (&root->history, queue) != NULL;
}

static void
add_use (CumemHistory *history, GList *use)
{
  GQueue *uses = find_uses (history, use->data);

  if (uses == NULL)
    {
      uses = g_new0 (GQueue, 1);
      history->foreign = g_slist_prepend (history->foreign, uses);
    }
  g_queue_push_tail_link (uses, use);
}

void
cumem_history_merge (CumemBlock *group, CumemBlock *block)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);
  CumemHistory *to = &group->history, *from = &block->history;

  for (guint i = 0; i < from->length; i++)
    *add_entry (to) = from->entries[i];
  for (GSList *link = from->foreign; link != NULL; link = link->next)
    while (!g_queue_is_empty (link->data))
      add_use (to, g_queue_pop_head_link (link->data));
  to->brackets = g_slist_concat (from->brackets, to->brackets);
  to->n_cpu_libraries += from->n_cpu_libraries;
  unlink_block (block, group);

  g_free (from->entries);
  g_slist_free_full (from->foreign, g_free);
  *from = (CumemHistory){ NULL };
  block->group = cumem_block_ref (group);
}

void
cumem_history_count_cpu_library (CumemBlock *block, int change)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);

  get_own_history (block)->n_cpu_libraries += change;
}

void
cumem_history_add_foreign (CumemBlock *block, GList *use)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);

  add_use (get_own_history (block), use);
}

/* The fence replaces only the earlier entries of its own stream, since it was not ordered after any other. */
static void
append_unordered (CumemBlock *block, CumemFence *fence, CumemFenceSet *dropped)
{
  CumemHistoryEntry added = { block->address, block->address + block->size };
  CumemHistory *history = get_own_history (block);
  guint kept = 0;

  for (guint i = 0; i < history->length; i++)
    {
      CumemHistoryEntry entry = history->entries[i];

      if (is_finished (&entry))
        cumem_fence_set_take (dropped, entry.fence);
      else if (is_on_timeline (entry.fence, fence->timeline) && entry.fence->position <= fence->position)
        {
          widen (&added, &entry);
          cumem_fence_set_take (dropped, entry.fence);
        }
      else
        history->entries[kept++] = entry;
    }
  history->length = kept;
  append (history, added.start, added.end, TRUE, fence);
}

void
cumem_history_add_unordered (CumemBlock *block, CumemFence *fence)
{
  g_auto (CumemFenceSet) dropped = { 0 };
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);

  append_unordered (block, fence, &dropped);
}

gboolean
cumem_history_remove_foreign (CumemBlock *block, GList *use, const CumemFenceSet *marks)
{
  g_auto (CumemFenceSet) dropped = { 0 };
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);
  CumemHistory *history = get_own_history (block);
  GQueue *uses;

  if (marks != NULL && history->length >= MAX_ENTRIES)
    {
      poll_oldest (history, history->length);
      history = get_own_history (block);
    }

  /* In a group, the stream's other uses may all be of other bytes. */
  uses = find_uses (history, use->data);
  if (marks == NULL && (uses->length == 1 || block->group != NULL))
    return FALSE;

  if (marks != NULL && marks->length > 0)
    append_unordered (block, cumem_fence_set_get (marks, 0), &dropped);
  g_queue_unlink (uses, use);
  if (g_queue_is_empty (uses))
    {
      history->foreign = g_slist_remove (history->foreign, uses);
      g_free (uses);
    }
  return TRUE;
}
