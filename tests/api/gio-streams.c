/* CumemInputStream and CumemOutputStream. */

#include "config.h"

#include "tests/support/support.h"

#define SPLICE_CLOSE (G_OUTPUT_STREAM_SPLICE_CLOSE_SOURCE | G_OUTPUT_STREAM_SPLICE_CLOSE_TARGET)
#define SIZE (100 * KIB + 3)

static void
splice_all (GOutputStream *output, GInputStream *input, gboolean async, gsize expected)
{
  g_autoptr (GAsyncResult) result = NULL;

  if (!async)
    {
      test_ok (g_output_stream_splice (output, input, SPLICE_CLOSE, NULL, &error) == (gssize) expected);
      return;
    }

  g_output_stream_splice_async (output, input, SPLICE_CLOSE, G_PRIORITY_DEFAULT, NULL, test_store_result, &result);
  test_ok (g_output_stream_splice_finish (output, test_await (&result), &error) == (gssize) expected);
}

/* Bytes into a memory, on into a buffer, and out again: blocking and async, with and without a stream. */
static void
test_splice (CumemMemoryKind kind)
{
  for (guint i = 0; i < 4; i++)
    {
      g_autoptr (CumemStream) stream = i % 2 == 0 ? NULL : test_stream_new ();
      g_autoptr (GBytes) bytes = test_random_bytes (SIZE);
      g_autoptr (CumemMemory) memory = test_memory_new (kind, SIZE);
      g_autoptr (CumemBuffer) buffer =
          cumem_buffer_new (cumem_context_get_pool (test_context (), CUMEM_MEMORY_KIND_DEVICE), stream);
      g_autoptr (GInputStream) plain = g_memory_input_stream_new_from_bytes (bytes);
      g_autoptr (GOutputStream) output = cumem_output_stream_new (memory, stream);
      g_autoptr (GInputStream) input = cumem_input_stream_new (memory, stream);
      g_autoptr (GOutputStream) appender = cumem_output_stream_new_for_buffer (buffer);
      g_autoptr (CumemMemory) contents = NULL;

      splice_all (output, plain, i >= 2, SIZE);
      test_assert_contents (memory, bytes);

      splice_all (appender, input, i >= 2, SIZE);
      test_ok (contents = cumem_buffer_get_memory (buffer, &error));
      test_assert_contents (contents, bytes);
    }
}

#define assert_seeks(stream, offset, type, position)                                                                   \
  G_STMT_START                                                                                                         \
  {                                                                                                                    \
    test_ok (g_seekable_seek (G_SEEKABLE (stream), offset, type, NULL, &error));                                       \
    g_assert_cmpint (g_seekable_tell (G_SEEKABLE (stream)), ==, position);                                             \
  }                                                                                                                    \
  G_STMT_END

static void
check_bounds (GSeekable *stream)
{
  const struct
  {
    goffset offset;
    GSeekType type;
  } outside[] = { { -1, G_SEEK_SET }, { 11, G_SEEK_SET },         { 1, G_SEEK_END },
                  { -5, G_SEEK_CUR }, { G_MAXINT64, G_SEEK_CUR }, { G_MININT64, G_SEEK_END } };

  g_assert_true (g_seekable_can_seek (stream));
  assert_seeks (stream, 0, G_SEEK_END, 10);
  assert_seeks (stream, -6, G_SEEK_CUR, 4);

  for (guint i = 0; i < G_N_ELEMENTS (outside); i++)
    test_fails_in (g_seekable_seek (stream, outside[i].offset, outside[i].type, NULL, &error), G_IO_ERROR,
                   G_IO_ERROR_INVALID_ARGUMENT, "*10 bytes*");
  g_assert_cmpint (g_seekable_tell (stream), ==, 4);

  g_assert_false (g_seekable_can_truncate (stream));
  test_fails_in (g_seekable_truncate (stream, 0, NULL, &error), G_IO_ERROR, G_IO_ERROR_NOT_SUPPORTED, "?*");
}

static void
test_seek (CumemMemoryKind kind)
{
  g_autoptr (CumemMemory) memory = test_memory_new_filled (kind, 10, '.');
  g_autoptr (GOutputStream) output = cumem_output_stream_new (memory, NULL);
  g_autoptr (GInputStream) input = cumem_input_stream_new (memory, NULL);
  g_autoptr (GAsyncResult) result = NULL;
  char text[20] = { 0 };

  check_bounds (G_SEEKABLE (output));
  test_ok (g_output_stream_write (output, "abc", 3, NULL, &error) == 3);
  assert_seeks (output, 1, G_SEEK_SET, 1);
  test_ok (g_output_stream_write (output, "x", 1, NULL, &error) == 1);
  test_assert_data (memory, ".x..abc...", 10);

  check_bounds (G_SEEKABLE (input));
  test_ok (g_input_stream_skip (input, 1, NULL, &error) == 1);
  test_ok (g_input_stream_read (input, text, sizeof text, NULL, &error) == 5);
  g_assert_cmpstr (text, ==, "bc...");
  test_ok (g_input_stream_read (input, text, sizeof text, NULL, &error) == 0);

  assert_seeks (input, -3, G_SEEK_END, 7);
  g_input_stream_skip_async (input, 100, G_PRIORITY_DEFAULT, NULL, test_store_result, &result);
  test_ok (g_input_stream_skip_finish (input, test_await (&result), &error) == 3);

  test_ok (g_input_stream_close (input, NULL, &error));
  test_fails_in (g_seekable_seek (G_SEEKABLE (input), 0, G_SEEK_SET, NULL, &error), G_IO_ERROR, G_IO_ERROR_CLOSED, "*");
}

static void
test_no_space (CumemMemoryKind kind)
{
  for (gsize size = 0; size <= 4; size += 4)
    {
      g_autoptr (CumemMemory) memory = test_memory_new_filled (kind, 6, '.');
      g_autoptr (CumemMemory) part = test_view (memory, 0, size);
      g_autoptr (GOutputStream) output = cumem_output_stream_new (part, NULL);
      g_autoptr (GAsyncResult) result = NULL;
      gsize written = 0;

      test_fails_in (g_output_stream_write_all (output, "abcdef", 6, &written, NULL, &error), G_IO_ERROR,
                     G_IO_ERROR_NO_SPACE, "*more bytes*");
      g_assert_cmpuint (written, ==, size);

      g_output_stream_write_async (output, "x", 1, G_PRIORITY_DEFAULT, NULL, test_store_result, &result);
      test_fails_in (g_output_stream_write_finish (output, test_await (&result), &error) >= 0, G_IO_ERROR,
                     G_IO_ERROR_NO_SPACE, "*1 more*");
      test_assert_data (memory, size == 0 ? "......" : "abcd..", 6);
    }
}

static void
test_queued (void)
{
  g_autoptr (CumemStream) stream = test_stream_new ();
  g_autoptr (CumemMemory) memory = test_memory_new_filled (CUMEM_MEMORY_KIND_DEVICE, 8, '.');
  g_autoptr (GOutputStream) output = cumem_output_stream_new (memory, stream);
  g_autoptr (TestGate) gate = NULL;
  char text[] = "wxyz";

  test_ok (g_output_stream_write (output, "abcd", 4, NULL, &error) == 4);
  test_ok (g_output_stream_flush (output, NULL, &error));
  test_ok (cumem_stream_query (stream, &error));

  /* Neither the write nor dropping the object waits, and the caller's bytes are free at once. */
  gate = test_gate_new (stream);
  test_ok (g_output_stream_write (output, text, 4, NULL, &error) == 4);
  text[0] = '!';
  g_clear_object (&output);

  test_gate_open (gate);
  test_assert_data (memory, "abcdwxyz", 8);
}

static void
test_close_waits (void)
{
  for (guint async = 0; async < 2; async++)
    {
      g_autoptr (CumemStream) stream = test_stream_new ();
      g_autoptr (CumemMemory) memory = test_memory_new (CUMEM_MEMORY_KIND_DEVICE, 4);
      g_autoptr (GOutputStream) output = cumem_output_stream_new (memory, stream);
      g_autoptr (GAsyncResult) result = NULL;

      test_stall (stream, 30);
      test_ok (g_output_stream_write (output, "abcd", 4, NULL, &error) == 4);
      if (async)
        g_output_stream_close_async (output, G_PRIORITY_DEFAULT, NULL, test_store_result, &result);
      test_ok (async ? g_output_stream_close_finish (output, test_await (&result), &error)
                     : g_output_stream_close (output, NULL, &error));
      test_ok (cumem_stream_query (stream, &error));
    }
}

/* A copy into pinned bytes could be queued, but a read must have arrived. */
static void
test_read_into_pinned (void)
{
  g_autoptr (CumemStream) stream = test_stream_new ();
  g_autoptr (CumemMemory) memory = test_memory_new (CUMEM_MEMORY_KIND_DEVICE, 4);
  g_autoptr (CumemMemory) pinned = test_memory_new_filled (CUMEM_MEMORY_KIND_PINNED, 4, 0);
  g_autoptr (GInputStream) input = cumem_input_stream_new (memory, stream);
  gpointer bytes;

  test_ok (bytes = cumem_memory_map (pinned, CUMEM_ACCESS_READ_WRITE, &error));
  test_stall (stream, 30);
  test_ok (cumem_memory_set_uint8 (memory, 'a', stream, &error));
  test_ok (g_input_stream_read (input, bytes, 4, NULL, &error) == 4);
  test_assert_same (bytes, "aaaa", 4);
  cumem_memory_unmap (pinned, CUMEM_ACCESS_READ_WRITE);
}

static void
test_async_read_keeps_order (void)
{
  g_autoptr (CumemStream) stream = test_stream_new ();
  g_autoptr (CumemMemory) memory = test_memory_new_filled (CUMEM_MEMORY_KIND_DEVICE, 4, '.');
  g_autoptr (GInputStream) input = cumem_input_stream_new (memory, NULL);
  g_autoptr (TestGate) gate = test_gate_new (stream);
  g_autoptr (GAsyncResult) result = NULL;
  char text[5] = { 0 };

  test_ok (cumem_memory_set_uint8 (memory, 'a', stream, &error));
  g_input_stream_read_async (input, text, 4, G_PRIORITY_DEFAULT, NULL, test_store_result, &result);
  test_run_loop (10);
  g_assert_null (result);
  test_fails_in (g_seekable_seek (G_SEEKABLE (input), 0, G_SEEK_SET, NULL, &error), G_IO_ERROR, G_IO_ERROR_PENDING,
                 "*");

  test_gate_open (gate);
  test_ok (cumem_memory_set_uint8 (memory, 'b', NULL, &error));
  test_ok (g_input_stream_read_finish (input, test_await (&result), &error) == 4);
  g_assert_cmpstr (text, ==, "aaaa");
}

static CumemBuffer *
buffer_new (CumemMemoryKind kind, CumemStream *stream)
{
  return cumem_buffer_new (cumem_context_get_pool (test_context (), kind), stream);
}

static void
assert_buffer (CumemBuffer *buffer, gconstpointer expected, gsize size)
{
  g_autoptr (CumemMemory) contents = NULL;

  test_ok (contents = cumem_buffer_get_memory (buffer, &error));
  test_assert_data (contents, expected, size);
}

/* The async write comes first whatever follows it, and whether or not the contents have to move. */
static void
test_async_append_keeps_order (CumemMemoryKind kind)
{
  g_autoptr (CumemStream) stream = test_stream_new ();
  g_autoptr (CumemBuffer) buffer =
      buffer_new (kind == CUMEM_MEMORY_KIND_REGISTERED ? CUMEM_MEMORY_KIND_HOST : kind, NULL);
  g_autoptr (GOutputStream) output = cumem_output_stream_new_for_buffer (buffer);
  g_autoptr (GByteArray) expected = g_byte_array_new ();

  for (guint i = 0; i < 40; i++)
    {
      g_autoptr (GBytes) first = test_random_bytes (1 + i * 97);
      g_autoptr (GBytes) second = test_random_bytes (5);
      g_autoptr (CumemMemory) source = test_memory_new_with (kind, second);
      g_autoptr (GAsyncResult) result = NULL;
      gsize size = g_bytes_get_size (first);

      cumem_buffer_set_stream (buffer, i % 3 == 0 ? stream : NULL);
      g_output_stream_write_bytes_async (output, first, G_PRIORITY_DEFAULT, NULL, test_store_result, &result);
      g_byte_array_append (expected, g_bytes_get_data (first, NULL), size);
      g_assert_cmpuint (cumem_buffer_get_size (buffer), ==, expected->len);

      if (i % 4 == 0)
        assert_buffer (buffer, expected->data, expected->len);
      if (i % 4 == 1)
        test_ok (cumem_buffer_resize (buffer, g_byte_array_set_size (expected, expected->len - 3)->len, &error));
      test_ok (i % 2 == 0 ? cumem_buffer_append (buffer, source, &error)
                          : cumem_buffer_append_bytes (buffer, second, &error));
      g_byte_array_append (expected, g_bytes_get_data (second, NULL), 5);

      test_ok (g_output_stream_write_bytes_finish (output, test_await (&result), &error) == (gssize) size);
      assert_buffer (buffer, expected->data, expected->len);
    }
}

/* It moves the contents behind a write that is held back, and outlives a cancellation and the buffer's close. */
static void
test_async_append_does_not_wait (void)
{
  g_autoptr (CumemStream) stream = test_stream_new ();
  g_autoptr (CumemBuffer) buffer = buffer_new (CUMEM_MEMORY_KIND_DEVICE, stream);
  g_autoptr (GOutputStream) output = cumem_output_stream_new_for_buffer (buffer);
  g_autoptr (GCancellable) cancellable = g_cancellable_new ();
  g_autoptr (GBytes) bytes = test_random_bytes (SIZE);
  g_autoptr (CumemMemory) contents = NULL;
  g_autoptr (CumemMemory) head = NULL;
  g_autoptr (CumemMemory) tail = NULL;
  g_autoptr (GAsyncResult) result = NULL;
  g_autoptr (TestGate) gate = NULL;
  const GOutputVector vector = { g_bytes_get_data (bytes, NULL), SIZE };
  gsize written = 0;

  test_ok (cumem_buffer_resize (buffer, 4, &error));
  test_ok (contents = cumem_buffer_get_memory (buffer, &error));
  gate = test_gate_new (stream);
  test_ok (cumem_memory_set_uint8 (contents, 'a', stream, &error));
  g_clear_object (&contents);

  g_output_stream_writev_async (output, &vector, 1, G_PRIORITY_DEFAULT, cancellable, test_store_result, &result);
  g_cancellable_cancel (cancellable);
  test_ok (contents = cumem_buffer_get_memory (buffer, &error));
  cumem_buffer_close (buffer);
  test_run_loop (10);
  g_assert_null (result);

  test_gate_open (gate);
  test_ok (g_output_stream_writev_finish (output, test_await (&result), &written, &error));
  g_assert_cmpuint (written, ==, SIZE);
  head = test_view (contents, 0, 4);
  tail = test_view (contents, 4, SIZE);
  test_assert_filled (head, 'a');
  test_assert_contents (tail, bytes);
}

static gboolean
write_and_await (GOutputStream *output, gconstpointer data, gsize size, GCancellable *cancellable, GError **error)
{
  g_autoptr (GAsyncResult) result = NULL;

  g_output_stream_write_async (output, data, size, G_PRIORITY_DEFAULT, cancellable, test_store_result, &result);
  return g_output_stream_write_finish (output, test_await (&result), error) == (gssize) size;
}

static void
test_async_append_refused (void)
{
  g_autoptr (GCancellable) cancelled = g_cancellable_new ();
  g_autofree guint8 *large = g_malloc0 (2 * MIB);
  g_autoptr (CumemPool) pool = NULL;
  g_autoptr (CumemBuffer) buffer = NULL;
  g_autoptr (GOutputStream) output = NULL;
  g_autoptr (CumemMemory) view = NULL;

  test_ok (pool = cumem_pool_new (test_context (), CUMEM_MEMORY_KIND_PINNED, &error));
  cumem_pool_set_limit (pool, MIB);
  buffer = cumem_buffer_new (pool, NULL);
  output = cumem_output_stream_new_for_buffer (buffer);
  test_ok (write_and_await (output, "abcd", 4, NULL, &error));

  g_cancellable_cancel (cancelled);
  test_fails_in (write_and_await (output, "x", 1, cancelled, &error), G_IO_ERROR, G_IO_ERROR_CANCELLED, "*");
  test_fails (write_and_await (output, large, 2 * MIB, NULL, &error), CUMEM_ERROR_OUT_OF_MEMORY);

  /* The bracket is first on the contents that would move, and then on the place of the new bytes. */
  test_ok (view = cumem_buffer_get_memory (buffer, &error));
  test_ok (cumem_memory_begin_access (view, CUMEM_ACCESS_WRITE, NULL, &error));
  test_fails (write_and_await (output, large, SIZE, NULL, &error), CUMEM_ERROR_BUSY);
  test_ok (cumem_buffer_resize (buffer, 3, &error));
  test_fails (write_and_await (output, "x", 1, NULL, &error), CUMEM_ERROR_BUSY);
  test_ok (cumem_memory_end_access (view, CUMEM_ACCESS_WRITE, NULL, &error));
  assert_buffer (buffer, "abc", 3);

  cumem_buffer_close (buffer);
  test_fails (write_and_await (output, "x", 1, NULL, &error), CUMEM_ERROR_CLOSED);
}

static void
test_async_writev (void)
{
  const GOutputVector vectors[] = { { "ab", 2 }, { NULL, 0 }, { "cde", 3 }, { "fg", 2 } };
  g_autoptr (CumemMemory) memory = test_memory_new_filled (CUMEM_MEMORY_KIND_DEVICE, 4, '.');
  g_autoptr (CumemBuffer) buffer = buffer_new (CUMEM_MEMORY_KIND_DEVICE, NULL);
  g_autoptr (GOutputStream) output = cumem_output_stream_new (memory, NULL);
  g_autoptr (GOutputStream) appender = cumem_output_stream_new_for_buffer (buffer);
  g_autoptr (GAsyncResult) result = NULL;
  gsize written = 0;

  g_output_stream_writev_async (appender, vectors, 4, G_PRIORITY_DEFAULT, NULL, test_store_result, &result);
  test_ok (cumem_buffer_append_data (buffer, "h", 1, &error));
  assert_buffer (buffer, "abcdefgh", 8);
  test_fails_in (g_output_stream_flush (appender, NULL, &error), G_IO_ERROR, G_IO_ERROR_PENDING, "*");
  test_ok (g_output_stream_writev_finish (appender, test_await (&result), &written, &error));
  g_assert_cmpuint (written, ==, 7);
  test_ok (g_output_stream_close (appender, NULL, &error));

  g_clear_object (&result);
  g_output_stream_writev_async (appender, vectors, 4, G_PRIORITY_DEFAULT, NULL, test_store_result, &result);
  test_fails_in (g_output_stream_writev_finish (appender, test_await (&result), NULL, &error), G_IO_ERROR,
                 G_IO_ERROR_CLOSED, "*");

  g_clear_object (&result);
  g_output_stream_writev_async (output, vectors, 4, G_PRIORITY_DEFAULT, NULL, test_store_result, &result);
  test_ok (cumem_memory_write (memory, 2, "x", 1, &error));
  test_ok (g_output_stream_writev_finish (output, test_await (&result), &written, &error));
  g_assert_cmpuint (written, ==, 4);
  g_assert_cmpint (g_seekable_tell (G_SEEKABLE (output)), ==, 4);
  test_assert_data (memory, "abxd", 4);

  g_clear_object (&result);
  g_output_stream_writev_async (output, vectors, 4, G_PRIORITY_DEFAULT, NULL, test_store_result, &result);
  test_fails_in (g_output_stream_writev_finish (output, test_await (&result), NULL, &error), G_IO_ERROR,
                 G_IO_ERROR_NO_SPACE, "*");
}

static void
test_refusals (void)
{
  g_autoptr (GBytes) bytes = g_bytes_new ("abcd", 4);
  g_autoptr (CumemMemory) memory = CUMEM_MEMORY (cumem_host_memory_new_for_bytes (test_context (), bytes, NULL));
  g_autoptr (GOutputStream) output = cumem_output_stream_new (memory, NULL);
  g_autoptr (GInputStream) input = cumem_input_stream_new (memory, NULL);
  g_autoptr (GInputStream) bare = g_object_new (CUMEM_TYPE_INPUT_STREAM, NULL);
  g_autoptr (GCancellable) cancelled = g_cancellable_new ();
  char byte;

  g_cancellable_cancel (cancelled);
  test_fails_in (g_input_stream_read (input, &byte, 1, cancelled, &error) >= 0, G_IO_ERROR, G_IO_ERROR_CANCELLED, "*");
  test_fails (g_output_stream_write (output, "x", 1, NULL, &error) >= 0, CUMEM_ERROR_READ_ONLY);
  test_fails (g_input_stream_read (bare, &byte, 1, NULL, &error) >= 0, CUMEM_ERROR_CLOSED);

  cumem_memory_close (memory);
  test_fails (g_input_stream_read (input, &byte, 1, NULL, &error) >= 0, CUMEM_ERROR_CLOSED);
  g_assert_cmpint (g_seekable_tell (G_SEEKABLE (input)), ==, 0);
  g_assert_cmpint (g_seekable_tell (G_SEEKABLE (output)), ==, 0);
}

static void
test_properties (void)
{
  g_autoptr (CumemStream) stream = test_stream_new ();
  g_autoptr (CumemMemory) memory = test_memory_new (CUMEM_MEMORY_KIND_DEVICE, 4);
  g_autoptr (CumemBuffer) buffer =
      cumem_buffer_new (cumem_context_get_pool (test_context (), CUMEM_MEMORY_KIND_HOST), NULL);
  g_autoptr (GInputStream) input = cumem_input_stream_new (memory, stream);
  g_autoptr (GOutputStream) output = cumem_output_stream_new (memory, stream);
  g_autoptr (GOutputStream) appender = cumem_output_stream_new_for_buffer (buffer);
  g_autoptr (GObject) got_memory = NULL;
  g_autoptr (GObject) got_stream = NULL;
  g_autoptr (GObject) got_buffer = NULL;

  g_assert_true (cumem_input_stream_get_memory (CUMEM_INPUT_STREAM (input)) == memory);
  g_assert_true (cumem_input_stream_get_stream (CUMEM_INPUT_STREAM (input)) == stream);
  g_assert_true (cumem_output_stream_get_memory (CUMEM_OUTPUT_STREAM (output)) == memory);
  g_assert_true (cumem_output_stream_get_stream (CUMEM_OUTPUT_STREAM (output)) == stream);
  g_assert_true (cumem_output_stream_get_buffer (CUMEM_OUTPUT_STREAM (appender)) == buffer);

  g_object_get (input, "memory", &got_memory, NULL);
  g_object_get (output, "stream", &got_stream, NULL);
  g_object_get (appender, "buffer", &got_buffer, NULL);
  g_assert_true (got_memory == G_OBJECT (memory) && got_stream == G_OBJECT (stream) && got_buffer == G_OBJECT (buffer));

  test_ok (g_output_stream_write (appender, "abc", 3, NULL, &error) == 3);
  g_assert_cmpint (g_seekable_tell (G_SEEKABLE (appender)), ==, 3);
  test_fails_in (g_seekable_seek (G_SEEKABLE (appender), 0, G_SEEK_SET, NULL, &error), G_IO_ERROR,
                 G_IO_ERROR_NOT_SUPPORTED, "*buffer*");
}

int
main (int argc, char **argv)
{
  test_init (&argc, &argv);

  test_add_for_kinds ("/gio-streams/splice", test_splice);
  test_add_for_kinds ("/gio-streams/seek", test_seek);
  test_add_for_kinds ("/gio-streams/no-space", test_no_space);
  g_test_add_func ("/gio-streams/queued", test_queued);
  g_test_add_func ("/gio-streams/close-waits", test_close_waits);
  g_test_add_func ("/gio-streams/read-into-pinned", test_read_into_pinned);
  g_test_add_func ("/gio-streams/async-read-keeps-order", test_async_read_keeps_order);
  test_add_for_kinds ("/gio-streams/async-append-keeps-order", test_async_append_keeps_order);
  g_test_add_func ("/gio-streams/async-append-does-not-wait", test_async_append_does_not_wait);
  g_test_add_func ("/gio-streams/async-append-refused", test_async_append_refused);
  g_test_add_func ("/gio-streams/async-writev", test_async_writev);
  g_test_add_func ("/gio-streams/refusals", test_refusals);
  g_test_add_func ("/gio-streams/properties", test_properties);

  return g_test_run ();
}
