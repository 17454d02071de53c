/* Random programs against a byte-array model.
 *
 *   model --operations=1000000 --program-seed=7 -p /model/one-thread
 *
 * CUMEM_TEST_OPERATIONS and CUMEM_TEST_SEED set the same two. */

#include "config.h"

#include "tests/stress/model/model.h"

static gint64 n_operations = 20000;
static gint64 seed = -1;

static void
test_model (gconstpointer n_workers)
{
  g_autoptr (Model) model = model_new ();
  guint32 used = seed >= 0 ? (guint32) seed : (guint32) g_test_rand_int ();

  g_test_timer_start ();
  model_run (model, GPOINTER_TO_UINT (n_workers), n_operations, used);
  g_test_message ("%" G_GINT64_FORMAT " operations from seed %u in %.1f s", n_operations, used,
                  g_test_timer_elapsed ());
}

static void
read_number (const char *variable, gint64 *number)
{
  if (g_getenv (variable) != NULL)
    test_ok (g_ascii_string_to_signed (g_getenv (variable), 10, 0, G_MAXINT64, number, &error));
}

int
main (int argc, char **argv)
{
  const GOptionEntry entries[] = {
    { "operations", 0, 0, G_OPTION_ARG_INT64, &n_operations },
    { "program-seed", 0, 0, G_OPTION_ARG_INT64, &seed },
    { NULL },
  };

  test_init (&argc, &argv);
  if (g_test_slow ())
    n_operations = 1000000;
  read_number ("CUMEM_TEST_OPERATIONS", &n_operations);
  read_number ("CUMEM_TEST_SEED", &seed);
  test_parse_options (entries, &argc, &argv);
  g_assert_cmpint (n_operations, >, 0);
  g_setenv ("CUMEM_EMULATOR", "delay-us=50", FALSE);

  g_test_add_data_func ("/model/one-thread", GUINT_TO_POINTER (1), test_model);
  g_test_add_data_func ("/model/eight-threads", GUINT_TO_POINTER (MAX_WORKERS), test_model);

  return g_test_run ();
}
