/* The driver's contract for allocation, registration, pools and virtual memory. */
#include "config.h"

#include <fcntl.h>
#include <glib/gstdio.h>
#include <sys/mman.h>
#include <unistd.h>

#include "tests/driver/fixture.h"

#define GRANULE (2 * MIB)
#define FD CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR

static const CUmemLocation device_0 = { CU_MEM_LOCATION_TYPE_DEVICE, 0 };

typedef struct
{
  CUcontext context;
  guint type;
  guint managed;
  CUdeviceptr device;
  void *host;
  CUdeviceptr start;
  size_t size;
  int ordinal;
} Pointer;

static Pointer
describe (CUdeviceptr address)
{
  CUpointer_attribute attributes[] = { CU_POINTER_ATTRIBUTE_CONTEXT,      CU_POINTER_ATTRIBUTE_MEMORY_TYPE,
                                       CU_POINTER_ATTRIBUTE_IS_MANAGED,   CU_POINTER_ATTRIBUTE_DEVICE_POINTER,
                                       CU_POINTER_ATTRIBUTE_HOST_POINTER, CU_POINTER_ATTRIBUTE_RANGE_START_ADDR,
                                       CU_POINTER_ATTRIBUTE_RANGE_SIZE,   CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL };
  Pointer p = { 0 };
  void *values[] = { &p.context, &p.type, &p.managed, &p.device, &p.host, &p.start, &p.size, &p.ordinal };

  ok (PointerGetAttributes (G_N_ELEMENTS (attributes), attributes, values, address));
  return p;
}

static gboolean
require (CUdevice_attribute attribute)
{
  int value = 0;

  ok (DeviceGetAttribute (&value, attribute, 0));
  if (!value)
    g_test_skip_printf ("The device lacks attribute %u", attribute);
  return value;
}

static void
test_alloc_sizes (void)
{
  CUdeviceptr addresses[3];
  void *bytes = NULL;

  gives (MemAlloc (addresses, 0), INVALID_VALUE);
  gives (MemAllocManaged (addresses, 0, CU_MEM_ATTACH_GLOBAL), INVALID_VALUE);
  gives (MemAlloc (addresses, (gsize) 1 << 46), OUT_OF_MEMORY);
  ok (MemHostAlloc (&bytes, 0, 0));
  equal (bytes, NULL);

  for (gsize i = 0; i < G_N_ELEMENTS (addresses); i++)
    {
      ok (MemAlloc (&addresses[i], i + 1));
      equal (addresses[i] % 256, 0);
    }
  for (gsize i = 0; i < G_N_ELEMENTS (addresses); i++)
    ok (MemFree (addresses[i]));
}

static void
test_alloc_free (void)
{
  CUdeviceptr address = 0;

  ok (MemFree (0));
  ok (MemFreeHost (NULL));
  gives (MemFree (gpu + 256), INVALID_VALUE);
  gives (MemFreeHost (pageable), INVALID_VALUE);
  ok (MemAlloc (&address, 1));
  ok (MemFree (address));
  gives (MemFree (address), INVALID_VALUE);
}

static void
test_pointer_device (void)
{
  Pointer p = describe (gpu + 5);

  equal (p.context, context);
  equal (p.type, CU_MEMORYTYPE_DEVICE);
  equal (p.managed, FALSE);
  equal (p.device, gpu + 5);
  equal (p.host, NULL);
  equal (p.start, gpu);
  equal (p.size, SIZE);
  equal (p.ordinal, 0);
}

static void
test_pointer_pinned (void)
{
  Pointer p = describe (ADDRESS (pinned + 5));

  equal (p.context, context);
  equal (p.type, CU_MEMORYTYPE_HOST);
  equal (p.device, pinned + 5);
  equal (p.host, pinned + 5);
  equal (p.start, pinned);
  equal (p.size, SIZE);
}

static void
test_pointer_unknown (void)
{
  Pointer p = describe (ADDRESS (pageable));
  CUdeviceptr address;

  equal (p.context, NULL);
  equal (p.type, 0);
  equal (p.device, 0);
  equal (p.size, 0);
  gives (MemHostGetDevicePointer (&address, pageable, 0), INVALID_VALUE);
}

static void
test_managed (void)
{
  CUdeviceptr address = 0;
  Pointer p;

  if (!require (CU_DEVICE_ATTRIBUTE_CONCURRENT_MANAGED_ACCESS) ||
      !ok (MemAllocManaged (&address, SIZE, CU_MEM_ATTACH_GLOBAL)))
    return;

  p = describe (address);
  equal (p.type, CU_MEMORYTYPE_DEVICE);
  equal (p.managed, TRUE);
  equal (p.host, address);
  equal (p.size, SIZE);

  ok (MemAdvise (address + 1, 10, CU_MEM_ADVISE_SET_PREFERRED_LOCATION, 0));
  ok (MemPrefetchAsync (address, SIZE, 0, stream));
  ok (MemsetD8Async (address, 7, SIZE, stream));
  ok (MemPrefetchAsync (address + 1, 10, CU_DEVICE_CPU, stream));
  ok (StreamSynchronize (stream));
  holds (is_filled ((guint8 *) address, SIZE, 7));
  gives (MemPrefetchAsync (address, 0, 0, stream), INVALID_VALUE);
  gives (MemPrefetchAsync (gpu, SIZE, 0, stream), INVALID_VALUE);
  ok (MemFree (address));
}

static void
test_register_ranges (void)
{
  ok (MemHostRegister (pageable + 3, 100, 0));
  ok (MemHostRegister (pageable + 1000, 100, 0));
  gives (MemHostRegister (pageable + 3, 100, 0), HOST_MEMORY_ALREADY_REGISTERED);
  gives (MemHostRegister (pageable + 50, 100, 0), HOST_MEMORY_ALREADY_REGISTERED);
  gives (MemHostRegister (pageable, SIZE, 0), HOST_MEMORY_ALREADY_REGISTERED);
  gives (MemHostUnregister (pageable + 4), INVALID_VALUE);
  ok (MemHostUnregister (pageable + 3));
  ok (MemHostUnregister (pageable + 1000));
  gives (MemHostUnregister (pageable + 3), HOST_MEMORY_NOT_REGISTERED);
}

static void
test_register_refusals (void)
{
  gives (MemHostRegister (pageable, 0, 0), INVALID_VALUE);
  gives (MemHostRegister (pinned, SIZE, 0), INVALID_VALUE);
}

static void
test_register_extent (void)
{
  CUdeviceptr address = 0;
  Pointer p;

  ok (MemHostRegister (pageable + 300, 100, CU_MEMHOSTREGISTER_PORTABLE | CU_MEMHOSTREGISTER_DEVICEMAP));
  p = describe (ADDRESS (pageable + 301));
  equal (p.type, CU_MEMORYTYPE_HOST);
  equal (p.start, pageable + 300);
  equal (p.size, 100);
  equal (describe (ADDRESS (pageable + 299)).type, 0);
  equal (describe (ADDRESS (pageable + 400)).type, 0);
  ok (MemHostGetDevicePointer (&address, pageable + 301, 0));
  equal (address, p.device);
  ok (MemHostUnregister (pageable + 300));
}

static void
test_register_partial_copies (void)
{
  ok (MemHostRegister (pageable + 4096, 4096, 0));
  ok (MemHostRegister (pageable + 8192, 4096, 0));
  gives (MemcpyAsync (gpu, ADDRESS (pageable + 8192), 4097, stream), INVALID_VALUE);
  gives (MemcpyAsync (gpu, ADDRESS (pageable + 4096), 8192, stream), INVALID_VALUE);
  ok (MemcpyAsync (gpu, ADDRESS (pageable), SIZE, stream));
  ok (MemcpyAsync (ADDRESS (pageable), gpu, SIZE, stream));
  ok (StreamSynchronize (stream));
  ok (MemHostUnregister (pageable + 4096));
  ok (MemHostUnregister (pageable + 8192));
}

static void
test_register_read_only (void)
{
  g_autofree char *path = NULL;
  void *mapping;
  int fd;

  if (!require (CU_DEVICE_ATTRIBUTE_READ_ONLY_HOST_REGISTER_SUPPORTED))
    return;

  fd = g_file_open_tmp (NULL, &path, NULL);
  memset (pageable, 9, SIZE);
  equal (write (fd, pageable, SIZE), SIZE);
  mapping = mmap (NULL, SIZE, PROT_READ, MAP_PRIVATE, fd, 0);
  close (fd);
  g_unlink (path);

  gives (MemHostRegister (mapping, SIZE, 0), INVALID_VALUE);
  ok (MemHostRegister (mapping, SIZE, CU_MEMHOSTREGISTER_READ_ONLY));
  ok (MemcpyAsync (gpu, ADDRESS (mapping), SIZE, stream));
  holds (reads_as (gpu, SIZE, 9));
  ok (MemHostUnregister (mapping));
  munmap (mapping, SIZE);
}

static CUmemoryPool
pool_new (void)
{
  CUmemPoolProps properties = { .allocType = CU_MEM_ALLOCATION_TYPE_PINNED, .location = device_0 };
  CUmemoryPool pool = NULL;

  if (require (CU_DEVICE_ATTRIBUTE_MEMORY_POOLS_SUPPORTED))
    ok (MemPoolCreate (&pool, &properties));
  return pool;
}

static void
test_pool_allocations (void)
{
  CUmemoryPool pool = pool_new ();
  CUdeviceptr address = 1;
  Pointer p;

  if (pool == NULL)
    return;

  ok (MemAllocFromPoolAsync (&address, 0, pool, stream));
  equal (address, 0);
  gives (MemAllocFromPoolAsync (&address, (gsize) 1 << 46, pool, stream), OUT_OF_MEMORY);
  ok (MemAllocFromPoolAsync (&address, 1024, pool, stream));
  equal (address % 256, 0);

  p = describe (address + 1);
  equal (p.context, NULL);
  equal (p.type, CU_MEMORYTYPE_DEVICE);
  equal (p.start, address);
  equal (p.size, 1024);

  /* An allocation outlives its pool. */
  ok (MemPoolDestroy (pool));
  ok (MemsetD8Async (address, 3, 1024, stream));
  holds (reads_as (address, 1024, 3));
  ok (MemFreeAsync (address, stream));
}

static gsize
get_free_size (void)
{
  size_t free_size = 0;
  size_t total;

  ok (MemGetInfo (&free_size, &total));
  return free_size;
}

static void
test_pool_threshold (void)
{
  CUmemoryPool pool = pool_new ();
  cuuint64_t threshold = G_MAXUINT64;
  gsize size = 512 * MIB;
  CUdeviceptr address = 0;
  gboolean returned = FALSE;

  if (pool == NULL)
    return;

  ok (MemPoolSetAttribute (pool, CU_MEMPOOL_ATTR_RELEASE_THRESHOLD, &threshold));

  /* The figure is the whole device's, and another process may allocate just between the two readings. */
  for (int attempt = 0; attempt < 5 && !returned; attempt++)
    {
      gsize held;

      ok (MemAllocFromPoolAsync (&address, size, pool, stream));
      ok (MemFreeAsync (address, stream));
      ok (StreamSynchronize (stream));
      held = get_free_size ();
      ok (MemPoolTrimTo (pool, 0));
      returned = get_free_size () >= held + size / 2;
    }
  holds (returned);
  ok (MemPoolDestroy (pool));
}

static CUmemGenericAllocationHandle
physical_new (gsize size, CUmemAllocationHandleType type)
{
  CUmemAllocationProp properties = { CU_MEM_ALLOCATION_TYPE_PINNED, type, device_0 };
  CUmemGenericAllocationHandle handle = 0;

  ok (MemCreate (&handle, size, &properties, 0));
  return handle;
}

static CUdeviceptr
reserve (gsize size)
{
  CUdeviceptr address = 0;

  if (require (CU_DEVICE_ATTRIBUTE_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR_SUPPORTED))
    ok (MemAddressReserve (&address, size, 0, 0, 0));
  return address;
}

/* The mapping keeps the memory. */
static void
map_and_release (CUdeviceptr address, CUmemGenericAllocationHandle handle)
{
  CUmemAccessDesc grant = { device_0, CU_MEM_ACCESS_FLAGS_PROT_READWRITE };

  ok (MemMap (address, GRANULE, 0, handle, 0));
  ok (MemRelease (handle));
  ok (MemSetAccess (address, GRANULE, &grant, 1));
}

static void
test_virtual_adjacent (void)
{
  CUdeviceptr address = reserve (3 * GRANULE);
  CUdeviceptr across = address + GRANULE - 100;
  Pointer p;

  if (address == 0)
    return;

  map_and_release (address, physical_new (GRANULE, CU_MEM_HANDLE_TYPE_NONE));
  map_and_release (address + GRANULE, physical_new (GRANULE, CU_MEM_HANDLE_TYPE_NONE));
  ok (MemsetD8Async (across, 5, 200, stream));
  holds (reads_as (across, 200, 5));

  p = describe (address + GRANULE);
  equal (p.type, CU_MEMORYTYPE_DEVICE);
  equal (p.context, NULL);
  equal (p.start, address);
  equal (p.size, 3 * GRANULE);

  ok (MemUnmap (address, 2 * GRANULE));
  ok (MemAddressFree (address, 3 * GRANULE));
}

static void
test_virtual_refusals (void)
{
  CUmemAllocationProp properties = { CU_MEM_ALLOCATION_TYPE_PINNED, CU_MEM_HANDLE_TYPE_NONE, device_0 };
  CUdeviceptr address = reserve (4 * GRANULE);
  CUmemGenericAllocationHandle handle;
  size_t granularity = 0;
  int fd;

  if (address == 0)
    return;

  ok (MemGetAllocationGranularity (&granularity, &properties, CU_MEM_ALLOC_GRANULARITY_MINIMUM));
  equal (granularity, GRANULE);
  gives (MemCreate (&handle, 4096, &properties, 0), INVALID_VALUE);

  handle = physical_new (2 * GRANULE, CU_MEM_HANDLE_TYPE_NONE);
  gives (MemExportToShareableHandle (&fd, handle, FD, 0), INVALID_VALUE);
  if (!gives (MemMap (address, GRANULE, 0, handle, 0), NOT_SUPPORTED))
    cu->MemUnmap (address, GRANULE);
  if (!gives (MemMap (address, 3 * GRANULE, 0, handle, 0), NOT_SUPPORTED))
    cu->MemUnmap (address, 3 * GRANULE);
  ok (MemMap (address, 2 * GRANULE, 0, handle, 0));
  gives (MemMap (address, 2 * GRANULE, 0, handle, 0), INVALID_VALUE);
  gives (MemUnmap (address, GRANULE), INVALID_VALUE);
  gives (MemAddressFree (address, 4 * GRANULE), INVALID_VALUE);

  ok (MemUnmap (address, 2 * GRANULE));
  ok (MemRelease (handle));
  ok (MemAddressFree (address, 4 * GRANULE));
}

static void
test_virtual_share (void)
{
  CUdeviceptr address = reserve (2 * GRANULE);
  CUmemGenericAllocationHandle handle;
  int fd = -1;

  if (address == 0)
    return;

  handle = physical_new (GRANULE, FD);
  ok (MemExportToShareableHandle (&fd, handle, FD, 0));
  map_and_release (address, handle);
  ok (MemsetD8Async (address, 6, SIZE, stream));
  ok (StreamSynchronize (stream));
  ok (MemUnmap (address, GRANULE));

  /* The descriptor alone has kept the memory, and the import leaves it open. */
  if (ok (MemImportFromShareableHandle (&handle, GINT_TO_POINTER (fd), FD)))
    {
      equal (close (fd), 0);
      map_and_release (address + GRANULE, handle);
      holds (reads_as (address + GRANULE, SIZE, 6));
      ok (MemUnmap (address + GRANULE, GRANULE));
    }
  ok (MemAddressFree (address, 2 * GRANULE));
}

static void
test_virtual_import_other (void)
{
  CUmemGenericAllocationHandle handle;
  int fds[3];

  if (!require (CU_DEVICE_ATTRIBUTE_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR_SUPPORTED))
    return;

  equal (pipe (fds), 0);
  fds[2] = memfd_create ("test", MFD_ALLOW_SEALING);
  equal (ftruncate (fds[2], GRANULE), 0);
  equal (fcntl (fds[2], F_ADD_SEALS, F_SEAL_SHRINK | F_SEAL_GROW | F_SEAL_SEAL), 0);
  for (gsize i = 0; i < G_N_ELEMENTS (fds); i++)
    {
      gives (MemImportFromShareableHandle (&handle, GINT_TO_POINTER (fds[i]), FD), UNKNOWN);
      close (fds[i]);
    }
}

int
main (int argc, char **argv)
{
  init_driver_tests (&argc, &argv);
  add ("/driver/alloc/sizes", test_alloc_sizes);
  add ("/driver/alloc/free", test_alloc_free);
  add ("/driver/pointer/device", test_pointer_device);
  add ("/driver/pointer/pinned", test_pointer_pinned);
  add ("/driver/pointer/unknown", test_pointer_unknown);
  add ("/driver/managed", test_managed);
  add ("/driver/register/ranges", test_register_ranges);
  add ("/driver/register/refusals", test_register_refusals);
  add ("/driver/register/extent", test_register_extent);
  add ("/driver/register/partial-copies", test_register_partial_copies);
  add ("/driver/register/read-only", test_register_read_only);
  add ("/driver/pool/allocations", test_pool_allocations);
  add ("/driver/pool/threshold", test_pool_threshold);
  add ("/driver/virtual/adjacent", test_virtual_adjacent);
  add ("/driver/virtual/refusals", test_virtual_refusals);
  add ("/driver/virtual/share", test_virtual_share);
  add ("/driver/virtual/import-other", test_virtual_import_other);
  return g_test_run ();
}
