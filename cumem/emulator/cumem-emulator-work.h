/* The emulator's queued work. The rules of cumem-emulator-private.h hold. */
#pragma once

#include "cumem/emulator/cumem-emulator-private.h"

/* A GRcBox. */
struct EmuStream
{
  EmuObject object;
  EmuContext *context;
  int priority;
  gboolean blocking; /* ordered with the legacy stream */
  gboolean legacy;
  gboolean hidden; /* it has no handle, and only waits for others */

  GQueue operations;
  guint64 n_queued; /* since the stream was created */
  guint64 n_done;
  gboolean running;
  GList busy_link;

  CUstreamCaptureStatus capture;
  CUstreamCaptureMode capture_mode;
  const EmuThread *capture_thread; /* only compared */
};

/* A position in a stream: the end of its first `count` operations. Holds a reference to the stream. A point
 * without a stream has passed. */
typedef struct
{
  EmuStream *stream;
  guint64 count;
} EmuPoint;

typedef struct EmuOperation EmuOperation;

/* The start of a zeroed block from g_malloc(). All of the first five fields are optional. */
struct EmuOperation
{
  EmuPoint after;
  /* Touches memory, without the lock, unless the context is lost. FALSE is an illegal address. */
  gboolean (*run) (gpointer operation);
  /* Calls the user's code, on a worker and without the lock, even if the context is lost. */
  void (*call) (gpointer operation);
  /* Runs last, with the lock, even if the context is lost. */
  void (*finish) (gpointer operation);
  /* On a device without concurrent access, it keeps the CPU from all managed memory. */
  gboolean takes_managed;

  CUresult error;  /* why it was discarded, if it was */
  gint64 earliest; /* when it may run if a caller waits for it */
  gint64 due;      /* when it runs otherwise */
  GList link;
};

/* cumem-emulator-queue.c */

void emu_queue_configure (void);
/* Takes the operation. Waits if the stream is full. */
CUresult emu_queue_submit (EmuStream *stream, EmuOperation *operation);
void emu_queue_discard (const EmuContext *context, CUresult error);
/* Waits for the context's streams, or just for those that are ordered with the legacy stream. */
void emu_queue_drain (const EmuContext *context, gboolean only_blocking);
void emu_queue_drain_device (const EmuDevice *device);
/* The stream whose next operation is due first, and when. */
EmuStream *emu_queue_peek (gint64 *due);
/* Runs the stream's next operation. Waits. */
void emu_queue_step (EmuStream *stream);

EmuPoint emu_point_at_end (EmuStream *stream);
/* The end of all the context's streams. */
EmuPoint emu_point_after_context (EmuContext *context);
EmuPoint emu_point_copy (EmuPoint point);
void emu_point_clear (EmuPoint *point);
gboolean emu_point_has_passed (EmuPoint point);
/* Waits, and clears the point. */
void emu_point_await (EmuPoint point);

/* cumem-emulator-worker.c */

/* Whether there is a worker, or one could be started. */
gboolean emu_workers_start (void);
/* Makes sure that a worker is awake at that time. */
void emu_workers_wake (gint64 due);
/* Calls the user's code from a worker, while the others go on. Waits. */
void emu_workers_run_callback (EmuOperation *operation);

/* cumem-emulator-stream.c */

EmuStream *emu_stream_new_hidden (EmuContext *context);
void emu_stream_unref (EmuStream *stream);
/* Makes it the call's stream, and its context the call's context. May wait. */
CUresult emu_call_find_stream (EmuCall *call, CUstream handle);
/* The same for a call that queues or awaits work, which a capture may forbid. */
CUresult emu_call_use_stream (EmuCall *call, CUstream handle);
/* The result of a wait or a query that has found its work ended. May wait. */
CUresult emu_call_end_wait (EmuCall *call);
/* Waits for the call's stream. */
CUresult emu_call_synchronize (EmuCall *call);

/* cumem-emulator-capture.c: each check invalidates the captures that conflict with the call. */

CUresult emu_capture_check_unsafe_call (void);
CUresult emu_capture_check_context (const EmuContext *context);
CUresult emu_capture_check_legacy (const EmuContext *context);
/* For what cannot be captured. */
CUresult emu_capture_check_stream (EmuStream *stream);
void emu_capture_abandon (EmuStream *stream);
