/* Device memory through the virtual memory API: an address range that is backed from its start, piece by piece.
 * Everything here is called inside a scope, and by one thread at a time. */
#pragma once

#include "cumem/core/gpu/cumem-scope.h"

typedef struct
{
  CumemGpu *gpu; /* not held */
  guint64 address;
  gsize reserved;
  gsize mapped;
  gsize granularity;

  /*< private >*/
  CUmemAllocationProp properties;
  GArray *pieces; /* their sizes, because each must be unmapped as it was mapped */
  GMutex peers_lock;
  GHashTable *peers; /* device -> how many bytes from the start it has been granted */
} CumemVirtualRange;

/* Reserves at least that many addresses, and at least one granule. */
CumemVirtualRange *cumem_virtual_range_new (CumemGpu *gpu, gsize size, gboolean shareable, GError **error);
/* No work may be left on the bytes. */
void cumem_virtual_range_free (CumemVirtualRange *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (CumemVirtualRange, cumem_virtual_range_free)

/* Backs `size` more bytes, a multiple of the granularity that fits the reservation, with undefined contents. For a
 * shareable range, *fd becomes a descriptor of this piece; otherwise fd is NULL. */
gboolean cumem_virtual_range_extend (CumemVirtualRange *self, gsize size, int *fd, GError **error);

/* Backs the whole of a fresh reservation with a descriptor's memory. Leaves the descriptor open. */
CUresult cumem_virtual_range_import (CumemVirtualRange *self, int fd);

/* Lets another GPU reach the first `size` bytes, which are whole pieces, as a best effort. Any thread may call it, even
 * while the range is being extended. */
void cumem_virtual_range_allow_peer (CumemVirtualRange *self, gsize size, const CumemGpu *peer);

/* For a size that is no larger than the reservation. */
static inline gsize
cumem_virtual_range_round_up (const CumemVirtualRange *self, gsize size)
{
  return (size + self->granularity - 1) / self->granularity * self->granularity;
}
