/* Files, buffers, GIO streams, tensors, arrays, and memory that others know. */

#include "config.h"

#include "tests/stress/faults/scenarios.h"

#include <unistd.h>

/* Past the capacity from which a device buffer grows in place. */
#define IN_PLACE (16 * MIB)

static void
delete_file (GFile *file)
{
  test_ok (g_file_delete (file, NULL, &error));
  g_object_unref (file);
}

typedef GFile TemporaryFile;
G_DEFINE_AUTOPTR_CLEANUP_FUNC (TemporaryFile, delete_file)

static TemporaryFile *
noisy_file_new (gsize size)
{
  g_autoptr (GFileIOStream) io = NULL;
  GFile *file;

  test_ok (file = g_file_new_tmp (NULL, &io, &error));
  test_ok (
      g_output_stream_write_all (g_io_stream_get_output_stream (G_IO_STREAM (io)), noise, size, NULL, NULL, &error));
  return file;
}

static gboolean
load_file (CumemContext *context, CumemStream *stream, GError **error)
{
  g_autoptr (TemporaryFile) file = noisy_file_new (SMALL);
  g_autoptr (CumemMemory) memory = NULL;
  g_autoptr (CumemMemory) part = NULL;
  g_autoptr (GAsyncResult) result = NULL;

  TRY (memory = CUMEM_MEMORY (cumem_device_memory_new_from_file (context, file, NULL, error)));
  TRY (expect (memory, noise, error));
  TRY (part = cumem_memory_view (memory, 0, 100, error));
  cumem_memory_load_file_async (part, file, 7, NULL, NULL, NULL, NULL, test_store_result, &result);
  return cumem_memory_load_file_finish (part, test_await (&result), error) && expect (part, noise + 7, error);
}

/* The file is the new one or the old one. */
static gboolean
check_saved (GFile *file, gboolean saved)
{
  g_autoptr (GBytes) contents = NULL;

  test_ok (contents = g_file_load_bytes (file, NULL, NULL, &error));
  g_assert_cmpmem (g_bytes_get_data (contents, NULL), g_bytes_get_size (contents), noise, saved ? SMALL : 10);
  return saved;
}

static gboolean
save_file (CumemContext *context, CumemStream *stream, GError **error)
{
  g_autoptr (TemporaryFile) first = noisy_file_new (10);
  g_autoptr (TemporaryFile) second = noisy_file_new (10);
  g_autoptr (CumemMemory) memory = NULL;
  g_autoptr (GAsyncResult) result = NULL;

  TRY (memory = noisy_memory_new (context, CUMEM_MEMORY_KIND_DEVICE, SMALL, error));
  TRY (check_saved (first, cumem_memory_save_file (memory, first, NULL, NULL, NULL, error)));
  cumem_memory_save_file_async (memory, second, NULL, NULL, NULL, NULL, test_store_result, &result);
  return check_saved (second, cumem_memory_save_file_finish (memory, test_await (&result), error));
}

/* Each route, with enough short entries for the staging ring's kernel, and a source that is written too. */
static gboolean
batch (CumemContext *context, CumemStream *stream, GError **error)
{
  g_autoptr (TemporaryFile) input = noisy_file_new (SMALL);
  g_autoptr (TemporaryFile) output = noisy_file_new (10);
  g_autoptr (CumemBatch) self = g_object_new (CUMEM_TYPE_BATCH, "replace", TRUE, NULL);
  g_autoptr (CumemMemory) device = NULL, pinned = NULL, host = NULL;
  g_autoptr (GAsyncResult) result = NULL;
  CumemRange halves[2][16];

  for (gsize i = 0, size = SMALL / 32; i < 32; i++)
    halves[i % 2][i / 2] = (CumemRange){ i * size, i * size, size };

  TRY (device = noisy_memory_new (context, CUMEM_MEMORY_KIND_DEVICE, SMALL, error));
  TRY (pinned = test_memory_try_new (context, CUMEM_MEMORY_KIND_PINNED, SMALL, error));
  TRY (host = test_memory_try_new (context, CUMEM_MEMORY_KIND_HOST, SMALL, error));
  TRY (cumem_batch_add_store (self, output, 0, device, error) &&
       cumem_batch_add_load_ranges (self, device, input, halves[0], 16, error) &&
       cumem_batch_add_ranges (self, pinned, device, halves[1], 16, error) &&
       cumem_batch_add_ranges (self, pinned, device, halves[0], 16, error) &&
       cumem_batch_add_ranges (self, host, device, halves[1], 16, error) &&
       cumem_batch_add_load_ranges (self, host, input, halves[0], 16, error));

  TRY (check_saved (output, cumem_batch_run (self, stream, NULL, NULL, NULL, error)));
  TRY (expect (device, noise, error) && expect (pinned, noise, error) && expect (host, noise, error));
  cumem_batch_run_async (self, NULL, NULL, NULL, NULL, test_store_result, &result);
  return cumem_batch_run_finish (self, test_await (&result), error) && expect (pinned, noise, error);
}

static gboolean
expect_buffer (CumemBuffer *buffer, gsize size, GError **error)
{
  g_autoptr (CumemMemory) contents = NULL;
  g_autoptr (CumemMemory) start = NULL;

  TRY (contents = cumem_buffer_get_memory (buffer, error));
  TRY (start = cumem_memory_view (contents, 0, size, error));
  return expect (start, noise, error);
}

static gboolean
buffer_growth (CumemContext *context, CumemStream *stream, GError **error)
{
  g_autoptr (CumemBuffer) buffer =
      cumem_buffer_new (cumem_context_get_pool (context, CUMEM_MEMORY_KIND_DEVICE), stream);
  g_autoptr (GBytes) bytes = g_bytes_new_static (noise + 100, SMALL);
  g_autoptr (CumemMemory) memory = NULL;

  TRY (memory = noisy_memory_new (context, CUMEM_MEMORY_KIND_PINNED, 100, error));
  TRY (cumem_buffer_append (buffer, memory, error) && cumem_buffer_append_bytes (buffer, bytes, error));
  cumem_buffer_set_stream (buffer, NULL);
  return cumem_buffer_resize (buffer, 3 * SMALL, error) && expect_buffer (buffer, SMALL + 100, error);
}

static gboolean
buffer_in_place (CumemContext *context, CumemStream *stream, GError **error)
{
  g_autoptr (CumemBuffer) buffer =
      cumem_buffer_new (cumem_context_get_pool (context, CUMEM_MEMORY_KIND_DEVICE), stream);

  return cumem_buffer_append_data (buffer, noise, 100, error) && cumem_buffer_reserve (buffer, IN_PLACE, error) &&
         cumem_buffer_reserve (buffer, IN_PLACE + 1, error) && expect_buffer (buffer, 100, error);
}

static gboolean
gio_streams (CumemContext *context, CumemStream *stream, GError **error)
{
  g_autoptr (CumemMemory) source = NULL;
  g_autoptr (CumemMemory) destination = NULL;
  g_autoptr (GInputStream) input = NULL;
  g_autoptr (GOutputStream) output = NULL;

  TRY (source = noisy_memory_new (context, CUMEM_MEMORY_KIND_DEVICE, SMALL, error));
  TRY (destination = test_memory_try_new (context, CUMEM_MEMORY_KIND_DEVICE, SMALL, error));
  input = cumem_input_stream_new (source, stream);
  output = cumem_output_stream_new (destination, stream);
  TRY (g_output_stream_splice (output, input, G_OUTPUT_STREAM_SPLICE_CLOSE_TARGET, NULL, error) >= 0);
  return expect (destination, noise, error);
}

static const gint64 square[] = { 32, 32 };

static CumemTensor *
tensor_new (CumemContext *context, CumemMemoryKind kind, gboolean noisy, GError **error)
{
  g_autoptr (CumemMemory) memory =
      noisy ? noisy_memory_new (context, kind, SMALL, error) : test_memory_try_new (context, kind, SMALL, error);

  return memory != NULL ? cumem_tensor_new (memory, CUMEM_DTYPE_UINT32, square, 2, error) : NULL;
}

static gboolean
tensors (CumemContext *context, CumemStream *stream, GError **error)
{
  g_autoptr (GBytes) pattern = g_bytes_new_static (noise, 4);
  g_autoptr (CumemTensor) source = NULL;
  g_autoptr (CumemTensor) pitched = NULL;
  g_autoptr (CumemTensor) turned = NULL;
  g_autoptr (CumemTensor) result = NULL;

  TRY (source = tensor_new (context, CUMEM_MEMORY_KIND_HOST, TRUE, error));
  TRY (result = tensor_new (context, CUMEM_MEMORY_KIND_PINNED, FALSE, error));
  TRY (pitched = cumem_tensor_new_pitched (context, CUMEM_DTYPE_UINT32, square, 2, error));
  TRY (turned = cumem_tensor_transpose (pitched, 0, 1, error));
  TRY (cumem_tensor_copy_from (turned, source, stream, error) &&
       cumem_tensor_copy_from (result, turned, stream, error));
  TRY (expect (cumem_tensor_get_memory (result), noise, error));
  TRY (cumem_tensor_set (pitched, pattern, stream, error) && cumem_tensor_copy_from (result, pitched, NULL, error));
  return expect_pattern (cumem_tensor_get_memory (result), noise, 4, error);
}

static gboolean
arrays (CumemContext *context, CumemStream *stream, GError **error)
{
  g_autoptr (GBytes) pattern = g_bytes_new_static (noise, 4);
  g_autoptr (CumemTensor) source = NULL;
  g_autoptr (CumemTensor) result = NULL;
  g_autoptr (CumemArray) array = NULL;

  TRY (source = tensor_new (context, CUMEM_MEMORY_KIND_DEVICE, TRUE, error));
  TRY (result = tensor_new (context, CUMEM_MEMORY_KIND_HOST, FALSE, error));
  TRY (array = cumem_array_new (context, CUMEM_DTYPE_UINT32, 1, 32, 32, 0, CUMEM_ARRAY_FLAGS_NONE, error));
  TRY (cumem_array_copy_from (array, source, stream, error) && cumem_array_copy_to (array, result, NULL, error));
  TRY (expect (cumem_tensor_get_memory (result), noise, error));
  TRY (cumem_array_set (array, pattern, stream, error) && cumem_array_copy_to (array, source, stream, error));
  return expect_pattern (cumem_tensor_get_memory (source), noise, 4, error);
}

static gboolean
dlpack (CumemContext *context, CumemStream *stream, GError **error)
{
  g_autoptr (CumemTensor) tensor = NULL;
  g_autoptr (CumemTensor) imported = NULL;
  g_autoptr (CumemExport) export = NULL;
  gpointer managed;

  TRY (tensor = tensor_new (context, CUMEM_MEMORY_KIND_DEVICE, TRUE, error));
  TRY (managed = cumem_tensor_to_dlpack (tensor, CUMEM_DLPACK_FLAGS_NONE, stream, error));
  TRY (imported = cumem_tensor_new_from_dlpack (context, managed, CUMEM_DLPACK_FLAGS_NONE, NULL, error));
  TRY (expect (cumem_tensor_get_memory (imported), noise, error));
  g_clear_object (&imported);
  g_clear_object (&tensor);
  TRY (cumem_pool_trim (cumem_context_get_pool (context, CUMEM_MEMORY_KIND_DEVICE), error));

  TRY (tensor = tensor_new (context, CUMEM_MEMORY_KIND_PINNED, TRUE, error));
  TRY (export = cumem_export_new_for_cpu (tensor, error));
  test_assert_same ((gpointer) (guintptr) cumem_export_get_address (export), noise, SMALL);
  return TRUE;
}

static gboolean
share (CumemContext *context, CumemMemoryKind kind, GError **error)
{
  g_autoptr (CumemMemory) memory = NULL;
  g_autoptr (CumemMemory) imported = NULL;
  g_autoptr (GVariant) description = NULL;
  int fd;

  TRY (memory =
           cumem_pool_alloc (cumem_context_get_pool (context, kind), SMALL, CUMEM_ALLOC_FLAGS_SHAREABLE, NULL, error));
  TRY (cumem_memory_write (memory, 0, noise, SMALL, error));
  TRY ((fd = cumem_memory_export_fd (memory, &description, error)) >= 0);
  /* With the exporter gone, the import maps the bytes anew. */
  g_clear_object (&memory);
  imported = cumem_context_import_fd (context, fd, description, error);
  close (fd);
  return imported != NULL && expect (imported, noise, error);
}

static gboolean
share_device (CumemContext *context, CumemStream *stream, GError **error)
{
  return share (context, CUMEM_MEMORY_KIND_DEVICE, error);
}

static gboolean
share_pinned (CumemContext *context, CumemStream *stream, GError **error)
{
  return share (context, CUMEM_MEMORY_KIND_PINNED, error);
}

const Scenario data_scenarios[] = {
  { "load-file", load_file },
  { "save-file", save_file },
  { "batch", batch },
  { "buffer-growth", buffer_growth },
  { "buffer-in-place", buffer_in_place },
  { "gio-streams", gio_streams },
  { "tensors", tensors },
  { "arrays", arrays },
  { "dlpack", dlpack },
  { "share-device", share_device },
  { "share-pinned", share_pinned },
  { NULL },
};
