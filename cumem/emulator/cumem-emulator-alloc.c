/* Device, managed, pinned and registered memory. By default no free waits for queued work, since none promises to. */
#include "config.h"

#include <stdlib.h>
#include <sys/mman.h>

#include "cumem/emulator/cumem-emulator-memory.h"
#include "cumem/emulator/cumem-emulator-work.h"

#define FREEING (EMU_IN_CONTEXT | EMU_UNSAFE | EMU_RELEASES | EMU_STALLS)
#define ALLOCATING (EMU_IN_CONTEXT | EMU_UNSAFE)

static guint64 host_used;

static void
release_device (EmuRegion *region)
{
  region->device->used -= region->range.size;
  emu_heap_free (region->range.start, region->range.size);
}

CUresult
emu_alloc_on_device (EmuContext *context, EmuRegionKind kind, gsize size, EmuRegion **region)
{
  EmuDevice *device = context->device;
  guint64 address;

  EMU_TRY (emu_device_charge (device, size));
  address = emu_heap_alloc (size);
  if (address == 0)
    {
      device->used -= size;
      return CUDA_ERROR_OUT_OF_MEMORY;
    }

  *region = g_new0 (EmuRegion, 1);
  emu_region_add (*region, kind, device, context, (EmuRange){ address, size }, release_device);
  return CUDA_SUCCESS;
}

static void
release_host (EmuRegion *region)
{
  host_used -= region->range.size;
  emu_poison (region->bytes, region->range.size);
  free (region->bytes);
}

/* From malloc, so that AddressSanitizer and Valgrind watch over it. */
static CUresult
alloc_on_host (EmuContext *context, EmuRegionKind kind, gsize size, void **bytes)
{
  if (size > emu_ram_size () - host_used ||
      posix_memalign (bytes, size < emu_page_size () ? EMU_ALIGNMENT : emu_page_size (), size) != 0)
    return CUDA_ERROR_OUT_OF_MEMORY;

  host_used += size;
  emu_poison (*bytes, size);
  emu_region_add (g_new0 (EmuRegion, 1), kind, context->device, context, (EmuRange){ (guintptr) *bytes, size },
                  release_host);
  return CUDA_SUCCESS;
}

static void
release_managed_space (EmuRegion *region)
{
  host_used -= region->range.size;
  emu_space_free (emu_space_find (region->range.start));
}

/* Managed memory that faults while the GPU is busy. */
static CUresult
alloc_managed_space (EmuContext *context, gsize size, void **bytes)
{
  const EmuSpace *space =
      size <= emu_ram_size () - host_used ? emu_space_new_mapped (emu_round_up (size, emu_page_size ()), TRUE) : NULL;

  if (space == NULL)
    return CUDA_ERROR_OUT_OF_MEMORY;

  host_used += size;
  emu_poison (space->bytes, size);
  emu_region_add (g_new0 (EmuRegion, 1), EMU_REGION_MANAGED, context->device, context,
                  (EmuRange){ space->range.start, size }, release_managed_space);
  *bytes = emu_pointer (space->range.start);
  return CUDA_SUCCESS;
}

CUresult
emu_MemAlloc (CUdeviceptr *address, size_t size)
{
  EMU_ENTER (ALLOCATING);
  EmuRegion *region;

  if (size == 0)
    return CUDA_ERROR_INVALID_VALUE;

  EMU_TRY (emu_alloc_on_device (call.context, EMU_REGION_DEVICE, size, &region));
  *address = region->range.start;
  return CUDA_SUCCESS;
}

CUresult
emu_MemAllocManaged (CUdeviceptr *address, size_t size, unsigned int flags)
{
  EMU_ENTER (ALLOCATING);
  void *bytes;

  if (!call.context->device->features.managed)
    return CUDA_ERROR_NOT_SUPPORTED;
  if (size == 0 || (flags != CU_MEM_ATTACH_GLOBAL && flags != CU_MEM_ATTACH_HOST))
    return CUDA_ERROR_INVALID_VALUE;

  EMU_TRY (call.context->device->features.concurrent_managed
               ? alloc_on_host (call.context, EMU_REGION_MANAGED, size, &bytes)
               : alloc_managed_space (call.context, size, &bytes));
  *address = (guintptr) bytes;
  return CUDA_SUCCESS;
}

/* The kinds are a set of bits. */
static CUresult
free_region (const EmuCall *call, guint64 address, guint kinds)
{
  EmuRegion *region = emu_region_find_base (address);

  if (address == 0)
    return call->fault;
  if (region == NULL || !(kinds & 1U << region->kind))
    return CUDA_ERROR_INVALID_VALUE;

  emu_object_destroy (&region->object);
  return call->fault;
}

CUresult
emu_MemFree (CUdeviceptr address)
{
  EMU_ENTER (FREEING);

  return free_region (&call, address, 1U << EMU_REGION_DEVICE | 1U << EMU_REGION_POOLED | 1U << EMU_REGION_MANAGED);
}

CUresult
emu_MemHostAlloc (void **bytes, size_t size, unsigned int flags)
{
  EMU_ENTER (ALLOCATING);

  if (flags & ~(guint) (CU_MEMHOSTALLOC_PORTABLE | CU_MEMHOSTALLOC_DEVICEMAP | CU_MEMHOSTALLOC_WRITECOMBINED))
    return CUDA_ERROR_INVALID_VALUE;

  *bytes = NULL;
  return size > 0 ? alloc_on_host (call.context, EMU_REGION_PINNED, size, bytes) : CUDA_SUCCESS;
}

CUresult
emu_MemFreeHost (void *bytes)
{
  EMU_ENTER (FREEING);

  return free_region (&call, (guintptr) bytes, 1U << EMU_REGION_PINNED);
}

/* Tests access by faulting the page in, which changes no byte. If the kernel is too old, the answer is yes. */
static gboolean
page_allows (guint64 address, gboolean read_only)
{
#ifdef MADV_POPULATE_WRITE
  int advice = read_only ? MADV_POPULATE_READ : MADV_POPULATE_WRITE;
  gpointer page = emu_pointer (address - address % emu_page_size ());

  return madvise (page, 1, advice) == 0 || madvise (page, 0, advice) != 0;
#else
  return TRUE;
#endif
}

static void
release_alias (EmuRegion *alias)
{
  gsize offset = alias->range.start % emu_page_size ();

  munmap (emu_pointer (alias->range.start - offset), offset + alias->range.size);
}

/* Private pages cannot be mapped twice, so the CPU can never touch these addresses. */
static CUresult
create_alias (EmuContext *context, void *bytes, gsize size, gboolean read_only, EmuRegion **alias)
{
  gsize offset = (guintptr) bytes % emu_page_size ();
  gpointer start = mmap (NULL, offset + size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);

  if (start == MAP_FAILED)
    return CUDA_ERROR_OUT_OF_MEMORY;

  *alias = g_new0 (EmuRegion, 1);
  emu_region_add (*alias, EMU_REGION_ALIAS, context->device, context, (EmuRange){ (guintptr) start + offset, size },
                  release_alias);
  (*alias)->bytes = bytes;
  (*alias)->read_only = read_only;
  return CUDA_SUCCESS;
}

static void
release_registered (EmuRegion *region)
{
  g_clear_pointer (&region->alias, emu_region_free);
}

CUresult
emu_MemHostRegister (void *bytes, size_t size, unsigned int flags)
{
  EMU_ENTER (ALLOCATING);
  guint64 address = (guintptr) bytes;
  gboolean read_only = (flags & CU_MEMHOSTREGISTER_READ_ONLY) != 0;
  EmuRegion *alias = NULL;
  EmuRegion *region;

  if (flags & ~(guint) (CU_MEMHOSTREGISTER_PORTABLE | CU_MEMHOSTREGISTER_DEVICEMAP | CU_MEMHOSTREGISTER_READ_ONLY))
    return CUDA_ERROR_INVALID_VALUE;
  if (read_only && !call.context->device->features.read_only_register)
    return CUDA_ERROR_NOT_SUPPORTED;
  if (size == 0 || !emu_host_is_mapped (address, size) || emu_space_find (address) != NULL)
    return CUDA_ERROR_INVALID_VALUE;

  region = emu_region_find (address, size);
  if (region != NULL)
    return region->kind == EMU_REGION_REGISTERED ? CUDA_ERROR_HOST_MEMORY_ALREADY_REGISTERED : CUDA_ERROR_INVALID_VALUE;
  if (!page_allows (address, read_only) || !page_allows (address + size - 1, read_only))
    return CUDA_ERROR_INVALID_VALUE;

  if (!call.context->device->features.register_same_address)
    EMU_TRY (create_alias (call.context, bytes, size, read_only, &alias));

  region = g_new0 (EmuRegion, 1);
  region->alias = alias;
  region->read_only = read_only;
  emu_region_add (region, EMU_REGION_REGISTERED, call.context->device, call.context, (EmuRange){ address, size },
                  release_registered);
  return CUDA_SUCCESS;
}

CUresult
emu_MemHostUnregister (void *bytes)
{
  EMU_ENTER (FREEING);

  if (emu_region_find ((guintptr) bytes, 1) == NULL)
    return CUDA_ERROR_HOST_MEMORY_NOT_REGISTERED;

  return free_region (&call, (guintptr) bytes, 1U << EMU_REGION_REGISTERED);
}

CUresult
emu_MemHostGetDevicePointer (CUdeviceptr *address, void *bytes, unsigned int flags)
{
  EMU_ENTER (EMU_IN_CONTEXT);
  const EmuRegion *region = emu_region_find ((guintptr) bytes, 1);

  if (flags != 0 || region == NULL || !emu_region_is_host (region))
    return CUDA_ERROR_INVALID_VALUE;

  *address = emu_region_get_device_address (region, (guintptr) bytes);
  return CUDA_SUCCESS;
}

static CUresult
check_managed (const EmuCall *call, CUdeviceptr address, gsize size)
{
  const EmuRegion *region = emu_region_find (address, 1);

  if (size == 0 || region == NULL || region->kind != EMU_REGION_MANAGED ||
      !emu_regions_allow (call->context, address, size, EMU_USE_READ))
    return CUDA_ERROR_INVALID_VALUE;

  return CUDA_SUCCESS;
}

static CUresult
check_migration_target (CUdevice id)
{
  const EmuDevice *device = emu_device_find (id);

  return id == CU_DEVICE_CPU || (device != NULL && device->features.concurrent_managed) ? CUDA_SUCCESS
                                                                                        : CUDA_ERROR_INVALID_DEVICE;
}

/* Managed memory never migrates here, so this and advice only check their arguments. */
CUresult
emu_MemPrefetchAsync (CUdeviceptr address, size_t size, CUdevice target, CUstream stream)
{
  EMU_ENTER (EMU_IN_CONTEXT);

  EMU_TRY (emu_call_use_stream (&call, stream));
  EMU_TRY (check_managed (&call, address, size));
  EMU_TRY (check_migration_target (target));
  EMU_TRY (check_migration_target (call.context->device->id));
  return emu_queue_submit (call.stream, g_new0 (EmuOperation, 1));
}

CUresult
emu_MemAdvise (CUdeviceptr address, size_t size, CUmem_advise advice, CUdevice target)
{
  EMU_ENTER (EMU_IN_CONTEXT);

  EMU_TRY (check_managed (&call, address, size));
  switch (advice)
    {
    case CU_MEM_ADVISE_SET_READ_MOSTLY:
    case CU_MEM_ADVISE_UNSET_READ_MOSTLY:
    case CU_MEM_ADVISE_UNSET_PREFERRED_LOCATION:
      return CUDA_SUCCESS;
    case CU_MEM_ADVISE_SET_PREFERRED_LOCATION:
    case CU_MEM_ADVISE_SET_ACCESSED_BY:
    case CU_MEM_ADVISE_UNSET_ACCESSED_BY:
      return check_migration_target (target);
    default:
      return CUDA_ERROR_INVALID_VALUE;
    }
}
