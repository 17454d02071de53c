"""Runs GIO's asynchronous calls under asyncio.

Each event loop gets a private GMainContext and polls its descriptors while calls are pending. So callbacks run on the
loop's own thread, and no other thread is needed.
"""

import asyncio
import weakref
from collections.abc import Callable, Coroutine, Generator
from typing import Any

from gi.repository import Gio, GObject

from . import _helper
from .extend import _

# Starts a call, given its cancellable and its Gio.AsyncReadyCallback.
Start = Callable[[Any, Callable[..., None]], object]


class _Poller:
    """Polls one event loop's GMainContext. While idle it must not refer to the loop, which is its weak key."""

    def __init__(self) -> None:
        self._context = _helper.new_main_context()
        self._pending = 0
        self._readers: set[int] = set()
        self._timer: weakref.ref[asyncio.Handle] | None = None

    def start(self, start: Start, cancellable: Any, done: Callable[[Any], None]) -> None:
        def on_ready(source: Any, result: Any, *user_data: Any) -> None:
            self._pending -= 1
            done(result)

        _helper.call_in_main_context(self._context, lambda: start(cancellable, on_ready))
        self._pending += 1
        if self._pending == 1:
            self._schedule(0)

    def _iterate(self) -> None:
        loop = asyncio.get_running_loop()
        timeout, readers = _helper.iterate_main_context(self._context)
        if not self._pending:
            readers = set()
        for fd in self._readers - readers:
            loop.remove_reader(fd)
        for fd in readers - self._readers:
            loop.add_reader(fd, self._iterate)
        self._readers = readers
        self._schedule(timeout)

    def _schedule(self, milliseconds: int) -> None:
        if self._timer is not None and (timer := self._timer()) is not None:
            timer.cancel()
        if milliseconds >= 0:
            self._timer = weakref.ref(asyncio.get_running_loop().call_later(milliseconds / 1000, self._iterate))


_pollers: weakref.WeakKeyDictionary[asyncio.AbstractEventLoop, _Poller] = weakref.WeakKeyDictionary()


def _begin(start: Start, own: Any, given: Any) -> asyncio.Future[Any]:
    """Start the call, and return a future for its Gio.AsyncResult.

    The call uses the cancellable `own`, which cancelling the task or the caller's cancellable `given` cancels.
    Cancelling the task must not cancel `given`, which other calls may share.
    """
    loop = asyncio.get_running_loop()
    future = loop.create_future()
    if loop not in _pollers:
        _pollers[loop] = _Poller()
    if given is not None and given.is_cancelled():
        own.cancel()
    _pollers[loop].start(start, own, future.set_result)
    if given is not None:
        handler = GObject.Object.connect(given, "cancelled", lambda _: own.cancel())
        future.add_done_callback(lambda _: GObject.signal_handler_disconnect(given, handler))
        if given.is_cancelled():
            own.cancel()
    return future


def _loop_is_running() -> bool:
    try:
        asyncio.get_running_loop()
    except RuntimeError:
        return False
    return True


def _steps(start: Start, finish: Callable[[Any], Any], given: Any) -> Generator[Any, None, Any]:
    own = Gio.Cancellable()
    future = _begin(start, own, given) if _loop_is_running() else None
    cancellation = None
    try:
        yield  # Call.__init__ runs up to here, so that a task cancelled before its first step cancels the call too.
    except asyncio.CancelledError as error:
        if future is None:
            raise
        cancellation = error
        own.cancel()
    if future is None:
        future = _begin(start, own, given)

    # Even a cancelled call uses its memory until it completes.
    while not future.done():
        try:
            yield from asyncio.shield(future).__await__()
        except asyncio.CancelledError as error:
            cancellation = error
            own.cancel()
    if cancellation is not None:
        try:
            raise cancellation
        finally:
            cancellation = None  # Its traceback holds this frame, and with it the memory.
    return finish(future.result())


class Call(Coroutine[Any, None, Any]):
    """An asynchronous call, which can be awaited or wrapped in a task.

    Inside a running loop it starts at once, and so keeps its place in call order. Elsewhere it starts when awaited.
    """

    def __init__(self, start: Start, finish: Callable[[Any], Any], cancellable: Any) -> None:
        if cancellable is not None and not isinstance(cancellable, Gio.Cancellable):
            raise TypeError(_("Expected a Gio.Cancellable or None, but got %s") % type(cancellable).__name__)
        self._steps = _steps(start, finish, cancellable)
        next(self._steps)

    def __await__(self) -> Generator[Any, None, Any]:
        return self._steps

    def send(self, value: None) -> Any:
        return self._steps.send(value)

    def throw(self, *exception: Any) -> Any:  # type: ignore[override]
        return self._steps.throw(*exception)

    def close(self) -> None:
        self._steps.close()
