/* A context that dies with calls pending. On a GPU a kernel writes to an illegal address, which ends CUDA for the
 * whole process; so this program has one test. */

#include "config.h"

#include "cumem/emulator/cumem-emulator.h"
#include "cumem/objects/context/cumem-context-private.h"
#include "tests/support/support.h"

#define SIZE (64 * KIB)
#define ILLEGAL_ADDRESS 16

static const char poke_ptx[] = ".version 6.0\n"
                               ".target sm_50\n"
                               ".address_size 64\n"
                               ".visible .entry poke (.param .u64 address)\n"
                               "{\n"
                               "  .reg .u64 %target;\n"
                               "  ld.param.u64 %target, [address];\n"
                               "  st.global.u32 [%target], 1;\n"
                               "  ret;\n"
                               "}\n";

static void
poke (guint64 address, CumemStream *stream)
{
  const CumemDriver *driver = cumem_context_get_gpu (test_context ())->driver;
  CUstream handle = (CUstream) (guintptr) cumem_stream_get_handle (stream);
  void *parameters[] = { &address };
  static CUfunction function;
  static CUmodule module;

  test_ok (cumem_context_push (test_context (), &error));
  if (module == NULL)
    {
      g_assert_cmpint (driver->ModuleLoadData (&module, poke_ptx), ==, CUDA_SUCCESS);
      g_assert_cmpint (driver->ModuleGetFunction (&function, module, "poke"), ==, CUDA_SUCCESS);
    }
  g_assert_cmpint (driver->LaunchKernel (function, 1, 1, 1, 1, 1, 1, 0, handle, parameters, NULL), ==, CUDA_SUCCESS);
  test_ok (cumem_context_pop (test_context (), &error));
}

static gboolean
set_flag (gpointer flag)
{
  g_atomic_int_set ((gboolean *) flag, TRUE);
  return G_SOURCE_REMOVE;
}

static void
never_runs (gpointer unused)
{
  g_assert_not_reached ();
}

static void
test_pending_calls (void)
{
  g_autoptr (CumemMemory) device = test_memory_new_filled (CUMEM_MEMORY_KIND_DEVICE, SIZE, 1);
  g_autoptr (CumemMemory) pinned = test_memory_new_filled (CUMEM_MEMORY_KIND_PINNED, SIZE, 2);
  g_autoptr (CumemMemory) registered = test_memory_new (CUMEM_MEMORY_KIND_REGISTERED, SIZE);
  g_autoptr (CumemMemory) other = test_memory_new (CUMEM_MEMORY_KIND_DEVICE, SIZE);
  g_autoptr (CumemStream) stream = test_stream_new ();
  g_autoptr (GBytes) byte = g_bytes_new_static ("x", 1);
  g_autoptr (CumemEvent) event = NULL;
  g_autoptr (GSource) source = NULL;
  g_autoptr (TestGate) gate = NULL;
  GAsyncResult *results[7] = { NULL };
  gboolean dispatched = FALSE;
  gboolean destroyed = FALSE;

  if (!test_is_emulated ())
    poke (cumem_memory_get_address (other), stream);
  test_ok (cumem_stream_synchronize (stream, &error));

  test_ok (cumem_memory_begin_access (device, CUMEM_ACCESS_WRITE, stream, &error));
  gate = test_gate_new (stream);
  if (!test_is_emulated ())
    poke (ILLEGAL_ADDRESS, stream);
  test_ok (cumem_memory_end_access (device, CUMEM_ACCESS_WRITE, stream, &error));
  test_ok (cumem_memory_copy_from (pinned, device, stream, &error));
  test_ok (cumem_memory_copy_from (registered, device, stream, &error));
  test_ok (cumem_stream_call (stream, never_runs, &destroyed, (GDestroyNotify) set_flag, &error));
  test_ok (event = cumem_stream_record (stream, &error));

  source = cumem_event_create_source (event);
  g_source_set_callback (source, set_flag, &dispatched, NULL);
  g_source_attach (source, NULL);
  cumem_stream_synchronize_async (stream, NULL, test_store_result, &results[0]);
  cumem_event_synchronize_async (event, NULL, test_store_result, &results[1]);
  cumem_memory_synchronize_async (device, NULL, test_store_result, &results[2]);
  cumem_memory_copy_from_async (other, device, NULL, test_store_result, &results[3]);
  cumem_memory_read_bytes_async (pinned, 0, SIZE, NULL, test_store_result, &results[4]);
  cumem_memory_set_async (device, byte, NULL, test_store_result, &results[5]);
  cumem_memory_write_bytes_async (device, 0, byte, NULL, test_store_result, &results[6]);

  if (test_is_emulated ())
    {
      test_ok (cumem_emulator_configure ("fail-at=1,fail-as=context-lost", &error));
      test_fails (cumem_stream_query (stream, &error), CUMEM_ERROR_CONTEXT_LOST);
    }
  test_gate_open (gate);

  test_fails_saying (cumem_stream_synchronize_finish (stream, test_await (&results[0]), &error),
                     CUMEM_ERROR_CONTEXT_LOST, "*CUDA_ERROR_ILLEGAL_ADDRESS*");
  test_fails (cumem_event_synchronize_finish (event, test_await (&results[1]), &error), CUMEM_ERROR_CONTEXT_LOST);
  test_fails (cumem_memory_synchronize_finish (device, test_await (&results[2]), &error), CUMEM_ERROR_CONTEXT_LOST);
  test_fails (cumem_memory_copy_from_finish (other, test_await (&results[3]), &error), CUMEM_ERROR_CONTEXT_LOST);
  test_fails (cumem_memory_read_bytes_finish (pinned, test_await (&results[4]), &error), CUMEM_ERROR_CONTEXT_LOST);
  test_fails (cumem_memory_set_finish (device, test_await (&results[5]), &error), CUMEM_ERROR_CONTEXT_LOST);
  test_fails (cumem_memory_write_bytes_finish (device, test_await (&results[6]), &error), CUMEM_ERROR_CONTEXT_LOST);
  for (gsize i = 0; i < G_N_ELEMENTS (results); i++)
    g_object_unref (results[i]);
  while (!dispatched)
    g_main_context_iteration (NULL, TRUE);
  test_eventually (g_atomic_int_get (&destroyed));

  /* Reading memory whose pending writes were lost fails, instead of returning stale bytes. */
  test_fails (cumem_memory_read_bytes (pinned, 0, SIZE, &error), CUMEM_ERROR_CONTEXT_LOST);
  test_fails (cumem_memory_map (registered, CUMEM_ACCESS_READ, &error), CUMEM_ERROR_CONTEXT_LOST);
  test_fails (cumem_memory_read_bytes (device, 0, SIZE, &error), CUMEM_ERROR_CONTEXT_LOST);
  test_fails (cumem_device_memory_new (test_context (), 77 * MIB, &error), CUMEM_ERROR_CONTEXT_LOST);
  test_fails (cumem_context_synchronize (test_context (), &error), CUMEM_ERROR_CONTEXT_LOST);
}

int
main (int argc, char **argv)
{
  test_init (&argc, &argv);
  g_test_add_func ("/lost-context/pending-calls", test_pending_calls);

  return g_test_run ();
}
