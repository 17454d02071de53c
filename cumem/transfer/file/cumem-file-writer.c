#include "config.h"

#include "cumem/transfer/file/cumem-file-writer.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/magic.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "cumem/host/cumem-host-limits.h"
#include "cumem/transfer/file/cumem-file-error.h"
#include "cumem/transfer/file/cumem-file-reader.h"

/* Local file systems let one thread at a time write to a file; a few keep that lock, or a network, busy. On ext4,
 * 64 MiB takes 54 to 56 ms with 1, 2, 4 or 8. */
#define MAX_WRITERS 4

/* Page faults take no such lock, so a new file of this size is written through a mapping, by all threads. With 15 on
 * ext4 under Linux 6.18, 2 GiB go at 11.4 GB/s, against 3.4 by pwrite(). But each thread does only 1 GB/s, and with
 * small pages in the page cache all together do 1.5. So one chunk is written by pwrite(), and the mapping is given up
 * if it has been slower than that over its first bytes. */
#define MAP_FROM ((gsize) 16 << 20)
#define MAP_MIN_THREADS 6
#define MAP_PROBE_FROM ((gsize) 512 << 10)
#define MAP_TRIAL_SIZE ((gsize) 192 << 20)

/* Extents that are this close have their space reserved by one call. */
#define MAX_RESERVED_GAP ((goffset) 1 << 20)

struct _CumemFileWriter
{
  char *name; /* for messages */
  GCancellable *cancellable;

  /* For a native file. */
  CumemFileReplacement *replacement; /* NULL in place; it owns `fd` */
  int fd, direct_fd;
  guint8 *mapping; /* nullable */
  gsize size;
  /* The mapping's trial; all atomic. */
  gint64 trial_start, trial_allowance; /* in microseconds */
  gsize n_mapped;
  gboolean mapping_is_slow;

  /* For any other. */
  GOutputStream *stream; /* NULL once it is closed */
  GFile *created;        /* nullable */
  goffset position;
};

static gboolean
fail (const CumemFileWriter *self, GError **error)
{
  return cumem_file_fail_to_write (self->name, errno, error);
}

/* Finds a full disk before any byte moves, and spares the writers from allocating blocks. `*reserved` is how many bytes
 * are certain to fit. */
static gboolean
reserve (CumemFileWriter *self, const CumemExtent *extent, const CumemExtent *end, gsize *reserved, GError **error)
{
  while (extent < end)
    {
      goffset start = extent->offset, stop = start;

      for (; extent < end && extent->offset - stop <= MAX_RESERVED_GAP; extent++)
        if (extent->span.size > 0)
          stop = extent->offset + (goffset) extent->span.size;
      if (stop == start)
        continue;

      if (TEMP_FAILURE_RETRY (fallocate (self->fd, 0, start, stop - start)) != 0)
        {
          *reserved = 0;
          return (errno != ENOSPC && errno != EDQUOT && errno != EFBIG) || fail (self, error);
        }
      *reserved += (gsize) (stop - start);
      self->size = (gsize) stop;
    }
  return TRUE;
}

/* Over a network, each page would be read before it is written. */
static gboolean
is_local (int fd)
{
  struct statfs system;

  return fstatfs (fd, &system) == 0 && (system.f_type == EXT4_SUPER_MAGIC || system.f_type == XFS_SUPER_MAGIC ||
                                        system.f_type == TMPFS_MAGIC || system.f_type == OVERLAYFS_SUPER_MAGIC);
}

static gboolean
open_native (CumemFileWriter *self, const char *path, const CumemExtent *first, const CumemExtent *end,
             const CumemFileOptions *options, GError **error)
{
  gsize reserved = 0;

  if (options->replace)
    {
      self->replacement = cumem_file_replacement_new (path, error);
      if (self->replacement == NULL)
        return FALSE;
      self->fd = self->replacement->fd;
    }
  else if ((self->fd = (int) TEMP_FAILURE_RETRY (
                open (path, O_WRONLY | O_CREAT | O_CLOEXEC | O_NOCTTY | O_NONBLOCK, DEFFILEMODE))) < 0)
    return fail (self, error);

  if (!reserve (self, first, end, &reserved, error))
    return FALSE;

  if (options->direct)
    {
      g_autofree char *again = g_strdup_printf ("/proc/self/fd/%d", self->fd);

      self->direct_fd = (int) TEMP_FAILURE_RETRY (open (again, O_WRONLY | O_CLOEXEC | O_DIRECT));
    }

  if (self->direct_fd < 0 && options->replace && reserved >= MAP_FROM && cumem_host_get_threads () >= MAP_MIN_THREADS &&
      is_local (self->fd))
    {
      gpointer mapping = mmap (NULL, self->size, PROT_READ | PROT_WRITE, MAP_SHARED, self->fd, 0);

      self->mapping = mapping != MAP_FAILED ? mapping : NULL;
      if (self->mapping != NULL)
        madvise (mapping, self->size, MADV_HUGEPAGE);
    }
  return TRUE;
}

static gboolean
is_missing (GFile *file, GCancellable *cancellable)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (GFileInfo) info = g_file_query_info (file, G_FILE_ATTRIBUTE_STANDARD_TYPE,
                                                  G_FILE_QUERY_INFO_NOFOLLOW_SYMLINKS, cancellable, &error);

  return info == NULL && g_error_matches (error, G_IO_ERROR, G_IO_ERROR_NOT_FOUND);
}

static gboolean
open_stream (CumemFileWriter *self, GFile *file, GError **error)
{
  gboolean was_missing = is_missing (file, self->cancellable);

  self->stream = G_OUTPUT_STREAM (g_file_replace (file, NULL, FALSE, G_FILE_CREATE_NONE, self->cancellable, error));
  if (self->stream != NULL && was_missing)
    self->created = g_object_ref (file);
  return self->stream != NULL;
}

CumemFileWriter *
cumem_file_writer_open (GFile *file, const CumemExtent *first, const CumemExtent *end, const CumemFileOptions *options,
                        GCancellable *cancellable, GError **error)
{
  g_autoptr (CumemFileWriter) self = g_new (CumemFileWriter, 1);
  const char *path = cumem_file_get_native_path (file);

  *self = (CumemFileWriter){ g_file_get_parse_name (file), cancellable, .fd = -1, .direct_fd = -1 };

  if (g_cancellable_set_error_if_cancelled (cancellable, error))
    return NULL;
  if (path != NULL ? !open_native (self, path, first, end, options, error) : !open_stream (self, file, error))
    return NULL;
  return g_steal_pointer (&self);
}

guint
cumem_file_writer_get_max_threads (const CumemFileWriter *self)
{
  if (self->stream != NULL)
    return 1;
  return self->mapping != NULL || self->direct_fd >= 0 ? 0 : MAX_WRITERS;
}

static gboolean
write_to_stream (CumemFileWriter *self, const guint8 *bytes, gsize size, goffset offset, GError **error)
{
  static const guint8 zeros[4096];

  for (; self->position < offset; self->position += (goffset) sizeof zeros)
    if (!g_output_stream_write_all (self->stream, zeros, MIN (sizeof zeros, (gsize) (offset - self->position)), NULL,
                                    self->cancellable, error))
      return FALSE;

  self->position = offset + (goffset) size;
  return g_output_stream_write_all (self->stream, bytes, size, NULL, self->cancellable, error);
}

static gboolean
write_cached (const CumemFileWriter *self, const guint8 *bytes, gsize size, goffset offset, GError **error)
{
  for (gsize done = 0; done < size;)
    {
      gssize count = TEMP_FAILURE_RETRY (pwrite (self->fd, bytes + done, size - done, offset + (goffset) done));

      if (count <= 0)
        return cumem_file_fail_to_write (self->name, count < 0 ? errno : ENOSPC, error);
      done += (gsize) count;
    }
  return TRUE;
}

/* The kernel does the copy, since it reports a page that the file system cannot provide, where memcpy() would get
 * SIGBUS. */
static gssize
write_mapped (const CumemFileWriter *self, const guint8 *bytes, gsize size, goffset offset)
{
  struct iovec from = { (gpointer) bytes, size }, to = { self->mapping + offset, size };
  gssize count = process_vm_writev (getpid (), &from, 1, &to, 1, 0);

  /* The bytes stay in the page cache. Without this, one thread would unmap them all at the end. */
  madvise (to.iov_base, size, MADV_DONTNEED);
  return count;
}

static gssize
write_mapped_on_trial (CumemFileWriter *self, const guint8 *bytes, gsize size, goffset offset)
{
  gint64 now = g_get_monotonic_time (), start = 0, allowance;
  gsize before;
  gssize count;

  if (size >= MAP_PROBE_FROM &&
      __atomic_compare_exchange_n (&self->trial_start, &start, now, FALSE, __ATOMIC_RELAXED, __ATOMIC_RELAXED))
    {
      count = pwrite (self->fd, bytes, size, offset);
      __atomic_store_n (&self->trial_allowance,
                        (g_get_monotonic_time () - now) * (gint64) MAP_TRIAL_SIZE / (gint64) size, __ATOMIC_RELAXED);
      return count;
    }

  before = __atomic_fetch_add (&self->n_mapped, size, __ATOMIC_RELAXED);
  allowance = __atomic_load_n (&self->trial_allowance, __ATOMIC_RELAXED);
  if (before < MAP_TRIAL_SIZE && allowance > 0 &&
      now - __atomic_load_n (&self->trial_start, __ATOMIC_RELAXED) > allowance)
    g_atomic_int_set (&self->mapping_is_slow, TRUE);
  return write_mapped (self, bytes, size, offset);
}

/* The whole pages take the fast way. What that leaves, for whatever reason, goes to pwrite(), which tells the error. */
static gboolean
write_native (CumemFileWriter *self, const guint8 *bytes, gsize size, goffset offset, GError **error)
{
  gsize alignment = cumem_file_get_alignment ();
  gsize head = MIN (-(gsize) offset % alignment, size), pages = (size - head) / alignment * alignment;
  gssize count = 0;
  gsize tail;

  if (pages > 0 && self->direct_fd >= 0)
    count = pwrite (self->direct_fd, bytes + head, pages, offset + (goffset) head);
  else if (pages > 0 && self->mapping != NULL && !g_atomic_int_get (&self->mapping_is_slow))
    count = write_mapped_on_trial (self, bytes + head, pages, offset + (goffset) head);
  if (count <= 0)
    return write_cached (self, bytes, size, offset, error);

  tail = head + (gsize) count;
  return write_cached (self, bytes, head, offset, error) &&
         write_cached (self, bytes + tail, size - tail, offset + (goffset) tail, error);
}

gboolean
cumem_file_writer_write (CumemFileWriter *self, const guint8 *bytes, gsize size, goffset offset, GError **error)
{
  if (self->stream != NULL)
    return write_to_stream (self, bytes, size, offset, error);
  if (!write_native (self, bytes, size, offset, error))
    return FALSE;

  /* The commit waits for the disk, so let the disk start now. */
  if (self->replacement != NULL && self->replacement->replaces && size >= cumem_file_get_alignment ())
    sync_file_range (self->fd, offset, (off_t) size, SYNC_FILE_RANGE_WRITE);
  return TRUE;
}

/* Returns FALSE, with errno, for a failed write that a network file system reports as late as this. */
static gboolean
close_descriptors (CumemFileWriter *self)
{
  gboolean ok = TRUE;

  if (self->mapping != NULL)
    munmap (g_steal_pointer (&self->mapping), self->size);
  if (self->direct_fd >= 0)
    close (self->direct_fd);
  if (self->fd >= 0 && self->replacement == NULL)
    ok = close (self->fd) == 0 || errno == EINTR;

  self->fd = self->direct_fd = -1;
  return ok;
}

gboolean
cumem_file_writer_close (CumemFileWriter *self, GError **error)
{
  if (self->stream != NULL)
    {
      if (!g_output_stream_close (self->stream, NULL, error))
        return FALSE;
      g_clear_object (&self->stream);
      g_clear_object (&self->created);
    }

  return (close_descriptors (self) || fail (self, error)) &&
         (self->replacement == NULL || cumem_file_replacement_close (self->replacement, error));
}

gboolean
cumem_file_writer_set_aside (CumemFileWriter *self, GError **error)
{
  if (!cumem_file_writer_close (self, error))
    return FALSE;
  if (self->replacement != NULL)
    cumem_file_replacement_close_directory (self->replacement);
  return TRUE;
}

gboolean
cumem_file_writer_commit (CumemFileWriter *self, GError **error)
{
  return cumem_file_writer_close (self, error) &&
         (self->replacement == NULL || cumem_file_replacement_commit (self->replacement, error));
}

/* GIO keeps the old file when the close is cancelled. But it writes a new one in place. */
static void
abandon (const CumemFileWriter *self)
{
  g_autoptr (GCancellable) cancelled = g_cancellable_new ();

  g_cancellable_cancel (cancelled);
  g_output_stream_close (self->stream, cancelled, NULL);
  if (self->created != NULL)
    g_file_delete (self->created, NULL, NULL);
}

void
cumem_file_writer_free (CumemFileWriter *self)
{
  if (self->stream != NULL)
    abandon (self);
  close_descriptors (self);

  g_clear_pointer (&self->replacement, cumem_file_replacement_free);
  g_clear_object (&self->stream);
  g_clear_object (&self->created);
  g_free (self->name);
  g_free (self);
}
