/* The order of queued work.
 *
 * An operation is held back for the configured delay, and then for a further random time. A thread that waits for
 * it skips the second part and runs it itself. That keeps a round trip cheap, and it makes the awaited stream
 * overtake all the others, which is what shows up a missing wait. */
#include "config.h"

#include "cumem/emulator/cumem-emulator-memory.h"
#include "cumem/emulator/cumem-emulator-work.h"

#define MAX_QUEUED 1024
#define HOLD_US 50
#define JITTER_US 100

static GQueue busy_streams;
static GRand *jitter;

void
emu_queue_configure (void)
{
  guint32 seed[] = { (guint32) emu_settings ()->seed, (guint32) (emu_settings ()->seed >> 32) };

  g_clear_pointer (&jitter, g_rand_free);
  jitter = g_rand_new_with_seed_array (seed, G_N_ELEMENTS (seed));
}

EmuPoint
emu_point_copy (EmuPoint point)
{
  if (point.stream != NULL)
    g_rc_box_acquire (point.stream);

  return point;
}

EmuPoint
emu_point_at_end (EmuStream *stream)
{
  return emu_point_copy ((EmuPoint){ stream, stream->n_queued });
}

void
emu_point_clear (EmuPoint *point)
{
  g_clear_pointer (&point->stream, emu_stream_unref);
}

gboolean
emu_point_has_passed (EmuPoint point)
{
  return point.stream == NULL || point.stream->n_done >= point.count;
}

static EmuOperation *
get_next (EmuStream *stream)
{
  return g_queue_peek_head (&stream->operations);
}

EmuStream *
emu_queue_peek (gint64 *due)
{
  EmuStream *first = NULL;

  *due = EMU_NEVER;
  for (GList *link = busy_streams.head; link != NULL; link = link->next)
    {
      EmuStream *stream = link->data;
      const EmuOperation *next = get_next (stream);

      if (!stream->running && next->due < *due && emu_point_has_passed (next->after))
        {
          first = stream;
          *due = next->due;
        }
    }

  return first;
}

static void
wake_for_next (void)
{
  gint64 due;

  if (emu_queue_peek (&due) != NULL)
    emu_workers_wake (due);
}

static void
free_operation (EmuOperation *operation)
{
  emu_point_clear (&operation->after);
  g_free (operation);
}

void
emu_queue_step (EmuStream *stream)
{
  EmuOperation *operation = get_next (stream);
  EmuContext *context = stream->context;

  stream->running = TRUE;
  if (operation->call != NULL)
    emu_workers_run_callback (operation);
  if (operation->run != NULL && operation->error == CUDA_SUCCESS &&
      !emu_regions_run (context, operation->run, operation))
    emu_context_lose (context, CUDA_ERROR_ILLEGAL_ADDRESS);
  if (operation->finish != NULL)
    operation->finish (operation);
  if (operation->takes_managed)
    emu_spaces_end_gpu_work ();
  stream->running = FALSE;

  g_queue_unlink (&stream->operations, &operation->link);
  free_operation (operation);
  stream->n_done++;
  context->n_queued--;
  emu_notify (EMU_SIGNAL_PROGRESS);

  if (g_queue_is_empty (&stream->operations))
    {
      g_queue_unlink (&busy_streams, &stream->busy_link);
      emu_stream_unref (stream);
    }
}

/* Runs the next operation that the stream depends on, or waits while another thread runs it. */
static void
advance (EmuStream *stream)
{
  EmuOperation *next = get_next (stream);

  while (!emu_point_has_passed (next->after))
    {
      stream = next->after.stream;
      next = get_next (stream);
    }

  if (stream->running)
    emu_wait (EMU_SIGNAL_PROGRESS, EMU_NEVER);
  else if (next->call != NULL)
    {
      next->due = next->earliest;
      emu_workers_wake (next->due);
      emu_wait (EMU_SIGNAL_PROGRESS, EMU_NEVER);
    }
  else if (next->earliest > g_get_monotonic_time ())
    emu_wait (EMU_SIGNAL_PROGRESS, next->earliest);
  else
    {
      emu_queue_step (stream);
      wake_for_next ();
    }
}

void
emu_point_await (EmuPoint point)
{
  while (!emu_point_has_passed (point))
    advance (point.stream);

  emu_point_clear (&point);
}

void
emu_queue_drain (const EmuContext *context, gboolean only_blocking)
{
  g_autoptr (GArray) ends = g_array_new (FALSE, FALSE, sizeof (EmuPoint));

  for (GList *link = busy_streams.head; link != NULL; link = link->next)
    {
      EmuStream *stream = link->data;

      if (stream->context == context && (stream->blocking || !only_blocking))
        {
          EmuPoint end = emu_point_at_end (stream);

          g_array_append_val (ends, end);
        }
    }

  /* The last to start goes first. */
  for (guint i = ends->len; i-- > 0;)
    emu_point_await (g_array_index (ends, EmuPoint, i));
}

void
emu_queue_drain_device (const EmuDevice *device)
{
  for (GList *link = busy_streams.head; link != NULL;)
    if (((EmuStream *) link->data)->context->device == device)
      {
        emu_point_await (emu_point_at_end (link->data));
        link = busy_streams.head;
      }
    else
      link = link->next;
}

static void
discard (EmuOperation *operation, CUresult error)
{
  operation->error = error;
  operation->earliest = 0;
  operation->due = 0;
  emu_point_clear (&operation->after);
}

void
emu_queue_discard (const EmuContext *context, CUresult error)
{
  for (GList *link = busy_streams.head; link != NULL; link = link->next)
    {
      EmuStream *stream = link->data;

      if (stream->context != context)
        continue;

      for (GList *item = stream->operations.head; item != NULL; item = item->next)
        if (item->prev != NULL || !stream->running)
          discard (item->data, error);
    }

  wake_for_next ();
  emu_notify (EMU_SIGNAL_PROGRESS);
}

static void
append (EmuStream *stream, EmuOperation *operation)
{
  if (stream->context->error != CUDA_SUCCESS)
    discard (operation, stream->context->error);

  if (g_queue_is_empty (&stream->operations))
    {
      stream->busy_link.data = g_rc_box_acquire (stream);
      g_queue_push_tail_link (&busy_streams, &stream->busy_link);
      emu_workers_wake (operation->due);
    }

  operation->link.data = operation;
  g_queue_push_tail_link (&stream->operations, &operation->link);
  stream->n_queued++;
  stream->context->n_queued++;
}

static void
follow (EmuStream *stream, EmuStream *other)
{
  EmuOperation *wait = g_new0 (EmuOperation, 1);

  wait->after = emu_point_at_end (other);
  append (stream, wait);
}

/* The legacy stream waits for the other blocking streams, and they for it. */
static void
order_with_legacy (EmuStream *stream)
{
  for (GList *link = busy_streams.head; link != NULL; link = link->next)
    {
      EmuStream *other = link->data;

      if (other->context == stream->context && other->blocking && other->legacy != stream->legacy)
        follow (stream, other);
    }
}

EmuPoint
emu_point_after_context (EmuContext *context)
{
  EmuStream *stream = emu_stream_new_hidden (context);

  for (GList *link = busy_streams.head; link != NULL; link = link->next)
    if (((EmuStream *) link->data)->context == context && !((EmuStream *) link->data)->hidden)
      follow (stream, link->data);
  return (EmuPoint){ stream, stream->n_queued };
}

CUresult
emu_queue_submit (EmuStream *stream, EmuOperation *operation)
{
  gint32 delay = (gint32) emu_settings ()->delay_us;

  /* No graph is ever launched, so what is captured is dropped. */
  if (stream->capture != CU_STREAM_CAPTURE_STATUS_NONE)
    {
      free_operation (operation);
      return stream->capture == CU_STREAM_CAPTURE_STATUS_ACTIVE ? CUDA_SUCCESS : CUDA_ERROR_STREAM_CAPTURE_INVALIDATED;
    }
  if (!emu_workers_start ())
    {
      free_operation (operation);
      return CUDA_ERROR_OUT_OF_MEMORY;
    }

  while (stream->operations.length >= MAX_QUEUED)
    advance (stream);
  if (stream->blocking)
    order_with_legacy (stream);

  operation->takes_managed &= !stream->context->device->features.concurrent_managed;
  if (operation->takes_managed)
    emu_spaces_begin_gpu_work ();

  /* The clock rounds down, so a delay needs one tick more. */
  operation->earliest = delay > 0 ? g_get_monotonic_time () + delay + 1 : 0;
  operation->due = g_get_monotonic_time () + delay + HOLD_US + g_rand_int_range (jitter, 0, JITTER_US + delay / 2);
  append (stream, operation);
  return CUDA_SUCCESS;
}
