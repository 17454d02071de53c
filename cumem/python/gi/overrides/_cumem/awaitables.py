"""The _async methods. Given a callback, even None, they are the plain GIO calls; without one they are awaitable."""

from collections.abc import Callable, Coroutine
from functools import cache, partial
from typing import Any

from . import _helper
from .arguments import copy_bytes, share_bytes
from .extend import Cumem, extends, original
from .importing import import_object
from .paths import as_file
from .progress import Observer, Progress

# The default of each `callback` parameter. It differs from None, which starts a GIO call with no callback.
_AWAIT: Any = ...

_Pending = Coroutine[Any, None, Any] | None


@cache
def _check_resources() -> None:
    """Raise OSError where GLib would abort: the first call needs descriptors and a thread, as a new context does."""
    _helper.new_main_context()


def _await(start: "partial[object]", begin: Callable[..., object], finish: Any, *observed: Any) -> _Pending:
    # Imported late: asyncio takes longer to import than all the rest of the override.
    from .asyncio_bridge import Call

    return Call(start.func.__name__, begin, finish, *observed)


def _run(start: "partial[object]", finish: Any, cancellable: Any, callback: Any, user_data: Any) -> _Pending:
    if callback is _AWAIT:
        return _await(start, lambda own, _, ready: start(own, ready), finish, cancellable, None)
    _check_resources()
    start(cancellable, callback, *user_data)
    return None


def _run_with_progress(
    start: "partial[object]", finish: Any, cancellable: Any, progress: Progress, callback: Any, user_data: Any
) -> _Pending:
    """Like _run(), where the progress callback and its (empty) user data follow the cancellable."""
    if callback is _AWAIT:
        return _await(start, lambda own, report, ready: start(own, report, (), ready), finish, cancellable, progress)
    _check_resources()
    if progress is None:
        start(cancellable, None, (), callback, *user_data)
        return None

    observer = Observer(cancellable, progress)

    def on_ready(source: Any, result: Any) -> None:
        if observer.errors:
            result._observer = observer
        if callback is not None:
            callback(source, result, *user_data)
        elif observer.errors:
            finish(result)  # PyGObject prints the exception.

    start(observer.cancellable, observer.progress, (), on_ready)
    return None


def _finish_with_progress(finish: Callable[..., Any], source: Any, result: Any) -> Any:
    observer = getattr(result, "_observer", None)
    return finish(source, result) if observer is None else observer.finish(finish, source, result)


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
        start = partial(original.Memory.set_async, self, copy_bytes(pattern, self))
        return _run(start, self.set_finish, cancellable, callback, user_data)

    def write_bytes_async(
        self: Any, offset: int, bytes: Any, cancellable: Any = None, callback: Any = _AWAIT, *user_data: Any
    ) -> _Pending:
        """Write a GLib.Bytes or a buffer, which must not change meanwhile. Without a callback, await it."""
        start = partial(original.Memory.write_bytes_async, self, offset, share_bytes(bytes, self))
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
        start = partial(original.Memory.load_file_async, self, as_file(file), file_offset)
        return _run_with_progress(start, self.load_file_finish, cancellable, progress, callback, user_data)

    def save_file_async(
        self: Any,
        file: Any,
        cancellable: Any = None,
        progress: Progress = None,
        callback: Any = _AWAIT,
        *user_data: Any,
    ) -> _Pending:
        """Replace a path or a Gio.File, calling progress(done, total). Without a callback, await it."""
        start = partial(original.Memory.save_file_async, self, as_file(file))
        return _run_with_progress(start, self.save_file_finish, cancellable, progress, callback, user_data)

    def load_file_finish(self: Any, result: Any) -> Any:
        """Return the result of load_file_async(), or raise its error or its progress callback's."""
        return _finish_with_progress(original.Memory.load_file_finish, self, result)

    def save_file_finish(self: Any, result: Any) -> Any:
        """Return the result of save_file_async(), or raise its error or its progress callback's."""
        return _finish_with_progress(original.Memory.save_file_finish, self, result)


@extends(Cumem.Batch)
class Batch:
    def run_async(
        self: Any, cancellable: Any = None, progress: Progress = None, callback: Any = _AWAIT, *user_data: Any
    ) -> _Pending:
        """Run the batch without blocking, calling progress(done, total). Without a callback, await it."""
        start = partial(original.Batch.run_async, self)
        return _run_with_progress(start, self.run_finish, cancellable, progress, callback, user_data)

    def run_finish(self: Any, result: Any) -> Any:
        """Return the result of run_async(), or raise its error or its progress callback's."""
        return _finish_with_progress(original.Batch.run_finish, self, result)


@extends(Cumem.Tensor)
class Tensor:
    def copy_from_async(
        self: Any, source: Any, cancellable: Any = None, callback: Any = _AWAIT, *user_data: Any
    ) -> _Pending:
        """Copy anything that copy_from() takes without blocking. Without a callback, await it."""
        tensor = import_object(source, self.get_memory().get_context(), any_gpu=True)
        start = partial(original.Tensor.copy_from_async, self, tensor)
        return _run(start, self.copy_from_finish, cancellable, callback, user_data)

    def write_bytes_async(
        self: Any, bytes: Any, cancellable: Any = None, callback: Any = _AWAIT, *user_data: Any
    ) -> _Pending:
        """Write all the elements from a buffer, which must not change meanwhile. Without a callback, await it."""
        start = partial(original.Tensor.write_bytes_async, self, share_bytes(bytes, self.get_memory()))
        return _run(start, self.write_bytes_finish, cancellable, callback, user_data)

    def read_bytes_async(self: Any, cancellable: Any = None, callback: Any = _AWAIT, *user_data: Any) -> _Pending:
        """Read all the elements without blocking. Without a callback, await it for the GLib.Bytes."""
        start = partial(original.Tensor.read_bytes_async, self)
        return _run(start, self.read_bytes_finish, cancellable, callback, user_data)
