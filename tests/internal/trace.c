/* Transfers and waits in the log, and as a profiler sees them. */

#include "config.h"

#ifdef HAVE_NVTX
#define NVTX_NO_IMPL
#include <nvtx3/nvToolsExt.h>
#endif

#include "tests/support/files.h"

#define SIZE (2 * MIB)

static GMutex lock;
static GString *lines;

static void
note (const char *line)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);

  g_string_append_printf (lines, "%s\n", line);
}

static void
note_message (const char *domain, GLogLevelFlags level, const char *message, gpointer unused)
{
  note (message);
}

static void
start (const char *debug)
{
  lines = g_string_new (NULL);
  test_use_emulator ("");
  test_use_threads ();
  g_setenv ("CUMEM_DEBUG", debug, TRUE);
  g_log_set_handler ("Cumem", G_LOG_LEVEL_MESSAGE, note_message, NULL);
}

/* The lines since the last call match the glob. */
static void
assert_lines (const char *glob)
{
  if (!g_pattern_match_simple (glob, lines->str))
    g_assert_cmpstr (lines->str, ==, glob);
  g_string_truncate (lines, 0);
}

static void
upload (CumemMemory *device)
{
  g_autoptr (GBytes) bytes = test_random_bytes (SIZE);

  test_ok (cumem_memory_write_bytes (device, 0, bytes, &error));
}

static void
test_log (void)
{
  const CumemRange ranges[] = { { 0, 64, 8 }, { 64, 0, 8 } };

  start ("leaks, transfers");
  g_autoptr (CumemMemory) device = test_memory_new (CUMEM_MEMORY_KIND_DEVICE, SIZE);
  g_autoptr (CumemMemory) pinned = test_memory_new (CUMEM_MEMORY_KIND_PINNED, SIZE);
  g_autoptr (CumemStream) stream = test_stream_new ();
  g_autoptr (TestFolder) folder = test_folder_new (NULL);
  g_autoptr (GFile) file = test_folder_file (folder, "file", NULL);

  upload (device);
  assert_lines ("  wait for staging buffers: * us\nstaged copy, 2097152 bytes, host to device: * us\n");
  test_ok (cumem_memory_copy_from (pinned, device, NULL, &error));
  assert_lines ("driver copy, 2097152 bytes, device to pinned: * us\nwait for its own work on the GPU: * us\n");
  test_ok (cumem_memory_copy_ranges (device, pinned, ranges, G_N_ELEMENTS (ranges), NULL, &error));
  assert_lines ("scattered kernel copy, 16 bytes, pinned to device: *");
  test_ok (cumem_memory_set_uint8 (device, 1, stream, &error));
  assert_lines ("driver fill, 2097152 bytes, device: * us\n");
  test_ok (cumem_memory_save_file (device, file, NULL, NULL, NULL, &error));
  assert_lines ("*wait for earlier work on these bytes: * us\n*file save, 2097152 bytes, device: * us\n");
  test_ok (cumem_stream_synchronize (stream, &error));
  assert_lines ("wait for the stream: * us\n");
}

static void
test_silent (void)
{
  start ("");
  g_autoptr (CumemMemory) device = test_memory_new (CUMEM_MEMORY_KIND_DEVICE, SIZE);

  upload (device);
  assert_lines ("");
}

#ifdef HAVE_NVTX
/* NVTX calls this where a profiler is linked into the program. */
NvtxInitializeInjectionNvtxFunc_t InitializeInjectionNvtx2_fnptr;

static nvtxDomainHandle_t
create_domain (const char *name)
{
  note (name);
  return (nvtxDomainHandle_t) &lines;
}

static int
push_range (nvtxDomainHandle_t domain, const nvtxEventAttributes_t *range)
{
  note (range->message.ascii);
  return 0;
}

static int
pop_range (nvtxDomainHandle_t domain)
{
  note ("end");
  return 0;
}

static int
attach_profiler (NvtxGetExportTableFunc_t get_table)
{
  const NvtxExportTableCallbacks *callbacks = get_table (NVTX_ETID_CALLBACKS);
  NvtxFunctionTable table;
  unsigned int size;

  g_assert_true (callbacks->GetModuleFunctionTable (NVTX_CB_MODULE_CORE2, &table, &size));
  *table[NVTX_CBID_CORE2_DomainCreateA] = (NvtxFunctionPointer) create_domain;
  *table[NVTX_CBID_CORE2_DomainRangePushEx] = (NvtxFunctionPointer) push_range;
  *table[NVTX_CBID_CORE2_DomainRangePop] = (NvtxFunctionPointer) pop_range;
  return TRUE;
}

static void
test_profiler (void)
{
  InitializeInjectionNvtx2_fnptr = attach_profiler;
  start ("");
  g_autoptr (CumemMemory) device = test_memory_new (CUMEM_MEMORY_KIND_DEVICE, SIZE);

  upload (device);
  assert_lines ("Cumem\nstaged copy, 2097152 bytes, host to device\nwait for staging buffers\nend\nend\n");
}
#else
static void
skip_profiler (void)
{
  g_test_skip ("Built without NVTX");
}
#endif

int
main (int argc, char **argv)
{
  test_init (&argc, &argv);

  test_add_isolated ("/trace/log", test_log);
  test_add_isolated ("/trace/silent", test_silent);
#ifdef HAVE_NVTX
  test_add_isolated ("/trace/profiler", test_profiler);
#else
  g_test_add_func ("/trace/profiler", skip_profiler);
#endif

  return g_test_run ();
}
