"""Exports tensors and memories through DLPack, the CUDA array interface and NumPy's array interface."""

import contextlib
import operator
from typing import Any

from gi.repository import GLib

from . import _helper
from .copying import copy_to
from .extend import Cumem, _, extends, original
from .streams import LEGACY_STREAM, find_owner, get_ordinal, get_side_streams, wrap_stream

# The `stream` value by which a DLPack consumer asks for no synchronisation.
_NO_STREAM = -1
_CUDA_DEVICE = 2
# How many streams an object stays ordered with for the consumers of its CUDA array interface. PyTorch has 32 for each
# priority, but a CuPy program can make a new one for every call.
_MAX_INTERFACE_STREAMS = 64


def as_tensor(value: Any) -> Any:
    """Return a tensor as it is, and a memory as a tensor of uint8."""
    if isinstance(value, Cumem.Tensor):
        return value
    size = value.get_size()
    return original.Tensor.new(value.view(0, size), Cumem.DType.UINT8, [size])


class ExportError(BufferError, GLib.Error):  # type: ignore[misc]
    """The library's refusal to export, as the exception that DLPack prescribes."""

    def __init__(self, message: str, domain: str, code: int) -> None:
        GLib.Error.__init__(self, message, domain, code)

    def __str__(self) -> str:
        return str(self.message)

    def __reduce__(self) -> tuple[Any, ...]:
        return BufferError, (self.message,)


def _has_code(error: Any, *codes: Any) -> bool:
    return any(error.matches(Cumem.error_quark(), code) for code in codes)


# Not a context manager, whose frames would put the exception, and with it the memory, into a reference cycle.
def _raise_if_refused(error: Any) -> None:
    if _has_code(error, Cumem.Error.NOT_SUPPORTED, Cumem.Error.READ_ONLY, Cumem.Error.CLOSED, Cumem.Error.BUSY):
        raise ExportError(error.message, error.domain, error.code) from None


def _get_interface_entries(tensor: Any, export: Any) -> dict[str, Any]:
    """Return the entries that NumPy's array interface and CUDA's have in common."""
    return {
        "version": 3,
        "shape": tensor.shape,
        "typestr": Cumem.dtype_get_typestr(tensor.dtype),
        "data": (export.get_address(), export.is_read_only()),
        "strides": None if tensor.is_contiguous() else tensor.strides,
    }


def _require_typestr(tensor: Any, exception: type[Exception]) -> None:
    if Cumem.dtype_get_typestr(tensor.dtype) is None:
        raise exception(_("The array interfaces have no name for %s. Use DLPack") % Cumem.dtype_get_name(tensor.dtype))


class _ArrayBase:
    """The base of a NumPy array, which keeps the bytes alive."""

    def __init__(self, tensor: Any) -> None:
        self._export = Cumem.Export.new_for_cpu(tensor)
        self.__array_interface__ = _get_interface_entries(tensor, self._export)
        if tensor.get_n_elements() == 0:
            # NumPy 1 takes a null pointer to mean that this object is a scalar.
            self.__array_interface__ |= {"data": bytearray(), "strides": None}


def _to_capsule(tensor: Any, flags: Any, device: Any, consumer_stream: int, foreign: Any) -> object:
    device = _helper.get_dlpack_device(tensor) if device is None else device
    return _helper.new_dlpack_capsule(*_helper.export_tensor(tensor, flags, device, consumer_stream, foreign))


def _wrap_consumer_stream(tensor: Any, handle: int, device: Any) -> Any:
    if handle <= LEGACY_STREAM:
        return None
    context = tensor.get_memory().get_context()
    ordinal = get_ordinal(context)
    if device is not None and device[0] == _CUDA_DEVICE and device[1] != ordinal:
        context, ordinal = None, device[1]
    return wrap_stream(find_owner(handle, ordinal), context, ordinal)


def _export_to_side_streams(holder: Any, memory: Any) -> None:
    """Order a memory with the libraries' current streams, for as long as `holder` lives.

    A consumer of the CUDA array interface does not name its stream, and PyTorch ignores the one that it is given.
    """
    for stream in get_side_streams(get_ordinal(memory.get_context())):
        # A stream that is being captured is refused. It runs nothing, so there is nothing to order.
        with contextlib.suppress(BufferError):
            capsule = memory.__dlpack__(stream=stream.handle, max_version=(1, 0))
            capsules = vars(holder).setdefault("_stream_exports", {})
            capsules.pop(stream.handle, None)
            capsules[stream.handle] = capsule
            for handle in list(capsules)[:-_MAX_INTERFACE_STREAMS]:
                capsules.pop(handle, None)


@extends(Cumem.Tensor)
class Tensor:
    def to_dlpack(self: Any, flags: Any = Cumem.DlpackFlags.NONE, foreign: Any = None) -> object:
        """Return a DLPack capsule. While it is in use, Cumem's work is ordered with the stream `foreign`."""
        return _to_capsule(self, flags, None, _NO_STREAM, foreign)


@extends(Cumem.Memory, Cumem.Tensor)
class Exporter:
    def __dlpack_device__(self: Any) -> tuple[int, int]:
        """Return DLPack's device type and number."""
        try:
            return _helper.get_dlpack_device(as_tensor(self))
        except GLib.Error as error:
            _raise_if_refused(error)
            raise

    def __dlpack__(
        self: Any,
        *,
        stream: int | None = None,
        max_version: tuple[int, int] | None = None,
        dl_device: tuple[int, int] | None = None,
        copy: bool | None = None,
    ) -> object:
        """Return a DLPack capsule, as the array API standard says. A memory exports as uint8."""
        flags = Cumem.DlpackFlags.NONE
        if max_version is None or max_version[0] < 1:
            flags |= Cumem.DlpackFlags.LEGACY
        if copy is not None:
            flags |= Cumem.DlpackFlags.COPY if copy else Cumem.DlpackFlags.NO_COPY
        consumer_stream = 0 if stream is None else operator.index(stream)
        try:
            tensor = as_tensor(self)
            foreign = _wrap_consumer_stream(tensor, consumer_stream, dl_device)
            return _to_capsule(tensor, flags, dl_device, consumer_stream, foreign)
        except GLib.Error as error:
            _raise_if_refused(error)
            raise

    @property
    def __cuda_array_interface__(self: Any) -> dict[str, Any]:
        """Version 3 of the CUDA array interface. Only device and managed memory on a real GPU has the attribute."""
        try:
            tensor = as_tensor(self)
            _require_typestr(tensor, AttributeError)
            export = Cumem.Export.new_for_cuda(tensor, None)
        except GLib.Error as error:
            if _has_code(error, Cumem.Error.NOT_SUPPORTED, Cumem.Error.CLOSED):
                raise AttributeError(error.message) from error
            raise
        # A consumer never says when it is done, so the export lives as long as this object, even after close().
        self._cuda_export = export
        _export_to_side_streams(self, tensor.get_memory())
        return _get_interface_entries(tensor, export) | {"stream": export.get_stream_handle()}

    def __array__(self: Any, dtype: Any = None, copy: bool | None = None) -> Any:
        """Wait for the queued work and return a NumPy array that shares the bytes. Device memory needs a copy."""
        import numpy

        tensor = as_tensor(self)
        _require_typestr(tensor, TypeError)
        if copy:
            tensor = copy_to(tensor, Cumem.MemoryKind.HOST)
        elif tensor.get_memory().get_kind() == Cumem.MemoryKind.DEVICE:
            raise TypeError(_("NumPy cannot reach device memory. Copy it with cumem.to_host() or read_into()"))
        array = numpy.asarray(_ArrayBase(tensor))
        if dtype is None or array.dtype == dtype:
            return array
        if copy is False:
            raise ValueError(
                _("Cannot turn {source} into {target} without a copy").format(
                    source=array.dtype, target=numpy.dtype(dtype)
                )
            )
        return array.astype(dtype)
