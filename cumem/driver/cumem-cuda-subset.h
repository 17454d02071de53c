/* The part of the driver's binary interface that Cumem uses, for builds without the CUDA Toolkit.
 * tests/driver/cuda-header.c checks it against the Toolkit's header. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* clang-format off */
#define CUMEM_CUDA_CONSTANTS(X) \
  X (CUDA_SUCCESS, 0) \
  X (CUDA_ERROR_INVALID_VALUE, 1) \
  X (CUDA_ERROR_OUT_OF_MEMORY, 2) \
  X (CUDA_ERROR_DEINITIALIZED, 4) \
  X (CUDA_ERROR_STUB_LIBRARY, 34) \
  X (CUDA_ERROR_NO_DEVICE, 100) \
  X (CUDA_ERROR_INVALID_DEVICE, 101) \
  X (CUDA_ERROR_INVALID_IMAGE, 200) \
  X (CUDA_ERROR_INVALID_CONTEXT, 201) \
  X (CUDA_ERROR_PEER_ACCESS_UNSUPPORTED, 217) \
  X (CUDA_ERROR_INVALID_HANDLE, 400) \
  X (CUDA_ERROR_ILLEGAL_STATE, 401) \
  X (CUDA_ERROR_NOT_FOUND, 500) \
  X (CUDA_ERROR_NOT_READY, 600) \
  X (CUDA_ERROR_ILLEGAL_ADDRESS, 700) \
  X (CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES, 701) \
  X (CUDA_ERROR_PEER_ACCESS_ALREADY_ENABLED, 704) \
  X (CUDA_ERROR_CONTEXT_IS_DESTROYED, 709) \
  X (CUDA_ERROR_HOST_MEMORY_ALREADY_REGISTERED, 712) \
  X (CUDA_ERROR_HOST_MEMORY_NOT_REGISTERED, 713) \
  X (CUDA_ERROR_NOT_PERMITTED, 800) \
  X (CUDA_ERROR_NOT_SUPPORTED, 801) \
  X (CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED, 900) \
  X (CUDA_ERROR_STREAM_CAPTURE_INVALIDATED, 901) \
  X (CUDA_ERROR_STREAM_CAPTURE_ISOLATION, 905) \
  X (CUDA_ERROR_STREAM_CAPTURE_IMPLICIT, 906) \
  X (CUDA_ERROR_CAPTURED_EVENT, 907) \
  X (CUDA_ERROR_STREAM_CAPTURE_WRONG_THREAD, 908) \
  X (CUDA_ERROR_UNKNOWN, 999) \
  X (CUDA_ARRAY3D_LAYERED, 1) \
  X (CUDA_ARRAY3D_SURFACE_LDST, 2) \
  X (CUDA_ARRAY3D_TEXTURE_GATHER, 8) \
  X (CU_AD_FORMAT_UNSIGNED_INT8, 1) \
  X (CU_AD_FORMAT_UNSIGNED_INT16, 2) \
  X (CU_AD_FORMAT_UNSIGNED_INT32, 3) \
  X (CU_AD_FORMAT_SIGNED_INT8, 8) \
  X (CU_AD_FORMAT_SIGNED_INT16, 9) \
  X (CU_AD_FORMAT_SIGNED_INT32, 10) \
  X (CU_AD_FORMAT_HALF, 16) \
  X (CU_AD_FORMAT_FLOAT, 32) \
  X (CU_DEVICE_CPU, -1) \
  X (CU_DEVICE_ATTRIBUTE_MAX_PITCH, 11) \
  X (CU_DEVICE_ATTRIBUTE_TEXTURE_ALIGNMENT, 14) \
  X (CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, 16) \
  X (CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE1D_WIDTH, 21) \
  X (CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE2D_WIDTH, 22) \
  X (CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE2D_HEIGHT, 23) \
  X (CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE3D_WIDTH, 24) \
  X (CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE3D_HEIGHT, 25) \
  X (CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE3D_DEPTH, 26) \
  X (CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE2D_LAYERED_WIDTH, 27) \
  X (CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE2D_LAYERED_HEIGHT, 28) \
  X (CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE2D_LAYERED_LAYERS, 29) \
  X (CU_DEVICE_ATTRIBUTE_UNIFIED_ADDRESSING, 41) \
  X (CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE1D_LAYERED_WIDTH, 42) \
  X (CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE1D_LAYERED_LAYERS, 43) \
  X (CU_DEVICE_ATTRIBUTE_TEXTURE_PITCH_ALIGNMENT, 51) \
  X (CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, 75) \
  X (CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, 76) \
  X (CU_DEVICE_ATTRIBUTE_MANAGED_MEMORY, 83) \
  X (CU_DEVICE_ATTRIBUTE_CONCURRENT_MANAGED_ACCESS, 89) \
  X (CU_DEVICE_ATTRIBUTE_CAN_USE_HOST_POINTER_FOR_REGISTERED_MEM, 91) \
  X (CU_DEVICE_ATTRIBUTE_HOST_REGISTER_SUPPORTED, 99) \
  X (CU_DEVICE_ATTRIBUTE_VIRTUAL_MEMORY_MANAGEMENT_SUPPORTED, 102) \
  X (CU_DEVICE_ATTRIBUTE_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR_SUPPORTED, 103) \
  X (CU_DEVICE_ATTRIBUTE_READ_ONLY_HOST_REGISTER_SUPPORTED, 113) \
  X (CU_DEVICE_ATTRIBUTE_MEMORY_POOLS_SUPPORTED, 115) \
  X (CU_EVENT_DEFAULT, 0) \
  X (CU_EVENT_BLOCKING_SYNC, 1) \
  X (CU_EVENT_DISABLE_TIMING, 2) \
  X (CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, 8) \
  X (CU_JIT_ERROR_LOG_BUFFER, 5) \
  X (CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES, 6) \
  X (CU_GET_PROC_ADDRESS_LEGACY_STREAM, 1) \
  X (CU_MEMHOSTALLOC_PORTABLE, 1) \
  X (CU_MEMHOSTALLOC_DEVICEMAP, 2) \
  X (CU_MEMHOSTALLOC_WRITECOMBINED, 4) \
  X (CU_MEMHOSTREGISTER_PORTABLE, 1) \
  X (CU_MEMHOSTREGISTER_DEVICEMAP, 2) \
  X (CU_MEMHOSTREGISTER_READ_ONLY, 8) \
  X (CU_MEMORYTYPE_HOST, 1) \
  X (CU_MEMORYTYPE_DEVICE, 2) \
  X (CU_MEMORYTYPE_ARRAY, 3) \
  X (CU_MEMORYTYPE_UNIFIED, 4) \
  X (CU_MEMPOOL_ATTR_REUSE_FOLLOW_EVENT_DEPENDENCIES, 1) \
  X (CU_MEMPOOL_ATTR_REUSE_ALLOW_OPPORTUNISTIC, 2) \
  X (CU_MEMPOOL_ATTR_REUSE_ALLOW_INTERNAL_DEPENDENCIES, 3) \
  X (CU_MEMPOOL_ATTR_RELEASE_THRESHOLD, 4) \
  X (CU_MEM_ACCESS_FLAGS_PROT_READ, 1) \
  X (CU_MEM_ACCESS_FLAGS_PROT_READWRITE, 3) \
  X (CU_MEM_ADVISE_SET_READ_MOSTLY, 1) \
  X (CU_MEM_ADVISE_UNSET_READ_MOSTLY, 2) \
  X (CU_MEM_ADVISE_SET_PREFERRED_LOCATION, 3) \
  X (CU_MEM_ADVISE_UNSET_PREFERRED_LOCATION, 4) \
  X (CU_MEM_ADVISE_SET_ACCESSED_BY, 5) \
  X (CU_MEM_ADVISE_UNSET_ACCESSED_BY, 6) \
  X (CU_MEM_ALLOCATION_TYPE_PINNED, 1) \
  X (CU_MEM_ALLOC_GRANULARITY_MINIMUM, 0) \
  X (CU_MEM_ALLOC_GRANULARITY_RECOMMENDED, 1) \
  X (CU_MEM_ATTACH_GLOBAL, 1) \
  X (CU_MEM_ATTACH_HOST, 2) \
  X (CU_MEM_HANDLE_TYPE_NONE, 0) \
  X (CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR, 1) \
  X (CU_MEM_LOCATION_TYPE_DEVICE, 1) \
  X (CU_POINTER_ATTRIBUTE_CONTEXT, 1) \
  X (CU_POINTER_ATTRIBUTE_MEMORY_TYPE, 2) \
  X (CU_POINTER_ATTRIBUTE_DEVICE_POINTER, 3) \
  X (CU_POINTER_ATTRIBUTE_HOST_POINTER, 4) \
  X (CU_POINTER_ATTRIBUTE_IS_MANAGED, 8) \
  X (CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL, 9) \
  X (CU_POINTER_ATTRIBUTE_RANGE_START_ADDR, 11) \
  X (CU_POINTER_ATTRIBUTE_RANGE_SIZE, 12) \
  X (CU_STREAM_DEFAULT, 0) \
  X (CU_STREAM_NON_BLOCKING, 1) \
  X (CU_STREAM_CAPTURE_MODE_GLOBAL, 0) \
  X (CU_STREAM_CAPTURE_MODE_THREAD_LOCAL, 1) \
  X (CU_STREAM_CAPTURE_MODE_RELAXED, 2) \
  X (CU_STREAM_CAPTURE_STATUS_NONE, 0) \
  X (CU_STREAM_CAPTURE_STATUS_ACTIVE, 1) \
  X (CU_STREAM_CAPTURE_STATUS_INVALIDATED, 2)
/* clang-format on */

enum
{
#define CUMEM_DECLARE_CONSTANT(name, value) name = (value),
  CUMEM_CUDA_CONSTANTS (CUMEM_DECLARE_CONSTANT)
#undef CUMEM_DECLARE_CONSTANT
};

/* Enumerations, whose values are above. */
typedef unsigned int CUresult, CUarray_format, CUdevice_attribute, CUdriverProcAddressQueryResult, CUmem_advise,
    CUmemAccess_flags, CUmemAllocationGranularity_flags, CUmemAllocationHandleType, CUmemAllocationType,
    CUmemLocationType, CUmemorytype, CUmemPool_attribute, CUpointer_attribute, CUstreamCaptureMode,
    CUstreamCaptureStatus, CUfunction_attribute, CUjit_option;

typedef int CUdevice;
typedef uint64_t cuuint64_t;
typedef unsigned long long CUdeviceptr, CUmemGenericAllocationHandle;

typedef struct CumemCudaArray *CUarray;
typedef struct CumemCudaContext *CUcontext;
typedef struct CumemCudaEvent *CUevent;
typedef struct CumemCudaFunction *CUfunction;
typedef struct CumemCudaGraph *CUgraph;
typedef struct CumemCudaModule *CUmodule;
typedef struct CumemCudaPool *CUmemoryPool;
typedef struct CumemCudaStream *CUstream;

/* Only ever passed as NULL. */
typedef struct CumemCudaAffinity CUexecAffinityParam;

#define CU_STREAM_LEGACY ((CUstream) 1)
#define CU_STREAM_PER_THREAD ((CUstream) 2)

typedef void (*CUhostFn) (void *);
typedef void (*CUstreamCallback) (CUstream, CUresult, void *);

typedef struct
{
  char bytes[16];
} CUuuid;

typedef struct
{
  CUmemLocationType type;
  int id;
} CUmemLocation;

typedef struct
{
  CUmemLocation location;
  CUmemAccess_flags flags;
} CUmemAccessDesc;

/* Here and below, the fields called zero must be left so. */
typedef struct
{
  CUmemAllocationType allocType;
  CUmemAllocationHandleType handleTypes;
  CUmemLocation location;
  uint64_t zero[9];
} CUmemPoolProps;

typedef struct
{
  CUmemAllocationType type;
  CUmemAllocationHandleType requestedHandleTypes;
  CUmemLocation location;
  uint64_t zero[2];
} CUmemAllocationProp;

typedef struct
{
  size_t Width, Height, Depth;
  CUarray_format Format;
  unsigned int NumChannels, Flags;
} CUDA_ARRAY3D_DESCRIPTOR;

#define CUMEM_CUDA_PLACE(side, host_type)                                                                              \
  CUmemorytype side##MemoryType;                                                                                       \
  host_type side##Host;                                                                                                \
  CUdeviceptr side##Device;                                                                                            \
  CUarray side##Array

typedef struct
{
  size_t srcXInBytes, srcY;
  CUMEM_CUDA_PLACE (src, const void *);
  size_t srcPitch;
  size_t dstXInBytes, dstY;
  CUMEM_CUDA_PLACE (dst, void *);
  size_t dstPitch;
  size_t WidthInBytes, Height;
} CUDA_MEMCPY2D;

typedef struct
{
  size_t srcXInBytes, srcY, srcZ, srcLOD;
  CUMEM_CUDA_PLACE (src, const void *);
  size_t src_zero, srcPitch, srcHeight;
  size_t dstXInBytes, dstY, dstZ, dstLOD;
  CUMEM_CUDA_PLACE (dst, void *);
  size_t dst_zero, dstPitch, dstHeight;
  size_t WidthInBytes, Height, Depth;
} CUDA_MEMCPY3D;
