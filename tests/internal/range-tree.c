/* The range tree, against a plain array. */
#include "config.h"

#include "cumem/base/cumem-range-tree.h"

#define N_NODES 300

static gboolean
count (CumemRangeNode *node, gpointer counter)
{
  ++*(guint *) counter;
  return FALSE;
}

static void
test_random (void)
{
  CumemRangeNode nodes[N_NODES], *tree = NULL;
  gboolean present[N_NODES] = { FALSE };

  for (int round = 0; round < 20000; round++)
    {
      int i = g_test_rand_int_range (0, N_NODES);
      guint64 start = g_test_rand_int_range (0, 500),
              end = start + g_test_rand_int_range (1, round % 8 == 0 ? 300 : 10);
      guint holding = 0, overlapping = 0, found_holding = 0, found_overlapping = 0;

      for (int k = 0; k < N_NODES; k++)
        {
          holding += present[k] && nodes[k].start <= start && end <= nodes[k].end;
          overlapping += present[k] && nodes[k].start < end && start < nodes[k].end;
        }
      cumem_range_tree_find_holding (tree, start, end, count, &found_holding);
      cumem_range_tree_find_overlapping (tree, start, end, count, &found_overlapping);
      g_assert_cmpuint (found_holding, ==, holding);
      g_assert_cmpuint (found_overlapping, ==, overlapping);
      g_assert_cmpint (cumem_range_tree_find_holding (tree, start, end, NULL, NULL) != NULL, ==, holding > 0);

      if (present[i])
        cumem_range_tree_remove (&tree, &nodes[i]);
      else
        {
          nodes[i] = (CumemRangeNode){ start, end };
          cumem_range_tree_insert (&tree, &nodes[i]);
        }
      present[i] = !present[i];
    }
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/range-tree/random", test_random);
  return g_test_run ();
}
