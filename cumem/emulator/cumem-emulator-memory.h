/* The emulator's memory, from the bottom up. The rules of cumem-emulator-private.h hold. */
#pragma once

#include "cumem/emulator/cumem-emulator-private.h"

/* cumem-emulator-space.c: device addresses, which fault when the CPU touches them. */

typedef struct
{
  guint64 start;
  guint64 size;
} EmuRange;

/* A tree whose keys are disjoint ranges. */
void emu_ranges_insert (GTree **tree, EmuRange *range, gpointer value);
/* The value of any range that overlaps this one. */
gpointer emu_ranges_find (GTree *tree, guint64 start, guint64 size);

/* Memory that can be mapped more than once. */
typedef struct
{
  guint8 *bytes;
  gsize size;
  int fd; /* or -1 */
} EmuPages;

gboolean emu_pages_init (EmuPages *pages, gsize size, gboolean need_fd);
/* Takes the descriptor, even if it fails. */
gboolean emu_pages_init_for_fd (EmuPages *pages, gsize size, int fd);
void emu_pages_clear (EmuPages *pages);

/* Device addresses, and a second view of the same pages for the emulator's own use. */
typedef struct
{
  EmuRange range;
  guint8 *bytes;
  gpointer reservation; /* its handle, if MemAddressReserve made it */
  gboolean managed;     /* the CPU can touch it too, while the GPU is idle */
} EmuSpace;

EmuSpace *emu_space_new (gsize size, gsize alignment);
/* A space with fresh pages at all of its addresses. */
EmuSpace *emu_space_new_mapped (gsize size, gboolean managed);
void emu_space_free (EmuSpace *space);
EmuSpace *emu_space_find (guint64 address);
guint8 *emu_space_get_bytes (const EmuSpace *space, guint64 address);
gboolean emu_space_map (EmuSpace *space, guint64 address, const EmuPages *pages);
void emu_space_unmap (EmuSpace *space, guint64 address, gsize size);
/* Between these two, which nest, the CPU can touch device addresses. */
void emu_spaces_allow_cpu (void);
void emu_spaces_forbid_cpu (void);
/* Bracket work that keeps the CPU from managed spaces. The CPU gets them back at the first successful wait or query
 * after all such work has ended. */
void emu_spaces_begin_gpu_work (void);
void emu_spaces_end_gpu_work (void);
void emu_spaces_note_wait (void);

/* Whether the process has pages at all of these addresses. */
gboolean emu_host_is_mapped (guint64 address, gsize size);

/* cumem-emulator-heap.c: many allocations in few spaces. */

#define EMU_ALIGNMENT 256

/* 0 if there is no room. */
guint64 emu_heap_alloc (gsize size);
void emu_heap_free (guint64 address, gsize size);
/* Of a large block only the two ends, so that it stays cheap until it is used. Needs no lock. */
void emu_poison (guint8 *bytes, gsize size);

/* cumem-emulator-region.c: what the driver knows about an address. */

typedef enum
{
  EMU_REGION_DEVICE,
  EMU_REGION_POOLED,
  EMU_REGION_MAPPED,
  EMU_REGION_ARRAY,
  EMU_REGION_MANAGED,
  EMU_REGION_PINNED,
  EMU_REGION_REGISTERED,
  EMU_REGION_ALIAS, /* the device addresses of registered memory, where they differ */
} EmuRegionKind;

typedef struct EmuRegion EmuRegion;

struct EmuRegion
{
  EmuObject object;
  EmuRange range;
  guint8 *bytes;
  EmuRegionKind kind;
  EmuDevice *device;
  CUcontext context; /* that owns it, or NULL */
  /* Gives the memory back, once nothing uses it. */
  void (*release) (EmuRegion *region);
  GHashTable *access; /* pooled and mapped memory: device id -> CUmemAccess_flags; borrowed */
  EmuRegion *alias;   /* registered memory: NULL if its host addresses serve the device too */
  gboolean read_only;
  gboolean allocation_pending; /* its stream has not reached the allocation */
  gboolean free_pending;       /* its free is queued */
  guint users;                 /* running operations */
  gconstpointer last_user;
};

/* Takes a zeroed block from g_malloc() that starts with a region. Pooled and mapped memory has no context. */
void emu_region_add (EmuRegion *region, EmuRegionKind kind, EmuDevice *device, EmuContext *context, EmuRange range,
                     void (*release) (EmuRegion *region));
/* For a region whose object has been removed. Waits for running operations. */
void emu_region_free (EmuRegion *region);
EmuRegion *emu_region_find (guint64 address, gsize size);
/* The region that starts there and may be freed. */
EmuRegion *emu_region_find_base (guint64 address);
gboolean emu_region_is_host (const EmuRegion *region);
/* What a kernel has to use for an address inside the region. */
guint64 emu_region_get_device_address (const EmuRegion *region, guint64 address);

typedef enum
{
  EMU_USE_READ = 0,
  EMU_USE_WRITE = 1 << 0,
  EMU_USE_COPY = 1 << 1, /* needs no peer access to plain allocations, and takes registered host addresses */
  EMU_USE_PEER = 1 << 2, /* a peer copy, which reaches each side through its own device */
} EmuUse;

/* Whether new work in that context may use the range. */
gboolean emu_regions_allow (const EmuContext *context, guint64 address, gsize size, guint use);
CUresult emu_access_update (GHashTable *access, const EmuDevice *owner, const CUmemAccessDesc *grants, gsize n_grants);

/* Calls the function without the lock. What it resolves cannot be freed until it returns. */
gboolean emu_regions_run (EmuContext *context, gboolean (*function) (gpointer data), gpointer data);
/* For that function: the CPU's pointer, or NULL for an illegal address. Takes the lock itself. */
guint8 *emu_resolve (guint64 address, gsize size, guint use);

/* cumem-emulator-alloc.c */

CUresult emu_alloc_on_device (EmuContext *context, EmuRegionKind kind, gsize size, EmuRegion **region);

/* cumem-emulator-array.c */

typedef struct
{
  guint64 address;
  gsize element_size;
  gsize row_size;
  gsize height;
  gsize depth;
} EmuArrayLayout;

const EmuArrayLayout *emu_array_find (CUarray handle);

/* The table's get_cpu_alias. It takes the lock itself. */
gpointer emu_get_cpu_alias (guint64 address);
