/* Sends a line of text to the GPU, changes it there, and reads it back. */

#include <cumem/cumem.h>

static gboolean
greet (GError **error)
{
  char text[] = "Hello, GPU.";
  CumemContext *context = cumem_context_get_default (error);
  if (context == NULL)
    return FALSE;

  g_autoptr (CumemMemory) gpu = CUMEM_MEMORY (cumem_device_memory_new (context, sizeof text, error));
  if (gpu == NULL || !cumem_memory_write (gpu, 0, text, sizeof text, error))
    return FALSE;

  g_autoptr (CumemMemory) period = cumem_memory_view (gpu, 10, 1, error);
  if (period == NULL || !cumem_memory_set_uint8 (period, '!', NULL, error) ||
      !cumem_memory_read (gpu, 0, text, sizeof text, error))
    return FALSE;

  g_print ("%s\n", text);
  g_assert_cmpstr (text, ==, "Hello, GPU!");
  return TRUE;
}

int
main (void)
{
  g_autoptr (GError) error = NULL;

  if (greet (&error))
    return 0;
  g_printerr ("%s\n", error->message);
  return 1;
}
