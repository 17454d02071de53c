"""Every call takes a buffer by the same rule, and a path as open() does."""

import asyncio
import contextlib
import ctypes
import os
import types
from pathlib import Path
from unittest import mock

import numpy
from gi.repository import Gio
from support import Cumem, TestCase, context, new_memory, require


def _into_memory(call):
    def take(data, size):
        memory = new_memory("device", size)
        if asyncio.iscoroutine(result := call(memory, data)):
            asyncio.run(result)
        return bytes(memory)

    return take


def _append(data, size):
    buffer = Cumem.Buffer.new(context.get_pool(Cumem.MemoryKind.DEVICE))
    buffer.append(data)
    return bytes(buffer)


def _borrow(construct):
    return lambda data, size: bytes(construct(context, data))


# Each returns the bytes that the call took. Those of the first kind copy the buffer, and so take any strides.
COPYING = {
    "set": _into_memory(lambda memory, data: memory.set(data)),
    "set_async": _into_memory(lambda memory, data: memory.set_async(data)),
    "append": _append,
    "new_for_bytes": _borrow(Cumem.HostMemory.new_for_bytes),
}
CALLS = COPYING | {
    "write": _into_memory(lambda memory, data: memory.write(data)),
    "write_bytes": _into_memory(lambda memory, data: memory.write_bytes(0, data)),
    "write_bytes_async": _into_memory(lambda memory, data: memory.write_bytes_async(0, data)),
    "assignment": _into_memory(lambda memory, data: memory.__setitem__(slice(None), data)),
    "new_for_buffer": _borrow(Cumem.HostMemory.new_for_buffer),
    "register": _borrow(Cumem.RegisteredMemory.new),
}
DATA = bytes(range(1, 65))


class Buffers(TestCase):
    def assertTaken(self, value, get_bytes):
        for name, call in CALLS.items():
            with self.subTest(name):
                self.assertEqual(call(value, len(DATA)), DATA)
        new_memory("device", DATA[::-1]).read_into(value)
        self.assertEqual(get_bytes(), DATA[::-1])

    def check_type(self, dtype):
        array = numpy.frombuffer(DATA, dtype).copy()
        for name, call in COPYING.items():
            self.assertEqual(call(array[::-2], len(DATA) // 2), array[::-2].tobytes(), name)
        self.assertTaken(array, array.tobytes)

    def test_plain_bytes_of_any_type(self):
        for dtype in "M8[s]", "m8[ms]", ">f4", "S4", [("O", "i4"), ("Out", "f4")], [("at", "M8[s]"), ("n", "i8")]:
            with self.subTest(dtype=dtype):
                self.check_type(dtype)

    def test_ml_dtypes(self):
        ml_dtypes = require("ml_dtypes")
        for dtype in ml_dtypes.bfloat16, ml_dtypes.float8_e4m3fn, ml_dtypes.float8_e5m2:
            self.check_type(dtype)
            array = numpy.arange(12).astype(dtype).reshape(3, 4)
            tensor = Cumem.Tensor.new_pitched(context, dtype, (4, 3))
            tensor.copy_from(array.T)
            self.assertEqual(bytes(tensor), array.T.tobytes())
            for pattern in array[1, 2], array[1, 2:3]:
                tensor.set(0)
                tensor.set(pattern)
                self.assertEqual(bytes(tensor), array[1, 2:3].tobytes() * 12)
            self.assertRaisesRegex(TypeError, "int4", tensor.set, numpy.zeros(2, ml_dtypes.int4))

    def test_object_references_are_refused(self):
        class Record(ctypes.Structure):
            _fields_ = (("number", ctypes.c_int64), ("name", ctypes.py_object))

        records = [[("n", "i8"), ("o", "O")], [("at", "M8[s]"), ("o", "O")], [("inner", [("o", "O", 2)])]]
        values = [numpy.zeros(4, dtype) for dtype in records] + [numpy.zeros(8, object)]
        values += [values[0][["n"]], memoryview(values[0]), (ctypes.py_object * 8)(), (Record * 4)()]
        tensor = Cumem.Tensor.new(new_memory("device", 64), "int64", [8])
        others = [tensor.get_memory().read_into, tensor.set, tensor.copy_from, Cumem.Tensor.from_object]
        for value in values:
            for name, call in CALLS.items():
                with self.subTest(name, value=value):
                    self.assertRaisesRegex(BufferError, "objects", call, value, 64)
            for call in others:
                self.assertRaisesRegex(BufferError, "objects", call, value)
        self.assertEqual(bytes(tensor), bytes(64))

    def test_an_array_with_dlpack_alone(self):
        array = numpy.frombuffer(DATA, numpy.int32).copy()
        producer = types.SimpleNamespace(__dlpack__=array.__dlpack__, __dlpack_device__=array.__dlpack_device__)
        self.assertTaken(producer, array.tobytes)

    def test_pytorch(self):
        torch = require("torch")
        for dtype in torch.float32, torch.bfloat16:
            for wrap in torch.Tensor.clone, torch.nn.Parameter:
                value = wrap(torch.frombuffer(bytearray(DATA), dtype=dtype).reshape(4, -1))
                tensor = Cumem.Tensor.new_pitched(context, dtype, value.T.shape)
                tensor.copy_from(value.T)
                self.assertEqual(bytes(tensor), bytes(value.detach().T.contiguous().view(torch.uint8).flatten()))
                self.assertRaisesRegex(BufferError, "not contiguous", tensor.get_memory().write, value.T)
                tensor.set(value[0, 0])
                self.assertEqual(bytes(tensor)[-dtype.itemsize :], DATA[: dtype.itemsize])
                self.assertTaken(value, lambda value=value: bytes(value.detach().view(torch.uint8).flatten()))
        memory = new_memory("device", 4)
        memory.copy_ranges(new_memory("device", b"abcd"), torch.tensor([[0, 2, 2], [2, 0, 2]]))
        self.assertEqual(bytes(memory), b"cdab")

    def test_a_wrong_type_says_what_to_pass(self):
        memory = new_memory("device", 4)
        self.assertRaisesRegex(TypeError, "bytes, a buffer or an array", memory.write, "text")
        self.assertRaisesRegex(TypeError, "copy_from", memory.write, new_memory("device", 4))
        self.assertRaisesRegex(TypeError, "write", memory.copy_from, b"1234")
        self.assertRaisesRegex(TypeError, "set_uint8", memory.set, 0)
        self.assertRaisesRegex(TypeError, "new_wrapped", memory.copy_from, memory, 7)
        self.assertRaisesRegex(TypeError, "numpy.asarray", Cumem.Tensor.from_object, [1, 2])


class Paths(TestCase):
    def setUp(self):
        self.folder = self.new_folder()
        self.enterContext(contextlib.chdir(self.folder))
        Path("store/run").mkdir(parents=True)
        Path("latest").symlink_to("store/run")
        Path("w").write_bytes(b"here")
        Path("store/w").write_bytes(b"deep")
        self.memory = new_memory("device", 4)

    def load_each_way(self, path):
        for load in self.memory.load_file, lambda path: asyncio.run(self.memory.load_file_async(path)):
            self.memory.set_uint8(0)
            load(path)
            yield bytes(self.memory)
        yield bytes(Cumem.DeviceMemory.new_from_file(context, path))

    def test_a_path_names_the_file_that_open_does(self):
        paths = ["latest/../w", f"{self.folder}/latest/../w", "latest/../../w", "./store//w", "latest/.././run/../w"]
        for path in [*paths, Path(paths[0]), os.fsencode(paths[0]), f"/../{self.folder}/w"]:
            with self.subTest(path=path), open(path, "rb") as file:
                self.assertEqual(set(self.load_each_way(path)), {file.read()})

    def test_a_save_replaces_that_file(self):
        new_memory("device", b"sync").save_file("latest/../w")
        asyncio.run(new_memory("device", b"async").save_file_async(b"latest/../\xff"))
        self.assertEqual([Path(name).read_bytes() for name in ("w", "store/w")], [b"here", b"sync"])
        self.assertEqual(Path(os.fsdecode(b"store/\xff")).read_bytes(), b"async")

    def test_the_working_directory_is_that_of_the_call(self):
        call = self.memory.load_file_async("w")
        os.chdir("latest")
        asyncio.run(call)
        self.assertEqual(bytes(self.memory), b"here")
        # A shell's name for the folder, which GLib prefers.
        with mock.patch.dict(os.environ, PWD=str(self.folder / "latest")):
            self.assertEqual(set(self.load_each_way("../w")), {b"deep"})

    def test_what_open_refuses_is_refused(self):
        codes = Gio.IOErrorEnum
        paths = dict.fromkeys(["w/", "w/.", "w/../w"], codes.NOT_DIRECTORY)
        paths |= dict.fromkeys(["", "new/", "missing/../w"], codes.NOT_FOUND)
        paths |= dict.fromkeys(["latest/", "latest/..", "/"], codes.IS_DIRECTORY)
        for path, code in paths.items():
            for call in self.memory.load_file, self.memory.save_file:
                with self.subTest(path=path), self.assertFails(code, "io"):
                    call(path)
        for call in self.memory.save_file, self.memory.save_file_async:
            self.assertRaises(ValueError, call, "w\0.bak")
        self.assertEqual((sorted(os.listdir()), Path("w").read_bytes()), (["latest", "store", "w"], b"here"))
