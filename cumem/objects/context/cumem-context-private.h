#pragma once

#include "cumem/core/pool/cumem-cache.h"
#include "cumem/cumem-context.h"

/* CLOSED for a context that was made without a constructor and never initialised; INVALID_ARGUMENT for NULL. */
gboolean cumem_context_check (CumemContext *self, GError **error);

/* Both need a context that passes the check. */
CumemGpu *cumem_context_get_gpu (CumemContext *self);
CumemCache *cumem_context_get_cache (CumemContext *self, CumemMemoryKind kind);
