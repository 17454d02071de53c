#include "config.h"

#include "cumem/transfer/file/cumem-file-replace.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gi18n-lib.h>
#include <linux/magic.h>
#include <stdio.h>
#include <sys/stat.h>
#include <sys/statfs.h>
#include <sys/xattr.h>
#include <unistd.h>

#include "cumem/transfer/file/cumem-file-error.h"

/* The kernel's own bound. */
#define MAX_LINKS 40
#define ACL_ATTRIBUTE "system.posix_acl_access"

static gboolean
fail (const CumemFileReplacement *self, GError **error)
{
  return cumem_file_fail_to_write (self->name, errno, error);
}

/* Sets the directory and the target to where the path leads from the current ones. */
static gboolean
go_to (CumemFileReplacement *self, const char *path, GError **error)
{
  g_autofree char *parent = g_path_get_dirname (path);
  int directory;

  g_free (self->target);
  self->target = g_path_get_basename (path);
  if (g_str_has_suffix (path, "/"))
    return cumem_file_fail_to_write (self->name, EISDIR, error);

  directory = (int) TEMP_FAILURE_RETRY (
      openat (self->directory >= 0 ? self->directory : AT_FDCWD, parent, O_PATH | O_DIRECTORY | O_CLOEXEC));
  if (directory < 0)
    return fail (self, error);

  if (self->directory >= 0)
    close (self->directory);
  self->directory = directory;
  return TRUE;
}

/* A link of /proc, such as /dev/stdout leads to, stands for an open file and not for the name that it reads as. A new
 * file of that name would not be the one that the link opens. */
static gboolean
check_link (const CumemFileReplacement *self, GError **error)
{
  struct statfs status;

  if (fstatfs (self->directory, &status) != 0)
    return fail (self, error);
  if (status.f_type != PROC_SUPER_MAGIC)
    return TRUE;

  g_set_error (error, G_IO_ERROR, G_IO_ERROR_NOT_REGULAR_FILE,
               _ ("Cannot replace “%s”: it stands for an open descriptor; splice a CumemInputStream into it instead"),
               self->name);
  return FALSE;
}

/* Unlike realpath(), this also follows a link to a file that does not exist yet. */
static gboolean
follow_links (CumemFileReplacement *self, const char *path, GError **error)
{
  char link[PATH_MAX + 1];

  for (guint i = 0; i <= MAX_LINKS; i++, path = link)
    {
      gssize length;

      if (!go_to (self, path, error))
        return FALSE;

      length = readlinkat (self->directory, self->target, link, PATH_MAX);
      if (length < 0)
        return errno == EINVAL || errno == ENOENT || fail (self, error);
      if (!check_link (self, error))
        return FALSE;
      link[length] = '\0';
    }

  return cumem_file_fail_to_write (self->name, ELOOP, error);
}

static gboolean
open_directory (CumemFileReplacement *self, GError **error)
{
  return self->directory >= 0 || follow_links (self, self->path, error);
}

void
cumem_file_replacement_close_directory (CumemFileReplacement *self)
{
  if (self->directory >= 0)
    close (self->directory);
  self->directory = -1;
}

/* Short, whatever the target's name, which may be as long as a name can be. */
static char *
make_temporary_name (void)
{
  g_autofree char *uuid = g_uuid_string_random ();

  return g_strconcat (".cumem-", uuid, NULL);
}

static char *
get_descriptor_path (const CumemFileReplacement *self)
{
  return g_strdup_printf ("/proc/self/fd/%d", self->fd);
}

/* A file without a name vanishes even when the process is killed. Naming it later needs /proc. */
static gboolean
create_unnamed (CumemFileReplacement *self, mode_t mode)
{
  g_autofree char *path = NULL;

  self->fd = (int) TEMP_FAILURE_RETRY (openat (self->directory, ".", O_TMPFILE | O_RDWR | O_CLOEXEC, mode));
  if (self->fd < 0)
    return FALSE;

  path = get_descriptor_path (self);
  if (access (path, F_OK) == 0)
    return TRUE;

  close (self->fd);
  self->fd = -1;
  return FALSE;
}

static gboolean
create_named (CumemFileReplacement *self, mode_t mode, GError **error)
{
  g_autofree char *name = make_temporary_name ();

  self->fd = (int) TEMP_FAILURE_RETRY (openat (self->directory, name, O_CREAT | O_EXCL | O_RDWR | O_CLOEXEC, mode));
  if (self->fd < 0)
    return fail (self, error);

  self->temporary = g_steal_pointer (&name);
  return TRUE;
}

static void
copy_access_list (const CumemFileReplacement *self, const char *path)
{
  gssize size = getxattr (path, ACL_ATTRIBUTE, NULL, 0);
  g_autofree char *list = size > 0 ? g_malloc ((gsize) size) : NULL;

  if (list != NULL && getxattr (path, ACL_ATTRIBUTE, list, (gsize) size) == size)
    fsetxattr (self->fd, ACL_ATTRIBUTE, list, (gsize) size, 0);
  else
    fremovexattr (self->fd, ACL_ATTRIBUTE);
}

/* Best effort, within the process's rights and the file system's features. The new file starts private, so a failure
 * exposes it to nobody. */
static void
copy_permissions (const CumemFileReplacement *self, const char *path, const struct stat *old)
{
  mode_t mode = old->st_mode & ACCESSPERMS;

  if (fchown (self->fd, old->st_uid, old->st_gid) != 0 && fchown (self->fd, (uid_t) -1, old->st_gid) != 0)
    mode &= ~(mode_t) S_IRWXG | (mode & S_IRWXO) << 3; /* Another group gets no more than everyone had. */

  copy_access_list (self, path);
  fchmod (self->fd, mode);
}

static gboolean
create (CumemFileReplacement *self, const char *path, GError **error)
{
  struct stat old;
  gboolean exists = stat (path, &old) == 0;
  mode_t mode = exists ? S_IRUSR | S_IWUSR : DEFFILEMODE;

  if (!exists && errno != ENOENT)
    return fail (self, error);

  self->replaces = exists && old.st_size > 0;
  if (!follow_links (self, path, error) || (!create_unnamed (self, mode) && !create_named (self, mode, error)))
    return FALSE;

  if (exists)
    copy_permissions (self, path, &old);
  return TRUE;
}

static CumemFileReplacement *
allocate (const char *path)
{
  CumemFileReplacement *self = g_new (CumemFileReplacement, 1);

  *self = (CumemFileReplacement){
    .name = g_filename_display_name (path), .fd = -1, .path = g_strdup (path), .directory = -1
  };
  return self;
}

char *
cumem_file_find_entry (const char *path, struct stat *directory, GError **error)
{
  g_autoptr (CumemFileReplacement) self = allocate (path);

  if (!follow_links (self, path, error))
    return NULL;
  if (fstat (self->directory, directory) == 0 && faccessat (self->directory, ".", W_OK, AT_EACCESS) == 0)
    return g_steal_pointer (&self->target);

  fail (self, error);
  return NULL;
}

CumemFileReplacement *
cumem_file_replacement_new (const char *path, GError **error)
{
  g_autoptr (CumemFileReplacement) self = allocate (path);

  return create (self, path, error) ? g_steal_pointer (&self) : NULL;
}

static gboolean
give_name (CumemFileReplacement *self, GError **error)
{
  g_autofree char *path = get_descriptor_path (self);
  g_autofree char *name = make_temporary_name ();

  if (TEMP_FAILURE_RETRY (linkat (AT_FDCWD, path, self->directory, name, AT_SYMLINK_FOLLOW)) != 0)
    return fail (self, error);

  self->temporary = g_steal_pointer (&name);
  return TRUE;
}

gboolean
cumem_file_replacement_close (CumemFileReplacement *self, GError **error)
{
  int closed;

  if (self->fd < 0)
    return TRUE;

  /* Otherwise a power cut could find the rename on the disk, but not the bytes. */
  if (self->replaces && TEMP_FAILURE_RETRY (fdatasync (self->fd)) != 0 && errno != EINVAL)
    return fail (self, error);
  if (self->temporary == NULL && !give_name (self, error))
    return FALSE;

  /* A network file system reports a failed write as late as this. */
  closed = close (self->fd);
  self->fd = -1;
  if (closed != 0 && errno != EINTR)
    return fail (self, error);
  return TRUE;
}

gboolean
cumem_file_replacement_commit (CumemFileReplacement *self, GError **error)
{
  if (!open_directory (self, error))
    return FALSE;
  if (TEMP_FAILURE_RETRY (renameat (self->directory, self->temporary, self->directory, self->target)) != 0)
    return fail (self, error);

  cumem_file_replacement_close_directory (self);
  g_clear_pointer (&self->temporary, g_free);
  return TRUE;
}

void
cumem_file_replacement_free (CumemFileReplacement *self)
{
  if (self->fd >= 0)
    close (self->fd);
  if (self->temporary != NULL && open_directory (self, NULL))
    unlinkat (self->directory, self->temporary, 0);
  cumem_file_replacement_close_directory (self);

  g_free (self->path);
  g_free (self->temporary);
  g_free (self->target);
  g_free (self->name);
  g_free (self);
}
