/* Files for the suites that load and save. Every function asserts that it succeeds. */

#pragma once

#include "tests/support/support.h"

G_BEGIN_DECLS

/* A fresh directory, which goes with all that is in it. */
typedef char TestFolder;

/* With a NULL parent, among the temporary files. */
TestFolder *test_folder_new (const char *parent);
void test_folder_free (TestFolder *folder);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (TestFolder, test_folder_free)

guint test_folder_count (const TestFolder *folder);
/* With NULL contents the file is only named. */
GFile *test_folder_file (const TestFolder *folder, const char *name, GBytes *contents);
void test_assert_file (GFile *file, GBytes *expected);

/* The same file as a back end that is not native would show it: it has no path, and is reached by streams alone. */
GFile *test_remote_file_new (GFile *local);

/* Checks that the progress values increase, and arrive on the thread that made it. */
typedef struct
{
  GThread *thread;
  goffset total;
  goffset done;
  guint calls;
  gboolean destroyed;
} TestProgress;

#define TEST_PROGRESS(size) ((TestProgress){ g_thread_self (), (goffset) (size), -1 })
void test_progress_note (goffset done, goffset total, gpointer progress);
void test_progress_destroy (gpointer progress);

G_END_DECLS
