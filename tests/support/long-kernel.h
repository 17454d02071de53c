/* Another library's kernel, which runs until the test ends it. A call that waits for it fails the test, after 20 s. */
#pragma once

#include "tests/support/foreign.h"

#define TEST_KERNEL_TIMEOUT (20 * G_TIME_SPAN_SECOND)

/* The driver serialises host functions, so on a GPU it has to be a real kernel. */
#define TEST_KERNEL_PTX                                                                                                \
  ".version 6.0\n.target sm_50\n.address_size 64\n"                                                                    \
  ".visible .entry spin (.param .u64 flag, .param .u64 nanoseconds) {\n"                                               \
  "  .reg .pred goes_on; .reg .b32 value; .reg .b64 address, span, now, deadline;\n"                                   \
  "  ld.param.u64 address, [flag]; ld.param.u64 span, [nanoseconds];\n"                                                \
  "  mov.u64 now, %globaltimer; add.u64 deadline, now, span;\n"                                                        \
  "AGAIN:\n"                                                                                                           \
  "  ld.volatile.global.u32 value, [address]; mov.u64 now, %globaltimer;\n"                                            \
  "  setp.eq.u32 goes_on, value, 0; setp.lt.and.u64 goes_on, now, deadline, goes_on;\n"                                \
  "  @goes_on bra AGAIN;\n"                                                                                            \
  "}\n"

typedef struct
{
  CUstream stream;
  CUmodule module;
  int *ended; /* atomic; pinned */
} TestKernel;

static inline void
test_kernel_spin (void *ended)
{
  gint64 deadline = g_get_monotonic_time () + TEST_KERNEL_TIMEOUT;

  while (!g_atomic_int_get ((int *) ended) && g_get_monotonic_time () < deadline)
    g_usleep (1000);
}

/* On a stream of the test's context. */
static inline TestKernel
test_kernel_launch (CUstream stream)
{
  guint64 nanoseconds = TEST_KERNEL_TIMEOUT * 1000;
  TestKernel self = { stream };
  CUfunction function = NULL;

  test_ok (cumem_context_push (test_context (), &error));
  assert_cuda (MemHostAlloc ((void **) &self.ended, sizeof (int), CU_MEMHOSTALLOC_DEVICEMAP));
  *self.ended = FALSE;
  if (test_is_emulated ())
    assert_cuda (LaunchHostFunc (stream, test_kernel_spin, self.ended));
  else
    {
      assert_cuda (ModuleLoadData (&self.module, TEST_KERNEL_PTX));
      assert_cuda (ModuleGetFunction (&function, self.module, "spin"));
      assert_cuda (LaunchKernel (function, 1, 1, 1, 1, 1, 1, 0, stream, (void *[]){ &self.ended, &nanoseconds }, NULL));
    }
  test_ok (cumem_context_pop (test_context (), &error));
  return self;
}

static inline void
test_kernel_assert_running (const TestKernel *self)
{
  test_ok (cumem_context_push (test_context (), &error));
  if (test_get_driver ()->StreamQuery (self->stream) != CUDA_ERROR_NOT_READY)
    g_error ("A call waited for an unrelated kernel");
  test_ok (cumem_context_pop (test_context (), &error));
}

static inline void
test_kernel_end (const TestKernel *self)
{
  test_kernel_assert_running (self);
  g_atomic_int_set (self->ended, TRUE);

  test_ok (cumem_context_push (test_context (), &error));
  assert_cuda (StreamSynchronize (self->stream));
  assert_cuda (MemFreeHost (self->ended));
  if (self->module != NULL)
    assert_cuda (ModuleUnload (self->module));
  test_ok (cumem_context_pop (test_context (), &error));
}
