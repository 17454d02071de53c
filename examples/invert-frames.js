#!/usr/bin/env -S gjs -m
// Takes frames from a pipeline, inverts them with a kernel of its own, and sends them into another pipeline.
// If GStreamer has its CUDA elements, the frames stay on the GPU from one to the other.

import Cumem from 'gi://Cumem?version=1.0';
import CumemGst from 'gi://CumemGst?version=1.0';
import Gst from 'gi://Gst?version=1.0';
import System from 'system';

const N_FRAMES = 10, WIDTH = 320, HEIGHT = 240, BLOCK = 256;

// to[y * to_pitch + x] = 255 - from[y * from_pitch + x], with one thread for each byte.
const PTX = `
.version 6.0
.target sm_50
.address_size 64
.visible .entry invert (.param .u64 to, .param .u32 to_pitch, .param .u64 from, .param .u32 from_pitch,
                        .param .u32 row_size)
{
  .reg .pred outside;
  .reg .u32 x, y, block, threads, n, value;
  .reg .u64 column, at;
  mov.u32 x, %tid.x; mov.u32 block, %ctaid.x; mov.u32 threads, %ntid.x; mov.u32 y, %ctaid.y;
  mad.lo.u32 x, block, threads, x;
  ld.param.u32 n, [row_size]; setp.ge.u32 outside, x, n;
  @outside ret;
  cvt.u64.u32 column, x;
  ld.param.u64 at, [from]; ld.param.u32 n, [from_pitch]; mad.wide.u32 at, y, n, at; add.u64 at, at, column;
  ld.u8 value, [at];
  not.b32 value, value;
  ld.param.u64 at, [to]; ld.param.u32 n, [to_pitch]; mad.wide.u32 at, y, n, at; add.u64 at, at, column;
  st.u8 [at], value;
}`;

let kernel = null, stream = null;

function invert(image) {
    // A frame in CUDA memory is in GStreamer's context.
    const context = image.get_memory().get_context();
    kernel ??= Cumem.Kernel.new(context, new TextEncoder().encode(PTX), 'invert');
    stream ??= Cumem.Stream.new(context);

    const [height, width, components] = image.get_shape();
    const result = Cumem.Tensor.new_pitched(context, image.get_dtype(), image.get_shape());
    const args = Cumem.Arguments.new();
    for (const [tensor, access] of [[result, Cumem.Access.WRITE], [image, Cumem.Access.READ]]) {
        args.add_memory(tensor.get_memory(), access);
        args.add_uint32(tensor.get_strides()[0]);
    }
    args.add_uint32(width * components);
    kernel.launch([Math.ceil(width * components / BLOCK), height, 1], [BLOCK, 1, 1], 0, args, stream);
    return result;
}

const getBytes = sample => sample.get_buffer().extract_dup(0, WIDTH * HEIGHT * 4);

Gst.init(null);
const onGpu = CumemGst.supports_cuda_memory() && Gst.ElementFactory.find('cudaupload') !== null;
const source = `videotestsrc pattern=snow num-buffers=${N_FRAMES} ! video/x-raw,format=RGBA,width=${WIDTH},height=${HEIGHT}`;
const pipeline = Gst.parse_launch(`
    ${source} ! cumempin ${onGpu ? '! cudaupload ! video/x-raw(memory:CUDAMemory)' : ''} ! appsink name=frames sync=false
    appsrc name=inverted format=time ${onGpu ? '! cudadownload ! video/x-raw' : ''} ! appsink name=results sync=false async=false
    ${source} ! appsink name=originals sync=false`);
const pull = name => pipeline.get_by_name(name).emit('try-pull-sample', 30 * Gst.SECOND);
const output = pipeline.get_by_name('inverted');
let nRight = 0;

pipeline.set_state(Gst.State.PLAYING);
try {
    for (let sample; (sample = pull('frames'));) {
        const frame = CumemGst.Frame.new(sample, null);
        const result = invert(frame.get_plane(0));
        const buffer = CumemGst.buffer_new_for_tensors(sample.get_caps(), [result]);
        buffer.pts = sample.get_buffer().pts;
        output.set_property('caps', sample.get_caps());
        output.emit('push-buffer', buffer);

        // The garbage collector does not know how large these are.
        frame.close();
        result.close();

        const original = getBytes(pull('originals')), inverted = getBytes(pull('results'));
        if (original.every((value, i) => inverted[i] === 255 - value))
            nRight++;
    }
} finally {
    pipeline.set_state(Gst.State.NULL);
}

print(`${nRight} of ${N_FRAMES} frames came back inverted, through ${onGpu ? 'CUDA' : 'system'} memory`);
System.exit(nRight === N_FRAMES ? 0 : 1);
