#include "config.h"

#include "cumem/transfer/file/cumem-file-transfer.h"

#include <sys/resource.h>
#include <unistd.h>

#include "cumem/core/order/cumem-operation.h"

/* A gap up to this size between two extents is read and dropped, which costs about as much as another system call, or
 * another request to the disk. Cached rows of 2 KiB with gaps of 14 KiB load at 6 GB/s either way on 15 threads. */
#define MAX_GAP ((goffset) 16 << 10)
#define MAX_DIRECT_GAP ((goffset) 32 << 10)

/* From this size an extent starts a run of its own, so that its bytes are aligned in staging as they are in memory. */
#define OWN_RUN_FROM ((gsize) 256 << 10)
#define COPY_ALIGNMENT 256

#define MAX_OPEN_FILES 64
/* A file takes up to three descriptors, and most of them should be left to the rest of the process. */
#define DESCRIPTORS_PER_OPEN_FILE 32

/* Bytes that follow each other both in a file and in the segments' sequence. */
typedef struct
{
  gsize position, size;
  goffset offset;
  guint file;
} Run;

typedef struct
{
  const CumemFileIo *io;
  CumemSegments segments;
  GArray *runs;
} Layout;

static int
compare_extents (gconstpointer first, gconstpointer second)
{
  const CumemExtent *a = first, *b = second;

  if (a->file != b->file)
    return a->file < b->file ? -1 : 1;
  return (a->offset > b->offset) - (a->offset < b->offset);
}

void
cumem_extents_sort (GArray *extents)
{
  for (guint i = 1; i < extents->len; i++)
    if (compare_extents (&g_array_index (extents, CumemExtent, i - 1), &g_array_index (extents, CumemExtent, i)) > 0)
      {
        g_array_sort (extents, compare_extents);
        return;
      }
}

const CumemExtent *
cumem_extents_skip_files (const CumemExtent *first, const CumemExtent *end, guint n_files)
{
  const CumemExtent *extent = first;

  while (extent < end && (extent == first || extent->file == extent[-1].file || --n_files > 0))
    extent++;
  return extent;
}

guint
cumem_file_get_max_open (void)
{
  struct rlimit limit = { 0 };

  getrlimit (RLIMIT_NOFILE, &limit);
  return (guint) CLAMP (limit.rlim_cur / DESCRIPTORS_PER_OPEN_FILE, 1, MAX_OPEN_FILES);
}

gsize
cumem_file_get_alignment (void)
{
  return (gsize) getpagesize ();
}

static gboolean
continues_run (const Layout *self, const Run *run, const CumemExtent *extent)
{
  goffset gap = extent->offset - (run->offset + (goffset) run->size);
  goffset max_gap = self->io->direct ? MAX_DIRECT_GAP : MAX_GAP;

  if (run->file != extent->file || gap < 0 || gap > (self->io->access == CUMEM_ACCESS_WRITE ? max_gap : 0))
    return FALSE;
  return self->io->direct || extent->span.size < OWN_RUN_FROM;
}

static Run *
get_last_run (const Layout *self)
{
  return self->runs->len > 0 ? &g_array_index (self->runs, Run, self->runs->len - 1) : NULL;
}

/* A direct load reads whole pages. */
static void
end_run (Layout *self)
{
  Run *run = get_last_run (self);

  if (run != NULL && self->io->direct && self->io->access == CUMEM_ACCESS_WRITE)
    {
      run->size += -run->size % cumem_file_get_alignment ();
      self->segments.end = run->position + run->size;
    }
}

static void
begin_run (Layout *self, const CumemExtent *extent)
{
  Run run = { self->segments.end, 0, extent->offset, extent->file };

  if (self->io->direct)
    {
      gsize alignment = cumem_file_get_alignment ();

      if (self->io->access == CUMEM_ACCESS_WRITE)
        run.offset -= (goffset) ((gsize) run.offset % alignment);
      run.position += ((gsize) run.offset - run.position) % alignment;
    }
  else if (extent->span.size >= OWN_RUN_FROM && run.position > 0)
    run.position += (extent->span.address - run.position) % COPY_ALIGNMENT;

  g_array_append_val (self->runs, run);
}

static void
add_extent (Layout *self, const CumemExtent *extent)
{
  Run *run = get_last_run (self);

  if (run == NULL || !continues_run (self, run, extent))
    {
      end_run (self);
      begin_run (self, extent);
      run = get_last_run (self);
    }

  cumem_segments_add (&self->segments, run->position + (gsize) (extent->offset - run->offset), &extent->span);
  run->size = self->segments.end - run->position;
}

static gboolean
move_chunk (gpointer data, guint8 *chunk, gsize position, gsize size, GError **error)
{
  const Layout *self = data;

  for (guint i = cumem_find_position (self->runs, position); i < self->runs->len; i++)
    {
      const Run *run = &g_array_index (self->runs, Run, i);
      gsize start = MAX (run->position, position), end = MIN (run->position + run->size, position + size);

      if (run->position >= position + size)
        break;
      if (start < end && !self->io->move (self->io->data, run->file, chunk + (start - position), end - start,
                                          run->offset + (goffset) (start - run->position), error))
        return FALSE;
    }
  return TRUE;
}

/* Moves the extents that are in the same place as the first. With one thread it stops at any other. Returns the first
 * one that it left out, or NULL on failure. */
static const CumemExtent *
move_place (const CumemExtent *first, const CumemExtent *end, const CumemFileIo *io, CumemMeter *meter, GError **error)
{
  g_autoptr (GArray) runs = g_array_new (FALSE, FALSE, sizeof (Run));
  Layout layout = { io, .runs = runs };
  CumemSegmentStage stage = {
    io->access, move_chunk, &layout, io->direct ? CUMEM_CHUNKS_DIRECT_IO : CUMEM_CHUNKS_IO, io->max_threads,
  };
  const CumemExtent *other = end;
  gboolean ok;

  for (const CumemExtent *extent = first; extent < (io->max_threads == 1 ? other : end); extent++)
    if (extent->span.size > 0 && cumem_span_get_gpu (&extent->span) == cumem_span_get_gpu (&first->span))
      add_extent (&layout, extent);
    else if (extent->span.size > 0)
      other = MIN (other, extent);
  end_run (&layout);

  CUMEM_TRACE_SPAN (io->access == CUMEM_ACCESS_WRITE ? "file load" : "file save",
                    (&(CumemSpan){ first->span.block, 0, layout.segments.size }));
  ok = cumem_segments_transfer (&layout.segments, &stage, meter, error);
  cumem_segments_clear (&layout.segments);
  return ok ? other : NULL;
}

gboolean
cumem_file_transfer (const CumemExtent *first, const CumemExtent *end, const CumemFileIo *io, CumemMeter *meter,
                     GError **error)
{
  g_autoptr (GPtrArray) done = g_ptr_array_new ();

  while (first != NULL && first < end)
    if (first->span.size == 0 || g_ptr_array_find (done, cumem_span_get_gpu (&first->span), NULL))
      first++;
    else
      {
        if (io->max_threads != 1)
          g_ptr_array_add (done, cumem_span_get_gpu (&first->span));
        first = move_place (first, end, io, meter, error);
      }
  return first != NULL;
}
