#include "config.h"

#ifdef HAVE_NVTX
#include <nvtx3/nvToolsExt.h>
#endif

#include "cumem/base/cumem-trace.h"

struct _CumemTrace
{
  char *text;
  gint64 start;
};

gboolean cumem_is_tracing;
static gboolean is_logging;
static __thread int depth;

#ifdef HAVE_NVTX
static nvtxDomainHandle_t domain; /* NULL without a profiler */

static gboolean
open_profiler (void)
{
  domain = nvtxDomainCreateA ("Cumem");
  return domain != NULL;
}

static void
push_range (const char *text)
{
  nvtxEventAttributes_t range = { NVTX_VERSION, NVTX_EVENT_ATTRIB_STRUCT_SIZE, .messageType = NVTX_MESSAGE_TYPE_ASCII,
                                  .message.ascii = text };

  nvtxDomainRangePushEx (domain, &range);
}

static void
pop_range (void)
{
  nvtxDomainRangePop (domain);
}
#else
#define open_profiler() FALSE
#define push_range(text)
#define pop_range()
#endif

void
cumem_trace_init (gboolean logs)
{
  is_logging = logs;
  cumem_is_tracing = open_profiler () || logs;
}

CumemTrace *
cumem_trace_begin (const char *format, ...)
{
  CumemTrace *self = g_new (CumemTrace, 1);
  va_list arguments;

  va_start (arguments, format);
  *self = (CumemTrace){ g_strdup_vprintf (format, arguments), g_get_monotonic_time () };
  va_end (arguments);
  depth++;
  push_range (self->text);
  return self;
}

void
cumem_trace_end (CumemTrace *self)
{
  pop_range ();
  depth--;
  if (is_logging)
    g_message ("%*s%s: %" G_GINT64_FORMAT " us", 2 * depth, "", self->text, g_get_monotonic_time () - self->start);
  g_free (self->text);
  g_free (self);
}

const char *
cumem_kind_get_name (CumemMemoryKind kind)
{
  static const char *const names[] = { "host", "pinned", "registered", "device", "managed" };

  return names[kind];
}
