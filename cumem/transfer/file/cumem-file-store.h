/* Writes spans to any number of files, of which only a few are open at a time. */
#pragma once

#include "cumem/transfer/file/cumem-file-writer.h"

typedef struct _CumemStorer CumemStorer;

/* Checks that the extents can be written to their GFiles, and changes no file. It keeps a copy of the extents. The
 * files must outlive it. */
CumemStorer *cumem_storer_new (GPtrArray *files, GArray *extents, const CumemFileOptions *options, GError **error);
/* Deletes the new files that were not committed. */
void cumem_storer_free (CumemStorer *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (CumemStorer, cumem_storer_free)

/* Whether the run changes bytes of a load's extent, under any name. */
gboolean cumem_storer_overwrites (CumemStorer *self, const CumemExtent *load);

/* In a host step of an operation. */
gboolean cumem_storer_run (CumemStorer *self, CumemMeter *meter, GError **error);

/* Lets the new files replace the old ones. */
gboolean cumem_storer_commit (CumemStorer *self, GError **error);
