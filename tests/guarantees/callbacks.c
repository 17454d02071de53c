/* The user's code that Cumem calls, or that runs beside it, calls back into Cumem. */

#include "config.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "tests/support/files.h"

#define SIZE (4 * KIB)

/* More than there are threads for files. */
#define N_LOADS 6

typedef struct
{
  guint8 bytes[N_LOADS][SIZE];
  CumemMemory *memories[N_LOADS];
  GAsyncResult *results[N_LOADS];
} Loads;

static CumemMemory *
borrow (gpointer bytes, GObject *owner)
{
  CumemHostMemory *memory = NULL;

  test_ok (memory = cumem_host_memory_new_for_address (test_context (), (guintptr) bytes, SIZE, CUMEM_ACCESS_READ_WRITE,
                                                       owner, &error));
  return CUMEM_MEMORY (memory);
}

static void
close_all (GCancellable *cancellable, gpointer data)
{
  Loads *loads = data;

  for (guint i = N_LOADS; i-- > 0;)
    cumem_memory_close (loads->memories[i]);
}

/* Closing borrowed memory waits for its load, which has to notice the cancellation while this handler still runs. */
static void
test_cancelled_handler (void)
{
  static Loads loads;
  g_autoptr (GCancellable) cancellable = g_cancellable_new ();
  g_autoptr (TestFolder) folder = test_folder_new (NULL);
  g_autoptr (GFile) pipe = test_folder_file (folder, "pipe", NULL);
  int writer;

  alarm (60);
  g_assert_no_errno (mkfifo (g_file_peek_path (pipe), 0600));
  g_assert_no_errno (writer = open (g_file_peek_path (pipe), O_RDWR | O_CLOEXEC));
  g_cancellable_connect (cancellable, G_CALLBACK (close_all), &loads, NULL);

  for (guint i = 0; i < N_LOADS; i++)
    {
      loads.memories[i] = borrow (loads.bytes[i], NULL);
      cumem_memory_load_file_async (loads.memories[i], pipe, 0, cancellable, NULL, NULL, NULL, test_store_result,
                                    &loads.results[i]);
    }
  test_run_loop (50);
  g_cancellable_cancel (cancellable);

  for (guint i = 0; i < N_LOADS; i++)
    {
      test_fails_in (cumem_memory_load_file_finish (loads.memories[i], test_await (&loads.results[i]), &error),
                     G_IO_ERROR, G_IO_ERROR_CANCELLED, "?*");
      g_object_unref (loads.results[i]);
      g_object_unref (loads.memories[i]);
    }
  close (writer);
}

typedef struct
{
  CumemMemory *loaded;
  guint8 bytes[SIZE];
  gboolean owner_alive;
  GAsyncResult *result;
} Follower;

/* The copy follows the load, so neither the release of its destination nor a trim can wait for it here. */
static void
copy_and_drop (goffset done, goffset total, gpointer data)
{
  Follower *follower = data;
  g_autoptr (GObject) owner = NULL;
  g_autoptr (CumemMemory) borrowed = NULL;

  if (done > 0)
    return;

  owner = test_owner_new (&follower->owner_alive);
  borrowed = borrow (follower->bytes, owner);
  cumem_memory_copy_from_async (borrowed, follower->loaded, NULL, test_store_result, &follower->result);
  g_clear_object (&owner);
  cumem_memory_close (borrowed);
  g_assert_true (follower->owner_alive);
  test_ok (cumem_pool_trim (cumem_context_get_pool (test_context (), CUMEM_MEMORY_KIND_DEVICE), &error));
}

static void
test_release_behind_own_call (void)
{
  g_autoptr (TestFolder) folder = test_folder_new (NULL);
  g_autoptr (GBytes) bytes = test_random_bytes (SIZE);
  g_autoptr (GFile) file = test_folder_file (folder, "file", bytes);
  g_autoptr (CumemMemory) memory = test_memory_new (CUMEM_MEMORY_KIND_DEVICE, SIZE);
  Follower follower = { memory };
  g_autoptr (GObject) destination = NULL;

  alarm (60);
  test_ok (cumem_memory_load_file (memory, file, 0, NULL, copy_and_drop, &follower, &error));
  destination = g_async_result_get_source_object (test_await (&follower.result));
  test_ok (cumem_memory_copy_from_finish (CUMEM_MEMORY (destination), follower.result, &error));
  test_assert_same (follower.bytes, g_bytes_get_data (bytes, NULL), SIZE);
  test_eventually (!g_atomic_int_get (&follower.owner_alive));
  g_object_unref (follower.result);
}

int
main (int argc, char **argv)
{
  test_init (&argc, &argv);

  g_test_add_func ("/callbacks/cancelled-handler", test_cancelled_handler);
  g_test_add_func ("/callbacks/release-behind-own-call", test_release_behind_own_call);

  return g_test_run ();
}
