#include "config.h"

#include <string.h>
#if defined(__x86_64__)
#include <immintrin.h>
#endif

#include "cumem/base/cumem-interrupt-private.h"
#include "cumem/host/cumem-host-copy.h"
#include "cumem/host/cumem-parallel.h"
#include "cumem/host/cumem-tuning.h"

#define LINE 64

#if defined(__x86_64__)
/* The destination is aligned to a line, and the size is whole lines. */
__attribute__ ((target ("avx2"))) static void
stream_lines (guint8 *destination, const guint8 *source, gsize size)
{
  for (gsize i = 0; i < size; i += LINE)
    {
      __m256i low = _mm256_loadu_si256 ((const __m256i *) (source + i));
      __m256i high = _mm256_loadu_si256 ((const __m256i *) (source + i + 32));

      _mm_prefetch (source + i + CUMEM_STREAMING_PREFETCH, _MM_HINT_T1);
      _mm256_stream_si256 ((__m256i *) (destination + i), low);
      _mm256_stream_si256 ((__m256i *) (destination + i + 32), high);
    }
  _mm_sfence ();
}
#endif

void
cumem_host_copy_streaming (gpointer destination, gconstpointer source, gsize size)
{
  gsize done = 0;

#if defined(__x86_64__)
  if (size >= 4096 && __builtin_cpu_supports ("avx2"))
    {
      gsize head = -(guintptr) destination % LINE;
      gsize body = (size - head) / LINE * LINE;

      memcpy (destination, source, head);
      stream_lines ((guint8 *) destination + head, (const guint8 *) source + head, body);
      done = head + body;
    }
#endif

  memcpy ((guint8 *) destination + done, (const guint8 *) source + done, size - done);
}

void
cumem_host_demote (gconstpointer data, gsize size)
{
#if defined(__x86_64__)
  /* Processors without the instruction take it as a no-op. */
  for (gsize i = 0; i < size; i += LINE)
    __asm__ volatile("cldemote %0" : : "m"(((const guint8 *) data)[i]));
#endif
}

typedef struct
{
  guint8 *destination;
  const guint8 *source;
  gboolean streaming;
} Copy;

static void
copy_piece (gpointer data, gsize offset, gsize size)
{
  const Copy *copy = data;

  if (copy->streaming)
    cumem_host_copy_streaming (copy->destination + offset, copy->source + offset, size);
  else
    memcpy (copy->destination + offset, copy->source + offset, size);
}

static gboolean
is_overlapping (gconstpointer destination, gconstpointer source, gsize size)
{
  guintptr to = (guintptr) destination, from = (guintptr) source;

  return MAX (to, from) - MIN (to, from) < size;
}

void
cumem_host_copy (gpointer destination, gconstpointer source, gsize size, guint max_threads)
{
  Copy copy = { destination, source, size >= CUMEM_HOST_COPY_STREAMING_FROM };

  if (size < CUMEM_HOST_COPY_PARALLEL_FROM || is_overlapping (destination, source, size) || max_threads == 1)
    memmove (destination, source, size);
  else
    cumem_parallel_split (MIN (CUMEM_HOST_COPY_THREADS, max_threads), size, CUMEM_HOST_COPY_PIECE, copy_piece, &copy);
}

gboolean
cumem_host_try_copy (gpointer destination, gconstpointer source, gsize size, guint max_threads, GError **error)
{
  Copy copy = { destination, source, size >= CUMEM_HOST_COPY_STREAMING_FROM };

  if (cumem_interrupt_is_worthwhile (size) && !is_overlapping (destination, source, size))
    return cumem_parallel_try_split (MIN (CUMEM_HOST_COPY_THREADS, max_threads), size, CUMEM_HOST_COPY_PIECE,
                                     copy_piece, &copy, error);

  cumem_host_copy (destination, source, size, max_threads);
  return TRUE;
}
