/* Replaces a native file atomically: a temporary file is written, and then renamed over the target. */
#pragma once

#include <glib.h>

typedef struct
{
  char *name; /* for messages */
  int fd;
  gboolean replaces; /* there are old bytes that a crash must not lose */

  /*< private >*/
  int directory;
  char *target;    /* in the directory */
  char *temporary; /* likewise; NULL while the new file has no name */
} CumemFileReplacement;

/* Follows symbolic links, and takes on the permissions of the file at their end. */
CumemFileReplacement *cumem_file_replacement_new (const char *path, GError **error);
gboolean cumem_file_replacement_commit (CumemFileReplacement *self, GError **error);
/* Deletes the new file if it was not committed. */
void cumem_file_replacement_free (CumemFileReplacement *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (CumemFileReplacement, cumem_file_replacement_free)
