/* Device memory through the virtual memory API: a reservation of addresses, and the mappings that back parts of it.
 * Driver calls are made inside the caller's scope. Several threads may work on different mappings at once. */
#pragma once

#include "cumem/core/gpu/cumem-scope.h"

typedef struct _CumemGranule CumemGranule;

typedef struct
{
  CumemGpu *gpu; /* not held */
  guint64 address;
  gsize reserved;
  gsize mapped; /* from the start, by cumem_virtual_range_extend() */
  gsize granularity;

  /*< private >*/
  CUmemAllocationProp properties;
  CumemGranule *granules;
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

/* Backs unmapped granules, with mappings of about `step` bytes each. On failure they all stay unmapped. */
gboolean cumem_virtual_range_map (CumemVirtualRange *self, guint64 address, gsize size, gsize step, GError **error);

/* For whole mappings with no work left. */
void cumem_virtual_range_unmap (CumemVirtualRange *self, guint64 address, gsize size);

/* Narrows mapped addresses to the whole mappings among them. FALSE if there are none. */
gboolean cumem_virtual_range_narrow (const CumemVirtualRange *self, guint64 *start, guint64 *end);

/* Lets another GPU reach the mappings that hold these bytes, as a best effort. Any thread may call it. */
void cumem_virtual_range_allow_peer (CumemVirtualRange *self, guint64 address, gsize size, const CumemGpu *peer);

/* For a size that is no larger than the reservation. */
static inline gsize
cumem_virtual_range_round_up (const CumemVirtualRange *self, gsize size)
{
  return (size + self->granularity - 1) / self->granularity * self->granularity;
}
