/* Dropping objects in any order, and with work queued. */

#include "config.h"

#include "tests/support/emulated.h"
#include "tests/support/support.h"

#define SIZE (64 * KIB)

#define N_OBJECTS 5
#define N_ORDERS (5 * 4 * 3 * 2)

static void
drop_in_order (CumemContext *context, CumemMemoryKind kind, guint order)
{
  g_autoptr (GPtrArray) objects = g_ptr_array_new_with_free_func (g_object_unref);
  CumemStream *stream;
  CumemPool *pool;
  CumemMemory *memory;
  CumemEvent *event;

  test_ok (stream = cumem_stream_new (context, &error));
  test_ok (pool = cumem_pool_new (context, kind, &error));
  test_ok (memory = cumem_pool_alloc (pool, 4 * KIB, 0, stream, &error));
  test_stall (stream, 1);
  test_ok (cumem_memory_set_uint8 (memory, order, stream, &error));
  test_ok (event = cumem_stream_record (stream, &error));
  g_ptr_array_add (objects, context);
  g_ptr_array_add (objects, stream);
  g_ptr_array_add (objects, pool);
  g_ptr_array_add (objects, memory);
  g_ptr_array_add (objects, event);

  for (guint left = N_OBJECTS, rest = order; left > 0; rest /= left--)
    {
      /* The last remaining object still works. */
      if (left == 1 && objects->pdata[0] == memory)
        test_assert_filled (memory, order);
      else if (left == 1 && objects->pdata[0] == event)
        test_ok (cumem_event_synchronize (event, &error));
      else if (left == 1 && objects->pdata[0] == stream)
        test_ok (cumem_stream_synchronize (stream, &error));
      else if (left == 1 && objects->pdata[0] == pool)
        test_ok (cumem_pool_trim (pool, &error));
      g_ptr_array_remove_index (objects, rest % left);
    }
}

/* The emulator counts what is left, and its device goes with the context. */
static void
test_drop_orders_emulated (void)
{
  test_use_emulator ("");
  for (guint order = 0; order < 2 * N_ORDERS; order++)
    {
      CumemContext *context;

      test_ok (context = cumem_context_new_emulated (64 * MIB, &error));
      drop_in_order (context, order < N_ORDERS ? CUMEM_MEMORY_KIND_DEVICE : CUMEM_MEMORY_KIND_PINNED, order % N_ORDERS);
      test_eventually (count_emulated_objects () == 0);
    }
}

static void
test_drop_orders (void)
{
  for (guint order = 0; order < N_ORDERS; order++)
    {
      gboolean alive;
      GObject *owner = test_owner_new (&alive);
      CumemContext *context;

      test_ok (context = cumem_context_new_wrapped (cumem_context_get_handle (test_context ()), owner, &error));
      g_object_unref (owner);
      drop_in_order (context, CUMEM_MEMORY_KIND_DEVICE, order);
      test_eventually (!g_atomic_int_get (&alive));
    }
}

static void
test_context_pool_outlives_context (void)
{
  g_autoptr (CumemContext) context = NULL;
  g_autoptr (CumemPool) pool = NULL;
  g_autoptr (CumemMemory) memory = NULL;

  test_ok (context = cumem_context_new_emulated (64 * MIB, &error));
  pool = g_object_ref (cumem_context_get_pool (context, CUMEM_MEMORY_KIND_DEVICE));
  g_clear_object (&context);
  test_ok (memory = cumem_pool_alloc (pool, SIZE, CUMEM_ALLOC_FLAGS_ZEROED, NULL, &error));
  g_clear_object (&pool);
  test_assert_filled (memory, 0);
}

/* Each context object loads the kernels for itself, though both are the same CUDA context. */
static void
test_kernels_outlive_context (void)
{
  g_autoptr (CumemStream) stream = NULL;
  g_autoptr (CumemMemory) result = NULL;
  g_autoptr (CumemContext) context = NULL;
  g_autoptr (CumemMemory) memory = NULL;
  g_autoptr (TestGate) gate = NULL;
  guint64 last = 0;

  if (g_strcmp0 (g_getenv ("CUMEM_DRIVER"), "cuda") != 0)
    test_use_emulator ("");
  stream = test_stream_new ();
  result = test_memory_new_filled (CUMEM_MEMORY_KIND_PINNED, SIZE, 0);
  test_ok (context = cumem_context_new (0, &error));
  memory = test_memory_new_in (context, CUMEM_MEMORY_KIND_DEVICE, SIZE);
  test_ok (cumem_memory_set_uint64 (memory, 0x1112131415161718, NULL, &error));

  gate = test_gate_new (stream);
  test_ok (cumem_memory_set_uint64 (memory, 0x0102030405060708, stream, &error));
  test_ok (cumem_memory_copy_from (result, memory, stream, &error));
  g_clear_object (&memory);
  g_clear_object (&context);
  test_gate_open (gate);

  test_ok (cumem_memory_read (result, SIZE - sizeof last, &last, sizeof last, &error));
  g_assert_cmphex (last, ==, 0x0102030405060708);
}

/* Its one memory has gone back to the pool, so dropping the context has a block to free. (transfer full) */
static CumemContext *
wrap_and_use_context (gboolean *alive)
{
  g_autoptr (GObject) owner = test_owner_new (alive);
  CumemContext *context;

  test_ok (context = cumem_context_new_wrapped (cumem_context_get_handle (test_context ()), owner, &error));
  g_object_unref (test_memory_new_in (context, CUMEM_MEMORY_KIND_PINNED, SIZE));
  return context;
}

/* A raw pointer leads to the block that owns the bytes, whose context only has to release them. */
static void
test_pointer_outlives_context (void)
{
  static const gsize sizes[] = { 4 * KIB, 2 * MIB };
  gboolean alive;
  CumemContext *context = wrap_and_use_context (&alive);
  CumemMemory *managed = test_memory_new_in (context, CUMEM_MEMORY_KIND_MANAGED, 2 * MIB);
  guint64 address = cumem_memory_get_address (managed);
  CumemManagedMemory *borrowed;

  test_ok (borrowed = cumem_managed_memory_new_for_address (test_context (), address, 2 * MIB, CUMEM_ACCESS_READ_WRITE,
                                                            NULL, &error));
  g_object_unref (managed);
  g_object_unref (context);

  for (gsize i = 0; i < G_N_ELEMENTS (sizes); i++)
    {
      g_autoptr (GBytes) bytes = test_random_bytes (sizes[i]);
      g_autoptr (CumemMemory) from = test_memory_new_with (CUMEM_MEMORY_KIND_HOST, bytes);
      g_autoptr (CumemMemory) to = test_memory_new_filled (CUMEM_MEMORY_KIND_HOST, sizes[i], 0);

      test_ok (cumem_memory_read (from, 0, GSIZE_TO_POINTER (address), sizes[i], &error));
      test_ok (cumem_memory_write (to, 0, GSIZE_TO_POINTER (address), sizes[i], &error));
      test_assert_contents (to, bytes);
    }

  g_object_unref (borrowed);
  test_eventually (!g_atomic_int_get (&alive));
}

/* In a fresh process, where this is the first thing that the background threads do. */
static void
test_context_dropped_in_stream_order (void)
{
  g_autoptr (CumemStream) stream = test_stream_new ();
  gboolean alive;

  test_ok (cumem_stream_call (stream, g_object_unref, wrap_and_use_context (&alive), NULL, &error));
  test_eventually (!g_atomic_int_get (&alive));
}

/* The source is all that holds the context, whose last block is busy for longer than the event. */
static void
test_event_source_holds_last_reference (void)
{
  g_autoptr (GMainContext) loop = g_main_context_new ();
  gboolean alive;
  CumemContext *context = wrap_and_use_context (&alive);
  CumemMemory *memory = test_memory_new_in (context, CUMEM_MEMORY_KIND_PINNED, SIZE);
  CumemStream *stream;
  CumemEvent *event;
  GSource *source;

  test_ok (stream = cumem_stream_new (context, &error));
  test_stall (stream, 100);
  test_ok (event = cumem_stream_record (stream, &error));
  test_stall (stream, 100);
  test_ok (cumem_memory_set_uint8 (memory, 1, stream, &error));
  source = cumem_event_create_source (event);
  g_source_attach (source, loop);
  g_main_context_iteration (loop, FALSE);

  g_object_unref (memory);
  g_object_unref (stream);
  g_object_unref (event);
  g_object_unref (context);
  g_source_destroy (source);
  g_source_unref (source);
  test_eventually (!g_atomic_int_get (&alive));
}

/* As a blocking wrapper with a timeout does it: its main context never runs again. */
static void
test_cancelled_wait_holds_nothing (void)
{
  GMainContext *loop = g_main_context_new ();
  g_autoptr (GCancellable) cancellable = g_cancellable_new ();
  gboolean alive;
  CumemContext *context = wrap_and_use_context (&alive);
  GAsyncResult *result = NULL;
  CumemStream *stream;
  TestGate *gate;

  test_ok (stream = cumem_stream_new (context, &error));
  gate = test_gate_new (stream);
  g_main_context_push_thread_default (loop);
  cumem_stream_synchronize_async (stream, cancellable, test_store_result, &result);
  g_cancellable_cancel (cancellable);
  test_fails_in (cumem_stream_synchronize_finish (stream, test_await (&result), &error), G_IO_ERROR,
                 G_IO_ERROR_CANCELLED, "?*");
  g_main_context_pop_thread_default (loop);
  g_main_context_unref (loop);
  g_object_unref (result);

  test_gate_free (gate);
  g_object_unref (stream);
  g_object_unref (context);
  test_eventually (!g_atomic_int_get (&alive));
}

int
main (int argc, char **argv)
{
  test_init (&argc, &argv);
  test_use_threads ();

  g_test_add_func ("/lifetime/drop-orders", test_drop_orders);
  test_add_isolated ("/lifetime/drop-orders-leak-nothing", test_drop_orders_emulated);
  g_test_add_func ("/lifetime/context-pool-outlives-context", test_context_pool_outlives_context);
  g_test_add_func ("/lifetime/pointer-outlives-context", test_pointer_outlives_context);
  test_add_isolated ("/lifetime/kernels-outlive-context", test_kernels_outlive_context);
  test_add_isolated ("/lifetime/context-dropped-in-stream-order", test_context_dropped_in_stream_order);
  test_add_isolated ("/lifetime/event-source-holds-last-reference", test_event_source_holds_last_reference);
  g_test_add_func ("/lifetime/cancelled-wait-holds-nothing", test_cancelled_wait_holds_nothing);

  return g_test_run ();
}
