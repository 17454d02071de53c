/* Process-wide state: the settings, and whether the process has forked or is exiting. */
#pragma once

#include "cumem/base/cumem-settings.h"

/* Reads the environment. Called before any device or context is opened. */
gboolean cumem_process_init (GError **error);
const CumemSettings *cumem_process_get_settings (void);

/* Installs the fork handler that makes cumem_process_is_forked() return TRUE in a child. */
void cumem_process_watch_forks (void);

/* From now on, only the calling thread may use the driver. */
void cumem_process_begin_exit (void);

/* In a forked child locks may be held by threads that are gone, so finalizers leave everything as it is. */
gboolean cumem_process_is_forked (void);

/* Fails in a forked child, inside a callback of the driver, and on other threads once one has called exit(). */
gboolean cumem_process_check (GError **error);

/* Whether exit() has stopped the background threads, so that nothing may wait for them. */
gboolean cumem_process_is_exiting (void);

/* Marks the calling thread as running, or no longer running, a callback of the driver. */
void cumem_process_set_in_callback (gboolean in_callback);
gboolean cumem_process_is_in_callback (void);
