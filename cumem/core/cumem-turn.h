/* A wait for a background thread, which a cancellation ends. */
#pragma once

#include <gio/gio.h>

#include "cumem/core/cumem-process.h"

/* Calls one of the two functions, once: `run` on the worker, or `give_up` on the notifier if the cancellable, which
 * may be NULL, is cancelled before the worker has a thread free. */
void cumem_turn_wait (CumemWorker worker, GCancellable *cancellable, GDestroyNotify run, GDestroyNotify give_up,
                      gpointer data);
