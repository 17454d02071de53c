#include "config.h"

#include "cumem/transfer/copy/cumem-meter.h"

#include "cumem/base/cumem-interrupt-private.h"

gboolean
cumem_meter_report (CumemMeter *self, gsize size, GError **error)
{
  gsize done = self->done + size;

  if (self->progress != NULL && done >= self->next_report)
    {
      self->next_report = done + 1;
      self->progress ((goffset) done, (goffset) self->total, self->progress_data);
    }

  return !g_cancellable_set_error_if_cancelled (self->cancellable, error) &&
         (done >= self->total || cumem_interrupt_check (&self->interrupt_due, error));
}

gboolean
cumem_meter_advance (CumemMeter *self, gsize size, GError **error)
{
  self->done += size;
  return cumem_meter_report (self, 0, error);
}

gboolean
cumem_meter_is_watched (const CumemMeter *self)
{
  return self->progress != NULL || self->cancellable != NULL || (self->total > 0 && cumem_interrupt_is_possible ());
}
