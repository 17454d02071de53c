/* Device pools, which split and merge their memory. */

#include "config.h"

#include "tests/support/tensors.h"

#define DEVICE_SIZE (256 * MIB)
#define N_THREADS 8

static CumemPool *
pool_new (CumemContext *context)
{
  CumemPool *pool;

  test_ok (pool = cumem_pool_new (context, CUMEM_MEMORY_KIND_DEVICE, &error));
  cumem_pool_set_max_cached (pool, G_MAXUINT64);
  return pool;
}

/* On a device of its own, whose free memory nobody else changes. */
static CumemPool *
small_pool_new (void)
{
  g_autoptr (CumemContext) context = NULL;

  test_ok (context = cumem_context_new_emulated (DEVICE_SIZE, &error));
  return pool_new (context);
}

static CumemMemory *
alloc (CumemPool *pool, gsize size, CumemStream *stream)
{
  CumemMemory *memory;

  test_ok (memory = cumem_pool_alloc (pool, size, 0, stream, &error));
  return memory;
}

static guint64
get_held (CumemPool *pool)
{
  guint64 free_bytes;

  test_ok (cumem_context_get_memory_info (cumem_pool_get_context (pool), &free_bytes, NULL, &error));
  return DEVICE_SIZE - free_bytes;
}

static void
drop (gpointer memory)
{
  if (memory != NULL)
    g_object_unref (memory);
}

static GPtrArray *
alloc_many (CumemPool *pool, gsize count, gsize size, CumemStream *stream)
{
  GPtrArray *blocks = g_ptr_array_new_with_free_func (drop);

  while (blocks->len < count)
    g_ptr_array_add (blocks, alloc (pool, size, stream));
  return blocks;
}

static void
test_split_and_merge (void)
{
  g_autoptr (CumemPool) pool = pool_new (test_context ());
  g_autoptr (CumemMemory) whole = alloc (pool, 8 * MIB, NULL);
  guint64 address = cumem_memory_get_address (whole);
  g_autoptr (GPtrArray) parts = NULL;

  g_clear_object (&whole);
  parts = alloc_many (pool, 32, 256 * KIB, NULL);
  for (guint i = 0; i < parts->len; i++)
    g_assert_cmpuint (cumem_memory_get_address (parts->pdata[i]), ==, address + 256 * KIB * i);
  g_assert_cmpuint (cumem_pool_get_cached (pool), ==, 0);

  while (parts->len > 0)
    g_ptr_array_remove_index_fast (parts, g_test_rand_int_range (0, (int) parts->len));
  g_assert_cmpuint (cumem_pool_get_cached (pool), ==, 8 * MIB);
  whole = alloc (pool, 8 * MIB, NULL);
  g_assert_cmpuint (cumem_memory_get_address (whole), ==, address);
}

/* The late fills would overwrite the new owners' bytes if a part or a merged block forgot them. */
static void
test_inherited_work (void)
{
  for (int merges = FALSE; merges <= TRUE; merges++)
    {
      g_autoptr (CumemPool) pool = pool_new (test_context ());
      g_autoptr (CumemStream) stream = test_stream_new ();
      g_autoptr (GPtrArray) before = alloc_many (pool, merges ? 4 : 1, merges ? MIB : 4 * MIB, stream);
      guint64 address = cumem_memory_get_address (before->pdata[0]);
      g_autoptr (GPtrArray) after = NULL;

      for (guint i = 0; i < before->len; i++)
        {
          test_stall (stream, 30);
          test_ok (cumem_memory_set_uint8 (before->pdata[i], 1, stream, &error));
        }
      while (before->len > 0)
        g_ptr_array_remove_index (before, before->len - 1);

      after = alloc_many (pool, merges ? 1 : 4, merges ? 4 * MIB : MIB, stream);
      g_assert_cmpuint (cumem_memory_get_address (after->pdata[0]), ==, address);
      for (guint i = after->len; i-- > 0;)
        test_ok (cumem_memory_set_uint8 (after->pdata[i], 2, NULL, &error));
      test_ok (cumem_stream_synchronize (stream, &error));
      for (guint i = 0; i < after->len; i++)
        test_assert_filled (after->pdata[i], 2);
    }
}

/* However many blocks are busy, an allocation takes fresh memory unless a loop has run ahead. */
static void
test_busy_blocks_are_passed_over (void)
{
  g_autoptr (CumemPool) pool = pool_new (test_context ());
  g_autoptr (CumemStream) stream = test_stream_new ();
  g_autoptr (GPtrArray) busy = alloc_many (pool, 12, 8 * MIB, NULL);
  g_autoptr (GPtrArray) fresh = NULL;
  g_autoptr (TestGate) gate = NULL;

  test_ok (cumem_memory_set_uint8 (busy->pdata[0], 1, stream, &error));
  gate = test_gate_new (stream);
  for (guint i = 0; i < busy->len; i++)
    test_ok (cumem_memory_set_uint8 (busy->pdata[i], 1, stream, &error));
  g_ptr_array_set_size (busy, 0);

  fresh = alloc_many (pool, 6, 8 * MIB, NULL);
  g_ptr_array_add (fresh, alloc (pool, KIB, NULL));
  g_assert_cmpuint (cumem_pool_get_cached (pool), ==, 96 * MIB);
}

static void
test_loop_of_many_sizes (void)
{
  g_autoptr (CumemPool) pool = pool_new (test_context ());
  g_autoptr (CumemStream) stream = test_stream_new ();
  const gsize largest = 24 * MIB;

  for (guint i = 0; i < 32; i++)
    {
      g_autoptr (CumemMemory) memory = alloc (pool, i < 16 ? largest - (15 - i) * MIB : largest / (1 + i % 5), NULL);
      g_autoptr (CumemMemory) start = test_view (memory, 0, KIB);

      g_assert_cmpuint (cumem_pool_get_used (pool) + cumem_pool_get_cached (pool), <=, 5 * largest);
      test_stall (stream, 10);
      test_ok (cumem_memory_set_uint8 (start, 1, stream, &error));
    }
}

static GPtrArray *
fill_and_drop_every_other (CumemPool *pool, gsize size)
{
  GPtrArray *blocks = alloc_many (pool, DEVICE_SIZE / size, size, NULL);

  for (guint i = 0; i < blocks->len; i += 2)
    g_clear_object (&blocks->pdata[i]);
  return blocks;
}

/* The free half serves every kind of request, and other libraries after a trim. */
static void
test_half_empty_device (void)
{
  const gsize sizes[] = { 2 * MIB, 12 * MIB + KIB, 16 * MIB, 64 * MIB };

  for (gsize i = 0; i < G_N_ELEMENTS (sizes); i++)
    for (int way = 0; way < 4; way++)
      {
        g_autoptr (CumemPool) pool = small_pool_new ();
        g_autoptr (CumemPool) other = pool_new (cumem_pool_get_context (pool));
        g_autoptr (GPtrArray) blocks = fill_and_drop_every_other (pool, sizes[i]);
        g_autoptr (CumemMemory) mark = test_view (blocks->pdata[1], sizes[i] - KIB, KIB);
        g_autoptr (CumemMemory) large = NULL;

        test_ok (cumem_memory_set_uint8 (mark, 3, NULL, &error));
        if (way < 3)
          test_ok (large = cumem_pool_alloc (way == 1 ? other : pool, 64 * MIB,
                                             way == 2 ? CUMEM_ALLOC_FLAGS_DEDICATED : 0, NULL, &error));
        else
          {
            test_ok (cumem_pool_trim (pool, &error));
            g_assert_cmpuint (get_held (pool), <=, sizes[i] % MIB == 0 ? DEVICE_SIZE / 2 : DEVICE_SIZE - 64 * MIB);
          }
        test_assert_filled (mark, 3);
      }
}

/* No mapping is free, so the request must go between live blocks, although that memory is busy. */
static void
test_full_device (void)
{
  g_autoptr (CumemPool) pool = small_pool_new ();
  g_autoptr (GPtrArray) blocks = alloc_many (pool, DEVICE_SIZE / MIB, MIB, NULL);
  guint64 address = cumem_memory_get_address (blocks->pdata[7]);
  g_autoptr (CumemStream) stream = NULL;

  test_ok (stream = cumem_stream_new (cumem_pool_get_context (pool), &error));
  test_stall (stream, 50);
  test_ok (cumem_memory_set_uint8 (blocks->pdata[7], 1, stream, &error));
  g_clear_object (&blocks->pdata[7]);
  blocks->pdata[7] = alloc (pool, MIB, NULL);
  g_assert_cmpuint (cumem_memory_get_address (blocks->pdata[7]), ==, address);
}

/* The last small block of a mapping frees all of it, and not only its own bytes. */
static void
test_evicted_bytes_count_again (void)
{
  g_autoptr (CumemPool) pool = small_pool_new ();
  g_autoptr (GPtrArray) small = g_ptr_array_new_with_free_func (drop);
  g_autoptr (GPtrArray) large = g_ptr_array_new_with_free_func (drop);

  for (guint i = 0; i < 32; i++)
    {
      g_ptr_array_add (small, alloc (pool, KIB, NULL));
      g_ptr_array_add (large, alloc (pool, 2 * MIB - KIB, NULL));
    }
  g_ptr_array_set_size (large, 0);
  test_ok (cumem_pool_trim (pool, &error));
  g_assert_cmpuint (get_held (pool), ==, 64 * MIB);

  cumem_pool_set_max_cached (pool, 4 * MIB);
  g_ptr_array_set_size (small, 0);
  test_eventually (get_held (pool) <= 8 * MIB);
}

static void
test_block_over_many_mappings (void)
{
  g_autoptr (CumemPool) pool = pool_new (test_context ());
  G_GNUC_UNUSED g_autoptr (CumemMemory) padding = alloc (pool, MIB + KIB, NULL);
  g_autoptr (CumemMemory) from = alloc (pool, 9 * MIB, NULL);
  g_autoptr (CumemMemory) to = alloc (pool, 9 * MIB, NULL);
  g_autoptr (GBytes) bytes = test_random_bytes (9 * MIB);
  g_autoptr (CumemDeviceMemory) borrowed = NULL;

  test_ok (cumem_memory_write (from, 0, g_bytes_get_data (bytes, NULL), 9 * MIB, &error));
  test_ok (cumem_memory_copy_from (to, from, NULL, &error));
  test_ok (borrowed = cumem_device_memory_new_for_address (test_context (), cumem_memory_get_address (to), 9 * MIB,
                                                           CUMEM_ACCESS_READ, NULL, &error));
  test_assert_contents (borrowed, bytes);

  for (gint64 width = 3; width <= 3000; width *= 10)
    {
      g_autoptr (CumemTensor) rows = NULL, source = NULL, destination = NULL;
      g_autoptr (GBytes) expected = NULL, actual = NULL;

      test_ok (rows = cumem_tensor_new (from, CUMEM_DTYPE_UINT8, SHAPE (2304, 4096), &error));
      test_ok (source = cumem_tensor_slice (rows, 1, 0, width, 1, &error));
      destination = test_tensor_new (width < 100 ? CUMEM_MEMORY_KIND_DEVICE : CUMEM_MEMORY_KIND_PINNED,
                                     CUMEM_DTYPE_UINT8, SHAPE (2304, width));
      test_ok (cumem_tensor_copy_from (destination, source, NULL, &error));
      expected = test_tensor_gather (source);
      actual = test_tensor_gather (destination);
      g_assert_true (g_bytes_equal (actual, expected));
    }
}

/* A wrapper of two neighbours is ordered with each, and they are not with each other. */
static void
test_borrowed_neighbours (void)
{
  g_autoptr (CumemPool) pool = pool_new (test_context ());
  g_autoptr (CumemStream) stream = test_stream_new ();
  g_autoptr (GPtrArray) blocks = alloc_many (pool, 3, 64 * KIB, NULL);
  g_autoptr (CumemDeviceMemory) both = NULL;
  g_autoptr (TestGate) gate = NULL;

  test_ok (cumem_memory_set_uint8 (blocks->pdata[0], 5, stream, &error));
  test_ok (cumem_memory_set_uint8 (blocks->pdata[2], 4, NULL, &error));
  gate = test_gate_new (stream);
  test_ok (cumem_memory_set_uint8 (blocks->pdata[1], 5, stream, &error));
  test_ok (both = cumem_device_memory_new_for_address (test_context (), cumem_memory_get_address (blocks->pdata[0]),
                                                       128 * KIB, CUMEM_ACCESS_READ, NULL, &error));
  test_assert_filled (blocks->pdata[2], 4);
  g_clear_pointer (&gate, test_gate_free);

  test_stall (stream, 50);
  for (guint i = 0; i < 2; i++)
    test_ok (cumem_memory_set_uint8 (blocks->pdata[i], 6, stream, &error));
  test_assert_filled (both, 6);
}

typedef struct
{
  CumemPool *pool;
  CumemMemory *slots[32]; /* atomic; so blocks are dropped by other threads than their own */
  guint32 seed;           /* atomic */
} Churn;

/* Both ends of a block hold a byte that follows from its size. */
static void
mark_or_check (CumemMemory *memory, CumemStream *stream, gboolean checks)
{
  gsize size = cumem_memory_get_size (memory);

  for (int i = 0; i < 2; i++)
    {
      g_autoptr (CumemMemory) end = test_view (memory, i * (size - 64), 64);

      if (checks)
        test_assert_filled (end, size % 251);
      else
        test_ok (cumem_memory_set_uint8 (end, size % 251, stream, &error));
    }
}

static gpointer
churn (gpointer data)
{
  Churn *shared = data;
  g_autoptr (GRand) random = g_rand_new_with_seed (__atomic_add_fetch (&shared->seed, 1, __ATOMIC_RELAXED));
  g_autoptr (CumemStream) stream = NULL;

  test_ok (stream = cumem_stream_new (cumem_pool_get_context (shared->pool), &error));
  for (guint i = 0; i < 400; i++)
    {
      gsize size = 64 + g_rand_int_range (random, 0, 64 << g_rand_int_range (random, 0, 17));
      CumemMemory *memory = alloc (shared->pool, size, i % 3 ? stream : NULL);

      mark_or_check (memory, stream, FALSE);
      memory = __atomic_exchange_n (&shared->slots[g_rand_int (random) % G_N_ELEMENTS (shared->slots)], memory,
                                    __ATOMIC_ACQ_REL);
      if (memory != NULL && i % 2)
        mark_or_check (memory, NULL, TRUE);
      drop (memory);
      if (i % 100 == 50)
        test_ok (cumem_pool_trim (shared->pool, &error));
    }
  return NULL;
}

/* The last mapping is shared by the end of a block that is evicted in part, and by one that was evicted before. */
static void
test_evicted_ends_merge (void)
{
  g_autoptr (CumemPool) pool = small_pool_new ();
  g_autoptr (CumemStream) stream = cumem_stream_new (cumem_pool_get_context (pool), NULL);
  CumemMemory *large = alloc (pool, 5 * MIB, NULL);

  drop (alloc (pool, MIB, NULL));
  test_ok (cumem_pool_trim (pool, &error));
  test_stall (stream, 20);
  test_ok (cumem_memory_set_uint8 (large, 1, stream, &error));
  drop (large);

  cumem_pool_set_max_cached (pool, MIB);
  test_ok (cumem_pool_trim (pool, &error));
  g_assert_cmpuint (get_held (pool), ==, 0);
}

static void
test_threads (void)
{
  g_autoptr (CumemPool) pool = small_pool_new ();
  Churn shared = { pool, .seed = g_test_rand_int () };
  GThread *threads[N_THREADS];

  cumem_pool_set_max_cached (pool, 12 * MIB);
  for (guint i = 0; i < N_THREADS; i++)
    threads[i] = g_thread_new ("churn", churn, &shared);
  for (guint i = 0; i < N_THREADS; i++)
    g_thread_join (threads[i]);
  for (guint i = 0; i < G_N_ELEMENTS (shared.slots); i++)
    drop (shared.slots[i]);

  g_assert_cmpuint (cumem_pool_get_used (pool), ==, 0);
  g_assert_cmpuint (cumem_pool_get_cached (pool), <=, 12 * MIB);
  test_ok (cumem_pool_trim (pool, &error));
  g_assert_cmpuint (get_held (pool), ==, 0);
}

int
main (int argc, char **argv)
{
  test_init (&argc, &argv);

  g_test_add_func ("/carving/split-and-merge", test_split_and_merge);
  g_test_add_func ("/carving/inherited-work", test_inherited_work);
  g_test_add_func ("/carving/busy-blocks-are-passed-over", test_busy_blocks_are_passed_over);
  g_test_add_func ("/carving/loop-of-many-sizes", test_loop_of_many_sizes);
  g_test_add_func ("/carving/half-empty-device", test_half_empty_device);
  g_test_add_func ("/carving/full-device", test_full_device);
  g_test_add_func ("/carving/evicted-bytes-count-again", test_evicted_bytes_count_again);
  g_test_add_func ("/carving/block-over-many-mappings", test_block_over_many_mappings);
  g_test_add_func ("/carving/borrowed-neighbours", test_borrowed_neighbours);
  g_test_add_func ("/carving/evicted-ends-merge", test_evicted_ends_merge);
  g_test_add_func ("/carving/threads", test_threads);

  return g_test_run ();
}
