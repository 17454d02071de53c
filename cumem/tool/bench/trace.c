#include "config.h"

#include "cumem/tool/bench/trace.h"

#include <stdlib.h>

#include "cumem/tool/tool.h"

#define N_STREAMS 4
#define MIN_SIZE 256
#define N_DOUBLINGS 20

/* Asking for the free memory takes 27 us on an H200. */
#define STEPS_PER_QUERY 16

typedef struct
{
  gsize slot, size;
  guint stream;
} Step;

typedef struct
{
  gpointer block;
  gsize size;
  guint stream;
  guint64 address; /* only for the check */
} Slot;

/* One thread's part. Its first steps fill the slots. */
typedef struct
{
  const TraceAllocator *allocator;
  GRand *random;
  guint first_stream, n_streams;
  Slot *slots;
  Step *steps;
  gsize n_slots, n_steps, n_filled;
  guint64 live_bytes;
} Trace;

static Trace
trace_new (const TraceAllocator *allocator, gsize n_live, gsize n_steps, guint first_stream, guint n_streams)
{
  return (Trace){ allocator,
                  g_rand_new_with_seed (1 + first_stream),
                  first_stream,
                  n_streams,
                  g_new0 (Slot, n_live),
                  g_new (Step, n_steps),
                  n_live,
                  n_steps };
}

static gboolean
enter (const TraceAllocator *allocator, GError **error)
{
  return allocator->enter == NULL || allocator->enter (allocator->data, error);
}

static void
leave (const TraceAllocator *allocator)
{
  if (allocator->leave != NULL)
    allocator->leave (allocator->data);
}

static void
drop (Trace *self, Slot *slot)
{
  if (slot->block == NULL)
    return;
  self->allocator->drop (self->allocator->data, g_steal_pointer (&slot->block), slot->size, slot->stream);
  self->live_bytes -= slot->size;
}

static void
trace_clear (Trace *self)
{
  for (gsize i = 0; i < self->n_slots; i++)
    drop (self, &self->slots[i]);
  g_rand_free (self->random);
  g_free (self->slots);
  g_free (self->steps);
}

/* The lesser of two draws makes each doubling of the size rarer than the one before. The mean is 2.8 MiB. */
static void
draw_steps (Trace *self)
{
  for (gsize i = 0; i < self->n_steps; i++)
    {
      int first = g_rand_int_range (self->random, 0, N_DOUBLINGS);
      int second = g_rand_int_range (self->random, 0, N_DOUBLINGS);
      int least = MIN_SIZE << MIN (first, second);
      Step *step = &self->steps[i];

      step->size = g_rand_int_range (self->random, least, 2 * least);
      step->stream = self->first_stream + g_rand_int (self->random) % self->n_streams;
      step->slot = self->n_filled < self->n_slots ? self->n_filled++ : g_rand_int (self->random) % self->n_slots;
    }
}

static gboolean
take_step (Trace *self, const Step *step, GError **error)
{
  Slot *slot = &self->slots[step->slot];

  drop (self, slot);
  *slot = (Slot){ self->allocator->allocate (self->allocator->data, step->size, step->stream, error), step->size,
                  step->stream };
  self->live_bytes += step->size;
  return slot->block != NULL;
}

static int
compare_slots (gconstpointer left, gconstpointer right)
{
  const Slot *a = left, *b = right;

  return (a->address > b->address) - (a->address < b->address);
}

static gboolean
check (const Trace *traces, guint n_traces, GError **error)
{
  const TraceAllocator *allocator = traces->allocator;
  g_autoptr (GArray) slots = g_array_new (FALSE, FALSE, sizeof (Slot));
  guint64 end = 0;

  for (guint i = 0; i < n_traces; i++)
    g_array_append_vals (slots, traces[i].slots, traces[i].n_filled);
  for (guint i = 0; i < slots->len; i++)
    {
      Slot *slot = &g_array_index (slots, Slot, i);

      slot->address = allocator->get_address != NULL ? allocator->get_address (slot->block) : (guintptr) slot->block;
    }
  g_array_sort (slots, compare_slots);

  for (guint i = 0; i < slots->len; i++)
    {
      const Slot *slot = &g_array_index (slots, Slot, i);

      if (slot->address < end || slot->address % MIN_SIZE != 0)
        {
          g_set_error_literal (error, CUMEM_ERROR, CUMEM_ERROR_FAILED, "A block overlaps another, or is not aligned");
          return FALSE;
        }
      end = slot->address + slot->size;
    }
  return TRUE;
}

static gboolean
measure_memory (Trace *self, double *reserved, GError **error)
{
  const TraceAllocator *allocator = self->allocator;
  guint64 before = 0, least_free, most_live = 0;

  if (!allocator->get_free_memory (allocator->data, &before, error))
    return FALSE;

  least_free = before;
  draw_steps (self);
  for (gsize i = 0; i < self->n_steps; i++)
    {
      guint64 now = least_free;

      if (!take_step (self, &self->steps[i], error) || ((i % STEPS_PER_QUERY == 0 || self->live_bytes > most_live) &&
                                                        !allocator->get_free_memory (allocator->data, &now, error)))
        return FALSE;
      least_free = MIN (least_free, now);
      most_live = MAX (most_live, self->live_bytes);
    }
  *reserved = (double) (before - least_free) / (double) most_live;
  return TRUE;
}

static int
compare_times (gconstpointer left, gconstpointer right)
{
  const double *a = left, *b = right;

  return (*a > *b) - (*a < *b);
}

static gboolean
measure_time (Trace *self, double *mean, double *p99, GError **error)
{
  g_autofree double *times = g_new (double, self->n_steps);
  double start, last;

  draw_steps (self);
  start = last = tool_now ();
  for (gsize i = 0; i < self->n_steps; i++)
    {
      if (!take_step (self, &self->steps[i], error))
        return FALSE;
      times[i] = tool_now () - last;
      last += times[i];
    }

  qsort (times, self->n_steps, sizeof *times, compare_times);
  *mean = (last - start) / (double) self->n_steps;
  *p99 = times[self->n_steps * 99 / 100];
  return TRUE;
}

gboolean
trace_run (const TraceAllocator *allocator, gsize n_live, gsize n_steps, TraceFigures *figures, GError **error)
{
  Trace trace;
  gboolean ok;

  if (!enter (allocator, error))
    return FALSE;

  trace = trace_new (allocator, n_live, n_steps, 0, N_STREAMS);
  ok = measure_memory (&trace, &figures->reserved, error);
  for (guint i = 0; ok && i < TRACE_N_SAMPLES; i++)
    ok = measure_time (&trace, &figures->mean[i], &figures->p99[i], error) && check (&trace, 1, error);
  trace_clear (&trace);
  leave (allocator);
  return ok;
}

static gboolean
run_thread (guint index, gpointer traces, GError **error)
{
  Trace *shared = (Trace *) traces + index;
  Trace trace = *shared; /* a copy, since neighbours in the array share cache lines */
  gboolean ok = TRUE;

  if (!enter (trace.allocator, error))
    return FALSE;
  for (gsize i = 0; ok && i < trace.n_steps; i++)
    ok = take_step (&trace, &trace.steps[i], error);
  leave (trace.allocator);
  *shared = trace;
  return ok;
}

gboolean
trace_run_threads (const TraceAllocator *allocator, gsize n_live, gsize n_steps, TraceFigures *figures, GError **error)
{
  gsize share = MAX (n_steps / TRACE_N_THREADS, 1);
  Trace traces[TRACE_N_THREADS];
  gboolean ok = TRUE;

  if (!enter (allocator, error))
    return FALSE;
  for (guint i = 0; i < TRACE_N_THREADS; i++)
    traces[i] = trace_new (allocator, MAX (n_live / TRACE_N_THREADS, 1), share, i, 1);

  for (int pass = -1; ok && pass < TRACE_N_SAMPLES; pass++)
    {
      double start;

      for (guint i = 0; i < TRACE_N_THREADS; i++)
        draw_steps (&traces[i]);
      start = tool_now ();
      ok = tool_run_threads (TRACE_N_THREADS, run_thread, traces, error);
      figures->mean[MAX (pass, 0)] = (tool_now () - start) / (double) (share * TRACE_N_THREADS);
      ok = ok && check (traces, TRACE_N_THREADS, error);
    }

  for (guint i = 0; i < TRACE_N_THREADS; i++)
    trace_clear (&traces[i]);
  leave (allocator);
  return ok;
}
