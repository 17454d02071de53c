#include "config.h"

#include "cumem/transfer/scatter/cumem-ranges.h"

#include <glib/gi18n-lib.h>
#include <inttypes.h>
#include <string.h>

#include "cumem/core/order/cumem-registry.h"
#include "cumem/host/cumem-host-pages.h"
#include "cumem/transfer/copy/cumem-copy-pointer.h"
#include "cumem/transfer/copy/cumem-job-list.h"
#include "cumem/transfer/scatter/cumem-range-overlap.h"
#include "cumem/transfer/scatter/cumem-scatter.h"

#define MAX_RANGES ((gsize) 1 << 26)
/* From just under 32 MiB, malloc() maps a block anew each time, and on small pages. A million ranges between two host
 * memories take 39 ms with those, and 13 ms with huge ones. On an H200 a million take 30.9 ms, and 28.8 when several
 * threads fault in the runs' pages; a workspace that is kept would take 27.8. */
#define MIN_MAPPED_WORKSPACE ((gsize) 31 << 20)

typedef struct
{
  CumemRunList list;
  CumemScatter scatter;
  CumemJobList job_lists[2]; /* on the destination's GPU, and on another */
} Ranges;

gboolean
cumem_range_fail_outside (const CumemRange *range, gsize index, gsize size, gsize source_size, GError **error)
{
  if (!cumem_range_fits (range->offset, range->size, size))
    g_set_error (
        error, CUMEM_ERROR, CUMEM_ERROR_OUT_OF_RANGE,
        _ ("Cannot copy range %zu: %" PRIu64 " bytes at offset %" PRIu64 " do not fit in a destination of %zu bytes"),
        index, range->size, range->offset, size);
  else
    g_set_error (
        error, CUMEM_ERROR, CUMEM_ERROR_OUT_OF_RANGE,
        _ ("Cannot copy range %zu: %" PRIu64 " bytes at offset %" PRIu64 " do not fit in a source of %zu bytes"), index,
        range->size, range->source_offset, source_size);
  return FALSE;
}

gboolean
cumem_ranges_count (GBytes *ranges, gsize *n_ranges, GError **error)
{
  gsize size = g_bytes_get_size (ranges);

  *n_ranges = size / sizeof (CumemRange);
  if (size % sizeof (CumemRange) == 0)
    return TRUE;

  g_set_error (error, CUMEM_ERROR, CUMEM_ERROR_INVALID_ARGUMENT,
               _ ("Cannot read ranges from %zu bytes: each range takes 24. Give its offset, source offset and size "
                  "as unsigned 64-bit integers"),
               size);
  return FALSE;
}

/* Leaves out empty ranges, and joins those that go on where the last ended. The positions can wrap only if
 * destinations overlap, which is refused next; the sizes are right even then. */
static gboolean
read_runs (Ranges *self, const CumemSpan *destination, const CumemSpan *source, const guint8 *ranges, gsize n_ranges,
           GError **error)
{
  CumemInterval written = { G_MAXUINT64, 0 };
  CumemInterval read = written;
  guint64 end = 0;
  guint64 source_end = 0;
  guint64 position = 0;
  guint64 steps = 0; /* their lowest bit divides every size, and the distance between any two destinations */
  gsize gaps = 0;
  gsize source_gaps = 0;
  CumemRun *run = self->list.runs;

  for (gsize i = 0; i < n_ranges; i++)
    {
      CumemRange range;

      memcpy (&range, ranges + i * sizeof range, sizeof range);
      if (!cumem_range_check (&range, i, destination->size, source->size, error))
        return FALSE;
      if (range.size == 0)
        continue;

      gboolean first = run == self->list.runs;
      gboolean gap = first || range.offset != end;
      gboolean source_gap = first || range.source_offset != source_end;
      if (gap || source_gap)
        *run++ = (CumemRun){ range.offset, range.source_offset, position };
      steps |= range.size | (first ? 0 : range.offset - end);
      gaps += gap;
      source_gaps += source_gap;
      position += range.size;
      end = range.offset + range.size;
      source_end = range.source_offset + range.size;
      written = (CumemInterval){ MIN (written.start, range.offset), MAX (written.end, end) };
      read = (CumemInterval){ MIN (read.start, range.source_offset), MAX (read.end, source_end) };
    }

  run->position = position;
  self->list.n_runs = run - self->list.runs;
  self->list.written = written;
  self->list.read = read;
  self->list.cell_shift = steps != 0 ? __builtin_ctzll (steps) : 0;
  self->scatter = (CumemScatter){
    .destination = cumem_span_slice (destination, written.start, written.end - written.start),
    .source = cumem_span_slice (source, read.start, read.end - read.start),
    .destination_packed = gaps == 1,
    .source_packed = source_gaps == 1,
    .size = position,
    .n_runs = self->list.n_runs,
  };
  return TRUE;
}

/* Refuses destinations that overlap, and finds out whether a source overlaps one. */
static gboolean
check_overlaps (Ranges *self, const CumemSpan *destination, const CumemSpan *source, GError **error)
{
  const CumemRunList *list = &self->list;
  guint64 where = 0;
  CumemOverlap overlap =
      cumem_runs_find_overlap (list, destination->address, source->address, list->runs + list->n_runs + 1, &where);

  if (overlap == CUMEM_OVERLAP_WRITE)
    {
      g_set_error (error, CUMEM_ERROR, CUMEM_ERROR_INVALID_ARGUMENT,
                   _ ("Cannot copy the ranges: more than one of them writes the byte at offset %" PRIu64
                      ". Make the destinations disjoint, or copy them in separate calls"),
                   where);
      return FALSE;
    }
  self->scatter.overlaps = overlap == CUMEM_OVERLAP_READ;
  return TRUE;
}

/* The run that holds the byte at that position. */
static const CumemRun *
find_run (const Ranges *self, gsize position)
{
  const CumemRun *run = self->list.runs;

  for (gsize n = self->list.n_runs; n > 1; n -= n / 2)
    if (run[n / 2].position <= position)
      run += n / 2;
  return run;
}

/* What is left of the run from that position on, as far as it is in the part. */
static inline CumemCopyJob
get_job (const Ranges *self, const CumemPart *part, const CumemRun *run, gsize position)
{
  gsize in_part = position - part->offset;
  gsize in_run = position - run->position;

  return (CumemCopyJob){
    part->destination.address + (part->destination.packed ? in_part : run->offset - self->list.written.start + in_run),
    part->source.address + (part->source.packed ? in_part : run->source_offset - self->list.read.start + in_run),
    MIN (run[1].position - position, part->size - in_part),
  };
}

static void
copy_on_cpu (gpointer data, const CumemPart *part)
{
  const Ranges *self = data;
  gsize position = part->offset;

  for (const CumemRun *run = find_run (self, position); position < part->offset + part->size; run++)
    {
      CumemCopyJob job = get_job (self, part, run, position);

      memcpy ((gpointer) (guintptr) job.destination, (gconstpointer) (guintptr) job.source, job.size);
      position += job.size;
    }
}

static gboolean
copy_on_gpu (gpointer data, CumemOperation *op, CumemGpu *gpu, const CumemPart *part, GError **error)
{
  Ranges *self = data;
  CumemJobList *list = &self->job_lists[cumem_gpu_same (self->scatter.destination.block->gpu, gpu) ? 0 : 1];
  gsize piece_size = cumem_kernels_get_piece_size (gpu, part->size);
  gsize position = part->offset;

  if (list->scratch.block == NULL)
    {
      /* Every run, piece and part may start a job. An overlap goes over the bytes twice. */
      gsize size = self->scatter.size;
      gsize n_jobs = (self->list.n_runs + size / piece_size + size / part->size) * (self->scatter.overlaps ? 2 : 1);

      if (!cumem_job_list_init (list, op, gpu, n_jobs, error))
        return FALSE;
    }

  list->traffic = part->traffic;
  for (const CumemRun *run = find_run (self, position); position < part->offset + part->size;)
    {
      CumemCopyJob job = get_job (self, part, run, position);

      job.size = MIN (job.size, piece_size);
      if (!cumem_job_list_add (list, &job, error))
        return FALSE;
      position += job.size;
      run += position == run[1].position;
    }
  return cumem_job_list_launch (list, error);
}

static gboolean
copy_ranges (CumemOperation *op, gpointer data, GError **error)
{
  Ranges *self = data;

  self->scatter.on_cpu = copy_on_cpu;
  self->scatter.on_gpu = copy_on_gpu;
  self->scatter.data = self;
  return self->list.n_runs == 0 || cumem_scatter_run (op, &self->scatter, error);
}

static void
add_spans (const Ranges *self, CumemOperation *op, const CumemSpan *destination, const CumemSpan *source)
{
  if (self->list.n_runs > CUMEM_OPERATION_MAX_USES / 2)
    {
      cumem_operation_add (op, &self->scatter.destination, CUMEM_ACCESS_WRITE);
      cumem_operation_add (op, &self->scatter.source, CUMEM_ACCESS_READ);
      return;
    }

  for (const CumemRun *run = self->list.runs; run < self->list.runs + self->list.n_runs; run++)
    {
      CumemSpan written = cumem_span_slice (destination, run->offset, cumem_run_get_size (run));
      CumemSpan read = cumem_span_slice (source, run->source_offset, cumem_run_get_size (run));

      cumem_operation_add (op, &written, CUMEM_ACCESS_WRITE);
      cumem_operation_add (op, &read, CUMEM_ACCESS_READ);
    }
}

/* Room for the runs, and behind them for check_overlaps(). */
static gsize
get_workspace_size (gsize n_ranges)
{
  return (n_ranges + 1) * (sizeof (CumemRun) + CUMEM_INTERVAL_WORKSPACE);
}

static CumemRun *
allocate_workspace (gsize n_ranges, guint max_threads, GError **error)
{
  if (n_ranges > MAX_RANGES)
    {
      g_set_error (error, CUMEM_ERROR, CUMEM_ERROR_INVALID_ARGUMENT,
                   _ ("Cannot copy %zu ranges: one call takes at most %zu. Copy them in several calls"), n_ranges,
                   MAX_RANGES);
      return NULL;
    }

  gsize size = get_workspace_size (n_ranges);
  CumemRun *workspace = cumem_host_pages_allocate (size, MIN_MAPPED_WORKSPACE, NULL);

  if (workspace == NULL)
    g_set_error (error, CUMEM_ERROR, CUMEM_ERROR_OUT_OF_MEMORY,
                 _ ("Cannot copy %zu ranges: the %zu bytes needed to check them cannot be allocated. Copy them in "
                    "several calls"),
                 n_ranges, size);
  else if (size >= MIN_MAPPED_WORKSPACE)
    cumem_host_pages_touch (workspace, n_ranges * sizeof (CumemRun), max_threads);
  return workspace;
}

gboolean
cumem_ranges_copy (CumemQueue *queue, const CumemSpan *destination, const CumemSpan *source, gconstpointer ranges,
                   gsize n_ranges, GError **error)
{
  Ranges self = { .list.runs = allocate_workspace (n_ranges, cumem_spans_get_threads (destination, source), error) };
  g_auto (CumemSpan) list = { 0 };
  CumemOperation op;
  gboolean ok;

  if (self.list.runs == NULL)
    return FALSE;

  list = cumem_span_for_pointer (destination->block->gpu, ranges, n_ranges * sizeof (CumemRange));
  ok = cumem_pointer_wait (&list, error) && read_runs (&self, destination, source, ranges, n_ranges, error) &&
       (self.list.n_runs == 0 || check_overlaps (&self, destination, source, error));
  if (ok)
    {
      cumem_operation_init (&op, queue);
      add_spans (&self, &op, destination, source);
      ok = cumem_operation_run (&op, copy_ranges, &self, error);
    }

  cumem_host_pages_free (self.list.runs, get_workspace_size (n_ranges), MIN_MAPPED_WORKSPACE);
  return ok;
}
