#include "config.h"

#include "cumem/cumem-input-stream.h"

#include "cumem/objects/common/cumem-task-private.h"
#include "cumem/objects/io/cumem-stream-cursor-private.h"

/**
 * SECTION:cumem-input-stream
 * @title: CumemInputStream
 * @short_description: A GIO stream that reads a memory
 *
 * Reads a #CumemMemory of any kind from its start to its end, wherever GIO takes a #GInputStream. It is a #GSeekable,
 * within the memory's size. Reads keep call order with all other work on the same bytes, and fail as
 * cumem_memory_read() does.
 *
 * A blocking read also comes after the work on #CumemInputStream:stream. An async read, like Cumem's other async
 * calls, uses no stream, and blocks no thread while it waits. As with every GIO stream, one call runs at a time, from
 * any thread.
 *
 * |[<!-- language="C" -->
 * g_autoptr (GInputStream) input = cumem_input_stream_new (memory, NULL);
 *
 * g_output_stream_splice (compressor, input, G_OUTPUT_STREAM_SPLICE_CLOSE_TARGET, NULL, &error);
 * ]|
 */

struct _CumemInputStream
{
  GInputStream parent_instance;

  CumemStreamCursor cursor;
};

static void seekable_init (GSeekableIface *iface);

G_DEFINE_FINAL_TYPE_WITH_CODE (CumemInputStream, cumem_input_stream, G_TYPE_INPUT_STREAM,
                               G_IMPLEMENT_INTERFACE (G_TYPE_SEEKABLE, seekable_init))

static CumemStreamCursor *
get_cursor (gpointer self)
{
  return &CUMEM_INPUT_STREAM (self)->cursor;
}

static gssize
input_read (GInputStream *self, void *data, gsize count, GCancellable *cancellable, GError **error)
{
  return cumem_stream_cursor_read (get_cursor (self), data, count, cancellable, error);
}

static void
input_read_async (GInputStream *self, void *data, gsize count, int priority, GCancellable *cancellable,
                  GAsyncReadyCallback callback, gpointer user_data)
{
  GTask *task = cumem_task_new (self, input_read_async, cancellable, callback, user_data);

  g_task_set_priority (task, priority);
  cumem_stream_cursor_transfer_async (get_cursor (self), CUMEM_ACCESS_READ, &(GOutputVector){ data, count }, 1, task);
}

static gssize
input_skip (GInputStream *self, gsize count, GCancellable *cancellable, GError **error)
{
  if (g_cancellable_set_error_if_cancelled (cancellable, error))
    return -1;

  return cumem_stream_cursor_skip (get_cursor (self), count);
}

/* GIO's default implementation would read the bytes. */
static void
input_skip_async (GInputStream *self, gsize count, int priority, GCancellable *cancellable,
                  GAsyncReadyCallback callback, gpointer user_data)
{
  g_autoptr (GTask) task = cumem_task_new (self, input_skip_async, cancellable, callback, user_data);

  g_task_set_priority (task, priority);
  if (g_task_return_error_if_cancelled (task))
    return;

  g_task_set_check_cancellable (task, FALSE);
  g_task_return_int (task, cumem_stream_cursor_skip (get_cursor (self), count));
}

static gssize
input_finish (GInputStream *self, GAsyncResult *result, GError **error)
{
  return g_task_propagate_int (G_TASK (result), error);
}

/* There is nothing to do, and GIO's default implementation would use a thread for that. */
static void
input_close_async (GInputStream *self, int priority, GCancellable *cancellable, GAsyncReadyCallback callback,
                   gpointer user_data)
{
  cumem_task_complete (cumem_task_new (self, input_close_async, cancellable, callback, user_data), NULL);
}

static gboolean
input_close_finish (GInputStream *self, GAsyncResult *result, GError **error)
{
  return g_task_propagate_boolean (G_TASK (result), error);
}

static goffset
seekable_tell (GSeekable *self)
{
  return cumem_stream_cursor_tell (get_cursor (self));
}

static gboolean
seekable_can_seek (GSeekable *self)
{
  return TRUE;
}

static gboolean
seekable_seek (GSeekable *self, goffset offset, GSeekType type, GCancellable *cancellable, GError **error)
{
  if (!g_input_stream_set_pending (G_INPUT_STREAM (self), error))
    return FALSE;

  g_input_stream_clear_pending (G_INPUT_STREAM (self));
  return cumem_stream_cursor_seek (get_cursor (self), offset, type, error);
}

static void
seekable_init (GSeekableIface *iface)
{
  iface->tell = seekable_tell;
  iface->can_seek = seekable_can_seek;
  iface->seek = seekable_seek;
  cumem_stream_cursor_forbid_truncation (iface);
}

static void
cumem_input_stream_finalize (GObject *object)
{
  cumem_stream_cursor_clear (get_cursor (object));

  G_OBJECT_CLASS (cumem_input_stream_parent_class)->finalize (object);
}

static void
cumem_input_stream_get_property (GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  cumem_stream_cursor_get_property (get_cursor (object), id, value);
}

static void
cumem_input_stream_set_property (GObject *object, guint id, const GValue *value, GParamSpec *pspec)
{
  cumem_stream_cursor_set_property (get_cursor (object), id, value);
}

static void
cumem_input_stream_class_init (CumemInputStreamClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);
  GInputStreamClass *stream_class = G_INPUT_STREAM_CLASS (klass);

  object_class->finalize = cumem_input_stream_finalize;
  object_class->get_property = cumem_input_stream_get_property;
  object_class->set_property = cumem_input_stream_set_property;

  stream_class->read_fn = input_read;
  stream_class->read_async = input_read_async;
  stream_class->read_finish = input_finish;
  stream_class->skip = input_skip;
  stream_class->skip_async = input_skip_async;
  stream_class->skip_finish = input_finish;
  stream_class->close_async = input_close_async;
  stream_class->close_finish = input_close_finish;

  /**
   * CumemInputStream:memory:
   *
   * The memory that is read.
   *
   * Since: 0.1
   */
  g_object_class_install_property (object_class, CUMEM_CURSOR_PROP_MEMORY,
                                   cumem_stream_cursor_param_spec ("memory", CUMEM_TYPE_MEMORY));

  /**
   * CumemInputStream:stream:
   *
   * The stream whose work a blocking read comes after, or %NULL.
   *
   * Since: 0.1
   */
  g_object_class_install_property (object_class, CUMEM_CURSOR_PROP_STREAM,
                                   cumem_stream_cursor_param_spec ("stream", CUMEM_TYPE_STREAM));
}

static void
cumem_input_stream_init (CumemInputStream *self)
{
}

/**
 * cumem_input_stream_new:
 * @memory: the memory to read
 * @stream: (nullable): the stream to read on, or %NULL
 *
 * Makes a GIO stream positioned at the start of @memory. This function is thread-safe.
 *
 * Returns: (transfer full): a #CumemInputStream
 * Since: 0.1
 */
GInputStream *
cumem_input_stream_new (CumemMemory *memory, CumemStream *stream)
{
  g_return_val_if_fail (CUMEM_IS_MEMORY (memory), NULL);
  g_return_val_if_fail (stream == NULL || CUMEM_IS_STREAM (stream), NULL);

  return g_object_new (CUMEM_TYPE_INPUT_STREAM, "memory", memory, "stream", stream, NULL);
}

/**
 * cumem_input_stream_get_memory:
 * @self: an input stream
 *
 * Gets #CumemInputStream:memory. This function is thread-safe.
 *
 * Returns: (transfer none): the memory
 * Since: 0.1
 */
CumemMemory *
cumem_input_stream_get_memory (CumemInputStream *self)
{
  g_return_val_if_fail (CUMEM_IS_INPUT_STREAM (self), NULL);

  return self->cursor.memory;
}

/**
 * cumem_input_stream_get_stream:
 * @self: an input stream
 *
 * Gets #CumemInputStream:stream. This function is thread-safe.
 *
 * Returns: (transfer none) (nullable): the stream
 * Since: 0.1
 */
CumemStream *
cumem_input_stream_get_stream (CumemInputStream *self)
{
  g_return_val_if_fail (CUMEM_IS_INPUT_STREAM (self), NULL);

  return self->cursor.stream;
}
