/* Every allocation, registration and mapping, by address, and who may reach it. */
#include "config.h"

#include "cumem/emulator/cumem-emulator-kernels.h"
#include "cumem/emulator/cumem-emulator-memory.h"

typedef struct
{
  const EmuContext *context;
  GPtrArray *regions;
} Run;

static GTree *regions;
static _Thread_local Run *current_run;

void
emu_region_free (EmuRegion *region)
{
  g_tree_remove (regions, &region->range);
  while (region->users > 0)
    emu_wait (EMU_SIGNAL_PROGRESS, EMU_NEVER);

  if (region->release != NULL)
    region->release (region);
  emu_device_unref (region->device);
  g_free (region);
}

static void
destroy_region (EmuObject *object)
{
  emu_region_free ((EmuRegion *) object);
}

static const EmuClass region_class = { .counted = TRUE, .destroy = destroy_region };

void
emu_region_add (EmuRegion *region, EmuRegionKind kind, EmuDevice *device, EmuContext *context, EmuRange range,
                void (*release) (EmuRegion *region))
{
  const EmuSpace *space = emu_space_find (range.start);
  EmuRegion *stale;

  /* Only memory that was freed while it was registered can be in the way. */
  while ((stale = emu_region_find (range.start, range.size)) != NULL)
    emu_object_destroy (&stale->object);

  region->range = range;
  region->bytes = space != NULL ? emu_space_get_bytes (space, range.start) : emu_pointer (range.start);
  region->kind = kind;
  region->device = g_rc_box_acquire (device);
  region->context = context != NULL ? context->object.handle : NULL;
  region->release = release;
  emu_ranges_insert (&regions, &region->range, region);

  /* These two end with their array or registration. */
  if (kind != EMU_REGION_ARRAY && kind != EMU_REGION_ALIAS)
    emu_object_add (&region->object, &region_class, context);
}

EmuRegion *
emu_region_find (guint64 address, gsize size)
{
  return emu_ranges_find (regions, address, size);
}

EmuRegion *
emu_region_find_base (guint64 address)
{
  EmuRegion *region = emu_region_find (address, 1);

  return region != NULL && region->range.start == address && !region->free_pending ? region : NULL;
}

gboolean
emu_region_is_host (const EmuRegion *region)
{
  return region->kind == EMU_REGION_PINNED || region->kind == EMU_REGION_REGISTERED || region->kind == EMU_REGION_ALIAS;
}

guint64
emu_region_get_device_address (const EmuRegion *region, guint64 address)
{
  return region->alias != NULL ? region->alias->range.start + (address - region->range.start) : address;
}

CUresult
emu_access_update (GHashTable *access, const EmuDevice *owner, const CUmemAccessDesc *grants, gsize n_grants)
{
  for (gsize i = 0; i < n_grants; i++)
    {
      const EmuDevice *device = emu_device_find_by_location (&grants[i].location);

      if (device == NULL)
        return CUDA_ERROR_INVALID_VALUE;
      if (!emu_device_can_reach (device, owner))
        return CUDA_ERROR_INVALID_DEVICE;
    }

  for (gsize i = 0; i < n_grants; i++)
    g_hash_table_insert (access, GINT_TO_POINTER (grants[i].location.id), GUINT_TO_POINTER (grants[i].flags));

  return CUDA_SUCCESS;
}

static gboolean
is_granted (const EmuRegion *region, const EmuDevice *device, guint use)
{
  guint needed = use & EMU_USE_WRITE ? CU_MEM_ACCESS_FLAGS_PROT_READWRITE : CU_MEM_ACCESS_FLAGS_PROT_READ;

  return (GPOINTER_TO_UINT (g_hash_table_lookup (region->access, GINT_TO_POINTER (device->id))) & needed) == needed;
}

static gboolean
is_reachable (const EmuRegion *region, const EmuContext *context, guint use)
{
  const EmuDevice *device = context->device;

  if (region->access != NULL)
    return is_granted (region, device, use) || ((use & EMU_USE_PEER) && is_granted (region, region->device, use));
  if (region->kind == EMU_REGION_DEVICE && region->device != device && !(use & EMU_USE_COPY))
    return g_hash_table_contains (context->peers, region->context);
  if (region->alias != NULL && !(use & EMU_USE_COPY))
    return FALSE;

  return !(region->read_only && (use & EMU_USE_WRITE));
}

static void
hold (Run *run, EmuRegion *region)
{
  if (region->last_user == run)
    return;

  region->last_user = run;
  region->users++;
  g_ptr_array_add (run->regions, region);
}

/* Checks a range for new work or, with a run, keeps it from being freed. A range may span several regions only if
 * they are mappings of one reservation. */
static guint8 *
walk (const EmuContext *context, guint64 address, gsize size, guint use, Run *run)
{
  EmuRegion *region = emu_region_find (address, 1);
  guint8 *bytes = region != NULL ? region->bytes + (address - region->range.start) : NULL;

  while (region != NULL && is_reachable (region, context, use) &&
         !(run != NULL ? region->allocation_pending : region->free_pending))
    {
      guint64 end = region->range.start + region->range.size;

      if (run != NULL)
        hold (run, region);
      if (size <= end - address)
        return bytes;
      if (region->kind != EMU_REGION_MAPPED || emu_space_find (end) != emu_space_find (address))
        break;

      region = emu_region_find (end, 1);
    }

  return NULL;
}

gboolean
emu_regions_allow (const EmuContext *context, guint64 address, gsize size, guint use)
{
  return walk (context, address, size, use, NULL) != NULL;
}

guint8 *
emu_resolve (guint64 address, gsize size, guint use)
{
  guint8 *bytes;

  emu_lock ();
  bytes = walk (current_run->context, address, size, use, current_run);
  emu_unlock ();
  return bytes;
}

gpointer
cumem_emulator_resolve (guint64 address, gsize size)
{
  return emu_resolve (address, size, EMU_USE_READ);
}

gboolean
emu_regions_run (EmuContext *context, gboolean (*function) (gpointer data), gpointer data)
{
  g_autoptr (GPtrArray) held = g_ptr_array_new ();
  Run run = { context, held };
  gboolean legal;

  current_run = &run;
  context->n_running++;
  emu_unlock ();
  legal = function (data);
  emu_lock ();
  context->n_running--;
  current_run = NULL;

  for (guint i = 0; i < held->len; i++)
    {
      EmuRegion *region = held->pdata[i];

      region->users--;
      region->last_user = NULL;
    }

  emu_notify (EMU_SIGNAL_PROGRESS);
  return legal;
}

static CUresult
get_attribute (const EmuRegion *region, CUpointer_attribute attribute, CUdeviceptr address, gpointer value)
{
  gboolean known = region != NULL;
  gboolean host = known && emu_region_is_host (region);
  gboolean managed = known && region->kind == EMU_REGION_MANAGED;
  /* For a mapping, the driver gives the range of its reservation. */
  const EmuRange *range = !known                              ? &(const EmuRange){ 0, 0 }
                          : region->kind == EMU_REGION_MAPPED ? &emu_space_find (address)->range
                                                              : &region->range;

  switch (attribute)
    {
    case CU_POINTER_ATTRIBUTE_CONTEXT:
      *(CUcontext *) value = known ? region->context : NULL;
      break;
    case CU_POINTER_ATTRIBUTE_MEMORY_TYPE:
      *(unsigned int *) value = !known ? 0 : host ? CU_MEMORYTYPE_HOST : CU_MEMORYTYPE_DEVICE;
      break;
    case CU_POINTER_ATTRIBUTE_DEVICE_POINTER:
      *(CUdeviceptr *) value = known ? emu_region_get_device_address (region, address) : 0;
      break;
    case CU_POINTER_ATTRIBUTE_HOST_POINTER:
      *(void **) value = host      ? region->bytes + (address - region->range.start)
                         : managed ? emu_pointer (address)
                                   : NULL;
      break;
    case CU_POINTER_ATTRIBUTE_IS_MANAGED:
      *(unsigned int *) value = managed;
      break;
    case CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL:
      *(int *) value = known ? region->device->id : 0;
      break;
    case CU_POINTER_ATTRIBUTE_RANGE_START_ADDR:
      *(CUdeviceptr *) value = range->start;
      break;
    case CU_POINTER_ATTRIBUTE_RANGE_SIZE:
      *(size_t *) value = range->size;
      break;
    default:
      return CUDA_ERROR_INVALID_VALUE;
    }

  return CUDA_SUCCESS;
}

CUresult
emu_PointerGetAttributes (unsigned int count, CUpointer_attribute *attributes, void **values, CUdeviceptr address)
{
  EMU_ENTER (EMU_PLAIN);
  const EmuRegion *region = emu_region_find (address, 1);

  if (region != NULL && (region->free_pending || region->kind == EMU_REGION_ARRAY))
    region = NULL;

  for (guint i = 0; i < count; i++)
    EMU_TRY (get_attribute (region, attributes[i], address, values[i]));

  return CUDA_SUCCESS;
}
