#include "config.h"

#include "tests/support/tensors.h"

#define U8 CUMEM_DTYPE_UINT8
#define F32 CUMEM_DTYPE_FLOAT32

static void
assert_layout (CumemTensor *tensor, const gint64 *shape, gsize rank, const gint64 *strides, gsize n_strides,
               gsize offset)
{
  gsize actual_rank = 0;
  const gint64 *actual_shape = cumem_tensor_get_shape (tensor, &actual_rank);

  g_assert_cmpmem (actual_shape, actual_rank * sizeof (gint64), shape, rank * sizeof (gint64));
  g_assert_cmpmem (cumem_tensor_get_strides (tensor, NULL), actual_rank * sizeof (gint64), strides,
                   n_strides * sizeof (gint64));
  g_assert_cmpuint (cumem_tensor_get_offset (tensor), ==, offset);
}

static void
check_copy (CumemTensor *destination, CumemTensor *source, CumemStream *stream)
{
  g_autoptr (GBytes) elements = test_tensor_gather (source);
  g_autoptr (GBytes) expected = test_tensor_expect (destination, elements);

  test_ok (cumem_tensor_copy_from (destination, source, stream, &error));
  test_assert_contents (cumem_tensor_get_memory (destination), expected);
}

static void
check_set (CumemTensor *tensor, gsize length, CumemStream *stream)
{
  g_autoptr (GBytes) pattern = test_random_bytes (length);
  g_autoptr (GBytes) expected = test_tensor_expect (tensor, pattern);

  test_ok (cumem_tensor_set (tensor, pattern, stream, &error));
  test_assert_contents (cumem_tensor_get_memory (tensor), expected);
}

static void
test_dtypes (void)
{
  static const gsize sizes[] = { 1, 1, 1, 2, 2, 4, 4, 8, 8, 2, 2, 4, 8, 8, 16, 1, 1, 1, 1, 1, 1 };
  CumemDType parsed = 0;

  for (CumemDType dtype = 0; dtype < G_N_ELEMENTS (sizes); dtype++)
    {
      g_assert_cmpuint (cumem_dtype_get_size (dtype), ==, sizes[dtype]);
      if (cumem_dtype_get_typestr (dtype) == NULL)
        continue;
      test_ok (cumem_dtype_from_typestr (cumem_dtype_get_typestr (dtype), &parsed, &error));
      g_assert_cmpint (parsed, ==, dtype);
    }

  g_assert_cmpstr (cumem_dtype_get_name (CUMEM_DTYPE_BFLOAT16), ==, "bfloat16");
  g_assert_cmpstr (cumem_dtype_get_typestr (CUMEM_DTYPE_COMPLEX128), ==, "<c16");
  g_assert_cmpuint (cumem_dtype_get_size (G_N_ELEMENTS (sizes)), ==, 0);
  test_ok (cumem_dtype_from_typestr (">u1", &parsed, &error));
  test_fails (cumem_dtype_from_typestr (">f4", &parsed, &error), CUMEM_ERROR_NOT_SUPPORTED);
  test_fails (cumem_dtype_from_typestr ("|V2", &parsed, &error), CUMEM_ERROR_NOT_SUPPORTED);
  test_fails (cumem_dtype_from_typestr ("", &parsed, &error), CUMEM_ERROR_NOT_SUPPORTED);
}

static void
test_describe (CumemMemoryKind kind)
{
  g_autoptr (CumemMemory) memory = test_memory_new_filled (kind, 100, 7);
  g_autoptr (CumemTensor) tensor = NULL;
  g_autoptr (GVariant) shape = NULL;
  guint rank = 0;

  test_ok (tensor = cumem_tensor_new (memory, F32, SHAPE (2, 3, 4), &error));
  assert_layout (tensor, SHAPE (2, 3, 4), SHAPE (48, 16, 4), 0);
  g_assert_cmpuint (cumem_tensor_get_n_elements (tensor), ==, 24);
  g_assert_cmpuint (cumem_tensor_get_address (tensor), ==, cumem_memory_get_address (memory));
  g_assert_true (cumem_tensor_is_contiguous (tensor));

  g_object_get (tensor, "rank", &rank, "shape", &shape, NULL);
  g_autofree char *text = g_variant_print (shape, FALSE);
  g_assert_cmpstr (text, ==, "[2, 3, 4]");
  g_assert_cmpuint (rank, ==, 3);

  cumem_memory_close (memory);
  g_assert_cmpint (cumem_memory_get_kind (cumem_tensor_get_memory (tensor)), ==, kind);
  test_assert_filled (cumem_tensor_get_memory (tensor), 7);
  test_fails (cumem_tensor_new (memory, U8, SHAPE (1), &error), CUMEM_ERROR_CLOSED);
}

static void
test_bad_shapes (void)
{
  g_autoptr (CumemMemory) memory = test_memory_new (CUMEM_MEMORY_KIND_DEVICE, 96);

  test_fails_saying (cumem_tensor_new (memory, F32, SHAPE (5, 5), &error), CUMEM_ERROR_OUT_OF_RANGE, "*[5, 5]*100*96*");
  test_fails (cumem_tensor_new (memory, F32, SHAPE (2, -1), &error), CUMEM_ERROR_INVALID_ARGUMENT);
  test_fails (cumem_tensor_new (memory, F32, SHAPE (1LL << 32, 1LL << 32), &error), CUMEM_ERROR_INVALID_ARGUMENT);
  test_fails (cumem_tensor_new (memory, F32, SHAPE (0, G_MAXINT64), &error), CUMEM_ERROR_INVALID_ARGUMENT);
  test_fails (cumem_tensor_new (memory, U8, SHAPE (1, 1, 1, 1, 1, 1, 1, 1, 1), &error), CUMEM_ERROR_INVALID_ARGUMENT);
  test_fails (cumem_tensor_new (memory, 99, SHAPE (1), &error), CUMEM_ERROR_INVALID_ARGUMENT);
  test_fails (cumem_tensor_new_strided (memory, U8, SHAPE (2, 2), SHAPE (1), 0, &error), CUMEM_ERROR_INVALID_ARGUMENT);
  test_fails (cumem_tensor_new_strided (memory, U8, SHAPE (3), SHAPE (G_MAXINT64), 0, &error),
              CUMEM_ERROR_INVALID_ARGUMENT);
  test_fails (cumem_tensor_new_strided (memory, U8, SHAPE (2), SHAPE (G_MININT64), 0, &error),
              CUMEM_ERROR_INVALID_ARGUMENT);
  test_fails (cumem_tensor_new_strided (memory, F32, SHAPE (3), SHAPE (-4), 7, &error), CUMEM_ERROR_OUT_OF_RANGE);
  test_fails (cumem_tensor_new_strided (memory, F32, SHAPE (3), SHAPE (-4), 93, &error), CUMEM_ERROR_OUT_OF_RANGE);
  test_fails (cumem_tensor_new_strided (memory, U8, SHAPE (2), SHAPE (1), G_MAXSIZE, &error), CUMEM_ERROR_OUT_OF_RANGE);
}

static void
test_views (void)
{
  g_autoptr (CumemTensor) tensor = test_tensor_new (CUMEM_MEMORY_KIND_DEVICE, F32, SHAPE (5, 7));
  g_autoptr (CumemTensor) columns = NULL;
  g_autoptr (CumemTensor) flipped = NULL;
  g_autoptr (CumemTensor) turned = NULL;
  g_autoptr (CumemTensor) row = NULL;
  g_autoptr (CumemTensor) one = NULL;
  g_autoptr (CumemTensor) none = NULL;

  test_ok (columns = cumem_tensor_slice (tensor, 1, 1, 7, 2, &error));
  assert_layout (columns, SHAPE (5, 3), SHAPE (28, 8), 4);
  g_assert_false (cumem_tensor_is_contiguous (columns));
  test_ok (flipped = cumem_tensor_slice (columns, 0, 4, -1, -2, &error));
  assert_layout (flipped, SHAPE (3, 3), SHAPE (-56, 8), 116);
  test_ok (turned = cumem_tensor_transpose (columns, 0, 1, &error));
  assert_layout (turned, SHAPE (3, 5), SHAPE (8, 28), 4);
  test_ok (row = cumem_tensor_select (turned, 0, 2, &error));
  assert_layout (row, SHAPE (5), SHAPE (28), 20);
  test_ok (one = cumem_tensor_slice (row, 0, 3, -1, G_MININT64, &error));
  assert_layout (one, SHAPE (1), SHAPE (28), 104);
  test_ok (none = cumem_tensor_slice (row, 0, 5, 2, 1, &error));
  g_assert_cmpuint (cumem_tensor_get_n_elements (none), ==, 0);

  test_fails (cumem_tensor_slice (tensor, 2, 0, 1, 1, &error), CUMEM_ERROR_OUT_OF_RANGE);
  test_fails (cumem_tensor_slice (tensor, 0, 0, 6, 1, &error), CUMEM_ERROR_OUT_OF_RANGE);
  test_fails (cumem_tensor_slice (tensor, 0, -1, 5, 1, &error), CUMEM_ERROR_OUT_OF_RANGE);
  test_fails (cumem_tensor_slice (tensor, 0, 5, 0, -1, &error), CUMEM_ERROR_OUT_OF_RANGE);
  test_fails (cumem_tensor_slice (tensor, 0, 0, 5, 0, &error), CUMEM_ERROR_INVALID_ARGUMENT);
  test_fails (cumem_tensor_select (tensor, 0, 5, &error), CUMEM_ERROR_OUT_OF_RANGE);
  test_fails (cumem_tensor_transpose (tensor, 0, 2, &error), CUMEM_ERROR_OUT_OF_RANGE);

  cumem_tensor_close (tensor);
  cumem_tensor_close (tensor);
  g_assert_cmpuint (cumem_tensor_get_address (tensor), ==, 0);
  test_fails (cumem_tensor_transpose (tensor, 0, 1, &error), CUMEM_ERROR_CLOSED);
  test_fails (cumem_tensor_copy_from (tensor, tensor, NULL, &error), CUMEM_ERROR_CLOSED);
  check_set (flipped, 4, NULL);
}

static void
test_pitched (void)
{
  g_autoptr (CumemTensor) frame = test_tensor_new (CUMEM_MEMORY_KIND_HOST, U8, SHAPE (31, 201, 3));
  g_autoptr (CumemTensor) image = NULL;

  test_ok (image = cumem_tensor_new_pitched (test_context (), U8, SHAPE (31, 201, 3), &error));
  assert_layout (image, SHAPE (31, 201, 3), SHAPE (1024, 3, 1), 0);
  g_assert_cmpuint (cumem_memory_get_size (cumem_tensor_get_memory (image)), ==, 31 * KIB);
  check_copy (image, frame, NULL);
  check_set (image, 3, NULL);
  check_set (image, 201, NULL);
  check_copy (frame, image, NULL);

  test_fails (cumem_tensor_new_pitched (test_context (), U8, SHAPE (8), &error), CUMEM_ERROR_INVALID_ARGUMENT);
  test_fails (cumem_tensor_new_pitched (test_context (), U8, SHAPE (1LL << 59, 1), &error),
              CUMEM_ERROR_INVALID_ARGUMENT);
  test_fails (cumem_tensor_new_pitched (test_context (), U8, SHAPE (1 << 24, 1 << 24), &error),
              CUMEM_ERROR_OUT_OF_MEMORY);
}

static gsize
pick_shape (gint64 *shape, CumemDType *dtype)
{
  gsize rank = (gsize) g_test_rand_int_range (0, CUMEM_TENSOR_MAX_RANK + 1);

  for (gsize i = 0; i < rank; i++)
    shape[i] = g_test_rand_int_range (0, 50) == 0 ? 0 : g_test_rand_int_range (1, rank <= 2 ? 50 : rank <= 4 ? 8 : 4);
  *dtype = (CumemDType) g_test_rand_int_range (0, CUMEM_DTYPE_FLOAT4_E2M1FN_X2 + 1);
  return rank;
}

static void
test_copy (CumemMemoryKind to, CumemMemoryKind from)
{
  g_autoptr (CumemStream) stream = test_stream_new ();

  for (int i = 0; i < 20; i++)
    {
      gint64 shape[CUMEM_TENSOR_MAX_RANK];
      CumemDType dtype = 0;
      gsize rank = pick_shape (shape, &dtype);
      g_autoptr (CumemTensor) source = test_tensor_new_scattered (from, dtype, shape, rank);
      g_autoptr (CumemTensor) destination = test_tensor_new_scattered (to, dtype, shape, rank);

      check_copy (destination, source, i % 2 ? stream : NULL);
    }
}

static void
test_set (CumemMemoryKind kind)
{
  g_autoptr (CumemStream) stream = test_stream_new ();

  for (int i = 0; i < 30; i++)
    {
      gint64 shape[CUMEM_TENSOR_MAX_RANK];
      CumemDType dtype = 0;
      gsize rank = pick_shape (shape, &dtype);
      g_autoptr (CumemTensor) tensor = test_tensor_new_scattered (kind, dtype, shape, rank);

      check_set (tensor, i % 3 ? cumem_dtype_get_size (dtype) : 1, i % 2 ? stream : NULL);
    }
}

static void
test_source_overlaps (CumemMemoryKind kind)
{
  g_autoptr (CumemTensor) square = test_tensor_new (kind, F32, SHAPE (40, 40));
  g_autoptr (CumemTensor) turned = cumem_tensor_transpose (square, 0, 1, NULL);
  g_autoptr (CumemTensor) left = cumem_tensor_slice (square, 1, 0, 39, 1, NULL);
  g_autoptr (CumemTensor) right = cumem_tensor_slice (square, 1, 1, 40, 1, NULL);
  g_autoptr (CumemTensor) repeated =
      cumem_tensor_new_strided (cumem_tensor_get_memory (square), F32, SHAPE (40, 40), SHAPE (0, 160), 8, NULL);

  check_copy (square, turned, NULL);
  check_copy (right, left, NULL);
  check_copy (left, right, NULL);
  check_copy (square, square, NULL);
  check_copy (square, repeated, NULL);
}

/* Counts the bytes that the elements cover, to know whether they overlap. */
static void
test_destination_overlaps (void)
{
  g_autoptr (CumemMemory) memory = test_memory_new_filled (CUMEM_MEMORY_KIND_HOST, 512, 0);
  g_autoptr (GBytes) mark = g_bytes_new_static ("\1", 1);

  for (int i = 0; i < 2000; i++)
    {
      gint64 shape[3];
      gint64 strides[3];
      gsize size = 0;
      gsize covered = 0;

      for (int axis = 0; axis < 3; axis++)
        {
          shape[axis] = g_test_rand_int_range (1, 5);
          strides[axis] = g_test_rand_int_range (-24, 25);
        }
      test_ok (cumem_memory_set_uint8 (memory, 0, NULL, &error));
      g_autoptr (CumemTensor) tensor =
          cumem_tensor_new_strided (memory, CUMEM_DTYPE_INT16, shape, 3, strides, 3, 256, NULL);
      g_autofree guint8 *marks = g_bytes_unref_to_data (test_tensor_expect (tensor, mark), &size);
      for (gsize k = 0; k < size; k++)
        covered += marks[k];

      if (covered == 2 * cumem_tensor_get_n_elements (tensor))
        check_set (tensor, 2, NULL);
      else
        test_fails_saying (cumem_tensor_set (tensor, mark, NULL, &error), CUMEM_ERROR_INVALID_ARGUMENT,
                           "*overlap each other*");
    }
}

static void
test_refusals (void)
{
  g_autoptr (CumemTensor) tensor = test_tensor_new (CUMEM_MEMORY_KIND_DEVICE, F32, SHAPE (2, 3));
  g_autoptr (CumemTensor) turned = cumem_tensor_transpose (tensor, 0, 1, NULL);
  g_autoptr (CumemTensor) integers = test_tensor_new (CUMEM_MEMORY_KIND_DEVICE, CUMEM_DTYPE_INT32, SHAPE (2, 3));
  g_autoptr (GBytes) before = test_tensor_read_memory (tensor);
  g_autoptr (GBytes) five = test_random_bytes (5);
  g_autoptr (GBytes) eight = test_random_bytes (8);
  g_autoptr (GBytes) empty = g_bytes_new (NULL, 0);
  g_autoptr (CumemHostMemory) constant = cumem_host_memory_new_for_bytes (test_context (), before, NULL);
  g_autoptr (CumemTensor) read_only = cumem_tensor_new (CUMEM_MEMORY (constant), F32, SHAPE (2, 3), NULL);

  test_fails_saying (cumem_tensor_copy_from (tensor, turned, NULL, &error), CUMEM_ERROR_SIZE_MISMATCH,
                     "*[3, 2]*[2, 3]*");
  test_fails_saying (cumem_tensor_copy_from (tensor, integers, NULL, &error), CUMEM_ERROR_INVALID_ARGUMENT,
                     "*int32*float32*");
  test_fails (cumem_tensor_copy_from (read_only, tensor, NULL, &error), CUMEM_ERROR_READ_ONLY);
  test_fails (cumem_tensor_set (tensor, five, NULL, &error), CUMEM_ERROR_SIZE_MISMATCH);
  test_fails (cumem_tensor_set (turned, eight, NULL, &error), CUMEM_ERROR_SIZE_MISMATCH);
  test_fails (cumem_tensor_set (tensor, empty, NULL, &error), CUMEM_ERROR_INVALID_ARGUMENT);
  test_assert_contents (cumem_tensor_get_memory (tensor), before);
}

static void
test_call_order (void)
{
  g_autoptr (CumemStream) first = test_stream_new ();
  g_autoptr (CumemStream) second = test_stream_new ();
  g_autoptr (CumemTensor) source = test_tensor_new (CUMEM_MEMORY_KIND_DEVICE, U8, SHAPE (64, 64));
  g_autoptr (CumemTensor) turned = cumem_tensor_transpose (source, 0, 1, NULL);
  g_autoptr (CumemTensor) destination = test_tensor_new (CUMEM_MEMORY_KIND_DEVICE, U8, SHAPE (64, 64));
  g_autoptr (GBytes) one = g_bytes_new_static ("\1", 1);
  g_autoptr (GBytes) two = g_bytes_new_static ("\2", 1);

  test_stall (first, 50);
  test_ok (cumem_tensor_set (source, one, first, &error));
  test_ok (cumem_tensor_copy_from (destination, turned, second, &error));
  test_ok (cumem_tensor_set (turned, two, NULL, &error));
  test_assert_filled (cumem_tensor_get_memory (destination), 1);
  test_assert_filled (cumem_tensor_get_memory (source), 2);
}

static void
test_for_address (void)
{
  gfloat values[] = { 0, 1, 2, 3, 4, 5 };
  const gfloat expected[] = { 5, 3, 1 };
  GObject *owner = g_object_new (G_TYPE_OBJECT, NULL);
  g_autoptr (CumemTensor) packed = test_tensor_new (CUMEM_MEMORY_KIND_DEVICE, F32, SHAPE (3));
  CumemTensor *tensor = NULL;

  g_object_add_weak_pointer (owner, (gpointer *) &owner);
  test_fails (cumem_tensor_new_for_address (NULL, 0, F32, SHAPE (3), NULL, 0, CUMEM_ACCESS_READ, owner, &error),
              CUMEM_ERROR_OUT_OF_RANGE);
  test_fails (cumem_tensor_new_for_cuda_address (NULL, (guintptr) values, F32, SHAPE (3), NULL, 0, CUMEM_ACCESS_READ,
                                                 owner, 0, NULL, &error),
              CUMEM_ERROR_INVALID_ARGUMENT);
  test_ok (tensor = cumem_tensor_new_for_address (NULL, (guintptr) &values[5], F32, SHAPE (3), SHAPE (-8),
                                                  CUMEM_ACCESS_READ, owner, &error));
  g_object_unref (owner);

  g_assert_cmpuint (cumem_tensor_get_address (tensor), ==, (guintptr) &values[5]);
  g_assert_cmpuint (cumem_memory_get_size (cumem_tensor_get_memory (tensor)), ==, 20);
  test_ok (cumem_tensor_copy_from (packed, tensor, NULL, &error));
  test_assert_data (cumem_tensor_get_memory (packed), expected, sizeof expected);
  test_fails (cumem_tensor_copy_from (tensor, packed, NULL, &error), CUMEM_ERROR_READ_ONLY);

  g_assert_nonnull (owner);
  g_object_unref (tensor);
  g_assert_null (owner);
}

static void
test_uninitialised (void)
{
  g_autoptr (CumemTensor) bare = g_object_new (CUMEM_TYPE_TENSOR, NULL);
  g_autoptr (CumemExport) export = g_object_new (CUMEM_TYPE_EXPORT, NULL);
  g_autoptr (CumemMemory) memory = g_object_new (CUMEM_TYPE_DEVICE_MEMORY, NULL);
  g_autoptr (CumemContext) context = g_object_new (CUMEM_TYPE_CONTEXT, NULL);
  g_autoptr (CumemTensor) good = test_tensor_new (CUMEM_MEMORY_KIND_HOST, CUMEM_DTYPE_BOOL, NULL, 0);
  g_autoptr (GBytes) pattern = test_random_bytes (1);

  g_assert_null (cumem_tensor_get_memory (bare));
  g_assert_cmpuint (cumem_tensor_get_address (bare), ==, 0);
  g_assert_cmpuint (cumem_export_get_address (export), ==, 0);
  test_fails (cumem_tensor_new (memory, U8, SHAPE (0), &error), CUMEM_ERROR_CLOSED);
  test_fails (cumem_tensor_new_pitched (context, U8, SHAPE (1, 1), &error), CUMEM_ERROR_CLOSED);
  test_fails (cumem_tensor_new_for_address (context, 4096, U8, SHAPE (0), NULL, 0, CUMEM_ACCESS_READ, NULL, &error),
              CUMEM_ERROR_CLOSED);
  test_fails (cumem_tensor_slice (bare, 0, 0, 0, 1, &error), CUMEM_ERROR_CLOSED);
  test_fails (cumem_tensor_set (bare, pattern, NULL, &error), CUMEM_ERROR_CLOSED);
  test_fails (cumem_tensor_copy_from (good, bare, NULL, &error), CUMEM_ERROR_CLOSED);
  test_fails (cumem_tensor_read_bytes (bare, &error), CUMEM_ERROR_CLOSED);
  test_fails (cumem_tensor_write_bytes (bare, pattern, &error), CUMEM_ERROR_CLOSED);
  test_fails (cumem_tensor_to_dlpack (bare, 0, NULL, &error), CUMEM_ERROR_CLOSED);
  test_fails (cumem_export_new_for_cpu (bare, &error), CUMEM_ERROR_CLOSED);
  test_fails (cumem_export_new_for_cuda (bare, NULL, &error), CUMEM_ERROR_CLOSED);
  cumem_tensor_close (bare);
}

static void
test_pitched_suits_textures (void)
{
  g_autoptr (GPtrArray) tensors = g_ptr_array_new_with_free_func (g_object_unref);

  for (guint i = 0; i < 4; i++)
    {
      CumemTensor *image = NULL;

      g_ptr_array_add (tensors, test_memory_new (CUMEM_MEMORY_KIND_DEVICE, 1));
      test_ok (image = cumem_tensor_new_pitched (test_context (), U8, SHAPE (1, 1), &error));
      g_ptr_array_add (tensors, image);
      g_assert_cmpuint (cumem_tensor_get_address (image) % 512, ==, 0);
    }
}

static void
test_empty (void)
{
  CumemPool *pool = cumem_context_get_pool (test_context (), CUMEM_MEMORY_KIND_PINNED);
  g_autoptr (CumemTensor) tensor = NULL;

  test_ok (tensor = cumem_tensor_new_empty (pool, F32, SHAPE (3, 5), NULL, &error));
  assert_layout (tensor, SHAPE (3, 5), SHAPE (20, 4), 0);
  g_assert_true (CUMEM_IS_PINNED_MEMORY (cumem_tensor_get_memory (tensor)));
  g_assert_cmpuint (cumem_memory_get_size (cumem_tensor_get_memory (tensor)), ==, 60);
  test_fails (cumem_tensor_new_empty (pool, F32, SHAPE (3, -5), NULL, &error), CUMEM_ERROR_INVALID_ARGUMENT);
  test_fails (cumem_tensor_new_empty (pool, F32, SHAPE (1 << 25, 1 << 25), NULL, &error), CUMEM_ERROR_OUT_OF_MEMORY);
}

static void
check_bytes (CumemTensor *tensor)
{
  gsize size = cumem_tensor_get_n_elements (tensor) * sizeof (float);
  g_autoptr (GBytes) first = test_random_bytes (size), second = test_random_bytes (size);
  g_autoptr (GBytes) too_long = test_random_bytes (size + 4);
  g_autoptr (GBytes) expected = size > 0 ? test_tensor_expect (tensor, first) : test_tensor_read_memory (tensor);
  g_autoptr (GBytes) before = NULL, after = NULL;
  g_autoptr (GAsyncResult) reading = NULL, writing = NULL;

  test_ok (cumem_tensor_write_bytes (tensor, first, &error));
  test_fails (cumem_tensor_write_bytes (tensor, too_long, &error), CUMEM_ERROR_SIZE_MISMATCH);
  test_assert_contents (cumem_tensor_get_memory (tensor), expected);

  /* Each takes its place in call order when it starts. */
  cumem_tensor_read_bytes_async (tensor, NULL, test_store_result, &reading);
  cumem_tensor_write_bytes_async (tensor, second, NULL, test_store_result, &writing);
  test_ok (after = cumem_tensor_read_bytes (tensor, &error));
  test_ok (before = cumem_tensor_read_bytes_finish (tensor, test_await (&reading), &error));
  test_ok (cumem_tensor_write_bytes_finish (tensor, test_await (&writing), &error));
  g_assert_true (g_bytes_equal (before, first));
  g_assert_true (g_bytes_equal (after, second));
}

static void
test_bytes (CumemMemoryKind kind)
{
  g_autoptr (CumemTensor) packed = test_tensor_new (kind, F32, SHAPE (1025, 768));
  g_autoptr (CumemTensor) scattered = test_tensor_new_scattered (kind, F32, SHAPE (7, 30, 11));
  g_autoptr (CumemTensor) empty = test_tensor_new (kind, F32, SHAPE (4, 0));

  check_bytes (packed);
  check_bytes (scattered);
  check_bytes (empty);
}

static void
test_copy_async (CumemMemoryKind to, CumemMemoryKind from)
{
  g_autoptr (CumemTensor) source = test_tensor_new_scattered (from, F32, SHAPE (9, 40, 5));
  g_autoptr (CumemTensor) destination = test_tensor_new_scattered (to, F32, SHAPE (9, 40, 5));
  g_autoptr (CumemTensor) other_shape = test_tensor_new (from, F32, SHAPE (9, 40));
  g_autoptr (GBytes) elements = test_tensor_gather (source);
  g_autoptr (GBytes) expected = test_tensor_expect (destination, elements);
  g_autoptr (GAsyncResult) copied = NULL, refused = NULL, cancelled = NULL;
  g_autoptr (GCancellable) cancellable = g_cancellable_new ();

  cumem_tensor_copy_from_async (destination, source, NULL, test_store_result, &copied);
  test_ok (cumem_memory_set_uint8 (cumem_tensor_get_memory (source), 0, NULL, &error));
  cumem_tensor_copy_from_async (destination, other_shape, NULL, test_store_result, &refused);
  g_cancellable_cancel (cancellable);
  cumem_tensor_copy_from_async (destination, source, cancellable, test_store_result, &cancelled);

  test_ok (cumem_tensor_copy_from_finish (destination, test_await (&copied), &error));
  test_fails (cumem_tensor_copy_from_finish (destination, test_await (&refused), &error), CUMEM_ERROR_SIZE_MISMATCH);
  test_fails_in (cumem_tensor_copy_from_finish (destination, test_await (&cancelled), &error), G_IO_ERROR,
                 G_IO_ERROR_CANCELLED, "?*");
  test_assert_contents (cumem_tensor_get_memory (destination), expected);
}

int
main (int argc, char **argv)
{
  test_init (&argc, &argv);

  g_test_add_func ("/tensor/dtypes", test_dtypes);
  test_add_for_kinds ("/tensor/describe", test_describe);
  g_test_add_func ("/tensor/bad-shapes", test_bad_shapes);
  g_test_add_func ("/tensor/views", test_views);
  g_test_add_func ("/tensor/pitched", test_pitched);
  test_add_for_pairs ("/tensor/copy", test_copy);
  test_add_for_pairs ("/tensor/copy-async", test_copy_async);
  test_add_for_kinds ("/tensor/bytes", test_bytes);
  g_test_add_func ("/tensor/pitched-suits-textures", test_pitched_suits_textures);
  g_test_add_func ("/tensor/empty", test_empty);
  test_add_for_kinds ("/tensor/set", test_set);
  test_add_for_kinds ("/tensor/source-overlaps", test_source_overlaps);
  g_test_add_func ("/tensor/destination-overlaps", test_destination_overlaps);
  g_test_add_func ("/tensor/refusals", test_refusals);
  g_test_add_func ("/tensor/call-order", test_call_order);
  g_test_add_func ("/tensor/for-address", test_for_address);
  g_test_add_func ("/tensor/uninitialised", test_uninitialised);
  return g_test_run ();
}
