"""CumemGst from Python, under GStreamer's leak tracer; on a GPU also with the decoder, the uploader and PyTorch."""

import ctypes
import gc
import os
import unittest

import gi
import numbered_clip
from support import EXAMPLES, HERE, MIB, Cumem, GLib, TestCase, context, needs_gpu, require, run_python

os.environ["GST_TRACERS"] = 'leaks(filters="GstBuffer,GstMemory,GstSample")'
try:
    gi.require_version("Gst", "1.0")
except ValueError:
    Gst = None
else:
    gi.require_version("CumemGst", "1.0")
    from gi.repository import CumemGst, Gst, GstVideo

    Gst.init([])

CUDA = "video/x-raw(memory:CUDAMemory)"


def tearDownModule():
    if Gst is not None:
        assert Gst.tracing_get_active_tracers()
        gc.collect()
        # The tracer warns of what is left.
        GLib.log_set_always_fatal(GLib.LogLevelFlags.LEVEL_WARNING | GLib.LogLevelFlags.LEVEL_CRITICAL)
        Gst.deinit()


def get_bytes(sample):
    buffer = sample.get_buffer()
    return buffer.extract_dup(0, buffer.get_size())


@unittest.skipIf(Gst is None, "needs GStreamer's typelibs")
class Pipelines(TestCase):
    def play(self, description):
        pipeline = Gst.parse_launch(f"{description} ! appsink name=sink sync=false max-buffers=2")
        self.addCleanup(pipeline.set_state, Gst.State.NULL)
        pipeline.set_state(Gst.State.PLAYING)
        return pipeline

    def pull(self, pipeline):
        sample = pipeline.get_by_name("sink").emit("try-pull-sample", 30 * Gst.SECOND)
        if sample is None:
            message = pipeline.get_bus().pop_filtered(Gst.MessageType.ERROR)
            self.fail(message and message.parse_error())
        return sample

    def push(self, pipeline, caps, planes):
        source = pipeline.get_by_name("source")
        source.set_property("caps", caps)
        source.emit("push-buffer", CumemGst.buffer_new_for_tensors(caps, planes))


class SystemMemory(Pipelines):
    def test_planes(self):
        pipeline = self.play("videotestsrc pattern=snow ! video/x-raw,format=NV12,width=64,height=48 ! cumempin")
        sample = self.pull(pipeline)
        self.assertTrue(sample.get_buffer().peek_memory(0).is_type(CumemGst.MEMORY_TYPE_NAME))
        frame = CumemGst.Frame.new(sample, None)
        planes = [frame.get_plane(index) for index in range(frame.get_n_planes())]
        self.assertEqual((frame.get_format(), frame.is_borrowed()), (GstVideo.VideoFormat.NV12, False))
        self.assertIsNone(frame.get_plane(2))
        del frame
        self.assertEqual([plane.shape for plane in planes], [(48, 64, 1), (24, 32, 2)])
        self.assertEqual(b"".join(map(bytes, planes)), get_bytes(sample))

    def test_the_way_back_with_changing_caps(self):
        numpy = require("numpy")
        pipeline = self.play("appsrc name=source format=time")
        images = {"RGB": numpy.arange(105, dtype="u1").reshape(5, 7, 3), "GRAY16_LE": numpy.full((3, 3, 1), 700, "u2")}
        for name, image in images.items():
            caps = Gst.Caps.from_string(f"video/x-raw,format={name},width={image.shape[1]},height={image.shape[0]}")
            self.push(pipeline, caps, [Cumem.Tensor.from_object(image[::-1])])
            plane = CumemGst.Frame.new(self.pull(pipeline), context).get_plane(0)
            self.assertEqual((plane.shape, bytes(plane)), (image.shape, image[::-1].tobytes()))

    def test_errors(self):
        sample = self.pull(self.play("videotestsrc ! video/x-raw,format=YUY2"))
        with self.assertFails(Cumem.Error.NOT_SUPPORTED):
            CumemGst.Frame.new(sample, None)
        with self.assertFails(Cumem.Error.SIZE_MISMATCH):
            CumemGst.buffer_new_for_tensors(Gst.Caps.from_string("video/x-raw,format=RGB,width=1,height=1"), [])

    def test_the_allocator(self):
        pool = context.get_pool(Cumem.MemoryKind.PINNED)
        used = pool.get_used()
        memory = CumemGst.Allocator.new(context).alloc(MIB, None)
        self.assertGreaterEqual(pool.get_used(), used + MIB)
        del memory
        self.assertEqual(pool.get_used(), used)


@needs_gpu
class CudaMemory(Pipelines):
    def setUp(self):
        if not (CumemGst.supports_cuda_memory() and Gst.ElementFactory.find("nvh264dec")):
            self.skipTest("needs GStreamer's CUDA library and nvh264dec")
        self.torch = require("torch")

    def write_clip(self, n_frames):
        path = self.new_folder() / "clip.h264"
        numbered_clip.write(path, n_frames)
        return path

    def get_address(self, sample):
        """Ask GStreamer itself. PyGObject would read the bytes, so this calls C."""
        library, info = ctypes.CDLL("libgstreamer-1.0.so.0"), (ctypes.c_size_t * 13)()
        buffer = sample.get_buffer()
        pointer = ctypes.c_void_p.from_address(id(buffer) + object.__basicsize__)
        self.assertTrue(library.gst_buffer_map(pointer, info, 1 | 1 << 17))  # GST_MAP_READ | GST_MAP_CUDA
        address = info[2]
        library.gst_buffer_unmap(pointer, info)
        return address

    def check_decoded_frames(self, n_frames, stream, options=""):
        torch = self.torch
        pipeline = self.play(f"filesrc location={self.write_clip(n_frames)} ! h264parse ! nvh264dec {options} ! {CUDA}")
        pipeline.get_by_name("sink").set_property("enable-last-sample", False)
        seen = torch.zeros((n_frames, 2, 3), dtype=torch.uint8, device="cuda")
        addresses, free, contexts = set(), [], set()
        torch.cuda.synchronize()

        with torch.cuda.stream(stream):
            for number in range(n_frames):
                sample = self.pull(pipeline)
                frame = CumemGst.Frame.new(sample, None)
                luma, chroma = (torch.from_dlpack(frame.get_plane(index)) for index in range(2))
                self.assertEqual(luma.data_ptr(), self.get_address(sample))
                self.assertEqual(chroma.data_ptr(), frame.get_plane(1).get_address())
                addresses.add(luma.data_ptr())
                contexts.add(frame.get_plane(0).get_memory().get_context())
                # The lowest values are read at once, and the highest when the decoder has had time to go on.
                seen[number, 0] = torch.cat([luma.amin((0, 1)), chroma.amin((0, 1))])
                torch.cuda._sleep(20_000_000 if number % 50 == 0 else 500_000)
                seen[number, 1] = torch.cat([luma.amax((0, 1)), chroma.amax((0, 1))])
                del sample, frame, luma, chroma
                if number in (n_frames // 5, n_frames - 1):
                    free.append((torch.cuda.mem_get_info()[0], get_resident_size()))
            values = seen.tolist()

        stale = [n for n in range(n_frames) if values[n] != [list(numbered_clip.get_values(n))] * 2]
        taken, resident = free[0][0] - free[1][0], free[1][1] - free[0][1]
        print(f"# {n_frames} frames at {len(addresses)} addresses, {len(stale)} stale")
        print(f"# Growth in bytes: {taken} on the GPU, {resident} in RAM")
        self.assertEqual(stale, [])
        self.assertEqual(len(contexts), 1)
        # Other processes change the GPU's free memory, so that is only reported.
        self.assertLessEqual(len(addresses), 16)
        self.assertEqual(contexts.pop().get_pool(Cumem.MemoryKind.DEVICE).get_peak(), 0)
        self.assertLess(resident, 2 * MIB)

    def test_a_thousand_frames_reach_pytorch(self):
        self.check_decoded_frames(1000, self.torch.cuda.default_stream())

    def test_on_a_side_stream(self):
        self.check_decoded_frames(300, self.torch.cuda.Stream())

    def test_from_the_decoders_own_surfaces(self):
        self.check_decoded_frames(300, self.torch.cuda.default_stream(), "num-output-surfaces=6")

    def test_the_example(self):
        result = run_python(EXAMPLES / "decode_to_pytorch.py", self.write_clip(10), GST_TRACERS="")
        self.assertPrints(result, "".join(f"{number}: {16 + number}.0\n" for number in range(10)))

    def test_uploads_from_pinned_memory_are_not_overwritten(self):
        source = "videotestsrc pattern=snow num-buffers=20 ! video/x-raw,format=RGBA,width=1920,height=1080"
        plain, pinned = self.play(source), self.play(f"{source} ! cumempin ! cudaupload ! {CUDA}")
        for _ in range(20):
            frames = [CumemGst.Frame.new(self.pull(pipeline), None) for pipeline in (plain, pinned)]
            self.assertEqual([frame.is_borrowed() for frame in frames], [False, True])
            self.assertTrue(self.torch.equal(*(self.torch.from_dlpack(frame.get_plane(0)) for frame in frames)))

    def test_pytorch_into_a_pipeline(self):
        torch = self.torch
        pipeline = self.play("appsrc name=source format=time ! cudadownload ! video/x-raw")
        # The first is shared, and the second is copied.
        for height, width in (48, 64), (17, 33):
            image = torch.zeros((height, width, 4), dtype=torch.uint8, device="cuda")
            pixels = torch.randint_like(image, 256)
            torch.cuda._sleep(20_000_000)
            image.copy_(pixels)
            caps = Gst.Caps.from_string(f"{CUDA},format=RGBA,width={width},height={height},framerate=30/1")
            self.push(pipeline, caps, [Cumem.Tensor.from_object(image)])
            self.assertEqual(get_bytes(self.pull(pipeline)), pixels.cpu().numpy().tobytes())

    def test_the_benchmark(self):
        result = run_python(HERE.parent / "bench/gstreamer.py", "--frames=5", GST_TRACERS="")
        self.assertRegex(result.stdout, r"with cumempin +\d", result.stderr)


def get_resident_size():
    with open("/proc/self/statm") as file:
        return int(file.read().split()[1]) * os.sysconf("SC_PAGE_SIZE")
