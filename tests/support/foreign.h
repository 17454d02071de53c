/* Another library, for the tests that reach the inside: its "kernels" are driver calls that Cumem is not told of. */
#pragma once

#include "cumem/objects/context/cumem-context-private.h"
#include "tests/support/support.h"

static inline const CumemDriver *
test_get_driver (void)
{
  return cumem_context_get_gpu (test_context ())->driver;
}

#define assert_cuda(call) g_assert_cmpint (test_get_driver ()->call, ==, CUDA_SUCCESS)

static inline CumemStream *
test_wrap_stream (CumemContext *context, CUstream handle)
{
  CumemStream *stream = NULL;

  test_ok (stream = cumem_stream_new_wrapped (context, (guintptr) handle, NULL, &error));
  return stream;
}

static inline void
test_kernel_fill (CumemStream *stream, CumemMemory *memory, guint8 value)
{
  CumemContext *context = cumem_stream_get_context (stream);
  CUstream handle = (CUstream) (guintptr) cumem_stream_get_handle (stream);
  CUresult result;

  test_ok (cumem_context_push (context, &error));
  result = cumem_context_get_gpu (context)->driver->MemsetD8Async (cumem_memory_get_address (memory), value,
                                                                   cumem_memory_get_size (memory), handle);
  g_assert_cmpint (result, ==, CUDA_SUCCESS);
  test_ok (cumem_context_pop (context, &error));
}

/* A DLPack export of a whole memory, which ends with its variable. */
typedef guint64 TestExport;

static inline TestExport
test_export (CumemMemory *memory, CumemStream *foreign)
{
  gint64 size = (gint64) cumem_memory_get_size (memory);
  g_autoptr (CumemTensor) tensor = cumem_tensor_new (memory, CUMEM_DTYPE_UINT8, &size, 1, NULL);
  gpointer managed = NULL;

  test_ok (managed = cumem_tensor_to_dlpack (tensor, CUMEM_DLPACK_FLAGS_NONE, foreign, &error));
  return (guintptr) managed;
}

static inline void
test_export_end (TestExport export)
{
  cumem_dlpack_delete (export, CUMEM_DLPACK_FLAGS_NONE);
}

G_DEFINE_AUTO_CLEANUP_FREE_FUNC (TestExport, test_export_end, 0)
