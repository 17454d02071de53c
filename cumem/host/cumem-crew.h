/* The threads of one pipelined transfer, in proportion to what the other end of the pipeline can take. The crew grows
 * while none of its threads has to wait for that end, and shrinks by as many as stand idle. */
#pragma once

#include "cumem/host/cumem-parallel.h"

typedef struct
{
  /*< private >*/
  CumemParallel parallel;
  int most;
  /* All atomic. The counts include the caller, and helpers that are asked for and have not come yet. */
  int n_wanted, n_present;
  gint64 waited;      /* by all threads since the last review, in microseconds */
  gint64 last_review; /* 0 before the first */
} CumemCrew;

/* Asks for `n_threads` - 1 helpers, which call the function. The caller then does its own share, and finishes. */
void cumem_crew_start (CumemCrew *self, guint n_threads, guint max_threads, CumemParallelFunc func, gpointer data);
void cumem_crew_finish (CumemCrew *self);

/* For a helper between two pieces. After TRUE it is no longer counted, and returns. */
gboolean cumem_crew_dismisses (CumemCrew *self);
/* For a helper that returns for lack of work. */
void cumem_crew_leave (CumemCrew *self);
/* For a thread that has found work: asks for the helpers that are missing. */
void cumem_crew_fill (CumemCrew *self);

void cumem_crew_note_wait (CumemCrew *self, gint64 microseconds);
/* Sets the size of the crew by the waits since the last call. */
void cumem_crew_review (CumemCrew *self);

/* A helper that loses its core in the middle of a piece holds its caller up for a whole time slice. So after a transfer
 * that took longer than its caller alone would have, the cores count as busy for a multiple of the loss. */
void cumem_crew_note_loss (gint64 microseconds);
gboolean cumem_crew_are_cores_busy (void);
