#include "config.h"

#include <glib/gi18n-lib.h>

#include "cumem/cumem-error.h"
#include "cumem/objects/common/cumem-object-private.h"

gboolean
cumem_object_fail_uninitialised (gpointer object, GError **error)
{
  g_set_error (error, CUMEM_ERROR, CUMEM_ERROR_CLOSED,
               _ ("Cannot use a %s that was never initialised; make it with one of its “new” functions"),
               G_OBJECT_TYPE_NAME (object));
  return FALSE;
}

gboolean
cumem_check_argument (gboolean valid, GType type, guint value, GError **error)
{
  if (!valid)
    g_set_error (error, CUMEM_ERROR, CUMEM_ERROR_INVALID_ARGUMENT, _ ("%u is not a valid %s for this call"), value,
                 g_type_name (type));
  return valid;
}
