/* Test registration and the objects under test. */

#include "config.h"

#include "tests/support/support.h"

#include <string.h>

typedef struct
{
  GCallback func;
  CumemMemoryKind to, from;
} Case;

void
test_init (int *argc, char ***argv)
{
  g_test_init (argc, argv, NULL);
}

void
test_parse_options (const GOptionEntry *entries, int *argc, char ***argv)
{
  g_autoptr (GOptionContext) options = g_option_context_new (NULL);

  g_option_context_add_main_entries (options, entries, NULL);
  test_ok (g_option_context_parse (options, argc, argv, &error));
}

void
test_use_threads (void)
{
  if (g_get_num_processors () < 4)
    g_setenv ("CUMEM_THREADS", "4", FALSE);
}

void
test_use_emulator (const char *settings)
{
  g_setenv ("CUMEM_DRIVER", "emulated", TRUE);
  g_setenv ("CUMEM_EMULATOR", settings, TRUE);
}

CumemContext *
test_context (void)
{
  CumemContext *context;

  test_ok (context = cumem_context_get_default (&error));
  if (g_strcmp0 (g_getenv ("CUMEM_DRIVER"), "cuda") == 0)
    g_assert_false (cumem_context_is_emulated (context));
  return context;
}

gboolean
test_is_emulated (void)
{
  return cumem_context_is_emulated (test_context ());
}

gboolean
test_require_features (CumemDeviceFeatures features)
{
  CumemDeviceFeatures missing = features & ~cumem_device_get_features (cumem_context_get_device (test_context ()));

  if (missing != 0)
    g_test_skip_printf ("The device lacks the features 0x%x", missing);
  return missing == 0;
}

GType
test_kind_class (CumemMemoryKind kind)
{
  const GType types[TEST_N_KINDS] = { CUMEM_TYPE_HOST_MEMORY, CUMEM_TYPE_PINNED_MEMORY, CUMEM_TYPE_REGISTERED_MEMORY,
                                      CUMEM_TYPE_DEVICE_MEMORY, CUMEM_TYPE_MANAGED_MEMORY };

  return types[kind];
}

const char *
test_kind_name (CumemMemoryKind kind)
{
  static const char *const names[TEST_N_KINDS] = { "host", "pinned", "registered", "device", "managed" };

  return names[kind];
}

static void
add_case (const char *path, Case test, GTestDataFunc run)
{
  /* Never freed, because GLib leaks the data of the cases that a run leaves out. */
  static GSList *cases;

  cases = g_slist_prepend (cases, g_memdup2 (&test, sizeof test));
  g_test_add_data_func (path, cases->data, run);
}

static void
run_kind (gconstpointer data)
{
  const Case *test = data;

  ((void (*) (CumemMemoryKind)) test->func) (test->to);
}

void
test_add_for_kinds (const char *path, void (*func) (CumemMemoryKind kind))
{
  for (CumemMemoryKind kind = 0; kind < TEST_N_KINDS; kind++)
    {
      g_autofree char *name = g_strdup_printf ("%s/%s", path, test_kind_name (kind));

      add_case (name, (Case){ G_CALLBACK (func), kind }, run_kind);
    }
}

static void
run_pair (gconstpointer data)
{
  const Case *test = data;

  ((void (*) (CumemMemoryKind, CumemMemoryKind)) test->func) (test->to, test->from);
}

void
test_add_for_pairs (const char *path, void (*func) (CumemMemoryKind to, CumemMemoryKind from))
{
  for (CumemMemoryKind from = 0; from < TEST_N_KINDS; from++)
    for (CumemMemoryKind to = 0; to < TEST_N_KINDS; to++)
      {
        g_autofree char *name = g_strdup_printf ("%s/%s-to-%s", path, test_kind_name (from), test_kind_name (to));

        add_case (name, (Case){ G_CALLBACK (func), to, from }, run_pair);
      }
}

static void
run_isolated (gconstpointer data)
{
  const Case *test = data;

  if (g_test_subprocess ())
    {
      test->func ();
      return;
    }
  g_test_trap_subprocess (NULL, (guint64) 120 * G_USEC_PER_SEC, G_TEST_SUBPROCESS_INHERIT_STDERR);
  g_test_trap_assert_passed ();
}

void
test_add_isolated (const char *path, void (*func) (void))
{
  add_case (path, (Case){ func }, run_isolated);
}

CumemStream *
test_stream_new (void)
{
  CumemStream *stream;

  test_ok (stream = cumem_stream_new (test_context (), &error));
  return stream;
}

static CumemMemory *
registered_new (CumemContext *context, gsize size, GError **error)
{
  /* Whole pages, so that the driver locks nothing else of the heap. */
  gpointer data = g_aligned_alloc (size / 4096 + 1, 4096, 4096);
  CumemRegisteredMemory *memory =
      cumem_registered_memory_new (context, data, size, CUMEM_ACCESS_READ_WRITE, g_aligned_free, data, error);

  if (memory == NULL)
    g_aligned_free (data);
  return CUMEM_MEMORY (memory);
}

CumemMemory *
test_memory_try_new (CumemContext *context, CumemMemoryKind kind, gsize size, GError **error)
{
  switch (kind)
    {
    case CUMEM_MEMORY_KIND_HOST:
      return CUMEM_MEMORY (cumem_host_memory_new (context, size, error));
    case CUMEM_MEMORY_KIND_PINNED:
      return CUMEM_MEMORY (cumem_pinned_memory_new (context, size, error));
    case CUMEM_MEMORY_KIND_REGISTERED:
      return registered_new (context, size, error);
    case CUMEM_MEMORY_KIND_DEVICE:
      return CUMEM_MEMORY (cumem_device_memory_new (context, size, error));
    default:
      return CUMEM_MEMORY (cumem_managed_memory_new (context, size, error));
    }
}

CumemMemory *
test_memory_new_in (CumemContext *context, CumemMemoryKind kind, gsize size)
{
  CumemMemory *memory;

  test_ok (memory = test_memory_try_new (context, kind, size, &error));
  return memory;
}

CumemMemory *
test_memory_new (CumemMemoryKind kind, gsize size)
{
  return test_memory_new_in (test_context (), kind, size);
}

CumemMemory *
test_memory_new_with (CumemMemoryKind kind, GBytes *contents)
{
  CumemMemory *memory = test_memory_new (kind, g_bytes_get_size (contents));

  test_ok (cumem_memory_write_bytes (memory, 0, contents, &error));
  return memory;
}

CumemMemory *
test_memory_new_filled (CumemMemoryKind kind, gsize size, guint8 value)
{
  CumemMemory *memory = test_memory_new (kind, size);

  test_ok (cumem_memory_set_uint8 (memory, value, NULL, &error));
  return memory;
}

guint8 *
test_read_all (CumemMemory *memory)
{
  guint8 *bytes = g_malloc (cumem_memory_get_size (memory));

  test_ok (cumem_memory_read (memory, 0, bytes, cumem_memory_get_size (memory), &error));
  return bytes;
}

CumemMemory *
test_view (CumemMemory *memory, gsize offset, gsize size)
{
  CumemMemory *view;

  test_ok (view = cumem_memory_view (memory, offset, size, &error));
  return view;
}

static void
clear_flag (gpointer flag)
{
  g_atomic_int_set ((gboolean *) flag, FALSE);
}

GObject *
test_owner_new (gboolean *alive)
{
  GObject *owner = g_object_new (G_TYPE_OBJECT, NULL);

  *alive = TRUE;
  g_object_set_data_full (owner, "alive", alive, clear_flag);
  return owner;
}

void
test_random_fill (gpointer data, gsize size, guint64 seed)
{
  guint8 *bytes = data;
  guint64 state = seed * 0x9e3779b97f4a7c15U | 1;

  for (gsize done = 0; done < size; done += sizeof state)
    {
      state ^= state << 13;
      state ^= state >> 7;
      state ^= state << 17;
      if (size - done >= sizeof state)
        memcpy (bytes + done, &state, sizeof state);
      else
        memcpy (bytes + done, &state, size - done);
    }
}

GBytes *
test_random_bytes (gsize size)
{
  gpointer data = g_malloc (size);

  test_random_fill (data, size, (guint32) g_test_rand_int ());
  return g_bytes_new_take (data, size);
}
