/* A set of address ranges, which may overlap, that can be searched in logarithmic time. It has no lock and allocates
 * nothing: its nodes are parts of their owners. */
#pragma once

#include <glib.h>

typedef struct _CumemRangeNode CumemRangeNode;
struct _CumemRangeNode
{
  guint64 start, end; /* fixed while it is in a tree */

  /*< private >*/
  CumemRangeNode *children[2];
  guint64 last_end; /* of the subtree */
};

/* A tree is a pointer to its root, which is NULL while it is empty. */
void cumem_range_tree_insert (CumemRangeNode **tree, CumemRangeNode *node);
void cumem_range_tree_remove (CumemRangeNode **tree, CumemRangeNode *node);

/* Returns TRUE to end the search. It must not change the tree. */
typedef gboolean (*CumemRangeFunc) (CumemRangeNode *node, gpointer data);

/* Visits, by their starts, the nodes that start at or before `start` and end at or after `end`. Gives the one that
 * ended the search, or NULL. Without a function, the first does. */
CumemRangeNode *cumem_range_tree_find_holding (CumemRangeNode *tree, guint64 start, guint64 end, CumemRangeFunc func,
                                               gpointer data);

/* The same for the nodes that have any part of the range, which is not empty. */
static inline CumemRangeNode *
cumem_range_tree_find_overlapping (CumemRangeNode *tree, guint64 start, guint64 end, CumemRangeFunc func, gpointer data)
{
  return cumem_range_tree_find_holding (tree, end - 1, start + 1, func, data);
}
