/* The operations of a random program. Each does the same to a memory and to its byte array. */

#include "config.h"

#include "tests/stress/model/model.h"

#include <string.h>

#define MAX_RANGES 8
#define MAX_BUFFER (96 * KIB)

/* From 0 to n - 1. */
static gsize
below (Player *player, gsize n)
{
  return g_rand_int (player->rand) % n;
}

static gboolean
one_in (Player *player, gsize n)
{
  return below (player, n) == 0;
}

static Slot *
pick_slot (Player *player)
{
  return &player->slots[below (player, N_SLOTS)];
}

/* The stripes of device and pinned memory stay for the whole game. */
static Slot *
pick_replaceable (Player *player)
{
  gsize index = below (player, N_SLOTS);

  return &player->slots[index == CUMEM_MEMORY_KIND_DEVICE || index == CUMEM_MEMORY_KIND_PINNED ? N_SLOTS - 1 : index];
}

static CumemStream *
pick_stream (Player *player)
{
  return one_in (player, 8) ? NULL : player->table->streams[below (player, N_STREAMS)];
}

/* The kinds that cost a GPU a system call or a page fault are rare. */
static CumemMemoryKind
pick_kind (Player *player)
{
  gsize roll = below (player, 100);

  if (roll < 50)
    return CUMEM_MEMORY_KIND_DEVICE;
  if (roll < 86)
    return CUMEM_MEMORY_KIND_PINNED;
  if (roll < 95)
    return CUMEM_MEMORY_KIND_HOST;
  return roll < 98 ? CUMEM_MEMORY_KIND_MANAGED : CUMEM_MEMORY_KIND_REGISTERED;
}

/* Few sizes, so that dropped blocks are soon handed out again. */
static gsize
pick_size (Player *player)
{
  if (one_in (player, 1000))
    return 2 * MIB + below (player, MIB);
  if (one_in (player, 50))
    return below (player, 200 * KIB);
  return (1024 << below (player, 3)) - below (player, 64);
}

static gsize
pick_length (Player *player, gsize limit)
{
  return one_in (player, 3) ? limit : below (player, limit + 1);
}

/* A view of that size, anywhere in the slot. */
static Slot
pick_part (Player *player, const Slot *slot, gsize size)
{
  gsize offset = below (player, slot->size - size + 1);

  return (Slot){ test_view (slot->memory, offset, size), g_rc_box_acquire (slot->array), slot->bytes + offset, size };
}

static Slot
pick_any_part (Player *player)
{
  Slot *slot = pick_slot (player);

  return pick_part (player, slot, pick_length (player, slot->size));
}

/* Async calls */

typedef struct
{
  Player *player;
  gboolean (*finish) (CumemMemory *memory, GAsyncResult *result, GError **error);
  GBytes *expected; /* of a read, which has no finish function here */
} Pending;

static Pending *
pending_new (Pending pending)
{
  pending.player->pending++;
  return g_memdup2 (&pending, sizeof pending);
}

static void
on_done (GObject *source, GAsyncResult *result, gpointer data)
{
  g_autofree Pending *pending = data;
  g_autoptr (GBytes) expected = pending->expected;
  g_autoptr (GBytes) bytes = NULL;

  pending->player->pending--;
  if (expected == NULL)
    {
      test_ok (pending->finish (CUMEM_MEMORY (source), result, &error));
      return;
    }
  test_ok (bytes = cumem_memory_read_bytes_finish (CUMEM_MEMORY (source), result, &error));
  g_assert_cmpuint (g_bytes_get_size (bytes), ==, g_bytes_get_size (expected));
  test_assert_same_at (pending->player->where, g_bytes_get_data (bytes, NULL), g_bytes_get_data (expected, NULL),
                       g_bytes_get_size (bytes));
}

/* Moves */

static void
write_slot (Player *player, Slot *slot)
{
  g_autoptr (GBytes) bytes = NULL;

  test_random_fill (slot->bytes, slot->size, g_rand_int (player->rand));
  if (!one_in (player, 6))
    {
      test_ok (cumem_memory_write (slot->memory, 0, slot->bytes, slot->size, &error));
      return;
    }
  bytes = g_bytes_new (slot->bytes, slot->size);
  cumem_memory_write_bytes_async (slot->memory, 0, bytes, NULL, on_done,
                                  pending_new ((Pending){ player, cumem_memory_write_bytes_finish }));
}

void
player_allocate (Player *player, Slot *slot)
{
  CumemMemoryKind kind = pick_kind (player);
  CumemAllocFlags flags = one_in (player, 2) ? CUMEM_ALLOC_FLAGS_ZEROED : CUMEM_ALLOC_FLAGS_NONE;

  slot->size = pick_size (player);
  slot->bytes = slot->array = g_rc_box_alloc0 (slot->size + 1);
  if (one_in (player, 200))
    flags |= CUMEM_ALLOC_FLAGS_DEDICATED;

  if (kind == CUMEM_MEMORY_KIND_REGISTERED)
    slot->memory = test_memory_new (kind, slot->size);
  else
    test_ok (slot->memory =
                 cumem_pool_alloc (player->table->pools[kind], slot->size, flags, pick_stream (player), &error));
  if (kind == CUMEM_MEMORY_KIND_REGISTERED || !(flags & CUMEM_ALLOC_FLAGS_ZEROED))
    write_slot (player, slot);
}

/* It does not look at the bytes first, which would wait for their work. */
static void
move_drop (Player *player)
{
  Slot *slot = pick_replaceable (player);

  if (one_in (player, 2))
    {
      cumem_memory_close (slot->memory);
      test_fails (cumem_memory_set_uint8 (slot->memory, 0, NULL, &error), CUMEM_ERROR_CLOSED);
    }
  slot_clear (slot);
  player_allocate (player, slot);
}

static void
move_view (Player *player)
{
  Slot *parent = pick_slot (player);
  Slot view = pick_part (player, parent, parent->size - below (player, parent->size / 2 + 1));
  Slot *slot = pick_replaceable (player);

  slot_clear (slot);
  *slot = view;
}

static void
move_copy (Player *player)
{
  Slot *to = pick_slot (player);
  Slot *from = pick_slot (player);
  gsize size = pick_length (player, MIN (to->size, from->size));
  g_auto (Slot) destination = pick_part (player, to, size);
  g_auto (Slot) source = pick_part (player, from, size);

  if (one_in (player, 20))
    cumem_memory_copy_from_async (destination.memory, source.memory, NULL, on_done,
                                  pending_new ((Pending){ player, cumem_memory_copy_from_finish }));
  else
    test_ok (cumem_memory_copy_from (destination.memory, source.memory, pick_stream (player), &error));
  memmove (destination.bytes, source.bytes, size);
}

/* Each source is dropped with its copy still queued, and the next may get the same block. */
static void
move_through_temporaries (Player *player)
{
  Slot *to = pick_slot (player);

  for (guint i = 0; i < 2; i++)
    {
      g_auto (Slot) part = pick_part (player, to, MIN (to->size, KIB));
      CumemStream *stream = pick_stream (player);
      g_autoptr (CumemMemory) source = NULL;

      test_random_fill (part.bytes, part.size, g_rand_int (player->rand));
      test_ok (source =
                   cumem_pool_alloc (player->table->pools[CUMEM_MEMORY_KIND_PINNED], part.size, 0, stream, &error));
      test_ok (cumem_memory_write (source, 0, part.bytes, part.size, &error));
      test_ok (cumem_memory_copy_from (part.memory, source, stream, &error));
    }
}

static void
move_fill (Player *player)
{
  static const gsize lengths[] = { 1, 1, 2, 3, 4, 8, 16, 24, 100 };
  gsize length = lengths[below (player, G_N_ELEMENTS (lengths))];
  Slot *slot = pick_slot (player);
  g_auto (Slot) part = pick_part (player, slot, pick_length (player, slot->size / length) * length);
  g_autoptr (GBytes) bytes = NULL;
  guint8 pattern[100];

  test_random_fill (pattern, length, g_rand_int (player->rand));
  bytes = g_bytes_new (pattern, length);
  if (one_in (player, 20))
    cumem_memory_set_async (part.memory, bytes, NULL, on_done,
                            pending_new ((Pending){ player, cumem_memory_set_finish }));
  else
    test_ok (cumem_memory_set (part.memory, bytes, pick_stream (player), &error));

  memcpy (part.bytes, pattern, MIN (length, part.size));
  for (gsize done = length; done < part.size; done *= 2)
    memcpy (part.bytes + done, part.bytes, MIN (done, part.size - done));
}

static void
move_ranges (Player *player)
{
  Slot *to = pick_slot (player);
  Slot *from = pick_slot (player);
  g_autofree guint8 *before = memcpy (g_malloc (from->size + 1), from->bytes, from->size);
  gsize n_ranges = 1 + below (player, MAX_RANGES);
  gsize lane = to->size / n_ranges;
  gsize first = below (player, n_ranges);
  CumemRange ranges[MAX_RANGES];

  for (gsize i = 0; i < n_ranges; i++)
    {
      CumemRange *range = &ranges[i];

      range->size = pick_length (player, MIN (lane, from->size));
      range->offset = (first + i) % n_ranges * lane + below (player, lane - range->size + 1);
      range->source_offset = below (player, from->size - range->size + 1);
      memcpy (to->bytes + range->offset, before + range->source_offset, range->size);
    }
  test_ok (cumem_memory_copy_ranges (to->memory, from->memory, ranges, n_ranges, pick_stream (player), &error));
}

static void
move_write (Player *player)
{
  g_auto (Slot) part = pick_any_part (player);

  write_slot (player, &part);
}

static void
move_read (Player *player)
{
  g_auto (Slot) part = pick_any_part (player);

  if (one_in (player, 6))
    cumem_memory_read_bytes_async (part.memory, 0, part.size, NULL, on_done,
                                   pending_new ((Pending){ player, NULL, g_bytes_new (part.bytes, part.size) }));
  else
    test_assert_data_at (player->where, part.memory, part.bytes, part.size);
}

static void
move_map (Player *player)
{
  g_auto (Slot) part = pick_any_part (player);
  guint8 *data;

  if (cumem_memory_get_kind (part.memory) == CUMEM_MEMORY_KIND_DEVICE)
    return;
  test_ok (data = cumem_memory_map (part.memory, CUMEM_ACCESS_READ_WRITE, &error));
  test_assert_same_at (player->where, data, part.bytes, part.size);
  test_random_fill (part.bytes, part.size, g_rand_int (player->rand));
  memcpy (data, part.bytes, part.size);
  cumem_memory_unmap (part.memory, CUMEM_ACCESS_READ_WRITE);
}

void
player_check_buffer (Player *player)
{
  g_autoptr (CumemMemory) contents = NULL;

  if (player->buffer == NULL)
    return;
  test_ok (contents = cumem_buffer_get_memory (player->buffer, &error));
  test_assert_data_at (player->where, contents, player->buffer_bytes->data, player->buffer_bytes->len);
}

static void
move_append (Player *player)
{
  Slot *slot = pick_slot (player);
  g_auto (Slot) part = pick_part (player, slot, pick_length (player, MIN (slot->size, MAX_BUFFER)));

  if (player->buffer == NULL || player->buffer_bytes->len > MAX_BUFFER)
    {
      CumemPool *pool = player->table->pools[pick_kind (player)];

      player_check_buffer (player);
      g_clear_object (&player->buffer);
      player->buffer = cumem_buffer_new (pool != NULL ? pool : player->table->pools[CUMEM_MEMORY_KIND_HOST], NULL);
      g_byte_array_set_size (player->buffer_bytes, 0);
    }

  cumem_buffer_set_stream (player->buffer, pick_stream (player));
  if (one_in (player, 4))
    test_ok (cumem_buffer_append_data (player->buffer, part.bytes, part.size, &error));
  else
    test_ok (cumem_buffer_append (player->buffer, part.memory, &error));
  g_byte_array_append (player->buffer_bytes, part.bytes, part.size);
}

static CumemMemory *
get_shared (Table *table, guint index)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&table->lock);

  return g_object_ref (table->shared[index]);
}

/* Another thread may close it meanwhile. The call then works in full, or gives CLOSED and changes nothing. */
static void
move_use_shared (Player *player)
{
  guint index = below (player, N_SHARED);
  g_autoptr (CumemMemory) shared = get_shared (player->table, index);
  g_autoptr (GError) error = NULL;
  Slot *slot = pick_slot (player);

  if (slot->size < SHARED_SIZE)
    cumem_memory_set_uint8 (shared, index, pick_stream (player), &error);
  else
    {
      g_auto (Slot) part = pick_part (player, slot, SHARED_SIZE);

      if (cumem_memory_copy_from (part.memory, shared, pick_stream (player), &error))
        memset (part.bytes, (int) index, SHARED_SIZE);
    }
  if (error != NULL)
    g_assert_error (error, CUMEM_ERROR, CUMEM_ERROR_CLOSED);
}

static void
move_close_shared (Player *player)
{
  Table *table = player->table;
  guint index = below (player, N_SHARED);
  g_autoptr (CumemMemory) closed = get_shared (table, index);
  g_autoptr (CumemMemory) fresh = NULL;
  g_autoptr (CumemMemory) former = NULL;

  cumem_memory_close (closed);
  fresh = table_new_shared (table, index);
  g_mutex_lock (&table->lock);
  former = table->shared[index];
  table->shared[index] = g_steal_pointer (&fresh);
  g_mutex_unlock (&table->lock);
}

/* A GPU keeps up with the calls unless something holds it back. */
static void
move_stall (Player *player)
{
  test_stall (player->table->streams[below (player, N_STREAMS)], 1);
}

void
player_move (Player *player)
{
  static const struct
  {
    void (*func) (Player *player);
    gsize per_thousand;
  } moves[] = {
    { move_copy, 340 },        { move_through_temporaries, 30 },
    { move_fill, 150 },        { move_read, 100 },
    { move_drop, 100 },        { move_ranges, 70 },
    { move_view, 50 },         { move_append, 50 },
    { move_write, 40 },        { move_use_shared, 40 },
    { move_map, 19 },          { move_stall, 1 },
    { move_close_shared, 10 },
  };
  gsize roll = below (player, 1000);
  gsize i = 0;

  for (; roll >= moves[i].per_thousand; i++)
    roll -= moves[i].per_thousand;
  moves[i].func (player);
}
