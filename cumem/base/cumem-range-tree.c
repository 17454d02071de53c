/* An interval tree, balanced as a treap whose priorities are hashes of the nodes' addresses. */
#include "config.h"

#include "cumem/base/cumem-range-tree.h"

#define HASH_MULTIPLIER G_GUINT64_CONSTANT (0x9e3779b97f4a7c15)

/* Nodes are often evenly spaced, which one multiplication alone would not hide. */
static guint64
get_priority (const CumemRangeNode *node)
{
  guint64 hash = (guintptr) node * HASH_MULTIPLIER;

  return (hash ^ hash >> 32) * HASH_MULTIPLIER;
}

/* The index of the parent's child under which the node belongs. */
static int
get_side (const CumemRangeNode *parent, const CumemRangeNode *node)
{
  return node->start != parent->start ? node->start > parent->start : (guintptr) node > (guintptr) parent;
}

static void
update (CumemRangeNode *node)
{
  node->last_end = node->end;
  for (int side = 0; side < 2; side++)
    if (node->children[side] != NULL)
      node->last_end = MAX (node->last_end, node->children[side]->last_end);
}

/* Makes a child the root. */
static void
rotate (CumemRangeNode **tree, int side)
{
  CumemRangeNode *root = *tree, *child = root->children[side];

  root->children[side] = child->children[!side];
  child->children[!side] = root;
  child->last_end = root->last_end;
  update (root);
  *tree = child;
}

/* NOLINTBEGIN(misc-no-recursion): the depth is logarithmic. */
void
cumem_range_tree_insert (CumemRangeNode **tree, CumemRangeNode *node)
{
  CumemRangeNode *root = *tree;
  int side;

  if (root == NULL)
    {
      *node = (CumemRangeNode){ node->start, node->end, .last_end = node->end };
      *tree = node;
      return;
    }

  side = get_side (root, node);
  root->last_end = MAX (root->last_end, node->end);
  cumem_range_tree_insert (&root->children[side], node);
  if (root->children[side] == node && get_priority (node) > get_priority (root))
    rotate (tree, side);
}

void
cumem_range_tree_remove (CumemRangeNode **tree, CumemRangeNode *node)
{
  if (*tree == node)
    {
      if (node->children[0] == NULL || node->children[1] == NULL)
        {
          *tree = node->children[node->children[0] == NULL];
          return;
        }
      rotate (tree, get_priority (node->children[1]) > get_priority (node->children[0]));
    }

  cumem_range_tree_remove (&(*tree)->children[get_side (*tree, node)], node);
  update (*tree);
}

CumemRangeNode *
cumem_range_tree_find_holding (CumemRangeNode *tree, guint64 start, guint64 end, CumemRangeFunc func, gpointer data)
{
  while (tree != NULL && tree->last_end >= end)
    {
      CumemRangeNode *left = tree->children[0], *found;

      if (tree->start > start)
        {
          tree = left;
          continue;
        }

      if (left != NULL && left->last_end >= end &&
          (found = cumem_range_tree_find_holding (left, start, end, func, data)) != NULL)
        return found;
      if (tree->end >= end && (func == NULL || func (tree, data)))
        return tree;
      tree = tree->children[1];
    }
  return NULL;
}
/* NOLINTEND(misc-no-recursion) */
