/* The search for overlaps against a comparison of every pair. */
#include "config.h"

#include "cumem/transfer/scatter/cumem-range-overlap.h"

/* The addresses from which offsets count. */
#define DESTINATION 700
#define SOURCE 33

static gboolean
overlap (CumemInterval a, CumemInterval b)
{
  return a.start < b.end && b.start < a.end;
}

static CumemOverlap
compare_all (const CumemInterval *writes, const CumemInterval *reads, gsize n)
{
  CumemOverlap worst = CUMEM_OVERLAP_NONE;

  for (gsize i = 0; i < n; i++)
    for (gsize j = 0; j < n; j++)
      {
        if (j < i && overlap (writes[i], writes[j]))
          return CUMEM_OVERLAP_WRITE;
        if (overlap (writes[i], reads[j]))
          worst = CUMEM_OVERLAP_READ;
      }
  return worst;
}

/* Each read is as long as its write. */
static CumemOverlap
find_overlap (const CumemInterval *writes, const CumemInterval *reads, gsize n, guint64 cell, guint64 *where)
{
  g_autofree CumemRun *runs = g_new0 (CumemRun, n + 1);
  g_autofree gpointer workspace = g_malloc (n * CUMEM_INTERVAL_WORKSPACE);
  CumemRunList list = { runs, n, { G_MAXUINT64, 0 }, { G_MAXUINT64, 0 }, g_bit_storage (cell) - 1 };

  for (gsize i = 0; i < n; i++)
    {
      CumemInterval write = { writes[i].start - DESTINATION, writes[i].end - DESTINATION };
      CumemInterval read = { reads[i].start - SOURCE, reads[i].end - SOURCE };

      runs[i].offset = write.start;
      runs[i].source_offset = read.start;
      runs[i + 1].position = runs[i].position + (write.end - write.start);
      list.written = (CumemInterval){ MIN (list.written.start, write.start), MAX (list.written.end, write.end) };
      list.read = (CumemInterval){ MIN (list.read.start, read.start), MAX (list.read.end, read.end) };
    }
  return cumem_runs_find_overlap (&list, DESTINATION, SOURCE, workspace, where);
}

/* Writes and reads alternate in one address range, in a shuffled order, until one of them is moved or made longer. Rare
 * wide gaps force a sort, and one of several rounds. */
static void
check_random (gsize n, guint64 cell, gboolean wide_gaps)
{
  g_autofree CumemInterval *writes = g_new0 (CumemInterval, n);
  g_autofree CumemInterval *reads = g_new0 (CumemInterval, n);
  guint64 point = 1001;
  guint64 where = 0;
  guint sharers = 0;

  for (gsize i = 0; i < n; i++)
    {
      gsize place = g_test_rand_int_range (0, (gint32) (i + 1));
      guint64 size = cell * g_test_rand_int_range (1, 90);

      if (wide_gaps && g_test_rand_int_range (0, 40) == 0)
        point += cell << g_test_rand_int_range (0, 40);
      writes[i] = writes[place];
      reads[i] = reads[place];
      writes[place] = (CumemInterval){ point, point + size };
      reads[place] = (CumemInterval){ point + size, point + 2 * size };
      point += 2 * size;
    }

  gsize changed = g_test_rand_int_range (0, (gint32) n);
  int change = g_test_rand_int_range (0, 4);
  guint64 shift = (change == 1) - (change == 2);
  guint64 growth = change == 3 ? 90 * cell : 0;
  reads[changed] = (CumemInterval){ reads[changed].start + shift, reads[changed].end + shift + growth };
  writes[changed].end += growth;

  CumemOverlap expected = compare_all (writes, reads, n);
  g_assert_cmpint (find_overlap (writes, reads, n, cell, &where), ==, expected);
  for (gsize i = 0; i < n; i++)
    sharers += overlap (writes[i], (CumemInterval){ DESTINATION + where, DESTINATION + where + 1 });
  g_assert_true ((sharers > 1) == (expected == CUMEM_OVERLAP_WRITE));
}

static void
test_random (void)
{
  for (guint i = 0; i < 1000; i++)
    check_random (g_test_rand_int_range (1, i % 3 ? 300 : 5), i % 2 ? 1 : 4096, i % 4 < 2);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);

  g_test_add_func ("/intervals/random", test_random);
  return g_test_run ();
}
