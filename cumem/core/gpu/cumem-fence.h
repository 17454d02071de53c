/* A fence marks the end of one piece of work, on the CPU or on a GPU. It starts open, and is then closed: either
 * recorded on a queue as a CUDA event, or signalled by the CPU. */
#pragma once

#include "cumem/core/gpu/cumem-queue.h"

typedef enum
{
  CUMEM_FENCE_OPEN,     /* a thread is still doing or queuing the work */
  CUMEM_FENCE_RECORDED, /* an event follows the work */
  CUMEM_FENCE_DONE,
} CumemFenceState;

typedef struct _CumemFence
{
  /* Fixed once the fence is recorded. */
  CumemGpu *gpu;
  CUevent event;
  guint64 timeline;
  guint64 position;

  /* While the fence is open: the thread that is inside its blocking call, and would deadlock if it waited for it. */
  gconstpointer thread;
  /* For an async call started from a callback of such a call, and ordered after it: that call's fence. */
  struct _CumemFence *behind;
  gboolean is_followed; /* some fence is behind this one; for its thread alone */

  /*< private >*/
  gatomicrefcount refs;
  int state;       /* atomic; changed under the lock */
  CUresult result; /* fixed once done */
  gboolean timed;
  GMutex lock; /* guards the rest */
  GCond changed;
  guint sleepers;
  GSList *watchers;
  GSList *on_close;
  gboolean watched;
  struct _CumemFencePoll *poll; /* nullable; freed with the fence */
} CumemFence;

CumemFence *cumem_fence_new (gboolean blocking_call);
/* If the calling thread is inside a blocking call (in a callback of it), and this fence is that call's or is ordered
 * after it: that call's fence. Otherwise NULL. (transfer none) */
CumemFence *cumem_fence_get_own_call (CumemFence *self);
/* Puts the fence of an async call behind that of a call that the calling thread is inside of. */
void cumem_fence_put_behind (CumemFence *self, CumemFence *own_call);
/* Whether any fence is behind a call that the calling thread is inside of. Until cumem_fence_leave_call(). */
gboolean cumem_fence_is_thread_followed (void);
void cumem_fence_leave_call (CumemFence *self);
/* BUSY if waiting for the fence would be waiting for a call that the calling thread is inside of. */
gboolean cumem_fence_check_reentry (CumemFence *self, GError **error);
/* A fence for all the work that has been put on the queue so far. */
CumemFence *cumem_fence_new_recorded (CumemQueue *queue, gboolean timed, GError **error);
/* The same for a whole context, where the driver has cuCtxRecordEvent; NULL on failure. See cumem-context-fence.h. */
CumemFence *cumem_fence_new_for_context (CumemGpu *gpu);
CumemFence *cumem_fence_ref (CumemFence *self);
void cumem_fence_unref (CumemFence *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (CumemFence, cumem_fence_unref)

static inline CumemFenceState
cumem_fence_get_state (const CumemFence *self)
{
  return (CumemFenceState) __atomic_load_n (&self->state, __ATOMIC_ACQUIRE);
}

/* For a fence that is done: whether a fault ended its work. */
static inline gboolean
cumem_fence_has_failed (const CumemFence *self)
{
  return self->result != CUDA_SUCCESS;
}

/* One of these two closes an open fence. If the record fails, the queue is drained and the fence is done. */
gboolean cumem_fence_record (CumemFence *self, CumemQueue *queue, GError **error);
void cumem_fence_signal (CumemFence *self);

/* Whether the work has ended, with or without a fault. Never blocks. */
gboolean cumem_fence_poll (CumemFence *self);
/* The same, with the driver's answer. */
CUresult cumem_fence_query (CumemFence *self);

/* Waits while the fence is open; see cumem-await.h. */
gboolean cumem_fence_await_closed (CumemFence *self, gint64 *due, GError **error);

/* The work is over when this returns, whatever it returns. */
gboolean cumem_fence_wait (CumemFence *self, GError **error);

/* Puts the queue's later work after the fence. Blocks while the fence is open, or is another driver's. */
gboolean cumem_fence_order (CumemFence *self, CumemQueue *queue, GError **error);

/* Calls the function, which must not wait, when the work is over: at once, or on the notifier thread. */
void cumem_fence_watch (CumemFence *self, GDestroyNotify func, gpointer data);

/* Calls the function when the fence is no longer open: at once, or on the thread that closes it, and so before that
 * thread's call completes. */
void cumem_fence_when_closed (CumemFence *self, GDestroyNotify func, gpointer data);

/* A list of references that needs no allocation while it is short. All zeros is empty. */
typedef struct
{
  guint length;
  guint capacity;
  CumemFence **heap;
  CumemFence *local[6];
} CumemFenceSet;

static inline CumemFence *
cumem_fence_set_get (const CumemFenceSet *self, guint index)
{
  return self->heap != NULL ? self->heap[index] : self->local[index];
}

void cumem_fence_set_take (CumemFenceSet *self, CumemFence *fence);
void cumem_fence_set_clear (CumemFenceSet *self);
/* Waits for all of them even after a failure. */
gboolean cumem_fence_set_wait (const CumemFenceSet *self, GError **error);
gboolean cumem_fence_set_order (const CumemFenceSet *self, CumemQueue *queue, GError **error);
/* The set need not outlive the call. */
void cumem_fence_set_watch (const CumemFenceSet *self, GDestroyNotify func, gpointer data);
void cumem_fence_set_when_closed (const CumemFenceSet *self, GDestroyNotify func, gpointer data);

/* For the open fence of a blocking call that returns early: it is done when the earlier ones are. */
void cumem_fence_signal_after (CumemFence *self, const CumemFenceSet *earlier);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (CumemFenceSet, cumem_fence_set_clear)
