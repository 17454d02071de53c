"""Lets a progress callback's exception cancel its call, and reach the caller."""

from collections.abc import Callable
from functools import partial
from typing import Any

from gi.repository import Gio, GLib

from . import _helper
from .extend import _

Progress = Callable[..., object] | None


class Observer:
    """A call's own cancellable, which the caller's cancels, and its progress callback, which does so if it raises.

    The call does not use the caller's cancellable, which other calls may share.
    """

    def __init__(self, given: Any, progress: Progress) -> None:
        if given is not None and not isinstance(given, Gio.Cancellable):
            raise TypeError(_("Expected a Gio.Cancellable or None, but got %s") % type(given).__name__)
        if progress is not None and not callable(progress):
            raise TypeError(_("Expected a function of (done, total), but got %s") % type(progress).__name__)
        self.cancellable = Gio.Cancellable()
        self._forwarding = None if given is None else _helper.forward_cancellation(given, self.cancellable)
        self.errors: list[BaseException] = []
        self.progress: Progress = None
        if progress is not None:
            self.progress = partial(_helper.call_or_cancel, progress, self.errors, self.cancellable)

    def finish(self, function: Callable[..., Any], *arguments: Any) -> Any:
        """Return what the function does, unless the progress callback has raised by then."""
        try:
            try:
                result = function(*arguments)
            except GLib.Error:
                if not self.errors:
                    raise
            if self.errors:
                raise self.errors[0]
            return result
        finally:
            self.errors.clear()  # An exception's traceback leads back here.


def call_with_progress(function: Callable[..., Any], cancellable: Any, progress: Progress, *user_data: Any) -> Any:
    """Call function(cancellable, progress, *user_data), and raise what `progress` raises."""
    if progress is None:
        return function(cancellable, None)
    observer = Observer(cancellable, progress)
    return observer.finish(function, observer.cancellable, observer.progress, *user_data)
