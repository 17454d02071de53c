/* Decompresses a gzip file straight into GPU memory, without knowing its size or holding it in RAM.
 *
 *   gunzip [FILE.gz]
 *
 * With no file it compresses a sample first, and checks the result. */

#include <cumem/cumem.h>
#include <locale.h>

#define SPLICE_AND_CLOSE (G_OUTPUT_STREAM_SPLICE_CLOSE_SOURCE | G_OUTPUT_STREAM_SPLICE_CLOSE_TARGET)

static CumemMemory *
gunzip (CumemContext *context, GFile *file, GError **error)
{
  g_autoptr (GZlibDecompressor) decompressor = g_zlib_decompressor_new (G_ZLIB_COMPRESSOR_FORMAT_GZIP);
  g_autoptr (CumemStream) stream = cumem_stream_new (context, error);
  g_autoptr (GFileInputStream) compressed = stream != NULL ? g_file_read (file, NULL, error) : NULL;
  g_autoptr (GInputStream) decompressed = NULL;
  g_autoptr (CumemBuffer) buffer = NULL;
  g_autoptr (GOutputStream) output = NULL;

  if (compressed == NULL)
    return NULL;

  /* On a stream, each piece crosses the bus while the CPU decompresses the next. */
  buffer = cumem_buffer_new (cumem_context_get_pool (context, CUMEM_MEMORY_KIND_DEVICE), stream);
  output = cumem_output_stream_new_for_buffer (buffer);
  decompressed = g_converter_input_stream_new (G_INPUT_STREAM (compressed), G_CONVERTER (decompressor));
  if (g_output_stream_splice (output, decompressed, SPLICE_AND_CLOSE, NULL, error) < 0)
    return NULL;

  return cumem_buffer_get_memory (buffer, error);
}

static GBytes *
gunzip_and_report (GFile *file, GError **error)
{
  CumemContext *context = cumem_context_get_default (error);
  g_autoptr (CumemMemory) memory = context != NULL ? gunzip (context, file, error) : NULL;
  GBytes *bytes = memory != NULL ? cumem_memory_read_bytes (memory, 0, cumem_memory_get_size (memory), error) : NULL;
  g_autofree char *checksum = NULL;

  if (bytes == NULL)
    return NULL;

  checksum = g_compute_checksum_for_bytes (G_CHECKSUM_SHA256, bytes);
  g_print ("%zu bytes on %s, SHA-256 %s\n", g_bytes_get_size (bytes),
           cumem_device_get_name (cumem_context_get_device (context)), checksum);
  return bytes;
}

static GBytes *
make_sample (void)
{
  GString *text = g_string_new (NULL);

  for (guint64 i = 0; i < 100000; i++)
    g_string_append_printf (text, "%" G_GUINT64_FORMAT ",%" G_GUINT64_FORMAT "\n", i, i * i);
  return g_string_free_to_bytes (text);
}

static gboolean
gzip (GBytes *bytes, GOutputStream *file, GError **error)
{
  g_autoptr (GZlibCompressor) compressor = g_zlib_compressor_new (G_ZLIB_COMPRESSOR_FORMAT_GZIP, 1);
  g_autoptr (GOutputStream) output = g_converter_output_stream_new (file, G_CONVERTER (compressor));
  g_autoptr (GInputStream) input = g_memory_input_stream_new_from_bytes (bytes);

  return g_output_stream_splice (output, input, SPLICE_AND_CLOSE, NULL, error) >= 0;
}

static gboolean
run_on_sample (GError **error)
{
  g_autoptr (GBytes) sample = make_sample ();
  g_autoptr (GFileIOStream) io = NULL;
  g_autoptr (GFile) file = g_file_new_tmp ("sample-XXXXXX.gz", &io, error);
  g_autoptr (GBytes) result = NULL;

  if (file == NULL)
    return FALSE;
  if (gzip (sample, g_io_stream_get_output_stream (G_IO_STREAM (io)), error))
    result = gunzip_and_report (file, error);
  g_file_delete (file, NULL, NULL);

  if (result == NULL)
    return FALSE;
  if (g_bytes_equal (result, sample))
    return TRUE;

  g_set_error_literal (error, G_IO_ERROR, G_IO_ERROR_FAILED, "The bytes on the GPU differ from the sample");
  return FALSE;
}

static gboolean
run_on_file (const char *argument, GError **error)
{
  g_autoptr (GFile) file = g_file_new_for_commandline_arg (argument);
  g_autoptr (GBytes) result = gunzip_and_report (file, error);

  return result != NULL;
}

int
main (int argc, char **argv)
{
  g_autoptr (GError) error = NULL;

  setlocale (LC_ALL, "");
  if (argc > 1 ? run_on_file (argv[1], &error) : run_on_sample (&error))
    return 0;

  g_printerr ("%s\n", error->message);
  return 1;
}
