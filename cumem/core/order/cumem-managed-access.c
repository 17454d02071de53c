#include "config.h"

#include "cumem/core/gpu/cumem-await.h"
#include "cumem/core/order/cumem-managed-access.h"

/* Atomic. For the whole process, because a kernel of any context takes all managed memory from the CPU. */
static int n_cpu_users;

static gboolean
needs_idle_gpu (const CumemBlock *block)
{
  return block->kind == CUMEM_MEMORY_KIND_MANAGED && block->root->borrowed &&
         !cumem_gpu_has_concurrent_access (block->gpu);
}

void
cumem_managed_access_begin (const CumemBlock *block)
{
  if (needs_idle_gpu (block))
    g_atomic_int_inc (&n_cpu_users);
}

void
cumem_managed_access_end (const CumemBlock *block)
{
  if (needs_idle_gpu (block))
    g_atomic_int_add (&n_cpu_users, -1);
}

gboolean
cumem_managed_access_wait (const CumemBlock *block, GError **error)
{
  return !needs_idle_gpu (block) ||
         (cumem_await_context (block->gpu, error) && cumem_gpu_synchronize (block->gpu, error));
}

gboolean
cumem_managed_access_forbids_queuing (const CumemGpu *gpu)
{
  return !cumem_gpu_has_concurrent_access (gpu) && g_atomic_int_get (&n_cpu_users) > 0;
}
