/* What holds for the whole process: its settings, and whether it has forked or is exiting. */
#pragma once

#include "cumem/base/cumem-settings.h"

/* Reads the environment. Every way to a device or a context starts here. */
gboolean cumem_process_init (GError **error);
const CumemSettings *cumem_process_get_settings (void);

/* From now on, a forked child knows that it is one. */
void cumem_process_watch_forks (void);

/* From now on, only the calling thread may use the driver. */
void cumem_process_begin_exit (void);

/* In a forked child locks may be held by threads that are gone, so finalizers leave everything as it is. */
gboolean cumem_process_is_forked (void);

/* Fails in a forked child, and inside a callback of the driver. */
gboolean cumem_process_check (GError **error);

/* Whether exit() has stopped the background threads, so that nothing may wait for them. */
gboolean cumem_process_is_exiting (void);

/* Marks the calling thread as running, or no longer running, a callback of the driver. */
void cumem_process_set_in_callback (gboolean in_callback);
gboolean cumem_process_is_in_callback (void);
