#include "config.h"

#include "cumem/host/cumem-crew.h"
#include "cumem/host/cumem-tuning.h"

static gint64 busy_until; /* atomic */

void
cumem_crew_start (CumemCrew *self, guint n_threads, guint max_threads, CumemParallelFunc func, gpointer data)
{
  *self = (CumemCrew){ .most = (int) max_threads, .n_wanted = (int) n_threads, .n_present = 1 };
  cumem_parallel_init (&self->parallel, func, data);
  cumem_crew_fill (self);
}

void
cumem_crew_finish (CumemCrew *self)
{
  if (self->most > 1)
    cumem_parallel_finish (&self->parallel);
}

gboolean
cumem_crew_dismisses (CumemCrew *self)
{
  int present = g_atomic_int_get (&self->n_present);

  return present > g_atomic_int_get (&self->n_wanted) &&
         g_atomic_int_compare_and_exchange (&self->n_present, present, present - 1);
}

void
cumem_crew_leave (CumemCrew *self)
{
  g_atomic_int_add (&self->n_present, -1);
}

void
cumem_crew_fill (CumemCrew *self)
{
  int present = g_atomic_int_get (&self->n_present);
  int wanted = g_atomic_int_get (&self->n_wanted);

  if (present < wanted && g_atomic_int_compare_and_exchange (&self->n_present, present, wanted))
    cumem_parallel_add (&self->parallel, wanted - present);
}

void
cumem_crew_note_wait (CumemCrew *self, gint64 microseconds)
{
  __atomic_add_fetch (&self->waited, microseconds, __ATOMIC_RELAXED);
}

void
cumem_crew_review (CumemCrew *self)
{
  gint64 now = g_get_monotonic_time ();
  gint64 since = __atomic_exchange_n (&self->last_review, now, __ATOMIC_RELAXED);
  gint64 waited = __atomic_exchange_n (&self->waited, 0, __ATOMIC_RELAXED);
  int wanted = g_atomic_int_get (&self->n_wanted);
  double spare;

  /* The first waits are for the pipeline to start. */
  if (since == 0 || now <= since)
    return;

  spare = (double) waited / (double) (now - since) - CUMEM_CREW_SLACK;
  wanted += spare < 0 ? 1 : -(int) MIN (spare, wanted);
  g_atomic_int_set (&self->n_wanted, CLAMP (wanted, 1, self->most));
}

void
cumem_crew_note_loss (gint64 microseconds)
{
  gint64 pause = MIN (microseconds * CUMEM_CREW_BUSY_FACTOR, CUMEM_CREW_MAX_BUSY_US);

  if (microseconds >= CUMEM_CREW_MIN_LOSS_US)
    __atomic_store_n (&busy_until, g_get_monotonic_time () + pause, __ATOMIC_RELAXED);
}

gboolean
cumem_crew_are_cores_busy (void)
{
  return g_get_monotonic_time () < __atomic_load_n (&busy_until, __ATOMIC_RELAXED);
}
