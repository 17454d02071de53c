/* CPU versions of Cumem's kernels, and how they reach memory. */
#pragma once

#include <glib.h>

typedef struct
{
  const char *name;
  gsize parameter_sizes[24]; /* ends with 0 */
  /* Gets the parameters back to back. Runs on any thread, in stream order. FALSE is an illegal address. */
  gboolean (*run) (gconstpointer parameters, guint grid_x, guint block_x);
} CumemEmulatedKernel;

/* For tests: a CPU version of one more kernel. */
void cumem_emulator_set_stand_in (const CumemEmulatedKernel *kernel);

/* NULL if there is no such kernel. */
const CumemEmulatedKernel *cumem_emulator_find_kernel (const char *name);

/* The CPU's pointer to a range that the GPU can reach from end to end, else NULL. Only for a running kernel,
 * and valid until it returns. */
gpointer cumem_emulator_resolve (guint64 address, gsize size);
