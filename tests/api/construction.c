/* Objects made from properties, as languages make them. */

#include "config.h"

#include "tests/support/support.h"

#define SIZE ((guint64) 4096)

static void
test_allocate (CumemMemoryKind kind)
{
  g_autoptr (CumemMemory) memory = NULL;
  g_autoptr (CumemContext) context = NULL;
  CumemMemoryKind its_kind;
  guint64 size, address;

  if (kind == CUMEM_MEMORY_KIND_REGISTERED)
    {
      test_fails (g_initable_new (test_kind_class (kind), NULL, &error, "context", test_context (), "size", SIZE, NULL),
                  CUMEM_ERROR_INVALID_ARGUMENT);
      return;
    }

  test_ok (memory = g_initable_new (test_kind_class (kind), NULL, &error, "context", test_context (), "size", SIZE,
                                    "flags", CUMEM_ALLOC_FLAGS_ZEROED, NULL));
  g_object_get (memory, "context", &context, "size", &size, "address", &address, "kind", &its_kind, NULL);
  g_assert_true (context == test_context ());
  g_assert_cmpuint (size, ==, SIZE);
  g_assert_cmpint (its_kind, ==, kind);
  test_assert_filled (memory, 0);

  /* Initialising again changes nothing, and does not undo a close. */
  test_ok (g_initable_init (G_INITABLE (memory), NULL, &error));
  g_assert_cmpuint (cumem_memory_get_address (memory), ==, address);
  cumem_memory_close (memory);
  g_initable_init (G_INITABLE (memory), NULL, NULL);
  g_assert_true (cumem_memory_is_closed (memory));

  test_fails (
      g_initable_new (test_kind_class (kind), NULL, &error, "context", test_context (), "size", G_MAXUINT64, NULL),
      CUMEM_ERROR_OUT_OF_MEMORY);
}

static void
test_borrow (CumemMemoryKind kind)
{
  g_autoptr (CumemMemory) lender = test_memory_new_filled (kind, SIZE, 3);
  g_autoptr (CumemMemory) memory = NULL;
  CumemAccess access;
  gboolean alive;
  GObject *owner = test_owner_new (&alive);

  test_ok (memory = g_initable_new (test_kind_class (kind), NULL, &error, "context", test_context (), "size", SIZE,
                                    "address", cumem_memory_get_address (lender), "access", CUMEM_ACCESS_READ, "owner",
                                    owner, NULL));
  g_object_unref (owner);
  g_object_get (memory, "access", &access, NULL);
  g_assert_cmpint (access, ==, CUMEM_ACCESS_READ);
  test_assert_filled (memory, 3);
  test_fails (cumem_memory_set_uint8 (memory, 0, NULL, &error), CUMEM_ERROR_READ_ONLY);
  g_assert_true (alive);
  cumem_memory_close (memory);
  g_assert_false (alive);
}

static void
test_uninitialised_memory (CumemMemoryKind kind)
{
  g_autoptr (CumemMemory) memory =
      g_object_new (test_kind_class (kind), "context", test_context (), "size", SIZE, NULL);
  g_autoptr (CumemMemory) bare = g_object_new (test_kind_class (kind), NULL);
  g_autoptr (CumemMemory) other = test_memory_new (kind, SIZE);

  test_fails (cumem_memory_set_uint8 (memory, 0, NULL, &error), CUMEM_ERROR_CLOSED);
  test_fails (cumem_memory_copy_from (other, memory, NULL, &error), CUMEM_ERROR_CLOSED);
  test_fails (cumem_memory_view (bare, 0, 0, &error), CUMEM_ERROR_CLOSED);
  test_fails (cumem_memory_map (bare, CUMEM_ACCESS_READ, &error), CUMEM_ERROR_CLOSED);
  g_assert_cmpuint (cumem_memory_get_address (memory), ==, 0);
  g_assert_false (g_initable_init (G_INITABLE (bare), NULL, NULL));
  cumem_memory_close (bare);
}

static void
test_stream_and_pool (void)
{
  g_autoptr (CumemStream) stream = NULL;
  g_autoptr (CumemPool) pool = NULL;
  g_autoptr (CumemMemory) memory = NULL;
  g_autoptr (CumemContext) context = NULL;
  CumemMemoryKind kind;
  int priority;

  test_ok (stream = g_initable_new (CUMEM_TYPE_STREAM, NULL, &error, "context", test_context (), "priority", -1, NULL));
  test_ok (pool = g_initable_new (CUMEM_TYPE_POOL, NULL, &error, "context", test_context (), "kind",
                                  CUMEM_MEMORY_KIND_PINNED, "limit", SIZE, NULL));
  g_object_get (stream, "priority", &priority, "context", &context, NULL);
  g_object_get (pool, "kind", &kind, NULL);
  g_assert_cmpint (priority, ==, -1);
  g_assert_true (context == test_context ());
  g_assert_cmpint (kind, ==, CUMEM_MEMORY_KIND_PINNED);

  test_ok (memory = cumem_pool_alloc (pool, SIZE, CUMEM_ALLOC_FLAGS_ZEROED, stream, &error));
  test_assert_filled (memory, 0);
  test_fails (cumem_pool_alloc (pool, 1, 0, stream, &error), CUMEM_ERROR_OUT_OF_MEMORY);
}

static void
test_initable_context (void)
{
  g_autoptr (CumemContext) context = NULL;
  g_autoptr (CumemDevice) device = NULL;
  guint ordinal;

  test_use_emulator ("devices=2");
  test_ok (context = g_initable_new (CUMEM_TYPE_CONTEXT, NULL, &error, "ordinal", 1, NULL));
  g_object_get (context, "device", &device, NULL);
  g_object_get (device, "ordinal", &ordinal, NULL);
  g_assert_cmpuint (ordinal, ==, 1);
  test_fails (g_initable_new (CUMEM_TYPE_CONTEXT, NULL, &error, "ordinal", 2, NULL), CUMEM_ERROR_NO_DEVICE);
}

static void
read_every_property (gpointer object)
{
  guint count;
  g_autofree GParamSpec **specs = g_object_class_list_properties (G_OBJECT_GET_CLASS (object), &count);

  for (guint i = 0; i < count; i++)
    if (specs[i]->flags & G_PARAM_READABLE)
      {
        g_auto (GValue) value = G_VALUE_INIT;

        g_object_get_property (object, specs[i]->name, &value);
        g_assert_false (g_param_value_validate (specs[i], &value));
      }
}

static void
test_uninitialised_others (void)
{
  g_autoptr (CumemContext) context = g_object_new (CUMEM_TYPE_CONTEXT, NULL);
  g_autoptr (CumemStream) stream = g_object_new (CUMEM_TYPE_STREAM, NULL);
  g_autoptr (CumemEvent) event = g_object_new (CUMEM_TYPE_EVENT, NULL);
  g_autoptr (CumemPool) pool = g_object_new (CUMEM_TYPE_POOL, NULL);
  g_autoptr (CumemDevice) device = g_object_new (CUMEM_TYPE_DEVICE, NULL);
  g_autoptr (CumemMemory) memory = test_memory_new (CUMEM_MEMORY_KIND_DEVICE, SIZE);
  g_autoptr (CumemStream) real = test_stream_new ();
  gpointer objects[] = {
    context, stream, event, pool, device, memory, real, cumem_context_get_device (test_context ())
  };

  for (CumemMemoryKind kind = 0; kind < TEST_N_KINDS; kind++)
    test_fails (test_memory_try_new (context, kind, SIZE, &error), CUMEM_ERROR_CLOSED);
  test_fails (cumem_stream_new (context, &error), CUMEM_ERROR_CLOSED);
  test_fails (cumem_pool_new (context, CUMEM_MEMORY_KIND_DEVICE, &error), CUMEM_ERROR_CLOSED);
  test_fails (cumem_context_push (context, &error), CUMEM_ERROR_CLOSED);
  test_fails (cumem_context_synchronize (context, &error), CUMEM_ERROR_CLOSED);
  test_fails (cumem_stream_synchronize (stream, &error), CUMEM_ERROR_CLOSED);
  test_fails (cumem_stream_record (stream, &error), CUMEM_ERROR_CLOSED);
  test_fails (cumem_memory_set_uint8 (memory, 0, stream, &error), CUMEM_ERROR_CLOSED);
  test_fails (cumem_event_synchronize (event, &error), CUMEM_ERROR_CLOSED);
  test_fails (cumem_stream_wait (real, event, &error), CUMEM_ERROR_CLOSED);
  test_fails (cumem_pool_alloc (pool, 1, 0, NULL, &error), CUMEM_ERROR_CLOSED);
  test_fails (cumem_pool_trim (pool, &error), CUMEM_ERROR_CLOSED);

  for (gsize i = 0; i < G_N_ELEMENTS (objects); i++)
    read_every_property (objects[i]);
}

#define assert_critical(call, condition)                                                                               \
  G_STMT_START                                                                                                         \
  {                                                                                                                    \
    g_test_expect_message ("Cumem", G_LOG_LEVEL_CRITICAL, "*" condition "*");                                          \
    g_assert_false (call);                                                                                             \
    g_test_assert_expected_messages ();                                                                                \
  }                                                                                                                    \
  G_STMT_END

static void
test_preconditions (void)
{
  g_autoptr (CumemMemory) memory = test_memory_new (CUMEM_MEMORY_KIND_HOST, SIZE);
  g_autoptr (GFile) file = g_file_new_for_path ("missing");
  g_autoptr (GError) earlier = g_error_new_literal (G_IO_ERROR, G_IO_ERROR_BUSY, "earlier");
  gpointer wrong_type = memory;

  assert_critical (cumem_context_get_default (&earlier), "error == NULL");
  assert_critical (cumem_device_memory_new (test_context (), SIZE, &earlier), "error == NULL");
  assert_critical (cumem_memory_set_uint8 (memory, 0, NULL, &earlier), "error == NULL");
  g_assert_error (earlier, G_IO_ERROR, G_IO_ERROR_BUSY);

  assert_critical (cumem_memory_load_file (memory, file, 0, wrong_type, NULL, NULL, NULL), "G_IS_CANCELLABLE");
  assert_critical (cumem_memory_begin_access (memory, CUMEM_ACCESS_READ, wrong_type, NULL), "CUMEM_IS_STREAM");
  assert_critical (cumem_memory_load_file_finish (memory, wrong_type, NULL), "G_IS_ASYNC_RESULT");
}

static void
test_cancelled (void)
{
  g_autoptr (GCancellable) cancellable = g_cancellable_new ();
  GType types[TEST_N_KINDS + 2] = { CUMEM_TYPE_STREAM, CUMEM_TYPE_POOL };

  for (guint kind = 0; kind < TEST_N_KINDS; kind++)
    types[2 + kind] = test_kind_class (kind);
  g_cancellable_cancel (cancellable);

  test_fails_in (g_initable_new (CUMEM_TYPE_CONTEXT, cancellable, &error, NULL), G_IO_ERROR, G_IO_ERROR_CANCELLED,
                 "?*");
  for (gsize i = 0; i < G_N_ELEMENTS (types); i++)
    test_fails_in (g_initable_new (types[i], cancellable, &error, "context", test_context (), NULL), G_IO_ERROR,
                   G_IO_ERROR_CANCELLED, "?*");
}

static void
test_context_held_by_pool (void)
{
  CumemContext *context = NULL;
  CumemPool *pool;

  test_ok (context = cumem_context_new_emulated (MIB, &error));
  g_object_add_weak_pointer (G_OBJECT (context), (gpointer *) &context);
  pool = g_object_ref (cumem_context_get_pool (context, CUMEM_MEMORY_KIND_DEVICE));

  g_object_unref (context);
  g_assert_true (context != NULL && cumem_pool_get_context (pool) == context);
  g_object_unref (pool);
  g_assert_null (context);
}

int
main (int argc, char **argv)
{
  test_init (&argc, &argv);

  test_add_for_kinds ("/objects/allocate", test_allocate);
  test_add_for_kinds ("/objects/borrow", test_borrow);
  test_add_for_kinds ("/objects/uninitialised-memory", test_uninitialised_memory);
  g_test_add_func ("/objects/stream-and-pool", test_stream_and_pool);
  test_add_isolated ("/objects/context", test_initable_context);
  g_test_add_func ("/objects/uninitialised-others", test_uninitialised_others);
  g_test_add_func ("/objects/cancelled", test_cancelled);
  g_test_add_func ("/objects/context-held-by-pool", test_context_held_by_pool);
  g_test_add_func ("/objects/preconditions", test_preconditions);

  return g_test_run ();
}
