/* The async calls that have not completed, and which bytes they keep from the other library. */

#include "config.h"

#include "tests/stress/model/model.h"

static gboolean
follows_cpu_call (const Pending *self)
{
  /* A block's history may merge accesses of other threads with these. */
  if (self->destination.striped || self->source.striped)
    return TRUE;

  for (GList *link = self->worker->pending.head; link != NULL; link = link->next)
    {
      const Pending *other = link->data;

      if (other->on_cpu &&
          (slots_overlap (&self->destination, &other->destination) ||
           slots_overlap (&self->destination, &other->source) || slots_overlap (&self->source, &other->destination)))
        return TRUE;
    }
  return FALSE;
}

Pending *
pending_new_write (Worker *worker, const Slot *destination, const Slot *source, gboolean on_gpu, FinishFunc finish)
{
  Pending *pending = g_new (Pending, 1);

  *pending = (Pending){ worker, .finish = finish };
  if (destination != NULL)
    pending->destination = slot_copy_range (destination);
  if (source != NULL)
    pending->source = slot_copy_range (source);
  pending->on_cpu = !on_gpu || follows_cpu_call (pending);
  g_queue_push_tail (&worker->pending, pending);
  return pending;
}

Pending *
pending_new_read (Worker *worker, const Slot *source)
{
  Pending *pending = pending_new_write (worker, NULL, source, FALSE, NULL);

  pending->expected = g_bytes_new (source->bytes, source->size);
  return pending;
}

void
pending_end (Pending *pending)
{
  g_queue_remove (&pending->worker->pending, pending);
  slot_clear (&pending->destination);
  slot_clear (&pending->source);
  g_clear_pointer (&pending->expected, g_bytes_unref);
  g_clear_object (&pending->file);
  g_free (pending->data);
  g_free (pending);
}

void
on_written (GObject *source, GAsyncResult *result, gpointer pending)
{
  test_ok (((Pending *) pending)->finish (CUMEM_MEMORY (source), result, &error));
  pending_end (pending);
}

void
pending_end_read (Pending *pending, const char *call, GBytes *bytes)
{
  g_autofree char *where = g_strdup_printf ("%s, %s", pending->worker->where, call);

  g_assert_cmpuint (g_bytes_get_size (bytes), ==, g_bytes_get_size (pending->expected));
  test_assert_same_at (where, g_bytes_get_data (bytes, NULL), g_bytes_get_data (pending->expected, NULL),
                       g_bytes_get_size (bytes));
  pending_end (pending);
}

void
wait_for_calls (Worker *worker, guint n_left)
{
  while (worker->pending.length > n_left)
    g_main_context_iteration (g_main_context_get_thread_default (), TRUE);
}

static gboolean
cpu_writes (Worker *worker, const Slot *slot)
{
  for (GList *link = worker->pending.head; link != NULL; link = link->next)
    {
      const Pending *pending = link->data;

      if (pending->on_cpu && slots_overlap (&pending->destination, slot))
        return TRUE;
    }
  return FALSE;
}

void
wait_for_cpu_writes (Worker *worker, const Slot *slot)
{
  while (cpu_writes (worker, slot))
    g_main_context_iteration (g_main_context_get_thread_default (), TRUE);
}
