/* Device memory. Small blocks, rounded to a power of two, share a few spaces, because the kernel limits the number
 * of mappings. A large block has a space of its own. */
#include "config.h"

#include <string.h>
#include <sys/mman.h>

#include "cumem/emulator/cumem-emulator-memory.h"

#define MAX_SMALL_BITS 24
#define MAX_SMALL ((gsize) 1 << MAX_SMALL_BITS)
#define FIRST_SHARED_SIZE (4 * MAX_SMALL)
#define MAX_SHARED_SIZE (64 * MAX_SMALL)
/* A freed block above this size gives its pages back. */
#define MAX_RESIDENT ((gsize) 256 * 1024)

#define POISON 0xdb
#define POISONED_END ((gsize) 32 * 1024)

/* The oldest is used first, so that a stale address stays illegal for as long as it can. */
static GQueue free_blocks[MAX_SMALL_BITS + 1];
static EmuRange unused;
static gsize next_shared_size = FIRST_SHARED_SIZE;

void
emu_poison (guint8 *bytes, gsize size)
{
  gsize end = MIN (size, POISONED_END);

  memset (bytes, POISON, end);
  if (size > end)
    memset (bytes + size - end, POISON, end);
}

static guint64
add_space (gsize size)
{
  const EmuSpace *space = emu_space_new_mapped (size, FALSE);

  return space != NULL ? space->range.start : 0;
}

static guint
get_bits (gsize size)
{
  return g_bit_storage (MAX (size, EMU_ALIGNMENT) - 1);
}

static guint64
alloc_small (guint bits)
{
  gsize size = (gsize) 1 << bits;
  gsize gap = emu_round_up (unused.start, MIN (size, emu_page_size ())) - unused.start;

  if (!g_queue_is_empty (&free_blocks[bits]))
    return (guintptr) g_queue_pop_head (&free_blocks[bits]);

  if (gap + size > unused.size)
    {
      guint64 start = add_space (next_shared_size);

      if (start == 0)
        return 0;

      gap = 0;
      unused = (EmuRange){ start, next_shared_size };
      next_shared_size = MIN (2 * next_shared_size, MAX_SHARED_SIZE);
    }

  unused.start += gap + size;
  unused.size -= gap + size;
  return unused.start - size;
}

guint64
emu_heap_alloc (gsize size)
{
  guint64 address;

  if (size > G_MAXSSIZE)
    return 0;

  address = size <= MAX_SMALL ? alloc_small (get_bits (size)) : add_space (emu_round_up (size, emu_page_size ()));
  if (address != 0)
    emu_poison (emu_space_get_bytes (emu_space_find (address), address), size);

  return address;
}

void
emu_heap_free (guint64 address, gsize size)
{
  EmuSpace *space = emu_space_find (address);
  guint8 *bytes = emu_space_get_bytes (space, address);

  if (size > MAX_SMALL)
    {
      emu_space_free (space);
      return;
    }

  if (size > MAX_RESIDENT)
    madvise (bytes + POISONED_END, emu_round_up (size, emu_page_size ()) - POISONED_END, MADV_REMOVE);
  emu_poison (bytes, size);
  g_queue_push_tail (&free_blocks[get_bits (size)], emu_pointer (address));
}
