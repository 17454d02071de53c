/* Blocks that other processes can map, and the list of those that are alive in this one. */
#pragma once

#include "cumem/core/backing/cumem-share-description.h"
#include "cumem/core/backing/cumem-virtual-range.h"
#include "cumem/core/order/cumem-block.h"

/* The backing data (`data`) of a shareable or imported block. */
typedef struct
{
  CumemGpu *gpu; /* not held */
  CumemMemoryKind kind;
  guint32 id; /* the same in every process */
  int fd;     /* or -1 */
  gsize size;
  gpointer key; /* in the set of live blocks */

  CumemVirtualRange *device_bytes;
  gpointer host_bytes;
  gboolean registered;
  guint64 device_address;
} CumemShare;

/* These attach memory to a share whose GPU and kind are set. _create_ allocates zeroed memory and sets the size and the
 * descriptor; _map_ maps the memory of the size and descriptor that are set already. They are called inside a scope.
 * After a failure the share can still be freed. */
gboolean cumem_share_create_device (CumemShare *self, gsize size, GError **error);
gboolean cumem_share_create_pinned (CumemShare *self, gsize size, GError **error);
gboolean cumem_share_map_device (CumemShare *self, GError **error);
gboolean cumem_share_map_pinned (CumemShare *self, GError **error);

/* Zeroed DEVICE or PINNED memory that another process can map. The size may be 0. */
CumemBlock *cumem_allocate_shareable (CumemGpu *gpu, CumemMemoryKind kind, gsize size, GError **error);

/* Returns a new descriptor of the span's block, or -1, and describes the span. */
int cumem_share_export (const CumemSpan *span, CumemShareDescription *description, GError **error);

/* Fills in a span on that GPU, which holds its block. Leaves the descriptor open. */
gboolean cumem_share_import (CumemGpu *gpu, int fd, const CumemShareDescription *description, CumemSpan *span,
                             GError **error);

/* Whether two descriptors refer to the same memory, as the kernel sees it. Two from the driver do if one is a duplicate
 * of the other, which takes a probe to find out; the probe runs only if `likely` is set. */
gboolean cumem_share_is_same_memory (int fd, int other, gboolean likely);
