/* An async call sees shared bytes as they were at the call, whatever the other library does next. */

#include "config.h"

#include "tests/support/files.h"
#include "tests/support/foreign.h"

#include <string.h>

#define SIZE MIB
#define STALL_MS 30

static GBytes *
filled_bytes (gsize size, guint8 value)
{
  return g_bytes_new_take (memset (g_malloc (size), value, size), size);
}

static void
assert_read (CumemMemory *memory, GAsyncResult **result, guint8 value)
{
  g_autoptr (GBytes) bytes = NULL, expected = filled_bytes (SIZE, value);

  test_ok (bytes = cumem_memory_read_bytes_finish (memory, test_await (result), &error));
  test_assert_same (g_bytes_get_data (bytes, NULL), g_bytes_get_data (expected, NULL), SIZE);
}

static void
test_later_kernels (gconstpointer data)
{
  g_autoptr (TestFolder) folder = test_folder_new (NULL);
  g_autoptr (GFile) file = test_folder_file (folder, "saved", NULL);
  g_autoptr (CumemStream) foreign = test_stream_new ();
  g_autoptr (CumemMemory) memory = test_memory_new (GPOINTER_TO_INT (data), SIZE);
  g_autoptr (CumemMemory) host = test_memory_new (CUMEM_MEMORY_KIND_HOST, SIZE);
  g_autoptr (GAsyncResult) saved = NULL, read = NULL, copied = NULL;
  g_autoptr (GBytes) ones = filled_bytes (SIZE, 1);
  G_GNUC_UNUSED g_auto (TestExport) export = test_export (memory, foreign);

  test_stall (foreign, STALL_MS);
  test_kernel_fill (foreign, memory, 1);
  cumem_memory_save_file_async (memory, file, NULL, NULL, NULL, NULL, test_store_result, &saved);
  test_kernel_fill (foreign, memory, 2);
  cumem_memory_read_bytes_async (memory, 0, SIZE, NULL, test_store_result, &read);
  test_kernel_fill (foreign, memory, 3);
  cumem_memory_copy_from_async (host, memory, NULL, test_store_result, &copied);
  test_kernel_fill (foreign, memory, 4);

  test_ok (cumem_memory_save_file_finish (memory, test_await (&saved), &error));
  test_assert_file (file, ones);
  assert_read (memory, &read, 2);
  test_ok (cumem_memory_copy_from_finish (host, test_await (&copied), &error));
  test_assert_filled (host, 3);
  test_assert_filled (memory, 4);
}

static void
test_batch (void)
{
  enum
  {
    N = 40,
    PART = 1001
  };
  g_autoptr (TestFolder) folder = test_folder_new (NULL);
  g_autoptr (GFile) file = test_folder_file (folder, "saved", NULL);
  g_autoptr (CumemStream) foreign = test_stream_new ();
  g_autoptr (CumemBatch) batch = cumem_batch_new ();
  g_autoptr (GAsyncResult) result = NULL;
  g_autoptr (GBytes) expected = NULL;
  guint8 bytes[N][PART];
  CumemMemory *memories[N];
  TestExport exports[N];

  for (guint i = 0; i < N; i++)
    {
      memories[i] = test_memory_new (i % 4 == 0 ? CUMEM_MEMORY_KIND_PINNED : CUMEM_MEMORY_KIND_DEVICE, PART);
      exports[i] = test_export (memories[i], foreign);
      test_ok (cumem_batch_add_store (batch, file, (goffset) i * PART, memories[i], &error));
      memset (bytes[i], (int) i, PART);
    }

  test_stall (foreign, STALL_MS);
  for (guint i = 0; i < N; i++)
    test_kernel_fill (foreign, memories[i], (guint8) i);
  cumem_batch_run_async (batch, NULL, NULL, NULL, NULL, test_store_result, &result);
  for (guint i = 0; i < N; i++)
    test_kernel_fill (foreign, memories[i], 99);

  test_ok (cumem_batch_run_finish (batch, test_await (&result), &error));
  expected = g_bytes_new_static (bytes, sizeof bytes);
  test_assert_file (file, expected);
  for (guint i = 0; i < N; i++)
    {
      g_autoptr (CumemMemory) memory = memories[i];
      G_GNUC_UNUSED g_auto (TestExport) export = exports[i];

      test_assert_filled (memory, 99);
    }
}

static void
test_later_kernels_on_a_tensor (void)
{
  const gint64 count = SIZE / 2, stride = 2;
  g_autoptr (CumemStream) foreign = test_stream_new ();
  g_autoptr (CumemMemory) memory = test_memory_new (CUMEM_MEMORY_KIND_DEVICE, SIZE);
  g_autoptr (CumemTensor) odd = cumem_tensor_new_strided (memory, CUMEM_DTYPE_UINT8, &count, 1, &stride, 1, 1, NULL);
  g_autoptr (GBytes) bytes = NULL, ones = filled_bytes (count, 1);
  g_autoptr (GAsyncResult) read = NULL;
  G_GNUC_UNUSED g_auto (TestExport) export = test_export (memory, foreign);

  test_stall (foreign, STALL_MS);
  test_kernel_fill (foreign, memory, 1);
  cumem_tensor_read_bytes_async (odd, NULL, test_store_result, &read);
  test_kernel_fill (foreign, memory, 2);

  test_ok (bytes = cumem_tensor_read_bytes_finish (odd, test_await (&read), &error));
  g_assert_true (g_bytes_equal (bytes, ones));
}

static void
test_code_on_the_cpu (void)
{
  g_autoptr (CumemMemory) memory = test_memory_new_filled (CUMEM_MEMORY_KIND_HOST, SIZE, 1);
  g_autoptr (GAsyncResult) read = NULL;
  G_GNUC_UNUSED g_auto (TestExport) export = test_export (memory, NULL);

  cumem_memory_read_bytes_async (memory, 0, SIZE, NULL, test_store_result, &read);
  memset ((gpointer) (guintptr) cumem_memory_get_address (memory), 2, SIZE);
  assert_read (memory, &read, 1);
}

/* One half is the other library's at once, and the other when its write has completed. Neither change may be read. */
static void
test_behind_a_write (void)
{
  g_autoptr (CumemStream) foreign = test_stream_new (), gated = test_stream_new ();
  g_autoptr (CumemMemory) memory = test_memory_new_filled (CUMEM_MEMORY_KIND_DEVICE, SIZE, 1);
  g_autoptr (CumemMemory) low = test_view (memory, 0, SIZE / 2), high = test_view (memory, SIZE / 2, SIZE / 2);
  g_autoptr (CumemMemory) pinned = test_memory_new (CUMEM_MEMORY_KIND_PINNED, SIZE / 2);
  g_autoptr (CumemMemory) host = test_memory_new (CUMEM_MEMORY_KIND_HOST, SIZE / 2);
  g_autoptr (GAsyncResult) staged = NULL, written = NULL, read = NULL;
  G_GNUC_UNUSED g_auto (TestExport) export = test_export (memory, foreign);

  test_ok (cumem_memory_set_uint8 (low, 0, NULL, &error));
  test_stall (gated, 3 * STALL_MS);
  test_ok (cumem_memory_set_uint8 (pinned, 1, gated, &error));
  cumem_memory_copy_from_async (host, pinned, NULL, test_store_result, &staged);
  cumem_memory_copy_from_async (low, host, NULL, test_store_result, &written);
  cumem_memory_read_bytes_async (memory, 0, SIZE, NULL, test_store_result, &read);

  test_kernel_fill (foreign, high, 2);
  test_ok (cumem_memory_copy_from_finish (low, test_await (&written), &error));
  test_kernel_fill (foreign, low, 2);

  test_ok (cumem_memory_copy_from_finish (host, test_await (&staged), &error));
  assert_read (memory, &read, 1);
  test_assert_filled (memory, 2);
}

/* These would run on the CPU if no other library knew the bytes. */
static void
test_writes_keep_stream_order (void)
{
  g_autoptr (CumemStream) foreign = test_stream_new ();
  g_autoptr (CumemMemory) memory = test_memory_new (CUMEM_MEMORY_KIND_PINNED, 3 * SIZE);
  g_autoptr (CumemMemory) first = test_view (memory, 0, SIZE), shifted = test_view (memory, 1, SIZE);
  g_autoptr (GBytes) pattern = g_bytes_new_static ("abc", 3);
  g_autoptr (GAsyncResult) filled = NULL, copied = NULL;
  G_GNUC_UNUSED g_auto (TestExport) export = test_export (memory, foreign);

  test_stall (foreign, STALL_MS);
  cumem_memory_set_async (memory, pattern, NULL, test_store_result, &filled);
  cumem_memory_copy_from_async (first, shifted, NULL, test_store_result, &copied);
  test_kernel_fill (foreign, memory, 5);

  test_ok (cumem_memory_set_finish (memory, test_await (&filled), &error));
  test_ok (cumem_memory_copy_from_finish (first, test_await (&copied), &error));
  test_assert_filled (memory, 5);
}

static void
test_full_device (void)
{
  g_autoptr (CumemContext) context = cumem_context_new_emulated (2 * MIB, NULL);
  g_autoptr (CumemStream) foreign = cumem_stream_new (context, NULL);
  g_autoptr (CumemMemory) whole = test_memory_new_in (context, CUMEM_MEMORY_KIND_DEVICE, 2 * MIB);
  g_autoptr (CumemMemory) memory = test_view (whole, 0, SIZE);
  g_autoptr (GAsyncResult) read = NULL;
  G_GNUC_UNUSED g_auto (TestExport) export = test_export (memory, foreign);

  test_stall (foreign, STALL_MS);
  test_kernel_fill (foreign, memory, 1);
  cumem_memory_read_bytes_async (memory, 0, SIZE, NULL, test_store_result, &read);
  test_kernel_fill (foreign, memory, 2);
  assert_read (memory, &read, 1);
}

/* Bytes of which only a part is page-locked cannot be copied in stream order, so the caller waits. */
static void
test_caller_waits (void)
{
  g_autofree guint8 *bytes = g_malloc0 (SIZE);
  g_autoptr (CumemStream) foreign = test_stream_new ();
  g_autoptr (CumemMemory) half = CUMEM_MEMORY (cumem_registered_memory_new_for_address (
      test_context (), (guintptr) bytes, SIZE / 2, CUMEM_ACCESS_READ_WRITE, NULL, NULL));
  g_autoptr (CumemMemory) whole = CUMEM_MEMORY (
      cumem_host_memory_new_for_address (test_context (), (guintptr) bytes, SIZE, CUMEM_ACCESS_READ_WRITE, NULL, NULL));
  g_autoptr (GAsyncResult) read = NULL;
  G_GNUC_UNUSED g_auto (TestExport) export = test_export (half, foreign);

  test_stall (foreign, STALL_MS);
  cumem_memory_read_bytes_async (whole, 0, SIZE, NULL, test_store_result, &read);
  test_kernel_fill (foreign, half, 2);
  assert_read (whole, &read, 0);
  test_assert_filled (half, 2);
}

int
main (int argc, char **argv)
{
  test_init (&argc, &argv);

  g_test_add_data_func ("/snapshots/later-kernels/device", GINT_TO_POINTER (CUMEM_MEMORY_KIND_DEVICE),
                        test_later_kernels);
  g_test_add_data_func ("/snapshots/later-kernels/pinned", GINT_TO_POINTER (CUMEM_MEMORY_KIND_PINNED),
                        test_later_kernels);
  g_test_add_data_func ("/snapshots/later-kernels/managed", GINT_TO_POINTER (CUMEM_MEMORY_KIND_MANAGED),
                        test_later_kernels);
  g_test_add_func ("/snapshots/batch", test_batch);
  g_test_add_func ("/snapshots/later-kernels/tensor", test_later_kernels_on_a_tensor);
  g_test_add_func ("/snapshots/code-on-the-cpu", test_code_on_the_cpu);
  g_test_add_func ("/snapshots/behind-a-write", test_behind_a_write);
  g_test_add_func ("/snapshots/writes-keep-stream-order", test_writes_keep_stream_order);
  g_test_add_func ("/snapshots/full-device", test_full_device);
  g_test_add_func ("/snapshots/caller-waits", test_caller_waits);

  return g_test_run ();
}
