#pragma once

#include "cumem/core/pool/cumem-cache.h"
#include "cumem/cumem-memory.h"

void cumem_memory_base_finalize (GObject *object);

/* Looking an interface up is a good part of a small copy's cost, so the built-in classes are recognised by their
 * finalize function. */
static inline gboolean
cumem_memory_is_built_in (gconstpointer object)
{
  return object != NULL && G_OBJECT_GET_CLASS (object)->finalize == cumem_memory_base_finalize;
}

#define CUMEM_IS_MEMORY(object) (cumem_memory_is_built_in (object) || CUMEM_IS_MEMORY (object))

/* Fills in a span that holds the memory's block, so that a racing close does no harm. Fails with FORKED, CLOSED,
 * READ_ONLY, or FAILED for a custom class without storage. */
gboolean cumem_memory_acquire (CumemMemory *self, CumemAccess access, CumemSpan *span, GError **error);
/* The same for a part, which may be OUT_OF_RANGE. */
gboolean cumem_memory_acquire_range (CumemMemory *self, CumemAccess access, gsize offset, gsize size, CumemSpan *span,
                                     GError **error);

/* Fails with SIZE_MISMATCH. */
gboolean cumem_memory_check_sizes (const CumemSpan *destination, const CumemSpan *source, GError **error);

/* A built-in memory of that kind's class. Takes a reference of its own to the span's block, whose GPU is the
 * context's. */
CumemMemory *cumem_memory_new_for_span (CumemContext *context, CumemMemoryKind kind, const CumemSpan *span);

/* A NULL cache means the context's cache for that kind. */
CumemMemory *cumem_memory_allocate (CumemContext *context, CumemCache *cache, CumemMemoryKind kind, gsize size,
                                    CumemAllocFlags flags, CumemStream *stream, GError **error);

/* Takes the owner only on success. */
CumemMemory *cumem_memory_borrow (CumemContext *context, CumemMemoryKind kind, guint64 address, gsize size,
                                  CumemAccess access, GDestroyNotify release, gpointer owner, GError **error);
