#pragma once

#include "cumem/core/gpu/cumem-queue.h"
#include "cumem/cumem-stream.h"

/* Gives NULL for a NULL stream, and fails for one that was never initialised. (transfer none) */
gboolean cumem_stream_get_queue (CumemStream *self, CumemQueue **queue, GError **error);
