/* The types of cuMemcpyBatchAsync, for builds whose cuda.h is older than 12.8 or missing. Needs CUmemLocation. */
#pragma once

enum
{
  CU_MEMCPY_SRC_ACCESS_ORDER_STREAM = 1
};

typedef struct
{
  unsigned int srcAccessOrder;
  CUmemLocation srcLocHint, dstLocHint;
  unsigned int flags;
} CUmemcpyAttributes;
