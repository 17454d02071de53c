#include "config.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gi18n-lib.h>
#include <inttypes.h>
#include <linux/magic.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "cumem/core/backing/cumem-allocate.h"
#include "cumem/core/backing/cumem-share.h"
#include "cumem/host/cumem-host-limits.h"
#include "cumem/host/cumem-host-pages.h"

/* The unit of st_blocks. */
#define STAT_BLOCK_SIZE 512

static gboolean
fail (const CumemShare *self, int code, GError **error)
{
  CumemError kind = CUMEM_ERROR_FAILED;

  if (code == ENOMEM || code == ENOSPC || code == EFBIG)
    kind = CUMEM_ERROR_OUT_OF_MEMORY;
  else if (code == EACCES || code == EPERM)
    kind = CUMEM_ERROR_INVALID_ARGUMENT;

  g_set_error (error, CUMEM_ERROR, kind, _ ("Cannot map %zu bytes of shared memory for reading and writing: %s"),
               self->size, g_strerror (code));
  return FALSE;
}

static gboolean
map (CumemShare *self, GError **error)
{
  gpointer bytes = mmap (NULL, self->size, PROT_READ | PROT_WRITE, MAP_SHARED, self->fd, 0);

  if (bytes == MAP_FAILED)
    return fail (self, errno, error);

  madvise (bytes, self->size, MADV_HUGEPAGE);
  self->host_bytes = bytes;
  return TRUE;
}

static gboolean
lock_pages (CumemShare *self, GError **error)
{
  CUdeviceptr device_address = 0;
  CUresult result = cumem_host_register (self->gpu, self->host_bytes, self->size, 0, &device_address);

  self->registered = result == CUDA_SUCCESS;
  self->device_address = device_address;
  return result == CUDA_SUCCESS || cumem_allocate_fail (self->gpu, CUMEM_MEMORY_KIND_PINNED, self->size, result, error);
}

gboolean
cumem_share_create_pinned (CumemShare *self, gsize size, GError **error)
{
  gsize page_size = (gsize) sysconf (_SC_PAGESIZE);
  struct rlimit limit;

  self->size = size;
  if (!cumem_host_check_ram (size, error))
    return FALSE;
  self->size = (MAX (size, 1) + page_size - 1) / page_size * page_size;

  /* A memfd counts as a file, and running into this limit would raise SIGXFSZ. */
  if (getrlimit (RLIMIT_FSIZE, &limit) == 0 && self->size > limit.rlim_cur)
    return fail (self, EFBIG, error);

  self->fd = memfd_create ("cumem", MFD_CLOEXEC | MFD_ALLOW_SEALING);
  if (self->fd < 0 || ftruncate (self->fd, (off_t) self->size) != 0 ||
      fcntl (self->fd, F_ADD_SEALS, F_SEAL_SHRINK | F_SEAL_GROW | F_SEAL_SEAL) != 0)
    return fail (self, errno, error);
  if (!map (self, error))
    return FALSE;

  cumem_host_pages_touch (self->host_bytes, self->size, cumem_gpu_get_threads (self->gpu));
  return lock_pages (self, error);
}

/* Touching a mapping raises SIGBUS past the end of its file, and where a file of huge pages can get none. */
static gboolean
is_safe_to_map (int fd)
{
  int seals = fcntl (fd, F_GET_SEALS);
  struct statfs system;

  return seals >= 0 && (seals & F_SEAL_SHRINK) != 0 && fstatfs (fd, &system) == 0 && system.f_type != HUGETLBFS_MAGIC;
}

gboolean
cumem_share_map_pinned (CumemShare *self, GError **error)
{
  struct stat status;
  gsize resident;

  if (!is_safe_to_map (self->fd) || fstat (self->fd, &status) != 0)
    {
      g_set_error_literal (error, CUMEM_ERROR, CUMEM_ERROR_INVALID_ARGUMENT,
                           _ ("Cannot import pinned memory: the descriptor is not a memfd that is sealed against "
                              "shrinking; pass the descriptor and the description of one export"));
      return FALSE;
    }

  if ((guint64) status.st_size != self->size)
    {
      g_set_error (error, CUMEM_ERROR, CUMEM_ERROR_INVALID_ARGUMENT,
                   _ ("Cannot import pinned memory: the description says %zu bytes, but the descriptor has %" PRId64
                      "; pass the descriptor and the description of one export"),
                   self->size, (gint64) status.st_size);
      return FALSE;
    }

  /* Locking fills the holes of a sparse file with pages of RAM. Some kernels count holes as resident. */
  resident = MIN (self->size, (gsize) status.st_blocks * STAT_BLOCK_SIZE);
  if (self->size > cumem_host_get_ram ())
    resident = 0;

  return cumem_host_check_ram (self->size - resident, error) && map (self, error) && lock_pages (self, error);
}
