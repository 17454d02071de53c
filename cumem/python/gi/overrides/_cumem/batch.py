"""Cumem.Batch, whose methods take paths, and ranges as rows."""

from functools import partial
from typing import Any

from .arguments import as_ranges
from .extend import Cumem, extends, original
from .paths import as_file
from .progress import Progress, call_with_progress


@extends(Cumem.Batch)
class Batch:
    def add_ranges(self: Any, destination: Any, source: Any, ranges: Any) -> Any:
        """Add a copy for each row of (offset, source_offset, size)."""
        return original.Batch.add_ranges_bytes(self, destination, source, as_ranges(ranges))

    def add_load(self: Any, destination: Any, file: Any, file_offset: int = 0) -> Any:
        """Add a load of the whole memory from a path or a Gio.File."""
        return original.Batch.add_load(self, destination, as_file(file), file_offset)

    def add_load_ranges(self: Any, destination: Any, file: Any, ranges: Any) -> Any:
        """Add a load from a path or a Gio.File for each row of (offset, file offset, size)."""
        return original.Batch.add_load_ranges_bytes(self, destination, as_file(file), as_ranges(ranges))

    def add_store(self: Any, file: Any, file_offset: int, source: Any) -> Any:
        """Add a store of the whole memory to a path or a Gio.File."""
        return original.Batch.add_store(self, as_file(file), file_offset, source)

    def run(self: Any, stream: Any = None, cancellable: Any = None, progress: Progress = None, *user_data: Any) -> Any:
        """Do all entries as one operation, calling progress(done, total, *user_data) on this thread."""
        return call_with_progress(partial(original.Batch.run, self, stream), cancellable, progress, *user_data)
