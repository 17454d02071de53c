/* Pools of every kind that can be allocated. */

#include "config.h"

#include "tests/support/support.h"

static CumemPool *
pool_new (CumemContext *context, CumemMemoryKind kind)
{
  CumemPool *pool;

  test_ok (pool = cumem_pool_new (context, kind, &error));
  return pool;
}

static CumemMemory *
alloc (CumemPool *pool, gsize size, CumemAllocFlags flags, CumemStream *stream)
{
  CumemMemory *memory;

  test_ok (memory = cumem_pool_alloc (pool, size, flags, stream, &error));
  g_assert_cmpuint (cumem_memory_get_size (memory), ==, size);
  g_assert_cmpint (cumem_memory_get_kind (memory), ==, cumem_pool_get_kind (pool));
  return memory;
}

static void
test_statistics (CumemPool *pool)
{
  g_autoptr (CumemMemory) first = alloc (pool, MIB, 0, NULL);
  g_autoptr (CumemMemory) second = alloc (pool, 2 * MIB, 0, NULL);
  g_autoptr (CumemMemory) view = test_view (second, 0, 1);
  guint64 used, cached, peak;

  g_clear_object (&second);
  g_assert_cmpuint (cumem_pool_get_used (pool), ==, 3 * MIB);
  g_assert_cmpuint (cumem_pool_get_cached (pool), ==, 0);

  cumem_memory_close (view);
  g_object_get (pool, "used", &used, "cached", &cached, "peak", &peak, NULL);
  g_assert_cmpuint (used, ==, MIB);
  g_assert_cmpuint (cached, ==, 2 * MIB);
  g_assert_cmpuint (peak, ==, 3 * MIB);

  cumem_pool_reset_peak (pool);
  g_assert_cmpuint (cumem_pool_get_peak (pool), ==, MIB);
  test_ok (cumem_pool_trim (pool, &error));
  g_assert_cmpuint (cumem_pool_get_cached (pool), ==, 0);
  g_assert_cmpuint (cumem_pool_get_used (pool), ==, MIB);
}

static void
test_reuse (CumemPool *pool)
{
  g_autoptr (CumemStream) stream = test_stream_new ();
  g_autoptr (CumemMemory) memory = alloc (pool, 100000, 0, stream);
  guint64 address = cumem_memory_get_address (memory);

  for (guint8 iteration = 0; iteration < 20; iteration++)
    {
      g_clear_object (&memory);
      memory = alloc (pool, 100000, 0, stream);
      g_assert_cmpuint (cumem_memory_get_address (memory), ==, address);
      test_ok (cumem_memory_set_uint8 (memory, iteration, stream, &error));
    }
  test_assert_filled (memory, 19);
}

static void
test_rounding (CumemPool *pool)
{
  for (gsize size = 4 * KIB + 1; size < 80 * MIB; size += size / 2 + g_test_rand_int_range (0, 100))
    {
      g_autoptr (CumemMemory) memory = alloc (pool, size, 0, NULL);
      guint64 block = cumem_pool_get_used (pool);

      g_assert_cmpuint (block, >=, size);
      g_assert_cmpuint (block - size, <=, MIN (block / 8, 2 * MIB));
    }

  /* This holds even when a larger block is in the cache. */
  for (gsize size = MIB; size > 4 * KIB; size -= size / 5)
    {
      g_autoptr (CumemMemory) memory = alloc (pool, size, 0, NULL);

      g_assert_cmpuint (cumem_pool_get_used (pool) - size, <=, cumem_pool_get_used (pool) / 8);
    }
}

static void
test_limit (CumemPool *pool)
{
  g_autoptr (CumemMemory) first = NULL;
  g_autoptr (CumemMemory) second = NULL;

  g_object_set (pool, "limit", (guint64) 3 * MIB, NULL);
  g_assert_cmpuint (cumem_pool_get_limit (pool), ==, 3 * MIB);
  first = alloc (pool, 2 * MIB, 0, NULL);
  second = alloc (pool, MIB, 0, NULL);
  test_fails_saying (cumem_pool_alloc (pool, 1, 0, NULL, &error), CUMEM_ERROR_OUT_OF_MEMORY, "*limit*");
  test_fails (cumem_pool_alloc (pool, 1, CUMEM_ALLOC_FLAGS_DEDICATED, NULL, &error), CUMEM_ERROR_OUT_OF_MEMORY);
  g_assert_cmpuint (cumem_pool_get_used (pool), ==, 3 * MIB);
  g_assert_cmpuint (cumem_pool_get_peak (pool), ==, 3 * MIB);

  /* Cached blocks are evicted to make room. */
  g_clear_object (&first);
  g_clear_object (&second);
  first = alloc (pool, 3 * MIB, 0, NULL);

  /* Lowering the limit frees nothing that is in use, and a limit of 0 does not mean "unlimited". */
  cumem_pool_set_limit (pool, 0);
  test_ok (cumem_memory_set_uint8 (first, 1, NULL, &error));
  g_clear_object (&first);
  test_fails (cumem_pool_alloc (pool, 3 * MIB, 0, NULL, &error), CUMEM_ERROR_OUT_OF_MEMORY);
  first = alloc (pool, 0, 0, NULL);

  /* The whole limit can be allocated, although rounding the size up would exceed it. */
  cumem_pool_set_limit (pool, 1000001);
  test_fails (cumem_pool_alloc (pool, 1000002, 0, NULL, &error), CUMEM_ERROR_OUT_OF_MEMORY);
  second = alloc (pool, 1000001, CUMEM_ALLOC_FLAGS_ZEROED, NULL);
  g_assert_cmpuint (cumem_pool_get_used (pool), ==, 1000001);
  test_assert_filled (second, 0);
}

static void
test_max_cached (CumemPool *pool)
{
  g_autoptr (GPtrArray) live = g_ptr_array_new_with_free_func (g_object_unref);

  /* The default leaves room for others. */
  g_assert_cmpuint (cumem_pool_get_max_cached (pool), >, 0);
  if (cumem_pool_get_kind (pool) == CUMEM_MEMORY_KIND_DEVICE)
    g_assert_cmpuint (cumem_pool_get_max_cached (pool), <=,
                      cumem_device_get_total_memory (cumem_context_get_device (test_context ())) / 2);

  g_object_set (pool, "max-cached", (guint64) 3 * MIB, NULL);
  for (guint i = 0; i < 8; i++)
    g_ptr_array_add (live, alloc (pool, MIB, 0, NULL));
  g_ptr_array_set_size (live, 0);
  g_assert_cmpuint (cumem_pool_get_used (pool), ==, 0);
  g_assert_cmpuint (cumem_pool_get_cached (pool), ==, 3 * MIB);

  cumem_pool_set_max_cached (pool, 0);
  g_assert_cmpuint (cumem_pool_get_cached (pool), ==, 0);
  g_object_unref (alloc (pool, MIB, 0, NULL));
  g_assert_cmpuint (cumem_pool_get_cached (pool), ==, 0);
}

/* With no cache the bytes go back to the driver, which must wait for their work while the caller does not. */
static void
test_uncached_drop (CumemPool *pool)
{
  g_autoptr (CumemMemory) result = test_memory_new (CUMEM_MEMORY_KIND_DEVICE, 4 * KIB);
  g_autoptr (CumemStream) stream = test_stream_new ();

  cumem_pool_set_max_cached (pool, 0);
  for (CumemAllocFlags flags = 0; flags <= CUMEM_ALLOC_FLAGS_DEDICATED; flags += CUMEM_ALLOC_FLAGS_DEDICATED)
    {
      g_autoptr (CumemMemory) memory = alloc (pool, 4 * KIB, flags, NULL);
      g_autoptr (TestGate) gate = NULL;

      test_ok (cumem_memory_set_uint8 (memory, 1 + flags, NULL, &error));
      test_ok (cumem_pool_trim (pool, &error));
      if (cumem_pool_get_kind (pool) != CUMEM_MEMORY_KIND_HOST)
        gate = test_gate_new (stream);
      test_ok (cumem_memory_copy_from (result, memory, stream, &error));
      g_clear_object (&memory);
      g_clear_pointer (&gate, test_gate_free);

      memory = alloc (pool, 4 * KIB, flags | CUMEM_ALLOC_FLAGS_ZEROED, NULL);
      test_assert_filled (result, 1 + flags);
    }
}

static void
test_zeroed (CumemPool *pool)
{
  const gsize sizes[] = { 0, 1, 1001, 3 * MIB + 1 };
  g_autoptr (CumemStream) stream = test_stream_new ();

  for (gsize i = 0; i < 3 * G_N_ELEMENTS (sizes); i++)
    {
      g_autoptr (CumemMemory) memory = alloc (pool, sizes[i / 3], CUMEM_ALLOC_FLAGS_ZEROED, i % 2 ? stream : NULL);

      test_assert_filled (memory, 0);
      test_ok (cumem_memory_set_uint8 (memory, 0xff, stream, &error));
    }
}

static void
test_dedicated (CumemPool *pool)
{
  g_autoptr (CumemMemory) memory = NULL;

  g_object_unref (alloc (pool, MIB, 0, NULL));
  memory = alloc (pool, MIB, CUMEM_ALLOC_FLAGS_DEDICATED | CUMEM_ALLOC_FLAGS_ZEROED, NULL);
  test_assert_filled (memory, 0);
  g_assert_cmpuint (cumem_pool_get_used (pool), ==, MIB);
  g_assert_cmpuint (cumem_pool_get_cached (pool), ==, MIB);
  g_clear_object (&memory);
  g_assert_cmpuint (cumem_pool_get_used (pool), ==, 0);
  g_assert_cmpuint (cumem_pool_get_cached (pool), ==, MIB);
}

static void
test_bad_requests (CumemPool *pool)
{
  const gsize sizes[] = { G_MAXSIZE, G_MAXSIZE - 255, G_MAXSIZE - 2 * MIB, G_MAXSIZE / 2 + 1 };

  for (gsize i = 0; i < G_N_ELEMENTS (sizes); i++)
    for (CumemAllocFlags flags = 0; flags <= CUMEM_ALLOC_FLAGS_DEDICATED; flags++)
      test_fails (cumem_pool_alloc (pool, sizes[i], flags, NULL, &error), CUMEM_ERROR_OUT_OF_MEMORY);
  test_fails (cumem_pool_alloc (pool, 1, 1 << 10, NULL, &error), CUMEM_ERROR_INVALID_ARGUMENT);
  g_assert_cmpuint (cumem_pool_get_used (pool), ==, 0);
  g_assert_cmpuint (cumem_pool_get_peak (pool), ==, 0);
}

static void
test_context_pools (void)
{
  for (CumemMemoryKind kind = 0; kind < TEST_N_KINDS; kind++)
    if (kind != CUMEM_MEMORY_KIND_REGISTERED)
      {
        CumemPool *pool = cumem_context_get_pool (test_context (), kind);
        guint64 used = cumem_pool_get_used (pool);
        g_autoptr (CumemMemory) memory = test_memory_new (kind, MIB);

        g_assert_true (cumem_context_get_pool (test_context (), kind) == pool);
        g_assert_true (cumem_pool_get_context (pool) == test_context ());
        g_assert_cmpuint (cumem_pool_get_used (pool), ==, used + MIB);
      }

  g_assert_null (cumem_context_get_pool (test_context (), CUMEM_MEMORY_KIND_REGISTERED));
  test_fails (cumem_pool_new (test_context (), CUMEM_MEMORY_KIND_REGISTERED, &error), CUMEM_ERROR_INVALID_ARGUMENT);
  test_fails (cumem_pool_new (test_context (), 77, &error), CUMEM_ERROR_INVALID_ARGUMENT);
}

static guint64
get_free_memory (CumemContext *context)
{
  guint64 free_bytes;

  test_ok (cumem_context_get_memory_info (context, &free_bytes, NULL, &error));
  return free_bytes;
}

/* On a device of its own, whose free memory nobody else changes. */
static void
test_reclaim (void)
{
  g_autoptr (CumemContext) context = NULL;
  g_autoptr (CumemPool) pool = NULL;
  g_autoptr (CumemMemory) all = NULL;
  CumemMemory *live[12] = { NULL };
  CumemStream *streams[4];
  guint64 free_bytes;

  test_ok (context = cumem_context_new_emulated (64 * MIB, &error));
  free_bytes = get_free_memory (context);
  pool = pool_new (context, CUMEM_MEMORY_KIND_DEVICE);
  cumem_pool_set_max_cached (pool, G_MAXUINT64);
  for (guint i = 0; i < 4; i++)
    test_ok (streams[i] = cumem_stream_new (context, &error));

  for (guint iteration = 0; iteration < 200; iteration++)
    {
      CumemMemory **slot = &live[iteration % G_N_ELEMENTS (live)];

      g_clear_object (slot);
      *slot = alloc (iteration % 3 ? pool : cumem_context_get_pool (context, CUMEM_MEMORY_KIND_DEVICE),
                     g_test_rand_int_range (1, 3 * MIB), iteration % 7 ? 0 : CUMEM_ALLOC_FLAGS_DEDICATED,
                     streams[iteration % 4]);
      test_ok (cumem_memory_set_uint8 (*slot, 1, streams[iteration % 3], &error));
    }
  for (guint i = 0; i < G_N_ELEMENTS (live); i++)
    g_object_unref (live[i]);

  all = test_memory_new_in (context, CUMEM_MEMORY_KIND_DEVICE, 60 * MIB);
  test_fails_saying (cumem_pool_alloc (pool, 8 * MIB, 0, NULL, &error), CUMEM_ERROR_OUT_OF_MEMORY,
                     "*8.0*MiB*64.0*MiB*CUDA_ERROR_OUT_OF_MEMORY*");
  g_clear_object (&all);
  test_ok (cumem_pool_trim (cumem_context_get_pool (context, CUMEM_MEMORY_KIND_DEVICE), &error));
  g_assert_cmpuint (get_free_memory (context), ==, free_bytes);
  for (guint i = 0; i < 4; i++)
    g_object_unref (streams[i]);
}

/* An overlapping copy goes through temporary memory. */
static void
test_trim_frees_scratch (void)
{
  g_autoptr (CumemContext) context = NULL;
  g_autoptr (CumemMemory) memory = NULL;
  g_autoptr (CumemMemory) low = NULL;
  g_autoptr (CumemMemory) high = NULL;
  guint64 free_bytes;

  test_ok (context = cumem_context_new_emulated (256 * MIB, &error));
  memory = test_memory_new_in (context, CUMEM_MEMORY_KIND_DEVICE, 2 * MIB);
  low = test_view (memory, 0, MIB);
  high = test_view (memory, 1, MIB);
  free_bytes = get_free_memory (context);

  test_ok (cumem_memory_copy_from (high, low, NULL, &error));
  g_assert_cmpuint (get_free_memory (context), <, free_bytes);
  test_ok (cumem_pool_trim (cumem_context_get_pool (context, CUMEM_MEMORY_KIND_DEVICE), &error));
  g_assert_cmpuint (get_free_memory (context), ==, free_bytes);
}

static const struct
{
  const char *name;
  void (*func) (CumemPool *pool);
} tests[] = {
  { "statistics", test_statistics }, { "reuse", test_reuse },           { "rounding", test_rounding },
  { "limit", test_limit },           { "max-cached", test_max_cached }, { "uncached-drop", test_uncached_drop },
  { "zeroed", test_zeroed },         { "dedicated", test_dedicated },   { "bad-requests", test_bad_requests },
};

static void
run_on_pool (gconstpointer data)
{
  g_autoptr (CumemPool) pool = pool_new (test_context (), GPOINTER_TO_UINT (data) % TEST_N_KINDS);

  tests[GPOINTER_TO_UINT (data) / TEST_N_KINDS].func (pool);
}

static void
check_without (const char *settings, CumemDeviceFeatures feature)
{
  test_use_emulator (settings);
  g_assert_false (cumem_device_get_features (cumem_context_get_device (test_context ())) & feature);
  for (guint i = 0; i < G_N_ELEMENTS (tests); i++)
    run_on_pool (GUINT_TO_POINTER (i * TEST_N_KINDS + CUMEM_MEMORY_KIND_DEVICE));
  test_reclaim ();
}

static void
test_without_driver_pools (void)
{
  check_without ("pools=0", CUMEM_DEVICE_FEATURES_POOLS);
}

/* The last request fits only as it is: neither rounded, nor in whole mappings. */
static void
test_nearly_whole_device (void)
{
  g_autoptr (CumemContext) context = NULL;
  const gsize sizes[] = { 90 * MIB + 1, 100 * MIB + 4 * KIB, 101 * MIB - 1, 101 * MIB };

  test_ok (context = cumem_context_new_emulated (101 * MIB, &error));
  for (gsize i = 0; i < G_N_ELEMENTS (sizes); i++)
    {
      g_autoptr (CumemMemory) memory = test_memory_new_in (context, CUMEM_MEMORY_KIND_DEVICE, sizes[i]);
      g_autoptr (CumemMemory) last = test_view (memory, sizes[i] - KIB, KIB);

      test_ok (cumem_memory_set_uint8 (last, 7, NULL, &error));
      test_assert_filled (last, 7);
    }
}

static void
test_without_virtual_memory (void)
{
  check_without ("virtual-memory=0", CUMEM_DEVICE_FEATURES_VIRTUAL_MEMORY);
  test_nearly_whole_device ();
}

static void
test_advice_is_not_inherited (void)
{
  g_autoptr (CumemPool) pool = NULL;
  CumemMemory *memory, *view;

  if (!test_require_features (CUMEM_DEVICE_FEATURES_CONCURRENT_MANAGED_ACCESS))
    return;

  pool = pool_new (test_context (), CUMEM_MEMORY_KIND_MANAGED);
  memory = alloc (pool, MIB, 0, NULL);
  view = test_view (memory, 64 * KIB, 64 * KIB);
  test_ok (cumem_managed_memory_advise (CUMEM_MANAGED_MEMORY (view), CUMEM_ADVICE_SET_READ_MOSTLY,
                                        CUMEM_LOCATION_DEVICE, &error));
  g_object_unref (view);
  g_object_unref (memory);
  g_assert_cmpuint (cumem_pool_get_used (pool), ==, 0);
  g_assert_cmpuint (cumem_pool_get_cached (pool), ==, 0);

  g_object_unref (alloc (pool, MIB, 0, NULL));
  g_assert_cmpuint (cumem_pool_get_cached (pool), ==, MIB);
}

static void
test_reclaim_after_pool_is_gone (void)
{
  g_autoptr (CumemContext) context = NULL;
  g_autoptr (CumemStream) stream = NULL;
  CumemMemory *memory;
  CumemPool *pool;

  test_ok (context = cumem_context_new_emulated (64 * MIB, &error));
  test_ok (stream = cumem_stream_new (context, &error));
  pool = pool_new (context, CUMEM_MEMORY_KIND_DEVICE);
  memory = alloc (pool, 40 * MIB, 0, stream);
  test_stall (stream, 100);
  test_ok (cumem_memory_set_uint8 (memory, 1, stream, &error));
  g_object_unref (memory);
  g_object_unref (pool);

  g_object_unref (test_memory_new_in (context, CUMEM_MEMORY_KIND_DEVICE, 40 * MIB));
}

int
main (int argc, char **argv)
{
  test_init (&argc, &argv);

  for (guint i = 0; i < G_N_ELEMENTS (tests) * TEST_N_KINDS; i++)
    {
      g_autofree char *path =
          g_strdup_printf ("/pool/%s/%s", tests[i / TEST_N_KINDS].name, test_kind_name (i % TEST_N_KINDS));

      if (i % TEST_N_KINDS != CUMEM_MEMORY_KIND_REGISTERED)
        g_test_add_data_func (path, GUINT_TO_POINTER (i), run_on_pool);
    }
  g_test_add_func ("/pool/context-pools", test_context_pools);
  g_test_add_func ("/pool/reclaim", test_reclaim);
  g_test_add_func ("/pool/trim-frees-scratch", test_trim_frees_scratch);
  test_add_isolated ("/pool/without-driver-pools", test_without_driver_pools);
  test_add_isolated ("/pool/without-virtual-memory", test_without_virtual_memory);
  g_test_add_func ("/pool/nearly-whole-device", test_nearly_whole_device);
  g_test_add_func ("/pool/advice-is-not-inherited", test_advice_is_not_inherited);
  g_test_add_func ("/pool/reclaim-after-pool-is-gone", test_reclaim_after_pool_is_gone);

  return g_test_run ();
}
