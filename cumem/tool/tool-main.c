/* The cumem command: picks the subcommand. */
#include "config.h"

#include "cumem/tool/tool.h"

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

int
main (int argc, char **argv)
{
  return tool_main (argc, argv, run);
}
