"""Cumem.Tensor's indexing and its methods that take Python's objects."""

import operator
import sys
from typing import Any

from .arguments import share_bytes
from .copying import copy_to
from .dtypes import as_dtype
from .elements import as_pattern, is_number
from .extend import Cumem, _, extends, original


def _expand_key(key: Any, rank: int) -> list[Any]:
    """Return one index or slice for each axis."""
    keys = list(key) if isinstance(key, tuple) else [key]
    ellipses = [position for position, item in enumerate(keys) if item is Ellipsis]
    if len(ellipses) > 1:
        raise IndexError(_("An index can hold only one ellipsis"))
    given = len(keys) - len(ellipses)
    if given > rank:
        raise IndexError(_("{given} indices are too many for a tensor of {rank} axes").format(given=given, rank=rank))
    start = ellipses[0] if ellipses else given
    keys[start : start + 1] = [slice(None)] * (rank - given)
    return keys


def _index_axis(tensor: Any, axis: int, length: int, key: Any) -> Any:
    if isinstance(key, slice):
        start, stop, step = key.indices(length)
        # Python allows steps beyond 64 bits. Every step longer than the axis selects the same one element.
        return tensor.slice(axis, start, stop, max(-length - 1, min(step, length + 1)))
    if isinstance(key, bool) or not hasattr(key, "__index__"):
        raise TypeError(_("A tensor's indices are integers, slices and one ellipsis, not %s") % type(key).__name__)
    index = operator.index(key)
    if not -length <= index < length:
        raise IndexError(
            _("The index {index} is outside axis {axis}, of length {length}").format(
                index=index, axis=axis, length=length
            )
        )
    return tensor.select(axis, index % length)


@extends(Cumem.Tensor)
class Tensor:
    @property
    def shape(self: Any) -> tuple[int, ...]:
        """The length of each axis."""
        return tuple(self.get_shape())

    @property
    def strides(self: Any) -> tuple[int, ...]:
        """The step along each axis, in bytes."""
        return tuple(self.get_strides())

    @property
    def ndim(self: Any) -> int:
        """The number of axes."""
        return int(self.get_rank())

    @property
    def nbytes(self: Any) -> int:
        """The size of all the elements together."""
        return int(self.get_n_elements() * Cumem.dtype_get_size(self.dtype))

    @property
    def dtype(self: Any) -> Any:
        """The Cumem.DType of the elements."""
        return self.get_dtype()

    def __len__(self: Any) -> int:
        """Return the length of the first axis."""
        if not self.shape:
            raise TypeError(_("A tensor with no axes has no length"))
        return int(self.shape[0])

    def __bytes__(self: Any) -> bytes:
        """Return a copy of the elements, in C order."""
        return bytes(copy_to(self, Cumem.MemoryKind.HOST).get_memory())

    def __getitem__(self: Any, key: Any) -> Any:
        """Return a view. Integers, slices and an ellipsis work as in NumPy, but one element is still a tensor."""
        shape = self.shape
        keys = _expand_key(key, len(shape))
        if not shape:
            return Cumem.Tensor.new_strided(self.get_memory(), self.dtype, [], [], self.get_offset())
        view = self
        # From the last axis back, so that dropping an axis renumbers none that are still to come.
        for axis in reversed(range(len(shape))):
            view = _index_axis(view, axis, shape[axis], keys[axis])
        return view

    def __setitem__(self: Any, key: Any, value: Any) -> None:
        """Fill a part of the tensor with a number, or copy elements of the same type and shape into it."""
        if is_number(value) or isinstance(value, getattr(sys.modules.get("numpy"), "generic", ())):
            self[key].set(value)
        else:
            self[key].copy_from(value)

    @staticmethod
    def new(memory: Any, dtype: Any, shape: Any) -> Any:
        """Describe a memory as elements in C order."""
        return original.Tensor.new(memory, as_dtype(dtype), shape)

    @staticmethod
    def new_empty(pool: Any, dtype: Any, shape: Any, stream: Any = None) -> Any:
        """Allocate elements in C order from a pool."""
        return original.Tensor.new_empty(pool, as_dtype(dtype), shape, stream)

    @staticmethod
    def new_pitched(context: Any, dtype: Any, shape: Any) -> Any:
        """Allocate device memory whose rows are padded as the driver prefers."""
        return original.Tensor.new_pitched(context, as_dtype(dtype), shape)

    @staticmethod
    def new_strided(memory: Any, dtype: Any, shape: Any, strides: Any, offset: int = 0) -> Any:
        """Describe a memory with strides in bytes, and the offset of the element whose indices are all 0."""
        return original.Tensor.new_strided(memory, as_dtype(dtype), shape, strides, offset)

    def set(self: Any, pattern: Any, stream: Any = None) -> Any:
        """Fill the tensor with a number, or with copies of bytes or of elements of its type, such as a NumPy scalar."""
        return original.Tensor.set(self, as_pattern(pattern, self.dtype, self.get_memory()), stream)

    def write_bytes(self: Any, bytes: Any) -> Any:
        """Copy all the elements from a GLib.Bytes or a buffer, where they are packed in C order."""
        return original.Tensor.write_bytes(self, share_bytes(bytes, self.get_memory()))
