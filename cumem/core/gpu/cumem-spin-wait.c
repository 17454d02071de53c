#include "config.h"

#include <string.h>

#include "cumem/core/gpu/cumem-scope.h"
#include "cumem/core/gpu/cumem-spin-wait.h"
#include "cumem/host/cumem-parallel.h"

/* Waits use the flags round-robin. A wait whose flag is overwritten times out and falls back to the driver's wait. */
#define N_FLAGS 63

/* How long to spin before falling back to the driver's wait, which also reports faults. Falling back costs a few
 * microseconds, so the work must be long enough to hide them: on an H200 a fill of 250 us reaches 0.98 of the driver's
 * speed with a limit of 100 us, and 0.99 or more with one that outlasts it. */
#define SPIN_US 500

/* Threads contend for the driver, so with many of them the extra call costs more than it saves. Eight threads that copy
 * 4 KiB reach 0.65 of the driver's speed without this limit, and 0.75 to 0.78 with one of 0 to 4. */
#define MAX_WAITERS 2

typedef struct
{
  guint32 value __attribute__ ((aligned (64))); /* atomic */
} CacheLine;

struct _CumemSpinWait
{
  CacheLine last_number;
  CacheLine flags[N_FLAGS];
};

CumemSpinWait *
cumem_spin_wait_new (CumemGpu *gpu)
{
  g_auto (CumemScope) scope = { 0 };
  void *flags = NULL;

  /* Without concurrent access, the CPU may touch managed memory only after the driver's own wait. */
  if (!cumem_gpu_has_concurrent_access (gpu) || !cumem_scope_enter (&scope, gpu, NULL) ||
      gpu->driver->MemHostAlloc (&flags, sizeof (CumemSpinWait), CU_MEMHOSTALLOC_DEVICEMAP) != CUDA_SUCCESS)
    return NULL;
  return memset (flags, 0, sizeof (CumemSpinWait));
}

static gboolean
spin_until_done (CumemGpu *gpu, CUstream stream)
{
  guint32 number = __atomic_add_fetch (&gpu->spin_wait->last_number.value, 1, __ATOMIC_RELAXED);
  const guint32 *flag = &gpu->spin_wait->flags[number % N_FLAGS].value;
  gint64 deadline;

  if (gpu->driver->StreamWriteValue32 (stream, (guintptr) flag, number, 0) != CUDA_SUCCESS)
    return FALSE;

  deadline = g_get_monotonic_time () + SPIN_US;
  for (guint spins = 1; __atomic_load_n (flag, __ATOMIC_ACQUIRE) != number; spins++)
    {
      if (spins % 64 == 0 && g_get_monotonic_time () > deadline)
        return FALSE;
      cumem_spin_pause ();
    }
  return TRUE;
}

gboolean
cumem_spin_wait_drain_stream (CumemGpu *gpu, CUstream stream, GError **error)
{
  gboolean should_spin = gpu->spin_wait != NULL && g_atomic_int_get (&gpu->n_taken_streams) <= MAX_WAITERS;

  return (should_spin && spin_until_done (gpu, stream)) || cumem_gpu_drain_stream (gpu, stream, error);
}
