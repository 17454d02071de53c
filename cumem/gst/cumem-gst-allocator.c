#include "config.h"

#include "cumem/gst/cumem-gst-allocator-private.h"

#include <string.h>

/**
 * SECTION:cumem-gst-allocator
 * @title: CumemGstAllocator
 * @short_description: A GstAllocator of pinned memory
 *
 * To GStreamer its memory is system memory, which any element can map. It is page-locked, so any CUDA context copies it
 * at the speed of the bus. It comes from the context's pool of pinned memory, and counts towards that pool's limit.
 *
 * All functions work on any thread.
 */

/**
 * CumemGstAllocator:
 *
 * Allocates pinned memory.
 *
 * Since: 0.2
 */
struct _CumemGstAllocator
{
  GstAllocator parent_instance;

  CumemContext *context; /* NULL for the default one */
};

typedef struct
{
  GstMemory parent;
  CumemPinnedMemory *pinned; /* NULL in a share, whose parent holds the bytes */
  guint8 *data;
} Memory;

G_DEFINE_FINAL_TYPE (CumemGstAllocator, cumem_gst_allocator, GST_TYPE_ALLOCATOR)

GstMemory *
cumem_gst_allocator_alloc (GstAllocator *allocator, gsize size, const GstAllocationParams *params, GError **error)
{
  CumemGstAllocator *self = CUMEM_GST_ALLOCATOR (allocator);
  GstAllocationParams wanted = params != NULL ? *params : (GstAllocationParams){ 0 };
  gsize align = wanted.align | gst_memory_alignment; /* a mask */
  gsize total = 0;

  if (!g_size_checked_add (&total, size, wanted.prefix) || !g_size_checked_add (&total, total, wanted.padding) ||
      !g_size_checked_add (&total, total, align))
    total = G_MAXSIZE;

  CumemContext *context = self->context != NULL ? self->context : cumem_context_get_default (error);
  CumemPinnedMemory *pinned = context != NULL ? cumem_pinned_memory_new (context, total, error) : NULL;
  if (pinned == NULL)
    return NULL;

  Memory *memory = g_new (Memory, 1);
  gst_memory_init (&memory->parent, wanted.flags, allocator, NULL, total - align, align, wanted.prefix, size);
  memory->pinned = pinned;
  memory->data = (guint8 *) (guintptr) ((cumem_memory_get_address (CUMEM_MEMORY (pinned)) + align) & ~align);
  if (wanted.flags & GST_MEMORY_FLAG_ZERO_PREFIXED)
    memset (memory->data, 0, wanted.prefix);
  if (wanted.flags & GST_MEMORY_FLAG_ZERO_PADDED)
    memset (memory->data + wanted.prefix + size, 0, wanted.padding);
  return &memory->parent;
}

CumemMemory *
cumem_gst_allocator_view (GstMemory *memory, GError **error)
{
  CumemMemory *pinned = CUMEM_MEMORY (((Memory *) memory)->pinned);
  gsize start = (guintptr) ((Memory *) memory)->data - cumem_memory_get_address (pinned);

  return cumem_memory_view (pinned, start + memory->offset, memory->size, error);
}

static GstMemory *
alloc_memory (GstAllocator *allocator, gsize size, GstAllocationParams *params)
{
  g_autoptr (GError) error = NULL;
  GstMemory *memory = cumem_gst_allocator_alloc (allocator, size, params, &error);

  if (memory == NULL)
    GST_ERROR_OBJECT (allocator, "%s", error->message);
  return memory;
}

static void
free_memory (GstAllocator *allocator, GstMemory *memory)
{
  g_clear_object (&((Memory *) memory)->pinned);
  g_free (memory);
}

static gpointer
map_memory (GstMemory *memory, gsize max_size, GstMapFlags flags)
{
  return ((Memory *) memory)->data;
}

static void
unmap_memory (GstMemory *memory)
{
}

static GstMemory *
share_memory (GstMemory *memory, gssize offset, gssize size)
{
  GstMemory *parent = memory->parent != NULL ? memory->parent : memory;
  Memory *share = g_new0 (Memory, 1);

  gst_memory_init (&share->parent, GST_MINI_OBJECT_FLAGS (parent) | GST_MINI_OBJECT_FLAG_LOCK_READONLY,
                   memory->allocator, parent, memory->maxsize, memory->align, memory->offset + offset,
                   size < 0 ? memory->size - offset : (gsize) size);
  share->data = ((Memory *) memory)->data;
  return &share->parent;
}

/* GStreamer asks this only of two shares of one parent. */
static gboolean
is_span (GstMemory *first, GstMemory *second, gsize *offset)
{
  if (offset != NULL)
    *offset = first->offset - first->parent->offset;
  return first->offset + first->size == second->offset;
}

static void
cumem_gst_allocator_finalize (GObject *object)
{
  g_clear_object (&CUMEM_GST_ALLOCATOR (object)->context);
  G_OBJECT_CLASS (cumem_gst_allocator_parent_class)->finalize (object);
}

static void
cumem_gst_allocator_class_init (CumemGstAllocatorClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = cumem_gst_allocator_finalize;
  GST_ALLOCATOR_CLASS (klass)->alloc = alloc_memory;
  GST_ALLOCATOR_CLASS (klass)->free = free_memory;
}

static void
cumem_gst_allocator_init (CumemGstAllocator *self)
{
  GstAllocator *allocator = GST_ALLOCATOR (self);

  allocator->mem_type = CUMEM_GST_MEMORY_TYPE_NAME;
  allocator->mem_map = map_memory;
  allocator->mem_unmap = unmap_memory;
  allocator->mem_share = share_memory;
  allocator->mem_is_span = is_span;
}

/**
 * cumem_gst_allocator_new:
 * @context: (nullable): the context to allocate in, or %NULL for the default one
 *
 * Makes an allocator. When an allocation fails, GStreamer's debug log has the reason.
 *
 * Returns: (transfer full): the allocator
 * Since: 0.2
 */
GstAllocator *
cumem_gst_allocator_new (CumemContext *context)
{
  g_return_val_if_fail (context == NULL || CUMEM_IS_CONTEXT (context), NULL);

  CumemGstAllocator *self = g_object_new (CUMEM_GST_TYPE_ALLOCATOR, NULL);
  g_set_object (&self->context, context);
  return gst_object_ref_sink (self);
}
