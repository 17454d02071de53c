/* The operations on memories. Each does the same to a memory and to its byte array. */

#include "config.h"

#include "tests/stress/model/model.h"

#include <string.h>

#define MAX_RANGES 8

void
write_slot (Worker *worker, Slot *slot)
{
  g_autoptr (GBytes) bytes = NULL;

  test_random_fill (slot->bytes, slot->size, g_rand_int (worker->rand));
  note_call (worker, slot);
  if (!one_in (worker, 6))
    {
      test_ok (cumem_memory_write (slot->memory, 0, slot->bytes, slot->size, &error));
      return;
    }
  bytes = g_bytes_new (slot->bytes, slot->size);
  cumem_memory_write_bytes_async (slot->memory, 0, bytes, NULL, on_written,
                                  pending_new_write (worker, slot, NULL, FALSE, cumem_memory_write_bytes_finish));
}

void
worker_allocate (Worker *worker, Slot *slot)
{
  CumemMemoryKind kind = pick_kind (worker);
  CumemAllocFlags flags = one_in (worker, 2) ? CUMEM_ALLOC_FLAGS_ZEROED : CUMEM_ALLOC_FLAGS_NONE;

  slot->size = pick_size (worker);
  slot->bytes = slot->array = g_rc_box_alloc0 (slot->size + 1);
  if (one_in (worker, 200))
    flags |= CUMEM_ALLOC_FLAGS_DEDICATED;

  if (kind == CUMEM_MEMORY_KIND_REGISTERED)
    slot->memory = test_memory_new (kind, slot->size);
  else if (worker->model->wrapped_pools[kind] != NULL && one_in (worker, 8))
    test_ok (slot->memory = cumem_pool_alloc (worker->model->wrapped_pools[kind], slot->size, flags, NULL, &error));
  else
    test_ok (slot->memory =
                 cumem_pool_alloc (worker->model->pools[kind], slot->size, flags, pick_stream (worker), &error));
  if (kind == CUMEM_MEMORY_KIND_REGISTERED || !(flags & CUMEM_ALLOC_FLAGS_ZEROED))
    write_slot (worker, slot);
}

/* It does not look at the bytes first, which would wait for their work. */
static void
op_drop (Worker *worker)
{
  Slot *slot = pick_replaceable (worker);

  if (one_in (worker, 2))
    {
      cumem_memory_close (slot->memory);
      test_fails (cumem_memory_set_uint8 (slot->memory, 0, NULL, &error), CUMEM_ERROR_CLOSED);
    }
  slot_clear (slot);
  worker_allocate (worker, slot);
}

static void
op_view (Worker *worker)
{
  Slot *parent = pick_slot (worker);
  Slot view = pick_part (worker, parent, parent->size - random_below (worker, parent->size / 2 + 1));
  Slot *slot = pick_replaceable (worker);

  slot_clear (slot);
  *slot = view;
}

static gboolean
is_on_gpu (const Slot *slot)
{
  CumemMemoryKind kind = cumem_memory_get_kind (slot->memory);

  return kind == CUMEM_MEMORY_KIND_DEVICE || kind == CUMEM_MEMORY_KIND_MANAGED;
}

/* Into bytes that the other library knows, the GPU does all that it can. Elsewhere it leaves some work to the CPU. */
static gboolean
is_gpu_copy (Worker *worker, const Slot *to, const Slot *from)
{
  gboolean one_context = cumem_memory_get_context (to->memory) == cumem_memory_get_context (from->memory);
  gboolean within_host = !is_on_gpu (to) && !is_on_gpu (from);

  if (slot_is_pageable (to) || slot_is_pageable (from) || (within_host && !one_context))
    return FALSE;
  return get_ordered_streams (worker, to) != 0 || (one_context && !within_host && !slots_overlap (to, from));
}

static void
op_copy (Worker *worker)
{
  Slot *to = pick_slot (worker);
  Slot *from = pick_slot (worker);
  gsize size = pick_length (worker, MIN (to->size, from->size));
  g_auto (Slot) destination = pick_part (worker, to, size);
  g_auto (Slot) source = pick_part (worker, from, size);

  note_call (worker, &destination);
  note_call (worker, &source);
  if (one_in (worker, 10))
    cumem_memory_copy_from_async (destination.memory, source.memory, NULL, on_written,
                                  pending_new_write (worker, &destination, &source,
                                                     is_gpu_copy (worker, &destination, &source),
                                                     cumem_memory_copy_from_finish));
  else
    test_ok (cumem_memory_copy_from (destination.memory, source.memory, pick_stream_of_any_context (worker), &error));
  memmove (destination.bytes, source.bytes, size);
}

/* Each source is dropped with its copy still queued, and the next may get the same block. */
static void
op_copy_from_temporaries (Worker *worker)
{
  Slot *to = pick_slot (worker);

  for (guint i = 0; i < 2; i++)
    {
      g_auto (Slot) part = pick_part (worker, to, MIN (to->size, KIB));
      CumemStream *stream = pick_stream (worker);
      g_autoptr (CumemMemory) source = NULL;

      test_random_fill (part.bytes, part.size, g_rand_int (worker->rand));
      test_ok (source =
                   cumem_pool_alloc (worker->model->pools[CUMEM_MEMORY_KIND_PINNED], part.size, 0, stream, &error));
      test_ok (cumem_memory_write (source, 0, part.bytes, part.size, &error));
      test_ok (cumem_memory_copy_from (part.memory, source, stream, &error));
    }
}

static void
op_fill (Worker *worker)
{
  static const gsize lengths[] = { 1, 1, 2, 3, 4, 8, 16, 24, 100 };
  gsize length = lengths[random_below (worker, G_N_ELEMENTS (lengths))];
  Slot *slot = pick_slot (worker);
  g_auto (Slot) part = pick_part (worker, slot, pick_length (worker, slot->size / length) * length);
  g_autoptr (GBytes) bytes = NULL;
  guint8 pattern[100];

  test_random_fill (pattern, length, g_rand_int (worker->rand));
  bytes = g_bytes_new (pattern, length);
  note_call (worker, &part);
  if (one_in (worker, 10))
    cumem_memory_set_async (
        part.memory, bytes, NULL, on_written,
        pending_new_write (worker, &part, NULL,
                           get_ordered_streams (worker, &part) != 0 || (length == 1 && is_on_gpu (&part)),
                           cumem_memory_set_finish));
  else
    test_ok (cumem_memory_set (part.memory, bytes, pick_stream_of_any_context (worker), &error));

  memcpy (part.bytes, pattern, MIN (length, part.size));
  for (gsize done = length; done < part.size; done *= 2)
    memcpy (part.bytes + done, part.bytes, MIN (done, part.size - done));
}

static void
op_ranges (Worker *worker)
{
  Slot *to = pick_slot (worker);
  Slot *from = pick_slot (worker);
  g_autofree guint8 *before = memcpy (g_malloc (from->size + 1), from->bytes, from->size);
  gsize n_ranges = 1 + random_below (worker, MAX_RANGES);
  gsize segment = to->size / n_ranges;
  gsize first = random_below (worker, n_ranges);
  CumemRange ranges[MAX_RANGES];

  for (gsize i = 0; i < n_ranges; i++)
    {
      CumemRange *range = &ranges[i];

      range->size = pick_length (worker, MIN (segment, from->size));
      range->offset = (first + i) % n_ranges * segment + random_below (worker, segment - range->size + 1);
      range->source_offset = random_below (worker, from->size - range->size + 1);
      memcpy (to->bytes + range->offset, before + range->source_offset, range->size);
    }
  test_ok (cumem_memory_copy_ranges (to->memory, from->memory, ranges, n_ranges, pick_stream (worker), &error));
}

static void
op_write (Worker *worker)
{
  g_auto (Slot) part = pick_any_part (worker, G_MAXSIZE);

  write_slot (worker, &part);
}

static void
on_read (GObject *source, GAsyncResult *result, gpointer pending)
{
  g_autoptr (GBytes) bytes = NULL;

  test_ok (bytes = cumem_memory_read_bytes_finish (CUMEM_MEMORY (source), result, &error));
  pending_end_read (pending, "read_bytes_async", bytes);
}

void
read_slot (Worker *worker, Slot *slot)
{
  note_call (worker, slot);
  if (one_in (worker, 4))
    cumem_memory_read_bytes_async (slot->memory, 0, slot->size, NULL, on_read, pending_new_read (worker, slot));
  else
    test_assert_data_at (worker->where, slot->memory, slot->bytes, slot->size);
}

static void
op_read (Worker *worker)
{
  g_auto (Slot) part = pick_any_part (worker, G_MAXSIZE);

  read_slot (worker, &part);
}

void
use_on_cpu (Worker *worker, Slot *slot, guint8 *data)
{
  note_call (worker, slot);
  test_assert_same_at (worker->where, data, slot->bytes, slot->size);
  test_random_fill (slot->bytes, slot->size, g_rand_int (worker->rand));
  memcpy (data, slot->bytes, slot->size);
}

static void
op_map (Worker *worker)
{
  g_auto (Slot) part = pick_any_part (worker, G_MAXSIZE);
  guint8 *data;

  if (cumem_memory_get_kind (part.memory) == CUMEM_MEMORY_KIND_DEVICE)
    return;
  test_ok (data = cumem_memory_map (part.memory, CUMEM_ACCESS_READ_WRITE, &error));
  use_on_cpu (worker, &part, data);
  cumem_memory_unmap (part.memory, CUMEM_ACCESS_READ_WRITE);
}

static CumemMemory *
get_shared (Model *model, guint index)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&model->lock);

  return g_object_ref (model->shared[index]);
}

/* Another thread may close it meanwhile. The call then works in full, or gives CLOSED and changes nothing. */
static void
op_use_shared (Worker *worker)
{
  guint index = random_below (worker, N_SHARED);
  g_autoptr (CumemMemory) shared = get_shared (worker->model, index);
  g_autoptr (GError) error = NULL;
  Slot *slot = pick_slot (worker);

  if (slot->size < SHARED_SIZE)
    cumem_memory_set_uint8 (shared, index, pick_stream (worker), &error);
  else
    {
      g_auto (Slot) part = pick_part (worker, slot, SHARED_SIZE);

      if (cumem_memory_copy_from (part.memory, shared, pick_stream (worker), &error))
        memset (part.bytes, (int) index, SHARED_SIZE);
    }
  if (error != NULL)
    g_assert_error (error, CUMEM_ERROR, CUMEM_ERROR_CLOSED);
}

static void
op_close_shared (Worker *worker)
{
  Model *model = worker->model;
  guint index = random_below (worker, N_SHARED);
  g_autoptr (CumemMemory) closed = get_shared (model, index);
  g_autoptr (CumemMemory) fresh = NULL;
  g_autoptr (CumemMemory) former = NULL;

  cumem_memory_close (closed);
  fresh = model_new_shared (model, index);
  g_mutex_lock (&model->lock);
  former = model->shared[index];
  model->shared[index] = g_steal_pointer (&fresh);
  g_mutex_unlock (&model->lock);
}

/* A GPU keeps up with the calls unless something holds it back. */
static void
op_stall (Worker *worker)
{
  test_stall (worker->model->streams[random_below (worker, N_STREAMS)], 1);
}

void
worker_run_operation (Worker *worker)
{
  static const struct
  {
    void (*func) (Worker *worker);
    gsize weight;
  } operations[] = {
    { op_copy, 340 },         { op_copy_from_temporaries, 30 },
    { op_fill, 150 },         { op_read, 100 },
    { op_drop, 100 },         { op_ranges, 70 },
    { op_view, 50 },          { op_append, 50 },
    { op_write, 40 },         { op_use_shared, 40 },
    { op_map, 19 },           { op_stall, 1 },
    { op_close_shared, 10 },  { op_save, 15 },
    { op_load, 15 },          { op_input_stream, 15 },
    { op_output_stream, 15 }, { op_raw_pointer, 25 },
    { op_tensor, 25 },        { op_array, 15 },
    { op_import, 15 },        { op_export, 20 },
    { op_export_to_cpu, 5 },  { op_release, 5 },
    { op_kernel, 200 },       { op_batch, 25 },
  };
  gsize total = 0;
  gsize i = 0;

  for (gsize k = 0; k < G_N_ELEMENTS (operations); k++)
    total += operations[k].weight;
  for (gsize choice = random_below (worker, total); choice >= operations[i].weight; i++)
    choice -= operations[i].weight;
  operations[i].func (worker);
}
