#include "config.h"

#include "tests/support/tensors.h"

static CumemTensor *
new_tensor (CumemMemoryKind kind, gsize size, CumemDType dtype, const gint64 *shape, gsize rank, const gint64 *strides,
            gsize offset)
{
  g_autoptr (GBytes) contents = test_random_bytes (size);
  g_autoptr (CumemMemory) memory = test_memory_new_with (kind, contents);
  CumemTensor *tensor = NULL;

  test_ok (tensor = cumem_tensor_new_strided (memory, dtype, shape, rank, strides, strides != NULL ? rank : 0, offset,
                                              &error));
  return tensor;
}

CumemTensor *
test_tensor_new (CumemMemoryKind kind, CumemDType dtype, const gint64 *shape, gsize rank)
{
  gsize size = cumem_dtype_get_size (dtype);

  for (gsize i = 0; i < rank; i++)
    size *= (gsize) shape[i];
  return new_tensor (kind, size, dtype, shape, rank, NULL, 0);
}

CumemTensor *
test_tensor_new_scattered (CumemMemoryKind kind, CumemDType dtype, const gint64 *shape, gsize rank)
{
  gint64 size = (gint64) cumem_dtype_get_size (dtype);
  gint64 unit = g_test_rand_int_range (0, 4) == 0 ? 1 : size;
  gint64 lead = unit * g_test_rand_int_range (0, 5);
  gint64 offset = lead;
  gint64 strides[CUMEM_TENSOR_MAX_RANK] = { 0 };
  gsize order[CUMEM_TENSOR_MAX_RANK] = { 0 };
  gboolean shuffled = g_test_rand_bit ();

  for (gsize i = 0; i < rank; i++)
    {
      gsize place = shuffled ? (gsize) g_test_rand_int_range (0, (gint32) i + 1) : i;

      order[i] = order[place];
      order[place] = rank - 1 - i;
    }
  for (gsize i = 0; i < rank; i++)
    {
      gsize axis = order[i];
      gint64 stride = size + (g_test_rand_int_range (0, 3) == 0 ? unit * g_test_rand_int_range (1, 4) : 0);
      gint64 reach = stride * MAX (shape[axis] - 1, 0);
      gboolean backwards = g_test_rand_int_range (0, 5) == 0;

      strides[axis] = backwards ? -stride : stride;
      offset += backwards ? reach : 0;
      size = reach + stride;
    }
  return new_tensor (kind, (gsize) (lead + size), dtype, shape, rank, strides, (gsize) offset);
}

GBytes *
test_tensor_read_memory (CumemTensor *tensor)
{
  CumemMemory *memory = cumem_tensor_get_memory (tensor);
  GBytes *bytes = NULL;

  test_ok (bytes = cumem_memory_read_bytes (memory, 0, cumem_memory_get_size (memory), &error));
  return bytes;
}

/* The place in the memory of that byte of the packed elements. */
static gsize
locate (CumemTensor *tensor, gsize byte)
{
  gsize rank = 0;
  const gint64 *shape = cumem_tensor_get_shape (tensor, &rank);
  const gint64 *strides = cumem_tensor_get_strides (tensor, NULL);
  gsize size = cumem_dtype_get_size (cumem_tensor_get_dtype (tensor));
  gint64 index = (gint64) (byte / size);
  gint64 place = (gint64) (cumem_tensor_get_offset (tensor) + byte % size);

  while (rank-- > 0)
    {
      place += index % shape[rank] * strides[rank];
      index /= shape[rank];
    }
  return (gsize) place;
}

static gsize
get_packed_size (CumemTensor *tensor)
{
  return cumem_tensor_get_n_elements (tensor) * cumem_dtype_get_size (cumem_tensor_get_dtype (tensor));
}

GBytes *
test_tensor_gather (CumemTensor *tensor)
{
  g_autoptr (GBytes) memory = test_tensor_read_memory (tensor);
  const guint8 *from = g_bytes_get_data (memory, NULL);
  gsize size = get_packed_size (tensor);
  guint8 *packed = g_malloc (size);

  for (gsize i = 0; i < size; i++)
    packed[i] = from[locate (tensor, i)];
  return g_bytes_new_take (packed, size);
}

GBytes *
test_tensor_expect (CumemTensor *tensor, GBytes *elements)
{
  gsize size = 0;
  gsize length = 0;
  guint8 *memory = g_bytes_unref_to_data (test_tensor_read_memory (tensor), &size);
  const guint8 *from = g_bytes_get_data (elements, &length);

  for (gsize i = get_packed_size (tensor); i-- > 0;)
    memory[locate (tensor, i)] = from[i % length];
  return g_bytes_new_take (memory, size);
}
