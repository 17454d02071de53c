#pragma once

#if !defined(CUMEM_INSIDE) && !defined(CUMEM_COMPILATION)
#error "Only <cumem/cumem.h> can be included directly."
#endif

#include <cumem/cumem-version.h>

G_BEGIN_DECLS

/**
 * SECTION:cumem-error
 * @title: Errors
 * @short_description: The error domain and its codes
 *
 * Every failure is a #GError. Its message is translated, and says what was asked and why it failed. Programs
 * decide by the code.
 *
 * Besides the errors that it names, any call that reaches the driver can fail with %CUMEM_ERROR_FORKED,
 * %CUMEM_ERROR_CONTEXT_LOST, %CUMEM_ERROR_OUT_OF_MEMORY or %CUMEM_ERROR_FAILED, and with %CUMEM_ERROR_NOT_SUPPORTED if
 * its stream is being captured or it is made from a #CumemStreamFunc.
 *
 * |[<!-- language="C" -->
 * if (g_error_matches (error, CUMEM_ERROR, CUMEM_ERROR_OUT_OF_MEMORY))
 *   batch_size /= 2;
 * ]|
 */

/**
 * CUMEM_ERROR:
 *
 * The #GError domain of #CumemError. Files fail with %G_IO_ERROR instead.
 *
 * Since: 0.1
 */
#define CUMEM_ERROR (cumem_error_quark ())

/**
 * CumemError:
 * @CUMEM_ERROR_FAILED: a failure that no other code describes
 * @CUMEM_ERROR_NO_DRIVER: the NVIDIA driver is missing, too old or only the Toolkit's stub
 * @CUMEM_ERROR_NO_DEVICE: there is no such GPU
 * @CUMEM_ERROR_NOT_SUPPORTED: the driver, the device or this kind of memory cannot do that
 * @CUMEM_ERROR_OUT_OF_MEMORY: the memory cannot be allocated, even after emptying the caches
 * @CUMEM_ERROR_INVALID_ARGUMENT: an argument or an environment setting is invalid
 * @CUMEM_ERROR_OUT_OF_RANGE: a range reaches outside its memory
 * @CUMEM_ERROR_SIZE_MISMATCH: two sizes or shapes that must fit each other do not
 * @CUMEM_ERROR_READ_ONLY: the memory cannot be written
 * @CUMEM_ERROR_BUSY: the call conflicts with an open bracket, that is, a cumem_memory_map() or
 *   cumem_memory_begin_access() that has not been ended
 * @CUMEM_ERROR_CLOSED: the object was closed, or never initialised
 * @CUMEM_ERROR_ALREADY_REGISTERED: a part of the range is already page-locked
 * @CUMEM_ERROR_FORKED: this process is the child of one that had used the driver
 * @CUMEM_ERROR_CONTEXT_LOST: a fault on the GPU has ended the CUDA context
 *
 * The ways in which a call can fail.
 *
 * Since: 0.1
 */
typedef enum
{
  CUMEM_ERROR_FAILED,
  CUMEM_ERROR_NO_DRIVER,
  CUMEM_ERROR_NO_DEVICE,
  CUMEM_ERROR_NOT_SUPPORTED,
  CUMEM_ERROR_OUT_OF_MEMORY,
  CUMEM_ERROR_INVALID_ARGUMENT,
  CUMEM_ERROR_OUT_OF_RANGE,
  CUMEM_ERROR_SIZE_MISMATCH,
  CUMEM_ERROR_READ_ONLY,
  CUMEM_ERROR_BUSY,
  CUMEM_ERROR_CLOSED,
  CUMEM_ERROR_ALREADY_REGISTERED,
  CUMEM_ERROR_FORKED,
  CUMEM_ERROR_CONTEXT_LOST,
} CumemError;

CUMEM_AVAILABLE_IN_0_1
GQuark cumem_error_quark (void);

G_END_DECLS
