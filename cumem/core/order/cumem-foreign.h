/* Keeps a block in order with the streams of the other libraries that know its address. */
#pragma once

#include "cumem/core/order/cumem-history.h"

/* One import or export of a block. While it lasts, every operation on the block follows the earlier work of the other
 * library's queues, and precedes their later work. */
typedef struct _CumemForeign CumemForeign;

/* Who works on the bytes. */
typedef struct
{
  gboolean on_cpu, on_gpu;
  gboolean is_producer; /* the bytes are its own, and Cumem imports them */
  /* The streams that it has named, or NULL. On a GPU, the legacy streams that it may use are ordered as well. */
  CumemQueue *named[2];
} CumemLibrary;

/* The library's queues first wait for the work so far. The caller keeps the block alive until the end. */
CumemForeign *cumem_foreign_begin (CumemBlock *block, const CumemLibrary *library, GError **error);
void cumem_foreign_end (CumemForeign *self);

/* A queue for a stream number that another library gave for memory of this GPU. Its default streams are taken to be
 * those of the primary context, if that is in use. `*lasts` tells whether the queue may be kept: a bare handle may be
 * destroyed at any time, unless Cumem made the stream. */
CumemQueue *cumem_foreign_find_queue (CumemGpu *gpu, guint64 number, gboolean *lasts, GError **error);

/* Records a fence on each foreign queue other than `except`, and adds it to the set. */
gboolean cumem_foreign_mark (GSList *foreign, CumemQueue *except, CumemFenceSet *fences, GError **error);

/* Puts the later work of each foreign queue after the fence, which is closed and is that of work on `queue`, or NULL.
 * Where a foreign queue cannot be made to wait, the caller does. For a detached queue this is left to the join. */
void cumem_foreign_order (GSList *foreign, CumemQueue *queue, CumemFence *fence);

/* Makes the foreign queues whose memory the detached queue has worked on wait for its work so far. */
gboolean cumem_foreign_join (CumemQueue *queue, GError **error);
