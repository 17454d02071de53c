#include "config.h"

#include "cumem/transfer/file/cumem-transfer-list.h"

#include <glib/gi18n-lib.h>
#include <inttypes.h>

#include "cumem/core/pool/cumem-scratch.h"
#include "cumem/cumem-error.h"
#include "cumem/host/cumem-host-pages.h"
#include "cumem/transfer/file/cumem-file-load.h"
#include "cumem/transfer/file/cumem-file-store.h"
#include "cumem/transfer/scatter/cumem-range-overlap.h"
#include "cumem/transfer/scatter/cumem-scatter.h"

void
cumem_transfer_list_init (CumemTransferList *self)
{
  *self = (CumemTransferList){
    g_array_new (FALSE, FALSE, sizeof (CumemCopy)),
    cumem_extents_new (),
    cumem_extents_new (),
    g_ptr_array_new_with_free_func (g_object_unref),
  };
}

void
cumem_transfer_list_copy (CumemTransferList *self, const CumemTransferList *other)
{
  *self = (CumemTransferList){
    g_array_copy (other->copies),     g_array_copy (other->loads),
    g_array_copy (other->stores),     g_ptr_array_new_full (other->files->len, g_object_unref),
    g_array_ref (other->overwritten),
  };
  for (guint i = 0; i < other->files->len; i++)
    g_ptr_array_add (self->files, g_object_ref (other->files->pdata[i]));
}

void
cumem_transfer_list_clear (CumemTransferList *self)
{
  g_clear_pointer (&self->copies, g_array_unref);
  g_clear_pointer (&self->loads, g_array_unref);
  g_clear_pointer (&self->stores, g_array_unref);
  g_clear_pointer (&self->files, g_ptr_array_unref);
  g_clear_pointer (&self->overwritten, g_array_unref);
}

static CumemInterval
get_interval (const CumemSpan *span)
{
  return (CumemInterval){ span->address, span->address + span->size };
}

/* For at least one write; they are sorted and disjoint. `gap` is room between them that an earlier read was found in. */
static gboolean
is_written (const CumemInterval *writes, gsize n_writes, CumemInterval read, CumemInterval *gap)
{
  const CumemInterval *write = writes;

  if (gap->start <= read.start && read.end <= gap->end)
    return FALSE;

  /* The last write that starts before the read's end, or the first. */
  for (gsize n = n_writes; n > 1; n -= n / 2)
    if (write[n / 2].start < read.end)
      write += n / 2;

  if (write->start >= read.end)
    *gap = (CumemInterval){ 0, write->start };
  else if (write->end <= read.start)
    *gap = (CumemInterval){ write->end, write + 1 < writes + n_writes ? write[1].start : G_MAXUINT64 };
  else
    return TRUE;
  return FALSE;
}

static gboolean
check_overlaps (CumemTransferList *self, CumemInterval *writes, GError **error)
{
  CumemInterval gap = { 0 };
  gsize n_writes = 0;
  guint64 where;

  for (guint i = 0; i < self->copies->len; i++)
    writes[n_writes++] = get_interval (&g_array_index (self->copies, CumemCopy, i).to);
  for (guint i = 0; i < self->loads->len; i++)
    if (g_array_index (self->loads, CumemExtent, i).span.size > 0)
      writes[n_writes++] = get_interval (&g_array_index (self->loads, CumemExtent, i).span);

  if (n_writes > 0 && !cumem_intervals_sort_disjoint (writes, n_writes, writes + n_writes, &where))
    {
      g_set_error (error, CUMEM_ERROR, CUMEM_ERROR_INVALID_ARGUMENT,
                   _ ("Cannot run the batch: more than one entry writes the byte at 0x%" PRIx64
                      ". Make the destinations disjoint, or use separate batches"),
                   where);
      return FALSE;
    }

  self->overwritten = g_array_new (FALSE, FALSE, sizeof (guint));
  for (guint i = 0; i < self->copies->len; i++)
    if (is_written (writes, n_writes, get_interval (&g_array_index (self->copies, CumemCopy, i).from), &gap))
      g_array_append_val (self->overwritten, i);
  return TRUE;
}

gboolean
cumem_transfer_list_check (CumemTransferList *self, GError **error)
{
  gsize size = ((gsize) self->copies->len + self->loads->len + 1) * CUMEM_INTERVAL_WORKSPACE;
  CumemInterval *workspace = cumem_host_pages_allocate (size, CUMEM_HUGE_PAGE_SIZE, error);
  gboolean ok;

  if (workspace == NULL)
    return FALSE;

  cumem_extents_sort (self->loads);
  ok = check_overlaps (self, workspace, error);
  cumem_host_pages_free (workspace, size, CUMEM_HUGE_PAGE_SIZE);
  return ok;
}

static gboolean
copy_all (CumemOperation *op, GArray *copies, CumemMeter *meter, GError **error)
{
  return cumem_copy_list (op, (CumemCopy *) (gpointer) copies->data, copies->len, meter, error);
}

/* The copies, with the sources that are written too moved to scratch memory. */
static GArray *
set_sources_aside (CumemOperation *op, const CumemTransferList *self, GError **error)
{
  g_autoptr (GArray) copies = NULL;
  g_autoptr (GArray) moves = NULL;
  g_autoptr (GPtrArray) sources = NULL;
  CumemSpan scratch;

  if (self->overwritten->len == 0)
    return g_array_ref (self->copies);

  copies = g_array_copy (self->copies);
  sources = g_ptr_array_sized_new (self->overwritten->len);
  for (guint i = 0; i < self->overwritten->len; i++)
    g_ptr_array_add (sources, &g_array_index (copies, CumemCopy, g_array_index (self->overwritten, guint, i)).from);

  if (!cumem_scatter_get_overlap_scratch (op, sources->pdata[0], cumem_spans_get_packed_size (sources), &scratch,
                                          error))
    return NULL;
  moves = cumem_spans_pack (sources, &scratch);
  return copy_all (op, moves, NULL, error) ? g_steal_pointer (&copies) : NULL;
}

/* Loads the extents that a store will overwrite into scratch memory, and adds the copies that finish them. Returns the
 * other extents. */
static GArray *
load_early (CumemOperation *op, GArray *loads, CumemLoader *loader, CumemStorer *storer, GArray *finishes,
            CumemMeter *meter, GError **error)
{
  g_autoptr (GArray) early = cumem_extents_new ();
  g_autoptr (GArray) late = cumem_extents_new ();
  CumemSpan scratch = { 0 };
  gsize size = 0;

  for (guint i = 0; i < loads->len; i++)
    {
      const CumemExtent *load = &g_array_index (loads, CumemExtent, i);
      gboolean is_early = cumem_storer_overwrites (storer, load);

      g_array_append_vals (is_early ? early : late, load, 1);
      size += is_early ? load->span.size : 0;
    }

  if (size > 0 && !cumem_operation_get_scratch (op, g_array_index (early, CumemExtent, 0).span.block->gpu,
                                                CUMEM_MEMORY_KIND_HOST, size, &scratch, error))
    return NULL;

  for (guint i = 0; i < early->len; i++)
    {
      CumemSpan *span = &g_array_index (early, CumemExtent, i).span;
      CumemCopy copy = { *span, cumem_span_slice (&scratch, size -= span->size, span->size) };

      *span = copy.from;
      g_array_append_val (finishes, copy);
    }
  return cumem_loader_run (loader, early, meter, error) ? g_steal_pointer (&late) : NULL;
}

/* The stores come first and the loads last, so only a few sources have to be set aside. */
gboolean
cumem_transfer_list_run (CumemOperation *op, const CumemTransferList *self, const CumemFileOptions *options,
                         CumemMeter *meter, GError **error)
{
  g_autoptr (CumemLoader) loader = NULL;
  g_autoptr (CumemStorer) storer = NULL;
  g_autoptr (GArray) loads = NULL;
  g_autoptr (GArray) copies = NULL;
  g_autoptr (GArray) finishes = g_array_new (FALSE, FALSE, sizeof (CumemCopy));

  if (g_cancellable_set_error_if_cancelled (meter->cancellable, error) ||
      (self->loads->len > 0 &&
       (loader = cumem_loader_new (self->files, self->loads, options->direct, meter->cancellable, error)) == NULL) ||
      (self->stores->len > 0 && (storer = cumem_storer_new (self->files, self->stores, options, error)) == NULL) ||
      ((loader != NULL || storer != NULL) && !cumem_operation_use_host (op, error)) ||
      !cumem_meter_report (meter, 0, error))
    return FALSE;

  loads = loader != NULL && storer != NULL ? load_early (op, self->loads, loader, storer, finishes, meter, error)
                                           : g_array_ref (self->loads);
  if (loads == NULL || (storer != NULL && !cumem_storer_run (storer, meter, error)))
    return FALSE;

  copies = set_sources_aside (op, self, error);
  if (copies == NULL || !copy_all (op, copies, meter, error) || !copy_all (op, finishes, NULL, error))
    return FALSE;
  if (loader == NULL && storer == NULL)
    return TRUE;

  return cumem_operation_use_host (op, error) && (loader == NULL || cumem_loader_run (loader, loads, meter, error)) &&
         (storer == NULL || cumem_storer_commit (storer, error));
}
