#pragma once

#if !defined(CUMEM_INSIDE) && !defined(CUMEM_COMPILATION)
#error "Only <cumem/cumem.h> can be included directly."
#endif

#include <cumem/cumem-version.h>

G_BEGIN_DECLS

/**
 * SECTION:cumem-interrupt
 * @title: Interruption
 * @short_description: Cancelling any blocking call that takes long
 *
 * For a language binding, which must run its signal handlers while a call blocks, and stop the call if one raises.
 */

/**
 * CumemInterruptFunc: (skip)
 *
 * See cumem_set_interrupt_func().
 *
 * Returns: %TRUE to cancel the blocking call that the calling thread is in
 * Since: 0.2
 */
typedef gboolean (*CumemInterruptFunc) (void);

CUMEM_AVAILABLE_IN_0_2
void cumem_set_interrupt_func (CumemInterruptFunc func);

G_END_DECLS
