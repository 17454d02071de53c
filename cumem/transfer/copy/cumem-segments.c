#include "config.h"

#include "cumem/transfer/copy/cumem-segments.h"

#include <glib/gi18n-lib.h>
#include <string.h>
#include <unistd.h>

#include "cumem/core/pool/cumem-scratch.h"
#include "cumem/host/cumem-host-pages.h"
#include "cumem/host/cumem-parallel.h"
#include "cumem/transfer/copy/cumem-kernels.h"

/* No two threads fault in the same huge page, and a cancellation is noticed soon. */
#define HOST_CHUNK_SIZE CUMEM_HUGE_PAGE_SIZE

/* Each request to a disk costs CPU time, whatever its size. 2 GiB in pieces of 256 KiB and 1 MiB: 1.55 and
 * 1.61 GB/s, for 0.42 and 0.34 s of CPU time. */
#define DIRECT_PIECE_SIZE ((gsize) 1 << 20)

/* Below this size a segment is not worth a system call, or a copy by the driver, of its own. */
#define SHORT_SIZE ((gsize) 32 << 10)
/* A transfer with fewer short segments than this needs no kernel, and a launch with fewer is left to the driver. */
#define MIN_JOBS_OF_TRANSFER 64
#define MIN_JOBS_OF_LAUNCH 4

typedef struct
{
  const CumemSegments *segments;
  const CumemSegmentStage *stage;
  CumemMeter *meter;

  /* For segments on a GPU. The ring lets one thread at a time queue work. */
  CumemBlock *jobs; /* nullable */
  gsize n_launched, n_jobs;

  /* For segments on the host; all atomic. */
  gsize next, done;
  GError *error;
} Transfer;

void
cumem_segments_add (CumemSegments *self, gsize position, const CumemSpan *span)
{
  CumemSegment segment = { position, span->address, span->size };
  CumemSegment *last = NULL;

  if (self->items == NULL)
    self->items = g_array_new (FALSE, FALSE, sizeof segment);
  else if (self->block == span->block)
    last = &g_array_index (self->items, CumemSegment, self->items->len - 1);

  if (last != NULL && last->position + last->size == position && last->address + last->size == span->address)
    last->size += span->size;
  else
    g_array_append_val (self->items, segment);

  self->block = span->block;
  self->end = position + span->size;
  self->size += span->size;
}

void
cumem_segments_clear (CumemSegments *self)
{
  g_clear_pointer (&self->items, g_array_unref);
}

/* Goes over what the segments have of a part of the sequence. */
typedef struct
{
  const CumemSegment *next, *last;
  gsize start, end;
} Walk;

static Walk
walk_begin (const CumemSegments *segments, gsize position, gsize size)
{
  const CumemSegment *items = &g_array_index (segments->items, CumemSegment, 0);

  return (Walk){ items + cumem_find_position (segments->items, position), items + segments->items->len - 1, position,
                 position + size };
}

static gboolean
walk_next (Walk *self, CumemSegment *part)
{
  while (self->next <= self->last && self->next->position < self->end)
    {
      const CumemSegment *segment = self->next++;
      gsize start = MAX (segment->position, self->start);
      gsize end = MIN (segment->position + segment->size, self->end);

      if (start < end)
        {
          *part = (CumemSegment){ start, segment->address + (start - segment->position), end - start };
          return TRUE;
        }
    }
  return FALSE;
}

void
cumem_segments_copy (const CumemSegments *self, CumemAccess access, guint8 *chunk, gsize position, gsize size)
{
  Walk walk = walk_begin (self, position, size);

  for (CumemSegment part; walk_next (&walk, &part);)
    if (access == CUMEM_ACCESS_WRITE)
      memcpy ((gpointer) (guintptr) part.address, chunk + (part.position - position), part.size);
    else
      memcpy (chunk + (part.position - position), (gconstpointer) (guintptr) part.address, part.size);
}

static gboolean
move_chunk (gpointer data, guint8 *chunk, gsize position, gsize size, GError **error)
{
  const Transfer *self = data;

  return !g_cancellable_set_error_if_cancelled (self->meter->cancellable, error) &&
         self->stage->chunk (self->stage->data, chunk, position, size, error);
}

static gboolean
report (gpointer data, gsize done, GError **error)
{
  const Transfer *self = data;
  gsize size = self->segments->size;

  return cumem_meter_report (self->meter,
                             MIN ((gsize) ((double) done * (double) size / (double) self->segments->end), size), error);
}

static gboolean
move_by_bounce (Transfer *self, guint8 **bounce, gsize position, gsize size, GError **error)
{
  CumemAccess access = self->stage->access;

  if (size == 0)
    return TRUE;
  if (*bounce == NULL)
    *bounce = g_aligned_alloc (1, MIN (HOST_CHUNK_SIZE, self->segments->end), (gsize) getpagesize ());

  if (access == CUMEM_ACCESS_READ)
    cumem_segments_copy (self->segments, access, *bounce, position, size);
  if (!move_chunk (self, *bounce, position, size, error))
    return FALSE;
  if (access == CUMEM_ACCESS_WRITE)
    cumem_segments_copy (self->segments, access, *bounce, position, size);
  return TRUE;
}

static gboolean
move_host_chunk (Transfer *self, guint8 **bounce, gsize position, gsize size, GError **error)
{
  CumemChunkKind kind = self->stage->kind;
  gboolean shares_calls = kind == CUMEM_CHUNKS_IO && self->segments->items->len > 1;
  Walk walk = walk_begin (self->segments, position, size);
  gsize short_start = 0, short_end = 0;

  for (CumemSegment part; walk_next (&walk, &part);)
    {
      if (kind == CUMEM_CHUNKS_DIRECT_IO && (part.size < size || part.address % (gsize) getpagesize () != 0))
        return move_by_bounce (self, bounce, position, size, error);

      if (shares_calls && part.size < SHORT_SIZE)
        {
          if (short_start == short_end)
            short_start = part.position;
          short_end = part.position + part.size;
          continue;
        }

      if (!move_by_bounce (self, bounce, short_start, short_end - short_start, error) ||
          !move_chunk (self, (guint8 *) (guintptr) part.address, part.position, part.size, error))
        return FALSE;
      short_start = short_end;
    }
  return move_by_bounce (self, bounce, short_start, short_end - short_start, error);
}

static void
move_host_chunks (gpointer data, guint thread_index)
{
  Transfer *self = data;
  GError *error = NULL;
  guint8 *bounce = NULL;
  gsize position;

  while (error == NULL && g_atomic_pointer_get (&self->error) == NULL &&
         (position = __atomic_fetch_add (&self->next, HOST_CHUNK_SIZE, __ATOMIC_RELAXED)) < self->segments->end)
    {
      gsize size = MIN (HOST_CHUNK_SIZE, self->segments->end - position);

      if (move_host_chunk (self, &bounce, position, size, &error))
        {
          gsize done = __atomic_add_fetch (&self->done, size, __ATOMIC_RELAXED);

          if (thread_index == 0)
            report (self, done, &error);
        }
    }

  if (error != NULL && !g_atomic_pointer_compare_and_exchange (&self->error, NULL, error))
    g_error_free (error);
  g_aligned_free (bounce);
}

static gboolean
move_on_host (Transfer *self, const CumemSpan *sequence, GError **error)
{
  gsize n_chunks = (sequence->size + HOST_CHUNK_SIZE - 1) / HOST_CHUNK_SIZE;
  guint max_threads = self->stage->max_threads != 0 ? self->stage->max_threads : G_MAXUINT;

  cumem_parallel_run ((guint) MIN (n_chunks, MIN (max_threads, cumem_span_get_threads (sequence))), move_host_chunks,
                      self);
  if (self->error == NULL)
    return TRUE;

  g_propagate_error (error, self->error);
  return FALSE;
}

static gboolean
queue_copy (CumemGpu *gpu, CUstream stream, const CumemCopyJob *job, GError **error)
{
  return cumem_gpu_check (gpu, gpu->driver->MemcpyAsync (job->destination, job->source, job->size, stream),
                          N_ ("Cannot copy between the host and the GPU"), error);
}

static CumemCopyJob *
get_jobs (const Transfer *self)
{
  return (CumemCopyJob *) (guintptr) self->jobs->address;
}

static gboolean
launch_jobs (Transfer *self, CumemGpu *gpu, CUstream stream, GError **error)
{
  gsize first = self->n_launched, count = self->n_jobs - first;
  CumemTraffic traffic = { self->stage->access == CUMEM_ACCESS_WRITE, self->stage->access == CUMEM_ACCESS_READ };

  for (gsize i = first; i < self->n_jobs; i++)
    cumem_traffic_add (&traffic, &get_jobs (self)[i]);
  self->n_launched = self->n_jobs;
  if (count >= MIN_JOBS_OF_LAUNCH)
    return cumem_kernels_copy_staged_jobs (gpu, stream, self->jobs->device_address + first * sizeof (CumemCopyJob),
                                           count, &traffic, error);

  for (gsize i = 0; i < count; i++)
    if (!queue_copy (gpu, stream, &get_jobs (self)[first + i], error))
      return FALSE;
  return TRUE;
}

static gboolean
add_job (Transfer *self, CumemGpu *gpu, CUstream stream, const CumemCopyJob *job, GError **error)
{
  if (self->n_jobs == self->jobs->size / sizeof *job)
    {
      if (!launch_jobs (self, gpu, stream, error) || !cumem_gpu_drain_stream (gpu, stream, error))
        return FALSE;
      self->n_launched = self->n_jobs = 0;
    }

  get_jobs (self)[self->n_jobs++] = *job;
  return TRUE;
}

static gboolean
queue_slots (gpointer data, CUstream stream, guint64 slots, gsize position, gsize size, GError **error)
{
  Transfer *self = data;
  CumemGpu *gpu = self->segments->block->gpu;
  gboolean uploads = self->stage->access == CUMEM_ACCESS_WRITE;
  Walk walk = walk_begin (self->segments, position, size);

  for (CumemSegment part; walk_next (&walk, &part);)
    {
      guint64 host = slots + (part.position - position);
      CumemCopyJob job = { uploads ? part.address : host, uploads ? host : part.address, part.size };

      if (self->jobs != NULL && part.size < SHORT_SIZE ? !add_job (self, gpu, stream, &job, error)
                                                       : !queue_copy (gpu, stream, &job, error))
        return FALSE;
    }
  return self->jobs == NULL || launch_jobs (self, gpu, stream, error);
}

static gboolean
move_by_staging (Transfer *self, const CumemSpan *sequence, GError **error)
{
  g_autoptr (CumemBlock) jobs = NULL;
  GArray *items = self->segments->items;
  gsize n_short = 0;
  CumemStage stage = {
    .chunk = move_chunk,
    .progress = report,
    .data = self,
    .max_threads = self->stage->max_threads,
    .cancellable = self->meter->cancellable,
    .only_copies = self->stage->kind == CUMEM_CHUNKS_COPY && self->segments->size / items->len >= SHORT_SIZE,
    .queue = queue_slots,
    .max_piece = self->stage->kind == CUMEM_CHUNKS_DIRECT_IO ? DIRECT_PIECE_SIZE : 0,
  };

  for (guint i = 0; i < items->len; i++)
    n_short += g_array_index (items, CumemSegment, i).size < SHORT_SIZE;

  if (n_short >= MIN_JOBS_OF_TRANSFER)
    {
      /* The ring cuts some segments in two. */
      gsize n_jobs = MIN (items->len + sequence->size / SHORT_SIZE, CUMEM_MAX_JOBS);

      self->jobs = jobs = cumem_scratch_alloc (sequence->block->gpu, CUMEM_MEMORY_KIND_PINNED,
                                               n_jobs * sizeof (CumemCopyJob), NULL, error);
      if (jobs == NULL)
        return FALSE;
    }

  return self->stage->access == CUMEM_ACCESS_WRITE ? cumem_staging_upload (sequence, &stage, error)
                                                   : cumem_staging_download (sequence, &stage, error);
}

gboolean
cumem_segments_transfer (const CumemSegments *self, const CumemSegmentStage *stage, CumemMeter *meter, GError **error)
{
  Transfer transfer = { self, stage, meter };
  CumemSpan sequence = { self->block, 0, self->end };

  if (self->items == NULL)
    return TRUE;
  return (cumem_span_is_on_host (&sequence) ? move_on_host : move_by_staging) (&transfer, &sequence, error) &&
         cumem_meter_advance (meter, self->size, error);
}
