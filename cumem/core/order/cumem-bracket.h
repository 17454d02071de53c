/* A bracket is the time between a map and its unmap, or the begin and the end of an access, during which the caller
 * uses a span directly. Conflicting operations fail with BUSY meanwhile, unless they are on the bracket's stream. */
#pragma once

#include "cumem/core/order/cumem-history.h"

/* The queue, or without one the caller, waits for the conflicting work. */
CumemBracket *cumem_bracket_open (const CumemSpan *span, CumemAccess access, CumemQueue *queue, gboolean is_map,
                                  GError **error);

/* Later work follows what has been put on the bracket's queue so far. Frees the bracket even on failure. */
gboolean cumem_bracket_close (CumemBracket *self, GError **error);
