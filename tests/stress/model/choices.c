/* The random choices of a program. */

#include "config.h"

#include "tests/stress/model/model.h"

gsize
random_below (Worker *worker, gsize n)
{
  return g_rand_int (worker->rand) % n;
}

gboolean
one_in (Worker *worker, gsize n)
{
  return random_below (worker, n) == 0;
}

Slot *
pick_slot (Worker *worker)
{
  Share *share = &worker->shares[random_below (worker, N_SHARES)];

  if (share->slot.memory != NULL && one_in (worker, 4))
    return &share->slot;
  return &worker->slots[random_below (worker, G_N_ELEMENTS (worker->slots))];
}

/* The stripes of device and pinned memory stay for the whole run. */
Slot *
pick_replaceable (Worker *worker)
{
  gsize index = random_below (worker, N_SLOTS);

  return &worker->slots[index == CUMEM_MEMORY_KIND_DEVICE || index == CUMEM_MEMORY_KIND_PINNED ? N_SLOTS - 1 : index];
}

CumemStream *
pick_stream (Worker *worker)
{
  return one_in (worker, 8) ? NULL : worker->model->streams[random_below (worker, N_STREAMS)];
}

CumemStream *
pick_stream_of_any_context (Worker *worker)
{
  return one_in (worker, 16) ? worker->model->library->streams[STREAM_ID (WRAPPED, MADE_BY_CUMEM)]
                             : pick_stream (worker);
}

/* The kinds that cost a GPU a system call or a page fault are rare. */
CumemMemoryKind
pick_kind (Worker *worker)
{
  gsize choice = random_below (worker, 100);

  if (choice < 50)
    return CUMEM_MEMORY_KIND_DEVICE;
  if (choice < 86)
    return CUMEM_MEMORY_KIND_PINNED;
  if (choice < 95)
    return CUMEM_MEMORY_KIND_HOST;
  return choice < 98 ? CUMEM_MEMORY_KIND_MANAGED : CUMEM_MEMORY_KIND_REGISTERED;
}

/* Few sizes, so that dropped blocks are soon handed out again. */
gsize
pick_size (Worker *worker)
{
  if (one_in (worker, 1000))
    return 2 * MIB + random_below (worker, MIB);
  if (one_in (worker, 50))
    return random_below (worker, 200 * KIB);
  return (1024 << random_below (worker, 3)) - random_below (worker, 64);
}

gsize
pick_length (Worker *worker, gsize limit)
{
  return one_in (worker, 3) ? limit : random_below (worker, limit + 1);
}

Slot
pick_part (Worker *worker, const Slot *slot, gsize size)
{
  return slot_view (slot, random_below (worker, slot->size - size + 1), size);
}

Slot
pick_any_part (Worker *worker, gsize limit)
{
  Slot *slot = pick_slot (worker);

  return pick_part (worker, slot, pick_length (worker, MIN (slot->size, limit)));
}
