"""What Cumem does beside PyTorch, CuPy and JAX, with stand-ins for them, so that it is tested without a GPU too."""

import sys
import types
import weakref
from unittest import mock

import numpy
import stand_ins
from gi.overrides._cumem import exporting
from stand_ins import Array, ExternalStream, Stream, describe
from support import HERE, Cumem, TestCase, context, new_memory, run_python, stall


def begin_slow_work(stream):
    """Return an event for its end."""
    stall(stream.queue)
    return stream.queue.record()


def is_ordered(memory, stream):
    """Whether a read of the memory waits for earlier work on the stream that does not touch it."""
    work = begin_slow_work(stream)
    bytes(memory)
    ordered = work.query()
    stream.queue.synchronize()
    return ordered


def only_interface(memory, **entries):
    return types.SimpleNamespace(__cuda_array_interface__=describe(memory, **entries))


class LibraryTestCase(TestCase):
    def setUp(self):
        self.torch = self.enterContext(stand_ins.installed("torch"))
        self.cupy = self.enterContext(stand_ins.installed("cupy"))
        self.memory = new_memory("device", b"1234")

    def assertHolds(self, library, share):
        """What share(handle) returns under a current stream keeps that stream ordered and alive, and no longer."""
        stream = Stream()
        with library.use(stream):
            shared = share(stream.ptr)
        self.assertTrue(is_ordered(self.memory, stream))
        reference = weakref.ref(stream)
        del stream
        self.assertAlive(reference)
        del shared
        self.memory.set_uint8(0)
        self.assertFreed(reference)


class Streams(LibraryTestCase):
    def test_unshared_memory_is_not_ordered(self):
        self.assertFalse(is_ordered(self.memory, Stream()))

    def test_a_consumers_current_stream(self):
        for library in self.torch, self.cupy:
            self.assertHolds(library, lambda handle: self.memory.__dlpack__(stream=handle))

    def test_a_producers_current_stream(self):
        for library in self.torch, self.cupy:
            array = library.Tensor(self.memory)
            self.assertHolds(library, lambda handle, array=array: Cumem.Tensor.from_object(array))

    def test_the_exchange_table_gives_the_array_and_its_stream(self):
        self.torch.add_exchange_table()
        array = self.torch.Tensor(self.memory)
        self.assertHolds(self.torch, lambda handle: Cumem.Tensor.from_object(array))
        self.assertEqual(array.streams_given, [])

    def test_a_subclass_keeps_its_own_dlpack(self):
        self.torch.add_exchange_table()
        array = type("Subclass", (self.torch.Tensor,), {"__dlpack__": Array.__dlpack__})(self.memory)
        Cumem.Tensor.from_object(array)
        self.assertEqual(array.streams_given, [1])

    def test_the_stream_argument_adds_to_the_producers(self):
        current, given = Stream(), Stream()
        with self.cupy.use(current):
            tensor = Cumem.Tensor.from_object(self.cupy.ndarray(self.memory), stream=given.queue)
        self.assertEqual([is_ordered(tensor, stream) for stream in (current, given)], [True, True])

    def test_an_interface_that_names_cupys_stream(self):
        self.assertHolds(self.cupy, lambda handle: Cumem.Tensor.from_object(only_interface(self.memory, stream=handle)))

    def test_the_producer_owns_the_stream_of_its_interface(self):
        for producer in types.SimpleNamespace(), Array(self.memory):
            producer.stream = Stream()
            producer.__cuda_array_interface__ = describe(self.memory, stream=producer.stream.ptr)
            self.assertTrue(is_ordered(Cumem.Tensor.from_object(producer), producer.stream))

    def test_an_external_stream_is_not_held(self):
        stream = Stream()
        for library in self.torch, self.cupy:
            external = ExternalStream(stream.ptr)
            work = begin_slow_work(stream)
            with library.use(external):
                shared = Cumem.Tensor.from_object(library.Tensor(self.memory))
                self.assertEqual((bytes(shared), work.query()), (b"1234", True))
                shared = shared, self.memory.__dlpack__(stream=stream.ptr)
            reference = weakref.ref(external)
            del external
            self.assertFreed(reference)

    def test_a_temporary_import_follows_the_current_stream(self):
        stream, tensor = Stream(), Cumem.Tensor.from_object(new_memory("device", 4))
        texture = Cumem.Array.new(context, Cumem.DType.UINT8, 1, 4)
        for copy in tensor.copy_from, lambda array: tensor.__setitem__(..., array), texture.copy_from, texture.copy_to:
            work = begin_slow_work(stream)
            with self.torch.use(stream):
                copy(self.torch.Tensor(self.memory))
            self.assertTrue(work.query())

    def test_consumers_of_our_interface(self):
        holder, streams = Cumem.Tensor.from_object(self.memory), [Stream(), Stream(), Stream()]
        with self.torch.use(streams[0]), self.cupy.use(streams[1]):
            exporting._export_to_side_streams(holder, self.memory)
        with self.torch.use(streams[2]):
            for _ in range(100):
                exporting._export_to_side_streams(holder, self.memory)
        self.assertEqual([is_ordered(self.memory, stream) for stream in streams], [True] * 3)

    def test_our_interface_holds_a_bounded_number_of_streams(self):
        holder, alive = Cumem.Tensor.from_object(self.memory), weakref.WeakSet()
        for _ in range(100):
            alive.add(stream := Stream())
            with self.cupy.use(stream):
                exporting._export_to_side_streams(holder, self.memory)
        self.memory.set_uint8(0)
        self.assertEqual(len(alive), 64)

    def test_pytorchs_cuda_is_not_initialised(self):
        self.torch.cuda = types.SimpleNamespace(is_initialized=lambda: False)
        stream = Stream()
        self.assertEqual(bytes(Cumem.Tensor.from_object(self.memory.__dlpack__(stream=stream.ptr))), b"1234")

    def test_pytorchs_pinned_memory_follows_its_current_stream(self):
        self.memory = new_memory("pinned", 4)
        array = self.torch.Tensor(self.memory)
        array.device, array.__dlpack_device__ = (1, 0), lambda: (3, 0)
        self.assertHolds(self.torch, lambda handle: Cumem.Tensor.from_object(array))


class Values(LibraryTestCase):
    def assertReadOnly(self, producer):
        tensor = Cumem.Tensor.from_object(producer)
        with self.assertFails(Cumem.Error.READ_ONLY):
            tensor.set(b"x")
        self.assertEqual(bytes(tensor), b"1234")

    def test_jax_arrays_are_read_only(self):
        with mock.patch.dict(sys.modules, jax=types.SimpleNamespace(Array=Array)):
            self.assertReadOnly(Array(self.memory))
            on_host = Array(new_memory("host", b"1234"))
            on_host.device = 1, 0
            self.assertReadOnly(on_host)

    def test_another_protocol_says_read_only(self):
        legacy = {"__dlpack__": lambda self, stream=None: Array.__dlpack__(self, stream)}
        for cls in Array, type("Legacy", (Array,), legacy):
            on_gpu, on_host = cls(self.memory), cls(new_memory("host", b"1234"))
            on_gpu.__cuda_array_interface__ = describe(self.memory, read_only=True)
            on_host.device, on_host.__array_interface__ = (1, 0), describe(on_host.memory, read_only=True)
            self.assertReadOnly(on_gpu)
            self.assertReadOnly(on_host)

        values = numpy.frombuffer(bytearray(b"1234"), numpy.uint8)
        methods = {"__dlpack__": lambda self: values.__dlpack__(), "__dlpack_device__": lambda self: (1, 0)}
        self.assertReadOnly(type("Frozen", (bytes,), methods)(b"1234"))

    def test_lazy_views_are_refused(self):
        self.torch.add_exchange_table()
        destination = Cumem.Tensor.from_object(new_memory("device", 4))
        buffer = type("Buffer", (bytearray,), {})(4)
        for view in self.torch.Tensor(self.memory), Array(self.memory), only_interface(self.memory), buffer:
            for negated in True, False:
                view.is_neg, view.is_conj = mock.Mock(return_value=negated), mock.Mock(return_value=not negated)
                self.assertRaisesRegex(BufferError, "resolve_neg", Cumem.Tensor.from_object, view)
                self.assertRaisesRegex(BufferError, "resolve_neg", destination.copy_from, view)

    def test_a_negative_stride_that_was_divided_as_unsigned(self):
        for dtype in numpy.int16, numpy.float32, numpy.float64, numpy.complex128:
            values = numpy.arange(24).astype(dtype).reshape(4, 6)[::-1, ::-2]
            capsule = values.__dlpack__()
            for axis, stride in enumerate(values.strides):
                stand_ins.get_structure(capsule).strides[axis] = stride % 2**64 // values.itemsize
            tensor = Cumem.Tensor.from_object(capsule)
            self.assertEqual((tensor.strides, bytes(tensor)), (values.strides, values.tobytes()))


TWO_GPUS = """
import stand_ins
from test_libraries import Cumem, context, is_ordered, new_memory, only_interface

second = Cumem.Context.new(1)
memory, stream = Cumem.DeviceMemory.new(second, 4), stand_ins.Stream(second)
tensor = Cumem.Tensor.from_object(new_memory("device", 4))
texture = Cumem.Array.new(context, Cumem.DType.UINT8, 1, 4)
with stand_ins.installed("torch") as torch, torch.use(stream, 1):
    torch.add_exchange_table()
    sources = torch.Tensor(memory), stand_ins.Array(memory), only_interface(memory, stream=stream.ptr)
    for value, source in enumerate([*sources, sources[1].__dlpack__()]):
        memory.set_uint8(value + 1)
        tensor.copy_from(source)
        print(bytes(tensor)[0])
    texture.copy_from(sources[0])
    texture.copy_to(tensor)
    imported = Cumem.Tensor.from_object(sources[0])
print(imported.get_memory().get_context().get_device().get_ordinal(), is_ordered(imported, stream))
"""


class TwoGpus(TestCase):
    def test_arrays_on_another_gpu(self):
        program = f"import sys; sys.path.insert(0, {str(HERE)!r})" + TWO_GPUS
        settings = {"CUMEM_DRIVER": "emulated", "CUMEM_EMULATOR": "devices=2", "CUDA_VISIBLE_DEVICES": "0,1"}
        self.assertPrints(run_python("-B", "-c", program, **settings), "1\n2\n3\n4\n1 True\n")
