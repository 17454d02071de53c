/* Figures as people read them. */
#include "config.h"

#include "cumem/tool/tool.h"

char *
tool_format_size (guint64 size)
{
  return g_format_size_full (size, G_FORMAT_SIZE_IEC_UNITS);
}

/* Three significant digits, and never an exponent. */
static char *
format_number (double number, const char *unit)
{
  return g_strdup_printf ("%.*f %s", (number < 100) + (number < 10), number, unit);
}

char *
tool_format_time (double seconds)
{
  if (seconds >= 1)
    return format_number (seconds, "s");
  if (seconds >= 1e-3)
    return format_number (seconds * 1e3, "ms");
  if (seconds >= 1e-6)
    return format_number (seconds * 1e6, "us");
  return format_number (seconds * 1e9, "ns");
}

char *
tool_format_rate (guint64 size, double seconds)
{
  return format_number (seconds > 0 ? (double) size / seconds / 1e9 : 0, "GB/s");
}

char *
tool_format_driver (CumemDevice *device)
{
  guint version = cumem_device_get_driver_version (device);

  return g_strdup_printf ("CUDA %u.%u", version / 1000, version % 1000 / 10);
}

void
tool_print_column (const char *text, int width)
{
  int padding = ABS (width);

  for (const char *p = text; *p != '\0'; p = g_utf8_next_char (p))
    padding -= g_unichar_iswide (g_utf8_get_char (p)) ? 2 : 1;
  padding = MAX (padding, 0);
  g_print (" %*s%s%*s", width > 0 ? padding : 0, "", text, width < 0 ? padding : 0, "");
}
