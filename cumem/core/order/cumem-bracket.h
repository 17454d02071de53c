/* Brackets around the caller's own access to a span. */
#pragma once

#include "cumem/core/order/cumem-history.h"

/* The queue, or without one the caller, waits for the conflicting work. */
CumemBracket *cumem_bracket_open (const CumemSpan *span, CumemAccess access, CumemQueue *queue, gboolean is_map,
                                  GError **error);

/* Later work follows what has been put on the bracket's queue so far. Frees the bracket even on failure. */
gboolean cumem_bracket_close (CumemBracket *self, GError **error);
