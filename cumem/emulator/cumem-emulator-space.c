/* Device addresses. Their pages are mapped twice: out of the CPU's reach at the address that the caller gets, and
 * writable at one that only the emulator knows. */
#include "config.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "cumem/emulator/cumem-emulator-memory.h"

#define READ_WRITE (PROT_READ | PROT_WRITE)
#define EMPTY (MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE)
/* Beyond any address space, and far enough from the end of gsize for rounding. */
#define MAX_SIZE (G_MAXSIZE / 4)

static GTree *spaces;
static guint n_cpu_users;
static guint n_gpu_users;
static gboolean gpu_has_managed;

static int
get_protection (const EmuSpace *space)
{
  return n_cpu_users > 0 || (space->managed && !gpu_has_managed) ? READ_WRITE : PROT_NONE;
}

static int
compare_ranges (gconstpointer first, gconstpointer second)
{
  const EmuRange *a = first;
  const EmuRange *b = second;

  if (a->start < b->start)
    return b->start - a->start < a->size ? 0 : -1;

  return a->start - b->start < b->size ? 0 : 1;
}

void
emu_ranges_insert (GTree **tree, EmuRange *range, gpointer value)
{
  if (*tree == NULL)
    *tree = g_tree_new (compare_ranges);

  g_tree_insert (*tree, range, value);
}

gpointer
emu_ranges_find (GTree *tree, guint64 start, guint64 size)
{
  EmuRange range = { start, size };

  return tree != NULL ? g_tree_lookup (tree, &range) : NULL;
}

gboolean
emu_host_is_mapped (guint64 address, gsize size)
{
  gsize offset = address % emu_page_size ();

  return size <= MAX_SIZE && msync (emu_pointer (address - offset), size + offset, MS_ASYNC) == 0;
}

/* Pages without a file use no descriptor and escape the limit on file sizes, but Valgrind cannot map them twice. */
static gboolean
can_map_twice_without_file (void)
{
  static int known = -1;

  if (known < 0)
    {
      gsize size = emu_page_size ();
      gpointer first = mmap (NULL, size, READ_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
      gpointer second;

      if (first == MAP_FAILED)
        return FALSE;

      second = mremap (first, 0, size, MREMAP_MAYMOVE);
      known = second != MAP_FAILED;
      if (known)
        munmap (second, size);
      munmap (first, size);
    }

  return known;
}

gboolean
emu_pages_init_for_fd (EmuPages *pages, gsize size, int fd)
{
  int flags = MAP_SHARED | MAP_NORESERVE | (fd < 0 ? MAP_ANONYMOUS : 0);

  *pages = (EmuPages){ mmap (NULL, size, READ_WRITE, flags, fd, 0), size, fd };
  if (pages->bytes == MAP_FAILED && fd >= 0)
    close (fd);

  return pages->bytes != MAP_FAILED;
}

gboolean
emu_pages_init (EmuPages *pages, gsize size, gboolean need_fd)
{
  int fd;

  if (!need_fd && can_map_twice_without_file ())
    return emu_pages_init_for_fd (pages, size, -1);

  fd = memfd_create ("cumem-emulator", MFD_CLOEXEC | MFD_ALLOW_SEALING);
  if (fd < 0)
    return FALSE;
  if (ftruncate (fd, (off_t) size) == 0)
    return emu_pages_init_for_fd (pages, size, fd);

  close (fd);
  return FALSE;
}

void
emu_pages_clear (EmuPages *pages)
{
  munmap (pages->bytes, pages->size);
  if (pages->fd >= 0)
    close (pages->fd);
}

static guint8 *
reserve (gsize size, gsize alignment)
{
  guint8 *start = mmap (NULL, size + alignment, PROT_NONE, EMPTY, -1, 0);
  gsize lead;

  if (start == MAP_FAILED)
    return NULL;

  lead = emu_round_up ((guintptr) start, alignment) - (guintptr) start;
  if (lead > 0)
    munmap (start, lead);
  munmap (start + lead + size, alignment - lead);
  return start + lead;
}

EmuSpace *
emu_space_new (gsize size, gsize alignment)
{
  guint8 *start = size <= MAX_SIZE && alignment <= MAX_SIZE ? reserve (size, alignment) : NULL;
  guint8 *bytes = start != NULL ? reserve (size, emu_page_size ()) : NULL;
  EmuSpace *space;

  if (bytes == NULL)
    {
      if (start != NULL)
        munmap (start, size);
      return NULL;
    }

  space = g_new0 (EmuSpace, 1);
  space->range = (EmuRange){ (guintptr) start, size };
  space->bytes = bytes;
  emu_ranges_insert (&spaces, &space->range, space);
  return space;
}

void
emu_space_free (EmuSpace *space)
{
  g_tree_remove (spaces, &space->range);
  munmap (emu_pointer (space->range.start), space->range.size);
  munmap (space->bytes, space->range.size);
  g_free (space);
}

EmuSpace *
emu_space_find (guint64 address)
{
  return emu_ranges_find (spaces, address, 1);
}

guint8 *
emu_space_get_bytes (const EmuSpace *space, guint64 address)
{
  return space->bytes + (address - space->range.start);
}

gpointer
emu_get_cpu_alias (guint64 address)
{
  const EmuSpace *space;
  gpointer alias;

  emu_lock ();
  space = emu_space_find (address);
  alias = space != NULL ? emu_space_get_bytes (space, address) : NULL;
  emu_unlock ();
  return alias;
}

static gboolean
map_at (gpointer place, const EmuPages *pages)
{
  if (pages->fd >= 0)
    return mmap (place, pages->size, READ_WRITE, MAP_SHARED | MAP_FIXED, pages->fd, 0) == place;

  return mremap (pages->bytes, 0, pages->size, MREMAP_MAYMOVE | MREMAP_FIXED, place) == place;
}

gboolean
emu_space_map (EmuSpace *space, guint64 address, const EmuPages *pages)
{
  if (map_at (emu_space_get_bytes (space, address), pages) && map_at (emu_pointer (address), pages) &&
      mprotect (emu_pointer (address), pages->size, get_protection (space)) == 0)
    return TRUE;

  emu_space_unmap (space, address, pages->size);
  return FALSE;
}

void
emu_space_unmap (EmuSpace *space, guint64 address, gsize size)
{
  /* If these fail the old pages stay, where no region leads to them. */
  (void) mmap (emu_space_get_bytes (space, address), size, PROT_NONE, EMPTY | MAP_FIXED, -1, 0);
  (void) mmap (emu_pointer (address), size, PROT_NONE, EMPTY | MAP_FIXED, -1, 0);
}

EmuSpace *
emu_space_new_mapped (gsize size, gboolean managed)
{
  EmuSpace *space = emu_space_new (size, emu_page_size ());
  gboolean mapped = FALSE;
  EmuPages pages;

  if (space == NULL)
    return NULL;

  space->managed = managed;
  if (emu_pages_init (&pages, size, FALSE))
    {
      mapped = emu_space_map (space, space->range.start, &pages);
      emu_pages_clear (&pages);
    }
  if (!mapped)
    g_clear_pointer (&space, emu_space_free);

  return space;
}

static gboolean
protect_space (gpointer key, gpointer value, gpointer only_managed)
{
  const EmuSpace *space = value;

  if (space->managed || !*(const gboolean *) only_managed)
    mprotect (emu_pointer (space->range.start), space->range.size, get_protection (space));
  return FALSE;
}

static void
protect_spaces (gboolean only_managed)
{
  if (spaces != NULL)
    g_tree_foreach (spaces, protect_space, &only_managed);
}

void
emu_spaces_allow_cpu (void)
{
  if (n_cpu_users++ == 0)
    protect_spaces (FALSE);
}

void
emu_spaces_forbid_cpu (void)
{
  if (--n_cpu_users == 0)
    protect_spaces (FALSE);
}

static void
set_gpu_has_managed (gboolean value)
{
  if (gpu_has_managed == value)
    return;

  gpu_has_managed = value;
  protect_spaces (TRUE);
}

void
emu_spaces_begin_gpu_work (void)
{
  n_gpu_users++;
  set_gpu_has_managed (TRUE);
}

void
emu_spaces_end_gpu_work (void)
{
  n_gpu_users--;
}

void
emu_spaces_note_wait (void)
{
  if (n_gpu_users == 0)
    set_gpu_has_managed (FALSE);
}
