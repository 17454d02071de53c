#include "config.h"

#include <glib/gi18n-lib.h>
#include <inttypes.h>
#include <sys/mman.h>
#include <unistd.h>

#include "cumem/base/cumem-process.h"
#include "cumem/core/backing/cumem-allocate.h"
#include "cumem/core/backing/cumem-borrow.h"
#include "cumem/core/order/cumem-block.h"
#include "cumem/core/order/cumem-leaks.h"
#include "cumem/core/order/cumem-registry.h"
#include "cumem/host/cumem-host-limits.h"

typedef struct
{
  CumemMemoryKind kind;
  int ordinal;
  CUdeviceptr device_address;
  void *host_pointer;
  guint64 end; /* of the allocation or mapping; 0 if the driver does not say */
} AddressInfo;

static CUresult
look_up (CumemGpu *gpu, guint64 address, AddressInfo *info)
{
  CUpointer_attribute names[] = {
    CU_POINTER_ATTRIBUTE_MEMORY_TYPE,    CU_POINTER_ATTRIBUTE_IS_MANAGED,       CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL,
    CU_POINTER_ATTRIBUTE_DEVICE_POINTER, CU_POINTER_ATTRIBUTE_RANGE_START_ADDR, CU_POINTER_ATTRIBUTE_RANGE_SIZE,
    CU_POINTER_ATTRIBUTE_HOST_POINTER,
  };
  unsigned int type = 0, managed = 0;
  CUdeviceptr start = 0;
  size_t size = 0;
  void *values[] = { &type, &managed, &info->ordinal, &info->device_address, &start, &size, &info->host_pointer };
  CUresult result;

  *info = (AddressInfo){ CUMEM_MEMORY_KIND_HOST };
  result = gpu->driver->PointerGetAttributes (G_N_ELEMENTS (names), names, values, address);
  if (result != CUDA_SUCCESS || type == 0)
    return result;

  info->kind = managed                      ? CUMEM_MEMORY_KIND_MANAGED
               : type == CU_MEMORYTYPE_HOST ? CUMEM_MEMORY_KIND_PINNED
                                            : CUMEM_MEMORY_KIND_DEVICE;
  info->end = address >= start && address - start < size ? start + size : 0;
  return CUDA_SUCCESS;
}

CumemMemoryKind
cumem_address_get_kind (CumemGpu *gpu, guint64 address)
{
  g_auto (CumemScope) scope = { 0 };
  AddressInfo info = { CUMEM_MEMORY_KIND_HOST };

  if (cumem_scope_enter (&scope, gpu, NULL))
    look_up (gpu, address, &info);
  return info.kind;
}

static gboolean
fail_borrow (const CumemSpan *span, CumemError code, const char *reason, GError **error)
{
  /* Translators: %s is a clause about the bytes, such as "they are device memory". */
  g_set_error (error, CUMEM_ERROR, code, _ ("Cannot borrow %zu bytes at 0x%" PRIx64 ": %s"), span->size, span->address,
               reason);
  return FALSE;
}

/* Whether bytes that really are of one kind can be used as another. */
static gboolean
check_kind (const CumemSpan *span, CumemMemoryKind wanted, CumemMemoryKind actual, GError **error)
{
  gboolean locked = actual == CUMEM_MEMORY_KIND_PINNED || actual == CUMEM_MEMORY_KIND_REGISTERED;

  switch (wanted)
    {
    case CUMEM_MEMORY_KIND_HOST:
      return actual != CUMEM_MEMORY_KIND_DEVICE ||
             fail_borrow (span, CUMEM_ERROR_INVALID_ARGUMENT, _ ("they are device memory"), error);
    case CUMEM_MEMORY_KIND_REGISTERED:
      return cumem_kind_is_on_host (actual) ||
             fail_borrow (span, CUMEM_ERROR_INVALID_ARGUMENT, _ ("only ordinary memory can be registered"), error);
    case CUMEM_MEMORY_KIND_PINNED:
      return locked || fail_borrow (span, CUMEM_ERROR_INVALID_ARGUMENT,
                                    _ ("they are not page-locked; register them instead"), error);
    case CUMEM_MEMORY_KIND_DEVICE:
      return !cumem_kind_is_on_host (actual) ||
             fail_borrow (span, CUMEM_ERROR_INVALID_ARGUMENT, _ ("they are not device memory"), error);
    case CUMEM_MEMORY_KIND_MANAGED:
    default:
      return actual == CUMEM_MEMORY_KIND_MANAGED ||
             fail_borrow (span, CUMEM_ERROR_INVALID_ARGUMENT, _ ("they are not managed memory"), error);
    }
}

static gboolean
fail_other_device (const CumemSpan *span, GError **error)
{
  return fail_borrow (span, CUMEM_ERROR_INVALID_ARGUMENT, _ ("they are on another GPU; use a context on that GPU"),
                      error);
}

static gboolean
fail_overrun (const CumemSpan *span, GError **error)
{
  return fail_borrow (span, CUMEM_ERROR_OUT_OF_RANGE, _ ("they reach past the end of their allocation"), error);
}

/* Follows the range through the driver's allocations, since it may be several that adjoin. */
static gboolean
check_extent (CumemGpu *gpu, const CumemSpan *span, const AddressInfo *first, GError **error)
{
  guint64 last = span->address + span->size - 1;
  AddressInfo info = *first;

  for (guint64 next = span->address; next < last && info.end <= last;)
    {
      next = info.end != 0 ? info.end : last;
      if (!cumem_gpu_check (gpu, look_up (gpu, next, &info), N_ ("Cannot look up an address"), error))
        return FALSE;
      if (info.kind != first->kind)
        return fail_overrun (span, error);
    }
  return TRUE;
}

static gboolean
check_mapped (const CumemSpan *span, GError **error)
{
  guint64 start = span->address - span->address % sysconf (_SC_PAGESIZE);

  return msync ((void *) (guintptr) start, span->address + span->size - start, MS_ASYNC) == 0 ||
         fail_borrow (span, CUMEM_ERROR_INVALID_ARGUMENT, _ ("the range is not fully mapped in this process"), error);
}

/* The pages may be resident already, so only what can never fit is refused. */
static gboolean
check_lockable (const CumemSpan *span, GError **error)
{
  return span->size <= cumem_host_get_ram () ||
         fail_borrow (span, CUMEM_ERROR_OUT_OF_MEMORY, _ ("the range is larger than the RAM; register smaller parts"),
                      error);
}

static void
unregister (CumemBlock *block)
{
  block->gpu->driver->MemHostUnregister ((void *) (guintptr) block->address);
}

static const CumemBacking registered_backing = { .free = unregister };

static CumemBlock *
register_span (CumemGpu *gpu, const CumemSpan *span, CumemAccess access, GError **error)
{
  CUdeviceptr device_address = 0;
  CUresult result = cumem_host_register (gpu, cumem_span_get_pointer (span), span->size, 0, &device_address);
  CumemBlock *block;

  /* READ_ONLY is only the second attempt, because it would pin the shared zero page in place of bytes that their owner
   * has not written yet. */
  if (result != CUDA_SUCCESS && result != CUDA_ERROR_HOST_MEMORY_ALREADY_REGISTERED && !(access & CUMEM_ACCESS_WRITE))
    result = cumem_host_register (gpu, cumem_span_get_pointer (span), span->size, CU_MEMHOSTREGISTER_READ_ONLY,
                                  &device_address);
  if (result != CUDA_SUCCESS)
    {
      cumem_driver_fail (gpu->driver, result, error, _ ("Cannot register %zu bytes at 0x%" PRIx64), span->size,
                         span->address);
      return NULL;
    }

  block = cumem_block_new (gpu, CUMEM_MEMORY_KIND_REGISTERED, span->address, span->size, &registered_backing, NULL);
  block->device_address = device_address;
  return block;
}

/* Borrows bytes that lie in no live block of the right kind. */
static CumemBlock *
borrow_new (CumemGpu *gpu, CumemMemoryKind kind, const CumemSpan *span, CumemAccess access, GError **error)
{
  g_auto (CumemScope) scope = { 0 };
  CumemBlock *block;
  AddressInfo info;

  if (!cumem_scope_enter (&scope, gpu, error) ||
      !cumem_gpu_check (gpu, look_up (gpu, span->address, &info), N_ ("Cannot look up an address"), error) ||
      !check_kind (span, kind, info.kind, error))
    return NULL;

  if (kind == CUMEM_MEMORY_KIND_REGISTERED)
    {
      if (info.kind == CUMEM_MEMORY_KIND_HOST)
        return check_mapped (span, error) && check_lockable (span, error) ? register_span (gpu, span, access, error)
                                                                          : NULL;

      fail_borrow (span, CUMEM_ERROR_ALREADY_REGISTERED,
                   _ ("some or all are page-locked already; borrow those as pinned memory"), error);
      return NULL;
    }

  /* Someone else's registration may end before these bytes do, so as host memory they stay pageable. */
  if (kind == CUMEM_MEMORY_KIND_HOST && info.kind != CUMEM_MEMORY_KIND_MANAGED)
    return check_mapped (span, error) ? cumem_block_new (gpu, kind, span->address, span->size, NULL, NULL) : NULL;

  if (!check_extent (gpu, span, &info, error) ||
      (info.kind == CUMEM_MEMORY_KIND_DEVICE && info.ordinal != gpu->device_info.device &&
       !fail_other_device (span, error)))
    return NULL;

  block = cumem_block_new (gpu, info.kind, span->address, span->size, NULL, NULL);
  if (info.kind == CUMEM_MEMORY_KIND_PINNED)
    block->device_address = info.device_address;
  return block;
}

/* Borrows bytes that lie inside a live block. That block becomes the root, so the two share one history. */
static CumemBlock *
borrow_inside (CumemGpu *gpu, CumemMemoryKind kind, const CumemSpan *span, CumemAccess access, GError **error)
{
  CumemBlock *root = span->block;
  CumemBlock *block;

  if (!(kind == CUMEM_MEMORY_KIND_PINNED && cumem_block_is_pinned_managed (root)) &&
      !check_kind (span, kind, root->kind, error))
    return NULL;
  if (root->kind == CUMEM_MEMORY_KIND_DEVICE &&
      (root->gpu->driver != gpu->driver || root->gpu->device_info.device != gpu->device_info.device))
    {
      fail_other_device (span, error);
      return NULL;
    }
  if (span->address + span->size > root->address + cumem_block_get_backed_size (root))
    {
      fail_overrun (span, error);
      return NULL;
    }
  if (root->read_only && root->backing != NULL && (access & CUMEM_ACCESS_WRITE))
    {
      fail_borrow (span, CUMEM_ERROR_READ_ONLY, _ ("they are part of memory that the GPU may only read"), error);
      return NULL;
    }

  block = cumem_block_new (gpu, root->kind, span->address, span->size, NULL, NULL);
  block->device_address = cumem_span_get_device_address (span, root->gpu);
  block->root = cumem_block_ref (root);
  return block;
}

static gboolean
can_be_root (const CumemBlock *block, CumemGpu *gpu, CumemMemoryKind kind)
{
  if (block->kind == CUMEM_MEMORY_KIND_HOST)
    return kind == CUMEM_MEMORY_KIND_HOST;
  return block->kind == CUMEM_MEMORY_KIND_DEVICE || block->gpu->driver == gpu->driver;
}

/* Registered memory may have a second address for kernels. Its block always has the CPU's. */
static gboolean
use_host_address (CumemGpu *gpu, CumemSpan *span, GError **error)
{
  g_auto (CumemScope) scope = { 0 };
  AddressInfo info;

  if (gpu->device_info.register_keeps_address || span->size == 0)
    return TRUE;
  if (!cumem_scope_enter (&scope, gpu, error) ||
      !cumem_gpu_check (gpu, look_up (gpu, span->address, &info), N_ ("Cannot look up an address"), error))
    return FALSE;

  if (info.kind == CUMEM_MEMORY_KIND_PINNED && info.host_pointer != NULL)
    span->address = (guintptr) info.host_pointer;
  return TRUE;
}

CumemBlock *
cumem_block_borrow (CumemGpu *gpu, CumemMemoryKind kind, guint64 address, gsize size, CumemAccess access,
                    GDestroyNotify release, gpointer owner, GError **error)
{
  g_auto (CumemSpan) span = { NULL, address, size };
  CumemBlock *block;

  if (!cumem_process_check (error))
    return NULL;
  if (size > 0 && (address == 0 || size > G_MAXSSIZE || address > G_MAXUINT64 - size))
    {
      fail_borrow (&span, CUMEM_ERROR_INVALID_ARGUMENT,
                   address == 0 ? _ ("the address is NULL") : _ ("the range does not fit in the address space"), error);
      return NULL;
    }

  if (!use_host_address (gpu, &span, error))
    return NULL;

  span.block = cumem_registry_find (span.address, size);
  if (size == 0)
    block = cumem_block_new (gpu, kind, address, 0, NULL, NULL);
  else if (span.block != NULL && can_be_root (span.block, gpu, kind))
    block = borrow_inside (gpu, kind, &span, access, error);
  else
    block = borrow_new (gpu, kind, &span, access, error);
  if (block == NULL)
    return NULL;

  block->borrowed = TRUE;
  block->read_only = !(access & CUMEM_ACCESS_WRITE);
  block->release = release;
  block->owner = owner;
  if (block->root != block)
    return block;

  block->container = g_steal_pointer (&span.block);
  cumem_leaks_note (block);
  return cumem_block_publish (block);
}
