/* The limits of cgroups, read from a folder that is laid out as the kernel's files are. */

#include "config.h"

#include "cumem/host/cumem-host-limits.h"
#include "tests/support/files.h"

#define V2 "sys/fs/cgroup/"
#define V1_MEMORY "sys/fs/cgroup/memory/"
#define V1_CPU "sys/fs/cgroup/cpu/"

typedef struct
{
  const char *path, *contents;
} File;

/* The limits are an ancestor's: 256 MiB, of which 224 are used, but 32 of those by cached files and names; and 1.5 cores. */
static const File version_2[] = {
  { "proc/self/cgroup", "0::/pod/job\n" },
  { V2 "pod/job/memory.max", "max\n" },
  { V2 "pod/job/cpu.max", "max 100000\n" },
  { V2 "pod/memory.max", "268435456\n" },
  { V2 "pod/memory.current", "234881024\n" },
  { V2 "pod/memory.stat", "anon 201326592\ninactive_file 4194304\nactive_file 8388608\nslab_reclaimable 20971520\n"
                          "slab_unreclaimable 4096\n" },
  { V2 "pod/cpu.max", "150000 100000\n" },
  { NULL },
};

/* The same in a container, which sees its own group as the root although the host's path is listed. */
static const File version_1[] = {
  { "proc/self/cgroup", "5:pids:/other\n4:memory:/docker/1\n2:cpu,cpuacct:/docker/1\n0::/\n" },
  { V1_MEMORY "other/memory.limit_in_bytes", "4096\n" },
  { V1_MEMORY "memory.limit_in_bytes", "268435456\n" },
  { V1_MEMORY "memory.usage_in_bytes", "234881024\n" },
  { V1_MEMORY "memory.stat",
    "cache 0\ninactive_file 0\nactive_file 0\ntotal_inactive_file 25165824\ntotal_active_file 8388608\n" },
  { V1_CPU "docker/cpu.cfs_quota_us", "-1\n" },
  { V1_CPU "docker/cpu.cfs_period_us", "100000\n" },
  { V1_CPU "cpu.cfs_quota_us", "150000\n" },
  { V1_CPU "cpu.cfs_period_us", "100000\n" },
  { NULL },
};

static void
check_limits (const File *files)
{
  g_autoptr (TestFolder) root = test_folder_new (NULL);
  g_autoptr (CumemMemory) device = NULL;

  for (const File *file = files; file->path != NULL; file++)
    {
      g_autofree char *path = g_build_filename (root, file->path, NULL);
      g_autofree char *parent = g_path_get_dirname (path);

      g_assert_no_errno (g_mkdir_with_parents (parent, 0700));
      test_ok (g_file_set_contents_full (path, file->contents, -1, G_FILE_SET_CONTENTS_NONE, 0600, &error));
    }
  cumem_host_set_root (root);
  test_use_emulator ("memory=1G");
  g_unsetenv ("CUMEM_THREADS");

  device = test_memory_new (CUMEM_MEMORY_KIND_DEVICE, 65 * MIB);
  g_assert_cmpuint (cumem_host_get_threads (), ==, 1);
  g_object_unref (test_memory_new (CUMEM_MEMORY_KIND_HOST, 48 * MIB));
  test_fails_saying (cumem_host_memory_new (test_context (), 65 * MIB, &error), CUMEM_ERROR_OUT_OF_MEMORY,
                     "*64.0*MiB of the 256.0*MiB*");
  test_fails (cumem_pinned_memory_new (test_context (), 65 * MIB, &error), CUMEM_ERROR_OUT_OF_MEMORY);
  test_fails (cumem_pinned_memory_new_full (test_context (), 65 * MIB, CUMEM_ALLOC_FLAGS_SHAREABLE, &error),
              CUMEM_ERROR_OUT_OF_MEMORY);
  test_fails (cumem_memory_read_bytes (device, 0, 65 * MIB, &error), CUMEM_ERROR_OUT_OF_MEMORY);
}

static void
test_version_1 (void)
{
  check_limits (version_1);
}

static void
test_version_2 (void)
{
  check_limits (version_2);
}

int
main (int argc, char **argv)
{
  test_init (&argc, &argv);
  test_add_isolated ("/machine/cgroup-v1", test_version_1);
  test_add_isolated ("/machine/cgroup-v2", test_version_2);

  return g_test_run ();
}
