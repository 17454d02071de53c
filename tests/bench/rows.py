"""The benchmarks, each a row of the JSON. Names and numbers are those of `cumem bench`."""

import functools
import importlib.util
import itertools
import tempfile
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from measure import Json, Target, describe, take_turns
from overlap import MATRIX_SIZES, Overlap
from peers import Torch
from subject import Subject
from work import KIB, MIB, Bytes, Checkpoint, Library, Sides, shuffled_ranges

CASE_SECONDS = 0.3
BRIEF_CASE_SECONDS = 0.03

SIZES = [4 * KIB, 16 * KIB, *(64 * KIB << i for i in range(7)), 1920 * 1080 * 4, 16 * MIB, 3840 * 2160 * 4]
SIZES += [64 * MIB << i for i in range(5)]


@dataclass
class Bench:
    cumem: Subject
    peers: dict[str, Library]
    source: Bytes  # random
    destination: Bytes  # touched
    directory: Path | None
    tiny: bool
    results: list[Json] = field(default_factory=list)  # these two are the running row's
    notes: list[str] = field(default_factory=list)

    @property
    def size(self) -> int:
        return self.source.size

    def measure(
        self,
        case: str,
        size: int,
        work: Callable[[Library], Sides],
        target: Target | None = None,
        show: str = "rate",
        brief: bool = False,
        only: Collection[str] | None = None,
    ) -> None:
        """`only` names the peers that take part."""
        sides = list(work(self.cumem))
        for name, peer in self.peers.items():
            try:
                sides += work(peer) if only is None or name in only else ()
            except Exception as error:
                self.notes.append(f"{name} failed: {describe(error)}")

        goal, baseline = target or (None, None)
        sides[1:] = sorted(sides[1:], key=lambda side: side.name != baseline)
        seconds = 0 if self.tiny else BRIEF_CASE_SECONDS if brief else CASE_SECONDS
        figures = take_turns(sides, size, seconds, self.notes, target)

        result = {"case": case, "bytes": size, "show": show, "target": None, "goal": None, "met": None}
        if goal and len(figures) > 1 and figures[1]["name"] == baseline:
            result |= {"target": "speed", "goal": goal, "met": figures[0]["median"] * goal <= figures[1]["median"]}
        elif goal:
            self.notes.append(f"Without {baseline}, the target is not checked.")
        self.results.append(result | {"figures": figures})

    @contextmanager
    def checkpoint(self, n_tensors: int, tensor_size: int) -> Iterator[Checkpoint]:
        with tempfile.TemporaryDirectory(prefix="cumem-bench-", dir=self.directory) as folder:
            yield Checkpoint(Path(folder) / "model.safetensors", self.source, n_tensors, tensor_size)


@dataclass
class Row:
    name: str
    number: int | None
    title: str
    run: Callable[[Bench], None]


def transfer(bench: Bench, way: str, size: int, target: Target | None = None, **options: Any) -> None:
    source, destination = bench.source[:size], bench.destination[:size]

    def work(library: Library) -> Sides:
        return library.upload(source) if way == "upload" else library.download(source, destination)

    bench.measure(way, size, work, target, **options)


def upload(bench: Bench) -> None:
    transfer(bench, "upload", bench.size, (0.85, "bus"))


def download(bench: Bench) -> None:
    transfer(bench, "download", bench.size, (0.8, "bus"))


def read_bytes(bench: Bench) -> None:
    bench.measure("download", bench.size, lambda library: library.download_fresh(bench.source), (8, "torch"))


def load_file(bench: Bench) -> None:
    with bench.checkpoint(1, bench.size) as file:
        bench.measure("load", file.size, lambda library: library.load_file(file), (0.8, "bus"))


def medium(bench: Bench) -> None:
    for way in "upload", "download":
        transfer(bench, way, min(16 * MIB, bench.size), (2, "driver"))


def pin(bench: Bench) -> None:
    bench.measure("allocate", bench.size, lambda library: library.pin(bench.size), (5, "driver"), "time")


def alloc_python(bench: Bench) -> None:
    bench.measure("allocate", MIB, lambda library: library.allocate(MIB), (1.5, "torch"), "time")


def fill(bench: Bench) -> None:
    def measure(length: int, goal: float) -> None:
        size, pattern = bench.size // length * length, bench.source[:length]
        case = f"pattern-{length}-at-0"
        bench.measure(case, size, lambda library: library.fill(size, pattern), (goal, "driver"))

    for length in 1, 2, 4, 8, 16:
        measure(length, 0.95)
    measure(3, 0.5)


def ranges(bench: Bench) -> None:
    table = shuffled_ranges(min(10_000, bench.size // (4 * KIB)), 4 * KIB)
    contents = bench.source[: len(table) * 4 * KIB]
    case = f"{len(table)}-shuffled"
    bench.measure(case, contents.size, lambda library: library.copy_ranges(contents, table), (5, "torch"), "time")


def host(bench: Bench) -> None:
    bench.measure("fill", bench.size, lambda library: library.fill_host(bench.destination, 0xA5), (3, "memset"))
    bench.measure("copy", bench.size, lambda library: library.copy_host(bench.source, bench.destination), (3, "memcpy"))


def beside_compute(bench: Bench) -> None:
    peer = bench.peers.get("torch")
    if not isinstance(peer, Torch):
        bench.notes.append("Not measured: the matrix product needs torch, on a GPU.")
        return

    overlap = Overlap(bench.cumem, peer, bench.source)
    for size, form, way in itertools.product(MATRIX_SIZES, ("whole", "ranges"), ("up", "down")):
        overlap.set_matrix_size(size)
        work = functools.partial(overlap.sides, uploads=way == "up", in_ranges=form == "ranges")
        bench.measure(f"{way}-{form}-{size}", bench.size, work, (0.87, "products"), "time", only=["torch"])


def small_calls(bench: Bench) -> None:
    size, only = 256, ("torch", "cupy", "cuda.core")
    for way in "upload", "download":
        transfer(bench, way, size, show="time", brief=True, only=only)
    pattern = bench.source[:4]
    bench.measure("fill", size, lambda library: library.fill(size, pattern), show="time", brief=True, only=only)
    bench.measure("view", size, lambda library: library.view(size), show="time", brief=True, only=only)


def to_device(bench: Bench) -> None:
    def measure(size: int, goal: float) -> None:
        source = bench.source[:size]
        bench.measure("to-torch", size, lambda library: library.to_torch(source), (goal, "torch"), "time")

    measure(4 * KIB, 0.5)
    for size in MIB, 4 * MIB, 64 * MIB:
        if size <= bench.size:
            measure(size, 1)


def sizes(bench: Bench) -> None:
    for way in "upload", "download":
        for size in SIZES:
            if size <= bench.size:
                transfer(bench, way, size, brief=True, only=["torch"])


def checkpoint(bench: Bench) -> None:
    if importlib.util.find_spec("torch") is None:
        bench.notes.append("Not measured: the example that loads a checkpoint needs torch.")
        return

    # 4 GiB at the full size, in tensors that are no whole number of pages.
    count = 300
    with bench.checkpoint(count, 4 * bench.size // count // 256 * 256) as file:
        case = f"{count}-tensors"
        bench.measure(case, file.size, lambda library: library.load_checkpoint(file), (3, "safetensors"))


ROWS = [
    Row("upload", 1, "Ordinary memory to the GPU", upload),
    Row("download", 2, "The GPU to ordinary memory that is already touched", download),
    Row("read-bytes", 3, "The GPU to fresh memory", read_bytes),
    Row("load-file", 4, "A cached file to the GPU", load_file),
    Row("medium", 5, "A medium amount of ordinary memory, each way", medium),
    Row("pin", 7, "A first allocation of pinned memory", pin),
    Row("alloc-python", 10, "Allocating and dropping device memory", alloc_python),
    Row("fill", 11, "Filling device memory with a pattern", fill),
    Row("ranges", 12, "Many small ranges, device to device", ranges),
    Row("host", 14, "Filling and copying on the host", host),
    Row("beside-compute", None, "A transfer beside matrix products that take as long", beside_compute),
    Row("small-calls", None, "The cost of a small call", small_calls),
    Row("to-device", None, "A NumPy array to a new PyTorch tensor on the GPU", to_device),
    Row("sizes", None, "Ordinary memory each way, by size", sizes),
    Row("checkpoint", None, "A safetensors checkpoint to PyTorch tensors", checkpoint),
]
