/* Copies between all kinds, contexts and drivers. */

#include "config.h"

#include "tests/support/support.h"

#include <string.h>

/* Untouched bytes on both sides of every destination. */
#define MARGIN ((gsize) 259)
#define LARGEST (16 * MIB + 1)

typedef enum
{
  MODE_BLOCKING,
  MODE_QUEUED,
  MODE_ASYNC,
  N_MODES,
} Mode;

/* Sources are taken from it at different offsets, so that no copy can pass thanks to bytes that the previous one
 * left. */
static guint8 *noise;

static const guint8 *
pick_noise (void)
{
  return noise + g_test_rand_int_range (0, 64 * KIB);
}

static void
copy_in_mode (CumemMemory *destination, CumemMemory *source, Mode mode, CumemStream *stream)
{
  g_autoptr (GAsyncResult) result = NULL;

  if (mode != MODE_ASYNC)
    {
      test_ok (cumem_memory_copy_from (destination, source, mode == MODE_QUEUED ? stream : NULL, &error));
      return;
    }
  cumem_memory_copy_from_async (destination, source, NULL, test_store_result, &result);
  test_ok (cumem_memory_copy_from_finish (destination, test_await (&result), &error));
}

/* Both memories have room for the size and two margins. */
static void
check_copy (CumemMemory *to, CumemMemory *from, gsize size, Mode mode, CumemStream *stream)
{
  g_autoptr (CumemMemory) source = test_view (from, g_test_rand_bit () ? 0 : g_test_rand_int_range (1, MARGIN), size);
  gsize offset = g_test_rand_bit () ? 256 : MARGIN;
  g_autoptr (CumemMemory) destination = test_view (to, offset, size);
  g_autoptr (CumemMemory) before = test_view (to, 0, offset);
  g_autoptr (CumemMemory) after = test_view (to, offset + size, MARGIN);
  const guint8 *expected = pick_noise ();

  test_ok (cumem_memory_write (source, 0, expected, size, &error));
  test_ok (cumem_memory_write (before, 0, noise, offset, &error));
  test_ok (cumem_memory_write (after, 0, noise, MARGIN, &error));
  copy_in_mode (destination, source, mode, stream);
  test_assert_data (destination, expected, size);
  test_assert_data (before, noise, offset);
  test_assert_data (after, noise, MARGIN);
}

/* Routes switch at powers of two. Above 1 MiB the modes alternate, unless the run is a slow one. */
static void
test_sizes (CumemMemoryKind to, CumemMemoryKind from)
{
  g_autoptr (CumemMemory) destination = test_memory_new (to, LARGEST + 2 * MARGIN);
  g_autoptr (CumemMemory) source = test_memory_new (from, LARGEST + 2 * MARGIN);
  g_autoptr (CumemStream) stream = test_stream_new ();
  gsize largest = test_is_sanitized () ? 2 * MIB + 1 : LARGEST;
  guint next_mode = g_test_rand_int_range (0, N_MODES);

  for (gsize power = 1; power < largest; power *= power < 16 * KIB ? 16 : 2)
    for (gsize size = power - 1; size <= power + 1; size += 2)
      for (guint i = 0; i < (power <= MIB || g_test_slow () ? N_MODES : 1); i++)
        check_copy (destination, source, size, next_mode++ % N_MODES, stream);
}

/* On one core nothing is staged, and no thread helps. */
static void
test_one_thread (void)
{
  test_use_emulator ("");
  g_setenv ("CUMEM_THREADS", "1", TRUE);
  test_sizes (CUMEM_MEMORY_KIND_DEVICE, CUMEM_MEMORY_KIND_HOST);
  test_sizes (CUMEM_MEMORY_KIND_HOST, CUMEM_MEMORY_KIND_PINNED);
}

static void
test_overlap (CumemMemoryKind kind)
{
  const gsize sizes[] = { 2, 1000, 300 * KIB + 1, 9 * MIB + 3 };
  g_autoptr (CumemStream) stream = test_stream_new ();
  Mode mode = 0;

  for (gsize i = 0; i < G_N_ELEMENTS (sizes); i++)
    {
      gsize size = sizes[i];
      const gsize shifts[] = { 0, 1, size / 2, size - 1 };
      gsize total = size + MAX (size / 2, 1) + (size < MIB ? size : 0);
      g_autoptr (CumemMemory) memory = test_memory_new (kind, total);
      g_autofree guint8 *model = g_memdup2 (pick_noise (), total);

      test_ok (cumem_memory_write (memory, 0, model, total, &error));
      for (gsize j = 0; j < 2 * G_N_ELEMENTS (shifts) && shifts[j / 2] + size <= total; j++)
        {
          gsize to = j % 2 == 0 ? shifts[j / 2] : 0;
          gsize from = shifts[j / 2] - to;
          g_autoptr (CumemMemory) destination = test_view (memory, to, size);
          g_autoptr (CumemMemory) source = test_view (memory, from, size);

          copy_in_mode (destination, source, mode++ % N_MODES, stream);
          memmove (model + to, model + from, size);
          test_assert_data (memory, model, total);
        }
    }
}

/* More than the scratch memory that one copy takes, so it goes in pieces. */
static void
test_overlap_in_pieces (void)
{
  const gsize size = 40 * MIB + 1;
  g_autoptr (GBytes) contents = test_random_bytes (size);
  g_autoptr (CumemMemory) memory = test_memory_new (CUMEM_MEMORY_KIND_DEVICE, size + 3);
  g_autoptr (CumemMemory) low = test_view (memory, 0, size);
  g_autoptr (CumemMemory) high = test_view (memory, 3, size);
  g_autoptr (CumemStream) stream = test_stream_new ();

  test_ok (cumem_memory_write_bytes (low, 0, contents, &error));
  copy_in_mode (high, low, MODE_QUEUED, stream);
  test_assert_contents (high, contents);
  copy_in_mode (low, high, MODE_BLOCKING, stream);
  test_assert_contents (low, contents);
}

static void
check_write_from_itself (CumemMemoryKind kind)
{
  const gsize size = 100 * KIB;
  g_autoptr (CumemMemory) memory = test_memory_new (kind, size + 1);
  guint8 *data = (guint8 *) (guintptr) cumem_memory_get_address (memory);
  g_autoptr (CumemMemory) shifted = test_view (memory, 1, size);

  test_ok (cumem_memory_write (memory, 0, noise, size + 1, &error));
  test_ok (cumem_memory_write (memory, 1, data, size, &error));
  test_assert_data (shifted, noise, size);
}

static void
test_overlap_with_pointer (void)
{
  for (CumemMemoryKind kind = 0; kind < TEST_N_KINDS; kind++)
    if (kind != CUMEM_MEMORY_KIND_DEVICE)
      check_write_from_itself (kind);
}

static void
check_between (CumemContext *first, CumemContext *second)
{
  const gsize sizes[] = { 0, 1000, 2 * MIB + 5 };
  CumemContext *contexts[] = { first, second };
  CumemStream *streams[2];

  for (guint side = 0; side < 2; side++)
    test_ok (streams[side] = cumem_stream_new (contexts[side], &error));

  for (guint side = 0; side < 2; side++)
    for (guint pair = 0; pair < TEST_N_KINDS * TEST_N_KINDS; pair++)
      {
        g_autoptr (CumemMemory) to = test_memory_new_in (contexts[side], pair / TEST_N_KINDS, 3 * MIB);
        g_autoptr (CumemMemory) from = test_memory_new_in (contexts[!side], pair % TEST_N_KINDS, 3 * MIB);

        for (Mode mode = 0; mode < N_MODES; mode++)
          check_copy (to, from, sizes[1], mode, streams[0]);
        check_copy (to, from, sizes[1], MODE_QUEUED, streams[1]);
        check_copy (to, from, sizes[0], MODE_QUEUED, streams[1]);
        check_copy (to, from, sizes[2], (pair + side) % N_MODES, streams[g_test_rand_bit ()]);
      }

  /* Call order holds across the two, and on a stream that belongs to neither memory. */
  for (guint side = 0; side < 2; side++)
    {
      g_autoptr (CumemMemory) near = test_memory_new_in (contexts[side], CUMEM_MEMORY_KIND_DEVICE, 4 * KIB);
      g_autoptr (CumemMemory) far = test_memory_new_in (contexts[!side], CUMEM_MEMORY_KIND_DEVICE, 4 * KIB);

      test_stall (streams[side], 10);
      test_ok (cumem_memory_set_uint8 (near, 1, streams[side], &error));
      test_ok (cumem_memory_copy_from (far, near, streams[!side], &error));
      test_ok (cumem_memory_set_uint8 (near, 2, streams[!side], &error));
      test_assert_filled (far, 1);
      test_assert_filled (near, 2);
    }

  g_object_unref (streams[0]);
  g_object_unref (streams[1]);
}

static void
test_wrapped_context (void)
{
  g_autoptr (CumemContext) wrapped = NULL;

  test_ok (wrapped = cumem_context_new_wrapped (cumem_context_get_handle (test_context ()), G_OBJECT (test_context ()),
                                                &error));
  check_between (test_context (), wrapped);
}

/* On a GPU, this copies between the real driver and the emulator. */
static void
test_emulated_context (void)
{
  g_autoptr (CumemContext) emulated = NULL;

  test_ok (emulated = cumem_context_new_emulated (256 * MIB, &error));
  check_between (test_context (), emulated);
}

static void
check_two_devices (void)
{
  g_autoptr (CumemContext) first = NULL;
  g_autoptr (CumemContext) second = NULL;

  test_ok (first = cumem_context_new (0, &error));
  test_ok (second = cumem_context_new (1, &error));
  check_between (first, second);
}

static void
test_emulated_peers (void)
{
  test_use_emulator ("devices=2");
  check_two_devices ();
}

static void
test_emulated_strangers (void)
{
  test_use_emulator ("devices=2,peer=0");
  check_two_devices ();
}

static void
test_two_gpus (void)
{
  g_autoptr (GListModel) devices = NULL;

  test_ok (devices = cumem_device_list (&error));
  if (g_list_model_get_n_items (devices) < 2)
    g_test_skip ("Needs two GPUs");
  else
    check_two_devices ();
}

int
main (int argc, char **argv)
{
  g_autofree guint8 *bytes = noise = g_malloc (LARGEST + 64 * KIB);

  test_init (&argc, &argv);
  test_random_fill (bytes, LARGEST + 64 * KIB, 1);
  test_use_threads ();

  test_add_for_pairs ("/copy/sizes", test_sizes);
  test_add_isolated ("/copy/one-thread", test_one_thread);
  test_add_for_kinds ("/copy/overlap", test_overlap);
  g_test_add_func ("/copy/overlap-in-pieces", test_overlap_in_pieces);
  g_test_add_func ("/copy/overlap-with-pointer", test_overlap_with_pointer);
  g_test_add_func ("/copy/between/wrapped-context", test_wrapped_context);
  g_test_add_func ("/copy/between/emulated-context", test_emulated_context);
  test_add_isolated ("/copy/between/emulated-peers", test_emulated_peers);
  test_add_isolated ("/copy/between/emulated-strangers", test_emulated_strangers);
  g_test_add_func ("/copy/between/two-gpus", test_two_gpus);

  return g_test_run ();
}
