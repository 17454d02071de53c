/* A block is a reference-counted range of memory, usually one allocation. A span is a part of a block. */
#pragma once

#include "cumem/base/cumem-range-tree.h"
#include "cumem/core/gpu/cumem-fence.h"

typedef struct _CumemBlock CumemBlock;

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
  GPtrArray *aliases;  /* the other published blocks and groups that share bytes with this one */
  GSList *foreign;     /* for each stream of the other libraries that know the block, a GQueue of its uses */
  int n_cpu_libraries; /* the imports and exports whose other side is code on the CPU */
} CumemHistory;

/* Where a block's bytes came from. Each source has one constant table. */
typedef struct
{
  /* Gives the bytes back. All work on them is over, and a scope is open. It may block. */
  void (*free) (CumemBlock *block);
  /* Nullable. Lets another GPU reach the bytes, where access to the context does not cover them. */
  void (*allow_peer) (CumemBlock *block, CumemGpu *peer);
  /* Nullable. A new descriptor of the bytes, or -1, and the ID that they have in every process. */
  int (*export_fd) (const CumemBlock *block, guint32 *id, GError **error);
  /* The free waits for every kernel on the GPU, and makes the driver calls of all threads wait meanwhile. So it is
   * deferred, which does not suit bytes that go back to an owner. */
  gboolean stalls;
} CumemBacking;

/* Who gets a block after its last reference. A cache embeds one. */
typedef struct _CumemBlockOwner CumemBlockOwner;
struct _CumemBlockOwner
{
  void (*take_back) (CumemBlockOwner *self, CumemBlock *block);
  void (*unref) (CumemBlockOwner *self); /* called when the block is destroyed */
  int export_scope;                      /* atomic; a CumemExportScope */
};

/* What a cache notes about a block. It is part of the block, so that an allocation needs no second malloc(). */
typedef struct
{
  gsize charge; /* the bytes that it counts for */
  gboolean recyclable;
  GList bin_link, age_link;
} CumemCacheEntry;

struct _CumemBlock
{
  CumemGpu *gpu;
  CumemMemoryKind kind;
  gboolean read_only;
  guint64 address;
  gsize size;
  guint64 device_address; /* of the first byte, for kernels; 0 for pageable memory */
  gsize unbacked;         /* atomic; the last bytes of a growable block, which have addresses but no memory yet */

  /* The block that holds the history: this one, or, if it borrows bytes inside another live block, that block. */
  CumemBlock *root;
  /* Dropping a borrowed block waits for its work, and releases the owner on the same thread. Dropping an owned block
   * never waits. */
  gboolean borrowed;
  const CumemBacking *backing; /* NULL if there is nothing to free */
  gpointer data;               /* the backing's */
  GDestroyNotify release;      /* nullable; releases the owner, after the free and outside any scope */
  gpointer owner;

  /*< private >*/
  int refs; /* atomic; 0 while in a cache */
  CumemHistory history;
  CumemBlock *container; /* the pageable block that holds these registered bytes */
  /* Borrowed blocks that overlap, such as the columns of an array, form a group: a block with no bytes and no GPU, which
   * holds their one history. A group that has been merged into another names that. Changed under both the registry's
   * lock and the history's. */
  CumemBlock *group;   /* held; nullable */
  CumemRangeNode node; /* in the registry */
  gboolean published;
  gboolean for_one_call; /* it stands for a raw pointer, and does not keep the bytes alive */
  /* Set when CUDA code of another library has had the bytes, and cleared when the block is dropped. That library may
   * have left work on streams that Cumem does not know, also in the primary context beside a wrapped one. */
  int was_foreign;           /* atomic */
  CumemGpu *foreign_primary; /* atomic; nullable */
  CumemBlockOwner *pool;     /* nullable */
  CumemCacheEntry cached;
  gpointer origin; /* for CUMEM_DEBUG=leaks */
};

/* A block of owned bytes; set `borrowed` and the other public fields before cumem_block_publish(). Its
 * device_address starts as its address, unless it is of the kind HOST. */
CumemBlock *cumem_block_new (CumemGpu *gpu, CumemMemoryKind kind, guint64 address, gsize size,
                             const CumemBacking *backing, gpointer data);
CumemBlock *cumem_block_ref (CumemBlock *self);
/* The file that releases blocks defines this; it is declared here for the clean-up functions below. */
void cumem_block_unref (CumemBlock *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (CumemBlock, cumem_block_unref)

#define CUMEM_N_KINDS (CUMEM_MEMORY_KIND_MANAGED + 1)

/* Whether bytes of the kind stay in the host's RAM: pageable, pinned or registered. */
static inline gboolean
cumem_kind_is_on_host (CumemMemoryKind kind)
{
  return kind != CUMEM_MEMORY_KIND_DEVICE && kind != CUMEM_MEMORY_KIND_MANAGED;
}

/* Whether it is managed memory that the driver knows as pinned, as all that Cumem allocates on a
 * device without concurrent access is. */
static inline gboolean
cumem_block_is_pinned_managed (const CumemBlock *self)
{
  return self->kind == CUMEM_MEMORY_KIND_MANAGED && !self->root->borrowed &&
         !cumem_gpu_has_concurrent_access (self->gpu);
}

/* The block whose history a root uses. Needs the registry's lock or the history's. */
static inline CumemBlock *
cumem_block_get_holder (CumemBlock *root)
{
  while (G_UNLIKELY (root->group != NULL))
    root = root->group;
  return root;
}

static inline gsize
cumem_block_get_backed_size (const CumemBlock *self)
{
  return self->size - __atomic_load_n (&self->unbacked, __ATOMIC_ACQUIRE);
}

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

static inline gboolean
cumem_span_is_on_host (const CumemSpan *self)
{
  return cumem_kind_is_on_host (cumem_span_get_kind (self));
}

/* Whether a kernel reaches the bytes over the bus. */
static inline gboolean
cumem_span_is_across_bus (const CumemSpan *self)
{
  return cumem_span_is_on_host (self) || cumem_block_is_pinned_managed (self->block);
}

/* The most threads that may work on the bytes. */
static inline guint
cumem_span_get_threads (const CumemSpan *self)
{
  return self->block != NULL ? cumem_gpu_get_threads (self->block->gpu) : G_MAXUINT;
}

static inline guint
cumem_spans_get_threads (const CumemSpan *a, const CumemSpan *b)
{
  return MIN (cumem_span_get_threads (a), cumem_span_get_threads (b));
}

/* Whether the driver treats a copy between the two as one from host to host, which always blocks. */
static inline gboolean
cumem_copy_is_host_to_host (const CumemSpan *a, const CumemSpan *b)
{
  return cumem_span_is_across_bus (a) && cumem_span_is_across_bus (b);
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
