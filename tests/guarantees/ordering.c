/* Conflicting work runs in call order, and other work does not wait. */

#include "config.h"

#include "tests/support/support.h"

#include <string.h>

#define SIZE ((gsize) 8192)

typedef struct
{
  CumemMemory *memory; /* of the kind under test, full of ones */
  CumemMemory *first, *second;
  CumemStream *slow, *fast;
} Fixture;

static void
fixture_init (Fixture *fixture, CumemMemoryKind kind)
{
  fixture->memory = test_memory_new_filled (kind, SIZE, 1);
  fixture->first = test_memory_new_filled (CUMEM_MEMORY_KIND_DEVICE, SIZE, 2);
  fixture->second = test_memory_new_filled (CUMEM_MEMORY_KIND_DEVICE, SIZE, 3);
  fixture->slow = test_stream_new ();
  fixture->fast = test_stream_new ();
}

static void
fixture_clear (Fixture *fixture)
{
  g_clear_object (&fixture->memory);
  g_clear_object (&fixture->first);
  g_clear_object (&fixture->second);
  g_clear_object (&fixture->slow);
  g_clear_object (&fixture->fast);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Fixture, fixture_clear)

static void
copy (CumemMemory *destination, CumemMemory *source, CumemStream *stream)
{
  test_ok (cumem_memory_copy_from (destination, source, stream, &error));
}

/* Leaves an access to the bytes pending behind a gate. Unlike a copy, it does so for pageable memory too. */
static TestGate *
hold (CumemMemory *memory, CumemAccess access, CumemStream *stream)
{
  TestGate *gate;

  test_ok (cumem_memory_begin_access (memory, access, stream, &error));
  gate = test_gate_new (stream);
  test_ok (cumem_memory_end_access (memory, access, stream, &error));
  return gate;
}

static void
test_hazards (CumemMemoryKind kind)
{
  for (guint blocking = 0; blocking < 2; blocking++)
    {
      g_auto (Fixture) fixture = { 0 };
      CumemStream *then;

      fixture_init (&fixture, kind);
      then = blocking ? NULL : fixture.fast;

      /* A read after a write. */
      test_stall (fixture.slow, 10);
      copy (fixture.memory, fixture.first, fixture.slow);
      copy (fixture.second, fixture.memory, then);
      test_assert_filled (fixture.second, 2);

      /* A write after a read. */
      test_stall (fixture.slow, 10);
      copy (fixture.first, fixture.memory, fixture.slow);
      test_ok (cumem_memory_set_uint8 (fixture.memory, 4, then, &error));
      test_assert_filled (fixture.first, 2);

      /* A write after a write. */
      test_stall (fixture.slow, 10);
      copy (fixture.memory, fixture.first, fixture.slow);
      test_ok (cumem_memory_set_uint8 (fixture.memory, 5, then, &error));
      test_ok (cumem_stream_synchronize (fixture.slow, &error));
      test_assert_filled (fixture.memory, 5);
    }
}

static void
test_write_waits_for_every_read (void)
{
  g_autoptr (CumemMemory) memory = test_memory_new_filled (CUMEM_MEMORY_KIND_PINNED, SIZE, 1);
  CumemMemory *copies[3];
  CumemStream *streams[3];

  for (guint i = 0; i < 3; i++)
    {
      copies[i] = test_memory_new (CUMEM_MEMORY_KIND_DEVICE, SIZE);
      streams[i] = test_stream_new ();
    }
  for (guint i = 0; i < 3; i++)
    {
      test_stall (streams[i], 30 - 10 * i);
      copy (copies[i], memory, streams[i]);
    }
  test_ok (cumem_memory_set_uint8 (memory, 2, NULL, &error));
  for (guint i = 0; i < 3; i++)
    {
      test_assert_filled (copies[i], 1);
      g_object_unref (copies[i]);
      g_object_unref (streams[i]);
    }
}

/* The gate's watchdog fails these two if anything waits. */
static void
test_reads_do_not_wait (CumemMemoryKind kind)
{
  g_auto (Fixture) fixture = { 0 };
  g_autoptr (TestGate) gate = NULL;

  fixture_init (&fixture, kind);
  test_assert_filled (fixture.memory, 1);
  gate = hold (fixture.memory, CUMEM_ACCESS_READ, fixture.slow);
  copy (fixture.second, fixture.memory, fixture.fast);
  test_ok (cumem_stream_synchronize (fixture.fast, &error));
  test_assert_filled (fixture.second, 1);
  test_assert_filled (fixture.memory, 1);
}

static void
test_disjoint_ranges_do_not_wait (CumemMemoryKind kind)
{
  g_auto (Fixture) fixture = { 0 };
  g_autoptr (CumemMemory) low = NULL;
  g_autoptr (CumemMemory) high = NULL;
  g_autoptr (CumemMemory) source = NULL;
  g_autoptr (TestGate) gate = NULL;

  fixture_init (&fixture, kind);
  low = test_view (fixture.memory, 0, 1001);
  high = test_view (fixture.memory, 1001, 1001);
  source = test_view (fixture.first, 0, 1001);
  copy (high, source, fixture.fast);
  test_assert_filled (high, 2);

  gate = hold (low, CUMEM_ACCESS_WRITE, fixture.slow);
  test_ok (cumem_memory_set_uint8 (source, 6, fixture.fast, &error));
  copy (high, source, fixture.fast);
  test_ok (cumem_memory_synchronize (high, &error));
  test_assert_filled (high, 6);
}

/* The first short read of a context allocates the pinned memory that it goes through. */
static void
test_first_read_does_not_wait (void)
{
  g_autoptr (CumemStream) slow = test_stream_new ();
  g_autoptr (CumemMemory) memory = test_memory_new_filled (CUMEM_MEMORY_KIND_DEVICE, 1, 5);
  g_autoptr (TestGate) gate = test_gate_new (slow);
  guint8 byte = 0;

  test_ok (cumem_memory_read (memory, 0, &byte, 1, &error));
  test_gate_open (gate);
  g_assert_cmpuint (byte, ==, 5);
}

static void
test_queued_calls_return (void)
{
  g_auto (Fixture) fixture = { 0 };
  g_autoptr (TestGate) gate = NULL;

  fixture_init (&fixture, CUMEM_MEMORY_KIND_PINNED);
  gate = test_gate_new (fixture.slow);
  copy (fixture.memory, fixture.first, fixture.slow);
  copy (fixture.second, fixture.memory, fixture.fast);
  test_ok (cumem_memory_set_uint8 (fixture.first, 7, fixture.fast, &error));

  /* Neither does dropping owned memory wait. */
  g_clear_object (&fixture.memory);
  g_clear_object (&fixture.first);
  g_clear_object (&fixture.slow);
  test_gate_open (gate);
  test_assert_filled (fixture.second, 2);
}

static void
test_synchronize (void)
{
  g_auto (Fixture) fixture = { 0 };
  const guint8 *raw;

  fixture_init (&fixture, CUMEM_MEMORY_KIND_PINNED);
  raw = (const guint8 *) (guintptr) cumem_memory_get_address (fixture.memory);

  test_stall (fixture.slow, 10);
  copy (fixture.memory, fixture.first, fixture.slow);
  test_ok (cumem_memory_synchronize (fixture.memory, &error));
  g_assert_cmpuint (raw[SIZE - 1], ==, 2);

  test_stall (fixture.slow, 10);
  copy (fixture.memory, fixture.second, fixture.slow);
  test_ok (cumem_context_synchronize (test_context (), &error));
  g_assert_cmpuint (raw[SIZE - 1], ==, 3);
}

/* More pending ranges than a history has entries, so that some are merged. */
static void
test_history_merges (void)
{
  g_auto (Fixture) fixture = { 0 };
  guint8 model[SIZE];

  fixture_init (&fixture, CUMEM_MEMORY_KIND_DEVICE);
  memset (model, 1, SIZE);
  test_stall (fixture.slow, 100);
  for (gsize i = 0; i < 1000; i++)
    {
      gsize offset = i < 500 ? 16 * i : (gsize) g_test_rand_int_range (0, SIZE - 8);
      g_autoptr (CumemMemory) view = test_view (fixture.memory, offset, 8);

      test_ok (cumem_memory_set_uint8 (view, (guint8) i, i < 500 ? fixture.slow : fixture.fast, &error));
      memset (model + offset, (guint8) i, 8);
    }
  test_assert_data (fixture.memory, model, SIZE);
}

static void
test_reused_block_keeps_history (CumemMemoryKind kind)
{
  for (guint blocking = 0; blocking < 2; blocking++)
    {
      g_auto (Fixture) fixture = { 0 };

      fixture_init (&fixture, kind);
      test_stall (fixture.slow, 20);
      copy (fixture.first, fixture.memory, fixture.slow);
      g_clear_object (&fixture.memory);

      if (blocking || kind == CUMEM_MEMORY_KIND_REGISTERED)
        fixture.memory = test_memory_new (kind, SIZE);
      else
        test_ok (fixture.memory =
                     cumem_pool_alloc (cumem_context_get_pool (test_context (), kind), SIZE, 0, fixture.fast, &error));

      /* After a blocking allocation even the raw address is the caller's. */
      if (blocking && kind != CUMEM_MEMORY_KIND_DEVICE)
        memset ((gpointer) (guintptr) cumem_memory_get_address (fixture.memory), 9, SIZE);
      else
        test_ok (cumem_memory_set_uint8 (fixture.memory, 9, blocking ? NULL : fixture.fast, &error));
      test_assert_filled (fixture.first, 1);
      test_assert_filled (fixture.memory, 9);
    }
}

/* A raw pointer into a live block takes that block's place in call order. */
static void
test_pointer_is_ordered (void)
{
  g_auto (Fixture) fixture = { 0 };
  gpointer raw;

  fixture_init (&fixture, CUMEM_MEMORY_KIND_PINNED);
  raw = (gpointer) (guintptr) cumem_memory_get_address (fixture.memory);
  test_stall (fixture.slow, 20);
  copy (fixture.memory, fixture.first, fixture.slow);
  test_ok (cumem_memory_write (fixture.second, 0, raw, SIZE, &error));
  test_assert_filled (fixture.second, 2);
}

static void
test_pointer_spans_blocks (void)
{
  const gsize half = 64 * KIB;
  g_autofree guint8 *array = g_malloc0 (2 * half + 1);
  g_autoptr (CumemStream) stream = test_stream_new ();
  g_autoptr (CumemMemory) device = test_memory_new_filled (CUMEM_MEMORY_KIND_DEVICE, half, 7);
  g_autoptr (CumemMemory) copy = test_memory_new (CUMEM_MEMORY_KIND_DEVICE, 2 * half + 1);
  g_autoptr (CumemMemory) rest = test_view (copy, 1, 2 * half);
  g_autoptr (GPtrArray) halves = g_ptr_array_new_with_free_func (g_object_unref);

  /* The pointer starts outside any block. */
  for (gsize i = 0; i < 2; i++)
    g_ptr_array_add (halves, cumem_registered_memory_new_for_address (test_context (), (guintptr) array + 1 + i * half,
                                                                      half, CUMEM_ACCESS_READ_WRITE, NULL, NULL));
  test_stall (stream, 30);
  for (gsize i = 0; i < 2; i++)
    test_ok (cumem_memory_copy_from (halves->pdata[i], device, stream, &error));
  test_ok (cumem_memory_write (copy, 0, array, 2 * half + 1, &error));
  test_assert_filled (rest, 7);

  /* A read into it waits for an upload from a part of it. */
  test_ok (cumem_memory_set_uint8 (copy, 9, NULL, &error));
  test_stall (stream, 30);
  test_ok (cumem_memory_copy_from (device, halves->pdata[1], stream, &error));
  test_ok (cumem_memory_read (rest, 0, array + 1, 2 * half, &error));
  test_assert_filled (device, 7);
}

/* These calls read the caller's bytes at once, though their own work is queued. */
static void
test_pointer_is_read_in_order (void)
{
  const CumemRange range = { 0, 8, 16 };
  g_autoptr (GBytes) contents = g_bytes_new (&range, sizeof range);
  g_autoptr (CumemStream) stream = test_stream_new ();
  g_autoptr (CumemMemory) device = test_memory_new_with (CUMEM_MEMORY_KIND_DEVICE, contents);
  g_autoptr (CumemMemory) pinned = test_memory_new_filled (CUMEM_MEMORY_KIND_PINNED, sizeof range, 0);
  g_autoptr (CumemMemory) copy = test_memory_new_filled (CUMEM_MEMORY_KIND_DEVICE, 16, 0);
  g_autoptr (CumemBuffer) buffer =
      cumem_buffer_new (cumem_context_get_pool (test_context (), CUMEM_MEMORY_KIND_DEVICE), stream);
  g_autoptr (CumemMemory) appended = NULL;
  gconstpointer pointer = (gconstpointer) (guintptr) cumem_memory_get_address (pinned);

  test_stall (stream, 30);
  test_ok (cumem_memory_copy_from (pinned, device, stream, &error));
  test_ok (cumem_buffer_append_data (buffer, pointer, sizeof range, &error));
  test_ok (appended = cumem_buffer_get_memory (buffer, &error));
  test_assert_contents (appended, contents);

  test_ok (cumem_memory_set_uint8 (pinned, 0, NULL, &error));
  test_stall (stream, 30);
  test_ok (cumem_memory_copy_from (pinned, device, stream, &error));
  test_ok (cumem_memory_copy_ranges (copy, device, pointer, 1, stream, &error));
  test_assert_data (copy, &range.source_offset, 16);
}

int
main (int argc, char **argv)
{
  test_init (&argc, &argv);
  /* Streams that share one of the GPU's hardware queues would wait for each other's gates. */
  g_setenv ("CUDA_DEVICE_MAX_CONNECTIONS", "32", FALSE);

  test_add_for_kinds ("/ordering/hazards", test_hazards);
  test_add_for_kinds ("/ordering/reads-do-not-wait", test_reads_do_not_wait);
  test_add_isolated ("/ordering/first-read-does-not-wait", test_first_read_does_not_wait);
  test_add_for_kinds ("/ordering/disjoint-ranges-do-not-wait", test_disjoint_ranges_do_not_wait);
  test_add_for_kinds ("/ordering/reused-block-keeps-history", test_reused_block_keeps_history);
  g_test_add_func ("/ordering/write-waits-for-every-read", test_write_waits_for_every_read);
  g_test_add_func ("/ordering/queued-calls-return", test_queued_calls_return);
  g_test_add_func ("/ordering/synchronize", test_synchronize);
  g_test_add_func ("/ordering/history-merges", test_history_merges);
  g_test_add_func ("/ordering/pointer-is-ordered", test_pointer_is_ordered);
  g_test_add_func ("/ordering/pointer-spans-blocks", test_pointer_spans_blocks);
  g_test_add_func ("/ordering/pointer-is-read-in-order", test_pointer_is_read_in_order);

  return g_test_run ();
}
