#include "config.h"

#include <errno.h>
#include <glib/gi18n-lib.h>

#include "cumem/transfer/file/cumem-file-error.h"

gboolean
cumem_file_fail_to_read (const char *name, int code, GError **error)
{
  g_set_error (error, G_IO_ERROR, g_io_error_from_errno (code), _ ("Cannot read “%s”: %s"), name, g_strerror (code));
  return FALSE;
}

gboolean
cumem_file_fail_to_write (const char *name, int code, GError **error)
{
  /* A quota or a limit on the size of files is a full disk, as far as this process goes. */
  GIOErrorEnum kind = code == EDQUOT || code == EFBIG ? G_IO_ERROR_NO_SPACE : g_io_error_from_errno (code);

  g_set_error (error, G_IO_ERROR, kind, _ ("Cannot write “%s”: %s"), name, g_strerror (code));
  return FALSE;
}
