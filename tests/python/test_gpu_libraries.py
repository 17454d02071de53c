"""Memory exchanged with PyTorch, CuPy and JAX on a real GPU."""

import weakref

import numpy
from gpu_support import only_cuda_interface
from support import Cumem, TestCase, context, needs_gpu, new_memory, require, stall

VALUES = numpy.arange(24, dtype=numpy.float32).reshape(4, 6)


def new_tensor():
    return Cumem.Tensor.new(new_memory("device", VALUES.tobytes()), Cumem.DType.FLOAT32, VALUES.shape)


@needs_gpu
class GpuTestCase(TestCase):
    def setUp(self):
        self.tensor = new_tensor()
        self.stream = Cumem.Stream.new(context)

    def queue_fill(self, value):
        stall(self.stream)
        self.tensor.get_memory().set_float(value, self.stream)

    def assertImports(self, value, address):
        tensor = Cumem.Tensor.from_object(value)
        self.assertEqual((tensor.get_address(), tensor.get_memory().get_kind()), (address, Cumem.MemoryKind.DEVICE))
        self.assertEqual((tensor.shape, tensor.dtype, bytes(tensor)), ((4, 6), Cumem.DType.FLOAT32, VALUES.tobytes()))


class PyTorch(GpuTestCase):
    def setUp(self):
        super().setUp()
        self.torch = require("torch")
        # A kernel's first launch loads its module, which waits for every stream and would hide a missing wait.
        (self.torch.ones(4, 6, device="cuda").mul_(2) + 1).clone().cpu()
        self.torch.cuda._sleep(1)

    def test_export(self):
        for convert in (
            self.torch.from_dlpack,
            lambda value: self.torch.as_tensor(only_cuda_interface(value), device="cuda"),
        ):
            theirs = convert(self.tensor[1:, ::2])
            self.assertEqual((theirs.is_cuda, theirs.data_ptr()), (True, self.tensor[1:].get_address()))
            self.assertEqual(theirs.tolist(), VALUES[1:, ::2].tolist())

    def test_import(self):
        theirs = self.torch.from_numpy(VALUES).cuda()
        self.assertImports(theirs, theirs.data_ptr())
        self.assertImports(only_cuda_interface(theirs), theirs.data_ptr())

    def test_every_type_both_ways(self):
        for name in [name for name in dir(Cumem.DType) if name.isupper()]:
            with self.subTest(name):
                theirs = self.torch.empty(3, dtype=getattr(self.torch, name.lower()), device="cuda")
                ours = Cumem.Tensor.from_object(theirs)
                back = self.torch.from_dlpack(ours)
                self.assertEqual(ours.dtype, getattr(Cumem.DType, name))
                self.assertEqual((back.dtype, back.data_ptr()), (theirs.dtype, theirs.data_ptr()))

    def test_import_of_pinned_memory(self):
        theirs = self.torch.from_numpy(VALUES).pin_memory()
        ours = Cumem.Tensor.from_object(theirs)
        self.assertEqual((ours.get_address(), bytes(ours)), (theirs.data_ptr(), VALUES.tobytes()))

    def test_work_is_ordered_both_ways(self):
        for exported in True, False:
            theirs = self.torch.from_dlpack(self.tensor) if exported else self.torch.zeros(4, 6, device="cuda")
            self.tensor = self.tensor if exported else Cumem.Tensor.from_object(theirs)
            self.queue_fill(21)
            theirs.mul_(2)
            self.torch.cuda._sleep(50_000_000)
            theirs.mul_(2)
            self.assertEqual(bytes(self.tensor), numpy.full(24, 84, numpy.float32).tobytes())

    def test_a_named_stream(self):
        side = self.torch.cuda.Stream()
        with self.torch.cuda.stream(side):
            theirs = self.torch.zeros(4, 6, device="cuda")
            foreign = Cumem.Stream.new_wrapped(context, side.cuda_stream, side)
            self.tensor = Cumem.Tensor.from_object(theirs, stream=foreign)
            self.queue_fill(21)
            self.torch.cuda._sleep(50_000_000)
            theirs.mul_(2)
        self.assertEqual(bytes(self.tensor), numpy.full(24, 42, numpy.float32).tobytes())

    def test_an_export_outlives_the_cumem_tensor(self):
        theirs = self.torch.from_dlpack(self.tensor)
        self.tensor.get_memory().close()
        del self.tensor
        new_memory("device", VALUES.nbytes)
        self.assertEqual(theirs.tolist(), VALUES.tolist())


class CuPy(GpuTestCase):
    def setUp(self):
        super().setUp()
        self.cupy = require("cupy")

    def read_on(self, handle):
        """Read the tensor with the runtime's own copy on that stream, so that only the export can have ordered it."""
        runtime, pinned = self.cupy.cuda.runtime, numpy.asarray(self.readback)
        runtime.memcpyAsync(pinned.ctypes.data, self.tensor.get_address(), 96, runtime.memcpyDeviceToHost, handle)
        runtime.streamSynchronize(handle)
        return set(pinned.view(numpy.float32).tolist())

    def test_export(self):
        for convert in self.cupy.from_dlpack, lambda value: self.cupy.asarray(only_cuda_interface(value)):
            theirs = convert(self.tensor)
            self.assertEqual((theirs.data.ptr, theirs.get().tolist()), (self.tensor.get_address(), VALUES.tolist()))

    def test_import(self):
        theirs = self.cupy.asarray(VALUES)
        self.assertImports(theirs, theirs.data.ptr)
        self.assertImports(only_cuda_interface(theirs), theirs.data.ptr)

    def test_managed_memory(self):
        memory = new_memory("managed", b"1234")
        theirs = self.cupy.from_dlpack(memory)
        self.assertEqual((theirs.data.ptr, theirs.get().tobytes()), (memory.get_address(), b"1234"))

    def test_every_stream_value_is_ordered_after_a_fill(self):
        self.readback = new_memory("pinned", 96)
        side = self.cupy.cuda.Stream(non_blocking=True)
        for value, (stream, handle) in enumerate([(None, 1), (0, 1), (1, 1), (2, 2), (side.ptr, side.ptr)]):
            with self.subTest(stream=stream):
                self.queue_fill(value + 100)
                capsule = self.tensor.__dlpack__(stream=stream)
                self.assertEqual(self.read_on(handle), {value + 100})
                del capsule

    def test_stream_minus_one_does_not_wait(self):
        self.queue_fill(100)
        capsule = self.tensor.__dlpack__(stream=-1)
        self.assertFalse(self.stream.query())
        self.assertEqual(bytes(Cumem.Tensor.from_object(capsule)[0, 0]), numpy.float32(100).tobytes())

    def test_the_cuda_interface_names_a_stream_that_is_ordered_after_a_fill(self):
        self.readback = new_memory("pinned", 96)
        self.queue_fill(100)
        self.assertEqual(self.read_on(self.tensor.__cuda_array_interface__["stream"]), {100})

    def test_an_import_waits_for_the_producers_stream(self):
        self.queue_fill(100)
        with self.cupy.cuda.Stream(non_blocking=True):
            ours, theirs = self.cupy.from_dlpack(self.tensor), self.cupy.empty((4, 6), numpy.float32)
            theirs.data.copy_from_device_async(ours.data, 96)
            producer = only_cuda_interface(theirs)
            self.assertEqual(bytes(Cumem.Tensor.from_object(producer)[3, 5]), numpy.float32(100).tobytes())


class Jax(GpuTestCase):
    def setUp(self):
        super().setUp()
        self.jax = require("jax")

    def test_export(self):
        self.queue_fill(5)
        theirs = self.jax.numpy.from_dlpack(self.tensor)
        self.assertEqual(theirs.unsafe_buffer_pointer(), self.tensor.get_address())
        self.assertEqual(numpy.asarray(theirs).tolist(), [[5] * 6] * 4)

    def test_import(self):
        theirs = self.jax.device_put(VALUES)
        self.assertImports(theirs, theirs.unsafe_buffer_pointer())

    def test_an_import_is_read_only(self):
        for dtype in numpy.float32, self.jax.numpy.bfloat16:
            for device in self.jax.devices()[0], self.jax.devices("cpu")[0]:
                with self.assertFails(Cumem.Error.READ_ONLY):
                    Cumem.Tensor.from_object(self.jax.device_put(VALUES.astype(dtype), device)).set(b"\0")


class CudaInterface(GpuTestCase):
    def test_entries(self):
        expected = {"version": 3, "shape": (4, 6), "typestr": "<f4", "strides": None, "stream": 1}
        self.assertEqual(self.tensor.__cuda_array_interface__, expected | {"data": (self.tensor.get_address(), False)})
        self.assertEqual(self.tensor[:, ::2].__cuda_array_interface__["strides"], (24, 8))
        self.assertEqual(self.tensor[:0].__cuda_array_interface__["data"][0], 0)
        self.assertFalse(hasattr(new_memory("host", 4), "__cuda_array_interface__"))

    def test_the_export_ends_with_the_object(self):
        owner = new_memory("device", 4)
        reference = weakref.ref(owner)
        address = owner.get_address()
        memory = Cumem.DeviceMemory.new_for_address(context, address, 4, Cumem.Access.READ, [owner])
        del owner
        self.assertEqual(memory.__cuda_array_interface__["data"], (address, True))
        del memory
        self.assertFreed(reference)

    def test_bad_interfaces(self):
        for entries in {"stream": 0}, {"mask": self.tensor}:
            producer = only_cuda_interface(self.tensor)
            producer.__cuda_array_interface__ |= entries
            self.assertRaises(ValueError, Cumem.Tensor.from_object, producer)
