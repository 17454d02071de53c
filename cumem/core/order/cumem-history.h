/* A block's history lists the unfinished work and the open brackets on its bytes. An operation makes a claim: it adds
 * its own uses to the histories, and learns which fences it must follow.
 *
 * One rule keeps the lists short: a fence is not done before all the work that its claim was told to follow. So an
 * entry can be forgotten as soon as a later one that follows it covers its bytes. */
#pragma once

#include "cumem/core/order/cumem-block.h"

/* A range of addresses that an operation reads or writes. */
typedef struct
{
  CumemBlock *block;
  guint64 start, end;
  gboolean writes;
  gboolean ignores_maps;
} CumemUse;

/* A map or an access by the caller that is still open; see cumem-bracket.h. */
typedef struct
{
  CumemSpan span; /* holds the block */
  CumemAccess access;
  CumemQueue *queue; /* nullable */
  gboolean is_map;
  GThread *thread; /* held; whose stream the queue stands for if it is the per-thread one, and otherwise NULL */
} CumemBracket;

/* Whether the queue, on the calling thread, is the bracket's stream. */
static inline gboolean
cumem_bracket_is_on (const CumemBracket *self, const CumemQueue *queue)
{
  return cumem_queue_same (self->queue, queue) && (self->thread == NULL || self->thread == g_thread_self ());
}

/* The most uses of one claim that a history keeps apart. */
#define CUMEM_MAX_USES_OF_BLOCK 16

typedef struct
{
  const CumemUse *uses;
  guint n_uses;
  CumemQueue *queue;
  CumemFence *fence;
  CumemBracket *opens, *closes; /* nullable */
} CumemClaim;

/* Atomically either fails with BUSY, or records the uses. It then adds the fences that they must follow to `earlier`,
 * and references to the queues of other libraries that know the bytes to `foreign`. */
gboolean cumem_history_claim (const CumemClaim *claim, CumemFenceSet *earlier, GSList **foreign, GError **error);

/* Removes a bracket, and records no work for it. */
void cumem_history_remove_bracket (CumemBracket *bracket);

/* Adds all the unfinished work on the span, and the queues of the libraries that know it. Either may be NULL. */
void cumem_history_collect (const CumemSpan *span, CumemFenceSet *fences, GSList **foreign);

typedef struct
{
  gboolean on_cpu, on_gpu; /* where the other libraries that know the bytes work */
  gboolean has_open;       /* an operation on the bytes has not queued or done its work yet */
  gsize uniform_size;      /* how far from the start no open write begins or ends */
} CumemSpanState;

/* For a span with a block. */
CumemSpanState cumem_history_get_state (const CumemSpan *span);

/* Waits for the work on the span, but for a call that this thread is inside of. FALSE if the work would never end,
 * because it follows such a call, or because exit() stops the threads that do it. */
gboolean cumem_history_wait (const CumemSpan *span);

/* BUSY if some work on the span is, or follows, a call that this thread is inside of. */
gboolean cumem_history_check_wait (const CumemSpan *span, GError **error);

/* These are for a block that only the caller holds. */
gboolean cumem_history_is_ready (CumemBlock *block, const CumemQueue *queue);
void cumem_history_clear (CumemBlock *block);
/* These move its fences to a set, and a set's to it as writes of all its bytes. */
void cumem_history_take_fences (CumemBlock *block, CumemFenceSet *fences);
void cumem_history_give_fences (CumemBlock *block, CumemFenceSet *fences);

/* Notes a write of the whole block, which follows all its earlier work. */
void cumem_history_append (CumemBlock *block, CumemFence *fence);

/* The same for a write that may overtake the earlier work. */
void cumem_history_add_unordered (CumemBlock *block, CumemFence *fence);

/* For the registry, which calls them with its own lock, and so may read the aliases under that lock alone. */
void cumem_history_link (CumemBlock *a, CumemBlock *b);
void cumem_history_unlink (CumemBlock *block);
/* Moves the history of a borrowed block, or of a group, into a group's. */
void cumem_history_merge (CumemBlock *group, CumemBlock *block);

void cumem_history_count_cpu_library (CumemBlock *block, int change);

/* Whether all work on the root has been put in order with that foreign queue. A group cannot tell, since the queue may
 * have come with another member. */
gboolean cumem_history_has_ordered (CumemBlock *root, const CumemQueue *queue);

/* Lists a use of a queue, which is the link's data, by a library that knows the block. The caller holds both. */
void cumem_history_add_foreign (CumemBlock *block, GList *use);

/* Removes the use. The block's last one on a stream must pass `marks`, a fence just recorded there, which is entered as
 * a write under the same lock so that no call comes between the two. If it passes NULL, this returns FALSE and changes
 * nothing. */
gboolean cumem_history_remove_foreign (CumemBlock *block, GList *use, const CumemFenceSet *marks);
