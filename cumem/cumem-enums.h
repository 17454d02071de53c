#pragma once

#if !defined(CUMEM_INSIDE) && !defined(CUMEM_COMPILATION)
#error "Only <cumem/cumem.h> can be included directly."
#endif

#include <cumem/cumem-version.h>

G_BEGIN_DECLS

/**
 * SECTION:cumem-enums
 * @title: Kinds and flags
 * @short_description: The enumerations that several classes share
 *
 * These say what kind a memory is, how it is allocated and accessed, and what a device can do.
 */

/**
 * CumemMemoryKind:
 * @CUMEM_MEMORY_KIND_HOST: ordinary pageable memory
 * @CUMEM_MEMORY_KIND_PINNED: page-locked host memory
 * @CUMEM_MEMORY_KIND_REGISTERED: the caller's own memory, page-locked
 * @CUMEM_MEMORY_KIND_DEVICE: GPU memory
 * @CUMEM_MEMORY_KIND_MANAGED: unified memory
 *
 * Where bytes live.
 *
 * Since: 0.1
 */
typedef enum
{
  CUMEM_MEMORY_KIND_HOST,
  CUMEM_MEMORY_KIND_PINNED,
  CUMEM_MEMORY_KIND_REGISTERED,
  CUMEM_MEMORY_KIND_DEVICE,
  CUMEM_MEMORY_KIND_MANAGED,
} CumemMemoryKind;

/**
 * CumemAccess:
 * @CUMEM_ACCESS_READ: the bytes are read
 * @CUMEM_ACCESS_WRITE: the bytes are written
 * @CUMEM_ACCESS_READ_WRITE: both
 *
 * What is done with bytes.
 *
 * Since: 0.1
 */
typedef enum /*< flags >*/
{
  CUMEM_ACCESS_READ = 1 << 0,
  CUMEM_ACCESS_WRITE = 1 << 1,
  CUMEM_ACCESS_READ_WRITE = CUMEM_ACCESS_READ | CUMEM_ACCESS_WRITE,
} CumemAccess;

/**
 * CumemAllocFlags:
 * @CUMEM_ALLOC_FLAGS_NONE: from the pool, with undefined contents
 * @CUMEM_ALLOC_FLAGS_ZEROED: filled with zeros
 * @CUMEM_ALLOC_FLAGS_DEDICATED: a driver allocation of its own, as MPI and legacy IPC need; never cached
 * @CUMEM_ALLOC_FLAGS_SHAREABLE: device or pinned memory that cumem_memory_export_fd() can pass to another
 *   process; zeroed and never cached
 *
 * How memory is allocated.
 *
 * Since: 0.1
 */
typedef enum /*< flags >*/
{
  CUMEM_ALLOC_FLAGS_NONE = 0,
  CUMEM_ALLOC_FLAGS_ZEROED = 1 << 0,
  CUMEM_ALLOC_FLAGS_DEDICATED = 1 << 1,
  CUMEM_ALLOC_FLAGS_SHAREABLE = 1 << 2,
} CumemAllocFlags;

/**
 * CumemExportScope:
 * @CUMEM_EXPORT_SCOPE_CONTEXT: all work of the CUDA context. Asking the driver for that invalidates any graph capture
 *   in the context.
 * @CUMEM_EXPORT_SCOPE_STREAMS: only the work on the foreign streams of its exports
 *
 * Which work must end before dropped memory that another library's CUDA code has had is reused or freed.
 *
 * Since: 0.2
 */
typedef enum
{
  CUMEM_EXPORT_SCOPE_CONTEXT,
  CUMEM_EXPORT_SCOPE_STREAMS,
} CumemExportScope;

/**
 * CumemDeviceFeatures:
 * @CUMEM_DEVICE_FEATURES_NONE: none of these
 * @CUMEM_DEVICE_FEATURES_POOLS: the driver's stream-ordered pools
 * @CUMEM_DEVICE_FEATURES_VIRTUAL_MEMORY: the virtual memory API, with which buffers grow in place
 * @CUMEM_DEVICE_FEATURES_SHARING: device memory can be passed to another process
 * @CUMEM_DEVICE_FEATURES_MANAGED_MEMORY: unified memory
 * @CUMEM_DEVICE_FEATURES_CONCURRENT_MANAGED_ACCESS: the CPU can touch unified memory while kernels run, and it
 *   can be prefetched
 * @CUMEM_DEVICE_FEATURES_REGISTER: the caller's memory can be page-locked
 * @CUMEM_DEVICE_FEATURES_REGISTER_READ_ONLY: also when it is mapped read-only
 *
 * What a device and its driver can do.
 *
 * Since: 0.1
 */
typedef enum /*< flags >*/
{
  CUMEM_DEVICE_FEATURES_NONE = 0,
  CUMEM_DEVICE_FEATURES_POOLS = 1 << 0,
  CUMEM_DEVICE_FEATURES_VIRTUAL_MEMORY = 1 << 1,
  CUMEM_DEVICE_FEATURES_SHARING = 1 << 2,
  CUMEM_DEVICE_FEATURES_MANAGED_MEMORY = 1 << 3,
  CUMEM_DEVICE_FEATURES_CONCURRENT_MANAGED_ACCESS = 1 << 4,
  CUMEM_DEVICE_FEATURES_REGISTER = 1 << 5,
  CUMEM_DEVICE_FEATURES_REGISTER_READ_ONLY = 1 << 6,
} CumemDeviceFeatures;

G_END_DECLS
