#include "config.h"

#include "cumem/base/cumem-settings.h"

#include <glib/gi18n-lib.h>
#include <inttypes.h>
#include <string.h>

#include "cumem/cumem-error.h"

#define MAX_THREADS 1024
#define DIGITS "0123456789"

static char *
strip (const char *word)
{
  return g_strstrip (g_strdup (word != NULL ? word : ""));
}

gboolean
cumem_settings_refuse (const char *variable, const char *word, const char *expected, GError **error)
{
  g_autofree char *printable = g_utf8_make_valid (word, -1);

  /* Translators: a word, the environment variable that holds it, and what may stand there. */
  g_set_error (error, CUMEM_ERROR, CUMEM_ERROR_INVALID_ARGUMENT, _ ("Cannot read “%s” in %s: expected %s"), printable,
               variable, expected);
  return FALSE;
}

static gboolean
parse_unit (const char *unit, guint64 *factor)
{
  static const char prefixes[] = "kmgt";
  const char *prefix = *unit != '\0' ? strchr (prefixes, g_ascii_tolower (*unit)) : NULL;

  *factor = 1;
  if (prefix != NULL)
    {
      *factor <<= 10 * (prefix - prefixes + 1);
      if (g_ascii_strcasecmp (++unit, "ib") == 0)
        return TRUE;
    }

  return *unit == '\0' || g_ascii_strcasecmp (unit, "b") == 0;
}

static gboolean
parse_size (const char *text, guint64 *size)
{
  gsize n_whole = strspn (text, DIGITS);
  const char *decimals = text + n_whole + (text[n_whole] == '.');
  gsize n_decimals = strspn (decimals, DIGITS);
  const char *unit = decimals + n_decimals + strspn (decimals + n_decimals, " \t");
  g_autofree char *digits = g_strndup (text, n_whole);
  guint64 whole;
  guint64 factor;
  guint64 fraction = 0;

  if (!g_ascii_string_to_unsigned (digits, 10, 0, G_MAXUINT64, &whole, NULL) || !parse_unit (unit, &factor))
    return FALSE;
  if (text[n_whole] == '.' && (n_decimals == 0 || factor == 1))
    return FALSE;

  /* From the last digit to the first, which rounds down exactly and cannot overflow. */
  while (n_decimals-- > 0)
    fraction = (fraction + (guint64) g_ascii_digit_value (decimals[n_decimals]) * factor) / 10;

  if (!g_uint64_checked_mul (&whole, whole, factor))
    return FALSE;

  *size = whole + fraction;
  return TRUE;
}

gboolean
cumem_settings_parse_size (const char *variable, const char *word, guint64 *size, GError **error)
{
  g_autofree char *text = strip (word);

  return parse_size (text, size) ||
         cumem_settings_refuse (variable, text, _ ("a size such as 4096, 256M or 1.5GiB"), error);
}

gboolean
cumem_settings_parse_number (const char *variable, const char *word, guint64 min, guint64 max, guint64 *number,
                             GError **error)
{
  g_autofree char *text = strip (word);
  g_autofree char *expected = NULL;

  if (g_ascii_string_to_unsigned (text, 10, min, max, number, NULL))
    return TRUE;

  expected = g_strdup_printf (_ ("a whole number from %" PRIu64 " to %" PRIu64), min, max);
  return cumem_settings_refuse (variable, text, expected, error);
}

gboolean
cumem_settings_parse_choice (const char *variable, const char *word, const char *const *choices, guint *index,
                             GError **error)
{
  g_autofree char *text = strip (word);
  g_autofree char *list = NULL;
  g_autofree char *expected = NULL;

  for (guint i = 0; choices[i] != NULL; i++)
    if (g_ascii_strcasecmp (text, choices[i]) == 0)
      {
        *index = i;
        return TRUE;
      }

  list = g_strjoinv (", ", (char **) choices);
  /* Translators: follows "expected"; %s is a list of words. */
  expected = g_strdup_printf (_ ("one of: %s"), list);
  return cumem_settings_refuse (variable, text, expected, error);
}

gboolean
cumem_settings_is_blank (const char *word)
{
  g_autofree char *text = strip (word);

  return *text == '\0';
}

gboolean
cumem_settings_parse (CumemSettings *settings, const char *driver, const char *threads, const char *debug,
                      GError **error)
{
  static const char *const drivers[] = { "auto", "cuda", "emulated", NULL };
  static const char *const topics[] = { "leaks", "transfers", NULL };
  g_auto (GStrv) words = g_strsplit (debug != NULL ? debug : "", ",", -1);
  guint choice = CUMEM_DRIVER_CHOICE_AUTO;
  guint64 n_threads = 0;
  gboolean chosen[G_N_ELEMENTS (topics)] = { FALSE };
  guint topic;

  if (!cumem_settings_is_blank (driver) &&
      !cumem_settings_parse_choice ("CUMEM_DRIVER", driver, drivers, &choice, error))
    return FALSE;
  if (!cumem_settings_is_blank (threads) &&
      !cumem_settings_parse_number ("CUMEM_THREADS", threads, 1, MAX_THREADS, &n_threads, error))
    return FALSE;

  for (char **word = words; *word != NULL; word++)
    {
      if (cumem_settings_is_blank (*word))
        continue;
      if (!cumem_settings_parse_choice ("CUMEM_DEBUG", *word, topics, &topic, error))
        return FALSE;
      chosen[topic] = TRUE;
    }

  *settings = (CumemSettings){
    .driver = choice, .threads = (guint) n_threads, .debug_leaks = chosen[0], .debug_transfers = chosen[1]
  };
  return TRUE;
}
