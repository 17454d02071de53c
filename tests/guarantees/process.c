/* The life of a process: loading, idling, forking and exiting. */

#include "config.h"

#include "tests/support/support.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define SIZE (64 * KIB)

/* A failed assertion in the child fails the test. */
static void
run_forked (void (*func) (gpointer data), gpointer data)
{
  pid_t child = fork ();
  int status;

  g_assert_cmpint (child, >=, 0);
  if (child == 0)
    {
      alarm (60);
      func (data);
      _exit (0);
    }
  g_assert_cmpint (waitpid (child, &status, 0), ==, child);
  g_assert_cmpint (status, ==, 0);
}

static void
allocate_and_fill (gpointer unused)
{
  g_autoptr (CumemMemory) memory = test_memory_new_filled (CUMEM_MEMORY_KIND_DEVICE, SIZE, 1);

  test_assert_filled (memory, 1);
}

static void
test_nothing_at_load (void)
{
  g_type_class_unref (g_type_class_ref (CUMEM_TYPE_CONTEXT));
  g_type_class_unref (g_type_class_ref (CUMEM_TYPE_DEVICE_MEMORY));
  g_assert_cmpuint (test_count_threads (), ==, 1);
  g_assert_null (dlopen ("libcuda.so.1", RTLD_LAZY | RTLD_NOLOAD));

  /* So a child of this process has CUDA to itself. */
  run_forked (allocate_and_fill, NULL);
}

static void
wake_every_thread (void)
{
  g_autoptr (GBytes) contents = test_random_bytes (32 * MIB);
  g_autoptr (CumemMemory) memory = test_memory_new (CUMEM_MEMORY_KIND_DEVICE, 32 * MIB);
  g_autoptr (GAsyncResult) result = NULL;

  cumem_memory_write_bytes_async (memory, 0, contents, NULL, test_store_result, &result);
  test_ok (cumem_memory_write_bytes_finish (memory, test_await (&result), &error));
  test_assert_contents (memory, contents);
}

static void
test_idle (void)
{
  struct rusage before, after;
  clock_t start;

  wake_every_thread ();
  g_usleep (200000);
  getrusage (RUSAGE_SELF, &before);
  start = clock ();
  g_usleep (500000);
  g_assert_cmpfloat ((double) (clock () - start) / CLOCKS_PER_SEC, <, 0.025);
  getrusage (RUSAGE_SELF, &after);

  /* The real driver and the sanitizers have threads that wake up. */
  if (test_is_emulated () && !test_is_sanitized ())
    g_assert_cmpint (after.ru_nvcsw - before.ru_nvcsw, <=, 4);
}

typedef struct
{
  CumemContext *context;
  CumemMemory *memories[TEST_N_KINDS];
  CumemStream *stream;
  CumemEvent *event;
  CumemPool *pool;
} Objects;

static void
objects_init (Objects *self)
{
  self->context = test_context ();
  self->stream = test_stream_new ();
  test_ok (self->pool = cumem_pool_new (self->context, CUMEM_MEMORY_KIND_PINNED, &error));
  g_object_unref (cumem_pool_alloc (self->pool, SIZE, 0, NULL, NULL));
  for (CumemMemoryKind kind = 0; kind < TEST_N_KINDS; kind++)
    self->memories[kind] = test_memory_new_filled (kind, SIZE, 1);

  test_stall (self->stream, 5);
  for (CumemMemoryKind kind = CUMEM_MEMORY_KIND_PINNED; kind < TEST_N_KINDS; kind++)
    test_ok (
        cumem_memory_copy_from (self->memories[kind], self->memories[CUMEM_MEMORY_KIND_DEVICE], self->stream, &error));
  test_ok (self->event = cumem_stream_record (self->stream, &error));
}

static void
objects_clear (Objects *self)
{
  for (CumemMemoryKind kind = 0; kind < TEST_N_KINDS; kind++)
    g_object_unref (self->memories[kind]);
  g_object_unref (self->stream);
  g_object_unref (self->event);
  g_object_unref (self->pool);
}

static void
expect_forked (gpointer data)
{
  Objects *self = data;

  for (CumemMemoryKind kind = 0; kind < TEST_N_KINDS; kind++)
    {
      test_fails (test_memory_try_new (self->context, kind, SIZE, &error), CUMEM_ERROR_FORKED);
      test_fails (cumem_memory_set_uint8 (self->memories[kind], 2, NULL, &error), CUMEM_ERROR_FORKED);
      test_fails (cumem_memory_read_bytes (self->memories[kind], 0, 1, &error), CUMEM_ERROR_FORKED);
    }
  test_fails (cumem_pool_alloc (self->pool, SIZE, 0, NULL, &error), CUMEM_ERROR_FORKED);
  test_fails (cumem_pool_trim (self->pool, &error), CUMEM_ERROR_FORKED);
  test_fails (cumem_stream_new (self->context, &error), CUMEM_ERROR_FORKED);
  test_fails (cumem_stream_synchronize (self->stream, &error), CUMEM_ERROR_FORKED);
  test_fails (cumem_event_synchronize (self->event, &error), CUMEM_ERROR_FORKED);
  test_fails (cumem_event_query (self->event, &error), CUMEM_ERROR_FORKED);
  test_fails (cumem_context_synchronize (self->context, &error), CUMEM_ERROR_FORKED);
  test_fails (cumem_context_get_default (&error), CUMEM_ERROR_FORKED);
  test_fails (cumem_context_new (0, &error), CUMEM_ERROR_FORKED);
  test_fails (cumem_device_list (&error), CUMEM_ERROR_FORKED);

  /* The queued work never ends in the child, so dropping must not wait for it. */
  objects_clear (self);
}

static void
test_fork_after_use (void)
{
  Objects objects;

  wake_every_thread ();
  objects_init (&objects);
  run_forked (expect_forked, &objects);
  for (CumemMemoryKind kind = 0; kind < TEST_N_KINDS; kind++)
    test_assert_filled (objects.memories[kind], 1);
  objects_clear (&objects);
}

/* While a child lives, a write must not move the parent to pages that the GPU does not know. */
static void
test_pinned_after_fork (void)
{
  const gsize sizes[] = { 4 * KIB, 40 * MIB };

  for (gsize i = 0; i < 2 * G_N_ELEMENTS (sizes); i++)
    {
      gsize size = sizes[i / 2];
      g_autoptr (CumemMemory) memory =
          test_memory_new_filled (i % 2 ? CUMEM_MEMORY_KIND_REGISTERED : CUMEM_MEMORY_KIND_PINNED, size, 1);
      g_autoptr (CumemMemory) device = test_memory_new (CUMEM_MEMORY_KIND_DEVICE, size);
      gpointer data;
      int ends[2];
      pid_t child;

      g_assert_no_errno (pipe (ends));
      g_assert_no_errno (child = fork ());
      if (child == 0)
        _exit (close (ends[1]) == 0 && read (ends[0], &data, 1) == 0 ? 0 : 1);

      test_ok (data = cumem_memory_map (memory, CUMEM_ACCESS_WRITE, &error));
      memset (data, 2, size);
      cumem_memory_unmap (memory, CUMEM_ACCESS_WRITE);
      test_ok (cumem_memory_copy_from (device, memory, NULL, &error));
      test_assert_filled (device, 2);

      close (ends[0]);
      close (ends[1]);
      g_assert_cmpint (waitpid (child, NULL, 0), ==, child);
    }
}

typedef struct
{
  gconstpointer data;
  GBytes *expected;
} Inherited;

static void
read_inherited (gpointer data)
{
  const Inherited *inherited = data;

  test_assert_same (inherited->data, g_bytes_get_data (inherited->expected, NULL),
                    g_bytes_get_size (inherited->expected));
}

static void
read_in_two_generations (gpointer inherited)
{
  read_inherited (inherited);
  run_forked (read_inherited, inherited);
}

static void
test_child_reads (void)
{
  const gsize sizes[] = { 4 * KIB, 2 * MIB, 9 * MIB + 1 };
  const CumemAllocFlags flags[] = { CUMEM_ALLOC_FLAGS_NONE, CUMEM_ALLOC_FLAGS_DEDICATED, CUMEM_ALLOC_FLAGS_SHAREABLE };

  for (gsize i = 0; i < G_N_ELEMENTS (sizes); i++)
    {
      g_autoptr (GBytes) bytes = test_random_bytes (sizes[i]);
      g_autoptr (GPtrArray) memories = g_ptr_array_new_with_free_func (g_object_unref);
      g_autoptr (GBytes) result = NULL;
      CumemPinnedMemory *pinned;

      g_ptr_array_add (memories, test_memory_new (CUMEM_MEMORY_KIND_HOST, sizes[i]));
      g_ptr_array_add (memories, test_memory_new (CUMEM_MEMORY_KIND_REGISTERED, sizes[i]));
      for (gsize k = 0; k < G_N_ELEMENTS (flags); k++)
        {
          test_ok (pinned = cumem_pinned_memory_new_full (test_context (), sizes[i], flags[k], &error));
          g_ptr_array_add (memories, pinned);
        }

      for (guint k = 0; k < memories->len; k++)
        {
          CumemMemory *memory = memories->pdata[k];

          test_ok (cumem_memory_write_bytes (memory, 0, bytes, &error));
          run_forked (read_in_two_generations,
                      &(Inherited){ (gconstpointer) (guintptr) cumem_memory_get_address (memory), bytes });
        }

      test_ok (result = cumem_memory_read_bytes (CUMEM_MEMORY (pinned), 0, sizes[i], &error));
      run_forked (read_inherited, &(Inherited){ g_bytes_get_data (result, NULL), bytes });
    }
}

static Objects globals;

static void
drop_globals (void)
{
  objects_clear (&globals);
}

static G_NORETURN void
exit_with_work_queued (void)
{
  static GAsyncResult *results[2];

  /* Half of the runs drop everything late, after the driver's own exit handler. */
  if (getpid () % 2 == 0)
    g_assert_cmpint (atexit (drop_globals), ==, 0);

  objects_init (&globals);
  cumem_memory_read_bytes_async (globals.memories[CUMEM_MEMORY_KIND_DEVICE], 0, SIZE, NULL, test_store_result,
                                 &results[0]);
  cumem_stream_synchronize_async (globals.stream, NULL, test_store_result, &results[1]);
  g_usleep (g_random_int_range (0, 8000));
  exit (0);
}

/* Each process takes up to a second to start the real driver. */
static void
test_exit (void)
{
  guint runs;

  if (g_test_subprocess ())
    exit_with_work_queued ();

  runs = g_test_slow () || (test_is_emulated () && !test_is_sanitized ()) ? 100 : 4;
  if (test_is_emulated ())
    g_setenv ("CUMEM_DRIVER", "emulated", TRUE);
  while (runs-- > 0)
    {
      g_test_trap_subprocess (NULL, (guint64) 60 * G_USEC_PER_SEC, 0);
      g_test_trap_assert_passed ();
      g_test_trap_assert_stderr ("");
    }
}

static void
test_leak_report (void)
{
  static CumemMemory *kept;
  static CumemBuffer *growing;

  if (g_test_subprocess ())
    {
      test_use_emulator ("");
      g_setenv ("CUMEM_DEBUG", "leaks", TRUE);
      kept = test_memory_new (CUMEM_MEMORY_KIND_DEVICE, 3 * MIB);
      g_object_unref (test_memory_new (CUMEM_MEMORY_KIND_PINNED, 5 * MIB));
      growing = cumem_buffer_new (cumem_context_get_pool (test_context (), CUMEM_MEMORY_KIND_DEVICE), NULL);
      test_ok (cumem_buffer_reserve (growing, 32 * MIB, &error));
      exit (kept != NULL ? 0 : 1);
    }

  g_test_trap_subprocess (NULL, 0, 0);
  g_test_trap_assert_passed ();
  g_test_trap_assert_stderr ("*3145728 bytes of device*allocated at*cumem*");
  g_test_trap_assert_stderr ("* 33554432 bytes of device*");
  g_test_trap_assert_stderr_unmatched ("*pinned*");
}

int
main (int argc, char **argv)
{
  test_init (&argc, &argv);

  test_add_isolated ("/process/nothing-at-load", test_nothing_at_load);
  g_test_add_func ("/process/exit", test_exit);
  g_test_add_func ("/process/leak-report", test_leak_report);
  g_test_add_func ("/process/idle", test_idle);
  g_test_add_func ("/process/fork-after-use", test_fork_after_use);
  g_test_add_func ("/process/child-reads", test_child_reads);
  g_test_add_func ("/process/pinned-after-fork", test_pinned_after_fork);

  return g_test_run ();
}
