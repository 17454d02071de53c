#include "config.h"

#include <glib/gi18n-lib.h>
#include <string.h>

#include "cumem/base/cumem-interrupt-private.h"
#include "cumem/core/backing/cumem-borrow.h"
#include "cumem/core/pool/cumem-scratch.h"
#include "cumem/host/cumem-crew.h"
#include "cumem/host/cumem-host-copy.h"
#include "cumem/host/cumem-tuning.h"
#include "cumem/transfer/copy/cumem-copy.h"
#include "cumem/transfer/copy/cumem-kernels.h"
#include "cumem/transfer/staging/cumem-bounce-buffers.h"
#include "cumem/transfer/staging/cumem-staging.h"

/* The most scratch memory that one copy takes. */
#define MAX_COPY_SCRATCH ((gsize) 32 << 20)

/* What the driver moves from or to pageable memory in about 100 ms. An estimate. */
#define MAX_UNINTERRUPTED_COPY ((gsize) 1 << 30)
static gboolean
is_pageable (const CumemSpan *span)
{
  return cumem_span_get_kind (span) == CUMEM_MEMORY_KIND_HOST;
}

/* Whether the GPU's driver can copy the span without the CPU's help. */
static gboolean
is_driver_accessible (const CumemSpan *span, const CumemGpu *gpu)
{
  return !is_pageable (span) && span->block->gpu->driver == gpu->driver;
}

static gboolean
check (CumemGpu *gpu, CUresult result, GError **error)
{
  return cumem_gpu_check (gpu, result, N_ ("Cannot copy the memory"), error);
}

static gboolean
copy_with_driver (CumemOperation *op, CumemGpu *gpu, const CumemSpan *to, const CumemSpan *from, GError **error)
{
  CUstream stream = cumem_operation_use_gpu (op, gpu, error);

  return stream != NULL && check (gpu, gpu->driver->MemcpyAsync (to->address, from->address, to->size, stream), error);
}

/* Enables peer access, as a best effort: without it the driver copies through the host. */
static void
enable_peer_access (CumemBlock *block, CumemGpu *peer)
{
  const CumemBacking *backing = block->root->backing;
  CumemGpu *gpu = block->gpu;
  g_auto (CumemScope) scope = { 0 };
  int possible = 0;

  if (gpu->device_info.device == peer->device_info.device || !cumem_scope_enter (&scope, peer, NULL) ||
      gpu->driver->DeviceCanAccessPeer (&possible, peer->device_info.device, gpu->device_info.device) != CUDA_SUCCESS ||
      !possible)
    return;

  if (backing != NULL && backing->allow_peer != NULL)
    backing->allow_peer (block->root, peer);
  else
    gpu->driver->CtxEnablePeerAccess (gpu->context, 0);
}

static gboolean
copy_between_peers (CumemOperation *op, CumemGpu *gpu, const CumemSpan *to, const CumemSpan *from, GError **error)
{
  CUMEM_TRACE_COPY ("peer copy", to, from, to->size);
  CUstream stream = cumem_operation_use_gpu (op, gpu, error);

  if (stream == NULL)
    return FALSE;

  enable_peer_access (to->block, from->block->gpu);
  enable_peer_access (from->block, to->block->gpu);
  return check (gpu,
                gpu->driver->MemcpyPeerAsync (to->address, to->block->gpu->context, from->address,
                                              from->block->gpu->context, to->size, stream),
                error);
}

/* All of an operation's indirect copies share one scratch block. If the device is full, pinned memory is used. */
static gboolean
get_copy_scratch (CumemOperation *op, CumemGpu *gpu, CumemMemoryKind kind, gsize size, GError **error)
{
  const CumemBlock *previous = op->copy_scratch.block;

  if (previous != NULL && previous->gpu == gpu && previous->kind == kind && op->copy_scratch.size >= size)
    return TRUE;
  if (kind == CUMEM_MEMORY_KIND_DEVICE && cumem_operation_get_scratch (op, gpu, kind, size, &op->copy_scratch, NULL))
    return TRUE;
  return cumem_operation_get_scratch (op, gpu, kind == CUMEM_MEMORY_KIND_DEVICE ? CUMEM_MEMORY_KIND_PINNED : kind, size,
                                      &op->copy_scratch, error);
}

/* Piece by piece through scratch memory, in the order that reads each byte before it is overwritten. */
static gboolean
copy_through_scratch (CumemOperation *op, CumemGpu *gpu, CumemMemoryKind kind, const CumemSpan *to,
                      const CumemSpan *from, GError **error)
{
  CUMEM_TRACE_COPY ("copy through scratch memory", to, from, to->size);
  gsize step = MIN (to->size, MAX_COPY_SCRATCH);

  if (!get_copy_scratch (op, gpu, kind, step, error))
    return FALSE;

  for (gsize done = 0; done < to->size; done += step)
    {
      gsize size = MIN (step, to->size - done);
      gsize offset = to->address < from->address ? done : to->size - done - size;
      CumemSpan source = cumem_span_slice (from, offset, size);
      CumemSpan middle = cumem_span_slice (&op->copy_scratch, 0, size);
      CumemSpan destination = cumem_span_slice (to, offset, size);

      if (!cumem_copy (op, &middle, &source, error) || !cumem_copy (op, &destination, &middle, error))
        return FALSE;
    }
  return TRUE;
}

typedef struct
{
  guint8 *host;
  gboolean streaming;
} Staged;

static void
copy_chunk (const Staged *staged, guint8 *to, const guint8 *from, gsize size)
{
  if (staged->streaming)
    cumem_host_copy_streaming (to, from, size);
  else
    memcpy (to, from, size);
}

static gboolean
fill_chunk (gpointer data, guint8 *chunk, gsize offset, gsize size, GError **error)
{
  copy_chunk (data, chunk, ((Staged *) data)->host + offset, size);
  return TRUE;
}

static gboolean
drain_chunk (gpointer data, guint8 *chunk, gsize offset, gsize size, GError **error)
{
  copy_chunk (data, ((Staged *) data)->host + offset, chunk, size);
  return TRUE;
}

static gboolean
copy_staged (const CumemSpan *to, const CumemSpan *from, GError **error)
{
  CUMEM_TRACE_COPY ("staged copy", to, from, to->size);
  gboolean uploads = cumem_span_is_on_host (from);
  Staged staged = {
    cumem_span_get_pointer (uploads ? from : to),
    uploads ? to->size < CUMEM_STAGING_LONG_FROM : to->size >= CUMEM_STAGING_DOWNLOAD_STREAMING_FROM,
  };
  CumemStage stage = {
    .chunk = uploads ? fill_chunk : drain_chunk,
    .data = &staged,
    .max_threads = cumem_spans_get_threads (to, from),
    .bypasses_caches = uploads && staged.streaming,
    .only_copies = TRUE,
  };

  return uploads ? cumem_staging_upload (to, &stage, error) : cumem_staging_download (from, &stage, error);
}

/* Bytes that another library has pinned need no help. */
static gboolean
is_really_pageable (CumemGpu *gpu, const CumemSpan *host)
{
  return cumem_address_get_kind (gpu, host->address) == CUMEM_MEMORY_KIND_HOST ||
         cumem_address_get_kind (gpu, host->address + host->size - 1) == CUMEM_MEMORY_KIND_HOST;
}

static gboolean
is_worth_staging (CumemGpu *gpu, const CumemSpan *to, const CumemSpan *from)
{
  gboolean uploads = cumem_span_is_on_host (from);
  const CumemSpan *host = uploads ? from : to;

  /* The driver's own staging cannot be interrupted. */
  if (host->size > MAX_UNINTERRUPTED_COPY && cumem_interrupt_is_possible ())
    return is_really_pageable (gpu, host);

  return host->size >= CUMEM_STAGING_FROM &&
         cumem_spans_get_threads (to, from) >=
             (uploads ? CUMEM_STAGING_MIN_UPLOAD_THREADS : CUMEM_STAGING_MIN_DOWNLOAD_THREADS) &&
         !cumem_crew_are_cores_busy () && is_really_pageable (gpu, host);
}

static guint8 *
take_bounce (CumemGpu *gpu, const CumemSpan *to, const CumemSpan *from)
{
  gboolean uploads = cumem_span_is_on_host (from);

  if (to->size > CUMEM_BOUNCE_SIZE || (uploads && to->size < CUMEM_BOUNCE_UPLOAD_FROM) ||
      !is_really_pageable (gpu, uploads ? from : to))
    return NULL;
  return cumem_bounce_take (gpu, to->size);
}

/* Gives the bounce buffer back. */
static gboolean
copy_by_bounce (CumemOperation *op, CumemGpu *gpu, guint8 *bounce, const CumemSpan *to, const CumemSpan *from,
                GError **error)
{
  CUMEM_TRACE_COPY ("copy through a bounce buffer", to, from, to->size);
  gboolean uploads = cumem_span_is_on_host (from);
  CumemSpan middle = { NULL, (guintptr) bounce, to->size };
  gboolean ok;

  if (uploads)
    cumem_host_copy_streaming (bounce, cumem_span_get_pointer (from), to->size);
  ok = copy_with_driver (op, gpu, uploads ? to : &middle, uploads ? &middle : from, error) &&
       cumem_operation_use_host (op, error);
  if (ok && !uploads)
    memcpy (cumem_span_get_pointer (to), bounce, to->size);

  cumem_bounce_give (gpu, bounce);
  return ok;
}

gboolean
cumem_copy_end_pageable (CumemOperation *op, const CumemSpan *destination, GError **error)
{
  return is_pageable (destination) ? cumem_operation_use_host_after_wait (op, error)
                                   : cumem_operation_use_host (op, error);
}

/* The driver touches pageable memory during the call rather than in stream order, so this first waits for all. */
static gboolean
copy_pageable (CumemOperation *op, CumemGpu *gpu, const CumemSpan *to, const CumemSpan *from, GError **error)
{
  if (!cumem_operation_use_host (op, error))
    return FALSE;

  guint8 *bounce = take_bounce (gpu, to, from);
  if (bounce != NULL)
    return copy_by_bounce (op, gpu, bounce, to, from, error);

  if (!is_worth_staging (gpu, to, from))
    {
      CUMEM_TRACE_COPY ("driver copy", to, from, to->size);
      CUstream stream = cumem_operation_use_gpu (op, gpu, error);
      CUresult result;

      if (stream == NULL)
        return FALSE;

      /* The driver refuses a range that starts in a registered one and runs past its end. */
      result = gpu->driver->MemcpyAsync (to->address, from->address, to->size, stream);
      if (result != CUDA_ERROR_INVALID_VALUE)
        return check (gpu, result, error) && cumem_copy_end_pageable (op, to, error);
      if (!cumem_operation_use_host (op, error))
        return FALSE;
    }

  return copy_staged (to, from, error);
}

static gboolean
copy_within_host (CumemOperation *op, const CumemSpan *to, const CumemSpan *from, GError **error)
{
  CumemGpu *gpu = op->queue != NULL ? op->queue->gpu : NULL;

  /* The driver's copy from host to host always blocks, so a queued one is done by a kernel or through device memory. */
  if (gpu != NULL && cumem_span_get_device_address (to, gpu) != 0 && cumem_span_get_device_address (from, gpu) != 0)
    return cumem_span_overlaps (to, from) ? copy_through_scratch (op, gpu, CUMEM_MEMORY_KIND_DEVICE, to, from, error)
                                          : cumem_kernels_copy (op, gpu, to, from, error);

  if (!cumem_operation_use_host (op, error))
    return FALSE;

  CUMEM_TRACE_COPY ("CPU copy", to, from, to->size);
  return cumem_host_try_copy (cumem_span_get_pointer (to), cumem_span_get_pointer (from), to->size,
                              cumem_spans_get_threads (to, from), error);
}

/* Every GPU reaches managed memory, but a plain copy reaches pool and virtual memory only on their own device. */
static gboolean
needs_own_gpu (const CumemSpan *span, const CumemSpan *other)
{
  return cumem_span_get_kind (span) == CUMEM_MEMORY_KIND_DEVICE &&
         cumem_span_get_kind (other) == CUMEM_MEMORY_KIND_MANAGED &&
         span->block->gpu->device_info.device != other->block->gpu->device_info.device;
}

/* The GPU of a side that is on one, the queue's if there is a choice. */
static CumemGpu *
choose_gpu (const CumemQueue *queue, const CumemSpan *to, const CumemSpan *from)
{
  if (needs_own_gpu (to, from))
    return to->block->gpu;
  if (needs_own_gpu (from, to) || cumem_span_is_on_host (to) ||
      (!cumem_span_is_on_host (from) && queue != NULL && cumem_gpu_same (queue->gpu, from->block->gpu)))
    return from->block->gpu;
  return to->block->gpu;
}

gboolean
cumem_copy (CumemOperation *op, const CumemSpan *destination, const CumemSpan *source, GError **error)
{
  gboolean to_host = cumem_span_is_on_host (destination), from_host = cumem_span_is_on_host (source);
  CumemGpu *gpu;

  if (destination->size == 0 || destination->address == source->address)
    return TRUE;
  if (to_host && from_host)
    return copy_within_host (op, destination, source, error);

  gpu = choose_gpu (op->queue, destination, source);
  if (!is_driver_accessible (destination, gpu) || !is_driver_accessible (source, gpu))
    return to_host || from_host ? copy_pageable (op, gpu, destination, source, error)
                                : copy_through_scratch (op, gpu, CUMEM_MEMORY_KIND_HOST, destination, source, error);
  if (cumem_span_overlaps (destination, source))
    return cumem_operation_use_gpu (op, gpu, error) != NULL &&
           copy_through_scratch (op, gpu, CUMEM_MEMORY_KIND_DEVICE, destination, source, error);
  if (destination->block->kind == CUMEM_MEMORY_KIND_DEVICE && source->block->kind == CUMEM_MEMORY_KIND_DEVICE &&
      !cumem_gpu_same (destination->block->gpu, source->block->gpu))
    return copy_between_peers (op, gpu, destination, source, error);
  if (op->queue != NULL && cumem_copy_is_host_to_host (destination, source) &&
      cumem_gpu_same (destination->block->gpu, source->block->gpu))
    return cumem_kernels_copy (op, gpu, destination, source, error);

  CUMEM_TRACE_COPY ("driver copy", destination, source, source->size);
  return copy_with_driver (op, gpu, destination, source, error);
}

CumemGpu *
cumem_copy_get_queue_gpu (const CumemSpan *destination, const CumemSpan *source, gboolean prefer_gpu)
{
  gboolean within_host = cumem_span_is_on_host (destination) && cumem_span_is_on_host (source);
  CumemGpu *gpu;

  if (!prefer_gpu && (cumem_copy_is_host_to_host (destination, source) || cumem_span_overlaps (destination, source)))
    return NULL;

  gpu = within_host ? destination->block->gpu : choose_gpu (NULL, destination, source);
  if (within_host)
    return cumem_span_get_device_address (destination, gpu) != 0 && cumem_span_get_device_address (source, gpu) != 0
               ? gpu
               : NULL;
  return is_driver_accessible (destination, gpu) && is_driver_accessible (source, gpu) ? gpu : NULL;
}

gboolean
cumem_copy_from_pointer (CumemOperation *op, const CumemSpan *destination, gconstpointer data, GError **error)
{
  CumemSpan source = { NULL, (guintptr) data, destination->size };

  if (op->queue != NULL && source.size > 0 && source.size <= CUMEM_MAX_QUEUED_FROM_POINTER &&
      !is_pageable (destination) && cumem_gpu_same (op->queue->gpu, destination->block->gpu))
    {
      if (!cumem_operation_get_scratch (op, destination->block->gpu, CUMEM_MEMORY_KIND_PINNED, source.size, &source,
                                        error))
        return FALSE;
      cumem_host_copy (cumem_span_get_pointer (&source), data, source.size, cumem_span_get_threads (destination));
    }

  return cumem_copy (op, destination, &source, error);
}
