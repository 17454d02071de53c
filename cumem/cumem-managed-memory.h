#pragma once

#if !defined(CUMEM_INSIDE) && !defined(CUMEM_COMPILATION)
#error "Only <cumem/cumem.h> can be included directly."
#endif

#include <cumem/cumem-memory.h>

G_BEGIN_DECLS

/**
 * CumemLocation:
 * @CUMEM_LOCATION_HOST: the CPU
 * @CUMEM_LOCATION_DEVICE: the GPU of the memory's context
 *
 * Where the pages of managed memory are: on the host or on the device.
 *
 * Since: 0.1
 */
typedef enum
{
  CUMEM_LOCATION_HOST,
  CUMEM_LOCATION_DEVICE,
} CumemLocation;

/**
 * CumemAdvice:
 * @CUMEM_ADVICE_SET_READ_MOSTLY: each side keeps a copy until one writes; the location is ignored
 * @CUMEM_ADVICE_UNSET_READ_MOSTLY: undoes that advice
 * @CUMEM_ADVICE_SET_PREFERRED_LOCATION: the pages stay at the location where they can
 * @CUMEM_ADVICE_UNSET_PREFERRED_LOCATION: undoes that advice
 * @CUMEM_ADVICE_SET_ACCESSED_BY: the location keeps the pages mapped wherever they are
 * @CUMEM_ADVICE_UNSET_ACCESSED_BY: undoes that advice
 *
 * Hints on how managed memory will be used. They change its speed, never its contents.
 *
 * Since: 0.1
 */
typedef enum
{
  CUMEM_ADVICE_SET_READ_MOSTLY,
  CUMEM_ADVICE_UNSET_READ_MOSTLY,
  CUMEM_ADVICE_SET_PREFERRED_LOCATION,
  CUMEM_ADVICE_UNSET_PREFERRED_LOCATION,
  CUMEM_ADVICE_SET_ACCESSED_BY,
  CUMEM_ADVICE_UNSET_ACCESSED_BY,
} CumemAdvice;

/**
 * CUMEM_TYPE_MANAGED_MEMORY:
 *
 * The #GType of #CumemManagedMemory.
 *
 * Since: 0.1
 */
#define CUMEM_TYPE_MANAGED_MEMORY (cumem_managed_memory_get_type ())
CUMEM_AVAILABLE_IN_0_1
G_DECLARE_FINAL_TYPE (CumemManagedMemory, cumem_managed_memory, CUMEM, MANAGED_MEMORY, GObject)

CUMEM_AVAILABLE_IN_0_1
CumemManagedMemory *cumem_managed_memory_new (CumemContext *context, gsize size, GError **error);
CUMEM_AVAILABLE_IN_0_1
CumemManagedMemory *cumem_managed_memory_new_full (CumemContext *context, gsize size, CumemAllocFlags flags,
                                                   GError **error);
CUMEM_AVAILABLE_IN_0_1
CumemManagedMemory *cumem_managed_memory_new_for_address (CumemContext *context, guint64 address, gsize size,
                                                          CumemAccess access, GObject *owner, GError **error);
CUMEM_AVAILABLE_IN_0_1
gboolean cumem_managed_memory_prefetch (CumemManagedMemory *self, CumemLocation location, CumemStream *stream,
                                        GError **error);
CUMEM_AVAILABLE_IN_0_1
gboolean cumem_managed_memory_advise (CumemManagedMemory *self, CumemAdvice advice, CumemLocation location,
                                      GError **error);

G_END_DECLS
