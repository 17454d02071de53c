"""Finds the streams on which other libraries work, and wraps those whose life is assured.

Libraries are looked up in sys.modules: one that the program has not imported has no stream.
"""

import functools
import sys
from typing import Any, NamedTuple

from gi.repository import GLib

from .extend import Cumem

LEGACY_STREAM = 1
PER_THREAD_STREAM = 2


class NamedStream(NamedTuple):
    handle: int
    # Holding this keeps the handle valid. None if nothing does.
    owner: object = None


def _get_torch_stream(torch: Any, ordinal: int) -> NamedStream | None:
    if not torch.cuda.is_initialized():
        return None
    stream = torch.cuda.current_stream(ordinal)
    # PyTorch returns a plain Stream for an external one too, but uses the handle itself as its number.
    return NamedStream(stream.cuda_stream, None if stream.stream_id == stream.cuda_stream else stream)


def _get_cupy_stream(cupy: Any, ordinal: int) -> NamedStream:
    try:
        stream = cupy.cuda.get_current_stream(ordinal)
    except TypeError:  # Older releases tell only the current GPU's.
        stream = cupy.cuda.get_current_stream()
    return NamedStream(stream.ptr, None if isinstance(stream, cupy.cuda.ExternalStream) else stream)


_STREAM_GETTERS = {"torch": _get_torch_stream, "cupy": _get_cupy_stream}


def get_current_stream(library: str, ordinal: int) -> NamedStream | None:
    """Return the calling thread's current stream on a GPU, for "torch" or "cupy"."""
    module = sys.modules.get(library)
    return _STREAM_GETTERS[library](module, ordinal) if hasattr(module, "cuda") else None


def get_side_streams(ordinal: int) -> list[NamedStream]:
    """Return the current streams of PyTorch and CuPy on a GPU, except the legacy default stream."""
    streams = (get_current_stream(library, ordinal) for library in _STREAM_GETTERS)
    return [stream for stream in streams if stream is not None and stream.handle > LEGACY_STREAM]


def find_owner(handle: int, ordinal: int, default: object = None) -> NamedStream:
    """Pair a handle with its owner. `default` counts only if the stream is not current in PyTorch or CuPy.

    CuPy's array interface names the current stream, but the array does not keep it alive as the interface requires.
    """
    if handle <= PER_THREAD_STREAM:
        return NamedStream(handle)
    owners = [stream.owner for stream in get_side_streams(ordinal) if stream.handle == handle] or [default]
    return NamedStream(handle, next((owner for owner in owners if owner is not None), None))


def get_ordinal(context: Any) -> int:
    return int(context.get_device().get_ordinal())


@functools.cache
def get_primary_context(ordinal: int) -> Any:
    """Return the context in which other libraries work on a GPU."""
    return Cumem.Context.new(ordinal) if ordinal else Cumem.Context.get_default()


def is_invalid_argument(error: GLib.Error) -> bool:
    return bool(error.matches(Cumem.error_quark(), Cumem.Error.INVALID_ARGUMENT))


def wrap_stream(stream: NamedStream, context: Any, ordinal: int) -> Any:
    """Return a Cumem.Stream to stay ordered with, or None for the legacy stream and for one that may be destroyed.

    The stream belongs to `context`, which may be None, or else to the GPU's primary context.
    """
    if stream.handle <= LEGACY_STREAM or (stream.owner is None and stream.handle != PER_THREAD_STREAM):
        return None
    if context is not None:
        try:
            return Cumem.Stream.new_wrapped(context, *stream)
        except GLib.Error as error:
            if not is_invalid_argument(error):
                raise
    return Cumem.Stream.new_wrapped(get_primary_context(ordinal), *stream)
