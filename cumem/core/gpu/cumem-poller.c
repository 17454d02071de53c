#include "config.h"

#include "cumem/base/cumem-workers.h"
#include "cumem/core/gpu/cumem-poller.h"

/* The pause between two rounds is this part of the time for which nothing has happened, within these bounds. So the end
 * of work is seen at most that much later, and a long wait costs a thousand wake-ups a second. Not tuned. */
#define PAUSE_DIVISOR 16
#define MIN_PAUSE_US 10
#define MAX_PAUSE_US 1000

static GMutex lock; /* guards the rest, and the polls' places */
static GCond added;
static GSequence *polls; /* by timeline, then by position */
static gboolean running;
static gint64 last_change;

static int
compare (gconstpointer left, gconstpointer right, gpointer unused)
{
  const CumemQueuePoint *a = &((const CumemPoll *) left)->point, *b = &((const CumemPoll *) right)->point;

  if (a->timeline != b->timeline)
    return a->timeline < b->timeline ? -1 : 1;
  return (a->position > b->position) - (a->position < b->position);
}

static void
check_all (void)
{
  for (GSequenceIter *place = g_sequence_get_begin_iter (polls), *next; !g_sequence_iter_is_end (place); place = next)
    {
      CumemPoll *poll = g_sequence_get (place);

      next = g_sequence_iter_next (place);
      poll->place = NULL;
      if (poll->check (poll))
        {
          g_sequence_remove (place);
          last_change = g_get_monotonic_time ();
          continue;
        }

      /* The later work of the same stream cannot have ended either. */
      poll->place = place;
      if (poll->point.timeline != 0)
        next = g_sequence_search (polls, &(CumemPoll){ { poll->point.timeline, G_MAXUINT64 } }, compare, NULL);
    }
}

static void
run (gpointer unused)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);

  while (!g_sequence_is_empty (polls) && !cumem_process_is_exiting ())
    {
      gint64 now = g_get_monotonic_time ();

      g_cond_wait_until (&added, &lock, now + CLAMP ((now - last_change) / PAUSE_DIVISOR, MIN_PAUSE_US, MAX_PAUSE_US));
      check_all ();
    }
  running = FALSE;
}

void
cumem_poller_add (CumemPoll *poll)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);

  if (polls == NULL)
    polls = g_sequence_new (NULL);
  poll->place = g_sequence_insert_sorted (polls, poll, compare, NULL);
  last_change = g_get_monotonic_time ();

  if (running)
    g_cond_signal (&added);
  else
    cumem_workers_run (CUMEM_WORKER_POLLER, run, NULL);
  running = TRUE;
}

gboolean
cumem_poller_remove (CumemPoll *poll)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);
  gboolean listed = poll->place != NULL;

  g_clear_pointer (&poll->place, g_sequence_remove);
  return listed;
}
