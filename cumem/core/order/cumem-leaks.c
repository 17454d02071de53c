#include "config.h"

#include <execinfo.h>
#include <glib/gi18n-lib.h>
#include <inttypes.h>
#include <stdlib.h>

#include "cumem/base/cumem-process.h"
#include "cumem/base/cumem-trace.h"
#include "cumem/core/order/cumem-leaks.h"
#include "cumem/core/order/cumem-registry.h"

#define MAX_FRAMES 16

typedef struct
{
  int n_frames;
  void *frames[MAX_FRAMES];
} Origin;

static void
report_block (gpointer data, gpointer unused)
{
  const CumemBlock *block = data;
  const Origin *origin = block->origin;
  char **symbols;

  if (origin == NULL)
    return;

  /* Translators: the %s is a kind of memory as the API names it, such as "device" */
  g_printerr (_ ("Cumem: leak: %zu bytes of %s memory at 0x%" PRIx64 " are still alive at exit, allocated at:\n"),
              cumem_block_get_backed_size (block), cumem_kind_get_name (block->kind), block->address);
  symbols = backtrace_symbols (origin->frames, origin->n_frames);
  for (int i = 1; symbols != NULL && i < origin->n_frames; i++)
    g_printerr ("    %s\n", symbols[i]);
  free (symbols);
}

/* A destructor runs after every exit handler, and those may still drop memory. */
__attribute__ ((destructor)) static void
report (void)
{
  if (cumem_process_get_settings ()->debug_leaks && !cumem_process_is_forked ())
    cumem_registry_foreach_live (report_block, NULL);
}

void
cumem_leaks_note (CumemBlock *block)
{
  Origin *origin;

  if (G_LIKELY (!cumem_process_get_settings ()->debug_leaks))
    return;

  if (block->origin == NULL)
    block->origin = g_new (Origin, 1);
  origin = block->origin;
  origin->n_frames = backtrace (origin->frames, MAX_FRAMES);
}
