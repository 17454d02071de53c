"""`with` and truth testing for the classes that have close(), and the methods of Cumem.Buffer and Cumem.Array."""

from typing import Any

from .arguments import freeze_bytes
from .elements import as_pattern
from .extend import Cumem, extends, original
from .importing import copy_with


@extends(Cumem.Memory, Cumem.Buffer, Cumem.Tensor, Cumem.Array, Cumem.Export)
class Closeable:
    def __enter__(self: Any) -> Any:
        """Return the object itself."""
        return self

    def __exit__(self: Any, *exception: object) -> None:
        """Close the object."""
        self.close()

    def __bool__(self: Any) -> bool:
        """Return True even when empty, so that `if memory:` tells a memory from None."""
        return True


@extends(Cumem.Buffer)
class Buffer:
    def __len__(self: Any) -> int:
        """Return the size in bytes."""
        return int(self.get_size())

    def __bytes__(self: Any) -> bytes:
        """Return a copy of the contents."""
        return bytes(self.get_memory())

    def append(self: Any, source: Any) -> Any:
        """Add a memory, a GLib.Bytes or a buffer at the end."""
        return original.Buffer.append(self, source) if isinstance(source, Cumem.Memory) else self.append_bytes(source)

    def append_bytes(self: Any, bytes: Any) -> Any:
        """Add a GLib.Bytes or a buffer at the end."""
        return original.Buffer.append_bytes(self, freeze_bytes(bytes, self.get_pool()))


@extends(Cumem.Array)
class Array:
    def copy_from(self: Any, source: Any, stream: Any = None) -> Any:
        """Copy a tensor, or anything that Tensor.from_object() takes, into the array."""
        return copy_with(original.Array.copy_from, self, self.get_context(), source, stream)

    def copy_to(self: Any, destination: Any, stream: Any = None) -> Any:
        """Copy the array into a tensor, or into anything that Tensor.from_object() takes."""
        return copy_with(original.Array.copy_to, self, self.get_context(), destination, stream)

    def set(self: Any, pattern: Any, stream: Any = None) -> Any:
        """Fill the array with a number, or with copies of bytes or of a buffer of the array's type."""
        return original.Array.set(self, as_pattern(pattern, self.get_dtype(), self), stream)
