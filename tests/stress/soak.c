/* Makes, uses and drops everything over and over, and checks that the process does not grow.
 *
 *   soak --seconds=180
 *
 * Free device memory is a figure for the whole GPU. Pass --shared-gpu to leave it out while others use that GPU. */

#include "config.h"

#include "tests/stress/model/model.h"

#include <glib/gstdio.h>
#include <malloc.h>
#include <unistd.h>

#define FILE_SIZE (9 * MIB + 1)
/* The first half of the time warms the caches up, and each half has at least this many rounds. */
#define MIN_ROUNDS 3

static int seconds = 3;
static gboolean shared_gpu;

enum
{
  DEVICE_KIB,
  RESIDENT_KIB,
  DESCRIPTORS,
  THREADS,
  N_FIGURES,
};

/* The slack is for what is made on first need, up to a fixed bound: staging chunks, side streams, pool threads. */
static const struct
{
  const char *name;
  guint64 slack;
} figures[N_FIGURES] = {
  { "KiB of device memory", 32 * KIB },
  { "KiB resident", 48 * KIB },
  { "descriptors", 2 },
  { "threads", 4 },
};

static void
use_files_and_sharing (GFile *file)
{
  g_autoptr (GBytes) contents = test_random_bytes (FILE_SIZE);
  g_autoptr (CumemMemory) saved = test_memory_new_with (CUMEM_MEMORY_KIND_DEVICE, contents);
  g_autoptr (GAsyncResult) result = NULL;
  g_autoptr (CumemMemory) loaded = NULL;
  g_autoptr (CumemMemory) imported = NULL;
  g_autoptr (GVariant) description = NULL;
  int fd;

  test_ok (cumem_memory_save_file (saved, file, NULL, NULL, NULL, &error));
  test_ok (loaded = CUMEM_MEMORY (
               cumem_pinned_memory_new_full (test_context (), FILE_SIZE, CUMEM_ALLOC_FLAGS_SHAREABLE, &error)));
  cumem_memory_load_file_async (loaded, file, 0, NULL, NULL, NULL, NULL, test_store_result, &result);
  test_ok (cumem_memory_load_file_finish (loaded, test_await (&result), &error));
  test_ok ((fd = cumem_memory_export_fd (loaded, &description, &error)) >= 0);
  test_ok (imported = cumem_context_import_fd (test_context (), fd, description, &error));
  close (fd);
  test_assert_contents (imported, contents);
}

static void
run_round (GFile *file)
{
  g_autoptr (Model) model = model_new ();

  model_run (model, 4, 2000, g_test_rand_int ());
  use_files_and_sharing (file);
}

static void
measure (guint64 *values)
{
  guint64 free_bytes, total_bytes;

  test_ok (cumem_context_synchronize (test_context (), &error));
  for (CumemMemoryKind kind = 0; kind < TEST_N_KINDS; kind++)
    if (kind != CUMEM_MEMORY_KIND_REGISTERED)
      test_ok (cumem_pool_trim (cumem_context_get_pool (test_context (), kind), &error));
  test_ok (cumem_context_get_memory_info (test_context (), &free_bytes, &total_bytes, &error));
  malloc_trim (0);

  values[DEVICE_KIB] = shared_gpu ? 0 : (total_bytes - free_bytes) / KIB;
  values[RESIDENT_KIB] = test_is_sanitized () ? 0 : test_get_resident_size () / KIB;
  values[DESCRIPTORS] = test_count_descriptors ();
  values[THREADS] = test_count_threads ();
}

/* Each measurement's minimum after any of the last rounds: frees that are still under way only add to it. */
static guint
run_half (GFile *file, guint64 *least)
{
  gint64 end = g_get_monotonic_time () + (gint64) seconds * G_USEC_PER_SEC / 2;
  guint rounds = 0;

  for (; g_get_monotonic_time () < end; rounds++)
    run_round (file);

  for (guint i = 0; i < MIN_ROUNDS; i++, rounds++)
    {
      guint64 values[N_FIGURES];

      run_round (file);
      measure (values);
      for (guint figure = 0; figure < N_FIGURES; figure++)
        least[figure] = i == 0 ? values[figure] : MIN (least[figure], values[figure]);
    }
  return rounds;
}

static void
test_stays_flat (void)
{
  g_autoptr (GFileIOStream) unused = NULL;
  g_autoptr (GFile) file = NULL;
  guint64 before[N_FIGURES], after[N_FIGURES];

  /* An emulated device is this process's alone. */
  shared_gpu &= !test_is_emulated ();
  test_ok (file = g_file_new_tmp (NULL, &unused, &error));
  run_half (file, before);
  g_test_message ("%u rounds between the two measurements", run_half (file, after));
  test_ok (g_file_delete (file, NULL, &error));

  for (guint figure = 0; figure < N_FIGURES; figure++)
    {
      if ((figure == DEVICE_KIB && shared_gpu) || (figure == RESIDENT_KIB && test_is_sanitized ()))
        g_test_message ("%s: left out", figures[figure].name);
      else
        g_test_message ("%s: %" G_GUINT64_FORMAT ", then %" G_GUINT64_FORMAT, figures[figure].name, before[figure],
                        after[figure]);
      if (after[figure] > before[figure] + figures[figure].slack)
        g_test_fail ();
    }
}

int
main (int argc, char **argv)
{
  const GOptionEntry entries[] = {
    { "seconds", 0, 0, G_OPTION_ARG_INT, &seconds },
    { "shared-gpu", 0, 0, G_OPTION_ARG_NONE, &shared_gpu },
    { NULL },
  };

  test_init (&argc, &argv);
  test_parse_options (entries, &argc, &argv);
  g_test_add_func ("/soak/stays-flat", test_stays_flat);

  return g_test_run ();
}
