#include "config.h"

#include "cumem/gst/cumem-gst-cuda.h"

#include <glib/gi18n-lib.h>

const gboolean cumem_gst_cuda_is_built = FALSE;

static void
fail (GError **error)
{
  g_set_error_literal (error, CUMEM_ERROR, CUMEM_ERROR_NOT_SUPPORTED,
                       _ ("Cannot use GStreamer's CUDA memory: Cumem was built without GStreamer's CUDA library, "
                          "version 1.24 or later; use system memory"));
}

gboolean
cumem_gst_cuda_borrow (GstBuffer *buffer, const GstVideoInfo *info, CumemGstPlanes *planes, GError **error)
{
  fail (error);
  return FALSE;
}

GstBuffer *
cumem_gst_cuda_new_buffer (const GstVideoInfo *info, CumemTensor *const *planes, GError **error)
{
  fail (error);
  return NULL;
}
