/* The async transfers that make up one call on a GIO stream. The call completes when all of them have. */
#pragma once

#include "cumem/objects/memory/cumem-memory-transfer-private.h"

typedef struct _CumemTransferGroup CumemTransferGroup;

/* Takes the task, which returns a number of bytes. On success that number is also added, atomically, to the position,
 * which may be NULL and belongs to the task's source object. */
CumemTransferGroup *cumem_transfer_group_new (GTask *task, gsize *position);

/* Gives the transfer its place in call order, or fails and does nothing. The cancellable may be NULL. */
gboolean cumem_transfer_group_start (CumemTransferGroup *self, const CumemMemoryTransfer *transfer,
                                     GCancellable *cancellable, GError **error);

/* Ends the caller's use of the group, with the number of bytes to report. Takes the error, if any, that kept the rest
 * from being started; as in a short write, that is reported only if the number is 0. */
void cumem_transfer_group_close (CumemTransferGroup *self, gsize count, GError *refusal);
