#include "config.h"

#include "cumem/objects/io/cumem-transfer-group.h"

/* An atomic reference-counted box, held by the caller and by each transfer. */
struct _CumemTransferGroup
{
  GTask *task;
  gsize *position;
  gsize count;
  GError *error; /* atomic; the first one */
};

CumemTransferGroup *
cumem_transfer_group_new (GTask *task, gsize *position)
{
  CumemTransferGroup *self = g_atomic_rc_box_new (CumemTransferGroup);

  /* Bytes that have moved are reported, or the caller would lose its place. */
  g_task_set_check_cancellable (task, FALSE);
  *self = (CumemTransferGroup){ task, position };
  return self;
}

static void
complete (gpointer data)
{
  CumemTransferGroup *self = data;
  g_autoptr (GTask) task = self->task;

  if (self->error != NULL)
    {
      g_task_return_error (task, self->error);
      return;
    }

  if (self->position != NULL)
    __atomic_add_fetch (self->position, self->count, __ATOMIC_RELAXED);
  g_task_return_int (task, (gssize) self->count);
}

/* Takes the error, which may be NULL. */
static void
release (CumemTransferGroup *self, GError *error)
{
  if (error != NULL && !g_atomic_pointer_compare_and_exchange (&self->error, NULL, error))
    g_error_free (error);
  g_atomic_rc_box_release_full (self, complete);
}

static void
on_transferred (GObject *source, GAsyncResult *result, gpointer self)
{
  GError *error = NULL;

  g_task_propagate_boolean (G_TASK (result), &error);
  release (self, error);
}

gboolean
cumem_transfer_group_start (CumemTransferGroup *self, const CumemMemoryTransfer *transfer, GCancellable *cancellable,
                            GError **error)
{
  GTask *task =
      cumem_task_new (NULL, cumem_transfer_group_start, cancellable, on_transferred, g_atomic_rc_box_acquire (self));

  g_task_set_check_cancellable (task, FALSE);
  if (cumem_memory_transfer_try_start (transfer, task, NULL, NULL, error))
    return TRUE;

  cumem_task_complete (task, NULL);
  return FALSE;
}

void
cumem_transfer_group_close (CumemTransferGroup *self, gsize count, GError *refusal)
{
  self->count = count;
  if (count > 0)
    g_clear_error (&refusal);
  release (self, refusal);
}
