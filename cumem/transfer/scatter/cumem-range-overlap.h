/* Finds overlaps among the intervals that a list of runs writes and reads, in linear time. */
#pragma once

#include <glib.h>

/* Not empty. */
typedef struct
{
  guint64 start, end;
} CumemInterval;

/* A range that is not empty. Its size is the step to the next one's position. */
typedef struct
{
  guint64 offset, source_offset;
  guint64 position; /* among all the bytes of the copy */
} CumemRun;

typedef struct
{
  CumemRun *runs; /* with one more, for the last position */
  gsize n_runs;
  CumemInterval written, read; /* the offsets that bound all runs */
  guint cell_shift;            /* counted from written.start, every run writes whole cells of 2^cell_shift bytes */
} CumemRunList;

static inline gsize
cumem_run_get_size (const CumemRun *run)
{
  return run[1].position - run->position;
}

typedef enum
{
  CUMEM_OVERLAP_NONE,
  CUMEM_OVERLAP_READ,  /* a read overlaps a write */
  CUMEM_OVERLAP_WRITE, /* two writes overlap */
} CumemOverlap;

/* What the search may need beside the runs, in bytes for each. */
#define CUMEM_INTERVAL_WORKSPACE (3 * sizeof (CumemInterval) + 2 * sizeof (guint32))

/* The worst overlap of from 1 to 2^31 runs, whose offsets count from these two addresses. For CUMEM_OVERLAP_WRITE,
 * *where is an offset that two runs write. */
CumemOverlap cumem_runs_find_overlap (const CumemRunList *list, guint64 destination, guint64 source, gpointer workspace,
                                      guint64 *where);

/* Sorts up to 2^31 intervals. FALSE if two of them hold *where. With the workspace they take CUMEM_INTERVAL_WORKSPACE. */
gboolean cumem_intervals_sort_disjoint (CumemInterval *intervals, gsize n, gpointer workspace, guint64 *where);
