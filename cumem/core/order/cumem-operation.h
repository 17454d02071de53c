/* One call's work on some spans, kept in call order with all other work on the same bytes.
 *
 *   CumemOperation op;
 *   cumem_operation_init (&op, queue);
 *   cumem_operation_add (&op, &destination, CUMEM_ACCESS_WRITE);
 *   cumem_operation_add (&op, &source, CUMEM_ACCESS_READ);
 *   return cumem_operation_run (&op, work, &data, error);
 *
 * The work function says where each step runs, with cumem_operation_use_gpu() or _use_host(), as often as it likes;
 * each step then comes after the earlier steps and after all conflicting work. Functions in transfer/ take an
 * operation whose spans cover their own, so they can be built from each other. */
#pragma once

#include <gio/gio.h>

#include "cumem/base/cumem-trace.h"
#include "cumem/base/cumem-workers.h"
#include "cumem/core/order/cumem-history.h"
#include "cumem/core/order/cumem-hulls.h"

/* Up to this many spans are claimed exactly. With more, the reads of each block are claimed as one span from the lowest
 * byte to the highest, and so are its writes. */
#define CUMEM_OPERATION_MAX_USES CUMEM_MAX_USES_OF_BLOCK

typedef struct
{
  /* Where the caller wants the work queued. With NULL, it has ended when the operation has. */
  CumemQueue *queue;

  CumemSpan copy_scratch; /* scratch memory that the operation's copies reuse */

  /*< private >*/
  guint n_uses;
  CumemUse uses[CUMEM_OPERATION_MAX_USES];
  CumemHulls *hulls; /* nullable; takes the place of `uses` until the operation is finished */
  CumemBracket *opens, *closes;
  CumemFence *fence;
  CumemFenceSet earlier; /* conflicting work that nothing has been ordered after yet */
  GSList *foreign;       /* queues of other libraries */
  GSList *scratch;
  CumemGpu *gpu; /* where the current step runs, or NULL for the host */
  CUstream stream;
  gboolean on_queue;      /* the current step is on the caller's queue */
  gboolean queue_drained; /* the queue has been waited for, and nothing was put there since */
  gboolean interruptible; /* no step has begun */
  gboolean interrupted;   /* no step will */
  CumemScope scope;
} CumemOperation;

typedef gboolean (*CumemWorkFunc) (CumemOperation *op, gpointer data, GError **error);

void cumem_operation_init (CumemOperation *self, CumemQueue *queue);

/* The caller holds the span's block until the run function returns. Empty and blockless spans are left out. */
void cumem_operation_add (CumemOperation *self, const CumemSpan *span, CumemAccess access);
/* The same for cumem_span_for_pointer(), whose caller may well have the bytes mapped. */
void cumem_operation_add_pointer (CumemOperation *self, const CumemSpan *span, CumemAccess access);

/* For an operation that is given up before any function that runs or begins it. */
void cumem_operation_discard (CumemOperation *self);

/* The uses that it has, or has claimed. */
const CumemUse *cumem_operation_get_uses (const CumemOperation *self, guint *n_uses);

/* Fails with BUSY, FORKED or NOT_SUPPORTED (a capturing queue) before the work is called. With no work function it
 * only orders: the queue, or without one the caller, waits for the conflicting work. */
gboolean cumem_operation_run (CumemOperation *self, CumemWorkFunc work, gpointer data, GError **error);

/* Takes the error, which is NULL on success. Must not wait; runs on any thread, perhaps before the run returns. */
typedef void (*CumemDoneFunc) (gpointer data, GError *error);

typedef struct
{
  /* If this is a GPU, the work only queues there and may be called at once. Otherwise it is called on the worker, when
   * the conflicting work is over. */
  CumemGpu *queue_on;
  CumemWorker worker;
  /* Nullable, and must last until `done`. It ends the wait for the worker; the work is then not called. */
  GCancellable *cancellable;
  CumemWorkFunc work;
  CumemDoneFunc done;
  gpointer data;
} CumemAsyncWork;

/* Fixes the operation's place in call order now, and never blocks. It has no queue, and its blocks stay valid until the
 * work has ended. It fails as cumem_operation_run() does before the work, and then does not call `done`. */
gboolean cumem_operation_run_async (CumemOperation *self, const CumemAsyncWork *async, GError **error);

/* Opens a scope on the GPU and returns the stream for the next step: the caller's queue if that is on this GPU,
 * otherwise a private one. */
CUstream cumem_operation_use_gpu (CumemOperation *self, CumemGpu *gpu, GError **error);

/* Waits for everything before the next step, the earlier work of the caller's queue included. The step must have
 * ended, on whatever threads and streams it uses, before the next one or the return. */
gboolean cumem_operation_use_host (CumemOperation *self, GError **error);

/* The same, after a driver copy into pageable memory. That has waited by itself, so the stream is most likely idle. */
gboolean cumem_operation_use_host_after_wait (CumemOperation *self, GError **error);

/* Takes a block that only this operation uses, and drops it at the end, with the work noted in its history. */
void cumem_operation_take_block (CumemOperation *self, CumemBlock *block);

/* The first and the last step of cumem_operation_run(), for other files in core/. An operation that has begun must be
 * finished. */
gboolean cumem_operation_begin (CumemOperation *self, gboolean blocking_call, GError **error);
gboolean cumem_operation_finish (CumemOperation *self, gboolean ok, GError **error);

/* References that keep the blocks valid for work that outlasts its call. Borrowed blocks are not held: whoever drops one
 * waits for the work, and then releases its owner. */
GSList *cumem_operation_hold_blocks (const CumemOperation *self);
