/* The properties that notify on a main context. */
#include "config.h"

#include "tests/support/support.h"

typedef struct
{
  GMainContext *context;
  GThread *thread;
  GString *names; /* of the properties that were notified */
  CumemPool *pool;
} Fixture;

static void
set_up (Fixture *f, gconstpointer data)
{
  f->context = g_main_context_new ();
  f->thread = g_thread_self ();
  f->names = g_string_new ("");
  g_main_context_push_thread_default (f->context);
  test_ok (f->pool = cumem_pool_new (test_context (), CUMEM_MEMORY_KIND_DEVICE, &error));
}

static void
tear_down (Fixture *f, gconstpointer data)
{
  g_clear_object (&f->pool);
  g_assert_false (g_main_context_pending (f->context));
  g_main_context_pop_thread_default (f->context);
  g_main_context_unref (f->context);
  g_string_free (f->names, TRUE);
}

static void
on_notify (GObject *object, GParamSpec *property, Fixture *f)
{
  g_assert_true (g_thread_self () == f->thread);
  g_string_append_printf (f->names, "%s ", property->name);
}

static void
assert_notified (Fixture *f, const char *names)
{
  while (g_main_context_iteration (f->context, FALSE))
    ;
  g_assert_cmpstr (f->names->str, ==, names);
  g_string_truncate (f->names, 0);
}

static gpointer
allocate (gpointer pool)
{
  CumemMemory *memory = NULL;

  test_ok (memory = cumem_pool_alloc (pool, MIB, CUMEM_ALLOC_FLAGS_NONE, NULL, &error));
  return memory;
}

static void
test_pool (Fixture *f, gconstpointer data)
{
  g_autoptr (CumemMemory) first = allocate (f->pool), second = NULL;

  g_assert_false (g_main_context_pending (f->context));
  g_signal_connect (f->pool, "notify", G_CALLBACK (on_notify), f);
  assert_notified (f, "");

  for (guint i = 0; i < 100; i++)
    g_object_unref (allocate (f->pool));
  second = allocate (f->pool);
  g_assert_cmpstr (f->names->str, ==, "");
  assert_notified (f, "used peak ");

  g_clear_object (&second);
  assert_notified (f, "used cached ");
  g_object_unref (allocate (f->pool));
  assert_notified (f, "");
  cumem_pool_reset_peak (f->pool);
  assert_notified (f, "peak ");
  test_ok (cumem_pool_trim (f->pool, &error));
  assert_notified (f, "cached ");
}

static void
test_unchanged_settings (Fixture *f, gconstpointer data)
{
  g_signal_connect (f->pool, "notify", G_CALLBACK (on_notify), f);
  for (guint i = 0; i < 2; i++)
    {
      cumem_pool_set_limit (f->pool, GIB);
      g_object_set (f->pool, "max-cached", (guint64) MIB, NULL);
      cumem_pool_set_export_scope (f->pool, CUMEM_EXPORT_SCOPE_STREAMS);
    }
  assert_notified (f, "limit max-cached export-scope ");
}

static gpointer
allocate_later (gpointer pool)
{
  g_usleep (20000);
  return allocate (pool);
}

static void
test_wakes_the_loop (Fixture *f, gconstpointer data)
{
  GThread *thread;

  g_signal_connect (f->pool, "notify::used", G_CALLBACK (on_notify), f);
  thread = g_thread_new ("allocate", allocate_later, f->pool);
  while (f->names->len == 0)
    g_main_context_iteration (f->context, TRUE);
  g_assert_cmpstr (f->names->str, ==, "used ");
  g_object_unref (g_thread_join (thread));
}

static void
test_buffer (Fixture *f, gconstpointer data)
{
  g_autoptr (CumemBuffer) buffer = cumem_buffer_new (f->pool, NULL);

  test_ok (cumem_buffer_append_data (buffer, "a", 1, &error));
  g_signal_connect (buffer, "notify", G_CALLBACK (on_notify), f);
  assert_notified (f, "");

  test_ok (cumem_buffer_reserve (buffer, 8 * MIB, &error));
  assert_notified (f, "capacity ");
  for (guint i = 0; i < 100; i++)
    test_ok (cumem_buffer_append_data (buffer, "a", 1, &error));
  assert_notified (f, "size ");
  cumem_buffer_clear (buffer);
  test_ok (cumem_buffer_resize (buffer, 101, &error));
  assert_notified (f, "");
  cumem_buffer_close (buffer);
  assert_notified (f, "size capacity ");
}

int
main (int argc, char **argv)
{
  test_init (&argc, &argv);
  g_test_add ("/notify/pool", Fixture, NULL, set_up, test_pool, tear_down);
  g_test_add ("/notify/unchanged-settings", Fixture, NULL, set_up, test_unchanged_settings, tear_down);
  g_test_add ("/notify/wakes-the-loop", Fixture, NULL, set_up, test_wakes_the_loop, tear_down);
  g_test_add ("/notify/buffer", Fixture, NULL, set_up, test_buffer, tear_down);
  return g_test_run ();
}
