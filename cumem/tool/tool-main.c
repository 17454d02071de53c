/* The cumem command: picks the subcommand and reports its error. */
#include "config.h"

#include <locale.h>
#include <stdio.h>

#include "cumem/tool/tool.h"

#define EXIT_USAGE 2

static const struct
{
  const char *name;
  gboolean (*run) (char ***arguments, GError **error);
  const char *summary;
} commands[] = {
  { "info", tool_info, N_ ("List the driver and the devices") },
  { "roundtrip", tool_roundtrip, N_ ("Send a file to the GPU and back, and check it") },
  { "bench", tool_bench, N_ ("Measure Cumem beside the driver's own calls") },
};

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

static char *
describe_commands (void)
{
  GString *text = g_string_new (_ ("CUDA memory as GObjects."));

  g_string_append_printf (text, "\n\n%s", _ ("Commands:"));
  for (gsize i = 0; i < G_N_ELEMENTS (commands); i++)
    g_string_append_printf (text, "\n  %-12s%s", commands[i].name, _ (commands[i].summary));
  return g_string_free (text, FALSE);
}

static gboolean
run_command (char **words, GError **error)
{
  g_auto (GStrv) arguments = g_strdupv (words);
  g_autofree char *name = g_filename_display_name (words[0]);

  for (gsize i = 0; i < G_N_ELEMENTS (commands); i++)
    if (g_str_equal (name, commands[i].name))
      return commands[i].run (&arguments, error);

  g_set_error (error, G_OPTION_ERROR, G_OPTION_ERROR_FAILED, _ ("There is no command “%s”"), name);
  return FALSE;
}

static gboolean
run (int argc, char **argv, GError **error)
{
  gboolean version = FALSE;
  const GOptionEntry entries[] = {
    { "version", 0, 0, G_OPTION_ARG_NONE, &version, N_ ("Show the version"), NULL },
    G_OPTION_ENTRY_NULL,
  };
  g_autoptr (GOptionContext) options = g_option_context_new (_ ("COMMAND"));
  g_autofree char *summary = describe_commands ();

  g_option_context_set_summary (options, summary);
  g_option_context_set_description (options, _ ("“cumem COMMAND --help” describes a command."));
  g_option_context_set_strict_posix (options, TRUE);
  g_option_context_add_main_entries (options, entries, GETTEXT_PACKAGE);
  if (!g_option_context_parse (options, &argc, &argv, error))
    return FALSE;

  if (version)
    {
      g_print ("cumem %s\n", CUMEM_VERSION_STRING);
      return TRUE;
    }
  if (argc < 2)
    {
      g_set_error_literal (error, G_OPTION_ERROR, G_OPTION_ERROR_FAILED, _ ("No command was given"));
      return FALSE;
    }
  return run_command (argv + 1, error);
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
main (int argc, char **argv)
{
  g_autoptr (GError) error = NULL;

  (void) setlocale (LC_ALL, "");
  bindtextdomain (GETTEXT_PACKAGE, LOCALEDIR);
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
