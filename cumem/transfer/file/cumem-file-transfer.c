#include "config.h"

#include "cumem/base/cumem-trace.h"
#include "cumem/transfer/file/cumem-file-transfer.h"

#include "cumem/base/cumem-interrupt-private.h"
#include "cumem/host/cumem-host-pages.h"
#include "cumem/host/cumem-parallel.h"

/* No two threads fault in the same huge page, and a cancellation is noticed soon. */
#define HOST_CHUNK_SIZE CUMEM_HUGE_PAGE_SIZE

typedef struct
{
  const CumemSpan *span;
  CumemChunkFunc chunk;
  gpointer data;
  const CumemFileObserver *observer;

  /* The calling thread's alone. */
  goffset reported;
  gint64 interrupt_due;

  /* For spans on the host; all atomic. */
  gsize next;
  gsize done;
  GError *error;
} FileTransfer;

static gboolean
move_chunk (gpointer data, guint8 *chunk, gsize offset, gsize size, GError **error)
{
  const FileTransfer *transfer = data;

  return !g_cancellable_set_error_if_cancelled (transfer->observer->cancellable, error) &&
         transfer->chunk (transfer->data, chunk, offset, size, error);
}

static gboolean
progress (gpointer data, gsize done, GError **error)
{
  FileTransfer *transfer = data;
  const CumemFileObserver *observer = transfer->observer;

  if (observer->progress != NULL && (goffset) done > transfer->reported)
    {
      transfer->reported = (goffset) done;
      observer->progress (transfer->reported, (goffset) transfer->span->size, observer->progress_data);
    }

  return !g_cancellable_set_error_if_cancelled (observer->cancellable, error);
}

static gboolean
move_host_chunk (FileTransfer *transfer, gsize offset, guint thread_index, GError **error)
{
  gsize size = MIN (HOST_CHUNK_SIZE, transfer->span->size - offset);
  gsize done;

  if (!move_chunk (transfer, cumem_span_get_pointer (transfer->span) + offset, offset, size, error))
    return FALSE;

  done = __atomic_add_fetch (&transfer->done, size, __ATOMIC_RELAXED);
  return thread_index != 0 ||
         (progress (transfer, done, error) && cumem_interrupt_check (&transfer->interrupt_due, error));
}

static void
move_host_chunks (gpointer data, guint thread_index)
{
  FileTransfer *transfer = data;

  while (g_atomic_pointer_get (&transfer->error) == NULL)
    {
      gsize offset = __atomic_fetch_add (&transfer->next, HOST_CHUNK_SIZE, __ATOMIC_RELAXED);
      GError *error = NULL;

      if (offset >= transfer->span->size)
        return;
      if (!move_host_chunk (transfer, offset, thread_index, &error) &&
          !g_atomic_pointer_compare_and_exchange (&transfer->error, NULL, error))
        g_error_free (error);
    }
}

static gboolean
move_all (FileTransfer *transfer, CumemAccess access, guint max_threads, GError **error)
{
  const CumemSpan *span = transfer->span;
  CumemStage stage = { move_chunk, progress, transfer, max_threads, .cancellable = transfer->observer->cancellable };
  gsize n_chunks = (span->size + HOST_CHUNK_SIZE - 1) / HOST_CHUNK_SIZE;
  guint n_threads = MIN (max_threads != 0 ? max_threads : G_MAXUINT, cumem_span_get_threads (span));

  if (span->size == 0)
    return TRUE;
  if (!cumem_span_is_on_host (span))
    return access == CUMEM_ACCESS_WRITE ? cumem_staging_upload (span, &stage, error)
                                        : cumem_staging_download (span, &stage, error);

  cumem_parallel_run ((guint) MIN (n_chunks, n_threads), move_host_chunks, transfer);
  if (transfer->error == NULL)
    return TRUE;

  g_propagate_error (error, transfer->error);
  return FALSE;
}

gboolean
cumem_file_transfer (const CumemSpan *span, CumemAccess access, CumemChunkFunc chunk, gpointer data, guint max_threads,
                     const CumemFileObserver *observer, GError **error)
{
  CUMEM_TRACE_SPAN (access == CUMEM_ACCESS_WRITE ? "file load" : "file save", span);
  FileTransfer transfer = { .span = span, .chunk = chunk, .data = data, .observer = observer, .reported = -1 };

  return progress (&transfer, 0, error) && move_all (&transfer, access, max_threads, error) &&
         progress (&transfer, span->size, error);
}
