#include "config.h"

#include <glib/gi18n-lib.h>
#include <linux/mempolicy.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "cumem/cumem-error.h"
#include "cumem/host/cumem-host-limits.h"
#include "cumem/host/cumem-host-pages.h"
#include "cumem/host/cumem-parallel.h"
#include "cumem/host/cumem-tuning.h"

gsize
cumem_host_pages_round (gsize size)
{
  return (size + CUMEM_HUGE_PAGE_SIZE - 1) & ~(CUMEM_HUGE_PAGE_SIZE - 1);
}

gboolean
cumem_host_pages_fail (gsize size, GError **error)
{
  g_autofree char *asked = cumem_format_size (size);

  g_set_error (error, CUMEM_ERROR, CUMEM_ERROR_OUT_OF_MEMORY,
               _ ("Cannot allocate %s of RAM: the system refuses; check the process's limits (ulimit -v)"), asked);
  return FALSE;
}

/* Best effort: if the kernel refuses, the pages go to the node where they are first touched. */
static void
prefer_node (gpointer pages, gsize size, int node)
{
  unsigned long mask = 1UL << node;

  syscall (SYS_mbind, pages, size, MPOL_PREFERRED, &mask, 8 * sizeof mask + 1, 0);
}

gpointer
cumem_host_pages_map (gsize size, int numa_node, GError **error)
{
  guint8 *mapping, *pages;
  gsize length;

  if (!cumem_host_check_ram (size, error))
    return NULL;

  /* Huge pages need an aligned range, which is cut out of a larger one. */
  length = cumem_host_pages_round (size);
  mapping = mmap (NULL, length + CUMEM_HUGE_PAGE_SIZE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (mapping == MAP_FAILED)
    {
      cumem_host_pages_fail (size, error);
      return NULL;
    }

  pages = mapping + (cumem_host_pages_round ((guintptr) mapping) - (guintptr) mapping);
  if (pages > mapping)
    munmap (mapping, pages - mapping);
  munmap (pages + length, mapping + CUMEM_HUGE_PAGE_SIZE - pages);

  /* A last part of a huge page stays on small ones, so that it takes no more RAM than it holds. */
  madvise (pages, size & ~(CUMEM_HUGE_PAGE_SIZE - 1), MADV_HUGEPAGE);
  if (numa_node >= 0 && numa_node < 8 * (int) sizeof (unsigned long))
    prefer_node (pages, length, numa_node);
  return pages;
}

void
cumem_host_pages_unmap (gpointer pages, gsize size)
{
  munmap (pages, cumem_host_pages_round (size));
}

gpointer
cumem_host_pages_allocate (gsize size, gsize mapped_from, GError **error)
{
  gpointer data = NULL;

  if (size >= mapped_from)
    return cumem_host_pages_map (size, -1, error);
  if (posix_memalign (&data, CUMEM_ALIGNMENT, MAX (size, 1)) == 0)
    return data;

  cumem_host_pages_fail (size, error);
  return NULL;
}

void
cumem_host_pages_free (gpointer data, gsize size, gsize mapped_from)
{
  if (size >= mapped_from)
    cumem_host_pages_unmap (data, size);
  else
    free (data);
}

static void
touch_piece (gpointer pages, gsize offset, gsize size)
{
  volatile guint8 *bytes = (guint8 *) pages + offset;

  for (gsize i = 0; i < size; i += 4096)
    bytes[i] = 0;
}

void
cumem_host_pages_touch (gpointer pages, gsize size, guint max_threads)
{
  cumem_parallel_split (MIN (CUMEM_TOUCH_THREADS, max_threads), size, CUMEM_HUGE_PAGE_SIZE, touch_piece, pages);
}
