/* Finds out when GPU work has ended, by asking the driver from one background thread.
 *
 * A callback would need a stream that waits for the work. Making a stream can stall the process, and streams share
 * eight hardware queues, so a few that wait hold up all the others. */
#pragma once

#include "cumem/core/gpu/cumem-queue.h"

typedef struct _CumemPoll CumemPoll;
struct _CumemPoll
{
  CumemQueuePoint point;
  /* Called with the poller's lock until it returns TRUE. Then the poll has been removed, and is not touched again. */
  gboolean (*check) (CumemPoll *self);

  /*< private >*/
  GSequenceIter *place;
};

void cumem_poller_add (CumemPoll *poll);

/* FALSE if the poll was never added, or its check has returned TRUE. */
gboolean cumem_poller_remove (CumemPoll *poll);
