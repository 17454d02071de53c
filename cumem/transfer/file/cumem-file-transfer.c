#include "config.h"

#include "cumem/transfer/file/cumem-file-transfer.h"

#include "cumem/host/cumem-host-limits.h"
#include "cumem/host/cumem-host-pages.h"
#include "cumem/host/cumem-parallel.h"

/* No two threads fault in the same huge page, and a cancellation is noticed soon. */
#define HOST_CHUNK_SIZE CUMEM_HUGE_PAGE_SIZE

typedef struct
{
  const CumemSpan *span;
  CumemChunkFunc chunk;
  gpointer data;
  const CumemFileWatch *watch;
  goffset reported; /* the calling thread's alone */

  /* For spans on the host; all atomic. */
  gsize next;
  gsize done;
  GError *error;
} Pump;

static gboolean
move_chunk (gpointer data, guint8 *chunk, gsize offset, gsize size, GError **error)
{
  const Pump *pump = data;

  return !g_cancellable_set_error_if_cancelled (pump->watch->cancellable, error) &&
         pump->chunk (pump->data, chunk, offset, size, error);
}

static gboolean
tick (gpointer data, gsize done, GError **error)
{
  Pump *pump = data;
  const CumemFileWatch *watch = pump->watch;

  if (watch->progress != NULL && (goffset) done > pump->reported)
    {
      pump->reported = (goffset) done;
      watch->progress (pump->reported, (goffset) pump->span->size, watch->progress_data);
    }

  return !g_cancellable_set_error_if_cancelled (watch->cancellable, error);
}

static gboolean
move_host_chunk (Pump *pump, gsize offset, guint member, GError **error)
{
  gsize size = MIN (HOST_CHUNK_SIZE, pump->span->size - offset);
  gsize done;

  if (!move_chunk (pump, cumem_span_get_pointer (pump->span) + offset, offset, size, error))
    return FALSE;

  done = __atomic_add_fetch (&pump->done, size, __ATOMIC_RELAXED);
  return member != 0 || tick (pump, done, error);
}

static void
move_host_chunks (gpointer data, guint member)
{
  Pump *pump = data;

  while (g_atomic_pointer_get (&pump->error) == NULL)
    {
      gsize offset = __atomic_fetch_add (&pump->next, HOST_CHUNK_SIZE, __ATOMIC_RELAXED);
      GError *error = NULL;

      if (offset >= pump->span->size)
        return;
      if (!move_host_chunk (pump, offset, member, &error) &&
          !g_atomic_pointer_compare_and_exchange (&pump->error, NULL, error))
        g_error_free (error);
    }
}

static gboolean
move_all (Pump *pump, CumemAccess access, guint max_threads, GError **error)
{
  const CumemSpan *span = pump->span;
  CumemStage stage = { move_chunk, tick, pump, max_threads, .cancellable = pump->watch->cancellable };
  gsize n_chunks = (span->size + HOST_CHUNK_SIZE - 1) / HOST_CHUNK_SIZE;
  guint n_threads = max_threads != 0 ? max_threads : cumem_machine_get_threads ();

  if (span->size == 0)
    return TRUE;
  if (!cumem_span_is_on_host (span))
    return access == CUMEM_ACCESS_WRITE ? cumem_staging_upload (span, &stage, error)
                                        : cumem_staging_download (span, &stage, error);

  cumem_crew_run ((guint) MIN (n_chunks, n_threads), move_host_chunks, pump);
  if (pump->error == NULL)
    return TRUE;

  g_propagate_error (error, pump->error);
  return FALSE;
}

gboolean
cumem_file_pump (const CumemSpan *span, CumemAccess access, CumemChunkFunc chunk, gpointer data, guint max_threads,
                 const CumemFileWatch *watch, GError **error)
{
  Pump pump = { .span = span, .chunk = chunk, .data = data, .watch = watch, .reported = -1 };

  return tick (&pump, 0, error) && move_all (&pump, access, max_threads, error) && tick (&pump, span->size, error);
}
