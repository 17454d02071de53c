"""Brackets as context managers.

A bracket is a pair of calls around the caller's direct access to the bytes, which tells Cumem of that access.
Like open(), each method opens its bracket at once, so it also pairs with unmap() or end_access() as in C.
"""

import contextlib
import ctypes
from collections.abc import Callable
from typing import Any, Generic, TypeVar

from .extend import Cumem, _, extends, original

T = TypeVar("T")


class Bracket(Generic[T]):
    """An open bracket, which a `with` statement closes."""

    def __init__(self, value: T, close: Callable[[], object]) -> None:
        self._open: tuple[T, Callable[[], object]] | None = (value, close)

    def __enter__(self) -> T:
        if self._open is None:
            raise ValueError(_("This bracket has been closed. Open a new one"))
        return self._open[0]

    def __exit__(self, *exception: object) -> None:
        opened, self._open = self._open, None
        if opened is not None:
            opened[1]()


def view_bytes(address: int, size: int, holder: Any, writable: bool) -> memoryview:
    """Return a memoryview that keeps its bytes alive, so a slice kept after unmap() never points to freed memory."""
    array: Any = (ctypes.c_ubyte * size).from_address(address) if size else bytearray()
    if size:
        array.holder = holder
    view = memoryview(array).cast("B")
    return view if writable else view.toreadonly()


@extends(Cumem.Memory)
class Memory:
    def map(self: Any, access: Any = Cumem.Access.READ_WRITE) -> Bracket[memoryview]:
        """Wait for conflicting work and begin CPU access. `with memory.map() as view:` gives a memoryview."""
        holder = self.view(0, self.get_size())
        view = view_bytes(self.map_address(access), holder.get_size(), holder, bool(access & Cumem.Access.WRITE))

        def close() -> None:
            # A view that something else still uses cannot be released.
            with contextlib.suppress(BufferError):
                view.release()
            self.unmap(access)

        return Bracket(view, close)

    def begin_access(self: Any, access: Any, stream: Any = None) -> Bracket[int]:
        """Begin access by your own kernels on `stream`. In a `with` statement it gives the address."""
        address = self.get_address()
        original.Memory.begin_access(self, access, stream)
        return Bracket(address, lambda: self.end_access(access, stream))
