/* Blocking calls that the function of cumem_set_interrupt_func() ends. */

#include "config.h"

#include <fcntl.h>
#include <glib/gstdio.h>
#include <sys/stat.h>

#include "tests/support/files.h"

#define SIZE (64 * KIB)

static GThread *caller;
static guint n_asked;
static gboolean answer;
static CumemBuffer *busy_buffer;

static gboolean
on_interrupt (void)
{
  g_assert_true (g_thread_self () == caller);
  n_asked++;

  if (busy_buffer != NULL)
    {
      g_assert_cmpuint (cumem_buffer_get_size (busy_buffer), ==, SIZE);
      test_fails (cumem_buffer_resize (busy_buffer, 0, &error), CUMEM_ERROR_BUSY);
      cumem_buffer_close (busy_buffer);
    }
  return answer;
}

static void
answer_with (gboolean value)
{
  caller = g_thread_self ();
  n_asked = 0;
  answer = value;
  cumem_set_interrupt_func (on_interrupt);
}

#define assert_interrupted(call)                                                                                       \
  G_STMT_START                                                                                                         \
  {                                                                                                                    \
    answer_with (TRUE);                                                                                                \
    test_fails_in (call, G_IO_ERROR, G_IO_ERROR_CANCELLED, "*interrupted*");                                           \
    cumem_set_interrupt_func (NULL);                                                                                   \
  }                                                                                                                    \
  G_STMT_END

static void
fill (CumemMemory *memory, guint8 value, CumemStream *stream)
{
  test_ok (cumem_memory_set_uint8 (memory, value, stream, &error));
}

static void
test_waits (void)
{
  g_autoptr (CumemStream) stream = test_stream_new ();
  g_autoptr (CumemMemory) memory = test_memory_new_filled (CUMEM_MEMORY_KIND_DEVICE, SIZE, 1);
  g_autoptr (CumemMemory) dropped = test_memory_new (CUMEM_MEMORY_KIND_DEVICE, 64 * MIB);
  g_autoptr (TestGate) gate = test_gate_new (stream);
  g_autoptr (CumemEvent) event = NULL;

  fill (memory, 2, stream);
  test_ok (event = cumem_stream_record (stream, &error));

  assert_interrupted (cumem_memory_synchronize (memory, &error));
  assert_interrupted (cumem_stream_synchronize (stream, &error));
  assert_interrupted (cumem_event_synchronize (event, &error));
  assert_interrupted (cumem_context_synchronize (test_context (), &error));

  fill (dropped, 2, stream);
  g_clear_object (&dropped);
  assert_interrupted (cumem_pool_trim (cumem_context_get_pool (test_context (), CUMEM_MEMORY_KIND_DEVICE), &error));

  test_gate_open (gate);
  test_assert_filled (memory, 2);
}

/* The interrupted write has replaced the gated one in the history, so later calls follow that only through it. */
static void
test_keeps_order (void)
{
  g_autoptr (CumemStream) stream = test_stream_new ();
  g_autoptr (CumemStream) other = test_stream_new ();
  g_autoptr (CumemMemory) memory = test_memory_new_filled (CUMEM_MEMORY_KIND_DEVICE, SIZE, 1);
  g_autoptr (CumemMemory) host = test_memory_new_filled (CUMEM_MEMORY_KIND_HOST, SIZE, 9);
  g_autoptr (TestGate) gate = test_gate_new (stream);
  g_autoptr (GAsyncResult) result = NULL;

  fill (memory, 2, stream);
  assert_interrupted (cumem_memory_copy_from (memory, host, stream, &error));
  assert_interrupted (cumem_memory_set_uint8 (memory, 3, NULL, &error));
  assert_interrupted (cumem_memory_set_uint8 (memory, 4, other, &error));
  assert_interrupted (cumem_memory_read_bytes (memory, 0, SIZE, &error));

  cumem_memory_synchronize_async (memory, NULL, test_store_result, &result);
  test_run_loop (30);
  g_assert_null (result);

  test_gate_open (gate);
  test_assert_filled (memory, 2);
  test_ok (cumem_memory_synchronize_finish (memory, test_await (&result), &error));
}

static void
test_goes_on (void)
{
  g_autoptr (CumemStream) stream = test_stream_new ();
  g_autoptr (CumemMemory) memory = test_memory_new_filled (CUMEM_MEMORY_KIND_DEVICE, SIZE, 1);
  gint64 start = g_get_monotonic_time ();

  answer_with (FALSE);
  for (guint i = 0; i < 100; i++)
    fill (memory, 1, NULL);
  test_stall (stream, 500);
  fill (memory, 2, stream);
  test_assert_filled (memory, 2);
  cumem_set_interrupt_func (NULL);

  g_assert_cmpuint (n_asked, >, 0);
  g_assert_cmpuint (n_asked, <=, (g_get_monotonic_time () - start) / (20 * G_TIME_SPAN_MILLISECOND));
}

static void
test_silent_pipe (void)
{
  g_autoptr (TestFolder) folder = test_folder_new (NULL);
  g_autoptr (GFile) file = test_folder_file (folder, "pipe", NULL);
  g_autoptr (CumemMemory) memory = test_memory_new (CUMEM_MEMORY_KIND_DEVICE, SIZE);
  int writer;

  g_assert_no_errno (mkfifo (g_file_peek_path (file), 0600));
  g_assert_no_errno (writer = open (g_file_peek_path (file), O_RDWR | O_CLOEXEC));
  assert_interrupted (cumem_memory_load_file (memory, file, 0, NULL, NULL, NULL, &error));
  g_assert_no_errno (write (writer, "x", 1));
  assert_interrupted (cumem_memory_load_file (memory, file, 0, NULL, NULL, NULL, &error));
  g_close (writer, NULL);
}

static void
dawdle (goffset done, goffset total, gpointer data)
{
  g_usleep (25 * G_TIME_SPAN_MILLISECOND);
}

static void
test_save (CumemMemoryKind kind)
{
  g_autoptr (TestFolder) folder = test_folder_new (NULL);
  g_autoptr (GBytes) old = test_random_bytes (10);
  g_autoptr (GFile) file = test_folder_file (folder, "file", old);
  g_autoptr (GFile) remote = test_remote_file_new (file);
  g_autoptr (CumemMemory) memory = test_memory_new_filled (kind, 12 * MIB, 1);

  /* A file that is not native is written by the calling thread alone. */
  assert_interrupted (cumem_memory_save_file (memory, remote, NULL, dawdle, NULL, &error));
  test_assert_file (file, old);
  g_assert_cmpuint (test_folder_count (folder), ==, 1);
}

/* Fresh pages make the work slow. It is repeated until the function is asked, in case the machine is very fast. */
static gboolean
work_on_cpu (gboolean copies, GError **error)
{
  for (guint i = 0; i < 100; i++)
    {
      g_autoptr (CumemMemory) source = test_memory_new (CUMEM_MEMORY_KIND_HOST, 512 * MIB);
      g_autoptr (CumemMemory) memory = test_memory_new (CUMEM_MEMORY_KIND_HOST, 512 * MIB);

      if (copies ? !cumem_memory_copy_from (memory, source, NULL, error)
                 : !cumem_memory_set_uint8 (memory, 1, NULL, error))
        return FALSE;
    }
  return TRUE;
}

static void
test_cpu_work (void)
{
  g_setenv ("CUMEM_THREADS", "1", TRUE);
  assert_interrupted (work_on_cpu (FALSE, &error));
  assert_interrupted (work_on_cpu (TRUE, &error));
}

static void
test_buffer_reentry (void)
{
  g_autoptr (CumemStream) stream = test_stream_new ();
  g_autoptr (CumemMemory) memory = test_memory_new_filled (CUMEM_MEMORY_KIND_DEVICE, SIZE, 1);
  g_autoptr (CumemBuffer) buffer =
      cumem_buffer_new (cumem_context_get_pool (test_context (), CUMEM_MEMORY_KIND_DEVICE), NULL);
  g_autoptr (TestGate) gate = NULL;

  test_ok (cumem_buffer_reserve (buffer, 2 * SIZE, &error) && cumem_buffer_append (buffer, memory, &error));
  gate = test_gate_new (stream);
  fill (memory, 2, stream);

  busy_buffer = buffer;
  assert_interrupted (cumem_buffer_append (buffer, memory, &error));
  busy_buffer = NULL;
  g_assert_cmpuint (cumem_buffer_get_capacity (buffer), ==, 0);
}

int
main (int argc, char **argv)
{
  test_init (&argc, &argv);

  g_test_add_func ("/interrupts/waits", test_waits);
  g_test_add_func ("/interrupts/keeps-order", test_keeps_order);
  g_test_add_func ("/interrupts/goes-on", test_goes_on);
  g_test_add_func ("/interrupts/silent-pipe", test_silent_pipe);
  test_add_for_kinds ("/interrupts/save", test_save);
  test_add_isolated ("/interrupts/cpu-work", test_cpu_work);
  g_test_add_func ("/interrupts/buffer-reentry", test_buffer_reentry);

  return g_test_run ();
}
