#include "config.h"

#include "cumem/core/backing/cumem-share-description.h"
#include "tests/fuzz/fuzz.h"

static const CumemShareDescription valid = {
  .kind = CUMEM_MEMORY_KIND_DEVICE,
  .device = "GPU-01234567-89ab-cdef-0123-456789abcdef",
  .allocation_size = 4096,
  .offset = 256,
  .size = 1024,
};

/* What is accepted lies inside its allocation, and comes back the same when it is written and read again. */
static gboolean
try_bytes (const GVariantType *type, gconstpointer data, gsize size)
{
  g_autoptr (GBytes) bytes = g_bytes_new (data, size);
  g_autoptr (GVariant) variant = g_variant_ref_sink (g_variant_new_from_bytes (type, bytes, FALSE));
  GError *error = NULL;
  CumemShareDescription first, second;

  if (!fuzz_check_outcome (cumem_share_description_parse (&first, variant, &error), &error))
    return FALSE;

  g_assert_cmpuint (first.allocation_size, >, 0);
  g_assert_true ((unsigned __int128) first.offset + first.size <= first.allocation_size);

  g_autoptr (GVariant) written = cumem_share_description_to_variant (&first);
  g_assert_true (cumem_share_description_parse (&second, written, NULL));
  g_autoptr (GVariant) rewritten = cumem_share_description_to_variant (&second);
  g_assert_true (g_variant_equal (written, rewritten));
  return TRUE;
}

int
LLVMFuzzerTestOneInput (const uint8_t *data, size_t size)
{
  g_autoptr (GVariant) variant = cumem_share_description_to_variant (&valid);
  gsize length = g_variant_get_size (variant);
  g_autofree guint8 *near = g_memdup2 (g_variant_get_data (variant), length);

  fuzz_overlay (near, length, data, size);
  g_assert_true (try_bytes (G_VARIANT_TYPE_VARDICT, near, length) || size > 0);
  try_bytes (G_VARIANT_TYPE_VARDICT, near, MIN (length, size));
  try_bytes (G_VARIANT_TYPE_VARDICT, data, size);
  try_bytes (G_VARIANT_TYPE_VARIANT, data, size);
  return 0;
}
