/* The driver's entry points with their CUDA 12.0 prototypes, as X (name, version, parameters). The version names the
 * PFN_cu<name>_v<version> typedef that a test checks each prototype against. */
#pragma once

/* clang-format off */
#define CUMEM_BASIC_ENTRIES(X) \
  X (Init, 2000, (unsigned int)) \
  X (DriverGetVersion, 2020, (int *)) \
  X (GetErrorName, 6000, (CUresult, const char **)) \
  X (DeviceGetCount, 2000, (int *)) \
  X (DeviceGet, 2000, (CUdevice *, int)) \
  X (DeviceGetName, 2000, (char *, int, CUdevice)) \
  X (DeviceGetUuid, 11040, (CUuuid *, CUdevice)) \
  X (DeviceGetPCIBusId, 4010, (char *, int, CUdevice)) \
  X (DeviceTotalMem, 3020, (size_t *, CUdevice)) \
  X (DeviceGetAttribute, 2000, (int *, CUdevice_attribute, CUdevice)) \
  X (DeviceCanAccessPeer, 4000, (int *, CUdevice, CUdevice)) \
  X (DevicePrimaryCtxRetain, 7000, (CUcontext *, CUdevice)) \
  X (DevicePrimaryCtxRelease, 11000, (CUdevice)) \
  X (DevicePrimaryCtxGetState, 7000, (CUdevice, unsigned int *, int *)) \
  X (CtxCreate, 11040, (CUcontext *, CUexecAffinityParam *, int, unsigned int, CUdevice)) \
  X (CtxDestroy, 4000, (CUcontext)) \
  X (CtxGetCurrent, 4000, (CUcontext *)) \
  X (CtxPushCurrent, 4000, (CUcontext)) \
  X (CtxPopCurrent, 4000, (CUcontext *)) \
  X (CtxGetDevice, 2000, (CUdevice *)) \
  X (CtxSynchronize, 2000, (void)) \
  X (CtxEnablePeerAccess, 4000, (CUcontext, unsigned int)) \
  X (ThreadExchangeStreamCaptureMode, 10010, (CUstreamCaptureMode *)) \
  X (MemGetInfo, 3020, (size_t *, size_t *)) \
  X (MemAlloc, 3020, (CUdeviceptr *, size_t)) \
  X (MemAllocManaged, 6000, (CUdeviceptr *, size_t, unsigned int)) \
  X (MemFree, 3020, (CUdeviceptr)) \
  X (MemHostAlloc, 2020, (void **, size_t, unsigned int)) \
  X (MemFreeHost, 2000, (void *)) \
  X (MemHostRegister, 6050, (void *, size_t, unsigned int)) \
  X (MemHostUnregister, 4000, (void *)) \
  X (MemHostGetDevicePointer, 3020, (CUdeviceptr *, void *, unsigned int)) \
  X (PointerGetAttributes, 7000, (unsigned int, CUpointer_attribute *, void **, CUdeviceptr)) \
  X (MemPrefetchAsync, 8000, (CUdeviceptr, size_t, CUdevice, CUstream)) \
  X (MemAdvise, 8000, (CUdeviceptr, size_t, CUmem_advise, CUdevice)) \
  X (MemcpyAsync, 4000, (CUdeviceptr, CUdeviceptr, size_t, CUstream)) \
  X (MemcpyPeerAsync, 4000, (CUdeviceptr, CUcontext, CUdeviceptr, CUcontext, size_t, CUstream)) \
  X (Memcpy2DAsync, 3020, (const CUDA_MEMCPY2D *, CUstream)) \
  X (Memcpy3DAsync, 3020, (const CUDA_MEMCPY3D *, CUstream)) \
  X (MemsetD8Async, 3020, (CUdeviceptr, unsigned char, size_t, CUstream)) \
  X (MemsetD16Async, 3020, (CUdeviceptr, unsigned short, size_t, CUstream)) \
  X (MemsetD32Async, 3020, (CUdeviceptr, unsigned int, size_t, CUstream)) \
  X (StreamCreateWithPriority, 5050, (CUstream *, unsigned int, int)) \
  X (StreamDestroy, 4000, (CUstream)) \
  X (StreamGetCtx, 9020, (CUstream, CUcontext *)) \
  X (StreamGetPriority, 5050, (CUstream, int *)) \
  X (StreamQuery, 2000, (CUstream)) \
  X (StreamSynchronize, 2000, (CUstream)) \
  X (StreamWaitEvent, 3020, (CUstream, CUevent, unsigned int)) \
  X (StreamWriteValue32, 11070, (CUstream, CUdeviceptr, unsigned int, unsigned int)) \
  X (StreamAddCallback, 5000, (CUstream, CUstreamCallback, void *, unsigned int)) \
  X (StreamIsCapturing, 10000, (CUstream, CUstreamCaptureStatus *)) \
  X (StreamBeginCapture, 10010, (CUstream, CUstreamCaptureMode)) \
  X (StreamEndCapture, 10000, (CUstream, CUgraph *)) \
  X (GraphDestroy, 10000, (CUgraph)) \
  X (LaunchHostFunc, 10000, (CUstream, CUhostFn, void *)) \
  X (EventCreate, 2000, (CUevent *, unsigned int)) \
  X (EventDestroy, 4000, (CUevent)) \
  X (EventRecord, 2000, (CUevent, CUstream)) \
  X (EventQuery, 2000, (CUevent)) \
  X (EventSynchronize, 2000, (CUevent)) \
  X (EventElapsedTime, 2000, (float *, CUevent, CUevent)) \
  X (ModuleLoadData, 2000, (CUmodule *, const void *)) \
  X (ModuleLoadDataEx, 2010, (CUmodule *, const void *, unsigned int, CUjit_option *, void **)) \
  X (FuncSetAttribute, 9000, (CUfunction, CUfunction_attribute, int)) \
  X (ModuleUnload, 2000, (CUmodule)) \
  X (ModuleGetFunction, 2000, (CUfunction *, CUmodule, const char *)) \
  X (LaunchKernel, 4000, (CUfunction, unsigned int, unsigned int, unsigned int, unsigned int, unsigned int, \
                          unsigned int, unsigned int, CUstream, void **, void **)) \
  X (Array3DCreate, 3020, (CUarray *, const CUDA_ARRAY3D_DESCRIPTOR *)) \
  X (ArrayDestroy, 2000, (CUarray))

/* Optional: all of a group are there, or all are NULL. */
#define CUMEM_POOL_ENTRIES(X) \
  X (MemPoolCreate, 11020, (CUmemoryPool *, const CUmemPoolProps *)) \
  X (MemPoolDestroy, 11020, (CUmemoryPool)) \
  X (MemPoolSetAttribute, 11020, (CUmemoryPool, CUmemPool_attribute, void *)) \
  X (MemPoolSetAccess, 11020, (CUmemoryPool, const CUmemAccessDesc *, size_t)) \
  X (MemPoolTrimTo, 11020, (CUmemoryPool, size_t)) \
  X (MemAllocFromPoolAsync, 11020, (CUdeviceptr *, size_t, CUmemoryPool, CUstream)) \
  X (MemFreeAsync, 11020, (CUdeviceptr, CUstream))

#define CUMEM_VIRTUAL_ENTRIES(X) \
  X (MemGetAllocationGranularity, 10020, (size_t *, const CUmemAllocationProp *, CUmemAllocationGranularity_flags)) \
  X (MemAddressReserve, 10020, (CUdeviceptr *, size_t, size_t, CUdeviceptr, unsigned long long)) \
  X (MemAddressFree, 10020, (CUdeviceptr, size_t)) \
  X (MemCreate, 10020, (CUmemGenericAllocationHandle *, size_t, const CUmemAllocationProp *, unsigned long long)) \
  X (MemRelease, 10020, (CUmemGenericAllocationHandle)) \
  X (MemMap, 10020, (CUdeviceptr, size_t, size_t, CUmemGenericAllocationHandle, unsigned long long)) \
  X (MemUnmap, 10020, (CUdeviceptr, size_t)) \
  X (MemSetAccess, 10020, (CUdeviceptr, size_t, const CUmemAccessDesc *, size_t)) \
  X (MemExportToShareableHandle, 10020, (void *, CUmemGenericAllocationHandle, CUmemAllocationHandleType, \
                                         unsigned long long)) \
  X (MemImportFromShareableHandle, 10020, (CUmemGenericAllocationHandle *, void *, CUmemAllocationHandleType))

/* From CUDA 12.4. */
#define CUMEM_PARAMETER_ENTRIES(X) \
  X (FuncGetParamInfo, 12040, (CUfunction, size_t, size_t *, size_t *))

/* From CUDA 12.5. */
#define CUMEM_CONTEXT_EVENT_ENTRIES(X) \
  X (CtxRecordEvent, 12050, (CUcontext, CUevent))

/* Optional, and with its CUDA 12.8 prototype. Only the benchmark calls it, so the emulator leaves it NULL and
 * CUMEM_ALL_ENTRIES leaves it out. */
#define CUMEM_BATCH_ENTRIES(X) \
  X (MemcpyBatchAsync, 12080, (CUdeviceptr *, CUdeviceptr *, size_t *, size_t, CUmemcpyAttributes *, size_t *, \
                               size_t, size_t *, CUstream))
/* clang-format on */

#define CUMEM_ALL_ENTRIES(X)                                                                                           \
  CUMEM_BASIC_ENTRIES (X)                                                                                              \
  CUMEM_POOL_ENTRIES (X) CUMEM_VIRTUAL_ENTRIES (X) CUMEM_PARAMETER_ENTRIES (X) CUMEM_CONTEXT_EVENT_ENTRIES (X)
