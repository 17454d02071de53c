/* Completes a GTask when work ends, whichever thread it ends on. */
#pragma once

#include <gio/gio.h>

#include "cumem/core/gpu/cumem-fence.h"

GTask *cumem_task_new (gpointer source, gpointer tag, GCancellable *cancellable, GAsyncReadyCallback callback,
                       gpointer user_data);

/* A CumemDoneFunc: takes a reference to the task and the error, or NULL for TRUE. The task returns, and is dropped
 * with its data, on its own main context, so no finalizer runs on a background thread. */
void cumem_task_complete (gpointer task, GError *error);

/* Takes a reference to the task, which completes when the fences are done, or at once when it is cancelled. */
void cumem_task_await (GTask *task, const CumemFenceSet *fences);

/* The same for the work that is on the queue now. With `ends_early`, cancelling completes the task at once; pass it
 * only for a wait that has no work of its own. */
void cumem_task_await_queue (GTask *task, CumemQueue *queue, gboolean ends_early);

/* The body of a _finish function. */
gboolean cumem_task_finish (gpointer source, gpointer tag, GAsyncResult *result, GError **error);
