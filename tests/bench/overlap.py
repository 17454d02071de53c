"""Transfers between pinned memory and a PyTorch tensor, beside matrix products that take as long."""

import math
import statistics
import time
from collections.abc import Callable
from typing import Any

import numpy
from measure import Side
from peers import Torch
from subject import Cumem, Subject
from work import KIB, Bytes, Library, Sides, equal, shuffled_ranges

BLOCK_SIZE = 64 * KIB
MATRIX_SIZES = 4096, 8192
CALIBRATION_RUNS = 3


def median_seconds(run: Callable[[], object]) -> float:
    """The first run is a warm-up."""
    samples = []
    for _ in range(1 + CALIBRATION_RUNS):
        start = time.perf_counter()
        run()
        samples.append(time.perf_counter() - start)
    return statistics.median(samples[1:])


class Overlap:
    """The side "products" does the products alone. They are as many as outlast Cumem's copy alone."""

    def __init__(self, cumem: Subject, peer: Torch, contents: Bytes) -> None:
        self.cumem, self.peer, self.contents = cumem, peer, contents
        self.torch = torch = peer.torch
        self.set_matrix_size(MATRIX_SIZES[0])
        self.n_products = 0

        self.tensor = peer.empty(contents.size)
        self.pinned_tensor = torch.empty(contents.size, dtype=torch.uint8, pin_memory=True)
        self.side_stream = torch.cuda.Stream(peer.gpu)

        self.imported = Cumem.Tensor.from_object(self.tensor, cumem.context)
        self.pinned = Cumem.PinnedMemory.new(cumem.context, contents.size)
        self.stream = Cumem.Stream.new_detached(cumem.context)
        self.ranges = shuffled_ranges(contents.size // BLOCK_SIZE, BLOCK_SIZE)

    def set_matrix_size(self, size: int) -> None:
        self.matrix = self.torch.randn(size, size, dtype=self.torch.bfloat16, device=self.peer.gpu)
        self.product = self.torch.empty_like(self.matrix)

    def step(self, start: Callable[[], object], join: Callable[[], object]) -> None:
        start()
        for _ in range(self.n_products):
            self.torch.mm(self.matrix, self.matrix, out=self.product)
        join()
        self.peer.wait()

    def run_products(self) -> None:
        self.step(lambda: None, lambda: None)

    def calibrate(self, run_cumem: Callable[[], object]) -> None:
        self.n_products = 0
        copy_seconds = median_seconds(run_cumem)
        self.n_products = 1
        for _ in range(CALIBRATION_RUNS):
            self.n_products = math.ceil(self.n_products * copy_seconds / median_seconds(self.run_products))

    def is_right(self, destination: Any, in_ranges: bool) -> bool:
        result = self.cumem.scratch
        destination.read_into(result)
        if not in_ranges:
            return equal(result, self.contents)
        to, start = (self.ranges[:, column] // numpy.uint64(BLOCK_SIZE) for column in (0, 1))
        blocks, expected = result.reshape(-1, BLOCK_SIZE), self.contents.reshape(-1, BLOCK_SIZE)
        return all(equal(blocks[i], expected[j]) for i, j in zip(to.tolist(), start.tolist(), strict=True))

    def cumem_sides(self, uploads: bool, in_ranges: bool) -> Sides:
        device = self.imported.get_memory()
        destination, source = (device, self.pinned) if uploads else (self.pinned, device)

        def start() -> None:
            if in_ranges:
                destination.copy_ranges(source, self.ranges, self.stream)
            else:
                destination.copy_from(source, self.stream)

        def run() -> None:
            self.step(start, self.stream.join)

        def check() -> bool:
            source.write(self.contents)
            destination.set(b"\0")
            run()
            return self.is_right(destination, in_ranges)

        self.calibrate(run)
        yield Side("cumem", run, check=check)

    def torch_sides(self, uploads: bool) -> Sides:
        """PyTorch has no call for ranges, so it copies the whole in either case."""
        destination, source = (self.tensor, self.pinned_tensor) if uploads else (self.pinned_tensor, self.tensor)
        main, side = self.torch.cuda.current_stream(self.peer.gpu), self.side_stream

        def start() -> None:
            side.wait_stream(main)
            with self.torch.cuda.stream(side):
                destination.copy_(source, non_blocking=True)

        yield Side("products", self.run_products)
        yield Side("torch", lambda: self.step(start, lambda: main.wait_stream(side)))

    def sides(self, library: Library, uploads: bool, in_ranges: bool) -> Sides:
        return self.cumem_sides(uploads, in_ranges) if library is self.cumem else self.torch_sides(uploads)
