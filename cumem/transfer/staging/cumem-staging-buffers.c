#include "config.h"

#include "cumem/base/cumem-interrupt-private.h"
#include "cumem/base/cumem-trace.h"
#include "cumem/core/backing/cumem-allocate.h"
#include "cumem/core/pool/cumem-cache.h"
#include "cumem/transfer/staging/cumem-staging-buffers.h"

/* A slow file or a progress callback can hold buffers for any time, and may be waiting for a plain copy. So such
 * transfers leave some to the others. A bound, not tuned. */
#define MAX_STALLING_BUFFERS (CUMEM_MAX_STAGING_BUFFERS - 2)

typedef struct
{
  GMutex lock; /* guards the rest */
  GCond freed;
  GPtrArray *idle;
  guint n_taken, n_waiting;
  guint n_stalling; /* of those taken */
} Buffers;

/* A progress callback may start another transfer, which must not wait for the buffers that its own thread holds. */
static __thread guint n_taken_here;

static gpointer
buffers_new (CumemGpu *gpu, GError **error)
{
  Buffers *self = g_new0 (Buffers, 1);

  self->idle = g_ptr_array_new_with_free_func ((GDestroyNotify) cumem_block_unref);
  g_mutex_init (&self->lock);
  g_cond_init (&self->freed);
  return self;
}

static void
buffers_free (gpointer data)
{
  Buffers *self = data;

  g_ptr_array_unref (self->idle);
  g_mutex_clear (&self->lock);
  g_cond_clear (&self->freed);
  g_free (self);
}

static CumemGpuPart buffers_part = { buffers_new, buffers_free };

/* Gives back `n_reserved` reservations, of which the first `n_buffers` have memory allocated. */
static void
give (Buffers *self, CumemBlock **buffers, guint n_buffers, guint n_reserved, gboolean may_stall)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);

  for (guint i = n_buffers; i-- > 0;)
    g_ptr_array_add (self->idle, buffers[i]);
  self->n_taken -= n_reserved;
  self->n_stalling -= may_stall ? n_reserved : 0;
  n_taken_here -= n_reserved;
  if (self->n_waiting > 0)
    g_cond_broadcast (&self->freed);
}

/* Called with the lock. */
static guint
count_free (const Buffers *self, gboolean may_stall)
{
  guint count = CUMEM_MAX_STAGING_BUFFERS - MIN (self->n_taken, CUMEM_MAX_STAGING_BUFFERS);

  return may_stall && self->n_stalling >= MAX_STALLING_BUFFERS ? 0 : count;
}

/* Returns how many buffers it has reserved, or 0 if it was cancelled. The first `n_buffers` of them have memory
 * allocated already. */
static guint
take (Buffers *self, CumemBlock **buffers, guint *n_buffers, guint wanted, gboolean may_stall,
      GCancellable *cancellable, GError **error)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);
  guint share;

  for (gint64 due = 0; count_free (self, may_stall) == 0 && n_taken_here == 0;)
    {
      gboolean ok;

      self->n_waiting++;
      ok = cumem_interrupt_wait (&self->freed, &self->lock, cancellable, &due, error);
      self->n_waiting--;
      if (!ok)
        return 0;
    }

  share = (count_free (self, may_stall) + 1) / (2 + self->n_waiting);
  if (may_stall)
    share = MIN (share, MAX_STALLING_BUFFERS - MIN (self->n_stalling, MAX_STALLING_BUFFERS));
  share = CLAMP (share, 1, wanted);
  self->n_taken += share;
  self->n_stalling += may_stall ? share : 0;
  n_taken_here += share;
  while (*n_buffers < share && self->idle->len > 0)
    buffers[(*n_buffers)++] = g_ptr_array_steal_index_fast (self->idle, self->idle->len - 1);
  return share;
}

static gpointer
allocate_buffer (gpointer gpu, GError **error)
{
  return cumem_allocate (gpu, CUMEM_MEMORY_KIND_PINNED, CUMEM_STAGING_BUFFER_SIZE, error);
}

guint
cumem_staging_buffers_take (CumemGpu *gpu, CumemBlock **buffers, guint wanted, gboolean may_stall,
                            GCancellable *cancellable, GError **error)
{
  CUMEM_TRACE ("wait for staging buffers");
  Buffers *self = cumem_gpu_get_part (gpu, &buffers_part, NULL);
  guint count = 0;
  guint share = take (self, buffers, &count, wanted, may_stall, cancellable, error);

  /* One buffer is enough to make progress, so only the first is worth emptying the caches for. */
  for (; count < share; count++)
    {
      buffers[count] = count == 0 ? cumem_reclaim_and_retry (gpu, CUMEM_MEMORY_KIND_PINNED, allocate_buffer, gpu, error)
                                  : allocate_buffer (gpu, NULL);
      if (buffers[count] == NULL)
        {
          give (self, NULL, 0, share - count, may_stall);
          break;
        }
    }
  return count;
}

void
cumem_staging_buffers_give (CumemGpu *gpu, CumemBlock **buffers, guint count, gboolean may_stall)
{
  give (cumem_gpu_peek_part (gpu, &buffers_part), buffers, count, count, may_stall);
}
