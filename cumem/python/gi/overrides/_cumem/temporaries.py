"""Ends the import that a queued call made for itself, without making the caller wait for the call's work."""

import asyncio
import contextlib
import functools
import threading
from typing import Any

from gi.repository import GLib

from .extend import Cumem


@functools.cache
def _get_loop() -> asyncio.AbstractEventLoop:
    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, name="cumem-imports", daemon=True).start()
    return loop


async def _close_after(event: Any, tensor: Any) -> None:
    with contextlib.suppress(GLib.Error):  # Whoever uses the bytes next hears of a lost context.
        await event.synchronize_async()
    tensor.close()


def close_in_background(tensor: Any, stream: Any) -> None:
    """Close an imported tensor when the work that is now on `stream` has ended.

    Dropping it would wait for that work. That wait stays for memory that the CPU can touch, since the caller may.
    """
    if tensor.get_memory().get_kind() == Cumem.MemoryKind.DEVICE:
        # Without a thread to spare, the drop waits after all.
        with contextlib.suppress(RuntimeError, OSError):
            loop = _get_loop()
            asyncio.run_coroutine_threadsafe(_close_after(stream.record(), tensor), loop)
