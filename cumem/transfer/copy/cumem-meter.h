/* Counts the bytes of a long transfer for its caller, and finds out whether the caller wants it stopped. */
#pragma once

#include <gio/gio.h>

/* Only the thread that runs the transfer uses it. All zeros reports to nobody. */
typedef struct
{
  GCancellable *cancellable;      /* nullable; any thread may look at it */
  GFileProgressCallback progress; /* nullable */
  gpointer progress_data;
  gsize total;

  /*< private >*/
  gsize done, next_report;
  gint64 interrupt_due;
} CumemMeter;

/* Reports that this many bytes of the current step have moved. FALSE if the transfer is cancelled or interrupted. */
gboolean cumem_meter_report (CumemMeter *self, gsize size, GError **error);
/* The same, and ends the step. */
gboolean cumem_meter_advance (CumemMeter *self, gsize size, GError **error);

/* Whether reports have any effect. */
gboolean cumem_meter_is_watched (const CumemMeter *self);
