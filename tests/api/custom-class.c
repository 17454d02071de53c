/* Classes outside the library that implement CumemMemory. */

#include "config.h"

#include "tests/support/support.h"

#define SIZE ((gsize) 4096)

/* TestFrame implements get_storage alone; TestSpy also overrides the other two. */

#define TEST_TYPE_FRAME (test_frame_get_type ())
G_DECLARE_FINAL_TYPE (TestFrame, test_frame, TEST, FRAME, GObject)

struct _TestFrame
{
  GObject parent_instance;
  CumemMemory *storage;
  guint copies, sets;
  GThread *thread;
  gboolean fails_silently;
};

typedef TestFrame TestSpy;
typedef TestFrameClass TestSpyClass;
typedef GObject TestHollow;
typedef GObjectClass TestHollowClass;

GType test_spy_get_type (void);
GType test_hollow_get_type (void);

static CumemMemory *
frame_get_storage (CumemMemory *memory)
{
  return TEST_FRAME (memory)->storage;
}

static gboolean
spy_copy_from (CumemMemory *memory, CumemMemory *source, CumemStream *stream, GError **error)
{
  TestSpy *self = TEST_FRAME (memory);

  self->copies++;
  self->thread = g_thread_self ();
  return !self->fails_silently && cumem_memory_copy_from (self->storage, source, stream, error);
}

static gboolean
spy_set (CumemMemory *memory, GBytes *pattern, CumemStream *stream, GError **error)
{
  TestSpy *self = TEST_FRAME (memory);

  self->sets++;
  self->thread = g_thread_self ();
  return !self->fails_silently && cumem_memory_set (self->storage, pattern, stream, error);
}

static void
frame_iface_init (CumemMemoryInterface *iface)
{
  iface->get_storage = frame_get_storage;
}

static void
spy_iface_init (CumemMemoryInterface *iface)
{
  iface->copy_from = spy_copy_from;
  iface->set = spy_set;
}

G_DEFINE_TYPE_WITH_CODE (TestFrame, test_frame, G_TYPE_OBJECT,
                         G_IMPLEMENT_INTERFACE (CUMEM_TYPE_MEMORY, frame_iface_init))
G_DEFINE_TYPE_WITH_CODE (TestSpy, test_spy, TEST_TYPE_FRAME, G_IMPLEMENT_INTERFACE (CUMEM_TYPE_MEMORY, spy_iface_init))
G_DEFINE_TYPE_WITH_CODE (TestHollow, test_hollow, G_TYPE_OBJECT, G_IMPLEMENT_INTERFACE (CUMEM_TYPE_MEMORY, NULL))

static void
test_frame_finalize (GObject *object)
{
  g_clear_object (&TEST_FRAME (object)->storage);
  G_OBJECT_CLASS (test_frame_parent_class)->finalize (object);
}

static void
test_frame_class_init (TestFrameClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = test_frame_finalize;
}

static void
test_frame_init (TestFrame *self)
{
}

static void
test_spy_class_init (TestSpyClass *klass)
{
}

static void
test_spy_init (TestSpy *self)
{
}

static void
test_hollow_class_init (TestHollowClass *klass)
{
}

static void
test_hollow_init (TestHollow *self)
{
}

static TestFrame *
frame_new (GType type, CumemMemoryKind kind)
{
  TestFrame *frame = g_object_new (type, NULL);

  frame->storage = test_memory_new_filled (kind, SIZE, 0);
  return frame;
}

static void
test_gets_every_method (CumemMemoryKind kind)
{
  g_autoptr (TestFrame) frame = frame_new (TEST_TYPE_FRAME, kind);
  g_autoptr (GBytes) contents = test_random_bytes (SIZE);
  g_autoptr (CumemMemory) other = test_memory_new_with (CUMEM_MEMORY_KIND_DEVICE, contents);
  g_autoptr (CumemStream) stream = test_stream_new ();
  g_autoptr (CumemMemory) view = NULL;
  CumemMemory *memory = CUMEM_MEMORY (frame);

  g_assert_true (cumem_memory_get_storage (memory) == frame->storage);
  g_assert_true (cumem_memory_get_context (memory) == test_context ());
  g_assert_cmpint (cumem_memory_get_kind (memory), ==, kind);
  g_assert_cmpuint (cumem_memory_get_address (memory), ==, cumem_memory_get_address (frame->storage));

  test_ok (cumem_memory_copy_from (memory, other, stream, &error));
  test_assert_contents (memory, contents);
  test_ok (cumem_memory_set_uint32 (memory, 0x07070707, NULL, &error));
  test_ok (cumem_memory_copy_from (other, memory, stream, &error));
  test_assert_filled (other, 7);
  test_ok (cumem_memory_begin_access (memory, CUMEM_ACCESS_WRITE, stream, &error));
  test_fails (cumem_memory_set_uint8 (frame->storage, 1, NULL, &error), CUMEM_ERROR_BUSY);
  test_ok (cumem_memory_end_access (memory, CUMEM_ACCESS_WRITE, stream, &error));

  view = test_view (memory, 1, 2);
  cumem_memory_close (memory);
  g_assert_true (cumem_memory_is_closed (frame->storage));
  test_assert_filled (view, 7);
}

static void
test_overrides (void)
{
  g_autoptr (TestFrame) spy = frame_new (test_spy_get_type (), CUMEM_MEMORY_KIND_DEVICE);
  g_autoptr (CumemMemory) other = test_memory_new_filled (CUMEM_MEMORY_KIND_HOST, SIZE, 3);
  g_autoptr (CumemMemory) shorter = test_view (other, 0, 1);
  g_autoptr (GBytes) pattern = g_bytes_new_static ("\4", 1);
  g_autoptr (GAsyncResult) copied = NULL;
  g_autoptr (GAsyncResult) filled = NULL;
  CumemMemory *memory = CUMEM_MEMORY (spy);

  test_ok (cumem_memory_set_double (memory, 1.5, NULL, &error));
  test_ok (cumem_memory_copy_from (memory, other, NULL, &error));
  test_fails (cumem_memory_copy_from (memory, shorter, NULL, &error), CUMEM_ERROR_SIZE_MISMATCH);
  g_assert_cmpuint (spy->sets, ==, 1);
  g_assert_cmpuint (spy->copies, ==, 1);
  test_assert_filled (memory, 3);

  cumem_memory_set_async (memory, pattern, NULL, test_store_result, &filled);
  test_ok (cumem_memory_set_finish (memory, test_await (&filled), &error));
  g_assert_true (spy->thread == g_thread_self ());
  test_assert_filled (memory, 4);
  cumem_memory_copy_from_async (memory, other, NULL, test_store_result, &copied);
  test_ok (cumem_memory_copy_from_finish (memory, test_await (&copied), &error));
  g_assert_true (spy->thread == g_thread_self ());
  test_assert_filled (memory, 3);
  g_assert_cmpuint (spy->sets, ==, 2);
  g_assert_cmpuint (spy->copies, ==, 2);
}

static void
test_false_without_error (void)
{
  g_autoptr (TestFrame) spy = frame_new (test_spy_get_type (), CUMEM_MEMORY_KIND_HOST);
  CumemMemory *memory = CUMEM_MEMORY (spy);

  spy->fails_silently = TRUE;
  test_fails_saying (cumem_memory_set_uint8 (memory, 1, NULL, &error), CUMEM_ERROR_FAILED, "*TestSpy*");
  test_fails_saying (cumem_memory_copy_from (memory, memory, NULL, &error), CUMEM_ERROR_FAILED, "*TestSpy*");
  g_assert_false (cumem_memory_set_uint8 (memory, 1, NULL, NULL));
}

static void
check_has_no_storage (CumemMemory *memory)
{
  g_autoptr (CumemMemory) other = test_memory_new (CUMEM_MEMORY_KIND_HOST, 0);

  g_assert_cmpuint (cumem_memory_get_size (memory), ==, 0);
  test_fails (cumem_memory_set_uint8 (memory, 1, NULL, &error), CUMEM_ERROR_FAILED);
  test_fails (cumem_memory_copy_from (other, memory, NULL, &error), CUMEM_ERROR_FAILED);
  test_fails (cumem_memory_read_bytes (memory, 0, 0, &error), CUMEM_ERROR_FAILED);
  cumem_memory_close (memory);
}

static void
test_bad_storage (void)
{
  g_autoptr (CumemMemory) hollow = g_object_new (test_hollow_get_type (), NULL);
  g_autoptr (TestFrame) frame = g_object_new (TEST_TYPE_FRAME, NULL);

  check_has_no_storage (hollow);
  check_has_no_storage (CUMEM_MEMORY (frame));
  frame->storage = CUMEM_MEMORY (frame);
  check_has_no_storage (CUMEM_MEMORY (frame));
  frame->storage = NULL;
}

int
main (int argc, char **argv)
{
  test_init (&argc, &argv);

  test_add_for_kinds ("/outside-class/gets-every-method", test_gets_every_method);
  g_test_add_func ("/outside-class/overrides", test_overrides);
  g_test_add_func ("/outside-class/false-without-error", test_false_without_error);
  g_test_add_func ("/outside-class/bad-storage", test_bad_storage);

  return g_test_run ();
}
