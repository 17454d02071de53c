#include "config.h"

#include "cumem/core/pool/cumem-piece.h"

static CumemPiece **
get_start (const CumemSegment *segment, guint64 address)
{
  return &segment->starts[(address - segment->range->address) / segment->range->granularity];
}

static CumemPiece *
piece_new (CumemSegment *segment, guint64 address, gsize size)
{
  CumemPiece **start = get_start (segment, address);
  CumemPiece *self = g_new (CumemPiece, 1);

  *self = (CumemPiece){ .address = address, .size = size, .segment = segment };
  self->link.data = self->age_link.data = self->busy_link.data = self;
  if (*start == NULL || (*start)->address > address)
    *start = self;
  return self;
}

CumemPiece *
cumem_piece_new (CumemSegment *segment)
{
  return piece_new (segment, segment->range->address, segment->range->reserved);
}

CumemPiece *
cumem_piece_split (CumemPiece *self, gsize size)
{
  CumemPiece *rest = piece_new (self->segment, self->address + size, self->size - size);

  rest->state = self->state;
  rest->thread = self->thread;
  rest->round = self->round;
  for (guint i = 0; i < self->fences.length; i++)
    cumem_fence_set_take (&rest->fences, cumem_fence_ref (cumem_fence_set_get (&self->fences, i)));

  rest->cached = self->cached - MIN (self->cached, size);
  rest->fresh = MIN (self->fresh, rest->size - rest->cached);
  self->cached -= rest->cached;
  self->fresh -= rest->fresh;
  self->size = size;

  rest->before = self;
  rest->after = self->after;
  if (self->after != NULL)
    self->after->before = rest;
  self->after = rest;
  return rest;
}

void
cumem_piece_merge (CumemPiece *self, CumemFenceSet *dropped)
{
  g_autofree CumemPiece *next = self->after;
  CumemPiece **start = get_start (self->segment, next->address);

  self->size += next->size;
  self->cached += next->cached;
  self->fresh += next->fresh;
  if (next->round > self->round)
    {
      self->round = next->round;
      self->thread = next->thread;
    }
  cumem_piece_add_fences (self, &next->fences, dropped);

  self->after = next->after;
  if (self->after != NULL)
    self->after->before = self;
  if (*start == next)
    *start = self->after != NULL && get_start (self->segment, self->after->address) == start ? self->after : NULL;
}

static guint64
get_timeline (const CumemFence *fence)
{
  return cumem_fence_get_state (fence) != CUMEM_FENCE_OPEN ? fence->timeline : 0;
}

/* Returns the fence that is not needed, if any: of two on one stream the later stands for both. */
static CumemFence *
add_fence (CumemFenceSet *set, CumemFence *fence)
{
  CumemFence **fences = set->heap != NULL ? set->heap : set->local;
  guint64 timeline = get_timeline (fence);

  if (cumem_fence_get_state (fence) == CUMEM_FENCE_DONE)
    return fence;

  for (guint i = 0; timeline != 0 && i < set->length; i++)
    if (get_timeline (fences[i]) == timeline)
      {
        CumemFence *other = fences[i];

        if (other->position >= fence->position)
          return fence;
        fences[i] = fence;
        return other;
      }

  cumem_fence_set_take (set, fence);
  return NULL;
}

void
cumem_piece_add_fences (CumemPiece *self, CumemFenceSet *fences, CumemFenceSet *dropped)
{
  for (guint i = 0; i < fences->length; i++)
    {
      CumemFence *needless = add_fence (&self->fences, cumem_fence_set_get (fences, i));

      if (needless != NULL)
        cumem_fence_set_take (dropped, needless);
    }
  fences->length = 0;
  cumem_fence_set_clear (fences);
}

gboolean
cumem_piece_poll (const CumemPiece *self)
{
  for (guint i = 0; i < self->fences.length; i++)
    if (!cumem_fence_poll (cumem_fence_set_get (&self->fences, i)))
      return FALSE;
  return TRUE;
}

guint64
cumem_piece_get_timeline (const CumemPiece *self)
{
  return self->fences.length == 1 ? get_timeline (cumem_fence_set_get (&self->fences, 0)) : 0;
}

CumemPiece *
cumem_segment_find (const CumemSegment *self, guint64 address)
{
  CumemPiece **start = get_start (self, address);
  CumemPiece *piece;

  while (*start == NULL)
    start--;

  piece = (*start)->address > address ? (*start)->before : *start;
  while (address - piece->address >= piece->size)
    piece = piece->after;
  return piece;
}
