"""Imports other libraries' arrays as tensors, through DLPack, the CUDA array interface and the buffer protocol."""

from typing import Any

from . import _helper
from .arguments import as_owner, find_dtype
from .exporting import as_tensor
from .extend import Cumem, _, extends, original

# DLPack's kDLCUDA and kDLCUDAManaged: the devices whose producers take a stream.
_DEVICES_WITH_STREAMS = (2, 13)
_LEGACY_STREAM = 1
_DLPACK_VERSION = (1, 1)


def _get_access(read_only: bool) -> Any:
    return Cumem.Access.READ if read_only else Cumem.Access.READ_WRITE


def _get_dtype(typestr: str) -> Any:
    return Cumem.dtype_from_typestr(typestr)[-1]


def _export_capsule(producer: Any, stream: Any) -> object:
    options = {}
    if producer.__dlpack_device__()[0] in _DEVICES_WITH_STREAMS:
        options["stream"] = (stream is not None and stream.get_handle()) or _LEGACY_STREAM
    try:
        return producer.__dlpack__(max_version=_DLPACK_VERSION, **options)
    except TypeError:
        return producer.__dlpack__(**options)


def _from_cuda_interface(producer: Any, interface: dict[str, Any], context: Any, stream: Any) -> Any:
    if interface.get("mask") is not None:
        raise ValueError(_("Cannot import an array with a mask"))
    if interface.get("stream") == 0:
        raise ValueError(_("The CUDA array interface does not allow the stream 0"))
    address, read_only = interface["data"]
    layout = _get_dtype(interface["typestr"]), interface["shape"], interface.get("strides") or []
    return Cumem.Tensor.new_for_cuda_address(
        context, address or 0, *layout, _get_access(read_only), producer, interface.get("stream") or 0, stream
    )


def _from_buffer(view: memoryview, context: Any) -> Any:
    dtype = find_dtype(view)
    if dtype is None:
        raise TypeError(_("No Cumem.DType has the buffer's format, %r") % view.format)
    return Cumem.Tensor.new_for_address(
        context, _helper.get_address(view), dtype, view.shape, view.strides, _get_access(view.readonly), view
    )


@extends(Cumem.Tensor)
class Tensor:
    @staticmethod
    def from_object(value: Any, context: Any = None, stream: Any = None) -> Any:
        """Return a tensor that shares the bytes of `value`, and keeps them alive.

        `value` offers DLPack, the CUDA array interface or a buffer, tried in that order, or is a DLPack capsule.
        If its DLPack export fails, only the buffer protocol is tried next.
        `context` defaults to that of the array's GPU, or the default one. `stream` is the stream on which the other
        library uses the array; it defaults to the legacy default stream.
        """
        if isinstance(value, Cumem.Tensor | Cumem.Memory):
            return as_tensor(value)
        if stream is not None and not isinstance(stream, Cumem.Stream):
            raise TypeError(_("Expected a Cumem.Stream or None, but got %s") % type(stream).__name__)
        if type(value).__name__ == "PyCapsule":
            return _helper.take_dlpack_capsule(value, context, stream)

        dlpack_error = None
        if hasattr(value, "__dlpack__"):
            try:
                return _helper.take_dlpack_capsule(_export_capsule(value, stream), context, stream)
            except (BufferError, TypeError) as error:
                # NumPy 1 refuses booleans and read-only arrays, which its buffers can describe.
                dlpack_error = str(error)
        # Not tried after DLPack has failed: PyTorch refuses a conjugate view there, but its CUDA array interface would
        # give the unconjugated values.
        elif (interface := getattr(value, "__cuda_array_interface__", None)) is not None:
            return _from_cuda_interface(value, interface, context, stream)
        try:
            view = memoryview(value)
        except TypeError:
            if dlpack_error is not None:
                raise BufferError(dlpack_error) from None
            raise TypeError(
                _("%s offers neither DLPack, the CUDA array interface nor a buffer") % type(value).__name__
            ) from None
        return _from_buffer(view, context)

    @staticmethod
    def new_from_dlpack(context: Any, capsule: object, foreign: Any = None) -> Any:
        """Take the tensor out of a DLPack capsule. `context` may be None."""
        return _helper.take_dlpack_capsule(capsule, context, foreign)

    @staticmethod
    def new_for_address(
        context: Any, address: int, dtype: Any, shape: Any, strides: Any, access: Any, owner: object = None
    ) -> Any:
        """Borrow elements that the CPU can reach, keeping `owner`, which may be any object, alive meanwhile."""
        return original.Tensor.new_for_address(context, address, dtype, shape, strides or [], access, as_owner(owner))

    @staticmethod
    def new_for_cuda_address(
        context: Any,
        address: int,
        dtype: Any,
        shape: Any,
        strides: Any,
        access: Any,
        owner: object = None,
        producer_stream: int = 0,
        foreign: Any = None,
    ) -> Any:
        """Borrow elements that a GPU can reach, keeping `owner`, which may be any object, alive meanwhile."""
        return original.Tensor.new_for_cuda_address(
            context, address, dtype, shape, strides or [], access, as_owner(owner), producer_stream, foreign
        )
