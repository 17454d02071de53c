/* Moves many parts of memory to or from the CPU as one transfer, so that the staging ring never runs empty between them.
 *
 * The parts are laid out in a sequence of bytes, which may have gaps. The CPU produces or consumes that sequence. */
#pragma once

#include "cumem/transfer/copy/cumem-meter.h"
#include "cumem/transfer/staging/cumem-staging.h"

typedef struct
{
  gsize position; /* in the sequence */
  guint64 address;
  gsize size;
} CumemSegment;

typedef struct
{
  GArray *items;     /* by position */
  CumemBlock *block; /* of the last one */
  gsize end;         /* of the sequence; its maker may move it further */
  gsize size;        /* without the gaps */
} CumemSegments;

/* The span is not empty, and starts at or after the last one's end. All have the same cumem_span_get_gpu(). */
void cumem_segments_add (CumemSegments *self, gsize position, const CumemSpan *span);
void cumem_segments_clear (CumemSegments *self);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (CumemSegments, cumem_segments_clear)

/* Copies between the segments, which are on the host, and a chunk of the sequence. `access` is to the segments. */
void cumem_segments_copy (const CumemSegments *self, CumemAccess access, guint8 *chunk, gsize position, gsize size);

/* What the chunk function does, which decides how it is best called. */
typedef enum
{
  CUMEM_CHUNKS_COPY,      /* memcpy() */
  CUMEM_CHUNKS_IO,        /* a system call, so short segments share one */
  CUMEM_CHUNKS_DIRECT_IO, /* the same, on chunks that start on a page, in memory and in the sequence */
} CumemChunkKind;

typedef struct
{
  CumemAccess access; /* to the segments */
  CumemChunkFunc chunk;
  gpointer data;
  CumemChunkKind kind;
  guint max_threads; /* as in CumemStage */
} CumemSegmentStage;

/* In a host step of an operation. It is one step of the meter. */
gboolean cumem_segments_transfer (const CumemSegments *self, const CumemSegmentStage *stage, CumemMeter *meter,
                                  GError **error);

/* The GPU that holds the bytes, or NULL if they are on the host. */
static inline CumemGpu *
cumem_span_get_gpu (const CumemSpan *self)
{
  return cumem_span_is_on_host (self) ? NULL : self->block->gpu;
}

/* In an array of structures that begin with a rising position: the last that is not after this one, or the first. */
static inline guint
cumem_find_position (GArray *array, gsize position)
{
  gsize stride = g_array_get_element_size (array);
  guint index = 0;

  for (guint n = array->len; n > 1; n -= n / 2)
    if (*(const gsize *) (gconstpointer) (array->data + (index + n / 2) * stride) <= position)
      index += n / 2;
  return index;
}
