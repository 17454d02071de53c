/* Collects the jobs of the copy kernel in pinned scratch memory, and launches them as steps of an operation. */
#pragma once

#include "cumem/transfer/copy/cumem-kernels.h"

typedef struct
{
  CumemTraffic traffic; /* of the next launch; the caller says whether it crosses the bus */

  /*< private >*/
  CumemOperation *op;
  CumemGpu *gpu;
  CumemSpan scratch;
  gsize capacity, length, launched;
} CumemJobList;

/* Takes room for that many jobs, or for CUMEM_MAX_JOBS. */
gboolean cumem_job_list_init (CumemJobList *self, CumemOperation *op, CumemGpu *gpu, gsize n_jobs, GError **error);

/* Launches the jobs that were added since the last launch. */
gboolean cumem_job_list_launch (CumemJobList *self, GError **error);

/* Launches the jobs, and waits for the GPU. */
gboolean cumem_job_list_empty (CumemJobList *self, GError **error);

static inline gboolean
cumem_job_list_add (CumemJobList *self, const CumemCopyJob *job, GError **error)
{
  if (G_UNLIKELY (self->length == self->capacity) && !cumem_job_list_empty (self, error))
    return FALSE;

  cumem_traffic_add (&self->traffic, job);
  ((CumemCopyJob *) (guintptr) self->scratch.address)[self->length++] = *job;
  return TRUE;
}
