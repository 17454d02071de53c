#include "config.h"

#include "cumem/base/cumem-refcount.h"
#include "cumem/core/order/cumem-history.h"
#include "cumem/core/order/cumem-registry.h"

static GMutex lock;
static GTree *blocks; /* by address; made on first use */
static GTree *ranges; /* the carved ones, by their ends; made on first use */

static int
compare_blocks (gconstpointer left, gconstpointer right)
{
  const CumemBlock *a = left, *b = right;

  if (a->address != b->address)
    return a->address < b->address ? -1 : 1;
  return (a > b) - (a < b);
}

typedef struct
{
  guint64 address;
  CumemBlock *preceding, *following;
} Search;

static int
search_preceding (gconstpointer key, gconstpointer data)
{
  Search *search = (Search *) data;
  CumemBlock *block = (CumemBlock *) key;
  gboolean follows = block->address > search->address;

  *(follows ? &search->following : &search->preceding) = block;
  return follows ? -1 : 1;
}

/* Finds the last block that starts at or before the address, and the first after it. Any other that holds the address
 * also holds the preceding one's start, and so is among its aliases. */
static Search
find_neighbours (guint64 address)
{
  Search search = { address };

  if (blocks != NULL)
    g_tree_search (blocks, search_preceding, &search);
  return search;
}

/* The block itself for index 0, then its aliases, then NULL. */
static CumemBlock *
get_self_or_alias (CumemBlock *block, guint index)
{
  if (block == NULL || index == 0)
    return block;
  return block->history.aliases != NULL && index <= block->history.aliases->len
             ? block->history.aliases->pdata[index - 1]
             : NULL;
}

static gboolean
contains (const CumemBlock *block, guint64 address, gsize size)
{
  return address >= block->address && size <= block->size && address - block->address <= block->size - size;
}

static void
insert (CumemBlock *self)
{
  CumemBlock *preceding, *other;

  if (self->published)
    return;
  if (blocks == NULL)
    blocks = g_tree_new (compare_blocks);

  preceding = find_neighbours (self->address).preceding;
  for (guint i = 0; (other = get_self_or_alias (preceding, i)) != NULL; i++)
    if (other != self && other->address <= self->address && contains (other, self->address, 1))
      cumem_history_link (self, other);

  for (GTreeNode *node = g_tree_node_next (g_tree_insert_node (blocks, self, self)); node != NULL;
       node = g_tree_node_next (node))
    {
      other = g_tree_node_key (node);
      if (!contains (self, other->address, 1))
        break;
      if (other->address > self->address)
        cumem_history_link (self, other);
    }

  self->published = TRUE;
}

static int
compare_ends (gconstpointer left, gconstpointer right)
{
  const CumemCarvedRange *a = left, *b = right;

  return (a->end > b->end) - (a->end < b->end);
}

void
cumem_registry_add_range (CumemCarvedRange *range)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);

  if (ranges == NULL)
    ranges = g_tree_new (compare_ends);
  g_tree_insert (ranges, range, range);
}

void
cumem_registry_remove_range (CumemCarvedRange *range)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);

  g_tree_remove (ranges, range);
}

static void
publish_carved (guint64 address, gsize size)
{
  guint64 end = address + MIN (size, G_MAXUINT64 - address);

  for (GTreeNode *node = ranges != NULL ? g_tree_upper_bound (ranges, &(CumemCarvedRange){ .end = address }) : NULL;
       node != NULL; node = g_tree_node_next (node))
    {
      CumemCarvedRange *range = g_tree_node_key (node);

      if (range->start >= end)
        break;
      range->list_blocks (range, MAX (address, range->start), MIN (end, range->end), insert);
    }
}

CumemBlock *
cumem_block_publish (CumemBlock *self)
{
  g_autoptr (GMutexLocker) locker = NULL;

  if (self->size == 0)
    return self;

  locker = g_mutex_locker_new (&lock);
  publish_carved (self->address, self->size);
  insert (self);
  return self;
}

void
cumem_registry_remove (CumemBlock *block)
{
  g_autoptr (GMutexLocker) locker = NULL;

  if (!block->published)
    return;

  locker = g_mutex_locker_new (&lock);
  g_tree_remove (blocks, block);
  if (block->history.aliases != NULL)
    cumem_history_unlink (block);
  block->published = FALSE;
}

/* `*overlaps` tells, if there is no such block, whether any has a part of the range. */
static CumemBlock *
find_block (guint64 address, gsize size, gboolean *overlaps)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);
  CumemBlock *block;
  Search search;

  publish_carved (address, size);
  search = find_neighbours (address);
  *overlaps = search.following != NULL && search.following->address - address < size;
  for (int pageable = FALSE; pageable <= TRUE; pageable++)
    for (guint i = 0; (block = get_self_or_alias (search.preceding, i)) != NULL; i++)
      {
        if ((block->kind == CUMEM_MEMORY_KIND_HOST) == pageable && !block->for_one_call &&
            contains (block, address, size) && cumem_try_ref (&block->refs))
          return block;
        *overlaps |= contains (block, address, 1);
      }
  return NULL;
}

CumemBlock *
cumem_registry_find (guint64 address, gsize size)
{
  gboolean overlaps;

  return size > 0 ? find_block (address, size, &overlaps) : NULL;
}

void
cumem_registry_foreach_live (GFunc func, gpointer data)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);

  publish_carved (0, G_MAXSIZE);
  for (GTreeNode *node = blocks != NULL ? g_tree_node_first (blocks) : NULL; node != NULL;
       node = g_tree_node_next (node))
    {
      CumemBlock *block = g_tree_node_key (node);

      if (g_atomic_int_get (&block->refs) > 0)
        func (block, data);
    }
}

CumemSpan
cumem_span_for_pointer (CumemGpu *gpu, gconstpointer data, gsize size)
{
  gboolean overlaps = FALSE;
  CumemSpan span = { size > 0 ? find_block ((guintptr) data, size, &overlaps) : NULL, (guintptr) data, size };

  /* A block of its own makes the range an alias of each block that has a part of it. */
  if (span.block == NULL && overlaps)
    {
      span.block = cumem_block_new (gpu, CUMEM_MEMORY_KIND_HOST, span.address, size, NULL, NULL);
      span.block->for_one_call = TRUE;
      cumem_block_publish (span.block);
    }
  return span;
}
