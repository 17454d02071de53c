/* What the scenarios share. */

#include "config.h"

#include "tests/stress/faults/scenarios.h"

const guint8 *noise;
char run_name[200];

void
make_noise (void)
{
  static guint8 bytes[LARGE];

  test_random_fill (bytes, sizeof bytes, 1);
  noise = bytes;
}

CumemMemory *
noisy_memory_new (CumemContext *context, CumemMemoryKind kind, gsize size, GError **error)
{
  g_autoptr (CumemMemory) memory = test_memory_try_new (context, kind, size, error);

  return memory != NULL && cumem_memory_write (memory, 0, noise, size, error) ? g_steal_pointer (&memory) : NULL;
}

gboolean
expect_pattern (CumemMemory *memory, gconstpointer pattern, gsize length, GError **error)
{
  gsize size = cumem_memory_get_size (memory);
  g_autoptr (GBytes) bytes = NULL;

  TRY (bytes = cumem_memory_read_bytes (memory, 0, size, error));
  for (gsize offset = 0; offset < size; offset += length)
    test_assert_same_at (run_name, (const guint8 *) g_bytes_get_data (bytes, NULL) + offset, pattern, length);
  return TRUE;
}

gboolean
expect (CumemMemory *memory, gconstpointer expected, GError **error)
{
  return expect_pattern (memory, expected, cumem_memory_get_size (memory), error);
}
