#include "config.h"

#include "cumem/transfer/copy/cumem-copy-list.h"

#include "cumem/transfer/copy/cumem-copy.h"
#include "cumem/transfer/copy/cumem-job-list.h"
#include "cumem/transfer/copy/cumem-segments.h"

/* From this size a copy across the bus is left to the driver, which takes no multiprocessor for it. */
#define DRIVER_COPY_FROM ((gsize) 16 << 20)
/* The few warps of a kernel that crosses the bus take the jobs in turn, so short jobs keep their shares even. */
#define BUS_JOB_SIZE ((gsize) 32 << 10)
/* The GPU starts on this many jobs while the rest are written. */
#define FIRST_LAUNCH_JOBS 16384
/* Work that somebody waits for and watches is reported in steps of this size. */
#define STEP_SIZE ((gsize) 256 << 20)

typedef enum
{
  ROUTE_CPU,        /* the source is on the host, and so is the destination unless it is staged */
  ROUTE_CPU_GATHER, /* staged to the host */
  ROUTE_ONE_BY_ONE,
  ROUTE_DEVICE_KERNEL,
  ROUTE_BUS_KERNEL,
  N_ROUTES,
} Route;

typedef struct
{
  const CumemCopy *first, *end;
} Stretch;

/* The copies that take one route on one GPU. */
typedef struct
{
  Route route;
  CumemGpu *gpu; /* nullable */
  GArray *stretches;
  gsize n_copies, size;
  CumemTraffic traffic;
} Group;

typedef struct
{
  CumemOperation *op;
  CumemMeter *meter;
  gsize step_size; /* G_MAXSIZE if nobody watches */
  gsize pending;   /* bytes that are queued and not reported */
} Run;

#define FOR_EACH_COPY(copy, group)                                                                                     \
  for (const Stretch *stretch = (Stretch *) (gpointer) (group)->stretches->data,                                       \
                     *stretches_end = stretch + (group)->stretches->len;                                               \
       stretch < stretches_end; stretch++)                                                                             \
    for (const CumemCopy *(copy) = stretch->first; (copy) < stretch->end; (copy)++)

static CumemGpu *
get_kernel_gpu (const CumemCopy *copy)
{
  CumemGpu *gpu = copy->to.block->gpu;

  return cumem_span_get_device_address (&copy->to, gpu) != 0 && cumem_span_get_device_address (&copy->from, gpu) != 0
             ? gpu
             : NULL;
}

static Route
choose_route (const CumemOperation *op, const CumemCopy *copy, CumemGpu **gpu)
{
  gboolean to_host = cumem_span_is_on_host (&copy->to), from_host = cumem_span_is_on_host (&copy->from);

  /* Within the host's RAM the CPU is faster, but cannot be queued. */
  *gpu = to_host && from_host && op->queue == NULL ? NULL : get_kernel_gpu (copy);
  if (*gpu != NULL && !cumem_span_is_across_bus (&copy->to) && !cumem_span_is_across_bus (&copy->from))
    return ROUTE_DEVICE_KERNEL;
  if (*gpu != NULL)
    return copy->to.size < DRIVER_COPY_FROM ? ROUTE_BUS_KERNEL : ROUTE_ONE_BY_ONE;

  if (!(to_host || from_host) || cumem_copy_get_queue_gpu (&copy->to, &copy->from, FALSE) != NULL)
    return ROUTE_ONE_BY_ONE;
  *gpu = cumem_span_get_gpu (from_host ? &copy->to : &copy->from);
  return from_host ? ROUTE_CPU : ROUTE_CPU_GATHER;
}

static gboolean
has_same_route (const CumemCopy *a, const CumemCopy *b)
{
  return a->to.block == b->to.block && a->from.block == b->from.block &&
         (a->to.size < DRIVER_COPY_FROM) == (b->to.size < DRIVER_COPY_FROM);
}

static void
group_clear (gpointer data)
{
  g_array_unref (((Group *) data)->stretches);
}

static Group *
get_group (GArray *groups, Route route, CumemGpu *gpu)
{
  Group group = { route, gpu };

  for (guint i = 0; i < groups->len; i++)
    if (g_array_index (groups, Group, i).route == route && g_array_index (groups, Group, i).gpu == gpu)
      return &g_array_index (groups, Group, i);

  group.stretches = g_array_new (FALSE, FALSE, sizeof (Stretch));
  g_array_append_val (groups, group);
  return &g_array_index (groups, Group, groups->len - 1);
}

static GArray *
make_groups (const CumemOperation *op, const CumemCopy *copies, gsize n_copies)
{
  GArray *groups = g_array_new (FALSE, FALSE, sizeof (Group));

  g_array_set_clear_func (groups, group_clear);
  for (Stretch stretch = { copies, copies }; stretch.first < copies + n_copies; stretch.first = stretch.end)
    {
      CumemGpu *gpu;
      Route route = choose_route (op, stretch.first, &gpu);
      Group *group = get_group (groups, route, gpu);

      for (; stretch.end < copies + n_copies && has_same_route (stretch.first, stretch.end); stretch.end++)
        group->size += stretch.end->to.size;
      group->traffic.reads_bus |= cumem_span_is_across_bus (&stretch.first->from);
      group->traffic.writes_bus |= cumem_span_is_across_bus (&stretch.first->to);
      group->n_copies += stretch.end - stretch.first;
      g_array_append_val (group->stretches, stretch);
    }
  return groups;
}

static gboolean
end_step (Run *run, GError **error)
{
  gsize size = run->pending;

  run->pending = 0;
  return cumem_operation_use_host (run->op, error) && cumem_meter_advance (run->meter, size, error);
}

static gboolean
copy_one (Run *run, const CumemCopy *copy, GError **error)
{
  for (gsize done = 0, size; done < copy->to.size; done += size)
    {
      size = MIN (run->step_size, copy->to.size - done);

      CumemSpan to = cumem_span_slice (&copy->to, done, size), from = cumem_span_slice (&copy->from, done, size);
      if (!cumem_copy (run->op, &to, &from, error))
        return FALSE;

      run->pending += size;
      if (run->pending >= run->step_size && !end_step (run, error))
        return FALSE;
    }
  return TRUE;
}

static gboolean
copy_one_by_one (Run *run, const Group *group, GError **error)
{
  FOR_EACH_COPY (copy, group)
  if (!copy_one (run, copy, error))
    return FALSE;
  return TRUE;
}

static gboolean
copy_by_kernel (Run *run, const Group *group, GError **error)
{
  gsize job_size = cumem_kernels_get_piece_size (group->gpu, MIN (group->size, run->step_size));
  gsize first_launch = FIRST_LAUNCH_JOBS;
  CumemJobList list;

  if (group->route == ROUTE_BUS_KERNEL)
    job_size = MIN (job_size, BUS_JOB_SIZE * (1 + group->size / (BUS_JOB_SIZE * CUMEM_MAX_JOBS / 2)));
  if (!cumem_job_list_init (&list, run->op, group->gpu, group->n_copies + group->size / job_size, error))
    return FALSE;
  list.traffic = group->traffic;

  FOR_EACH_COPY (copy, group)
  {
    guint64 to = copy->to.block->device_address + (copy->to.address - copy->to.block->address);
    guint64 from = copy->from.block->device_address + (copy->from.address - copy->from.block->address);

    for (gsize done = 0; done < copy->to.size; done += job_size)
      {
        CumemCopyJob job = { to + done, from + done, MIN (job_size, copy->to.size - done) };

        if (!cumem_job_list_add (&list, &job, error))
          return FALSE;
        run->pending += job.size;
        if (G_LIKELY (--first_launch != 0 && run->pending < run->step_size))
          continue;
        if (!cumem_job_list_launch (&list, error) || (run->pending >= run->step_size && !end_step (run, error)))
          return FALSE;
      }
  }
  return cumem_job_list_launch (&list, error);
}

static gboolean
read_host (gpointer segments, guint8 *chunk, gsize position, gsize size, GError **error)
{
  cumem_segments_copy (segments, CUMEM_ACCESS_READ, chunk, position, size);
  return TRUE;
}

static gboolean
write_host (gpointer segments, guint8 *chunk, gsize position, gsize size, GError **error)
{
  cumem_segments_copy (segments, CUMEM_ACCESS_WRITE, chunk, position, size);
  return TRUE;
}

static gboolean
copy_by_cpu (Run *run, const Group *group, GError **error)
{
  g_auto (CumemSegments) to = { 0 };
  g_auto (CumemSegments) from = { 0 };
  gboolean gathers = group->route == ROUTE_CPU_GATHER;
  CumemSegmentStage stage = gathers ? (CumemSegmentStage){ CUMEM_ACCESS_READ, write_host, &to, CUMEM_CHUNKS_COPY }
                                    : (CumemSegmentStage){ CUMEM_ACCESS_WRITE, read_host, &from, CUMEM_CHUNKS_COPY };

  FOR_EACH_COPY (copy, group)
  {
    cumem_segments_add (&to, to.end, &copy->to);
    cumem_segments_add (&from, from.end, &copy->from);
  }
  return end_step (run, error) && cumem_segments_transfer (gathers ? &from : &to, &stage, run->meter, error);
}

static gboolean
copy_group (Run *run, const Group *group, GError **error)
{
  if (group->n_copies == 1 || group->route == ROUTE_ONE_BY_ONE)
    return copy_one_by_one (run, group, error);
  if (group->route == ROUTE_CPU || group->route == ROUTE_CPU_GATHER)
    return copy_by_cpu (run, group, error);
  return copy_by_kernel (run, group, error);
}

gboolean
cumem_copy_list (CumemOperation *op, const CumemCopy *copies, gsize n_copies, CumemMeter *meter, GError **error)
{
  CumemMeter unwatched = { 0 };
  Run run = { op, meter != NULL ? meter : &unwatched, G_MAXSIZE };
  g_autoptr (GArray) groups = NULL;

  if (n_copies == 0)
    return TRUE;
  if (op->queue == NULL && cumem_meter_is_watched (run.meter))
    run.step_size = STEP_SIZE;

  /* The routes that wait come first, so that the others stay queued. */
  groups = make_groups (op, copies, n_copies);
  for (Route route = 0; route < N_ROUTES; route++)
    for (guint i = 0; i < groups->len; i++)
      if (g_array_index (groups, Group, i).route == route &&
          !copy_group (&run, &g_array_index (groups, Group, i), error))
        return FALSE;

  return run.step_size == G_MAXSIZE ? cumem_meter_advance (run.meter, run.pending, error) : end_step (&run, error);
}

CumemGpu *
cumem_copy_list_get_queue_gpu (const CumemCopy *copies, gsize n_copies)
{
  CumemGpu *gpu = n_copies > 0 ? get_kernel_gpu (copies) : NULL;

  for (gsize i = 1; gpu != NULL && i < n_copies; i++)
    if (!has_same_route (&copies[i - 1], &copies[i]) &&
        (get_kernel_gpu (&copies[i]) == NULL || !cumem_gpu_same (copies[i].to.block->gpu, gpu)))
      return NULL;
  return gpu;
}

/* The kernel is fastest on whole words. */
static gsize
place (gsize end, const CumemSpan *span)
{
  return span->size < CUMEM_LINE_SIZE ? end : (end + CUMEM_WORD_SIZE - 1) / CUMEM_WORD_SIZE * CUMEM_WORD_SIZE;
}

gsize
cumem_spans_get_packed_size (const GPtrArray *spans)
{
  gsize end = 0;

  for (guint i = 0; i < spans->len; i++)
    end = place (end, spans->pdata[i]) + ((CumemSpan *) spans->pdata[i])->size;
  return end;
}

GArray *
cumem_spans_pack (const GPtrArray *spans, const CumemSpan *room)
{
  GArray *copies = g_array_sized_new (FALSE, FALSE, sizeof (CumemCopy), spans->len);
  gsize end = 0;

  for (guint i = 0; i < spans->len; i++)
    {
      CumemSpan *span = spans->pdata[i];
      CumemCopy copy = { cumem_span_slice (room, place (end, span), span->size), *span };

      end = place (end, span) + span->size;
      *span = copy.to;
      g_array_append_val (copies, copy);
    }
  return copies;
}
