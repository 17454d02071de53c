/* cumem bench: replaces this process with the benchmark, which is a program of its own. */
#include "config.h"

#include <errno.h>
#include <unistd.h>

#include "cumem/tool/tool.h"

/* Both paths are relative to this program's folder, so that an installed tree can be moved. */
static char *
find_benchmark (GError **error)
{
  g_autofree char *self = g_file_read_link ("/proc/self/exe", error);
  g_autofree char *folder = NULL;
  g_autofree char *uninstalled = NULL;

  if (self == NULL)
    return NULL;

  folder = g_path_get_dirname (self);
  uninstalled = g_canonicalize_filename (BENCH_IN_BUILD_TREE, folder);
  if (g_file_test (uninstalled, G_FILE_TEST_EXISTS))
    return g_steal_pointer (&uninstalled);
  return g_canonicalize_filename (BENCH_INSTALLED, folder);
}

gboolean
tool_bench (char ***arguments, GError **error)
{
  g_autofree char *name = NULL;
  char *program;
  int number;

  if (!HAVE_BENCH)
    {
      g_set_error_literal (error, G_IO_ERROR, G_IO_ERROR_NOT_SUPPORTED,
                           _ ("This Cumem was built without the benchmark; build it again with -Dbenchmark=true"));
      return FALSE;
    }

  program = find_benchmark (error);
  if (program == NULL)
    return FALSE;

  g_free ((*arguments)[0]);
  (*arguments)[0] = program;
  execv (program, *arguments);

  number = errno;
  name = g_filename_display_name (program);
  g_set_error (error, G_IO_ERROR, g_io_error_from_errno (number), _ ("Cannot start the benchmark “%s”: %s"), name,
               g_strerror (number));
  return FALSE;
}
