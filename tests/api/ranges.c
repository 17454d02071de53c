/* cumem_memory_copy_ranges() against memcpy() from a snapshot of the source. */
#include "config.h"

#include <string.h>

#include "tests/support/support.h"

typedef enum
{
  SCATTERED = 0,
  PACKED_DESTINATION = 1 << 0,
  PACKED_SOURCE = 1 << 1,
} Shape;

static guint64
random_below (guint64 limit)
{
  return (guint64) g_test_rand_int_range (0, (gint32) limit);
}

static void
shuffle (CumemRange *ranges, gsize n)
{
  for (gsize i = n; i > 1; i--)
    {
      gsize other = random_below (i);
      CumemRange moved = ranges[other];

      ranges[other] = ranges[i - 1];
      ranges[i - 1] = moved;
    }
}

/* Each destination lies somewhere in a slot of its own. Both memories are n slots long. */
static CumemRange *
make_ranges (gsize n, gsize slot, Shape shape)
{
  CumemRange *ranges = g_new (CumemRange, n);
  guint64 position = 0;

  for (gsize i = 0; i < n; i++)
    {
      guint64 size = slot - random_below (i % 8 == 0 ? slot + 1 : slot / 8 + 1);

      ranges[i] = (CumemRange){ i * slot + random_below (slot - size + 1), random_below (n * slot - size + 1), size };
    }
  shuffle (ranges, n);
  for (gsize i = 0; i < n; position += ranges[i++].size)
    {
      if (shape & PACKED_DESTINATION)
        ranges[i].offset = position;
      if (shape & PACKED_SOURCE)
        ranges[i].source_offset = position;
    }
  return ranges;
}

static void
randomize (CumemMemory *memory)
{
  g_autoptr (GBytes) bytes = test_random_bytes (cumem_memory_get_size (memory));

  test_ok (cumem_memory_write_bytes (memory, 0, bytes, &error));
}

static void
check_ranges (CumemMemory *destination, CumemMemory *source, const CumemRange *ranges, gsize n, CumemStream *stream)
{
  g_autofree guint8 *expected = test_read_all (destination);
  g_autofree guint8 *snapshot = test_read_all (source);

  for (gsize i = 0; i < n; i++)
    memcpy (expected + ranges[i].offset, snapshot + ranges[i].source_offset, ranges[i].size);
  test_ok (cumem_memory_copy_ranges (destination, source, ranges, n, stream, &error));
  test_assert_data (destination, expected, cumem_memory_get_size (destination));
}

static void
check_random (CumemMemory *destination, CumemMemory *source, gsize n, Shape shape, CumemStream *stream)
{
  g_autofree CumemRange *ranges = make_ranges (n, cumem_memory_get_size (destination) / n, shape);

  check_ranges (destination, source, ranges, n, stream);
}

/* A size on each side of the one from which staging is used. */
static void
check_pair (CumemContext *context, CumemMemoryKind to, CumemMemoryKind from)
{
  g_autoptr (CumemStream) stream = test_stream_new ();

  for (gsize size = 20000; size < 2 * MIB; size *= 70)
    {
      g_autoptr (CumemMemory) destination = test_memory_new_in (context, to, size);
      g_autoptr (CumemMemory) source = test_memory_new (from, size);

      randomize (destination);
      randomize (source);
      for (Shape shape = SCATTERED; shape <= (PACKED_DESTINATION | PACKED_SOURCE); shape++)
        {
          check_random (destination, source, 300, shape, NULL);
          check_random (destination, source, shape == SCATTERED ? 300 : 5, shape, stream);
        }
    }
}

static void
test_pairs (CumemMemoryKind to, CumemMemoryKind from)
{
  check_pair (test_context (), to, from);
}

static CumemContext *
other_context_new (void)
{
  g_autoptr (GError) error = NULL;
  CumemContext *context = cumem_context_new_emulated (512 * MIB, &error);

  g_assert_no_error (error);
  return context;
}

static void
test_two_contexts (void)
{
  static const CumemMemoryKind kinds[] = { CUMEM_MEMORY_KIND_PINNED, CUMEM_MEMORY_KIND_DEVICE };
  g_autoptr (CumemContext) other = other_context_new ();

  for (gsize i = 0; i < 4; i++)
    check_pair (other, kinds[i / 2], kinds[i % 2]);
}

static void
test_more_than_a_window (void)
{
  g_autoptr (CumemContext) other = other_context_new ();
  g_autoptr (CumemMemory) device = test_memory_new (CUMEM_MEMORY_KIND_DEVICE, 80 * MIB);
  g_autoptr (CumemMemory) host = test_memory_new (CUMEM_MEMORY_KIND_HOST, 80 * MIB);
  g_autoptr (CumemMemory) far = test_memory_new_in (other, CUMEM_MEMORY_KIND_DEVICE, 80 * MIB);

  randomize (host);
  check_random (device, host, 1000, SCATTERED, NULL);
  check_random (far, device, 1000, SCATTERED, NULL);
}

static void
test_alignments (void)
{
  static const gsize sizes[] = { 1, 15, 16, 17, 31, 47, 511, 528, 1050, 1570, 2100 };
  gsize n = G_N_ELEMENTS (sizes) * 16 * 16;
  gsize slot = 2176;
  g_autoptr (CumemMemory) destination = test_memory_new_filled (CUMEM_MEMORY_KIND_DEVICE, n * slot, 0);
  g_autoptr (CumemMemory) source = test_memory_new (CUMEM_MEMORY_KIND_DEVICE, n * slot);
  g_autofree CumemRange *ranges = g_new (CumemRange, n);

  randomize (source);
  for (gsize i = 0; i < n; i++)
    ranges[i] = (CumemRange){ i * slot + i % 16, i * slot + i / 16 % 16, sizes[i / 256] };
  check_ranges (destination, source, ranges, n, NULL);
}

static void
test_overlap (CumemMemoryKind kind)
{
  static const CumemRange swap[] = { { 0, 5000, 5000 }, { 5000, 0, 5000 } };
  static const CumemRange apart[] = { { 0, 100, 100 }, { 200, 300, 100 } };
  g_autoptr (CumemStream) stream = test_stream_new ();
  g_autoptr (CumemMemory) memory = test_memory_new (kind, 100001);
  g_autoptr (CumemMemory) low = test_view (memory, 0, 100000);
  g_autoptr (CumemMemory) high = test_view (memory, 1, 100000);

  randomize (memory);
  check_ranges (memory, memory, swap, G_N_ELEMENTS (swap), NULL);
  check_ranges (memory, memory, apart, G_N_ELEMENTS (apart), NULL);
  for (Shape shape = SCATTERED; shape <= (PACKED_DESTINATION | PACKED_SOURCE); shape++)
    {
      check_random (high, low, 200, shape, NULL);
      check_random (low, high, 200, shape, stream);
    }
}

/* More than one job list holds. */
static void
test_million (void)
{
  gsize n = 1250000;
  g_autoptr (CumemMemory) destination = test_memory_new_filled (CUMEM_MEMORY_KIND_DEVICE, n * 4, 0);
  g_autoptr (CumemMemory) source = test_memory_new (CUMEM_MEMORY_KIND_DEVICE, n * 4);

  randomize (source);
  check_random (destination, source, n, SCATTERED, NULL);
}

static void
test_refusals (void)
{
  static const CumemRange outside[] = {
    { 91, 0, 10 }, { 0, 41, 10 }, { 101, 0, 0 }, { G_MAXUINT64, 0, 2 }, { 1, 1, G_MAXUINT64 },
  };
  static const CumemRange overlapping[] = { { 20, 0, 10 }, { 50, 0, 1 }, { 11, 0, 10 } };
  static const CumemRange empty[] = { { 100, 50, 0 }, { 5, 0, 0 }, { 5, 0, 0 } };
  g_autoptr (CumemMemory) destination = test_memory_new_filled (CUMEM_MEMORY_KIND_DEVICE, 100, 1);
  g_autoptr (CumemMemory) source = test_memory_new_filled (CUMEM_MEMORY_KIND_DEVICE, 50, 2);

  for (gsize i = 0; i < G_N_ELEMENTS (outside); i++)
    {
      CumemRange ranges[] = { { 0, 0, 1 }, outside[i] };

      test_fails_saying (cumem_memory_copy_ranges (destination, source, ranges, 2, NULL, &error),
                         CUMEM_ERROR_OUT_OF_RANGE, "*range 1:*");
    }
  test_fails_saying (cumem_memory_copy_ranges (destination, source, overlapping, 3, NULL, &error),
                     CUMEM_ERROR_INVALID_ARGUMENT, "*offset 20.*");
  test_fails_saying (cumem_memory_copy_ranges (destination, source, empty, G_MAXSIZE, NULL, &error),
                     CUMEM_ERROR_INVALID_ARGUMENT, "*at most 67108864*");
  test_ok (cumem_memory_copy_ranges (destination, source, empty, 3, NULL, &error));
  test_ok (cumem_memory_copy_ranges (destination, source, NULL, 0, NULL, &error));
  cumem_memory_close (source);
  test_fails (cumem_memory_copy_ranges (destination, source, overlapping, 1, NULL, &error), CUMEM_ERROR_CLOSED);
  test_assert_filled (destination, 1);
}

static void
test_bytes (void)
{
  static const CumemRange ranges[] = { { 2, 0, 2 }, { 0, 3, 1 } };
  g_autoptr (GBytes) contents = g_bytes_new_static ("abcd", 4);
  g_autoptr (CumemMemory) memory = test_memory_new_with (CUMEM_MEMORY_KIND_DEVICE, contents);
  g_autofree guint8 *packed = g_malloc (sizeof ranges + 1);
  g_autoptr (GBytes) whole = g_bytes_new_static (memcpy (packed + 1, ranges, sizeof ranges), sizeof ranges);
  g_autoptr (GBytes) cut = g_bytes_new_from_bytes (whole, 0, 40);
  g_autoptr (GBytes) none = g_bytes_new (NULL, 0);

  test_fails_saying (cumem_memory_copy_ranges_bytes (memory, memory, cut, NULL, &error), CUMEM_ERROR_INVALID_ARGUMENT,
                     "*40 bytes*");
  test_ok (cumem_memory_copy_ranges_bytes (memory, memory, none, NULL, &error));
  test_ok (cumem_memory_copy_ranges_bytes (memory, memory, whole, NULL, &error));
  test_assert_data (memory, "dbab", 4);
}

static void
test_few_ranges_use_only_their_bytes (void)
{
  static const CumemRange around[] = { { 0, 0, 10 }, { 20, 0, 10 } };
  static const CumemRange into[] = { { 0, 0, 11 }, { 20, 0, 10 } };
  g_autoptr (CumemMemory) destination = test_memory_new_filled (CUMEM_MEMORY_KIND_PINNED, 30, 0);
  g_autoptr (CumemMemory) source = test_memory_new_filled (CUMEM_MEMORY_KIND_DEVICE, 30, 1);
  g_autoptr (CumemMemory) middle = test_view (destination, 10, 10);

  test_ok (cumem_memory_map (middle, CUMEM_ACCESS_WRITE, &error));
  test_ok (cumem_memory_copy_ranges (destination, source, around, 2, NULL, &error));
  test_fails (cumem_memory_copy_ranges (destination, source, into, 2, NULL, &error), CUMEM_ERROR_BUSY);
  cumem_memory_unmap (middle, CUMEM_ACCESS_WRITE);
  test_assert_filled (middle, 0);
}

/* The call returns while the stream is held back, and no longer needs the list. */
static void
test_queued (void)
{
  CumemRange ranges[] = { { 0, 50, 50 }, { 50, 0, 50 } };
  g_autoptr (CumemStream) stream = test_stream_new ();
  g_autoptr (CumemMemory) destination = test_memory_new_filled (CUMEM_MEMORY_KIND_DEVICE, 100, 0);
  g_autoptr (CumemMemory) source = test_memory_new_filled (CUMEM_MEMORY_KIND_PINNED, 100, 1);

  check_ranges (destination, source, ranges, 2, stream);
  test_ok (cumem_memory_set_uint8 (source, 2, NULL, &error));

  g_autoptr (TestGate) gate = test_gate_new (stream);
  test_ok (cumem_memory_copy_ranges (destination, source, ranges, 2, stream, &error));
  memset (ranges, 0, sizeof ranges);
  test_gate_open (gate);
  test_assert_filled (destination, 2);
}

int
main (int argc, char **argv)
{
  test_init (&argc, &argv);

  test_add_for_pairs ("/ranges/pairs", test_pairs);
  test_add_for_kinds ("/ranges/overlap", test_overlap);
  g_test_add_func ("/ranges/two-contexts", test_two_contexts);
  g_test_add_func ("/ranges/more-than-a-window", test_more_than_a_window);
  g_test_add_func ("/ranges/alignments", test_alignments);
  g_test_add_func ("/ranges/million", test_million);
  g_test_add_func ("/ranges/refusals", test_refusals);
  g_test_add_func ("/ranges/bytes", test_bytes);
  g_test_add_func ("/ranges/few-use-only-their-bytes", test_few_ranges_use_only_their_bytes);
  g_test_add_func ("/ranges/queued", test_queued);
  return g_test_run ();
}
