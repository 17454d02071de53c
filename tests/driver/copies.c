/* The driver's contract for copies, fills and arrays. */
#include "config.h"

#include "tests/driver/fixture.h"

static void
test_copy_bounds (void)
{
  ok (MemcpyAsync (gpu, ADDRESS (pinned), 0, stream));
  ok (MemcpyAsync (0, 0, 0, stream));
  gives (MemcpyAsync (gpu + 1, ADDRESS (pageable), SIZE, stream), INVALID_VALUE);
  gives (MemcpyAsync (ADDRESS (pinned), gpu + 1, SIZE, stream), INVALID_VALUE);
  gives (MemcpyAsync (gpu, ADDRESS (pinned + 1), SIZE, stream), INVALID_VALUE);
}

static void
test_copy_pinned_is_queued (void)
{
  memset (pinned, 1, SIZE);
  shut_gate (stream);
  ok (MemcpyAsync (ADDRESS (pinned), gpu, SIZE, stream));
  gives (StreamQuery (stream), NOT_READY);
  holds (is_filled (pinned, SIZE, 1));
  open_gate ();
  ok (StreamSynchronize (stream));
  holds (is_filled (pinned, SIZE, 0));
}

static void
test_copy_pageable_source_is_staged (void)
{
  memset (pageable, 2, SIZE);
  stall (stream);
  ok (MemcpyAsync (gpu, ADDRESS (pageable), SIZE, stream));
  memset (pageable, 3, SIZE);
  holds (reads_as (gpu, SIZE, 2));
}

static void
test_copy_pageable_destination_blocks (void)
{
  stall (stream);
  ok (MemsetD8Async (gpu, 4, SIZE, stream));
  ok (MemcpyAsync (ADDRESS (pageable), gpu, SIZE, stream));
  holds (is_filled (pageable, SIZE, 4));
}

static void
test_copy_host_to_host_blocks (void)
{
  memset (pinned, 0, SIZE);
  stall (stream);
  ok (MemsetD8Async (ADDRESS (pinned), 5, SIZE / 2, stream));
  ok (MemcpyAsync (ADDRESS (pinned + SIZE / 2), ADDRESS (pinned), SIZE / 2, stream));
  holds (is_filled (pinned, SIZE, 5));
}

static void
test_copy_peer_within_context (void)
{
  ok (MemsetD8Async (gpu, 6, SIZE / 2, stream));
  ok (MemcpyPeerAsync (gpu + SIZE / 2, context, gpu, context, SIZE / 2, stream));
  holds (reads_as (gpu, SIZE, 6));
}

static void
test_memset_values (void)
{
  const guint8 expected[] = { 0, 1, 1, 1, 3, 2, 3, 2, 7, 6, 5, 4, 7, 6, 5, 4, 0 };

  ok (MemsetD8Async (gpu + 1, 1, 3, stream));
  ok (MemsetD16Async (gpu + 4, 0x0203, 2, stream));
  ok (MemsetD32Async (gpu + 8, 0x04050607, 2, stream));
  ok (MemcpyAsync (ADDRESS (pinned), gpu, SIZE, stream));
  ok (StreamSynchronize (stream));
  g_assert_cmpmem (pinned, sizeof expected, expected, sizeof expected);
}

static void
test_memset_refusals (void)
{
  ok (MemsetD8Async (gpu, 1, 0, stream));
  gives (MemsetD16Async (gpu + 1, 1, 1, stream), INVALID_VALUE);
  gives (MemsetD32Async (gpu + 2, 1, 1, stream), INVALID_VALUE);
  gives (MemsetD32Async (gpu + 4, 1, SIZE / 4, stream), INVALID_VALUE);
  gives (MemsetD8Async (ADDRESS (pageable), 1, SIZE, stream), INVALID_VALUE);
}

static void
test_memset_registered (void)
{
  CUdeviceptr address = 0;

  ok (MemHostRegister (pageable, SIZE, CU_MEMHOSTREGISTER_DEVICEMAP));
  ok (MemHostGetDevicePointer (&address, pageable, 0));
  ok (MemsetD32Async (address, 0x08080808, SIZE / 4, stream));
  ok (StreamSynchronize (stream));
  holds (is_filled (pageable, SIZE, 8));
  ok (MemHostUnregister (pageable));
}

static CUDA_MEMCPY2D
describe_2d (CUdeviceptr to, gsize to_pitch, CUdeviceptr from, gsize from_pitch, gsize width, gsize height)
{
  return (CUDA_MEMCPY2D){ .dstMemoryType = CU_MEMORYTYPE_UNIFIED,
                          .dstDevice = to,
                          .dstPitch = to_pitch,
                          .srcMemoryType = CU_MEMORYTYPE_UNIFIED,
                          .srcDevice = from,
                          .srcPitch = from_pitch,
                          .WidthInBytes = width,
                          .Height = height };
}

/* Through odd pitches, from pageable memory to the device, within it, and out to pinned memory. */
static void
test_pitched_odd (void)
{
  CUDA_MEMCPY2D steps[] = {
    describe_2d (gpu + 1, 13, ADDRESS (pageable), 7, 7, 9),
    describe_2d (gpu + 1001, 29, gpu + 1, 13, 7, 9),
    describe_2d (ADDRESS (pinned), 7, gpu + 1001, 29, 7, 9),
  };

  test_random_fill (pageable, SIZE, 1);
  for (gsize i = 0; i < G_N_ELEMENTS (steps); i++)
    ok (Memcpy2DAsync (&steps[i], stream));
  ok (StreamSynchronize (stream));
  g_assert_cmpmem (pinned, 63, pageable, 63);
}

static void
test_pitched_bounds (void)
{
  CUDA_MEMCPY2D narrow = describe_2d (gpu, 8, ADDRESS (pinned), 16, 16, 2);
  CUDA_MEMCPY2D empty = describe_2d (gpu, 16, ADDRESS (pinned), 16, 16, 0);
  CUDA_MEMCPY2D to_the_end = describe_2d (gpu + 1008, 1024, ADDRESS (pinned), 16, 16, SIZE / 1024);
  CUDA_MEMCPY2D past_the_end = describe_2d (gpu + 1009, 1024, ADDRESS (pinned), 16, 16, SIZE / 1024);

  gives (Memcpy2DAsync (&narrow, stream), INVALID_VALUE);
  ok (Memcpy2DAsync (&empty, stream));
  ok (Memcpy2DAsync (&to_the_end, stream));
  gives (Memcpy2DAsync (&past_the_end, stream), INVALID_VALUE);
}

static void
round_trip_array (CUDA_ARRAY3D_DESCRIPTOR shape)
{
  gsize row = shape.Width * 4;
  gsize height = MAX (shape.Height, 1);
  gsize size = row * height * MAX (shape.Depth, 1);
  CUDA_MEMCPY3D in = { .WidthInBytes = row, .Height = height, .Depth = MAX (shape.Depth, 1) };
  CUDA_MEMCPY3D out = in;
  CUarray array;

  shape.Format = CU_AD_FORMAT_HALF;
  shape.NumChannels = 2;
  if (!ok (Array3DCreate (&array, &shape)))
    return;

  in.srcMemoryType = CU_MEMORYTYPE_HOST;
  in.srcHost = pageable;
  out.dstMemoryType = CU_MEMORYTYPE_UNIFIED;
  out.dstDevice = ADDRESS (pinned);
  in.srcPitch = out.dstPitch = row;
  in.srcHeight = out.dstHeight = height;
  in.dstMemoryType = out.srcMemoryType = CU_MEMORYTYPE_ARRAY;
  in.dstArray = out.srcArray = array;

  test_random_fill (pageable, size, size);
  ok (Memcpy3DAsync (&in, stream));
  ok (Memcpy3DAsync (&out, stream));
  ok (StreamSynchronize (stream));
  g_assert_cmpmem (pinned, size, pageable, size);

  in.dstXInBytes = 4;
  gives (Memcpy3DAsync (&in, stream), INVALID_VALUE);
  ok (StreamSynchronize (stream));
  ok (ArrayDestroy (array));
}

static void
test_array_shapes (void)
{
  round_trip_array ((CUDA_ARRAY3D_DESCRIPTOR){ 5 });
  round_trip_array ((CUDA_ARRAY3D_DESCRIPTOR){ 5, 3 });
  round_trip_array ((CUDA_ARRAY3D_DESCRIPTOR){ 5, 3, 2, .Flags = CUDA_ARRAY3D_SURFACE_LDST });
  round_trip_array ((CUDA_ARRAY3D_DESCRIPTOR){ 5, 0, 4, .Flags = CUDA_ARRAY3D_LAYERED });
  round_trip_array ((CUDA_ARRAY3D_DESCRIPTOR){ 5, 3, 4, .Flags = CUDA_ARRAY3D_LAYERED });
}

static void
test_array_refusals (void)
{
  const CUDA_ARRAY3D_DESCRIPTOR empty = { 0, 0, 0, CU_AD_FORMAT_FLOAT, 1 };
  const CUDA_ARRAY3D_DESCRIPTOR three_channels = { 4, 4, 0, CU_AD_FORMAT_FLOAT, 3 };
  const CUDA_ARRAY3D_DESCRIPTOR no_height = { 4, 0, 4, CU_AD_FORMAT_FLOAT, 1 };
  const CUDA_ARRAY3D_DESCRIPTOR no_layers = { 4, 4, 0, CU_AD_FORMAT_FLOAT, 1, CUDA_ARRAY3D_LAYERED };
  const CUDA_ARRAY3D_DESCRIPTOR too_wide = { MIB, 4, 0, CU_AD_FORMAT_FLOAT, 1 };
  CUarray array;

  gives (Array3DCreate (&array, &empty), INVALID_VALUE);
  gives (Array3DCreate (&array, &three_channels), INVALID_VALUE);
  gives (Array3DCreate (&array, &no_height), INVALID_VALUE);
  gives (Array3DCreate (&array, &no_layers), INVALID_VALUE);
  gives (Array3DCreate (&array, &too_wide), INVALID_VALUE);
}

int
main (int argc, char **argv)
{
  init_driver_tests (&argc, &argv);
  add ("/driver/copy/bounds", test_copy_bounds);
  add ("/driver/copy/pinned-is-queued", test_copy_pinned_is_queued);
  add ("/driver/copy/pageable-source-is-staged", test_copy_pageable_source_is_staged);
  add ("/driver/copy/pageable-destination-blocks", test_copy_pageable_destination_blocks);
  add ("/driver/copy/host-to-host-blocks", test_copy_host_to_host_blocks);
  add ("/driver/copy/peer-within-context", test_copy_peer_within_context);
  add ("/driver/memset/values", test_memset_values);
  add ("/driver/memset/refusals", test_memset_refusals);
  add ("/driver/memset/registered", test_memset_registered);
  add ("/driver/pitched/odd", test_pitched_odd);
  add ("/driver/pitched/bounds", test_pitched_bounds);
  add ("/driver/array/shapes", test_array_shapes);
  add ("/driver/array/refusals", test_array_refusals);
  return g_test_run ();
}
