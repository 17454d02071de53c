/* Assertions on bytes and on errors. */

#include "config.h"

#include "tests/support/support.h"

#include <stdlib.h>
#include <string.h>

static void fail_at (const char *where, const char *format, ...) G_GNUC_PRINTF (2, 3) G_GNUC_NORETURN;

static void
fail_at (const char *where, const char *format, ...)
{
  g_autofree char *message = NULL;
  va_list args;

  va_start (args, format);
  message = g_strdup_vprintf (format, args);
  va_end (args);
  g_error ("%s: %s", where, message);
  abort ();
}

void
test_assert_same_at (const char *where, gconstpointer actual, gconstpointer expected, gsize size)
{
  const guint8 *have = actual;
  const guint8 *want = expected;
  gsize offset = 0;

  if (size == 0 || memcmp (have, want, size) == 0)
    return;
  while (offset + 1 < size && have[offset] == want[offset])
    offset++;
  fail_at (where, "byte %zu of %zu is 0x%02x, not 0x%02x", offset, size, have[offset], want[offset]);
}

void
test_assert_data_at (const char *where, CumemMemory *memory, gconstpointer expected, gsize size)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (GBytes) bytes = NULL;

  if (cumem_memory_get_size (memory) != size)
    fail_at (where, "the memory has %zu bytes, not %zu", cumem_memory_get_size (memory), size);
  bytes = cumem_memory_read_bytes (memory, 0, size, &error);
  test_assert_ok_at (where, "cumem_memory_read_bytes ()", bytes != NULL, error);
  g_assert_cmpuint (g_bytes_get_size (bytes), ==, size);
  test_assert_same_at (where, g_bytes_get_data (bytes, NULL), expected, size);
}

void
test_assert_filled_at (const char *where, CumemMemory *memory, guint8 value)
{
  gsize size = cumem_memory_get_size (memory);
  g_autofree guint8 *expected = g_malloc (MAX (size, 1));

  memset (expected, value, size);
  test_assert_data_at (where, memory, expected, size);
}

void
test_assert_ok_at (const char *where, const char *call, gboolean result, const GError *error)
{
  if (error != NULL)
    fail_at (where, "%s failed: %s (%s, %d)", call, error->message, g_quark_to_string (error->domain), error->code);
  if (!result)
    fail_at (where, "%s failed without an error", call);
}

void
test_assert_fails_at (const char *where, const char *call, gboolean result, const GError *error, GQuark domain,
                      int code, const char *glob)
{
  if (result || error == NULL)
    fail_at (where, "%s should fail with (%s, %d), but %s", call, g_quark_to_string (domain), code,
             result ? "succeeded" : "set no error");
  if (!g_error_matches (error, domain, code) || !g_pattern_match_simple (glob, error->message))
    fail_at (where, "%s should fail with \"%s\" (%s, %d), but gave \"%s\" (%s, %d)", call, glob,
             g_quark_to_string (domain), code, error->message, g_quark_to_string (error->domain), error->code);
}
