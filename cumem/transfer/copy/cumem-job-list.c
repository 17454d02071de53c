#include "config.h"

#include "cumem/transfer/copy/cumem-job-list.h"

#include "cumem/core/pool/cumem-scratch.h"

gboolean
cumem_job_list_init (CumemJobList *self, CumemOperation *op, CumemGpu *gpu, gsize n_jobs, GError **error)
{
  *self = (CumemJobList){ .op = op, .gpu = gpu, .capacity = MIN (n_jobs, CUMEM_MAX_JOBS) };

  return cumem_operation_get_scratch (op, gpu, CUMEM_MEMORY_KIND_PINNED, self->capacity * sizeof (CumemCopyJob),
                                      &self->scratch, error);
}

gboolean
cumem_job_list_launch (CumemJobList *self, GError **error)
{
  guint64 jobs = cumem_span_get_device_address (&self->scratch, self->gpu) + self->launched * sizeof (CumemCopyJob);
  gsize n_jobs = self->length - self->launched;
  CumemTraffic traffic = self->traffic;

  self->traffic.size = self->traffic.skews = 0;
  self->launched = self->length;
  return cumem_kernels_copy_jobs (self->op, self->gpu, jobs, n_jobs, &traffic, error);
}

gboolean
cumem_job_list_empty (CumemJobList *self, GError **error)
{
  if (!cumem_job_list_launch (self, error) || !cumem_operation_use_host (self->op, error))
    return FALSE;

  self->launched = self->length = 0;
  return TRUE;
}
