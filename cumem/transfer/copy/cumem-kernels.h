/* Loads and launches the PTX kernels. Each launch is a step of the operation, on addresses that the GPU reaches.
 * A kernel that crosses the bus takes only the few blocks that the bus can keep busy. */
#pragma once

#include "cumem/core/order/cumem-operation.h"
#include "cumem/driver/cumem-kernel-abi.h"

/* What the copies of one launch are like, which decides how many blocks it takes. */
typedef struct
{
  gboolean reads_bus, writes_bus;
  guint64 size;
  guint64 skews; /* the bits in which some job's two addresses differ */
} CumemTraffic;

static inline CumemTraffic
cumem_traffic_between (const CumemSpan *destination, const CumemSpan *source)
{
  return (CumemTraffic){ cumem_span_is_across_bus (source), cumem_span_is_across_bus (destination) };
}

static inline void
cumem_traffic_add (CumemTraffic *self, const CumemCopyJob *job)
{
  self->size += job->size;
  self->skews |= job->destination ^ job->source;
}

/* Loads the kernels now, since loading waits for all running kernels. A failure is tried again by the first launch. */
void cumem_kernels_prepare (CumemGpu *gpu);

/* A plain copy by a kernel, which unlike the driver's can be queued from host to host. The GPU reaches both spans,
 * and they do not overlap. */
gboolean cumem_kernels_copy (CumemOperation *op, CumemGpu *gpu, const CumemSpan *destination, const CumemSpan *source,
                             GError **error);

/* The span is not empty, and the period divides CUMEM_WORD_SIZE. */
gboolean cumem_kernels_fill (CumemOperation *op, CumemGpu *gpu, const CumemSpan *destination, const guint8 *pattern,
                             gsize period, GError **error);

/* Fills the bytes with copies of the `period` bytes before them. */
gboolean cumem_kernels_repeat (CumemOperation *op, CumemGpu *gpu, const CumemSpan *destination, gsize period,
                               GError **error);

/* How long a job may be if copies of that many bytes in all are to keep the GPU busy. */
gsize cumem_kernels_get_piece_size (const CumemGpu *gpu, gsize size);

/* Bounds the pinned memory of a list of jobs. A longer list waits for the GPU and uses it again. */
#define CUMEM_MAX_JOBS ((gsize) 1 << 20)

/* Runs an array of CumemCopyJob, in no order. All of them have been added to the traffic. */
gboolean cumem_kernels_copy_jobs (CumemOperation *op, CumemGpu *gpu, guint64 jobs, gsize n_jobs,
                                  const CumemTraffic *traffic, GError **error);

/* The same for at least one job, inside a scope, on a stream that the caller will wait for. */
gboolean cumem_kernels_copy_staged_jobs (CumemGpu *gpu, CUstream stream, guint64 jobs, gsize n_jobs,
                                         const CumemTraffic *traffic, GError **error);

gboolean cumem_kernels_copy_strided (CumemOperation *op, CumemGpu *gpu, CumemStridedParameters *parameters,
                                     const CumemTraffic *traffic, GError **error);
