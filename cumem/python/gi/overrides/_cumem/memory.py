"""Cumem.Memory as a Python sequence of bytes, and its methods that take buffers and paths."""

from functools import partial
from typing import Any

from gi.repository import GLib

from . import _helper
from .arguments import as_ranges, copy_bytes
from .elements import is_number
from .extend import Cumem, _, extends, original
from .paths import as_file
from .progress import Progress, call_with_progress

_helper.add_memory_methods(Cumem.Memory)

# Python would iterate through __getitem__, at one transfer a byte.
Cumem.Memory.__iter__ = None


@extends(Cumem.Memory)
class Memory:
    def __setitem__(self: Any, key: Any, value: Any) -> None:
        """Overwrite a slice with a memory or a buffer of its size, or one byte with a number."""
        offset, size = _helper.locate(self, key)
        if not isinstance(key, slice):
            self.write(bytes([value]), offset)
        elif isinstance(value, Cumem.Memory):
            self.view(offset, size).copy_from(value)
        elif (given := _helper.hold_buffer(value, self, False)[1]) != size:
            raise ValueError(_("Cannot assign {given} bytes to a slice of {size} bytes").format(given=given, size=size))
        else:
            self.write(value, offset)

    def set(self: Any, pattern: Any, stream: Any = None) -> Any:
        """Fill the memory with copies of a buffer whose length divides the size."""
        if type(pattern) is bytes:
            return self._set_from_bytes(pattern, stream)
        if is_number(pattern):
            raise TypeError(_("A memory has no element type. Pass bytes, or use a method such as set_uint8()"))
        return original.Memory.set(self, copy_bytes(pattern, self), stream)

    def write_bytes(self: Any, offset: int, bytes: Any) -> Any:
        """Copy a GLib.Bytes, or a buffer, into the memory at `offset`."""
        if isinstance(bytes, GLib.Bytes):
            return original.Memory.write_bytes(self, offset, bytes)
        return self.write(bytes, offset)

    def copy_ranges(self: Any, source: Any, ranges: Any, stream: Any = None) -> Any:
        """Copy many pieces of `source` at once.

        `ranges` has rows of (offset, source_offset, size). An array of 64-bit integers is read in place; lists
        are converted first.
        """
        return original.Memory.copy_ranges_bytes(self, source, as_ranges(ranges), stream)

    def load_file(
        self: Any, file: Any, file_offset: int = 0, cancellable: Any = None, progress: Progress = None, *user_data: Any
    ) -> Any:
        """Fill the memory from a path or a Gio.File, calling progress(done, total, *user_data) on this thread."""
        load = partial(original.Memory.load_file, self, as_file(file), file_offset)
        return call_with_progress(load, cancellable, progress, *user_data)

    def save_file(self: Any, file: Any, cancellable: Any = None, progress: Progress = None, *user_data: Any) -> Any:
        """Replace a path or a Gio.File with the contents, calling progress(done, total, *user_data) on this thread."""
        save = partial(original.Memory.save_file, self, as_file(file))
        return call_with_progress(save, cancellable, progress, *user_data)
