/* Makes a context current around driver calls, and turns their results into errors. */
#pragma once

#include "cumem/core/gpu/cumem-gpu.h"

/* Every driver call is made inside a scope, which makes the context current and relaxes the capture mode, so that
 * other threads' stream captures do not affect the call. Scopes nest:
 *
 *   g_auto (CumemScope) scope = { 0 };
 *   if (!cumem_scope_enter (&scope, gpu, error))
 *     return FALSE;
 */
typedef struct
{
  const CumemDriver *driver;
  gboolean pushed;
  CUstreamCaptureMode mode;
} CumemScope;

gboolean cumem_scope_enter (CumemScope *self, CumemGpu *gpu, GError **error);
/* For releases, which cannot report an error and must continue after one. */
void cumem_scope_enter_quietly (CumemScope *self, CumemGpu *gpu);
void cumem_scope_leave (CumemScope *self);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (CumemScope, cumem_scope_leave)

/* The rest is called inside a scope. */

/* TRUE for CUDA_SUCCESS; otherwise sets the error, whose message starts with the translated `what`. Callers pass
 * N_("Cannot ..."), so that success costs no look-up. */
gboolean cumem_gpu_check (CumemGpu *self, CUresult result, const char *what, GError **error);

/* Waits until the stream's work is over even if the first attempt to wait fails, which is then still reported. */
gboolean cumem_gpu_drain_stream (CumemGpu *self, CUstream stream, GError **error);
