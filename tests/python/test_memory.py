"""Cumem.Memory with the override's additions."""

import array
import mmap
import os
import threading
import weakref

import numpy
from gi.repository import Gio
from support import GIB, HOST_KINDS, KINDS, Cumem, GLib, TestCase, context, needs_gpu, new_memory, stall

DATA = bytes(range(256)) * 4


class Buffers(TestCase):
    def test_any_contiguous_buffer_goes_in_and_out(self):
        sources = [
            DATA,
            bytearray(DATA),
            memoryview(DATA),
            array.array("f", [1.5, 2.5]),
            numpy.arange(24.0).reshape(2, 3, 4),
            numpy.arange(4).astype("datetime64[s]").view("i8"),
            numpy.float32(1.5),
        ]
        for kind in KINDS:
            for source in sources:
                with self.subTest(kind=kind, source=type(source)):
                    expected = memoryview(source).tobytes()
                    memory = new_memory(kind, len(expected) + 3)
                    memory.write(source, offset=3)
                    back = bytearray(len(expected))
                    memory.read_into(back, 3)
                    self.assertEqual(back, expected)
                    self.assertEqual(bytes(memory), bytes(3) + expected)

    def test_bad_buffers_change_nothing(self):
        memory = new_memory("device", DATA)
        for strided in numpy.zeros(16)[::2], numpy.zeros((2, 4)).T, memoryview(bytearray(8))[::-1]:
            self.assertRaisesRegex(BufferError, "not contiguous", memory.write, strided)
            self.assertRaisesRegex(BufferError, "not contiguous", memory.read_into, strided)
        self.assertRaisesRegex(BufferError, "read-only", memory.read_into, b"1234")
        self.assertRaisesRegex(BufferError, "objects", memory.read_into, numpy.array([None, None]))
        for wrong in "text", [1, 2], 7, None:
            self.assertRaises(TypeError, memory.write, wrong)
            self.assertRaises(TypeError, memory.set, wrong)
        self.assertEqual(bytes(memory), DATA)

    def test_glib_bytes_and_python_bytes_are_both_accepted(self):
        memory = new_memory("device", 8)
        memory.set(GLib.Bytes.new(b"ab"))
        memory.write_bytes(0, GLib.Bytes.new(b"12"))
        memory.write_bytes(2, numpy.array([0x34, 0x33], ">u1")[::-1].copy())
        self.assertEqual(memory.read_bytes(0, 8).get_data(), b"1234abab")

    def test_a_float_pattern_keeps_its_bytes(self):
        memory = new_memory("device", 16)
        memory.set(numpy.array([1.5, 2.5], numpy.float32))
        self.assertEqual(array.array("f", bytes(memory)).tolist(), [1.5, 2.5, 1.5, 2.5])

    def test_other_threads_run_during_a_call(self):
        memory, other, stream = new_memory("device", 4), new_memory("device", 4), Cumem.Stream.new(context)
        calls = [lambda: memory.write(b"1234"), lambda: memory.read_into(bytearray(4)), memory.__bytes__]
        for call in [*calls, lambda: other.copy_from(memory)]:
            gate = threading.Event()
            opened = []
            memory.set_uint8(0)
            stream.call(lambda gate=gate, opened=opened: opened.append(gate.wait(20)))
            memory.set_uint8(1, stream)
            threading.Timer(0.02, gate.set).start()
            call()
            self.assertEqual(opened, [True])


class Sequence(TestCase):
    def test_slices_are_views(self):
        for kind in KINDS:
            memory, model = new_memory(kind, DATA), bytearray(DATA)
            for key in slice(10, 20), slice(-6, None), slice(None, 2), slice(9, 3), slice(1000, 10**30):
                self.assertIs(type(memory[key]), type(memory))
                self.assertEqual(bytes(memory[key]), model[key])
                memory[key].set(b"\x01\x02")
                model[key] = b"\x01\x02" * (len(model[key]) // 2)
            self.assertEqual(bytes(memory), model)

    def test_indices_and_assignment(self):
        memory = new_memory("device", b"abcdef")
        memory[0] = ord("A")
        memory[1:3] = b"BC"
        memory[-2:] = new_memory("pinned", b"EF")
        self.assertEqual((memory[0], memory[-1], bytes(memory)), (ord("A"), ord("F"), b"ABCdEF"))
        self.assertRaises(IndexError, memory.__getitem__, 6)
        self.assertRaises(IndexError, memory.__getitem__, -7)
        self.assertRaisesRegex(IndexError, f"{-(10**30)} .* 6 bytes", memory.__getitem__, -(10**30))
        self.assertRaisesRegex(IndexError, "index 1 ", memory[:0].__getitem__, True)
        self.assertRaisesRegex(ValueError, f"step {2**64}", memory.__getitem__, slice(None, None, 2**64))
        self.assertRaises(TypeError, memory.__getitem__, 1.0)
        self.assertRaises(TypeError, memory.__getitem__, slice("a", None))
        self.assertEqual(memory[numpy.int8(-2)], ord("E"))
        self.assertEqual(bytes(memory.view(size=2, offset=1)), b"BC")
        self.assertRaises(ValueError, memory.__getitem__, slice(None, None, 2))
        self.assertRaises(ValueError, memory.__setitem__, slice(0, 2), b"123")
        self.assertRaises(TypeError, list, memory)

    def test_empty_memory_is_valid_and_true(self):
        path = self.new_folder() / "empty"
        for kind in KINDS:
            memory = new_memory(kind, 0)
            memory.write(b"")
            memory.read_into(bytearray())
            memory.set(b"x")
            memory.copy_ranges(memory, [])
            memory.save_file(path)
            memory.load_file(path)
            self.assertEqual((len(memory), bytes(memory[:]), bool(memory)), (0, b"", True))
            self.assertEqual(Cumem.Tensor.from_object(memory.__dlpack__(), context).shape, (0,))

    def test_with_closes_and_views_stay_valid(self):
        with new_memory("device", DATA) as memory:
            view = memory[:4]
            self.assertRegex(repr(memory), r"^<Cumem.DeviceMemory of 1024 bytes at 0x[0-9a-f]+ on .+>$")
            self.assertNotEqual(memory, view)
        self.assertEqual(repr(memory), "<Cumem.DeviceMemory, closed>")
        self.assertEqual(bytes(view), DATA[:4])
        for call in bytes, lambda m: m.write(b"1"), lambda m: m[:1], view.copy_from, lambda m: m.__dlpack__():
            with self.assertFails(Cumem.Error.CLOSED):
                call(memory)


class BadInput(TestCase):
    def test_ranges_and_sizes(self):
        memory = new_memory("device", DATA)
        calls = {
            Cumem.Error.OUT_OF_RANGE: [
                lambda: memory.write(b"12", 1023),
                lambda: memory.read_into(bytearray(2), 2**64 - 1),
                lambda: memory.read_bytes(0, 2**62),
                lambda: memory.view(2**63, 2**63),
            ],
            Cumem.Error.SIZE_MISMATCH: [lambda: memory.copy_from(memory[1:]), lambda: memory.set(b"123")],
            Cumem.Error.OUT_OF_MEMORY: [lambda: Cumem.DeviceMemory.new(context, 2**60)],
        }
        for code, failing in calls.items():
            for call in failing:
                with self.assertFails(code):
                    call()
        self.assertEqual(bytes(memory), DATA)

    def test_wrong_types(self):
        memory = new_memory("device", 4)
        for arguments, keywords in ((), {}), ((b"", 0, 0), {}), ((b"",), {"data": b""}), ((b"",), {"start": 0}):
            self.assertRaisesRegex(TypeError, "'data' and optionally 'offset'", memory.write, *arguments, **keywords)
        self.assertRaises(TypeError, Cumem.DeviceMemory.new, context)
        self.assertRaises(OverflowError, Cumem.DeviceMemory.new, context, -1)
        self.assertRaises(OverflowError, memory.write, b"1", 2**64)
        self.assertRaises(TypeError, Cumem.DeviceMemory.new, context, 1.0)
        self.assertRaisesRegex(TypeError, "Cumem.Context", Cumem.DeviceMemory.new, None, 1)
        self.assertRaisesRegex(TypeError, "Cumem.Memory", memory.copy_from, context)
        self.assertRaisesRegex(TypeError, "Cumem.Stream", memory.copy_from, memory, 0)
        self.assertRaises(TypeError, memory.copy_from, Cumem.DeviceMemory.__new__(Cumem.DeviceMemory))


class Construction(TestCase):
    def test_construction_from_properties(self):
        for cls in Cumem.DeviceMemory, Cumem.PinnedMemory, Cumem.ManagedMemory, Cumem.HostMemory:
            memory = cls(context=context, size=4)
            memory.write(b"1234")
            self.assertEqual(bytes(memory), b"1234")
            self.assertEqual(len(cls.new(size=numpy.int64(5), context=context)), 5)
            with self.assertFails(Cumem.Error.OUT_OF_MEMORY):
                cls(context=context, size=2**60)

    def test_repr(self):
        own = Cumem.Context.new_emulated(64 << 20)
        name = own.get_device().get_name()
        pool = Cumem.Pool.new(own, Cumem.MemoryKind.PINNED)
        self.assertEqual(repr(own), f"<Cumem.Context on {name}>")
        self.assertRegex(repr(own.get_device()), f"<Cumem.Device [0-9]+: {name}, 67108864 bytes>")
        self.assertEqual(repr(pool), "<Cumem.Pool of pinned memory, 0 bytes used and 0 cached>")
        self.assertEqual(repr(Cumem.Buffer.new(pool)), "<Cumem.Buffer of 0 bytes, with room for 0>")
        with Cumem.Array.new(own, Cumem.DType.UINT8, 4, 640, 480) as array:
            self.assertEqual(repr(array), "<Cumem.Array of 640 x 480 texels, 4 x uint8>")
        self.assertIn("Cumem.Array", repr(array))

    def test_pools_and_buffers(self):
        pool = Cumem.Pool.new(context, Cumem.MemoryKind.DEVICE)
        self.assertEqual(bytes(pool.alloc(5, Cumem.AllocFlags.ZEROED)), bytes(5))
        with Cumem.Buffer.new(pool, Cumem.Stream.new(context)) as buffer:
            self.assertTrue(buffer)
            changing = bytearray(b"cd")
            for piece in b"ab", changing, new_memory("pinned", b"ef"), GLib.Bytes.new(b"gh"):
                buffer.append(piece)
            changing[:] = b"no"
            self.assertEqual((len(buffer), bytes(buffer)), (8, b"abcdefgh"))


class Borrowing(TestCase):
    BORROWERS = Cumem.RegisteredMemory.new, Cumem.HostMemory.new_for_buffer

    def test_the_buffer_is_shared_and_kept_alive(self):
        for borrow in self.BORROWERS:
            values = numpy.zeros(100, numpy.uint32)
            reference = weakref.ref(values)
            view = borrow(context, values)[4:8]
            view.set_uint32(7)
            self.assertEqual((values[1], view.get_address()), (7, values.ctypes.data + 4))
            del values
            self.assertAlive(reference)
            view.close()
            self.assertFreed(reference)

    def test_the_buffer_cannot_be_resized_while_borrowed(self):
        for borrow in self.BORROWERS:
            data = bytearray(8)
            with borrow(context, data):
                self.assertRaises(BufferError, data.extend, b"more")
            data.extend(b"more")

    def test_read_only(self):
        for borrow in *self.BORROWERS, Cumem.HostMemory.new_for_bytes:
            with borrow(context, DATA) as memory, self.assertFails(Cumem.Error.READ_ONLY):
                self.assertEqual(bytes(memory), DATA)
                memory.set(b"x")
        self.assertRaises(BufferError, Cumem.RegisteredMemory.new, context, DATA, Cumem.Access.READ_WRITE)

    def test_a_refused_buffer_is_released(self):
        data = bytearray(8192)
        with Cumem.RegisteredMemory.new(context, memoryview(data)[:4096]):  # noqa: SIM117
            with self.assertFails(Cumem.Error.ALREADY_REGISTERED):
                Cumem.RegisteredMemory.new(context, memoryview(data)[4000:])
        data.extend(b"more")

    def test_any_object_can_own_an_address(self):
        values = numpy.arange(4, dtype=numpy.uint8)
        reference = weakref.ref(values)
        memory = Cumem.HostMemory.new_for_address(context, values.ctypes.data, 4, Cumem.Access.READ, values)
        del values
        self.assertAlive(reference)
        self.assertEqual(bytes(memory), b"\0\1\2\3")
        thread = threading.Thread(target=memory.close)
        thread.start()
        thread.join()
        self.assertFreed(reference)


class Brackets(TestCase):
    def test_map(self):
        stream = Cumem.Stream.new(context)
        for kind in HOST_KINDS:
            memory = new_memory(kind, 4)
            stall(stream)
            memory.set(b"a", stream)
            with memory.map() as view:
                view[1:3] = b"bc"
                kept = view[:]
                with self.assertFails(Cumem.Error.BUSY):
                    memory.set(b"x")
            self.assertRaises(ValueError, bytes, view)
            with memory.map(Cumem.Access.READ) as view:
                self.assertTrue(view.readonly)
            self.assertEqual(bytes(memory), b"abca")
            memory.close()
            new_memory(kind, b"else")
            self.assertEqual(bytes(kept), b"abca")
            with new_memory(kind, 0).map() as view:
                self.assertEqual(len(view), 0)

    def test_device_memory_cannot_be_mapped(self):
        with self.assertFails(Cumem.Error.NOT_SUPPORTED):
            new_memory("device", 4).map()

    def test_an_exception_closes_the_bracket(self):
        memory, stream = new_memory("device", 4), Cumem.Stream.new(context)
        with self.assertRaises(KeyError), memory.begin_access(Cumem.Access.WRITE, stream) as address:
            self.assertEqual(address, memory.get_address())
            with self.assertFails(Cumem.Error.BUSY):
                bytes(memory)
            raise KeyError
        self.assertEqual(bytes(memory), bytes(4))

    def test_brackets_also_pair_as_in_c(self):
        memory = new_memory("pinned", 4)
        memory.begin_access(Cumem.Access.WRITE)
        with self.assertFails(Cumem.Error.BUSY):
            memory.set(b"x", Cumem.Stream.new(context))
        memory.end_access(Cumem.Access.WRITE)
        memory.map(Cumem.Access.WRITE)
        memory.unmap(Cumem.Access.WRITE)
        self.assertEqual(bytes(memory), bytes(4))


class Ranges(TestCase):
    def test_every_form_of_the_list(self):
        rows = [[0, 4, 2], [6, 0, 2]]
        structures = [Cumem.Range() for _ in rows]
        for structure, row in zip(structures, rows, strict=True):
            structure.offset, structure.source_offset, structure.size = row
        flat = array.array("Q", sum(rows, []))
        arrays = [numpy.array(rows, dtype, order=order) for dtype in ("u8", "i8", "i4", ">u8") for order in "CF"]
        source = new_memory("device", b"abcdefgh")
        for ranges in rows, map(tuple, rows), structures, flat, GLib.Bytes.new(flat.tobytes()), *arrays:
            memory = new_memory("device", b"........")
            memory.copy_ranges(source, ranges)
            self.assertEqual(bytes(memory), b"ef....ab", ranges)

    def test_bad_lists(self):
        memory, source = new_memory("device", 8), new_memory("device", b"abcdefgh")
        self.assertRaises(ValueError, memory.copy_ranges, source, [[0, 0]])
        self.assertRaises(ValueError, memory.copy_ranges, source, numpy.zeros((3, 2), "u8"))
        self.assertRaises(TypeError, memory.copy_ranges, source, numpy.ones((1, 3)))
        self.assertRaises(TypeError, memory.copy_ranges, source, bytes(24))
        self.assertRaises(OverflowError, memory.copy_ranges, source, [[0, -1, 1]])
        with self.assertFails(Cumem.Error.OUT_OF_RANGE):
            memory.copy_ranges(source, numpy.array([[0, 0, 1], [1, -1, 1]]))
        self.assertEqual(bytes(memory), bytes(8))


class Files(TestCase):
    def test_every_form_of_a_path(self):
        path = self.new_folder() / os.fsdecode(b"a name \xff")
        for file in path, str(path), bytes(path), Gio.File.new_for_path(bytes(path)):
            new_memory("device", DATA).save_file(file)
            self.assertEqual(path.read_bytes(), DATA)
            memory = new_memory("device", 10)
            memory.load_file(file, file_offset=5)
            self.assertEqual(bytes(memory), DATA[5:15])
            self.assertEqual(bytes(Cumem.DeviceMemory.new_from_file(context, file)), DATA)
            path.unlink()

    def test_progress_runs_on_this_thread(self):
        path, memory, calls = self.new_folder() / "file", new_memory("device", DATA), []
        memory.save_file(path, progress=lambda *step: calls.append((*step, threading.get_ident())))
        memory.load_file(path, 0, None, lambda *step: calls.append(step), "mine")
        self.assertIn((1024, 1024, threading.get_ident()), calls)
        self.assertEqual(calls[-1], (1024, 1024, "mine"))

    def test_bad_files(self):
        folder, memory = self.new_folder(), new_memory("device", 4)
        with self.assertFails(Gio.IOErrorEnum.NOT_FOUND, "io"):
            memory.load_file(folder / "missing")
        with self.assertFails(Gio.IOErrorEnum.IS_DIRECTORY, "io"):
            memory.load_file(folder)
        self.assertRaises(TypeError, memory.load_file, 3)
        self.assertRaises(ValueError, memory.load_file, "a\0b")


class Large(TestCase):
    SIZE = 4 * GIB + 1

    def test_across_the_2_and_4_gib_boundaries(self):
        path = self.new_folder() / "sparse"
        pages = mmap.mmap(-1, self.SIZE, flags=mmap.MAP_PRIVATE)
        with Cumem.DeviceMemory.new(context, self.SIZE) as gpu, Cumem.HostMemory.new_for_buffer(context, pages) as host:
            self.assertEqual((len(gpu), len(host)), (self.SIZE, self.SIZE))
            for boundary in 2 * GIB, 4 * GIB:
                start, end = boundary - 7, boundary + 1
                with path.open("wb") as file:
                    file.seek(boundary - 1)
                    file.write(b"ok")
                gpu.write(b"abcdefgh", start)
                gpu[start + 2 : start + 4].set(b"-")
                gpu[boundary - 1 : end].load_file(path, boundary - 1)
                host.copy_ranges(gpu, [[start, start, 8]])
                self.assertEqual((pages[start:end], gpu[boundary]), (b"ab--efok", ord("k")))

    @needs_gpu
    def test_one_buffer_of_over_4_gib(self):
        data = numpy.zeros(self.SIZE, numpy.uint8)
        boundaries = [2 * GIB - 1, 2 * GIB, 4 * GIB - 1, 4 * GIB]
        data[boundaries] = 1, 2, 3, 4
        with Cumem.DeviceMemory.new(context, self.SIZE) as gpu:
            gpu.write(data)
            back = numpy.frombuffer(bytes(gpu), numpy.uint8)
        self.assertEqual((back[boundaries].tolist(), numpy.count_nonzero(back)), ([1, 2, 3, 4], 4))
