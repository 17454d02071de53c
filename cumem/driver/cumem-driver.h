/* The table of driver entry points, which libcuda and the emulator both fill. */
#pragma once

#include <glib.h>

#include "cumem/cumem-error.h"
#include "cumem/driver/cumem-cuda.h"
#include "cumem/driver/cumem-entries.h"

typedef struct
{
/* NOLINTNEXTLINE(bugprone-macro-parentheses): the arguments are parts of a declarator. */
#define CUMEM_DECLARE_ENTRY(name, version, parameters) CUresult (*name) parameters;
  CUMEM_ALL_ENTRIES (CUMEM_DECLARE_ENTRY)
  CUMEM_BATCH_ENTRIES (CUMEM_DECLARE_ENTRY)
#undef CUMEM_DECLARE_ENTRY

  /* Where the CPU can touch live device memory, or NULL if none is at the address. libcuda has no such entry. */
  gpointer (*get_cpu_alias) (guint64 address);

  /* For labels, and for what is handed to other libraries. Nothing else may depend on it. */
  gboolean emulated;
} CumemDriver;

/* Opens and initialises libcuda.so.1, once. On failure *absent tells whether the machine just has no
 * driver or no GPU, rather than a broken one. */
const CumemDriver *cumem_driver_load (gboolean *absent, GError **error);

/* Whether the result means that the context will never work again. */
gboolean cumem_result_is_fatal (CUresult result);

/* Sets the error to "<format>: <what it means> (<driver's name for it>)", and returns FALSE. */
gboolean cumem_driver_fail (const CumemDriver *driver, CUresult result, GError **error, const char *format, ...)
    G_GNUC_PRINTF (4, 5);
