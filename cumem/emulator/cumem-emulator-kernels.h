/* CPU versions of Cumem's kernels, and how they reach memory. */
#pragma once

#include <glib.h>

typedef struct
{
  const char *name;
  /* Each kernel takes one struct by value. */
  gsize parameter_size;
  /* Runs on any thread, in stream order. FALSE is an illegal address. */
  gboolean (*run) (gconstpointer parameters, guint grid_x, guint block_x);
} CumemEmulatedKernel;

/* NULL if there is no such kernel. */
const CumemEmulatedKernel *cumem_emulator_find_kernel (const char *name);

/* The CPU's pointer to a range that the GPU can reach from end to end, else NULL. Only for a running kernel,
 * and valid until it returns. */
gpointer cumem_emulator_resolve (guint64 address, gsize size);
