"""Imports other libraries' arrays as tensors, through DLPack, the CUDA array interface and the buffer protocol."""

import _thread
import contextlib
import sys
from collections.abc import Callable
from functools import partial
from typing import Any

from gi.repository import GLib

from . import _helper, producers
from .brackets import view_bytes
from .dtypes import as_dtype
from .exporting import as_tensor
from .extend import Cumem, _, extends, original
from .owners import borrow
from .streams import (
    LEGACY_STREAM,
    NamedStream,
    find_owner,
    get_ordinal,
    get_primary_context,
    is_invalid_argument,
    wrap_stream,
)

# DLPack's kDLCUDA and kDLCUDAManaged: the devices whose producers take a stream.
_GPU_DEVICES = (2, 13)
_PINNED_DEVICE = 3
_DLPACK_VERSION = (1, 1)

# The struct module's codes, by the kind of element in NumPy's type strings.
_CODES_BY_KIND = {"b": ["?"], "i": list("bhilqn"), "u": list("BHILQNc"), "f": list("efd"), "c": ["Zf", "Zd"]}
_KINDS = {code: kind for kind, codes in _CODES_BY_KIND.items() for code in codes}
_NATIVE_ORDER = "<" if sys.byteorder == "little" else ">"


def _get_access(read_only: bool) -> Any:
    return Cumem.Access.READ if read_only else Cumem.Access.READ_WRITE


def _get_dtype(typestr: str) -> Any:
    return Cumem.dtype_from_typestr(typestr)[-1]


def _borrow_again(tensor: Any, read_only: bool, named: NamedStream | None, on_gpu: bool = True) -> Any:
    """Return a second import of the same elements, which holds the first and adds a stream or forbids writing."""
    memory = tensor.get_memory()
    context, access = memory.get_context(), _get_access(read_only or memory.is_read_only())
    arguments = context, tensor.get_address(), tensor.dtype, tensor.shape, tensor.strides, access, tensor
    if not on_gpu:
        return Cumem.Tensor.new_for_address(*arguments)
    if named is None:
        return Cumem.Tensor.new_for_cuda_address(*arguments)
    foreign = wrap_stream(named, context, get_ordinal(context))
    return Cumem.Tensor.new_for_cuda_address(*arguments, named.handle if foreign is None else 0, foreign)


def _choose_context(context: Any, device: tuple[int, int], any_gpu: bool) -> Any:
    if any_gpu and device[0] in _GPU_DEVICES and device[1] != get_ordinal(context):
        return get_primary_context(device[1])
    return context


def _export_capsule(producer: Any, **options: int) -> object:
    try:
        return producer.__dlpack__(max_version=_DLPACK_VERSION, **options)
    except TypeError:
        return producer.__dlpack__(**options)


def _from_dlpack(producer: Any, context: Any, stream: Any, any_gpu: bool) -> Any:
    library, table = producers.find_library(producer), producers.find_exchange_table(producer)
    capsule = None
    # The table works whichever GPU is current.
    if table is not None:
        capsule = _helper.export_with_table(table, producer)
    device = producer.__dlpack_device__() if capsule is None else _helper.get_capsule_device(capsule)

    if device[0] not in _GPU_DEVICES:
        tensor = _helper.take_dlpack_capsule(capsule or _export_capsule(producer), context, stream)
        read_only = producers.is_read_only_on_host(producer, library)
        if (device if capsule is None else producer.__dlpack_device__())[0] == _PINNED_DEVICE:
            # PyTorch's capsule says that pinned memory is ordinary, though its streams may be copying into it.
            ordinal = get_ordinal(tensor.get_memory().get_context())
            with contextlib.suppress(GLib.Error):  # The driver may know only a part of the bytes, or be the emulator.
                return _borrow_again(tensor, read_only, producers.describe_on_gpu(producer, library, table, ordinal)[0])
        return _borrow_again(tensor, True, None, on_gpu=False) if read_only else tensor

    context = _choose_context(context, device, any_gpu)
    named, read_only = producers.describe_on_gpu(producer, library, table, device[1])
    if capsule is None or named is None:
        # Given its own stream, a producer has nothing to order, and so draws no other stream into a capture.
        handle = named.handle if named is not None else stream is not None and stream.get_handle()
        capsule = _export_capsule(producer, stream=handle or LEGACY_STREAM)
    if named is not None and named.handle <= LEGACY_STREAM:
        named = None
    if named is not None and stream is None and (stream := wrap_stream(named, context, device[1])) is not None:
        named = None
    tensor = _helper.take_dlpack_capsule(capsule, context, stream)
    return _borrow_again(tensor, read_only, named) if read_only or named is not None else tensor


def _from_cuda_interface(producer: Any, interface: dict[str, Any], context: Any, stream: Any, any_gpu: bool) -> Any:
    if interface.get("mask") is not None:
        raise ValueError(_("Cannot import an array with a mask"))
    if (handle := interface.get("stream")) == 0:
        raise ValueError(_("The CUDA array interface does not allow the stream 0"))
    address, read_only = interface["data"]
    layout = _get_dtype(interface["typestr"]), interface["shape"], interface.get("strides")
    arguments = address or 0, *layout, _get_access(read_only), producer, 0, stream
    try:
        tensor = Cumem.Tensor.new_for_cuda_address(context, *arguments)
    except GLib.Error as error:
        # The interface does not name the array's GPU.
        if not any_gpu or not is_invalid_argument(error):
            raise
        tensor = Cumem.Tensor.new_for_cuda_address(None, *arguments)
    if handle is None or handle == LEGACY_STREAM:
        return tensor
    named = find_owner(handle, get_ordinal(tensor.get_memory().get_context()), producer)
    return _borrow_again(tensor, read_only, named)


def find_buffer_dtype(value: Any, code: str | None, size: int) -> Any:
    """Return the Cumem.DType of a buffer's elements, or None. The types of ml_dtypes have no format code."""
    with contextlib.suppress(TypeError):
        if code is None:
            return as_dtype(getattr(value, "dtype", None))
        if (kind := _KINDS.get(code.lstrip("@=" + _NATIVE_ORDER))) is not None:
            return _get_dtype(f"={kind}{size}")
    return None


def _from_buffer(value: Any, context: Any) -> Any:
    address, code, size, shape, strides, read_only, holder = _helper.hold_elements(value)
    if (dtype := find_buffer_dtype(value, code, size)) is None:
        raise TypeError(
            _("No Cumem.DType matches the elements, of type %s. Convert them, or view them as uint8")
            % (getattr(value, "dtype", code),)
        )
    construct = partial(
        original.Tensor.new_for_address, context, address, dtype, shape, strides, _get_access(read_only)
    )
    return borrow(construct, value, holder)


def import_object(value: Any, context: Any, stream: Any = None, *, any_gpu: bool = False) -> Any:
    """Do what Tensor.from_object() does. With `any_gpu`, an array on another GPU than `context` gets that GPU's."""
    if isinstance(value, Cumem.Tensor | Cumem.Memory):
        return as_tensor(value)
    if stream is not None and not isinstance(stream, Cumem.Stream):
        raise TypeError(_("Expected a Cumem.Stream or None, but got %s") % type(stream).__name__)
    if type(value).__name__ == "PyCapsule":
        context = _choose_context(context, _helper.get_capsule_device(value), any_gpu)
        return _helper.take_dlpack_capsule(value, context, stream)

    producers.refuse_lazy_view(value)
    if getattr(value, "requires_grad", False) and hasattr(value, "detach"):
        value = value.detach()
    if producers.is_numpy_subclass(value):
        # DLPack would hide its reference from the garbage collector, and such an array can store its own tensor.
        return _from_buffer(value, context)

    dlpack_error = None
    if hasattr(value, "__dlpack__"):
        try:
            return _from_dlpack(value, context, stream, any_gpu)
        except (BufferError, TypeError) as error:
            # NumPy 1 refuses booleans and read-only arrays, which its buffers can describe.
            dlpack_error = str(error)
    # Not tried after DLPack has failed: what a producer refuses there, this interface may describe wrongly.
    elif (interface := getattr(value, "__cuda_array_interface__", None)) is not None:
        return _from_cuda_interface(value, interface, context, stream, any_gpu)
    if _helper.has_buffer(value):
        return _from_buffer(value, context)
    if dlpack_error is not None:
        raise BufferError(dlpack_error)
    raise TypeError(
        _("%s offers neither DLPack, the CUDA array interface nor a buffer. Convert it with numpy.asarray()")
        % type(value).__name__
    )


def import_on_host(value: Any, user: Any) -> Any:
    """Import an array that has no buffer, such as PyTorch's, for `user`: a context, or an object of one."""
    if not hasattr(value, "__dlpack__"):
        raise TypeError(_("Expected bytes, a buffer or an array on the CPU, but got %s") % type(value).__name__)
    context = user.get_context() if hasattr(user, "get_context") else user
    tensor = import_object(value, context, any_gpu=True)
    if tensor.get_memory().get_kind() == Cumem.MemoryKind.DEVICE:
        raise TypeError(_("The CPU cannot reach this %s, which is on a GPU. Use copy_from()") % type(value).__name__)
    return tensor


@_helper.set_buffer_adapter
def _as_buffer(value: Any, user: Any) -> memoryview:
    tensor = import_on_host(value, user)
    if not tensor.is_contiguous():
        raise BufferError(
            _(
                "The buffer is not contiguous in C order. Make it so, or copy it with its strides through "
                "Cumem.Tensor.from_object()"
            )
        )
    export = Cumem.Export.new_for_cpu(tensor)
    size = tensor.get_n_elements() * Cumem.dtype_get_size(tensor.dtype)
    return view_bytes(export.get_address(), size, export, not export.is_read_only())


def call_with_import(tensor: Any, function: Callable[..., Any], *arguments: Any) -> Any:
    """Call a function that uses `tensor`, an import which was made for this call alone."""
    try:
        return function(*arguments)
    except (GLib.Error, TypeError):
        raise
    except BaseException:
        # An interrupted call keeps its place behind the work that it waited for, so dropping the import would wait too.
        with contextlib.suppress(RuntimeError):
            _thread.start_new_thread(tensor.close, ())
        raise


def copy_with(method: Callable[..., Any], target: Any, context: Any, other: Any, stream: Any) -> Any:
    """Call a copy method of `target` with `other`, which is imported for that call if it is another library's."""
    tensor = import_object(other, context, any_gpu=True)
    if isinstance(other, Cumem.Tensor | Cumem.Memory):
        return method(target, tensor, stream)
    result = call_with_import(tensor, method, target, tensor, stream)
    if stream is not None:
        # Imported late: asyncio takes longer to import than all the rest of the override.
        from .temporaries import close_in_background

        close_in_background(tensor, stream)
    return result


@extends(Cumem.Tensor)
class Tensor:
    @staticmethod
    def from_object(value: Any, context: Any = None, stream: Any = None) -> Any:
        """Return a tensor that shares the bytes of `value`, and keeps them alive.

        `value` offers DLPack, the CUDA array interface or a buffer, tried in that order, or is a DLPack capsule.
        If its DLPack export fails, only the buffer protocol is tried next.
        `context` defaults to that of the array's GPU, or the default one. Cumem's work stays ordered with the legacy
        default stream, with the producer's current stream, and with `stream`.
        """
        return import_object(value, context, stream)

    def copy_from(self: Any, source: Any, stream: Any = None) -> Any:
        """Copy a tensor, or anything that from_object() takes, of the same type and shape and of any strides."""
        if isinstance(source, Cumem.Tensor):
            return original.Tensor.copy_from(self, source, stream)
        return copy_with(original.Tensor.copy_from, self, self.get_memory().get_context(), source, stream)

    @staticmethod
    def new_from_dlpack(context: Any, capsule: object, foreign: Any = None) -> Any:
        """Take the tensor out of a DLPack capsule. `context` may be None."""
        return _helper.take_dlpack_capsule(capsule, context, foreign)

    @staticmethod
    def new_for_address(
        context: Any, address: int, dtype: Any, shape: Any, strides: Any, access: Any, owner: object = None
    ) -> Any:
        """Borrow elements that the CPU can reach, keeping `owner`, which may be any object, alive meanwhile."""
        layout = as_dtype(dtype), shape, [] if strides is None else strides
        return borrow(partial(original.Tensor.new_for_address, context, address, *layout, access), owner)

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
        layout = as_dtype(dtype), shape, [] if strides is None else strides
        construct = partial(original.Tensor.new_for_cuda_address, context, address, *layout, access)
        return borrow(lambda keeper: construct(keeper, producer_stream, foreign), owner)
