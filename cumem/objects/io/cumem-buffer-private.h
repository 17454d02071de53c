#pragma once

#include "cumem/cumem-buffer.h"

/* Safe against a racing cumem_buffer_set_stream(). (transfer full) (nullable) */
CumemStream *cumem_buffer_dup_stream (CumemBuffer *self);
