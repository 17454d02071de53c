#include "config.h"

#include "cumem/cumem-output-stream.h"

#include <glib/gi18n-lib.h>

#include "cumem/objects/common/cumem-task-private.h"
#include "cumem/objects/io/cumem-buffer-private.h"
#include "cumem/objects/io/cumem-stream-cursor-private.h"

/**
 * SECTION:cumem-output-stream
 * @title: CumemOutputStream
 * @short_description: A GIO stream that writes a memory or appends to a buffer
 *
 * Writes a #CumemMemory of any kind from its start, wherever GIO takes a #GOutputStream. It is a #GSeekable, within
 * the memory's size. A write that crosses the end is cut short, and the next is %G_IO_ERROR_NO_SPACE. Writes keep call
 * order with all other work on the same bytes, and fail as cumem_memory_write() does.
 *
 * With a #CumemOutputStream:stream, a blocking write is queued there, and a small one does not wait. Flushing or
 * closing then waits for that stream; dropping the object does not. An async write, like Cumem's other async
 * calls, takes its place in call order at once, uses no stream and completes when the bytes have arrived.
 *
 * One made by cumem_output_stream_new_for_buffer() appends instead, on the buffer's stream, and cannot seek. An async
 * write grows the buffer before it returns, and from then on cannot be cancelled. As with every GIO stream, one call
 * runs at a time, from any thread.
 *
 * |[<!-- language="C" -->
 * g_autoptr (GOutputStream) output = cumem_output_stream_new_for_buffer (buffer);
 *
 * g_output_stream_splice (output, download, G_OUTPUT_STREAM_SPLICE_CLOSE_TARGET, NULL, &error);
 * ]|
 */

struct _CumemOutputStream
{
  GOutputStream parent_instance;

  CumemStreamCursor cursor;
  CumemBuffer *buffer;    /* if set, writes append to it and the cursor is unused */
  CumemStream *unflushed; /* where writes were last queued */
};

enum
{
  PROP_BUFFER = CUMEM_CURSOR_N_PROPS,
};

static void seekable_init (GSeekableIface *iface);

G_DEFINE_FINAL_TYPE_WITH_CODE (CumemOutputStream, cumem_output_stream, G_TYPE_OUTPUT_STREAM,
                               G_IMPLEMENT_INTERFACE (G_TYPE_SEEKABLE, seekable_init))

static gssize
append (CumemOutputStream *self, gconstpointer data, gsize count, GCancellable *cancellable, GError **error)
{
  g_autoptr (CumemStream) stream = NULL;

  if (g_cancellable_set_error_if_cancelled (cancellable, error))
    return -1;

  /* A buffer's new stream waits for its old one, but a blocking append does not, so keep the last stream for the
   * flush. */
  stream = cumem_buffer_dup_stream (self->buffer);
  if (stream != NULL)
    g_set_object (&self->unflushed, stream);

  return cumem_buffer_append_data (self->buffer, data, count, error) ? (gssize) count : -1;
}

static gssize
output_write (GOutputStream *stream, const void *data, gsize count, GCancellable *cancellable, GError **error)
{
  CumemOutputStream *self = CUMEM_OUTPUT_STREAM (stream);

  if (self->buffer != NULL)
    return append (self, data, count, cancellable, error);

  g_set_object (&self->unflushed, self->cursor.stream);
  return cumem_stream_cursor_write (&self->cursor, data, count, cancellable, error);
}

/* Takes the task. */
static void
start_writing (CumemOutputStream *self, const GOutputVector *vectors, gsize n_vectors, int priority, GTask *task)
{
  g_task_set_priority (task, priority);
  if (self->buffer != NULL)
    cumem_buffer_append_async (self->buffer, vectors, n_vectors, task);
  else
    cumem_stream_cursor_transfer_async (&self->cursor, CUMEM_ACCESS_WRITE, vectors, n_vectors, task);
}

static void
output_write_async (GOutputStream *stream, const void *data, gsize count, int priority, GCancellable *cancellable,
                    GAsyncReadyCallback callback, gpointer user_data)
{
  start_writing (CUMEM_OUTPUT_STREAM (stream), &(GOutputVector){ data, count }, 1, priority,
                 cumem_task_new (stream, output_write_async, cancellable, callback, user_data));
}

static gssize
output_write_finish (GOutputStream *stream, GAsyncResult *result, GError **error)
{
  return g_task_propagate_int (G_TASK (result), error);
}

static void
on_vectors_written (GObject *stream, GAsyncResult *result, gpointer data)
{
  g_autoptr (GTask) task = data;
  GError *error = NULL;
  gssize count = g_task_propagate_int (G_TASK (result), &error);

  g_output_stream_clear_pending (G_OUTPUT_STREAM (stream));
  if (count >= 0)
    g_task_return_int (task, count);
  else
    g_task_return_error (task, error);
}

/* GIO's default implementation would write on a thread, out of call order. For this method GIO leaves it to the class
 * to mark the stream as busy. */
static void
output_writev_async (GOutputStream *stream, const GOutputVector *vectors, gsize n_vectors, int priority,
                     GCancellable *cancellable, GAsyncReadyCallback callback, gpointer user_data)
{
  GTask *task = cumem_task_new (stream, output_writev_async, cancellable, callback, user_data);
  GError *error = NULL;

  g_task_set_priority (task, priority);
  g_task_set_check_cancellable (task, FALSE);
  if (g_output_stream_set_pending (stream, &error))
    start_writing (CUMEM_OUTPUT_STREAM (stream), vectors, n_vectors, priority,
                   cumem_task_new (stream, output_writev_async, cancellable, on_vectors_written, task));
  else
    cumem_task_complete (task, error);
}

static gboolean
output_writev_finish (GOutputStream *stream, GAsyncResult *result, gsize *written, GError **error)
{
  gssize count = output_write_finish (stream, result, error);

  if (written != NULL)
    *written = (gsize) MAX (count, 0);
  return count >= 0;
}

static gboolean
output_flush (GOutputStream *stream, GCancellable *cancellable, GError **error)
{
  CumemOutputStream *self = CUMEM_OUTPUT_STREAM (stream);

  if (self->unflushed == NULL)
    return TRUE;
  if (g_cancellable_set_error_if_cancelled (cancellable, error) || !cumem_stream_synchronize (self->unflushed, error))
    return FALSE;

  g_clear_object (&self->unflushed);
  return TRUE;
}

static void
on_flushed (GObject *stream, GAsyncResult *result, gpointer data)
{
  g_autoptr (GTask) task = data;
  CumemOutputStream *self = g_task_get_source_object (task);
  GError *error = NULL;

  if (!cumem_stream_synchronize_finish (CUMEM_STREAM (stream), result, &error))
    {
      g_task_return_error (task, error);
      return;
    }

  g_clear_object (&self->unflushed);
  g_task_return_boolean (task, TRUE);
}

static void
output_flush_async (GOutputStream *stream, int priority, GCancellable *cancellable, GAsyncReadyCallback callback,
                    gpointer user_data)
{
  CumemOutputStream *self = CUMEM_OUTPUT_STREAM (stream);
  g_autoptr (GTask) task = cumem_task_new (self, output_flush_async, cancellable, callback, user_data);

  g_task_set_priority (task, priority);
  if (self->unflushed != NULL)
    cumem_stream_synchronize_async (self->unflushed, cancellable, on_flushed, g_steal_pointer (&task));
  else
    g_task_return_boolean (task, TRUE);
}

/* GIO has flushed already, and its default implementation would use a thread to do nothing more. */
static void
output_close_async (GOutputStream *stream, int priority, GCancellable *cancellable, GAsyncReadyCallback callback,
                    gpointer user_data)
{
  cumem_task_complete (cumem_task_new (stream, output_close_async, cancellable, callback, user_data), NULL);
}

static gboolean
output_finish (GOutputStream *stream, GAsyncResult *result, GError **error)
{
  return g_task_propagate_boolean (G_TASK (result), error);
}

static goffset
seekable_tell (GSeekable *seekable)
{
  CumemOutputStream *self = CUMEM_OUTPUT_STREAM (seekable);

  return self->buffer != NULL ? (goffset) cumem_buffer_get_size (self->buffer)
                              : cumem_stream_cursor_tell (&self->cursor);
}

static gboolean
seekable_can_seek (GSeekable *seekable)
{
  return CUMEM_OUTPUT_STREAM (seekable)->buffer == NULL;
}

static gboolean
seekable_seek (GSeekable *seekable, goffset offset, GSeekType type, GCancellable *cancellable, GError **error)
{
  if (!seekable_can_seek (seekable))
    {
      g_set_error_literal (
          error, G_IO_ERROR, G_IO_ERROR_NOT_SUPPORTED,
          _ ("Cannot seek in a stream that appends to a buffer; write to the buffer's memory instead"));
      return FALSE;
    }

  if (!g_output_stream_set_pending (G_OUTPUT_STREAM (seekable), error))
    return FALSE;

  g_output_stream_clear_pending (G_OUTPUT_STREAM (seekable));
  return cumem_stream_cursor_seek (&CUMEM_OUTPUT_STREAM (seekable)->cursor, offset, type, error);
}

static void
seekable_init (GSeekableIface *iface)
{
  iface->tell = seekable_tell;
  iface->can_seek = seekable_can_seek;
  iface->seek = seekable_seek;
  cumem_stream_cursor_forbid_truncation (iface);
}

/* The parent closes, and so flushes; but dropping an object must not wait. */
static void
cumem_output_stream_dispose (GObject *object)
{
  g_clear_object (&CUMEM_OUTPUT_STREAM (object)->unflushed);

  G_OBJECT_CLASS (cumem_output_stream_parent_class)->dispose (object);
}

static void
cumem_output_stream_finalize (GObject *object)
{
  CumemOutputStream *self = CUMEM_OUTPUT_STREAM (object);

  cumem_stream_cursor_clear (&self->cursor);
  g_clear_object (&self->buffer);

  G_OBJECT_CLASS (cumem_output_stream_parent_class)->finalize (object);
}

static void
cumem_output_stream_get_property (GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  CumemOutputStream *self = CUMEM_OUTPUT_STREAM (object);

  if (id == PROP_BUFFER)
    g_value_set_object (value, self->buffer);
  else
    cumem_stream_cursor_get_property (&self->cursor, id, value);
}

static void
cumem_output_stream_set_property (GObject *object, guint id, const GValue *value, GParamSpec *pspec)
{
  CumemOutputStream *self = CUMEM_OUTPUT_STREAM (object);

  if (id == PROP_BUFFER)
    self->buffer = g_value_dup_object (value);
  else
    cumem_stream_cursor_set_property (&self->cursor, id, value);
}

static void
cumem_output_stream_class_init (CumemOutputStreamClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);
  GOutputStreamClass *stream_class = G_OUTPUT_STREAM_CLASS (klass);

  object_class->dispose = cumem_output_stream_dispose;
  object_class->finalize = cumem_output_stream_finalize;
  object_class->get_property = cumem_output_stream_get_property;
  object_class->set_property = cumem_output_stream_set_property;

  stream_class->write_fn = output_write;
  stream_class->write_async = output_write_async;
  stream_class->write_finish = output_write_finish;
  stream_class->writev_async = output_writev_async;
  stream_class->writev_finish = output_writev_finish;
  stream_class->flush = output_flush;
  stream_class->flush_async = output_flush_async;
  stream_class->flush_finish = output_finish;
  stream_class->close_async = output_close_async;
  stream_class->close_finish = output_finish;

  /**
   * CumemOutputStream:memory:
   *
   * The memory that is written, or %NULL for a stream that appends.
   *
   * Since: 0.1
   */
  g_object_class_install_property (object_class, CUMEM_CURSOR_PROP_MEMORY,
                                   cumem_stream_cursor_param_spec ("memory", CUMEM_TYPE_MEMORY));

  /**
   * CumemOutputStream:stream:
   *
   * Where blocking writes to the memory are queued, or %NULL to wait for each.
   *
   * Since: 0.1
   */
  g_object_class_install_property (object_class, CUMEM_CURSOR_PROP_STREAM,
                                   cumem_stream_cursor_param_spec ("stream", CUMEM_TYPE_STREAM));

  /**
   * CumemOutputStream:buffer:
   *
   * The buffer that is appended to, or %NULL. With one, the other two properties are not used.
   *
   * Since: 0.1
   */
  g_object_class_install_property (object_class, PROP_BUFFER,
                                   cumem_stream_cursor_param_spec ("buffer", CUMEM_TYPE_BUFFER));
}

static void
cumem_output_stream_init (CumemOutputStream *self)
{
}

/**
 * cumem_output_stream_new:
 * @memory: the memory to write
 * @stream: (nullable): where to queue the writes, or %NULL to wait for each
 *
 * Makes a GIO stream positioned at the start of @memory. This function is thread-safe.
 *
 * Returns: (transfer full): a #CumemOutputStream
 * Since: 0.1
 */
GOutputStream *
cumem_output_stream_new (CumemMemory *memory, CumemStream *stream)
{
  g_return_val_if_fail (CUMEM_IS_MEMORY (memory), NULL);
  g_return_val_if_fail (stream == NULL || CUMEM_IS_STREAM (stream), NULL);

  return g_object_new (CUMEM_TYPE_OUTPUT_STREAM, "memory", memory, "stream", stream, NULL);
}

/**
 * cumem_output_stream_new_for_buffer:
 * @buffer: the buffer to append to
 *
 * Makes a GIO stream whose writes are appends to @buffer, and fail as cumem_buffer_append_bytes() does. Closing it
 * leaves @buffer open. This function is thread-safe.
 *
 * Returns: (transfer full): a #CumemOutputStream
 * Since: 0.1
 */
GOutputStream *
cumem_output_stream_new_for_buffer (CumemBuffer *buffer)
{
  g_return_val_if_fail (CUMEM_IS_BUFFER (buffer), NULL);

  return g_object_new (CUMEM_TYPE_OUTPUT_STREAM, "buffer", buffer, NULL);
}

/**
 * cumem_output_stream_get_memory:
 * @self: an output stream
 *
 * Gets #CumemOutputStream:memory. This function is thread-safe.
 *
 * Returns: (transfer none) (nullable): the memory
 * Since: 0.1
 */
CumemMemory *
cumem_output_stream_get_memory (CumemOutputStream *self)
{
  g_return_val_if_fail (CUMEM_IS_OUTPUT_STREAM (self), NULL);

  return self->cursor.memory;
}

/**
 * cumem_output_stream_get_stream:
 * @self: an output stream
 *
 * Gets #CumemOutputStream:stream. This function is thread-safe.
 *
 * Returns: (transfer none) (nullable): the stream
 * Since: 0.1
 */
CumemStream *
cumem_output_stream_get_stream (CumemOutputStream *self)
{
  g_return_val_if_fail (CUMEM_IS_OUTPUT_STREAM (self), NULL);

  return self->cursor.stream;
}

/**
 * cumem_output_stream_get_buffer:
 * @self: an output stream
 *
 * Gets #CumemOutputStream:buffer. This function is thread-safe.
 *
 * Returns: (transfer none) (nullable): the buffer
 * Since: 0.1
 */
CumemBuffer *
cumem_output_stream_get_buffer (CumemOutputStream *self)
{
  g_return_val_if_fail (CUMEM_IS_OUTPUT_STREAM (self), NULL);

  return self->buffer;
}
