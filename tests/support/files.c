#include "config.h"

#include "tests/support/files.h"

#include <glib/gstdio.h>

TestFolder *
test_folder_new (const char *parent)
{
  char *path = g_build_filename (parent != NULL ? parent : g_get_tmp_dir (), "cumem-test-XXXXXX", NULL);

  g_assert_nonnull (g_mkdtemp (path));
  return path;
}

void
test_folder_free (TestFolder *folder)
{
  g_autoptr (GDir) directory = g_dir_open (folder, 0, NULL);
  const char *name;

  while ((name = g_dir_read_name (directory)) != NULL)
    {
      g_autofree char *path = g_build_filename (folder, name, NULL);

      if (g_remove (path) != 0)
        test_folder_free (g_steal_pointer (&path));
    }

  g_assert_no_errno (g_rmdir (folder));
  g_free (folder);
}

guint
test_folder_count (const TestFolder *folder)
{
  g_autoptr (GDir) directory = g_dir_open (folder, 0, NULL);
  guint count = 0;

  while (g_dir_read_name (directory) != NULL)
    count++;
  return count;
}

GFile *
test_folder_file (const TestFolder *folder, const char *name, GBytes *contents)
{
  GFile *file = g_file_new_build_filename (folder, name, NULL);

  if (contents != NULL)
    test_ok (g_file_set_contents_full (g_file_peek_path (file), g_bytes_get_data (contents, NULL),
                                       (gssize) g_bytes_get_size (contents), G_FILE_SET_CONTENTS_NONE, 0644, &error));
  return file;
}

void
test_assert_file (GFile *file, GBytes *expected)
{
  g_autofree char *contents = NULL;
  gsize size = 0;

  test_ok (g_file_get_contents (g_file_peek_path (file), &contents, &size, &error));
  g_assert_cmpuint (size, ==, g_bytes_get_size (expected));
  test_assert_same (contents, g_bytes_get_data (expected, NULL), size);
}

G_DECLARE_FINAL_TYPE (TestRemoteFile, test_remote_file, TEST, REMOTE_FILE, GObject)

struct _TestRemoteFile
{
  GObject parent_instance;
  GFile *local;
};

static GFile *
get_local (GFile *file)
{
  return TEST_REMOTE_FILE (file)->local;
}

static gboolean
remote_is_native (GFile *file)
{
  return FALSE;
}

static char *
remote_get_parse_name (GFile *file)
{
  return g_strconcat ("remote://", g_file_peek_path (get_local (file)), NULL);
}

static GFileInfo *
remote_query_info (GFile *file, const char *attributes, GFileQueryInfoFlags flags, GCancellable *cancellable,
                   GError **error)
{
  return g_file_query_info (get_local (file), attributes, flags, cancellable, error);
}

static GFileInputStream *
remote_read (GFile *file, GCancellable *cancellable, GError **error)
{
  return g_file_read (get_local (file), cancellable, error);
}

static GFileOutputStream *
remote_replace (GFile *file, const char *etag, gboolean backup, GFileCreateFlags flags, GCancellable *cancellable,
                GError **error)
{
  return g_file_replace (get_local (file), etag, backup, flags, cancellable, error);
}

static gboolean
remote_delete (GFile *file, GCancellable *cancellable, GError **error)
{
  return g_file_delete (get_local (file), cancellable, error);
}

static void
file_init (GFileIface *iface)
{
  iface->is_native = remote_is_native;
  iface->get_parse_name = remote_get_parse_name;
  iface->query_info = remote_query_info;
  iface->read_fn = remote_read;
  iface->replace = remote_replace;
  iface->delete_file = remote_delete;
}

G_DEFINE_FINAL_TYPE_WITH_CODE (TestRemoteFile, test_remote_file, G_TYPE_OBJECT,
                               G_IMPLEMENT_INTERFACE (G_TYPE_FILE, file_init))

static void
test_remote_file_finalize (GObject *object)
{
  g_object_unref (TEST_REMOTE_FILE (object)->local);

  G_OBJECT_CLASS (test_remote_file_parent_class)->finalize (object);
}

static void
test_remote_file_class_init (TestRemoteFileClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = test_remote_file_finalize;
}

static void
test_remote_file_init (TestRemoteFile *self)
{
}

GFile *
test_remote_file_new (GFile *local)
{
  TestRemoteFile *self = g_object_new (test_remote_file_get_type (), NULL);

  self->local = g_object_ref (local);
  return G_FILE (self);
}

void
test_progress_note (goffset done, goffset total, gpointer progress)
{
  TestProgress *self = progress;

  g_assert_true (g_thread_self () == self->thread);
  g_assert_false (self->destroyed);
  g_assert_cmpint (total, ==, self->total);
  g_assert_cmpint (done, >, self->done);
  g_assert_cmpint (done, <=, total);
  self->done = done;
  self->calls++;
}

void
test_progress_destroy (gpointer progress)
{
  TestProgress *self = progress;

  g_assert_true (g_thread_self () == self->thread);
  g_assert_false (self->destroyed);
  self->destroyed = TRUE;
}
