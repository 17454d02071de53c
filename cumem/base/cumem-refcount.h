/* For objects that a table lists without holding them. */
#pragma once

#include <glib.h>

/* Takes a reference, unless the last one is gone. */
static inline gboolean
cumem_try_ref (int *count)
{
  for (int refs = g_atomic_int_get (count); refs > 0; refs = g_atomic_int_get (count))
    if (g_atomic_int_compare_and_exchange (count, refs, refs + 1))
      return TRUE;
  return FALSE;
}
