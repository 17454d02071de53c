#include "config.h"

#include <glib/gstdio.h>
#include <libintl.h>
#include <locale.h>
#include <unistd.h>

#include "tests/support/support.h"

/* gettext translates nothing in the C locales, and a machine may have no other. So the one that every glibc has,
 * C.utf8, is loaded under the language's name. */
static gboolean
enter_locale (const char *name)
{
  g_autofree char *folder = g_dir_make_tmp (NULL, NULL);
  g_autofree char *alias = g_build_filename (folder, name, NULL);

  g_assert_no_errno (symlink ("/usr/lib/locale/C.utf8", alias));
  g_setenv ("LOCPATH", folder, TRUE);
  g_unsetenv ("LANGUAGE");
  gboolean entered = setlocale (LC_ALL, name) != NULL;
  g_assert_no_errno (g_unlink (alias));
  g_assert_no_errno (g_rmdir (folder));
  return entered;
}

static char *
provoke_message (void)
{
  g_autoptr (CumemMemory) memory = test_memory_new (CUMEM_MEMORY_KIND_HOST, 100);
  g_autoptr (GError) error = NULL;

  g_assert_null (cumem_memory_view (memory, 77, 333, &error));
  g_assert_error (error, CUMEM_ERROR, CUMEM_ERROR_OUT_OF_RANGE);
  return g_strdup (error->message);
}

/* Meson names the build tree's catalogues, and the installed tests' runner those of a tree that was moved. */
static const char *
find_catalogues (void)
{
  const char *folder = g_getenv ("CUMEM_TEST_LOCALEDIR");

  return folder != NULL ? folder : LOCALEDIR;
}

static void
test_translated (gconstpointer locale)
{
  g_assert_nonnull (setlocale (LC_ALL, "C"));
  g_autofree char *english = provoke_message ();

  /* The library has bound its own domain; the program did nothing. */
  g_assert_cmpstr (bindtextdomain (GETTEXT_PACKAGE, NULL), ==, LOCALEDIR);
  g_assert_cmpstr (bind_textdomain_codeset (GETTEXT_PACKAGE, NULL), ==, "UTF-8");

  if (!enter_locale (locale))
    {
      g_test_skip ("There is no /usr/lib/locale/C.utf8 to stand in for the locale");
      return;
    }
  bindtextdomain (GETTEXT_PACKAGE, find_catalogues ());
  g_autofree char *translated = provoke_message ();
  bindtextdomain (GETTEXT_PACKAGE, LOCALEDIR);

  g_test_message ("%s", translated);
  g_assert_cmpstr (translated, !=, english);
  g_assert_true (g_utf8_validate (translated, -1, NULL));
  g_assert_nonnull (strstr (translated, "77"));
  g_assert_nonnull (strstr (translated, "333"));
}

int
main (int argc, char **argv)
{
  test_init (&argc, &argv);
  g_test_add_data_func ("/translation/german", "de_DE.UTF-8", test_translated);
  g_test_add_data_func ("/translation/chinese", "zh_CN.UTF-8", test_translated);
  return g_test_run ();
}
