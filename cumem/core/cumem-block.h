/* A reference-counted run of bytes, and spans of one. */
#pragma once

#include "cumem/core/cumem-fence.h"

typedef struct _CumemBlock CumemBlock;
typedef struct _CumemCache CumemCache;

typedef struct
{
  guint64 start, end; /* addresses */
  gboolean writes;
  CumemFence *fence;
} CumemHistoryEntry;

/* All of it is guarded by the one lock in cumem-history.c. */
typedef struct
{
  CumemHistoryEntry *entries; /* oldest first */
  guint length, capacity;
  GSList *brackets;
  GPtrArray *aliases; /* the other live blocks that share bytes with this one */
  GSList *foreign;    /* the queues of the other libraries that know the block, each with a count */
} CumemHistory;

/* Gives the bytes back. All work on them is over, and a scope is open. It may block. */
typedef void (*CumemBlockFree) (CumemBlock *block);

struct _CumemBlock
{
  CumemGpu *gpu;
  CumemMemoryKind kind;
  gboolean read_only;
  guint64 address;
  gsize size;
  guint64 device_address; /* of the first byte, for kernels; 0 for pageable memory */
  gsize unbacked;         /* atomic; the last bytes of a growing block, which have addresses but no memory yet */

  /* Itself; or, for a wrapper of bytes inside a live block, that block, which has their history. */
  CumemBlock *root;
  /* Borrowed bytes are let go on the thread that drops them, which waits. Owned ones never make it wait. */
  gboolean borrowed;
  CumemBlockFree free_bytes; /* nullable */
  gpointer data;             /* for free_bytes */
  GDestroyNotify release;    /* nullable; lets the owner go, after free_bytes and outside any scope */
  gpointer owner;

  /*< private >*/
  int refs; /* atomic; 0 while in a cache */
  CumemHistory history;
  CumemBlock *container; /* the pageable block that holds these registered bytes */
  gboolean published;
  guint64 export_ticket; /* atomic; if not 0, others may have work on it until the GPU has passed this */
  CumemCache *cache;
  gsize charge; /* what it counts for in the cache */
  gboolean recyclable;
  gboolean from_driver_pool;
  GList bin_link, age_link;
  gpointer origin; /* for CUMEM_DEBUG=leaks */
};

/* A block of owned bytes; set `borrowed` and the other public fields before cumem_block_publish(). Its
 * device_address starts as its address, unless it is of the kind HOST. */
CumemBlock *cumem_block_new (CumemGpu *gpu, CumemMemoryKind kind, guint64 address, gsize size,
                             CumemBlockFree free_bytes, gpointer data);
/* Lets wrappers and raw pointers find the block by address. Returns it. */
CumemBlock *cumem_block_publish (CumemBlock *self);
CumemBlock *cumem_block_ref (CumemBlock *self);
void cumem_block_unref (CumemBlock *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (CumemBlock, cumem_block_unref)

static inline gsize
cumem_block_get_backed_size (const CumemBlock *self)
{
  return self->size - __atomic_load_n (&self->unbacked, __ATOMIC_ACQUIRE);
}

/* Borrows bytes, after checking that they are of that kind; REGISTERED page-locks them. Takes the owner only on
 * success. The block's kind is what the bytes really are: wrapping pinned bytes as HOST gives a PINNED block. */
CumemBlock *cumem_block_wrap (CumemGpu *gpu, CumemMemoryKind kind, guint64 address, gsize size, CumemAccess access,
                              GDestroyNotify release, gpointer owner, GError **error);

/* What the driver knows an address as. It calls all page-locked memory PINNED, and what it does not know HOST. */
CumemMemoryKind cumem_address_get_kind (CumemGpu *gpu, guint64 address);

/* Between these two the block is known to another library, and every operation on it is ordered both ways with
 * that library's queue, which first waits for the work so far. Each library keeps its own queue, and ends with the
 * one that it began with. NULL is a library on the CPU, which has none; neither have pageable blocks. They hold the
 * queue, but not the block. */
gboolean cumem_block_begin_foreign (CumemBlock *self, CumemQueue *foreign, GError **error);
void cumem_block_end_foreign (CumemBlock *self, CumemQueue *foreign);

/* Bytes to work on. The block is NULL for the caller's own pageable memory. */
typedef struct
{
  CumemBlock *block;
  guint64 address;
  gsize size;
} CumemSpan;

/* For a span that holds a reference to its block, as those that are filled in for a caller do. */
static inline void
cumem_span_clear (CumemSpan *self)
{
  g_clear_pointer (&self->block, cumem_block_unref);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (CumemSpan, cumem_span_clear)

/* The span of a raw pointer, which holds the live block that it lies in, if there is one. */
CumemSpan cumem_span_for_pointer (gconstpointer data, gsize size);

/* Takes no reference, and checks nothing. */
static inline CumemSpan
cumem_span_slice (const CumemSpan *self, gsize offset, gsize size)
{
  return (CumemSpan){ self->block, self->address + offset, size };
}

static inline CumemMemoryKind
cumem_span_get_kind (const CumemSpan *self)
{
  return self->block != NULL ? self->block->kind : CUMEM_MEMORY_KIND_HOST;
}

/* Whether the bytes stay in the host's RAM: pageable, pinned or registered. */
static inline gboolean
cumem_span_is_on_host (const CumemSpan *self)
{
  return cumem_span_get_kind (self) <= CUMEM_MEMORY_KIND_REGISTERED;
}

static inline guint8 *
cumem_span_get_pointer (const CumemSpan *self)
{
  return (guint8 *) (guintptr) self->address;
}

/* The address for a kernel on that GPU, or 0 if it cannot reach the bytes. */
static inline guint64
cumem_span_get_device_address (const CumemSpan *self, const CumemGpu *gpu)
{
  if (self->block == NULL || self->block->device_address == 0 || !cumem_gpu_same (self->block->gpu, gpu))
    return 0;
  return self->block->device_address + (self->address - self->block->address);
}

static inline gboolean
cumem_span_overlaps (const CumemSpan *a, const CumemSpan *b)
{
  return a->address < b->address + b->size && b->address < a->address + a->size;
}
