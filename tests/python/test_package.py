"""The functions of the package `cumem`."""

import signal
import sys
import types
import weakref
from unittest import mock

import stand_ins
from support import MIB, Cumem, GLib, TestCase, context, hold, needs_gpu, new_memory, require, run_python, stall

import cumem

NUMPY_TYPES = "bool int8 uint8 int16 uint16 int32 uint32 int64 uint64 float16 float32 float64 complex64 complex128"


class PackageCase(TestCase):
    def setUp(self):
        self.numpy = require("numpy")

    def assertSame(self, result, expected):
        self.assertIs(type(result), self.numpy.ndarray)
        self.assertEqual((result.dtype, result.shape), (expected.dtype, expected.shape))
        self.assertEqual(result.tobytes(), expected.tobytes())


class Module(TestCase):
    def test_the_classes_are_the_introspected_ones(self):
        for name in "Tensor Context DeviceMemory DType Error Stream dtype_get_size error_quark".split():
            self.assertEqual(getattr(cumem, name), getattr(Cumem, name))
            self.assertIn(name, cumem.__all__)
        self.assertIs(cumem.GLib, GLib)
        self.assertEqual(cumem.__version__, Cumem.VERSION_STRING)

    def test_functions_have_docstrings(self):
        functions = [value for name in cumem.__all__ if isinstance(value := getattr(cumem, name), types.FunctionType)]
        self.assertIn(cumem.to_device, functions)
        self.assertEqual([function for function in functions if not function.__doc__], [])

    def test_no_array_library_is_imported(self):
        script = """import sys, cumem
print(bytes(cumem.to_device(b"ab")), bytes(cumem.full(2, 7, "uint8")), bytes(cumem.zeros(1, "bfloat16")))
print({"numpy", "torch", "cupy", "jax", "ml_dtypes"} & set(sys.modules))"""
        self.assertPrints(run_python("-c", script), "b'ab' b'\\x07\\x07' b'\\x00\\x00'\nset()\n")


class Copies(PackageCase):
    def test_every_type(self):
        for name in NUMPY_TYPES.split():
            array = self.numpy.arange(24).reshape(2, 3, 4).astype(name)
            with self.subTest(name):
                tensor = cumem.to_device(array)
                self.assertEqual((Cumem.dtype_get_name(tensor.dtype), tensor.shape), (name, (2, 3, 4)))
                self.assertEqual(tensor.get_memory().get_kind(), Cumem.MemoryKind.DEVICE)
                self.assertSame(cumem.to_host(tensor), array)

    def test_every_layout(self):
        numpy = self.numpy
        base = numpy.arange(60, dtype=numpy.int32).reshape(3, 4, 5)
        read_only = numpy.frombuffer(b"abcdefgh", numpy.uint16)
        large = numpy.arange(3 * MIB, dtype=numpy.uint32)
        repeated = numpy.broadcast_to(base[0, 0], (7, 5))
        for array in base.T, base[::-1, 1:, ::2], base[:, :0], base[1, 2, 3, ...], repeated, read_only, large:
            with self.subTest(shape=array.shape, strides=array.strides):
                tensor = cumem.to_device(array)
                self.assertTrue(tensor.is_contiguous())
                self.assertSame(cumem.to_host(tensor), array)
        self.assertSame(cumem.to_host(cumem.to_device(base)[::-1, 2]), base[::-1, 2])

    def test_each_result_is_a_copy(self):
        array = self.numpy.ones(4, "uint8")
        first = cumem.to_device(array)
        second, result = cumem.to_device(first), cumem.to_host(array)
        array[:] = 2
        self.assertEqual(bytes(first), b"\1" * 4)
        first.set(b"\3")
        self.assertEqual((bytes(second), result.tobytes()), (b"\1" * 4, b"\1" * 4))
        self.assertTrue(result.flags.writeable and result.flags.owndata)

    def test_memories_and_buffers(self):
        for source in b"abc", bytearray(b"abc"), new_memory("device", b"abc"), new_memory("pinned", b"abc"):
            self.assertEqual(cumem.to_host(cumem.to_device(source)).tolist(), [97, 98, 99])
            self.assertEqual(cumem.to_host(source).tolist(), [97, 98, 99])

    def test_out(self):
        tensor, whole = cumem.to_device(self.numpy.arange(3, dtype="int16")), self.numpy.zeros(6, "int16")
        out = whole[::-2]
        self.assertIs(cumem.to_host(tensor, out=out), out)
        self.assertEqual(whole.tolist(), [0, 2, 0, 1, 0, 0])
        with self.assertFails(Cumem.Error.SIZE_MISMATCH):
            cumem.to_host(tensor, out=whole)
        with self.assertFails(Cumem.Error.INVALID_ARGUMENT):
            cumem.to_host(tensor, out=self.numpy.zeros(3, "uint16"))
        with self.assertFails(Cumem.Error.READ_ONLY):
            cumem.to_host(tensor, out=self.numpy.frombuffer(bytes(6), "int16"))

    def test_queued_work_comes_first(self):
        stream = Cumem.Stream.new(context)
        pinned = cumem.zeros(4, "uint8", kind="pinned")
        array = self.numpy.asarray(pinned)
        stall(stream)
        pinned.set(b"a", stream)
        queued = cumem.to_device(pinned, stream=stream)
        self.assertEqual(bytes(cumem.to_device(array)), b"aaaa")
        self.assertEqual(cumem.to_host(queued).tobytes(), b"aaaa")

    def test_what_is_no_array_is_refused(self):
        numpy = self.numpy
        for value in [1, 2], "text", None, numpy.array([None]), numpy.zeros(2, ">i4"), numpy.zeros(2, "i4,i4"):
            for function in cumem.to_device, cumem.to_host:
                with self.subTest(value=value), self.assertRaises(TypeError):
                    function(value)

    def test_a_closed_tensor_is_refused(self):
        with cumem.empty(4) as tensor:
            pass
        for function in cumem.to_device, cumem.to_host:
            with self.assertFails(Cumem.Error.CLOSED):
                function(tensor)

    def test_the_types_of_ml_dtypes(self):
        ml_dtypes = require("ml_dtypes")
        for dtype in ml_dtypes.bfloat16, ml_dtypes.float8_e4m3fn, ml_dtypes.float8_e5m2:
            self.assertSame(cumem.to_host(cumem.full((2, 3), 1.5, dtype)), self.numpy.full((2, 3), 1.5, dtype))
            array = self.numpy.arange(6).astype(dtype).reshape(2, 3).T
            self.assertSame(cumem.to_host(cumem.to_device(array)), array)

    def test_bfloat16_without_ml_dtypes(self):
        with mock.patch.dict(sys.modules, ml_dtypes=None), self.assertRaisesRegex(TypeError, "bfloat16.*ml_dtypes"):
            cumem.to_host(cumem.empty(2, "bfloat16"))


class NewTensors(PackageCase):
    def test_shapes(self):
        for shape, expected in (3, (3,)), ((), ()), ([2, 0], (2, 0)), (self.numpy.array([2, 3]), (2, 3)):
            tensor = cumem.empty(shape)
            self.assertEqual((tensor.shape, tensor.dtype), (expected, Cumem.DType.FLOAT32))
            self.assertSame(cumem.to_host(cumem.zeros(shape)), self.numpy.zeros(expected, "float32"))
        self.assertRaises(ValueError, cumem.empty, (-2, -2))
        self.assertRaises(TypeError, cumem.empty, (2.5,))
        with self.assertFails(cumem.Error.INVALID_ARGUMENT):
            cumem.empty((1 << 40, 1 << 40))

    def test_kinds(self):
        for name in "device", "pinned", "managed", "host":
            expected = getattr(Cumem.MemoryKind, name.upper())
            for kind in name, expected:
                cumem.full(5, -1, "int16", kind=kind)
                tensor = cumem.zeros(5, self.numpy.int16, kind=kind)
                self.assertEqual((tensor.get_memory().get_kind(), bytes(tensor)), (expected, bytes(10)))
        for kind in "cuda", Cumem.MemoryKind.REGISTERED:
            self.assertRaisesRegex(ValueError, "pinned", cumem.empty, 1, kind=kind)

    def test_full(self):
        numpy = self.numpy
        for value, name in (True, "bool"), (-7, "int64"), (1.5, "float32"), (2j, "complex64"), (numpy.int8(3), "int8"):
            self.assertSame(cumem.to_host(cumem.full((2, 3), value)), numpy.full((2, 3), value, name))
        self.assertSame(cumem.to_host(cumem.full(2, 3, "float16")), numpy.full(2, 3, "float16"))
        self.assertRaisesRegex(TypeError, "dtype", cumem.full, 2, "3")
        for value in numpy.float64(2.5), numpy.int64(3):
            self.assertSame(cumem.to_host(cumem.full(2, value, "float16")), numpy.full(2, value, "float16"))
        # NumPy would broadcast it, and a pattern would be tiled.
        self.assertRaisesRegex(ValueError, "one element", cumem.full, (2, 2), numpy.array([[1], [2]]))

    def test_a_length_is_not_taken_for_a_type(self):
        for make in cumem.empty, cumem.zeros:
            self.assertRaisesRegex(TypeError, "tuple", make, 2, 3)

    def test_a_signal_cancels_a_copy_of_an_array(self):
        def interrupt(*arguments):
            raise TimeoutError

        self.addCleanup(signal.signal, signal.SIGALRM, signal.signal(signal.SIGALRM, interrupt))
        tensor, stream = cumem.zeros(4, "uint8"), cumem.Stream.new(context)
        for call in (
            tensor.copy_from,
            lambda array: tensor.copy_from(array, stream),
            lambda array: cumem.to_host(tensor, out=array),
            lambda array: cumem.to_host(tensor),
        ):
            array = self.numpy.full(4, 5, "uint8")
            with hold(stream):
                tensor.set(1, stream)
                with self.assertRaises(TimeoutError):
                    signal.setitimer(signal.ITIMER_REAL, 0.1)
                    call(array)
                self.assertFalse(stream.query())
            self.assertEqual((bytes(tensor), bytes(array)), (b"\1" * 4, b"\5" * 4))
            reference = weakref.ref(array)
            del array
            self.assertSoon(lambda reference=reference: reference() is None)


class Devices(TestCase):
    def test_names_of_the_first_gpu(self):
        jax = types.SimpleNamespace(platform="gpu", id=8, local_hardware_id=0)
        for device in None, 0, "cuda", "cuda:0", context, context.get_device(), types.SimpleNamespace(id=0), jax:
            self.assertIs(cumem.get_context(device), context)
            self.assertIs(cumem.to_device(b"a", device=device).get_memory().get_context(), context)

    def test_what_is_no_gpu_is_refused(self):
        for device in "cpu", "cuda:", "cuda:-1", -1, 1 << 40, types.SimpleNamespace(platform="cpu", id=0):
            self.assertRaisesRegex(ValueError, "not a GPU", cumem.empty, 1, device=device)
        for device in 0.0, True, [0]:
            self.assertRaisesRegex(TypeError, "not a GPU", cumem.empty, 1, device=device)
        with self.assertRaises(GLib.Error) as caught:
            cumem.empty(1, device=99)
        self.assertIn(caught.exception.code, (Cumem.Error.NO_DEVICE, Cumem.Error.NO_DRIVER))
        self.assertRaisesRegex(TypeError, "stream", cumem.empty, 1, stream=7)

    def test_a_second_gpu(self):
        script = """import sys, types, cumem
def where(tensor): return tensor.get_memory().get_context().get_device().get_ordinal()
second = cumem.get_context(1)
print(second is cumem.get_context("cuda:1"), where(cumem.empty(1)), where(cumem.empty(1, device=1)))
print(where(cumem.to_device(b"a", stream=cumem.Stream.new(second))), bytes(cumem.to_device(cumem.to_device(b"a", 1))))
cuda = types.SimpleNamespace(is_initialized=lambda: True, current_device=lambda: 1)
sys.modules["torch"] = types.SimpleNamespace(cuda=cuda)
print(where(cumem.to_device(b"a")), where(cumem.empty(1, device="cuda")), where(cumem.empty(1, device=0)))"""
        result = run_python("-c", script, CUMEM_DRIVER="emulated", CUMEM_EMULATOR="devices=2")
        self.assertPrints(result, "True 0 1\n1 b'a'\n1 1 0\n")

    def test_the_streams_of_other_libraries(self):
        owner = stand_ins.Stream()
        torch_stream = types.SimpleNamespace(cuda_stream=owner.ptr, stream_id=1, device_index=0)
        cupy_stream = types.SimpleNamespace(ptr=owner.ptr, device_id=-1)
        source, result = new_memory("pinned", b"abcd"), bytearray(4)
        for stream in torch_stream, cupy_stream:
            with stand_ins.installed("cupy"):
                stall(owner.queue)
                tensor = cumem.to_device(source, stream=stream)
                cumem.to_host(tensor, out=result)
                self.assertTrue(owner.queue.query())
                self.assertEqual(result, b"abcd")


@needs_gpu
class Libraries(PackageCase):
    def test_pytorch(self):
        torch = require("torch")
        array = self.numpy.arange(12, dtype="float32").reshape(3, 4)
        for stream in None, torch.cuda.current_stream(), torch.cuda.Stream():
            tensor = torch.from_dlpack(cumem.to_device(array, torch.device("cuda", 0), stream=stream))
            self.assertTrue(tensor.is_cuda)
            self.assertSame(cumem.to_host(tensor.T * 2), array.T * 2)
        out = cumem.to_host(cumem.full(3, 1.5, torch.bfloat16), out=torch.empty(3, dtype=torch.bfloat16))
        self.assertEqual(out.tolist(), [1.5] * 3)
        self.assertRaises(ValueError, cumem.empty, 1, device=torch.device("cpu"))

    def test_cupy(self):
        cupy = require("cupy")
        array = self.numpy.arange(12, dtype="int32").reshape(3, 4)
        for stream in None, cupy.cuda.Stream.null, cupy.cuda.Stream(non_blocking=True):
            tensor = cumem.to_device(array, cupy.cuda.Device(0), stream=stream)
            self.assertSame(cumem.to_host(cupy.from_dlpack(tensor)[::-1]), array[::-1])

    def test_jax(self):
        jax = require("jax")
        array = self.numpy.arange(12, dtype="float32")
        self.assertSame(cumem.to_host(jax.numpy.from_dlpack(cumem.to_device(array, jax.devices()[0])) + 1), array + 1)
