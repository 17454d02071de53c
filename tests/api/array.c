#include "config.h"

#include "tests/support/tensors.h"

#define U8 CUMEM_DTYPE_UINT8
#define LAYERED CUMEM_ARRAY_FLAGS_LAYERED

typedef struct
{
  gsize width, height, depth;
  CumemArrayFlags flags;
} Extent;

static const Extent extents[] = {
  { 37, 0, 0 }, { 1, 0, 0 }, { 19, 7, 0 },          { 19, 1, 0, CUMEM_ARRAY_FLAGS_SURFACE },
  { 9, 5, 3 },  { 1, 5, 3 }, { 21, 0, 4, LAYERED }, { 11, 6, 3, LAYERED },
};

static const CumemDType dtypes[] = {
  CUMEM_DTYPE_INT8,  CUMEM_DTYPE_UINT8,  CUMEM_DTYPE_INT16,   CUMEM_DTYPE_UINT16,
  CUMEM_DTYPE_INT32, CUMEM_DTYPE_UINT32, CUMEM_DTYPE_FLOAT16, CUMEM_DTYPE_FLOAT32,
};

static CumemArray *
new_array (CumemDType dtype, guint channels, Extent extent)
{
  CumemArray *array = NULL;

  test_ok (array = cumem_array_new (test_context (), dtype, channels, extent.width, extent.height, extent.depth,
                                    extent.flags, &error));
  return array;
}

static CumemTensor *
new_tensor_for (CumemArray *array, CumemMemoryKind kind, gboolean scattered)
{
  gint64 shape[4];
  gsize rank = 0;

  if (cumem_array_get_depth (array) > 0)
    shape[rank++] = (gint64) cumem_array_get_depth (array);
  if (cumem_array_get_height (array) > 0)
    shape[rank++] = (gint64) cumem_array_get_height (array);
  shape[rank++] = (gint64) cumem_array_get_width (array);
  if (cumem_array_get_channels (array) > 1 || g_test_rand_bit ())
    shape[rank++] = cumem_array_get_channels (array);
  return (scattered ? test_tensor_new_scattered : test_tensor_new) (kind, cumem_array_get_dtype (array), shape, rank);
}

static void
assert_holds (CumemArray *array, GBytes *elements, CumemTensor *destination, CumemStream *stream)
{
  g_autoptr (GBytes) expected = test_tensor_expect (destination, elements);

  test_ok (cumem_array_copy_to (array, destination, stream, &error));
  test_assert_contents (cumem_tensor_get_memory (destination), expected);
}

static void
test_copy (CumemMemoryKind to, CumemMemoryKind from)
{
  g_autoptr (CumemStream) stream = test_stream_new ();

  for (gsize i = 0; i < 2 * G_N_ELEMENTS (extents); i++)
    {
      CumemDType dtype = dtypes[g_test_rand_int_range (0, G_N_ELEMENTS (dtypes))];
      g_autoptr (CumemArray) array = new_array (dtype, 1U << g_test_rand_int_range (0, 3), extents[i / 2]);
      g_autoptr (CumemTensor) source = new_tensor_for (array, from, i % 2 == 0);
      g_autoptr (CumemTensor) destination = new_tensor_for (array, to, g_test_rand_bit ());
      g_autoptr (GBytes) elements = test_tensor_gather (source);

      test_ok (cumem_array_copy_from (array, source, g_test_rand_bit () ? stream : NULL, &error));
      assert_holds (array, elements, destination, g_test_rand_bit () ? stream : NULL);
    }
}

/* A box that ends where its memory does, with rows and planes to skip. */
static void
test_box (CumemMemoryKind kind)
{
  g_autoptr (CumemArray) array = new_array (U8, 4, (Extent){ 9, 5, 3 });
  g_autoptr (CumemTensor) volume = test_tensor_new (kind, U8, SHAPE (3, 8, 12, 4));
  g_autoptr (CumemTensor) rows = cumem_tensor_slice (volume, 1, 3, 8, 1, NULL);
  g_autoptr (CumemTensor) box = cumem_tensor_slice (rows, 2, 3, 12, 1, NULL);
  g_autoptr (CumemTensor) other_box = cumem_tensor_slice (rows, 2, 0, 9, 1, NULL);
  g_autoptr (GBytes) elements = test_tensor_gather (box);

  test_ok (cumem_array_copy_from (array, box, NULL, &error));
  assert_holds (array, elements, other_box, NULL);
}

static void
test_set (void)
{
  g_autoptr (CumemStream) stream = test_stream_new ();

  for (gsize i = 0; i < G_N_ELEMENTS (extents); i++)
    for (gsize length = 1; length <= 16; length *= 4)
      {
        g_autoptr (CumemArray) array = new_array (CUMEM_DTYPE_FLOAT32, 4, extents[i]);
        g_autoptr (CumemTensor) destination = new_tensor_for (array, CUMEM_MEMORY_KIND_PINNED, FALSE);
        g_autoptr (GBytes) pattern = test_random_bytes (length);

        test_ok (cumem_array_set (array, pattern, i % 2 ? stream : NULL, &error));
        assert_holds (array, pattern, destination, NULL);
      }
}

/* More planes than pass through the scratch memory at once. */
static void
test_large (void)
{
  g_autoptr (CumemArray) array = new_array (U8, 1, (Extent){ 4096, 4096, 5, LAYERED });
  g_autoptr (CumemTensor) source = new_tensor_for (array, CUMEM_MEMORY_KIND_HOST, FALSE);
  g_autoptr (GBytes) contents = test_tensor_read_memory (source);
  g_autoptr (GBytes) pattern = g_bytes_new_static ("\7", 1);
  g_autoptr (CumemTensor) destination = new_tensor_for (array, CUMEM_MEMORY_KIND_HOST, FALSE);

  test_ok (cumem_array_copy_from (array, source, NULL, &error));
  test_ok (cumem_array_copy_to (array, destination, NULL, &error));
  test_assert_contents (cumem_tensor_get_memory (destination), contents);
  test_ok (cumem_array_set (array, pattern, NULL, &error));
  test_ok (cumem_array_copy_to (array, destination, NULL, &error));
  test_assert_filled (cumem_tensor_get_memory (destination), 7);
}

static void
test_call_order (void)
{
  g_autoptr (CumemStream) first = test_stream_new ();
  g_autoptr (CumemStream) second = test_stream_new ();
  g_autoptr (CumemArray) array = new_array (U8, 1, (Extent){ 64, 64 });
  g_autoptr (CumemTensor) before = new_tensor_for (array, CUMEM_MEMORY_KIND_DEVICE, FALSE);
  g_autoptr (CumemTensor) after = new_tensor_for (array, CUMEM_MEMORY_KIND_DEVICE, FALSE);
  g_autoptr (GBytes) one = g_bytes_new_static ("\1", 1);
  g_autoptr (GBytes) two = g_bytes_new_static ("\2", 1);

  test_stall (first, 50);
  test_ok (cumem_array_set (array, one, first, &error));
  test_ok (cumem_array_copy_to (array, before, second, &error));
  test_ok (cumem_array_set (array, two, NULL, &error));
  test_ok (cumem_array_copy_to (array, after, first, &error));
  test_assert_filled (cumem_tensor_get_memory (before), 1);
  test_assert_filled (cumem_tensor_get_memory (after), 2);
}

static void
test_close_does_not_wait (void)
{
  g_autoptr (CumemStream) stream = test_stream_new ();
  g_autoptr (CumemArray) array = new_array (U8, 1, (Extent){ 64, 64 });
  g_autoptr (CumemTensor) tensor = new_tensor_for (array, CUMEM_MEMORY_KIND_DEVICE, FALSE);
  g_autoptr (GBytes) one = g_bytes_new_static ("\1", 1);
  g_autoptr (GBytes) two = g_bytes_new_static ("\2", 1);

  test_ok (cumem_array_set (array, one, stream, &error));
  test_ok (cumem_array_copy_to (array, tensor, stream, &error));
  test_ok (cumem_array_set (array, two, NULL, &error));
  g_assert_cmpuint (cumem_array_get_handle (array), !=, 0);

  g_autoptr (TestGate) gate = test_gate_new (stream);
  test_ok (cumem_array_copy_to (array, tensor, stream, &error));
  cumem_array_close (array);
  cumem_array_close (array);
  test_gate_open (gate);

  test_assert_filled (cumem_tensor_get_memory (tensor), 2);
  g_assert_cmpuint (cumem_array_get_handle (array), ==, 0);
  test_fails (cumem_array_set (array, one, NULL, &error), CUMEM_ERROR_CLOSED);
  test_fails (cumem_array_copy_to (array, tensor, NULL, &error), CUMEM_ERROR_CLOSED);
}

static void
test_properties (void)
{
  g_autoptr (CumemArray) array = new_array (CUMEM_DTYPE_FLOAT16, 2, (Extent){ 5, 4, 3, LAYERED });
  g_autoptr (CumemContext) context = NULL;
  guint64 width = 0;
  guint64 height = 0;
  guint64 depth = 0;
  guint channels = 0;
  CumemDType dtype = 0;
  CumemArrayFlags flags = 0;

  g_object_get (array, "context", &context, "dtype", &dtype, "channels", &channels, "width", &width, "height", &height,
                "depth", &depth, "flags", &flags, NULL);
  g_assert_true (context == test_context () && context == cumem_array_get_context (array));
  g_assert_true (dtype == CUMEM_DTYPE_FLOAT16 && channels == 2 && width == 5 && height == 4 && depth == 3);
  g_assert_true (flags == LAYERED && flags == cumem_array_get_flags (array));
}

static void
test_refusals (void)
{
  static const Extent bad[] = { { 0, 1, 0 },        { 4, 0, 2 }, { 4, 4, 0, LAYERED },
                                { G_MAXSIZE },      { 1 << 30 }, { 1 << 30, 1 << 30, 1 << 30 },
                                { 4, 0, 0, 1 << 9 } };
  g_autoptr (CumemArray) array = new_array (U8, 2, (Extent){ 6, 4 });
  g_autoptr (CumemArray) bare = g_object_new (CUMEM_TYPE_ARRAY, NULL);
  g_autoptr (CumemTensor) turned = test_tensor_new (CUMEM_MEMORY_KIND_HOST, U8, SHAPE (6, 4, 2));
  g_autoptr (CumemTensor) other_type = test_tensor_new (CUMEM_MEMORY_KIND_HOST, CUMEM_DTYPE_INT8, SHAPE (4, 6, 2));
  g_autoptr (GBytes) four = test_random_bytes (4);
  g_autoptr (GBytes) empty = g_bytes_new (NULL, 0);

  for (gsize i = 0; i < G_N_ELEMENTS (bad); i++)
    test_fails (
        cumem_array_new (test_context (), U8, 1, bad[i].width, bad[i].height, bad[i].depth, bad[i].flags, &error),
        CUMEM_ERROR_INVALID_ARGUMENT);
  test_fails (cumem_array_new (test_context (), U8, 3, 4, 0, 0, 0, &error), CUMEM_ERROR_INVALID_ARGUMENT);
  test_fails (cumem_array_new (test_context (), CUMEM_DTYPE_FLOAT64, 1, 4, 0, 0, 0, &error), CUMEM_ERROR_NOT_SUPPORTED);
  test_fails (cumem_array_new (test_context (), CUMEM_DTYPE_FLOAT32, 4, 4096, 4096, 4096, 0, &error),
              CUMEM_ERROR_OUT_OF_MEMORY);

  test_fails_saying (cumem_array_copy_from (array, turned, NULL, &error), CUMEM_ERROR_SIZE_MISMATCH,
                     "*[6, 4, 2]*[4, 6, 2]*");
  test_fails (cumem_array_copy_to (array, other_type, NULL, &error), CUMEM_ERROR_INVALID_ARGUMENT);
  test_fails (cumem_array_set (array, four, NULL, &error), CUMEM_ERROR_SIZE_MISMATCH);
  test_fails (cumem_array_set (array, empty, NULL, &error), CUMEM_ERROR_INVALID_ARGUMENT);
  test_fails (cumem_array_set (bare, four, NULL, &error), CUMEM_ERROR_CLOSED);
  test_fails (cumem_array_copy_from (bare, turned, NULL, &error), CUMEM_ERROR_CLOSED);
}

int
main (int argc, char **argv)
{
  test_init (&argc, &argv);

  test_add_for_pairs ("/array/copy", test_copy);
  test_add_for_kinds ("/array/box", test_box);
  g_test_add_func ("/array/set", test_set);
  g_test_add_func ("/array/large", test_large);
  g_test_add_func ("/array/call-order", test_call_order);
  g_test_add_func ("/array/close-does-not-wait", test_close_does_not_wait);
  g_test_add_func ("/array/properties", test_properties);
  g_test_add_func ("/array/refusals", test_refusals);
  return g_test_run ();
}
