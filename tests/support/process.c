/* What the test's own process holds. */

#include "config.h"

#include "tests/support/support.h"

#include <dlfcn.h>
#include <string.h>
#include <unistd.h>

gsize
test_get_resident_size (void)
{
  g_autofree char *statm = NULL;

  test_ok (g_file_get_contents ("/proc/self/statm", &statm, NULL, &error));
  return g_ascii_strtoull (strchr (statm, ' '), NULL, 10) * (gsize) sysconf (_SC_PAGESIZE);
}

static guint
count_entries (const char *path)
{
  g_autoptr (GDir) dir = NULL;
  guint count = 0;

  test_ok (dir = g_dir_open (path, 0, &error));
  while (g_dir_read_name (dir) != NULL)
    count++;
  return count;
}

guint
test_count_threads (void)
{
  return count_entries ("/proc/self/task");
}

guint
test_count_descriptors (void)
{
  return count_entries ("/proc/self/fd");
}

gboolean
test_is_sanitized (void)
{
  return dlsym (RTLD_DEFAULT, "__asan_init") != NULL || dlsym (RTLD_DEFAULT, "__tsan_init") != NULL;
}
