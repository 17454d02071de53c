#pragma once

#include "cumem/core/gpu/cumem-fence.h"
#include "cumem/cumem-event.h"

/* Takes the fence, which is timed and recorded. */
CumemEvent *cumem_event_new (CumemContext *context, CumemFence *fence);

/* Fails for an event that no stream recorded, and in a forked child. (transfer none) */
CumemFence *cumem_event_get_fence (CumemEvent *self, GError **error);
