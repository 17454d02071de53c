/* Random programs, run on Cumem and on plain byte arrays at once. Any difference ends the process. */

#pragma once

#include "tests/stress/model/library.h"
#include "tests/support/files.h"

#define N_STREAMS 4
#define N_SLOTS 16
#define N_SHARED 4
#define N_SHARES 4
#define N_REGISTERED_PAGES 3
#define FILE_BYTES (256 * KIB)
#define MAX_WORKERS 8
#define STRIPE_SIZE ((gsize) 3001)
#define SHARED_SIZE ((gsize) 2048)

/* The state that all worker threads of one run share. */
typedef struct
{
  CumemStream *streams[N_STREAMS];
  CumemPool *pools[TEST_N_KINDS];
  Library *library;
  CumemPool *wrapped_pools[TEST_N_KINDS]; /* of the library's own context; only for device and pinned memory */
  TestFolder *folder;
  GFile *file; /* what every load reads */
  GBytes *file_bytes;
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

/* The rest is shared by the files of this folder. */

/* A memory, and the bytes that it must hold. Views share their parent's array. */
struct _Slot
{
  CumemMemory *memory; /* NULL if only the range is meant */
  guint8 *array;       /* a GRcBox */
  guint8 *bytes;
  gsize size;
  gboolean striped; /* other threads use its block too */
};

/* A live import or export. */
typedef struct
{
  Slot slot;       /* without a memory if there is none */
  guint64 address; /* as the library has it */
  guint ordered;   /* the streams that stay ordered with Cumem's work */
  gboolean imported;
  gpointer export;
  GDestroyNotify end_export;
} Share;

struct _Worker
{
  Model *model;
  guint index;
  GRand *rand;
  char *where; /* names the seed in a failure */
  Slot slots[N_SLOTS + N_REGISTERED_PAGES];
  guint8 *pages; /* the last slots' memory, each registered by itself, and then a page that is not */
  CumemBuffer *buffer;
  GByteArray *buffer_bytes;
  CumemArray *array;
  guint8 *array_bytes;
  guint n_saves;
  GQueue pending; /* of Pending */
  Share shares[N_SHARES];
  LibraryUser user;
};

/* run.c */

void slot_clear (Slot *slot);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Slot, slot_clear)
Slot slot_view (const Slot *slot, gsize offset, gsize size);
/* The same bytes, without holding the memory. */
Slot slot_copy_range (const Slot *slot);
CumemMemory *model_new_shared (Model *model, guint index);

static inline gboolean
slots_overlap (const Slot *a, const Slot *b)
{
  return a->array == b->array && a->array != NULL &&
         MAX (a->bytes, b->bytes) < MIN (a->bytes + a->size, b->bytes + b->size);
}

static inline gboolean
slot_is_pageable (const Slot *slot)
{
  return cumem_memory_get_kind (slot->memory) == CUMEM_MEMORY_KIND_HOST;
}

/* choices.c */

/* From 0 to n - 1. */
gsize random_below (Worker *worker, gsize n);
gboolean one_in (Worker *worker, gsize n);
Slot *pick_slot (Worker *worker);
Slot *pick_replaceable (Worker *worker);
CumemStream *pick_stream (Worker *worker);
CumemStream *pick_stream_of_any_context (Worker *worker);
CumemMemoryKind pick_kind (Worker *worker);
gsize pick_size (Worker *worker);
gsize pick_length (Worker *worker, gsize limit);
/* A view of that size, anywhere in the slot. */
Slot pick_part (Worker *worker, const Slot *slot, gsize size);
Slot pick_any_part (Worker *worker, gsize limit);

/* pending.c: the async calls that have not completed. */

typedef gboolean (*FinishFunc) (CumemMemory *memory, GAsyncResult *result, GError **error);

typedef struct
{
  Worker *worker;
  Slot destination, source; /* either may be empty */
  gboolean on_cpu;          /* the CPU carries it out, or it follows such a call */
  FinishFunc finish;        /* for on_written() */
  GBytes *expected;         /* of a read */
  GFile *file;              /* of a save */
  guint8 *data;             /* of a GIO stream's call */
} Pending;

/* The destination, the source and the finish function may be NULL. */
Pending *pending_new_write (Worker *worker, const Slot *destination, const Slot *source, gboolean on_gpu,
                            FinishFunc finish);
Pending *pending_new_read (Worker *worker, const Slot *source);
void on_written (GObject *source, GAsyncResult *result, gpointer pending);
void pending_end_read (Pending *pending, const char *call, GBytes *bytes);
void pending_end (Pending *pending);
/* Until no more than that many are left. */
void wait_for_calls (Worker *worker, guint n_left);
/* Until the other library may use the bytes. */
void wait_for_cpu_writes (Worker *worker, const Slot *slot);

/* operations.c */

void worker_allocate (Worker *worker, Slot *slot);
void worker_run_operation (Worker *worker);
void write_slot (Worker *worker, Slot *slot);
void read_slot (Worker *worker, Slot *slot);
/* Checks and overwrites the slot's bytes, which are at that pointer. */
void use_on_cpu (Worker *worker, Slot *slot, guint8 *data);

/* io.c */

void worker_register_pages (Worker *worker);
void worker_check_buffer (Worker *worker);
void save_slot (Worker *worker, Slot *slot);
void op_append (Worker *worker);
void op_save (Worker *worker);
void op_load (Worker *worker);
void op_batch (Worker *worker);
void op_input_stream (Worker *worker);
void op_output_stream (Worker *worker);
void op_raw_pointer (Worker *worker);

/* tensors.c */

void worker_drop_array (Worker *worker);
void op_tensor (Worker *worker);
void op_array (Worker *worker);

/* sharing.c */

/* Those of the live imports and exports of any of these bytes. */
guint get_ordered_streams (Worker *worker, const Slot *slot);
/* For a Cumem call on all of these bytes: it orders the library's streams with each other. */
void note_call (Worker *worker, const Slot *slot);
void share_release (Worker *worker, Share *share);
void op_import (Worker *worker);
void op_export (Worker *worker);
void op_export_to_cpu (Worker *worker);
void op_release (Worker *worker);
void op_kernel (Worker *worker);
