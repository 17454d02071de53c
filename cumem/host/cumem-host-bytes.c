#include "config.h"

#include "cumem/base/cumem-process.h"
#include "cumem/host/cumem-host-bytes.h"
#include "cumem/host/cumem-host-pages.h"

/* From here on, malloc() gives its pages back to the system on free(). Smaller results are not kept. */
#define MIN_SPARE_SIZE ((gsize) 128 << 10)

typedef struct
{
  gpointer data;
  gsize size;
} Pages;

static GMutex lock;   /* guards these */
static GQueue spares; /* of Pages, the last dropped first */
static gsize spare_size;

/* Results of one capacity can use each other's pages. */
static gsize
get_capacity (gsize size)
{
  if (size >= CUMEM_HUGE_PAGE_SIZE)
    return cumem_host_pages_round (size);
  return size < MIN_SPARE_SIZE ? size : (size + MIN_SPARE_SIZE - 1) / MIN_SPARE_SIZE * MIN_SPARE_SIZE;
}

static void
pages_free (gpointer data)
{
  g_autofree Pages *pages = data;

  cumem_host_pages_free (pages->data, pages->size, CUMEM_HUGE_PAGE_SIZE);
}

/* Called with the lock. */
static Pages *
remove_spare (GList *link)
{
  Pages *pages = link->data;

  g_queue_delete_link (&spares, link);
  spare_size -= get_capacity (pages->size);
  return pages;
}

static void
unlock_and_shrink (gsize most)
{
  GSList *evicted = NULL;

  while (spare_size > most)
    evicted = g_slist_prepend (evicted, remove_spare (spares.tail));
  g_mutex_unlock (&lock);
  g_slist_free_full (evicted, pages_free);
}

static void
pages_drop (gpointer data)
{
  Pages *pages = data;

  if (pages->size < MIN_SPARE_SIZE || pages->size > CUMEM_MAX_SPARE_BYTES || cumem_process_is_forked ())
    {
      pages_free (pages);
      return;
    }

  g_mutex_lock (&lock);
  g_queue_push_head (&spares, pages);
  spare_size += get_capacity (pages->size);
  unlock_and_shrink (CUMEM_MAX_SPARE_BYTES);
}

static Pages *
take_spare (gsize size)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);

  for (GList *link = spares.head; link != NULL; link = link->next)
    if (get_capacity (((Pages *) link->data)->size) == get_capacity (size))
      return remove_spare (link);
  return NULL;
}

GBytes *
cumem_host_bytes_new (gsize size, gboolean *untouched, GError **error)
{
  gboolean is_mapped = size >= CUMEM_HUGE_PAGE_SIZE;
  Pages *pages = size >= MIN_SPARE_SIZE && !cumem_process_is_forked () ? take_spare (size) : NULL;

  *untouched = is_mapped && pages == NULL;
  if (pages == NULL)
    {
      gsize allocated = is_mapped ? size : get_capacity (size);
      Pages fresh = { cumem_host_pages_allocate (allocated, CUMEM_HUGE_PAGE_SIZE, error), allocated };

      if (fresh.data == NULL)
        return NULL;
      pages = g_memdup2 (&fresh, sizeof fresh);
    }
  return g_bytes_new_with_free_func (pages->data, size, pages_drop, pages);
}

void
cumem_host_bytes_trim (void)
{
  if (cumem_process_is_forked ())
    return;

  g_mutex_lock (&lock);
  unlock_and_shrink (0);
}
