#include "config.h"

#include <glib/gi18n-lib.h>

#include "cumem/base/cumem-interrupt-private.h"
#include "cumem/base/cumem-workers.h"
#include "cumem/core/gpu/cumem-fence.h"
#include "cumem/core/gpu/cumem-poller.h"

typedef struct
{
  GDestroyNotify func;
  gpointer data;
} Watcher;

/* Holds a recorded fence that has watchers, until the fence is done. */
typedef struct _CumemFencePoll
{
  CumemPoll poll;
  CumemFence *fence;
  CUresult result;
} FencePoll;

/* The address of this variable identifies the calling thread. */
static __thread char thread_tag;

/* Of the calls that this thread is inside of. */
static __thread guint n_followed;

CumemFence *
cumem_fence_new (gboolean blocking_call)
{
  CumemFence *self = g_new (CumemFence, 1);

  *self = (CumemFence){ .thread = blocking_call ? &thread_tag : NULL };
  g_atomic_ref_count_init (&self->refs);
  g_mutex_init (&self->lock);
  g_cond_init (&self->changed);
  return self;
}

CumemFence *
cumem_fence_get_own_call (CumemFence *self)
{
  CumemFence *call = self->behind != NULL ? self->behind : self;

  return g_atomic_pointer_get (&call->thread) == &thread_tag && cumem_fence_get_state (call) == CUMEM_FENCE_OPEN ? call
                                                                                                                 : NULL;
}

void
cumem_fence_put_behind (CumemFence *self, CumemFence *own_call)
{
  self->behind = cumem_fence_ref (own_call);
  n_followed += !own_call->is_followed;
  own_call->is_followed = TRUE;
}

gboolean
cumem_fence_is_thread_followed (void)
{
  return n_followed > 0;
}

void
cumem_fence_leave_call (CumemFence *self)
{
  if (G_UNLIKELY (self->is_followed))
    n_followed--;
}

gboolean
cumem_fence_check_reentry (CumemFence *self, GError **error)
{
  if (cumem_fence_get_own_call (self) == NULL)
    return TRUE;

  g_set_error_literal (error, CUMEM_ERROR, CUMEM_ERROR_BUSY,
                       _ ("Cannot use the memory from a callback of the call that is still working on it"));
  return FALSE;
}

CumemFence *
cumem_fence_new_recorded (CumemQueue *queue, gboolean timed, GError **error)
{
  g_autoptr (CumemFence) self = cumem_fence_new (FALSE);

  self->timed = timed;
  return cumem_fence_record (self, queue, error) ? g_steal_pointer (&self) : NULL;
}

CumemFence *
cumem_fence_new_for_context (CumemGpu *gpu)
{
  g_autoptr (CumemFence) self = cumem_fence_new (FALSE);
  g_auto (CumemScope) scope = { 0 };

  cumem_scope_enter_quietly (&scope, gpu);
  self->gpu = cumem_gpu_ref (gpu);
  self->event = cumem_gpu_take_event (gpu, NULL);
  if (self->event == NULL || gpu->driver->CtxRecordEvent (gpu->context, self->event) != CUDA_SUCCESS)
    return NULL;

  self->state = CUMEM_FENCE_RECORDED;
  return g_steal_pointer (&self);
}

CumemFence *
cumem_fence_ref (CumemFence *self)
{
  g_atomic_ref_count_inc (&self->refs);
  return self;
}

static void
fence_free (gpointer data)
{
  CumemFence *self = data;

  if (self->event != NULL && self->timed)
    {
      g_auto (CumemScope) scope = { 0 };

      cumem_scope_enter_quietly (&scope, self->gpu);
      self->gpu->driver->EventDestroy (self->event);
    }
  else if (self->event != NULL)
    cumem_gpu_give_event (self->gpu, self->event);

  g_free (self->poll);
  g_clear_pointer (&self->behind, cumem_fence_unref);
  g_clear_pointer (&self->gpu, cumem_gpu_unref);
  g_mutex_clear (&self->lock);
  g_cond_clear (&self->changed);
  g_free (self);
}

void
cumem_fence_unref (CumemFence *self)
{
  if (g_atomic_ref_count_dec (&self->refs))
    cumem_workers_release (fence_free, self);
}

static void
call_watchers (gpointer data)
{
  GSList *watchers = g_slist_reverse (data);

  for (GSList *link = watchers; link != NULL; link = link->next)
    {
      Watcher *watcher = link->data;

      watcher->func (watcher->data);
    }
  g_slist_free_full (watchers, g_free);
}

/* A recorded fence may be completed with any lock held, which is why the watchers run on the notifier. */
static void
complete (CumemFence *self, CUresult result)
{
  GSList *watchers, *on_close;
  FencePoll *poll;

  g_mutex_lock (&self->lock);
  if (cumem_fence_get_state (self) != CUMEM_FENCE_DONE)
    {
      self->result = result;
      __atomic_store_n (&self->state, CUMEM_FENCE_DONE, __ATOMIC_RELEASE);
    }
  if (self->sleepers > 0)
    g_cond_broadcast (&self->changed);
  watchers = g_steal_pointer (&self->watchers);
  on_close = g_steal_pointer (&self->on_close);
  poll = self->poll;
  g_mutex_unlock (&self->lock);

  /* At once, since a watcher may go on to destroy a wrapped context. The caller holds another reference. */
  if (poll != NULL && cumem_poller_remove (&poll->poll))
    cumem_fence_unref (self);
  if (on_close != NULL)
    call_watchers (on_close);
  if (watchers != NULL)
    cumem_workers_run (CUMEM_WORKER_NOTIFIER, call_watchers, watchers);
}

void
cumem_fence_signal (CumemFence *self)
{
  complete (self, CUDA_SUCCESS);
}

static CUresult
query (CumemFence *self)
{
  g_auto (CumemScope) scope = { 0 };

  cumem_scope_enter_quietly (&scope, self->gpu);
  return self->gpu->driver->EventQuery (self->event);
}

static gboolean
has_ended (CUresult result)
{
  return result == CUDA_SUCCESS || cumem_result_is_fatal (result);
}

static void
complete_from_poll (gpointer data)
{
  FencePoll *poll = data;

  if (has_ended (poll->result))
    complete (poll->fence, poll->result);
  else
    cumem_fence_wait (poll->fence, NULL);
  cumem_fence_unref (poll->fence);
}

/* If the driver will not say, the reaper waits for the event instead. */
static gboolean
check_poll (CumemPoll *data)
{
  FencePoll *poll = (FencePoll *) data;

  poll->result = query (poll->fence);
  if (poll->result == CUDA_ERROR_NOT_READY)
    return FALSE;

  cumem_workers_run (has_ended (poll->result) ? CUMEM_WORKER_NOTIFIER : CUMEM_WORKER_REAPER, complete_from_poll, poll);
  return TRUE;
}

static void
start_polling (CumemFence *self)
{
  g_autoptr (GMutexLocker) locker = NULL;

  if (cumem_fence_poll (self))
    return;

  locker = g_mutex_locker_new (&self->lock);
  if (cumem_fence_get_state (self) == CUMEM_FENCE_DONE)
    return;

  self->poll = g_new (FencePoll, 1);
  *self->poll = (FencePoll){ { { self->timeline, self->position }, check_poll }, cumem_fence_ref (self) };
  cumem_poller_add (&self->poll->poll);
}

static gboolean
record_event (CumemFence *self, CumemQueue *queue, GError **error)
{
  CumemGpu *gpu = queue->gpu;
  CUevent event = NULL;
  CUresult result;

  if (!self->timed)
    event = cumem_gpu_take_event (gpu, error);
  else if (!cumem_gpu_check (gpu, gpu->driver->EventCreate (&event, CU_EVENT_DEFAULT), N_ ("Cannot make an event"),
                             error))
    return FALSE;
  if (event == NULL)
    return FALSE;

  self->event = event;
  g_mutex_lock (&queue->lock);
  result = gpu->driver->EventRecord (event, queue->handle);
  self->position = __atomic_add_fetch (&queue->position, 1, __ATOMIC_RELAXED);
  g_mutex_unlock (&queue->lock);
  return cumem_gpu_check (gpu, result, N_ ("Cannot record an event"), error);
}

gboolean
cumem_fence_record (CumemFence *self, CumemQueue *queue, GError **error)
{
  g_auto (CumemScope) scope = { 0 };
  GSList *on_close;
  gboolean watched;

  self->gpu = cumem_gpu_ref (queue->gpu);
  self->timeline = queue->timeline;

  cumem_scope_enter_quietly (&scope, queue->gpu);
  if (!record_event (self, queue, error))
    {
      cumem_gpu_drain_stream (queue->gpu, queue->handle, NULL);
      cumem_fence_signal (self);
      return FALSE;
    }

  g_mutex_lock (&self->lock);
  __atomic_store_n (&self->state, CUMEM_FENCE_RECORDED, __ATOMIC_RELEASE);
  if (self->sleepers > 0)
    g_cond_broadcast (&self->changed);
  watched = self->watched;
  on_close = g_steal_pointer (&self->on_close);
  g_mutex_unlock (&self->lock);

  if (on_close != NULL)
    call_watchers (on_close);
  if (watched)
    start_polling (self);
  return TRUE;
}

CUresult
cumem_fence_query (CumemFence *self)
{
  CumemFenceState state = cumem_fence_get_state (self);
  CUresult result;

  if (state != CUMEM_FENCE_RECORDED)
    return state == CUMEM_FENCE_DONE ? self->result : CUDA_ERROR_NOT_READY;

  result = query (self);
  if (has_ended (result))
    complete (self, result);
  return result;
}

gboolean
cumem_fence_poll (CumemFence *self)
{
  cumem_fence_query (self);
  return cumem_fence_get_state (self) == CUMEM_FENCE_DONE;
}

gboolean
cumem_fence_await_closed (CumemFence *self, gint64 *due, GError **error)
{
  gboolean ok = TRUE;

  g_mutex_lock (&self->lock);
  self->sleepers++;
  while (ok && cumem_fence_get_state (self) == CUMEM_FENCE_OPEN)
    ok = cumem_interrupt_wait (&self->changed, &self->lock, NULL, due, error);
  self->sleepers--;
  g_mutex_unlock (&self->lock);
  return ok;
}

static CumemFenceState
wait_until_closed (CumemFence *self)
{
  CumemFenceState state = cumem_fence_get_state (self);

  if (G_LIKELY (state != CUMEM_FENCE_OPEN))
    return state;

  g_mutex_lock (&self->lock);
  self->sleepers++;
  while ((state = cumem_fence_get_state (self)) == CUMEM_FENCE_OPEN)
    g_cond_wait (&self->changed, &self->lock);
  self->sleepers--;
  g_mutex_unlock (&self->lock);
  return state;
}

gboolean
cumem_fence_wait (CumemFence *self, GError **error)
{
  if (wait_until_closed (self) == CUMEM_FENCE_RECORDED)
    {
      g_auto (CumemScope) scope = { 0 };
      CUresult result;

      cumem_scope_enter_quietly (&scope, self->gpu);
      result = self->gpu->driver->EventSynchronize (self->event);
      if (result != CUDA_SUCCESS)
        result = self->gpu->driver->EventSynchronize (self->event);
      complete (self, result);
    }

  return cumem_gpu_check (self->gpu, self->result, N_ ("Cannot finish the work on the GPU"), error);
}

gboolean
cumem_fence_order (CumemFence *self, CumemQueue *queue, GError **error)
{
  g_auto (CumemScope) scope = { 0 };
  CumemGpu *gpu = queue->gpu;

  if (wait_until_closed (self) == CUMEM_FENCE_DONE || self->gpu->driver != gpu->driver)
    return cumem_fence_wait (self, error);
  if (self->timeline == queue->timeline && self->timeline != 0)
    return TRUE;

  return cumem_scope_enter (&scope, gpu, error) &&
         cumem_gpu_check (gpu, gpu->driver->StreamWaitEvent (queue->handle, self->event, 0),
                          N_ ("Cannot make a stream wait for earlier work"), error);
}

void
cumem_fence_watch (CumemFence *self, GDestroyNotify func, gpointer data)
{
  gboolean needs_polling = FALSE;
  CumemFenceState state;

  /* Once the watcher is listed it may run, and drop the caller's reference. */
  cumem_fence_ref (self);

  g_mutex_lock (&self->lock);
  state = cumem_fence_get_state (self);
  if (state != CUMEM_FENCE_DONE)
    {
      Watcher watcher = { func, data };

      self->watchers = g_slist_prepend (self->watchers, g_memdup2 (&watcher, sizeof watcher));
      needs_polling = state == CUMEM_FENCE_RECORDED && !self->watched;
      self->watched = TRUE;
    }
  g_mutex_unlock (&self->lock);

  if (state == CUMEM_FENCE_DONE)
    func (data);
  else if (needs_polling)
    start_polling (self);

  cumem_fence_unref (self);
}

void
cumem_fence_when_closed (CumemFence *self, GDestroyNotify func, gpointer data)
{
  Watcher watcher = { func, data };
  gboolean open;

  g_mutex_lock (&self->lock);
  open = cumem_fence_get_state (self) == CUMEM_FENCE_OPEN;
  if (open)
    self->on_close = g_slist_prepend (self->on_close, g_memdup2 (&watcher, sizeof watcher));
  g_mutex_unlock (&self->lock);

  if (!open)
    func (data);
}
