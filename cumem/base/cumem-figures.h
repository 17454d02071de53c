/* Emits ::notify on a main context for an object's properties that are counters, which any thread may change.
 *
 * GObject does not tell when a handler is connected, and asking takes a lock of the whole process. So the source asks,
 * once in each iteration of its context, and a thread that changes a counter only reads a flag. */
#pragma once

#include <glib-object.h>

#define CUMEM_MAX_FIGURES 3

typedef struct
{
  GParamSpec *property;
  const guint64 *counter; /* atomic; valid until cumem_figures_stop() */
} CumemFigure;

typedef struct
{
  GSource source;
  GMainContext *context; /* held once for each reference */
  int wakes;             /* atomic; the next change must wake the context */

  GMutex lock;     /* guards the rest */
  GObject *object; /* not held; NULL once stopped */
  GWeakRef weak;
  CumemFigure figures[CUMEM_MAX_FIGURES];
  guint64 known[CUMEM_MAX_FIGURES]; /* what listeners have been told */
} CumemFigures;

gboolean cumem_figures_have_listener (gpointer object);

/* Changes count from now on. */
CumemFigures *cumem_figures_start (gpointer object, GMainContext *context, const CumemFigure *figures, guint count);
/* For the object's dispose function. Drops a reference. */
void cumem_figures_stop (CumemFigures *self);

CumemFigures *cumem_figures_ref (CumemFigures *self);
void cumem_figures_unref (CumemFigures *self);

/* Call it after a change. `self` is nullable. */
static inline void
cumem_figures_changed (CumemFigures *self)
{
  if (self != NULL && g_atomic_int_get (&self->wakes) && g_atomic_int_compare_and_exchange (&self->wakes, TRUE, FALSE))
    g_main_context_wakeup (self->context);
}
