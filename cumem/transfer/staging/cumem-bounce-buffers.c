#include "config.h"

#include "cumem/core/backing/cumem-allocate.h"
#include "cumem/host/cumem-tuning.h"
#include "cumem/transfer/staging/cumem-bounce-buffers.h"

/* A caller that finds none free falls back to the driver's copy. Not tuned. */
#define N_BOUNCES 4

typedef struct
{
  CumemBlock *block;         /* NULL if the allocation failed, which is not retried */
  gboolean taken[N_BOUNCES]; /* atomic */
} Bounces;

static gpointer
bounces_new (CumemGpu *gpu, GError **error)
{
  Bounces *self = g_new0 (Bounces, 1);

  self->block = cumem_allocate (gpu, CUMEM_MEMORY_KIND_PINNED, N_BOUNCES * CUMEM_BOUNCE_SIZE, NULL);
  return self;
}

static void
bounces_free (gpointer data)
{
  g_autofree Bounces *self = data;

  g_clear_pointer (&self->block, cumem_block_unref);
}

static CumemGpuPart bounces_part = { bounces_new, bounces_free };

guint8 *
cumem_bounce_take (CumemGpu *gpu, gsize size)
{
  Bounces *self;

  if (size > CUMEM_BOUNCE_SIZE)
    return NULL;

  self = cumem_gpu_get_part (gpu, &bounces_part, NULL);
  for (gsize i = 0; self->block != NULL && i < N_BOUNCES; i++)
    if (!__atomic_exchange_n (&self->taken[i], TRUE, __ATOMIC_ACQUIRE))
      return (guint8 *) (guintptr) self->block->address + i * CUMEM_BOUNCE_SIZE;
  return NULL;
}

void
cumem_bounce_give (CumemGpu *gpu, const guint8 *bounce)
{
  Bounces *self = cumem_gpu_peek_part (gpu, &bounces_part);

  __atomic_store_n (&self->taken[((guintptr) bounce - self->block->address) / CUMEM_BOUNCE_SIZE], FALSE,
                    __ATOMIC_RELEASE);
}
