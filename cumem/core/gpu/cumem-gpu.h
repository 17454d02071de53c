/* A CUDA context and the state that Cumem keeps for it: the implementation of CumemContext. */
#pragma once

#include "cumem/driver/cumem-device-info.h"
#include "cumem/host/cumem-host-limits.h"

typedef struct _CumemSpinWait CumemSpinWait;
typedef struct _CumemQueue CumemQueue;

#define CUMEM_GPU_MAX_PARTS 16

typedef struct
{
  const CumemDriver *driver;
  CUcontext context;
  CumemDeviceInfo device_info;
  gboolean primary;   /* FALSE for a wrapped context, whichever it is */
  gboolean exclusive; /* no other library can have streams in it */
  guint max_threads;  /* atomic; CumemContext:max-threads */

  /*< private >*/
  gatomicrefcount refs;
  GDestroyNotify release;
  gpointer owner;
  struct
  {
    GMutex lock;    /* held while the value is made */
    gpointer value; /* atomic */
    GDestroyNotify free;
  } parts[CUMEM_GPU_MAX_PARTS];
  CumemSpinWait *spin_wait; /* nullable; see cumem-spin-wait.h */
  CUstream last_stream;     /* atomic; a spare stream that is taken without the lock */
  int n_taken_streams;      /* atomic */
  gsize n_retired;          /* guarded by the lock in cumem-block-release.c */
  GMutex lock;              /* guards the rest */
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

/* The most threads that one parallel loop on the context's memory may use, its caller included. */
static inline guint
cumem_gpu_get_threads (const CumemGpu *self)
{
  guint most = __atomic_load_n (&self->max_threads, __ATOMIC_RELAXED);

  return MIN (most > 0 ? most : G_MAXUINT, cumem_host_get_threads ());
}

/* Whether the CPU can touch managed memory while kernels run. */
static inline gboolean
cumem_gpu_has_concurrent_access (const CumemGpu *self)
{
  return (self->device_info.features & CUMEM_DEVICE_FEATURES_CONCURRENT_MANAGED_ACCESS) != 0;
}

/* The driver dereferences a handle without checking it, so values that cannot be pointers are rejected first. */
static inline gboolean
cumem_handle_is_plausible (gconstpointer handle)
{
  return (guintptr) handle >= 65536 && (guintptr) handle % sizeof (gpointer) == 0;
}

/* State that another file keeps for each GPU, such as its staging buffers. That file has one static description. */
typedef struct
{
  gpointer (*make) (CumemGpu *gpu, GError **error);
  GDestroyNotify free; /* called on shutdown, in no order with the other parts */

  /*< private >*/
  gsize slot; /* counted from 1; given on first use */
} CumemGpuPart;

/* Returns the part's value, after making it if need be. A failure is tried again by the next call. */
gpointer cumem_gpu_get_part (CumemGpu *self, CumemGpuPart *part, GError **error);
/* NULL unless it has been made. */
gpointer cumem_gpu_peek_part (CumemGpu *self, CumemGpuPart *part);

/* Waits for all work in the context, including that of other libraries. */
gboolean cumem_gpu_synchronize (CumemGpu *self, GError **error);

/* Makes spare streams now, since making one can stall the process. Those that it cannot make are made when needed. */
void cumem_gpu_prepare_streams (CumemGpu *self);

/* An idle non-blocking stream, or an event without timing, for the caller alone until it is given back. These are
 * called inside a scope. */
CUstream cumem_gpu_take_stream (CumemGpu *self, GError **error);
void cumem_gpu_give_stream (CumemGpu *self, CUstream stream);
CUevent cumem_gpu_take_event (CumemGpu *self, GError **error);
void cumem_gpu_give_event (CumemGpu *self, CUevent event);
