#include "config.h"

#include "cumem/cumem-error.h"

/* clang-format off */
/**
 * cumem_error_quark:
 *
 * Gives the quark behind %CUMEM_ERROR. Thread-safe.
 *
 * Returns: the error domain
 * Since: 0.1
 */
G_DEFINE_QUARK (cumem-error-quark, cumem_error)
/* clang-format on */
