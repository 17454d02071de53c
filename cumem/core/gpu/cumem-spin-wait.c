#include "config.h"

#include <string.h>

#include "cumem/core/gpu/cumem-scope.h"
#include "cumem/core/gpu/cumem-spin-wait.h"
#include "cumem/host/cumem-parallel.h"

/* Waits take the flags in turn. One that has its flag overwritten just ends the slow way. */
#define N_FLAGS 63

/* Then the driver's wait takes over, which also tells of a fault. Changing over costs a few microseconds, so the work
 * must be long enough to hide them: on an H200 a fill of 250 us reaches 0.98 of the driver's speed with a limit of
 * 100 us, and 0.99 or more with one that outlasts it. */
#define SPIN_US 500

/* Threads queue for the driver, so where many are in it, one call more costs more than it saves. Eight threads that
 * copy 4 KiB reach 0.65 of the driver's speed without this limit, and 0.75 to 0.78 with one of 0 to 4. */
#define MAX_WAITERS 2

typedef struct
{
  guint32 value __attribute__ ((aligned (64))); /* atomic */
} Line;

struct _CumemSpinWait
{
  Line last_number;
  Line flags[N_FLAGS];
};

CumemSpinWait *
cumem_spin_wait_new (CumemGpu *gpu)
{
  g_auto (CumemScope) scope = { 0 };
  void *flags = NULL;

  /* Elsewhere, managed memory is only the CPU's again after the driver's own wait. */
  if (!(gpu->device_info.features & CUMEM_DEVICE_FEATURES_CONCURRENT_MANAGED_ACCESS) ||
      !cumem_scope_enter (&scope, gpu, NULL) ||
      gpu->driver->MemHostAlloc (&flags, sizeof (CumemSpinWait), CU_MEMHOSTALLOC_DEVICEMAP) != CUDA_SUCCESS)
    return NULL;
  return memset (flags, 0, sizeof (CumemSpinWait));
}

static gboolean
watch (CumemGpu *gpu, CUstream stream)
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
  gboolean is_worth_it = gpu->spin_wait != NULL && g_atomic_int_get (&gpu->n_taken_streams) <= MAX_WAITERS;

  return (is_worth_it && watch (gpu, stream)) || cumem_gpu_drain_stream (gpu, stream, error);
}
