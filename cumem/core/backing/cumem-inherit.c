#include "config.h"

#include <pthread.h>
#include <sys/mman.h>

#include "cumem/base/cumem-process.h"
#include "cumem/core/backing/cumem-inherit.h"
#include "cumem/host/cumem-host-copy.h"
#include "cumem/host/cumem-host-limits.h"
#include "cumem/host/cumem-host-pages.h"

typedef struct
{
  gpointer place, pages;
  gsize length;
} Copy;

static GMutex lock; /* guards these, and is held across a fork */
static GHashTable *blocks;
static GSList *copies;

/* A block with no pool is Cumem's own, and one with no reference is in a cache. */
static void
copy_if_held (gpointer key, gpointer value, gpointer unused)
{
  CumemBlock *block = key;
  Copy copy = { block->data, NULL, cumem_host_pages_round (block->size) };

  if (g_atomic_int_get (&block->refs) == 0 || g_atomic_pointer_get (&block->pool) == NULL)
    return;

  /* Whole huge pages, since mremap() moves only one mapping. */
  copy.pages = cumem_host_pages_map (copy.length, -1, NULL);
  if (copy.pages == NULL)
    return;

  cumem_host_copy (copy.pages, copy.place, block->size, cumem_host_get_threads ());
  copies = g_slist_prepend (copies, g_memdup2 (&copy, sizeof copy));
}

static void
before_fork (void)
{
  g_mutex_lock (&lock);
  if (!cumem_process_is_forked ())
    g_hash_table_foreach (blocks, copy_if_held, NULL);
}

static void
drop_copy (gpointer data)
{
  g_autofree Copy *copy = data;

  cumem_host_pages_unmap (copy->pages, copy->length);
}

static void
move_into_place (gpointer data)
{
  g_autofree Copy *copy = data;

  mremap (copy->pages, copy->length, copy->length, MREMAP_MAYMOVE | MREMAP_FIXED, copy->place);
}

static void
in_parent (void)
{
  g_clear_slist (&copies, drop_copy);
  g_mutex_unlock (&lock);
}

static void
in_child (void)
{
  g_clear_slist (&copies, move_into_place);
  g_mutex_unlock (&lock);
}

void
cumem_inherit_add (CumemBlock *block)
{
  static gsize installed;

  if (g_once_init_enter (&installed))
    {
      blocks = g_hash_table_new (NULL, NULL);
      pthread_atfork (before_fork, in_parent, in_child);
      g_once_init_leave (&installed, TRUE);
    }

  g_mutex_lock (&lock);
  g_hash_table_add (blocks, block);
  g_mutex_unlock (&lock);
}

void
cumem_inherit_remove (CumemBlock *block)
{
  g_mutex_lock (&lock);
  g_hash_table_remove (blocks, block);
  g_mutex_unlock (&lock);
}
