#include "config.h"

#include "cumem/objects/interop/cumem-dlpack-parse.h"
#include "tests/fuzz/fuzz.h"

/* More than Cumem takes. */
#define MAX_AXES (CUMEM_LAYOUT_MAX_RANK + 2)

typedef struct
{
  CumemDlVersioned managed;
  struct
  {
    gint64 extent, stride;
  } axes[MAX_AXES];
} Input;

/* Every element of an accepted tensor lies in its span, by arithmetic too wide to overflow. */
static void
check_import (const CumemDlTensor *tensor, const CumemImport *import)
{
  const CumemLayout *layout = &import->layout;
  __int128 low = layout->offset, high = (__int128) layout->offset + layout->element_size;

  g_assert_cmpint (layout->rank, ==, tensor->rank);
  for (guint i = 0; i < layout->rank; i++)
    g_assert_true (layout->shape[i] >= 0 && layout->shape[i] == tensor->shape[i]);
  for (guint i = 0; i < layout->rank; i++)
    if (layout->shape[i] == 0)
      {
        g_assert_cmpuint (layout->span.size, ==, 0);
        return;
      }

  for (guint i = 0; i < layout->rank; i++)
    {
      if (layout->shape[i] > 1 && tensor->strides != NULL)
        g_assert_true (layout->strides[i] == (__int128) tensor->strides[i] * layout->element_size ||
                       layout->strides[i] + ((__int128) 1 << 64) ==
                           (__int128) tensor->strides[i] * layout->element_size);
      *(layout->strides[i] < 0 ? &low : &high) += (__int128) layout->strides[i] * (layout->shape[i] - 1);
    }
  g_assert_true (low >= 0 && high <= layout->span.size);
  g_assert_true ((__int128) layout->span.address + layout->offset == (__int128) tensor->data + tensor->byte_offset);
  g_assert_true ((__int128) layout->span.address + layout->span.size <= G_MAXUINT64);
}

int
LLVMFuzzerTestOneInput (const uint8_t *data, size_t size)
{
  Input input = {
    .managed = { .major = CUMEM_DL_MAJOR,
                 .tensor = { .data = 0x100000,
                             .device_type = CUMEM_DL_DEVICE_CUDA,
                             .rank = 2,
                             .bits = 32,
                             .lanes = 1 } },
    .axes = { { 3, 4 }, { 4, 1 }, { 1, 1 }, { 1, 1 }, { 1, 1 }, { 1, 1 }, { 1, 1 }, { 1, 1 } },
  };
  CumemDlTensor *tensor = &input.managed.tensor;
  GError *error = NULL;
  CumemImport import;

  fuzz_overlay (&input, sizeof input, data, size);

  /* Arrays of just the stated length, so that a read past them is seen. The pointers are these or NULL. */
  gsize rank = CLAMP (tensor->rank, 0, MAX_AXES);
  g_autofree gint64 *shape = g_new (gint64, rank);
  g_autofree gint64 *strides = g_new (gint64, rank);
  for (gsize i = 0; i < rank; i++)
    {
      shape[i] = input.axes[i].extent;
      strides[i] = input.axes[i].stride;
    }
  tensor->shape = GPOINTER_TO_SIZE (tensor->shape) == 1 ? NULL : shape;
  tensor->strides = GPOINTER_TO_SIZE (tensor->strides) & 1 ? NULL : strides;

  if (fuzz_check_outcome (cumem_dlpack_parse_versioned (&input.managed, &import, &error), &error))
    check_import (tensor, &import);
  else
    g_assert_cmpuint (size, >, 0);

  if (fuzz_check_outcome (cumem_dlpack_parse_legacy (&(CumemDlLegacy){ .tensor = *tensor }, &import, &error), &error))
    check_import (tensor, &import);
  return 0;
}
