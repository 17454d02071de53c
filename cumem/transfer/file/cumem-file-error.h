/* The errors of files. */
#pragma once

#include <gio/gio.h>

/* Each sets a G_IO_ERROR for that errno, and returns FALSE. */
gboolean cumem_file_fail_to_read (const char *name, int code, GError **error);
gboolean cumem_file_fail_to_write (const char *name, int code, GError **error);
