/* Imports, exports and the other library's kernels, in just those programs that the guarantees make right:
 *
 * - A kernel runs on a stream that a live import or export of its bytes keeps ordered.
 * - A stream that is ordered once is used before an import, or after an export and then waited for.
 * - Kernels on two streams conflict only if a Cumem call on the bytes in conflict lies between them.
 * - A kernel waits for the completion of the async writes that the CPU carries out, and for no other call. */

#include "config.h"

#include "cumem/objects/interop/cumem-dlpack-abi.h"
#include "tests/stress/model/model.h"

/* The streams that an import or export names. */
typedef struct
{
  guint context; /* of the memory */
  CumemStream *foreign;
  guint64 handle; /* the producer's or consumer's stream, or 0 */
  guint ordered;  /* the streams that stay ordered */
  guint once;     /* the handle's stream, if it does not */
} Streams;

static guint
get_context (Worker *worker, const Slot *slot)
{
  return cumem_memory_get_context (slot->memory) == worker->model->library->contexts[WRAPPED] ? WRAPPED : PRIMARY;
}

/* The driver orders every per-thread stream with the legacy one. */
static guint
get_default_streams (guint context)
{
  return STREAM_BIT (STREAM_ID (context, LEGACY)) | STREAM_BIT (STREAM_ID (context, PER_THREAD)) |
         STREAM_BIT (STREAM_ID (context, SECOND_THREAD));
}

static Streams
pick_streams (Worker *worker, guint context, gboolean takes_handle)
{
  CumemStream **streams = worker->model->library->streams;
  Streams picked = { context, .ordered = get_default_streams (PRIMARY) | get_default_streams (context) };
  guint foreign = one_in (worker, 4) ? random_below (worker, N_LIBRARY_STREAMS)
                                     : STREAM_ID (context, random_below (worker, STREAMS_PER_CONTEXT));
  guint kind = one_in (worker, 2) ? MADE_BY_CUMEM : random_below (worker, STREAMS_PER_CONTEXT);

  if (!one_in (worker, 3))
    {
      picked.foreign = streams[foreign];
      picked.ordered |= STREAM_BIT (foreign);
    }
  if (takes_handle && !one_in (worker, 4))
    {
      picked.handle = cumem_stream_get_handle (streams[STREAM_ID (context, kind)]);
      *(kind == SIDE ? &picked.once : &picked.ordered) |= STREAM_BIT (STREAM_ID (context, kind));
    }
  return picked;
}

/* The streams that had to be named are fewer than the default ones, so they are favoured. */
static guint
pick_stream_among (Worker *worker, guint streams)
{
  for (;;)
    {
      guint stream = random_below (worker, N_LIBRARY_STREAMS);

      if ((streams & STREAM_BIT (stream)) && (stream % STREAMS_PER_CONTEXT >= SIDE || one_in (worker, 3)))
        return stream;
    }
}

guint
get_ordered_streams (Worker *worker, const Slot *slot)
{
  guint streams = 0;

  for (guint i = 0; i < N_SHARES; i++)
    if (slots_overlap (&worker->shares[i].slot, slot))
      streams |= worker->shares[i].ordered;
  return streams;
}

void
note_call (Worker *worker, const Slot *slot)
{
  library_note_order (worker, slot, get_ordered_streams (worker, slot));
}

/* Kernels */

static void
call_cumem (Worker *worker, Slot *slot)
{
  static void (*const calls[]) (Worker * worker, Slot * slot) = { read_slot, read_slot, write_slot, save_slot };

  calls[random_below (worker, G_N_ELEMENTS (calls))](worker, slot);
}

static void
launch (Worker *worker, Share *share, guint stream)
{
  g_auto (Slot) part =
      pick_part (worker, &share->slot, 1 + pick_length (worker, MIN (share->slot.size, MAX_KERNEL_SIZE) - 1));
  gboolean writes = one_in (worker, 2);
  guint conflicts = library_find_conflicts (worker, &part, writes, STREAM_BIT (stream));

  if (!(share->ordered & STREAM_BIT (stream)))
    library_synchronize (worker, conflicts);
  else if (conflicts != 0 || one_in (worker, 8))
    call_cumem (worker, &part);

  wait_for_cpu_writes (worker, &part);
  library_launch (worker, stream, &part, get_context (worker, &part), share->address + (part.bytes - share->slot.bytes),
                  writes);
}

void
op_kernel (Worker *worker)
{
  Share *share = &worker->shares[random_below (worker, N_SHARES)];

  if (share->slot.memory != NULL)
    launch (worker, share, pick_stream_among (worker, share->ordered));
}

/* Releases */

void
share_release (Worker *worker, Share *share)
{
  /* The work that is there when an export ends stays ordered. After an import it is the library's own concern. */
  if (share->imported)
    library_synchronize (worker, library_find_conflicts (worker, &share->slot, TRUE, G_MAXUINT));
  if (share->export != NULL)
    share->end_export (share->export);
  slot_clear (&share->slot);
  *share = (Share){ 0 };
}

static Share *
release_any (Worker *worker)
{
  Share *share = &worker->shares[random_below (worker, N_SHARES)];

  share_release (worker, share);
  return share;
}

void
op_release (Worker *worker)
{
  release_any (worker);
}

/* Imports */

/* The new memory stays in a slot, where it may outlive the share. */
static void
keep_import (Worker *worker, Share *share, CumemTensor *tensor)
{
  Slot *slot = pick_replaceable (worker);

  g_set_object (&share->slot.memory, cumem_tensor_get_memory (tensor));
  slot_clear (slot);
  *slot = slot_view (&share->slot, 0, share->slot.size);
}

static gboolean
is_held (Worker *worker, const Cell *cell)
{
  for (guint i = 0; i < N_SLOTS; i++)
    if (worker->slots[i].array == cell->array)
      return TRUE;
  for (guint i = 0; i < N_SHARES; i++)
    if (worker->shares[i].slot.array == cell->array)
      return TRUE;
  return FALSE;
}

/* Before an import the library may work on any stream that it is about to name, if Cumem is done with the bytes. */
static void
produce (Worker *worker, Cell *cell, const Slot *range, const Streams *streams)
{
  guint stream = pick_stream_among (worker, streams->once != 0 ? streams->once : streams->ordered);

  if (is_held (worker, cell))
    return;
  if (g_atomic_int_get (&cell->imports) > 0)
    wait_for_calls (worker, 0);
  test_eventually (g_atomic_int_get (&cell->imports) == 0);

  library_synchronize (worker, library_find_conflicts (worker, range, TRUE, STREAM_BIT (stream)));
  library_launch (worker, stream, range, cell->context, cell->address + (range->bytes - cell->array), TRUE);
}

static void
end_import (gpointer cell)
{
  g_assert_cmpint (g_atomic_int_add (&((Cell *) cell)->imports, -1), >, 0);
}

typedef struct
{
  CumemDlVersioned managed;
  gint64 size;
} Produced;

static void
produced_free (CumemDlVersioned *managed)
{
  end_import (managed->manager);
  g_free (managed);
}

static gpointer
produced_new (Cell *cell, guint64 address, gint64 size)
{
  Produced *produced = g_new (Produced, 1);
  gint device = (gint) cumem_device_get_ordinal (cumem_context_get_device (test_context ()));

  produced->size = size;
  produced->managed = (CumemDlVersioned){ CUMEM_DL_MAJOR, CUMEM_DL_MINOR, cell, produced_free };
  produced->managed.tensor =
      (CumemDlTensor){ address, CUMEM_DL_DEVICE_CUDA, device, 1, CUMEM_DL_CODE_UINT, 8, 1, &produced->size };
  return produced;
}

/* Imports of one cell overlap in every way. */
void
op_import (Worker *worker)
{
  Share *share = release_any (worker);
  Cell *cell = &worker->user.cells[random_below (worker, N_CELLS)];
  gint64 size = 1 + (gint64) pick_length (worker, CELL_SIZE - 1);
  gsize offset = random_below (worker, CELL_SIZE - size + 1);
  Slot range = { NULL, cell->array, cell->array + offset, size };
  guint64 address = cell->address + offset;
  gboolean by_dlpack = one_in (worker, 3);
  Streams streams = pick_streams (worker, cell->context, !by_dlpack);
  CumemContext *context =
      cell->context == PRIMARY && one_in (worker, 2) ? NULL : worker->model->library->contexts[cell->context];
  g_autoptr (CumemTensor) tensor = NULL;

  produce (worker, cell, &range, &streams);
  g_atomic_int_inc (&cell->imports);
  if (by_dlpack)
    test_ok (tensor = cumem_tensor_new_from_dlpack (context, produced_new (cell, address, size), 0, streams.foreign,
                                                    &error));
  else
    {
      g_autoptr (GObject) owner = g_object_new (G_TYPE_OBJECT, NULL);

      g_object_set_data_full (owner, "cell", cell, end_import);
      test_ok (tensor = cumem_tensor_new_for_cuda_address (context, address, CUMEM_DTYPE_UINT8, &size, 1, NULL, 0,
                                                           CUMEM_ACCESS_READ_WRITE, owner, streams.handle,
                                                           streams.foreign, &error));
    }

  *share = (Share){ slot_copy_range (&range), address, streams.ordered, .imported = TRUE };
  keep_import (worker, share, tensor);
}

/* Exports */

static CumemTensor *
tensor_new (const Slot *slot)
{
  gint64 size = (gint64) slot->size;
  CumemTensor *tensor;

  test_ok (tensor = cumem_tensor_new (slot->memory, CUMEM_DTYPE_UINT8, &size, 1, &error));
  return tensor;
}

static void
delete_managed (gpointer managed)
{
  cumem_dlpack_delete ((guintptr) managed, CUMEM_DLPACK_FLAGS_NONE);
}

static void
export_by_dlpack (Worker *worker, Share *share, CumemTensor *tensor, const Streams *streams, gint type, gint id)
{
  CumemContext *context = cumem_memory_get_context (share->slot.memory);
  gint64 consumer = streams->handle != 0 ? (gint64) streams->handle : -1;
  g_autoptr (CumemTensor) imported = NULL;
  CumemDlVersioned *managed;

  test_ok (managed = (CumemDlVersioned *) (guintptr) cumem_tensor_to_dlpack_address (
               tensor, CUMEM_DLPACK_FLAGS_NO_COPY, type, id, consumer, streams->foreign, &error));

  /* The emulator exports device memory by an address for the CPU. */
  if (type != CUMEM_DL_DEVICE_CPU || cumem_memory_get_kind (share->slot.memory) != CUMEM_MEMORY_KIND_DEVICE)
    g_assert_cmpuint (managed->tensor.data, ==, share->address);

  if (!one_in (worker, 6))
    {
      share->export = managed;
      share->end_export = delete_managed;
      return;
    }

  /* The library hands the bytes back, and the export lives as long as that import. */
  test_ok (imported = cumem_tensor_new_from_dlpack (context, managed, 0, NULL, &error));
  keep_import (worker, share, imported);
}

void
op_export (Worker *worker)
{
  Share *share = release_any (worker);
  g_auto (Slot) part = pick_any_part (worker, G_MAXSIZE);
  g_autoptr (CumemTensor) tensor = tensor_new (&part);
  gboolean by_dlpack;
  Streams streams;
  gint type, id;

  if (part.size == 0 || slot_is_pageable (&part))
    return;

  test_ok (cumem_tensor_get_dlpack_device (tensor, &type, &id, &error));
  by_dlpack = type == CUMEM_DL_DEVICE_CPU || !one_in (worker, 3);
  streams = pick_streams (worker, get_context (worker, &part), by_dlpack);
  *share = (Share){ slot_view (&part, 0, part.size), cumem_memory_get_address (part.memory), streams.ordered };

  if (by_dlpack)
    export_by_dlpack (worker, share, tensor, &streams, type, id);
  else
    {
      test_ok (share->export = cumem_export_new_for_cuda (tensor, streams.foreign, &error));
      share->end_export = g_object_unref;
      g_assert_cmpuint (cumem_export_get_address (share->export), ==, share->address);
    }

  if (streams.once & ~streams.ordered)
    {
      launch (worker, share, pick_stream_among (worker, streams.once));
      library_synchronize (worker, streams.once);
    }
}

void
op_export_to_cpu (Worker *worker)
{
  g_auto (Slot) part = pick_any_part (worker, G_MAXSIZE);
  g_autoptr (CumemTensor) tensor = tensor_new (&part);
  g_autoptr (CumemExport) export = NULL;

  if (part.size == 0 || cumem_memory_get_kind (part.memory) == CUMEM_MEMORY_KIND_DEVICE)
    return;
  test_ok (export = cumem_export_new_for_cpu (tensor, &error));
  use_on_cpu (worker, &part, (guint8 *) (guintptr) cumem_export_get_address (export));
}
