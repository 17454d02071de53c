#include "config.h"

#include <string.h>

#include "cumem-bounce.h"
#include "cumem-tuning.h"

/* A caller that finds none free only takes the driver's way. Not tuned. */
#define N_BLOCKS 4

struct _CumemBounces
{
  guint8 blocks[N_BLOCKS][CUMEM_BOUNCE_SIZE];
  gboolean taken[N_BLOCKS]; /* atomic */
};

CumemBounces *
cumem_bounces_new (CumemGpu *gpu)
{
  g_auto (CumemScope) scope = { 0 };
  CumemBounces *self = NULL;

  if (!cumem_scope_enter (&scope, gpu, NULL) ||
      gpu->driver->MemHostAlloc ((void **) &self, sizeof *self, 0) != CUDA_SUCCESS)
    return NULL;

  memset (self->taken, 0, sizeof self->taken);
  return self;
}

guint8 *
cumem_bounce_take (CumemGpu *gpu, gsize size)
{
  if (gpu->bounces == NULL || size > CUMEM_BOUNCE_SIZE)
    return NULL;

  for (guint i = 0; i < N_BLOCKS; i++)
    if (!__atomic_exchange_n (&gpu->bounces->taken[i], TRUE, __ATOMIC_ACQUIRE))
      return gpu->bounces->blocks[i];
  return NULL;
}

void
cumem_bounce_give (CumemGpu *gpu, const guint8 *block)
{
  gsize index = (block - (const guint8 *) gpu->bounces->blocks) / CUMEM_BOUNCE_SIZE;

  __atomic_store_n (&gpu->bounces->taken[index], FALSE, __ATOMIC_RELEASE);
}
