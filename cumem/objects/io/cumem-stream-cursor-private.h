/* A position in a memory: what the two GIO streams share. GIO lets one call at a time use it. */
#pragma once

#include "cumem/cumem-memory.h"

typedef struct
{
  CumemMemory *memory; /* NULL in an object that was made without one */
  CumemStream *stream; /* nullable */
  gsize position;      /* atomic, for GIO runs some async calls on a thread */
} CumemCursor;

enum
{
  CUMEM_CURSOR_PROP_MEMORY = 1,
  CUMEM_CURSOR_PROP_STREAM,
  CUMEM_CURSOR_N_PROPS,
};

GParamSpec *cumem_cursor_param_spec (const char *name, GType type);
void cumem_cursor_get_property (const CumemCursor *self, guint id, GValue *value);
void cumem_cursor_set_property (CumemCursor *self, guint id, const GValue *value);
void cumem_cursor_clear (CumemCursor *self);

goffset cumem_cursor_tell (const CumemCursor *self);
gboolean cumem_cursor_seek (CumemCursor *self, goffset offset, GSeekType type, GError **error);
gssize cumem_cursor_skip (CumemCursor *self, gsize count);
void cumem_cursor_forbid_truncation (GSeekableIface *iface);

/* Each goes no further than the memory's end, moves on, and returns the number of bytes, or -1. A write at the end is
 * G_IO_ERROR_NO_SPACE. */
gssize cumem_cursor_read (CumemCursor *self, gpointer data, gsize count, GCancellable *cancellable, GError **error);
gssize cumem_cursor_write (CumemCursor *self, gconstpointer data, gsize count, GCancellable *cancellable,
                           GError **error);

/* Either of them, as `access` says, without the stream. Takes the task, whose source object holds the cursor, and
 * which returns the number of bytes. */
void cumem_cursor_transfer_async (CumemCursor *self, CumemAccess access, gpointer data, gsize count, GTask *task);
