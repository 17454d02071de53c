"""Stand-ins for PyTorch and CuPy, with the parts of them that Cumem uses. Their kernels are fills and copies."""

import contextlib
import ctypes
import sys
import types
from unittest import mock

from support import Cumem, context

_new_capsule = ctypes.PYFUNCTYPE(ctypes.py_object, ctypes.c_void_p, ctypes.c_char_p, ctypes.c_void_p)(
    ("PyCapsule_New", ctypes.pythonapi)
)
_get_pointer = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)(
    ("PyCapsule_GetPointer", ctypes.pythonapi)
)
_TABLE_NAME = b"dlpack_exchange_api"
_CAPSULE_NAMES = {True: b"dltensor", False: b"dltensor_versioned"}


class DlTensor(ctypes.Structure):
    _fields_ = (
        ("data", ctypes.c_uint64),
        ("device", ctypes.c_int32 * 2),
        ("rank", ctypes.c_int32),
        ("dtype", ctypes.c_uint32),
        ("shape", ctypes.POINTER(ctypes.c_int64)),
        ("strides", ctypes.POINTER(ctypes.c_int64)),
    )


def get_structure(capsule):
    """Return the DLTensor inside a legacy capsule."""
    return DlTensor.from_address(_get_pointer(capsule, b"dltensor"))


class Stream:
    """A stream object of either library."""

    def __init__(self, on=context):
        self.queue = Cumem.Stream.new(on)
        self.ptr = self.cuda_stream = self.queue.get_handle()
        self.stream_id = 1


class ExternalStream:
    def __init__(self, handle):
        self.ptr = self.cuda_stream = self.stream_id = handle


class Array:
    """A GPU array over a memory's bytes, which Cumem does not know to be shared."""

    dtype = Cumem.DType.UINT8

    def __init__(self, memory):
        self.memory = memory
        self.device = 2, memory.get_context().get_device().get_ordinal()
        self.streams_given = []

    def export(self, legacy):
        """Return the address of a DLPack structure. It is made for other bytes and then pointed at these."""
        other = Cumem.HostMemory.new(context, len(self.memory))
        tensor = Cumem.Tensor.new(other, self.dtype, [len(other) // Cumem.dtype_get_size(self.dtype)])
        address = tensor.to_dlpack_address(Cumem.DlpackFlags(int(legacy)), 1, 0, -1, None)
        structure = DlTensor.from_address(address + (0 if legacy else 32))
        structure.data, structure.device = self.memory.get_address(), self.device
        return address

    def __dlpack_device__(self):
        return self.device

    def __dlpack__(self, stream=None, max_version=None):
        self.streams_given.append(stream)
        return _new_capsule(self.export(max_version is None), _CAPSULE_NAMES[max_version is None], None)


def describe(memory, read_only=False, **entries):
    """Return a CUDA array interface for a memory."""
    data = memory.get_address(), read_only
    return {"version": 3, "shape": (len(memory),), "typestr": "|u1", "data": data} | entries


class Library(types.ModuleType):
    """The module `torch` or `cupy`."""

    def __init__(self, name):
        super().__init__(name)
        self.current = {}
        self.cuda = types.SimpleNamespace(
            is_initialized=lambda: True,
            current_stream=self.get_stream,
            get_current_stream=self.get_stream,
            ExternalStream=ExternalStream,
        )
        self.Tensor = self.ndarray = type("Array", (Array,), {})

    def get_stream(self, ordinal):
        return self.current.get(ordinal, ExternalStream(0))

    @contextlib.contextmanager
    def use(self, stream, ordinal=0):
        with mock.patch.dict(self.current, {ordinal: stream}):
            yield

    def add_exchange_table(self):
        @ctypes.PYFUNCTYPE(ctypes.c_int, ctypes.py_object, ctypes.POINTER(ctypes.c_void_p))
        def export(array, result):
            result[0] = array.export(False)
            return 0

        @ctypes.PYFUNCTYPE(ctypes.c_int, ctypes.c_int32, ctypes.c_int32, ctypes.POINTER(ctypes.c_void_p))
        def get_stream(device_type, ordinal, result):
            result[0] = self.get_stream(ordinal).ptr
            return 0

        self.functions = export, get_stream
        first, second = (ctypes.cast(function, ctypes.c_void_p).value for function in self.functions)
        self.table = (ctypes.c_uint64 * 7)(1 | 3 << 32, 0, 0, first, 0, 0, second)
        self.Tensor.__dlpack_c_exchange_api__ = _new_capsule(ctypes.addressof(self.table), _TABLE_NAME, None)


@contextlib.contextmanager
def installed(name):
    with mock.patch.dict(sys.modules, {name: Library(name)}):
        yield sys.modules[name]
