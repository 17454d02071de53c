/* Long loops run in constant memory. With `-m slow` each takes a million iterations. */

#include "config.h"

#include "tests/support/support.h"

#include <malloc.h>

#define SIZE (64 * KIB)

typedef struct
{
  CumemStream *streams[2];
  CumemMemory *device;
  CumemMemory *source;
  CumemMemoryKind kind;
} Loop;

static gsize
get_heap_size (void)
{
  struct mallinfo2 info = mallinfo2 ();

  return info.uordblks + info.hblkhd;
}

/* Nothing synchronizes between the two measurements. A leak of 32 bytes an iteration exceeds the heap's bound. */
static void
check_constant_memory (void (*step) (Loop *loop, guint index), CumemMemoryKind kind)
{
  Loop loop = { { test_stream_new (), test_stream_new () }, .kind = kind };
  CumemPool *pool = cumem_context_get_pool (test_context (), kind);
  guint n_iterations = 40000;
  gsize heap = 0;
  gsize resident = 0;

  loop.device = test_memory_new_filled (CUMEM_MEMORY_KIND_DEVICE, SIZE, 0);
  loop.source = test_memory_new_filled (CUMEM_MEMORY_KIND_DEVICE, SIZE, 1);
  if (g_test_slow ())
    n_iterations = 1000000;
  else if (test_is_sanitized ())
    n_iterations /= 8;

  for (guint index = 0; index < n_iterations + n_iterations / 8; index++)
    {
      if (index == n_iterations / 8)
        {
          heap = get_heap_size ();
          resident = test_get_resident_size ();
        }
      step (&loop, index);
    }

  if (test_is_sanitized ())
    g_test_message ("A sanitizer keeps freed memory, so only the pool is measured");
  else
    {
      g_test_message ("In %u iterations the heap went from %zu to %zu KiB, and resident memory from %zu to %zu KiB",
                      n_iterations, heap / KIB, get_heap_size () / KIB, resident / KIB,
                      test_get_resident_size () / KIB);
      g_assert_cmpuint (get_heap_size (), <, heap + MIB);
      g_assert_cmpuint (test_get_resident_size (), <, resident + 16 * MIB);
    }
  g_assert_cmpuint (cumem_pool_get_used (pool) + cumem_pool_get_cached (pool), <=, 8 * SIZE);

  for (guint i = 0; i < 2; i++)
    {
      test_ok (cumem_stream_synchronize (loop.streams[i], &error));
      g_object_unref (loop.streams[i]);
    }
  g_object_unref (loop.device);
  g_object_unref (loop.source);
  test_ok (cumem_pool_trim (pool, &error));
}

/* No operation covers an earlier one, so only the history's bound keeps it short. */
static void
queue_on_new_range (Loop *loop, guint index)
{
  gsize offset = (gsize) index * 8 % SIZE;
  g_autoptr (CumemMemory) destination = test_view (loop->device, offset, 8);
  g_autoptr (CumemMemory) source = test_view (loop->source, offset, 8);

  test_ok (cumem_memory_copy_from (destination, source, loop->streams[index % 2], &error));
}

static CumemMemory *
allocate (Loop *loop)
{
  CumemPool *pool = cumem_context_get_pool (test_context (), loop->kind);
  CumemMemory *memory;

  test_ok (memory = cumem_pool_alloc (pool, 4 * KIB, 0, loop->streams[0], &error));
  return memory;
}

static void
allocate_fill_drop (Loop *loop, guint index)
{
  g_autoptr (CumemMemory) memory = allocate (loop);

  test_ok (cumem_memory_set_uint32 (memory, index, loop->streams[0], &error));
}

static void
upload_and_drop (Loop *loop, guint index)
{
  g_autoptr (CumemMemory) memory = allocate (loop);
  g_autoptr (CumemMemory) destination = test_view (loop->device, 0, 4 * KIB);

  test_ok (cumem_memory_copy_from (destination, memory, loop->streams[0], &error));
}

static void
test_queued_operations (void)
{
  check_constant_memory (queue_on_new_range, CUMEM_MEMORY_KIND_DEVICE);
}

static void
test_allocate_fill_drop (gconstpointer kind)
{
  check_constant_memory (allocate_fill_drop, GPOINTER_TO_UINT (kind));
}

static void
test_copy_holds_last_reference (void)
{
  check_constant_memory (upload_and_drop, CUMEM_MEMORY_KIND_PINNED);
}

int
main (int argc, char **argv)
{
  test_init (&argc, &argv);

  g_test_add_func ("/steady/queued-operations", test_queued_operations);
  g_test_add_data_func ("/steady/allocate-fill-drop/device", GUINT_TO_POINTER (CUMEM_MEMORY_KIND_DEVICE),
                        test_allocate_fill_drop);
  g_test_add_data_func ("/steady/allocate-fill-drop/pinned", GUINT_TO_POINTER (CUMEM_MEMORY_KIND_PINNED),
                        test_allocate_fill_drop);
  g_test_add_func ("/steady/copy-holds-last-reference", test_copy_holds_last_reference);

  return g_test_run ();
}
