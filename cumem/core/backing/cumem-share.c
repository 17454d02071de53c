#include "config.h"

#include "cumem/core/backing/cumem-share.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gi18n-lib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cumem/core/backing/cumem-borrow.h"
#include "cumem/core/order/cumem-history.h"
#include "cumem/core/order/cumem-registry.h"

/* Another process may be probing the same open file at the same time, and so spoil an attempt. */
#define PROBE_ATTEMPTS 8

/* Guards the set of shareable and imported blocks. The set holds no references, and no block is dropped under the
 * lock. */
static GMutex live_lock;
static GHashTable *live; /* key -> GSList of blocks */

/* Keeps two threads from mapping the same memory at the same time. Taken before live_lock. */
static GMutex import_lock;

static CumemShare *
share_new (CumemGpu *gpu, CumemMemoryKind kind, guint32 id)
{
  CumemShare *self = g_new (CumemShare, 1);

  *self = (CumemShare){ .gpu = gpu, .kind = kind, .id = id, .fd = -1 };
  return self;
}

static void
share_free (CumemShare *self)
{
  g_clear_pointer (&self->device_bytes, cumem_virtual_range_free);
  if (self->registered)
    self->gpu->driver->MemHostUnregister (self->host_bytes);
  if (self->host_bytes != NULL)
    munmap (self->host_bytes, self->size);
  if (self->fd >= 0)
    close (self->fd);
  g_free (self);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (CumemShare, share_free)

/* A memfd is a file of its own, but all of the driver's descriptors are opens of one device. */
static gboolean
is_memfd (int fd, const struct stat *status)
{
  return S_ISREG (status->st_mode) && fcntl (fd, F_GET_SEALS) >= 0;
}

/* Descriptors of the same memory have the same key. */
static gpointer
get_key (int fd, guint32 id)
{
  struct stat status;

  return GUINT_TO_POINTER (fstat (fd, &status) == 0 && is_memfd (fd, &status) ? (guint32) status.st_ino : id);
}

static void
free_shared_bytes (CumemBlock *block)
{
  const CumemShare *share = block->data;
  GSList *rest;

  g_mutex_lock (&live_lock);
  rest = g_slist_remove (g_hash_table_lookup (live, share->key), block);
  if (rest != NULL)
    g_hash_table_insert (live, share->key, rest);
  else
    g_hash_table_remove (live, share->key);
  g_mutex_unlock (&live_lock);

  share_free (block->data);
}

static int
duplicate (int fd, GError **error)
{
  int copy = fcntl (fd, F_DUPFD_CLOEXEC, 0);
  int code = errno;

  if (copy < 0)
    g_set_error (error, CUMEM_ERROR, code == EBADF ? CUMEM_ERROR_INVALID_ARGUMENT : CUMEM_ERROR_FAILED,
                 _ ("Cannot use descriptor %d for shared memory: %s"), fd, g_strerror (code));
  return copy;
}

/* Always a copy of the one descriptor, so that an import can recognise it. */
static int
export_fd (const CumemBlock *block, guint32 *id, GError **error)
{
  const CumemShare *share = block->data;

  *id = share->id;
  return duplicate (share->fd, error);
}

static void
allow_peer (CumemBlock *block, CumemGpu *peer)
{
  const CumemShare *share = block->data;

  cumem_virtual_range_allow_peer (share->device_bytes, block->address, block->size, peer);
}

static const CumemBacking device_backing = { .free = free_shared_bytes,
                                             .allow_peer = allow_peer,
                                             .export_fd = export_fd };
static const CumemBacking pinned_backing = { .free = free_shared_bytes, .export_fd = export_fd, .stalls = TRUE };

/* Takes the share. */
static CumemBlock *
publish (CumemShare *self, gboolean borrowed)
{
  guint64 address = self->host_bytes != NULL ? (guintptr) self->host_bytes : self->device_address;
  CumemBlock *block = cumem_block_new (self->gpu, self->kind, address, self->size,
                                       self->host_bytes != NULL ? &pinned_backing : &device_backing, self);

  block->device_address = self->device_address;
  block->borrowed = borrowed;
  self->key = get_key (self->fd, self->id);
  cumem_block_publish (block);

  g_mutex_lock (&live_lock);
  if (live == NULL)
    live = g_hash_table_new (NULL, NULL);
  g_hash_table_insert (live, self->key, g_slist_prepend (g_hash_table_lookup (live, self->key), block));
  g_mutex_unlock (&live_lock);

  return block;
}

CumemBlock *
cumem_allocate_shareable (CumemGpu *gpu, CumemMemoryKind kind, gsize size, GError **error)
{
  g_auto (CumemScope) scope = { 0 };
  g_autoptr (CumemShare) share = NULL;

  if (!cumem_scope_enter (&scope, gpu, error))
    return NULL;

  share = share_new (gpu, kind, g_random_int ());
  if (kind == CUMEM_MEMORY_KIND_DEVICE ? !cumem_share_create_device (share, size, error)
                                       : !cumem_share_create_pinned (share, size, error))
    return NULL;

  return publish (g_steal_pointer (&share), FALSE);
}

int
cumem_share_export (const CumemSpan *span, CumemShareDescription *description, GError **error)
{
  const CumemBlock *root = span->block != NULL ? span->block->root : NULL;

  if (root == NULL || root->backing == NULL || root->backing->export_fd == NULL)
    {
      g_set_error_literal (error, CUMEM_ERROR, CUMEM_ERROR_NOT_SUPPORTED,
                           _ ("Cannot export memory that is not shareable; allocate device or pinned memory with the "
                              "SHAREABLE flag"));
      return -1;
    }

  *description = (CumemShareDescription){
    .kind = root->kind,
    .allocation_size = root->size,
    .offset = span->address - root->address,
    .size = span->size,
    .read_only = span->block->read_only,
  };
  g_strlcpy (description->device, root->gpu->device_info.uuid, sizeof description->device);

  return root->backing->export_fd (root, &description->id, error);
}

/* Copies of a descriptor share their status flags, also after a trip through a socket. Sandboxes forbid kcmp(). */
static gboolean
flag_is_shared (int fd, int other, int flags)
{
  return fcntl (fd, F_SETFL, flags) == 0 && (fcntl (other, F_GETFL) & O_APPEND) == (flags & O_APPEND);
}

gboolean
cumem_share_is_same_memory (int fd, int other, gboolean likely)
{
  struct stat a;
  struct stat b;
  int flags;

  if (fstat (fd, &a) != 0 || fstat (other, &b) != 0 || a.st_dev != b.st_dev || a.st_ino != b.st_ino)
    return FALSE;

  if (is_memfd (fd, &a))
    return TRUE;

  flags = fcntl (fd, F_GETFL);
  for (guint i = 0; likely && flags >= 0 && i < PROBE_ATTEMPTS; i++)
    {
      gboolean followed = flag_is_shared (fd, other, flags ^ O_APPEND);

      if (flag_is_shared (fd, other, flags) && followed)
        return TRUE;
    }

  return FALSE;
}

/* A reference to the live block that maps the descriptor's memory, or NULL. If such a block has been dropped but not
 * freed yet, its unfinished work is added to `pending`. */
static CumemBlock *
find_live (int fd, guint32 id, CumemFenceSet *pending)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&live_lock);

  for (GSList *link = live != NULL ? g_hash_table_lookup (live, get_key (fd, id)) : NULL; link != NULL;
       link = link->next)
    {
      CumemBlock *block = link->data;
      const CumemShare *share = block->data;
      CumemSpan whole = { block, block->address, block->size };
      CumemBlock *held;

      if (!cumem_share_is_same_memory (share->fd, fd, share->id == id))
        continue;

      held = cumem_registry_find (whole.address, whole.size);
      if (held != NULL)
        return held;
      cumem_history_collect (&whole, pending, NULL);
    }

  return NULL;
}

static CumemBlock *
map_new_block (CumemGpu *gpu, int fd, const CumemShareDescription *description, GError **error)
{
  g_auto (CumemScope) scope = { 0 };
  g_autoptr (CumemShare) share = NULL;

  if (!cumem_scope_enter (&scope, gpu, error))
    return NULL;

  share = share_new (gpu, description->kind, description->id);
  share->size = description->allocation_size;
  share->fd = duplicate (fd, error);
  if (share->fd < 0)
    return NULL;
  if (share->kind == CUMEM_MEMORY_KIND_DEVICE ? !cumem_share_map_device (share, error)
                                              : !cumem_share_map_pinned (share, error))
    return NULL;

  return publish (g_steal_pointer (&share), TRUE);
}

static CumemBlock *
find_or_map (CumemGpu *gpu, int fd, const CumemShareDescription *description, GError **error)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&import_lock);
  g_auto (CumemFenceSet) pending = { 0 };
  CumemBlock *block = find_live (fd, description->id, &pending);

  if (block != NULL)
    return block;

  /* A new block would not know of that work. */
  return cumem_fence_set_wait (&pending, error) ? map_new_block (gpu, fd, description, error) : NULL;
}

/* The prefix does not count, because version 0.1 writes "GPU-" for a MIG instance too. */
static gboolean
is_of_device (const CumemShareDescription *description, const CumemGpu *gpu)
{
  return g_str_equal (description->device + CUMEM_UUID_PREFIX_LENGTH, gpu->device_info.uuid + CUMEM_UUID_PREFIX_LENGTH);
}

static gboolean
check_device (const CumemGpu *gpu, const CumemShareDescription *description, GError **error)
{
  if (description->kind != CUMEM_MEMORY_KIND_DEVICE || is_of_device (description, gpu))
    return TRUE;

  g_set_error (error, CUMEM_ERROR, CUMEM_ERROR_INVALID_ARGUMENT,
               _ ("Cannot import memory of the device %s into a context on %s; use a context on the device with that "
                  "UUID"),
               description->device, gpu->device_info.uuid);
  return FALSE;
}

static gboolean
check_described (const CumemBlock *block, const CumemShareDescription *description, GError **error)
{
  if (block->kind == description->kind && block->size == description->allocation_size &&
      (block->kind != CUMEM_MEMORY_KIND_DEVICE || is_of_device (description, block->gpu)))
    return TRUE;

  g_set_error (error, CUMEM_ERROR, CUMEM_ERROR_INVALID_ARGUMENT,
               _ ("Cannot import memory: the descriptor refers to %zu bytes whose size, kind or device does not match "
                  "the description; pass the descriptor and the description of one export"),
               block->size);
  return FALSE;
}

gboolean
cumem_share_import (CumemGpu *gpu, int fd, const CumemShareDescription *description, CumemSpan *span, GError **error)
{
  CumemAccess access = description->read_only ? CUMEM_ACCESS_READ : CUMEM_ACCESS_READ_WRITE;
  g_autoptr (CumemBlock) found = NULL;
  CumemBlock *root;
  CumemBlock *block;

  if (!check_device (gpu, description, error))
    return FALSE;

  found = find_or_map (gpu, fd, description, error);
  if (found == NULL || !check_described (found->root, description, error))
    return FALSE;

  /* The mapping serves every import of this memory, so it is writable and stays on the first one's GPU. */
  root = found->root;
  if (root->gpu == gpu && !description->read_only)
    block = cumem_block_ref (root);
  else
    block = cumem_block_borrow (gpu, root->kind, root->address, root->size, access, NULL, NULL, error);
  if (block == NULL)
    return FALSE;

  *span = (CumemSpan){ block, root->address + description->offset, description->size };
  return TRUE;
}
