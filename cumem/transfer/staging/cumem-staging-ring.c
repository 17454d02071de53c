#include "config.h"

#include <glib/gi18n-lib.h>
#include <string.h>

#include "cumem/core/gpu/cumem-spin-wait.h"
#include "cumem/host/cumem-tuning.h"
#include "cumem/transfer/staging/cumem-staging-ring.h"

/* A batch takes at most this part of the ring, so that the CPU has slots meanwhile. An upload of 256 MiB with
 * 2, 4 or 8: 5.41, 5.43, 5.53 ms. */
#define BATCH_PART 4

static guint8 *
locate (const CumemRing *self, gsize piece)
{
  gsize offset = piece % self->n_slots * self->piece_size;

  return (guint8 *) (guintptr) self->buffers[offset / CUMEM_STAGING_BUFFER_SIZE]->address +
         offset % CUMEM_STAGING_BUFFER_SIZE;
}

guint8 *
cumem_ring_get_slot (const CumemRing *self, gsize piece)
{
  return piece < __atomic_load_n (&self->open, __ATOMIC_ACQUIRE) ? locate (self, piece) : NULL;
}

void
cumem_ring_pass (CumemRing *self, gsize piece)
{
  __atomic_store_n (&self->passed[piece % self->n_slots], TRUE, __ATOMIC_RELEASE);
}

static gboolean
check (const CumemRing *self, CUresult result, GError **error)
{
  return cumem_gpu_check (self->gpu, result, N_ ("Cannot copy between the host and the GPU"), error);
}

/* The other side idles during the first batch and the last, so batches start small, grow, and shrink again. */
static gsize
choose_batch (const CumemRing *self)
{
  gsize per_buffer = CUMEM_STAGING_BUFFER_SIZE / self->piece_size;
  gsize left = self->n_pieces - self->issued;
  gsize bytes = MIN (self->issued, left / 2) * self->piece_size;
  gsize least = self->uploads ? CUMEM_STAGING_MIN_BATCH : CUMEM_STAGING_MIN_DOWNLOAD_BATCH;
  gsize count = CLAMP (bytes, least, CUMEM_STAGING_MAX_BATCH) / self->piece_size;

  count = CLAMP (count, 1, self->n_slots / BATCH_PART);
  return MIN (count, MIN (left, per_buffer - self->issued % per_buffer));
}

static gboolean
issue (CumemRing *self, gsize count, GError **error)
{
  const CumemDriver *driver = self->gpu->driver;
  CUstream stream = self->stream;
  CumemRingBatch *batch = &self->batches[self->n_batches % CUMEM_RING_MAX_BATCHES];
  gsize offset = self->issued * self->piece_size;
  guint64 device = self->span->address + offset, host = (guintptr) locate (self, self->issued);
  gsize size = MIN (count * self->piece_size, self->span->size - offset);
  /* Nobody waits for an upload from slots that will not be filled again. */
  gboolean awaited = !self->uploads || self->issued + self->n_slots < self->n_pieces;

  if (self->stage->queue != NULL ? !self->stage->queue (self->stage->data, stream, host, offset, size, error)
                                 : !check (self,
                                           self->uploads ? driver->MemcpyAsync (device, host, size, stream)
                                                         : driver->MemcpyAsync (host, device, size, stream),
                                           error))
    return FALSE;

  self->issued += count;
  if (!awaited)
    return TRUE;

  self->n_batches++;
  batch->end = self->issued;
  if (batch->event == NULL)
    batch->event = cumem_gpu_take_event (self->gpu, error);
  return batch->event != NULL && check (self, driver->EventRecord (batch->event, stream), error);
}

static gboolean
issue_all (CumemRing *self, GError **error)
{
  gsize limit;

  for (guint8 *flag; __atomic_load_n (flag = &self->passed[self->cpu_done % self->n_slots], __ATOMIC_ACQUIRE);
       self->cpu_done++)
    __atomic_store_n (flag, FALSE, __ATOMIC_RELAXED);

  limit = self->cpu_done + (self->uploads ? 0 : self->n_slots);
  while (self->issued < self->n_pieces && self->n_batches - self->n_batches_done < CUMEM_RING_MAX_BATCHES)
    {
      gsize count = choose_batch (self);

      if (self->issued + count > limit)
        break;
      if (!issue (self, count, error))
        return FALSE;
    }
  return TRUE;
}

static gboolean
poll_batches (CumemRing *self, GError **error)
{
  for (; self->n_batches_done < self->n_batches; self->n_batches_done++)
    {
      const CumemRingBatch *batch = &self->batches[self->n_batches_done % CUMEM_RING_MAX_BATCHES];
      CUresult result = self->gpu->driver->EventQuery (batch->event);

      if (result != CUDA_SUCCESS)
        return result == CUDA_ERROR_NOT_READY || check (self, result, error);
      __atomic_store_n (&self->open, batch->end + (self->uploads ? self->n_slots : 0), __ATOMIC_RELEASE);
    }
  return TRUE;
}

gboolean
cumem_ring_advance (CumemRing *self, gboolean polls, GError **error)
{
  if (__atomic_load_n (&self->advancing, __ATOMIC_RELAXED) ||
      __atomic_exchange_n (&self->advancing, TRUE, __ATOMIC_ACQUIRE))
    return TRUE;

  /* A failure keeps the lock, so that nobody goes on from a batch that is half queued. */
  if ((polls && !poll_batches (self, error)) || !issue_all (self, error))
    return FALSE;

  __atomic_store_n (&self->advancing, FALSE, __ATOMIC_RELEASE);
  return TRUE;
}

gboolean
cumem_ring_open (CumemRing *self, const CumemSpan *span, gboolean uploads, gsize piece_size, guint max_buffers,
                 const CumemStage *stage, GError **error)
{
  gsize wanted = MIN ((span->size - 1) / CUMEM_STAGING_BUFFER_SIZE + 1,
                      MIN (max_buffers, CUMEM_RING_MAX_SLOTS * piece_size / CUMEM_STAGING_BUFFER_SIZE));

  memset (self, 0, sizeof *self);
  self->span = span;
  self->gpu = span->block->gpu;
  self->uploads = uploads;
  self->stage = stage;
  self->piece_size = piece_size;
  self->n_pieces = (span->size - 1) / piece_size + 1;

  self->n_buffers =
      cumem_staging_buffers_take (self->gpu, self->buffers, wanted, stage->progress != NULL, stage->cancellable, error);
  if (self->n_buffers == 0)
    return FALSE;
  self->n_slots = self->n_buffers * (CUMEM_STAGING_BUFFER_SIZE / piece_size);
  self->open = uploads ? self->n_slots : 0;

  self->stream = cumem_gpu_take_stream (self->gpu, error);
  return self->stream != NULL;
}

gboolean
cumem_ring_close (CumemRing *self, gboolean complete, GError **error)
{
  gboolean ok = TRUE;

  /* The thread that passed the last piece may have found another thread inside cumem_ring_advance(). */
  while (complete && ok && self->issued < self->n_pieces)
    ok = cumem_ring_advance (self, TRUE, error);

  if (self->stream != NULL)
    {
      ok &= cumem_spin_wait_drain_stream (self->gpu, self->stream, ok ? error : NULL);
      cumem_gpu_give_stream (self->gpu, self->stream);
    }
  for (guint i = 0; i < CUMEM_RING_MAX_BATCHES && self->batches[i].event != NULL; i++)
    cumem_gpu_give_event (self->gpu, self->batches[i].event);
  cumem_staging_buffers_give (self->gpu, self->buffers, self->n_buffers, self->stage->progress != NULL);
  return ok;
}
