"""Turns the `device` and `stream` arguments into a context and a stream."""

import functools
import operator
import re
import sys
from typing import Any, Protocol, SupportsIndex, TypeAlias

from gi.overrides._cumem import streams
from gi.overrides._cumem.extend import _

from ._classes import Context, Device, Stream


class _TorchDevice(Protocol):
    @property
    def type(self) -> str: ...
    @property
    def index(self) -> int | None: ...


class _CupyDevice(Protocol):
    @property
    def id(self) -> int: ...


class _TorchStream(Protocol):
    @property
    def cuda_stream(self) -> int: ...


class _CupyStream(Protocol):
    @property
    def ptr(self) -> int: ...


DeviceLike: TypeAlias = SupportsIndex | str | Context | Device | _TorchDevice | _CupyDevice | None
StreamLike: TypeAlias = Stream | _TorchStream | _CupyStream | None


@functools.cache
def _has_several_gpus() -> bool:
    return len(Device.list()) > 1


def _get_current_ordinal() -> int:
    cuda = getattr(sys.modules.get("torch"), "cuda", None)
    return cuda.current_device() if cuda is not None and _has_several_gpus() and cuda.is_initialized() else 0


def _find_ordinal(device: Any) -> int:
    if isinstance(device, Device):
        return device.get_ordinal()
    if hasattr(device, "__index__") and not isinstance(device, bool):
        device = f"cuda:{operator.index(device)}"
    elif hasattr(device, "platform"):  # JAX's `id` counts the devices of all processes.
        device = f"cuda:{device.local_hardware_id}" if device.platform in ("gpu", "cuda") else str(device)
    elif hasattr(device, "id"):
        device = f"cuda:{device.id}"
    elif hasattr(device, "type") and hasattr(device, "index"):
        device = str(device)

    match = re.fullmatch(r"cuda(?::([0-9]{1,9}))?", device) if isinstance(device, str) else None
    if match is None:
        raise (ValueError if isinstance(device, str) else TypeError)(
            _('%r is not a GPU. Pass a number, a name such as "cuda:0", or a Cumem.Context') % (device,)
        )
    return _get_current_ordinal() if match[1] is None else int(match[1])


def get_context(device: DeviceLike = None) -> Context:
    """Return the context in which PyTorch, CuPy and JAX work on a GPU. It is made once, and kept.

    `device` is a number, a name such as "cuda:1", a device of Cumem, PyTorch, CuPy or JAX, or a context, which is
    returned as it is. None and "cuda" mean PyTorch's current GPU once PyTorch uses one, and otherwise the first.
    """
    if isinstance(device, Context):
        return device
    context: Context = streams.get_primary_context(_get_current_ordinal() if device is None else _find_ordinal(device))
    return context


def get_context_and_stream(device: DeviceLike, stream: Any) -> tuple[Context, Stream | None]:
    """Resolve both arguments. Without a device, the stream's is used."""
    if stream is None:
        return get_context(device), None
    if isinstance(stream, Stream):
        return stream.get_context() if device is None else get_context(device), stream

    if hasattr(stream, "cuda_stream"):
        handle, ordinal, is_external = stream.cuda_stream, stream.device_index, stream.stream_id == stream.cuda_stream
    elif hasattr(stream, "ptr") and "cupy" in sys.modules:
        handle, ordinal = stream.ptr, stream.device_id
        is_external = isinstance(stream, sys.modules["cupy"].cuda.ExternalStream)
    else:
        raise TypeError(_("Expected a stream of Cumem, PyTorch or CuPy, but got %s") % type(stream).__name__)
    context = get_context(ordinal if device is None and ordinal >= 0 else device)
    # Where there is no stream that Cumem can keep alive, the call waits instead.
    named = streams.NamedStream(handle, None if is_external else stream)
    return context, streams.wrap_stream(named, context, streams.get_ordinal(context))
