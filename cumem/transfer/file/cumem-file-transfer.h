/* Moves bytes between many spans and many files, as one transfer for the host and one for each GPU. */
#pragma once

#include "cumem/transfer/copy/cumem-segments.h"

/* A span, and its place in a file. It may be empty, and its block is then not looked at. */
typedef struct
{
  CumemSpan span;
  goffset offset; /* not negative */
  guint file;     /* an index */
} CumemExtent;

/* Its data is never NULL, so that the end of an empty one can be computed. */
static inline GArray *
cumem_extents_new (void)
{
  return g_array_sized_new (FALSE, FALSE, sizeof (CumemExtent), 1);
}

/* Sorts by file, and then by offset. */
void cumem_extents_sort (GArray *extents);

/* The first sorted extent that is past the next `n_files` files, or `end`. */
const CumemExtent *cumem_extents_skip_files (const CumemExtent *first, const CumemExtent *end, guint n_files);

/* How many files a transfer may have open at once, well within RLIMIT_NOFILE. */
guint cumem_file_get_max_open (void);

/* What O_DIRECT is given: offsets, sizes and addresses that are multiples of this. */
gsize cumem_file_get_alignment (void);

typedef struct
{
  CumemAccess access; /* to the spans: a load writes, a store reads */
  /* Reads or writes all of these bytes of the file. Runs on any thread. A load may be asked for bytes between its
   * extents, and with `direct` for some past the file's end. */
  gboolean (*move) (gpointer data, guint file, guint8 *bytes, gsize size, goffset offset, GError **error);
  gpointer data;
  gboolean direct;   /* the bytes' address is as aligned as their offset; a load gets whole pages */
  guint max_threads; /* as in CumemStage; with 1 the offsets rise if no extents overlap */
} CumemFileIo;

/* For sorted extents, in a host step of an operation. */
gboolean cumem_file_transfer (const CumemExtent *first, const CumemExtent *end, const CumemFileIo *io,
                              CumemMeter *meter, GError **error);
