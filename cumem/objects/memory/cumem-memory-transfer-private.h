/* The calls that move bytes into or out of a memory: what their blocking and async forms share. */
#pragma once

#include "cumem/core/order/cumem-operation.h"
#include "cumem/objects/common/cumem-task-private.h"
#include "cumem/objects/memory/cumem-memory-private.h"

/* A copy, or with a pattern a fill. The spans hold their blocks until the work has its place in call order. */
typedef struct
{
  CumemSpan destination, source;
  gboolean to_pointer, from_pointer;
  gboolean to_fresh_pages; /* from cumem_host_pages_map() */
  GBytes *pattern;         /* not held */
} CumemMemoryTransfer;

void cumem_memory_transfer_clear (CumemMemoryTransfer *self);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (CumemMemoryTransfer, cumem_memory_transfer_clear)

gboolean cumem_memory_transfer_run (CumemMemoryTransfer *self, CumemStream *stream, GError **error);

/* Takes a reference to the task. The bytes and the object, both nullable, are held until the task is dropped. */
void cumem_memory_transfer_start (const CumemMemoryTransfer *self, GTask *task, GBytes *bytes, gpointer object);
/* The same, but a transfer that gets no place in call order fails here, and the task stays the caller's. */
gboolean cumem_memory_transfer_try_start (const CumemMemoryTransfer *self, GTask *task, GBytes *bytes, gpointer object,
                                          GError **error);

/* The bytes that were passed to cumem_memory_transfer_start(). (transfer none) */
GBytes *cumem_memory_transfer_get_bytes (GTask *task);

/* The default virtual methods. */
gboolean cumem_memory_real_copy_from (CumemMemory *self, CumemMemory *source, CumemStream *stream, GError **error);
gboolean cumem_memory_real_set (CumemMemory *self, GBytes *pattern, CumemStream *stream, GError **error);

/* Makes the result of a custom class's method obey GError's rules: an error exactly when it fails. Takes `failure`. */
gboolean cumem_memory_ensure_error (CumemMemory *self, const char *method, gboolean ok, GError *failure,
                                    GError **error);

/* The async form of an overridden method: runs it at once, on the calling thread and a new stream, and waits for that.
 * Takes a reference to the task. */
typedef gboolean (*CumemMethod) (CumemMemory *self, gpointer argument, CumemStream *stream, GError **error);
void cumem_memory_start_override (CumemMemory *self, CumemMethod method, gpointer argument, GTask *task);

/* cumem_host_bytes_new(), which empties the GPU's caches if the RAM is full. */
GBytes *cumem_result_bytes_new (CumemGpu *gpu, gsize size, gboolean *untouched, GError **error);
