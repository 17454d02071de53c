"""Makes tensors, and copies arrays to and from the GPU."""

from __future__ import annotations

import functools
import math
import numbers
import operator
import sys
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, Literal, SupportsIndex, TypeAlias, TypeVar, overload

from gi.overrides._cumem import _helper
from gi.overrides._cumem.extend import _
from gi.overrides._cumem.importing import call_with_import, copy_with, import_object

from ._classes import Context, DType, HostMemory, MemoryKind, Stream, Tensor
from ._devices import DeviceLike, StreamLike, get_context, get_context_and_stream

if TYPE_CHECKING:
    from numpy.typing import NDArray

Shape: TypeAlias = SupportsIndex | Sequence[SupportsIndex]
Kind: TypeAlias = Literal["device", "pinned", "managed", "host"] | MemoryKind
_Out = TypeVar("_Out")

_KINDS: dict[object, MemoryKind] = {
    "device": MemoryKind.DEVICE,
    "pinned": MemoryKind.PINNED,
    "managed": MemoryKind.MANAGED,
    "host": MemoryKind.HOST,
}
_SCALAR_DTYPES = {bool: "bool", numbers.Integral: "int64", numbers.Real: "float32", numbers.Complex: "complex64"}


def _as_lengths(shape: Any) -> list[int]:
    try:
        lengths = [operator.index(shape)]
    except TypeError:
        lengths = [operator.index(length) for length in shape]
    if any(length < 0 for length in lengths):
        raise ValueError(_("The shape %s has a negative length") % (tuple(lengths),))
    return lengths


def _allocate(context: Context, kind: Kind, dtype: DType, shape: Sequence[int], stream: Stream | None) -> Tensor:
    found = kind if isinstance(kind, MemoryKind) else _KINDS.get(kind)
    pool = None if found is None else context.get_pool(found)
    if pool is None:
        raise ValueError(_('The kind must be "device", "pinned", "managed" or "host", not %r') % (kind,))
    return Tensor.new_empty(pool, dtype, shape, stream)


def empty(
    shape: Shape,
    dtype: object = "float32",
    *,
    kind: Kind = "device",
    device: DeviceLike = None,
    stream: StreamLike = None,
) -> Tensor:
    """Return a new tensor in C order, whose elements are not set.

    `dtype` is a type of NumPy, PyTorch or Cumem, or its name. `kind` is "device", "pinned", "managed" or "host".
    `device` is as for get_context(). Name the `stream` that will use the tensor first, so that it can take memory
    which that stream's queued work has yet to finish with.
    """
    if type(dtype) is int:  # empty(2, 3) would take the 3 for an enumeration's value.
        raise TypeError(_("%r is not an element type. Pass the shape as one tuple") % dtype)
    context, stream = get_context_and_stream(device, stream)
    return _allocate(context, kind, DType.from_object(dtype), _as_lengths(shape), stream)


def zeros(
    shape: Shape,
    dtype: object = "float32",
    *,
    kind: Kind = "device",
    device: DeviceLike = None,
    stream: StreamLike = None,
) -> Tensor:
    """Like empty(), with every byte 0. With a `stream`, the fill is queued on it."""
    return full(shape, b"\0", dtype, kind=kind, device=device, stream=stream)


def full(
    shape: Shape,
    fill_value: Any,
    dtype: object = None,
    *,
    kind: Kind = "device",
    device: DeviceLike = None,
    stream: StreamLike = None,
) -> Tensor:
    """Like empty(), with every element `fill_value`. With a `stream`, the fill is queued on it.

    Without a `dtype`, a NumPy scalar keeps its type, and Python's numbers give bool, int64, float32 or complex64.
    """
    if math.prod(getattr(fill_value, "shape", ())) != 1:
        raise ValueError(_("The fill value must be one element. For an array, use to_device()"))
    if dtype is None:
        names = (name for cls, name in _SCALAR_DTYPES.items() if isinstance(fill_value, cls))
        dtype = fill_value.dtype if hasattr(fill_value, "dtype") else next(names, None)
    if dtype is None:
        raise TypeError(_("Cannot tell the type of the elements from %r. Pass a dtype") % (fill_value,))
    context, stream = get_context_and_stream(device, stream)
    tensor = empty(shape, dtype, kind=kind, device=context, stream=stream)
    # Tensor.set() would insist on a NumPy scalar's own type.
    is_convertible = hasattr(fill_value, "item") and isinstance(fill_value, numbers.Number)
    if is_convertible and fill_value.dtype.name != DType.get_name(tensor.dtype):
        fill_value = fill_value.item()
    tensor.set(fill_value, stream)
    return tensor


_find_dtype = functools.lru_cache(DType.from_object)


def _upload_numpy(array: Any, context: Context) -> Tensor | None:
    """Upload a contiguous NumPy array without importing it first, which costs more than a small copy does."""
    if type(array) is not getattr(sys.modules.get("numpy"), "ndarray", None):
        return None
    tensor: Tensor | None = _helper.upload(context, array, _find_dtype(array.dtype))
    return tensor


def to_device(array: object, device: DeviceLike = None, *, stream: StreamLike = None) -> Tensor:
    """Return a copy of an array in new device memory, in C order.

    `array` has any strides, is on the CPU or any GPU, and offers DLPack, the CUDA array interface or a buffer.
    `device` is as for get_context(). With a `stream` of Cumem, PyTorch or CuPy, the copy is queued on it: leave a
    source in pinned memory unchanged until the stream has got there. Without one, the bytes have arrived on return.
    """
    context, stream = get_context_and_stream(device, stream)
    if stream is None and (uploaded := _upload_numpy(array, context)) is not None:
        return uploaded
    source = import_object(array, context, any_gpu=True)
    tensor = _allocate(context, MemoryKind.DEVICE, source.dtype, source.shape, stream)
    tensor.copy_from(source, stream)
    return tensor


def _get_numpy_dtype(dtype: DType) -> Any:
    if (typestr := DType.get_typestr(dtype)) is not None:
        return typestr
    name = str(DType.get_name(dtype))
    try:
        import ml_dtypes

        return getattr(ml_dtypes, name)
    except (AttributeError, ImportError):
        raise TypeError(
            _("NumPy has no type %s, and ml_dtypes is missing or lacks it. Pass another library's array as out") % name
        ) from None


def _copy_to(source: Tensor, target: Tensor, stream: Stream | None) -> None:
    target.copy_from(source, stream)


@overload
def to_host(array: object, *, out: None = None) -> NDArray[Any]: ...
@overload
def to_host(array: object, *, out: _Out) -> _Out: ...
def to_host(array: object, *, out: Any = None) -> Any:
    """Return a copy of an array as a new NumPy array in C order, once the work that writes it has ended.

    `array` is a tensor or a memory, or an array of PyTorch, CuPy, JAX or any library that to_device() takes.
    bfloat16 and the float8 types need the package ml_dtypes. With `out`, a writable array of the same type and shape
    and of any strides, the elements are copied into that, and it is returned.
    """
    source = array if isinstance(array, Tensor) else import_object(array, get_context(), any_gpu=True)
    memory = source.get_memory()
    context = get_context() if memory is None else memory.get_context()
    if out is not None:
        copy_with(_copy_to, source, context, out, None)
        return out

    import numpy

    out = numpy.empty(source.shape, _get_numpy_dtype(source.dtype))
    target = Tensor.new(HostMemory.new_for_buffer(context, out), source.dtype, source.shape)
    call_with_import(target, target.copy_from, source)
    return out
