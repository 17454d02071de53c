/* Copies, loads and stores that run as one operation, in which all sources are read before any write. */
#pragma once

#include "cumem/transfer/copy/cumem-copy-list.h"
#include "cumem/transfer/file/cumem-file-writer.h"

/* The spans hold no references. */
typedef struct
{
  GArray *copies;         /* of CumemCopy */
  GArray *loads, *stores; /* of CumemExtent */
  GPtrArray *files;
  GArray *overwritten; /* the guint indices of the copies whose source is written too; NULL until the check */
} CumemTransferList;

void cumem_transfer_list_init (CumemTransferList *self);
/* Initialises it with the contents of a list that is checked. */
void cumem_transfer_list_copy (CumemTransferList *self, const CumemTransferList *other);
/* All zeros may be cleared too. */
void cumem_transfer_list_clear (CumemTransferList *self);

/* Refuses destinations that overlap in memory, and prepares the list for any number of runs. */
gboolean cumem_transfer_list_check (CumemTransferList *self, GError **error);

/* The operation's work. It checks the files before it writes anything. */
gboolean cumem_transfer_list_run (CumemOperation *op, const CumemTransferList *self, const CumemFileOptions *options,
                                  CumemMeter *meter, GError **error);
