/* Random programs, run on Cumem and on plain byte arrays at once. Any difference ends the process. */

#pragma once

#include "tests/support/support.h"

#define N_STREAMS 4
#define N_SLOTS 16
#define N_SHARED 4
#define MAX_PLAYERS 8
#define STRIPE_SIZE ((gsize) 3001)
#define SHARED_SIZE ((gsize) 2048)

/* What the players of one game share. */
typedef struct
{
  CumemStream *streams[N_STREAMS];
  CumemPool *pools[TEST_N_KINDS];
  /* Each player has a stripe of these to itself, so all of them write to one history. */
  CumemMemory *striped[TEST_N_KINDS];
  /* Anybody closes and replaces these at any time. Each always holds its index in every byte. */
  CumemMemory *shared[N_SHARED];
  GMutex lock; /* guards `shared` */
} Table;

Table *table_new (void);
void table_free (Table *table);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (Table, table_free)

/* Runs that many operations in all, on that many threads, and then compares every byte. */
void table_play (Table *table, guint n_players, guint64 n_operations, guint32 seed);

/* The rest is between the table and the moves. */

/* A memory, and the bytes that it must hold. Views share their parent's array. */
typedef struct
{
  CumemMemory *memory;
  guint8 *array; /* a GRcBox */
  guint8 *bytes;
  gsize size;
} Slot;

typedef struct
{
  Table *table;
  guint index;
  GRand *rand;
  char *where; /* names the seed in a failure */
  Slot slots[N_SLOTS];
  CumemBuffer *buffer;
  GByteArray *buffer_bytes;
  guint pending;
} Player;

void slot_clear (Slot *slot);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Slot, slot_clear)

CumemMemory *table_new_shared (Table *table, guint index);
void player_allocate (Player *player, Slot *slot);
void player_move (Player *player);
void player_check_buffer (Player *player);
