/* Fills by each route: the driver's memsets, both kernels and the CPU. */
#include "config.h"

#include <string.h>

#include "tests/support/support.h"

#define MARGIN 160
#define UNTOUCHED 0xa5

/* Fills a view, and checks it and the bytes around it. */
static void
check_fill (CumemMemoryKind kind, gsize offset, GBytes *pattern, gsize repeats, CumemStream *stream)
{
  gsize length = g_bytes_get_size (pattern);
  gsize size = offset + length * repeats + MARGIN;
  g_autoptr (CumemMemory) memory = test_memory_new_filled (kind, size, UNTOUCHED);
  g_autoptr (CumemMemory) view = test_view (memory, offset, length * repeats);
  g_autofree guint8 *expected = memset (g_malloc (size), UNTOUCHED, size);

  for (gsize i = 0; i < repeats; i++)
    memcpy (expected + offset + i * length, g_bytes_get_data (pattern, NULL), length);
  test_ok (cumem_memory_set (view, pattern, stream, &error));
  test_assert_data (memory, expected, size);
}

static void
test_lengths_and_alignments (CumemMemoryKind kind)
{
  static const gsize lengths[] = { 1, 2, 3, 4, 8, 12, 16, 17, 32, 255 };
  static const gsize offsets[] = { 0, 1, 2, 4, 15, 127 };
  static const gsize repeats[] = { 1, 3, 1031 };
  g_autoptr (CumemStream) stream = test_stream_new ();

  for (gsize l = 0; l < G_N_ELEMENTS (lengths); l++)
    for (gsize o = 0; o < G_N_ELEMENTS (offsets); o++)
      for (gsize r = 0; r < G_N_ELEMENTS (repeats); r++)
        {
          g_autoptr (GBytes) pattern = test_random_bytes (lengths[l]);

          check_fill (kind, offsets[o], pattern, repeats[r], NULL);
          check_fill (kind, offsets[o], pattern, repeats[r], stream);
        }
}

static void
test_periods (CumemMemoryKind kind)
{
  static const char *const patterns[] = {
    "aaaaaaa", "ababab", "abcdabcdabcd", "abcabcabcabc", "aaaaaaab", "baaaaaaa", "abababac", "abaaba", "aabaabaab",
  };

  for (gsize i = 0; i < G_N_ELEMENTS (patterns); i++)
    {
      g_autoptr (GBytes) pattern = g_bytes_new_static (patterns[i], strlen (patterns[i]));

      check_fill (kind, 0, pattern, 100, NULL);
      check_fill (kind, 3, pattern, 101, NULL);
    }
}

static void
test_large (CumemMemoryKind kind)
{
  static const gsize lengths[] = { 16, 1001, 5 * MIB + 1 };
  g_autoptr (CumemStream) stream = test_stream_new ();

  for (gsize i = 0; i < G_N_ELEMENTS (lengths); i++)
    {
      g_autoptr (GBytes) pattern = test_random_bytes (lengths[i]);

      check_fill (kind, 5, pattern, 17 * MIB / lengths[i] + 1, i == 1 ? stream : NULL);
    }
}

static void
test_pattern_inside_destination (CumemMemoryKind kind)
{
  static const gsize lengths[] = { 4, 16, 100, 2 * MIB + 1 };
  g_autoptr (CumemStream) stream = test_stream_new ();

  for (gsize i = 0; i < 2 * G_N_ELEMENTS (lengths); i++)
    {
      gsize length = lengths[i / 2];
      g_autoptr (GBytes) before = test_random_bytes (3 * length);
      g_autoptr (CumemMemory) memory = test_memory_new_with (kind, before);
      g_autofree guint8 *expected = g_malloc (3 * length);
      g_autoptr (GBytes) pattern =
          g_bytes_new_static ((guint8 *) (guintptr) cumem_memory_get_address (memory) + 1, length);

      for (gsize copy = 0; copy < 3; copy++)
        memcpy (expected + copy * length, (const guint8 *) g_bytes_get_data (before, NULL) + 1, length);
      test_ok (cumem_memory_set (memory, pattern, i % 2 ? stream : NULL, &error));
      test_assert_data (memory, expected, 3 * length);
    }
}

static void
test_pattern_inside_host_destination (void)
{
  test_pattern_inside_destination (CUMEM_MEMORY_KIND_HOST);
  test_pattern_inside_destination (CUMEM_MEMORY_KIND_PINNED);
  test_pattern_inside_destination (CUMEM_MEMORY_KIND_REGISTERED);
}

/* The call returns while the stream is held back, and no longer needs the pattern. */
static void
check_queued (CumemMemoryKind kind, gsize length)
{
  g_autoptr (CumemStream) stream = test_stream_new ();
  g_autoptr (CumemMemory) memory = test_memory_new (kind, length * 1000);
  g_autofree guint8 *bytes = g_malloc (length);
  g_autofree guint8 *expected = g_malloc (length * 1000);
  g_autoptr (GBytes) pattern = g_bytes_new_static (bytes, length);

  test_random_fill (bytes, length, 1);
  test_ok (cumem_memory_set (memory, pattern, stream, &error));
  test_ok (cumem_memory_synchronize (memory, &error));

  test_random_fill (bytes, length, 2);
  for (gsize i = 0; i < 1000; i++)
    memcpy (expected + i * length, bytes, length);

  g_autoptr (TestGate) gate = test_gate_new (stream);
  test_ok (cumem_memory_set (memory, pattern, stream, &error));
  memset (bytes, 0, length);
  test_gate_open (gate);
  test_assert_data (memory, expected, length * 1000);
}

static void
test_queued (void)
{
  for (CumemMemoryKind kind = CUMEM_MEMORY_KIND_PINNED; kind <= CUMEM_MEMORY_KIND_DEVICE; kind++)
    {
      check_queued (kind, 4);
      check_queued (kind, 8);
      check_queued (kind, 12);
    }
}

int
main (int argc, char **argv)
{
  test_init (&argc, &argv);

  test_add_for_kinds ("/fill/lengths-and-alignments", test_lengths_and_alignments);
  test_add_for_kinds ("/fill/periods", test_periods);
  test_add_for_kinds ("/fill/large", test_large);
  g_test_add_func ("/fill/pattern-inside-destination", test_pattern_inside_host_destination);
  g_test_add_func ("/fill/queued", test_queued);
  return g_test_run ();
}
