"""Tensors and memories, exchanged with NumPy 1 or 2."""

import array
import random
import types
import unittest
import weakref

import numpy
from support import HOST_KINDS, KINDS, Cumem, GLib, TestCase, context, new_memory, run_python, stall

NUMPY_2 = not numpy.__version__.startswith("1.")
DTYPE_NAMES = "bool int8 uint8 int16 uint16 int32 uint32 int64 uint64 float16 float32 float64 complex64 complex128"
DTYPES = {numpy.dtype(name): getattr(Cumem.DType, name.upper()) for name in DTYPE_NAMES.split()}

MANAGED_BESIDE_KERNELS = """
import gi, numpy
gi.require_version("Cumem", "1.0")
from gi.repository import Cumem

context = Cumem.Context.get_default()
stream = Cumem.Stream.new(context)
managed, other = Cumem.ManagedMemory.new(context, 4), Cumem.DeviceMemory.new(context, 4)
managed.write(b"\\1\\2\\3\\4")
for export in numpy.asarray, numpy.from_dlpack:
    other.set_uint8(1, stream)
    values = export(managed)
    print(values.sum())
    other.set_uint8(2, stream)
    print(values.sum())
    del values
"""


def new_tensor(kind, values):
    return Cumem.Tensor.new(new_memory(kind, values.tobytes()), DTYPES[values.dtype], values.shape)


class Exchange(TestCase):
    def assertAliases(self, values, tensor):
        self.assertEqual((values.ctypes.data, values.shape), (tensor.get_address(), tensor.shape))
        self.assertEqual((values.strides, DTYPES[values.dtype]), (tensor.strides, tensor.dtype))
        self.assertEqual(values.tobytes(), bytes(tensor))

    def test_managed_memory_without_concurrent_access(self):
        settings = {"CUMEM_DRIVER": "emulated", "CUMEM_EMULATOR": "concurrent-managed=0,delay-us=20000"}
        self.assertPrints(run_python("-c", MANAGED_BESIDE_KERNELS, **settings), "10\n10\n10\n10\n")

    def test_every_type_is_imported(self):
        for dtype in DTYPES:
            values = numpy.arange(24).reshape(4, 6).astype(dtype)[::-1, 1::2]
            with self.subTest(dtype=dtype):
                self.assertAliases(values, Cumem.Tensor.from_object(values))
                self.assertAliases(values, Cumem.Tensor.from_object(memoryview(values), context))

    def test_every_type_is_exported(self):
        for dtype in DTYPES:
            expected = numpy.arange(24).reshape(4, 6).astype(dtype)
            tensor = new_tensor("host", expected)[1:, ::-2]
            # NumPy 1's DLPack may have no booleans.
            for convert in [numpy.asarray] + [numpy.from_dlpack] * (NUMPY_2 or dtype.kind != "b"):
                with self.subTest(dtype=dtype, convert=convert):
                    self.assertAliases(convert(tensor), tensor)
                    numpy.testing.assert_array_equal(convert(tensor), expected[1:, ::-2])

    def test_no_axes_and_no_elements(self):
        for values in numpy.array(2.5), numpy.zeros((0, 3)):
            for source in values, memoryview(values):
                tensor = Cumem.Tensor.from_object(source)
                numpy.testing.assert_array_equal(numpy.from_dlpack(tensor), values, strict=True)
                numpy.testing.assert_array_equal(numpy.asarray(tensor), values, strict=True)

    def test_an_import_stays_read_only(self):
        for source in numpy.frombuffer(b"1234", numpy.uint8), b"1234":
            tensor = Cumem.Tensor.from_object(source)
            self.assertFalse(numpy.asarray(tensor).flags.writeable)
            self.assertRaises(BufferError, tensor.__dlpack__, copy=False)
            with self.assertFails(Cumem.Error.READ_ONLY):
                tensor.set(b"x")

    def test_unsupported_objects_are_refused(self):
        for wrong in [1, 2], None, numpy.zeros(2, ">f4"), numpy.zeros(2, "i4,f4"), numpy.array([None]):
            self.assertRaises(TypeError, Cumem.Tensor.from_object, wrong)
        self.assertRaises(TypeError, Cumem.Tensor.from_object, numpy.zeros(2), stream=1)

    def test_a_dlpack_error_does_not_fall_back_to_the_cuda_interface(self):
        def refuse(**options):
            raise BufferError("The conjugate bit is set")

        memory = new_memory("device", b"12345678")
        interface = {"version": 2, "shape": (1,), "typestr": "<c8", "data": (memory.get_address(), False)}
        producer = types.SimpleNamespace(__cuda_array_interface__=interface)
        self.assertEqual(bytes(Cumem.Tensor.from_object(producer)), b"12345678")
        producer.__dlpack__, producer.__dlpack_device__ = refuse, lambda: (2, 0)
        self.assertRaisesRegex(BufferError, "conjugate", Cumem.Tensor.from_object, producer)

    def test_plain_buffers(self):
        tensor = Cumem.Tensor.from_object(array.array("h", [1, 2, 3]))
        self.assertEqual((tensor.dtype, numpy.asarray(tensor).tolist()), (Cumem.DType.INT16, [1, 2, 3]))

    def test_an_import_keeps_the_array_alive(self):
        for wrap in lambda values: values, memoryview:
            values = numpy.arange(4)
            reference = weakref.ref(values)
            view = Cumem.Tensor.from_object(wrap(values))[1:]
            del values
            self.assertAlive(reference)
            del view
            self.assertFreed(reference)


class AsArray(TestCase):
    def test_it_shares_the_bytes_after_the_queued_work(self):
        stream = Cumem.Stream.new(context)
        for kind in HOST_KINDS:
            memory = new_memory(kind, 4)
            stall(stream)
            memory.set_uint8(7, stream)
            values = numpy.asarray(memory)
            self.assertEqual((values.dtype, values.tolist()), (numpy.uint8, [7] * 4))
            values[0] = 1
            self.assertEqual(bytes(memory), b"\1\7\7\7")

    def test_the_bytes_outlive_close(self):
        pool = Cumem.Pool.new(context, Cumem.MemoryKind.PINNED)
        with pool.alloc(4096) as memory:
            memory.set_uint8(1)
            values = numpy.asarray(memory)
        pool.trim()
        pool.alloc(4096).set_uint8(2)
        self.assertEqual(values.sum(), 4096)
        del values
        pool.trim()
        self.assertEqual(pool.get_used(), 0)

    def test_device_memory_is_refused(self):
        self.assertRaisesRegex(TypeError, "device memory", numpy.asarray, new_memory("device", 4))

    @unittest.skipUnless(NUMPY_2, "needs NumPy 2")
    def test_copy(self):
        self.assertEqual(numpy.array(new_memory("device", b"\1\2"), copy=True).tolist(), [1, 2])
        memory = new_memory("host", b"\1\2")
        self.assertNotEqual(numpy.array(memory).ctypes.data, memory.get_address())
        self.assertNotEqual(numpy.from_dlpack(memory, copy=True).ctypes.data, memory.get_address())
        self.assertEqual(numpy.from_dlpack(new_memory("device", b"\1\2"), device="cpu").tolist(), [1, 2])
        self.assertRaises(ValueError, numpy.asarray, memory, numpy.float32, copy=False)


class Capsules(TestCase):
    def test_the_version_names_the_capsule(self):
        memory = new_memory("device", b"1234")
        for version, name in (None, "dltensor"), ((0, 8), "dltensor"), ((1, 0), "dltensor_versioned"):
            capsule = memory.__dlpack__(max_version=version)
            self.assertIn(f'"{name}"', repr(capsule))
            self.assertEqual(bytes(Cumem.Tensor.new_from_dlpack(None, capsule)), b"1234")
            self.assertRaisesRegex(ValueError, "used already", Cumem.Tensor.from_object, capsule)

    def test_an_unused_export_is_deleted_even_during_an_exception(self):
        values = numpy.arange(4)
        reference = weakref.ref(values)
        tensors = [Cumem.Tensor.from_object(values)]
        del values
        with self.assertRaises(ZeroDivisionError):
            print(tensors.pop().to_dlpack(), 1 / 0)
        self.assertFreed(reference)

    def test_a_failed_import_deletes_the_structure(self):
        values = numpy.zeros([1] * (Cumem.TENSOR_MAX_RANK + 1))
        reference = weakref.ref(values)
        self.assertRaises(GLib.Error, Cumem.Tensor.from_object, values.__dlpack__())
        del values
        self.assertFreed(reference)

    def test_another_device_is_a_buffer_error(self):
        self.assertRaises(BufferError, new_memory("device", 4).__dlpack__, dl_device=(10, 0))

    def test_emulated_memory_is_cpu_memory_and_complete(self):
        emulated = Cumem.Context.new_emulated(1 << 24)
        memory, stream = Cumem.DeviceMemory.new(emulated, 4), Cumem.Stream.new(emulated)
        memory.set_uint8(9, stream)
        self.assertEqual(memory.__dlpack_device__(), (1, 0))
        self.assertEqual(numpy.from_dlpack(memory).tolist(), [9] * 4)
        self.assertFalse(hasattr(memory, "__cuda_array_interface__"))

    def test_every_stream_value_is_accepted_with_a_fill_pending(self):
        memory, stream, other = new_memory("device", 4), Cumem.Stream.new(context), Cumem.Stream.new(context)
        for value, handle in enumerate([None, -1, 0, 1, 2, other.get_handle()]):
            with self.subTest(stream=handle):
                stall(stream)
                memory.set_uint8(value, stream)
                capsule = memory.__dlpack__(stream=handle)
                # The emulator's consumers run on the CPU, so only a wait can order them.
                if context.is_emulated() and handle != -1:
                    self.assertTrue(stream.query())
                self.assertEqual(bytes(Cumem.Tensor.from_object(capsule)), bytes([value]) * 4)


class Indexing(TestCase):
    VALUES = numpy.arange(60, dtype=numpy.int16).reshape(3, 4, 5)

    def test_indexing_matches_numpy(self):
        tensor, index = new_tensor("device", self.VALUES), numpy.s_
        keys = [
            1,
            -1,
            (),
            index[...],
            index[..., 2],
            index[1, ..., ::-2],
            index[2, 3, 4],
            index[:, 3:1],
            index[:: 10**30],
        ]
        for key in [*keys, index[numpy.int64(1), -9:9], index[0, 1, 2, ...], index[:, -9::-1]]:
            expected = self.VALUES[key]
            self.assertEqual((tensor[key].shape, bytes(tensor[key])), (expected.shape, expected.tobytes()), key)
        self.assertEqual([bytes(row) for row in tensor], [row.tobytes() for row in self.VALUES])
        self.assertEqual(bytes(tensor[2, 3, 4][...]), self.VALUES[2, 3, 4].tobytes())

    def test_bad_indices(self):
        tensor = new_tensor("device", self.VALUES)
        for key in 3, -4, (0, 0, 0, 0), (..., ...):
            self.assertRaises(IndexError, tensor.__getitem__, key)
        for key in None, True, 1.0, [0, 1]:
            self.assertRaises(TypeError, tensor.__getitem__, key)
        self.assertRaises(TypeError, len, tensor[0, 0, 0])

    def test_assignment_and_fills(self):
        tensor, expected = new_tensor("device", self.VALUES), self.VALUES.copy()
        tensor[0, :, ::2] = expected[0, :, ::2] = -self.VALUES[1, :, :3]
        tensor[..., 1].set(numpy.int16(77))
        expected[..., 1] = 77
        self.assertEqual(bytes(tensor), expected.tobytes())
        self.assertRegex(repr(tensor), r"^<Cumem.Tensor int16 \(3, 4, 5\), strides \(40, 10, 2\), over <Cumem.Device")

    def test_a_fill_of_another_type_is_refused(self):
        values = numpy.zeros((2, 4), numpy.float32)
        tensor = new_tensor("device", values)
        texture = Cumem.Array.new(context, Cumem.DType.FLOAT32, 2, 4, 3, 0, Cumem.ArrayFlags.NONE)
        for wrong in numpy.float64(1), numpy.int32(1), numpy.uint8(1), numpy.ones(1, ">f4"), numpy.ones(2):
            self.assertRaisesRegex(TypeError, "float32", tensor.set, wrong)
            self.assertRaisesRegex(TypeError, "float32", texture.set, wrong)
        self.assertEqual(bytes(tensor), values.tobytes())

        raw = numpy.float32(2).tobytes()
        for right in numpy.float32(1), numpy.array([3, 4], numpy.float32), raw, bytearray(raw), memoryview(raw):
            tensor.set(right)
            self.assertEqual(bytes(tensor)[-8:], (memoryview(right).tobytes() * 2)[-8:])

    def test_a_cuda_array(self):
        pixels, back = numpy.arange(48, dtype=numpy.uint8).reshape(3, 4, 4), numpy.zeros((3, 4, 4), numpy.uint8)
        with Cumem.Array.new(context, Cumem.DType.UINT8, 4, 4, 3, 0, Cumem.ArrayFlags.NONE) as texture:
            texture.copy_from(pixels)
            texture.copy_to(back)
            numpy.testing.assert_array_equal(back, pixels)
            texture.set(b"rgba")
            texture.copy_to(back)
        self.assertEqual(back.tobytes(), b"rgba" * 12)


class StridedCopies(TestCase):
    def new_random_view(self, generator, dtype, shape):
        """Return random data as a tensor and as a NumPy array, and the same view of that shape into each."""
        order = generator.sample(range(len(shape)), len(shape))
        steps = [generator.choice([1, 1, 2, 3, -1, -2]) for _ in shape]
        whole_shape = [shape[axis] * abs(steps[axis]) + generator.randrange(3) for axis in order]
        size = int(numpy.prod(whole_shape)) * dtype.itemsize
        values = numpy.frombuffer(generator.randbytes(size), dtype).reshape(whole_shape).copy()
        tensor = new_tensor(generator.choice(KINDS), values)

        tensor_view, array_view = tensor, values
        for axis in range(len(shape)):
            other = order.index(axis)
            order[axis], order[other] = order[other], order[axis]
            tensor_view, array_view = tensor_view.transpose(axis, other), array_view.swapaxes(axis, other)
        for key in [slice(None, None, step) for step in steps], [slice(length) for length in shape]:
            tensor_view, array_view = tensor_view[(*key, ...)], array_view[(*key, ...)]
        return tensor, values, tensor_view, array_view

    def test_random_copies_match_numpy(self):
        streams = [None, Cumem.Stream.new(context)]
        for seed in range(200):
            generator = random.Random(seed)
            dtype = generator.choice([dtype for dtype in DTYPES if dtype.kind != "b"])
            shape = [generator.choice([0, *[1, 2, 3, 5] * 5]) for _ in range(generator.randrange(5))]
            _, _, source, source_model = self.new_random_view(generator, dtype, shape)
            whole, whole_model, destination, destination_model = self.new_random_view(generator, dtype, shape)
            destination.copy_from(source, generator.choice(streams))
            destination_model[...] = source_model
            self.assertEqual(bytes(whole.get_memory()), whole_model.tobytes(), f"seed {seed}")
