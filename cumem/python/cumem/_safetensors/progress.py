"""Takes a function or a progress bar for the `progress` argument."""

from collections.abc import Callable
from typing import Any, Protocol, TypeAlias

Report: TypeAlias = Callable[[int, int], object]


class _Bar(Protocol):
    total: Any

    def update(self, n: int, /) -> object: ...


ProgressLike: TypeAlias = Report | _Bar | None


def as_report(progress: ProgressLike) -> Report | None:
    """Return a function of the bytes that are done and their total."""
    if progress is None or callable(progress):
        return progress
    update, shown = progress.update, 0

    def report(done: int, total: int) -> None:
        nonlocal shown
        progress.total = total
        update(done - shown)
        shown = done

    return report
