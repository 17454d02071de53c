/* The other library: contexts, streams, memory and kernels of its own, made with the driver alone. Its kernels are the
 * driver's copies and memsets behind a delay, so they run on the emulator too. Cumem is never told of them. */

#pragma once

#include "cumem/driver/cumem-driver.h"
#include "tests/support/support.h"

#define MAX_KERNEL_SIZE (8 * KIB)
#define N_CELLS 8
#define CELL_SIZE (4 * KIB)

typedef struct _Slot Slot;
typedef struct _Worker Worker;

enum
{
  PRIMARY,
  WRAPPED,
  N_CONTEXTS,
};

enum
{
  LEGACY,
  PER_THREAD,
  SECOND_THREAD, /* the per-thread stream of another thread */
  SIDE,
  MADE_BY_CUMEM,
  STREAMS_PER_CONTEXT,
};

/* A stream is a number, and a set of streams has those bits. */
#define N_LIBRARY_STREAMS (N_CONTEXTS * STREAMS_PER_CONTEXT)
#define STREAM_ID(context, kind) ((context) *STREAMS_PER_CONTEXT + (kind))
#define STREAM_BIT(stream) (1U << (stream))
#define ALL_STREAMS (STREAM_BIT (N_LIBRARY_STREAMS) - 1)

typedef struct
{
  const CumemDriver *driver;
  CumemContext *contexts[N_CONTEXTS];
  CumemStream *streams[N_LIBRARY_STREAMS];
} Library;

/* Device memory of the library's, for Cumem to import. */
typedef struct
{
  guint context;
  CUdeviceptr address;
  guint8 *array; /* a GRcBox with the bytes that it must hold */
  int imports;   /* atomic; those whose owner has not been released */
} Cell;

/* What the library keeps for one worker. */
typedef struct
{
  Cell cells[N_CELLS];
  GQueue kernels;  /* those that it has not waited for */
  guint8 *staging; /* pinned; what kernels copy from and to */
  gsize staging_used;
  GThreadPool *second_thread;
  GAsyncQueue *replies;
} LibraryUser;

/* The stream is one that Cumem made in the primary context. */
Library *library_new (CumemStream *stream);
void library_free (Library *library);

void library_start (Worker *worker);
void library_stop (Worker *worker);

/* Reads or writes the slot's bytes, which are at that address of that context. A read is checked later. */
void library_launch (Worker *worker, guint stream, const Slot *slot, guint context, guint64 address, gboolean writes);
/* Waits for those streams, and checks what their kernels have read. */
void library_synchronize (Worker *worker, guint streams);

/* The streams with kernels that conflict with that access, and that one of `streams` is not known to follow. */
guint library_find_conflicts (Worker *worker, const Slot *slot, gboolean writes, guint streams);
/* From now on those streams follow the kernels that lie within these bytes. One that reaches past them is left out: an
 * async call that the CPU carries out orders nothing on other bytes. */
void library_note_order (Worker *worker, const Slot *slot, guint streams);
