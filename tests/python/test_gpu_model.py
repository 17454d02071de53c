"""Random programs of Cumem's calls and other libraries' kernels on shared memory, checked against NumPy arrays.

CUMEM_TEST_OPERATIONS sets their length and CUMEM_TEST_SEED the program. A failure lists the buffer's last operations.

A program keeps to two rules. A library uses the destination of an async write that the CPU may carry out only after
that has completed. A Cumem call on the buffer lies between the kernels of two streams.
"""

import asyncio
import collections
import ctypes
import dataclasses
import functools
import os
import random
import time
import unittest

import gpu_support
import numpy
import stand_ins
from gpu_support import Lane, is_pinned, only_cuda_interface
from support import Cumem, TestCase, context, needs_gpu

OPERATIONS = int(os.environ.get("CUMEM_TEST_OPERATIONS", "4000"))
SEED = int(os.environ.get("CUMEM_TEST_SEED", "1"))
N_BUFFERS, MAX_SHARES, MAX_PENDING, MAX_COPIES = 6, 3, 8, 32
LENGTHS = [64, 1024, 1024, 4096, 40_000]


@dataclasses.dataclass(eq=False)
class Share:
    """A library's array for a buffer, and the lanes that are ordered with Cumem's work on it."""

    library: object
    array: object
    lanes: list
    imported: object = None


@dataclasses.dataclass(eq=False)
class Buffer:
    memory: object
    values: object
    shares: list = dataclasses.field(default_factory=list)
    # The import through which Cumem knows a library's own array. It lasts as long as the buffer.
    origin: list = dataclasses.field(default_factory=list)
    # The lane of a kernel that no Cumem call has followed yet.
    busy_lane: object = None
    log: collections.deque = dataclasses.field(default_factory=lambda: collections.deque(maxlen=25))


@dataclasses.dataclass(eq=False)
class Pending:
    call: object
    buffers: list
    # The buffer that libraries must leave alone until the call has completed.
    reserved: object
    check: object


class Program:
    def __init__(self, libraries, contexts, folder):
        self.libraries, self.contexts, self.folder = libraries, contexts, folder
        self.random = random.Random(SEED)
        self.noise = numpy.random.default_rng(SEED).integers(0, 1 << 30, 2 * max(LENGTHS), numpy.int32)
        self.noise.tofile(folder / "noise")
        self.streams = {each: [Cumem.Stream.new(each), Cumem.Stream.new(each)] for each in contexts}
        self.pending, self.copies, self.step, self.n_checks = [], [], 0, 0
        self.buffers = [self.new_buffer() for _ in range(N_BUFFERS)]

    async def run(self, operations):
        weights = {
            self.kernel: 36,
            self.export: 7,
            self.import_again: 4,
            self.release: 6,
            self.replace: 1,
            self.fill: 10,
            self.copy: 9,
            self.copy_from_array: 3,
            self.write: 4,
            self.read: 6,
            self.write_async: 6,
            self.read_async: 4,
            self.save_async: 1,
            self.complete_one: 3,
        }
        for operation in self.random.choices(list(weights), weights.values(), k=operations):
            self.step += 1
            buffer = self.random.choice(self.buffers)
            try:
                if (waiting := operation(buffer)) is not None:
                    await waiting
            except Exception as error:
                error.add_note("\n".join([f"Seed {SEED}, step {self.step}: {operation.__name__}", *buffer.log]))
                raise
            await self.complete(self.pending[:-MAX_PENDING])
            if len(self.copies) > MAX_COPIES:
                self.check_copies(MAX_COPIES // 2)
        await self.complete(self.pending)
        self.check_copies(len(self.copies))
        for buffer in self.buffers:
            self.check_whole(buffer)

    def note(self, buffer, *words):
        buffer.log.append(f"{self.step}: " + " ".join(map(str, words)))

    def expect(self, buffer, start, stop):
        """Return a function that checks bytes against what the range holds now."""
        expected, log = buffer.values[start:stop].copy(), list(buffer.log)

        def check(data):
            self.n_checks += 1
            if data != expected.tobytes():
                found = numpy.frombuffer(data, numpy.int32)
                wrong = numpy.flatnonzero(found != expected)
                first = f"[{start + wrong[0]}] is {found[wrong[0]]}, not {expected[wrong[0]]}"
                raise AssertionError("\n".join([f"{len(wrong)} wrong elements; {first}, after", *log, "-"]))

        return check

    def pick_range(self, buffer, length=None):
        size = len(buffer.values)
        length = length or self.random.choice([size, self.random.randint(1, size)])
        start = self.random.randint(0, size - length)
        return start, start + length

    def pick_noise(self, length):
        start = self.random.randrange(max(LENGTHS))
        return start, self.noise[start : start + length]

    def pick_stream(self, memory):
        return self.random.choice([None, *self.streams[memory.get_context()] * 2])

    def use(self, buffer, what, length=None):
        """Return a random part of the buffer for a Cumem call, through any of its imports, and the part's range."""
        start, stop = self.pick_range(buffer, length)
        imports = [share.imported.get_memory() for share in buffer.shares if share.imported is not None]
        buffer.busy_lane = None
        self.note(buffer, what, start, stop)
        return self.random.choice([buffer.memory, *imports])[4 * start : 4 * stop], start, stop

    def new_buffer(self):
        values, pinned = self.pick_noise(self.random.choice(LENGTHS))[1].copy(), self.random.random() < 0.3
        if self.random.random() < 0.35:
            library = self.random.choice(self.libraries)
            lane = self.random.choice(library.lanes)
            share = self.import_array(library, lane.run(library.new, values.copy(), pinned), lane, None)
            buffer = Buffer(share.imported.get_memory(), values, origin=[share])
            self.note(buffer, "made by", lane.name, buffer.memory)
            return buffer
        where = self.random.choice(self.contexts)
        buffer = Buffer((Cumem.PinnedMemory if pinned else Cumem.DeviceMemory).new(where, values.nbytes), values)
        buffer.memory.write(values)
        self.note(buffer, "made in context", self.contexts.index(where), buffer.memory)
        return buffer

    def replace(self, buffer):
        # A library reuses its own array at once, whatever other streams still do with it. Cumem's pool must not.
        if buffer.origin or self.random.random() < 0.3:
            self.check_whole(buffer)
        self.buffers.remove(buffer)
        buffer.shares, buffer.origin, buffer.memory = [], [], None
        self.buffers.append(self.new_buffer())

    def check_whole(self, buffer):
        self.expect(buffer, 0, len(buffer.values))(bytes(buffer.memory))

    def add_share(self, buffer, share, what):
        self.note(buffer, what, [lane.name for lane in share.lanes])
        buffer.shares.append(share)
        if len(buffer.shares) > MAX_SHARES:
            self.release(buffer)

    def export(self, buffer):
        library = self.random.choice(self.libraries)
        lane = self.random.choice(library.lanes)
        tensor = Cumem.Tensor.new(buffer.memory[:], Cumem.DType.INT32, [len(buffer.values)])
        by_interface = self.random.random() < 0.4 and not is_pinned(tensor) and not context.is_emulated()
        array, named = lane.run(library.adopt, tensor, by_interface)
        share = Share(library, array, [library.lanes[0], *[lane] * 3 * named])
        self.add_share(buffer, share, "export by interface" if by_interface else "export")

    def import_array(self, library, array, lane, where):
        by_interface = self.random.random() < 0.3 and library.has_interface(array)
        producer = lane.run(only_cuda_interface, array) if by_interface else array
        tensor = lane.run(Cumem.Tensor.from_object, producer, where)
        named = library.interface_names_stream or not by_interface
        return Share(library, array, [library.lanes[0], *[lane] * 3 * named], tensor)

    def pick_share(self, buffer):
        if not buffer.shares and not buffer.origin:
            self.export(buffer)
        return self.random.choice(buffer.origin + buffer.shares)

    def import_again(self, buffer):
        share = self.pick_share(buffer)
        lane, where = self.random.choice(share.library.lanes), buffer.memory.get_context()
        self.add_share(buffer, self.import_array(share.library, share.array, lane, where), "import")

    def release(self, buffer):
        if buffer.shares:
            share = buffer.shares.pop(self.random.randrange(len(buffer.shares)))
            self.note(buffer, "release", share.lanes[-1].name)

    async def kernel(self, buffer):
        share = self.pick_share(buffer)
        library, lane = share.library, self.random.choice(share.lanes)
        await self.complete([each for each in self.pending if each.reserved is buffer])
        if buffer.busy_lane not in (None, lane):
            self.fill(buffer)
        buffer.busy_lane = lane
        start, stop = self.pick_range(buffer)
        microseconds = self.random.choice([0] * 8 + [100, 600])
        if self.random.random() < 0.6:
            addend = self.random.randint(1, 1000)
            self.note(buffer, lane.name, "adds", addend, start, stop)
            lane.run(library.add, share.array, start, stop, addend, microseconds)
            buffer.values[start:stop] += addend
        else:
            self.note(buffer, lane.name, "reads", start, stop)
            copy = lane.run(library.copy, share.array, start, stop, microseconds)
            self.copies.append((functools.partial(lane.run, library.fetch, copy), self.expect(buffer, start, stop)))

    def check_copies(self, count):
        for fetch, check in self.copies[:count]:
            check(fetch().tobytes())
        del self.copies[:count]

    def fill(self, buffer):
        part, start, stop = self.use(buffer, "fill")
        buffer.values[start:stop] = value = self.random.randrange(1 << 30)
        part.set_int32(value, self.pick_stream(part))

    def prepare_copy(self, buffer, what):
        other = self.random.choice(self.buffers)
        length = self.random.randint(1, min(len(buffer.values), len(other.values)))
        source, source_start, source_stop = self.use(other, f"source of {what}", length)
        part, start, stop = self.use(buffer, f"{what} from {source!r}", length)
        buffer.values[start:stop] = other.values[source_start:source_stop].copy()
        return part, source, other

    def copy(self, buffer):
        part, source, _ = self.prepare_copy(buffer, "copy")
        part.copy_from(source, self.pick_stream(part))

    def copy_from_array(self, buffer):
        """Copy from a library's array, through an import that lasts for one call."""
        other = self.random.choice(self.buffers)
        share = self.pick_share(other)
        length = self.random.randint(1, min(len(buffer.values), len(other.values)))
        part, start, stop = self.use(buffer, "copy from an array", length)
        lane = self.random.choice(share.library.lanes)
        self.note(other, "temporary import on", lane.name)
        tensor = Cumem.Tensor.new(part, Cumem.DType.INT32, [length])
        lane.run(tensor.copy_from, share.array[:length], self.pick_stream(part))
        buffer.values[start:stop] = other.values[:length].copy()

    def write(self, buffer):
        part, start, stop = self.use(buffer, "write")
        buffer.values[start:stop] = data = self.pick_noise(stop - start)[1]
        part.write(data)

    def read(self, buffer):
        part, start, stop = self.use(buffer, "read")
        self.expect(buffer, start, stop)(bytes(part))

    def write_async(self, buffer):
        what, buffers = self.random.choice(["set_async", "copy_from_async", "write_bytes_async", "load"]), [buffer]
        if what == "copy_from_async":
            part, source, other = self.prepare_copy(buffer, what)
            call, buffers = part.copy_from_async(source), [buffer, other]
        else:
            part, start, stop = self.use(buffer, what)
            offset, data = self.pick_noise(1 if what == "set_async" else stop - start)
            buffer.values[start:stop] = data
            if what == "load":
                call = part.load_file_async(self.folder / "noise", 4 * offset)
            else:
                call = part.set_async(data) if what == "set_async" else part.write_bytes_async(0, data)
        on_gpu = (
            what in ("set_async", "copy_from_async")
            and all(each.memory.get_kind() == Cumem.MemoryKind.DEVICE for each in buffers)
            and not any(each in earlier.buffers for earlier in self.pending for each in buffers)
        )
        self.pending.append(Pending(call, buffers, None if on_gpu else buffer, lambda result: None))

    def read_async(self, buffer):
        part, start, stop = self.use(buffer, "read_bytes_async")
        call, check = part.read_bytes_async(0, len(part)), self.expect(buffer, start, stop)
        self.pending.append(Pending(call, [buffer], None, lambda result: check(result.get_data())))

    def save_async(self, buffer):
        part, start, stop = self.use(buffer, "save_file_async")
        path, check = self.folder / str(self.step), self.expect(buffer, start, stop)

        def check_file(result):
            check(path.read_bytes())
            path.unlink()

        self.pending.append(Pending(part.save_file_async(path), [buffer], None, check_file))

    def complete_one(self, buffer):
        return self.complete(self.random.sample(self.pending, min(1, len(self.pending))))

    async def complete(self, calls):
        for pending in list(calls):
            self.pending.remove(pending)
            pending.check(await pending.call)


class StandIn:
    """A library for the emulator, whose kernels are stream functions that Cumem is not told of."""

    interface_names_stream = True

    def __init__(self, module):
        self.module = module
        streams = {"default": stand_ins.ExternalStream(0), "side 1": stand_ins.Stream(), "side 2": stand_ins.Stream()}
        streams["default"].queue = Cumem.Stream.new_wrapped(context, 1)
        self.lanes = [Lane(name, functools.partial(module.use, stream)) for name, stream in streams.items()]

        class Array(module.ndarray):
            dtype = Cumem.DType.INT32

            def __getitem__(self, key):
                return Array(self.memory[: 4 * key.stop])

            @property
            def __cuda_array_interface__(self):
                layout = {"shape": (len(self.memory) // 4,), "typestr": "<i4"}
                return stand_ins.describe(self.memory, stream=module.get_stream(0).ptr or 1, **layout)

        self.array_type = Array

    def new(self, values, pinned):
        memory = (Cumem.PinnedMemory if pinned else Cumem.DeviceMemory).new(context, values.nbytes)
        memory.write(values)
        return self.array_type(memory)

    def adopt(self, tensor, by_interface):
        array = self.array_type(tensor.get_memory())
        array.capsule = tensor.__dlpack__(stream=self.module.get_stream(0).ptr)
        return array, True

    def has_interface(self, array):
        return True

    def launch(self, array, start, stop, microseconds, kernel):
        part = (ctypes.c_int32 * (stop - start)).from_address(array.memory.get_address() + 4 * start)

        def run():
            time.sleep(microseconds / 1e6)
            kernel(numpy.frombuffer(part, numpy.int32))

        self.module.get_stream(0).queue.call(run)

    def add(self, array, start, stop, addend, microseconds):
        self.launch(array, start, stop, microseconds, lambda part: numpy.add(part, addend, out=part))

    def copy(self, array, start, stop, microseconds):
        copy = numpy.empty(stop - start, numpy.int32)
        self.launch(array, start, stop, microseconds, functools.partial(numpy.copyto, copy))
        return copy

    def fetch(self, copy):
        self.module.get_stream(0).queue.synchronize()
        return copy


class Model(TestCase):
    def run_program(self, libraries, contexts):
        program, began = Program(libraries, contexts, self.new_folder()), time.monotonic()
        asyncio.run(program.run(OPERATIONS))
        print(f"# {OPERATIONS} operations, {program.n_checks} checks, seed {SEED}, {time.monotonic() - began:.1f} s")

    @needs_gpu
    def test_pytorch_and_cupy(self):
        libraries = [gpu_support.Torch(), gpu_support.CuPy()]
        self.run_program(libraries, [context, context, context, gpu_support.get_wrapped_context()])

    @unittest.skipUnless(context.is_emulated(), "needs the emulator")
    def test_a_stand_in(self):
        self.run_program([StandIn(self.enterContext(stand_ins.installed("cupy")))], [context])
