"""Cumem's order with the streams, contexts and graph captures of PyTorch and CuPy on a real GPU."""

import asyncio
import gc
import itertools

import gpu_support
import numpy
from gpu_support import get_wrapped_context, only_cuda_interface
from support import MIB, Cumem, TestCase, context, needs_gpu, require, stall

LENGTH = 1024
SLOW = 20_000  # microseconds


def new_tensor(where=context):
    tensor = Cumem.Tensor.new(Cumem.DeviceMemory.new(where, 4 * LENGTH), Cumem.DType.INT32, [LENGTH])
    tensor.get_memory().set_int32(0)
    return tensor


def get_values(data):
    return set(numpy.frombuffer(bytes(data), numpy.int32).tolist())


class EitherLibrary:
    def new_array(self, lane, length=LENGTH):
        return lane.run(self.library.new, numpy.zeros(length, numpy.int32), False)

    def test_an_async_save_is_not_torn(self):
        async def save(lane, path):
            array = self.new_array(lane, 4 * MIB)
            lane.run(self.library.add, array, 0, len(array), 1, 0)
            saving = lane.run(Cumem.Tensor.from_object, array).get_memory().save_file_async(path)
            for _ in range(20):
                lane.run(self.library.add, array, 0, len(array), 1, 0)
            await saving

        for lane in self.library.lanes[:2]:
            asyncio.run(save(lane, path := self.new_folder() / "checkpoint"))
            self.assertEqual(numpy.count_nonzero(numpy.fromfile(path, numpy.int32) == 1), 4 * MIB, lane.name)

    def test_a_refilled_buffer(self):
        contexts = context, get_wrapped_context()
        for lane, by_interface, where in itertools.product(self.library.lanes, (False, True), contexts):
            tensor, copies = new_tensor(where), []
            array, _ = lane.run(self.library.adopt, tensor, by_interface)
            for batch in range(4):
                tensor.get_memory().set_int32(batch)
                copies.append(lane.run(self.library.copy, array, 0, LENGTH, SLOW // 4))
            batches = [get_values(lane.run(self.library.fetch, copy)) for copy in copies]
            self.assertEqual(batches, [{0}, {1}, {2}, {3}], (lane.name, by_interface, where))

    def test_a_queued_copy_of_an_array_returns_at_once(self):
        for lane, new_stream in itertools.product(
            self.library.lanes[:2], (Cumem.Stream.new, Cumem.Stream.new_detached)
        ):
            stream = new_stream(context)
            pinned = Cumem.Tensor.new(Cumem.PinnedMemory.new(context, 4 * LENGTH), Cumem.DType.INT32, [LENGTH])
            array = self.new_array(lane)
            lane.run(self.library.add, array, 0, LENGTH, 7, 10 * SLOW)
            lane.run(pinned.copy_from, array, stream)
            del array
            self.assertFalse(stream.query(), lane.name)
            self.assertEqual(get_values(pinned), {7}, lane.name)

    def test_an_import_stays_ordered(self):
        for lane in self.library.lanes:
            array = self.new_array(lane)
            tensor = lane.run(Cumem.Tensor.from_object, array)
            lane.run(self.library.add, array, 0, LENGTH, 7, SLOW)
            self.assertEqual(get_values(tensor), {7}, lane.name)

    def test_a_copy_follows_the_arrays_kernel(self):
        for lane, where in itertools.product(self.library.lanes, (context, get_wrapped_context())):
            array, tensor = self.new_array(lane), new_tensor(where)
            lane.run(self.library.add, array, 0, LENGTH, 7, SLOW)
            lane.run(tensor.copy_from, array)
            self.assertEqual(get_values(tensor), {7}, (lane.name, where))

    def test_the_interface_of_a_wrapped_context_follows_a_queued_fill(self):
        tensor, stream = new_tensor(get_wrapped_context()), Cumem.Stream.new(get_wrapped_context())
        delay = Cumem.Stream.new(context)
        for value, lane in enumerate(self.library.lanes[:2], 1):
            stall(delay)
            stream.wait(delay.record())
            tensor.get_memory().set_int32(value, stream)
            array, _ = lane.run(self.library.adopt, tensor[:], True)
            copy = lane.run(self.library.copy, array, 0, LENGTH, 0)
            self.assertEqual(get_values(lane.run(self.library.fetch, copy)), {value}, lane.name)

    def test_the_interface_is_read_under_two_streams(self):
        tensor, lanes = new_tensor(), self.library.lanes[1:3]
        arrays = [lane.run(self.library.adopt, tensor, True)[0] for lane in lanes]
        for total, (lane, array) in enumerate(zip(lanes, arrays, strict=True), 1):
            lane.run(self.library.add, array, 0, LENGTH, 1, SLOW)
            self.assertEqual(get_values(tensor), {total}, lane.name)


@needs_gpu
class PyTorch(EitherLibrary, TestCase):
    def setUp(self):
        self.library = gpu_support.Torch()
        self.torch = self.library.torch

    def test_a_capture_beside_an_export(self):
        torch, tensor, side, graph = self.torch, new_tensor(), self.torch.cuda.Stream(), self.torch.cuda.CUDAGraph()
        with torch.cuda.stream(side):
            array = torch.from_dlpack(tensor)
        with torch.cuda.graph(graph, stream=side):
            array.add_(1)
            tensor.get_memory().set_int32(10)
            torch.as_tensor(tensor, device="cuda").add_(1)
            self.assertRaises(BufferError, torch.from_dlpack, tensor)
            with self.assertFails(Cumem.Error.NOT_SUPPORTED):
                Cumem.Tensor.from_object(array)
        self.assertEqual(get_values(tensor), {10})
        with torch.cuda.stream(side):
            graph.replay()
            graph.replay()
        self.assertEqual(get_values(tensor), {14})

    def test_an_external_stream_may_be_destroyed(self):
        cupy, tensor = require("cupy"), new_tensor()
        stream = cupy.cuda.Stream(non_blocking=True)
        with self.torch.cuda.stream(self.torch.cuda.ExternalStream(stream.ptr)):
            array = self.torch.from_dlpack(tensor)
            self.library.add(array, 0, LENGTH, 7, SLOW)
            imported = Cumem.Tensor.from_object(array)
        del stream
        self.assertEqual(get_values(imported), {7})

    def test_pinned_memory_follows_the_current_stream(self):
        lane = self.library.lanes[1]
        array = self.library.new(numpy.zeros(LENGTH, numpy.int32), True)
        tensor = lane.run(Cumem.Tensor.from_object, array)
        lane.run(self.library.add, array, 0, LENGTH, 7, SLOW)
        self.assertEqual(get_values(tensor), {7})

    def test_what_dlpack_cannot_say_is_refused(self):
        for device in "cpu", "cuda":
            number = self.torch.tensor([1 + 2j], device=device)
            for view in number.conj(), number.conj().imag, number.real.to_sparse():
                self.assertRaises(BufferError, Cumem.Tensor.from_object, view)

    def test_a_parameter_is_an_array(self):
        parameter = self.torch.nn.Parameter(self.torch.ones(4, device="cuda"))
        Cumem.Tensor.from_object(parameter).set(0.5)
        self.assertEqual(parameter.tolist(), [0.5] * 4)
        self.assertRaisesRegex(TypeError, "on a GPU", new_tensor().get_memory().write, parameter)

    def test_a_pinned_tensor_is_a_buffer_after_its_streams_work(self):
        lane, memory = self.library.lanes[1], Cumem.DeviceMemory.new(context, 4 * LENGTH)
        array = self.library.new(numpy.zeros(LENGTH, numpy.int32), True)
        lane.run(self.library.add, array, 0, LENGTH, 7, SLOW)
        lane.run(memory.write, array)
        self.assertEqual(set(numpy.frombuffer(bytes(memory), numpy.int32)), {7})


@needs_gpu
class CuPy(EitherLibrary, TestCase):
    def setUp(self):
        self.library = gpu_support.CuPy()
        self.cupy = self.library.cupy

    def test_a_stream_outlives_its_last_user(self):
        for wrap in lambda array: array, only_cuda_interface:
            with self.cupy.cuda.Stream(non_blocking=True):
                array = self.library.new(numpy.zeros(LENGTH, numpy.int32), False)
                tensor = Cumem.Tensor.from_object(wrap(array))
                self.library.add(array, 0, LENGTH, 7, SLOW)
            gc.collect()
            self.assertEqual(get_values(tensor), {7})

    def test_a_flipped_array(self):
        values = numpy.arange(LENGTH, dtype=numpy.int32)
        tensor = Cumem.Tensor.from_object(self.library.new(values, False)[::-1])
        self.assertEqual((tensor.strides, bytes(tensor)), ((-4,), values[::-1].tobytes()))
