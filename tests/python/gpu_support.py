"""PyTorch and CuPy behind one interface, on arrays of int32, and a context that is not the primary one."""

import ctypes
import functools
import tempfile
import types
from concurrent.futures import ThreadPoolExecutor

import numpy
from support import Cumem, require

CYCLES_PER_MICROSECOND = 1700

# Spins, then sets destination[i] = source[i] + addend. As PTX, so that CuPy needs no compiler.
ADD_PTX = """
.version 7.0
.target sm_52
.address_size 64
.visible .entry add (.param .u64 destination, .param .u64 source, .param .u32 count, .param .u32 addend,
                     .param .u64 cycles)
{
  .reg .pred done;
  .reg .u32 i, n, step, value, extra;
  .reg .u64 to, from, now, end, offset, at;
  ld.param.u64 to, [destination];
  ld.param.u64 from, [source];
  ld.param.u32 n, [count];
  ld.param.u32 extra, [addend];
  ld.param.u64 end, [cycles];
  mov.u64 now, %clock64;
  add.u64 end, end, now;
  mov.u32 i, %tid.x;
  mov.u32 step, %ntid.x;
SPIN:
  mov.u64 now, %clock64;
  setp.ge.u64 done, now, end;
  @!done bra SPIN;
NEXT:
  setp.ge.u32 done, i, n;
  @done ret;
  mul.wide.u32 offset, i, 4;
  add.u64 at, from, offset;
  ld.u32 value, [at];
  add.u32 value, value, extra;
  add.u64 at, to, offset;
  st.u32 [at], value;
  add.u32 i, i, step;
  bra NEXT;
}
"""


@functools.cache
def get_wrapped_context():
    """Return a context from cuCtxCreate, as GStreamer makes one."""
    driver, handle = ctypes.CDLL("libcuda.so.1"), ctypes.c_void_p()
    assert driver.cuCtxCreate_v2(ctypes.byref(handle), 0, 0) == 0
    assert driver.cuCtxPopCurrent_v2(ctypes.byref(handle)) == 0
    return Cumem.Context.new_wrapped(handle.value)


def only_cuda_interface(value):
    return types.SimpleNamespace(__cuda_array_interface__=value.__cuda_array_interface__, owner=value)


def is_pinned(tensor):
    return tensor.get_memory().get_kind() == Cumem.MemoryKind.PINNED


class Lane:
    """A library's stream, and the thread that uses it. `enter()` returns a context manager that makes it current."""

    def __init__(self, name, enter, thread=None):
        self.name, self.enter, self.thread = name, enter, thread

    def run(self, function, *arguments):
        def call():
            with self.enter():
                return function(*arguments)

        return call() if self.thread is None else self.thread.submit(call).result()


class Torch:
    """Each library's first lane is the legacy default stream."""

    interface_names_stream = False

    def __init__(self):
        self.torch = torch = require("torch")
        streams = {"default": torch.cuda.default_stream(), "side 1": torch.cuda.Stream(), "side 2": torch.cuda.Stream()}
        self.lanes = [Lane(f"PyTorch {name}", functools.partial(torch.cuda.stream, s)) for name, s in streams.items()]
        # A kernel's first launch loads its module, which waits for every stream and would hide a missing wait.
        array = self.new(numpy.zeros(8, numpy.int32), False)
        self.add(array, 0, 8, 1, 1)
        self.fetch(self.copy(array, 0, 8, 0))

    def new(self, values, pinned):
        array = self.torch.from_numpy(values)
        return array.pin_memory() if pinned else array.cuda()

    def adopt(self, tensor, by_interface):
        """Return the library's array for a tensor, and whether the current stream is named to Cumem."""
        if by_interface:
            return self.torch.as_tensor(tensor, device="cuda"), True
        return self.torch.from_dlpack(tensor), not is_pinned(tensor)

    def has_interface(self, array):
        return array.is_cuda

    def delay(self, microseconds):
        if microseconds:
            self.torch.cuda._sleep(microseconds * CYCLES_PER_MICROSECOND)

    def add(self, array, start, stop, addend, microseconds):
        self.delay(microseconds)
        part = array[start:stop]
        if part.is_cuda:
            part.add_(addend)
        else:
            part.copy_(part.cuda(non_blocking=True).add_(addend), non_blocking=True)

    def copy(self, array, start, stop, microseconds):
        self.delay(microseconds)
        return array[start:stop].to("cuda", non_blocking=True, copy=True)

    def fetch(self, array):
        return array.cpu().numpy()


class CuPy:
    interface_names_stream = True

    def __init__(self):
        self.cupy = cupy = require("cupy")
        cupy.cuda.runtime.free(0)
        with tempfile.NamedTemporaryFile("w", suffix=".ptx") as file:
            file.write(ADD_PTX)
            file.flush()
            self.module = cupy.RawModule(path=file.name)
            self.kernel = self.module.get_function("add")
        side, blocking = cupy.cuda.Stream(non_blocking=True), cupy.cuda.Stream()
        thread = ThreadPoolExecutor(1, initializer=cupy.cuda.runtime.free, initargs=(0,))
        self.lanes = [
            Lane("CuPy default", lambda: cupy.cuda.Stream.null),
            Lane("CuPy side", lambda: side),
            Lane("CuPy blocking side", lambda: blocking),
            Lane("CuPy per-thread", lambda: cupy.cuda.Stream.ptds),
            Lane("CuPy per-thread, on another thread", lambda: cupy.cuda.Stream.ptds, thread),
        ]
        self.fetch(self.copy(self.new(numpy.zeros(8, numpy.int32), False), 0, 8, 0))

    def new(self, values, pinned):
        array = self.cupy.empty(len(values), numpy.int32)
        array.set(values)
        self.cupy.cuda.get_current_stream().synchronize()
        return array

    def adopt(self, tensor, by_interface):
        cupy = self.cupy
        if not is_pinned(tensor):
            return (cupy.asarray if by_interface else cupy.from_dlpack)(tensor), True
        # CuPy's kernels can use pinned memory, but its from_dlpack() cannot.
        capsule = tensor.__dlpack__(stream=cupy.cuda.get_current_stream().ptr, dl_device=(3, 0))
        memory = cupy.cuda.UnownedMemory(tensor.get_address(), 4 * len(tensor), capsule, 0)
        return cupy.ndarray(tensor.shape, numpy.int32, cupy.cuda.MemoryPointer(memory, 0)), True

    def has_interface(self, array):
        return True

    def launch(self, destination, source, addend, microseconds):
        numbers = numpy.uint32(len(source)), numpy.uint32(addend), numpy.uint64(microseconds * CYCLES_PER_MICROSECOND)
        self.kernel((1,), (1024,), (destination, source, *numbers))
        return destination

    def add(self, array, start, stop, addend, microseconds):
        self.launch(array[start:stop], array[start:stop], addend, microseconds)

    def copy(self, array, start, stop, microseconds):
        return self.launch(self.cupy.empty(stop - start, numpy.int32), array[start:stop], 0, microseconds)

    def fetch(self, array):
        return array.get()
