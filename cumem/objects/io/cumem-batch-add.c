#include "config.h"

#include <glib/gi18n-lib.h>
#include <inttypes.h>
#include <string.h>

#include "cumem/core/order/cumem-registry.h"
#include "cumem/objects/io/cumem-batch-private.h"
#include "cumem/objects/memory/cumem-memory-private.h"
#include "cumem/transfer/copy/cumem-copy-pointer.h"
#include "cumem/transfer/scatter/cumem-ranges.h"

/* One side of the ranges that a call adds: a memory, or a file. */
typedef struct
{
  CumemMemory *memory;
  GFile *file;
  CumemSpan span;
  guint64 lowest, highest;
} Side;

static void
side_clear (Side *self)
{
  cumem_span_clear (&self->span);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Side, side_clear)

static gboolean
side_acquire (Side *self, CumemAccess access, GError **error)
{
  self->lowest = G_MAXUINT64;
  self->span.size = G_MAXINT64;
  return self->memory == NULL || cumem_memory_acquire (self->memory, access, &self->span, error);
}

static inline CumemSpan
side_use (Side *self, guint64 offset, guint64 size)
{
  if (size > 0)
    {
      self->lowest = MIN (self->lowest, offset);
      self->highest = MAX (self->highest, offset + size);
    }
  return cumem_span_slice (&self->span, offset, size);
}

static void
add_operand (CumemBatch *self, const Side *side, CumemAccess access)
{
  guint64 lowest = MIN (side->lowest, side->highest);
  CumemOperand operand = { side->memory, access, cumem_span_slice (&side->span, lowest, side->highest - lowest) };

  if (side->memory == NULL)
    return;
  g_object_ref (side->memory);
  g_array_append_val (self->operands, operand);
}

static guint
get_file_index (CumemBatch *self, GFile *file)
{
  gpointer index;

  if (g_hash_table_lookup_extended (self->file_indices, file, NULL, &index))
    return GPOINTER_TO_UINT (index);

  g_hash_table_insert (self->file_indices, file, GUINT_TO_POINTER (self->list.files->len));
  g_ptr_array_add (self->list.files, g_object_ref (file));
  return self->list.files->len - 1;
}

static gboolean
check_room (const CumemBatch *self, gsize n_ranges, GError **error)
{
  if (self->n_readers > 0)
    g_set_error_literal (error, CUMEM_ERROR, CUMEM_ERROR_BUSY,
                         _ ("Cannot add to a batch during a call that runs it; wait for that call to return"));
  else if (n_ranges > CUMEM_BATCH_MAX_ENTRIES - self->n_entries)
    g_set_error (error, CUMEM_ERROR, CUMEM_ERROR_INVALID_ARGUMENT,
                 _ ("Cannot add %zu entries to a batch that has %zu: it takes at most %d. Use several batches"),
                 n_ranges, self->n_entries, CUMEM_BATCH_MAX_ENTRIES);
  else
    return TRUE;
  return FALSE;
}

static gboolean
append (CumemBatch *self, Side *to, Side *from, const guint8 *ranges, gsize n_ranges, GError **error)
{
  GFile *file = to->file != NULL ? to->file : from->file;
  GArray *array = file == NULL ? self->list.copies : to->file != NULL ? self->list.stores : self->list.loads;
  guint file_index = file != NULL ? get_file_index (self, file) : 0;
  guint old_length = array->len, length = old_length;
  gsize size = 0;

  g_array_set_size (array, old_length + (guint) n_ranges);
  for (gsize i = 0; i < n_ranges; i++)
    {
      CumemRange range;

      memcpy (&range, ranges + i * sizeof range, sizeof range);
      /* An offset is enough for a load to be refused as too long, when the file's size is known. */
      if (!cumem_range_check (&range, i, to->span.size, from->file != NULL ? range.size + G_MAXINT64 : from->span.size,
                              error))
        {
          g_array_set_size (array, old_length);
          return FALSE;
        }

      CumemCopy copy = { side_use (to, range.offset, range.size), side_use (from, range.source_offset, range.size) };
      if (to->file != NULL)
        g_array_index (array, CumemExtent, length++) = (CumemExtent){ copy.from, (goffset) range.offset, file_index };
      else if (from->file != NULL)
        g_array_index (array, CumemExtent, length++) =
            (CumemExtent){ copy.to, (goffset) range.source_offset, file_index };
      else if (range.size > 0)
        g_array_index (array, CumemCopy, length++) = copy;
      size += range.size;
    }
  g_array_set_size (array, length);

  add_operand (self, to, CUMEM_ACCESS_WRITE);
  add_operand (self, from, CUMEM_ACCESS_READ);
  g_clear_pointer (&self->list.overwritten, g_array_unref);
  self->n_entries += MAX (n_ranges, 1);
  self->size += size;
  return TRUE;
}

static gboolean
add_acquired (CumemBatch *self, Side *to, Side *from, gconstpointer ranges, gsize n_ranges, GError **error)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);

  return check_room (self, MAX (n_ranges, 1), error) && append (self, to, from, ranges, n_ranges, error);
}

static gboolean
acquire (Side *to, Side *from, GError **error)
{
  return side_acquire (to, CUMEM_ACCESS_WRITE, error) && side_acquire (from, CUMEM_ACCESS_READ, error);
}

static gboolean
add_ranges (CumemBatch *self, CumemMemory *destination, CumemMemory *source, GFile *file, gconstpointer ranges,
            gsize n_ranges, GError **error)
{
  g_auto (Side) to = { destination };
  g_auto (Side) from = { source, file };
  g_auto (CumemSpan) list = { 0 };

  if (!acquire (&to, &from, error))
    return FALSE;

  /* The ranges may lie in memory that queued work is still writing. */
  if (n_ranges <= CUMEM_BATCH_MAX_ENTRIES)
    list = cumem_span_for_pointer (to.span.block->gpu, ranges, n_ranges * sizeof (CumemRange));
  return cumem_pointer_wait (&list, error) && add_acquired (self, &to, &from, ranges, n_ranges, error);
}

static gboolean
add_packed_ranges (CumemBatch *self, CumemMemory *destination, CumemMemory *source, GFile *file, GBytes *ranges,
                   GError **error)
{
  gsize n_ranges;

  return cumem_ranges_count (ranges, &n_ranges, error) &&
         add_ranges (self, destination, source, file, g_bytes_get_data (ranges, NULL), n_ranges, error);
}

/**
 * cumem_batch_add_copy:
 * @self: a batch
 * @destination: the memory to write to
 * @source: memory of the same size, of any kind and context
 * @error: return location for a #GError
 *
 * Adds a copy of all of @source. For many parts of two memories, cumem_batch_add_ranges() is faster than views.
 *
 * Fails with %CUMEM_ERROR_SIZE_MISMATCH.
 *
 * Returns: %TRUE if the entry was added
 * Since: 0.2
 */
gboolean
cumem_batch_add_copy (CumemBatch *self, CumemMemory *destination, CumemMemory *source, GError **error)
{
  g_auto (Side) to = { destination };
  g_auto (Side) from = { source };

  g_return_val_if_fail (CUMEM_IS_BATCH (self), FALSE);
  g_return_val_if_fail (CUMEM_IS_MEMORY (destination), FALSE);
  g_return_val_if_fail (CUMEM_IS_MEMORY (source), FALSE);
  g_return_val_if_fail (error == NULL || *error == NULL, FALSE);

  return acquire (&to, &from, error) && cumem_memory_check_sizes (&to.span, &from.span, error) &&
         add_acquired (self, &to, &from, &(CumemRange){ .size = to.span.size }, 1, error);
}

/**
 * cumem_batch_add_ranges: (skip)
 * @self: a batch
 * @destination: the memory to write to
 * @source: memory of any kind, size and context; it may be @destination
 * @ranges: (array length=n_ranges) (nullable): what to copy, in any order
 * @n_ranges: how many ranges there are
 * @error: return location for a #GError
 *
 * Adds a copy for each range. The caller may reuse @ranges on return. Scripts use cumem_batch_add_ranges_bytes().
 *
 * Fails with %CUMEM_ERROR_OUT_OF_RANGE if a range reaches outside its memory.
 *
 * Returns: %TRUE if the entries were added
 * Since: 0.2
 */
gboolean
cumem_batch_add_ranges (CumemBatch *self, CumemMemory *destination, CumemMemory *source, const CumemRange *ranges,
                        gsize n_ranges, GError **error)
{
  g_return_val_if_fail (CUMEM_IS_BATCH (self), FALSE);
  g_return_val_if_fail (CUMEM_IS_MEMORY (destination), FALSE);
  g_return_val_if_fail (CUMEM_IS_MEMORY (source), FALSE);
  g_return_val_if_fail (ranges != NULL || n_ranges == 0, FALSE);
  g_return_val_if_fail (error == NULL || *error == NULL, FALSE);

  return add_ranges (self, destination, source, NULL, ranges, n_ranges, error);
}

/**
 * cumem_batch_add_ranges_bytes:
 * @self: a batch
 * @destination: the memory to write to
 * @source: memory of any kind, size and context; it may be @destination
 * @ranges: the ranges, packed as for cumem_memory_copy_ranges_bytes()
 * @error: return location for a #GError
 *
 * The same as cumem_batch_add_ranges(), for scripts.
 *
 * Returns: %TRUE if the entries were added
 * Since: 0.2
 */
gboolean
cumem_batch_add_ranges_bytes (CumemBatch *self, CumemMemory *destination, CumemMemory *source, GBytes *ranges,
                              GError **error)
{
  g_return_val_if_fail (CUMEM_IS_BATCH (self), FALSE);
  g_return_val_if_fail (CUMEM_IS_MEMORY (destination), FALSE);
  g_return_val_if_fail (CUMEM_IS_MEMORY (source), FALSE);
  g_return_val_if_fail (ranges != NULL, FALSE);
  g_return_val_if_fail (error == NULL || *error == NULL, FALSE);

  return add_packed_ranges (self, destination, source, NULL, ranges, error);
}

/**
 * cumem_batch_add_load:
 * @self: a batch
 * @destination: the memory to fill
 * @file: the file to read
 * @file_offset: where in @file the bytes start
 * @error: return location for a #GError
 *
 * Adds a load of all of @destination, as cumem_memory_load_file() does it. The file is not looked at before a run.
 *
 * Fails with %CUMEM_ERROR_INVALID_ARGUMENT for a negative offset.
 *
 * Returns: %TRUE if the entry was added
 * Since: 0.2
 */
gboolean
cumem_batch_add_load (CumemBatch *self, CumemMemory *destination, GFile *file, goffset file_offset, GError **error)
{
  g_auto (Side) to = { destination };
  g_auto (Side) from = { NULL, file };

  g_return_val_if_fail (CUMEM_IS_BATCH (self), FALSE);
  g_return_val_if_fail (CUMEM_IS_MEMORY (destination), FALSE);
  g_return_val_if_fail (G_IS_FILE (file), FALSE);
  g_return_val_if_fail (error == NULL || *error == NULL, FALSE);

  if (file_offset < 0)
    {
      g_set_error (error, CUMEM_ERROR, CUMEM_ERROR_INVALID_ARGUMENT,
                   _ ("Cannot load from offset %" PRId64 " of a file: the offset must not be negative"), file_offset);
      return FALSE;
    }

  return acquire (&to, &from, error) &&
         add_acquired (self, &to, &from, &(CumemRange){ 0, (guint64) file_offset, to.span.size }, 1, error);
}

/**
 * cumem_batch_add_load_ranges: (skip)
 * @self: a batch
 * @destination: the memory to write to
 * @file: the file to read
 * @ranges: (array length=n_ranges) (nullable): what to load, in any order; the source offsets are in @file
 * @n_ranges: how many ranges there are
 * @error: return location for a #GError
 *
 * Adds a load for each range, such as the rows of some columns of a matrix. Ranges that lie near each other in the
 * file are read together. The caller may reuse @ranges on return. Scripts use cumem_batch_add_load_ranges_bytes().
 *
 * Fails with %CUMEM_ERROR_OUT_OF_RANGE if a range reaches outside @destination, or starts at 2^63 or later in @file.
 *
 * Returns: %TRUE if the entries were added
 * Since: 0.2
 */
gboolean
cumem_batch_add_load_ranges (CumemBatch *self, CumemMemory *destination, GFile *file, const CumemRange *ranges,
                             gsize n_ranges, GError **error)
{
  g_return_val_if_fail (CUMEM_IS_BATCH (self), FALSE);
  g_return_val_if_fail (CUMEM_IS_MEMORY (destination), FALSE);
  g_return_val_if_fail (G_IS_FILE (file), FALSE);
  g_return_val_if_fail (ranges != NULL || n_ranges == 0, FALSE);
  g_return_val_if_fail (error == NULL || *error == NULL, FALSE);

  return add_ranges (self, destination, NULL, file, ranges, n_ranges, error);
}

/**
 * cumem_batch_add_load_ranges_bytes:
 * @self: a batch
 * @destination: the memory to write to
 * @file: the file to read
 * @ranges: the ranges, packed as for cumem_memory_copy_ranges_bytes()
 * @error: return location for a #GError
 *
 * The same as cumem_batch_add_load_ranges(), for scripts.
 *
 * Returns: %TRUE if the entries were added
 * Since: 0.2
 */
gboolean
cumem_batch_add_load_ranges_bytes (CumemBatch *self, CumemMemory *destination, GFile *file, GBytes *ranges,
                                   GError **error)
{
  g_return_val_if_fail (CUMEM_IS_BATCH (self), FALSE);
  g_return_val_if_fail (CUMEM_IS_MEMORY (destination), FALSE);
  g_return_val_if_fail (G_IS_FILE (file), FALSE);
  g_return_val_if_fail (ranges != NULL, FALSE);
  g_return_val_if_fail (error == NULL || *error == NULL, FALSE);

  return add_packed_ranges (self, destination, NULL, file, ranges, error);
}

/**
 * cumem_batch_add_store:
 * @self: a batch
 * @file: the file to write to
 * @file_offset: where in @file the bytes go
 * @source: the memory to store
 * @error: return location for a #GError
 *
 * Adds a store of all of @source. Without #CumemBatch:replace it is written in place: the file's other bytes stay, and
 * it is created or extended where needed. The file is not looked at before a run.
 *
 * Fails with %CUMEM_ERROR_INVALID_ARGUMENT for a negative offset, and with %CUMEM_ERROR_OUT_OF_RANGE for bytes that
 * would end at 2^63 or later.
 *
 * Returns: %TRUE if the entry was added
 * Since: 0.2
 */
gboolean
cumem_batch_add_store (CumemBatch *self, GFile *file, goffset file_offset, CumemMemory *source, GError **error)
{
  g_auto (Side) to = { NULL, file };
  g_auto (Side) from = { source };

  g_return_val_if_fail (CUMEM_IS_BATCH (self), FALSE);
  g_return_val_if_fail (G_IS_FILE (file), FALSE);
  g_return_val_if_fail (CUMEM_IS_MEMORY (source), FALSE);
  g_return_val_if_fail (error == NULL || *error == NULL, FALSE);

  if (file_offset < 0)
    {
      g_set_error (error, CUMEM_ERROR, CUMEM_ERROR_INVALID_ARGUMENT,
                   _ ("Cannot store at offset %" PRId64 " of a file: the offset must not be negative"), file_offset);
      return FALSE;
    }

  return acquire (&to, &from, error) &&
         add_acquired (self, &to, &from, &(CumemRange){ (guint64) file_offset, 0, from.span.size }, 1, error);
}
