/* Makes transfers and waits visible: as NVTX ranges under a profiler, and in the log with CUMEM_DEBUG=transfers.
 * Otherwise a trace costs the test of one flag, and its arguments are not evaluated. */
#pragma once

#include "cumem/cumem-enums.h"

typedef struct _CumemTrace CumemTrace;

extern gboolean cumem_is_tracing; /* fixed before the first context is opened */

void cumem_trace_init (gboolean logs);
CumemTrace *cumem_trace_begin (const char *format, ...) G_GNUC_PRINTF (1, 2);
void cumem_trace_end (CumemTrace *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (CumemTrace, cumem_trace_end)

/* As the API names it. */
const char *cumem_kind_get_name (CumemMemoryKind kind);

/* Traces the rest of the enclosing block. */
#define CUMEM_TRACE(...) CUMEM_TRACE_IF (TRUE, __VA_ARGS__)
#define CUMEM_TRACE_IF(condition, ...)                                                                                 \
  G_GNUC_UNUSED g_autoptr (CumemTrace) trace =                                                                         \
      G_UNLIKELY (cumem_is_tracing) && (condition) ? cumem_trace_begin (__VA_ARGS__) : NULL

/* For a route between two spans, or on one. */
#define CUMEM_TRACE_COPY(route, to, from, size)                                                                        \
  CUMEM_TRACE ("%s, %zu bytes, %s to %s", route, size, cumem_kind_get_name (cumem_span_get_kind (from)),               \
               cumem_kind_get_name (cumem_span_get_kind (to)))
#define CUMEM_TRACE_SPAN(route, span)                                                                                  \
  CUMEM_TRACE ("%s, %zu bytes, %s", route, (span)->size, cumem_kind_get_name (cumem_span_get_kind (span)))
