/* Joins work that ends on any thread to a GTask. */
#pragma once

#include <gio/gio.h>

#include "cumem/core/gpu/cumem-fence.h"

GTask *cumem_task_new (gpointer source, gpointer tag, GCancellable *cancellable, GAsyncReadyCallback callback,
                       gpointer user_data);

/* A CumemDoneFunc: takes a reference to the task and the error, or NULL for TRUE. The task returns, and is dropped
 * with its data, on its own main context, so no finalizer runs on a background thread. */
void cumem_task_complete (gpointer task, GError *error);

/* Takes a reference to the task, which completes when the fences are over or at once when it is cancelled. */
void cumem_task_await (GTask *task, const CumemFenceSet *fences);

/* The same for the work that is on the queue now. Only a pure wait may end early when it is cancelled. */
void cumem_task_await_queue (GTask *task, CumemQueue *queue, gboolean ends_early);

/* The body of a _finish function. */
gboolean cumem_task_finish (gpointer source, gpointer tag, GAsyncResult *result, GError **error);
