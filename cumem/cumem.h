#pragma once

#define CUMEM_INSIDE

#include <cumem/cumem-arguments.h>
#include <cumem/cumem-array.h>
#include <cumem/cumem-batch.h>
#include <cumem/cumem-buffer.h>
#include <cumem/cumem-context.h>
#include <cumem/cumem-device-memory.h>
#include <cumem/cumem-device.h>
#include <cumem/cumem-dlpack.h>
#include <cumem/cumem-dtype.h>
#include <cumem/cumem-enum-types.h>
#include <cumem/cumem-enums.h>
#include <cumem/cumem-error.h>
#include <cumem/cumem-event.h>
#include <cumem/cumem-export.h>
#include <cumem/cumem-host-memory.h>
#include <cumem/cumem-input-stream.h>
#include <cumem/cumem-interrupt.h>
#include <cumem/cumem-kernel.h>
#include <cumem/cumem-managed-memory.h>
#include <cumem/cumem-memory.h>
#include <cumem/cumem-output-stream.h>
#include <cumem/cumem-pinned-memory.h>
#include <cumem/cumem-pool.h>
#include <cumem/cumem-range.h>
#include <cumem/cumem-registered-memory.h>
#include <cumem/cumem-sharing.h>
#include <cumem/cumem-stream.h>
#include <cumem/cumem-tensor.h>
#include <cumem/cumem-types.h>
#include <cumem/cumem-version.h>

#undef CUMEM_INSIDE
