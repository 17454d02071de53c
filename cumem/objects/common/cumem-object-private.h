/* What the public classes have in common. */
#pragma once

#include <gio/gio.h>

#define CUMEM_PARAM_READ (G_PARAM_READABLE | G_PARAM_STATIC_STRINGS)
#define CUMEM_PARAM_WRITE (G_PARAM_READWRITE | G_PARAM_STATIC_STRINGS)
#define CUMEM_PARAM_CONSTRUCT (CUMEM_PARAM_WRITE | G_PARAM_CONSTRUCT_ONLY)

/* Sets CLOSED for an object that g_object_new() made and nobody initialised, and returns FALSE. */
gboolean cumem_object_fail_uninitialised (gpointer object, GError **error);

/* Sets INVALID_ARGUMENT for a number that is not a value of the enumeration or flags; bindings can pass such
 * numbers. */
gboolean cumem_check_argument (gboolean valid, GType type, guint value, GError **error);

/* For an optional owner: its reference, and the function that drops it. */
static inline gpointer
cumem_owner_ref (GObject *owner)
{
  return owner != NULL ? g_object_ref (owner) : NULL;
}

static inline void
cumem_owner_unref (gpointer owner)
{
  if (owner != NULL)
    g_object_unref (owner);
}
