"""Runs a load's batches on another thread, while the caller is still allocating and importing the later tensors."""

import concurrent.futures
import math
from collections.abc import Callable
from typing import Self

from .._classes import Batch, Gio, Memory, MemoryKind, Tensor
from .frameworks import get_bytes, get_memory
from .progress import Report
from .selection import Selection

# The first batch has this many tensors, and each later one so many times more: it is ready before the last has ended.
# They run one at a time. On an H200, a load took 3 to 6% longer with two at once.
FIRST_BATCH = 32
GROWTH = 4

# Runs that are shorter, or more, are picked from scratch memory instead of being entries of a batch.
MIN_RUN_SIZE = 512
MAX_RUNS = 1 << 20
MAX_SCRATCH_SIZE = 32 << 20

_REPORT_SECONDS = 0.05


def is_one_batch(selection: Selection) -> bool:
    """Return whether a batch can load the selection into contiguous memory."""
    runs = selection.find_runs()
    return not runs.shape or (runs.item_size >= MIN_RUN_SIZE and math.prod(runs.shape) <= MAX_RUNS)


class Jobs:
    """Leaving its `with` block waits for all loads. After an exception it cancels them first."""

    def __init__(self, total: int, direct: bool, report: Report | None) -> None:
        self._total, self._direct, self._report = total, direct, report
        self._executor = concurrent.futures.ThreadPoolExecutor(1, "cumem-load")
        self._cancellable = Gio.Cancellable()
        self._futures: list[concurrent.futures.Future[None]] = []
        self._done: list[int] = []  # The bytes of each job.
        self._reported = -1
        self._batch = Batch(direct=direct)
        self._n_tensors, self._n_entries, self._max_tensors = 0, 0, FIRST_BATCH

    def __enter__(self) -> Self:
        self._tell()
        return self

    def __exit__(self, cls: object, *exception: object) -> None:
        try:
            if cls is None:
                self._flush()
                self._wait()
        finally:
            self._cancellable.cancel()
            self._executor.shutdown(cancel_futures=True)

    def _tell(self) -> None:
        if self._report is not None and (done := sum(self._done)) > self._reported:
            self._reported = done
            self._report(done, self._total)

    def _wait(self) -> None:
        pending = set(self._futures)
        while pending:
            timeout = self._report and _REPORT_SECONDS
            ended, pending = concurrent.futures.wait(pending, timeout, concurrent.futures.FIRST_EXCEPTION)
            for future in ended:
                future.result()
            self._tell()

    def _submit(self, job: Callable[..., None], *arguments: object) -> None:
        self._done.append(0)
        self._futures.append(self._executor.submit(job, len(self._futures), *arguments))

    def _flush(self) -> None:
        if self._n_tensors:
            self._submit(self._run_batch, self._batch)
            self._batch, self._n_tensors, self._n_entries = Batch(direct=self._direct), 0, 0
            self._max_tensors *= GROWTH

    def _run_batch(self, job: int, batch: Batch) -> None:
        def count(done: int, *rest: object) -> None:
            self._done[job] = done

        batch.run(None, self._cancellable, self._report and count)
        count(batch.get_size())

    def _run_strided(self, job: int, destination: Tensor, file: Gio.File, selection: Selection) -> None:
        memory, extent = get_memory(destination), selection.get_extent()
        kind = MemoryKind.DEVICE if memory.get_kind() == MemoryKind.DEVICE else MemoryKind.HOST
        pool = memory.get_context().get_pool(kind)
        assert pool is not None
        scratch, batch = pool.alloc(len(extent)), Batch(direct=self._direct)
        batch.add_load(scratch, file, extent.start)
        batch.run(None, self._cancellable)
        layout = destination.dtype, selection.shape, selection.strides, selection.offset - extent.start
        destination.copy_from(Tensor.new_strided(scratch, *layout))
        self._done[job] = selection.get_size()

    def _add_strided(self, destination: Tensor, file: Gio.File, selection: Selection) -> None:
        if len(selection.get_extent()) <= MAX_SCRATCH_SIZE:
            self._submit(self._run_strided, destination, file, selection)
            return
        axis, length = next((axis, length) for axis, length in enumerate(selection.shape) if length > 1)
        for start, stop in (0, length // 2), (length // 2, length):
            self._add_strided(destination.slice(axis, start, stop, 1), file, selection.narrow(axis, start, stop))

    def _count(self, n_entries: int) -> None:
        self._n_tensors += 1
        self._n_entries += n_entries
        if self._n_tensors >= self._max_tensors or self._n_entries >= MAX_RUNS:
            self._flush()

    def add_bytes(self, destination: Memory, file: Gio.File, offset: int) -> None:
        self._batch.add_load(destination, file, offset)
        self._count(1)

    def add(self, destination: Tensor, file: Gio.File, selection: Selection) -> None:
        """Load a selection that is not empty into a tensor of its shape, which may be flat if is_one_batch()."""
        if destination.is_contiguous() and is_one_batch(selection):
            runs = selection.find_runs()
            self._batch.add_load_ranges(get_bytes(destination, selection.get_size()), file, runs.list_ranges())
            self._count(math.prod(runs.shape))
        else:
            self._add_strided(destination, file, selection)
