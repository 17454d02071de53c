#include "config.h"

#include <glib/gi18n-lib.h>
#include <sched.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "cumem/base/cumem-process.h"
#include "cumem/cumem-error.h"
#include "cumem/host/cumem-host-limits.h"

/* Reading the kernel's statistics takes tens of microseconds, so small allocations add up to this between readings. */
#define RAM_CHECK_STEP ((gsize) 16 << 20)

#define CGROUP_ROOT "/sys/fs/cgroup"

/* The file of a cgroup that is not there, or says "max", sets no limit. */
#define UNLIMITED G_MAXUINT64

static const char *root = "/";

void
cumem_host_set_root (const char *folder)
{
  root = g_intern_string (folder);
}

static char *
read_text (const char *folder, const char *name)
{
  g_autofree char *path = g_build_filename (root, folder, name, NULL);
  char *text = NULL;

  g_file_get_contents (path, &text, NULL, NULL);
  return text;
}

/* The number that follows the key, or that starts the text if the key is empty. */
static guint64
find_number (const char *text, const char *key, guint64 otherwise)
{
  const char *start = text != NULL ? strstr (text, key) : NULL;

  if (start == NULL)
    return otherwise;
  start += strlen (key);
  start += strspn (start, " ");
  return g_ascii_isdigit (*start) ? g_ascii_strtoull (start, NULL, 10) : otherwise;
}

static guint64
read_number (const char *folder, const char *name, const char *key, guint64 otherwise)
{
  g_autofree char *text = read_text (folder, name);

  return find_number (text, key, otherwise);
}

/* The minimum value over the process's cgroups and their ancestors, of version 2 and of the controller's version 1. */
static guint64
cgroup_minimum (const char *controller, guint64 (*read_value) (const char *folder))
{
  g_autofree char *text = read_text ("/proc/self", "cgroup");
  g_auto (GStrv) lines = g_strsplit (text != NULL ? text : "", "\n", -1);
  guint64 least = UNLIMITED;

  for (char **line = lines; *line != NULL; line++)
    {
      g_auto (GStrv) fields = g_strsplit (*line, ":", 3);
      g_auto (GStrv) controllers = g_strv_length (fields) == 3 ? g_strsplit (fields[1], ",", -1) : NULL;
      g_autofree char *folder = NULL;

      if (controllers == NULL ||
          (*controllers != NULL && !g_strv_contains ((const char *const *) controllers, controller)))
        continue;

      folder = g_build_filename (CGROUP_ROOT, *controllers != NULL ? controller : "", fields[2], NULL);
      for (; g_str_has_prefix (folder, CGROUP_ROOT); *strrchr (folder, '/') = '\0')
        {
          guint64 value = read_value (folder);

          least = MIN (least, value);
        }
    }
  return least;
}

static guint64
read_cpu_quota (const char *folder)
{
  g_autofree char *both = read_text (folder, "cpu.max");
  guint64 quota =
      both != NULL ? find_number (both, "", UNLIMITED) : read_number (folder, "cpu.cfs_quota_us", "", UNLIMITED);
  guint64 period = both != NULL ? find_number (both, " ", 0) : read_number (folder, "cpu.cfs_period_us", "", 0);

  return quota != UNLIMITED && period > 0 ? MAX (1, quota / period) : UNLIMITED;
}

static guint64
read_memory_limit (const char *folder)
{
  return read_number (folder, "memory.max", "", read_number (folder, "memory.limit_in_bytes", "", UNLIMITED));
}

static guint64
read_memory_room (const char *folder)
{
  guint64 limit = read_memory_limit (folder);
  g_autofree char *stat = NULL;
  guint64 used, reclaimable;

  if (limit == UNLIMITED)
    return UNLIMITED;

  /* The caches of files and of their names are counted as used, but the kernel can reclaim them. Version 1 does not
   * tell the second. */
  stat = read_text (folder, "memory.stat");
  used = read_number (folder, "memory.current", "", read_number (folder, "memory.usage_in_bytes", "", 0));
  reclaimable = find_number (stat, "\ntotal_inactive_file", find_number (stat, "\ninactive_file", 0)) +
                find_number (stat, "\ntotal_active_file", find_number (stat, "\nactive_file", 0)) +
                find_number (stat, "\nslab_reclaimable", 0);
  used -= MIN (used, reclaimable);
  return limit - MIN (limit, used);
}

guint
cumem_host_get_threads (void)
{
  static gsize threads;

  if (g_once_init_enter (&threads))
    {
      guint64 count = cumem_process_get_settings ()->threads;
      cpu_set_t allowed;

      if (count == 0)
        {
          guint64 quota = cgroup_minimum ("cpu", read_cpu_quota);

          count = sched_getaffinity (getpid (), sizeof allowed, &allowed) == 0 ? (guint) CPU_COUNT (&allowed)
                                                                               : g_get_num_processors ();
          count = MIN (count, quota);
        }
      g_once_init_leave (&threads, MAX (count, 1));
    }
  return threads;
}

static void
read_node_cpus (int node, cpu_set_t *cpus)
{
  g_autofree char *folder = g_strdup_printf ("/sys/devices/system/node/node%d", node);
  g_autofree char *text = read_text (folder, "cpulist");
  g_auto (GStrv) ranges = g_strsplit (text != NULL ? text : "", ",", -1);

  CPU_ZERO (cpus);
  for (char **range = ranges; *range != NULL; range++)
    {
      guint64 first = find_number (*range, "", CPU_SETSIZE);

      for (guint64 cpu = first; cpu <= find_number (*range, "-", first) && cpu < CPU_SETSIZE; cpu++)
        CPU_SET (cpu, cpus);
    }
}

void
cumem_host_move_to_node (int node)
{
  static __thread int current_node = G_MININT;
  cpu_set_t allowed, on_node;

  if (node == current_node || sched_getaffinity (getpid (), sizeof allowed, &allowed) != 0)
    return;

  current_node = node;
  read_node_cpus (node, &on_node);
  CPU_AND (&on_node, &on_node, &allowed);
  sched_setaffinity (0, sizeof on_node, CPU_COUNT (&on_node) > 1 ? &on_node : &allowed);
}

guint64
cumem_host_get_ram (void)
{
  static gsize ram;

  if (g_once_init_enter (&ram))
    {
      guint64 installed = (guint64) sysconf (_SC_PHYS_PAGES) * sysconf (_SC_PAGESIZE);
      guint64 limit = cgroup_minimum ("memory", read_memory_limit);

      g_once_init_leave (&ram, MAX (1, MIN (installed, limit)));
    }
  return ram;
}

static guint64
get_available_ram (void)
{
  guint64 ram = cumem_host_get_ram ();
  guint64 available = read_number ("/proc", "meminfo", "MemAvailable:", ram / 1024) * 1024;
  guint64 room = cgroup_minimum ("memory", read_memory_room);

  return MIN (ram, MIN (available, room));
}

gboolean
cumem_host_check_ram (gsize size, GError **error)
{
  static gsize unchecked;
  g_autofree char *asked = NULL, *available_text = NULL, *total = NULL;
  guint64 available;

  if (size < RAM_CHECK_STEP && size <= cumem_host_get_ram () &&
      __atomic_add_fetch (&unchecked, size, __ATOMIC_RELAXED) < RAM_CHECK_STEP)
    return TRUE;

  available = get_available_ram ();
  if (size <= available && available >= RAM_CHECK_STEP)
    {
      __atomic_store_n (&unchecked, 0, __ATOMIC_RELAXED);
      return TRUE;
    }

  asked = cumem_format_size (size);
  available_text = cumem_format_size (available);
  total = cumem_format_size (cumem_host_get_ram ());
  g_set_error (error, CUMEM_ERROR, CUMEM_ERROR_OUT_OF_MEMORY,
               _ ("Cannot allocate %s of RAM: %s of the %s that this process may use is free; work in smaller parts"),
               asked, available_text, total);
  return FALSE;
}
