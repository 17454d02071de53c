"""Each piece of work, done with the other libraries. Making one of these imports its library."""

import importlib
from collections.abc import Callable
from typing import Any

import numpy
from measure import Side
from work import Bytes, Checkpoint, Library, Ranges, Sides, address

# The element types that are as long as a pattern.
FILL_TYPES = {1: "uint8", 2: "int16", 4: "int32", 8: "int64", 16: "complex128"}


def waited(name: str, work: Callable[[], object], wait: Callable[[], object]) -> Side:
    def run() -> object:
        result = work()
        wait()
        return result

    return Side(name, run)


def fill_value(pattern: Bytes) -> complex:
    """Any value will do whose bytes differ, or a library could fill byte by byte."""
    return 1.5 + 2.5j if pattern.size == 16 else pattern.view(FILL_TYPES[pattern.size])[0].item()


class Torch(Library):
    def __init__(self) -> None:
        self.torch = importlib.import_module("torch")
        self.version = str(self.torch.__version__)
        self.gpu = self.torch.device("cuda", 0)
        self.empty(1)
        self.wait = self.torch.cuda.current_stream(self.gpu).synchronize

    def empty(self, size: int) -> Any:
        return self.torch.empty(size, dtype=self.torch.uint8, device=self.gpu)

    def holding(self, contents: Any) -> Any:
        return self.torch.from_numpy(contents).to(self.gpu)

    def upload(self, source: Bytes) -> Sides:
        """A copy that is not asked to be non-blocking waits by itself."""
        tensor, host = self.empty(source.size), self.torch.from_numpy(source)
        yield Side("torch", lambda: tensor.copy_(host))

    def to_torch(self, source: Bytes) -> Sides:
        from_numpy = self.torch.from_numpy
        yield Side("torch", lambda: from_numpy(source).cuda())

    def download(self, contents: Bytes, destination: Bytes) -> Sides:
        tensor, host = self.holding(contents), self.torch.from_numpy(destination)
        yield Side("torch", lambda: host.copy_(tensor))

    def download_fresh(self, contents: Bytes) -> Sides:
        yield Side("torch", self.holding(contents).cpu)

    def load_file(self, checkpoint: Checkpoint) -> Sides:
        path, offset = checkpoint.path, checkpoint.data_offset
        yield Side("torch", lambda: self.holding(numpy.fromfile(path, numpy.uint8, offset=offset)))

    def pin(self, size: int) -> Sides:
        torch = self.torch
        yield Side("torch", lambda: torch.empty(size, dtype=torch.uint8, pin_memory=True), torch._C._host_emptyCache)

    def allocate(self, size: int) -> Sides:
        torch, dtype, gpu = self.torch, self.torch.uint8, self.gpu

        def run() -> None:
            torch.empty(size, dtype=dtype, device=gpu)

        yield Side("torch", run)

    def view(self, size: int) -> Sides:
        tensor = self.empty(2 * size)
        yield Side("torch", lambda: tensor[size:])

    def fill(self, size: int, pattern: Bytes) -> Sides:
        if pattern.size in FILL_TYPES:
            tensor, value = self.empty(size).view(getattr(self.torch, FILL_TYPES[pattern.size])), fill_value(pattern)
            yield waited("torch", lambda: tensor.fill_(value), self.wait)

    def copy_ranges(self, contents: Bytes, ranges: Ranges) -> Sides:
        source, tensor = self.holding(contents), self.empty(contents.size)
        destinations = [tensor[to : to + size] for to, _, size in ranges.tolist()]
        sources = [source[start : start + size] for _, start, size in ranges.tolist()]
        yield waited("torch", lambda: self.torch._foreach_copy_(destinations, sources), self.wait)

        # This way needs ranges of one size that cover the destination, with their list already on the GPU.
        size = int(ranges[0, 2])
        index = self.holding((ranges[ranges[:, 0].argsort(), 1] // size).astype(numpy.int64))
        rows, out = source.view(-1, size), tensor.view(-1, size)
        yield waited("torch.index_select", lambda: self.torch.index_select(rows, 0, index, out=out), self.wait)

    def fill_host(self, destination: Bytes, value: int) -> Sides:
        tensor = self.torch.from_numpy(destination)
        yield Side("torch", lambda: tensor.fill_(value))

    def copy_host(self, source: Bytes, destination: Bytes) -> Sides:
        tensor, other = self.torch.from_numpy(destination), self.torch.from_numpy(source)
        yield Side("torch", lambda: tensor.copy_(other))


class Safetensors(Library):
    def __init__(self) -> None:
        self.version = importlib.import_module("safetensors").__version__
        self.load = importlib.import_module("safetensors.torch").load_file
        self.cuda = importlib.import_module("torch").cuda

    def load_file(self, checkpoint: Checkpoint) -> Sides:
        yield waited("safetensors", lambda: self.load(str(checkpoint.path), device="cuda"), self.cuda.synchronize)

    def load_checkpoint(self, checkpoint: Checkpoint) -> Sides:
        """As on Cumem's side, each load allocates its memory anew."""
        for side in self.load_file(checkpoint):
            side.after = self.cuda.empty_cache
            yield side


class Cupy(Library):
    def __init__(self) -> None:
        self.cupy = importlib.import_module("cupy")
        self.version = self.cupy.__version__
        self.empty(1)
        self.wait = self.cupy.cuda.get_current_stream().synchronize

    def empty(self, size: int) -> Any:
        return self.cupy.empty(size, numpy.uint8)

    def holding(self, contents: Bytes) -> Any:
        """Not asarray(), which would pin as much memory again."""
        array = self.empty(contents.size)
        array.set(contents)
        self.wait()
        return array

    def upload(self, source: Bytes) -> Sides:
        array = self.empty(source.size)
        yield waited("cupy", lambda: array.set(source), self.wait)

    def download(self, contents: Bytes, destination: Bytes) -> Sides:
        array = self.holding(contents)
        yield Side("cupy", lambda: array.get(out=destination))

    def download_fresh(self, contents: Bytes) -> Sides:
        yield Side("cupy", self.holding(contents).get)

    def allocate(self, size: int) -> Sides:
        cupy, dtype = self.cupy, numpy.dtype(numpy.uint8)

        def make_array() -> None:
            cupy.empty(size, dtype)

        def make_pointer() -> None:
            cupy.cuda.alloc(size)

        yield Side("cupy", make_array)
        yield Side("cupy.cuda.alloc", make_pointer)

    def view(self, size: int) -> Sides:
        array = self.empty(2 * size)
        yield Side("cupy", lambda: array[size:])

    def fill(self, size: int, pattern: Bytes) -> Sides:
        if pattern.size in FILL_TYPES:
            array, value = self.empty(size).view(FILL_TYPES[pattern.size]), fill_value(pattern)
            yield waited("cupy", lambda: array.fill(value), self.wait)


class CudaCore(Library):
    def __init__(self) -> None:
        self.core = importlib.import_module("cuda.core")
        self.version = self.core.__version__
        self.gpu = self.core.Device(0)
        self.gpu.set_current()
        self.stream = self.gpu.create_stream()

    def empty(self, size: int) -> Any:
        return self.gpu.allocate(size, stream=self.stream)

    def host(self, array: Bytes) -> Any:
        return self.core.Buffer.from_handle(address(array), array.size, owner=array)

    def copy(self, destination: Any, source: Any) -> Side:
        return waited("cuda.core", lambda: destination.copy_from(source, stream=self.stream), self.stream.sync)

    def upload(self, source: Bytes) -> Sides:
        yield self.copy(self.empty(source.size), self.host(source))

    def download(self, contents: Bytes, destination: Bytes) -> Sides:
        buffer = self.empty(contents.size)
        self.copy(buffer, self.host(contents)).run()
        yield self.copy(self.host(destination), buffer)

    def allocate(self, size: int) -> Sides:
        gpu, stream = self.gpu, self.stream

        def run() -> None:
            gpu.allocate(size, stream=stream)

        yield Side("cuda.core", run)

    def fill(self, size: int, pattern: Bytes) -> Sides:
        if pattern.size in (1, 2, 4):
            buffer, value = self.empty(size), pattern.tobytes()
            yield waited("cuda.core", lambda: buffer.fill(value, stream=self.stream), self.stream.sync)


PEERS: dict[str, Callable[[], Library]] = {
    "torch": Torch,
    "cupy": Cupy,
    "cuda.core": CudaCore,
    "safetensors": Safetensors,
}
