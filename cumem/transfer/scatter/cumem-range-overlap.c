#include "config.h"

#include "cumem/transfer/scatter/cumem-range-overlap.h"

#include <string.h>

/* This many are sorted by insertion, not by another round of buckets. On a Xeon, copying 100,000 ranges that need a
 * sort takes 5.2, 5.1, 5.3 and 5.3 ms with 12, 24, 48 and 96. */
#define INSERTION_SORT_MAX 24
/* The counters, and the places being written, must stay in the cache. From 11 to 17 bits: 4.7 to 5.5 ms, in no
 * order. */
#define MAX_BUCKET_BITS 15

/* Leaves each interval fewer than INSERTION_SORT_MAX places from where it belongs. Every round takes at least four bits
 * off the spread of the starts, which bounds the depth. */
static void
distribute (CumemInterval *intervals, gsize n, gpointer workspace) /* NOLINT(misc-no-recursion) */
{
  guint64 lowest = intervals[0].start;
  guint64 highest = lowest;
  gboolean sorted = TRUE;

  for (gsize i = 1; i < n; i++)
    {
      sorted &= intervals[i].start >= highest;
      lowest = MIN (lowest, intervals[i].start);
      highest = MAX (highest, intervals[i].start);
    }
  if (sorted)
    return;

  guint bits = MIN (g_bit_storage (n), MAX_BUCKET_BITS);
  guint shift = MAX (g_bit_storage (highest - lowest), bits) - bits;
  gsize n_buckets = ((highest - lowest) >> shift) + 1;
  CumemInterval *copy = memcpy (workspace, intervals, n * sizeof *intervals);
  guint32 *places = memset (copy + n, 0, n_buckets * sizeof *places);
  guint32 fullest = 0;
  guint32 place = 0;

  for (gsize i = 0; i < n; i++)
    places[(copy[i].start - lowest) >> shift]++;
  for (gsize i = 0; i < n_buckets; i++)
    {
      guint32 count = places[i];

      places[i] = place;
      place += count;
      fullest = MAX (fullest, count);
    }
  for (gsize i = 0; i < n; i++)
    intervals[places[(copy[i].start - lowest) >> shift]++] = copy[i];

  /* The next round overwrites the workspace, so the buckets are found again by their contents. */
  for (gsize first = 0, end = 0; fullest > INSERTION_SORT_MAX && first < n; first = end)
    {
      guint64 bucket = (intervals[first].start - lowest) >> shift;

      while (end < n && (intervals[end].start - lowest) >> shift == bucket)
        end++;
      if (end - first > INSERTION_SORT_MAX)
        distribute (intervals + first, end - first, workspace);
    }
}

static void
sort (CumemInterval *intervals, gsize n, gpointer workspace)
{
  if (n > INSERTION_SORT_MAX)
    distribute (intervals, n, workspace);

  for (gsize i = 1; i < n; i++)
    {
      CumemInterval moved = intervals[i];
      gsize place = i;

      for (; place > 0 && intervals[place - 1].start > moved.start; place--)
        intervals[place] = intervals[place - 1];
      intervals[place] = moved;
    }
}

gboolean
cumem_intervals_sort_disjoint (CumemInterval *intervals, gsize n, gpointer workspace, guint64 *where)
{
  sort (intervals, n, workspace);
  for (gsize i = 1; i < n; i++)
    if (intervals[i].start < intervals[i - 1].end)
      {
        *where = intervals[i].start;
        return FALSE;
      }
  return TRUE;
}

/* One search. All its intervals are addresses. */
typedef struct
{
  const CumemRun *runs;
  gsize n;
  guint64 destination, source;
  gboolean may_alias; /* whether the bounds of the reads reach into those of the writes */
} Search;

static inline CumemInterval
get_write (const Search *self, gsize index)
{
  guint64 start = self->destination + self->runs[index].offset;

  return (CumemInterval){ start, start + cumem_run_get_size (&self->runs[index]) };
}

static inline CumemInterval
get_read (const Search *self, gsize index)
{
  guint64 start = self->source + self->runs[index].source_offset;

  return (CumemInterval){ start, start + cumem_run_get_size (&self->runs[index]) };
}

static CumemOverlap
search_by_sorting (const Search *self, gpointer workspace, guint64 *where)
{
  gsize n = self->n;
  CumemInterval *writes = workspace;
  CumemInterval *reads = writes + n;

  for (gsize i = 0; i < n; i++)
    writes[i] = get_write (self, i);
  if (!cumem_intervals_sort_disjoint (writes, n, writes + n, where))
    {
      *where -= self->destination;
      return CUMEM_OVERLAP_WRITE;
    }
  if (!self->may_alias)
    return CUMEM_OVERLAP_NONE;

  for (gsize i = 0; i < n; i++)
    reads[i] = get_read (self, i);
  sort (reads, n, reads + n);
  for (gsize i = 0, j = 0; i < n && j < n;)
    {
      if (writes[i].end <= reads[j].start)
        i++;
      else if (reads[j].end <= writes[i].start)
        j++;
      else
        return CUMEM_OVERLAP_READ;
    }
  return CUMEM_OVERLAP_NONE;
}

/* One bit for each cell of 2^shift points. Every write is whole cells. */
typedef struct
{
  CumemInterval bounds;
  guint shift;
  guint64 *words;
} Bitmap;

/* Whether any cell that the interval touches was marked. */
static inline gboolean
bitmap_test (const Bitmap *self, CumemInterval interval, gboolean mark)
{
  guint64 first = (interval.start - self->bounds.start) >> self->shift;
  guint64 last = (interval.end - 1 - self->bounds.start) >> self->shift;
  guint64 mask = G_MAXUINT64 << first % 64;
  guint64 found = 0;

  for (gsize i = first / 64; i <= last / 64; i++, mask = G_MAXUINT64)
    {
      if (i == last / 64)
        mask &= G_MAXUINT64 >> (63 - last % 64);
      found |= self->words[i] & mask;
      if (mark)
        self->words[i] |= mask;
    }
  return found != 0;
}

CumemOverlap
cumem_runs_find_overlap (const CumemRunList *list, guint64 destination, guint64 source, gpointer workspace,
                         guint64 *where)
{
  CumemInterval bounds = { destination + list->written.start, destination + list->written.end };
  gboolean may_alias = source + list->read.start < bounds.end && bounds.start < source + list->read.end;
  Search search = { list->runs, list->n_runs, destination, source, may_alias };
  Bitmap bitmap = { bounds, list->cell_shift, workspace };

  /* Marking cells is faster than sorting wherever there is room for it: with 50 bytes of bitmap to a run, copying
   * 100,000 ranges takes 2.7 ms instead of 4.3. */
  gsize size = (((bounds.end - bounds.start) >> bitmap.shift) / 64 + 1) * sizeof (guint64);
  if (size > search.n * CUMEM_INTERVAL_WORKSPACE)
    return search_by_sorting (&search, workspace, where);

  memset (workspace, 0, size);
  for (gsize i = 0; i < search.n; i++)
    if (bitmap_test (&bitmap, get_write (&search, i), TRUE))
      return search_by_sorting (&search, workspace, where);

  for (gsize i = 0; may_alias && i < search.n; i++)
    {
      CumemInterval read = get_read (&search, i);
      CumemInterval inside = { MAX (read.start, bounds.start), MIN (read.end, bounds.end) };

      if (inside.start < inside.end && bitmap_test (&bitmap, inside, FALSE))
        return CUMEM_OVERLAP_READ;
    }
  return CUMEM_OVERLAP_NONE;
}
