"""Each piece of work, done with Cumem and checked."""

import importlib
import importlib.util
from collections.abc import Callable
from typing import Any

import numpy
from measure import Side
from work import Bytes, Checkpoint, Library, Ranges, Sides, address, equal, repeats

import cumem

# isort: split
from gi.repository import Cumem


def default_context() -> Any:
    return Cumem.Context.get_default()


class Subject(Library):
    def __init__(self, context: Any, scratch: Bytes) -> None:
        self.context = context
        self.scratch = scratch  # where results are read back to

    def device(self, size: int) -> Any:
        return Cumem.DeviceMemory.new(self.context, size)

    def holding(self, contents: Bytes) -> Any:
        memory = self.device(contents.size)
        memory.write(contents)
        return memory

    def host(self, array: Bytes) -> Any:
        return Cumem.HostMemory.new_for_address(self.context, address(array), array.size, Cumem.Access.READ_WRITE, None)

    def trim(self, kind: Any) -> None:
        self.context.get_pool(kind).trim()

    def checked(self, run: Callable[[], object], output: Any, is_right: Callable[[Bytes], bool]) -> Sides:
        """The side that does `run`. The output is a memory or an array."""

        def check() -> bool:
            in_array = isinstance(output, numpy.ndarray)
            result = output if in_array else self.scratch[: len(output)]
            self.host(result).set(b"\0")
            if not in_array:
                output.set(b"\0")
            run()
            if not in_array:
                output.read_into(result)
            return is_right(result)

        return [Side("cumem", run, check=check)]

    def upload(self, source: Bytes) -> Sides:
        memory = self.device(source.size)
        return self.checked(lambda: memory.write(source), memory, lambda result: equal(result, source))

    def to_torch(self, source: Bytes) -> Sides:
        """Without PyTorch on a GPU, it ends at Cumem's tensor."""
        has_torch = not self.context.is_emulated() and importlib.util.find_spec("torch")
        take = importlib.import_module("torch").from_dlpack if has_torch else cumem.Tensor.from_object

        def run() -> Any:
            return take(cumem.to_device(source))

        return [Side("cumem", run, check=lambda: equal(cumem.to_host(run()), source))]

    def download(self, contents: Bytes, destination: Bytes) -> Sides:
        memory = self.holding(contents)
        return self.checked(lambda: memory.read_into(destination), destination, lambda result: equal(result, contents))

    def download_fresh(self, contents: Bytes) -> Sides:
        memory = self.holding(contents)

        def run() -> Any:
            return memory.read_bytes(0, contents.size)

        return [Side("cumem", run, check=lambda: equal(numpy.frombuffer(run().get_data(), numpy.uint8), contents))]

    def load_file(self, checkpoint: Checkpoint) -> Sides:
        (contents,) = checkpoint.tensors.values()
        memory = self.device(checkpoint.size)
        return self.checked(
            lambda: memory.load_file(checkpoint.path, checkpoint.data_offset),
            memory,
            lambda result: equal(result, contents),
        )

    def load_checkpoint(self, checkpoint: Checkpoint) -> Sides:
        torch = importlib.import_module("torch")
        example = importlib.import_module("load_safetensors")

        def run() -> Any:
            tensors = example.load_checkpoint(checkpoint.path)
            if not self.context.is_emulated():
                torch.cuda.synchronize()
            return tensors

        def is_right(tensor: Any, contents: Bytes) -> bool:
            return torch.equal(tensor.view(torch.uint8), torch.from_numpy(contents).to(tensor.device))

        def check() -> bool:
            tensors = run()
            return all(is_right(tensors[name], contents) for name, contents in checkpoint.tensors.items())

        return [Side("cumem", run, lambda: self.trim(Cumem.MemoryKind.DEVICE), check)]

    def pin(self, size: int) -> Sides:
        return [
            Side(
                "cumem", lambda: Cumem.PinnedMemory.new(self.context, size), lambda: self.trim(Cumem.MemoryKind.PINNED)
            )
        ]

    def allocate(self, size: int) -> Sides:
        context = self.context

        def run() -> None:
            Cumem.DeviceMemory.new(context, size)

        return [Side("cumem", run)]

    def view(self, size: int) -> Sides:
        memory = self.device(2 * size)
        return [Side("cumem", lambda: memory[size:], check=lambda: len(memory[size:]) == size)]

    def fill(self, size: int, pattern: Bytes) -> Sides:
        memory, value = self.device(size), pattern.tobytes()
        return self.checked(lambda: memory.set(value), memory, lambda result: repeats(result, pattern))

    def copy_ranges(self, contents: Bytes, ranges: Ranges) -> Sides:
        source, memory = self.holding(contents), self.device(contents.size)

        def is_right(result: Bytes) -> bool:
            return all(
                result[to : to + size].tobytes() == contents[start : start + size].tobytes()
                for to, start, size in ranges.tolist()
            )

        return self.checked(lambda: memory.copy_ranges(source, ranges), memory, is_right)

    def fill_host(self, destination: Bytes, value: int) -> Sides:
        memory, pattern = self.host(destination), numpy.array([value], numpy.uint8)
        return self.checked(lambda: memory.set(bytes([value])), destination, lambda result: repeats(result, pattern))

    def copy_host(self, source: Bytes, destination: Bytes) -> Sides:
        memory, other = self.host(destination), self.host(source)
        return self.checked(lambda: memory.copy_from(other), destination, lambda result: equal(result, source))
