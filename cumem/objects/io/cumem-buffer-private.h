#pragma once

#include "cumem/cumem-buffer.h"

/* Safe against a racing cumem_buffer_set_stream(). (transfer full) (nullable) */
CumemStream *cumem_buffer_dup_stream (CumemBuffer *self);

/* Grows the buffer by those bytes now, and copies them in call order. Takes the task, which returns their number. Its
 * cancellable counts only now, since a later append would stand behind a hole. */
void cumem_buffer_append_async (CumemBuffer *self, const GOutputVector *vectors, gsize n_vectors, GTask *task);
