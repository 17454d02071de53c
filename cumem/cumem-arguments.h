#pragma once

#if !defined(CUMEM_INSIDE) && !defined(CUMEM_COMPILATION)
#error "Only <cumem/cumem.h> can be included directly."
#endif

#include <cumem/cumem-memory.h>

G_BEGIN_DECLS

/**
 * CUMEM_TYPE_ARGUMENTS:
 *
 * The #GType of #CumemArguments.
 *
 * Since: 0.2
 */
#define CUMEM_TYPE_ARGUMENTS (cumem_arguments_get_type ())
CUMEM_AVAILABLE_IN_0_2
G_DECLARE_FINAL_TYPE (CumemArguments, cumem_arguments, CUMEM, ARGUMENTS, GObject)

CUMEM_AVAILABLE_IN_0_2
CumemArguments *cumem_arguments_new (void);

CUMEM_AVAILABLE_IN_0_2
void cumem_arguments_add_memory (CumemArguments *self, CumemMemory *memory, CumemAccess access);
CUMEM_AVAILABLE_IN_0_2
void cumem_arguments_add_bytes (CumemArguments *self, GBytes *value);
CUMEM_AVAILABLE_IN_0_2
void cumem_arguments_add_int32 (CumemArguments *self, gint32 value);
CUMEM_AVAILABLE_IN_0_2
void cumem_arguments_add_uint32 (CumemArguments *self, guint32 value);
CUMEM_AVAILABLE_IN_0_2
void cumem_arguments_add_int64 (CumemArguments *self, gint64 value);
CUMEM_AVAILABLE_IN_0_2
void cumem_arguments_add_uint64 (CumemArguments *self, guint64 value);
CUMEM_AVAILABLE_IN_0_2
void cumem_arguments_add_float (CumemArguments *self, gfloat value);
CUMEM_AVAILABLE_IN_0_2
void cumem_arguments_add_double (CumemArguments *self, gdouble value);

G_END_DECLS
