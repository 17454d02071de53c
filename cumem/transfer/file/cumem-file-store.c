#include "config.h"

#include "cumem/transfer/file/cumem-file-store.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gi18n-lib.h>
#include <inttypes.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cumem/cumem-error.h"
#include "cumem/transfer/file/cumem-file-error.h"
#include "cumem/transfer/file/cumem-file-reader.h"

/* Values of `first_names`. */
#define NOT_LOOKED_UP G_MAXUINT
#define NOT_STORED (G_MAXUINT - 1)

struct _CumemStorer
{
  GPtrArray *files;
  CumemFileOptions options;
  GArray *extents; /* sorted; each has the index of its file's first name, and only a file's first may be empty */
  GHashTable *identities; /* from a string that is the same under all names of a file, to that index */
  guint *first_names;     /* for each file */
  CumemFileWriter **writers;
};

static char *
name_inode (const struct stat *status, const char *entry)
{
  return g_strdup_printf ("%ju:%ju/%s", (uintmax_t) status->st_dev, (uintmax_t) status->st_ino, entry);
}

static gboolean
check_type (const CumemStorer *self, const char *name, const struct stat *status, GError **error)
{
  if (S_ISDIR (status->st_mode))
    return cumem_file_fail_to_write (name, EISDIR, error);
  if (S_ISREG (status->st_mode) || (S_ISBLK (status->st_mode) && !self->options.replace))
    return TRUE;

  g_set_error (
      error, G_IO_ERROR, G_IO_ERROR_NOT_REGULAR_FILE,
      self->options.replace
          ? _ ("Cannot replace “%s”: it is a pipe, socket or device; splice a CumemInputStream into it instead")
          : _ ("Cannot store in “%s”: it is a pipe, socket or device; splice a CumemInputStream into it instead"),
      name);
  return FALSE;
}

/* Checks that the file can be written. One that is changed in place is known by its inode, and one that is made anew
 * by its entry in a directory. */
static char *
identify_native (const CumemStorer *self, const char *path, const char *name, GError **error)
{
  g_autofree char *entry = NULL;
  struct stat status;
  gboolean exists = stat (path, &status) == 0;

  if (exists && !check_type (self, name, &status, error))
    return NULL;

  /* A rename asks only for the right to write to the directory, but a read-only file is not to be replaced. */
  if (exists ? faccessat (AT_FDCWD, path, W_OK, AT_EACCESS) != 0 : errno != ENOENT)
    {
      cumem_file_fail_to_write (name, errno, error);
      return NULL;
    }
  if (exists && !self->options.replace)
    return name_inode (&status, "");

  entry = cumem_file_find_entry (path, &status, error);
  return entry != NULL ? name_inode (&status, entry) : NULL;
}

static gboolean
find_first_name (CumemStorer *self, guint index, GError **error)
{
  GFile *file = self->files->pdata[index];
  g_autofree char *name = g_file_get_parse_name (file);
  const char *path = cumem_file_get_native_path (file);
  g_autofree char *identity = NULL;

  if (path != NULL)
    identity = identify_native (self, path, name, error);
  else if (self->options.replace)
    identity = g_strconcat ("not native: ", name, NULL);
  else
    g_set_error (error, G_IO_ERROR, G_IO_ERROR_NOT_SUPPORTED,
                 _ ("Cannot store in “%s” in place: it is not a native file; let the batch replace it"), name);
  if (identity == NULL)
    return FALSE;

  if (!g_hash_table_contains (self->identities, identity))
    g_hash_table_insert (self->identities, g_strdup (identity), GUINT_TO_POINTER (index));
  self->first_names[index] = GPOINTER_TO_UINT (g_hash_table_lookup (self->identities, identity));
  return TRUE;
}

static gboolean
check_extents (const CumemStorer *self, GError **error)
{
  struct rlimit limit = { RLIM_INFINITY };

  getrlimit (RLIMIT_FSIZE, &limit);
  for (guint i = 0; i < self->extents->len; i++)
    {
      const CumemExtent *extent = &g_array_index (self->extents, CumemExtent, i);
      GFile *file = self->files->pdata[extent->file];
      gboolean overlaps = i > 0 && extent[-1].file == extent->file &&
                          extent->offset - extent[-1].offset < (goffset) extent[-1].span.size;
      g_autofree char *name = NULL;

      /* Running into the limit would raise SIGXFSZ, which kills. */
      if (!overlaps && ((gsize) extent->offset + extent->span.size <= limit.rlim_cur || !g_file_is_native (file)))
        continue;

      name = g_file_get_parse_name (file);
      if (!overlaps)
        return cumem_file_fail_to_write (name, EFBIG, error);
      g_set_error (error, CUMEM_ERROR, CUMEM_ERROR_INVALID_ARGUMENT,
                   _ ("Cannot run the batch: more than one entry writes the byte at offset %" PRId64
                      " of “%s”. Make the destinations disjoint, or use separate batches"),
                   extent->offset, name);
      return FALSE;
    }
  return TRUE;
}

CumemStorer *
cumem_storer_new (GPtrArray *files, GArray *extents, const CumemFileOptions *options, GError **error)
{
  g_autoptr (CumemStorer) self = g_new (CumemStorer, 1);

  *self = (CumemStorer){
    files,
    *options,
    cumem_extents_new (),
    g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL),
    g_new (guint, files->len),
    g_new0 (CumemFileWriter *, files->len),
  };
  for (guint i = 0; i < files->len; i++)
    self->first_names[i] = NOT_LOOKED_UP;

  for (guint i = 0; i < extents->len; i++)
    {
      CumemExtent extent = g_array_index (extents, CumemExtent, i);

      /* An empty extent stands for the file, which is made even if nothing is stored in it. The sort is stable. */
      if (self->first_names[extent.file] == NOT_LOOKED_UP)
        {
          if (!find_first_name (self, extent.file, error))
            return NULL;
          if (self->first_names[extent.file] == extent.file)
            g_array_append_vals (self->extents, &(CumemExtent){ .file = extent.file }, 1);
        }

      extent.file = self->first_names[extent.file];
      if (extent.span.size > 0)
        g_array_append_val (self->extents, extent);
    }

  cumem_extents_sort (self->extents);
  return check_extents (self, error) ? g_steal_pointer (&self) : NULL;
}

void
cumem_storer_free (CumemStorer *self)
{
  for (guint i = 0; i < self->files->len; i++)
    g_clear_pointer (&self->writers[i], cumem_file_writer_free);

  g_free (self->writers);
  g_free (self->first_names);
  g_hash_table_unref (self->identities);
  g_array_unref (self->extents);
  g_free (self);
}

static guint
look_up_load (const CumemStorer *self, GFile *file)
{
  const char *path = cumem_file_get_native_path (file);
  g_autofree char *identity = NULL;
  struct stat status;
  gpointer first;

  if (path == NULL || stat (path, &status) != 0)
    return NOT_STORED;

  identity = name_inode (&status, "");
  return g_hash_table_lookup_extended (self->identities, identity, NULL, &first) ? GPOINTER_TO_UINT (first)
                                                                                 : NOT_STORED;
}

gboolean
cumem_storer_overwrites (CumemStorer *self, const CumemExtent *load)
{
  const CumemExtent *store = &g_array_index (self->extents, CumemExtent, 0);
  goffset end = load->offset + (goffset) load->span.size;
  guint *file = &self->first_names[load->file];

  if (self->options.replace || load->span.size == 0)
    return FALSE;
  if (*file == NOT_LOOKED_UP)
    *file = look_up_load (self, self->files->pdata[load->file]);

  /* The last store that starts before the load's end. */
  for (guint n = self->extents->len; n > 1; n -= n / 2)
    if (store[n / 2].file < *file || (store[n / 2].file == *file && store[n / 2].offset < end))
      store += n / 2;
  return store->file == *file && store->offset + (goffset) store->span.size > load->offset;
}

static gboolean
write_bytes (gpointer writers, guint file, guint8 *bytes, gsize size, goffset offset, GError **error)
{
  return cumem_file_writer_write (((CumemFileWriter **) writers)[file], bytes, size, offset, error);
}

/* Opens the files of the next transfer: one that is not native, or several others. Returns the end of their extents, or
 * NULL on failure. */
static const CumemExtent *
open_group (CumemStorer *self, const CumemExtent *first, const CumemExtent *end, CumemFileIo *io,
            GCancellable *cancellable, GError **error)
{
  const CumemExtent *extent = first;
  guint max_open = cumem_file_get_max_open ();

  for (guint n_open = 0; extent < end && n_open < max_open && io->max_threads != 1; n_open++)
    {
      const CumemExtent *next = cumem_extents_skip_files (extent, end, 1);
      GFile *file = self->files->pdata[extent->file];
      CumemFileWriter **writer = &self->writers[extent->file];
      guint threads;

      if (n_open > 0 && cumem_file_get_native_path (file) == NULL)
        break;
      *writer = cumem_file_writer_open (file, extent, next, &self->options, cancellable, error);
      if (*writer == NULL)
        return NULL;

      threads = cumem_file_writer_get_max_threads (*writer);
      io->max_threads = n_open == 0 || threads == 0 ? threads : io->max_threads;
      extent = next;
    }
  return extent;
}

static gboolean
for_each_writer (CumemStorer *self, const CumemExtent *first, const CumemExtent *end,
                 gboolean (*func) (CumemFileWriter *, GError **), GError **error)
{
  for (; first < end; first = cumem_extents_skip_files (first, end, 1))
    if (!func (self->writers[first->file], error))
      return FALSE;
  return TRUE;
}

gboolean
cumem_storer_run (CumemStorer *self, CumemMeter *meter, GError **error)
{
  const CumemExtent *first = &g_array_index (self->extents, CumemExtent, 0), *end = first + self->extents->len;

  for (const CumemExtent *next; first < end; first = next)
    {
      CumemFileIo io = { CUMEM_ACCESS_READ, write_bytes, self->writers, self->options.direct };

      next = open_group (self, first, end, &io, meter->cancellable, error);
      if (next == NULL || !cumem_file_transfer (first, next, &io, meter, error))
        return FALSE;

      /* The last files stay open, and so without a name, until the commit. */
      if (next < end && !for_each_writer (self, first, next, cumem_file_writer_set_aside, error))
        return FALSE;
    }
  return TRUE;
}

gboolean
cumem_storer_commit (CumemStorer *self, GError **error)
{
  const CumemExtent *first = &g_array_index (self->extents, CumemExtent, 0), *end = first + self->extents->len;

  return for_each_writer (self, first, end, cumem_file_writer_close, error) &&
         for_each_writer (self, first, end, cumem_file_writer_commit, error);
}
