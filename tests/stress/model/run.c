/* Sets a game up, runs its players and checks the end. */

#include "config.h"

#include "tests/stress/model/model.h"

/* Small enough that blocks also go back to the driver while work on them is queued. */
#define MAX_CACHED (4 * MIB)
#define MAX_PENDING 32

typedef struct
{
  Player player;
  guint64 n_operations;
} Seat;

CumemMemory *
table_new_shared (Table *table, guint index)
{
  CumemMemoryKind kind = index % 2 == 0 ? CUMEM_MEMORY_KIND_DEVICE : CUMEM_MEMORY_KIND_PINNED;
  CumemMemory *memory;

  test_ok (memory = cumem_pool_alloc (table->pools[kind], SHARED_SIZE, 0, table->streams[index], &error));
  test_ok (cumem_memory_set_uint8 (memory, index, table->streams[index], &error));
  return memory;
}

Table *
table_new (void)
{
  Table *table = g_new0 (Table, 1);

  g_mutex_init (&table->lock);
  for (guint i = 0; i < N_STREAMS; i++)
    table->streams[i] = test_stream_new ();
  for (CumemMemoryKind kind = 0; kind < TEST_N_KINDS; kind++)
    {
      table->striped[kind] = test_memory_new (kind, MAX_PLAYERS * STRIPE_SIZE);
      if (kind == CUMEM_MEMORY_KIND_REGISTERED)
        continue;
      test_ok (table->pools[kind] = cumem_pool_new (test_context (), kind, &error));
      cumem_pool_set_max_cached (table->pools[kind], MAX_CACHED);
    }
  for (guint i = 0; i < N_SHARED; i++)
    table->shared[i] = table_new_shared (table, i);
  return table;
}

void
table_free (Table *table)
{
  for (guint i = 0; i < N_SHARED; i++)
    g_object_unref (table->shared[i]);
  for (CumemMemoryKind kind = 0; kind < TEST_N_KINDS; kind++)
    {
      if (table->pools[kind] != NULL)
        test_eventually (cumem_pool_get_used (table->pools[kind]) == 0);
      g_clear_object (&table->pools[kind]);
      g_object_unref (table->striped[kind]);
    }
  for (guint i = 0; i < N_STREAMS; i++)
    g_object_unref (table->streams[i]);
  g_mutex_clear (&table->lock);
  g_free (table);
}

void
slot_clear (Slot *slot)
{
  g_clear_object (&slot->memory);
  g_clear_pointer (&slot->array, g_rc_box_release);
}

/* The first slots start as the player's stripes. */
static void
deal (Player *player)
{
  for (guint i = 0; i < N_SLOTS; i++)
    {
      Slot *slot = &player->slots[i];

      if (i >= TEST_N_KINDS)
        {
          player_allocate (player, slot);
          continue;
        }
      slot->memory = test_view (player->table->striped[i], player->index * STRIPE_SIZE, STRIPE_SIZE);
      slot->bytes = slot->array = g_rc_box_alloc0 (STRIPE_SIZE);
      slot->size = STRIPE_SIZE;
      test_ok (cumem_memory_set_uint8 (slot->memory, 0, NULL, &error));
    }
}

static gpointer
play (gpointer data)
{
  Seat *seat = data;
  Player *player = &seat->player;
  g_autoptr (GMainContext) context = g_main_context_new ();

  g_main_context_push_thread_default (context);
  deal (player);
  for (guint64 i = 0; i < seat->n_operations; i++)
    {
      player_move (player);
      while (player->pending > MAX_PENDING)
        g_main_context_iteration (context, TRUE);
    }
  while (player->pending > 0)
    g_main_context_iteration (context, TRUE);

  player_check_buffer (player);
  for (guint i = 0; i < N_SLOTS; i++)
    {
      test_assert_data_at (player->where, player->slots[i].memory, player->slots[i].bytes, player->slots[i].size);
      slot_clear (&player->slots[i]);
    }
  g_clear_object (&player->buffer);
  g_main_context_pop_thread_default (context);
  return NULL;
}

void
table_play (Table *table, guint n_players, guint64 n_operations, guint32 seed)
{
  Seat seats[MAX_PLAYERS];
  GThread *threads[MAX_PLAYERS];

  for (guint i = 0; i < n_players; i++)
    {
      Player player = { table, i, g_rand_new_with_seed (seed + i), .buffer_bytes = g_byte_array_new () };

      player.where = g_strdup_printf ("Seed %u, thread %u of %u", seed, i + 1, n_players);
      seats[i] = (Seat){ player, n_operations / n_players };
      threads[i] = g_thread_new ("player", play, &seats[i]);
    }
  for (guint i = 0; i < n_players; i++)
    {
      g_thread_join (threads[i]);
      g_rand_free (seats[i].player.rand);
      g_byte_array_unref (seats[i].player.buffer_bytes);
      g_free (seats[i].player.where);
    }
}
