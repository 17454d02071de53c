/* The operations on strided tensors and on a CUDA array. */

#include "config.h"

#include "tests/stress/model/model.h"

#include <string.h>

#define ROWS ((gsize) 8)
#define COLUMNS ((gsize) 24)
#define MAX_PITCH (2 * COLUMNS)

/* ROWS by COLUMNS bytes with gaps between the rows. */
typedef struct
{
  Slot slot;
  gsize pitch;
  CumemTensor *tensor;
} Rows;

static void
rows_clear (Rows *rows)
{
  slot_clear (&rows->slot);
  g_clear_object (&rows->tensor);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Rows, rows_clear)

static Rows
pick_rows (Worker *worker)
{
  Rows rows = { .pitch = COLUMNS + random_below (worker, MAX_PITCH - COLUMNS + 1) };
  const gint64 shape[] = { ROWS, COLUMNS };
  const gint64 strides[] = { (gint64) rows.pitch, 1 };
  Slot *slot = pick_slot (worker);

  while (slot->size < ROWS * MAX_PITCH)
    slot = pick_slot (worker);
  rows.slot = pick_part (worker, slot, (ROWS - 1) * rows.pitch + COLUMNS);
  test_ok (rows.tensor =
               cumem_tensor_new_strided (rows.slot.memory, CUMEM_DTYPE_UINT8, shape, 2, strides, 2, 0, &error));
  note_call (worker, &rows.slot);
  return rows;
}

static void
gather (const Rows *rows, guint8 *packed)
{
  for (gsize i = 0; i < ROWS; i++)
    memcpy (packed + i * COLUMNS, rows->slot.bytes + i * rows->pitch, COLUMNS);
}

static void
scatter (const Rows *rows, const guint8 *packed)
{
  for (gsize i = 0; i < ROWS; i++)
    memcpy (rows->slot.bytes + i * rows->pitch, packed + i * COLUMNS, COLUMNS);
}

void
op_tensor (Worker *worker)
{
  g_auto (Rows) to = pick_rows (worker);
  guint8 packed[ROWS * COLUMNS];

  if (one_in (worker, 3))
    {
      g_autoptr (GBytes) pattern = g_bytes_new (memset (packed, (int) random_below (worker, 256), sizeof packed), 1);

      test_ok (cumem_tensor_set (to.tensor, pattern, pick_stream_of_any_context (worker), &error));
    }
  else
    {
      g_auto (Rows) from = pick_rows (worker);

      gather (&from, packed);
      test_ok (cumem_tensor_copy_from (to.tensor, from.tensor, pick_stream_of_any_context (worker), &error));
    }
  scatter (&to, packed);
}

void
op_array (Worker *worker)
{
  g_auto (Rows) rows = pick_rows (worker);

  if (worker->array != NULL && one_in (worker, 2))
    {
      test_ok (cumem_array_copy_to (worker->array, rows.tensor, pick_stream (worker), &error));
      scatter (&rows, worker->array_bytes);
      return;
    }

  if (worker->array == NULL)
    {
      test_ok (worker->array = cumem_array_new (test_context (), CUMEM_DTYPE_UINT8, 1, COLUMNS, ROWS, 0, 0, &error));
      worker->array_bytes = g_malloc (ROWS * COLUMNS);
    }
  test_ok (cumem_array_copy_from (worker->array, rows.tensor, pick_stream (worker), &error));
  gather (&rows, worker->array_bytes);
}

void
worker_drop_array (Worker *worker)
{
  g_clear_object (&worker->array);
  g_clear_pointer (&worker->array_bytes, g_free);
}
