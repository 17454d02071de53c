/* The instance structure and methods that the five built-in memory classes share. Each adds only its name and its
 * constructors. */
#pragma once

#include "cumem/core/order/cumem-bracket.h"
#include "cumem/objects/memory/cumem-memory-private.h"

typedef struct
{
  GObject parent_instance;

  /* Fixed once the memory has its bytes. */
  CumemMemoryKind kind;
  CumemContext *context;
  guint64 address;
  gsize size;
  CumemAllocFlags flags;
  gboolean read_only;
  gboolean initialised;
  GObject *owner; /* only until g_initable_init() */

  GMutex lock;       /* guards the rest */
  CumemBlock *block; /* NULL once closed */
  GSList *brackets;  /* the open ones that were made through this object, newest first */
} CumemMemoryBase;

void cumem_memory_base_class_init (GObjectClass *klass);
void cumem_memory_base_init (CumemMemoryBase *self, CumemMemoryKind kind);
void cumem_memory_base_memory_iface_init (CumemMemoryInterface *iface);
void cumem_memory_base_initable_iface_init (GInitableIface *iface);

/* clang-format off */
#define CUMEM_DEFINE_MEMORY_TYPE(TypeName, type_name, kind) \
  G_DEFINE_FINAL_TYPE_WITH_CODE (TypeName, type_name, G_TYPE_OBJECT, \
                                 G_IMPLEMENT_INTERFACE (CUMEM_TYPE_MEMORY, cumem_memory_base_memory_iface_init) \
                                 G_IMPLEMENT_INTERFACE (G_TYPE_INITABLE, cumem_memory_base_initable_iface_init)) \
  static void type_name##_class_init (TypeName##Class *klass) { cumem_memory_base_class_init (G_OBJECT_CLASS (klass)); } \
  static void type_name##_init (TypeName *self) { cumem_memory_base_init (&self->base, kind); } /* NOLINT */
/* clang-format on */

/* The memory itself or, for a custom class, its storage. FAILED if it has none. (transfer none) */
CumemMemoryBase *cumem_memory_base_find (CumemMemory *memory, GError **error);

void cumem_memory_base_close (CumemMemoryBase *self);
gboolean cumem_memory_base_is_closed (CumemMemoryBase *self);
gboolean cumem_memory_base_is_exclusive (CumemMemoryBase *self);

/* The bodies of the constructors that borrow. */
gpointer cumem_memory_base_new_for_address (CumemContext *context, CumemMemoryKind kind, guint64 address, gsize size,
                                            CumemAccess access, GObject *owner, GError **error);
gpointer cumem_memory_base_new_for_bytes (CumemContext *context, CumemMemoryKind kind, GBytes *bytes, GError **error);

gboolean cumem_access_check (CumemAccess access, GError **error);
