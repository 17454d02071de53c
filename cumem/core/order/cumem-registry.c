#include "config.h"

#include "cumem/base/cumem-refcount.h"
#include "cumem/core/order/cumem-history.h"
#include "cumem/core/order/cumem-registry.h"

/* It stands in the registry for all its members, so that none of them needs to know the others. */
typedef struct
{
  CumemBlock block;           /* its node covers all members that it has ever had */
  CumemRangeNode *members[2]; /* the pageable ones are at index 1 */
  gsize n_members;
} Group;

static GMutex lock;
static CumemRangeNode *blocks; /* the groups, and the blocks that are in none */
static GTree *ranges;          /* the carved ones, by their ends; made on first use */

static CumemBlock *
get_block (CumemRangeNode *node)
{
  return G_STRUCT_MEMBER_P (node, -G_STRUCT_OFFSET (CumemBlock, node));
}

/* NULL for any other block. */
static Group *
as_group (CumemBlock *block)
{
  return block->gpu == NULL ? (Group *) block : NULL;
}

static gboolean
is_pageable (const CumemBlock *block)
{
  return block->kind == CUMEM_MEMORY_KIND_HOST;
}

static void
add_member (Group *group, CumemBlock *block)
{
  cumem_range_tree_insert (&group->members[is_pageable (block)], &block->node);
  group->n_members++;
}

/* For a borrowed block or another group. Neither it nor the group is in the registry's tree. */
static void
absorb (Group *group, CumemBlock *block)
{
  Group *other = as_group (block);

  group->block.node.start = MIN (group->block.node.start, block->node.start);
  group->block.node.end = MAX (group->block.node.end, block->node.end);
  cumem_history_merge (&group->block, block);

  if (other == NULL)
    add_member (group, block);
  for (int i = 0; other != NULL && i < 2; i++)
    for (CumemRangeNode *node; (node = other->members[i]) != NULL;)
      {
        cumem_range_tree_remove (&other->members[i], node);
        add_member (group, get_block (node));
      }
}

/* Merges the block with the borrowed ones among its neighbours, and gives their group. */
static CumemBlock *
join (CumemBlock *self, GSList *borrowed)
{
  Group *largest = NULL;

  for (GSList *link = borrowed; link != NULL; link = link->next)
    {
      Group *group = as_group (link->data);

      cumem_range_tree_remove (&blocks, &((CumemBlock *) link->data)->node);
      if (group != NULL && (largest == NULL || group->n_members > largest->n_members))
        largest = group;
    }
  if (largest == NULL)
    {
      largest = g_new0 (Group, 1);
      largest->block.borrowed = TRUE;
      largest->block.node = self->node;
    }

  absorb (largest, self);
  for (GSList *link = borrowed; link != NULL; link = link->next)
    if (link->data != largest)
      absorb (largest, link->data);
  return &largest->block;
}

/* The data is two lists, the second for borrowed blocks. */
static gboolean
list_neighbour (CumemRangeNode *node, gpointer data)
{
  GSList **list = (GSList **) data + (get_block (node)->borrowed != FALSE);

  *list = g_slist_prepend (*list, get_block (node));
  return FALSE;
}

/* An owned block is never in a group, since it outlasts its neighbours and takes its history to a cache. */
static void
insert (CumemBlock *self)
{
  GSList *neighbours[2] = { NULL, NULL };
  CumemBlock *holder = self;

  if (self->published)
    return;

  self->node = (CumemRangeNode){ self->address, self->address + self->size };
  cumem_range_tree_find_overlapping (blocks, self->node.start, self->node.end, list_neighbour, neighbours);
  if (self->borrowed && neighbours[1] != NULL)
    {
      holder = join (self, neighbours[1]);
      g_clear_slist (&neighbours[1], NULL);
    }

  for (GSList *link = g_slist_concat (neighbours[0], neighbours[1]); link != NULL;
       link = g_slist_delete_link (link, link))
    cumem_history_link (holder, link->data);
  cumem_range_tree_insert (&blocks, &holder->node);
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
  CumemBlock *holder;
  Group *group;

  if (!block->published)
    return;

  locker = g_mutex_locker_new (&lock);
  block->published = FALSE;
  holder = cumem_block_get_holder (block);
  group = as_group (holder);
  if (group != NULL)
    {
      cumem_range_tree_remove (&group->members[is_pageable (block)], &block->node);
      if (--group->n_members > 0)
        return;
    }

  cumem_range_tree_remove (&blocks, &holder->node);
  if (holder->history.aliases != NULL)
    cumem_history_unlink (holder);
}

typedef struct
{
  guint64 start, end;
  gboolean pageable;
  gboolean overlaps;
  CumemBlock *found;
} Search;

static gboolean
try_block (CumemRangeNode *node, gpointer data)
{
  CumemBlock *block = get_block (node);
  Group *group = as_group (block);
  Search *search = data;

  search->overlaps = TRUE;
  if (group != NULL)
    cumem_range_tree_find_holding (group->members[search->pageable], search->start, search->end, try_block, search);
  else if (is_pageable (block) == search->pageable && !block->for_one_call && node->start <= search->start &&
           search->end <= node->end && cumem_try_ref (&block->refs))
    search->found = block;
  return search->found != NULL;
}

/* `*overlaps` tells, if there is no such block, whether any has a part of the range. */
static CumemBlock *
find_block (guint64 address, gsize size, gboolean *overlaps)
{
  g_autoptr (GMutexLocker) locker = NULL;
  Search search = { address, address + size };

  if (search.end < address)
    return NULL;

  locker = g_mutex_locker_new (&lock);
  publish_carved (address, size);
  cumem_range_tree_find_overlapping (blocks, search.start, search.end, try_block, &search);
  search.pageable = TRUE;
  if (search.found == NULL && search.overlaps)
    cumem_range_tree_find_overlapping (blocks, search.start, search.end, try_block, &search);

  *overlaps = search.overlaps;
  return search.found;
}

CumemBlock *
cumem_registry_find (guint64 address, gsize size)
{
  gboolean overlaps;

  return size > 0 ? find_block (address, size, &overlaps) : NULL;
}

typedef struct
{
  GFunc func;
  gpointer data;
} Visit;

static gboolean
visit_live (CumemRangeNode *node, gpointer data)
{
  CumemBlock *block = get_block (node);
  Group *group = as_group (block);
  Visit *visit = data;

  for (int i = 0; group != NULL && i < 2; i++)
    cumem_range_tree_find_overlapping (group->members[i], 0, G_MAXUINT64, visit_live, visit);
  if (group == NULL && g_atomic_int_get (&block->refs) > 0)
    visit->func (block, visit->data);
  return FALSE;
}

void
cumem_registry_foreach_live (GFunc func, gpointer data)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);

  publish_carved (0, G_MAXSIZE);
  cumem_range_tree_find_overlapping (blocks, 0, G_MAXUINT64, visit_live, &(Visit){ func, data });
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
