/* A driver context in use: the inside of a CumemContext. */
#pragma once

#include "cumem/core/cumem-hardware.h"

typedef struct _CumemFlags CumemFlags;
typedef struct _CumemQueue CumemQueue;

/* State that is made on first use and belongs to another file. It is dropped, in this order, on shutdown. */
typedef enum
{
  CUMEM_GPU_PART_STAGING,
  CUMEM_GPU_PART_BOUNCES,
  CUMEM_GPU_PART_KERNELS,
  CUMEM_GPU_PART_SCRATCH,
  CUMEM_GPU_PART_LEGACY_QUEUE,
  CUMEM_GPU_N_PARTS,
} CumemGpuPart;

typedef struct
{
  const CumemDriver *driver;
  CUcontext context;
  CumemHardware hardware;
  gboolean primary; /* FALSE for a wrapped context, whichever it is */

  /*< private >*/
  gatomicrefcount refs;
  GDestroyNotify release;
  gpointer owner;
  GMutex part_locks[CUMEM_GPU_N_PARTS];
  gpointer parts[CUMEM_GPU_N_PARTS];
  GDestroyNotify part_frees[CUMEM_GPU_N_PARTS];
  CumemFlags *flags;    /* nullable; see cumem-flags.h */
  CUstream last_stream; /* atomic; a spare that a lone caller gets without the lock */
  int n_taken_streams;  /* atomic */
  gsize n_retired;      /* guarded by the lock in cumem-retire.c */
  GMutex lock;          /* guards the rest */
  gboolean shut_down;
  guint64 syncs_begun, syncs_ended;
  GPtrArray *side_queues;
  GPtrArray *spare_events;
  GPtrArray *spare_streams;
} CumemGpu;

CumemGpu *cumem_gpu_new_primary (const CumemDriver *driver, CUdevice device, GError **error);
/* Takes the owner only on success. */
CumemGpu *cumem_gpu_new_wrapped (const CumemDriver *driver, CUcontext context, GDestroyNotify release, gpointer owner,
                                 GError **error);
CumemGpu *cumem_gpu_ref (CumemGpu *self);
void cumem_gpu_unref (CumemGpu *self);

/* Drops the parts, which refer to the GPU. No operation may follow; releases may. */
void cumem_gpu_shutdown (CumemGpu *self);

static inline gboolean
cumem_gpu_same (const CumemGpu *a, const CumemGpu *b)
{
  return a == b || (a->driver == b->driver && a->context == b->context);
}

/* The driver follows a handle blindly, so the numbers that are surely no pointer are kept from it. */
static inline gboolean
cumem_handle_is_plausible (gconstpointer handle)
{
  return (guintptr) handle >= 65536 && (guintptr) handle % sizeof (gpointer) == 0;
}

typedef gpointer (*CumemPartNew) (CumemGpu *gpu, GError **error);

/* Returns the part, after making it if need be. A failure is tried again by the next call. */
gpointer cumem_gpu_get_part (CumemGpu *self, CumemGpuPart part, CumemPartNew make, GDestroyNotify free_part,
                             GError **error);
gpointer cumem_gpu_peek_part (CumemGpu *self, CumemGpuPart part);

/* Every driver call is made inside a scope, which makes the context current and is immune to other threads'
 * captures. Scopes nest:
 *
 *   g_auto (CumemScope) scope = { 0 };
 *   if (!cumem_scope_enter (&scope, gpu, error))
 *     return FALSE;
 */
typedef struct
{
  const CumemDriver *driver;
  gboolean pushed;
  CUstreamCaptureMode mode;
} CumemScope;

gboolean cumem_scope_enter (CumemScope *self, CumemGpu *gpu, GError **error);
/* For releases, which have nobody to report to and go on whatever happens. */
void cumem_scope_enter_quietly (CumemScope *self, CumemGpu *gpu);
void cumem_scope_leave (CumemScope *self);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (CumemScope, cumem_scope_leave)

/* The rest is called inside a scope. */

/* TRUE for CUDA_SUCCESS; otherwise sets the error, whose message starts with the translated `what`. Callers pass
 * N_("Cannot ..."), so that success costs no look-up. */
gboolean cumem_gpu_check (CumemGpu *self, CUresult result, const char *what, GError **error);

/* Waits until the stream's work is over even if the first attempt to wait fails, which is then still reported. */
gboolean cumem_gpu_drain_stream (CumemGpu *self, CUstream stream, GError **error);

/* Waits for all work in the context, other libraries' too. A ticket is passed once a wait that began after it was
 * taken has ended. These three need no scope. */
gboolean cumem_gpu_synchronize (CumemGpu *self, GError **error);
guint64 cumem_gpu_take_ticket (CumemGpu *self);
gboolean cumem_gpu_has_passed (CumemGpu *self, guint64 ticket);

/* An idle non-blocking stream, or an event without timing, for the caller alone until it is given back. */
CUstream cumem_gpu_take_stream (CumemGpu *self, GError **error);
void cumem_gpu_give_stream (CumemGpu *self, CUstream stream);
CUevent cumem_gpu_take_event (CumemGpu *self, GError **error);
void cumem_gpu_give_event (CumemGpu *self, CUevent event);
