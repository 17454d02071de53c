#include "config.h"

#include "cumem/transfer/scatter/cumem-strided.h"

#include <glib/gi18n-lib.h>

#include "cumem/core/pool/cumem-scratch.h"
#include "cumem/host/cumem-host-pages.h"
#include "cumem/transfer/copy/cumem-copy.h"
#include "cumem/transfer/copy/cumem-fill.h"
#include "cumem/transfer/scatter/cumem-strided-plan.h"
#include "cumem/transfer/staging/cumem-bounce-buffers.h"

/* The driver's pitched copies pay by the row, so they are used only for rows this long. GB/s on an H200, by the
 * driver and by the kernel, from packed pinned memory: 8.0 and 45.7 for rows of 16 bytes, 42.7 and 49.5 for 64, 50.1
 * and 49.3 for 128, 52.2 and 49.6 for 256. */
#define DRIVER_MIN_ROW_SIZE 256
/* This few rows of any length save loading the kernels, and cost little more: 9.9 us against 8.8 for 128 rows of 16
 * bytes, 12.3 against 10.0 for 4,096. */
#define DRIVER_FEW_ROWS 128
/* A kernel crosses the bus once for each row that is non-contiguous on the host, so there it gains little on longer
 * rows. Up: 2.3 and 11.5 for rows of 4 bytes, 11.8 and 14.1 for 16, 42.5 and 41.8 for 64. Down: 3.1 and 2.0, then
 * even. */
#define DRIVER_MIN_PINNED_ROW_SIZE 16
/* Beyond these, ordinary memory is not left to the driver. Microseconds by the driver and without it, for rows of 1,000
 * bytes: 45 and 49 for 256 KiB down, 221 and 98 for 512 KiB down, 231 and 75 for 512 KiB up. Uploads of aligned rows
 * suit it longer. Of 4,096 bytes: 60 and 67 for 512 KiB, 108 and 111 for 1 MiB, 193 and 134 for 2 MiB. */
#define DRIVER_MAX_PAGEABLE_SIZE ((gsize) 256 << 10)
#define DRIVER_MAX_ALIGNED_UPLOAD_SIZE ((gsize) 1 << 20)
#define DRIVER_ROW_ALIGNMENT 16

/* A fill copies one run to all the others, unless they are so long that a fill for each costs nothing more. 192 MiB
 * of device memory, copied and filled, in microseconds: 113 and 223 in runs of 4 MiB, 117 and 95 in runs of 16. */
#define MAX_COPIED_RUN_SIZE ((gsize) 8 << 20)

/* Whether the driver can express one side, as rows a pitch apart in slices a whole number of rows apart. */
static gboolean
is_pitched (const CumemStridedPlan *plan, gint64 pitch, gint64 slice_pitch, const CumemGpu *gpu)
{
  if (pitch < (gint64) plan->run_size || pitch > gpu->device_info.max_pitch)
    return FALSE;
  return plan->n_axes == 1 || (slice_pitch % pitch == 0 && slice_pitch / pitch >= (gint64) plan->axes[0].count);
}

/* The GPU whose driver does the copy best, or NULL. */
static CumemGpu *
choose_driver (const CumemStridedPlan *plan, const CumemScatter *scatter)
{
  gboolean to_host = cumem_span_is_on_host (&plan->destination);
  gboolean from_host = cumem_span_is_on_host (&plan->source);
  const CumemSpan *gpu_side = to_host ? &plan->source : &plan->destination;
  const CumemSpan *other_side = to_host ? &plan->destination : &plan->source;
  gsize min_row_size = DRIVER_MIN_ROW_SIZE;
  gboolean is_aligned_upload = from_host && plan->run_size % DRIVER_ROW_ALIGNMENT == 0;
  gsize max_pageable_size = is_aligned_upload ? DRIVER_MAX_ALIGNED_UPLOAD_SIZE : DRIVER_MAX_PAGEABLE_SIZE;

  if (plan->n_axes < 1 || plan->n_axes > 2 || scatter->overlaps ||
      cumem_copy_is_host_to_host (&plan->destination, &plan->source))
    return NULL;

  CumemGpu *gpu = gpu_side->block->gpu;
  if (cumem_span_get_kind (other_side) == CUMEM_MEMORY_KIND_HOST ? plan->size > max_pageable_size
                                                                 : cumem_span_get_device_address (other_side, gpu) == 0)
    return NULL;

  if ((to_host && !scatter->destination_packed) || (from_host && !scatter->source_packed))
    min_row_size =
        cumem_span_get_kind (other_side) == CUMEM_MEMORY_KIND_HOST ? min_row_size : DRIVER_MIN_PINNED_ROW_SIZE;
  if (plan->run_size < min_row_size && scatter->n_runs > DRIVER_FEW_ROWS)
    return NULL;

  const CumemAxis *rows = &plan->axes[0];
  const CumemAxis *slices = &plan->axes[plan->n_axes - 1];
  return is_pitched (plan, rows->destination_stride, slices->destination_stride, gpu) &&
                 is_pitched (plan, rows->source_stride, slices->source_stride, gpu)
             ? gpu
             : NULL;
}

static CUmemorytype
get_memory_type (const CumemSpan *span)
{
  if (cumem_span_is_on_host (span))
    return CU_MEMORYTYPE_HOST;
  return span->block->kind == CUMEM_MEMORY_KIND_DEVICE ? CU_MEMORYTYPE_DEVICE : CU_MEMORYTYPE_UNIFIED;
}

/* The fields that the driver's two descriptions share. It reads the address that goes with the type. */
#define PITCHED_FIELDS(plan)                                                                                           \
  .srcMemoryType = get_memory_type (&(plan)->source), .srcHost = cumem_span_get_pointer (&(plan)->source),             \
  .srcDevice = (plan)->source.address, .srcPitch = (plan)->axes[0].source_stride,                                      \
  .dstMemoryType = get_memory_type (&(plan)->destination), .dstHost = cumem_span_get_pointer (&(plan)->destination),   \
  .dstDevice = (plan)->destination.address, .dstPitch = (plan)->axes[0].destination_stride,                            \
  .WidthInBytes = (plan)->run_size, .Height = (plan)->axes[0].count

static CUresult
queue_pitched (const CumemDriver *driver, const CumemStridedPlan *plan, CUstream stream)
{
  if (plan->n_axes == 1)
    return driver->Memcpy2DAsync (&(CUDA_MEMCPY2D){ PITCHED_FIELDS (plan) }, stream);

  CUDA_MEMCPY3D copy = {
    PITCHED_FIELDS (plan),
    .srcHeight = plan->axes[1].source_stride / plan->axes[0].source_stride,
    .dstHeight = plan->axes[1].destination_stride / plan->axes[0].destination_stride,
    .Depth = plan->axes[1].count,
  };
  return driver->Memcpy3DAsync (&copy, stream);
}

/* The driver may refuse a pitch that it did not choose, or pageable memory of which a part is registered. */
static gboolean
queue_rows (CumemOperation *op, CumemGpu *gpu, const CumemStridedPlan *plan, gboolean *refused, GError **error)
{
  CUstream stream = cumem_operation_use_gpu (op, gpu, error);
  if (stream == NULL)
    return FALSE;

  CUresult result = queue_pitched (gpu->driver, plan, stream);
  *refused = result == CUDA_ERROR_INVALID_VALUE;
  return *refused || cumem_gpu_check (gpu, result, N_ ("Cannot copy rows of memory"), error);
}

/* The driver packs the rows into the block, and the CPU spreads them. Gives the block back. */
static gboolean
download_by_bounce (CumemOperation *op, CumemGpu *gpu, guint8 *bounce, const CumemScatter *scatter, gboolean *refused,
                    GError **error)
{
  CumemStridedPlan packed = *(const CumemStridedPlan *) scatter->data;
  CumemPart spread = { { scatter->destination.address, FALSE }, { (guintptr) bounce, TRUE }, 0, scatter->size };

  packed.destination = (CumemSpan){ NULL, (guintptr) bounce, packed.size };
  cumem_strided_plan_pack (&packed, TRUE, FALSE);

  gboolean ok = queue_rows (op, gpu, &packed, refused, error) && cumem_operation_use_host (op, error);
  if (ok && !*refused)
    scatter->on_cpu (scatter->data, &spread);

  cumem_bounce_give (gpu, bounce);
  return ok;
}

static gboolean
copy_by_driver (CumemOperation *op, CumemGpu *gpu, const CumemScatter *scatter, gboolean *refused, GError **error)
{
  CUMEM_TRACE_COPY ("pitched driver copy", &scatter->destination, &scatter->source, scatter->size);
  const CumemStridedPlan *plan = scatter->data;
  gboolean to_pageable = cumem_span_get_kind (&plan->destination) == CUMEM_MEMORY_KIND_HOST;

  if (!to_pageable && cumem_span_get_kind (&plan->source) != CUMEM_MEMORY_KIND_HOST)
    return queue_rows (op, gpu, plan, refused, error);

  /* The driver may touch pageable memory during the call or after it, so the call stands between two waits. */
  if (!cumem_operation_use_host (op, error))
    return FALSE;

  guint8 *bounce = to_pageable ? cumem_bounce_take (gpu, plan->size) : NULL;
  if (bounce != NULL)
    return download_by_bounce (op, gpu, bounce, scatter, refused, error);
  return queue_rows (op, gpu, plan, refused, error) &&
         (*refused || cumem_copy_end_pageable (op, &plan->destination, error));
}

gboolean
cumem_strided_copy (CumemOperation *op, const CumemLayout *destination, const CumemLayout *source, GError **error)
{
  /* Non-sequential access costs most on the host, whether the CPU does it or a kernel across the bus. */
  gboolean follow_source = cumem_span_is_on_host (&source->span) && !cumem_span_is_on_host (&destination->span);
  CumemStridedPlan plan;
  gboolean refused = TRUE;

  if (!cumem_strided_plan_init (&plan, destination, source, follow_source))
    return TRUE;

  CumemScatter scatter = cumem_strided_plan_get_scatter (&plan);
  CumemGpu *gpu = choose_driver (&plan, &scatter);
  if (gpu != NULL && !copy_by_driver (op, gpu, &scatter, &refused, error))
    return FALSE;
  return !refused || cumem_scatter_run (op, &scatter, error);
}

static gboolean
fill_each_run (CumemOperation *op, const CumemStridedPlan *plan, gconstpointer pattern, gsize length, GError **error)
{
  for (gsize i = 0; i < plan->size / plan->run_size; i++)
    {
      gsize offset;
      gsize unused;

      cumem_strided_plan_locate (plan, i, &offset, &unused);
      CumemSpan run = cumem_span_slice (&plan->destination, offset, plan->run_size);
      if (!cumem_fill (op, &run, pattern, length, error))
        return FALSE;
    }
  return TRUE;
}

gboolean
cumem_strided_fill (CumemOperation *op, const CumemLayout *destination, gconstpointer pattern, gsize length,
                    GError **error)
{
  CumemStridedPlan plan;

  if (!cumem_strided_plan_init (&plan, destination, destination, FALSE))
    return TRUE;

  /* The pattern may lie inside the destination, where a fill for each run would change it. */
  g_autofree guint8 *own_pattern = g_try_malloc (length);
  if (own_pattern == NULL)
    return cumem_host_pages_fail (length, error);
  memcpy (own_pattern, pattern, length);

  if (plan.n_axes == 0 || plan.run_size > MAX_COPIED_RUN_SIZE)
    return fill_each_run (op, &plan, own_pattern, length, error);

  gboolean on_gpu = cumem_scatter_choose_gpu (op, &destination->span, &destination->span) != NULL;
  if (!cumem_operation_get_scratch (op, destination->span.block->gpu,
                                    on_gpu ? CUMEM_MEMORY_KIND_DEVICE : CUMEM_MEMORY_KIND_HOST, plan.run_size,
                                    &plan.source, error) ||
      !cumem_fill (op, &plan.source, own_pattern, length, error))
    return FALSE;

  plan.source_origin = 0;
  for (guint i = 0; i < plan.n_axes; i++)
    plan.axes[i].source_stride = 0;

  CumemScatter scatter = cumem_strided_plan_get_scatter (&plan);
  return cumem_scatter_run (op, &scatter, error);
}
