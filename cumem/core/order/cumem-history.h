/* Which unfinished work, and which open brackets, touch which bytes of a block.
 *
 * One rule keeps the lists short: a fence is not done before all the work that its claim was told to follow. So an
 * entry can be forgotten as soon as a later one that follows it covers its bytes. */
#pragma once

#include "cumem/core/order/cumem-block.h"

typedef struct
{
  CumemBlock *block;
  guint64 start, end;
  gboolean writes;
  gboolean ignores_maps;
} CumemUse;

/* The caller's own access. */
typedef struct
{
  CumemSpan span; /* holds the block */
  CumemAccess access;
  CumemQueue *queue; /* nullable */
  gboolean is_map;
} CumemBracket;

typedef struct
{
  const CumemUse *uses;
  guint n_uses;
  CumemQueue *queue;
  CumemFence *fence;
  CumemBracket *opens, *closes; /* nullable */
} CumemClaim;

/* In one step: fails with BUSY, or enters the uses and adds what they must follow to `earlier`, and references to
 * the queues of other libraries that know the bytes to `foreign`. */
gboolean cumem_history_claim (const CumemClaim *claim, CumemFenceSet *earlier, GSList **foreign, GError **error);

/* Removes a bracket without a trace. */
void cumem_history_remove_bracket (CumemBracket *bracket);

/* Adds all the unfinished work on the span; `foreign` is nullable. */
void cumem_history_collect (const CumemSpan *span, CumemFenceSet *fences, GSList **foreign);

/* These are for a block that only the caller holds. */
gboolean cumem_history_is_ready (CumemBlock *block, const CumemQueue *queue);
void cumem_history_clear (CumemBlock *block);

/* Notes a write of the whole block, which follows all its earlier work. */
void cumem_history_append (CumemBlock *block, CumemFence *fence);

/* For the registry, which calls them with its own lock, and so may read the aliases under that lock alone. */
void cumem_history_link (CumemBlock *a, CumemBlock *b);
void cumem_history_unlink (CumemBlock *block);

/* Counts one more library that knows the block and works on the queue. */
void cumem_history_add_foreign (CumemBlock *block, CumemQueue *queue);

/* Counts one fewer. The last on a queue must bring `marks`, the queue's present point, which is entered as a write in
 * the same step so that no call slips between the two. Without them it returns FALSE, and changes nothing. */
gboolean cumem_history_remove_foreign (CumemBlock *block, CumemQueue *queue, const CumemFenceSet *marks);
