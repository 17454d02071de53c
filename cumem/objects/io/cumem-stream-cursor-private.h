/* A position in a memory: what the two GIO streams share. GIO lets one call at a time use it. */
#pragma once

#include "cumem/cumem-memory.h"

typedef struct
{
  CumemMemory *memory; /* NULL in an object that was made without one */
  CumemStream *stream; /* nullable */
  gsize position;      /* atomic, because an async call may complete on another thread */
} CumemStreamCursor;

enum
{
  CUMEM_CURSOR_PROP_MEMORY = 1,
  CUMEM_CURSOR_PROP_STREAM,
  CUMEM_CURSOR_N_PROPS,
};

GParamSpec *cumem_stream_cursor_param_spec (const char *name, GType type);
void cumem_stream_cursor_get_property (const CumemStreamCursor *self, guint id, GValue *value);
void cumem_stream_cursor_set_property (CumemStreamCursor *self, guint id, const GValue *value);
void cumem_stream_cursor_clear (CumemStreamCursor *self);

goffset cumem_stream_cursor_tell (const CumemStreamCursor *self);
gboolean cumem_stream_cursor_seek (CumemStreamCursor *self, goffset offset, GSeekType type, GError **error);
gssize cumem_stream_cursor_skip (CumemStreamCursor *self, gsize count);
void cumem_stream_cursor_forbid_truncation (GSeekableIface *iface);

/* Each goes no further than the memory's end, advances the position, and returns the number of bytes, or -1. A write at
 * the end is G_IO_ERROR_NO_SPACE. */
gssize cumem_stream_cursor_read (CumemStreamCursor *self, gpointer data, gsize count, GCancellable *cancellable,
                                 GError **error);
gssize cumem_stream_cursor_write (CumemStreamCursor *self, gconstpointer data, gsize count, GCancellable *cancellable,
                                  GError **error);

/* Either of them, as `access` says, for each vector in turn and without the stream. Takes the task, whose source object
 * holds the cursor, and which returns the number of bytes. */
void cumem_stream_cursor_transfer_async (CumemStreamCursor *self, CumemAccess access, const GOutputVector *vectors,
                                         gsize n_vectors, GTask *task);
