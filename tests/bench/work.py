"""The pieces of work that a library can offer, and the data for them."""

import ctypes
import json
import struct
from collections.abc import Iterable
from pathlib import Path
from typing import TypeAlias

import numpy
from measure import Side
from numpy.typing import NDArray

KIB, MIB = 1 << 10, 1 << 20

Bytes: TypeAlias = NDArray[numpy.uint8]
Ranges: TypeAlias = NDArray[numpy.uint64]  # rows of offset, source offset and size
Sides = Iterable[Side]


class Library:
    """Each method sets one piece of work up and gives the library's ways to do it, each ending in a wait."""

    version = ""

    def upload(self, source: Bytes) -> Sides:
        return ()

    def to_torch(self, source: Bytes) -> Sides:
        """Makes a new PyTorch tensor on the GPU."""
        return ()

    def download(self, contents: Bytes, destination: Bytes) -> Sides:
        return ()

    def download_fresh(self, contents: Bytes) -> Sides:
        return ()

    def load_file(self, checkpoint: "Checkpoint") -> Sides:
        """The checkpoint has one tensor."""
        return ()

    def load_checkpoint(self, checkpoint: "Checkpoint") -> Sides:
        return ()

    def pin(self, size: int) -> Sides:
        """A first allocation, each time."""
        return ()

    def allocate(self, size: int) -> Sides:
        """Allocates device memory and drops it, with no wait."""
        return ()

    def view(self, size: int) -> Sides:
        return ()

    def fill(self, size: int, pattern: Bytes) -> Sides:
        return ()

    def copy_ranges(self, contents: Bytes, ranges: Ranges) -> Sides:
        """The ranges are of one size, and cover both sides."""
        return ()

    def fill_host(self, destination: Bytes, value: int) -> Sides:
        return ()

    def copy_host(self, source: Bytes, destination: Bytes) -> Sides:
        return ()


class Checkpoint:
    """A safetensors file. Its bfloat16 tensors are equal slices of the contents, reused from the start at the end."""

    def __init__(self, path: Path, contents: Bytes, n_tensors: int, tensor_size: int) -> None:
        starts = [i % (contents.size // tensor_size) * tensor_size for i in range(n_tensors)]
        self.path = path
        self.tensors = {f"layer{i}": contents[start : start + tensor_size] for i, start in enumerate(starts)}
        self.size = n_tensors * tensor_size

        entries = {
            name: {
                "dtype": "BF16",
                "shape": [tensor_size // 2],
                "data_offsets": [i * tensor_size, (i + 1) * tensor_size],
            }
            for i, name in enumerate(self.tensors)
        }
        header = json.dumps(entries).encode()
        header += b" " * (-len(header) % 8)
        self.data_offset = 8 + len(header)
        with path.open("wb") as file:
            file.write(struct.pack("<Q", len(header)) + header)
            for tensor in self.tensors.values():
                file.write(tensor.data)


def random_bytes(size: int) -> Bytes:
    return numpy.random.SFC64(1).random_raw(size // 8).view(numpy.uint8)


def shuffled_ranges(count: int, size: int) -> Ranges:
    generator = numpy.random.default_rng(1)
    columns = [generator.permutation(count) * size, generator.permutation(count) * size, numpy.full(count, size)]
    return numpy.ascontiguousarray(numpy.column_stack(columns), numpy.uint64)


def address(array: Bytes) -> int:
    return array.ctypes.data


def equal(first: Bytes, second: Bytes) -> bool:
    """Several times as fast as numpy.array_equal."""
    if first.size != second.size:
        return False
    pointers = ctypes.c_void_p(address(first)), ctypes.c_void_p(address(second))
    return ctypes.CDLL(None).memcmp(*pointers, ctypes.c_size_t(first.size)) == 0


def repeats(array: Bytes, pattern: Bytes) -> bool:
    return equal(array[: pattern.size], pattern) and equal(array[pattern.size :], array[: -pattern.size])
