/* The driver's types and constants, from the Toolkit where the build found one. */
#pragma once

#ifdef HAVE_CUDA_H
#include <cuda.h>
#else
#include "cumem/driver/cumem-cuda-subset.h"
#endif

#if !defined(HAVE_CUDA_H) || CUDA_VERSION < 12080
#include "cumem/driver/cumem-cuda-batch.h"
#endif
