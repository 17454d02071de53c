"""Runs GIO's asynchronous calls under asyncio.

Each event loop gets a private GMainContext and polls its descriptors. So callbacks run on the loop's own thread, and no
other thread is needed.

A signal's handler can raise at the start of any Python function and after any call. So GLib's callbacks are written in
C and only queue an event, an event leaves the queue once it has been handled, and handling it twice does no harm.
"""

import _thread
import asyncio
import contextlib
import contextvars
import select
import sys
import weakref
from collections import deque
from collections.abc import Callable, Coroutine, Generator
from functools import partial
from typing import Any

from gi.repository import Gio

from . import _helper
from .progress import Observer, Progress

# Starts a call, given its cancellable, its progress callback, and its Gio.AsyncReadyCallback.
Start = Callable[[Any, Progress, Callable[..., None]], object]


class _Operation(Observer):
    """The state of a call, and the future that its task waits for.

    It is not an asyncio.Future, which wakes its task through call_soon(): an interrupt can lose that, and the task
    would then never end, even if cancelled.
    """

    _asyncio_future_blocking = False
    # The task calls this before it resumes. It has no Python frame to be interrupted in.
    result = type(None)

    def __init__(self, given: Any, progress: Progress) -> None:
        super().__init__(given, progress)
        self._loop: asyncio.AbstractEventLoop | None = None
        self.outcome: Any = None
        self.wakers: list[tuple[Callable[[Any], object], contextvars.Context]] = []
        self.add_done_callback = partial(_helper.post, self.wakers.append)

    def done(self) -> bool:
        return self.outcome is not None

    def cancel(self, msg: object = None) -> bool:
        """Cancel the call. False makes the task raise CancelledError when it wakes, and so when the call has ended."""
        self.cancellable.cancel()
        return False

    def complete(self, outcome: Any) -> None:
        self.outcome = outcome
        if self.wakers:
            wake, context = self.wakers[0]
            del self.wakers[0]
            context.run(wake, self)

    def report(self, done: int, total: int) -> None:
        if self.progress is not None:
            self.progress(done, total)
        if self.errors and not self.wakers and not isinstance(self.errors[0], Exception):
            # Nobody may ever await this call, and Ctrl-C must still stop the loop.
            self.progress = None
            raise self.errors.pop()


class _Poller:
    """Polls one event loop's GMainContext. Only the loop's readers hold it, so it ends when the loop is closed."""

    def __init__(self, loop: asyncio.AbstractEventLoop) -> None:
        # The ready callbacks that GLib has yet to call. They hold this set, so the collector never clears it.
        self._callbacks: set[weakref.ref[Any]] = set()
        # A callback holds only its key. Through the operation, C would keep a forgotten loop alive.
        self._operations: dict[object, _Operation] = {}
        self._loop = loop
        self._events: deque[tuple[Any, ...]] = deque()
        self._context = _helper.new_main_context()
        # PyGObject makes a class on first use, in Python. Done for a callback's argument, that would lose an interrupt.
        self._result_class = Gio.Task
        self._readers: set[int] = set()
        self._timer: weakref.ref[asyncio.Handle] | None = None
        # The readers would otherwise keep the first caller's context variables alive.
        contextvars.Context().run(self._iterate)

    def start(self, start: Start, operation: _Operation) -> None:
        key = object()
        report = partial(_helper.post, self._events.append, key, None)
        ready = partial(_helper.post, self._events.append, key, self._callbacks)
        self._callbacks.add(weakref.ref(ready, self._callbacks.discard))
        _helper.call_in_main_context(
            self._context, partial(start, operation.cancellable, operation.progress and report, ready)
        )
        operation._loop = self._loop
        self._operations[key] = operation

    def _iterate(self) -> None:
        try:
            self._watch(*_helper.iterate_main_context(self._context))
            while self._events:
                self._handle(*self._events[0])
                del self._events[0]
        except BaseException:
            _helper.wake_main_context(self._context)
            raise

    def _handle(self, key: object, callbacks: object, first: Any, second: Any, *user_data: Any) -> None:
        """Handle a ready callback's (source, result), or a progress callback's (done, total)."""
        if (operation := self._operations.get(key)) is None:
            return
        if callbacks is not None:
            operation.complete(second)
            del self._operations[key]
        else:
            operation.report(first, second)

    def _watch(self, milliseconds: int, readers: set[int]) -> None:
        if readers != self._readers:
            for fd in readers - self._readers:
                self._loop.add_reader(fd, self._iterate)
            for fd in self._readers - readers:
                self._loop.remove_reader(fd)
            self._readers = readers
        if self._timer is not None and (timer := self._timer()) is not None:
            timer.cancel()
        if milliseconds > 0:
            self._timer = weakref.ref(self._loop.call_later(milliseconds / 1000, self._iterate))

    def __del__(self) -> None:
        if sys.is_finalizing():
            return
        if self._callbacks:
            _abandoned.append((self._context, self._events, self._callbacks))
        with contextlib.suppress(IndexError):
            while True:
                left = _abandoned.pop()
                try:
                    if _discard_events(*left):
                        _thread.start_new_thread(_drain, left)
                except RuntimeError:  # Without a thread to spare, they wait for the next loop that closes.
                    _abandoned.append(left)
                    return


_pollers: dict[int, weakref.ref[_Poller]] = {}
# What the pollers of closed loops have left. A call holds its memory until its callback has been dispatched.
_abandoned: list[tuple[object, Any, Any]] = []


def _discard_events(context: object, events: Any, callbacks: Any) -> set[int]:
    """Dispatch what is ready. Return the descriptors to watch, or none if all calls have ended."""
    readers = _helper.iterate_main_context(context)[1]
    events.clear()
    return readers if callbacks else set()


def _drain(context: object, events: Any, callbacks: Any) -> None:
    while readers := _discard_events(context, events, callbacks):
        poll = select.poll()
        for fd in readers:
            poll.register(fd, select.POLLIN)
        poll.poll(50)


def _get_poller(loop: asyncio.AbstractEventLoop) -> _Poller:
    # A poller holds its loop, so the key is not reused while it lives.
    poller = _pollers[id(loop)]() if id(loop) in _pollers else None
    if poller is None:
        poller = _Poller(loop)
        _pollers[id(loop)] = weakref.ref(poller, partial(_pollers.pop, id(loop)))
    return poller


async def _unawaited() -> None:
    """Python warns if this is dropped before it is closed. A __del__ that warned could swallow an interrupt."""


def _steps(name: str, start: Start, finish: Callable[[Any], Any], operation: _Operation) -> Generator[Any, None, Any]:
    if (loop := asyncio._get_running_loop()) is not None:
        _get_poller(loop).start(start, operation)
    warning: Any = _unawaited()
    warning.__qualname__ = name
    try:
        yield warning  # Call.__init__ runs up to here, so that a task cancelled before its first step cancels the call.
    except asyncio.CancelledError as error:
        operation.errors[:] = [error]
        operation.cancel()
        is_over = loop is None
    else:
        is_over = False
    warning.close()

    try:
        if loop is None and not is_over:
            _get_poller(asyncio.get_running_loop()).start(start, operation)
        # Even a cancelled call uses its memory until it completes.
        if not is_over and operation.outcome is None:
            operation._asyncio_future_blocking = True
            yield operation
    except asyncio.CancelledError:
        if not operation.errors or isinstance(operation.errors[0], Exception):
            operation.errors.clear()
            raise
    finally:
        if operation.outcome is None:
            operation.cancel()
    if operation.errors:
        raise operation.errors.pop()
    return finish(operation.outcome)


class Call(Coroutine[Any, None, Any]):
    """An asynchronous call, which can be awaited or wrapped in a task.

    Inside a running loop it starts at once, and so keeps its place in call order. Elsewhere it starts when awaited.
    """

    def __init__(
        self, name: str, start: Start, finish: Callable[[Any], Any], cancellable: Any, progress: Progress
    ) -> None:
        self.__qualname__ = name
        self._steps = _steps(name, start, finish, _Operation(cancellable, progress))
        self._warning = next(self._steps)

    def __await__(self) -> Generator[Any, None, Any]:
        return self._steps

    def send(self, value: None) -> Any:
        return self._steps.send(value)

    def throw(self, *exception: Any) -> Any:  # type: ignore[override]
        return self._steps.throw(*exception)

    def close(self) -> None:
        self._warning.close()
        self._steps.close()
