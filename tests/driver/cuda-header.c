/* Holds the project's own declarations, and the table's prototypes, against the CUDA Toolkit's headers. */
#include "config.h"

#include <glib.h>
#include <stdint.h>

#ifdef HAVE_CUDA_H

#include "cumem/driver/cumem-entries.h"

typedef struct
{
  const char *name;
  gint64 value;
} Fact;

/* clang-format off */
#define VALUE(expression) { #expression, (gint64) (expression) },
#define CONSTANT(name, value) { #name, (gint64) (name) },
#define LAYOUT(type) VALUE (sizeof (type)) VALUE (_Alignof (type))
#define INTEGER(type) LAYOUT (type) VALUE ((type) -1 > 0)
#define FIELD(type, field) VALUE (offsetof (type, field)) VALUE (sizeof (((type *) NULL)->field))
#define SIDE(type, side) \
  FIELD (type, side##XInBytes) FIELD (type, side##Y) FIELD (type, side##MemoryType) FIELD (type, side##Host) \
  FIELD (type, side##Device) FIELD (type, side##Array) FIELD (type, side##Pitch)
#define COPY(type) LAYOUT (type) SIDE (type, src) SIDE (type, dst) FIELD (type, WidthInBytes) FIELD (type, Height)

#define FACTS \
  CUMEM_CUDA_CONSTANTS (CONSTANT) VALUE (CU_STREAM_LEGACY) VALUE (CU_STREAM_PER_THREAD) \
  INTEGER (CUresult) INTEGER (CUarray_format) INTEGER (CUdevice_attribute) INTEGER (CUdriverProcAddressQueryResult) \
  INTEGER (CUmem_advise) INTEGER (CUmemAccess_flags) INTEGER (CUmemAllocationGranularity_flags) \
  INTEGER (CUmemAllocationHandleType) INTEGER (CUmemAllocationType) INTEGER (CUmemLocationType) \
  INTEGER (CUmemorytype) INTEGER (CUmemPool_attribute) INTEGER (CUpointer_attribute) INTEGER (CUstreamCaptureMode) \
  INTEGER (CUstreamCaptureStatus) INTEGER (CUdevice) INTEGER (cuuint64_t) INTEGER (CUdeviceptr) \
  INTEGER (CUmemGenericAllocationHandle) INTEGER (CUfunction_attribute) INTEGER (CUjit_option) \
  LAYOUT (CUarray) LAYOUT (CUcontext) LAYOUT (CUevent) LAYOUT (CUfunction) LAYOUT (CUgraph) LAYOUT (CUmodule) \
  LAYOUT (CUmemoryPool) LAYOUT (CUstream) LAYOUT (CUexecAffinityParam *) \
  VALUE (__builtin_types_compatible_p (CUhostFn, void (*) (void *))) \
  VALUE (__builtin_types_compatible_p (CUstreamCallback, void (*) (CUstream, CUresult, void *))) \
  LAYOUT (CUuuid) FIELD (CUuuid, bytes) \
  LAYOUT (CUmemLocation) FIELD (CUmemLocation, type) FIELD (CUmemLocation, id) \
  LAYOUT (CUmemAccessDesc) FIELD (CUmemAccessDesc, location) FIELD (CUmemAccessDesc, flags) \
  LAYOUT (CUmemPoolProps) FIELD (CUmemPoolProps, allocType) FIELD (CUmemPoolProps, handleTypes) \
  FIELD (CUmemPoolProps, location) \
  LAYOUT (CUmemAllocationProp) FIELD (CUmemAllocationProp, type) FIELD (CUmemAllocationProp, requestedHandleTypes) \
  FIELD (CUmemAllocationProp, location) \
  LAYOUT (CUDA_ARRAY3D_DESCRIPTOR) FIELD (CUDA_ARRAY3D_DESCRIPTOR, Width) FIELD (CUDA_ARRAY3D_DESCRIPTOR, Height) \
  FIELD (CUDA_ARRAY3D_DESCRIPTOR, Depth) FIELD (CUDA_ARRAY3D_DESCRIPTOR, Format) \
  FIELD (CUDA_ARRAY3D_DESCRIPTOR, NumChannels) FIELD (CUDA_ARRAY3D_DESCRIPTOR, Flags) \
  COPY (CUDA_MEMCPY2D) COPY (CUDA_MEMCPY3D) FIELD (CUDA_MEMCPY3D, Depth) \
  FIELD (CUDA_MEMCPY3D, srcZ) FIELD (CUDA_MEMCPY3D, srcLOD) FIELD (CUDA_MEMCPY3D, srcHeight) \
  FIELD (CUDA_MEMCPY3D, dstZ) FIELD (CUDA_MEMCPY3D, dstLOD) FIELD (CUDA_MEMCPY3D, dstHeight)

#define BATCH_FACTS \
  VALUE (CU_MEMCPY_SRC_ACCESS_ORDER_STREAM) LAYOUT (CUmemcpyAttributes) FIELD (CUmemcpyAttributes, srcAccessOrder) \
  FIELD (CUmemcpyAttributes, srcLocHint) FIELD (CUmemcpyAttributes, dstLocHint) FIELD (CUmemcpyAttributes, flags)
/* clang-format on */

/* The scope of a function keeps our declarations apart from the Toolkit's, which have the same names. */
static Fact *
list_own_facts (void)
{
#include "cumem/driver/cumem-cuda-subset.h"

#include "cumem/driver/cumem-cuda-batch.h"
  const Fact facts[] = { FACTS BATCH_FACTS };

  return g_memdup2 (facts, sizeof facts);
}

#undef CU_STREAM_LEGACY
#undef CU_STREAM_PER_THREAD
#include <cuda.h>
#include <cudaTypedefs.h>

/* An older Toolkit has no batches to compare with. */
#if CUDA_VERSION < 12080
#undef BATCH_FACTS
#define BATCH_FACTS
#undef CUMEM_BATCH_ENTRIES
#define CUMEM_BATCH_ENTRIES(X)
#endif

#if CUDA_VERSION < 12040
#undef CUMEM_PARAMETER_ENTRIES
#define CUMEM_PARAMETER_ENTRIES(X)
#endif

#if CUDA_VERSION < 12050
#undef CUMEM_CONTEXT_EVENT_ENTRIES
#define CUMEM_CONTEXT_EVENT_ENTRIES(X)
#endif

static void
test_declarations (void)
{
  g_autofree Fact *own = list_own_facts ();
  const Fact facts[] = { FACTS BATCH_FACTS };

  for (gsize i = 0; i < G_N_ELEMENTS (facts); i++)
    if (own[i].value != facts[i].value)
      g_test_fail_printf ("%s is %" G_GINT64_FORMAT ", but %" G_GINT64_FORMAT " in the Toolkit", own[i].name,
                          own[i].value, facts[i].value);
}

static void
test_prototypes (void)
{
#define PROTOTYPE(name, version, parameters)                                                                           \
  { #name, __builtin_types_compatible_p (PFN_cu##name##_v##version, CUresult (*) parameters) },
  const Fact matches[] = { CUMEM_ALL_ENTRIES (PROTOTYPE) CUMEM_BATCH_ENTRIES (PROTOTYPE) };

  for (gsize i = 0; i < G_N_ELEMENTS (matches); i++)
    if (!matches[i].value)
      g_test_fail_printf ("The prototype of cu%s is not the Toolkit's", matches[i].name);
}

#else

static void
skip (void)
{
  g_test_skip ("Built without the CUDA Toolkit's headers");
}

#define test_declarations skip
#define test_prototypes skip

#endif

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/cuda-header/declarations", test_declarations);
  g_test_add_func ("/cuda-header/prototypes", test_prototypes);
  return g_test_run ();
}
