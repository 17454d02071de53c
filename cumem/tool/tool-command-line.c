/* Options, error messages and exit statuses, which are the same in cumem and in cumem-bench. */
#include "config.h"

#include <locale.h>
#include <stdio.h>

#include "cumem/tool/tool.h"

#define EXIT_USAGE 2

gboolean
tool_parse_options (char ***arguments, const char *operands, guint max_operands, const char *summary,
                    const GOptionEntry *entries, GError **error)
{
  g_autofree char *usage = g_strjoin (" ", (*arguments)[0], operands, NULL);
  g_autoptr (GOptionContext) options = g_option_context_new (usage);

  g_option_context_set_summary (options, summary);
  if (entries != NULL)
    g_option_context_add_main_entries (options, entries, GETTEXT_PACKAGE);
  if (!g_option_context_parse_strv (options, arguments, error))
    return FALSE;

  /* GLib leaves the separator in when an operand starts with a dash. */
  if (g_strcmp0 ((*arguments)[1], "--") == 0)
    {
      g_free ((*arguments)[1]);
      memmove (*arguments + 1, *arguments + 2, (g_strv_length (*arguments + 2) + 1) * sizeof (char *));
    }

  if (g_strv_length (*arguments) - 1 > max_operands)
    {
      g_autofree char *word = g_filename_display_name ((*arguments)[max_operands + 1]);

      g_set_error (error, G_OPTION_ERROR, G_OPTION_ERROR_FAILED, _ ("Unexpected argument “%s”"), word);
      return FALSE;
    }
  return TRUE;
}

static gboolean
check_output (GError **error)
{
  if (fflush (stdout) == 0 && !ferror (stdout))
    return TRUE;

  g_set_error_literal (error, G_IO_ERROR, G_IO_ERROR_FAILED, _ ("Cannot write to the standard output"));
  return FALSE;
}

int
tool_main (int argc, char **argv, ToolMainFunc run)
{
  const char *catalogues = g_getenv ("CUMEM_LOCALEDIR");
  g_autoptr (GError) error = NULL;

  (void) setlocale (LC_ALL, "");
  bindtextdomain (GETTEXT_PACKAGE, catalogues != NULL && *catalogues != '\0' ? catalogues : LOCALEDIR);
  bind_textdomain_codeset (GETTEXT_PACKAGE, "UTF-8");
  textdomain (GETTEXT_PACKAGE);
  g_set_prgname ("cumem");

  if (run (argc, argv, &error) && check_output (&error))
    return EXIT_SUCCESS;

  g_printerr ("cumem: %s\n", error->message);
  if (error->domain != G_OPTION_ERROR)
    return EXIT_FAILURE;

  g_printerr ("%s\n", _ ("Try “cumem --help”."));
  return EXIT_USAGE;
}
