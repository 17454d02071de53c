#include "config.h"

#include "cumem/objects/io/cumem-stream-cursor-private.h"

#include <glib/gi18n-lib.h>
#include <inttypes.h>

#include "cumem/core/order/cumem-registry.h"
#include "cumem/objects/context/cumem-stream-private.h"
#include "cumem/objects/io/cumem-transfer-group.h"
#include "cumem/transfer/copy/cumem-copy-pointer.h"

GParamSpec *
cumem_stream_cursor_param_spec (const char *name, GType type)
{
  return g_param_spec_object (name, NULL, NULL, type,
                              G_PARAM_READWRITE | G_PARAM_CONSTRUCT_ONLY | G_PARAM_STATIC_STRINGS);
}

void
cumem_stream_cursor_get_property (const CumemStreamCursor *self, guint id, GValue *value)
{
  g_value_set_object (value, id == CUMEM_CURSOR_PROP_MEMORY ? (gpointer) self->memory : (gpointer) self->stream);
}

void
cumem_stream_cursor_set_property (CumemStreamCursor *self, guint id, const GValue *value)
{
  if (id == CUMEM_CURSOR_PROP_MEMORY)
    self->memory = g_value_dup_object (value);
  else
    self->stream = g_value_dup_object (value);
}

void
cumem_stream_cursor_clear (CumemStreamCursor *self)
{
  g_clear_object (&self->memory);
  g_clear_object (&self->stream);
}

static gsize
get_size (const CumemStreamCursor *self)
{
  return self->memory != NULL ? cumem_memory_get_size (self->memory) : 0;
}

static gsize
get_position (const CumemStreamCursor *self)
{
  return __atomic_load_n (&self->position, __ATOMIC_RELAXED);
}

static gsize
clamp_count (const CumemStreamCursor *self, gsize count)
{
  gsize size = get_size (self);
  gsize position = get_position (self);

  return position < size ? MIN (count, size - position) : 0;
}

/* Returns the count. */
static gssize
advance (CumemStreamCursor *self, gsize count)
{
  __atomic_add_fetch (&self->position, count, __ATOMIC_RELAXED);
  return (gssize) count;
}

goffset
cumem_stream_cursor_tell (const CumemStreamCursor *self)
{
  return (goffset) get_position (self);
}

gboolean
cumem_stream_cursor_seek (CumemStreamCursor *self, goffset offset, GSeekType type, GError **error)
{
  gsize size = get_size (self);
  gsize origin = type == G_SEEK_END ? size : 0;
  gsize target;

  if (type == G_SEEK_CUR)
    origin = get_position (self);

  if (__builtin_add_overflow (origin, offset, &target) || target > size)
    {
      g_set_error (error, G_IO_ERROR, G_IO_ERROR_INVALID_ARGUMENT,
                   _ ("Cannot seek by %" PRId64 " from offset %zu: the memory has %zu bytes"), offset, origin, size);
      return FALSE;
    }

  __atomic_store_n (&self->position, target, __ATOMIC_RELAXED);
  return TRUE;
}

gssize
cumem_stream_cursor_skip (CumemStreamCursor *self, gsize count)
{
  return advance (self, clamp_count (self, count));
}

static gboolean
can_truncate (GSeekable *seekable)
{
  return FALSE;
}

static gboolean
refuse_truncation (GSeekable *seekable, goffset offset, GCancellable *cancellable, GError **error)
{
  g_set_error_literal (error, G_IO_ERROR, G_IO_ERROR_NOT_SUPPORTED,
                       _ ("Cannot truncate a stream over memory; take a view, or resize the buffer"));
  return FALSE;
}

void
cumem_stream_cursor_forbid_truncation (GSeekableIface *iface)
{
  iface->can_truncate = can_truncate;
  iface->truncate_fn = refuse_truncation;
}

static gboolean
acquire_next (const CumemStreamCursor *self, CumemAccess access, gsize count, CumemSpan *span, GError **error)
{
  if (self->memory == NULL)
    {
      g_set_error_literal (error, CUMEM_ERROR, CUMEM_ERROR_CLOSED,
                           _ ("Cannot use a GIO stream that was made without a memory; make it with its constructor"));
      return FALSE;
    }

  if (!cumem_memory_acquire_range (self->memory, access, get_position (self), clamp_count (self, count), span, error))
    return FALSE;
  if (access == CUMEM_ACCESS_READ || span->size > 0 || count == 0)
    return TRUE;

  g_set_error (error, G_IO_ERROR, G_IO_ERROR_NO_SPACE,
               _ ("Cannot write %zu more bytes: the memory ends after %zu; write to a CumemBuffer, which grows"), count,
               get_size (self));
  return FALSE;
}

/* Sets up the copy between the bytes at the cursor and the caller's buffer. */
static gboolean
prepare_transfer (const CumemStreamCursor *self, CumemAccess access, gpointer data, gsize count,
                  CumemMemoryTransfer *transfer, GError **error)
{
  gboolean writes = access == CUMEM_ACCESS_WRITE;
  CumemSpan *span = writes ? &transfer->destination : &transfer->source;

  if (!acquire_next (self, access, count, span, error))
    return FALSE;

  *(writes ? &transfer->source : &transfer->destination) = cumem_span_for_pointer (span->block->gpu, data, span->size);
  transfer->from_pointer = writes;
  transfer->to_pointer = !writes;
  return TRUE;
}

gssize
cumem_stream_cursor_read (CumemStreamCursor *self, gpointer data, gsize count, GCancellable *cancellable,
                          GError **error)
{
  g_auto (CumemMemoryTransfer) transfer = { 0 };

  if (g_cancellable_set_error_if_cancelled (cancellable, error) ||
      !prepare_transfer (self, CUMEM_ACCESS_READ, data, count, &transfer, error) ||
      (self->stream != NULL && !cumem_stream_synchronize (self->stream, error)) ||
      !cumem_memory_transfer_run (&transfer, NULL, error))
    return -1;

  return advance (self, transfer.source.size);
}

gssize
cumem_stream_cursor_write (CumemStreamCursor *self, gconstpointer data, gsize count, GCancellable *cancellable,
                           GError **error)
{
  g_auto (CumemSpan) span = { 0 };
  CumemQueue *queue = NULL;

  if (g_cancellable_set_error_if_cancelled (cancellable, error) ||
      !acquire_next (self, CUMEM_ACCESS_WRITE, count, &span, error) ||
      !cumem_stream_get_queue (self->stream, &queue, error) || !cumem_pointer_write (&span, data, queue, error))
    return -1;

  return advance (self, span.size);
}

void
cumem_stream_cursor_transfer_async (CumemStreamCursor *self, CumemAccess access, const GOutputVector *vectors,
                                    gsize n_vectors, GTask *task)
{
  GCancellable *cancellable = g_task_get_cancellable (task);
  CumemTransferGroup *group = cumem_transfer_group_new (task, &self->position);
  gsize start = get_position (self);
  CumemStreamCursor ahead = { self->memory, NULL, start };
  GError *error = NULL;

  for (gsize i = 0; i < n_vectors; i++)
    {
      g_auto (CumemMemoryTransfer) transfer = { 0 };

      if (!prepare_transfer (&ahead, access, (gpointer) vectors[i].buffer, vectors[i].size, &transfer, &error) ||
          !cumem_transfer_group_start (group, &transfer, cancellable, &error))
        break;
      ahead.position += transfer.source.size;
    }
  cumem_transfer_group_close (group, ahead.position - start, error);
}
