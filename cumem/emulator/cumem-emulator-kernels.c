/* CPU versions of the kernels. Each does only what its grid would do on a GPU, so a wrong launch shape gives wrong
 * bytes. */
#include "config.h"

#include "cumem/emulator/cumem-emulator-kernels.h"

#include <string.h>

#include "cumem/driver/cumem-kernel-abi.h"

/* Repeats the first `period` bytes up to the size. */
static void
extend (guint8 *bytes, gsize period, gsize size)
{
  for (gsize done = period; done < size; done *= 2)
    memcpy (bytes + done, bytes, MIN (done, size - done));
}

static gboolean
run_fill (gconstpointer parameters, guint grid_x, guint block_x)
{
  const CumemFillParameters *fill = parameters;
  guint64 lead = fill->address % CUMEM_LINE_SIZE;
  guint64 reach = grid_x * fill->tile_size;
  guint8 *bytes = cumem_emulator_resolve (fill->address, fill->size);

  if (bytes == NULL || fill->tile_size % CUMEM_WORD_SIZE != 0)
    return FALSE;

  gsize size = MIN (fill->size, MAX (reach, lead) - lead);
  for (gsize i = 0; i < MIN (size, CUMEM_WORD_SIZE); i++)
    bytes[i] = fill->word[(fill->address + i) % CUMEM_WORD_SIZE];
  extend (bytes, CUMEM_WORD_SIZE, size);
  return TRUE;
}

static gboolean
run_repeat (gconstpointer parameters, guint grid_x, guint block_x)
{
  const CumemRepeatParameters *repeat = parameters;
  guint8 *pattern = cumem_emulator_resolve (repeat->address - repeat->period, repeat->period + repeat->size);

  if (pattern == NULL || repeat->stride % CUMEM_WORD_SIZE != 0 || repeat->stride % repeat->period != 0)
    return FALSE;

  extend (pattern, repeat->period, repeat->period + repeat->size);
  return TRUE;
}

static gboolean
do_job (const CumemCopyJob *job)
{
  guint8 *destination = cumem_emulator_resolve (job->destination, job->size);
  const guint8 *source = cumem_emulator_resolve (job->source, job->size);

  /* A GPU would race with itself on an overlap. */
  if (destination == NULL || source == NULL ||
      (job->destination < job->source + job->size && job->source < job->destination + job->size))
    return FALSE;

  memcpy (destination, source, job->size);
  return TRUE;
}

static gboolean
run_copy (gconstpointer parameters, guint grid_x, guint block_x)
{
  const CumemCopyParameters *copy = parameters;

  return block_x % CUMEM_WARP_SIZE == 0 && copy->piece_size > 0 && do_job (&copy->job);
}

static gboolean
run_jobs (gconstpointer parameters, guint grid_x, guint block_x)
{
  const CumemJobsParameters *list = parameters;
  const CumemCopyJob *jobs = cumem_emulator_resolve (list->jobs, list->n_jobs * sizeof (CumemCopyJob));

  if (jobs == NULL || list->jobs % sizeof (guint64) != 0 || block_x % CUMEM_WARP_SIZE != 0)
    return FALSE;

  /* Warps run in no order; backwards shows a caller who counts on one. */
  for (guint64 i = list->n_jobs; i-- > 0;)
    if (!do_job (&jobs[i]))
      return FALSE;
  return TRUE;
}

/* Copies `count` items along one axis. */
static gboolean
copy_row (guint64 destination, guint64 source, const CumemAxis *axis, guint64 count, guint width)
{
  gint64 to_reach = (gint64) (count - 1) * axis->destination_stride;
  gint64 from_reach = (gint64) (count - 1) * axis->source_stride;
  guint8 *to = cumem_emulator_resolve (destination + MIN (to_reach, 0), ABS (to_reach) + width);
  const guint8 *from = cumem_emulator_resolve (source + MIN (from_reach, 0), ABS (from_reach) + width);
  guint64 strides = count > 1 ? (guint64) (axis->destination_stride | axis->source_stride) : 0;

  if (to == NULL || from == NULL || (destination | source | strides) % width != 0)
    return FALSE;

  to -= MIN (to_reach, 0);
  from -= MIN (from_reach, 0);
  if (axis->destination_stride == width && axis->source_stride == width)
    memmove (to, from, count * width);
  else
    for (gint64 i = 0; i < (gint64) count; i++)
      memmove (to + i * axis->destination_stride, from + i * axis->source_stride, width);
  return TRUE;
}

static gboolean
run_strided (gconstpointer parameters, guint grid_x, guint block_x)
{
  const CumemStridedParameters *copy = parameters;
  guint64 row = copy->axes[0].count;

  for (guint64 item = copy->first; item < copy->end; item += row - item % row)
    {
      guint64 destination = copy->destination;
      guint64 source = copy->source;
      guint64 rest = item;

      for (guint i = 0; i < copy->n_axes; i++)
        {
          const CumemAxis *axis = &copy->axes[i];
          guint64 index = i + 1 < copy->n_axes ? rest % axis->count : rest;

          destination += index * (guint64) axis->destination_stride;
          source += index * (guint64) axis->source_stride;
          rest /= axis->count;
        }
      if (!copy_row (destination, source, &copy->axes[0], MIN (row - item % row, copy->end - item), copy->width))
        return FALSE;
    }
  return TRUE;
}

static const CumemEmulatedKernel kernels[] = {
  { CUMEM_FILL_NAME, { sizeof (CumemFillParameters) }, run_fill },
  { CUMEM_REPEAT_NAME, { sizeof (CumemRepeatParameters) }, run_repeat },
  { CUMEM_COPY_NAME, { sizeof (CumemCopyParameters) }, run_copy },
  { CUMEM_JOBS_NAME, { sizeof (CumemJobsParameters) }, run_jobs },
  { CUMEM_STRIDED_NAME, { sizeof (CumemStridedParameters) }, run_strided },
};

static const CumemEmulatedKernel *stand_in;

void
cumem_emulator_set_stand_in (const CumemEmulatedKernel *kernel)
{
  stand_in = kernel;
}

const CumemEmulatedKernel *
cumem_emulator_find_kernel (const char *name)
{
  if (stand_in != NULL && strcmp (stand_in->name, name) == 0)
    return stand_in;

  for (gsize i = 0; i < G_N_ELEMENTS (kernels); i++)
    if (strcmp (kernels[i].name, name) == 0)
      return &kernels[i];
  return NULL;
}
