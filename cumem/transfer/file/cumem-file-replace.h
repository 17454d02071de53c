/* Replaces a native file atomically: a temporary file is written, and then renamed over the target. */
#pragma once

#include <glib.h>
#include <sys/stat.h>

typedef struct
{
  char *name; /* for messages */
  int fd;
  gboolean replaces; /* there are old bytes that a crash must not lose */

  /*< private >*/
  char *path;
  int directory;
  char *target;    /* in the directory */
  char *temporary; /* likewise; NULL while the new file has no name */
} CumemFileReplacement;

/* Checks that a file can be made where the path leads, and tells the directory and the name in it. */
char *cumem_file_find_entry (const char *path, struct stat *directory, GError **error);

/* Follows symbolic links, and takes on the permissions of the regular file at their end, if there is one. */
CumemFileReplacement *cumem_file_replacement_new (const char *path, GError **error);
/* Gives the new file a temporary name, and closes it. It may be called again. */
gboolean cumem_file_replacement_close (CumemFileReplacement *self, GError **error);
/* Gives the last descriptor back. Committing or deleting the file then has to open its directory again. */
void cumem_file_replacement_close_directory (CumemFileReplacement *self);
/* For one that is closed. */
gboolean cumem_file_replacement_commit (CumemFileReplacement *self, GError **error);
/* Deletes the new file if it was not committed. */
void cumem_file_replacement_free (CumemFileReplacement *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (CumemFileReplacement, cumem_file_replacement_free)
