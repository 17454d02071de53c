/* Strided copies and fills against a loop over the elements. Every check covers the bytes between them too. */
#include "config.h"

#include <string.h>

#include "cumem/objects/context/cumem-stream-private.h"
#include "cumem/objects/memory/cumem-memory-private.h"
#include "cumem/transfer/scatter/cumem-strided.h"
#include "tests/support/support.h"

#define RANDOM_SIZE (128 * KIB)

/* A copy, or with a pattern a fill. The spans are filled in when it runs. */
typedef struct
{
  CumemLayout to, from;
  const guint8 *pattern;
} Case;

static CumemMemory *
memory_new (CumemContext *context, CumemMemoryKind kind, gsize size)
{
  CumemMemory *memory = test_memory_new_in (context, kind, size);
  g_autoptr (GBytes) bytes = test_random_bytes (size);

  test_ok (cumem_memory_write_bytes (memory, 0, bytes, &error));
  return memory;
}

static gsize
locate (const CumemLayout *layout, gint64 element)
{
  gsize offset = layout->offset;

  for (guint i = 0; i < layout->rank; element /= layout->shape[i++])
    offset += element % layout->shape[i] * layout->strides[i];
  return offset;
}

static gboolean
run_case (CumemOperation *op, gpointer data, GError **error)
{
  const Case *self = data;

  if (self->pattern != NULL)
    return cumem_strided_fill (op, &self->to, self->pattern, self->to.element_size, error);
  return cumem_strided_copy (op, &self->to, &self->from, error);
}

static void
check (CumemMemory *destination, CumemMemory *source, Case self, CumemStream *stream)
{
  g_autofree guint8 *expected = test_read_all (destination);
  g_autofree guint8 *snapshot = test_read_all (source);
  g_auto (CumemSpan) to = { 0 };
  g_auto (CumemSpan) from = { 0 };
  CumemQueue *queue = NULL;
  CumemOperation op;
  gint64 count = 1;

  for (guint i = 0; i < self.to.rank; i++)
    count *= self.to.shape[i];
  for (gint64 i = 0; i < count; i++)
    memcpy (expected + locate (&self.to, i), self.pattern != NULL ? self.pattern : snapshot + locate (&self.from, i),
            self.to.element_size);

  test_ok (cumem_memory_acquire (destination, CUMEM_ACCESS_WRITE, &to, &error));
  test_ok (cumem_memory_acquire (source, CUMEM_ACCESS_READ, &from, &error));
  test_ok (cumem_stream_get_queue (stream, &queue, &error));
  self.to.span = to;
  self.from.span = from;
  cumem_operation_init (&op, queue);
  cumem_operation_add (&op, &to, CUMEM_ACCESS_WRITE);
  cumem_operation_add (&op, &from, CUMEM_ACCESS_READ);
  test_ok (cumem_operation_run (&op, run_case, &self, &error));
  test_assert_data (destination, expected, to.size);
}

/* Lays the axes out in a random order, with gaps and reversals, and for a source with repeats. */
static void
randomize_strides (CumemLayout *layout, gint64 alignment, gboolean is_source)
{
  guint first = g_test_rand_bit () ? 0 : g_test_rand_int_range (0, CUMEM_LAYOUT_MAX_RANK);
  gint64 stride = (gint64) layout->element_size;

  layout->offset = alignment * g_test_rand_int_range (0, 4);
  for (guint i = 0; i < layout->rank; i++)
    {
      guint axis = (first + i) % layout->rank;
      int roll = g_test_rand_int_range (0, 8);

      stride += roll < 2 ? alignment : 0;
      layout->strides[axis] = roll == 2 ? -stride : stride;
      if (roll == 2)
        layout->offset += (layout->shape[axis] - 1) * stride;
      if (roll == 3 && is_source)
        layout->strides[axis] = 0;
      stride *= layout->shape[axis];
    }
  g_assert_cmpint (stride + 4 * alignment, <=, RANDOM_SIZE);
}

static Case
random_case (void)
{
  Case self = { { .element_size = 1 << g_test_rand_int_range (0, 5), .rank = g_test_rand_int_range (0, 9) } };
  gint64 alignment = g_test_rand_bit () ? (gint64) self.to.element_size : 1;
  gint64 room = 1500;

  for (guint i = 0; i < self.to.rank; room /= self.to.shape[i++])
    self.to.shape[i] = g_test_rand_int_range (1, (gint32) MIN (room, self.to.rank > 3 ? 3 : 40) + 1);
  self.from = self.to;
  randomize_strides (&self.to, alignment, FALSE);
  randomize_strides (&self.from, alignment, TRUE);
  return self;
}

static Case
pitched_case (gsize row_size, gint64 rows, gint64 slices, gint64 to_pitch, gint64 from_pitch)
{
  return (Case){
    { { 0 }, 16, row_size, 2, { slices, rows }, { (rows + (to_pitch != (gint64) row_size)) * to_pitch, to_pitch } },
    { { 0 }, 32, row_size, 2, { slices, rows }, { rows * from_pitch, from_pitch } },
  };
}

static void
check_pair (CumemContext *context, CumemMemoryKind to, CumemMemoryKind from)
{
  g_autoptr (CumemStream) stream = test_stream_new ();
  g_autoptr (CumemMemory) destination = memory_new (context, to, 2 * MIB);
  g_autoptr (CumemMemory) source = memory_new (test_context (), from, 2 * MIB);
  g_autoptr (CumemMemory) small_destination = test_view (destination, 0, RANDOM_SIZE);
  g_autoptr (CumemMemory) small_source = test_view (source, 0, RANDOM_SIZE);

  for (guint i = 0; i < 30; i++)
    check (small_destination, small_source, random_case (), i % 2 ? stream : NULL);

  /* For the driver, with pitches that it would not choose; then large enough for staging, with each side packed. */
  check (small_destination, small_source, pitched_case (300, 200, 1, 301, 333), NULL);
  check (small_destination, small_source, pitched_case (256, 50, 3, 512, 272), stream);
  check (small_destination, small_source, pitched_case (16, 1000, 1, 32, 48), stream);
  check (destination, source, pitched_case (100, 6000, 2, 100, 110), NULL);
  check (destination, source, pitched_case (1001, 600, 2, 1024, 1001), stream);
  check (destination, source, pitched_case (48, 12000, 2, 64, 80), NULL);
}

static void
test_pairs (CumemMemoryKind to, CumemMemoryKind from)
{
  check_pair (test_context (), to, from);
}

static void
test_two_contexts (void)
{
  static const CumemMemoryKind kinds[] = { CUMEM_MEMORY_KIND_PINNED, CUMEM_MEMORY_KIND_DEVICE };
  g_autoptr (GError) error = NULL;
  g_autoptr (CumemContext) other = cumem_context_new_emulated (256 * MIB, &error);

  g_assert_no_error (error);
  for (gsize i = 0; i < 4; i++)
    check_pair (other, kinds[i / 2], kinds[i % 2]);
}

static void
test_overlap (CumemMemoryKind kind)
{
  g_autoptr (CumemStream) stream = test_stream_new ();
  g_autoptr (CumemMemory) memory = memory_new (test_context (), kind, RANDOM_SIZE);

  for (guint i = 0; i < 60; i++)
    check (memory, memory, random_case (), i % 2 ? stream : NULL);
  check (memory, memory, pitched_case (300, 200, 1, 320, 310), NULL);
}

static void
test_fill (CumemMemoryKind kind)
{
  g_autoptr (CumemStream) stream = test_stream_new ();
  g_autoptr (CumemMemory) memory = memory_new (test_context (), kind, RANDOM_SIZE);
  guint8 pattern[16];

  for (guint i = 0; i < 60; i++)
    {
      Case self = random_case ();

      test_random_fill (pattern, sizeof pattern, i);
      self.pattern = pattern;
      check (memory, memory, self, i % 2 ? stream : NULL);
    }
}

static void
test_fill_long_runs (void)
{
  gint64 elements = 16 * KIB + 1;
  g_autoptr (CumemMemory) memory = test_memory_new_filled (CUMEM_MEMORY_KIND_DEVICE, 33 * MIB, 0);
  g_autoptr (GBytes) pattern = test_random_bytes (KIB);
  Case self = { { { 0 }, 1, KIB, 2, { 2, elements }, { elements * KIB + 3, KIB } } };

  self.pattern = g_bytes_get_data (pattern, NULL);
  check (memory, memory, self, NULL);
}

static void
test_empty (CumemMemoryKind kind)
{
  g_autoptr (CumemMemory) memory = memory_new (test_context (), kind, KIB);
  Case self = pitched_case (8, 0, 2, 16, 24);

  check (memory, memory, self, NULL);
  self.pattern = (const guint8 *) "12345678";
  check (memory, memory, self, NULL);
}

/* The driver refuses a range that starts in registered memory and runs past it. */
static void
test_partly_registered (void)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (CumemMemory) host = memory_new (test_context (), CUMEM_MEMORY_KIND_HOST, RANDOM_SIZE);
  g_autoptr (CumemMemory) device = memory_new (test_context (), CUMEM_MEMORY_KIND_DEVICE, RANDOM_SIZE);
  g_autoptr (CumemRegisteredMemory) start = cumem_registered_memory_new_for_address (
      test_context (), cumem_memory_get_address (host), 4 * KIB, CUMEM_ACCESS_READ_WRITE, G_OBJECT (host), &error);

  g_assert_no_error (error);
  g_assert_nonnull (start);
  check (device, host, pitched_case (256, 100, 1, 512, 300), NULL);
  check (host, device, pitched_case (256, 100, 1, 512, 300), NULL);
}

int
main (int argc, char **argv)
{
  test_init (&argc, &argv);

  test_add_for_pairs ("/strided/pairs", test_pairs);
  test_add_for_kinds ("/strided/overlap", test_overlap);
  test_add_for_kinds ("/strided/fill", test_fill);
  test_add_for_kinds ("/strided/empty", test_empty);
  g_test_add_func ("/strided/fill-long-runs", test_fill_long_runs);
  g_test_add_func ("/strided/two-contexts", test_two_contexts);
  g_test_add_func ("/strided/partly-registered", test_partly_registered);
  return g_test_run ();
}
