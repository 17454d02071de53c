/* Fills with a value of 1, 2 or 4 bytes. */
#include "config.h"

#include <string.h>

#include "cumem/emulator/cumem-emulator-memory.h"
#include "cumem/emulator/cumem-emulator-work.h"

/* The start of the range is the source for the rest, in pieces that stay in the CPU's cache. */
#define MAX_PIECE ((gsize) 64 * 1024)

typedef struct
{
  EmuOperation operation;
  guint64 address;
  gsize size;
  guint8 value[sizeof (guint32)];
  gsize value_size;
} Fill;

static gboolean
run_fill (gpointer data)
{
  const Fill *fill = data;
  guint8 *bytes = emu_resolve (fill->address, fill->size, EMU_USE_WRITE);
  gsize done = fill->value_size;

  if (bytes == NULL)
    return FALSE;

  /* A single word is stored atomically, since the CPU may be polling it. */
  if (fill->size == sizeof (guint32) && done == fill->size)
    __atomic_store_n ((guint32 *) bytes, *(const guint32 *) fill->value, __ATOMIC_RELEASE);
  else
    memcpy (bytes, fill->value, done);

  while (done < fill->size)
    {
      gsize piece = MIN (done, MAX_PIECE);

      piece = MIN (piece, fill->size - done);
      memcpy (bytes + done, bytes, piece);
      done += piece;
    }

  return TRUE;
}

static CUresult
queue_fill (CUdeviceptr address, gconstpointer value, gsize value_size, gsize count, CUstream stream)
{
  EMU_ENTER (EMU_IN_CONTEXT);
  Fill *fill;
  gsize size;

  EMU_TRY (emu_call_use_stream (&call, stream));
  if (count == 0)
    return CUDA_SUCCESS;
  if (address % value_size != 0 || !g_size_checked_mul (&size, count, value_size) ||
      !emu_regions_allow (call.context, address, size, EMU_USE_WRITE))
    return CUDA_ERROR_INVALID_VALUE;

  fill = g_new0 (Fill, 1);
  fill->operation.run = run_fill;
  fill->operation.takes_managed = TRUE; /* the driver may use a kernel */
  fill->address = address;
  fill->size = size;
  fill->value_size = value_size;
  memcpy (fill->value, value, value_size);
  return emu_queue_submit (call.stream, &fill->operation);
}

CUresult
emu_MemsetD8Async (CUdeviceptr address, unsigned char value, size_t count, CUstream stream)
{
  return queue_fill (address, &value, sizeof value, count, stream);
}

CUresult
emu_MemsetD16Async (CUdeviceptr address, unsigned short value, size_t count, CUstream stream)
{
  return queue_fill (address, &value, sizeof value, count, stream);
}

CUresult
emu_MemsetD32Async (CUdeviceptr address, unsigned int value, size_t count, CUstream stream)
{
  return queue_fill (address, &value, sizeof value, count, stream);
}

/* Any call may block. This one does, since its caller would otherwise spin against the thread that does the work. */
CUresult
emu_StreamWriteValue32 (CUstream stream, CUdeviceptr address, unsigned int value, unsigned int flags)
{
  EMU_TRY (queue_fill (address, &value, sizeof value, 1, stream));
  return emu_StreamSynchronize (stream);
}
