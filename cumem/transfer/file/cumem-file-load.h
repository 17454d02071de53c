/* Fills spans from any number of files, of which only a few are open at a time. */
#pragma once

#include "cumem/transfer/file/cumem-file-transfer.h"

typedef struct _CumemLoader CumemLoader;

/* Checks that each of the sorted extents can be read from its GFile. The files must outlive the loader. */
CumemLoader *cumem_loader_new (GPtrArray *files, GArray *extents, gboolean direct, GCancellable *cancellable,
                               GError **error);
void cumem_loader_free (CumemLoader *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (CumemLoader, cumem_loader_free)

/* Loads some or all of those extents, which are still sorted, in a host step of an operation. */
gboolean cumem_loader_run (CumemLoader *self, GArray *extents, CumemMeter *meter, GError **error);
