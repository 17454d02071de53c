/* A CUDA stream: the implementation of CumemStream. */
#pragma once

#include "cumem/core/gpu/cumem-scope.h"

struct _CumemQueue
{
  CumemGpu *gpu;
  CUstream handle;
  /* A unique number for the queue; fences with the same timeline complete in order. It is 0 for the per-thread stream,
   * which is a different stream on each thread. */
  guint64 timeline;
  gboolean detached; /* foreign queues wait for its work only at a join */

  /*< private >*/
  int refs; /* atomic */
  gboolean owned;
  GDestroyNotify release;
  gpointer owner;
  GMutex lock; /* keeps positions in the order of the records */
  guint64 position;
  GSList *unjoined; /* held; the foreign queues that the next join orders. Guarded by the lock */
  struct
  {
    guint users;
    gboolean waits; /* for another stream, up to this point */
    guint64 timeline, position;
  } side; /* of a side queue; guarded by the GPU's lock */
};

/* A point in a queue's work. The position counts the fences that have been recorded on the queue. */
typedef struct
{
  guint64 timeline, position;
} CumemQueuePoint;

CumemQueue *cumem_queue_new (CumemGpu *gpu, int priority, GError **error);
/* Handle 0 is the legacy stream. Takes the owner only on success. */
CumemQueue *cumem_queue_new_wrapped (CumemGpu *gpu, CUstream handle, GDestroyNotify release, gpointer owner,
                                     GError **error);
/* A reference to the live queue that cumem_queue_new() made with this handle, or NULL. */
CumemQueue *cumem_queue_find_own (const CumemDriver *driver, CUstream handle);
CumemQueue *cumem_queue_ref (CumemQueue *self);
void cumem_queue_unref (CumemQueue *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (CumemQueue, cumem_queue_unref)

/* Whether both are queues, on the same driver stream. */
gboolean cumem_queue_same (const CumemQueue *a, const CumemQueue *b);

/* NOT_SUPPORTED while the stream is being captured into a graph. */
gboolean cumem_queue_check (CumemQueue *self, GError **error);

/* Whether work is queued on the GPU's legacy stream, or on a stream that Cumem made on its device. */
gboolean cumem_queues_are_busy (CumemGpu *gpu);

/* Calls the function in stream order. `destroy`, which is nullable, is called exactly once, also on failure. */
gboolean cumem_queue_call (CumemQueue *self, GDestroyNotify func, gpointer data, GDestroyNotify destroy,
                           GError **error);

/* (transfer none) */
CumemQueue *cumem_queue_get_legacy (CumemGpu *gpu);

/* The same stream, also for a GPU that has been shut down. */
CumemQueue *cumem_queue_new_legacy (CumemGpu *gpu);
