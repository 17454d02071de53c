/* Forwards a transfer's progress from any thread to a main context, which sees only the latest value. */
#pragma once

#include <gio/gio.h>

typedef struct _CumemProgress CumemProgress;

/* The callback may be NULL. */
CumemProgress *cumem_progress_new (GMainContext *context, goffset total, GFileProgressCallback callback, gpointer data,
                                   GDestroyNotify destroy);

/* A GFileProgressCallback, for any thread. */
void cumem_progress_report (goffset done, goffset total, gpointer self);

/* On the main context, after the last report: delivers it if it is still pending, and frees `self`. */
void cumem_progress_finish (CumemProgress *self);
