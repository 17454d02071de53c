/* Machines that only the emulator imitates here: WSL2, two GPUs and MIG. */

#include "config.h"

#include "cumem/objects/context/cumem-context-private.h"
#include "cumem/objects/interop/cumem-dlpack-abi.h"
#include "tests/support/support.h"

#include <unistd.h>

#define SIZE (4 * MIB)

/* The delay keeps queued work from ending by itself before a test looks. */
#define NO_CONCURRENT_ACCESS "concurrent-managed=0,delay-us=20000"

static const CumemDriver *
get_driver (void)
{
  return cumem_context_get_gpu (test_context ())->driver;
}

#define assert_cuda(call) g_assert_cmpint (get_driver ()->call, ==, CUDA_SUCCESS)

/* Fills as the user's kernel would, which needs the device address and, from another GPU, a grant. */
static void
check_kernel_reaches (CumemContext *context, CumemMemory *memory, guint64 address, guint8 value)
{
  assert_cuda (CtxPushCurrent (cumem_context_get_gpu (context)->context));
  assert_cuda (MemsetD8Async (address, value, cumem_memory_get_size (memory), NULL));
  assert_cuda (StreamSynchronize (NULL));
  assert_cuda (CtxPopCurrent (NULL));
  test_assert_filled (memory, value);
}

static CumemTensor *
as_tensor (CumemMemory *memory)
{
  gint64 size = (gint64) cumem_memory_get_size (memory);
  CumemTensor *tensor;

  test_ok (tensor = cumem_tensor_new (memory, CUMEM_DTYPE_UINT8, &size, 1, &error));
  return tensor;
}

static CumemTensor *
import_address (guint64 address)
{
  CumemTensor *tensor;

  test_ok (tensor = cumem_tensor_new_for_cuda_address (test_context (), address, CUMEM_DTYPE_UINT8, (gint64[]){ SIZE },
                                                       1, NULL, 0, CUMEM_ACCESS_READ_WRITE, NULL, 0, NULL, &error));
  return tensor;
}

static void
test_device_address (CumemMemoryKind kind)
{
  g_autoptr (CumemMemory) memory = test_memory_new (kind, SIZE);
  g_autoptr (CumemMemory) view = test_view (memory, 100, 100);
  guint64 address = cumem_memory_get_device_address (memory);

  if (kind == CUMEM_MEMORY_KIND_HOST)
    g_assert_cmphex (address | cumem_memory_get_device_address (view), ==, 0);
  else
    {
      g_assert_cmphex (cumem_memory_get_device_address (view), ==, address + 100);
      check_kernel_reaches (test_context (), memory, address, 1);
    }

  cumem_memory_close (memory);
  g_assert_cmphex (cumem_memory_get_device_address (memory), ==, 0);
}

static void
test_pinned_has_one_address (void)
{
  test_use_emulator ("register-same-address=0");
  for (gsize size = KIB; size <= SIZE; size *= 64)
    {
      g_autoptr (CumemMemory) pinned = test_memory_new (CUMEM_MEMORY_KIND_PINNED, size);

      check_kernel_reaches (test_context (), pinned, cumem_memory_get_address (pinned), 1);
      g_assert_cmphex (cumem_memory_get_device_address (pinned), ==, cumem_memory_get_address (pinned));
    }
}

static void
check_two_addresses (CumemMemory *memory)
{
  guint64 address = cumem_memory_get_device_address (memory);
  g_autoptr (CumemTensor) imported = import_address (address);

  g_assert_cmphex (address, !=, cumem_memory_get_address (memory));
  check_kernel_reaches (test_context (), memory, address, 1);

  g_assert_cmphex (cumem_tensor_get_address (imported), ==, cumem_memory_get_address (memory));
  g_assert_cmphex (cumem_memory_get_device_address (cumem_tensor_get_memory (imported)), ==, address);
  test_assert_filled (cumem_tensor_get_memory (imported), 1);
}

static void
test_registered_has_two_addresses (void)
{
  g_autoptr (CumemMemory) registered = NULL;
  g_autoptr (CumemPinnedMemory) shareable = NULL;
  g_autoptr (CumemPinnedMemory) borrowed = NULL;

  test_use_emulator ("register-same-address=0");
  registered = test_memory_new (CUMEM_MEMORY_KIND_REGISTERED, SIZE);
  check_two_addresses (registered);
  test_ok (shareable = cumem_pinned_memory_new_full (test_context (), SIZE, CUMEM_ALLOC_FLAGS_SHAREABLE, &error));
  check_two_addresses (CUMEM_MEMORY (shareable));
  test_ok (borrowed =
               cumem_pinned_memory_new_for_address (test_context (), cumem_memory_get_device_address (registered), SIZE,
                                                    CUMEM_ACCESS_READ_WRITE, NULL, &error));
  check_two_addresses (CUMEM_MEMORY (borrowed));
}

static guint64
export_as_cuda_host (CumemTensor *tensor, CumemDlpackFlags flags, GError **error)
{
  return cumem_tensor_to_dlpack_address (tensor, flags, CUMEM_DL_DEVICE_CUDA_HOST, 0, -1, NULL, error);
}

static void
test_cuda_host_export (void)
{
  static CumemDriver unlabelled;
  g_autoptr (CumemMemory) registered = NULL;
  g_autoptr (CumemTensor) tensor = NULL;
  CumemDlVersioned *managed;
  CumemGpu *gpu;

  /* Emulated memory is never handed to CUDA code, so the emulator has to pass for the real driver. */
  test_use_emulator ("register-same-address=0");
  gpu = cumem_context_get_gpu (test_context ());
  unlabelled = *gpu->driver;
  unlabelled.emulated = FALSE;
  gpu->driver = &unlabelled;

  registered = test_memory_new_filled (CUMEM_MEMORY_KIND_REGISTERED, SIZE, 7);
  tensor = as_tensor (registered);
  test_fails_saying (export_as_cuda_host (tensor, CUMEM_DLPACK_FLAGS_NO_COPY, &error), CUMEM_ERROR_NOT_SUPPORTED,
                     "*without a copy*");
  test_ok (managed = (CumemDlVersioned *) export_as_cuda_host (tensor, CUMEM_DLPACK_FLAGS_NONE, &error));
  g_assert_cmpuint (((const guint8 *) managed->tensor.data)[SIZE - 1], ==, 7);
  assert_cuda (CtxPushCurrent (gpu->context));
  assert_cuda (MemsetD8Async (managed->tensor.data, 8, SIZE, NULL));
  assert_cuda (CtxSynchronize ());
  managed->deleter (managed);
}

static void
queue_kernel (CumemMemory *unrelated, CumemStream *stream)
{
  test_ok (cumem_memory_set_uint8 (unrelated, 9, stream, &error));
}

/* Each read of the bytes crashes if the GPU is busy. */
static void
check_cpu_access (CumemMemory *managed)
{
  g_autoptr (CumemMemory) unrelated = test_memory_new (CUMEM_MEMORY_KIND_DEVICE, KIB);
  g_autoptr (CumemStream) stream = test_stream_new ();
  g_autoptr (CumemTensor) tensor = as_tensor (managed);
  g_autoptr (CumemExport) export = NULL;
  CumemDlVersioned *dlpack;
  const volatile guint8 *bytes;

  test_ok (cumem_memory_set_uint8 (managed, 1, NULL, &error));

  queue_kernel (unrelated, stream);
  test_ok (export = cumem_export_new_for_cpu (tensor, &error));
  bytes = (guint8 *) cumem_export_get_address (export);
  g_assert_cmpuint (bytes[0], ==, 1);
  queue_kernel (unrelated, stream);
  g_assert_cmpuint (bytes[0], ==, 1);
  cumem_export_close (export);

  queue_kernel (unrelated, stream);
  test_ok (dlpack = cumem_tensor_to_dlpack (tensor, CUMEM_DLPACK_FLAGS_NONE, NULL, &error));
  g_assert_cmpuint (*(const guint8 *) dlpack->tensor.data, ==, 1);
  dlpack->deleter (dlpack);

  queue_kernel (unrelated, stream);
  test_ok (bytes = cumem_memory_map (managed, CUMEM_ACCESS_READ, &error));
  g_assert_cmpuint (bytes[0], ==, 1);
  queue_kernel (unrelated, stream);
  g_assert_cmpuint (bytes[0], ==, 1);
  cumem_memory_unmap (managed, CUMEM_ACCESS_READ);

  /* With no map or export left, a queued call returns before its work again. */
  g_autoptr (TestGate) gate = test_gate_new (stream);
  queue_kernel (unrelated, stream);
}

static void
test_own_managed (void)
{
  g_autoptr (CumemMemory) managed = NULL;
  g_autoptr (CumemMemory) pinned = NULL;
  g_autoptr (CumemStream) stream = NULL;
  g_autoptr (CumemTensor) imported = NULL;
  g_autoptr (TestGate) gate = NULL;

  test_use_emulator (NO_CONCURRENT_ACCESS);
  managed = test_memory_new (CUMEM_MEMORY_KIND_MANAGED, SIZE);
  check_cpu_access (managed);

  /* Not even another library's kernel takes it from the CPU. */
  pinned = test_memory_new (CUMEM_MEMORY_KIND_PINNED, SIZE);
  assert_cuda (CtxPushCurrent (cumem_context_get_gpu (test_context ())->context));
  assert_cuda (MemsetD8Async (cumem_memory_get_address (pinned), 2, SIZE, NULL));
  g_assert_cmpuint (*(const guint8 *) cumem_memory_get_address (managed), ==, 1);
  assert_cuda (CtxSynchronize ());

  stream = test_stream_new ();
  gate = test_gate_new (stream);
  test_ok (cumem_memory_copy_from (managed, pinned, stream, &error));
  test_gate_open (gate);

  imported = import_address (cumem_memory_get_address (managed));
  g_assert_true (CUMEM_IS_MANAGED_MEMORY (cumem_tensor_get_memory (imported)));
  test_assert_filled (cumem_tensor_get_memory (imported), 2);
}

static void
test_borrowed_managed (void)
{
  g_autoptr (CumemManagedMemory) managed = NULL;
  CUdeviceptr address = 0;

  test_use_emulator (NO_CONCURRENT_ACCESS);
  assert_cuda (CtxPushCurrent (cumem_context_get_gpu (test_context ())->context));
  assert_cuda (MemAllocManaged (&address, SIZE, CU_MEM_ATTACH_GLOBAL));
  test_ok (managed = cumem_managed_memory_new_for_address (test_context (), address, SIZE, CUMEM_ACCESS_READ_WRITE,
                                                           NULL, &error));
  check_cpu_access (CUMEM_MEMORY (managed));
  g_clear_object (&managed);
  assert_cuda (MemFree (address));
}

typedef enum
{
  POOL,
  PLAIN,
  SHAREABLE,
  GROWABLE,
  N_BACKINGS,
} Backing;

static CumemBuffer *
buffer_new (void)
{
  g_autoptr (CumemPool) pool = NULL;

  test_ok (pool = cumem_pool_new (test_context (), CUMEM_MEMORY_KIND_DEVICE, &error));
  return cumem_buffer_new (pool, NULL);
}

static CumemMemory *
grow (CumemBuffer *buffer, gsize size)
{
  CumemMemory *memory;

  test_ok (cumem_buffer_resize (buffer, size, &error));
  test_ok (memory = cumem_buffer_get_memory (buffer, &error));
  return memory;
}

static CumemMemory *
device_memory_new (Backing backing)
{
  const CumemAllocFlags flags[N_BACKINGS] = {
    [PLAIN] = CUMEM_ALLOC_FLAGS_DEDICATED, [SHAREABLE] = CUMEM_ALLOC_FLAGS_SHAREABLE
  };
  CumemDeviceMemory *memory;

  if (backing == GROWABLE)
    {
      g_autoptr (CumemBuffer) buffer = buffer_new ();

      return grow (buffer, SIZE);
    }

  test_ok (memory = cumem_device_memory_new_full (test_context (), SIZE, flags[backing], &error));
  return CUMEM_MEMORY (memory);
}

static void
check_copies (CumemMemory *near, CumemMemory *far, CumemStream *stream)
{
  gsize half = cumem_memory_get_size (near) / 2;
  const CumemRange swapped[] = { { 0, half, half }, { half, 0, half } };

  test_ok (cumem_memory_set_uint8 (near, 1, NULL, &error));
  test_ok (cumem_memory_copy_from (far, near, stream, &error));
  test_assert_filled (far, 1);
  test_ok (cumem_memory_set_uint8 (far, 2, NULL, &error));
  test_ok (cumem_memory_copy_from (near, far, stream, &error));
  test_assert_filled (near, 2);

  test_ok (cumem_memory_set_uint8 (near, 3, NULL, &error));
  test_ok (cumem_memory_copy_ranges (far, near, swapped, G_N_ELEMENTS (swapped), stream, &error));
  test_assert_filled (far, 3);
  test_ok (cumem_memory_set_uint8 (far, 4, NULL, &error));
  test_ok (cumem_memory_copy_ranges (near, far, swapped, G_N_ELEMENTS (swapped), stream, &error));
  test_assert_filled (near, 4);
}

/* Managed memory comes first, before a copy of device memory has asked for any grant. */
static void
check_two_gpus (const char *settings)
{
  g_autoptr (CumemContext) second = NULL;
  g_autoptr (CumemStream) near_stream = NULL;
  g_autoptr (CumemStream) far_stream = NULL;

  test_use_emulator (settings);
  near_stream = test_stream_new ();
  test_ok (second = cumem_context_new (1, &error));
  test_ok (far_stream = cumem_stream_new (second, &error));

  for (CumemMemoryKind kind = TEST_N_KINDS; kind-- > 0;)
    for (Backing backing = 0; backing < N_BACKINGS; backing++)
      {
        g_autoptr (CumemMemory) near = device_memory_new (backing);
        g_autoptr (CumemMemory) far = test_memory_new_in (second, kind, SIZE);

        check_copies (near, far, NULL);
        check_copies (near, far, near_stream);
        check_copies (near, far, far_stream);
      }
}

static void
test_peers (void)
{
  check_two_gpus ("devices=2");
}

static void
test_no_peers (void)
{
  check_two_gpus ("devices=2,peer=0");
}

/* Without the grant the bytes would still arrive, but through the host. */
static void
check_copy_grants (CumemContext *second, CumemMemory *near)
{
  g_autoptr (CumemMemory) far = test_memory_new_in (second, CUMEM_MEMORY_KIND_DEVICE, cumem_memory_get_size (near));

  check_copies (near, far, NULL);
  check_kernel_reaches (second, near, cumem_memory_get_device_address (near), 5);
}

static void
test_grants (void)
{
  g_autoptr (CumemContext) second = NULL;
  g_autoptr (CumemBuffer) buffer = NULL;

  test_use_emulator ("devices=2");
  test_ok (second = cumem_context_new (1, &error));
  for (Backing backing = 0; backing < N_BACKINGS; backing++)
    {
      g_autoptr (CumemMemory) near = device_memory_new (backing);

      check_copy_grants (second, near);
    }

  /* Pieces that are added after a grant need their own. */
  buffer = buffer_new ();
  for (gsize size = SIZE; size <= 16 * SIZE; size *= 4)
    {
      g_autoptr (CumemMemory) near = grow (buffer, size);

      check_copy_grants (second, near);
    }
}

static void
test_mig (void)
{
  g_autoptr (CumemMemory) shared = NULL;
  g_autoptr (CumemContext) second = NULL;
  g_autoptr (GVariant) description = NULL;
  g_autoptr (GVariant) old_description = NULL;
  g_autofree char *old_uuid = NULL;
  GVariantDict dict;
  const char *uuid, *described = NULL;
  int fd;

  test_use_emulator ("devices=2,mig=1");
  uuid = cumem_device_get_uuid (cumem_context_get_device (test_context ()));
  g_assert_true (g_str_has_prefix (uuid, "MIG-") && g_uuid_string_is_valid (uuid + 4));

  shared = device_memory_new (SHAREABLE);
  test_ok (cumem_memory_set_uint8 (shared, 4, NULL, &error));
  test_ok ((fd = cumem_memory_export_fd (shared, &description, &error)) >= 0);
  g_variant_lookup (description, "device", "&s", &described);
  g_assert_cmpstr (described, ==, uuid);

  old_uuid = g_strconcat ("GPU-", uuid + 4, NULL);
  g_variant_dict_init (&dict, description);
  g_variant_dict_insert (&dict, "device", "s", old_uuid);
  old_description = g_variant_ref_sink (g_variant_dict_end (&dict));

  test_ok (second = cumem_context_new (1, &error));
  for (int old = FALSE; old <= TRUE; old++)
    {
      GVariant *given = old ? old_description : description;
      g_autoptr (CumemMemory) imported = NULL;

      test_ok (imported = cumem_context_import_fd (test_context (), fd, given, &error));
      test_assert_filled (imported, 4);
      test_fails (cumem_context_import_fd (second, fd, given, &error), CUMEM_ERROR_INVALID_ARGUMENT);
    }
  close (fd);
}

int
main (int argc, char **argv)
{
  test_init (&argc, &argv);

  test_add_for_kinds ("/other-machines/device-address", test_device_address);
  test_add_isolated ("/other-machines/registered/pinned-has-one-address", test_pinned_has_one_address);
  test_add_isolated ("/other-machines/registered/two-addresses", test_registered_has_two_addresses);
  test_add_isolated ("/other-machines/registered/cuda-host-export", test_cuda_host_export);
  test_add_isolated ("/other-machines/managed/own", test_own_managed);
  test_add_isolated ("/other-machines/managed/borrowed", test_borrowed_managed);
  test_add_isolated ("/other-machines/two-gpus/peers", test_peers);
  test_add_isolated ("/other-machines/two-gpus/no-peers", test_no_peers);
  test_add_isolated ("/other-machines/two-gpus/grants", test_grants);
  test_add_isolated ("/other-machines/mig", test_mig);
  return g_test_run ();
}
