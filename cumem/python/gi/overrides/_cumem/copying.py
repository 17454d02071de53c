"""Pickles and copies a tensor by value. The result is writable, in C order, and in memory of the same kind."""

from typing import Any

from .extend import Cumem, extends, original
from .streams import get_ordinal


def _allocate(context: Any, kind: Any, dtype: Any, shape: Any) -> Any:
    pool = context.get_pool(Cumem.MemoryKind.PINNED if kind == Cumem.MemoryKind.REGISTERED else kind)
    return original.Tensor.new_empty(pool, dtype, shape)


def copy_to(tensor: Any, kind: Any) -> Any:
    """Return a copy of a tensor in that kind of memory. Pinned memory stands in for registered memory."""
    copy = _allocate(tensor.get_memory().get_context(), kind, tensor.get_dtype(), tensor.get_shape())
    copy.copy_from(tensor)
    return copy


@extends(Cumem.DType)
class DType:
    def __reduce_ex__(self: Any, protocol: object) -> tuple[Any, ...]:
        """Pickle the name."""
        from cumem._pickles import restore_dtype

        return restore_dtype, (Cumem.dtype_get_name(self),)


@extends(Cumem.Tensor)
class Tensor:
    def __copy__(self: Any) -> Any:
        """Return a copy of the elements."""
        return copy_to(self, self.get_memory().get_kind())

    def __deepcopy__(self: Any, memo: object) -> Any:
        """Return a copy of the elements."""
        return self.__copy__()

    def __reduce__(self: Any) -> tuple[Any, ...]:
        """Pickle the elements, the kind of memory and the GPU's number."""
        from cumem._pickles import restore_tensor

        memory = self.get_memory()
        place = int(memory.get_kind()), get_ordinal(memory.get_context())
        return restore_tensor, (bytes(self), Cumem.dtype_get_name(self.dtype), self.shape, *place)
