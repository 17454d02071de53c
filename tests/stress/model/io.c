/* The operations with files, GIO streams, buffers and raw pointers. */

#include "config.h"

#include "tests/stress/model/model.h"

#include <string.h>

#define MAX_BUFFER (96 * KIB)
#define PAGE (4 * KIB)
#define PAGES_SIZE ((N_REGISTERED_PAGES + 1) * PAGE)

/* Files */

static void
check_saved (Pending *pending, const char *call)
{
  g_autoptr (GBytes) bytes = NULL;

  test_ok (bytes = g_file_load_bytes (pending->file, NULL, NULL, &error));
  test_ok (g_file_delete (pending->file, NULL, &error));
  pending_end_read (pending, call, bytes);
}

static void
on_saved (GObject *source, GAsyncResult *result, gpointer pending)
{
  test_ok (cumem_memory_save_file_finish (CUMEM_MEMORY (source), result, &error));
  check_saved (pending, "save_file_async");
}

/* Each file is new, since replacing one waits for the disk. */
void
save_slot (Worker *worker, Slot *slot)
{
  g_autofree char *name = g_strdup_printf ("%u-%u", worker->index, worker->n_saves++);
  Pending *pending = pending_new_read (worker, slot);

  pending->file = test_folder_file (worker->model->folder, name, NULL);
  note_call (worker, slot);
  if (!one_in (worker, 4))
    {
      cumem_memory_save_file_async (slot->memory, pending->file, NULL, NULL, NULL, NULL, on_saved, pending);
      return;
    }
  test_ok (cumem_memory_save_file (slot->memory, pending->file, NULL, NULL, NULL, &error));
  check_saved (pending, "save_file");
}

void
op_save (Worker *worker)
{
  g_auto (Slot) part = pick_any_part (worker, G_MAXSIZE);

  save_slot (worker, &part);
}

void
op_load (Worker *worker)
{
  g_auto (Slot) part = pick_any_part (worker, FILE_BYTES);
  goffset offset = (goffset) random_below (worker, FILE_BYTES - part.size + 1);
  GFile *file = worker->model->file;

  memcpy (part.bytes, (const guint8 *) g_bytes_get_data (worker->model->file_bytes, NULL) + offset, part.size);
  note_call (worker, &part);
  if (one_in (worker, 4))
    test_ok (cumem_memory_load_file (part.memory, file, offset, NULL, NULL, NULL, &error));
  else
    cumem_memory_load_file_async (part.memory, file, offset, NULL, NULL, NULL, NULL, on_written,
                                  pending_new_write (worker, &part, NULL, FALSE, cumem_memory_load_file_finish));
}

/* Batches */

/* More entries than are claimed by their own bytes. */
#define MAX_ENTRIES 14
/* An async batch stays below that, so that the model knows which later calls follow it. */
#define MAX_ASYNC_ENTRIES 7

typedef struct
{
  Slot to;
  Slot from; /* empty for a load */
  guint8 *bytes;
} Entry;

static void
entry_clear (gpointer data)
{
  Entry *entry = data;

  slot_clear (&entry->to);
  slot_clear (&entry->from);
  g_free (entry->bytes);
}

/* Adds nothing if the destination that it picks is taken. */
static void
add_entry (Worker *worker, CumemBatch *batch, GArray *entries, gboolean loads)
{
  const Slot *source = pick_slot (worker);
  Entry entry = { pick_any_part (worker, loads ? FILE_BYTES : source->size) };
  const guint8 *bytes = g_bytes_get_data (worker->model->file_bytes, NULL);

  for (guint i = 0; i < entries->len; i++)
    if (slots_overlap (&entry.to, &g_array_index (entries, Entry, i).to))
      {
        entry_clear (&entry);
        return;
      }

  if (loads)
    {
      goffset offset = (goffset) random_below (worker, FILE_BYTES - entry.to.size + 1);

      test_ok (cumem_batch_add_load (batch, entry.to.memory, worker->model->file, offset, &error));
      bytes += offset;
    }
  else
    {
      entry.from = pick_part (worker, source, entry.to.size);
      test_ok (cumem_batch_add_copy (batch, entry.to.memory, entry.from.memory, &error));
      bytes = entry.from.bytes;
    }
  entry.bytes = memcpy (g_malloc (entry.to.size + 1), bytes, entry.to.size);
  g_array_append_val (entries, entry);
}

static void
end_entries (GSList *pending, const char *call)
{
  for (GSList *link = pending; link != NULL; link = link->next)
    if (((Pending *) link->data)->file != NULL)
      check_saved (link->data, call);
    else
      pending_end (link->data);
  g_slist_free (pending);
}

static void
on_batch_done (GObject *source, GAsyncResult *result, gpointer pending)
{
  test_ok (cumem_batch_run_finish (CUMEM_BATCH (source), result, &error));
  end_entries (pending, "batch_run_async");
}

void
op_batch (Worker *worker)
{
  gboolean is_async = one_in (worker, 2), has_files = one_in (worker, 2);
  g_autoptr (CumemBatch) batch =
      g_object_new (CUMEM_TYPE_BATCH, "direct", one_in (worker, 8), "replace", one_in (worker, 2), NULL);
  g_autoptr (GArray) entries = g_array_new (FALSE, FALSE, sizeof (Entry));
  GSList *pending = NULL;

  g_array_set_clear_func (entries, entry_clear);
  for (gsize n = 1 + random_below (worker, is_async ? MAX_ASYNC_ENTRIES : MAX_ENTRIES); n > 0; n--)
    add_entry (worker, batch, entries, has_files && one_in (worker, 2));

  if (has_files)
    {
      g_autofree char *name = g_strdup_printf ("%u-%u", worker->index, worker->n_saves++);
      g_auto (Slot) part = pick_any_part (worker, G_MAXSIZE);
      Pending *store = pending_new_read (worker, &part);

      store->file = test_folder_file (worker->model->folder, name, NULL);
      test_ok (cumem_batch_add_store (batch, store->file, 0, part.memory, &error));
      pending = g_slist_prepend (pending, store);
    }

  for (guint i = 0; i < entries->len; i++)
    {
      const Entry *entry = &g_array_index (entries, Entry, i);

      memcpy (entry->to.bytes, entry->bytes, entry->to.size);
      if (is_async)
        pending = g_slist_prepend (
            pending,
            pending_new_write (worker, &entry->to, entry->from.memory != NULL ? &entry->from : NULL, FALSE, NULL));
    }

  if (is_async)
    {
      cumem_batch_run_async (batch, NULL, NULL, NULL, NULL, on_batch_done, pending);
      return;
    }
  test_ok (cumem_batch_run (batch, pick_stream (worker), NULL, NULL, NULL, &error));
  end_entries (pending, "batch_run");
}

/* GIO streams */

static void
check_read (Pending *pending, const char *call, gssize size)
{
  g_autoptr (GBytes) bytes = g_bytes_new_take (g_steal_pointer (&pending->data), size);

  pending_end_read (pending, call, bytes);
}

static void
on_stream_read (GObject *source, GAsyncResult *result, gpointer pending)
{
  gssize size;

  test_ok ((size = g_input_stream_read_finish (G_INPUT_STREAM (source), result, &error)) >= 0);
  check_read (pending, "g_input_stream_read_async", size);
}

void
op_input_stream (Worker *worker)
{
  g_auto (Slot) part = pick_any_part (worker, G_MAXSIZE);
  g_autoptr (GInputStream) input = cumem_input_stream_new (part.memory, pick_stream (worker));
  Pending *pending = pending_new_read (worker, &part);
  gssize size;

  pending->data = g_malloc (part.size + 1);
  note_call (worker, &part);
  if (one_in (worker, 2))
    {
      g_input_stream_read_async (input, pending->data, part.size + 1, G_PRIORITY_DEFAULT, NULL, on_stream_read,
                                 pending);
      return;
    }
  test_ok ((size = g_input_stream_read (input, pending->data, part.size + 1, NULL, &error)) >= 0);
  check_read (pending, "g_input_stream_read", size);
}

static void
on_stream_written (GObject *source, GAsyncResult *result, gpointer data)
{
  Pending *pending = data;

  test_ok (g_output_stream_write_finish (G_OUTPUT_STREAM (source), result, &error) ==
           (gssize) pending->destination.size);
  pending_end (pending);
}

/* Writes a copy of the model's bytes. The destination may have no array. */
static void
write_to_stream (Worker *worker, GOutputStream *output, const Slot *contents, const Slot *destination)
{
  Pending *pending;

  if (one_in (worker, 3))
    {
      test_ok (g_output_stream_write (output, contents->bytes, contents->size, NULL, &error) ==
               (gssize) contents->size);
      return;
    }
  pending = pending_new_write (worker, destination, NULL, FALSE, NULL);
  pending->destination.size = contents->size;
  pending->data = memcpy (g_malloc (contents->size + 1), contents->bytes, contents->size);
  g_output_stream_write_async (output, pending->data, contents->size, G_PRIORITY_DEFAULT, NULL, on_stream_written,
                               pending);
}

void
op_output_stream (Worker *worker)
{
  g_auto (Slot) part = pick_any_part (worker, G_MAXSIZE);
  g_autoptr (GOutputStream) output = cumem_output_stream_new (part.memory, pick_stream (worker));

  test_random_fill (part.bytes, part.size, g_rand_int (worker->rand));
  note_call (worker, &part);
  write_to_stream (worker, output, &part, &part);
}

/* Buffers */

void
worker_check_buffer (Worker *worker)
{
  g_autoptr (CumemMemory) contents = NULL;

  if (worker->buffer == NULL)
    return;
  test_ok (contents = cumem_buffer_get_memory (worker->buffer, &error));
  test_assert_data_at (worker->where, contents, worker->buffer_bytes->data, worker->buffer_bytes->len);
}

static void
prepare_buffer (Worker *worker)
{
  if (worker->buffer == NULL || worker->buffer_bytes->len > MAX_BUFFER)
    {
      CumemPool *pool = worker->model->pools[pick_kind (worker)];

      worker_check_buffer (worker);
      g_clear_object (&worker->buffer);
      worker->buffer = cumem_buffer_new (pool != NULL ? pool : worker->model->pools[CUMEM_MEMORY_KIND_HOST], NULL);
      g_byte_array_set_size (worker->buffer_bytes, 0);
    }
  cumem_buffer_set_stream (worker->buffer, pick_stream (worker));
}

void
op_append (Worker *worker)
{
  g_auto (Slot) part = pick_any_part (worker, MAX_BUFFER);

  prepare_buffer (worker);
  if (one_in (worker, 4))
    {
      g_autoptr (GOutputStream) output = cumem_output_stream_new_for_buffer (worker->buffer);

      write_to_stream (worker, output, &part, NULL);
    }
  else if (one_in (worker, 4))
    test_ok (cumem_buffer_append_data (worker->buffer, part.bytes, part.size, &error));
  else
    {
      note_call (worker, &part);
      test_ok (cumem_buffer_append (worker->buffer, part.memory, &error));
    }
  g_byte_array_append (worker->buffer_bytes, part.bytes, part.size);
  g_assert_cmpuint (cumem_buffer_get_size (worker->buffer), ==, worker->buffer_bytes->len);
}

/* Raw pointers */

void
worker_register_pages (Worker *worker)
{
  guint8 *array = g_rc_box_alloc0 (PAGES_SIZE);

  worker->pages = g_aligned_alloc0 (1, PAGES_SIZE, PAGE);
  for (guint i = 0; i < N_REGISTERED_PAGES; i++)
    {
      Slot *slot = &worker->slots[N_SLOTS + i];

      *slot = (Slot){ NULL, g_rc_box_acquire (array), array + i * PAGE, PAGE };
      test_ok (slot->memory = CUMEM_MEMORY (cumem_registered_memory_new (
                   test_context (), worker->pages + i * PAGE, PAGE, CUMEM_ACCESS_READ_WRITE, NULL, NULL, &error)));
    }
  g_rc_box_release (array);
}

/* Most of these pointers reach across the end of a block. */
void
op_raw_pointer (Worker *worker)
{
  g_auto (Slot) part = pick_any_part (worker, PAGES_SIZE);
  gsize offset = random_below (worker, PAGES_SIZE - part.size + 1);
  guint8 *array = worker->slots[N_SLOTS].array;
  Slot raw = { NULL, array, array + offset, part.size };
  guint8 *pointer = worker->pages + offset;

  note_call (worker, &raw);
  if (one_in (worker, 5))
    {
      prepare_buffer (worker);
      test_ok (cumem_buffer_append_data (worker->buffer, pointer, raw.size, &error));
      g_byte_array_append (worker->buffer_bytes, raw.bytes, raw.size);
      return;
    }

  note_call (worker, &part);
  if (one_in (worker, 2))
    {
      test_ok (cumem_memory_write (part.memory, 0, pointer, raw.size, &error));
      memmove (part.bytes, raw.bytes, raw.size);
      return;
    }
  test_ok (cumem_memory_read (part.memory, 0, pointer, raw.size, &error));
  memmove (raw.bytes, part.bytes, raw.size);
  test_assert_same_at (worker->where, pointer, raw.bytes, raw.size);
}
