#!/usr/bin/env python3
"""Measures loading and saving a checkpoint, beside those of the fastest other loaders that are installed."""

import argparse
import contextlib
import json
import mmap
import multiprocessing
import os
import statistics
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import torch
from loaders import LOADERS, Loader, Tensors, get_device
from measure import Json, describe
from work import MIB, Bytes, Checkpoint, address, random_bytes

N_TENSORS = 416
MAX_SAMPLES = 7
# A case takes no more samples once they have lasted this long.
CASE_SECONDS = 2.5
CASES = {
    "new": "Cached, into new tensors",
    "into": "Cached, into existing tensors",
    "first": "Cached, a process's first load",
    "cold": "Not cached",
    "save": "Saving to a new file",
    "hold": "A save with wait=False: the hold-up",
}


def synchronize() -> None:
    if torch.cuda.is_available():
        torch.cuda.current_stream().synchronize()


def measure(size: int, run: Callable[[], Any], after: Callable[[Any], object], count: int = MAX_SAMPLES) -> Json:
    """`after` gets each result when the clock has stopped."""
    seconds: list[float] = []
    cpu: list[float] = []
    while len(seconds) < count and sum(seconds) < CASE_SECONDS:
        synchronize()
        cpu_start, start = time.process_time(), time.perf_counter()
        result = run()
        synchronize()
        seconds.append(time.perf_counter() - start)
        cpu.append(time.process_time() - cpu_start)
        after(result)
        del result
    return {"bytes": size, "median": statistics.median(seconds), "cpu": statistics.median(cpu), "samples": seconds}


class Work:
    """Each method runs in a process of its own, since the loaders' settings and first loads are a process's."""

    def __init__(self, folder: Path, size: int) -> None:
        tensor_size = size // N_TENSORS // 256 * 256
        self.source: Bytes = random_bytes(23 * tensor_size)
        self.whole = Checkpoint(folder / "whole.safetensors", self.source, N_TENSORS, tensor_size)
        self.half = Checkpoint(folder / "half.safetensors", self.source, N_TENSORS // 2, tensor_size)
        self.saved = folder / "saved.safetensors"
        for checkpoint in self.whole, self.half:
            with checkpoint.path.open("rb") as file:
                os.fsync(file.fileno())

    def get_expected(self, checkpoint: Checkpoint) -> Tensors:
        source = torch.from_numpy(self.source).to(get_device())
        return {
            name: source[address(part) - address(self.source) :][: part.size].view(torch.bfloat16)
            for name, part in checkpoint.tensors.items()
        }

    def make_check(self, checkpoint: Checkpoint) -> Callable[[Tensors], None]:
        expected = self.get_expected(checkpoint)

        def check_and_clear(tensors: Tensors) -> None:
            for name, tensor in expected.items():
                if not torch.equal(tensors[name].view(torch.int16), tensor.view(torch.int16)):
                    raise RuntimeError(f"{name} came out wrong")
                tensors[name].zero_()

        return check_and_clear

    def evict(self) -> None:
        with self.half.path.open("rb") as file:
            os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)

    def load(self, make: type[Loader]) -> Json:
        check, path, size = self.make_check(self.whole), self.whole.path, self.whole.size
        loader = make(cold=False)
        results = {"first": measure(size, lambda: loader.load(path), check, 1)}
        results["new"] = measure(size, lambda: loader.load(path), check)
        into = {name: torch.zeros_like(tensor) for name, tensor in self.get_expected(self.whole).items()}
        results["into"] = measure(size, lambda: loader.load_into(path, into), lambda _: check(into))
        return results | {"version": loader.get_version()}

    def load_cold(self, make: type[Loader]) -> Json:
        check, loader = self.make_check(self.half), make(cold=True)
        self.evict()
        return {"cold": measure(self.half.size, lambda: loader.load(self.half.path), check, 1)}

    def save(self, make: type[Loader]) -> Json:
        if make.save is Loader.save:
            return {}
        tensors = {name: tensor.clone() for name, tensor in self.get_expected(self.half).items()}
        loader, size, last = make(cold=False), self.half.size, next(reversed(self.half.tensors.values()))

        def check_and_remove(future: Any) -> None:
            if future is not None:
                future.result()
            with self.saved.open("rb") as file:
                found = loader.find_saved(file, next(reversed(tensors)))
                if os.pread(file.fileno(), last.size, found) != last.tobytes():
                    raise RuntimeError("the file came out wrong")
            self.saved.unlink()

        results = {"save": measure(size, lambda: loader.save(tensors, self.saved), check_and_remove, 3)}
        if (start := getattr(loader, "start_save", None)) is not None:
            check_and_remove(start(tensors, self.saved))
            results["hold"] = measure(size, lambda: start(tensors, self.saved), check_and_remove, 3)
        return results

    def find_limits(self) -> Json:
        """A copy from or to pinned memory for the bus, and O_DIRECT on 16 threads for the disk."""
        results: Json = {}
        if torch.cuda.is_available():
            host = torch.empty(self.source.size, dtype=torch.uint8, pin_memory=True)
            gpu = host.cuda()
            results = dict.fromkeys(["new", "into", "first"], measure(len(host), lambda: gpu.copy_(host), id))
            results["hold"] = measure(len(host), lambda: host.copy_(gpu), id)

        def read_share(number: int) -> None:
            with mmap.mmap(-1, 4 * MIB) as buffer:
                for offset in range(number * len(buffer), self.half.size, 16 * len(buffer)):
                    os.preadv(descriptor, [buffer], offset)

        self.evict()
        with contextlib.suppress(OSError), ThreadPoolExecutor(16) as pool:  # Not every file system has O_DIRECT.
            descriptor = os.open(self.half.path, os.O_RDONLY | os.O_DIRECT)
            results["cold"] = measure(self.half.size, lambda: list(pool.map(read_share, range(16))), id, 1)
        return results | {"version": torch.cuda.get_device_name() if torch.cuda.is_available() else "no GPU"}


def run_apart(function: Callable[..., Json], *arguments: object) -> Json:
    """Forked, so that PyTorch is imported once. This process itself never starts CUDA."""
    reader, writer = multiprocessing.Pipe(duplex=False)

    def run() -> None:
        try:
            writer.send(function(*arguments))
        except ModuleNotFoundError as error:
            writer.send({"missing": str(error)})
        except Exception as error:
            writer.send({f"{function.__name__} failed": describe(error)})

    process = multiprocessing.get_context("fork").Process(target=run)
    process.start()
    writer.close()
    try:
        return dict(reader.recv())
    except EOFError:
        return {f"{function.__name__} failed": "the process died"}
    finally:
        process.join()


def print_table(results: dict[str, Json]) -> None:
    def format_cell(figure: Json | None) -> str:
        return f"{figure['bytes'] / figure['median'] / 1e9:.3g} ({figure['cpu']:.2f})" if figure else ""

    print(f"| GB/s (CPU seconds) | {' | '.join(results)} |\n|{'---|' * (len(results) + 1)}")
    for case, title in CASES.items():
        print(f"| {title} | {' | '.join(format_cell(side.get(case)) for side in results.values())} |")
    for name, side in results.items():
        print(f"{name}: " + "; ".join(f"{key}: {value}" for key, value in side.items() if key not in CASES))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("-l", "--loader", action="append", choices=LOADERS, help="measure only this one; may repeat")
    parser.add_argument(
        "-s", "--size", type=int, default=4096, metavar="MIB", help="of the checkpoint; 4096 by default"
    )
    parser.add_argument("-d", "--directory", type=Path, metavar="FOLDER", help="put temporary files in FOLDER")
    parser.add_argument("-o", "--save", type=Path, metavar="FILE", help="also write every sample to FILE, as JSON")
    options = parser.parse_args()
    if options.size < 1:
        parser.error(f"the size must be at least 1 MiB, not {options.size}")

    results: dict[str, Json] = {name: {} for name in options.loader or LOADERS}
    with tempfile.TemporaryDirectory(prefix="cumem-bench-", dir=options.directory) as folder:
        work = Work(Path(folder), options.size * MIB)
        for step in work.load, work.load_cold, work.save:
            for name, side in results.items():
                if "missing" not in side:
                    side |= run_apart(step, LOADERS[name])
        results["The limit"] = run_apart(work.find_limits)

    print_table(results)
    if options.save:
        options.save.write_text(json.dumps(results, indent=1) + "\n")
    return any(key.endswith(" failed") for side in results.values() for key in side)


if __name__ == "__main__":
    sys.exit(main())
