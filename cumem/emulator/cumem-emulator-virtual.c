/* The virtual memory API. Shareable memory is a sealed memfd that ends with a trailer. */
#include "config.h"

#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cumem/emulator/cumem-emulator-memory.h"

#define GRANULARITY ((gsize) 2 * 1024 * 1024)
#define SEALS (F_SEAL_SHRINK | F_SEAL_GROW | F_SEAL_SEAL)
#define MAGIC "Cumem emulator1"

typedef struct
{
  char magic[sizeof MAGIC];
  CUuuid uuid;
} Trailer;

/* A GRcBox, which its handle and each mapping hold. */
typedef struct
{
  EmuObject object;
  EmuDevice *device;
  EmuPages pages;
  gboolean shareable;
  gboolean imported; /* and so counted by its exporter */
} Physical;

typedef struct
{
  EmuRegion region;
  Physical *physical;
} Mapping;

typedef struct
{
  EmuObject object;
  EmuSpace *space;
  guint n_mappings;
} Reservation;

static void
clear_physical (gpointer data)
{
  Physical *physical = data;

  if (!physical->imported)
    physical->device->used -= physical->pages.size;
  emu_pages_clear (&physical->pages);
  emu_device_unref (physical->device);
}

static void
destroy_physical (EmuObject *object)
{
  g_rc_box_release_full (object, clear_physical);
}

static void
destroy_reservation (EmuObject *object)
{
  emu_space_free (((Reservation *) object)->space);
  g_free (object);
}

static const EmuClass physical_class = { .counted = TRUE, .destroy = destroy_physical };
static const EmuClass reservation_class = { .counted = TRUE, .destroy = destroy_reservation };

static gboolean
is_granular (guint64 size)
{
  return size > 0 && size % GRANULARITY == 0;
}

static CUresult
check_properties (const CUmemAllocationProp *properties, EmuDevice **device)
{
  *device = emu_device_find_by_location (&properties->location);
  if (*device == NULL || properties->type != CU_MEM_ALLOCATION_TYPE_PINNED)
    return CUDA_ERROR_INVALID_VALUE;
  if (!(*device)->features.virtual_memory ||
      (properties->requestedHandleTypes & ~(guint) CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR))
    return CUDA_ERROR_NOT_SUPPORTED;

  return CUDA_SUCCESS;
}

CUresult
emu_MemGetAllocationGranularity (size_t *granularity, const CUmemAllocationProp *properties,
                                 CUmemAllocationGranularity_flags option)
{
  EMU_ENTER (EMU_PLAIN);
  EmuDevice *device;

  EMU_TRY (check_properties (properties, &device));
  *granularity = GRANULARITY;
  return CUDA_SUCCESS;
}

CUresult
emu_MemAddressReserve (CUdeviceptr *address, size_t size, size_t alignment, CUdeviceptr hint, unsigned long long flags)
{
  EMU_ENTER (EMU_PLAIN);
  Reservation *reservation;
  EmuSpace *space;

  if (!is_granular (size) || (alignment & (alignment - 1)) != 0 || flags != 0)
    return CUDA_ERROR_INVALID_VALUE;

  space = emu_space_new (size, MAX (alignment, GRANULARITY));
  if (space == NULL)
    return CUDA_ERROR_OUT_OF_MEMORY;

  reservation = g_new0 (Reservation, 1);
  reservation->space = space;
  space->reservation = emu_object_add (&reservation->object, &reservation_class, NULL);
  *address = space->range.start;
  return CUDA_SUCCESS;
}

/* The one that holds all of the range. */
static Reservation *
find_reservation (guint64 address, gsize size)
{
  const EmuSpace *space = emu_space_find (address);

  if (space == NULL || size > space->range.start + space->range.size - address)
    return NULL;

  return emu_object_find (space->reservation, &reservation_class);
}

CUresult
emu_MemAddressFree (CUdeviceptr address, size_t size)
{
  EMU_ENTER (EMU_RELEASES);
  Reservation *reservation = find_reservation (address, size);

  if (reservation == NULL || reservation->space->range.size != size || reservation->n_mappings > 0)
    return CUDA_ERROR_INVALID_VALUE;

  emu_object_destroy (&reservation->object);
  return call.fault;
}

static CUmemGenericAllocationHandle
add_physical (Physical contents)
{
  Physical *physical = g_rc_box_dup (sizeof contents, &contents);

  g_rc_box_acquire (physical->device);
  return (guintptr) emu_object_add (&physical->object, &physical_class, NULL);
}

static gboolean
create_pages (EmuPages *pages, const EmuDevice *device, gsize size, gboolean shareable)
{
  Trailer trailer = { MAGIC, device->uuid };

  if (size > G_MAXSSIZE || !emu_pages_init (pages, size, shareable))
    return FALSE;

  if (shareable && (pwrite (pages->fd, &trailer, sizeof trailer, (off_t) size) != sizeof trailer ||
                    fcntl (pages->fd, F_ADD_SEALS, SEALS) != 0))
    {
      emu_pages_clear (pages);
      return FALSE;
    }

  emu_poison (pages->bytes, size);
  return TRUE;
}

CUresult
emu_MemCreate (CUmemGenericAllocationHandle *handle, size_t size, const CUmemAllocationProp *properties,
               unsigned long long flags)
{
  EMU_ENTER (EMU_UNSAFE);
  Physical physical = { .shareable = properties->requestedHandleTypes != CU_MEM_HANDLE_TYPE_NONE };

  EMU_TRY (check_properties (properties, &physical.device));
  if (!is_granular (size) || flags != 0)
    return CUDA_ERROR_INVALID_VALUE;

  EMU_TRY (emu_device_charge (physical.device, size));
  if (!create_pages (&physical.pages, physical.device, size, physical.shareable))
    {
      physical.device->used -= size;
      return CUDA_ERROR_OUT_OF_MEMORY;
    }

  *handle = add_physical (physical);
  return CUDA_SUCCESS;
}

#define FIND_PHYSICAL(handle)                                                                                          \
  Physical *physical = emu_object_find (emu_pointer (handle), &physical_class);                                        \
  if (physical == NULL)                                                                                                \
  return CUDA_ERROR_INVALID_VALUE

CUresult
emu_MemRelease (CUmemGenericAllocationHandle handle)
{
  EMU_ENTER (EMU_RELEASES);
  FIND_PHYSICAL (handle);

  emu_object_destroy (&physical->object);
  return call.fault;
}

static void
release_mapping (EmuRegion *region)
{
  Reservation *reservation = find_reservation (region->range.start, region->range.size);

  emu_space_unmap (reservation->space, region->range.start, region->range.size);
  reservation->n_mappings--;
  g_hash_table_unref (region->access);
  g_rc_box_release_full (((Mapping *) region)->physical, clear_physical);
}

CUresult
emu_MemMap (CUdeviceptr address, size_t size, size_t offset, CUmemGenericAllocationHandle handle,
            unsigned long long flags)
{
  EMU_ENTER (EMU_PLAIN);
  FIND_PHYSICAL (handle);
  Reservation *reservation = find_reservation (address, size);
  Mapping *mapping;

  if (reservation == NULL || !is_granular (address) || !is_granular (size) || flags != 0 ||
      emu_region_find (address, size) != NULL)
    return CUDA_ERROR_INVALID_VALUE;
  if (offset != 0 || size != physical->pages.size)
    return CUDA_ERROR_NOT_SUPPORTED;
  if (!emu_space_map (reservation->space, address, &physical->pages))
    return CUDA_ERROR_OUT_OF_MEMORY;

  reservation->n_mappings++;
  mapping = g_new0 (Mapping, 1);
  mapping->physical = g_rc_box_acquire (physical);
  mapping->region.access = g_hash_table_new (NULL, NULL);
  emu_region_add (&mapping->region, EMU_REGION_MAPPED, physical->device, NULL, (EmuRange){ address, size },
                  release_mapping);
  return CUDA_SUCCESS;
}

/* The mappings that make up exactly this range, or NULL. */
static GPtrArray *
list_mappings (guint64 address, gsize size)
{
  g_autoptr (GPtrArray) mappings = g_ptr_array_new ();

  while (size > 0)
    {
      EmuRegion *region = emu_region_find_base (address);

      if (region == NULL || region->kind != EMU_REGION_MAPPED || region->range.size > size)
        return NULL;

      g_ptr_array_add (mappings, region);
      address += region->range.size;
      size -= region->range.size;
    }

  return mappings->len > 0 ? g_steal_pointer (&mappings) : NULL;
}

CUresult
emu_MemUnmap (CUdeviceptr address, size_t size)
{
  EMU_ENTER (EMU_RELEASES);
  g_autoptr (GPtrArray) mappings = list_mappings (address, size);

  if (mappings == NULL)
    return CUDA_ERROR_INVALID_VALUE;

  /* All at once, because other calls get in while each is destroyed. */
  for (guint i = 0; i < mappings->len; i++)
    ((EmuRegion *) mappings->pdata[i])->free_pending = TRUE;
  for (guint i = 0; i < mappings->len; i++)
    emu_object_destroy (mappings->pdata[i]);

  return call.fault;
}

CUresult
emu_MemSetAccess (CUdeviceptr address, size_t size, const CUmemAccessDesc *grants, size_t n_grants)
{
  EMU_ENTER (EMU_PLAIN);
  g_autoptr (GPtrArray) mappings = list_mappings (address, size);

  if (mappings == NULL || n_grants == 0)
    return CUDA_ERROR_INVALID_VALUE;

  for (guint i = 0; i < mappings->len; i++)
    {
      const EmuRegion *region = mappings->pdata[i];

      EMU_TRY (emu_access_update (region->access, region->device, grants, n_grants));
    }

  return CUDA_SUCCESS;
}

CUresult
emu_MemExportToShareableHandle (void *shareable, CUmemGenericAllocationHandle handle, CUmemAllocationHandleType type,
                                unsigned long long flags)
{
  EMU_ENTER (EMU_PLAIN);
  FIND_PHYSICAL (handle);
  int fd;

  if (!physical->shareable || type != CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR || flags != 0)
    return CUDA_ERROR_INVALID_VALUE;

  fd = fcntl (physical->pages.fd, F_DUPFD_CLOEXEC, 0);
  if (fd < 0)
    return CUDA_ERROR_OUT_OF_MEMORY;

  *(int *) shareable = fd;
  return CUDA_SUCCESS;
}

/* The seals promise that the file cannot shrink under its mappings. */
static gboolean
read_trailer (int fd, Trailer *trailer, gsize *size)
{
  int seals = fcntl (fd, F_GET_SEALS);
  struct stat status;

  if (seals < 0 || (seals & SEALS) != SEALS || fstat (fd, &status) != 0 || status.st_size < (off_t) sizeof *trailer)
    return FALSE;

  *size = (gsize) status.st_size - sizeof *trailer;
  return is_granular (*size) && pread (fd, trailer, sizeof *trailer, (off_t) *size) == sizeof *trailer &&
         memcmp (trailer->magic, MAGIC, sizeof MAGIC) == 0;
}

CUresult
emu_MemImportFromShareableHandle (CUmemGenericAllocationHandle *handle, void *shareable, CUmemAllocationHandleType type)
{
  EMU_ENTER (EMU_PLAIN);
  Physical physical = { .imported = TRUE };
  int fd = GPOINTER_TO_INT (shareable);
  Trailer trailer;
  gsize size;

  if (type != CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR)
    return CUDA_ERROR_NOT_SUPPORTED;
  if (!read_trailer (fd, &trailer, &size))
    return CUDA_ERROR_UNKNOWN;

  physical.device = emu_device_find_by_uuid (&trailer.uuid);
  if (physical.device == NULL)
    return CUDA_ERROR_INVALID_DEVICE;
  if (!physical.device->features.virtual_memory)
    return CUDA_ERROR_NOT_SUPPORTED;

  fd = fcntl (fd, F_DUPFD_CLOEXEC, 0);
  if (fd < 0 || !emu_pages_init_for_fd (&physical.pages, size, fd))
    return CUDA_ERROR_OUT_OF_MEMORY;

  *handle = add_physical (physical);
  return CUDA_SUCCESS;
}
