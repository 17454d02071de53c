/* The description that is sent along with the file descriptor of shared memory. docs/sharing.md has the format. */
#pragma once

#include <glib.h>

#include "cumem/cumem-enums.h"

#define CUMEM_DESCRIPTION_VERSION 1
/* In bytes, serialised. One of version 1 takes a few hundred. */
#define CUMEM_DESCRIPTION_MAX_SIZE 4096

typedef struct
{
  CumemMemoryKind kind; /* DEVICE or PINNED */
  char device[41];      /* as CumemDeviceInfo has it */
  guint32 id;
  guint64 allocation_size; /* not 0 */
  guint64 offset, size;    /* inside the allocation */
  gboolean read_only;
} CumemShareDescription;

/* Not floating. */
GVariant *cumem_share_description_to_variant (const CumemShareDescription *self);

/* Accepts any variant, however malformed, and checks only the variant itself. Fails with INVALID_ARGUMENT, or with
 * NOT_SUPPORTED for another version. */
gboolean cumem_share_description_parse (CumemShareDescription *self, GVariant *variant, GError **error);
