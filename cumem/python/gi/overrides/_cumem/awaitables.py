"""The _async methods. Given a callback, even None, they are the plain GIO calls; without one they are awaitable."""

from collections.abc import Callable, Coroutine
from functools import partial
from typing import Any

from .arguments import Progress, as_file, copy_bytes, share_bytes
from .extend import Cumem, extends, original

# The default of each `callback` parameter. It differs from None, which starts a GIO call with no callback.
_AWAIT: Any = ...

_Pending = Coroutine[Any, None, Any] | None


def _run(
    start: Callable[..., object], finish: Callable[[Any], Any], cancellable: Any, callback: Any, user_data: Any
) -> _Pending:
    if callback is _AWAIT:
        # Imported late: asyncio takes longer to import than all the rest of the override.
        from .asyncio_bridge import Call

        return Call(start, finish, cancellable)
    start(cancellable, callback, *user_data)
    return None


def _with_progress(start: Callable[..., object], progress: Progress) -> Callable[..., object]:
    """Insert the progress callback and its (empty) user data between the cancellable and the ready callback."""
    return lambda cancellable, *rest: start(cancellable, progress, (), *rest)


@extends(Cumem.Context)
class Context:
    @staticmethod
    def new_async(ordinal: int, cancellable: Any = None, callback: Any = _AWAIT, *user_data: Any) -> _Pending:
        """Open a GPU without blocking. Without a callback, await it for the context."""
        start = partial(original.Context.new_async, ordinal)
        return _run(start, Cumem.Context.new_finish, cancellable, callback, user_data)


@extends(Cumem.Memory, Cumem.Stream, Cumem.Event)
class Waitable:
    def synchronize_async(self: Any, cancellable: Any = None, callback: Any = _AWAIT, *user_data: Any) -> _Pending:
        """Wait for the queued work without blocking. Without a callback, await it."""
        functions = original.Memory if isinstance(self, Cumem.Memory) else getattr(original, type(self).__name__)
        start = partial(functions.synchronize_async, self)
        return _run(start, self.synchronize_finish, cancellable, callback, user_data)


@extends(Cumem.Memory)
class Memory:
    def copy_from_async(
        self: Any, source: Any, cancellable: Any = None, callback: Any = _AWAIT, *user_data: Any
    ) -> _Pending:
        """Copy a memory of the same size without blocking. Without a callback, await it."""
        start = partial(original.Memory.copy_from_async, self, source)
        return _run(start, self.copy_from_finish, cancellable, callback, user_data)

    def set_async(
        self: Any, pattern: Any, cancellable: Any = None, callback: Any = _AWAIT, *user_data: Any
    ) -> _Pending:
        """Fill the memory with copies of a buffer without blocking. Without a callback, await it."""
        start = partial(original.Memory.set_async, self, copy_bytes(pattern))
        return _run(start, self.set_finish, cancellable, callback, user_data)

    def write_bytes_async(
        self: Any, offset: int, bytes: Any, cancellable: Any = None, callback: Any = _AWAIT, *user_data: Any
    ) -> _Pending:
        """Write a GLib.Bytes or a buffer, which must not change meanwhile. Without a callback, await it."""
        start = partial(original.Memory.write_bytes_async, self, offset, share_bytes(bytes))
        return _run(start, self.write_bytes_finish, cancellable, callback, user_data)

    def read_bytes_async(
        self: Any, offset: int, size: int, cancellable: Any = None, callback: Any = _AWAIT, *user_data: Any
    ) -> _Pending:
        """Read a range without blocking. Without a callback, await it for the GLib.Bytes."""
        start = partial(original.Memory.read_bytes_async, self, offset, size)
        return _run(start, self.read_bytes_finish, cancellable, callback, user_data)

    def load_file_async(
        self: Any,
        file: Any,
        file_offset: int = 0,
        cancellable: Any = None,
        progress: Progress = None,
        callback: Any = _AWAIT,
        *user_data: Any,
    ) -> _Pending:
        """Fill the memory from a path or a Gio.File, calling progress(done, total). Without a callback, await it."""
        start = _with_progress(partial(original.Memory.load_file_async, self, as_file(file), file_offset), progress)
        return _run(start, self.load_file_finish, cancellable, callback, user_data)

    def save_file_async(
        self: Any,
        file: Any,
        cancellable: Any = None,
        progress: Progress = None,
        callback: Any = _AWAIT,
        *user_data: Any,
    ) -> _Pending:
        """Replace a path or a Gio.File, calling progress(done, total). Without a callback, await it."""
        start = _with_progress(partial(original.Memory.save_file_async, self, as_file(file)), progress)
        return _run(start, self.save_file_finish, cancellable, callback, user_data)
