/* Random programs, run on Cumem and on plain byte arrays at once. Any difference ends the process. */

#pragma once

#include "tests/support/support.h"

#define N_STREAMS 4
#define N_SLOTS 16
#define N_SHARED 4
#define MAX_WORKERS 8
#define STRIPE_SIZE ((gsize) 3001)
#define SHARED_SIZE ((gsize) 2048)

/* The state that all worker threads of one run share. */
typedef struct
{
  CumemStream *streams[N_STREAMS];
  CumemPool *pools[TEST_N_KINDS];
  /* Each worker has a stripe of these to itself, so all of them write to one history. */
  CumemMemory *striped[TEST_N_KINDS];
  /* Anybody closes and replaces these at any time. Each always holds its index in every byte. */
  CumemMemory *shared[N_SHARED];
  GMutex lock; /* guards `shared` */
} Model;

Model *model_new (void);
void model_free (Model *model);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (Model, model_free)

/* Runs that many operations in all, on that many threads, and then compares every byte. */
void model_run (Model *model, guint n_workers, guint64 n_operations, guint32 seed);

/* The rest is shared by run.c and operations.c. */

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
  Model *model;
  guint index;
  GRand *rand;
  char *where; /* names the seed in a failure */
  Slot slots[N_SLOTS];
  CumemBuffer *buffer;
  GByteArray *buffer_bytes;
  guint pending;
} Worker;

void slot_clear (Slot *slot);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Slot, slot_clear)

CumemMemory *model_new_shared (Model *model, guint index);
void worker_allocate (Worker *worker, Slot *slot);
void worker_run_operation (Worker *worker);
void worker_check_buffer (Worker *worker);
