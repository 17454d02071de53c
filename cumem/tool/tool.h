/* What the subcommands and the benchmark share. */
#pragma once

#include <cumem/cumem.h>
#include <glib/gi18n.h>

#define KIB ((gsize) 1024)
#define MIB (1024 * KIB)
#define GIB (1024 * MIB)

/* Each takes the arguments from its own name on. A G_OPTION_ERROR means that they are wrong. */
gboolean tool_info (char ***arguments, GError **error);
gboolean tool_roundtrip (char ***arguments, GError **error);
gboolean tool_bench (char ***arguments, GError **error);

/* Sets up the locale, calls the function, prints its error, and returns the exit status. */
typedef gboolean (*ToolMainFunc) (int argc, char **argv, GError **error);
int tool_main (int argc, char **argv, ToolMainFunc run);

/* Takes the options out of the arguments, and refuses more than max_operands others. */
gboolean tool_parse_options (char ***arguments, const char *operands, guint max_operands, const char *summary,
                             const GOptionEntry *entries, GError **error);

/* Seconds on the monotonic clock, to the nanosecond. */
double tool_now (void);

char *tool_format_size (guint64 size);
char *tool_format_time (double seconds);
char *tool_format_rate (guint64 size, double seconds);
char *tool_format_driver (CumemDevice *device);
/* Prints the text in that many columns, whatever its script; a negative width aligns it to the left. */
void tool_print_column (const char *text, int width);

/* Calls the function on that many threads at once, and gives the first error. */
typedef gboolean (*ToolThreadFunc) (guint index, gpointer data, GError **error);
gboolean tool_run_threads (guint n_threads, ToolThreadFunc func, gpointer data, GError **error);

/* Ordinary memory, to be freed with g_free(): untouched, or filled with the same random bytes every time. */
guint8 *tool_allocate (gsize size, GError **error);
guint8 *tool_allocate_random (gsize size, GError **error);
/* Makes a HOST or REGISTERED memory of such bytes. It takes ownership of them, even on failure. */
CumemMemory *tool_wrap (CumemContext *context, CumemMemoryKind kind, guint8 *data, gsize size, GError **error);

/* Fails unless the bytes are equal. */
gboolean tool_compare (const guint8 *actual, const guint8 *expected, gsize size, GError **error);
gboolean tool_fail_mismatch (GError **error);
gboolean tool_fail_allocation (gsize size, GError **error);
