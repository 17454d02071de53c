/* The operations of a random program. Each does the same to a memory and to its byte array. */

#include "config.h"

#include "tests/stress/model/model.h"

#include <string.h>

#define MAX_RANGES 8
#define MAX_BUFFER (96 * KIB)

/* From 0 to n - 1. */
static gsize
random_below (Worker *worker, gsize n)
{
  return g_rand_int (worker->rand) % n;
}

static gboolean
one_in (Worker *worker, gsize n)
{
  return random_below (worker, n) == 0;
}

static Slot *
pick_slot (Worker *worker)
{
  return &worker->slots[random_below (worker, N_SLOTS)];
}

/* The stripes of device and pinned memory stay for the whole run. */
static Slot *
pick_replaceable (Worker *worker)
{
  gsize index = random_below (worker, N_SLOTS);

  return &worker->slots[index == CUMEM_MEMORY_KIND_DEVICE || index == CUMEM_MEMORY_KIND_PINNED ? N_SLOTS - 1 : index];
}

static CumemStream *
pick_stream (Worker *worker)
{
  return one_in (worker, 8) ? NULL : worker->model->streams[random_below (worker, N_STREAMS)];
}

/* The kinds that cost a GPU a system call or a page fault are rare. */
static CumemMemoryKind
pick_kind (Worker *worker)
{
  gsize choice = random_below (worker, 100);

  if (choice < 50)
    return CUMEM_MEMORY_KIND_DEVICE;
  if (choice < 86)
    return CUMEM_MEMORY_KIND_PINNED;
  if (choice < 95)
    return CUMEM_MEMORY_KIND_HOST;
  return choice < 98 ? CUMEM_MEMORY_KIND_MANAGED : CUMEM_MEMORY_KIND_REGISTERED;
}

/* Few sizes, so that dropped blocks are soon handed out again. */
static gsize
pick_size (Worker *worker)
{
  if (one_in (worker, 1000))
    return 2 * MIB + random_below (worker, MIB);
  if (one_in (worker, 50))
    return random_below (worker, 200 * KIB);
  return (1024 << random_below (worker, 3)) - random_below (worker, 64);
}

static gsize
pick_length (Worker *worker, gsize limit)
{
  return one_in (worker, 3) ? limit : random_below (worker, limit + 1);
}

/* A view of that size, anywhere in the slot. */
static Slot
pick_part (Worker *worker, const Slot *slot, gsize size)
{
  gsize offset = random_below (worker, slot->size - size + 1);

  return (Slot){ test_view (slot->memory, offset, size), g_rc_box_acquire (slot->array), slot->bytes + offset, size };
}

static Slot
pick_any_part (Worker *worker)
{
  Slot *slot = pick_slot (worker);

  return pick_part (worker, slot, pick_length (worker, slot->size));
}

/* Async calls */

typedef struct
{
  Worker *worker;
  gboolean (*finish) (CumemMemory *memory, GAsyncResult *result, GError **error);
  GBytes *expected; /* of a read, which has no finish function here */
} Pending;

static Pending *
pending_new (Pending pending)
{
  pending.worker->pending++;
  return g_memdup2 (&pending, sizeof pending);
}

static void
on_done (GObject *source, GAsyncResult *result, gpointer data)
{
  g_autofree Pending *pending = data;
  g_autoptr (GBytes) expected = pending->expected;
  g_autoptr (GBytes) bytes = NULL;

  pending->worker->pending--;
  if (expected == NULL)
    {
      test_ok (pending->finish (CUMEM_MEMORY (source), result, &error));
      return;
    }
  test_ok (bytes = cumem_memory_read_bytes_finish (CUMEM_MEMORY (source), result, &error));
  g_assert_cmpuint (g_bytes_get_size (bytes), ==, g_bytes_get_size (expected));
  test_assert_same_at (pending->worker->where, g_bytes_get_data (bytes, NULL), g_bytes_get_data (expected, NULL),
                       g_bytes_get_size (bytes));
}

/* Operations */

static void
write_slot (Worker *worker, Slot *slot)
{
  g_autoptr (GBytes) bytes = NULL;

  test_random_fill (slot->bytes, slot->size, g_rand_int (worker->rand));
  if (!one_in (worker, 6))
    {
      test_ok (cumem_memory_write (slot->memory, 0, slot->bytes, slot->size, &error));
      return;
    }
  bytes = g_bytes_new (slot->bytes, slot->size);
  cumem_memory_write_bytes_async (slot->memory, 0, bytes, NULL, on_done,
                                  pending_new ((Pending){ worker, cumem_memory_write_bytes_finish }));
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

static void
op_copy (Worker *worker)
{
  Slot *to = pick_slot (worker);
  Slot *from = pick_slot (worker);
  gsize size = pick_length (worker, MIN (to->size, from->size));
  g_auto (Slot) destination = pick_part (worker, to, size);
  g_auto (Slot) source = pick_part (worker, from, size);

  if (one_in (worker, 20))
    cumem_memory_copy_from_async (destination.memory, source.memory, NULL, on_done,
                                  pending_new ((Pending){ worker, cumem_memory_copy_from_finish }));
  else
    test_ok (cumem_memory_copy_from (destination.memory, source.memory, pick_stream (worker), &error));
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
  if (one_in (worker, 20))
    cumem_memory_set_async (part.memory, bytes, NULL, on_done,
                            pending_new ((Pending){ worker, cumem_memory_set_finish }));
  else
    test_ok (cumem_memory_set (part.memory, bytes, pick_stream (worker), &error));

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
  g_auto (Slot) part = pick_any_part (worker);

  write_slot (worker, &part);
}

static void
op_read (Worker *worker)
{
  g_auto (Slot) part = pick_any_part (worker);

  if (one_in (worker, 6))
    cumem_memory_read_bytes_async (part.memory, 0, part.size, NULL, on_done,
                                   pending_new ((Pending){ worker, NULL, g_bytes_new (part.bytes, part.size) }));
  else
    test_assert_data_at (worker->where, part.memory, part.bytes, part.size);
}

static void
op_map (Worker *worker)
{
  g_auto (Slot) part = pick_any_part (worker);
  guint8 *data;

  if (cumem_memory_get_kind (part.memory) == CUMEM_MEMORY_KIND_DEVICE)
    return;
  test_ok (data = cumem_memory_map (part.memory, CUMEM_ACCESS_READ_WRITE, &error));
  test_assert_same_at (worker->where, data, part.bytes, part.size);
  test_random_fill (part.bytes, part.size, g_rand_int (worker->rand));
  memcpy (data, part.bytes, part.size);
  cumem_memory_unmap (part.memory, CUMEM_ACCESS_READ_WRITE);
}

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
op_append (Worker *worker)
{
  Slot *slot = pick_slot (worker);
  g_auto (Slot) part = pick_part (worker, slot, pick_length (worker, MIN (slot->size, MAX_BUFFER)));

  if (worker->buffer == NULL || worker->buffer_bytes->len > MAX_BUFFER)
    {
      CumemPool *pool = worker->model->pools[pick_kind (worker)];

      worker_check_buffer (worker);
      g_clear_object (&worker->buffer);
      worker->buffer = cumem_buffer_new (pool != NULL ? pool : worker->model->pools[CUMEM_MEMORY_KIND_HOST], NULL);
      g_byte_array_set_size (worker->buffer_bytes, 0);
    }

  cumem_buffer_set_stream (worker->buffer, pick_stream (worker));
  if (one_in (worker, 4))
    test_ok (cumem_buffer_append_data (worker->buffer, part.bytes, part.size, &error));
  else
    test_ok (cumem_buffer_append (worker->buffer, part.memory, &error));
  g_byte_array_append (worker->buffer_bytes, part.bytes, part.size);
}

static CumemMemory *
get_shared (Model *model, guint index)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&model->lock);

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
    gsize per_thousand;
  } operations[] = {
    { op_copy, 340 },        { op_copy_from_temporaries, 30 },
    { op_fill, 150 },        { op_read, 100 },
    { op_drop, 100 },        { op_ranges, 70 },
    { op_view, 50 },         { op_append, 50 },
    { op_write, 40 },        { op_use_shared, 40 },
    { op_map, 19 },          { op_stall, 1 },
    { op_close_shared, 10 },
  };
  gsize choice = random_below (worker, 1000);
  gsize i = 0;

  for (; choice >= operations[i].per_thousand; i++)
    choice -= operations[i].per_thousand;
  operations[i].func (worker);
}
