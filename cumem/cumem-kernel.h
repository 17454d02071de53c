#pragma once

#if !defined(CUMEM_INSIDE) && !defined(CUMEM_COMPILATION)
#error "Only <cumem/cumem.h> can be included directly."
#endif

#include <cumem/cumem-arguments.h>
#include <cumem/cumem-stream.h>

G_BEGIN_DECLS

/**
 * CUMEM_TYPE_KERNEL:
 *
 * The #GType of #CumemKernel.
 *
 * Since: 0.2
 */
#define CUMEM_TYPE_KERNEL (cumem_kernel_get_type ())
CUMEM_AVAILABLE_IN_0_2
G_DECLARE_FINAL_TYPE (CumemKernel, cumem_kernel, CUMEM, KERNEL, GObject)

CUMEM_AVAILABLE_IN_0_2
CumemKernel *cumem_kernel_new (CumemContext *context, GBytes *ptx_or_cubin, const char *name, GError **error);

CUMEM_AVAILABLE_IN_0_2
CumemContext *cumem_kernel_get_context (CumemKernel *self);
CUMEM_AVAILABLE_IN_0_2
const char *cumem_kernel_get_name (CumemKernel *self);

CUMEM_AVAILABLE_IN_0_2
gboolean cumem_kernel_launch (CumemKernel *self, const guint grid[3], const guint block[3], guint shared_bytes,
                              CumemArguments *arguments, CumemStream *stream, GError **error);

G_END_DECLS
