/* New GBytes for results. The pages of a large one are kept for the next of its size when it is dropped,
 * since faulting them in takes several times as long as filling them. They belong to the process, not to a context. */
#pragma once

#include <glib.h>

#define CUMEM_MAX_SPARE_BYTES ((gsize) 128 << 20)

/* Not zeroed. `untouched` is set if the pages are still to be faulted in. */
GBytes *cumem_host_bytes_new (gsize size, gboolean *untouched, GError **error);

/* Gives the kept pages back to the system. */
void cumem_host_bytes_trim (void);
