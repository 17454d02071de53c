/* Concurrent staged transfers, with more threads than a small machine has cores. */

#include "config.h"

#include "cumem/emulator/cumem-emulator.h"
#include "cumem/objects/context/cumem-context-private.h"
#include "cumem/transfer/staging/cumem-staging-buffers.h"
#include "tests/support/files.h"

#include <sched.h>

#define N_CALLERS 20
#define MAX_LOADS 13
#define FILE_SIZE (100 * KIB)

typedef struct
{
  CumemMemory *memory;
  GFile *file;
  GThread *thread;
} Load;

static int n_stalled, released; /* atomic */

static void
round_trip (gsize size, guint64 seed)
{
  g_autoptr (CumemMemory) memory = test_memory_new (CUMEM_MEMORY_KIND_DEVICE, size);
  g_autofree guint8 *sent = g_malloc (size), *received = g_malloc (size);

  test_random_fill (sent, size, seed);
  test_ok (cumem_memory_write (memory, 0, sent, size, &error));
  test_ok (cumem_memory_read (memory, 0, received, size, &error));
  test_assert_same (received, sent, size);
}

static gpointer
call (gpointer number)
{
  round_trip (MIB + GPOINTER_TO_SIZE (number) * 100003, GPOINTER_TO_SIZE (number));
  return NULL;
}

/* The sizes lie on both sides of each point where the route changes. */
static gpointer
call_briefly (gpointer number)
{
  for (gsize size = 2; size <= 512 * KIB; size *= 2)
    for (gsize more = 0; more < 3; more++)
      round_trip (size - 1 + more, GPOINTER_TO_SIZE (number) * MIB + size + more);
  return NULL;
}

static void
run_callers (GThreadFunc func)
{
  GThread *threads[N_CALLERS];

  for (gsize i = 0; i < N_CALLERS; i++)
    threads[i] = g_thread_new ("caller", func, GSIZE_TO_POINTER (i));
  for (gsize i = 0; i < N_CALLERS; i++)
    g_thread_join (threads[i]);
}

/* More callers than there are staging buffers. */
static void
test_many_callers (void)
{
  run_callers (call);
}

/* More callers than there are bounce buffers. */
static void
test_many_short_callers (void)
{
  run_callers (call_briefly);
}

/* Longer than the ring, so that every slot is used again. */
static void
test_wraps_around (void)
{
  round_trip (70 * MIB + 3, 1);
}

static void
stall (goffset done, goffset total, gpointer unused)
{
  if (done == 0)
    return;

  g_atomic_int_inc (&n_stalled);
  test_eventually (g_atomic_int_get (&released));
}

static gpointer
load (gpointer data)
{
  const Load *self = data;

  test_ok (cumem_memory_load_file (self->memory, self->file, 0, NULL, stall, NULL, &error));
  return NULL;
}

/* Runs the function while loads hold every staging buffer that loads may have, and more of them wait. */
static void
run_during_stalled_loads (void (*func) (GFile *file))
{
  g_autoptr (TestFolder) folder = test_folder_new (NULL);
  g_autoptr (GBytes) bytes = test_random_bytes (FILE_SIZE);
  g_autoptr (GFile) file = test_folder_file (folder, "file", bytes);
  Load loads[N_CALLERS];

  n_stalled = released = 0;
  for (gsize i = 0; i < N_CALLERS; i++)
    {
      loads[i] = (Load){ test_memory_new (CUMEM_MEMORY_KIND_DEVICE, FILE_SIZE), file };
      loads[i].thread = g_thread_new ("load", load, &loads[i]);
    }
  test_eventually (g_atomic_int_get (&n_stalled) == MAX_LOADS);

  func (file);
  g_assert_cmpint (g_atomic_int_get (&n_stalled), ==, MAX_LOADS);
  test_assert_file (file, bytes);
  g_atomic_int_set (&released, TRUE);

  for (gsize i = 0; i < N_CALLERS; i++)
    {
      g_thread_join (loads[i].thread);
      test_assert_contents (loads[i].memory, bytes);
      g_object_unref (loads[i].memory);
    }
}

static void
copy (GFile *file)
{
  round_trip (2 * MIB, 1);
}

/* A progress callback may wait for a thread that copies meanwhile. */
static void
test_stalled_loads (void)
{
  run_during_stalled_loads (copy);
}

/* Large loads, which would each take many staging buffers, leave as many to copies as small ones do. */
static void
test_large_loads_leave_buffers (void)
{
  CumemGpu *gpu = cumem_context_get_gpu (test_context ());
  CumemBlock *buffers[2 * CUMEM_MAX_STAGING_BUFFERS];
  guint count = 0;

  while (count < MAX_LOADS)
    {
      guint taken;

      test_ok (taken =
                   cumem_staging_buffers_take (gpu, buffers + count, CUMEM_MAX_STAGING_BUFFERS, TRUE, NULL, &error));
      count += taken;
    }
  cumem_staging_buffers_give (gpu, buffers, count, TRUE);
  g_assert_cmpuint (count, ==, CUMEM_MAX_STAGING_BUFFERS - 2);
}

static gpointer
cancel_soon (gpointer cancellable)
{
  g_usleep (50000);
  g_cancellable_cancel (cancellable);
  return NULL;
}

static void
cancel_waiting (GFile *file)
{
  g_autoptr (CumemMemory) memory = test_memory_new_filled (CUMEM_MEMORY_KIND_DEVICE, FILE_SIZE, 7);

  for (guint saves = 0; saves < 2; saves++)
    {
      g_autoptr (GCancellable) cancellable = g_cancellable_new ();
      GThread *canceller = g_thread_new ("canceller", cancel_soon, cancellable);

      test_fails_in ((saves ? cumem_memory_save_file (memory, file, cancellable, NULL, NULL, &error)
                            : cumem_memory_load_file (memory, file, 0, cancellable, NULL, NULL, &error)),
                     G_IO_ERROR, G_IO_ERROR_CANCELLED, "?*");
      g_thread_join (canceller);
    }
  test_assert_filled (memory, 7);
}

static void
test_cancelled_wait (void)
{
  run_during_stalled_loads (cancel_waiting);
}

static gpointer
copy_from_one_core (gpointer unused)
{
  g_autoptr (CumemMemory) memory = test_memory_new (CUMEM_MEMORY_KIND_HOST, 2 * MIB);
  g_autoptr (GBytes) bytes = test_random_bytes (2 * MIB);
  cpu_set_t one;

  CPU_ZERO (&one);
  CPU_SET (sched_getcpu (), &one);
  g_assert_no_errno (sched_setaffinity (0, sizeof one, &one));
  test_ok (cumem_memory_write_bytes (memory, 0, bytes, &error));
  return NULL;
}

static guint
count_helpers_on (int n_cpus)
{
  g_autoptr (GDir) tasks = g_dir_open ("/proc/self/task", 0, NULL);
  guint count = 0;

  for (const char *id; (id = g_dir_read_name (tasks)) != NULL;)
    {
      g_autofree char *path = g_build_filename ("/proc/self/task", id, "comm", NULL);
      g_autofree char *name = NULL;
      cpu_set_t cpus;

      count += g_file_get_contents (path, &name, NULL, NULL) && g_str_has_prefix (name, "cumem-parallel") &&
               sched_getaffinity ((pid_t) g_ascii_strtoll (id, NULL, 10), sizeof cpus, &cpus) == 0 &&
               CPU_COUNT (&cpus) == n_cpus;
    }
  return count;
}

/* OpenMP and MPI bind their threads, and the first of those to copy starts the helpers for all. */
static void
test_bound_caller (void)
{
  cpu_set_t allowed;

  test_use_emulator ("");
  g_setenv ("CUMEM_THREADS", "4", TRUE);
  g_assert_no_errno (sched_getaffinity (0, sizeof allowed, &allowed));
  g_thread_join (g_thread_new ("bound", copy_from_one_core, NULL));
  test_eventually (count_helpers_on (CPU_COUNT (&allowed)) == 3);
}

static void
test_reclaims (void)
{
  g_autoptr (CumemMemory) cached = NULL;
  CumemBlock *buffer = NULL;
  CumemEmulatorStats stats;
  CumemPool *pool;
  CumemGpu *gpu;

  test_use_emulator ("");
  gpu = cumem_context_get_gpu (test_context ());
  pool = cumem_context_get_pool (test_context (), CUMEM_MEMORY_KIND_PINNED);
  cached = test_memory_new (CUMEM_MEMORY_KIND_PINNED, MIB);
  g_clear_object (&cached);
  g_assert_cmpuint (cumem_pool_get_cached (pool), ==, MIB);

  /* The first call makes the context current, and the second locks the pages. */
  test_ok (cumem_emulator_configure ("fail-at=2", &error));
  test_ok (cumem_staging_buffers_take (gpu, &buffer, 1, FALSE, NULL, &error));
  cumem_staging_buffers_give (gpu, &buffer, 1, FALSE);

  cumem_emulator_get_stats (&stats);
  g_assert_true (stats.faulted);
  g_assert_cmpuint (cumem_pool_get_cached (pool), ==, 0);
}

int
main (int argc, char **argv)
{
  test_init (&argc, &argv);
  g_setenv ("CUMEM_THREADS", "16", FALSE);

  g_test_add_func ("/staging/many-callers", test_many_callers);
  g_test_add_func ("/staging/many-short-callers", test_many_short_callers);
  g_test_add_func ("/staging/wraps-around", test_wraps_around);
  g_test_add_func ("/staging/stalled-loads", test_stalled_loads);
  g_test_add_func ("/staging/large-loads-leave-lanes", test_large_loads_leave_buffers);
  g_test_add_func ("/staging/cancelled-turn", test_cancelled_wait);
  test_add_isolated ("/staging/bound-caller", test_bound_caller);
  test_add_isolated ("/staging/reclaims", test_reclaims);

  return g_test_run ();
}
