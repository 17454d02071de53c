/* The names and parameters of Cumem's kernels: what transfer/ launches, and what the emulator imitates.
 * Each takes one struct by value, which cumem-kernels.ptx reads by offset. Grids and blocks have one dimension. */
#pragma once

#include <glib.h>

#define CUMEM_WARP_SIZE 32
/* The widest load or store, and the cache line that a warp's stores are lined up with. */
#define CUMEM_WORD_SIZE 16
#define CUMEM_LINE_SIZE 128

/* Each block fills one tile, counting from the line that the address is in. */
#define CUMEM_FILL_NAME "cumem_fill"
typedef struct
{
  guint64 address;
  guint64 size;
  guint64 tile_size;            /* whole words */
  guint8 word[CUMEM_WORD_SIZE]; /* what an aligned word of the result holds */
} CumemFillParameters;

/* Repeats the `period` bytes before the address. The threads of any grid take the words of a stride in turn, counting
 * from the line that the address is in, and store each in every stride. */
#define CUMEM_REPEAT_NAME "cumem_repeat"
typedef struct
{
  guint64 address;
  guint64 size;
  guint64 period;
  guint64 stride; /* whole words and whole periods */
} CumemRepeatParameters;

typedef struct
{
  guint64 destination;
  guint64 source;
  guint64 size;
} CumemCopyJob;

/* The warps of any grid take the pieces of the job in turn. */
#define CUMEM_COPY_NAME "cumem_copy"
typedef struct
{
  CumemCopyJob job;
  guint64 piece_size;
} CumemCopyParameters;

/* The warps of any grid take the jobs in turn. */
#define CUMEM_JOBS_NAME "cumem_copy_jobs"
typedef struct
{
  guint64 jobs; /* the address of an array of CumemCopyJob */
  guint64 n_jobs;
} CumemJobsParameters;

typedef struct
{
  guint64 count;
  gint64 destination_stride;
  gint64 source_stride;
} CumemAxis;

/* One more than a tensor has, for the parts of an element. */
#define CUMEM_MAX_AXES 9

/* Copies the items from `first` to before `end`, for any grid. Items are numbered with axis 0 running fastest. */
#define CUMEM_STRIDED_NAME "cumem_copy_strided"
typedef struct
{
  guint64 destination; /* of item 0 */
  guint64 source;
  guint64 first;
  guint64 end;
  guint32 width;  /* of an item: 1, 2, 4, 8 or 16, which divides both addresses and all strides */
  guint32 n_axes; /* at least 1 */
  CumemAxis axes[CUMEM_MAX_AXES];
} CumemStridedParameters;

G_STATIC_ASSERT (sizeof (CumemFillParameters) == 40);
G_STATIC_ASSERT (sizeof (CumemRepeatParameters) == 32);
G_STATIC_ASSERT (sizeof (CumemCopyParameters) == 32);
G_STATIC_ASSERT (sizeof (CumemJobsParameters) == 16);
G_STATIC_ASSERT (sizeof (CumemStridedParameters) == 256);
