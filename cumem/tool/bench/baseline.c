#include "config.h"

#include "cumem/tool/bench/baseline.h"

#include <dlfcn.h>
#include <glib/gi18n.h>

#include "cumem/driver/cumem-cuda.h"

/* The versions whose prototypes are declared here. */
#define BASE_VERSION 12000
#define BATCH_VERSION 12080

#define LEGACY_STREAM_ENTRIES 1
#define READ_SOURCE_IN_STREAM_ORDER 1

/* clang-format off */
#define ENTRIES(X) \
  X (Init, (unsigned int)) \
  X (GetErrorName, (CUresult, const char **)) \
  X (DeviceGet, (CUdevice *, int)) \
  X (DevicePrimaryCtxRetain, (CUcontext *, CUdevice)) \
  X (DevicePrimaryCtxRelease, (CUdevice)) \
  X (CtxPushCurrent, (CUcontext)) \
  X (CtxPopCurrent, (CUcontext *)) \
  X (StreamCreateWithPriority, (CUstream *, unsigned int, int)) \
  X (StreamDestroy, (CUstream)) \
  X (StreamSynchronize, (CUstream)) \
  X (MemGetInfo, (size_t *, size_t *)) \
  X (MemAlloc, (CUdeviceptr *, size_t)) \
  X (MemFree, (CUdeviceptr)) \
  X (MemHostAlloc, (void **, size_t, unsigned int)) \
  X (MemFreeHost, (void *)) \
  X (MemcpyAsync, (CUdeviceptr, CUdeviceptr, size_t, CUstream)) \
  X (Memcpy2DAsync, (const CUDA_MEMCPY2D *, CUstream)) \
  X (MemsetD32Async, (CUdeviceptr, unsigned int, size_t, CUstream)) \
  X (MemPoolCreate, (CUmemoryPool *, const CUmemPoolProps *)) \
  X (MemPoolDestroy, (CUmemoryPool)) \
  X (MemPoolSetAttribute, (CUmemoryPool, CUmemPool_attribute, void *)) \
  X (MemAllocFromPoolAsync, (CUdeviceptr *, size_t, CUmemoryPool, CUstream)) \
  X (MemFreeAsync, (CUdeviceptr, CUstream))
/* clang-format on */

#define CALL(self, error, name, ...) check (self, (self)->name (__VA_ARGS__), "cu" #name, error)

/* Headers before 12.8 lack this type. */
typedef struct
{
  int source_order;
  CUmemLocation source_hint, destination_hint;
  unsigned int flags;
} BatchAttributes;

typedef CUresult (*GetProcAddress) (const char *, void **, int, guint64, void *);

struct _Baseline
{
/* NOLINTNEXTLINE(bugprone-macro-parentheses): the arguments are parts of a declarator. */
#define DECLARE_ENTRY(name, parameters) CUresult (*name) parameters;
  ENTRIES (DECLARE_ENTRY)
#undef DECLARE_ENTRY
  CUresult (*MemcpyBatchAsync) (CUdeviceptr *, CUdeviceptr *, size_t *, size_t, BatchAttributes *, size_t *, size_t,
                                size_t *, CUstream);

  CUdevice device;
  CUcontext context;
  CUstream stream, second_stream;
  CUmemoryPool pool;
};

struct _BaselineBatch
{
  CUdeviceptr *destinations, *sources;
  size_t *sizes;
  size_t length;
};

static gboolean
check (Baseline *self, CUresult result, const char *call, GError **error)
{
  const char *name = NULL;

  if (G_LIKELY (result == CUDA_SUCCESS))
    return TRUE;

  self->GetErrorName (result, &name);
  g_set_error (error, G_IO_ERROR, G_IO_ERROR_FAILED, _ ("The baseline's call of %s failed with %s (%d)"), call,
               name != NULL ? name : "?", (int) result);
  return FALSE;
}

static gboolean
fail_missing (const char *name, GError **error)
{
  g_set_error (error, G_IO_ERROR, G_IO_ERROR_NOT_SUPPORTED, _ ("The baseline needs %s, which was not found"), name);
  return FALSE;
}

static gboolean
load_entries (Baseline *self, GError **error)
{
#define LIST_ENTRY(name, parameters) { "cu" #name, (void **) &self->name },
  const struct
  {
    const char *name;
    void **slot;
  } entries[] = { ENTRIES (LIST_ENTRY) };
#undef LIST_ENTRY
  /* Never closed: the driver does not survive that. */
  void *library = dlopen ("libcuda.so.1", RTLD_NOW | RTLD_LOCAL);
  GetProcAddress find = library != NULL ? (GetProcAddress) dlsym (library, "cuGetProcAddress_v2") : NULL;

  if (find == NULL)
    return fail_missing (library != NULL ? "cuGetProcAddress_v2" : "libcuda.so.1", error);

  for (gsize i = 0; i < G_N_ELEMENTS (entries); i++)
    if (find (entries[i].name, entries[i].slot, BASE_VERSION, LEGACY_STREAM_ENTRIES, NULL) != CUDA_SUCCESS ||
        *entries[i].slot == NULL)
      return fail_missing (entries[i].name, error);

  if (find ("cuMemcpyBatchAsync", (void **) &self->MemcpyBatchAsync, BATCH_VERSION, LEGACY_STREAM_ENTRIES, NULL) !=
      CUDA_SUCCESS)
    self->MemcpyBatchAsync = NULL;
  return TRUE;
}

Baseline *
baseline_new (GError **error)
{
  g_autoptr (Baseline) self = g_new0 (Baseline, 1);
  gboolean ok;

  if (!load_entries (self, error) || !CALL (self, error, Init, 0) || !CALL (self, error, DeviceGet, &self->device, 0) ||
      !CALL (self, error, DevicePrimaryCtxRetain, &self->context, self->device) || !baseline_enter (self, error))
    return NULL;

  ok = CALL (self, error, StreamCreateWithPriority, &self->stream, CU_STREAM_NON_BLOCKING, 0) &&
       CALL (self, error, StreamCreateWithPriority, &self->second_stream, CU_STREAM_NON_BLOCKING, 0);
  baseline_leave (self);
  return ok ? g_steal_pointer (&self) : NULL;
}

void
baseline_free (Baseline *self)
{
  if (self->stream != NULL && baseline_enter (self, NULL))
    {
      self->StreamSynchronize (self->stream);
      self->StreamDestroy (self->stream);
      if (self->second_stream != NULL)
        self->StreamDestroy (self->second_stream);
      if (self->pool != NULL)
        self->MemPoolDestroy (self->pool);
      baseline_leave (self);
    }
  if (self->context != NULL)
    self->DevicePrimaryCtxRelease (self->device);
  g_free (self);
}

gboolean
baseline_enter (Baseline *self, GError **error)
{
  return CALL (self, error, CtxPushCurrent, self->context);
}

void
baseline_leave (Baseline *self)
{
  CUcontext context;

  self->CtxPopCurrent (&context);
}

gboolean
baseline_copy (Baseline *self, guint64 destination, guint64 source, gsize size, GError **error)
{
  return CALL (self, error, MemcpyAsync, destination, source, size, self->stream) &&
         CALL (self, error, StreamSynchronize, self->stream);
}

gboolean
baseline_copy_both (Baseline *self, const BaselineCopy *first, const BaselineCopy *second, GError **error)
{
  return CALL (self, error, MemcpyAsync, first->destination, first->source, first->size, self->second_stream) &&
         baseline_copy (self, second->destination, second->source, second->size, error) &&
         CALL (self, error, StreamSynchronize, self->second_stream);
}

BaselineBatch *
baseline_batch_new (const BaselineCopy *copies, gsize n_copies)
{
  BaselineBatch *batch = g_new (BaselineBatch, 1);

  batch->destinations = g_new (CUdeviceptr, n_copies);
  batch->sources = g_new (CUdeviceptr, n_copies);
  batch->sizes = g_new (size_t, n_copies);
  batch->length = n_copies;
  for (gsize i = 0; i < n_copies; i++)
    {
      batch->destinations[i] = copies[i].destination;
      batch->sources[i] = copies[i].source;
      batch->sizes[i] = copies[i].size;
    }
  return batch;
}

void
baseline_batch_free (BaselineBatch *batch)
{
  g_free (batch->destinations);
  g_free (batch->sources);
  g_free (batch->sizes);
  g_free (batch);
}

gboolean
baseline_has_batch (Baseline *self)
{
  return self->MemcpyBatchAsync != NULL;
}

gboolean
baseline_copy_batch (Baseline *self, BaselineBatch *batch, GError **error)
{
  BatchAttributes attributes = { .source_order = READ_SOURCE_IN_STREAM_ORDER };
  size_t first = 0;
  size_t failed = 0;
  gboolean ok = TRUE;

  if (baseline_has_batch (self))
    ok = CALL (self, error, MemcpyBatchAsync, batch->destinations, batch->sources, batch->sizes, batch->length,
               &attributes, &first, 1, &failed, self->stream);
  else
    for (gsize i = 0; ok && i < batch->length; i++)
      ok = CALL (self, error, MemcpyAsync, batch->destinations[i], batch->sources[i], batch->sizes[i], self->stream);

  return ok && CALL (self, error, StreamSynchronize, self->stream);
}

gboolean
baseline_copy_2d (Baseline *self, const BaselinePlane *destination, const BaselinePlane *source, gsize width,
                  gsize height, GError **error)
{
  /* The type says which of the two addresses is read. */
  const CUDA_MEMCPY2D copy = {
    .srcMemoryType = source->on_device ? CU_MEMORYTYPE_DEVICE : CU_MEMORYTYPE_HOST,
    .srcHost = GSIZE_TO_POINTER (source->address),
    .srcDevice = source->address,
    .srcPitch = source->pitch,
    .dstMemoryType = destination->on_device ? CU_MEMORYTYPE_DEVICE : CU_MEMORYTYPE_HOST,
    .dstHost = GSIZE_TO_POINTER (destination->address),
    .dstDevice = destination->address,
    .dstPitch = destination->pitch,
    .WidthInBytes = width,
    .Height = height,
  };

  return CALL (self, error, Memcpy2DAsync, &copy, self->stream) && CALL (self, error, StreamSynchronize, self->stream);
}

gboolean
baseline_fill (Baseline *self, guint64 destination, guint32 value, gsize size, GError **error)
{
  return CALL (self, error, MemsetD32Async, destination, value, size / sizeof value, self->stream) &&
         CALL (self, error, StreamSynchronize, self->stream);
}

gboolean
baseline_get_free_memory (Baseline *self, guint64 *size, GError **error)
{
  size_t available = 0;
  size_t total;
  gboolean ok;

  if (!baseline_enter (self, error))
    return FALSE;
  ok = CALL (self, error, MemGetInfo, &available, &total);
  baseline_leave (self);
  *size = available;
  return ok;
}

gboolean
baseline_alloc_pinned (Baseline *self, gsize size, gpointer *data, GError **error)
{
  gboolean ok;

  if (!baseline_enter (self, error))
    return FALSE;
  ok = CALL (self, error, MemHostAlloc, data, size, 0);
  baseline_leave (self);
  return ok;
}

void
baseline_free_pinned (Baseline *self, gpointer data)
{
  if (data == NULL || !baseline_enter (self, NULL))
    return;
  self->MemFreeHost (data);
  baseline_leave (self);
}

gboolean
baseline_alloc_device (Baseline *self, gsize size, guint64 *address, GError **error)
{
  CUdeviceptr pointer = 0;
  gboolean ok = CALL (self, error, MemAlloc, &pointer, size);

  *address = pointer;
  return ok;
}

void
baseline_free_device (Baseline *self, guint64 address)
{
  if (address != 0)
    self->MemFree (address);
}

static gboolean
make_pool (Baseline *self, GError **error)
{
  const CUmemPoolProps properties = {
    .allocType = CU_MEM_ALLOCATION_TYPE_PINNED,
    .location = { .type = CU_MEM_LOCATION_TYPE_DEVICE, .id = self->device },
  };
  guint64 keep = G_MAXUINT64;

  return CALL (self, error, MemPoolCreate, &self->pool, &properties) &&
         CALL (self, error, MemPoolSetAttribute, self->pool, CU_MEMPOOL_ATTR_RELEASE_THRESHOLD, &keep);
}

gboolean
baseline_alloc_and_free (Baseline *self, gsize size, GError **error)
{
  CUdeviceptr pointer;

  return (self->pool != NULL || make_pool (self, error)) &&
         CALL (self, error, MemAllocFromPoolAsync, &pointer, size, self->pool, self->stream) &&
         CALL (self, error, MemFreeAsync, pointer, self->stream);
}
