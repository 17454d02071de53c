#include "config.h"

#include "cumem/transfer/scatter/cumem-strided-plan.h"

#include <string.h>

#include "cumem/transfer/copy/cumem-kernels.h"

G_STATIC_ASSERT (CUMEM_MAX_AXES > CUMEM_LAYOUT_MAX_RANK);

/* The layout has elements. */
static CumemSpan
get_bounds (const CumemLayout *layout)
{
  gsize lowest = layout->offset;
  gsize size = layout->element_size;

  for (guint i = 0; i < layout->rank; i++)
    {
      gint64 reach = (layout->shape[i] - 1) * layout->strides[i];

      lowest += MIN (reach, 0);
      size += ABS (reach);
    }
  return cumem_span_slice (&layout->span, lowest, size);
}

static gint64
get_stride (const CumemAxis *axis, gboolean of_source)
{
  return of_source ? axis->source_stride : axis->destination_stride;
}

static void
insert_axis (CumemStridedPlan *self, CumemAxis axis, gboolean follow_source)
{
  guint place = self->n_axes++;

  if (get_stride (&axis, follow_source) < 0)
    {
      self->destination_origin += (axis.count - 1) * (guint64) axis.destination_stride;
      self->source_origin += (axis.count - 1) * (guint64) axis.source_stride;
      axis = (CumemAxis){ axis.count, -axis.destination_stride, -axis.source_stride };
    }

  /* Taking 1 away puts a stride of 0 last, where it breaks up no run. */
  guint64 key = (guint64) get_stride (&axis, follow_source) - 1;
  for (; place > 0 && (guint64) get_stride (&self->axes[place - 1], follow_source) - 1 > key; place--)
    self->axes[place] = self->axes[place - 1];
  self->axes[place] = axis;
}

/* Whether the outer axis goes on where the inner one ends, on both sides. */
static gboolean
continues (const CumemAxis *inner, const CumemAxis *outer)
{
  return (guint64) outer->destination_stride == inner->count * (guint64) inner->destination_stride &&
         (guint64) outer->source_stride == inner->count * (guint64) inner->source_stride;
}

static void
merge_axes (CumemStridedPlan *self)
{
  guint kept = 0;

  for (guint i = 0; i < self->n_axes; i++)
    {
      const CumemAxis *axis = &self->axes[i];

      if (kept == 0 && continues (&(CumemAxis){ self->run_size, 1, 1 }, axis))
        self->run_size *= axis->count;
      else if (kept > 0 && continues (&self->axes[kept - 1], axis))
        self->axes[kept - 1].count *= axis->count;
      else
        self->axes[kept++] = *axis;
    }
  self->n_axes = kept;
}

gboolean
cumem_strided_plan_init (CumemStridedPlan *self, const CumemLayout *destination, const CumemLayout *source,
                         gboolean follow_source)
{
  for (guint i = 0; i < destination->rank; i++)
    if (destination->shape[i] == 0)
      return FALSE;

  self->destination = get_bounds (destination);
  self->source = get_bounds (source);
  self->destination_origin = destination->span.address + destination->offset - self->destination.address;
  self->source_origin = source->span.address + source->offset - self->source.address;
  self->size = self->run_size = destination->element_size;
  self->n_axes = 0;

  for (guint i = 0; i < destination->rank; i++)
    if (destination->shape[i] > 1 && destination->strides[i] != 0)
      {
        self->size *= destination->shape[i];
        insert_axis (self, (CumemAxis){ destination->shape[i], destination->strides[i], source->strides[i] },
                     follow_source);
      }
  merge_axes (self);
  return TRUE;
}

void
cumem_strided_plan_locate (const CumemStridedPlan *self, gsize run, gsize *destination_offset, gsize *source_offset)
{
  *destination_offset = self->destination_origin;
  *source_offset = self->source_origin;

  for (const CumemAxis *axis = self->axes; run > 0; axis++)
    {
      *destination_offset += run % axis->count * (guint64) axis->destination_stride;
      *source_offset += run % axis->count * (guint64) axis->source_stride;
      run /= axis->count;
    }
}

void
cumem_strided_plan_pack (CumemStridedPlan *self, gboolean destination, gboolean source)
{
  gsize stride = self->run_size;

  for (guint i = 0; i < self->n_axes; stride *= self->axes[i++].count)
    {
      if (destination)
        self->axes[i].destination_stride = (gint64) stride;
      if (source)
        self->axes[i].source_stride = (gint64) stride;
    }
}

/* The same copy with the part's packed sides made so, and origins that are addresses. The origin of a packed side is
 * where the copy's first byte would be, which may be outside the memory. */
static CumemStridedPlan
bind_to_part (const CumemStridedPlan *self, const CumemPart *part)
{
  CumemStridedPlan bound = *self;

  bound.destination_origin =
      part->destination.address + (part->destination.packed ? -part->offset : self->destination_origin);
  bound.source_origin = part->source.address + (part->source.packed ? -part->offset : self->source_origin);
  cumem_strided_plan_pack (&bound, part->destination.packed, part->source.packed);
  merge_axes (&bound);
  return bound;
}

static inline void
copy_runs_of (gsize size, gsize to, gsize from, CumemAxis axis)
{
  for (gsize i = 0; i < axis.count; i++, to += axis.destination_stride, from += axis.source_stride)
    memcpy ((gpointer) to, (gconstpointer) from, size);
}

/* A constant size lets the compiler turn each memcpy() into a load and a store. */
static void
copy_runs (gsize size, gsize to, gsize from, CumemAxis axis)
{
  if (size == 1)
    copy_runs_of (1, to, from, axis);
  else if (size == 2)
    copy_runs_of (2, to, from, axis);
  else if (size == 4)
    copy_runs_of (4, to, from, axis);
  else if (size == 8)
    copy_runs_of (8, to, from, axis);
  else if (size == 16)
    copy_runs_of (16, to, from, axis);
  else
    copy_runs_of (size, to, from, axis);
}

/* The steps from that one to the end of the axis, but no more than the limit. */
static CumemAxis
get_rest_of_axis (const CumemStridedPlan *self, guint index, gsize step, gsize limit)
{
  CumemAxis axis = index < self->n_axes ? self->axes[index] : (CumemAxis){ 1, 0, 0 };

  axis.count = MIN (axis.count - step % axis.count, limit);
  return axis;
}

static void
copy_on_cpu (gpointer data, const CumemPart *part)
{
  CumemStridedPlan bound = bind_to_part (data, part);
  gsize end = part->offset + part->size;

  for (gsize position = part->offset; position < end;)
    {
      gsize run = position / bound.run_size;
      gsize skipped = position % bound.run_size;
      gsize size = MIN (bound.run_size - skipped, end - position);
      CumemAxis row = { 1, 0, 0 };
      CumemAxis rows = row;
      gsize to;
      gsize from;

      /* Locating a run takes divisions, so each iteration copies as much of the two inner axes as it can. */
      if (size == bound.run_size)
        row = get_rest_of_axis (&bound, 0, run, (end - position) / size);
      if (bound.n_axes > 0 && row.count == bound.axes[0].count)
        rows = get_rest_of_axis (&bound, 1, run / row.count, (end - position) / size / row.count);

      cumem_strided_plan_locate (&bound, run, &to, &from);
      for (gsize i = 0; i < rows.count; i++, to += rows.destination_stride, from += rows.source_stride)
        copy_runs (size, to + skipped, from + skipped, row);
      position += size * row.count * rows.count;
    }
}

static gboolean
copy_on_gpu (gpointer data, CumemOperation *op, CumemGpu *gpu, const CumemPart *part, GError **error)
{
  CumemStridedPlan bound = bind_to_part (data, part);
  CumemStridedParameters copy = { bound.destination_origin, bound.source_origin };
  guint64 bits = copy.destination | copy.source | bound.run_size | CUMEM_WORD_SIZE;

  for (guint i = 0; i < bound.n_axes; i++)
    bits |= (guint64) (bound.axes[i].destination_stride | bound.axes[i].source_stride);

  copy.width = bits & -bits;
  copy.first = part->offset / copy.width;
  copy.end = copy.first + part->size / copy.width;
  if (bound.run_size > copy.width || bound.n_axes == 0)
    copy.axes[copy.n_axes++] = (CumemAxis){ bound.run_size / copy.width, copy.width, copy.width };
  for (guint i = 0; i < bound.n_axes; i++)
    copy.axes[copy.n_axes++] = bound.axes[i];
  return cumem_kernels_copy_strided (op, gpu, &copy, &part->traffic, error);
}

static gboolean
is_packed (const CumemStridedPlan *self, gboolean of_source)
{
  gsize stride = self->run_size;

  for (guint i = 0; i < self->n_axes; stride *= self->axes[i++].count)
    if ((gsize) get_stride (&self->axes[i], of_source) != stride)
      return FALSE;
  return TRUE;
}

CumemScatter
cumem_strided_plan_get_scatter (CumemStridedPlan *self)
{
  return (CumemScatter){
    .destination = self->destination,
    .source = self->source,
    .destination_packed = is_packed (self, FALSE),
    .source_packed = is_packed (self, TRUE),
    .overlaps = cumem_span_overlaps (&self->destination, &self->source),
    .size = self->size,
    .n_runs = self->size / self->run_size,
    .on_cpu = copy_on_cpu,
    .on_gpu = copy_on_gpu,
    .data = self,
  };
}
