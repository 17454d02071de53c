/* A native file that is written out of sight, and then takes another's place in one step. */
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
  char *temporary; /* likewise; NULL while the draft has no name */
} CumemFileDraft;

/* Follows symbolic links, and takes on the permissions of the file at their end. */
CumemFileDraft *cumem_file_draft_new (const char *path, GError **error);
gboolean cumem_file_draft_commit (CumemFileDraft *self, GError **error);
/* A draft that was not committed leaves no trace. */
void cumem_file_draft_free (CumemFileDraft *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (CumemFileDraft, cumem_file_draft_free)
