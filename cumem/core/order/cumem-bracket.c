#include "config.h"

#include "cumem/base/cumem-workers.h"
#include "cumem/core/order/cumem-bracket.h"
#include "cumem/core/order/cumem-managed-access.h"
#include "cumem/core/order/cumem-operation.h"

static void
bracket_free (CumemBracket *self)
{
  cumem_history_remove_bracket (self);
  if (self->is_map)
    cumem_managed_access_end (self->span.block);
  g_clear_pointer (&self->queue, cumem_queue_unref);
  g_clear_pointer (&self->thread, g_thread_unref);
  cumem_span_clear (&self->span);
  g_free (self);
}

CumemBracket *
cumem_bracket_open (const CumemSpan *span, CumemAccess access, CumemQueue *queue, gboolean is_map, GError **error)
{
  CumemBracket *self = g_new (CumemBracket, 1);
  CumemOperation op;

  *self = (CumemBracket){ *span, access, queue != NULL ? cumem_queue_ref (queue) : NULL, is_map };
  cumem_block_ref (span->block);
  if (is_map)
    cumem_managed_access_begin (span->block);
  if (queue != NULL && queue->handle == CU_STREAM_PER_THREAD)
    self->thread = g_thread_ref (g_thread_self ());

  cumem_operation_init (&op, queue);
  cumem_operation_add (&op, span, access);
  op.opens = span->size > 0 ? self : NULL;
  if (!cumem_operation_run (&op, NULL, NULL, error) || (is_map && !cumem_managed_access_wait (span->block, error)))
    g_clear_pointer (&self, bracket_free);
  return self;
}

/* The fallback when the end of the access could not be recorded in the history: waits for the bracket's stream. */
static void
wait_instead (gpointer data)
{
  CumemBracket *self = data;
  CumemScope scope;

  if (self->queue != NULL)
    {
      CUstreamCaptureStatus status = CU_STREAM_CAPTURE_STATUS_NONE;
      CumemGpu *gpu = self->queue->gpu;
      CUstream stream = self->thread != NULL ? CU_STREAM_LEGACY : self->queue->handle; /* This may be the reaper. */

      cumem_scope_enter_quietly (&scope, gpu);
      gpu->driver->StreamIsCapturing (stream, &status);
      if (status == CU_STREAM_CAPTURE_STATUS_NONE)
        cumem_gpu_drain_stream (gpu, stream, NULL);
      cumem_scope_leave (&scope);
    }
  bracket_free (self);
}

gboolean
cumem_bracket_close (CumemBracket *self, GError **error)
{
  CumemOperation op;

  if (cumem_process_is_forked ())
    return cumem_process_check (error);

  if (self->queue != NULL)
    {
      /* Another thread's stream is out of reach, but the legacy stream waits for it. */
      g_autoptr (CumemQueue) legacy =
          cumem_bracket_is_on (self, self->queue) ? NULL : cumem_queue_new_legacy (self->queue->gpu);

      cumem_operation_init (&op, legacy != NULL ? legacy : self->queue);
      cumem_operation_add (&op, &self->span, self->access);
      op.closes = self;
      if (!cumem_operation_run (&op, NULL, NULL, error))
        {
          cumem_workers_release (wait_instead, self);
          return FALSE;
        }
    }

  bracket_free (self);
  return TRUE;
}
