#include "config.h"

#include <glib/gi18n-lib.h>

#include "cumem/objects/common/cumem-task-private.h"

typedef struct
{
  GTask *task;
  GError *error;
} Completion;

/* The cancellation or the end of the work, whichever claims it first, completes the task. A cancelled wait keeps
 * nothing of the task's main context, which may never run again. */
typedef struct
{
  int claimed; /* atomic */
  GTask *task;
  GSource *on_cancel;
  CumemFenceSet fences;
} Wait;

GTask *
cumem_task_new (gpointer source, gpointer tag, GCancellable *cancellable, GAsyncReadyCallback callback,
                gpointer user_data)
{
  GTask *task = g_task_new (source, cancellable, callback, user_data);

  (g_task_set_source_tag) (task, tag);
  return task;
}

static void
call_on_context (GMainContext *context, GSourceFunc func, gpointer data)
{
  g_autoptr (GMainContext) held = g_main_context_ref (context);
  g_autoptr (GSource) source = g_idle_source_new ();

  g_source_set_priority (source, G_PRIORITY_DEFAULT);
  g_source_set_static_name (source, "[cumem] completion");
  g_source_set_callback (source, func, data, NULL);
  g_source_attach (source, held);
}

static void
return_and_drop (GTask *task, GError *error)
{
  if (error != NULL)
    g_task_return_error (task, error);
  else
    g_task_return_boolean (task, TRUE);
  g_object_unref (task);
}

static gboolean
on_completion (gpointer data)
{
  g_autofree Completion *completion = data;

  return_and_drop (completion->task, completion->error);
  return G_SOURCE_REMOVE;
}

void
cumem_task_complete (gpointer task, GError *error)
{
  Completion completion = { task, error };

  call_on_context (g_task_get_context (task), on_completion, g_memdup2 (&completion, sizeof completion));
}

static gboolean
claim (Wait *wait)
{
  return g_atomic_int_compare_and_exchange (&wait->claimed, FALSE, TRUE);
}

static void
wait_free (Wait *wait)
{
  cumem_fence_set_clear (&wait->fences);
  g_free (wait);
}

static gboolean
on_cancelled (GCancellable *cancellable, gpointer data)
{
  Wait *wait = data;
  GTask *task = wait->task;
  GSource *source = wait->on_cancel;
  g_autoptr (GError) error = NULL;

  if (!g_cancellable_set_error_if_cancelled (cancellable, &error))
    return G_SOURCE_CONTINUE;

  /* After the claim, the end of the work may free the wait at any time. */
  if (claim (wait))
    {
      g_source_unref (source);
      return_and_drop (task, g_steal_pointer (&error));
    }
  return G_SOURCE_REMOVE;
}

static gboolean
on_wait_done (gpointer data)
{
  Wait *wait = data;
  GTask *task = wait->task;
  GError *error = NULL;

  if (wait->on_cancel != NULL)
    g_source_destroy (wait->on_cancel);
  g_clear_pointer (&wait->on_cancel, g_source_unref);

  cumem_fence_set_wait (&wait->fences, &error);
  wait_free (wait);
  return_and_drop (task, error);
  return G_SOURCE_REMOVE;
}

static void
on_fences_done (gpointer data)
{
  Wait *wait = data;

  if (claim (wait))
    call_on_context (g_task_get_context (wait->task), on_wait_done, wait);
  else
    wait_free (wait);
}

static void
await (GTask *task, const CumemFenceSet *fences, gboolean ends_early)
{
  Wait *wait = g_new0 (Wait, 1);

  wait->task = task;
  for (guint i = 0; i < fences->length; i++)
    cumem_fence_set_take (&wait->fences, cumem_fence_ref (cumem_fence_set_get (fences, i)));

  if (ends_early && g_task_get_cancellable (task) != NULL)
    {
      wait->on_cancel = g_cancellable_source_new (g_task_get_cancellable (task));
      g_source_set_callback (wait->on_cancel, G_SOURCE_FUNC (on_cancelled), wait, NULL);
      g_source_attach (wait->on_cancel, g_task_get_context (task));
    }

  cumem_fence_set_watch (fences, on_fences_done, wait);
}

void
cumem_task_await (GTask *task, const CumemFenceSet *fences)
{
  await (task, fences, TRUE);
}

void
cumem_task_await_queue (GTask *task, CumemQueue *queue, gboolean ends_early)
{
  g_auto (CumemFenceSet) fences = { 0 };
  GError *error = NULL;
  CumemFence *fence = cumem_queue_check (queue, &error) ? cumem_fence_new_recorded (queue, FALSE, &error) : NULL;

  if (fence == NULL)
    {
      cumem_task_complete (task, error);
      return;
    }

  cumem_fence_set_take (&fences, fence);
  await (task, &fences, ends_early);
}

gboolean
cumem_task_finish (gpointer source, gpointer tag, GAsyncResult *result, GError **error)
{
  if (g_task_is_valid (result, source) && g_task_get_source_tag (G_TASK (result)) == tag)
    return g_task_propagate_boolean (G_TASK (result), error);

  g_set_error_literal (error, CUMEM_ERROR, CUMEM_ERROR_INVALID_ARGUMENT,
                       _ ("Cannot finish the call: the result belongs to another call or object"));
  return FALSE;
}
