#include "config.h"

#include "cumem/objects/interop/cumem-dlpack-abi.h"
#include "tests/support/tensors.h"

#define U8 CUMEM_DTYPE_UINT8
#define F32 CUMEM_DTYPE_FLOAT32
#define LEGACY CUMEM_DLPACK_FLAGS_LEGACY

typedef CumemDlVersioned Managed;

static void
delete_managed (Managed *managed)
{
  managed->deleter (managed);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (Managed, delete_managed)

static gpointer
pointer (guint64 address)
{
  return (gpointer) (guintptr) address; /* NOLINT(performance-no-int-to-ptr) */
}

static Managed *
export_as (CumemTensor *tensor, CumemDlpackFlags flags, gint device_type)
{
  guint64 address = 0;

  test_ok (address = cumem_tensor_to_dlpack_address (tensor, flags, device_type, 0, 0, NULL, &error));
  return pointer (address);
}

static CumemTensor *
reimport (CumemTensor *tensor, CumemDlpackFlags flags, CumemStream *foreign)
{
  gpointer managed = NULL;
  CumemTensor *imported = NULL;

  test_ok (managed = cumem_tensor_to_dlpack (tensor, flags, foreign, &error));
  test_ok (imported = cumem_tensor_new_from_dlpack (NULL, managed, flags & LEGACY, foreign, &error));
  return imported;
}

static void
assert_same_elements (CumemTensor *a, CumemTensor *b)
{
  g_autoptr (GBytes) first = test_tensor_gather (a);
  g_autoptr (GBytes) second = test_tensor_gather (b);

  g_assert_true (g_bytes_equal (first, second));
}

static void
test_fields (CumemMemoryKind kind)
{
  g_autoptr (CumemTensor) whole = test_tensor_new (kind, F32, SHAPE (4, 6));
  g_autoptr (CumemTensor) tensor = cumem_tensor_slice (whole, 1, 5, 0, -2, NULL);
  g_autoptr (GBytes) contents = test_tensor_read_memory (whole);
  gboolean on_gpu = kind >= CUMEM_MEMORY_KIND_DEVICE && !test_is_emulated ();
  g_autoptr (Managed) managed = NULL;

  test_ok (managed = cumem_tensor_to_dlpack (tensor, 0, NULL, &error));
  const CumemDlTensor *dl = &managed->tensor;
  g_assert_true (managed->major == 1 && managed->flags == 0);
  g_assert_true (dl->device_type == (on_gpu ? 2 : 1) && dl->device_id == 0);
  g_assert_true (dl->code == 2 && dl->bits == 32 && dl->lanes == 1);
  g_assert_true (dl->rank == 2 && dl->shape[0] == 4 && dl->shape[1] == 3);
  g_assert_true (dl->strides[0] == 6 && dl->strides[1] == -2 && dl->byte_offset == 0);
  if (kind != CUMEM_MEMORY_KIND_DEVICE || on_gpu)
    g_assert_cmpuint (dl->data, ==, cumem_tensor_get_address (whole) + 20);

  /* The export alone keeps the bytes from being handed out again. */
  cumem_tensor_close (whole);
  cumem_tensor_close (tensor);
  G_GNUC_UNUSED g_autoptr (CumemMemory) next = test_memory_new_filled (kind, 96, 0);
  if (!on_gpu)
    test_assert_same (pointer (dl->data - 20), g_bytes_get_data (contents, NULL), 96);
  test_fails (cumem_tensor_to_dlpack (tensor, 0, NULL, &error), CUMEM_ERROR_CLOSED);
}

static void
test_round_trip (CumemMemoryKind kind)
{
  static const guint8 codes[] = { 6, 0, 1, 0, 1, 0, 1, 0, 1, 2, 4, 2, 2, 5, 5, 10, 12, 11, 13, 14, 17 };

  for (CumemDType dtype = 0; dtype < G_N_ELEMENTS (codes); dtype++)
    {
      const gint64 shape[] = { 3, 1, 4 };
      g_autoptr (CumemTensor) tensor = test_tensor_new (kind, dtype, shape, dtype % 4);
      g_autoptr (CumemTensor) imported = reimport (tensor, dtype % 3 ? 0 : LEGACY, NULL);
      g_autoptr (Managed) managed = export_as (tensor, 0, CUMEM_DL_DEVICE_CPU);

      g_assert_cmpuint (managed->tensor.code, ==, codes[dtype]);
      g_assert_cmpuint (managed->tensor.lanes, ==, dtype == CUMEM_DTYPE_FLOAT4_E2M1FN_X2 ? 2 : 1);
      g_assert_cmpuint ((gsize) managed->tensor.lanes * managed->tensor.bits, ==, 8 * cumem_dtype_get_size (dtype));
      g_assert_cmpint (cumem_tensor_get_dtype (imported), ==, dtype);
      g_assert_cmpuint (cumem_tensor_get_rank (imported), ==, dtype % 4);
      g_assert_cmpuint (cumem_tensor_get_address (imported), ==, cumem_tensor_get_address (tensor));
      g_assert_cmpint (cumem_memory_get_kind (cumem_tensor_get_memory (imported)), ==, kind);
      assert_same_elements (imported, tensor);
    }
}

static void
test_empty (CumemMemoryKind kind)
{
  g_autoptr (CumemTensor) tensor = test_tensor_new (kind, F32, SHAPE (3, 0));
  g_autoptr (CumemTensor) imported = reimport (tensor, 0, NULL);
  g_autoptr (CumemTensor) copied = reimport (tensor, CUMEM_DLPACK_FLAGS_COPY, NULL);
  g_autoptr (Managed) managed = cumem_tensor_to_dlpack (tensor, 0, NULL, NULL);

  g_assert_cmpuint (managed->tensor.data, ==, 0);
  g_assert_cmpint (cumem_tensor_get_shape (imported, NULL)[0], ==, 3);
  g_assert_cmpuint (cumem_tensor_get_n_elements (imported), ==, 0);
  test_ok (cumem_tensor_copy_from (imported, copied, NULL, &error));
}

static void
test_copies (CumemMemoryKind kind)
{
  g_autoptr (CumemTensor) tensor = test_tensor_new (kind, F32, SHAPE (8));
  g_autoptr (CumemTensor) odd =
      cumem_tensor_new_strided (cumem_tensor_get_memory (tensor), F32, SHAPE (3), SHAPE (6), 0, NULL);
  g_autoptr (CumemTensor) copied = reimport (tensor, CUMEM_DLPACK_FLAGS_COPY, NULL);
  g_autoptr (CumemTensor) packed = reimport (odd, 0, NULL);
  g_autoptr (Managed) flagged = cumem_tensor_to_dlpack (odd, 0, NULL, NULL);
  g_autoptr (Managed) on_cpu = export_as (tensor, 0, CUMEM_DL_DEVICE_CPU);
  g_autoptr (GBytes) contents = test_tensor_read_memory (tensor);
  gboolean moves = kind == CUMEM_MEMORY_KIND_DEVICE && !test_is_emulated ();

  g_assert_cmpuint (cumem_tensor_get_address (copied), !=, cumem_tensor_get_address (tensor));
  assert_same_elements (copied, tensor);
  assert_same_elements (packed, odd);
  g_assert_cmpuint (flagged->flags, ==, CUMEM_DL_FLAG_COPIED);
  test_fails (cumem_tensor_to_dlpack (odd, CUMEM_DLPACK_FLAGS_NO_COPY, NULL, &error), CUMEM_ERROR_NOT_SUPPORTED);
  test_fails (cumem_tensor_to_dlpack (odd, LEGACY, NULL, &error), CUMEM_ERROR_NOT_SUPPORTED);

  g_assert_cmpuint (on_cpu->flags, ==, moves ? CUMEM_DL_FLAG_COPIED : 0);
  test_assert_same (pointer (on_cpu->tensor.data), g_bytes_get_data (contents, NULL), 32);
  if (moves)
    test_fails (cumem_tensor_to_dlpack_address (tensor, CUMEM_DLPACK_FLAGS_NO_COPY, 1, 0, 0, NULL, &error),
                CUMEM_ERROR_NOT_SUPPORTED);
}

static void
test_devices (CumemMemoryKind kind)
{
  static const struct
  {
    gint type;
    CumemMemoryKind kind, other_kind; /* that need no copy */
  } devices[] = {
    { CUMEM_DL_DEVICE_CUDA, CUMEM_MEMORY_KIND_DEVICE, CUMEM_MEMORY_KIND_MANAGED },
    { CUMEM_DL_DEVICE_CUDA_HOST, CUMEM_MEMORY_KIND_PINNED, CUMEM_MEMORY_KIND_REGISTERED },
    { CUMEM_DL_DEVICE_CUDA_MANAGED, CUMEM_MEMORY_KIND_MANAGED, CUMEM_MEMORY_KIND_MANAGED },
  };
  g_autoptr (CumemTensor) tensor = test_tensor_new (kind, F32, SHAPE (8));

  for (gsize i = 0; i < G_N_ELEMENTS (devices); i++)
    {
      g_autoptr (CumemTensor) imported = NULL;

      if (test_is_emulated ())
        {
          test_fails_saying (cumem_tensor_to_dlpack_address (tensor, 0, devices[i].type, 0, 0, NULL, &error),
                             CUMEM_ERROR_NOT_SUPPORTED, "*emulated*");
          continue;
        }

      Managed *managed = export_as (tensor, 0, devices[i].type);
      g_assert_cmpint (managed->tensor.device_type, ==, devices[i].type);
      g_assert_cmpuint (managed->flags, ==,
                        kind == devices[i].kind || kind == devices[i].other_kind ? 0 : CUMEM_DL_FLAG_COPIED);
      test_ok (imported = cumem_tensor_new_from_dlpack (NULL, managed, 0, NULL, &error));
      assert_same_elements (imported, tensor);
    }

  test_fails (cumem_tensor_to_dlpack_address (tensor, 0, 10, 0, 0, NULL, &error), CUMEM_ERROR_NOT_SUPPORTED);
  test_fails (cumem_tensor_to_dlpack_address (tensor, 0, 1, 1, 0, NULL, &error), CUMEM_ERROR_NOT_SUPPORTED);
  test_fails (cumem_tensor_to_dlpack_address (tensor, 0, 1, 0, -2, NULL, &error), CUMEM_ERROR_INVALID_ARGUMENT);
  test_fails (cumem_tensor_to_dlpack (tensor, CUMEM_DLPACK_FLAGS_COPY | CUMEM_DLPACK_FLAGS_NO_COPY, NULL, &error),
              CUMEM_ERROR_INVALID_ARGUMENT);
}

static void
test_read_only (void)
{
  g_autoptr (GBytes) bytes = test_random_bytes (8);
  g_autoptr (CumemHostMemory) memory = cumem_host_memory_new_for_bytes (test_context (), bytes, NULL);
  g_autoptr (CumemTensor) tensor = cumem_tensor_new (CUMEM_MEMORY (memory), U8, SHAPE (8), NULL);
  g_autoptr (Managed) managed = export_as (tensor, 0, CUMEM_DL_DEVICE_CPU);
  g_autoptr (CumemTensor) imported = reimport (tensor, 0, NULL);
  g_autoptr (CumemTensor) copied = reimport (tensor, LEGACY | CUMEM_DLPACK_FLAGS_COPY, NULL);

  g_assert_cmpuint (managed->flags, ==, CUMEM_DL_FLAG_READ_ONLY);
  test_fails (cumem_tensor_set (imported, bytes, NULL, &error), CUMEM_ERROR_READ_ONLY);
  test_fails (cumem_tensor_to_dlpack (tensor, LEGACY, NULL, &error), CUMEM_ERROR_READ_ONLY);
  test_ok (cumem_tensor_set (copied, bytes, NULL, &error));
}

/* Another library's tensor, which counts the calls of its deleter. */
typedef struct
{
  Managed managed;
  gint64 shape[2];
  gint64 strides[2];
  gint16 values[8];
  int deletions;
} Producer;

static void
count_deletion (Managed *managed)
{
  ((Producer *) managed)->deletions++;
}

static CumemDlTensor *
produce (Producer *self)
{
  *self = (Producer){ { 1, 3, NULL, count_deletion }, { 2, 3 }, { 3, 1 }, { 0, 1, 2, 3, 4, 5, 6, 7 } };
  self->managed.tensor = (CumemDlTensor){ (guintptr) self->values, 1, 0, 2, 0, 16, 1, self->shape, self->strides, 4 };
  return &self->managed.tensor;
}

static gpointer
delete_export (gpointer managed)
{
  cumem_dlpack_delete ((guintptr) managed, 0);
  return NULL;
}

static void
test_import (void)
{
  Producer producer;
  CumemTensor *tensor = NULL;

  produce (&producer)->strides = NULL;
  test_ok (tensor = cumem_tensor_new_from_dlpack (test_context (), &producer, 0, NULL, &error));
  g_assert_cmpint (cumem_tensor_get_strides (tensor, NULL)[0], ==, 6);
  test_assert_data (cumem_tensor_get_memory (tensor), &producer.values[2], 12);

  CumemTensor *row = cumem_tensor_select (tensor, 0, 1, NULL);
  g_object_unref (tensor);
  Managed *untaken = export_as (row, 0, CUMEM_DL_DEVICE_CPU);
  g_object_unref (row);
  g_assert_cmpint (producer.deletions, ==, 0);
  g_thread_join (g_thread_new ("deleter", delete_export, untaken));
  g_assert_cmpint (producer.deletions, ==, 1);

  produce (&producer)->shape[0] = 1;
  producer.strides[0] = G_MININT64;
  producer.managed.deleter = NULL;
  test_ok (tensor = cumem_tensor_new_from_dlpack_address (NULL, (guintptr) &producer, 0, NULL, &error));
  test_assert_data (cumem_tensor_get_memory (tensor), &producer.values[2], 6);
  g_object_unref (tensor);
}

#define assert_refused(change, code)                                                                                   \
  G_STMT_START                                                                                                         \
  {                                                                                                                    \
    produce (&producer);                                                                                               \
    (change);                                                                                                          \
    test_fails (cumem_tensor_new_from_dlpack (NULL, &producer, 0, foreign, &error), code);                             \
    g_assert_cmpint (producer.deletions, ==, 1);                                                                       \
  }                                                                                                                    \
  G_STMT_END

static void
test_bad_imports (void)
{
  g_autoptr (CumemStream) foreign = NULL;
  Producer producer;
  CumemDlTensor *dl = &producer.managed.tensor;

  assert_refused (producer.managed.major = 2, CUMEM_ERROR_NOT_SUPPORTED);
  assert_refused (dl->device_type = 10, CUMEM_ERROR_NOT_SUPPORTED);
  assert_refused (dl->device_id = -1, CUMEM_ERROR_NOT_SUPPORTED);
  assert_refused (dl->lanes = 4, CUMEM_ERROR_NOT_SUPPORTED);
  assert_refused (dl->bits = 4, CUMEM_ERROR_NOT_SUPPORTED);
  assert_refused (dl->code = 3, CUMEM_ERROR_NOT_SUPPORTED);
  assert_refused (dl->rank = -1, CUMEM_ERROR_INVALID_ARGUMENT);
  assert_refused (dl->rank = G_MAXINT32, CUMEM_ERROR_INVALID_ARGUMENT);
  assert_refused (dl->shape = NULL, CUMEM_ERROR_INVALID_ARGUMENT);
  assert_refused (dl->shape[1] = -3, CUMEM_ERROR_INVALID_ARGUMENT);
  assert_refused (dl->shape[0] = G_MAXINT64, CUMEM_ERROR_INVALID_ARGUMENT);
  assert_refused (dl->strides[0] = G_MININT64, CUMEM_ERROR_INVALID_ARGUMENT);
  assert_refused (dl->strides[0] = -(1LL << 58), CUMEM_ERROR_OUT_OF_RANGE);
  assert_refused (dl->data = 0, CUMEM_ERROR_INVALID_ARGUMENT);
  assert_refused (dl->data = G_MAXUINT64 - 8, CUMEM_ERROR_OUT_OF_RANGE);
  assert_refused (dl->byte_offset = G_MAXUINT64, CUMEM_ERROR_INVALID_ARGUMENT);
  assert_refused (dl->device_type = CUMEM_DL_DEVICE_CUDA, CUMEM_ERROR_INVALID_ARGUMENT);
  assert_refused (foreign = g_object_new (CUMEM_TYPE_STREAM, NULL), CUMEM_ERROR_CLOSED);
  test_fails (cumem_tensor_new_from_dlpack_address (NULL, 0, 0, NULL, &error), CUMEM_ERROR_INVALID_ARGUMENT);
}

static void
raise_flag (gpointer flag)
{
  g_atomic_int_set ((int *) flag, TRUE);
}

/* Keeps the stream busy for a while, and then raises the flag. */
static void
work_slowly (CumemStream *stream, int *flag)
{
  *flag = FALSE;
  test_stall (stream, 30);
  test_ok (cumem_stream_call (stream, raise_flag, flag, NULL, &error));
}

static void
fill_slowly (CumemTensor *tensor, guint8 value, CumemStream *stream, int *flag)
{
  work_slowly (stream, flag);
  test_ok (cumem_memory_set_uint8 (cumem_tensor_get_memory (tensor), value, stream, &error));
}

static void
test_consumer_streams (void)
{
  g_autoptr (CumemStream) stream = test_stream_new ();
  g_autoptr (CumemStream) other = test_stream_new ();
  g_autoptr (CumemTensor) tensor = test_tensor_new (CUMEM_MEMORY_KIND_DEVICE, U8, SHAPE (4096));
  const guint64 handles[] = { 0, 1, 2, cumem_stream_get_handle (other) };
  gint type = 0;
  gint id = 0;
  int flag = FALSE;

  test_ok (cumem_tensor_get_dlpack_device (tensor, &type, &id, &error));
  for (gsize i = 0; i < G_N_ELEMENTS (handles); i++)
    {
      g_autoptr (CumemStream) consumer = cumem_stream_new_wrapped (test_context (), handles[i], NULL, NULL);
      g_autoptr (Managed) managed = NULL;

      fill_slowly (tensor, (guint8) i, stream, &flag);
      test_ok (managed =
                   pointer (cumem_tensor_to_dlpack_address (tensor, 0, type, id, (gint64) handles[i], NULL, &error)));
      if (type == CUMEM_DL_DEVICE_CPU)
        g_assert_cmpuint (((guint8 *) pointer (managed->tensor.data))[4095], ==, i);
      else
        test_ok (cumem_stream_synchronize (consumer, &error));
      g_assert_true (g_atomic_int_get (&flag));
    }
}

static void
test_wrapped_context (void)
{
  g_autoptr (CumemContext) wrapped = cumem_context_new_wrapped (cumem_context_get_handle (test_context ()), NULL, NULL);
  g_autoptr (CumemStream) stream = cumem_stream_new (wrapped, NULL);
  g_autoptr (CumemMemory) memory = test_memory_new_in (wrapped, CUMEM_MEMORY_KIND_DEVICE, 64);
  g_autoptr (CumemTensor) tensor = cumem_tensor_new (memory, U8, SHAPE (64), NULL);
  g_autoptr (CumemStream) legacy = cumem_stream_new_wrapped (test_context (), 0, NULL, NULL);
  int flag = FALSE;

  fill_slowly (tensor, 1, stream, &flag);
  delete_managed (export_as (tensor, 0, test_is_emulated () ? CUMEM_DL_DEVICE_CPU : CUMEM_DL_DEVICE_CUDA));
  test_ok (cumem_stream_synchronize (legacy, &error));
  g_assert_true (g_atomic_int_get (&flag));
}

static void
assert_ordered_both_ways (CumemTensor *tensor, CumemStream *foreign)
{
  g_autoptr (CumemStream) stream = test_stream_new ();
  int flag = FALSE;

  fill_slowly (tensor, 5, stream, &flag);
  test_ok (cumem_stream_synchronize (foreign, &error));
  g_assert_true (g_atomic_int_get (&flag));

  work_slowly (foreign, &flag);
  test_assert_filled (cumem_tensor_get_memory (tensor), 5);
  g_assert_true (g_atomic_int_get (&flag));
}

static void
test_foreign_stream (void)
{
  g_autoptr (CumemStream) legacy = cumem_stream_new_wrapped (test_context (), 1, NULL, NULL);
  g_autoptr (CumemStream) named = test_stream_new ();

  for (int i = 0; i < 2; i++)
    {
      CumemStream *foreign = i == 0 ? NULL : named;
      g_autoptr (CumemTensor) tensor = test_tensor_new (CUMEM_MEMORY_KIND_DEVICE, U8, SHAPE (4096));
      Managed *managed = cumem_tensor_to_dlpack (tensor, 0, foreign, NULL);
      CumemTensor *imported = NULL;

      assert_ordered_both_ways (tensor, i == 0 ? legacy : named);
      delete_managed (managed);

      test_ok (imported = cumem_tensor_new_for_cuda_address (NULL, cumem_tensor_get_address (tensor), U8, SHAPE (4096),
                                                             NULL, 0, CUMEM_ACCESS_READ_WRITE, G_OBJECT (tensor), 0,
                                                             foreign, &error));
      assert_ordered_both_ways (imported, i == 0 ? legacy : named);
      g_object_unref (imported);

      /* With both gone, the other library's work holds nothing up. */
      G_GNUC_UNUSED g_autoptr (TestGate) gate = test_gate_new (i == 0 ? legacy : named);
      test_assert_filled (cumem_tensor_get_memory (tensor), 5);
    }
}

/* Device memory, as another library would hand them over. */
static CumemTensor *
import_part (guint64 address, gint64 size, CumemStream *foreign)
{
  CumemTensor *tensor = NULL;

  test_ok (tensor = cumem_tensor_new_for_cuda_address (NULL, address, U8, &size, 1, NULL, 0, CUMEM_ACCESS_READ_WRITE,
                                                       NULL, 0, foreign, &error));
  return tensor;
}

static void
test_two_libraries (void)
{
  g_autoptr (CumemStream) legacy = cumem_stream_new_wrapped (test_context (), 1, NULL, NULL);
  g_autoptr (CumemStream) named = test_stream_new ();
  g_autoptr (CumemTensor) tensor = test_tensor_new (CUMEM_MEMORY_KIND_DEVICE, U8, SHAPE (4096));
  Managed *first = cumem_tensor_to_dlpack (tensor, 0, named, NULL);
  Managed *second = cumem_tensor_to_dlpack (tensor, 0, NULL, NULL);
  g_autoptr (CumemTensor) third = import_part (cumem_tensor_get_address (tensor), 16, NULL);

  assert_ordered_both_ways (tensor, named);
  assert_ordered_both_ways (tensor, legacy);
  delete_managed (second);
  assert_ordered_both_ways (tensor, named);
  delete_managed (first);
  assert_ordered_both_ways (tensor, legacy);

  G_GNUC_UNUSED g_autoptr (TestGate) gate = test_gate_new (named);
  test_assert_filled (cumem_tensor_get_memory (tensor), 5);
}

static void
test_cpu_export_has_no_stream (void)
{
  g_autoptr (CumemStream) legacy = cumem_stream_new_wrapped (test_context (), 1, NULL, NULL);
  g_autoptr (CumemTensor) tensor = test_tensor_new (CUMEM_MEMORY_KIND_PINNED, U8, SHAPE (64));
  g_autoptr (CumemExport) export = cumem_export_new_for_cpu (tensor, NULL);

  g_assert_cmpuint (cumem_export_get_stream_handle (export), ==, 0);
  test_ok (cumem_memory_set_uint8 (cumem_tensor_get_memory (tensor), 5, NULL, &error));

  G_GNUC_UNUSED g_autoptr (TestGate) gate = test_gate_new (legacy);
  test_assert_filled (cumem_tensor_get_memory (tensor), 5);
}

static void
test_producer_stream (void)
{
  g_autoptr (CumemStream) producer = test_stream_new ();
  g_autoptr (CumemTensor) tensor = test_tensor_new (CUMEM_MEMORY_KIND_DEVICE, U8, SHAPE (64));
  g_autoptr (CumemTensor) imported = NULL;
  int flag = FALSE;

  work_slowly (producer, &flag);
  test_ok (imported = cumem_tensor_new_for_cuda_address (NULL, cumem_tensor_get_address (tensor), U8, SHAPE (64), NULL,
                                                         0, CUMEM_ACCESS_READ, NULL, cumem_stream_get_handle (producer),
                                                         NULL, &error));
  g_bytes_unref (test_tensor_read_memory (imported));
  g_assert_true (g_atomic_int_get (&flag));
}

/* Also for the CPU's alias of emulated memory, in a context that the importer does not name. */
static void
test_reimport_is_ordered (void)
{
  g_autoptr (CumemContext) emulated = cumem_context_new_emulated (16 * MIB, NULL);
  CumemContext *contexts[] = { test_context (), emulated };

  for (gsize i = 0; i < G_N_ELEMENTS (contexts); i++)
    {
      g_autoptr (CumemStream) stream = cumem_stream_new (contexts[i], NULL);
      g_autoptr (CumemMemory) memory = test_memory_new_in (contexts[i], CUMEM_MEMORY_KIND_DEVICE, 256);
      g_autoptr (CumemTensor) tensor = cumem_tensor_new (memory, U8, SHAPE (256), NULL);
      g_autoptr (CumemTensor) half = cumem_tensor_slice (tensor, 0, 128, 256, 1, NULL);
      g_autoptr (CumemTensor) imported = reimport (half, 0, NULL);
      int flag = FALSE;

      fill_slowly (tensor, 9, stream, &flag);
      test_assert_filled (cumem_tensor_get_memory (imported), 9);
      g_assert_true (cumem_memory_get_context (cumem_tensor_get_memory (imported)) == contexts[i]);
    }
}

static void
test_finds_the_gpu (void)
{
  g_setenv ("CUMEM_DRIVER", "emulated", TRUE);
  g_setenv ("CUMEM_EMULATOR", "devices=2", TRUE);

  g_autoptr (CumemContext) second = cumem_context_new (1, NULL);
  g_autoptr (CumemMemory) memory = test_memory_new_in (second, CUMEM_MEMORY_KIND_DEVICE, 16);
  g_autoptr (CumemTensor) tensor = NULL;
  Producer producer;
  CumemDlTensor *dl = produce (&producer);

  dl->data = cumem_memory_get_address (memory);
  dl->device_type = CUMEM_DL_DEVICE_CUDA;
  dl->device_id = 1;
  test_fails_saying (cumem_tensor_new_from_dlpack (cumem_context_get_default (NULL), &producer, 0, NULL, &error),
                     CUMEM_ERROR_INVALID_ARGUMENT, "*another GPU*");
  test_ok (tensor = cumem_tensor_new_from_dlpack (NULL, &producer, 0, NULL, &error));

  CumemContext *found = cumem_memory_get_context (cumem_tensor_get_memory (tensor));
  g_assert_cmpuint (cumem_device_get_ordinal (cumem_context_get_device (found)), ==, 1);

  /* An empty tensor has no address to tell its GPU by. */
  dl->shape[0] = 0;
  g_autoptr (CumemTensor) empty = cumem_tensor_new_from_dlpack (NULL, &producer, 0, NULL, NULL);
  g_autoptr (CumemTensor) unnamed = import_part (cumem_memory_get_address (memory), 16, NULL);
  g_assert_true (cumem_memory_get_context (cumem_tensor_get_memory (empty)) == found);
  g_assert_true (cumem_memory_get_context (cumem_tensor_get_memory (unnamed)) == found);

  g_clear_object (&empty);
  g_clear_object (&unnamed);
  g_clear_object (&tensor);
  g_assert_cmpint (producer.deletions, ==, 3);
  dl->device_id = 2;
  test_fails (cumem_tensor_new_from_dlpack (NULL, &producer, 0, NULL, &error), CUMEM_ERROR_NO_DEVICE);
  g_assert_cmpint (producer.deletions, ==, 4);
}

static void
test_export_object (CumemMemoryKind kind)
{
  g_autoptr (CumemStream) stream = test_stream_new ();
  g_autoptr (CumemTensor) tensor = test_tensor_new (kind, U8, SHAPE (64));
  g_autoptr (CumemExport) for_cpu = NULL;
  g_autoptr (CumemExport) for_cuda = NULL;
  int flag = FALSE;

  if (test_is_emulated () || kind < CUMEM_MEMORY_KIND_DEVICE)
    test_fails (cumem_export_new_for_cuda (tensor, NULL, &error), CUMEM_ERROR_NOT_SUPPORTED);
  else
    {
      test_ok (for_cuda = cumem_export_new_for_cuda (tensor, NULL, &error));
      g_assert_cmpuint (cumem_export_get_address (for_cuda), ==, cumem_tensor_get_address (tensor));
      g_assert_cmpuint (cumem_export_get_stream_handle (for_cuda), ==, 1);
    }

  if (kind == CUMEM_MEMORY_KIND_DEVICE)
    {
      test_fails (cumem_export_new_for_cpu (tensor, &error), CUMEM_ERROR_NOT_SUPPORTED);
      return;
    }

  fill_slowly (tensor, 3, stream, &flag);
  test_ok (for_cpu = cumem_export_new_for_cpu (tensor, &error));
  g_assert_cmpuint (((guint8 *) pointer (cumem_export_get_address (for_cpu)))[63], ==, 3);
  g_assert_false (cumem_export_is_read_only (for_cpu));
  test_assert_filled (cumem_tensor_get_memory (tensor), 3);
  cumem_export_close (for_cpu);
  cumem_export_close (for_cpu);
  g_assert_cmpuint (cumem_export_get_address (for_cpu), ==, 0);
}

/* As in torch.from_dlpack (tensor).add_ (1), whose tensor is gone before its kernel runs. */
static void
test_work_before_release (void)
{
  g_autoptr (CumemStream) legacy = cumem_stream_new_wrapped (test_context (), 1, NULL, NULL);
  g_autoptr (CumemTensor) tensor = test_tensor_new (CUMEM_MEMORY_KIND_DEVICE, U8, SHAPE (64));
  Managed *managed = cumem_tensor_to_dlpack (tensor, 0, NULL, NULL);
  int flag = FALSE;

  work_slowly (legacy, &flag);
  delete_managed (managed);
  g_bytes_unref (test_tensor_read_memory (tensor));
  g_assert_true (g_atomic_int_get (&flag));
}

int
main (int argc, char **argv)
{
  test_init (&argc, &argv);

  test_add_for_kinds ("/dlpack/fields", test_fields);
  test_add_for_kinds ("/dlpack/round-trip", test_round_trip);
  test_add_for_kinds ("/dlpack/empty", test_empty);
  test_add_for_kinds ("/dlpack/copies", test_copies);
  test_add_for_kinds ("/dlpack/devices", test_devices);
  g_test_add_func ("/dlpack/read-only", test_read_only);
  g_test_add_func ("/dlpack/import", test_import);
  g_test_add_func ("/dlpack/bad-imports", test_bad_imports);
  g_test_add_func ("/dlpack/consumer-streams", test_consumer_streams);
  g_test_add_func ("/dlpack/wrapped-context", test_wrapped_context);
  g_test_add_func ("/dlpack/foreign-stream", test_foreign_stream);
  g_test_add_func ("/dlpack/two-libraries", test_two_libraries);
  g_test_add_func ("/dlpack/cpu-export-has-no-stream", test_cpu_export_has_no_stream);
  g_test_add_func ("/dlpack/producer-stream", test_producer_stream);
  g_test_add_func ("/dlpack/reimport-is-ordered", test_reimport_is_ordered);
  test_add_isolated ("/dlpack/finds-the-gpu", test_finds_the_gpu);
  test_add_for_kinds ("/dlpack/export-object", test_export_object);
  g_test_add_func ("/dlpack/work-before-release", test_work_before_release);
  return g_test_run ();
}
