#include "config.h"

#include "cumem/transfer/scatter/cumem-layout.h"

#include <glib/gi18n-lib.h>
#include <inttypes.h>

/* Beyond any address space, and small enough that sums of a few extents cannot overflow. */
#define MAX_EXTENT ((gint64) 1 << 60)

/* Whether interleaved axes overlap is a knapsack problem, so the search for it is bounded. */
#define MAX_SEARCH_STEPS (1 << 20)

char *
cumem_layout_format (const gint64 *values, gsize rank)
{
  GString *text = g_string_new ("[");

  for (gsize i = 0; i < rank; i++)
    g_string_append_printf (text, "%s%" PRId64, i > 0 ? ", " : "", values[i]);
  return g_string_free (g_string_append_c (text, ']'), FALSE);
}

gsize
cumem_layout_count (const CumemLayout *self)
{
  gsize count = 1;

  for (guint i = 0; i < self->rank; i++)
    count *= (gsize) self->shape[i];
  return count;
}

/* The bytes before element 0, and all of them. */
static gboolean
measure (const CumemLayout *self, gsize *before, gsize *size)
{
  *before = *size = 0;
  if (cumem_layout_count (self) == 0)
    return TRUE;

  *size = self->element_size;
  for (guint i = 0; i < self->rank; i++)
    {
      gint64 reach = 0;

      if (__builtin_mul_overflow (self->shape[i] - 1, self->strides[i], &reach) || reach > MAX_EXTENT ||
          reach < -MAX_EXTENT)
        return FALSE;
      *before += reach < 0 ? (gsize) -reach : 0;
      *size += (gsize) ABS (reach);
    }
  return *size <= (gsize) MAX_EXTENT;
}

static gboolean
set_shape (CumemLayout *self, const gint64 *shape, GError **error)
{
  gint64 stride = (gint64) self->element_size;

  for (guint i = self->rank; i-- > 0;)
    {
      self->shape[i] = shape[i];
      self->strides[i] = stride;
      if (shape[i] >= 0 && !__builtin_mul_overflow (stride, MAX (shape[i], 1), &stride) && stride <= MAX_EXTENT)
        continue;

      g_autofree char *text = cumem_layout_format (shape, self->rank);
      if (shape[i] < 0)
        g_set_error (error, CUMEM_ERROR, CUMEM_ERROR_INVALID_ARGUMENT, _ ("The shape %s has a negative length"), text);
      else
        g_set_error (error, CUMEM_ERROR, CUMEM_ERROR_INVALID_ARGUMENT,
                     _ ("The size of the shape %s overflows, with elements of %zu bytes"), text, self->element_size);
      return FALSE;
    }
  return TRUE;
}

gboolean
cumem_layout_init (CumemLayout *self, gsize element_size, const gint64 *shape, gsize rank, const gint64 *strides,
                   gsize n_strides, GError **error)
{
  if (rank > CUMEM_LAYOUT_MAX_RANK)
    {
      g_set_error (error, CUMEM_ERROR, CUMEM_ERROR_INVALID_ARGUMENT,
                   _ ("A tensor has at most %d axes, not %zu; merge some of them"), CUMEM_LAYOUT_MAX_RANK, rank);
      return FALSE;
    }
  if (n_strides != 0 && n_strides != rank)
    {
      g_set_error (error, CUMEM_ERROR, CUMEM_ERROR_INVALID_ARGUMENT,
                   _ ("The shape has %zu axes but there are %zu strides; give one for each axis"), rank, n_strides);
      return FALSE;
    }

  *self = (CumemLayout){ .element_size = element_size, .rank = (guint) rank };
  if (!set_shape (self, shape, error))
    return FALSE;
  for (gsize i = 0; i < n_strides; i++)
    self->strides[i] = strides[i];
  if (measure (self, &self->offset, &self->span.size))
    return TRUE;

  g_autofree char *shape_text = cumem_layout_format (self->shape, rank);
  g_autofree char *strides_text = cumem_layout_format (self->strides, rank);
  g_set_error (error, CUMEM_ERROR, CUMEM_ERROR_INVALID_ARGUMENT,
               _ ("The size of the shape %s overflows, with the strides %s"), shape_text, strides_text);
  return FALSE;
}

gboolean
cumem_layout_place (CumemLayout *self, guint64 address, GError **error)
{
  if (self->span.size > 0 && (address <= self->offset || address - self->offset > G_MAXUINT64 - self->span.size))
    {
      g_set_error (error, CUMEM_ERROR, CUMEM_ERROR_OUT_OF_RANGE,
                   _ ("A tensor that spans %zu bytes cannot have its first element at the address 0x%" PRIx64),
                   self->span.size, address);
      return FALSE;
    }

  self->span.address = address - self->offset;
  return TRUE;
}

void
cumem_layout_trim (CumemLayout *self)
{
  gsize before = 0;
  gsize size = 0;

  measure (self, &before, &size);
  self->span = cumem_span_slice (&self->span, self->offset - before, size);
  self->offset = before;

  /* The stride of an axis with no second element was never range-checked, so reset it. */
  for (guint i = 0; i < self->rank; i++)
    if (self->shape[i] == 1 || size == 0)
      self->strides[i] = (gint64) self->element_size;
}

gboolean
cumem_layout_is_contiguous (const CumemLayout *self)
{
  gint64 packed = (gint64) self->element_size;

  if (cumem_layout_count (self) == 0)
    return TRUE;
  for (guint i = self->rank; i-- > 0;)
    {
      if (self->shape[i] > 1 && self->strides[i] != packed)
        return FALSE;
      packed *= self->shape[i];
    }
  return TRUE;
}

gboolean
cumem_layout_same_shape (const CumemLayout *a, const CumemLayout *b)
{
  return a->rank == b->rank && memcmp (a->shape, b->shape, a->rank * sizeof a->shape[0]) == 0;
}

gboolean
cumem_layout_fit_pattern (CumemLayout *self, gsize length)
{
  if (self->element_size % length == 0)
    return TRUE;

  while (self->element_size % length != 0)
    {
      if (self->rank == 0)
        return FALSE;
      self->rank--;
      if (self->shape[self->rank] > 1 && self->strides[self->rank] != (gint64) self->element_size)
        return FALSE;
      self->element_size *= (gsize) self->shape[self->rank];
    }

  self->shape[self->rank] = (gint64) (self->element_size / length);
  self->strides[self->rank++] = (gint64) length;
  self->element_size = length;
  return TRUE;
}

typedef struct
{
  gint64 stride; /* positive, or 0 */
  gint64 last;   /* index */
  gint64 slack;  /* the greatest distance at which the smaller axes can still bring two elements together */
} Axis;

static int
compare_axes (const void *a, const void *b)
{
  gint64 first = ((const Axis *) a)->stride;
  gint64 second = ((const Axis *) b)->stride;

  return (first > second) - (first < second);
}

/* Looks for two elements that overlap, given how far apart the larger axes have put them. Running out of steps
 * counts as finding some. */
static gboolean
find_overlap (const Axis *axes, guint n_axes, gint64 distance, gboolean moved,
              gint *steps) /* NOLINT(misc-no-recursion) */
{
  if (n_axes == 0)
    return moved;

  const Axis *axis = &axes[n_axes - 1];
  if (axis->stride == 0)
    return TRUE;

  gint64 lowest = moved ? MAX (-axis->last, (-axis->slack - distance) / axis->stride) : 0;
  gint64 highest = MIN (axis->last, (axis->slack - distance) / axis->stride);
  for (gint64 step = lowest; step <= highest; step++)
    {
      gint64 next = distance + step * axis->stride;

      if (--*steps < 0 ||
          (ABS (next) <= axis->slack && find_overlap (axes, n_axes - 1, next, moved || step != 0, steps)))
        return TRUE;
    }
  return FALSE;
}

gboolean
cumem_layout_check_distinct (const CumemLayout *self, GError **error)
{
  Axis axes[CUMEM_LAYOUT_MAX_RANK];
  guint n_axes = 0;
  gint64 slack = (gint64) self->element_size - 1;
  gint steps = MAX_SEARCH_STEPS;

  if (cumem_layout_is_contiguous (self))
    return TRUE;

  for (guint i = 0; i < self->rank; i++)
    if (self->shape[i] > 1)
      axes[n_axes++] = (Axis){ ABS (self->strides[i]), self->shape[i] - 1, 0 };
  qsort (axes, n_axes, sizeof axes[0], compare_axes);
  for (guint i = 0; i < n_axes; i++)
    {
      axes[i].slack = slack;
      slack += axes[i].stride * axes[i].last;
    }
  if (!find_overlap (axes, n_axes, 0, FALSE, &steps))
    return TRUE;

  g_autofree char *shape = cumem_layout_format (self->shape, self->rank);
  g_autofree char *strides = cumem_layout_format (self->strides, self->rank);
  g_set_error (
      error, CUMEM_ERROR, CUMEM_ERROR_INVALID_ARGUMENT,
      steps < 0 ? _ ("Cannot write to a tensor of the shape %s with the strides %s: its axes interleave too much to "
                     "rule out that elements overlap; write it in slices")
                : _ ("Cannot write to a tensor of the shape %s with the strides %s: its elements overlap each other"),
      shape, strides);
  return FALSE;
}
